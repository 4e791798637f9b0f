//! Starts Intel's OpenCL CPU runtime, and declares the functions that we call.

#![allow(non_snake_case)]

use std::ffi::{CString, c_char, c_void};
use std::io;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use ptxe_host::guest::Guest;

use crate::error::{Result, ensure, error};

/// Any OpenCL object. All are thread-safe but for a kernel's arguments.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(pub *mut c_void);

// SAFETY: see above; kernels are kept behind a lock.
unsafe impl Send for Handle {}
unsafe impl Sync for Handle {}

pub const NULL: Handle = Handle(null_mut());

const CL_DEVICE_TYPE_CPU: u64 = 2;
const CL_DEVICE_NAME: u32 = 0x102B;
const CL_DRIVER_VERSION: u32 = 0x102D;
const CL_DEVICE_SVM_CAPABILITIES: u32 = 0x1053;
const CL_DEVICE_SVM_FINE_GRAIN_SYSTEM: u64 = 1 << 2;
pub const CL_PROGRAM_BINARY_SIZES: u32 = 0x1165;
pub const CL_PROGRAM_BINARIES: u32 = 0x1166;
pub const CL_PROGRAM_BUILD_LOG: u32 = 0x1183;
pub const CL_KERNEL_LOCAL_MEM_SIZE: u32 = 0x11B2;
pub const CL_KERNEL_PRIVATE_MEM_SIZE: u32 = 0x11B4;
pub const CL_EVENT_COMMAND_EXECUTION_STATUS: u32 = 0x11D3;
pub const CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE: u32 = 0x2033;

macro_rules! functions {
    ($(fn $name:ident($($type:ty),*) -> $result:ty;)*) => {
        pub struct Functions {
            $(pub $name: unsafe extern "C" fn($($type),*) -> $result,)*
        }

        impl Functions {
            unsafe fn resolve(library: Guest) -> io::Result<Functions> {
                let find = |name: &str| {
                    let found = library.symbol(&CString::new(name)?);
                    found.ok_or_else(|| io::Error::other(format!("it has no `{name}`")))
                };
                Ok(Functions { $($name: {
                    type Function = unsafe extern "C" fn($($type),*) -> $result;
                    unsafe { std::mem::transmute::<*const (), Function>(find(stringify!($name))?) }
                },)* })
            }
        }
    };
}

