//! Errors: a Level Zero code, and the text that `zeDriverGetLastErrorDescription` gives.

use level_zero_sys::{ZE_RESULT_ERROR_DEVICE_LOST, ze_result_t};

#[derive(Clone, Debug)]
pub struct Error {
    pub code: ze_result_t,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(code: ze_result_t, message: impl Into<String>) -> Error {
        Error { code, message: message.into() }
    }

    /// What a panic inside the driver becomes.
    pub fn from_panic(payload: Box<dyn std::any::Any + Send>) -> Error {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Error::new(ZE_RESULT_ERROR_DEVICE_LOST, format!("bug in ptxe's software driver: {text}"))
    }
}

/// `error!(ZE_RESULT_ERROR_…, "format", …)` makes an [`Error`].
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new(level_zero_sys::$code, format!($($message)+))
    };
}

/// `ensure!(condition, ZE_RESULT_ERROR_…, "format", …)` returns the error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
