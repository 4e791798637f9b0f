//! NVIDIA's private tables, which ptxe does not imitate. Whoever needs them is told what to do.

use std::env;
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ptxe_redirect::{AUDITOR, find_runtime, is_closed_library};

use crate::prelude::*;

/// These ask too, and carry on without an answer.
const CONTENT_WITHOUT: [&str; 3] = ["libnvrtc", "libnvJitLink", "libnvvm"];

pub fn cuGetExportTable(table: Out<*const c_void>, _id: In<CUuuid>) -> Result {
    static ADVISED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    table.set(std::ptr::null())?;
    let caller = calling_file().unwrap_or_default();
    let name = caller.file_name().unwrap_or_default().to_string_lossy();
    let is_new = || {
        let mut advised = ADVISED.lock();
        (!advised.contains(&caller)).then(|| advised.push(caller.clone())).is_some()
    };
    if !CONTENT_WITHOUT.iter().any(|start| name.starts_with(start))
        && is_new()
        && let Some(advice) = advice(&name, &caller)
    {
        ptxe_runtime::log_to_stderr();
        log::warn!("{}: {advice}", caller.display());
    }
    fail(CUDA_ERROR_NOT_SUPPORTED)
}

fn advice(name: &str, path: &Path) -> Option<String> {
    if is_closed_library(name) {
        return Some("this library of NVIDIA's works only with NVIDIA's driver".to_owned());
    }
    // SAFETY: the loader has mapped the same file, and so relies as much on its staying as it is.
    let bytes = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
    let is_redirected = || env::var("LD_AUDIT").is_ok_and(|list| list.contains(AUDITOR));
    let text = match find_runtime(&bytes) {
        None => "it asks for a private table that only NVIDIA's driver has",
        Some(Err(obstacle)) => return Some(obstacle.to_string()),
        // The caller is then NVRTC, linked into the same file.
        Some(Ok(_)) if is_redirected() => return None,
        Some(Ok(_)) => {
            "NVIDIA's CUDA runtime is linked in, and works only with NVIDIA's driver. \
            Run the program under `ptxe exec`, which redirects it, and keep the `LD_AUDIT` that this sets"
        }
    };
    Some(text.to_owned())
}

/// The program or library that called into this one.
fn calling_file() -> Option<PathBuf> {
    let mut frames = [std::ptr::null_mut(); 32];
    // SAFETY: the buffer has room for that many frames.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    let file_of = |address: *const c_void| {
        // SAFETY: `dladdr` takes any address, and gives a name that lives as long as its file.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            let is_known = libc::dladdr(address, &mut found) != 0 && !found.dli_fname.is_null();
            is_known.then(|| (found.dli_fbase, CStr::from_ptr(found.dli_fname)))
        }
    };
    let own = file_of(calling_file as *const c_void)?;
    let mut files = frames.iter().take(count as usize).filter_map(|&frame| file_of(frame));
    let (base, name) = files.find(|file| *file != own)?;
    // SAFETY: a query that cannot fail.
    let program = file_of(unsafe { libc::getauxval(libc::AT_PHDR) } as *const c_void)?;
    // The program goes by the name that it was started with, which need not be a path.
    let path = OsStr::from_bytes(name.to_bytes()).into();
    if base == program.0 { env::current_exe().ok() } else { Some(path) }
}
