//! `./x bench`

use std::process::Command;

use anyhow::Result;

use crate::workspace::{self, Profile, cargo, execute, execute_and_log};
use crate::{report, test};

#[derive(clap::Args)]
pub struct Options {
    /// Measure this device, such as `gpu`, and write a report
    #[arg(long)]
    device: Option<String>,
    /// Passed on to the benchmark program
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    test::fetch_what_can_be_had();
    let (mut bench, profile) = build()?;
    bench.args(&options.arguments);
    bench.args(options.device.iter().flat_map(|device| ["--device", device]));
    // After another argument, the option is among those that are passed on.
    let mut words = options.arguments.iter().flat_map(|word| word.split('='));
    let passed_on = words.find(|word| *word == "--device").and_then(|_| words.next());
    let Some(device) = options.device.as_deref().or(passed_on) else { return execute(&mut bench) };
    report::record(report::BENCHMARKS, device, profile, |log| execute_and_log(bench, log))
}

/// Adds GEMM's TFLOPS and llama.cpp's tokens a second to the report.
pub fn report_speed(device: &str) -> Result<()> {
    let (mut bench, profile) = build()?;
    bench.args(["blas", "tokens", "--device", device]);
    report::record(report::SPEED, device, profile, |log| execute_and_log(bench, log))
}

fn build() -> Result<(Command, Profile)> {
    let profile = Profile::from_env();
    workspace::build_product(profile)?;
    let mut bench = cargo("run");
    bench.args([profile.flag(), "--package=ptxe-bench", "--"]);
    Ok((bench, profile))
}
