//! `ptxe setup`

use anyhow::{Result, ensure};
use ptxe_setup::Existing;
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
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let packages: &[Package] = match arguments.tools {
        Tools::Cpu => &[Package::CpuRuntime],
        Tools::Igc | Tools::Emu => &[Package::NewIgc, Package::OldIgc],
        Tools::All => &[Package::CpuRuntime, Package::NewIgc, Package::OldIgc],
        Tools::Nvcc => &[Package::Cuda],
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
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
