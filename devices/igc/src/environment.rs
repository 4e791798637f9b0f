//! The environment variables through which Intel's compilers take switches.

use std::env;
use std::os::unix::ffi::OsStrExt;

use crate::Version;

/// What IGC needs to emulate f64 rightly in hand-written code, on a platform without it.
pub(crate) fn fp64_emulation_variables(
    version: Version,
    platform: &str,
) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let is_old = version.has_prefix("1");
    [
        // The catalogue's `fp64-emulation-flag-ignored`.
        (is_old || platform == "tgllp").then_some(("IGC_EnableDPEmulation", "1")),
        // The catalogue's `fp64-call-result-overwritten`.
        (!is_old).then_some(("IGC_EnableVISAPreSched", "0")),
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
