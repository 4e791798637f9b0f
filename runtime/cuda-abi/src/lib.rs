//! The types, values and symbol names of the CUDA driver and runtime APIs, under their C names.
//!
//! Handles are `*mut c_void`. A member that is a Rust keyword ends in `_`, and a nested record with
//! no tag is named after its parent and member: `CUmemLocation_variant`.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

#[macro_use]
mod declare;
mod errors;
mod exports;
mod stand_ins;
#[cfg(test)]
mod tests;
mod unsupported;

pub use errors::{describe_error, driver_error_name, runtime_error_name};
pub use exports::{DeviceDescription, Hardware, runtime_exports};
pub use stand_ins::{Answer, STAND_INS, StandIn};
pub use unsupported::UNSUPPORTED_DRIVER_FUNCTIONS;

/// `cuda.h`
pub mod driver {
    use std::ffi::{c_char, c_void};

    include!("generated/driver.rs");

    pub const CU_STREAM_LEGACY: CUstream = std::ptr::without_provenance_mut(1);
    pub const CU_STREAM_PER_THREAD: CUstream = std::ptr::without_provenance_mut(2);
}

/// `cuda_runtime_api.h` of CUDA 13.
pub mod runtime {
    use std::ffi::{c_char, c_void};

    include!("generated/runtime.rs");

    /// Its functions and their per-thread variants, one on each line.
    pub const SYMBOLS: &str = include_str!("generated/runtime_13.txt");
}

/// What differs in CUDA 12.
pub mod runtime_12 {
    use std::ffi::c_char;

    use crate::runtime::cudaUUID_t;

    include!("generated/runtime_12.rs");

    pub const SYMBOLS: &str = include_str!("generated/runtime_12.txt");
}

include!("generated/functions.rs");
