//! Kernels: their settings, and the checks on a launch.

use std::sync::{Arc, RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError, TryLockResult};

use level_zero_sys::*;

use crate::backend::{Argument, Footprint, KernelInfo, Launch, Parameter};
use crate::command::KernelLaunch;
use crate::context::Parent;
use crate::device::MAX_ARGUMENT_BYTES;
use crate::error::{Result, ensure, error};
use crate::handles::{Object, Uses};
use crate::memory::Allocation;
use crate::module::Module;

const MAX_SCRATCH_BYTES: u64 = 256 << 10;
const BARRIERS_PER_CORE: u32 = 32;
/// A group gets the first of these that holds its shared memory.
const SHARED_KIB: [usize; 11] = [1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128];

pub struct Kernel {
    pub module: Arc<Module>,
    pub parent: Parent,
    pub uses: Uses,
    index: usize,
    settings: RwLock<Settings>,
}

pub struct Settings {
    pub indirect_access: ze_kernel_indirect_access_flags_t,
    group_size: Option<[u32; 3]>,
    arguments: Vec<Option<Argument>>,
}

impl Object for Kernel {
    type Opaque = _ze_kernel_handle_t;
    const NAME: &str = "kernel";
}

impl Kernel {
    pub fn new(module: Arc<Module>, name: &str) -> Result<Kernel> {
        let kernels = module.program.kernels();
        let index = kernels.iter().position(|kernel| kernel.name == name).ok_or_else(|| {
            error!(ZE_RESULT_ERROR_INVALID_KERNEL_NAME, "the module has no kernel `{name}`")
        })?;
        let info = &kernels[index];
        ensure!(
            !info.parameters.contains(&Parameter::Handle),
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "kernel `{name}` takes an image or a sampler, and {} has none",
            module.device.name
        );
        if let Some(Footprint { scratch_bytes, private_bytes, .. }) = info.footprint {
            let device = module.device;
            ensure!(
                scratch_bytes <= MAX_SCRATCH_BYTES,
                ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
                "kernel `{name}` needs more than {MAX_SCRATCH_BYTES} bytes of scratch for a thread"
            );
            let threads = device.cores() * device.eus_per_subslice * device.threads_per_eu;
            ensure!(
                private_bytes.saturating_mul(threads.into()) <= device.total_memory,
                ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                "kernel `{name}` needs more private memory for all {threads} threads than {} has",
                device.name
            );
        }
        let settings = RwLock::new(Settings {
            indirect_access: 0,
            group_size: info.required_group_size,
            arguments: vec![None; info.parameters.len()],
        });
        let parent = Parent::new(&module.uses)?;
        Ok(Kernel { module, parent, uses: Uses::new("a kernel"), index, settings })
    }

    pub fn info(&self) -> &KernelInfo {
        &self.module.program.kernels()[self.index]
    }

    pub fn max_group_size(&self) -> u32 {
        self.info().max_group_size.min(self.module.device.max_group_size)
    }

    /// How many groups are sure to run at the same time.
    fn resident_groups(&self, group_size: [u32; 3], dynamic_shared_bytes: usize) -> u32 {
        let (info, device) = (self.info(), self.module.device);
        let Some(footprint) = info.footprint else { return device.cores() };
        let threads = group_size.iter().product::<u32>().div_ceil(info.subgroup_size.max(1));
        let mut each = footprint.threads_per_core / threads.max(1);
        if let Some(by_barriers) = BARRIERS_PER_CORE.checked_div(footprint.barriers) {
            each = each.min(by_barriers);
        }
        let shared_bytes = dynamic_shared_bytes.saturating_add(info.static_shared_memory as usize);
        if shared_bytes > 0 {
            let given = SHARED_KIB.iter().map(|kib| kib << 10).find(|size| *size >= shared_bytes);
            each = each.min(given.map_or(0, |given| device.max_shared_memory / given as u32));
        }
        each * device.cores()
    }

    pub fn suggested_cooperative_groups(&self) -> Result<u32> {
        if self.module.device.habits.suggests_one_group {
            return Ok(1);
        }
        let settings = self.settings()?;
        let shared_bytes = Argument::shared_memory(settings.arguments.iter().flatten());
        Ok(self.resident_groups(settings.group_size.unwrap_or([1; 3]), shared_bytes))
    }

