//! Keeps our threads out of the CPU runtime while the process's exit takes it apart.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::error::{Result, ensure};

/// How long the exit waits for a kernel, which may never end.
const PATIENCE: Duration = Duration::from_secs(5);

static EXITING: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicUsize = AtomicUsize::new(0);

/// Call this after loading the runtime, so that our handler runs before its destructors.
pub fn watch() {
    extern "C" fn at_exit() {
        EXITING.store(true, SeqCst);
        let start = Instant::now();
        while CALLS.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    // SAFETY: the handler takes no lock and cannot unwind.
    unsafe { libc::atexit(at_exit) };
}

/// While this lives, the runtime is whole.
pub struct Call(());

pub fn enter() -> Result<Call> {
    CALLS.fetch_add(1, SeqCst);
    let call = Call(());
    ensure!(!EXITING.load(SeqCst), ZE_RESULT_ERROR_UNINITIALIZED, "the process is exiting");
    Ok(call)
}

impl Drop for Call {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
    }
}
