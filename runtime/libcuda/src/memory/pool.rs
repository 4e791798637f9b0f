//! Memory pools, and allocation in stream order.
//!
//! A pool keeps accounts and no spare memory: freed memory goes back to the driver as soon as the
//! work that was submitted before the free is done. Neither call waits for the device.

use ptxe_runtime::MemoryKind;

use super::allocate::is_device_allocation;
use super::{Allocation, Origin, find, register, unregister};
use crate::context::Context;
use crate::device;
use crate::prelude::*;
use crate::stream::Target;
use crate::work::Work;

static POOLS: Registry<Pool> = Registry::new(CUDA_ERROR_INVALID_VALUE);

pub struct Pool {
    pub handle: Handle,
    device: CUdevice,
    /// 0 for no limit.
    max_bytes: u64,
    accounts: Mutex<Accounts>,
}

struct Accounts {
    used: u64,
    used_high: u64,
    reserved_high: u64,
    release_threshold: u64,
    /// The three `REUSE` attributes, in their order.
    reuse: [i32; 3],
}

/// An allocation's entry in its pool's accounts.
pub struct Loan {
    pub pool: Arc<Pool>,
    bytes: u64,
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.pool.accounts.lock().used -= self.bytes;
    }
}

impl Pool {
    pub fn register(device: CUdevice, max_bytes: u64) -> Arc<Self> {
        let accounts = Accounts {
            used: 0,
            used_high: 0,
            reserved_high: 0,
            release_threshold: 0,
            reuse: [1; 3],
        };
        POOLS.add(|handle| Self { handle, device, max_bytes, accounts: Mutex::new(accounts) })
    }

    /// Allocates, and makes the address known.
    pub fn allocate(self: Arc<Self>, context: &Context, size: usize) -> Result<Arc<Allocation>> {
        if self.device != context.device.ordinal {
            return refuse("allocating from the pool of another device");
        }
        let (buffer, bytes) = (context.core.allocate(MemoryKind::Device, size)?, size as u64);
        let mut accounts = self.accounts.lock();
        if self.max_bytes > 0 && accounts.used + bytes > self.max_bytes {
            return fail(CUDA_ERROR_OUT_OF_MEMORY);
        }
        accounts.used += bytes;
        accounts.used_high = accounts.used_high.max(accounts.used);
        accounts.reserved_high = accounts.reserved_high.max(accounts.used);
        drop(accounts);
        let allocation =
            Arc::new(Allocation::new(context, buffer, Origin::Pool(Loan { pool: self, bytes })));
        register(allocation.clone());
        Ok(allocation)
    }
}

/// The device that a location names. Pools of host or managed memory are not supported.
pub fn device_of(
    location: CUmemLocation,
    kind: CUmemAllocationType,
) -> Result<&'static device::Device> {
    ensure(
        location.type_ != CU_MEM_LOCATION_TYPE_INVALID && kind != CU_MEM_ALLOCATION_TYPE_INVALID,
    )?;
    if location.type_ != CU_MEM_LOCATION_TYPE_DEVICE || kind != CU_MEM_ALLOCATION_TYPE_PINNED {
        return refuse("a pool of anything but device memory");
    }
    // SAFETY: a plain number.
    device::get(unsafe { location.variant.id })
}

fn allocate(address: Out<CUdeviceptr>, size: usize, pool: Arc<Pool>, target: &Target) -> Result {
    address.set_with(|| {
        if size == 0 {
            return Ok(0);
        }
        let allocation = pool.allocate(&target.context, size)?;
        let address = allocation.address;
        target
            .enqueue(Work::Allocate(allocation))
            .inspect_err(|_| _ = unregister(address, |_| true))?;
        Ok(address)
    })
}

pub fn cuMemAllocAsync(address: Out<CUdeviceptr>, size: usize, stream: Handle) -> Result {
    let target = Target::of(stream)?;
    let pool = target.context.device.current_pool.lock().clone();
    allocate(address, size, pool, &target)
}

pub fn cuMemAllocFromPoolAsync(
    address: Out<CUdeviceptr>,
    size: usize,
    pool: Handle,
    stream: Handle,
) -> Result {
    allocate(address, size, POOLS.get(pool)?, &Target::of(stream)?)
}

/// A node that frees `address` when its graph runs.
pub fn free_later(address: CUdeviceptr) -> Result<Work> {
    ensure(
        find(address)
            .is_some_and(|one| one.address == address && matches!(one.origin, Origin::Pool(_))),
    )?;
    Ok(Work::Free(address))
}

pub fn cuMemFreeAsync(address: CUdeviceptr, stream: Handle) -> Result {
    let target = Target::of(stream)?;
    match address {
        0 => Ok(()),
        _ if target.stream.capture.is_active() => target.enqueue(free_later(address)?),
        _ => unregister(address, is_device_allocation).map(drop),
    }
}

