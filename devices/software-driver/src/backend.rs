//! What a device must provide. Everything else, the rules included, is common to all devices.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::memory::{Allocation, MemoryMap};

/// One device. Making one must be cheap: tools load at the first `compile` or `load`.
pub trait Backend: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Compiles SPIR-V. The flags are known ones, in their `-cl-` spelling.
    fn compile(&self, spirv: &[u8], flags: &str) -> Result<Compiled>;

    /// Loads a native binary, or refuses it with `ZE_RESULT_ERROR_INVALID_NATIVE_BINARY`.
    /// `allocate` gives device memory that lives as long as the module and is always resident.
    fn load(&self, binary: &[u8], allocate: &mut Allocate) -> Result<Box<dyn Program>>;
}

pub type Allocate<'a> = dyn FnMut(usize) -> Result<Arc<Allocation>> + 'a;

pub struct Compiled {
    pub binary: Vec<u8>,
    pub log: String,
}

/// A loaded native binary.
pub trait Program: Send + Sync {
    fn kernels(&self) -> &[KernelInfo];

    /// The flags that the binary was compiled with.
    fn build_flags(&self) -> &str;

    /// The device address and size of an exported variable.
    fn global(&self, name: &str) -> Option<(u64, usize)>;

    /// Runs a kernel to its end. Several threads may call this at once. An error's message
    /// reaches the host at its next wait, and the context is lost.
    fn launch(&self, launch: &Launch, memory: &MemoryMap) -> Result<()>;

    /// Whether a thread with a small stack may call `launch`.
    fn fits_any_stack(&self, _: &Launch) -> bool {
        true
    }
}

pub struct DeviceInfo {
    pub name: &'static str,
    /// Simulated devices present themselves as GPUs, and their device pointers are not host
    /// addresses.
    pub is_gpu: bool,
    pub pci_device_id: u32,
    /// As in `ze_device_ip_version_ext_t`; 0 for none.
    pub ip_version: u32,
    pub clock_mhz: u32,
    pub slices: u32,
    pub subslices_per_slice: u32,
    pub eus_per_subslice: u32,
    pub threads_per_eu: u32,
    pub simd_width: u32,
    pub subgroup_sizes: &'static [u32],
    pub max_group_size: u32,
    pub max_shared_memory: u32,
    pub total_memory: u64,
    pub max_allocation: u64,
    pub has_fp64: bool,
    pub habits: Habits,
}

/// Where Intel's driver for a GPU does less than Level Zero promises.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// An event that an in-order immediate list has signalled counts that list's commands for good.
    pub converts_events: bool,
    /// The host makes small copies to and from the device itself, after it has waited for the list.
    pub copies_on_host: bool,
    /// A region's offset in its allocation has 32 bits.
    pub cuts_region_offsets: bool,
    /// It suggests one group for every cooperative launch, and takes as many as fit.
    pub suggests_one_group: bool,
    pub lacks_host_atomics: bool,
}

impl DeviceInfo {
    pub fn cores(&self) -> u32 {
        self.slices * self.subslices_per_slice
    }
}

/// What a kernel takes of a GPU.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Footprint {
    /// How many of its hardware threads a core holds.
    pub threads_per_core: u32,
    pub barriers: u32,
    /// For each hardware thread.
    pub scratch_bytes: u64,
    pub private_bytes: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KernelInfo {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub required_group_size: Option<[u32; 3]>,
    pub required_subgroup_size: Option<u32>,
    /// The size that the kernel was compiled to.
    pub subgroup_size: u32,
    pub max_group_size: u32,
    pub static_shared_memory: u32,
    /// For each thread. On `cpu`, unless the kernel has barriers, for all that a core runs at once.
    pub private_memory: u64,
    pub spill_memory: u32,
    /// Intel's driver ignores `zeKernelSetIndirectAccess` for a kernel in which IGC saw no
    /// indirect access.
    pub ignores_indirect_access: bool,
    /// Its SPIR-V has a barrier for the whole group. Only `cpu` needs this and the next.
    #[serde(default)]
    pub has_barriers: bool,
    /// It calls OpenCL's `printf`.
    #[serde(default)]
    pub prints: bool,
    /// `None` on `cpu`, where a work-group keeps a whole core until it ends.
    #[serde(default)]
    pub footprint: Option<Footprint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Parameter {
    /// A scalar, vector or struct. The size is `None` where the binary does not record it.
    Value { size: Option<usize> },
    /// A pointer to global or constant memory. Its allocation is resident for the launch.
    Pointer,
    /// A pointer to shared local memory, which the host sizes.
    SharedMemory,
    /// An image or a sampler, which no software device has.
    Handle,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Value(Vec<u8>),
    Pointer(u64),
    SharedMemory { size: usize },
}

impl Argument {
    pub fn shared_memory<'a>(arguments: impl IntoIterator<Item = &'a Argument>) -> usize {
        arguments.into_iter().fold(0, |total, argument| match argument {
            Argument::SharedMemory { size } => total.saturating_add(*size),
            _ => total,
        })
    }
}

/// A launch that has passed every check on sizes and arguments.
pub struct Launch {
    /// An index into [`Program::kernels`].
    pub kernel: usize,
    pub group_count: [u32; 3],
    pub group_size: [u32; 3],
    /// One for each parameter, of the same kind.
    pub arguments: Vec<Argument>,
    pub cooperative: bool,
    /// The `ZE_KERNEL_INDIRECT_ACCESS_FLAG_*` that take effect.
    pub indirect_access: u32,
}

impl Launch {
    /// What its arguments add to the kernel's own shared memory.
    pub fn dynamic_shared_memory(&self) -> usize {
        Argument::shared_memory(&self.arguments)
    }

    /// Whether real hardware would have `allocation` mapped while this launch runs.
    pub fn is_resident(&self, allocation: &Allocation) -> bool {
        let is_argument = |argument: &Argument| match argument {
            Argument::Pointer(address) => allocation.contains(*address),
            _ => false,
        };
        allocation.is_resident()
            || self.indirect_access & allocation.kind.indirect_access_flag() != 0
            || self.arguments.iter().any(is_argument)
    }
}
