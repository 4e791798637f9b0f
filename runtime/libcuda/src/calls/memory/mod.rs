//! The calls on memory.

pub mod allocate;
pub mod batch_copy;
pub mod copy;
pub mod fill;
pub mod managed;
pub mod mapping;
pub mod ordered;
pub mod pool;
pub mod query;
pub mod registered;
pub mod transfer;
pub mod values;

use std::sync::atomic::Ordering::Relaxed;

use ptxe_runtime::MemoryKind;

use crate::objects::allocation::Allocation;
use crate::objects::context::Context;
use crate::objects::virtual_memory;
use crate::prelude::*;

/// The locality domain of memory that is bound to none.
const NO_DOMAIN: i32 = -1;
const READ: CUmemAccess_flags = CU_MEM_ACCESS_FLAGS_PROT_READ;
const WRITE: CUmemAccess_flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;

/// Whether a copy or fill that names no stream waits: where the host can see the memory, and where
/// the program has asked for that.
fn is_awaited(context: &Context, memory: Option<&Allocation>) -> bool {
    *context.flags.lock() & CU_CTX_SYNC_MEMOPS != 0
        || memory.is_none_or(|it| it.kind != MemoryKind::Device || it.is_synchronous.load(Relaxed))
}

fn page_size() -> u64 {
    // SAFETY: a query with no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// Checks that a range of the process's own memory is mapped. This turns a stale device address
/// into an error, where it would have been a crash.
fn check_host_range(address: u64, length: usize) -> Result {
    let first = address - address % page_size();
    let end = address
        .checked_add(length as u64)
        .and_then(|end| end.checked_next_multiple_of(page_size()));
    let length = (end.ok_or(INVALID_VALUE)? - first) as usize;
    // A reserved address may look like the host's own.
    ensure(first != 0 && virtual_memory::reservation_around(address).is_none())?;
    // SAFETY: on Linux, MS_ASYNC only checks that the range is mapped.
    ensure(unsafe { libc::msync(first as *mut c_void, length, libc::MS_ASYNC) } == 0)
}