pub fn cuDeviceGetDefaultMemPool(pool: Out<CUmemoryPool>, device: CUdevice) -> Result {
    pool.set(device::get(device)?.default_pool.handle.raw())
}

pub fn cuDeviceGetMemPool(pool: Out<CUmemoryPool>, device: CUdevice) -> Result {
    pool.set(device::get(device)?.current_pool.lock().handle.raw())
}

pub fn cuDeviceSetMemPool(device: CUdevice, pool: Handle) -> Result {
    let (device, pool) = (device::get(device)?, POOLS.get(pool)?);
    ensure(pool.device == device.ordinal)?;
    *device.current_pool.lock() = pool;
    Ok(())
}

pub fn cuMemGetDefaultMemPool(
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    cuDeviceGetDefaultMemPool(pool, device_of(location.get()?, kind)?.ordinal)
}

pub fn cuMemGetMemPool(
    pool: Out<CUmemoryPool>,
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
) -> Result {
    cuDeviceGetMemPool(pool, device_of(location.get()?, kind)?.ordinal)
}

pub fn cuMemSetMemPool(
    location: In<CUmemLocation>,
    kind: CUmemAllocationType,
    pool: Handle,
) -> Result {
    cuDeviceSetMemPool(device_of(location.get()?, kind)?.ordinal, pool)
}

pub fn cuMemPoolCreate(pool: Out<CUmemoryPool>, properties: In<CUmemPoolProps>) -> Result {
    let properties = properties.get()?;
    let device = device_of(properties.location, properties.allocType)?;
    if properties.handleTypes != CU_MEM_HANDLE_TYPE_NONE {
        return refuse("a pool that other processes can share");
    }
    pool.set_with(|| Ok(Pool::register(device.ordinal, properties.maxSize as u64).handle.raw()))
}

pub fn cuMemPoolDestroy(handle: Handle) -> Result {
    let device = device::get(POOLS.get(handle)?.device)?;
    ensure(handle != device.default_pool.handle)?;
    let mut current = device.current_pool.lock();
    if current.handle == handle {
        *current = device.default_pool.clone();
    }
    POOLS.remove(handle).map(drop)
}

/// A pool has no spare memory to give back.
pub fn cuMemPoolTrimTo(pool: Handle, _bytes_to_keep: usize) -> Result {
    POOLS.get(pool).map(drop)
}

const FIRST_REUSE: CUmemPool_attribute = CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES;
const LAST_REUSE: CUmemPool_attribute = CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;

pub fn cuMemPoolGetAttribute(
    pool: Handle,
    attribute: CUmemPool_attribute,
    value: Out<c_void>,
) -> Result {
    let pool = POOLS.get(pool)?;
    let accounts = pool.accounts.lock();
    match attribute {
        FIRST_REUSE..=LAST_REUSE => {
            value.set_as(accounts.reuse[(attribute - FIRST_REUSE) as usize])
        }
        CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => value.set_as(accounts.release_threshold),
        CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT | CU_MEMPOOL_ATTR_USED_MEM_CURRENT => {
            value.set_as(accounts.used)
        }
        CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH => value.set_as(accounts.reserved_high),
        CU_MEMPOOL_ATTR_USED_MEM_HIGH => value.set_as(accounts.used_high),
        CU_MEMPOOL_ATTR_ALLOCATION_TYPE => value.set_as(CU_MEM_ALLOCATION_TYPE_PINNED),
        CU_MEMPOOL_ATTR_LOCATION_TYPE => value.set_as(CU_MEM_LOCATION_TYPE_DEVICE),
        CU_MEMPOOL_ATTR_LOCATION_ID => value.set_as(pool.device),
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
    let mut accounts = pool.accounts.lock();
    match attribute {
        FIRST_REUSE..=LAST_REUSE => {
            accounts.reuse[(attribute - FIRST_REUSE) as usize] = value.get_as()?
        }
        CU_MEMPOOL_ATTR_RELEASE_THRESHOLD => accounts.release_threshold = value.get_as()?,
        CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH if value.get_as::<u64>()? == 0 => {
            accounts.reserved_high = accounts.used
        }
        CU_MEMPOOL_ATTR_USED_MEM_HIGH if value.get_as::<u64>()? == 0 => {
            accounts.used_high = accounts.used
        }
        _ => return Err(INVALID_VALUE),
    }
    Ok(())
}

/// A pool's own device has full access, and no other can have any.
fn access(pool: &Pool, location: CUmemLocation) -> Result<CUmemAccess_flags> {
    Ok(match device_of(location, CU_MEM_ALLOCATION_TYPE_PINNED)?.ordinal == pool.device {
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
