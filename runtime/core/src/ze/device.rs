//! A driver's devices and their properties.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use level_zero_sys::*;
use parking_lot::Mutex;
use serde::Serialize;

use super::{Driver, Handle, enumerate};
use crate::error::{Error, ErrorKind, Result, error};

const INTEL: u32 = 0x8086;
/// Asking costs a system call for each of the GPU's engines.
const TIME_BETWEEN_CHECKS: Duration = Duration::from_millis(50);

/// What a device says of itself.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Properties {
    pub model: String,
    pub uuid: [u8; 16],
    /// Domain, bus, device and function, if the device is on PCI.
    pub pci_address: Option<[u32; 4]>,
    pub pci_device_id: u32,
    /// Architecture, release and revision. All zero if the device has none.
    pub ip_version: [u32; 3],
    pub driver_version: u32,
    pub is_integrated: bool,
    pub has_ecc: bool,
    pub has_fp64: bool,
    /// Xe cores, or CPU cores.
    pub cores: u32,
    /// The most PTX threads that one core holds at a time.
    pub threads_per_core: u32,
    pub clock_mhz: u32,
    pub max_block_threads: u32,
    /// These two are no more than PTX allows, and so compiled code relies on them.
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub max_shared_bytes: u32,
    pub memory_bytes: u64,
    pub memory_clock_mhz: u32,
    pub memory_bus_bits: u32,
    pub cache_bytes: u64,
    /// The driver moves shared allocations page by page, even while kernels run.
    pub has_concurrent_shared_access: bool,
    /// Atomics on host memory are atomic for the host too.
    pub has_host_memory_atomics: bool,
    pub has_cooperative_launch: bool,
}

pub(crate) struct Device {
    pub(super) driver: &'static Driver,
    pub(super) handle: Handle<_ze_device_handle_t>,
    /// The queue group that runs kernels.
    pub(super) queue_group: u32,
    /// Larger allocations need the relaxed-limits descriptor.
    pub(super) usual_max_allocation: u64,
    pub(super) timer_ticks_per_second: u64,
    pub(super) timer_bits: u32,
    pub hardware_threads_per_core: u32,
    /// It has memory of its own, behind a bus.
    pub is_discrete: bool,
    /// Kernels have atomics on the host memory that the driver allocates.
    pub has_atomics_on_host: bool,
    pub properties: Properties,
    last_check: Mutex<Instant>,
    /// Why it is lost, once [`status`](Self::status) has found that.
    pub loss: OnceLock<Error>,
    /// What stands in for it once it is lost.
    pub(super) successor: Mutex<Option<Arc<Device>>>,
}

impl Driver {
    /// The driver's Intel GPUs and, if `with_cpus`, all its other devices.
    pub fn devices(&'static self, with_cpus: bool) -> Result<Vec<Arc<Device>>> {
        let handles = enumerate(null_mut(), |count, all| {
            call!(self, zeDeviceGet(self.handle.0, count, all))
        })?;
        let mut devices = Vec::new();
        for handle in handles {
            let mut engines = tagged!(ze_eu_count_ext_t, ZE_STRUCTURE_TYPE_EU_COUNT_EXT);
            let mut ip = tagged!(
                ze_device_ip_version_ext_t,
                ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT,
                pNext: (&raw mut engines).cast(),
            );
            // With this tag, the timer's resolution is in ticks per second.
            let mut general = tagged!(
                ze_device_properties_t,
                ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2,
                pNext: (&raw mut ip).cast(),
            );
            call!(self, zeDeviceGetProperties(handle, &mut general))?;
            if with_cpus || (general.type_ == ZE_DEVICE_TYPE_GPU && general.vendorId == INTEL) {
                let device = self.describe(handle, &general, ip.ipVersion, engines.numTotalEUs)?;
                devices.push(Arc::new(device));
            }
        }
        Ok(devices)
    }

