//! Pointer attributes.

use std::sync::atomic::Ordering::Relaxed;

use ptxe_runtime::MemoryKind;

use super::NO_DOMAIN;
use crate::objects::allocation::{self, Allocation, Origin};
use crate::objects::virtual_memory;
use crate::prelude::*;

/// The ordinal that the reference gives for memory on no device.
const NO_DEVICE: i32 = -2;

pub fn cuMemGetAddressRange_v2(
    base: Out<CUdeviceptr>,
    size: Out<usize>,
    address: CUdeviceptr,
) -> Result {
    let allocation = allocation::find(address).ok_or(Error(CUDA_ERROR_NOT_FOUND))?;
    base.offer(allocation.address);
    size.offer(allocation.length);
    Ok(())
}

pub fn cuPointerGetAttribute(
    value: Out<c_void>,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Result {
    let allocation = allocation::find(address).ok_or(INVALID_VALUE)?;
    ensure(
        attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || allocation.kind != MemoryKind::Device,
    )?;
    ensure(attribute != CU_POINTER_ATTRIBUTE_DEVICE_POINTER || allocation.is_mapped())?;
    describe(&value, attribute, address, Some(&allocation))
}

/// Unlike the call for one attribute, this gives null values for an unknown address.
pub unsafe fn cuPointerGetAttributes(
    count: u32,
    attributes: In<CUpointer_attribute>,
    values: In<*mut c_void>,
    address: CUdeviceptr,
) -> Result {
    let allocation = allocation::find(address);
    let mut pairs = attributes.items(count as usize)?.iter().zip(values.items(count as usize)?);
    pairs.try_for_each(|(&attribute, &value)| {
        describe(&value.into(), attribute, address, allocation.as_deref())
    })
}

fn describe(
    value: &Out<c_void>,
    attribute: CUpointer_attribute,
    address: u64,
    of: Option<&Allocation>,
) -> Result {
    let word = |get: &dyn Fn(&Allocation) -> u32| value.set_as(of.map_or(0, get));
    let wide = |get: &dyn Fn(&Allocation) -> u64| value.set_as(of.map_or(0, get));
    let range = |one: &Allocation| {
        virtual_memory::reservation_around(address).unwrap_or((one.address, one.length as u64))
    };
    match attribute {
        CU_POINTER_ATTRIBUTE_CONTEXT => wide(&|one| one.site.context.raw() as u64),
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE => word(&|one| match one.kind {
            MemoryKind::Host => CU_MEMORYTYPE_HOST,
            _ => CU_MEMORYTYPE_DEVICE,
        }),
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER => {
            wide(&|one| if one.is_mapped() { address } else { 0 })
        }
        CU_POINTER_ATTRIBUTE_HOST_POINTER => {
            wide(&|one| if one.kind == MemoryKind::Device { 0 } else { address })
        }
        CU_POINTER_ATTRIBUTE_SYNC_MEMOPS => word(&|one| one.is_synchronous.load(Relaxed).into()),
        CU_POINTER_ATTRIBUTE_BUFFER_ID => wide(&|one| one.id.id()),
        CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID => wide(&|one| match &one.origin {
            Origin::Mapped(mapping) => mapping.physical.handle.id(),
            _ => one.id.id(),
        }),
        CU_POINTER_ATTRIBUTE_IS_MANAGED => word(&|one| (one.kind == MemoryKind::Shared).into()),
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => {
            value.set_as(of.map_or(NO_DEVICE, |one| one.site.device))
        }
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR => wide(&|one| range(one).0),
        CU_POINTER_ATTRIBUTE_RANGE_SIZE => wide(&|one| range(one).1),
        CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR => wide(&|one| one.address),
        CU_POINTER_ATTRIBUTE_MAPPING_SIZE => wide(&|one| one.length as u64),
        CU_POINTER_ATTRIBUTE_LOCALITY_DOMAIN_ORDINAL => value.set_as(NO_DOMAIN),
        CU_POINTER_ATTRIBUTE_MAPPED => word(&|_| 1),
        CU_POINTER_ATTRIBUTE_ACCESS_FLAGS => word(&|one| match &one.origin {
            Origin::Mapped(mapping) => mapping.access(),
            _ => CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE,
        }),
        CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => wide(&|one| match &one.origin {
            Origin::Pool(loan) => loan.pool.handle.raw() as u64,
            _ => 0,
        }),
        CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE => {
            word(&|one| matches!(one.origin, Origin::Device).into())
        }
        CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES
        | CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE
        | CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE => word(&|_| 0),
        CU_POINTER_ATTRIBUTE_P2P_TOKENS => refuse("giving tokens for GPUDirect"),
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuPointerSetAttribute(
    value: In<c_void>,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Result {
    ensure(attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)?;
    let (allocation, is_set) =
        (allocation::find(address).ok_or(INVALID_VALUE)?, value.get_as::<u8>()? != 0);
    allocation.is_synchronous.store(is_set, Relaxed);
    Ok(())
}
