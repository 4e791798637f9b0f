//! Copies in batches, and copies with attributes. Of those, only the order of access can matter.

use super::copy::cuMemcpyAsync;
use super::transfer::run;
use crate::calls::stream::cuStreamSynchronize;
use crate::objects::array::ARRAYS;
use crate::prelude::*;

/// Submits `count` copies, and waits for them if a source may end with the call. `failed` gets the
/// index of a copy that fails, or else `usize::MAX`.
fn submit(
    count: usize,
    mut orders: impl Iterator<Item = CUmemcpySrcAccessOrder> + Clone,
    failed: Out<usize>,
    stream: Handle,
    copy: impl Fn(usize) -> Result,
) -> Result {
    failed.offer(usize::MAX);
    let known = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM..=CU_MEMCPY_SRC_ACCESS_ORDER_ANY;
    ensure(orders.clone().all(|order| known.contains(&order)))?;
    (0..count).try_for_each(|index| copy(index).inspect_err(|_| failed.offer(index)))?;
    if orders.any(|order| order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL) {
        cuStreamSynchronize(stream)?;
    }
    Ok(())
}

pub unsafe fn cuMemcpyBatchAsync(
    to: In<CUdeviceptr>,
    from: In<CUdeviceptr>,
    sizes: In<usize>,
    count: usize,
    attributes: In<CUmemcpyAttributes>,
    _starts: In<usize>,
    attribute_count: usize,
    failed: Out<usize>,
    stream: Handle,
) -> Result {
    let (to, from, sizes) = (to.items(count)?, from.items(count)?, sizes.items(count)?);
    let orders = attributes.items(attribute_count)?.iter().map(|one| one.srcAccessOrder);
    submit(count, orders, failed, stream, |index| unsafe {
        cuMemcpyAsync(to[index], from[index], sizes[index], stream)
    })
}

pub unsafe fn cuMemcpyBatchAsync_v2(
    to: In<CUdeviceptr>,
    from: In<CUdeviceptr>,
    sizes: In<usize>,
    count: usize,
    attributes: In<CUmemcpyAttributes>,
    starts: In<usize>,
    attribute_count: usize,
    stream: Handle,
) -> Result {
    let none = Out::null();
    unsafe {
        cuMemcpyBatchAsync(
            to,
            from,
            sizes,
            count,
            attributes,
            starts,
            attribute_count,
            none,
            stream,
        )
    }
}

pub unsafe fn cuMemcpyWithAttributesAsync(
    to: CUdeviceptr,
    from: CUdeviceptr,
    size: usize,
    attributes: In<CUmemcpyAttributes>,
    stream: Handle,
) -> Result {
    let orders = std::iter::once(attributes.get()?.srcAccessOrder);
    submit(1, orders, Out::null(), stream, |_| unsafe { cuMemcpyAsync(to, from, size, stream) })
}

/// One side of a box, in the fields that a `CUDA_MEMCPY3D` has for it.
#[derive(Default)]
struct Side {
    kind: CUmemorytype,
    address: CUdeviceptr,
    array: Handle,
    origin: CUoffset3D,
    row_length: usize,
    rows_per_slice: usize,
    /// Only an array has one.
    element_bytes: Option<usize>,
}

impl Side {
    fn of(operand: CUmemcpy3DOperand, extent: CUextent3D) -> Result<Self> {
        // SAFETY: both members hold only numbers and handles.
        let (pointer, array) = unsafe { (operand.op.ptr, operand.op.array) };
        let or_dense = |given, dense| if given == 0 { dense } else { given };
        match operand.type_ {
            CU_MEMCPY_OPERAND_TYPE_POINTER => Ok(Self {
                kind: CU_MEMORYTYPE_UNIFIED,
                address: pointer.ptr,
                row_length: or_dense(pointer.rowLength, extent.width),
                rows_per_slice: or_dense(pointer.layerHeight, extent.height),
                ..Self::default()
            }),
            CU_MEMCPY_OPERAND_TYPE_ARRAY => Ok(Self {
                kind: CU_MEMORYTYPE_ARRAY,
                array: array.array.into(),
                origin: array.offset,
                element_bytes: Some(ARRAYS.get(array.array.into())?.format.texel_bytes()),
                ..Self::default()
            }),
            _ => Err(INVALID_VALUE),
        }
    }
}

fn in_bytes(copy: &CUDA_MEMCPY3D_BATCH_OP) -> Result<CUDA_MEMCPY3D> {
    let CUextent3D { width, height, depth } = copy.extent;
    let (to, from) = (Side::of(copy.dst, copy.extent)?, Side::of(copy.src, copy.extent)?);
    let unit = to.element_bytes.or(from.element_bytes).unwrap_or(1);
    ensure(from.element_bytes.is_none_or(|bytes| bytes == unit))?;
    ensure(![width, height, depth].contains(&0))?;
    Ok(CUDA_MEMCPY3D {
        srcMemoryType: from.kind,
        srcDevice: from.address,
        srcArray: from.array.raw(),
        srcXInBytes: from.origin.x.saturating_mul(unit),
        srcY: from.origin.y,
        srcZ: from.origin.z,
        srcPitch: from.row_length.saturating_mul(unit),
        srcHeight: from.rows_per_slice,
        dstMemoryType: to.kind,
        dstDevice: to.address,
        dstArray: to.array.raw(),
        dstXInBytes: to.origin.x.saturating_mul(unit),
        dstY: to.origin.y,
        dstZ: to.origin.z,
        dstPitch: to.row_length.saturating_mul(unit),
        dstHeight: to.rows_per_slice,
        WidthInBytes: width.saturating_mul(unit),
        Height: height,
        Depth: depth,
        ..Default::default()
    })
}

pub unsafe fn cuMemcpy3DBatchAsync(
    count: usize,
    copies: In<CUDA_MEMCPY3D_BATCH_OP>,
    failed: Out<usize>,
    flags: u64,
    stream: Handle,
) -> Result {
    ensure(flags == 0)?;
    let copies = copies.items(count)?;
    submit(count, copies.iter().map(|copy| copy.srcAccessOrder), failed, stream, |index| unsafe {
        run(in_bytes(&copies[index])?, Some(stream))
    })
}

pub unsafe fn cuMemcpy3DBatchAsync_v2(
    count: usize,
    copies: In<CUDA_MEMCPY3D_BATCH_OP>,
    flags: u64,
    stream: Handle,
) -> Result {
    unsafe { cuMemcpy3DBatchAsync(count, copies, Out::null(), flags, stream) }
}

pub unsafe fn cuMemcpy3DWithAttributesAsync(
    copy: In<CUDA_MEMCPY3D_BATCH_OP>,
    flags: u64,
    stream: Handle,
) -> Result {
    unsafe { cuMemcpy3DBatchAsync_v2(1, copy, flags, stream) }
}
