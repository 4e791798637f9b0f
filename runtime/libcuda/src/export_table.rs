//! NVIDIA's private tables, which ptxe does not imitate. Whoever needs them is told what to do.

use std::ffi::CStr;
use std::sync::Once;

use ptxe_runtime::image::RELINK_ADVICE;

use crate::prelude::*;

/// These ask too, and carry on without an answer.
const CONTENT_WITHOUT: [&str; 3] = ["libnvrtc", "libnvJitLink", "libnvvm"];

const UNLESS_NOT_YOURS: &str = ". A library that you cannot build, such as cuBLAS, does not run";

pub fn cuGetExportTable(table: Out<*const c_void>, _id: In<CUuuid>) -> Result {
    static ADVISED: Once = Once::new();
    table.set(std::ptr::null())?;
    let caller = calling_file().unwrap_or_else(|| "this program".to_owned());
    if !CONTENT_WITHOUT.iter().any(|name| caller.contains(name)) {
        ptxe_runtime::log_to_stderr();
        let is_library = caller.rsplit('/').next().is_some_and(|name| name.contains(".so"));
        let limit = if is_library { UNLESS_NOT_YOURS } else { "" };
        ADVISED.call_once(|| log::warn!("{caller}: {RELINK_ADVICE}{limit}"));
    }
    fail(CUDA_ERROR_NOT_SUPPORTED)
}

/// The program or library that called into this one.
fn calling_file() -> Option<String> {
    let mut frames = [std::ptr::null_mut(); 32];
    // SAFETY: the buffer has room for that many frames.
    let count = unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    let file_of = |address: *const c_void| {
        // SAFETY: `dladdr` takes any address, and gives a name that lives as long as its file.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            let is_known = libc::dladdr(address, &mut found) != 0 && !found.dli_fname.is_null();
            is_known.then(|| CStr::from_ptr(found.dli_fname).to_string_lossy().into_owned())
        }
    };
    let own = file_of(calling_file as *const c_void)?;
    frames.iter().take(count as usize).filter_map(|&frame| file_of(frame)).find(|file| *file != own)
}
