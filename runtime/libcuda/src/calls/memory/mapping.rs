//! Virtual memory management: reserving addresses, making memory that has none, and mapping it.

use ptxe_runtime::virtual_memory::{Pages, Reservation};

use super::page_size;
use crate::objects::allocation::{self, Allocation, Origin, Site};
use crate::objects::device::{self, Device};
use crate::objects::virtual_memory::{Mapping, PHYSICAL, Physical, RESERVATIONS};
use crate::objects::{context, ordered};
use crate::prelude::*;

/// The mappings of a range that has no gap, and that begins and ends with one.
fn filling(address: u64, length: usize) -> Result<Vec<Arc<Allocation>>> {
    let mappings = allocation::mappings_over(address, length)?;
    let ends =
        mappings.first().zip(mappings.last()).map(|(first, last)| (first.address, last.end()));
    ensure(ends == Some((address, address + length as u64)))?;
    Ok(mappings)
}

fn device_at(location: CUmemLocation) -> Result<&'static Device> {
    let location = device::without_domain(location)?;
    match location.type_ {
        // SAFETY: a plain number.
        CU_MEM_LOCATION_TYPE_DEVICE => device::get(unsafe { location.variant.id }),
        CU_MEM_LOCATION_TYPE_HOST | CU_MEM_LOCATION_TYPE_HOST_NUMA => {
            refuse("virtual memory anywhere but on a device")
        }
        _ => Err(INVALID_VALUE),
    }
}

fn device_for(properties: &CUmemAllocationProp) -> Result<&'static Device> {
    ensure(properties.type_ == CU_MEM_ALLOCATION_TYPE_PINNED)?;
    device_at(properties.location)
}

fn physical(handle: CUmemGenericAllocationHandle) -> Result<Arc<Physical>> {
    PHYSICAL.get(Handle::from(handle as *mut c_void))
}

pub fn cuMemGetAllocationGranularity(
    granularity: Out<usize>,
    properties: In<CUmemAllocationProp>,
    option: CUmemAllocationGranularity_flags,
) -> Result {
    ensure(option <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)?;
    granularity.set(device_for(&properties.get()?)?.home()?.page_granularity()?)
}

/// The wish for a start is a hint, which the reference lets us pass over.
pub fn cuMemAddressReserve(
    address: Out<CUdeviceptr>,
    size: usize,
    alignment: usize,
    wished_start: CUdeviceptr,
    flags: u64,
) -> Result {
    ensure(flags == 0 && size > 0 && (size as u64 | wished_start).is_multiple_of(page_size()))?;
    ensure(alignment == 0 || alignment.is_power_of_two())?;
    let device = context::current().map(|context| context.device).or_else(|_| device::get(0))?;
    address.set_with(|| {
        let reservation = Reservation::new(&device.home()?, size, alignment.max(1))?;
        let start = reservation.address();
        RESERVATIONS.write().insert(start, reservation);
        Ok(start)
    })
}

pub fn cuMemAddressFree(address: CUdeviceptr, size: usize) -> Result {
    let mut reservations = RESERVATIONS.write();
    ensure(reservations.get(&address).is_some_and(|one| one.length() == size))?;
    ensure(allocation::overlapping(address, size).is_none())?;
    reservations.remove(&address);
    Ok(())
}

pub fn cuMemCreate(
    handle: Out<CUmemGenericAllocationHandle>,
    size: usize,
    properties: In<CUmemAllocationProp>,
    flags: u64,
) -> Result {
    ensure(flags == 0)?;
    let mut properties = properties.get()?;
    let device = device_for(&properties)?;
    if properties.requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE {
        return refuse("memory that other processes can share");
    }
    if properties.allocFlags.usage != 0 {
        return refuse("memory for sparse arrays or for decompression");
    }
    properties.location = device::without_domain(properties.location)?;
    // These two are wishes, and a program reads back what it got.
    properties.allocFlags.compressionType = 0;
    properties.allocFlags.gpuDirectRDMACapable = 0;
    handle.set_with(|| {
        let home = device.home()?;
        let (pages, device) = (ordered::with_room(|| Pages::new(&home, size))?, device.ordinal);
        let (properties, references) = (Plain(properties), Mutex::new(1));
        let make = |handle| Physical { handle, device, properties, pages, references };
        Ok(PHYSICAL.add(&PROCESS, make).handle.raw() as u64)
    })
}

