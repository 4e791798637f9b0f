//! The CPU runtime keeps a group's private and shared memory on the stack of the thread that runs
//! it. For much of it, the runtime allocates another stack. If that fails, it skips the group and
//! reports success.

use std::ffi::c_void;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use ptxe_host::image::Image;

use crate::backend::{KernelInfo, Launch};
use crate::error::{Result, ensure};

/// What any thread is taken to have to spare.
const SMALL_BYTES: u64 = 64 << 10;

/// Whether the runtime has asked for memory in vain. The thread that did may skip later groups too, without asking.
static HAS_LACKED_MEMORY: AtomicBool = AtomicBool::new(false);

fn threads(launch: &Launch) -> u64 {
    launch.group_size.iter().product::<u32>().into()
}

/// It errs toward "no", as the runtime adds barriers of its own.
pub fn is_small(info: &KernelInfo, launch: &Launch) -> bool {
    let shared = u64::from(info.static_shared_memory) + launch.dynamic_shared_memory() as u64;
    info.private_memory.saturating_mul(threads(launch)).saturating_add(shared) <= SMALL_BYTES
}

/// Has the runtime's failed allocations noted.
pub fn watch_allocations(runtime: &Image) -> io::Result<()> {
    fn note(memory: *mut c_void) -> *mut c_void {
        if memory.is_null() {
            HAS_LACKED_MEMORY.store(true, SeqCst);
        }
        memory
    }
    unsafe extern "C" fn malloc(bytes: usize) -> *mut c_void {
        note(unsafe { libc::malloc(bytes) })
    }
    unsafe extern "C" fn aligned_alloc(alignment: usize, bytes: usize) -> *mut c_void {
        note(unsafe { libc::aligned_alloc(alignment, bytes) })
    }
    // SAFETY: they only pass their arguments on.
    unsafe { runtime.redirect(&[(c"malloc", malloc as _), (c"aligned_alloc", aligned_alloc as _)]) }
}

/// Runs a launch, which fails if the runtime has ever lacked memory.
pub fn unless_skipped(
    info: &KernelInfo,
    launch: &Launch,
    run: impl FnOnce() -> Result<()>,
) -> Result<()> {
    ensure!(
        !HAS_LACKED_MEMORY.load(SeqCst),
        ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
        "an earlier kernel could not get its bytes of private memory, and `cpu` runs no more in this process"
    );
    let outcome = run();
    ensure!(
        !HAS_LACKED_MEMORY.load(SeqCst),
        ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
        "kernel `{}` needs {} bytes of private memory on each core, which the process cannot get",
        info.name,
        info.private_memory.saturating_mul(if info.has_barriers { threads(launch) } else { 1 })
    );
    outcome
}
