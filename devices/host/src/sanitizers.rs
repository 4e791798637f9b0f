//! A host may be built with sanitizers. They see ptxe's calls of `malloc` and `memcpy`, but neither
//! its locks nor a device's pointers, and would report races and leaks that are none.

use std::cell::Cell;
use std::ffi::{c_char, c_int};

/// The function of this name, if some sanitizer has it. `dlsym` would need the loader's lock.
macro_rules! weak {
    ($name:literal as fn($($parameter:ty),*)) => {{
        type Function = Option<unsafe extern "C" fn($($parameter),*)>;
        let address: *const ();
        // SAFETY: it reads a slot that the loader has filled with the address, or with null.
        unsafe {
            std::arch::asm!(
                concat!(".weak ", $name),
                concat!("mov {}, qword ptr [rip + ", $name, "@GOTPCREL]"),
                out(reg) address, options(pure, nomem, nostack, preserves_flags),
            );
            std::mem::transmute::<*const (), Function>(address)
        }
    }};
}

#[inline]
pub fn are_present() -> bool {
    weak!("__sanitizer_set_report_path" as fn(*const c_char)).is_some()
}

/// While it lives, sanitizers do or do not watch this thread. It holds the former setting.
pub struct Visibility(Option<bool>);

impl Visibility {
    #[inline]
    pub fn set(is_watched: bool) -> Visibility {
        Visibility(are_present().then(|| replace(is_watched)))
    }
}

impl Drop for Visibility {
    #[inline]
    fn drop(&mut self) {
        self.0.map(replace);
    }
}

#[cold]
fn replace(is_watched: bool) -> bool {
    thread_local!(static IS_WATCHED: Cell<bool> = const { Cell::new(true) });
    /// Any call may have waited for any other, or for a callback, so all are ordered through this.
    static ORDER: u8 = 0;
    let was_watched = IS_WATCHED.replace(is_watched);
    let (leaks, reads, writes, order) = match (was_watched, is_watched) {
        (true, false) => (
            weak!("__lsan_disable" as fn()),
            weak!("AnnotateIgnoreReadsBegin" as fn(*const c_char, c_int)),
            weak!("AnnotateIgnoreWritesBegin" as fn(*const c_char, c_int)),
            weak!("__tsan_release" as fn(*const u8)),
        ),
        (false, true) => (
            weak!("__lsan_enable" as fn()),
            weak!("AnnotateIgnoreReadsEnd" as fn(*const c_char, c_int)),
            weak!("AnnotateIgnoreWritesEnd" as fn(*const c_char, c_int)),
            weak!("__tsan_acquire" as fn(*const u8)),
        ),
        _ => return was_watched,
    };
    // SAFETY: these are the sanitizers' public functions, called in pairs.
    unsafe {
        leaks.inspect(|switch| switch());
        [reads, writes].into_iter().flatten().for_each(|switch| switch(c"ptxe".as_ptr(), 0));
        order.inspect(|note| note(&ORDER));
    }
    was_watched
}
