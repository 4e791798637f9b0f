//! The environment variables through which Intel's compilers take switches.

use std::env;
use std::os::unix::ffi::OsStrExt;

use crate::Version;

/// What IGC needs to emulate f64 rightly on a platform without it. An unknown version gets all.
pub fn fp64_emulation_variables(
    version: Option<Version>,
    platform: &str,
) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let may_be = |is_old| version.is_none_or(|version| version.has_prefix("1") == is_old);
    [
        // The catalogue's `fp64-emulation-flag-ignored`.
        (may_be(true) || platform == "tgllp").then_some(("IGC_EnableDPEmulation", "1")),
        // The catalogue's `fp64-call-result-overwritten`.
        may_be(false).then_some(("IGC_EnableVISAPreSched", "0")),
    ]
    .into_iter()
    .flatten()
}

/// This process's switches for IGC and the CPU runtime, sorted. They belong in a binary's cache key.
pub fn inherited_switches() -> Vec<Vec<u8>> {
    let is_switch = |name: &[u8]| name.starts_with(b"IGC_") || name.starts_with(b"CL_CONFIG_");
    let mut switches: Vec<_> = env::vars_os()
        .filter(|(name, _)| is_switch(name.as_bytes()))
        .map(|(name, value)| [name.as_bytes(), value.as_bytes()].join(&b'='))
        .collect();
    switches.sort();
    switches
}
