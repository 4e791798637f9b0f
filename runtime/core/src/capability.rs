//! The compute capability that a device reports.

use std::fmt;
use std::str::FromStr;

/// That of one of NVIDIA's cards, from 7.5 on. It changes what a JIT writes, and nothing that ptxe accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capability {
    /// The number before the point.
    pub major: u8,
    /// The number behind it.
    pub minor: u8,
}

const KNOWN: [u8; 12] = [75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121];

impl Default for Capability {
    fn default() -> Self {
        Self { major: 8, minor: 0 }
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Capability {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = KNOWN.map(|it| Self { major: it / 10, minor: it % 10 });
        let names = known.map(|it| it.to_string());
        let index = names.iter().position(|name| name == text);
        index.map(|it| known[it]).ok_or_else(|| format!("it must be one of {}", names.join(", ")))
    }
}