    fn describe(
        &'static self,
        handle: ze_device_handle_t,
        general: &ze_device_properties_t,
        ip: u32,
        vector_engines: u32,
    ) -> Result<Device> {
        let mut driver = tagged!(ze_driver_properties_t, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
        call!(self, zeDriverGetProperties(self.handle.0, &mut driver))?;
        let mut compute =
            tagged!(ze_device_compute_properties_t, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
        call!(self, zeDeviceGetComputeProperties(handle, &mut compute))?;
        let mut module =
            tagged!(ze_device_module_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
        call!(self, zeDeviceGetModuleProperties(handle, &mut module))?;
        let mut access = tagged!(
            ze_device_memory_access_properties_t,
            ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES
        );
        call!(self, zeDeviceGetMemoryAccessProperties(handle, &mut access))?;
        let mut pci = tagged!(ze_pci_ext_properties_t, ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
        let pci = call!(self, zeDevicePciGetPropertiesExt(handle, &mut pci)).map(|()| pci.address);
        let memories = enumerate(
            tagged!(ze_device_memory_properties_t, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES),
            |count, all| call!(self, zeDeviceGetMemoryProperties(handle, count, all)),
        )?;
        let caches = enumerate(
            tagged!(ze_device_cache_properties_t, ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES),
            |count, all| call!(self, zeDeviceGetCacheProperties(handle, count, all)),
        )?;
        let (queue_group, has_cooperative_launch) = self.compute_queue_group(handle)?;
        let widest_subgroup = compute.subGroupSizes.into_iter().max().unwrap_or(0);
        // The slices of a cut-down GPU differ, and the driver gives the size of the largest.
        let cores = (vector_engines.checked_div(general.numEUsPerSubslice).filter(|it| *it > 0))
            .unwrap_or((general.numSlices * general.numSubslicesPerSlice).max(1));
        let hardware_threads_per_core = general.numEUsPerSubslice * general.numThreadsPerEU;
        let properties = Properties {
            model: text(&general.name),
            uuid: general.uuid.id,
            pci_address: pci.ok().map(|pci| [pci.domain, pci.bus, pci.device, pci.function]),
            pci_device_id: general.deviceId,
            ip_version: match (ip, general.deviceId) {
                // Intel's driver 22.43 tells none. These are the ids of its Arc cards.
                (0, 0x4f80..=0x4f88 | 0x5690..=0x56c2) => [12, 55, 0],
                _ => [ip >> 22, (ip >> 14) & 0xff, ip & 0x3f],
            },
            driver_version: driver.driverVersion,
            is_integrated: general.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED != 0,
            has_ecc: general.flags & ZE_DEVICE_PROPERTY_FLAG_ECC != 0,
            // Under `NEO_FP64_EMULATION=1` the driver claims it for any GPU.
            has_fp64: module.flags & ZE_DEVICE_MODULE_FLAG_FP64 != 0
                && module.fp64flags & ZE_DEVICE_FP_FLAG_SOFT_FLOAT == 0,
            cores,
            threads_per_core: (hardware_threads_per_core * widest_subgroup)
                .max(compute.maxTotalGroupSize),
            clock_mhz: general.coreClockRate,
            max_block_threads: compute.maxTotalGroupSize,
            max_block: [
                compute.maxGroupSizeX,
                compute.maxGroupSizeY,
                compute.maxGroupSizeZ.min(64),
            ],
            max_grid: [
                compute.maxGroupCountX.min(i32::MAX as u32),
                compute.maxGroupCountY.min(65535),
                compute.maxGroupCountZ.min(65535),
            ],
            max_shared_bytes: compute.maxSharedLocalMemory,
            memory_bytes: memories.iter().map(|memory| memory.totalSize).sum(),
            memory_clock_mhz: memories.first().map_or(0, |memory| memory.maxClockRate),
            memory_bus_bits: memories.first().map_or(0, |memory| memory.maxBusWidth),
            cache_bytes: caches.iter().map(|cache| cache.cacheSize as u64).max().unwrap_or(0),
            has_concurrent_shared_access: access.sharedSingleDeviceAllocCapabilities
                & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT
                != 0,
            has_host_memory_atomics: access.hostAllocCapabilities
                & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT_ATOMIC
                != 0,
            has_cooperative_launch,
        };
        Ok(Device {
            driver: self,
            handle: Handle(handle),
            queue_group,
            usual_max_allocation: general.maxMemAllocSize,
            timer_ticks_per_second: general.timerResolution,
            timer_bits: general.timestampValidBits,
            hardware_threads_per_core,
            is_discrete: general.type_ == ZE_DEVICE_TYPE_GPU && !properties.is_integrated,
            has_atomics_on_host: access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC
                != 0,
            properties,
            last_check: Mutex::new(Instant::now()),
            loss: OnceLock::new(),
            successor: Mutex::default(),
        })
    }

    /// The group that runs kernels, and whether it runs cooperative ones too.
    fn compute_queue_group(&self, device: ze_device_handle_t) -> Result<(u32, bool)> {
        let groups = enumerate(
            tagged!(
                ze_command_queue_group_properties_t,
                ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES
            ),
            |count, all| call!(self, zeDeviceGetCommandQueueGroupProperties(device, count, all)),
        )?;
        let first_with = |flags| groups.iter().position(|group| group.flags & flags == flags);
        let compute = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        let cooperative =
            first_with(compute | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS);
        let group = cooperative.or_else(|| first_with(compute));
        let group = group.ok_or_else(|| error!(NoDevice, "the device has no compute queue"))?;
        Ok((group as u32, cooperative.is_some()))
    }
}

impl Device {
    /// Fails if the device is lost.
    pub fn status(&self) -> Result<()> {
        // Intel's driver spends about every tenth check on page faults, and then reports no loss.
        (0..2).try_for_each(|_| match call!(self.driver, zeDeviceGetStatus(self.handle.0)) {
            Err(error) if error.kind() == ErrorKind::DeviceFault => {
                Err(self.loss.get_or_init(|| error).clone())
            }
            _ => Ok(()),
        })
    }

    /// For a host that polls: Intel's driver notices a fault only within a long wait.
    pub(super) fn check_now_and_then(&self) -> Result<()> {
        match self.last_check.try_lock() {
            Some(mut last) if last.elapsed() >= TIME_BETWEEN_CHECKS => *last = Instant::now(),
            _ => return Ok(()),
        }
        self.status()
    }

    /// Whether its driver is Intel's, and older than the release whose third number this is.
    pub fn has_driver_before_build(&self, build: u32) -> bool {
        const FIRST: u32 = 0x0103_0000;
        (FIRST..FIRST + build).contains(&self.properties.driver_version)
    }

    /// Whether an immediate list can run a recorded one. That came later than in-order lists.
    pub fn can_replay(&self) -> bool {
        self.driver.has_in_order_lists
    }

    /// The time between two readings of the device's timer, which wraps. Negative if `end` is the
    /// earlier one.
    pub fn seconds_between(&self, start: u64, end: u64) -> f64 {
        let unused_bits = 64 - self.timer_bits.clamp(1, 64);
        let ticks = (end.wrapping_sub(start) << unused_bits) as i64 >> unused_bits;
        ptxe_host::enter(|| ticks as f64 / self.timer_ticks_per_second as f64)
    }
}

fn text(field: &[c_char]) -> String {
    let bytes: Vec<_> =
        field.iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
