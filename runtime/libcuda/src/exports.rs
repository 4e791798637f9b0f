//! The C boundary, and the calls that describe the library itself.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cuda_abi::{DeviceDescription, ENTRY_POINTS, Hardware};

use crate::objects::{context, device};
use crate::prelude::*;

/// That of the `cuda.h` whose symbols we export. Clients want no less than their own toolkit's.
const DRIVER_VERSION: i32 = 13050;

#[allow(unused_unsafe, clippy::useless_conversion, clippy::redundant_closure)]
mod generated {
    use std::ffi::c_char;

    use super::{guard, unsupported};
    use crate::objects::target::with_per_thread_stream;
    use crate::prelude::*;

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));

    pub fn address_of(symbol: &str) -> Option<*const c_void> {
        EXPORTS.iter().find(|(name, _)| *name == symbol).map(|(_, address)| *address)
    }
}

#[inline]
fn guard(name: &str, needs_init: bool, call: impl FnOnce() -> Result) -> CUresult {
    if needs_init && (!device::is_initialized() || ptxe_host::fork::is_child()) {
        return CUDA_ERROR_NOT_INITIALIZED;
    }
    let code = match ptxe_host::enter(|| catch_unwind(AssertUnwindSafe(call))) {
        Ok(Ok(())) => CUDA_SUCCESS,
        Ok(Err(Error(code))) => code,
        Err(_) => CUDA_ERROR_UNKNOWN,
    };
    let level = if code == CUDA_SUCCESS { log::Level::Trace } else { log::Level::Debug };
    log::log!(
        level,
        "{name}: {}",
        cuda_abi::driver_error_name(code).unwrap_or_default().to_string_lossy()
    );
    code
}

/// For ptxe's NVML: see [`DeviceDescription`].
#[unsafe(no_mangle)]
extern "C" fn ptxeDescribeDevice(index: u32, out: &mut MaybeUninit<DeviceDescription>) -> CUresult {
    guard("ptxeDescribeDevice", false, || crate::calls::device::describe(index, out))
}

/// For ptxe's cuBLAS: see [`Hardware`].
#[unsafe(no_mangle)]
extern "C" fn ptxeDescribeHardware(out: &mut MaybeUninit<Hardware>) -> CUresult {
    guard("ptxeDescribeHardware", true, || crate::calls::device::describe_hardware(out))
}

fn unsupported(name: &str) -> CUresult {
    guard(name, false, || {
        ptxe_runtime::log_to_stderr();
        refuse(name)
    })
}

pub fn cuDriverGetVersion(version: Out<i32>) -> Result {
    version.set(DRIVER_VERSION)
}

pub fn cuGetErrorName(code: CUresult, name: Out<*const std::ffi::c_char>) -> Result {
    give_text(cuda_abi::driver_error_name(code), name)
}

pub fn cuGetErrorString(code: CUresult, description: Out<*const std::ffi::c_char>) -> Result {
    let text = cuda_abi::driver_error_name(code).and_then(|_| cuda_abi::describe_error(code));
    give_text(text, description)
}

fn give_text(text: Option<&'static std::ffi::CStr>, out: Out<*const std::ffi::c_char>) -> Result {
    out.set(text.map_or(std::ptr::null(), std::ffi::CStr::as_ptr))?;
    ensure(text.is_some())
}

pub fn cuGetProcAddress(
    name: Text,
    function: Out<*mut c_void>,
    version: i32,
    flags: u64,
) -> Result {
    cuGetProcAddress_v2(name, function, version, flags, Out::null())
}

pub fn cuGetProcAddress_v2(
    name: Text,
    function: Out<*mut c_void>,
    version: i32,
    flags: u64,
    status: Out<CUdriverProcAddressQueryResult>,
) -> Result {
    let name = name.get()?;
    let per_thread = u64::from(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
    ensure(flags <= per_thread)?;
    let mut versions = ENTRY_POINTS.iter().filter(|(base, ..)| *base == name).peekable();
    let is_known = versions.peek().is_some();
    let newest = versions
        .filter(|&&(_, since, is_twin, _)| since <= version && (!is_twin || flags == per_thread))
        .max_by_key(|&&(_, since, is_twin, _)| (is_twin, since));
    let address = newest.and_then(|(.., symbol)| generated::address_of(symbol));
    status.offer(match address {
        Some(_) => CU_GET_PROC_ADDRESS_SUCCESS,
        None if is_known => CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT,
        None => CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
    });
    function.set(address.unwrap_or(std::ptr::null()).cast_mut())
}

/// With no profiler attached, the reference has these do nothing.
pub fn cuProfilerStart() -> Result {
    context::current().map(drop)
}

pub fn cuProfilerStop() -> Result {
    cuProfilerStart()
}
