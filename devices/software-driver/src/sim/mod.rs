//! The devices `sim:bmg` and `sim:dg2`: IGC's machine code on the simulator.

mod alignment;
mod memory;
mod program;
mod settings;

use ptxe_igc::{Igc, Job};
use xe_sim::Platform;

use self::program::SimProgram;
pub use self::program::has_deadlocked;
pub use self::settings::{LaunchReport, Settings, configure, take_reports};
use crate::backend::{Allocate, Backend, Compiled, DeviceInfo, Habits, Program};
use crate::error::{Result, error};
use crate::memory::PAGE_SIZE;
use crate::module::{IGC_OPTIONS, each_flag};
use crate::signatures;

struct Sim {
    platform: Platform,
    info: DeviceInfo,
}

pub(crate) fn devices() -> Vec<Box<dyn Backend>> {
    let device = |platform| Box::new(Sim { platform, info: describe(platform) }) as _;
    vec![device(Platform::Bmg), device(Platform::Dg2)]
}

/// The Arc B580 and the Arc A770.
fn describe(platform: Platform) -> DeviceInfo {
    const CORES_PER_SLICE: u32 = 4;
    let ip_version =
        |architecture: u32, release: u32, revision| architecture << 22 | release << 14 | revision;
    let bmg = DeviceInfo {
        name: "sim:bmg",
        is_gpu: true,
        pci_device_id: 0xe20b,
        ip_version: ip_version(20, 1, 0),
        clock_mhz: platform.clock_mhz(),
        slices: platform.cores() / CORES_PER_SLICE,
        subslices_per_slice: CORES_PER_SLICE,
        eus_per_subslice: platform.eus_per_core(),
        threads_per_eu: Platform::THREADS_PER_EU,
        simd_width: 16,
        subgroup_sizes: &[16, 32],
        max_group_size: Platform::MAX_GROUP_SIZE,
        max_shared_memory: platform.max_shared_memory(),
        total_memory: 12 << 30,
        max_allocation: 12 << 30,
        has_fp64: true,
        habits: Habits { converts_events: true, ..Habits::default() },
    };
    match platform {
        Platform::Bmg => bmg,
        Platform::Dg2 => DeviceInfo {
            name: "sim:dg2",
            pci_device_id: 0x56a0,
            ip_version: ip_version(12, 55, 8),
            simd_width: 8,
            subgroup_sizes: &[8, 16, 32],
            total_memory: 16 << 30,
            max_allocation: (4 << 30) - 2 * PAGE_SIZE as u64,
            has_fp64: false,
            habits: Habits {
                converts_events: false,
                copies_on_host: true,
                cuts_region_offsets: true,
                suggests_one_group: true,
                lacks_host_atomics: true,
            },
            ..bmg
        },
    }
}

impl Backend for Sim {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compile(&self, module: &[u8], flags: &str) -> Result<Compiled> {
        signatures::entry_points(module)?;
        let wanted = settings::variable("PTXE_IGC");
        let igc = Igc::select(wanted.as_deref())
            .map_err(|cause| error!(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, "{cause}"))?;
        // On bmg, Intel's driver has IGC read its switches before any module's flags arrive.
        let is_heeded =
            |flag: &&str| self.platform != Platform::Bmg || !flag.starts_with(IGC_OPTIONS);
        let flags = each_flag(flags).filter(is_heeded).collect::<Vec<_>>().join(" ");
        let binary = igc
            .compile(&Job::exactly(module, self.platform.name(), &flags, &[]))
            .map_err(|cause| match cause {
                ptxe_igc::Error::Start { .. } => {
                    error!(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE, "{cause}")
                }
                _ => error!(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "{cause}"),
            })?;
        Ok(Compiled { binary, log: String::new() })
    }

    fn load(&self, binary: &[u8], allocate: &mut Allocate) -> Result<Box<dyn Program>> {
        Ok(Box::new(SimProgram::load(self.platform, binary, allocate)?))
    }
}
