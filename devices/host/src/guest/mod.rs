//! Loads Intel's libraries as *guests*, which leave the process as they found it.
//!
//! A guest is never taken apart. Its destructors would run before some of the host's exit handlers,
//! which may still call CUDA, and would wait for a kernel that never ends, or for threads that a
//! forked child lacks. They free nothing that the end of the process does not.

mod hooks;

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::image::Image;
use crate::{enter, preface, sanitizers, thread_exit};

/// How the guests' sonames start. What else they need, such as libstdc++, the host may use too.
const GUESTS: [&str; 15] = [
    "libcommon_clang",
    "libintelocl",
    "libtbb.",
    "libtbbmalloc.",
    "libze_intel_gpu",
    "libze_loader",
    "libze_tracing_layer",
    "libze_validation_layer",
    "libigc.",
    "libigdfcl",
    "libigdgmm",
    "libopencl-clang",
    "libLLVM",
    // The emulator's copies have these in place of `lib`.
    "new",
    "old",
];
/// It migrates managed memory from a handler of `SIGSEGV`, which passes other faults on.
const NEEDS_SIGNALS: &str = "ze_intel_gpu";

/// A library that stays loaded.
#[derive(Clone, Copy)]
pub struct Guest(*mut c_void);

/// The public start of glibc's `link_map`, and the private fields that have always followed it.
#[repr(C)]
struct LinkMap {
    base: usize,
    path: *const c_char,
    dynamic: *const (),
    neighbours: [*const LinkMap; 2],
    itself: *const LinkMap,
    namespace: usize,
    names: *mut Name,
}

#[repr(C)]
struct Name {
    text: *const c_char,
    next: *mut Name,
}

impl Guest {
    /// As `dlopen`. What the process has loaded already stays as it is.
    ///
    /// # Safety
    /// This runs the library's constructors.
    pub unsafe fn open(name: impl AsRef<OsStr>, flags: c_int) -> io::Result<Guest> {
        // SAFETY: as above.
        unsafe { Guest::open_with(&[name.as_ref()], flags, &|_| Ok(())) }
    }

    /// Loads libraries that can use each other's symbols, and gives the last. `prepare` gets each
    /// guest that is new to the process, before any constructor runs.
    ///
    /// # Safety
    /// As for [`open`](Self::open).
    pub unsafe fn open_with(
        names: &[&OsStr],
        flags: c_int,
        prepare: &dyn Fn(&Image) -> io::Result<()>,
    ) -> io::Result<Guest> {
        thread_exit::prepare();
        let names = names.iter().map(|name| CString::new(name.as_bytes()));
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let names: Vec<_> = names.iter().map(CString::as_c_str).collect();
        // SAFETY: as above. After a failure, `dlerror` gives a string.
        unsafe {
            let handle = enter(|| load(&names, flags, prepare))?;
            match handle.is_null() {
                true => Err(io::Error::other(CStr::from_ptr(libc::dlerror()).to_string_lossy())),
                false => Ok(Guest(handle)),
            }
        }
    }

    /// A symbol of the library, or of one that it needs.
    pub fn symbol(&self, name: &CStr) -> Option<*const ()> {
        // SAFETY: the library stays loaded. A failure must not linger for the host's `dlerror`.
        let address = unsafe { (libc::dlsym(self.0, name.as_ptr()), libc::dlerror()).0 };
        (!address.is_null()).then(|| address.cast_const().cast())
    }

    pub fn image(&self) -> Image {
        // SAFETY: the handle is the address of the library's map.
        let dynamic = unsafe { (*self.0.cast::<LinkMap>()).dynamic };
        Image::containing(dynamic).expect("a guest stays loaded")
    }

    /// The loader hands a library to all who ask for a name that it has once answered to. After
    /// this, a host that loads its own version of the library gets that.
    ///
    /// # Safety
    /// It was opened by its path, and all that is meant to use it is loaded.
    pub unsafe fn hide_name(&self) {
        let map = self.0.cast::<LinkMap>();
        // SAFETY: the layout is checked before it is trusted. The loader frees no name by itself.
        unsafe {
            if (*map).itself != map || (*map).namespace != 0 {
                return;
            }
            let mut next = (*map).names;
            while let Some(name) = next.as_mut() {
                if !CStr::from_ptr(name.text).to_bytes().contains(&b'/') {
                    name.text = (*map).path;
                }
                next = name.next;
            }
        }
    }
}

/// Whether the process has a library of this soname.
pub fn is_loaded(soname: &str) -> bool {
    !Image::select(|image| image.soname() == soname).is_empty()
}

/// The loader would search the folders that a guest names, but its `dlopen` now comes from us.
fn in_search_path(name: &CStr) -> Option<CString> {
    let name = name.to_str().ok().filter(|name| !name.contains('/') && !is_loaded(name))?;
    let users = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    if std::env::split_paths(&users).any(|folder| folder.join(name).is_file()) {
        return None;
    }
    let file = search_path().iter().map(|folder| folder.join(name)).find(|file| file.is_file())?;
    CString::new(file.into_os_string().into_vec()).ok()
}

fn search_path() -> MutexGuard<'static, Vec<PathBuf>> {
    static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives the handle of the last library, or null if the loader refuses.
unsafe fn load(
    names: &[&CStr],
    flags: c_int,
    prepare: &dyn Fn(&Image) -> io::Result<()>,
) -> io::Result<*mut c_void> {
    let mut prepared = Ok(());
    let mut prepare = |images: &[Image]| {
        let is_guest = |image: &&Image| GUESTS.iter().any(|it| image.soname().starts_with(it));
        let mut guests = images.iter().filter(is_guest);
        prepared = guests.try_for_each(|image| adopt(image).and_then(|()| prepare(image)));
    };
    // Sanitizers end the process at this flag, as it would hide the library's `malloc` from them.
    let flags = if sanitizers::are_present() { flags & !libc::RTLD_DEEPBIND } else { flags };
    let Some(last) = names.last() else { return Err(io::ErrorKind::InvalidInput.into()) };
    let only_if_loaded = flags | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    // SAFETY: the caller vouches for the libraries.
    unsafe {
        // Within `dlclose`, glibc aborts if a library is found and one that it needs is not.
        let handle = libc::dlopen(last.as_ptr(), only_if_loaded);
        if !handle.is_null() {
            return Ok(handle);
        }
        if !libc::dlerror().is_null() {
            // This fails again, and so renews the error.
            return Ok(libc::dlopen(last.as_ptr(), only_if_loaded));
        }
        let preface = preface::open(names, flags, &mut prepare)?;
        if preface.is_null() {
            return Ok(preface);
        }
        let handle = libc::dlopen(last.as_ptr(), only_if_loaded);
        if !handle.is_null() {
            libc::dlclose(preface);
        }
        prepared.map(|()| handle)
    }
}

fn adopt(image: &Image) -> io::Result<()> {
    let mut replacements = hooks::for_all().to_vec();
    if !image.soname().contains(NEEDS_SIGNALS) {
        replacements.extend(hooks::for_compilers());
    }
    if sanitizers::are_present() {
        replacements.extend(hooks::for_sanitizers());
    }
    search_path().extend(image.search_path());
    // SAFETY: the hooks have the C library's signatures.
    unsafe { image.redirect(&replacements) }?;
    image.drop_destructors()
}