pub fn cuMemRelease(handle: CUmemGenericAllocationHandle) -> Result {
    let physical = physical(handle)?;
    let mut references = physical.references.lock();
    *references = references.checked_sub(1).ok_or(INVALID_VALUE)?;
    if *references == 0 {
        PHYSICAL.remove(physical.handle)?;
    }
    Ok(())
}

pub fn cuMemRetainAllocationHandle(
    handle: Out<CUmemGenericAllocationHandle>,
    address: *mut c_void,
) -> Result {
    let allocation = allocation::find(address as u64).ok_or(INVALID_VALUE)?;
    let physical = &allocation.mapping()?.physical;
    handle.set_with(|| {
        let mut references = physical.references.lock();
        *references += 1;
        Ok(PHYSICAL.insert(&PROCESS, physical.handle, physical.clone()).handle.raw() as u64)
    })
}

pub fn cuMemGetAllocationPropertiesFromHandle(
    properties: Out<CUmemAllocationProp>,
    handle: CUmemGenericAllocationHandle,
) -> Result {
    properties.set(physical(handle)?.properties.0)
}

pub fn cuMemMap(
    address: CUdeviceptr,
    size: usize,
    offset: usize,
    handle: CUmemGenericAllocationHandle,
    flags: u64,
) -> Result {
    let physical = physical(handle)?;
    let length = physical.pages.length();
    ensure(flags == 0 && size > 0 && offset.checked_add(size).is_some_and(|end| end <= length))?;
    if size != length {
        return refuse("mapping part of a handle's memory");
    }
    let reservations = RESERVATIONS.read();
    let (_, reservation) = reservations.range(..=address).next_back().ok_or(INVALID_VALUE)?;
    let (buffer, site) =
        (reservation.map(address, &physical.pages)?, Site::of_process(physical.device));
    Allocation::new(site, buffer, Origin::Mapped(Mapping::new(physical))).register(&PROCESS);
    Ok(())
}

/// As in CUDA, this waits for the device's work.
pub fn cuMemUnmap(address: CUdeviceptr, size: usize) -> Result {
    for mapping in filling(address, size)? {
        // A context's failure is reported there, and does not keep the process's memory mapped.
        context::all_on(mapping.site.device).for_each(|context| _ = context.core.synchronize());
        allocation::unregister(mapping.address, |_| true)?;
    }
    Ok(())
}

pub fn cuMemSetAccess(
    address: CUdeviceptr,
    size: usize,
    wishes: In<CUmemAccessDesc>,
    count: usize,
) -> Result {
    let (mappings, wishes) = (filling(address, size)?, wishes.items(count)?);
    ensure(count > 0)?;
    for (allocation, wish) in mappings.iter().flat_map(|one| std::iter::repeat(one).zip(wishes)) {
        ensure(matches!(
            wish.flags,
            CU_MEM_ACCESS_FLAGS_PROT_NONE
                | CU_MEM_ACCESS_FLAGS_PROT_READ
                | CU_MEM_ACCESS_FLAGS_PROT_READWRITE
        ))?;
        if device_at(wish.location)?.ordinal == allocation.site.device {
            allocation.mapping()?.set_access(wish.flags);
        } else if wish.flags != CU_MEM_ACCESS_FLAGS_PROT_NONE {
            return refuse("access to the memory of another device");
        }
    }
    Ok(())
}

pub fn cuMemGetAccess(
    flags: Out<u64>,
    location: In<CUmemLocation>,
    address: CUdeviceptr,
) -> Result {
    let allocation = allocation::find(address).ok_or(INVALID_VALUE)?;
    let access = allocation.mapping()?.access();
    let is_own = device_at(location.get()?)?.ordinal == allocation.site.device;
    flags.set(if is_own { access } else { CU_MEM_ACCESS_FLAGS_PROT_NONE }.into())
}
