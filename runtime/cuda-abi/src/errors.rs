//! Names and descriptions of error codes. Where both APIs have a code, it means the same.

use std::ffi::CStr;

use crate::runtime::*;

pub fn driver_error_name(code: u32) -> Option<&'static CStr> {
    member_name(crate::driver::ENUMS, "CUresult", code)
}

pub fn runtime_error_name(code: u32) -> Option<&'static CStr> {
    member_name(crate::runtime::ENUMS, "cudaError", code)
}

fn member_name(
    enums: &[(&str, &[(&'static str, i64)])],
    name: &str,
    value: u32,
) -> Option<&'static CStr> {
    let (_, members) = enums.iter().find(|candidate| candidate.0 == name)?;
    let (member, _) = members.iter().find(|member| member.1 == i64::from(value))?;
    CStr::from_bytes_with_nul(member.as_bytes()).ok()
}

/// A short description. Codes that ptxe never returns are described by their names.
pub fn describe_error(code: u32) -> Option<&'static CStr> {
    Some(match code {
        cudaSuccess => c"no error",
        cudaErrorInvalidValue => c"invalid argument",
        cudaErrorMemoryAllocation => c"out of memory",
        cudaErrorInitializationError => c"initialization error",
        cudaErrorCudartUnloading => c"driver shutting down",
        cudaErrorInvalidConfiguration => c"invalid configuration argument",
        cudaErrorInvalidPitchValue => c"invalid pitch argument",
        cudaErrorInvalidSymbol => c"invalid device symbol",
        cudaErrorInvalidDevicePointer => c"invalid device pointer",
        cudaErrorInvalidChannelDescriptor => c"invalid channel descriptor",
        cudaErrorInvalidMemcpyDirection => c"invalid copy direction",
        cudaErrorInsufficientDriver => c"ptxe's libcuda.so.1 was not found: use `ptxe exec`",
        cudaErrorMissingConfiguration => c"the launch has no configuration",
        cudaErrorInvalidDeviceFunction => c"invalid device function",
        cudaErrorNoDevice => c"no device was found",
        cudaErrorInvalidDevice => c"invalid device ordinal",
        cudaErrorInvalidKernelImage => c"invalid kernel image",
        cudaErrorDeviceUninitialized => c"invalid device context",
        cudaErrorNoKernelImageForDevice => c"the kernel image holds no PTX",
        cudaErrorUnsupportedLimit => c"the device has no such limit",
        cudaErrorPeerAccessUnsupported => c"these devices cannot reach each other's memory",
        cudaErrorInvalidPtx => c"the PTX could not be compiled",
        cudaErrorJitCompilerNotFound => c"a tool that compiles kernels is missing",
        cudaErrorUnsupportedPtxVersion => c"unsupported PTX version",
        cudaErrorFileNotFound => c"file not found",
        cudaErrorOperatingSystem => c"a call to the operating system failed",
        cudaErrorInvalidResourceHandle => c"invalid resource handle",
        cudaErrorIllegalState => c"the resource is in the wrong state",
        cudaErrorSymbolNotFound => c"named symbol not found",
        cudaErrorNotReady => c"device not ready",
        cudaErrorIllegalAddress => c"illegal memory access",
        cudaErrorLaunchOutOfResources => c"the launch needs too many resources",
        cudaErrorPeerAccessNotEnabled => c"peer access is not enabled",
        cudaErrorSetOnActiveProcess => c"the device is already in use by this process",
        cudaErrorContextIsDestroyed => c"the context is destroyed",
        cudaErrorAssert => c"device-side assert triggered",
        cudaErrorHostMemoryAlreadyRegistered => c"the host memory is already registered",
        cudaErrorHostMemoryNotRegistered => c"the host memory is not registered",
        cudaErrorHardwareStackError => c"a kernel's stack overflowed",
        cudaErrorIllegalInstruction => c"illegal instruction",
        cudaErrorMisalignedAddress => c"misaligned address",
        cudaErrorInvalidPc => c"a kernel jumped to an invalid address",
        cudaErrorLaunchFailure => c"unspecified launch failure",
        cudaErrorCooperativeLaunchTooLarge => c"too many blocks in a cooperative launch",
        cudaErrorNotPermitted => c"operation not permitted",
        cudaErrorNotSupported => c"operation not supported",
        cudaErrorStreamCaptureUnsupported => c"not permitted while a stream is capturing",
        cudaErrorStreamCaptureInvalidated => c"an earlier error spoiled the capture",
        cudaErrorStreamCaptureMerge => c"two captures would merge",
        cudaErrorStreamCaptureUnmatched => c"the capture did not begin in this stream",
        cudaErrorStreamCaptureUnjoined => c"a forked stream did not rejoin the capture",
        cudaErrorStreamCaptureIsolation => c"a dependency would cross the capture's boundary",
        cudaErrorStreamCaptureImplicit => c"the legacy stream would wait for a capturing stream",
        cudaErrorCapturedEvent => c"the event was last recorded in a capture",
        cudaErrorStreamCaptureWrongThread => c"the capture began in another thread",
        cudaErrorGraphExecUpdateFailure => c"the graph could not be updated",
        cudaErrorUnknown => c"unknown error",
        _ => return runtime_error_name(code).or_else(|| driver_error_name(code)),
    })
}
