//! What a launcher must know about a module and its compiled kernels.

use serde::{Deserialize, Serialize};

/// A kernel as PTX declares it. Known without compiling.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelSignature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The size of the parameter block, in which each parameter has its offset.
    pub parameter_bytes: u32,
    /// `.maxntid`: the product bounds the block's thread count.
    pub max_block: Option<[u32; 3]>,
    /// `.reqntid`
    pub required_block: Option<[u32; 3]>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster_rules: ClusterRules,
}

/// What a kernel's directives say of clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClusterRules {
    /// `.reqnctapercluster`
    pub required: Option<[u32; 3]>,
    /// `.maxclusterrank`
    pub max_blocks: Option<u32>,
    /// `.explicitcluster`: the launch must give a shape, unless one is required.
    pub is_explicit: bool,
    /// `.blocksareclusters`: the launch's grid counts clusters.
    pub grid_counts_clusters: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    /// The declared type, such as `u64` or `b8[24]`. Only messages use it.
    pub declared_type: String,
    pub offset: u32,
    pub size: u32,
    pub align: u32,
}

/// An opaque parameter or variable is 8 bytes: the address of its descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParameterKind {
    Bytes,
    Texture,
    Sampler,
    Surface,
}

/// All that is needed to build and launch one compiled kernel from any Level Zero program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelInfo {
    #[serde(flatten)]
    pub signature: KernelSignature,
    /// The name in the SPIR-V module.
    pub entry_point: String,
    /// The SPIR-V kernel's arguments, in order.
    pub arguments: Vec<Argument>,
    pub build_flags: Vec<String>,
    /// Variables for the process in which the native compiler runs, from its start.
    #[serde(default)]
    pub environment: Vec<(String, String)>,
    /// The size that the binary must have, if the kernel fixes one.
    pub subgroup_size: Option<u32>,
    /// The kernel uses f64 on a target without it, so IGC must emulate it.
    pub emulates_fp64: bool,
    /// Shared memory besides the dynamic part, with ptxe's own words and padding.
    pub static_shared_bytes: u32,
    /// The kernel has shared variables and no dynamic array. It reaches a launch's bytes, behind
    /// its variables, only as [`Variant::dynamic_shared`](crate::Variant).
    #[serde(default)]
    pub has_fixed_shared_memory: bool,
    pub local_bytes: u32,
    /// This is the flattened variant: launch a 1-D block of x × y × z threads.
    pub is_flattened: bool,
    /// A block that is not 1-D, and whose x is no multiple of 32, needs the flattened variant.
    pub flatten_partial_rows: bool,
    /// The ids of the vISA snippets in the kernel.
    pub snippets: Vec<String>,
    /// vISA touches memory, which IGC does not see: the launcher must make allocations resident.
    pub needs_residency: bool,
    /// The shape of a cluster, if it has one. Launch one work-group, as large as a block, for each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster: Option<[u32; 3]>,
    /// Shared memory lies in [`Argument::BlockPool`], and takes none of the device's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared_in_global: bool,
    /// The units of [`Argument::BlockPool`] that each work-group holds while it runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool_units: u32,
}

impl KernelInfo {
    /// Whether a thread can trap, fail an assertion, overflow its stack or jump to no target.
    pub fn can_fail(&self) -> bool {
        self.arguments.contains(&Argument::KernelId)
    }

    /// Whether a launch with this block shape needs [`Variant::flattened`](crate::Variant).
    pub fn needs_flattening(&self, [x, y, z]: [u32; 3]) -> bool {
        self.flatten_partial_rows && x % 32 != 0 && (y > 1 || z > 1)
    }
}

