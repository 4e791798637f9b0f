//! ptxe runs inside other people's programs. This keeps it, and the libraries that it loads, from
//! depending on the host's state or changing it. docs/host-programs.md has what that promises.

pub mod fork;
pub mod guest;
pub mod image;
pub mod loader;
mod preface;
mod sanitizers;
pub mod signals;
pub mod thread;
mod thread_exit;

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;

/// Runs ptxe's own code on a thread that may be the host's: in the default floating-point mode,
/// and unseen by sanitizers. It may nest, and costs nanoseconds.
#[inline]
pub fn enter<T>(work: impl FnOnce() -> T) -> T {
    let _hidden = sanitizers::Visibility::set(false);
    ptxe_float_mode::with_default(work)
}

/// Runs the host's code, such as a stream's callback, from within [`enter`] or a [`thread`].
pub fn call_back<T>(work: impl FnOnce() -> T) -> T {
    let _seen = sanitizers::Visibility::set(true);
    ptxe_float_mode::with_default(work)
}

/// A file in memory, whose descriptor is not that of a standard stream which the host has closed.
pub fn memory_file(name: &CStr) -> io::Result<File> {
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    match unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => Err(io::Error::last_os_error()),
        descriptor => unsafe { File::from_raw_fd(descriptor) }.try_clone(),
    }
}
