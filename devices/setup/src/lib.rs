//! Fetches outside tools into [`ptxe_tools::home`], without root, and links ptxe's CUDA libraries.
//!
//! Downloads go through pip and apt, and so follow the machine's own mirrors, proxies and
//! certificates. Wheels are checked against pinned hashes, and Debian's packages against the
//! archive's signature. Progress goes to standard error.

mod apt;
mod debian_root;
pub mod libraries;
mod linker;
mod pip;
mod staging;
pub mod stand_ins;
mod wheels;

use std::path::PathBuf;

use anyhow::{Context, Result};
use ptxe_tools::cache::Key;
use ptxe_tools::{IgcInstallation, Package};

/// Whether the tools that users need from `package` are here, fetched or the system's own.
pub fn is_available(package: Package) -> bool {
    let is_old = |igc: &IgcInstallation| igc.version.known().map(|_| igc.version.has_prefix("1"));
    match package {
        _ if package.fetched().is_some() => true,
        Package::CpuRuntime => ptxe_tools::cpu_runtime().is_ok(),
        Package::NewIgc => {
            let is_new = |igc: &IgcInstallation| is_old(igc) == Some(false) && igc.iga.is_some();
            ptxe_tools::igc_installations().iter().any(is_new)
                && ptxe_tools::spirv_tools_dir().is_ok()
        }
        Package::OldIgc => {
            ptxe_tools::igc_installations().iter().any(|igc| is_old(igc) == Some(true))
        }
        Package::Cuda => ptxe_tools::cuda_toolkit().is_ok(),
        Package::Linters => false,
    }
}

/// Fetches `package` unless its tools [are available](is_available).
pub fn ensure(package: Package) -> Result<()> {
    if is_available(package) { Ok(()) } else { fetch(package, Existing::Keep) }
}

/// What to do about a copy that was fetched earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Replace,
}

/// Fetches `package`, whatever the system has.
pub fn fetch(package: Package, existing: Existing) -> Result<()> {
    staging::install(&package.folder(), package.revision(), existing, |stage| {
        let (name, size) = (describe(package), download_megabytes(package));
        eprintln!("Fetching {name} (about {size} MB) into {}", package.folder().display());
        if let Some(notice) = licence_notice(package) {
            eprintln!(
                "{notice} Its text will be in {}.",
                package.folder().join("licences").display()
            );
        }
        match package {
            Package::CpuRuntime => wheels::cpu_runtime(stage),
            Package::NewIgc => debian_root::new_igc(stage),
            Package::OldIgc => debian_root::old_igc(stage),
            Package::Cuda => wheels::cuda(stage),
            Package::Linters => wheels::linters(stage),
        }
    })
    .with_context(|| format!("cannot fetch {}", describe(package)))
}

pub fn describe(package: Package) -> &'static str {
    match package {
        Package::CpuRuntime => "Intel's OpenCL CPU runtime",
        Package::NewIgc => "IGC 2, SPIRV-Tools and Level Zero",
        Package::OldIgc => "IGC 1.0",
        Package::Cuda => "nvcc 13",
        Package::Linters => "ruff and shellcheck",
    }
}

fn download_megabytes(package: Package) -> u32 {
    match package {
        Package::CpuRuntime => 274,
        Package::NewIgc => 80,
        Package::OldIgc => 70,
        Package::Cuda => 189,
        Package::Linters => 15,
    }
}

fn licence_notice(package: Package) -> Option<&'static str> {
    match package {
        Package::CpuRuntime => {
            Some("It is Intel's software, under Intel's proprietary licence, not ptxe's.")
        }
        Package::Cuda => {
            Some("It is NVIDIA's software, under NVIDIA's proprietary licence, not ptxe's.")
        }
        Package::NewIgc | Package::OldIgc | Package::Linters => None,
    }
}

/// Installs Python packages for tests, once, and returns the folder to put on `PYTHONPATH`.
///
/// They are exactly the wheels in `requirements`, which pins each by hash.
pub fn pinned_python_packages(name: &str, requirements: &str) -> Result<PathBuf> {
    let folder = ptxe_tools::home().join(format!("python-{name}"));
    staging::install(&folder, &Key::of([requirements]).to_hex(), Existing::Keep, |stage| {
        eprintln!("Fetching the Python packages for {name} into {}", folder.display());
        pip::install(stage, requirements)
    })
    .with_context(|| format!("cannot fetch the Python packages for {name}"))?;
    Ok(folder)
}

/// As [`pinned_python_packages`], for wheels that hold native libraries and headers.
pub fn pinned_libraries(name: &str, requirements: &str) -> Result<PathBuf> {
    let folder = ptxe_tools::home().join(name);
    let unpack = |stage: &staging::Stage| wheels::data(stage, requirements);
    staging::install(&folder, &Key::of([requirements]).to_hex(), Existing::Keep, unpack)
        .with_context(|| format!("cannot fetch {name}"))?;
    Ok(folder)
}

/// Unpacks Debian packages for tests, once, and returns their root. They suit this system, and
/// what it has installed of them and their dependencies is left out.
pub fn system_packages(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = ptxe_tools::home().join(format!("system-{name}"));
    staging::install(&folder, &Key::of(packages).to_hex(), Existing::Keep, |stage| {
        eprintln!("Fetching the packages for {name} into {}", folder.display());
        apt::Apt::for_this_system(stage)?.unpack(packages, &stage.contents).map(drop)
    })
    .with_context(|| format!("cannot fetch the packages for {name}"))?;
    Ok(folder)
}
