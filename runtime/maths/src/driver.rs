//! libcuda's functions, which the linker resolves.

use std::ffi::{c_char, c_void};

use cuda_abi::Hardware;
pub use cuda_abi::driver::*;

use crate::{Error, Result};

macro_rules! driver_functions {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[allow(dead_code, non_snake_case, clippy::too_many_arguments)]
        pub unsafe fn $name($($parameter: $type),*) -> Result {
            unsafe extern "C" {
                fn $name($($parameter: $type),*) -> CUresult;
            }
            // SAFETY: the caller keeps the function's contract.
            match unsafe { $name($($parameter),*) } {
                CUDA_SUCCESS => Ok(()),
                code => Err(Error::Driver(code)),
            }
        }
    )*};
}

cuda_abi::for_each_driver_function!(driver_functions);
driver_functions! { fn ptxeDescribeHardware(hardware: *mut Hardware); }
