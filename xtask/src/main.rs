//! The tasks behind `./x`.

mod bench;
mod dist;
mod launch;
mod layouts;
mod lint;
mod report;
mod test;
mod workspace;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "./x", bin_name = "./x", about = "Builds, tests and packages ptxe")]
enum Task {
    /// Build ptxe, fetch what it is missing, and run it
    #[command(disable_help_flag = true)]
    Ptxe {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Run the linters and all tests, fetching the tools that they need
    Test(test::Options),
    /// Link the CUDA libraries from an unoptimised build, for tests that cargo starts
    Libraries,
    /// Record the layout of a release of NVIDIA's static runtime, by which stripped files are known
    Layouts(layouts::Options),
    /// Run the linters alone
    Lint,
    /// Rewrite the goldens of tests/cases from today's compiler
    Bless,
    /// Fetch every tool that the tests need
    Setup,
    /// Run the benchmarks
    Bench(bench::Options),
    /// Make target/dist: a relocatable folder, its tarball, and a .deb
    Dist(dist::Options),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Ptxe { arguments } => launch::run(&arguments),
        Task::Test(options) => test::run(&options),
        Task::Libraries => workspace::Profile::Dev
            .output_dir()
            .and_then(|built| ptxe_setup::libraries::link_in_place(&built)),
        Task::Layouts(options) => layouts::run(&options),
        Task::Lint => lint::run(),
        Task::Bless => test::bless(),
        Task::Setup => test::fetch_tools(),
        Task::Bench(options) => bench::run(&options),
        Task::Dist(options) => dist::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
