//! `./x bench`

use anyhow::Result;

use crate::workspace::{self, Profile, cargo, execute};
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
    let profile = Profile::from_env();
    workspace::build_product(profile)?;
    let mut bench = cargo("run");
    bench.args([profile.flag(), "--package=ptxe-bench", "--"]).args(&options.arguments);
    let Some(device) = &options.device else { return execute(&mut bench) };
    bench.args(["--device", device]);
    report::record(report::BENCHMARKS, device, profile, bench)
}
