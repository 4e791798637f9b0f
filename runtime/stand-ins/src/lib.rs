//! `libnvidia-ml.so.1` and `libcudnn.so.9`, as far as frameworks need them to start. Every function
//! of their headers is exported, and most answer "not supported".
//!
//! Each has the contract of its namesake in NVIDIA's reference: pointers are null or valid.

#![allow(non_snake_case)]

mod cudnn;
mod nvml;
