//! What a guest gets in place of the C functions that would change the host's state.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::hash::{BuildHasher, RandomState};
use std::ptr::{null, null_mut};

use crate::image::Replacement;
use crate::{thread, thread_exit};

pub fn for_all() -> [Replacement; 7] {
    [
        (c"__cxa_atexit", ignore_destructor as _),
        (c"__cxa_thread_atexit", thread_exit::register as _),
        (c"__cxa_thread_atexit_impl", thread_exit::register as _),
        (c"dlopen", dlopen as _),
        (c"pthread_create", pthread_create as _),
        (c"rand", rand as _),
        (c"srand", srand as _),
    ]
}

/// LLVM takes over sixteen signals to ask for bug reports, on a stack from `malloc`.
pub fn for_compilers() -> [Replacement; 2] {
    [(c"sigaction", sigaction as _), (c"sigaltstack", sigaltstack as _)]
}

/// ThreadSanitizer would report the order in which Intel's driver takes its locks. It does not
/// judge an attempt that has a deadline.
pub fn for_sanitizers() -> [Replacement; 1] {
    unsafe extern "C" fn lock(mutex: *mut libc::pthread_mutex_t) -> c_int {
        const NEVER: libc::timespec = libc::timespec { tv_sec: 1 << 40, tv_nsec: 0 };
        // SAFETY: the argument is that of the C function.
        unsafe { libc::pthread_mutex_timedlock(mutex, &NEVER) }
    }
    [(c"pthread_mutex_lock", lock as _)]
}

extern "C" fn ignore_destructor(_: *const c_void, _: *mut c_void, _: *mut c_void) -> c_int {
    0
}

unsafe extern "C" fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void {
    // SAFETY: the arguments are those of the C function.
    unsafe {
        if name.is_null() || *name == 0 || flags & libc::RTLD_NOLOAD != 0 {
            return libc::dlopen(name, flags & !libc::RTLD_DEEPBIND);
        }
        let name = CStr::from_ptr(name);
        let found = super::in_search_path(name);
        super::load(&[found.as_deref().unwrap_or(name)], flags, &|_| Ok(())).unwrap_or(null_mut())
    }
}

unsafe extern "C" fn pthread_create(
    thread: *mut libc::pthread_t,
    attributes: *const libc::pthread_attr_t,
    start: unsafe extern "C" fn(*mut c_void) -> *mut c_void,
    data: *mut c_void,
) -> c_int {
    // SAFETY: the arguments are those of the C function.
    unsafe { thread::create(thread, attributes, Box::new(move || start(data))) }
}

extern "C" fn rand() -> c_int {
    (RandomState::new().hash_one(()) >> 33) as c_int
}

extern "C" fn srand(_: c_uint) {}

unsafe extern "C" fn sigaction(
    signal: c_int,
    _: *const libc::sigaction,
    former: *mut libc::sigaction,
) -> c_int {
    // SAFETY: the arguments are those of the C function.
    unsafe { libc::sigaction(signal, null(), former) }
}

unsafe extern "C" fn sigaltstack(_: *const libc::stack_t, former: *mut libc::stack_t) -> c_int {
    // SAFETY: the argument is that of the C function.
    unsafe { libc::sigaltstack(null(), former) }
}
