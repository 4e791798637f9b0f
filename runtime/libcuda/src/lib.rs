//! The CUDA driver API on ptxe.
