//! A driver's devices and their properties.

use std::ffi::c_char;
use std::ptr::null_mut;
use std::sync::Arc;

use level_zero_sys::*;
use serde::Serialize;

use super::{Driver, Handle, enumerate};
use crate::error::{Result, error};

const INTEL: u32 = 0x8086;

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
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub max_shared_bytes: u32,
    pub memory_bytes: u64,
    pub memory_clock_mhz: u32,
    pub memory_bus_bits: u32,
    pub cache_bytes: u64,
    /// The host may touch shared allocations while kernels run.
    pub has_concurrent_shared_access: bool,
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
    pub properties: Properties,
}

impl Driver {
    /// The driver's Intel GPUs and, if `with_cpus`, all its other devices.
    pub fn devices(&'static self, with_cpus: bool) -> Result<Vec<Arc<Device>>> {
        let handles = enumerate(null_mut(), |count, all| {
            call!(self, zeDeviceGet(self.handle.0, count, all))
        })?;
        let mut devices = Vec::new();
        for handle in handles {
            let mut ip =
                tagged!(ze_device_ip_version_ext_t, ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT);
            // With this tag, the timer's resolution is in ticks per second.
            let mut general = tagged!(
                ze_device_properties_t,
                ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2,
                pNext: (&raw mut ip).cast(),
            );
            call!(self, zeDeviceGetProperties(handle, &mut general))?;
            if with_cpus || (general.type_ == ZE_DEVICE_TYPE_GPU && general.vendorId == INTEL) {
                devices.push(Arc::new(self.describe(handle, &general, ip.ipVersion)?));
            }
        }
        Ok(devices)
    }

    fn describe(
        &'static self,
        handle: ze_device_handle_t,
        general: &ze_device_properties_t,
        ip: u32,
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
        let properties = Properties {
            model: text(&general.name),
            uuid: general.uuid.id,
            pci_address: pci.ok().map(|pci| [pci.domain, pci.bus, pci.device, pci.function]),
            pci_device_id: general.deviceId,
            ip_version: [ip >> 22, (ip >> 14) & 0xff, ip & 0x3f],
            driver_version: driver.driverVersion,
            is_integrated: general.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED != 0,
            has_ecc: general.flags & ZE_DEVICE_PROPERTY_FLAG_ECC != 0,
            // Under `NEO_FP64_EMULATION=1` the driver claims it for any GPU.
            has_fp64: module.flags & ZE_DEVICE_MODULE_FLAG_FP64 != 0
                && module.fp64flags & ZE_DEVICE_FP_FLAG_SOFT_FLOAT == 0,
            cores: (general.numSlices * general.numSubslicesPerSlice).max(1),
            threads_per_core: (general.numEUsPerSubslice
                * general.numThreadsPerEU
                * widest_subgroup)
                .max(compute.maxTotalGroupSize),
            clock_mhz: general.coreClockRate,
            max_block_threads: compute.maxTotalGroupSize,
            max_block: [compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ],
            max_grid: [compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ],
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
            properties,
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
    /// The time between two readings of the device's timer, which wraps. Negative if `end` is the
    /// earlier one.
    pub fn seconds_between(&self, start: u64, end: u64) -> f64 {
        let unused_bits = 64 - self.timer_bits.clamp(1, 64);
        let ticks = (end.wrapping_sub(start) << unused_bits) as i64 >> unused_bits;
        ticks as f64 / self.timer_ticks_per_second as f64
    }
}

fn text(field: &[c_char]) -> String {
    let bytes: Vec<_> =
        field.iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
