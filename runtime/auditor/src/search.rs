//! Gives ptxe's libraries in place of NVIDIA's, whatever `RPATH` or path leads to those.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::sync::LazyLock;

use cuda_abi::STAND_INS;

/// Each also stands for its name with more numbers, as in `libcudart.so.12.9.79`. A plain
/// `libcudart.so` does not tell its version, and is redirected once it is mapped.
const DRIVER_AND_RUNTIMES: [&str; 4] =
    ["libcuda.so.1", "libcuda.so", "libcudart.so.12", "libcudart.so.13"];

/// The names, each with the path of ptxe's file.
static PATHS: LazyLock<Option<Vec<(&str, CString)>>> = LazyLock::new(|| {
    // SAFETY: any address may be asked about, and the name lives as long as this library.
    let own = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(replacement as *const _, &mut found) != 0)
            .then(|| CStr::from_ptr(found.dli_fname))?
    };
    let beside = |name| Path::new(OsStr::from_bytes(own.to_bytes())).with_file_name(name);
    let stand_ins =
        STAND_INS.iter().flat_map(|it| it.sonames.iter().map(|it| it.0).chain([it.plain_name()]));
    let with_path =
        |name| Some((name, CString::new(beside(name).into_os_string().into_vec()).ok()?));
    DRIVER_AND_RUNTIMES.into_iter().chain(stand_ins).map(with_path).collect()
});

pub fn replacement(asked: &CStr) -> Option<&'static CStr> {
    path_of(str::from_utf8(asked.to_bytes().rsplit(|&byte| byte == b'/').next()?).ok()?)
}

pub fn path_of(file_name: &str) -> Option<&'static CStr> {
    let is_version = |rest: &str| {
        let mut parts = rest.split('.');
        parts.next() == Some("") && parts.all(|part| part.parse::<u32>().is_ok())
    };
    // The driver's files have its release in their names. Any other number is a release that ptxe lacks.
    let is_meant = |name: &str| {
        let may_go_on = !name.ends_with(".so") || name == "libcuda.so" || name == "libnvidia-ml.so";
        file_name
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || (may_go_on && is_version(rest)))
    };
    PATHS.as_ref()?.iter().find(|(name, _)| is_meant(name)).map(|(_, path)| &**path)
}
