//! Where each tool is.
//!
//! Set-up fetches only what the system lacks, unless it is forced to. So a fetched copy is either
//! the only one or the one that the user asked for, and it is looked at first.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use crate::{MissingTool, Package, Version, child, igc_version};

/// The first SPIRV-Tools known to accept inline assembly; 2025.3 rejects it.
const OLDEST_SPIRV_TOOLS: [u64; 2] = [2026, 4];

/// The path of `libintelocl.so`, Intel's OpenCL CPU runtime, ready for `dlopen`.
pub fn cpu_runtime() -> Result<PathBuf, MissingTool> {
    let fetched = Package::CpuRuntime.fetched();
    fetched
        .and_then(|folder| files_in(&folder.join("lib")).find(|file| is_cpu_runtime(file)))
        .or_else(system_cpu_runtime)
        .ok_or(Package::CpuRuntime.missing("Intel's OpenCL CPU runtime"))
}

/// Looks where the OpenCL ICD loader would.
fn system_cpu_runtime() -> Option<PathBuf> {
    let named = env::var_os("OCL_ICD_FILENAMES").unwrap_or_default();
    let vendors = env::var_os("OCL_ICD_VENDORS").unwrap_or_else(|| "/etc/OpenCL/vendors".into());
    let registered = files_in(Path::new(&vendors))
        .filter_map(|file| Some(PathBuf::from(fs::read_to_string(file).ok()?.trim())));
    env::split_paths(&named)
        .chain(registered)
        .filter(|library| is_cpu_runtime(library))
        .find_map(|library| system_library(&library))
}

fn is_cpu_runtime(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libintelocl.so"))
}

/// One copy of Intel's graphics compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IgcInstallation {
    pub version: Version,
    pub ocloc: PathBuf,
    /// The disassembler, which distributions package apart.
    pub iga: Option<PathBuf>,
}

/// Every IGC that has an `ocloc`: the fetched ones, then the system's.
pub fn igc_installations() -> Vec<IgcInstallation> {
    let fetched = [Package::NewIgc, Package::OldIgc].into_iter().filter_map(|package| {
        let folder = package.fetched()?;
        Some(IgcInstallation {
            version: package.igc_version()?,
            ocloc: folder.join("bin/ocloc"),
            iga: Some(folder.join("bin/iga64")),
        })
    });
    let system = on_path("ocloc").map(|ocloc| IgcInstallation {
        version: igc_version::of_ocloc(&ocloc).unwrap_or_default(),
        ocloc,
        iga: on_path("iga64"),
    });
    fetched.chain(system).collect()
}

/// The folder of `spirv-val`, `spirv-as` and `spirv-dis`, in a version that knows inline assembly.
pub fn spirv_tools_dir() -> Result<PathBuf, MissingTool> {
    let system = || {
        let validator = on_path("spirv-val")?;
        let version = Version::after(&output_of(&validator, &["--version"])?, "SPIRV-Tools v")?;
        (version >= Version::new(&OLDEST_SPIRV_TOOLS))
            .then(|| validator.parent().map(Path::to_owned))?
    };
    Package::NewIgc
        .fetched()
        .map(|folder| folder.join("bin"))
        .or_else(system)
        .ok_or(Package::NewIgc.missing("SPIRV-Tools 2026.4 or later"))
}

/// NVIDIA's compilers, version 13.
#[derive(Clone, Debug)]
pub struct CudaToolkit {
    /// Holds `bin`, `include` and `nvvm`.
    pub root: PathBuf,
}

impl CudaToolkit {
    /// The path of `nvcc`, `ptxas`, `fatbinary` or another of its programs.
    pub fn program(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }

    /// The folder of NVRTC and of NVIDIA's own libcudart.
    pub fn library_dir(&self) -> PathBuf {
        let installer_layout = self.root.join("lib64");
        if installer_layout.is_dir() { installer_layout } else { self.root.join("lib") }
    }
}

pub fn cuda_toolkit() -> Result<CudaToolkit, MissingTool> {
    let system = || {
        let nvcc = fs::canonicalize(on_path("nvcc")?).ok()?;
        let release = Version::after(&output_of(&nvcc, &["--version"])?, "release ")?;
        release.has_prefix("13").then(|| nvcc.ancestors().nth(2).map(Path::to_owned))?
    };
    let root = Package::Cuda.fetched().or_else(system).ok_or(Package::Cuda.missing("nvcc 13"))?;
    Ok(CudaToolkit { root })
}

/// A recent Level Zero loader, its validation layer and headers, and Intel's GPU driver, for tests.
///
/// The libraries need the C library that was fetched with them, so only a program started by
/// [`command`](Self::command) can load them.
#[derive(Clone, Debug)]
pub struct LevelZero {
    folder: PathBuf,
}

impl LevelZero {
    pub fn find() -> Result<Self, MissingTool> {
        let folder = Package::NewIgc.fetched();
        Ok(Self { folder: folder.ok_or(Package::NewIgc.missing("Level Zero's loader"))? })
    }

    /// Holds `libze_loader.so.1`, `libze_validation_layer.so.1` and `libze_intel_gpu.so.1`.
    pub fn library_dir(&self) -> PathBuf {
        self.folder.join("root/usr/lib/x86_64-linux-gnu")
    }

    /// Holds `level_zero/ze_api.h`.
    pub fn include_dir(&self) -> PathBuf {
        self.folder.join("root/usr/include")
    }

    /// A script that starts its arguments with these libraries first in the search path.
    pub fn launcher(&self) -> PathBuf {
        self.folder.join("bin/run")
    }

    /// Starts `program`, an absolute path, through [`launcher`](Self::launcher). In that process
    /// `/proc/self/exe` is the dynamic loader.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(self.launcher());
        command.arg(program);
        command
    }
}

/// The pinned `ruff` or `shellcheck`: another version would find other faults.
pub fn linter(name: &'static str) -> Result<PathBuf, MissingTool> {
    Ok(Package::Linters.fetched().ok_or(Package::Linters.missing(name))?.join("bin").join(name))
}

/// The system's program of this name. Fetched tools do not count, even if they are on `PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let fetched = [Package::NewIgc.folder(), Package::OldIgc.folder()];
    env::split_paths(&env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute() && !fetched.iter().any(|own| folder.starts_with(own)))
        .map(|folder| folder.join(name))
        .find(|path| {
            fs::metadata(path)
                .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        })
}

/// The file that `dlopen(name)` would load.
fn system_library(name: &Path) -> Option<PathBuf> {
    if name.is_absolute() {
        return name.is_file().then(|| name.to_owned());
    }
    let search_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let registered = || {
        let listing = output_of("/sbin/ldconfig", &["-p"])?;
        let mut files = listing.lines().filter(|line| line.contains("x86-64"));
        files.find_map(|line| {
            let file = Path::new(line.split_once(" => ")?.1);
            file.ends_with(name).then(|| file.to_owned())
        })
    };
    env::split_paths(&search_path)
        .map(|folder| folder.join(name))
        .find(|path| path.is_absolute() && path.is_file())
        .or_else(registered)
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|file| file.is_file() && !crate::is_clutter(file))
}

pub(crate) fn output_of(program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<String> {
    let limit = Duration::from_secs(60);
    let finished = child::run(Command::new(program).args(arguments), &[], limit).ok()?;
    finished.success().then(|| finished.log())
}

/// The version in the name of the file behind `library`, as in `libigc.so.2.40.14`.
pub fn library_version(library: &Path) -> Option<Version> {
    Version::after(fs::canonicalize(library).ok()?.file_name()?.to_str()?, ".so.")
}