functions! {
    fn clGetPlatformIDs(u32, *mut Handle, *mut u32) -> i32;
    fn clGetExtensionFunctionAddressForPlatform(Handle, *const c_char) -> Option<GetGlobal>;
    fn clGetDeviceIDs(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
    fn clGetDeviceInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    fn clCreateContext(*const isize, u32, *const Handle, *const c_void, *mut c_void, *mut i32) -> Handle;
    fn clCreateCommandQueueWithProperties(Handle, Handle, *const u64, *mut i32) -> Handle;
    fn clCreateProgramWithIL(Handle, *const u8, usize, *mut i32) -> Handle;
    fn clCreateProgramWithBinary(Handle, u32, *const Handle, *const usize, *const *const u8, *mut i32, *mut i32) -> Handle;
    fn clBuildProgram(Handle, u32, *const Handle, *const c_char, *const c_void, *mut c_void) -> i32;
    fn clGetProgramInfo(Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    fn clGetProgramBuildInfo(Handle, Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    fn clReleaseProgram(Handle) -> i32;
    fn clCreateKernel(Handle, *const c_char, *mut i32) -> Handle;
    fn clGetKernelWorkGroupInfo(Handle, Handle, u32, usize, *mut c_void, *mut usize) -> i32;
    fn clGetKernelSubGroupInfo(Handle, Handle, u32, usize, *const usize, usize, *mut usize, *mut usize) -> i32;
    fn clSetKernelArg(Handle, u32, usize, *const u8) -> i32;
    fn clSetKernelArgSVMPointer(Handle, u32, *const c_void) -> i32;
    fn clReleaseKernel(Handle) -> i32;
    fn clEnqueueNDRangeKernel(Handle, Handle, u32, *const usize, *const usize, *const usize, u32, *const Handle, *mut Handle) -> i32;
    fn clFinish(Handle) -> i32;
    fn clGetEventInfo(Handle, u32, usize, *mut i32, *mut usize) -> i32;
    fn clReleaseEvent(Handle) -> i32;
}

/// `clGetDeviceGlobalVariablePointerINTEL`.
type GetGlobal = unsafe extern "C" fn(Handle, Handle, *const c_char, *mut usize, *mut u64) -> i32;

pub struct Runtime {
    pub cl: Functions,
    pub get_global: Option<GetGlobal>,
    pub device: Handle,
    pub context: Handle,
    /// Its version and the processor, which together decide the machine code.
    pub identity: String,
}

impl Runtime {
    /// The caller holds the loader's lock. A failure is not remembered: the user may fetch the runtime and try again.
    pub fn get() -> Result<&'static Runtime> {
        static RUNTIME: OnceLock<Runtime> = OnceLock::new();
        match RUNTIME.get() {
            Some(runtime) => Ok(runtime),
            // SAFETY: the library is the OpenCL runtime that the user installed.
            None => unsafe { Runtime::load() }.map(|runtime| RUNTIME.get_or_init(|| runtime)),
        }
    }

    unsafe fn load() -> Result<Runtime> {
        let path = ptxe_tools::cpu_runtime()
            .map_err(|missing| error!(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, "{missing}"))?;
        let unloadable = |cause: io::Error| {
            error!(
                ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE,
                "cannot load Intel's OpenCL CPU runtime: {cause}. Install the system library that \
                 is named, or else run `ptxe setup cpu`"
            )
        };
        let library = unsafe { super::library::load(&path) }.map_err(unloadable)?;
        let cl = unsafe { Functions::resolve(library) }.map_err(unloadable)?;

        let (mut platform, mut device) = (NULL, NULL);
        unsafe {
            check("start", (cl.clGetPlatformIDs)(1, &mut platform, null_mut()))?;
            let found =
                (cl.clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &mut device, null_mut());
            check("use this processor", found)?;
            // Device memory is the host's own, which OpenCL lets kernels reach only with this.
            let mut sharing = 0u64;
            let (size, place) = (size_of::<u64>(), (&raw mut sharing).cast());
            (cl.clGetDeviceInfo)(device, CL_DEVICE_SVM_CAPABILITIES, size, place, null_mut());
            ensure!(
                sharing & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM != 0,
                ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE,
                "this OpenCL CPU runtime lacks fine-grain system SVM; run `ptxe setup cpu --force`"
            );
            let context = create("make a context", |status| {
                (cl.clCreateContext)(null(), 1, &device, null(), null_mut(), status)
            })?;
            let describe = |query| {
                read_text(|size, text, length| {
                    (cl.clGetDeviceInfo)(device, query, size, text, length)
                })
            };
            let identity =
                format!("{} on {}", describe(CL_DRIVER_VERSION), describe(CL_DEVICE_NAME));
            let name = c"clGetDeviceGlobalVariablePointerINTEL";
            let get_global = (cl.clGetExtensionFunctionAddressForPlatform)(platform, name.as_ptr());
            Ok(Runtime { cl, get_global, device, context, identity })
        }
    }
}

pub fn check(task: &str, status: i32) -> Result<()> {
    let cause = match status {
        -5 => " (out of resources)",
        -6 => " (out of memory)",
        _ => "",
    };
    ensure!(
        status == 0,
        ZE_RESULT_ERROR_UNKNOWN,
        "the CPU runtime cannot {task}: OpenCL error {status}{cause}"
    );
    Ok(())
}

/// Calls a function that returns an object, and its status through a pointer.
pub fn create(task: &str, call: impl FnOnce(*mut i32) -> Handle) -> Result<Handle> {
    let mut status = 0;
    let handle = call(&mut status);
    check(task, status).map(|()| handle)
}

/// Calls a `clGet…Info` function twice: for the length, then for the text.
pub fn read_text(query: impl Fn(usize, *mut c_void, *mut usize) -> i32) -> String {
    let mut length = 0;
    query(0, null_mut(), &mut length);
    let mut bytes = vec![0; length];
    query(length, bytes.as_mut_ptr().cast(), null_mut());
    String::from_utf8_lossy(&bytes).trim_end_matches(['\0', '\n', ' ']).to_owned()
}
