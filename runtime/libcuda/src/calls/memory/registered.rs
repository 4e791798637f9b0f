//! The program's own memory, registered for the device.

use std::ops::Range;

use ptxe_runtime::{Buffer, MemoryKind};

use super::allocate::free;
use super::{check_host_range, page_size};
use crate::objects::allocation::{self, Allocation, Origin};
use crate::objects::context::{self, Context};
use crate::prelude::*;

/// Where the driver cannot map the pages, copies still work, and only mapping them is refused.
pub unsafe fn cuMemHostRegister_v2(pointer: *mut c_void, size: usize, flags: u32) -> Result {
    let (context, address) = (context::current()?, pointer as u64);
    ensure(size > 0 && flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY)?;
    if flags & (CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY) != 0 {
        return refuse("registering I/O or read-only memory");
    }
    match allocation::overlapping(address, size).map(|other| other.kind) {
        Some(MemoryKind::Host) => return fail(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED),
        other => ensure(other.is_none())?,
    }
    check_host_range(address, size)?;
    let pieces = pieces_of(address..address + size as u64).map(|piece| map_pages(&context, piece));
    let buffers = pieces.collect::<Option<_>>().unwrap_or_default();
    let (site, origin) = (context.site(), Origin::Registered { flags });
    let bare = Allocation::over(site, &context.core, address, size, MemoryKind::Host, origin);
    Allocation { buffers, ..bare }.register(&context.owner);
    Ok(())
}

/// The whole pages around a range. Level Zero maps a page only once, so one that the range fills in
/// part is a piece by itself, which a neighbour can share.
fn pieces_of(Range { start, end }: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    let around =
        |address: u64| [address - address % page_size(), address.next_multiple_of(page_size())];
    let mut cuts = [around(start), around(end)].concat();
    cuts.sort_unstable();
    cuts.dedup();
    (1..cuts.len()).map(move |index| cuts[index - 1]..cuts[index])
}

fn map_pages(context: &Context, Range { start, end }: Range<u64>) -> Option<Buffer> {
    let length = (end - start) as usize;
    if let Some(neighbour) = allocation::overlapping(start, length)
        .filter(|other| other.site.device == context.device.ordinal)
        && let Origin::Registered { .. } = &neighbour.origin
        && let Some(shared) = neighbour.buffers.iter().find(|piece| piece.address() == start)
    {
        return Some(shared.clone());
    }
    // SAFETY: the program keeps the pages until it unregisters them, which waits for the device.
    let imported = unsafe { context.core.import_host_pages(start, length) };
    // A driver that does not know the extension has made a new allocation elsewhere.
    imported
        .inspect_err(|cause| log::info!("{cause}"))
        .ok()
        .filter(|pages| pages.address() == start)
}

pub fn cuMemHostUnregister(pointer: *mut c_void) -> Result {
    ensure(!pointer.is_null())?;
    allocation::find(pointer as u64).ok_or(Error(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED))?;
    free(pointer as u64, |origin| matches!(origin, Origin::Registered { .. }))
}
