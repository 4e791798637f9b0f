//! Device memory that other processes open. A handle names the file that holds its pages.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;

use super::*;
use crate::context::Context;
use crate::device::Device;
use crate::handles;
use crate::memory::Kind;

pub unsafe fn zeMemGetIpcHandle(
    context: ze_context_handle_t,
    pointer: *const c_void,
    handle: *mut ze_ipc_mem_handle_t,
) -> Result<()> {
    let context = handles::get::<Context>(context)?;
    let allocation = context.find(pointer as u64)?;
    ensure!(
        allocation.kind == Kind::Device && !allocation.is_mapped(),
        ZE_RESULT_ERROR_INVALID_ARGUMENT,
        "{pointer:p} did not come from zeMemAllocDevice"
    );
    let describe = |file: &File| {
        let (process, number) = (std::process::id().into(), file.as_raw_fd() as u64);
        Ok([process, number, file.metadata()?.ino(), allocation.size as u64, 0, 0, 0, 0])
    };
    let words = context.with_memory_exposed(|| allocation.file().and_then(describe));
    let words = words.map_err(|cause| error!(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "{cause}"))?;
    unsafe { edit(handle) }?.data = bytemuck::cast(words);
    Ok(())
}

/// The file lasts as long as its allocation.
pub fn zeMemPutIpcHandle(context: ze_context_handle_t, _: ze_ipc_mem_handle_t) -> Result<()> {
    handles::get::<Context>(context).map(drop)
}

pub unsafe fn zeMemOpenIpcHandle(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    handle: ze_ipc_mem_handle_t,
    _flags: ze_ipc_memory_flags_t,
    pointer: *mut *mut c_void,
) -> Result<()> {
    let (context, device) = (handles::get::<Context>(context)?, Device::get(device)?);
    let [process, number, inode, size, ..]: [u64; 8] = bytemuck::cast(handle.data);
    let file = File::options().read(true).write(true).open(format!("/proc/{process}/fd/{number}"));
    let is_same =
        |file: &File| file.metadata().is_ok_and(|it| it.ino() == inode && it.len() == size);
    let file = file.ok().filter(is_same);
    let file =
        file.ok_or_else(|| error!(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the handle is stale"))?;
    let allocation = context.allocate(Kind::Device, size as usize, 0, Some(device))?;
    if let Err(cause) = context.with_memory_exposed(|| allocation.show(&file)) {
        context.free(&allocation)?;
        return Err(error!(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "{cause}"));
    }
    unsafe { write_with(pointer, || Ok(allocation.address as *mut c_void)) }
}

pub fn zeMemCloseIpcHandle(context: ze_context_handle_t, pointer: *const c_void) -> Result<()> {
    zeMemFree(context, pointer.cast_mut())
}
