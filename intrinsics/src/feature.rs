//! What a table's `Feature("…")` may name. `targets.ron` says what each means.

use std::fmt;
use std::str::FromStr;

use ptxe_workarounds::Compiler;
use serde::Deserialize;

use crate::look_up;

/// Something that a target has or lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    Visa,
    Fp64,
    Lsc,
    Bfn,
    WideRegisters,
    LargeRegisterFile,
    Dpas8,
    Dpas16,
    NamedBarriers,
    SystemFences,
    AtomicAddF32,
    AtomicAddF64,
    ScalarFallback,
    CostlyBarriers,
    SerialWarps,
    CoherentCaches,
    IndependentWarps,
    ShortSharedPointers,
    RegisterRegions,
    LockedHostAtomics,
    HugeBuffers,
}

/// A fact about the kernel, which only routing sees as a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KernelFeature {
    ConvergedWarps,
    MixedBarriers,
    MixedSubnormals,
}

/// What a route or a snippet asks for by the name of a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum Requirement {
    Compiler(Compiler),
    Target(Feature),
    Kernel(KernelFeature),
}

const SPELLINGS: &[(&str, Requirement)] = {
    use Requirement::{Kernel, Target};
    &[
        ("igc", Requirement::Compiler(Compiler::Igc)),
        ("cpu", Requirement::Compiler(Compiler::CpuRuntime)),
        ("visa", Target(Feature::Visa)),
        ("fp64", Target(Feature::Fp64)),
        ("lsc", Target(Feature::Lsc)),
        ("bfn", Target(Feature::Bfn)),
        ("wide_registers", Target(Feature::WideRegisters)),
        ("large_register_file", Target(Feature::LargeRegisterFile)),
        ("dpas8", Target(Feature::Dpas8)),
        ("dpas16", Target(Feature::Dpas16)),
        ("named_barriers", Target(Feature::NamedBarriers)),
        ("system_fences", Target(Feature::SystemFences)),
        ("atomic_add_f32", Target(Feature::AtomicAddF32)),
        ("atomic_add_f64", Target(Feature::AtomicAddF64)),
        ("scalar_fallback", Target(Feature::ScalarFallback)),
        ("costly_barriers", Target(Feature::CostlyBarriers)),
        ("serial_warps", Target(Feature::SerialWarps)),
        ("coherent_caches", Target(Feature::CoherentCaches)),
        ("independent_warps", Target(Feature::IndependentWarps)),
        ("short_shared_pointers", Target(Feature::ShortSharedPointers)),
        ("register_regions", Target(Feature::RegisterRegions)),
        ("locked_host_atomics", Target(Feature::LockedHostAtomics)),
        ("huge_buffers", Target(Feature::HugeBuffers)),
        ("converged_warps", Kernel(KernelFeature::ConvergedWarps)),
        ("mixed_barriers", Kernel(KernelFeature::MixedBarriers)),
        ("mixed_subnormals", Kernel(KernelFeature::MixedSubnormals)),
    ]
};

impl FromStr for Requirement {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        look_up("there is no feature", name, SPELLINGS)
    }
}

impl TryFrom<String> for Requirement {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = SPELLINGS.iter().find(|(_, meaning)| meaning == self);
        formatter.write_str(found.map_or("", |(spelling, _)| spelling))
    }
}
