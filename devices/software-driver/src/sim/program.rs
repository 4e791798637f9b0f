//! A loaded zebin, and its launches.

use std::io::{BufWriter, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use ptxe_igc::Iga;
use ptxe_zebin::Zebin;
use xe_sim::{DISASSEMBLER_FLAGS, Kernel, Module, Options, Platform};

use super::alignment::LeastAlignments;
use super::memory::LaunchMemory;
use super::settings::{LaunchReport, Session};
use crate::backend::{Allocate, Argument, Footprint, KernelInfo, Launch, Parameter, Program};
use crate::error::{Error, Result, ensure, error};
use crate::memory::MemoryMap;
use crate::signatures;

pub struct SimProgram {
    platform: Platform,
    module: Module,
    flags: String,
    /// IGC 2 gives every variable a symbol. Older drivers find only the exported ones.
    exports: Option<Vec<String>>,
    alignments: LeastAlignments,
    infos: Vec<KernelInfo>,
    /// Each is decoded at its first launch.
    kernels: Vec<OnceLock<Result<Kernel>>>,
}

impl SimProgram {
    pub fn load(platform: Platform, binary: &[u8], allocate: &mut Allocate) -> Result<SimProgram> {
        let invalid = |cause: &dyn std::error::Error| {
            error!(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, "{cause}")
        };
        let zebin = Zebin::parse(binary).map_err(|cause| invalid(&cause))?;
        let family = match platform {
            Platform::Bmg => 1274,
            Platform::Dg2 => 1270,
        };
        ensure!(
            zebin.product_family() == Some(family),
            ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
            "the zebin was not compiled for {}",
            platform.name()
        );
        let flags =
            String::from_utf8_lossy(zebin.section(".misc.buildOptions").unwrap_or_default());
        let flags = flags.trim_end_matches('\0').to_owned();
        let source = zebin.section(".spv");
        let alignments = source.map_or(LeastAlignments::BYTES, LeastAlignments::of);
        let exports = source.and_then(|source| signatures::exports(source).ok());
        let entries =
            source.and_then(|source| signatures::entry_points(source).ok()).unwrap_or_default();
        let describe = |kernel: &ptxe_zebin::KernelInfo| {
            let entry = entries.iter().find(|entry| entry.info.name == kernel.name);
            let parameters =
                entry.map_or_else(|| parameters(kernel), |entry| entry.info.parameters.clone());
            describe(platform, &zebin, kernel, parameters)
        };
        let infos: Vec<_> = zebin.kernels().map(describe).collect();

        let mut allocations = Vec::new();
        let module = Module::new(platform, zebin, |size| {
            let allocation = allocate(size)?;
            allocations.push(allocation.clone());
            Ok::<_, Error>(allocation.address)
        })?;
        for (address, bytes) in module.initial_data().map_err(|cause| invalid(&cause))? {
            for allocation in allocations.iter().filter(|allocation| allocation.contains(address)) {
                let offset = (address - allocation.address) as usize;
                let size = bytes.len().min(allocation.size - offset);
                // SAFETY: the allocation is new, and these bytes are inside it.
                unsafe {
                    allocation
                        .host_pointer()
                        .add(offset)
                        .copy_from_nonoverlapping(bytes.as_ptr(), size)
                };
            }
        }
        let kernels = infos.iter().map(|_| OnceLock::new()).collect();
        Ok(SimProgram { platform, module, flags, exports, alignments, infos, kernels })
    }

    fn decoded(&self, index: usize) -> Result<&Kernel> {
        let disassemble = |code: &[u8]| {
            let listing = Iga::find()
                .and_then(|iga| iga.disassemble(self.platform.name(), code, &DISASSEMBLER_FLAGS));
            listing.map_err(|cause| cause.to_string())
        };
        let decode =
            || self.module.kernel(&self.infos[index].name, disassemble).map_err(device_lost);
        self.kernels[index].get_or_init(decode).as_ref().map_err(Error::clone)
    }
}

static HAS_DEADLOCKED: AtomicBool = AtomicBool::new(false);

/// Whether a launch of this process has ended in a deadlock. Level Zero has no code for that.
pub fn has_deadlocked() -> bool {
    HAS_DEADLOCKED.load(Ordering::Acquire)
}

fn device_lost(cause: xe_sim::Error) -> Error {
    if let xe_sim::Error::Fault(fault) = &cause
        && fault.cause.is_deadlock()
    {
        HAS_DEADLOCKED.store(true, Ordering::Release);
    }
    error!(ZE_RESULT_ERROR_DEVICE_LOST, "{cause}")
}

fn describe(
    platform: Platform,
    zebin: &Zebin,
    kernel: &ptxe_zebin::KernelInfo,
    parameters: Vec<Parameter>,
) -> KernelInfo {
    let environment = &kernel.execution_env;
    let found = &kernel.experimental_properties;
    let untraced = [
        found.has_non_kernel_arg_load,
        found.has_non_kernel_arg_store,
        found.has_non_kernel_arg_atomic,
    ];
    let has_indirect_access = environment.indirect_stateless_count > 0
        || environment.has_stack_calls
        || untraced.contains(&Some(1))
        || kernel.payload_arguments.iter().any(|argument| argument.is_ptr);
    let buffer_bytes = |usage: &str| -> u32 {
        let buffers =
            kernel.per_thread_memory_buffers.iter().filter(|buffer| buffer.usage == usage);
        buffers.fold(0, |sum, buffer| sum.saturating_add(buffer.size))
    };
    let thread_bytes = |kind: &'static str| {
        let buffers = kernel.per_thread_memory_buffers.iter().filter(move |it| it.kind == kind);
        let lanes = |is_per_lane| u64::from(if is_per_lane { environment.simd_size } else { 1 });
        buffers.map(move |it| u64::from(it.size) * lanes(it.is_simt_thread)).max().unwrap_or(0)
    };
    let lanes_per_core =
        platform.threads_per_core(environment.grf_count).saturating_mul(environment.simd_size);
    KernelInfo {
        name: kernel.name.clone(),
        parameters,
        required_group_size: Some(environment.required_work_group_size)
            .filter(|size| *size != [0; 3]),
        required_subgroup_size: Some(environment.required_sub_group_size).filter(|size| *size != 0),
        subgroup_size: environment.simd_size,
        max_group_size: lanes_per_core.min(Platform::MAX_GROUP_SIZE),
        static_shared_memory: environment.slm_size,
        private_memory: environment.private_size.max(buffer_bytes("private_space")).into(),
        spill_memory: environment.spill_size.max(buffer_bytes("spill_fill_space")),
        ignores_indirect_access: zebin.detects_indirect_access() && !has_indirect_access,
        footprint: Some(Footprint {
            threads_per_core: platform.threads_per_core(environment.grf_count),
            barriers: environment.barrier_count,
            scratch_bytes: thread_bytes("scratch"),
            private_bytes: thread_bytes("global"),
        }),
        ..KernelInfo::default()
    }
}

