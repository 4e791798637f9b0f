//! The driver's functions, found on first use: nvcc links programs with no `-lcuda`.

use std::ffi::CString;
use std::sync::OnceLock;

use cuda_abi::driver::*;
use cuda_abi::runtime::{cudaErrorCallRequiresNewerDriver, cudaErrorInsufficientDriver};

use crate::entry::{Result, is_per_thread};
use crate::prelude::{c_char, c_void};

/// The addresses of a function and of its per-thread variant, which is itself if it has none.
type Addresses = OnceLock<Result<[usize; 2]>>;

macro_rules! driver_functions {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[allow(dead_code, clippy::too_many_arguments)]
        pub(crate) unsafe fn $name($($parameter: $type),*) -> Result {
            static ADDRESSES: Addresses = Addresses::new();
            type Function = unsafe extern "C" fn($($type),*) -> CUresult;
            let address = address(&ADDRESSES, stringify!($name))?;
            // SAFETY: `cuda.h` gives the symbol this signature, and the caller keeps its contract.
            check(unsafe { std::mem::transmute::<usize, Function>(address)($($parameter),*) })
        }
    )*};
}

cuda_abi::for_each_driver_function!(driver_functions);

fn check(code: CUresult) -> Result {
    if code == CUDA_SUCCESS { Ok(()) } else { Err(code) }
}

fn address(addresses: &Addresses, name: &str) -> Result<usize> {
    let found = match addresses.get() {
        Some(found) => found,
        None => {
            let found = find(name);
            addresses.get_or_init(|| found)
        }
    };
    found.map(|addresses| addresses[usize::from(is_per_thread())])
}

fn find(name: &str) -> Result<[usize; 2]> {
    let library = library()?;
    let symbol = |suffix| {
        let name = CString::new(format!("{name}{suffix}")).ok()?;
        // SAFETY: the library is open, and stays so.
        let address = unsafe { libc::dlsym(library, name.as_ptr()) };
        (!address.is_null()).then(|| address.expose_provenance())
    };
    let per_thread = symbol("_ptsz").or_else(|| symbol("_ptds"));
    // This one comes last, so that `dlerror` has nothing left to tell the program.
    let legacy = symbol("").ok_or(cudaErrorCallRequiresNewerDriver)?;
    Ok([legacy, per_thread.unwrap_or(legacy)])
}

fn library() -> Result<*mut c_void> {
    // SAFETY: the name is a C string. Opening the library again only counts a reference.
    let library = unsafe { libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW) };
    if library.is_null() { Err(cudaErrorInsufficientDriver) } else { Ok(library) }
}
