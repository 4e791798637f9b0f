//! `./x test`, `./x bless` and `./x setup`

use std::process::Command;

use anyhow::{Result, ensure};
use ptxe_setup::Existing;
use ptxe_tools::Package;

use crate::workspace::{Profile, all_succeeded, cargo, execute, execute_and_log, root};
use crate::{bench, lint, report};

/// The test programs that run on the devices which `ptxe_tests::devices` names.
const DEVICE_SUITES: [&str; 9] = [
    "cases",
    "clients",
    "instructions",
    "maths",
    "matrix",
    "programs",
    "runtime",
    "sweeps",
    "textures",
];

/// The tests whose expected values an NVIDIA card can judge, by parts of their names.
const FOR_NVIDIA: [&str; 14] = [
    "::nvidia",
    "::release",
    "::debug",
    "forms_give",
    "constant_operands_give",
    "random_programs_give",
    "idioms_give",
    "atomics::",
    "warps::",
    "nvidias_layouts",
    "f64_products",
    "mma_multiplies",
    "wmma_",
    "match_the_model",
];

/// The emulated cards, each with the tests that docs/emulator.md says it cannot pass.
const EMULATED: [(&str, &[&str]); 3] = [
    ("emu:bmg", &[]),
    ("emu:dg2", &[]),
    ("emu:dg2-old", &["f64_products", "cudas_wmma_api", "cuda_bindings_and_cuda_core"]),
];

#[derive(clap::Args)]
pub struct Options {
    /// Run the long sweeps too, and every value test on the emulated cards
    #[arg(long)]
    full: bool,
    /// Run the value tests on this device, such as `gpu`, and write a report. With `nvidia`, an
    /// NVIDIA card judges what they expect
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
    if options.device.as_deref() == Some("nvidia") {
        let filter = options.filter.as_deref();
        choose_device(&mut tests, "nvidia").args(filter.map_or(FOR_NVIDIA.to_vec(), |it| vec![it]));
        return run_some(tests, &mut String::new());
    }
    if let Some(device) = &options.device {
        choose_device(&mut tests, device).args(&options.filter);
        let mut has_launched = false;
        let outcome = report::record(report::TESTS, device, Profile::Dev, |log| {
            has_launched = true;
            run_some(tests, log)
        });
        let is_timed = has_launched && device.starts_with("gpu") && options.filter.is_none();
        return all_succeeded(
            [outcome].into_iter().chain(is_timed.then(|| bench::report_speed(device))),
        );
    }
    if let Some(filter) = &options.filter {
        tests.args(["--", filter]);
        return run_some(tests, &mut String::new());
    }
    let lints = lint::run();
    if let Err(error) = &lints {
        eprintln!("error: {error:#}");
    }
    let mut outcomes = vec![execute(&mut tests), lints];
    for (device, skipped) in EMULATED.into_iter().filter(|_| options.full) {
        let skips = skipped.iter().map(|name| format!("--skip={name}"));
        outcomes.push(execute(choose_device(&mut all_tests(), device).args(skips)));
    }
    all_succeeded(outcomes)
}

fn choose_device<'a>(tests: &'a mut Command, device: &str) -> &'a mut Command {
    tests.env("PTXE_TEST_DEVICES", device);
    tests.args(DEVICE_SUITES.map(|suite| format!("--test={suite}")));
    // These say nothing of the device, and need compilers that its owner may not have.
    tests.args(["--", "--skip=::golden", "--skip=::compiles"])
}

/// Unlike cargo, this takes it for a failure if no test was chosen.
fn run_some(tests: Command, log: &mut String) -> Result<()> {
    execute_and_log(tests, log)?;
    let mut counts = log.lines().filter_map(|line| line.strip_prefix("test result: ok. "));
    ensure!(counts.any(|counts| !counts.starts_with("0 passed")), "no test has such a name");
    Ok(())
}

pub fn bless() -> Result<()> {
    fetch_tools()?;
    let mut tests = build_tests()?;
    // The goldens of removed cases go too.
    let goldens = root().join("tests/goldens");
    if goldens.exists() {
        std::fs::remove_dir_all(goldens)?;
    }
    tests
        .args(["--lib", "--test", "cases", "--test", "maths", "--test", "referee", "--", "golden"]);
    execute(tests.env("INSTA_UPDATE", "always"))
}

/// Without apt, say, much can still run. The rest will name the tool that it lacks.
pub fn fetch_what_can_be_had() {
    if let Err(error) = fetch_tools() {
        eprintln!("warning: {error:#}");
    }
}

/// Tries each tool, even after one has failed.
pub fn fetch_tools() -> Result<()> {
    let packages = [Package::CpuRuntime, Package::Cuda, Package::Linters, Package::OldIgc];
    let outcomes = packages.map(ptxe_setup::ensure);
    // Even if the system has an IGC: Level Zero's loader and Intel's driver come with this one.
    let new_igc = ptxe_setup::fetch(Package::NewIgc, Existing::Keep);
    all_succeeded(outcomes.into_iter().chain([new_igc]))
}

/// Builds the tests and all that they start or load, and returns the command that runs them.
fn build_tests() -> Result<Command> {
    execute(cargo("build").args(["--workspace", "--all-targets"]))?;
    ptxe_setup::libraries::link_in_place(&Profile::Dev.output_dir()?)?;
    Ok(all_tests())
}

fn all_tests() -> Command {
    let mut tests = cargo("test");
    tests.args(["--workspace", "--no-fail-fast"]);
    tests
}
