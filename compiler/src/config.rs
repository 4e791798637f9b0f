//! What a compilation depends on, besides the PTX.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use ptxe_intrinsics::{Feature, Target, Vocabulary};
use ptxe_workarounds::{Action, Bug, Compiler};

use crate::Tables;

/// Which kind of route wins where both would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefer {
    Visa,
    Spirv,
}

impl FromStr for Prefer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "visa" => Ok(Self::Visa),
            "spirv" => Ok(Self::Spirv),
            _ => Err(format!("`{text}` is neither `visa` nor `spirv`")),
        }
    }
}

/// The target, the tables and the options.
#[derive(Clone)]
pub struct Config {
    tables: Arc<Tables>,
    target: Target,
    /// The version of IGC or of the CPU runtime. An unknown one gets every SPIR-V remedy.
    pub compiler_version: Option<String>,
    pub prefer: Option<Prefer>,
    /// Catalogue entries that are forced on or off.
    pub workarounds: Vec<(String, bool)>,
    /// Apply each entry for this compiler and platform, whatever its versions.
    pub every_remedy: bool,
    /// Use no vISA and no IGC builtin.
    pub portable_only: bool,
    /// Run the IR verifier between passes.
    pub verify: bool,
}

impl Config {
    pub fn new(tables: Arc<Tables>, target: &str) -> Result<Self, String> {
        let Some(target) = tables.target(target).cloned() else {
            let names: Vec<&str> =
                tables.targets().iter().map(|target| target.name.as_str()).collect();
            return Err(format!(
                "there is no target `{target}`; choose one of {}",
                names.join(", ")
            ));
        };
        Ok(Self {
            tables,
            target,
            compiler_version: None,
            prefer: None,
            workarounds: Vec::new(),
            every_remedy: false,
            portable_only: false,
            verify: cfg!(debug_assertions),
        })
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Takes from the target what a device says that it lacks.
    pub fn fit_to_device(&mut self, has_fp64: bool, max_shared_bytes: u32) {
        self.target.features.retain(|&feature| has_fp64 || feature != Feature::Fp64);
        self.target.max_shared_bytes = self.target.max_shared_bytes.min(max_shared_bytes);
    }

    /// For kernels that can reach host memory on which the device has no atomics.
    pub fn lock_host_atomics(&mut self) {
        self.target.features.push(Feature::LockedHostAtomics);
    }

    /// For kernels that can reach a buffer in which a signed 32-bit index wraps.
    pub fn expect_huge_buffers(&mut self) {
        self.target.features.push(Feature::HugeBuffers);
    }

    pub fn tables(&self) -> &Arc<Tables> {
        &self.tables
    }

    /// Rejects a forced workaround that the catalogue does not have, or that has no switch.
    pub fn check(&self) -> Result<(), String> {
        self.workarounds.iter().try_for_each(|(id, _)| match self.tables.entry(id) {
            None => self.tables.check_bug(id),
            Some(entry) if entry.action == Some(Action::NeverEmitted) => {
                Err(format!("`{id}` cannot be forced: ptxe never emits the code that has this bug"))
            }
            Some(_) => Ok(()),
        })
    }

    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.target.has(feature)
    }

    pub(crate) fn is_for(&self, compiler: Compiler) -> bool {
        self.target.compiler == Some(compiler)
    }

    pub(crate) fn has_bug(&self, bug: Bug) -> bool {
        self.applies(bug.id())
    }

    pub(crate) fn forced(&self, id: &str) -> Option<bool> {
        self.workarounds.iter().rev().find(|(forced, _)| forced == id).map(|&(_, is_on)| is_on)
    }

    /// For a rare crash whose remedy costs too much for every kernel: it is on in recovery, or if forced.
    pub(crate) fn recovers_from(&self, bug: Bug) -> bool {
        self.applies_in_recovery(bug.id())
    }

    pub(crate) fn applies_in_recovery(&self, id: &str) -> bool {
        self.forced(id).unwrap_or_else(|| self.every_remedy && self.applies(id))
    }

    /// Whether the remedy for a catalogue entry is on. A target with no known compiler has all
    /// bugs, and a GPU that is not known has all of IGC's.
    pub(crate) fn applies(&self, id: &str) -> bool {
        self.forced(id).unwrap_or_else(|| match (self.tables.entry(id), self.target.compiler) {
            (Some(entry), Some(Compiler::Igc)) if self.target.igc_device.is_none() => {
                entry.compiler == Compiler::Igc
            }
            (Some(entry), Some(compiler)) => {
                let version = self.compiler_version.as_deref().filter(|_| !self.every_remedy);
                entry.applies(compiler, &self.target.name, version)
            }
            _ => true,
        })
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            tables: _,
            verify: _,
            target,
            compiler_version,
            prefer,
            workarounds,
            every_remedy,
            portable_only,
        } = self;
        write!(
            formatter,
            "Config{:?}",
            (target, compiler_version, prefer, workarounds, every_remedy, portable_only)
        )
    }
}

/// What a launch asks of a kernel's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// The block is launched as 1-D, and the kernel derives `%tid` from its true extents.
    pub flattened: bool,
    /// Each thread's stack for recursion and `alloca`.
    pub stack_bytes: u32,
    /// The launch gives shared memory, although the kernel declares no array for it.
    pub dynamic_shared: bool,
    /// The blocks of a cluster along each axis, if the launch says so.
    pub cluster: Option<[u32; 3]>,
    /// The launch gives more shared memory than the device has, so it is kept in global memory.
    pub shared_in_global: bool,
}

impl Default for Variant {
    fn default() -> Self {
        Self {
            flattened: false,
            stack_bytes: 8192,
            dynamic_shared: false,
            cluster: None,
            shared_in_global: false,
        }
    }
}
