//! Runs PTX, and so CUDA programs, on Intel GPUs.

fn main() {}
