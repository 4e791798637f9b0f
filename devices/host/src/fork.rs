//! A forked child has its parent's streams and drivers, but none of the threads that run them.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_CHILD: AtomicBool = AtomicBool::new(false);

/// Whether this process was forked after a call of [`watch`].
#[inline]
pub fn is_child() -> bool {
    IS_CHILD.load(Relaxed)
}

/// Call this once there is something that a child would lose.
pub fn watch() {
    static WATCHING: Once = Once::new();
    extern "C" fn in_child() {
        IS_CHILD.store(true, Relaxed);
    }
    // SAFETY: the C library drops the handler if this code is unloaded.
    WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}
