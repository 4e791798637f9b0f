//! Loads the CPU runtime's library, with the TBB that came with it.

use std::cell::Cell;
use std::ffi::CStr;
use std::io;
use std::path::Path;

use libc::RTLD_NOW;
use ptxe_host::guest::Guest;
use ptxe_host::image::{Image, Use};

use super::stack;

/// The runtime's search path has empty entries, which mean the current directory. What it needs
/// from the system is loaded first, so that it never searches there.
const SYSTEM_LIBRARIES: &[&str] = &[
    "libdl.so.2",
    "libgcc_s.so.1",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
    "libstdc++.so.6",
    "libz.so.1",
];
const TBB: &str = "libtbb.so.12";

/// # Safety
/// `path` is Intel's OpenCL CPU runtime.
pub unsafe fn load(path: &Path) -> io::Result<Guest> {
    let tbb = path.with_file_name(TBB);
    // SAFETY: these are the runtime and what it needs.
    unsafe {
        SYSTEM_LIBRARIES.iter().try_for_each(|name| Guest::open(name, RTLD_NOW).map(drop))?;
        let runtime = match tbb.is_file() {
            true => load_with_own_tbb(path, &tbb)?,
            false => Guest::open(path, RTLD_NOW)?,
        };
        stack::watch_allocations(&runtime.image())?;
        Ok(runtime)
    }
}

/// The host may have a TBB too, now or later, of another version or with fewer threads. The loader
/// would bind everyone to the one that came first.
unsafe fn load_with_own_tbb(runtime: &Path, tbb: &Path) -> io::Result<Guest> {
    let is_tbbs =
        |name: &CStr| name.to_bytes().windows(3).any(|it| it.eq_ignore_ascii_case(b"tbb"));
    let [runtime, path] = [runtime, tbb].map(Path::as_os_str);
    // The host may have loaded this very file.
    let is_new = Cell::new(false);
    // SAFETY: each symbol is bound to its definition in the TBB that the runtime was built for.
    unsafe {
        let to_itself = |image: &Image| {
            is_new.set(true);
            image.rebind(|it| it.own.filter(|_| is_tbbs(it.name)))
        };
        let tbb = Guest::open_with(&[path], RTLD_NOW, &to_itself)?;
        let in_tbb =
            |it: Use| (it.own.is_none() && is_tbbs(it.name)).then(|| tbb.symbol(it.name))?;
        let runtime = Guest::open_with(&[path, runtime], RTLD_NOW, &|it| it.rebind(in_tbb))?;
        if is_new.get() {
            tbb.hide_name();
        }
        Ok(runtime)
    }
}
