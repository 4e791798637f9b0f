//! The installed copies of IGC, and choosing among them.

use std::fmt;
use std::path::{Path, PathBuf};

use ptxe_tools::{Package, Version};

use crate::Error;

/// One installed copy of Intel's graphics compiler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Igc {
    version: Version,
    ocloc: PathBuf,
    pub(crate) iga: Option<PathBuf>,
}

impl Igc {
    /// Every installed IGC, newest first.
    pub fn installed() -> Vec<Self> {
        let mut all: Vec<_> = ptxe_tools::igc_installations()
            .into_iter()
            .map(|found| Self { version: found.version, ocloc: found.ocloc, iga: found.iga })
            .collect();
        all.sort_by(|a, b| b.version.cmp(&a.version));
        all
    }

    /// The newest IGC whose version starts with `prefix`, such as `1.0`, or the newest of all.
    pub fn select(prefix: Option<&str>) -> Result<Self, Error> {
        let all = Self::installed();
        if all.is_empty() {
            return Err(Package::NewIgc.missing("Intel's graphics compiler (ocloc)").into());
        }
        let chosen = all.iter().find(|igc| prefix.is_none_or(|p| igc.version.has_prefix(p)));
        chosen.cloned().ok_or_else(|| Error::NoSuchVersion {
            wanted: prefix.unwrap_or_default().to_owned(),
            installed: all.iter().map(|igc| igc.version.to_string()).collect::<Vec<_>>().join(", "),
        })
    }

    pub fn version(&self) -> Version {
        self.version.clone()
    }

    pub fn ocloc(&self) -> &Path {
        &self.ocloc
    }
}

impl fmt::Display for Igc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IGC {}", self.version)
    }
}
