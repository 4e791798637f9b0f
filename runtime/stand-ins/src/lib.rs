//! The functions of the libraries in `cuda_abi::STAND_INS`. ptxe-setup links each library from this crate, and gives it
//! a stub for every function of its headers that is not defined here.
//!
//! Each has the contract of its namesake in NVIDIA's reference: pointers are null or valid.

#![allow(non_snake_case)]

mod cublas;
mod cublas_lt;
mod cudnn;
mod cufft;
mod curand;
mod entry;
mod handles;
mod nvml;
mod types;
