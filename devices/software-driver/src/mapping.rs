//! Anonymous pages of this process, which hold what a device would.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

const READ_WRITE: c_int = libc::PROT_READ | libc::PROT_WRITE;
const LAZY: c_int = libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;

pub struct Mapping {
    pub start: usize,
    length: usize,
}

impl Mapping {
    pub fn new(length: usize) -> Option<Mapping> {
        Self::with(length, READ_WRITE, libc::MAP_PRIVATE)
    }

    /// Addresses that fault when they are touched.
    pub fn inaccessible(length: usize) -> Option<Mapping> {
        Self::with(length, libc::PROT_NONE, libc::MAP_PRIVATE)
    }

    /// Pages for [`share_at`](Self::share_at).
    pub fn shareable(length: usize) -> Option<Mapping> {
        Self::with(length, READ_WRITE, libc::MAP_SHARED)
    }

    fn with(length: usize, access: c_int, sharing: c_int) -> Option<Mapping> {
        // SAFETY: an anonymous mapping at an address of the kernel's choice.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), length, access, sharing | LAZY, -1, 0) };
        (start != libc::MAP_FAILED).then(|| Mapping { start: start as usize, length })
    }

    pub fn set_hidden(&self, hidden: bool) {
        let access = if hidden { libc::PROT_NONE } else { READ_WRITE };
        // SAFETY: the mapping is ours, and no Rust reference points into it.
        unsafe { libc::mprotect(self.start as *mut _, self.length, access) };
    }

    /// Shows the same pages at `address` too, and says whether that worked.
    ///
    /// # Safety
    /// The range that they replace lies in another `Mapping`.
    pub unsafe fn share_at(&self, address: usize) -> bool {
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        // SAFETY: with an old size of 0, shared pages are mapped again and not moved.
        let placed = unsafe { libc::mremap(self.start as *mut _, 0, self.length, flags, address) };
        placed != libc::MAP_FAILED
    }

    /// # Safety
    /// The range lies in a `Mapping`.
    pub unsafe fn show_file(address: usize, length: usize, file: &File) -> io::Result<()> {
        let (flags, file) = (libc::MAP_SHARED | libc::MAP_FIXED, file.as_raw_fd());
        // SAFETY: the caller's promise.
        let placed = unsafe { libc::mmap(address as *mut _, length, READ_WRITE, flags, file, 0) };
        if placed == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    /// Undoes [`share_at`](Self::share_at).
    ///
    /// # Safety
    /// The range lies in a `Mapping`.
    pub unsafe fn make_inaccessible(address: usize, length: usize) {
        let flags = libc::MAP_PRIVATE | libc::MAP_FIXED | LAZY;
        // SAFETY: the caller's promise.
        unsafe { libc::mmap(address as *mut _, length, libc::PROT_NONE, flags, -1, 0) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: commands and launches keep the allocations that they can reach alive.
        unsafe { libc::munmap(self.start as *mut _, self.length) };
    }
}
