//! What the end-to-end tests and the benchmarks share.

mod braces;
mod build;
pub mod level_zero;
pub mod loader;
mod program;
mod random;

use std::env;
use std::path::{Path, PathBuf};

pub use braces::expand_braces;
pub use build::{gxx, nvcc};
pub use program::{Output, Run, built, ptxe};
pub use random::{Random, fuzz_seeds};

/// A path in the checkout, such as `tests/cases`.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The devices that value tests run on: those of `./x test --device`, or all that need no GPU.
pub fn devices() -> Vec<String> {
    let names = env::var("PTXE_TEST_DEVICES").unwrap_or_else(|_| "cpu,sim:bmg,sim:dg2".to_owned());
    names.split(',').map(str::to_owned).collect()
}

/// Whether the long sweeps run too, as under `./x test --full`.
pub fn is_full_run() -> bool {
    env::var_os("PTXE_TEST_FULL").is_some_and(|value| value == "1")
}
