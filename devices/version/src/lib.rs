//! The version of an outside compiler or tool: numbers between dots.

use std::cmp::Ordering;
use std::fmt;

/// Compares by its numbers. Missing parts count as zero.
#[derive(Clone, Debug, Default)]
pub struct Version(Vec<u64>);

impl Version {
    /// Older than every fix, so that it is taken to have every bug.
    pub const UNKNOWN: Self = Self(Vec::new());

    pub fn new(parts: &[u64]) -> Self {
        Self(parts.to_vec())
    }

    /// Reads a text that is nothing but a version, such as `2.40.14`.
    pub fn parse(text: &str) -> Option<Self> {
        text.split('.').map(|part| part.parse().ok()).collect::<Option<_>>().map(Self)
    }

    /// The version with which `text` starts, or else the unknown one.
    pub fn of(text: &str) -> Self {
        let dotted = text.split(|c: char| !c.is_ascii_digit() && c != '.').next();
        dotted.and_then(Self::parse).unwrap_or_default()
    }

    /// The version that follows `marker` in `text`.
    pub fn after(text: &str, marker: &str) -> Option<Self> {
        Some(Self::of(text.split_once(marker)?.1)).filter(|version| !version.0.is_empty())
    }

    pub fn parts(&self) -> &[u64] {
        &self.0
    }

    /// The text that the compiler's configuration takes.
    pub fn known(&self) -> Option<String> {
        (*self != Self::UNKNOWN).then(|| self.to_string())
    }

    /// Compares whole parts: `2.4` is no prefix of `2.40.14`.
    pub fn has_prefix(&self, prefix: &str) -> bool {
        Self::parse(prefix).is_some_and(|prefix| self.0.starts_with(&prefix.0))
    }

    fn without_final_zeros(&self) -> &[u64] {
        &self.0[..self.0.iter().rposition(|part| *part != 0).map_or(0, |last| last + 1)]
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.without_final_zeros().cmp(other.without_final_zeros())
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.0.split_first() else {
            return f.write_str("of unknown version");
        };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|part| write!(f, ".{part}"))
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_are_read_as_the_tools_print_them() {
        let after = |text, marker| Version::after(text, marker).map(|it| it.to_string());
        assert_eq!(after("libigc.so.2.40.14+0", ".so.").unwrap(), "2.40.14");
        assert_eq!(after("v1.0.12504.6-1+deb12u1", "v").unwrap(), "1.0.12504.6");
        assert_eq!(after("tools, release 13.5, V13.5.37", "release ").unwrap(), "13.5");
        assert_eq!(after("SPIRV-Tools vnext", "SPIRV-Tools v"), None);
    }

    #[test]
    fn versions_compare_by_their_numbers() {
        assert!(["no number", "1.0.12504", "2.9", "2.40", "2.40.14"].map(Version::of).is_sorted());
        assert!(Version::of("2.9") < Version::of("2.40"));
        assert_eq!(Version::of("3"), Version::of("3.0.0"));
    }
}
