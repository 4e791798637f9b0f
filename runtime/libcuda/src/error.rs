//! CUDA's error codes. A code cannot carry a cause, so the cause goes to the log.

use std::fmt::Display;

use cuda_abi::driver::*;
use parking_lot::Mutex;
use ptxe_runtime::ErrorKind;
use ptxe_runtime::image::ImageError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub CUresult);

pub type Result<T = ()> = std::result::Result<T, Error>;

pub const INVALID_VALUE: Error = Error(CUDA_ERROR_INVALID_VALUE);

pub fn fail<T>(code: CUresult) -> Result<T> {
    Err(Error(code))
}

/// An argument must meet `condition`.
pub fn ensure(condition: bool) -> Result {
    if condition { Ok(()) } else { Err(INVALID_VALUE) }
}

/// A valid request that ptxe cannot serve.
pub fn refuse<T>(what: impl Display) -> Result<T> {
    warn_once(format!("{what} is not supported"));
    fail(CUDA_ERROR_NOT_SUPPORTED)
}

/// Programs repeat a failing call, and every call repeats a sticky error.
pub fn warn_once(message: String) {
    static RECENT: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut recent = RECENT.lock();
    if !recent.contains(&message) {
        log::warn!("{message}");
        recent.truncate(63);
        recent.insert(0, message);
    }
}

impl From<ptxe_runtime::Error> for Error {
    #[cold]
    fn from(error: ptxe_runtime::Error) -> Self {
        // The flag says whether the code alone leaves a CUDA programmer guessing.
        let (code, is_news) = match error.kind() {
            ErrorKind::InvalidArgument => (CUDA_ERROR_INVALID_VALUE, false),
            ErrorKind::OutOfMemory => (CUDA_ERROR_OUT_OF_MEMORY, false),
            ErrorKind::NotFound => (CUDA_ERROR_NOT_FOUND, false),
            ErrorKind::InvalidCluster => (CUDA_ERROR_INVALID_CLUSTER_SIZE, false),
            ErrorKind::CooperativeLaunchTooLarge => {
                (CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, false)
            }
            ErrorKind::Assertion => (CUDA_ERROR_ASSERT, false),
            ErrorKind::Exiting => (CUDA_ERROR_DEINITIALIZED, false),
            ErrorKind::Forked => (CUDA_ERROR_NOT_INITIALIZED, false),
            ErrorKind::OutOfResources => (CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, true),
            ErrorKind::InvalidSetting => (CUDA_ERROR_INVALID_VALUE, true),
            ErrorKind::NoDevice => (CUDA_ERROR_NO_DEVICE, true),
            ErrorKind::MissingTool => (CUDA_ERROR_JIT_COMPILER_NOT_FOUND, true),
            ErrorKind::InvalidPtx | ErrorKind::CompilerFailed => (CUDA_ERROR_INVALID_PTX, true),
            ErrorKind::Unsupported => (CUDA_ERROR_NOT_SUPPORTED, true),
            ErrorKind::Trap => (CUDA_ERROR_LAUNCH_FAILED, true),
            ErrorKind::StackOverflow => (CUDA_ERROR_HARDWARE_STACK_ERROR, true),
            ErrorKind::BadJump => (CUDA_ERROR_INVALID_PC, true),
            ErrorKind::DeviceFault => (CUDA_ERROR_ILLEGAL_ADDRESS, true),
            _ => (CUDA_ERROR_UNKNOWN, true),
        };
        if is_news {
            warn_once(error.to_string());
        } else {
            log::info!("{error}");
        }
        Self(code)
    }
}

impl From<ImageError> for Error {
    fn from(error: ImageError) -> Self {
        warn_once(error.to_string());
        Self(match error {
            ImageError::NoPtx(..) => CUDA_ERROR_NO_BINARY_FOR_GPU,
            _ => CUDA_ERROR_INVALID_IMAGE,
        })
    }
}
