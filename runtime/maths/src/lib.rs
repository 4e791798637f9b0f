//! What ptxe's cuBLAS, cuBLASLt, cuRAND and cuFFT compute. Each kernel is PTX that is written when it is
//! first needed, and all work goes through libcuda, so streams and graphs need no code here.
//!
//! Callers check their arguments. Sizes are not negative, and addresses are the device's.

mod driver;
mod element;
pub mod elementwise;
pub mod fft;
pub mod gemm;
mod launch;
mod matrix;
mod ptx;
mod queue;
pub mod random;
pub mod reduce;
pub mod rotation;
pub mod solve;

pub use element::{Element, Real};
pub use matrix::{Matrix, Scalar};
pub use queue::{Buffer, Queue};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The arguments break the rule that this states.
    Invalid(&'static str),
    Unsupported(&'static str),
    Driver(cuda_abi::driver::CUresult),
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// How many pieces of this size hold so many things.
fn pieces(count: i64, size: i64) -> i64 {
    (count + size - 1) / size
}
