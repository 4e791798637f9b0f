//! The C functions through which the loader and the driver learn what machine they are on. They
//! see the emulated cards and the fetched libraries, and none of the system's.

use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::fs::File;
use std::io::Write;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStringExt;
use std::ptr::null_mut;
use std::sync::Mutex;
use std::time::Duration;

use level_zero_sys::SYSTEM_LOADER;
use ptxe_host::image::Replacement;
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::Errno;

use super::{DRIVER, cards, load, original, package_of};
use crate::linux::files::{self, Entry};
use crate::{Machine, linux, lock, report};

/// What replaces a library's imports.
pub fn of(machine: Machine, library: &str) -> Vec<Replacement> {
    match machine {
        Machine::Bmg => for_machine::<0>(library),
        Machine::Dg2 => for_machine::<1>(library),
        Machine::OldDg2 => for_machine::<2>(library),
    }
}

/// A C function gets no context, so each machine has its own instance of those that need one.
fn for_machine<const M: usize>(library: &str) -> Vec<Replacement> {
    match library {
        SYSTEM_LOADER => vec![
            (c"dlopen", dlopen::<M> as _),
            (c"stat", stat as _),
            (c"access", access as _),
            (c"getenv", getenv as _),
        ],
        DRIVER => vec![
            (c"dlopen", dlopen::<M> as _),
            (c"opendir", opendir::<M> as _),
            (c"readdir", readdir as _),
            (c"closedir", closedir as _),
            (c"open", open::<M> as _),
            (c"__open_2", open::<M> as _),
            (c"close", close as _),
            (c"ioctl", ioctl as _),
            (c"sched_yield", sched_yield as _),
        ],
        _ => Vec::new(),
    }
}

fn fail(error: Errno) -> c_int {
    // SAFETY: each thread has this variable.
    unsafe { *libc::__errno_location() = error.raw_os_error() };
    -1
}

/// # Safety
///
/// `text` is null or a C string. The callers here get it from code that would give it to libc.
unsafe fn text<'a>(text: *const c_char) -> &'a str {
    // SAFETY: as above.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.and_then(|text| text.to_str().ok()).unwrap_or_default()
}

unsafe extern "C" fn dlopen<const M: usize>(path: *const c_char, flags: c_int) -> *mut c_void {
    let machine = Machine::ALL[M];
    // SAFETY: the arguments are those of the C function.
    let name = unsafe { text(path) }.rsplit('/').next().unwrap_or_default();
    if !name.starts_with("lib") {
        // SAFETY: as above.
        return unsafe { libc::dlopen(path, flags) };
    }
    // An optional library that the package lacks must not come from the system instead.
    let mut copy = b"/nonexistent".to_vec();
    if original(package_of(machine, name), name).is_some() {
        match load(machine, name, flags & libc::RTLD_DEEPBIND) {
            Ok(path) => copy = path.into_os_string().into_vec(),
            Err(error) => report(error.to_string()),
        }
    }
    copy.push(0);
    // SAFETY: the name ends with a zero. Its symbols are bound, and sanitizers abort at that flag.
    unsafe { libc::dlopen(copy.as_ptr().cast(), flags & !libc::RTLD_DEEPBIND) }
}

/// The loader looks for each driver that it knows in the system's folders, and then loads it by
/// name. Gives a path that exists if the driver is to be found.
unsafe fn for_drivers(path: *const c_char) -> *const c_char {
    // SAFETY: the caller got it as a C string.
    match unsafe { text(path) }.rsplit('/').next() {
        Some(DRIVER) => c"/".as_ptr(),
        Some(name) if name.starts_with("libze_") => c"".as_ptr(),
        _ => path,
    }
}

unsafe extern "C" fn stat(path: *const c_char, status: *mut libc::stat) -> c_int {
    // SAFETY: the arguments are those of the C function.
    unsafe { libc::stat(for_drivers(path), status) }
}

unsafe extern "C" fn access(path: *const c_char, mode: c_int) -> c_int {
    // SAFETY: the arguments are those of the C function.
    unsafe { libc::access(for_drivers(path), mode) }
}

