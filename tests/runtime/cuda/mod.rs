//! libcuda, loaded as a program loads it. Each test has a context of its own.
//!
//! Expected codes are those of NVIDIA's reference.

#![allow(non_snake_case)]

/// The result code of a call.
macro_rules! cu {
    ($function:ident($($argument:expr),*)) => {{
        let function = $crate::cuda::API.$function;
        #[allow(unused_unsafe)]
        unsafe { function($($argument),*) }
    }};
}

macro_rules! ok {
    ($($call:tt)*) => { fails!(CUDA_SUCCESS, $($call)*) };
}

macro_rules! fails {
    ($code:ident, $($call:tt)*) => {
        assert_eq!(cuda_abi::driver_error_name(cu!($($call)*)), cuda_abi::driver_error_name($code))
    };
}

/// The result that a call writes to its first or last argument, which is written `_`.
macro_rules! make {
    ($function:ident(_ $(, $argument:expr)*)) => {{
        let mut result = Default::default();
        ok!($function(&mut result $(, $argument)*));
        result
    }};
    ($function:ident($argument:expr, _)) => {{
        let mut result = Default::default();
        ok!($function($argument, &mut result));
        result
    }};
}
pub(crate) use {cu, fails, make, ok};

mod apart;
mod cards;
mod environment;
mod errors;
mod gates;
mod graphs;
mod mappings;
mod memory;
mod modules;
mod ordered;
mod owners;
mod streams;
mod symbols;
mod together;
mod validation;

pub use std::ffi::{CStr, CString, c_char, c_void};
pub use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};

pub use cuda_abi::driver::*;
use libloading::Library;

pub static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| unsafe { Library::new(ptxe_tests::built("libcuda.so")) }.unwrap());

macro_rules! declare_api {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {
        #[allow(dead_code)]
        pub struct Api { $(pub $name: unsafe extern "C" fn($($type),*) -> CUresult,)* }

        pub static API: LazyLock<Api> = LazyLock::new(|| Api {
            $($name: *unsafe { LIBRARY.get(stringify!($name).as_bytes()) }.unwrap(),)*
        });
    };
}
cuda_abi::for_each_driver_function!(declare_api);

/// A new current context, with `kernels.ptx` loaded.
pub struct Session {
    pub context: CUcontext,
    pub module: CUmodule,
}

impl Session {
    pub fn new() -> Self {
        ok!(cuInit(0));
        let context = make!(cuCtxCreate_v4(_, null_mut(), 0, 0));
        Self { context, module: make!(cuModuleLoadData(_, image().as_ptr().cast())) }
    }

    pub fn function(&self, name: &CStr) -> CUfunction {
        make!(cuModuleGetFunction(_, self.module, name.as_ptr()))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            cu!(cuCtxDestroy_v2(self.context));
        }
    }
}

pub fn image() -> CString {
    CString::new(crate::harness::KERNELS).unwrap()
}

pub fn upload(values: &[u32]) -> CUdeviceptr {
    let address = make!(cuMemAlloc_v2(_, size_of_val(values)));
    ok!(cuMemcpyHtoD_v2(address, values.as_ptr().cast(), size_of_val(values)));
    address
}

pub fn load_library() -> CUlibrary {
    let none = null_mut();
    make!(cuLibraryLoadData(_, image().as_ptr().cast(), none, null_mut(), 0, none, null_mut(), 0))
}

pub fn download(address: CUdeviceptr, count: usize) -> Vec<u32> {
    let mut values = vec![0; count];
    ok!(cuMemcpyDtoH_v2(values.as_mut_ptr().cast(), address, 4 * count));
    values
}

pub fn pointer<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

pub fn launch_affine(
    function: CUfunction,
    stream: CUstream,
    value: CUdeviceptr,
    factor: u32,
    term: u32,
) {
    let mut arguments = [pointer(&value), pointer(&factor), pointer(&term)];
    ok!(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments.as_mut_ptr(), null_mut()));
}

/// Holds up a stream until the result is dropped.
pub fn hold(stream: CUstream) -> Sender<()> {
    unsafe extern "C" fn wait(receiver: *mut c_void) {
        let _ = unsafe { Box::from_raw(receiver.cast::<Receiver<()>>()) }.recv();
    }
    let (sender, receiver) = channel::<()>();
    ok!(cuLaunchHostFunc(stream, Some(wait), Box::into_raw(Box::new(receiver)).cast()));
    sender
}

/// Holds up a stream for long enough that a call which does not wait for it returns first.
pub fn delay(stream: CUstream) {
    let gate = hold(stream);
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        drop(gate);
    });
}

pub fn pointer_attribute<T: Default>(attribute: CUpointer_attribute, address: CUdeviceptr) -> T {
    let mut value = T::default();
    ok!(cuPointerGetAttribute((&raw mut value).cast(), attribute, address));
    value
}
