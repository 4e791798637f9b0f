//! The installed copies of IGC, and choosing among them.

use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};

use ptxe_tools::Package;

use crate::Error;

/// An IGC version: major, minor and patch or build number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub [u32; 3]);

impl Version {
    /// Older than every fix, so that it is taken to have every bug.
    pub const UNKNOWN: Self = Self([0; 3]);

    /// The text that the compiler's configuration takes.
    pub fn known(self) -> Option<String> {
        (self != Self::UNKNOWN).then(|| self.to_string())
    }

    /// Missing parts are zero.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = [0; 3];
        for (part, digits) in parts.iter_mut().zip(text.split('.')) {
            *part = digits.parse().ok()?;
        }
        Some(Self(parts))
    }

    /// Compares whole parts: `2.4` is no prefix of `2.40.14`.
    pub fn has_prefix(self, prefix: &str) -> bool {
        format!("{self}.").starts_with(&format!("{prefix}."))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UNKNOWN => f.write_str("of unknown version"),
            Self([major, minor, patch]) => write!(f, "{major}.{minor}.{patch}"),
        }
    }
}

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
            .map(|found| {
                let version = found.version.as_deref().and_then(Version::parse);
                let version = version.unwrap_or(Version::UNKNOWN);
                Self { version, ocloc: found.ocloc, iga: found.iga }
            })
            .collect();
        all.sort_by_key(|igc| Reverse(igc.version));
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
        self.version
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
