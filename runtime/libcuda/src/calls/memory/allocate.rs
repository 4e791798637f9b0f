//! Allocating and freeing device, pinned and managed memory.

use ptxe_runtime::{ErrorKind, MemoryKind};

use crate::objects::allocation::{self, Allocation, Origin};
use crate::objects::context::{self, CONTEXTS};
use crate::objects::node_memory::Block;
use crate::objects::ordered;
use crate::prelude::*;

const PITCH_ALIGNMENT: usize = 512;

fn allocate(kind: MemoryKind, size: usize, origin: Origin) -> Result<u64> {
    let context = context::current()?;
    ensure(size > 0)?;
    let buffer = ordered::with_room(|| context.core.allocate(kind, size))?;
    Ok(Allocation::new(context.site(), buffer, origin).register(&context.owner).address)
}

/// As in CUDA, freeing waits for the context's work, and programs rely on that.
pub fn free(address: u64, may_free: impl Fn(&Origin) -> bool) -> Result {
    let allocation = allocation::unregister(address, may_free)?;
    let current = context::current().ok().filter(|it| it.handle != allocation.site.context);
    current.inspect(|other| other.core.retire(allocation.clone()));
    match allocation.core.synchronize() {
        // Static objects free in their destructors, and some end the process if that fails.
        Err(error) if error.kind() == ErrorKind::Exiting => Ok(()),
        outcome => Ok(outcome?),
    }
}

pub fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) -> Result {
    let context = context::current()?;
    let bytes = context.device.properties().memory_bytes;
    free.offer(bytes.saturating_sub(context.core.allocated_bytes()) as usize);
    total.offer(bytes as usize);
    Ok(())
}

pub fn cuMemAlloc_v2(address: Out<CUdeviceptr>, size: usize) -> Result {
    address.set_with(|| allocate(MemoryKind::Device, size, Origin::Device))
}

pub fn cuMemAllocPitch_v2(
    address: Out<CUdeviceptr>,
    pitch: Out<usize>,
    width: usize,
    height: usize,
    element_size: u32,
) -> Result {
    ensure(matches!(element_size, 4 | 8 | 16))?;
    let row = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(INVALID_VALUE)?;
    pitch.set(row)?;
    cuMemAlloc_v2(address, row.saturating_mul(height))
}

pub fn cuMemAllocManaged(address: Out<CUdeviceptr>, size: usize, flags: u32) -> Result {
    ensure(matches!(flags, CU_MEM_ATTACH_GLOBAL | CU_MEM_ATTACH_HOST))?;
    address.set_with(|| allocate(MemoryKind::Shared, size, Origin::Managed))
}

pub fn cuMemFree_v2(address: CUdeviceptr) -> Result {
    if address == 0 {
        return Ok(());
    }
    let found = allocation::starting_at(address)?;
    // For these the reference has no wait, and wants the device to be done. Some programs are not.
    let context = CONTEXTS.get(found.site.context).or_else(|_| context::current());
    let retire = |held: Box<dyn Send>| {
        context.iter().zip([held]).for_each(|(it, held)| it.core.retire(held))
    };
    match &found.origin {
        Origin::Pool(loan) => {
            allocation::unregister(address, |_| true)?;
            retire(Box::new(loan.end(None)));
            ordered::after_wait();
        }
        Origin::Node => retire(Box::new(Block::at(address).ok_or(INVALID_VALUE)?.free()?)),
        _ => free(address, |origin| matches!(origin, Origin::Device | Origin::Managed))?,
    }
    Ok(())
}

pub fn cuMemAllocHost_v2(pointer: Out<*mut c_void>, size: usize) -> Result {
    cuMemHostAlloc(pointer, size, 0)
}

pub fn cuMemHostAlloc(pointer: Out<*mut c_void>, size: usize, flags: u32) -> Result {
    ensure(flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED)?;
    pointer.set_with(|| match size {
        0 => Ok(std::ptr::null_mut()),
        _ => Ok(allocate(MemoryKind::Host, size, Origin::Pinned { flags })? as *mut c_void),
    })
}

pub fn cuMemFreeHost(pointer: *mut c_void) -> Result {
    if pointer.is_null() {
        Ok(())
    } else {
        free(pointer as u64, |origin| matches!(origin, Origin::Pinned { .. }))
    }
}

pub fn cuMemHostGetDevicePointer_v2(
    address: Out<CUdeviceptr>,
    pointer: *mut c_void,
    flags: u32,
) -> Result {
    let allocation = allocation::find(pointer as u64).ok_or(INVALID_VALUE)?;
    ensure(flags == 0 && allocation.kind != MemoryKind::Device)?;
    if !allocation.is_mapped() {
        return refuse("mapping registered memory that the driver cannot import");
    }
    address.set(pointer as u64)
}

pub fn cuMemHostGetFlags(out: Out<u32>, pointer: *mut c_void) -> Result {
    match allocation::find(pointer as u64).ok_or(INVALID_VALUE)?.origin {
        Origin::Pinned { flags } | Origin::Registered { flags } => {
            out.set(flags | CU_MEMHOSTALLOC_DEVICEMAP)
        }
        _ => Err(INVALID_VALUE),
    }
}
