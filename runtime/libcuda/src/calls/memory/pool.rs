//! Making, choosing and asking memory pools.

use ptxe_runtime::MemoryKind;

use super::NO_DOMAIN;
use crate::objects::pool::{POOLS, Place, Pool};
use crate::objects::{device, node_memory};
use crate::prelude::*;

pub fn cuDeviceGetDefaultMemPool(pool: Out<CUmemoryPool>, device: CUdevice) -> Result {
    pool.set(Place::of_device(device)?.with_pools(|pools| pools.default.handle.raw()))
}

pub fn cuDeviceGetMemPool(pool: Out<CUmemoryPool>, device: CUdevice) -> Result {
    pool.set(Place::of_device(device)?.current_pool().handle.raw())
}

pub fn cuDeviceSetMemPool(device: CUdevice, pool: Handle) -> Result {
    Place::of_device(device)?.choose(pool)
}

pub fn cuMemGetDefaultMemPool(
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pool.set(Place::new(location.get()?, kind)?.with_pools(|pools| pools.default.handle.raw()))
}

pub fn cuMemGetMemPool(
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    pool.set(Place::new(location.get()?, kind)?.current_pool().handle.raw())
}

pub fn cuMemSetMemPool(
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
    pool: Handle,
) -> Result {
    Place::new(location.get()?, kind)?.choose(pool)
}

pub fn cuMemPoolDestroy(handle: Handle) -> Result {
    let pool = POOLS.get(handle)?;
    pool.place.with_pools(|pools| {
        ensure(handle != pools.default.handle)?;
        if pools.current.handle == handle {
            pools.current = pools.default.clone();
        }
        POOLS.remove(handle)
    })?;
    pool.state.lock().trim(0);
    Ok(())
}

pub fn cuMemPoolCreate(pool: Out<CUmemoryPool>, properties: In<CUmemPoolProps>) -> Result {
    let properties = properties.get()?;
    let place = Place::new(properties.location, properties.allocType)?;
    if properties.handleTypes != CU_MEM_HANDLE_TYPE_NONE {
        return refuse("a pool that other processes can share");
    }
    pool.set_with(|| Ok(Pool::register(place, properties.maxSize as u64).handle.raw()))
}

pub fn cuMemPoolTrimTo(pool: Handle, bytes_to_keep: usize) -> Result {
    POOLS.get(pool)?.state.lock().trim(bytes_to_keep as u64);
    Ok(())
}

const FIRST_REUSE: CUmemPool_attribute = CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES;
const LAST_REUSE: CUmemPool_attribute = CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;

pub fn cuMemPoolGetAttribute(
    pool: Handle,
    attribute: CUmemPool_attribute,
    value: Out<c_void>,
) -> Result {
    let pool = POOLS.get(pool)?;
    let accounts = pool.state.lock();
    match attribute {
        FIRST_REUSE..=LAST_REUSE => {
            value.set_as(accounts.reuse[(attribute - FIRST_REUSE) as usize])
        }
        CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => value.set_as(accounts.release_threshold),
        CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT => value.set_as(accounts.reserved()),
        CU_MEMPOOL_ATTR_USED_MEM_CURRENT => value.set_as(accounts.used),
        CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => value.set_as(accounts.reserved_high),
        CU_MEMPOOL_ATTR_USED_MEM_HIGH => value.set_as(accounts.used_high),
        CU_MEMPOOL_ATTR_ALLOCATION_TYPE => value.set_as(pool.place.allocation_type),
        CU_MEMPOOL_ATTR_LOCATION_TYPE => value.set_as(pool.place.location_type),
        CU_MEMPOOL_ATTR_LOCATION_ID => value.set_as(pool.place.id),
        CU_MEMPOOL_ATTR_LOCALITY_DOMAIN_ID => value.set_as(NO_DOMAIN),
        CU_MEMPOOL_ATTR_MAX_POOL_SIZE => value.set_as(pool.max_bytes),
        CU_MEMPOOL_ATTR_EXPORT_HANDLE_TYPES | CU_MEMPOOL_ATTR_HW_DECOMPRESS_ENABLED => {
            value.set_as(0)
        }
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuMemPoolSetAttribute(
    pool: Handle,
    attribute: CUmemPool_attribute,
    value: In<c_void>,
) -> Result {
    let pool = POOLS.get(pool)?;
    let mut accounts = pool.state.lock();
    match attribute {
        FIRST_REUSE..=LAST_REUSE => {
            accounts.reuse[(attribute - FIRST_REUSE) as usize] = value.get_as()?
        }
        CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => accounts.release_threshold = value.get_as()?,
        CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH if value.get_as::<u64>()? == 0 => {
            accounts.reserved_high = accounts.reserved()
        }
        CU_MEMPOOL_ATTR_USED_MEM_HIGH if value.get_as::<u64>()? == 0 => {
            accounts.used_high = accounts.used
        }
        _ => return Err(INVALID_VALUE),
    }
    Ok(())
}

/// Device memory is open to its own device alone, and other memory to all.
fn access(pool: &Pool, location: CUmemLocation) -> Result<CUmemAccess_flags> {
    let asker = Place::new(location, CU_MEM_ALLOCATION_TYPE_PINNED)?;
    Ok(match pool.place.kind() != MemoryKind::Device || asker == pool.place {
        true => CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        false => CU_MEM_ACCESS_FLAGS_PROT_NONE,
    })
}

pub fn cuMemPoolGetAccess(
    flags: Out<CUmemAccess_flags>,
    pool: Handle,
    location: In<CUmemLocation>,
) -> Result {
    flags.set(access(&*POOLS.get(pool)?, location.get()?)?)
}

pub fn cuMemPoolSetAccess(pool: Handle, wishes: In<CUmemAccessDesc>, count: usize) -> Result {
    let pool = POOLS.get(pool)?;
    for wish in wishes.items(count)? {
        if wish.flags != access(&pool, wish.location)? {
            return fail(CUDA_ERROR_INVALID_DEVICE);
        }
    }
    Ok(())
}

pub fn cuDeviceGetGraphMemAttribute(
    device: CUdevice,
    attribute: CUgraphMem_attribute,
    value: Out<c_void>,
) -> Result {
    let account = node_memory::with_account(device::get(device)?.ordinal, |account| *account);
    value.set_as(match attribute {
        CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT | CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT => {
            account.bytes
        }
        CU_GRAPH_MEM_ATTR_USED_MEM_HIGH => account.used_high,
        CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH => account.reserved_high,
        _ => return Err(INVALID_VALUE),
    })
}

pub fn cuDeviceSetGraphMemAttribute(
    device: CUdevice,
    attribute: CUgraphMem_attribute,
    value: In<c_void>,
) -> Result {
    ensure(value.get_as::<u64>()? == 0)?;
    node_memory::with_account(device::get(device)?.ordinal, |account| {
        match attribute {
            CU_GRAPH_MEM_ATTR_USED_MEM_HIGH => account.used_high = account.bytes,
            CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH => account.reserved_high = account.bytes,
            _ => return Err(INVALID_VALUE),
        }
        Ok(())
    })
}

pub fn cuDeviceGraphMemTrim(device: CUdevice) -> Result {
    node_memory::release_idle(Some(device::get(device)?.ordinal), 0);
    Ok(())
}
