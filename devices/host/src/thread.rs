//! Threads and stacks for work inside a host program.
//!
//! A host may call from a library's constructor or destructor, and so hold the dynamic loader's
//! lock while it waits. No thread of ptxe's may need that lock: what loads a library or looks up a
//! symbol runs on the caller's thread.

use std::ffi::{CString, c_int, c_void};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use corosensei::stack::DefaultStack;

use crate::{enter, signals, thread_exit};

type Work = Box<dyn FnOnce() -> *mut c_void>;

/// Starts a detached thread. It blocks the host's signals, and runs `work` as in [`enter`].
pub fn spawn(
    name: &str,
    stack_bytes: usize,
    work: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    let name = CString::new(name)?;
    let work = move || {
        // SAFETY: Linux takes what fits of the name.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
        // The panic has been printed, and must not cross into the C library.
        let _ = catch_unwind(AssertUnwindSafe(work));
        null_mut()
    };
    // SAFETY: the attributes are initialised, and the work may be sent.
    let error = unsafe {
        let (mut thread, mut attributes) = (0, std::mem::zeroed());
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstacksize(&mut attributes, stack_bytes);
        libc::pthread_attr_setdetachstate(&mut attributes, libc::PTHREAD_CREATE_DETACHED);
        let error = create(&mut thread, &attributes, Box::new(work));
        libc::pthread_attr_destroy(&mut attributes);
        error
    };
    if error == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(error)) }
}

/// Runs `work` on this thread, as in [`enter`], but on a new stack. The host's may be small.
pub fn on_new_stack<T>(stack_bytes: usize, work: impl FnOnce() -> T) -> io::Result<T> {
    Ok(corosensei::on_stack(DefaultStack::new(stack_bytes)?, || enter(work)))
}

/// As `pthread_create`. Rust's own threads need the loader's lock before they run anything.
pub(crate) unsafe fn create(
    thread: *mut libc::pthread_t,
    attributes: *const libc::pthread_attr_t,
    work: Work,
) -> c_int {
    extern "C" fn start(work: *mut c_void) -> *mut c_void {
        thread_exit::claim_this_thread();
        // SAFETY: the box was given up below.
        enter(|| unsafe { Box::from_raw(work.cast::<Work>()) }())
    }
    thread_exit::prepare();
    let work = Box::into_raw(Box::new(work));
    // SAFETY: the caller vouches for the pointers, and only a thread that has started takes the box.
    unsafe {
        let create = || libc::pthread_create(thread, attributes, start, work.cast());
        let error = signals::with_only_faults(create);
        if error != 0 {
            drop(Box::from_raw(work));
        }
        error
    }
}
