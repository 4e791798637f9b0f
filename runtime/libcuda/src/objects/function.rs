//! Functions: a module's kernels, and their attributes.

use std::ffi::CString;
use std::ops::RangeInclusive;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::Relaxed};

use ptxe_runtime::{KernelLimits, Launch, compiler};

use crate::objects::device;
use crate::prelude::*;

pub static FUNCTIONS: Index<Function> = Index::new(CUDA_ERROR_INVALID_HANDLE);

/// See `REGISTERS_PER_BLOCK`.
const REGISTERS_PER_THREAD: i32 = 32;
const NO_CARVEOUT: i32 = -1;
/// The shape along three axes, whether it may be large, and a preference of scheduling.
const CLUSTER_ATTRIBUTES: RangeInclusive<CUfunction_attribute> =
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH
        ..=CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE;
/// A larger cluster must be asked for.
const PORTABLE_CLUSTER_BLOCKS: u32 = 8;

pub struct Function {
    pub handle: Handle,
    pub context_id: Handle,
    pub core: ptxe_runtime::Kernel,
    /// The library's kernel that it stands for, if there is one.
    pub kernel: OnceLock<Handle>,
    pub module: Handle,
    pub name: CString,
    architecture: u32,
    constant_bytes: u64,
    /// No opt-in is needed for all that the device has, but a program may set a lower limit.
    max_dynamic_shared: AtomicU32,
    carveout: AtomicI32,
    /// The values of [`CLUSTER_ATTRIBUTES`].
    cluster_attributes: [AtomicU32; 5],
    /// A bit for each attribute that was set on the function itself, which overrides its kernel.
    own_attributes: AtomicU32,
    pub is_loaded: AtomicBool,
    pub staged: Mutex<StagedLaunch>,
}

/// What the deprecated calls set on a function before `cuLaunchGrid`.
#[derive(Clone, Default)]
pub struct StagedLaunch {
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub parameters: Vec<u8>,
}

impl Function {
    pub fn new(
        handle: Handle,
        core: ptxe_runtime::Kernel,
        ptx: &compiler::Module,
        module: Handle,
        context_id: Handle,
    ) -> Self {
        Self {
            handle,
            context_id,
            kernel: OnceLock::new(),
            module,
            name: CString::new(core.signature().name.as_str()).unwrap_or_default(),
            core,
            architecture: ptx.architecture(),
            constant_bytes: ptx.constant_bytes(),
            max_dynamic_shared: AtomicU32::new(u32::MAX),
            carveout: AtomicI32::new(NO_CARVEOUT),
            cluster_attributes: Default::default(),
            own_attributes: AtomicU32::new(0),
            is_loaded: AtomicBool::new(false),
            staged: Mutex::default(),
        }
    }

    /// Holds a launch against the attributes that the program has set, and gives it their cluster.
    #[inline]
    pub fn complete(&self, launch: &mut Launch) -> Result {
        ensure(launch.shared_bytes <= self.max_dynamic_shared.load(Relaxed))?;
        let set = [0, 1, 2].map(|axis| self.cluster_attributes[axis].load(Relaxed));
        let differs = set != [0; 3] && *launch.cluster.get_or_insert(set) != set;
        let cluster = launch.cluster.or(self.core.signature().cluster_rules.required);
        let blocks = cluster.into_iter().flatten().fold(1, u32::saturating_mul);
        match differs || blocks > self.max_cluster_blocks() {
            true => fail(CUDA_ERROR_INVALID_CLUSTER_SIZE),
            false => Ok(()),
        }
    }

    #[inline]
    pub fn max_cluster_blocks(&self) -> u32 {
        let most = match self.cluster_attributes[3].load(Relaxed) {
            0 => PORTABLE_CLUSTER_BLOCKS,
            _ => compiler::MAX_CLUSTER_BLOCKS,
        };
        self.core.signature().cluster_rules.max_blocks.map_or(most, |own| own.min(most))
    }

    fn cluster_attribute(&self, attribute: CUfunction_attribute) -> &AtomicU32 {
        &self.cluster_attributes[(attribute - CLUSTER_ATTRIBUTES.start()) as usize]
    }

