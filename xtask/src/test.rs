//! `./x test`, `./x bless` and `./x setup`

use std::process::Command;

use anyhow::Result;
use ptxe_setup::Existing;
use ptxe_tools::Package;

use crate::workspace::{Profile, cargo, execute, root};
use crate::{lint, report};

/// The test programs that run on the devices which `ptxe_tests::devices` names.
const DEVICE_SUITES: [&str; 8] =
    ["cases", "clients", "instructions", "matrix", "programs", "runtime", "sweeps", "textures"];

#[derive(clap::Args)]
pub struct Options {
    /// Run the long sweeps too
    #[arg(long)]
    full: bool,
    /// Run the value tests on this device, such as `gpu`, and write a report
    #[arg(long)]
    device: Option<String>,
    /// Run only the tests whose names contain this, and no linters
    filter: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    fetch_what_can_be_had();
    let mut tests = build_tests()?;
    if options.full {
        tests.env("PTXE_TEST_FULL", "1");
    }
    if let Some(device) = &options.device {
        tests.env("PTXE_TEST_DEVICES", device);
        tests
            .args(DEVICE_SUITES.map(|suite| format!("--test={suite}")))
            .arg("--")
            .args(&options.filter);
        return report::record(report::TESTS, device, Profile::Dev, tests);
    }
    let lints = if options.filter.is_none() { lint::run() } else { Ok(()) };
    if let Err(error) = &lints {
        eprintln!("error: {error:#}");
    }
    execute(tests.arg("--").args(&options.filter)).and(lints)
}

pub fn bless() -> Result<()> {
    fetch_tools()?;
    let mut tests = build_tests()?;
    // The goldens of removed cases go too.
    let goldens = root().join("tests/goldens");
    if goldens.exists() {
        std::fs::remove_dir_all(goldens)?;
    }
    tests.args(["--test", "cases", "--test", "referee", "--", "::golden"]);
    execute(tests.env("INSTA_UPDATE", "always"))
}

/// Without apt, say, much can still run. The rest will name the tool that it lacks.
pub fn fetch_what_can_be_had() {
    if let Err(error) = fetch_tools() {
        eprintln!("warning: {error:#}");
    }
}

pub fn fetch_tools() -> Result<()> {
    let packages = [Package::CpuRuntime, Package::Cuda, Package::Linters, Package::OldIgc];
    packages.into_iter().try_for_each(ptxe_setup::ensure)?;
    // Even if the system has an IGC: Level Zero's loader and Intel's driver come with this one.
    ptxe_setup::fetch(Package::NewIgc, Existing::Keep)
}

/// Builds the tests and all that they start or load, and returns the command that runs them.
fn build_tests() -> Result<Command> {
    execute(cargo("build").args(["--workspace", "--all-targets"]))?;
    crate::libraries::link_in_place(&Profile::Dev.output_dir()?)?;
    let mut tests = cargo("test");
    tests.args(["--workspace", "--no-fail-fast"]);
    Ok(tests)
}