    pub fn settings(&self) -> Result<RwLockReadGuard<'_, Settings>> {
        self.unless_contended(self.settings.try_read())
    }

    pub fn settings_mut(&self) -> Result<RwLockWriteGuard<'_, Settings>> {
        self.unless_contended(self.settings.try_write())
    }

    fn unless_contended<Guard>(&self, attempt: TryLockResult<Guard>) -> Result<Guard> {
        match attempt {
            Ok(guard) => Ok(guard),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(error!(
                ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                "one thread changes kernel `{}` while another uses it",
                self.info().name
            )),
        }
    }

    pub fn set_group_size(&self, size: [u32; 3]) -> Result<()> {
        let KernelInfo { name, required_group_size, .. } = self.info();
        let threads = size.iter().fold(1u32, |total, extent| total.saturating_mul(*extent));
        ensure!(
            (1..=self.max_group_size()).contains(&threads),
            ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
            "kernel `{name}` takes groups of 1 to {} threads, not {size:?}",
            self.max_group_size()
        );
        if let Some(required) = required_group_size {
            ensure!(
                size == *required,
                ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
                "kernel `{name}` requires groups of {required:?}, not {size:?}"
            );
        }
        self.settings_mut()?.group_size = Some(size);
        Ok(())
    }

    /// `value` is `None` for a null `pArgValue`.
    pub fn set_argument(&self, index: usize, size: usize, value: Option<&[u8]>) -> Result<()> {
        let KernelInfo { name, parameters, .. } = self.info();
        let wrong = |wanted: &str| {
            error!(
                ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
                "argument {index} of kernel `{name}` takes {wanted}, and got {size} bytes"
            )
        };
        let argument = match (parameters.get(index), value) {
            (None, _) => {
                return Err(error!(
                    ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
                    "kernel `{name}` has {} arguments, so none with index {index}",
                    parameters.len()
                ));
            }
            (Some(Parameter::Value { size: Some(wanted) }), _) if *wanted != size => {
                return Err(wrong(&format!("{wanted} bytes")));
            }
            (Some(Parameter::Value { .. }), Some(bytes)) => Argument::Value(bytes.to_vec()),
            (Some(Parameter::Value { .. } | Parameter::Handle), _) => return Err(wrong("a value")),
            (Some(Parameter::Pointer), None) => Argument::Pointer(0),
            (Some(Parameter::Pointer), Some(bytes)) => Argument::Pointer(u64::from_ne_bytes(
                bytes.try_into().map_err(|_| wrong("a pointer"))?,
            )),
            (Some(Parameter::SharedMemory), None) => Argument::SharedMemory { size },
            (Some(Parameter::SharedMemory), Some(_)) => return Err(wrong("a size and no value")),
        };
        self.settings_mut()?.arguments[index] = Some(argument);
        Ok(())
    }

    /// Checks a launch, and captures the arguments as they are now.
    pub fn launch(
        &self,
        settings: &Settings,
        group_count: [u32; 3],
        cooperative: bool,
    ) -> Result<KernelLaunch> {
        let info = self.info();
        let name = &info.name;
        let group_size = settings.group_size.ok_or_else(|| {
            error!(
                ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
                "kernel `{name}` has no group size"
            )
        })?;
        let arguments = settings.arguments.iter().enumerate().map(|(index, argument)| {
            argument.clone().ok_or_else(|| {
                error!(
                    ZE_RESULT_ERROR_INVALID_ARGUMENT,
                    "argument {index} of kernel `{name}` is not set"
                )
            })
        });
        let launch = Launch {
            kernel: self.index,
            group_count,
            group_size,
            arguments: arguments.collect::<Result<_>>()?,
            cooperative,
            indirect_access: if info.ignores_indirect_access {
                0
            } else {
                settings.indirect_access
            },
        };
        self.check_limits(&launch)?;
        Ok(KernelLaunch {
            module: self.module.clone(),
            kernel_uses: self.uses.clone(),
            reached: self.reached_allocations(&launch.arguments)?,
            launch,
        })
    }

    fn check_limits(&self, launch: &Launch) -> Result<()> {
        let (name, device) = (&self.info().name, self.module.device);
        let shared_bytes = launch
            .dynamic_shared_memory()
            .saturating_add(self.info().static_shared_memory as usize);
        let size_of_argument = |argument: &Argument| match argument {
            Argument::Value(bytes) => bytes.len(),
            Argument::Pointer(_) => size_of::<u64>(),
            Argument::SharedMemory { .. } => 0,
        };
        let argument_bytes: usize = launch.arguments.iter().map(size_of_argument).sum();
        ensure!(
            argument_bytes <= MAX_ARGUMENT_BYTES,
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
            "kernel `{name}` has {argument_bytes} bytes of arguments; the limit is {MAX_ARGUMENT_BYTES}"
        );
        ensure!(
            shared_bytes <= device.max_shared_memory as usize,
            ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
            "kernel `{name}` needs {shared_bytes} bytes of shared memory, and {} has {}",
            device.name,
            device.max_shared_memory
        );
        let groups: u128 = launch.group_count.iter().map(|count| u128::from(*count)).product();
        ensure!(
            groups > 0,
            ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION,
            "kernel `{name}` is launched with no groups"
        );
        if launch.cooperative {
            let most = self.resident_groups(launch.group_size, launch.dynamic_shared_memory());
            ensure!(
                groups <= most.into(),
                ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "a cooperative launch on {} takes at most {most} groups, not {groups}",
                device.name
            );
        }
        Ok(())
    }

    /// Any eight aligned bytes of a value that lie in an allocation count as a pointer.
    fn reached_allocations(&self, arguments: &[Argument]) -> Result<Vec<Arc<Allocation>>> {
        let memory = self.module.context.memory();
        let mut reached = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            match argument {
                Argument::Value(bytes) => {
                    let words = bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word));
                    reached.extend(words.filter_map(|word| memory.find(word)).cloned());
                }
                Argument::Pointer(0) | Argument::SharedMemory { .. } => {}
                Argument::Pointer(address) => {
                    reached.push(memory.find(*address).cloned().ok_or_else(|| {
                        error!(
                            ZE_RESULT_ERROR_INVALID_ARGUMENT,
                            "argument {index} of kernel `{}` is in no allocation of this context",
                            self.info().name
                        )
                    })?);
                }
            }
        }
        for allocation in &reached {
            allocation.check_is_for(self.module.device)?;
            self.module.check_can_address(allocation)?;
        }
        Ok(reached)
    }
}