/// One argument of the SPIR-V kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Argument {
    /// `size` bytes of the parameter block from `offset`, padded with zeros to `padded_size`.
    Parameter { offset: u32, size: u32, padded_size: u32 },
    /// u64: the device address of a copy of the whole parameter block, aligned to 256.
    ParameterBuffer,
    /// u64: the device address of the module's data.
    ModuleData,
    /// u64: the device address of the module's data from [`ModuleData::managed_offset`] on.
    ManagedData,
    /// u64: the address of the buffer through which printf, assert and trap reach the host.
    Services,
    /// u64: any number, by which a fault tells the launcher whose it is.
    KernelId,
    /// u64: the address of the heap behind `malloc`.
    Heap,
    /// u64: the address of the global variables of the table's routines, which all kernels of a
    /// context share. They take [`Tables::routine_data_bytes`](crate::Tables), and start as zeros.
    RoutineData,
    /// u64: the address of a cooperative launch's zeroed workspace, or 0 in other launches.
    GridWorkspace,
    /// u64: the number of the launch, for `%gridid`.
    GridId,
    /// u32: the device's number of multiprocessors, for `%nsmid`.
    Multiprocessors,
    /// u32: the warps that one of them holds, at least 32, for `%nwarpid`.
    WarpSlots,
    /// u32: the highest rate of the cycle counter, in MHz.
    ClockMhz,
    /// u64: the host's time in nanoseconds since 1970, no later than the kernel's start.
    LaunchTime,
    /// u32: the bytes of dynamic shared memory.
    DynamicSharedBytes,
    /// u32: the block's true extent along an axis, in the flattened variant.
    BlockExtent { axis: u8 },
    /// u64: the address of the [pool](crate::block_pool) that lends blocks their memory.
    BlockPool,
    /// u64: the address of the list in which a kernel asks for child launches. `child_launches.ptx`
    /// in the table's routines has its layout.
    Requests,
    /// A Workgroup pointer. Give it no value, and the static plus the dynamic size (at least 1).
    SharedMemory,
}

/// A module's `.global` and `.const` variables, which the launcher owns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModuleData {
    pub size: u64,
    pub align: u64,
    /// Managed variables lie from here to the end. That part may be an allocation by itself.
    pub managed_offset: u64,
    pub variables: Vec<DataVariable>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DataVariable {
    pub name: String,
    pub kind: ParameterKind,
    pub offset: u64,
    pub size: u64,
    pub is_constant: bool,
    pub is_managed: bool,
    /// The first bytes; the rest are zero.
    pub initial_bytes: Vec<u8>,
    /// The initial fields of an opaque variable, as written: `filter_mode` and `nearest`.
    pub initial_fields: Vec<(String, String)>,
}

/// Write `size` bytes of `(base + target) >> shift` at `offset`, where base is the data's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Relocation {
    pub offset: u64,
    pub target: u64,
    /// The target is in the managed part, or at a distance from it.
    pub is_managed: bool,
    pub shift: u8,
    pub size: u8,
}

impl ModuleData {
    /// The runs of bytes that differ from zero when the data lies at `base`, as offsets and bytes.
    /// Later runs overwrite earlier ones.
    pub fn initial_runs(&self, base: u64) -> impl Iterator<Item = (u64, Vec<u8>)> {
        self.initial_runs_apart([base, base + self.managed_offset])
    }

    /// As [`initial_runs`](Self::initial_runs), when the managed part has an address of its own.
    pub fn initial_runs_apart(
        &self,
        [base, managed]: [u64; 2],
    ) -> impl Iterator<Item = (u64, Vec<u8>)> {
        let values = self.variables.iter().filter(|variable| !variable.initial_bytes.is_empty());
        let addresses = self.relocations.iter().map(move |relocation| {
            let base = if relocation.is_managed {
                managed.wrapping_sub(self.managed_offset)
            } else {
                base
            };
            let bits = base.wrapping_add(relocation.target) >> relocation.shift;
            (relocation.offset, bits.to_le_bytes()[..usize::from(relocation.size)].to_vec())
        });
        values.map(|variable| (variable.offset, variable.initial_bytes.clone())).chain(addresses)
    }
}

/// Why a kernel's code is as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    pub facts: Vec<Fact>,
    /// In the order of the source.
    pub routes: Vec<RouteChoice>,
}

/// Something that holds for a whole kernel, and its cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fact {
    /// `in_rounds`, `keeps_exited`, `spins`, `observes_warp`, `mixed_barriers`, `mixed_subnormals`,
    /// `flushes_subnormals`, `shared_in_global`, `xmx` or `no_xmx`.
    pub name: &'static str,
    /// A sentence about the kernel, without its subject.
    pub text: String,
    /// The place of the cause.
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// The route that one instruction or fragile pattern took.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RouteChoice {
    pub file: String,
    pub line: u32,
    /// The opcode with its modifiers, or the name of a pattern, register or function.
    pub form: String,
    /// `spirv`, `opencl`, `visa`, `builtin`, `routine`, `ptx`, `builder` or `hide`.
    pub kind: &'static str,
    /// The instruction, snippet, routine or builder.
    pub name: String,
    /// Why this route, and why not the ones before it.
    pub reason: String,
    /// The vISA snippets that the route uses, directly or through routines.
    pub snippets: Vec<String>,
}