    /// Compiles the kernel if need be.
    pub fn limits(&self) -> Result<KernelLimits> {
        let limits = self.core.limits()?;
        self.is_loaded.store(true, Relaxed);
        Ok(limits)
    }

    pub fn attribute(&self, attribute: CUfunction_attribute) -> Result<i32> {
        match attribute {
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                if self.max_dynamic_shared.load(Relaxed) != u32::MAX =>
            {
                Ok(self.max_dynamic_shared.load(Relaxed) as i32)
            }
            _ if CLUSTER_ATTRIBUTES.contains(&attribute) => Ok(self
                .initial_attribute(attribute)?
                | self.cluster_attribute(attribute).load(Relaxed) as i32),
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => Ok(self.carveout.load(Relaxed)),
            _ => self.initial_attribute(attribute),
        }
    }

    /// The attribute as it is until something sets it.
    pub fn initial_attribute(&self, attribute: CUfunction_attribute) -> Result<i32> {
        let rules = self.core.signature().cluster_rules;
        Ok(match attribute {
            CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => self.limits()?.max_block_threads as i32,
            CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => self.limits()?.static_shared_bytes as i32,
            CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => self.limits()?.local_bytes as i32,
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                self.limits()?.max_dynamic_shared_bytes as i32
            }
            CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => self.constant_bytes as i32,
            CU_FUNC_ATTRIBUTE_NUM_REGS => REGISTERS_PER_THREAD,
            // CUB chooses its tuning by this, so it must be the `.target` of the PTX.
            CU_FUNC_ATTRIBUTE_PTX_VERSION => self.architecture as i32,
            CU_FUNC_ATTRIBUTE_BINARY_VERSION => {
                device::capability()[0] * 10 + device::capability()[1]
            }
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => NO_CARVEOUT,
            CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET => rules.is_explicit.into(),
            CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH..=CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH => {
                let axis = attribute - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH;
                rules.required.unwrap_or_default()[axis as usize] as i32
            }
            _ if attribute < CU_FUNC_ATTRIBUTE_MAX => 0,
            _ => return Err(INVALID_VALUE),
        })
    }

    pub fn set_attribute(&self, attribute: CUfunction_attribute, value: i32) -> Result {
        self.check_attribute(attribute, value)?;
        self.own_attributes.fetch_or(1 << attribute, Relaxed);
        self.store_attribute(attribute, value);
        Ok(())
    }

    /// Takes a checked value that has been set on its kernel.
    pub fn inherit_attribute(&self, attribute: CUfunction_attribute, value: i32) {
        if self.own_attributes.load(Relaxed) & 1 << attribute == 0 {
            self.store_attribute(attribute, value);
        }
    }

    pub fn check_attribute(&self, attribute: CUfunction_attribute, value: i32) -> Result {
        match attribute {
            // Programs ask for the device's limit less what their own source declares. The launch
            // checks the true sum.
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                let own = self.core.context().device().properties().max_shared_bytes;
                ensure(value as u32 <= own.max(compiler::MAX_SHARED_BYTES))
            }
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => {
                ensure((NO_CARVEOUT..=100).contains(&value))
            }
            CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH..=CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH => {
                match self.core.signature().cluster_rules.required {
                    Some(_) => fail(CUDA_ERROR_NOT_PERMITTED),
                    None => ensure(value >= 0),
                }
            }
            CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED => ensure(matches!(value, 0 | 1)),
            CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE => {
                ensure(matches!(value, 0..=2))
            }
            _ if !(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH..CU_FUNC_ATTRIBUTE_MAX)
                .contains(&attribute) =>
            {
                Err(INVALID_VALUE)
            }
            _ if value == 0 => Ok(()),
            _ => refuse(format_args!("function attribute {attribute}")),
        }
    }

    fn store_attribute(&self, attribute: CUfunction_attribute, value: i32) {
        match attribute {
            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                self.max_dynamic_shared.store(value as u32, Relaxed)
            }
            CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => {
                self.carveout.store(value, Relaxed)
            }
            _ if CLUSTER_ATTRIBUTES.contains(&attribute) => {
                self.cluster_attribute(attribute).store(value as u32, Relaxed)
            }
            _ => {}
        }
    }
}