/// The parameters of a kernel whose SPIR-V has been stripped, as far as its code uses them.
fn parameters(kernel: &ptxe_zebin::KernelInfo) -> Vec<Parameter> {
    let mut parameters = Vec::new();
    for argument in &kernel.payload_arguments {
        let Some(index) = argument.arg_index.and_then(|index| u16::try_from(index).ok()) else {
            continue;
        };
        parameters
            .resize(parameters.len().max(index as usize + 1), Parameter::Value { size: None });
        match argument.addrspace.as_deref() {
            Some("local") => parameters[index as usize] = Parameter::SharedMemory,
            Some("image" | "sampler") => parameters[index as usize] = Parameter::Handle,
            Some(_) => parameters[index as usize] = Parameter::Pointer,
            None => {}
        }
    }
    parameters
}

impl Program for SimProgram {
    fn kernels(&self) -> &[KernelInfo] {
        &self.infos
    }

    fn build_flags(&self) -> &str {
        &self.flags
    }

    fn global(&self, name: &str) -> Option<(u64, usize)> {
        let is_exported = self.exports.as_ref().is_none_or(|all| all.iter().any(|it| it == name));
        self.module
            .variable(name)
            .filter(|_| is_exported)
            .map(|(address, size)| (address, size as usize))
    }

    fn launch(&self, launch: &Launch, map: &MemoryMap) -> Result<()> {
        let kernel = self.decoded(launch.kernel)?;
        let session = Session::current()?;
        let convert = |argument: &Argument| match argument {
            Argument::Value(bytes) => xe_sim::Argument::Bytes(bytes.clone()),
            Argument::Pointer(address) => xe_sim::Argument::Bytes(address.to_le_bytes().into()),
            Argument::SharedMemory { size } => xe_sim::Argument::SharedMemory(*size),
        };
        let simulated = xe_sim::Launch {
            group_count: launch.group_count,
            group_size: launch.group_size,
            arguments: &launch.arguments.iter().map(convert).collect::<Vec<_>>(),
            cooperative: launch.cooperative,
        };
        let mut trace = session.trace.is_some().then(|| BufWriter::new(&*session));
        let mut options = Options {
            seed: session.settings.seed,
            check_races: session.settings.check_races,
            trace: trace.as_mut().map(|trace| trace as &mut dyn Write),
            patience: session.settings.patience.unwrap_or(Options::default().patience),
            least_load_alignment: self.alignments.load,
            least_store_alignment: self.alignments.store,
        };
        let counts = kernel
            .run(&simulated, &LaunchMemory { launch, map, platform: self.platform }, &mut options)
            .map_err(device_lost)?;
        let info = &self.infos[launch.kernel];
        session.report(LaunchReport {
            kernel: info.name.clone(),
            simd_size: info.subgroup_size,
            spill_bytes: info.spill_memory,
            hardware_threads: counts.hardware_threads,
            instructions: counts.instructions,
            global_messages: counts.global_messages,
            shared_messages: counts.shared_messages,
            scratch_messages: counts.scratch_messages,
            fences: counts.fences,
            barriers: counts.barriers,
        });
        Ok(())
    }
}
