//! The library that `ptxe exec` names in `LD_AUDIT`. The loader asks it before it searches for a
//! library, and shows it each file that it has mapped, before that is relocated or any of it runs.
//!
//! It lives in a namespace of its own, with its own C library. It changes pages of the process, and
//! never a file. What it cannot redirect it leaves whole, and libcuda says why if that is ever used.

mod compilers;
mod loaded;
mod runtime;
mod search;
mod thread_locals;

use std::ffi::{CStr, c_char, c_uint};
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use loaded::{LinkMap, Loaded};

/// The name as it was asked for, before any folder is tried.
const LA_SER_ORIG: c_uint = 1;
/// The loader has mapped all that it set out to.
const LA_ACT_CONSISTENT: c_uint = 0;

/// The loader is mapping the libraries that the program links.
static IS_STARTING: AtomicBool = AtomicBool::new(false);

/// The first version has all that is used here.
#[unsafe(no_mangle)]
extern "C" fn la_version(_newest: c_uint) -> c_uint {
    1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn la_objsearch(
    name: *const c_char,
    _: *mut usize,
    step: c_uint,
) -> *const c_char {
    // SAFETY: the loader passes a C string.
    let ours = || search::replacement(unsafe { CStr::from_ptr(name) }).map(CStr::as_ptr);
    (step == LA_SER_ORIG).then(|| catch_unwind(ours).ok()?).flatten().unwrap_or(name)
}

#[unsafe(no_mangle)]
extern "C" fn la_activity(_: *mut usize, state: c_uint) {
    IS_STARTING.fetch_and(state != LA_ACT_CONSISTENT, Relaxed);
}

/// Asks to hear of no binding, so that calls cost what they always do.
#[unsafe(no_mangle)]
unsafe extern "C" fn la_objopen(map: &LinkMap, namespace: libc::Lmid_t, _: *mut usize) -> c_uint {
    let adjust = || {
        IS_STARTING.fetch_or(map.is_program(), Relaxed);
        // SAFETY: the loader has mapped the file, and nothing uses it yet.
        let Some(file) = (unsafe { Loaded::new(map) }) else { return };
        let name = file.name();
        if IS_STARTING.load(Relaxed)
            && !map.is_program()
            && let Err(error) = thread_locals::make_room(&file)
        {
            eprintln!(
                "ptxe: warning: cannot make room for the thread-local variables of {name}: {error}"
            );
        }
        let outcome = match () {
            () if ptxe_redirect::is_closed_library(&name) => Ok(()),
            () if compilers::is_one(&name) => compilers::keep_ptx(&file),
            () => runtime::redirect(&file),
        };
        if let Err(error) = outcome {
            eprintln!("ptxe: warning: cannot redirect the CUDA calls of {name}: {error}");
        }
    };
    if namespace == libc::LM_ID_BASE {
        let _ = catch_unwind(adjust);
    }
    0
}
