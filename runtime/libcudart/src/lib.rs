//! The CUDA runtime API on the driver API.
