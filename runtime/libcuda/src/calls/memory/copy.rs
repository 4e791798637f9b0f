//! The calls that copy between pointers, in one to three dimensions.

use super::transfer::run;
use crate::objects::context;
use crate::prelude::*;

unsafe fn linear(
    to: (CUmemorytype, u64),
    from: (CUmemorytype, u64),
    size: usize,
    stream: Option<Handle>,
) -> Result {
    let copy = CUDA_MEMCPY3D {
        dstMemoryType: to.0,
        dstHost: to.1 as *mut c_void,
        dstDevice: to.1,
        srcMemoryType: from.0,
        srcHost: from.1 as *const c_void,
        srcDevice: from.1,
        WidthInBytes: size,
        Height: 1,
        Depth: 1,
        ..Default::default()
    };
    unsafe { run(copy, stream) }
}

fn anywhere(address: CUdeviceptr) -> (CUmemorytype, u64) {
    (CU_MEMORYTYPE_UNIFIED, address)
}

fn on_device(address: CUdeviceptr) -> (CUmemorytype, u64) {
    (CU_MEMORYTYPE_DEVICE, address)
}

fn on_host(pointer: *const c_void) -> (CUmemorytype, u64) {
    (CU_MEMORYTYPE_HOST, pointer as u64)
}

pub unsafe fn cuMemcpy(to: CUdeviceptr, from: CUdeviceptr, size: usize) -> Result {
    unsafe { linear(anywhere(to), anywhere(from), size, None) }
}

pub unsafe fn cuMemcpyAsync(
    to: CUdeviceptr,
    from: CUdeviceptr,
    size: usize,
    stream: Handle,
) -> Result {
    unsafe { linear(anywhere(to), anywhere(from), size, Some(stream)) }
}

pub unsafe fn cuMemcpyHtoD_v2(to: CUdeviceptr, from: *const c_void, size: usize) -> Result {
    unsafe { linear(on_device(to), on_host(from), size, None) }
}

pub unsafe fn cuMemcpyHtoDAsync_v2(
    to: CUdeviceptr,
    from: *const c_void,
    size: usize,
    stream: Handle,
) -> Result {
    unsafe { linear(on_device(to), on_host(from), size, Some(stream)) }
}

pub unsafe fn cuMemcpyDtoH_v2(to: *mut c_void, from: CUdeviceptr, size: usize) -> Result {
    unsafe { linear(on_host(to), on_device(from), size, None) }
}

pub unsafe fn cuMemcpyDtoHAsync_v2(
    to: *mut c_void,
    from: CUdeviceptr,
    size: usize,
    stream: Handle,
) -> Result {
    unsafe { linear(on_host(to), on_device(from), size, Some(stream)) }
}

pub unsafe fn cuMemcpyDtoD_v2(to: CUdeviceptr, from: CUdeviceptr, size: usize) -> Result {
    unsafe { linear(on_device(to), on_device(from), size, None) }
}

pub unsafe fn cuMemcpyDtoDAsync_v2(
    to: CUdeviceptr,
    from: CUdeviceptr,
    size: usize,
    stream: Handle,
) -> Result {
    unsafe { linear(on_device(to), on_device(from), size, Some(stream)) }
}

pub unsafe fn cuMemcpyPeer(
    to: CUdeviceptr,
    to_context: Handle,
    from: CUdeviceptr,
    from_context: Handle,
    size: usize,
) -> Result {
    context::get(to_context).and(context::get(from_context))?;
    unsafe { cuMemcpyDtoD_v2(to, from, size) }
}

pub unsafe fn cuMemcpyPeerAsync(
    to: CUdeviceptr,
    to_context: Handle,
    from: CUdeviceptr,
    from_context: Handle,
    size: usize,
    stream: Handle,
) -> Result {
    context::get(to_context).and(context::get(from_context))?;
    unsafe { cuMemcpyDtoDAsync_v2(to, from, size, stream) }
}

/// A `CUDA_MEMCPY3D` from a record that has the fields of a 2-D copy, and perhaps more.
macro_rules! widen {
    ($copy:ident, $($more:ident)*) => {
        widen!(@ $copy, srcXInBytes srcY srcMemoryType srcHost srcDevice srcArray srcPitch
            dstXInBytes dstY dstMemoryType dstHost dstDevice dstArray dstPitch WidthInBytes Height $($more)*)
    };
    (@ $copy:ident, $($field:ident)*) => {
        CUDA_MEMCPY3D { $($field: $copy.$field,)* ..Default::default() }
    };
}

fn from_2d(copy: CUDA_MEMCPY2D) -> CUDA_MEMCPY3D {
    CUDA_MEMCPY3D { Depth: 1, ..widen!(copy,) }
}

/// The addresses say which contexts are meant.
fn from_peer(copy: CUDA_MEMCPY3D_PEER) -> CUDA_MEMCPY3D {
    widen!(copy, srcZ srcHeight dstZ dstHeight Depth)
}

pub unsafe fn cuMemcpy2DUnaligned_v2(copy: In<CUDA_MEMCPY2D>) -> Result {
    unsafe { cuMemcpy2D_v2(copy) }
}

pub unsafe fn cuMemcpy2D_v2(copy: In<CUDA_MEMCPY2D>) -> Result {
    unsafe { run(from_2d(copy.get()?), None) }
}

pub unsafe fn cuMemcpy2DAsync_v2(copy: In<CUDA_MEMCPY2D>, stream: Handle) -> Result {
    unsafe { run(from_2d(copy.get()?), Some(stream)) }
}

pub unsafe fn cuMemcpy3D_v2(copy: In<CUDA_MEMCPY3D>) -> Result {
    unsafe { run(copy.get()?, None) }
}

pub unsafe fn cuMemcpy3DAsync_v2(copy: In<CUDA_MEMCPY3D>, stream: Handle) -> Result {
    unsafe { run(copy.get()?, Some(stream)) }
}

pub unsafe fn cuMemcpy3DPeer(copy: In<CUDA_MEMCPY3D_PEER>) -> Result {
    unsafe { run(from_peer(copy.get()?), None) }
}

pub unsafe fn cuMemcpy3DPeerAsync(copy: In<CUDA_MEMCPY3D_PEER>, stream: Handle) -> Result {
    unsafe { run(from_peer(copy.get()?), Some(stream)) }
}
