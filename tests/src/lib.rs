//! What the end-to-end tests and the benchmarks share.

mod braces;
mod build;
pub mod llama;
pub mod loader;
mod machine;
pub mod nvidia;
mod packages;
mod program;
mod rows;

use std::env;
use std::path::{Path, PathBuf};

use ptxe_runtime::{Device, Settings};
use ptxe_tools::cache::Key;

pub use braces::expand_braces;
pub use build::{gxx, nvcc};
pub use machine::Machine;
pub use packages::{conda_packages, frameworks, git_checkout, python_in, python_packages};
pub use program::{Output, Run, USER_SETTINGS, built, exec, ptxe, ptxe_run};
pub use ptxe_lab::level_zero;
pub use ptxe_lab::random::Random;
pub use rows::assert_all_rows_reached;

/// A path in the checkout, such as `tests/cases`.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// The devices that value tests run on: those of `./x test --device`, or all that need no GPU.
pub fn devices() -> Vec<String> {
    let names = env::var("PTXE_TEST_DEVICES").unwrap_or_else(|_| "cpu,sim:bmg,sim:dg2".to_owned());
    names.split(',').map(str::to_owned).collect()
}

/// The emulated devices on which a test runs beside [`devices`]: each has about one in so many
/// tests, by their names. `./x test --full` gives them a run of their own instead.
pub fn emulated_sample(test: &str, one_in: u64) -> Vec<String> {
    let is_drawn = |device: &&str| {
        let digits = Key::of([test, device]).to_hex();
        u64::from_str_radix(&digits[..8], 16).is_ok_and(|number| number % one_in == 0)
    };
    let devices = ["emu:bmg", "emu:dg2"].into_iter().filter(|_| !is_thorough());
    devices.filter(is_drawn).map(str::to_owned).collect()
}

/// Whether a device's kernels run on the simulator, and so slowly.
pub fn is_simulated(device: &str) -> bool {
    device.starts_with("sim:") || device.starts_with("emu:")
}

/// A device on which a native compiler's failure shows, and is not worked around.
pub fn open_strictly(name: &str) -> Device {
    Device::open(&strict_settings(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The settings of [`open_strictly`].
pub fn strict_settings(name: &str) -> Settings {
    let mut settings = Settings::from_env().expect("the environment's settings are valid");
    settings.device = Some(name.to_owned());
    settings.compiler = Some(built("ptxe"));
    settings.recover = false;
    settings
}

/// Whether a test must use each of [`devices`]. Otherwise it may save time on the slow ones.
pub fn is_thorough() -> bool {
    is_full_run() || env::var_os("PTXE_TEST_DEVICES").is_some()
}

/// Whether the long sweeps run too, as under `./x test --full`.
pub fn is_full_run() -> bool {
    env::var_os("PTXE_TEST_FULL").is_some_and(|value| value == "1")
}

/// The seeds of a fuzzer: those of `PTXE_FUZZ_SEEDS=1000..50000`, or else so many from zero.
pub fn fuzz_seeds(quick: u64, full: u64) -> std::ops::Range<u64> {
    match env::var("PTXE_FUZZ_SEEDS") {
        Ok(text) => (text.split_once(".."))
            .and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?))
            .expect("PTXE_FUZZ_SEEDS is a range such as 0..1000"),
        Err(_) if is_full_run() => 0..full,
        Err(_) => 0..quick,
    }
}
