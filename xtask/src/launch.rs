//! `./x ptxe`

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result};
use ptxe_tools::Package;

use crate::workspace::{self, Profile};

pub fn run(arguments: &[OsString]) -> Result<()> {
    let words: Vec<_> = arguments.iter().filter_map(|word| word.to_str()).collect();
    let device = env::var("PTXE_DEVICE").unwrap_or_default();
    let igc = env::var("PTXE_IGC").ok();
    for package in packages_for(&words, &device, igc.as_deref()) {
        // ptxe may do without it, and says what is missing if it cannot.
        if let Err(error) = ptxe_setup::ensure(package) {
            eprintln!("warning: {error:#}");
        }
    }
    let built = workspace::build_product(Profile::from_env())?;
    Err(Command::new(built.join("ptxe")).args(arguments).exec()).context("cannot start ptxe")
}

/// The tools that a command line may use, given `PTXE_DEVICE` and `PTXE_IGC`.
fn packages_for(words: &[&str], device: &str, igc: Option<&str>) -> Vec<Package> {
    let own: Vec<_> =
        words.iter().take_while(|&&word| word != "--").flat_map(|word| word.split('=')).collect();
    let value_of = |option| own.iter().skip_while(|&&word| word != option).nth(1).copied();
    let device = value_of("--device").unwrap_or(device);
    let wants_old_igc = device.ends_with("-old")
        || value_of("--igc").or(igc).is_some_and(|version| version.starts_with('1'));
    let igcs =
        if wants_old_igc { vec![Package::NewIgc, Package::OldIgc] } else { vec![Package::NewIgc] };
    match own.first().copied() {
        _ if own.contains(&"--help") || own.contains(&"-h") => Vec::new(),
        Some("run" | "exec") if device.starts_with("gpu") => Vec::new(),
        Some("run" | "exec") if device.starts_with("sim") || device.starts_with("emu") => igcs,
        Some("run" | "exec") => vec![Package::CpuRuntime],
        Some("compile" | "explain") => igcs,
        Some("devices" | "check" | "workarounds" | "reduce") => {
            vec![Package::CpuRuntime, Package::NewIgc, Package::OldIgc]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_fetches_only_what_it_may_use() {
        let fetched =
            |line: &str, device| packages_for(&line.split(' ').collect::<Vec<_>>(), device, None);
        assert_eq!(fetched("run a.ptx", ""), [Package::CpuRuntime]);
        assert_eq!(fetched("run a.ptx", "sim:bmg"), [Package::NewIgc]);
        assert_eq!(fetched("run a.ptx --device=gpu:1", "cpu"), []);
        assert_eq!(fetched("exec -- app --device gpu", ""), [Package::CpuRuntime]);
        assert_eq!(fetched("compile a.ptx --igc 1.0", ""), [Package::NewIgc, Package::OldIgc]);
        assert_eq!(fetched("run --help", ""), []);
    }
}
