//! The dynamic loader's lock comes before all of ptxe's.
//!
//! A library's constructor holds it when it calls CUDA. Another thread that held a lock of ours, and
//! then loaded a library or looked up a symbol, would deadlock with that call.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::OnceLock;

use crate::preface;

/// Runs `work` on this thread with the loader's lock. It may nest, and costs about a `dlopen`.
pub fn with_lock<T>(work: impl FnOnce() -> T) -> T {
    let (mut work, mut outcome) = (Some(work), None);
    let mut run = || {
        if let Some(work) = work.take() {
            outcome = Some(catch_unwind(AssertUnwindSafe(work)));
        }
    };
    // SAFETY: the preface needs no library, and nothing uses it afterwards.
    unsafe {
        match preface::open(&[], libc::RTLD_NOW, &mut |_| run()) {
            Ok(handle) if !handle.is_null() => _ = libc::dlclose(handle),
            // As when no descriptor is free. Only the order of locks is lost.
            _ => run(),
        }
    }
    outcome.expect("the work has run").unwrap_or_else(|panic| resume_unwind(panic))
}

/// As [`OnceLock::get_or_init`], for a value whose making needs the loader.
pub fn get_or_init<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| with_lock(|| cell.get_or_init(make)))
}
