//! Tells the process's exit from the unloading of a library. nvcc's code unregisters its fatbin in
//! the same way at both.
//!
//! Exit handlers run in reverse, so one that is added after nvcc's runs before them. Ours belongs
//! to no library, so that `dlclose` does not run it, and it is withdrawn before this code may go.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::{null_mut, with_exposed_provenance};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

unsafe extern "C" {
    fn __cxa_atexit(
        run: extern "C" fn(*mut c_void),
        data: *mut c_void,
        owner: *mut c_void,
    ) -> c_int;
    /// Runs the owner's handlers, and removes them.
    fn __cxa_finalize(owner: *mut c_void);
}

static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_WITHDRAWING: Cell<bool> = const { Cell::new(false) };
}

fn owner() -> *mut c_void {
    IS_EXITING.as_ptr().cast()
}

/// Puts our handler after all that there are.
pub(crate) fn watch() {
    extern "C" fn note_exit(_: *mut c_void) {
        IS_EXITING.fetch_or(!IS_WITHDRAWING.get(), Relaxed);
    }
    stop_watching();
    // SAFETY: the handler is withdrawn with the last fatbin, which goes before this code does.
    unsafe { __cxa_atexit(note_exit, null_mut(), owner()) };
}

pub(crate) fn stop_watching() {
    IS_WITHDRAWING.set(true);
    // SAFETY: the owner has no handler but ours.
    unsafe { __cxa_finalize(owner()) };
    IS_WITHDRAWING.set(false);
}

/// Whether the file that holds `address`, and is being unregistered, stays in memory all the same.
pub(crate) fn stays_loaded(address: usize) -> bool {
    let file_of = |address| {
        let mut found = MaybeUninit::<libc::Dl_info>::zeroed();
        // SAFETY: any address may be asked about, and zeros are a valid answer.
        unsafe {
            libc::dladdr(with_exposed_provenance(address), found.as_mut_ptr());
            found.assume_init().dli_fbase
        }
    };
    // SAFETY: a query that cannot fail.
    let program = unsafe { libc::getauxval(libc::AT_PHDR) } as usize;
    IS_EXITING.load(Relaxed) || file_of(address) == file_of(program)
}
