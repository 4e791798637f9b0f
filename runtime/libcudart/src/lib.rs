//! The CUDA runtime API, on top of `libcuda.so.1`. It holds no state of ptxe's own, so a process
//! has one set of contexts however many copies of this library it loads.
//!
//! No lock is held across a call of the driver. That may need the loader's lock, whose holder may be
//! a library's constructor that is calling us.
//!
//! Each exported function has the contract of its namesake in NVIDIA's reference: pointers are
//! null or valid for what the reference says is done with them.

#![allow(non_snake_case, non_upper_case_globals)]

#[macro_use]
mod entry;

mod array;
mod batch;
mod context;
mod copy;
mod device;
mod driver;
mod exit;
mod graph;
mod graph_nodes;
mod hooks;
mod launch;
mod library;
mod memory;
mod properties;
mod registry;
mod stream;
mod texture;
mod toolkit;
mod unsupported;
mod version;

/// What every file here needs. The two APIs share their handles, error codes and most enums.
mod prelude {
    pub(crate) use std::ffi::{c_char, c_void};
    pub(crate) use std::ptr::null_mut;

    pub(crate) use cuda_abi::driver::*;
    pub(crate) use cuda_abi::runtime::*;

    pub(crate) use crate::driver::*;
    pub(crate) use crate::entry::{Result, read, require, write};
}
