//! The folders that `ptxe setup` makes in [`home`](crate::home).

use std::fs;
use std::path::PathBuf;

use crate::Version;

/// A set of tools that is fetched as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    /// Intel's OpenCL CPU runtime, behind the `cpu` device.
    CpuRuntime,
    /// A current IGC with `ocloc` and `iga64`, SPIRV-Tools, and Level Zero's loader and GPU driver.
    NewIgc,
    /// IGC 1.0, which has many of the catalogue's bugs.
    OldIgc,
    /// nvcc, ptxas and NVRTC, for examples and tests.
    Cuda,
    /// ruff and shellcheck, for `./x test`.
    Linters,
}

impl Package {
    /// The file in a package's folder that holds its [`revision`](Self::revision).
    pub const REVISION_FILE: &str = "installed";
    /// The file in an IGC package's folder that holds IGC's version.
    pub const IGC_VERSION_FILE: &str = "igc-version";
    /// Where an IGC package has its libraries, below its `root`.
    pub const LIBRARY_DIRS: [&str; 2] = ["usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu"];

    pub fn name(self) -> &'static str {
        match self {
            Self::CpuRuntime => "cpu-runtime",
            Self::NewIgc => "igc-new",
            Self::OldIgc => "igc-old",
            Self::Cuda => "cuda",
            Self::Linters => "lint",
        }
    }

    /// Changes with the package's layout or pinned versions, so that a stale copy is fetched anew.
    pub fn revision(self) -> &'static str {
        "1"
    }

    pub fn folder(self) -> PathBuf {
        crate::home().join(self.name())
    }

    /// The package's folder, if a complete and current copy is there.
    pub fn fetched(self) -> Option<PathBuf> {
        let folder = self.folder();
        let revision = fs::read_to_string(folder.join(Self::REVISION_FILE)).ok()?;
        (revision.trim() == self.revision()).then_some(folder)
    }

    /// The version of the IGC in the fetched copy.
    pub fn igc_version(self) -> Option<Version> {
        let text = fs::read_to_string(self.fetched()?.join(Self::IGC_VERSION_FILE)).ok()?;
        Some(Version::of(text.trim()))
    }

    /// The command that fetches the package.
    fn setup_command(self) -> &'static str {
        match self {
            Self::CpuRuntime => "ptxe setup cpu",
            Self::NewIgc | Self::OldIgc => "ptxe setup igc",
            Self::Cuda => "ptxe setup nvcc",
            Self::Linters => "./x setup",
        }
    }

    /// The error for `tool`, which this package would supply.
    pub fn missing(self, tool: &'static str) -> MissingTool {
        MissingTool { tool, package: self }
    }
}

/// A tool that is neither on the system nor fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{tool} is not installed; `{}` fetches it", package.setup_command())]
pub struct MissingTool {
    pub tool: &'static str,
    pub package: Package,
}
