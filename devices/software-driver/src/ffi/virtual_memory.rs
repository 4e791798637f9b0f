//! Reservations and physical memory.

use super::*;
use crate::context::Context;
use crate::device::Device;
use crate::handles;
use crate::virtual_memory::{Physical, VIRTUAL_PAGE_SIZE};

pub unsafe fn zeVirtualMemQueryPageSize(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    _: usize,
    page_size: *mut usize,
) -> Result<()> {
    handles::get::<Context>(context).and(Device::get(device))?;
    unsafe { write(page_size, VIRTUAL_PAGE_SIZE) }
}

/// The wish for a start is only a hint.
pub unsafe fn zeVirtualMemReserve(
    context: ze_context_handle_t,
    _: *const c_void,
    size: usize,
    pointer: *mut *mut c_void,
) -> Result<()> {
    let context = handles::get::<Context>(context)?;
    let reserve = || Ok(context.with_reservations(|all| all.reserve(size))? as *mut c_void);
    unsafe { write_with(pointer, reserve) }
}

pub fn zeVirtualMemFree(
    context: ze_context_handle_t,
    pointer: *const c_void,
    size: usize,
) -> Result<()> {
    handles::get::<Context>(context)?.with_reservations(|all| all.free(pointer as usize, size))
}

pub unsafe fn zePhysicalMemCreate(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    description: *mut ze_physical_mem_desc_t,
    handle: *mut ze_physical_mem_handle_t,
) -> Result<()> {
    let description = unsafe { descriptor(description, ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC) }?;
    ensure!(
        description.flags & ZE_PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST == 0,
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
        "physical memory on the host is not implemented"
    );
    let (context, device) = (handles::get::<Context>(context)?, Device::get(device)?);
    let create = || Physical::new(context, device, description.size).map(handles::insert);
    unsafe { write_with(handle, create) }
}

fn physical_in(
    context: &Context,
    handle: ze_physical_mem_handle_t,
) -> Result<std::sync::Arc<Physical>> {
    let physical = handles::get::<Physical>(handle)?;
    context.check_owns(&physical.context, "physical memory")?;
    Ok(physical)
}

pub fn zePhysicalMemDestroy(
    context: ze_context_handle_t,
    handle: ze_physical_mem_handle_t,
) -> Result<()> {
    physical_in(&*handles::get::<Context>(context)?, handle)?;
    let physical = handles::destroy::<Physical>(handle, |physical| Some(&physical.uses))?;
    physical.context.refund(physical.size);
    physical.parent.release();
    Ok(())
}

pub fn zeVirtualMemMap(
    context: ze_context_handle_t,
    pointer: *const c_void,
    size: usize,
    physical: ze_physical_mem_handle_t,
    offset: usize,
    access: ze_memory_access_attribute_t,
) -> Result<()> {
    let context = handles::get::<Context>(context)?;
    let physical = physical_in(&context, physical)?;
    ensure!(
        offset == 0 && size == physical.size,
        ZE_RESULT_ERROR_INVALID_ARGUMENT,
        "physical memory is mapped whole"
    );
    ensure!(
        access == ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE,
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
        "mappings with less than full access are not implemented"
    );
    context.map(pointer as usize, &physical)
}

pub fn zeVirtualMemUnmap(
    context: ze_context_handle_t,
    pointer: *const c_void,
    size: usize,
) -> Result<()> {
    let context = handles::get::<Context>(context)?;
    let allocation = context.find(pointer as u64)?;
    ensure!(
        allocation.is_mapped() && (allocation.address, allocation.size) == (pointer as u64, size),
        ZE_RESULT_ERROR_INVALID_ARGUMENT,
        "{size} bytes at {pointer:p} are not one whole mapping"
    );
    context.unmap(&allocation)
}
