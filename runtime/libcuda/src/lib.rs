//! `libcuda.so.1`: the CUDA driver API, as a face on `ptxe-runtime`.
//!
//! Each `pub fn cu…` is one call, and `build.rs` exports it under that name. A function that is
//! `unsafe` trusts a pointer of its caller's, exactly as far as NVIDIA's reference says it may.

#![allow(non_snake_case, non_upper_case_globals, clippy::too_many_arguments)]

mod calls;
mod error;
mod export_table;
mod exports;
mod handles;
mod hints;
mod objects;
mod pointers;

/// What nearly every call needs.
mod prelude {
    pub use std::ffi::c_void;
    pub use std::sync::Arc;

    pub use cuda_abi::driver::*;
    pub use parking_lot::Mutex;

    pub use crate::error::{Error, INVALID_VALUE, Result, ensure, fail, refuse};
    pub use crate::handles::{Handle, Index, Owner, PROCESS};
    pub use crate::pointers::{In, Out, Plain, Text};
}