/// A choice of other drivers concerns the system's loader.
unsafe extern "C" fn getenv(name: *const c_char) -> *mut c_char {
    // SAFETY: the argument is that of the C function.
    unsafe { if text(name) == "ZE_ENABLE_ALT_DRIVERS" { null_mut() } else { libc::getenv(name) } }
}

/// An emulated folder that is being read. Its entries' address stands for it.
struct Listing {
    entries: Vec<libc::dirent>,
    next: usize,
}

static LISTINGS: Mutex<Vec<Listing>> = Mutex::new(Vec::new());

impl Listing {
    fn handle(&self) -> *mut libc::DIR {
        self.entries.as_ptr().cast_mut().cast()
    }
}

unsafe extern "C" fn opendir<const M: usize>(path: *const c_char) -> *mut libc::DIR {
    // SAFETY: the argument is that of the C function.
    let names = match files::find(cards(Machine::ALL[M]), unsafe { text(path) }) {
        // SAFETY: as above.
        Entry::Systems => return unsafe { libc::opendir(path) },
        Entry::Folder(names) => names,
        _ => {
            fail(Errno::NOENT);
            return null_mut();
        }
    };
    let entry = |name: String| {
        let mut d_name = [0; 256];
        d_name.iter_mut().zip(name.bytes()).for_each(|(to, from)| *to = from as c_char);
        libc::dirent { d_ino: 1, d_off: 0, d_reclen: 0, d_type: libc::DT_UNKNOWN, d_name }
    };
    let listing = Listing { entries: names.into_iter().map(entry).collect(), next: 0 };
    let handle = listing.handle();
    lock(&LISTINGS).push(listing);
    handle
}

unsafe extern "C" fn readdir(folder: *mut libc::DIR) -> *mut libc::dirent {
    if let Some(listing) = lock(&LISTINGS).iter_mut().find(|listing| listing.handle() == folder) {
        listing.next += 1;
        return listing.entries.get_mut(listing.next - 1).map_or(null_mut(), |entry| entry);
    }
    // SAFETY: the folder came from the C library.
    unsafe { libc::readdir(folder) }
}

unsafe extern "C" fn closedir(folder: *mut libc::DIR) -> c_int {
    let is_ours = lock(&LISTINGS).extract_if(.., |listing| listing.handle() == folder).count() > 0;
    // SAFETY: any other folder came from the C library.
    if is_ours { 0 } else { unsafe { libc::closedir(folder) } }
}

/// The variadic functions' last argument arrives as a fixed one does.
unsafe extern "C" fn open<const M: usize>(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    // SAFETY: the arguments are those of the C function.
    let opened = match files::find(cards(Machine::ALL[M]), unsafe { text(path) }) {
        // SAFETY: as above.
        Entry::Systems => return unsafe { libc::open(path, flags, mode) },
        Entry::RenderNode(card) => linux::open(card),
        Entry::Text(text) => memfd_create(c"sysfs", MemfdFlags::CLOEXEC).and_then(|file| {
            let mut file = File::from(file);
            file.write_all(text.as_bytes()).map_err(|_| Errno::NOMEM)?;
            rustix::fs::seek(&file, rustix::fs::SeekFrom::Start(0))?;
            Ok(file.into_raw_fd())
        }),
        Entry::Folder(_) | Entry::Absent => Err(Errno::NOENT),
    };
    opened.unwrap_or_else(fail)
}

unsafe extern "C" fn close(file: c_int) -> c_int {
    linux::forget(file);
    // SAFETY: the argument is that of the C function.
    unsafe { libc::close(file) }
}

unsafe extern "C" fn ioctl(file: c_int, number: c_ulong, argument: *mut c_void) -> c_int {
    // SAFETY: the arguments are those of the C function.
    match unsafe { linux::ioctl(file, number as u32, argument) } {
        Some(outcome) => outcome.map_or_else(fail, |()| 0),
        // SAFETY: as above.
        None => unsafe { libc::ioctl(file, number, argument) },
    }
}

/// The driver spins while it waits for the card, which here needs the same processors.
extern "C" fn sched_yield() -> c_int {
    std::thread::sleep(Duration::from_micros(50));
    0
}
