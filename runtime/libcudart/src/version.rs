//! Which CUDA the caller was built for. CUDA 13 gave new arguments to eleven of 12's functions and
//! kept their names. Each shared library serves one version, and the static one serves either.

use std::sync::Once;

use crate::prelude::*;
use crate::{entry, registry};

// Both are set by the link step, and 0 stands for none.
unsafe extern "C" {
    /// The major version of a shared library.
    safe static ptxe_cudart_major: u32;
    /// That of the nvcc which linked the static one: see `include/fatbinary_section.h`.
    safe static ptxe_linking_toolkit: u32;
}

/// The major version, if the toolkits that compiled and linked the caller tell it, and agree.
pub(crate) fn known() -> Option<u32> {
    if ptxe_cudart_major != 0 {
        return Some(ptxe_cudart_major);
    }
    let mut toolkits = registry::toolkits();
    toolkits.extend(linking_toolkit());
    toolkits.pop_first().filter(|_| toolkits.is_empty())
}

fn linking_toolkit() -> Option<u32> {
    Some(ptxe_linking_toolkit).filter(|&major| major != 0)
}

/// For a function that cannot read its arguments without the answer.
pub(crate) fn is_cuda_12() -> Result<bool> {
    static SAID: Once = Once::new();
    let major = known().ok_or_else(refuse)?;
    // A shared library has other callers too, whose calls must go on working.
    if let Some(other) = registry::toolkits().into_iter().find(|&other| other != major) {
        SAID.call_once(|| {
            entry::warn(format_args!(
                "code of CUDA {other} is linked with libcudart.so.{major}, which would misread some \
                 of its calls. Link it with -l:libcudart.so.{other}"
            ));
        });
    }
    Ok(major <= 12)
}

fn refuse() -> cudaError {
    static SAID: Once = Once::new();
    SAID.call_once(|| {
        let cause = match registry::toolkits().is_empty() {
            true => "nothing tells which one this code was built for. Link it with nvcc",
            false => "both have built parts of this file. Build it with one of them",
        };
        entry::warn(format_args!(
            "this call differs between CUDA 12 and 13, and {cause}, under `ptxe exec`"
        ));
    });
    cudaErrorNotSupported
}

/// An argument whose type depends on the version. Each such argument travels in one integer
/// register, so one that the caller did not pass is merely a number that means nothing.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Word(pub usize);

impl Word {
    pub(crate) fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

/// CUDA 13 put edge data before these last arguments. Gives them as 13 has them.
pub(crate) fn with_edge_data<const N: usize>(mut words: [Word; N]) -> Result<[Word; N]> {
    if is_cuda_12()? {
        words.rotate_right(1);
        words[0] = Word(0);
    }
    Ok(words)
}

fn runtime_version() -> Result<i32> {
    let major = known().or(linking_toolkit()).ok_or_else(refuse)?;
    Ok(if major <= 12 { 12090 } else { 13050 })
}

unsafe fn entry_point(
    name: *const c_char,
    address: *mut *mut c_void,
    version: i32,
    flags: u64,
    status: *mut CUdriverProcAddressQueryResult,
) -> Result {
    let by_default = flags == 0 && crate::entry::is_per_thread();
    let flags =
        if by_default { CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM.into() } else { flags };
    // SAFETY: the caller's pointers are null or valid.
    unsafe { cuGetProcAddress_v2(name, address, version, flags, status) }
}

api! {
    nothing fn cudaRuntimeGetVersion(version: *mut i32) {
        write(version, runtime_version()?)
    }

    nothing fn cudaDriverGetVersion(version: *mut i32) {
        match cuDriverGetVersion(version) {
            Err(cudaErrorInsufficientDriver) => write(version, 0),
            result => result,
        }
    }

    nothing fn cudaGetDriverEntryPoint | cudaGetDriverEntryPoint_ptsz(
        name: *const c_char, address: *mut *mut c_void, flags: u64,
        status: *mut CUdriverProcAddressQueryResult,
    ) {
        entry_point(name, address, runtime_version()?, flags, status)
    }

    nothing fn cudaGetDriverEntryPointByVersion | cudaGetDriverEntryPointByVersion_ptsz(
        name: *const c_char, address: *mut *mut c_void, version: i32, flags: u64,
        status: *mut CUdriverProcAddressQueryResult,
    ) {
        entry_point(name, address, version, flags, status)
    }
}
