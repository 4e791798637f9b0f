//! What happens around every exported function: set-up, the thread's last error, and no panics.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cuda_abi::{describe_error, runtime_error_name};

use crate::prelude::*;

pub(crate) type Result<T = ()> = std::result::Result<T, cudaError>;

/// Exports functions. The word before `fn` names what [`needs`] sets up first, and a name after
/// `|` is the variant for which stream 0 is the thread's own.
macro_rules! api {
    ($($needs:ident fn $name:ident $(| $twin:ident)? ($($parameters:tt)*) $body:block)*) => {
        $(api!(@both $needs $name [$($twin)?] ($($parameters)*) $body);)*
    };
    (@both $needs:ident $name:ident [$($twin:ident)?] $parameters:tt $body:block) => {
        api!(@one $needs $name false $parameters $body);
        $(api!(@one $needs $twin true $parameters $body);)?
    };
    (@one $needs:ident $name:ident $is_per_thread:literal
        ($($parameter:ident: $type:ty),* $(,)?) $body:block
    ) => {
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        pub(crate) unsafe extern "C" fn $name($($parameter: $type),*) -> cudaError {
            $crate::entry::enter($is_per_thread, &mut || {
                $crate::entry::needs::$needs()?;
                // SAFETY: the caller keeps the contract in NVIDIA's reference.
                unsafe { $body }
            })
        }
    };
}

/// Exports functions that are driver functions under another name.
macro_rules! forward {
    ($($needs:ident fn $name:ident $(| $twin:ident)? = $target:ident
        ($($parameter:ident: $type:ty),* $(,)?);
    )*) => {
        api! { $($needs fn $name $(| $twin)? ($($parameter: $type),*) { $target($($parameter),*) })* }
    };
}

pub(crate) mod needs {
    pub(crate) use crate::context::{bind as context, start_driver as driver};

    pub(crate) fn nothing() -> super::Result {
        Ok(())
    }
}

thread_local! {
    static LAST_ERROR: Cell<cudaError> = const { Cell::new(cudaSuccess) };
    static IS_PER_THREAD: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn enter(is_per_thread: bool, body: &mut dyn FnMut() -> Result) -> cudaError {
    let outer = IS_PER_THREAD.replace(is_per_thread);
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(cudaErrorUnknown));
    IS_PER_THREAD.set(outer);
    match result {
        Ok(()) => cudaSuccess,
        Err(cudaErrorNotReady) => cudaErrorNotReady,
        Err(error) => {
            LAST_ERROR.set(error);
            error
        }
    }
}

/// Whether the running call came in by a `_ptsz` or `_ptds` name.
pub(crate) fn is_per_thread() -> bool {
    IS_PER_THREAD.get()
}

pub(crate) fn warn(message: std::fmt::Arguments) {
    ptxe_host::signals::write_to_stderr(&format!("ptxe: {message}\n"));
}

pub(crate) fn require(condition: bool) -> Result {
    if condition { Ok(()) } else { Err(cudaErrorInvalidValue) }
}

pub(crate) unsafe fn read<T: Copy>(source: *const T) -> Result<T> {
    // SAFETY: the caller's pointer is null or valid.
    unsafe { source.as_ref() }.copied().ok_or(cudaErrorInvalidValue)
}

pub(crate) unsafe fn write<T>(destination: *mut T, value: T) -> Result {
    require(!destination.is_null())?;
    // SAFETY: the caller's pointer is null or valid.
    unsafe { destination.write(value) };
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetLastError() -> cudaError {
    LAST_ERROR.replace(cudaSuccess)
}

#[unsafe(no_mangle)]
extern "C" fn cudaPeekAtLastError() -> cudaError {
    LAST_ERROR.get()
}

const UNRECOGNIZED: &std::ffi::CStr = c"unrecognized error code";

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorName(error: cudaError) -> *const c_char {
    runtime_error_name(error).unwrap_or(UNRECOGNIZED).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorString(error: cudaError) -> *const c_char {
    runtime_error_name(error).and_then(|_| describe_error(error)).unwrap_or(UNRECOGNIZED).as_ptr()
}
