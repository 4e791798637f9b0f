//! The hooks that nvcc's start-up code calls.

use std::ffi::CStr;

use crate::entry;
use crate::prelude::*;
use crate::registry::{self, SymbolKind};

type Handle = *mut *mut c_void;

unsafe fn register(handle: Handle, host: *const c_void, name: *const c_char, kind: SymbolKind) {
    if !name.is_null() {
        // SAFETY: nvcc passes a string literal.
        let name = unsafe { CStr::from_ptr(name) };
        registry::add_symbol(handle.addr(), host.expose_provenance(), name, kind);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaRegisterFatBinary(wrapper: *mut c_void) -> Handle {
    // SAFETY: nvcc passes its wrapper.
    std::ptr::with_exposed_provenance_mut(unsafe { registry::add_module(wrapper) })
}

#[unsafe(no_mangle)]
extern "C" fn __cudaRegisterFatBinaryEnd(_handle: Handle) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaUnregisterFatBinary(handle: Handle) {
    // SAFETY: nvcc passes each handle once.
    unsafe { registry::remove_module(handle.expose_provenance()) }
}

// The three hooks below get more arguments than these, which the C convention lets them ignore.

#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaRegisterFunction(
    handle: Handle,
    host: *const c_void,
    _device: *const c_char,
    name: *const c_char,
) {
    // SAFETY: nvcc passes a string literal.
    unsafe { register(handle, host, name, SymbolKind::Kernel) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaRegisterVar(
    handle: Handle,
    host: *const c_void,
    _device: *const c_char,
    name: *const c_char,
) {
    // SAFETY: nvcc passes a string literal.
    unsafe { register(handle, host, name, SymbolKind::Variable) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaRegisterManagedVar(
    handle: Handle,
    host_pointer: *const c_void,
    _device: *const c_char,
    name: *const c_char,
) {
    // SAFETY: nvcc passes a string literal.
    unsafe { register(handle, host_pointer, name, SymbolKind::Managed) }
}

/// Runs before host code first touches one of the module's managed variables.
#[unsafe(no_mangle)]
extern "C" fn __cudaInitModule(handle: Handle) -> c_char {
    let error = entry::enter(false, &mut || registry::publish_managed_variables(handle.addr()));
    if error != cudaSuccess {
        // The caller cannot be told, and would go on to use a null pointer.
        let cause = cuda_abi::describe_error(error).unwrap_or_default().to_string_lossy();
        entry::warn(format_args!("cannot set up the program's __managed__ variables: {cause}"));
        std::process::exit(1);
    }
    1
}

/// No header says what this looks up, so it finds nothing.
#[unsafe(no_mangle)]
extern "C" fn __cudaGetProcAddress() -> *mut c_void {
    null_mut()
}
