//! The `ptxe` program. Each subcommand has a file of its name.

#[macro_use]
mod failure;
#[macro_use]
mod terminal;

mod allocator;
mod argument;
mod binary;
mod check;
mod compile;
mod dependencies;
mod devices;
mod dump;
mod exec;
mod explain;
mod files;
mod generate;
mod input;
mod options;
mod precompile;
mod progress;
mod reduce;
mod replay;
mod run;
mod setup;
mod subject;
mod witnesses;
mod workarounds;

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use options::Options;

const ENVIRONMENT: &str = "\
Environment:
  PTXE_DEVICE, PTXE_IGC, PTXE_PREFER, PTXE_TABLE
                        defaults for the options of those names
  PTXE_WORKAROUNDS      defaults for --workaround: ID=on,ID=off
  PTXE_LOG              off, error, warn, info, debug or trace
  PTXE_HOME             fetched tools [default: ~/.local/share/ptxe]
  PTXE_CACHE            compiled kernels [default: ~/.cache/ptxe]
  PTXE_COMPILE_TIMEOUT  seconds for a native compiler [default: 600]
  PTXE_COMPILE_JOBS     kernels to compile at once [default: the cores]
  PTXE_COMPARE, PTXE_CASES
                        defaults for exec's --compare=N and --cases
  PTXE_COMPARE_TIMEOUT  seconds for one run of a comparison [default: 60]
  PTXE_EMU_CARDS        how many cards an emulated device has [default: 1]
  NO_COLOR              no colour, even on a terminal

Exit status:
  0 success, 1 the input or the kernel failed, 2 wrong usage";

#[derive(Parser)]
#[command(name = "ptxe", version, about, after_help = ENVIRONMENT)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Fetch the tools that ptxe needs, without root
    Setup(setup::Arguments),
    /// List what can run here, and how to fix what cannot
    Devices,
    /// Launch one kernel
    Run(run::Arguments),
    /// Run a CUDA program, or the command that builds one
    Exec(exec::Arguments),
    /// Say whether each kernel will run, and if not, why
    Check(check::Arguments),
    /// Translate to SPIR-V or to machine code, or fill the kernel cache
    Compile(compile::Arguments),
    /// Show each instruction's route, and the reason
    Explain(explain::Arguments),
    /// List, show, verify and extend the catalogue of compiler bugs
    Workarounds(workarounds::Arguments),
    /// Shrink a PTX or SPIR-V file while a compiler keeps failing on it
    Reduce(reduce::Arguments),
    /// Print the manual page, or completions for a shell
    Generate(generate::Arguments),
}

fn main() -> ExitCode {
    ptxe_runtime::log_to_stderr();
    // ptxe starts itself as the process in which a native compiler or a kernel may crash.
    match env::args_os().nth(1).as_ref().and_then(|word| word.to_str()) {
        Some(ptxe_runtime::COMPILER_SUBCOMMAND) => {
            ptxe_runtime::serve_compiler(env::args_os().skip(2))
        }
        Some(ptxe_runtime::compare::SUBCOMMAND) => ptxe_runtime::compare::serve(),
        Some(ptxe_lab::child::SUBCOMMAND) => ptxe_lab::child::serve(),
        _ => match dispatch(CommandLine::parse()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => failure::report(&error),
        },
    }
}

fn dispatch(CommandLine { command, options }: CommandLine) -> Result<()> {
    ptxe_software_driver::exit_on_cpu_fault();
    match command {
        Command::Setup(arguments) => setup::run(&arguments),
        Command::Devices => devices::run(&options),
        Command::Run(arguments) => run::run(&arguments, &options),
        Command::Exec(arguments) => exec::run(&arguments, &options.settings()?),
        Command::Check(arguments) => check::run(&arguments, &options),
        Command::Compile(arguments) => compile::run(&arguments, &options),
        Command::Explain(arguments) => explain::run(&arguments, &options),
        Command::Workarounds(arguments) => workarounds::run(&arguments, &options),
        Command::Reduce(arguments) => reduce::run(&arguments, &options),
        Command::Generate(arguments) => generate::run(&arguments, CommandLine::command()),
    }
}
