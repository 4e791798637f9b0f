//! `./x test`, `./x bless` and `./x setup`

use std::process::Command;

use anyhow::Result;
use ptxe_setup::Existing;
use ptxe_tools::Package;

use crate::workspace::{Profile, cargo, execute};
use crate::{lint, report};

#[derive(clap::Args)]
pub struct Options {
    /// Run the long sweeps too
    #[arg(long)]
    full: bool,
    /// Run the value tests on this device, such as `gpu`, and write a report
    #[arg(long)]
    device: Option<String>,
    /// Run only the tests whose names contain one of these, and no linters
    filters: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    fetch_tools()?;
    let mut tests = build_tests()?;
    if options.full {
        tests.env("PTXE_TEST_FULL", "1");
    }
    if let Some(device) = &options.device {
        tests.env("PTXE_TEST_DEVICES", device).args(["--test", "*", "--"]).args(&options.filters);
        return report::record(report::TESTS, device, Profile::Dev, tests);
    }
    let lints = if options.filters.is_empty() { lint::run() } else { Ok(()) };
    if let Err(error) = &lints {
        eprintln!("error: {error:#}");
    }
    execute(tests.arg("--").args(&options.filters)).and(lints)
}

pub fn bless() -> Result<()> {
    fetch_tools()?;
    let mut tests = build_tests()?;
    execute(tests.env("INSTA_UPDATE", "always").args(["--test", "cases", "--", "::golden"]))
}

pub fn fetch_tools() -> Result<()> {
    // The tests need Level Zero's loader and a known disassembler, which come with this IGC.
    ptxe_setup::fetch(Package::NewIgc, Existing::Keep)?;
    [Package::CpuRuntime, Package::OldIgc, Package::Cuda, Package::Linters]
        .into_iter()
        .try_for_each(ptxe_setup::ensure)
}

/// Builds the tests and all that they start or load, and returns the command that runs them.
fn build_tests() -> Result<Command> {
    execute(cargo("build").args(["--workspace", "--all-targets"]))?;
    crate::libraries::link_in_place(&Profile::Dev.output_dir()?)?;
    let mut tests = cargo("test");
    tests.args(["--workspace", "--no-fail-fast"]);
    Ok(tests)
}
