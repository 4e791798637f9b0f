//! The `cpu` device: portable SPIR-V on Intel's OpenCL CPU runtime.

mod binary;
mod clock;
pub mod fault;
mod library;
mod opencl;
mod program;
mod stack;

use ptxe_host::loader;

use self::opencl::Runtime;
use self::program::{Built, CpuProgram};
use crate::backend::{Allocate, Backend, Compiled, DeviceInfo, Program};
use crate::error::{Error, Result, ensure};
use crate::memory::PAGE_SIZE;
use crate::signatures;

/// The flags that mean something to the runtime. The others tune IGC.
const OPENCL_FLAGS: &[&str] =
    &["-cl-denorms-are-zero", "-cl-fp32-correctly-rounded-divide-sqrt", "-g"];

/// A build flag that turns off our defences against the runtime's bugs, so that the catalogue's
/// reproducers can show them. The other flags then reach the runtime as they are.
pub const UNGUARDED: &str = "-ptxe-unguarded";

const MAX_GROUP_SIZE: u32 = 1024;

struct Cpu(DeviceInfo);

pub fn devices() -> Vec<Box<dyn Backend>> {
    let cores = cores();
    // SAFETY: a query with no pointers.
    let total_memory =
        unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }.max(0) as u64 * PAGE_SIZE as u64;
    vec![Box::new(Cpu(DeviceInfo {
        name: "cpu",
        is_gpu: false,
        pci_device_id: 0,
        ip_version: 0,
        clock_mhz: clock::mhz(),
        slices: 1,
        subslices_per_slice: cores,
        eus_per_subslice: 1,
        threads_per_eu: 32,
        simd_width: 32,
        subgroup_sizes: &[4, 8, 16, 32, 64],
        max_group_size: MAX_GROUP_SIZE,
        max_shared_memory: 256 << 10,
        total_memory,
        // Just under 4 GiB, as on dg2.
        max_allocation: ((4 << 30) - PAGE_SIZE as u64).min(total_memory / 2),
        has_fp64: true,
        habits: Default::default(),
    }))]
}

fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
}

/// Without `-cl-std=CL2.0`, generic atomics fail to link and subgroup barriers go wrong. So
/// only a client that asks for 1.2 goes without it.
fn opencl_options(flags: &str) -> String {
    if flags.contains(UNGUARDED) {
        return flags.replace(UNGUARDED, "");
    }
    let understood = flags.split(' ').filter(|flag| OPENCL_FLAGS.contains(flag));
    let standard = if flags.contains("-cl-std=CL1.2") { "-cl-std=CL1.2" } else { "-cl-std=CL2.0" };
    understood.chain([standard]).collect::<Vec<_>>().join(" ")
}

impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.0
    }

    // The runtime looks up symbols as it builds, under locks of its own.

    fn compile(&self, spirv: &[u8], flags: &str) -> Result<Compiled> {
        loader::with_lock(|| compile(spirv, flags))
    }

    fn load(&self, binary: &[u8], _: &mut Allocate) -> Result<Box<dyn Program>> {
        loader::with_lock(|| load(binary))
    }
}

fn compile(spirv: &[u8], flags: &str) -> Result<Compiled> {
    let is_guarded = !flags.contains(UNGUARDED);
    ensure!(
        !(is_guarded && flags.contains("-cl-opt-disable")),
        ZE_RESULT_ERROR_INVALID_ARGUMENT,
        "the CPU runtime gives wrong shuffles and ballots with optimisation off"
    );
    let entry_points = signatures::entry_points(spirv)?;
    let runtime = Runtime::get()?;
    let built = Built::from_spirv(runtime, spirv, &opencl_options(flags))?;
    let log = built.log();
    let mut kernels = Vec::new();
    for signatures::EntryPoint { info, observes_subgroup } in entry_points {
        // Each thread would be a subgroup of its own, though every query says otherwise.
        let needs_lanes = is_guarded && observes_subgroup;
        ensure!(
            !(needs_lanes && log.contains(&format!("\"{}\" was not vectorized", info.name))),
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
            "the CPU runtime did not vectorise kernel `{}`, so its subgroup operations would \
                 give wrong values. An irreducible loop, or a loop with no exit, causes this",
            info.name
        );
        kernels.push(built.measure(info)?);
    }
    let header = binary::Header { runtime: runtime.identity.clone(), flags: flags.into(), kernels };
    Ok(Compiled { binary: binary::wrap(&header, &built.binary()?)?, log })
}

fn load(binary: &[u8]) -> Result<Box<dyn Program>> {
    let (header, code) = binary::unwrap(binary)?;
    let runtime = Runtime::get()?;
    ensure!(
        header.runtime == runtime.identity,
        ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
        "the binary was made by CPU runtime {}, and this is {}",
        header.runtime,
        runtime.identity
    );
    let built =
        Built::from_binary(runtime, code, &opencl_options(&header.flags)).map_err(|error| {
            Error { code: level_zero_sys::ZE_RESULT_ERROR_INVALID_NATIVE_BINARY, ..error }
        })?;
    Ok(Box::new(CpuProgram::new(built, header)?))
}
