//! The destructors of thread-local variables.
//!
//! The C library takes the loader's lock to register one, lest its code be unloaded. It also runs
//! the main thread's before the exit handlers, which may still call CUDA. Ours hang on a
//! `pthread_key_t` instead, which does neither, and our code is never unloaded.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use crate::enter;
use crate::image::Image;

type Destructor = unsafe extern "C" fn(*mut c_void);
type Register = unsafe extern "C" fn(Destructor, *mut c_void, *mut c_void) -> c_int;

unsafe extern "C" {
    fn __cxa_thread_atexit_impl(_: Destructor, _: *mut c_void, _: *mut c_void) -> c_int;
}

thread_local!(static IS_OURS: Cell<bool> = const { Cell::new(false) });

/// One of a thread's list, which starts with the newest.
struct Entry {
    destructor: Destructor,
    object: *mut c_void,
    older: *mut Entry,
}

/// Keeps this code loaded, and has its destructors come here on [our threads](claim_this_thread).
pub fn prepare() {
    static USUAL: OnceLock<Register> = OnceLock::new();
    unsafe extern "C" fn choose(run: Destructor, object: *mut c_void, owner: *mut c_void) -> c_int {
        // With the Rust API, this code may be linked into the host, whose threads stay as they are.
        let usual = USUAL.get().filter(|_| !IS_OURS.get());
        // SAFETY: the arguments are those of the C function.
        unsafe { usual.copied().unwrap_or(register)(run, object, owner) }
    }
    if USUAL.get().is_some() {
        return;
    }
    let Some(own) = Image::containing(prepare as *const ()) else { return };
    own.keep_loaded();
    let _ = USUAL.set(__cxa_thread_atexit_impl);
    // Without this, only calls from a library's constructor or destructor are at risk.
    // SAFETY: the replacement has the function's signature.
    let _ = unsafe { own.redirect(&[(c"__cxa_thread_atexit_impl", choose as _)]) };
}

pub fn claim_this_thread() {
    IS_OURS.set(true);
}

/// As `__cxa_thread_atexit`, for code that is never unloaded.
pub unsafe extern "C" fn register(run: Destructor, object: *mut c_void, _: *mut c_void) -> c_int {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    unsafe extern "C" fn run_all(newest: *mut c_void) {
        let mut next = newest.cast::<Entry>();
        while !next.is_null() {
            // SAFETY: each entry was given up below, with a destructor for its object.
            next = enter(|| unsafe {
                let entry = Box::from_raw(next);
                (entry.destructor)(entry.object);
                entry.older
            });
        }
    }
    // SAFETY: the key holds only entries.
    unsafe {
        let key = KEY.get_or_init(|| {
            let mut key = 0;
            (libc::pthread_key_create(&mut key, Some(run_all)) == 0).then_some(key)
        });
        let Some(key) = *key else { return -1 };
        let entry = Entry { destructor: run, object, older: libc::pthread_getspecific(key).cast() };
        libc::pthread_setspecific(key, Box::into_raw(Box::new(entry)).cast())
    }
}
