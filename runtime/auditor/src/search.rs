//! Gives ptxe's libraries in place of NVIDIA's, whatever `RPATH` or path leads to those.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::sync::LazyLock;

/// Each also stands for its name with more numbers, as in `libcudart.so.12.9.79`. A plain
/// `libcudart.so` does not tell its version, and is redirected once it is mapped.
const LIBRARIES: [&str; 7] = [
    "libcuda.so.1",
    "libcuda.so",
    "libcudart.so.12",
    "libcudart.so.13",
    "libcudnn.so.9",
    "libnvidia-ml.so.1",
    "libnvidia-ml.so",
];

static PATHS: LazyLock<Option<[CString; 7]>> = LazyLock::new(|| {
    // SAFETY: any address may be asked about, and the name lives as long as this library.
    let own = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(replacement as *const _, &mut found) != 0)
            .then(|| CStr::from_ptr(found.dli_fname))?
    };
    let beside = |name| Path::new(OsStr::from_bytes(own.to_bytes())).with_file_name(name);
    Some(
        LIBRARIES
            .map(|name| CString::new(beside(name).into_os_string().into_vec()).unwrap_or_default()),
    )
});

pub fn replacement(asked: &CStr) -> Option<&'static CStr> {
    path_of(str::from_utf8(asked.to_bytes().rsplit(|&byte| byte == b'/').next()?).ok()?)
}

pub fn path_of(file_name: &str) -> Option<&'static CStr> {
    let is_version = |rest: &str| {
        let mut parts = rest.split('.');
        parts.next() == Some("") && parts.all(|part| part.parse::<u32>().is_ok())
    };
    let is_meant = |name: &&str| file_name.strip_prefix(name).is_some_and(is_version);
    let index = LIBRARIES.iter().position(is_meant)?;
    Some(&PATHS.as_ref()?[index])
}
