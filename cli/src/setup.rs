//! `ptxe setup`

use anyhow::{Result, ensure};
use ptxe_setup::{Existing, libraries};
use ptxe_tools::Package;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to fetch
    #[arg(value_enum, default_value_t = Tools::Cpu)]
    tools: Tools,
    /// Fetch anew, and use the fetched copy even if the system has its own
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tools {
    /// Intel's OpenCL CPU runtime, for the `cpu` device
    Cpu,
    /// IGC 2 and 1.0 and SPIRV-Tools, for the simulated devices, native code and validation
    Igc,
    /// Both of these
    All,
    /// As `igc`, even if the system has its own: the emulated devices need the drivers in it
    Emu,
    /// NVIDIA's nvcc 13, to compile CUDA sources to PTX
    Nvcc,
    /// Nothing but ptxe's CUDA libraries, which every choice builds if `cargo install` left them out
    Libraries,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let packages: &[Package] = match arguments.tools {
        Tools::Cpu => &[Package::CpuRuntime],
        Tools::Igc | Tools::Emu => &[Package::NewIgc, Package::OldIgc],
        Tools::All => &[Package::CpuRuntime, Package::NewIgc, Package::OldIgc],
        Tools::Nvcc => &[Package::Cuda],
        Tools::Libraries => &[],
    };
    let mut failures = Vec::new();
    for &package in packages {
        let outcome = if arguments.force {
            ptxe_setup::fetch(package, Existing::Replace)
        } else if matches!(arguments.tools, Tools::Emu) {
            ptxe_setup::fetch(package, Existing::Keep)
        } else {
            ptxe_setup::ensure(package)
        };
        let name = ptxe_setup::describe(package);
        match (outcome, package.fetched()) {
            (Err(error), _) => failures.push(format!("{error:#}")),
            (Ok(()), Some(folder)) => say!("{name}: in {}", folder.display())?,
            (Ok(()), None) => say!("{name}: using the system's")?,
        }
    }
    let (ptxe, is_asked) = (std::env::current_exe()?, packages.is_empty());
    let found = libraries::find(&ptxe).filter(|_| !(is_asked && arguments.force));
    let is_news = is_asked || found.is_none();
    match found.map_or_else(|| libraries::install(&ptxe, Existing::Replace), Ok) {
        Ok(folder) if is_news => say!("ptxe's CUDA libraries: in {}", folder.display())?,
        Ok(_) => {}
        Err(error) => failures.push(format!("{error:#}")),
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
