//! What a program can ask about its symbols, and the libraries that it loads by hand.

use crate::prelude::*;
use crate::registry::{function, kernel, variable};

api! {
    context fn cudaGetSymbolAddress(address: *mut CUdeviceptr, symbol: *const c_void) {
        write(address, variable(symbol)?.0)
    }

    context fn cudaGetSymbolSize(size: *mut usize, symbol: *const c_void) {
        write(size, variable(symbol)?.1)
    }

    context fn cudaGetKernel(result: *mut CUkernel, host: *const c_void) {
        write(result, kernel(host)?)
    }

    context fn cudaGetFuncBySymbol(result: *mut CUfunction, host: *const c_void) {
        write(result, function(host)?)
    }

    driver fn cudaKernelSetAttributeForDevice(
        kernel: CUkernel, attribute: CUfunction_attribute, value: i32, device: CUdevice,
    ) {
        cuKernelSetAttribute(attribute, value, kernel, device)
    }
}

forward! {
    driver fn cudaLibraryLoadData = cuLibraryLoadData(
        library: *mut CUlibrary, image: *const c_void,
        jit_options: *mut CUjit_option, jit_values: *mut *mut c_void, jit_count: u32,
        options: *mut CUlibraryOption, values: *mut *mut c_void, count: u32,
    );
    driver fn cudaLibraryLoadFromFile = cuLibraryLoadFromFile(
        library: *mut CUlibrary, path: *const c_char,
        jit_options: *mut CUjit_option, jit_values: *mut *mut c_void, jit_count: u32,
        options: *mut CUlibraryOption, values: *mut *mut c_void, count: u32,
    );
    driver fn cudaLibraryUnload = cuLibraryUnload(library: CUlibrary);
    driver fn cudaLibraryGetKernel = cuLibraryGetKernel(
        kernel: *mut CUkernel, library: CUlibrary, name: *const c_char,
    );
    context fn cudaLibraryGetGlobal = cuLibraryGetGlobal(
        address: *mut CUdeviceptr, size: *mut usize, library: CUlibrary, name: *const c_char,
    );
    context fn cudaLibraryGetManaged = cuLibraryGetManaged(
        address: *mut CUdeviceptr, size: *mut usize, library: CUlibrary, name: *const c_char,
    );
    driver fn cudaLibraryGetKernelCount = cuLibraryGetKernelCount(count: *mut u32, library: CUlibrary);
    driver fn cudaLibraryEnumerateKernels = cuLibraryEnumerateKernels(
        kernels: *mut CUkernel, count: u32, library: CUlibrary,
    );
}
