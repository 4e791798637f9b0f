//! What the process's exit means for work on a device.

use std::sync::Once;
use std::time::{Duration, Instant};

use crate::objects::context::CONTEXTS;

const LONGEST_WAIT_AT_EXIT: Duration = Duration::from_secs(10);

/// Lets the last kernels print, and the last callbacks run. Exit handlers run in reverse, so this is
/// called at the first launch, when the program has made the static objects that they may use.
#[inline]
pub fn wait_at_exit() {
    static ASKED: Once = Once::new();
    extern "C" fn at_exit() {
        if !ptxe_host::fork::is_child() {
            ptxe_host::enter(wait);
        }
    }
    fn wait() {
        let start = Instant::now();
        for stream in CONTEXTS.all().iter().flat_map(|context| context.streams.all()) {
            while matches!(stream.sequence.core.is_idle(), Ok(false))
                && start.elapsed() < LONGEST_WAIT_AT_EXIT
            {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }
    // SAFETY: the library is never unloaded.
    ASKED.call_once(|| _ = unsafe { libc::atexit(at_exit) });
}
