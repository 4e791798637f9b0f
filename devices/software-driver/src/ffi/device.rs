//! The driver, its devices and their properties, and contexts.

use super::*;
use crate::context::Context;
use crate::device::*;
use crate::handles;

const INTEL: u32 = 0x8086;

const EXTENSIONS: &[&str] = &[
    "ZE_extension_device_ip_version",
    "ZE_extension_external_memmap_sysmem",
    "ZE_extension_float_atomics",
    "ZE_extension_kernel_max_group_size_properties",
    "ZE_experimental_immediate_command_list_append",
    "ZE_experimental_relaxed_allocation_limits",
];

fn driver() -> ze_driver_handle_t {
    static DRIVER: [u64; 8] = [0; 8];
    DRIVER.as_ptr().cast_mut().cast()
}

fn check_driver(handle: ze_driver_handle_t) -> Result<()> {
    ensure!(
        handle == driver(),
        ZE_RESULT_ERROR_INVALID_NULL_HANDLE,
        "{handle:p} is not the driver"
    );
    Ok(())
}

/// `text`, padded with zeros.
fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}

fn c_name<const N: usize>(text: &str) -> [c_char; N] {
    padded(text).map(|byte| byte as c_char)
}

pub fn zeInit(flags: ze_init_flags_t) -> Result<()> {
    ensure!(flags != ZE_INIT_FLAG_VPU_ONLY, ZE_RESULT_ERROR_UNINITIALIZED, "there is no VPU here");
    Ok(())
}

pub unsafe fn zeInitDrivers(
    count: *mut u32,
    drivers: *mut ze_driver_handle_t,
    wanted: *mut ze_init_driver_type_desc_t,
) -> Result<()> {
    let wants_gpu = unsafe { read(wanted) }?.flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU != 0;
    unsafe { enumerate(count, drivers, wants_gpu.then(driver).as_slice()) }
}

pub unsafe fn zeDriverGet(count: *mut u32, drivers: *mut ze_driver_handle_t) -> Result<()> {
    unsafe { enumerate(count, drivers, &[driver()]) }
}

pub unsafe fn zeDriverGetApiVersion(
    driver: ze_driver_handle_t,
    version: *mut ze_api_version_t,
) -> Result<()> {
    check_driver(driver)?;
    unsafe { write(version, ZE_API_VERSION_1_10) }
}

pub unsafe fn zeDriverGetProperties(
    driver: ze_driver_handle_t,
    properties: *mut ze_driver_properties_t,
) -> Result<()> {
    check_driver(driver)?;
    let properties = unsafe { edit(properties) }?;
    properties.uuid.id = padded("ptxe software");
    let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse().unwrap_or(0));
    properties.driverVersion =
        parts.zip([24, 16, 0]).map(|(part, shift): (u32, u32)| part << shift).sum();
    Ok(())
}

pub unsafe fn zeDriverGetExtensionProperties(
    driver: ze_driver_handle_t,
    count: *mut u32,
    properties: *mut ze_driver_extension_properties_t,
) -> Result<()> {
    check_driver(driver)?;
    let describe = |name: &&str| ze_driver_extension_properties_t {
        name: c_name(name),
        version: make_version(1, 0),
    };
    unsafe { enumerate(count, properties, &EXTENSIONS.iter().map(describe).collect::<Vec<_>>()) }
}

pub unsafe fn zeDriverGetExtensionFunctionAddress(
    _: ze_driver_handle_t,
    name: *const c_char,
    _: *mut *mut c_void,
) -> Result<()> {
    Err(error!(ZE_RESULT_ERROR_INVALID_ARGUMENT, "there is no function `{}`", unsafe {
        text(name)
    }?))
}

pub unsafe fn zeDeviceGet(
    driver: ze_driver_handle_t,
    count: *mut u32,
    devices: *mut ze_device_handle_t,
) -> Result<()> {
    check_driver(driver)?;
    unsafe { enumerate(count, devices, &DEVICES.iter().map(Device::handle).collect::<Vec<_>>()) }
}

pub unsafe fn zeDeviceGetSubDevices(
    device: ze_device_handle_t,
    count: *mut u32,
    devices: *mut ze_device_handle_t,
) -> Result<()> {
    Device::get(device)?;
    unsafe { enumerate(count, devices, &[]) }
}

pub unsafe fn zeDeviceGetProperties(
    device: ze_device_handle_t,
    properties: *mut ze_device_properties_t,
) -> Result<()> {
    let device = Device::get(device)?;
    let properties = unsafe { edit(properties) }?;
    *properties = ze_device_properties_t {
        type_: if device.is_gpu { ZE_DEVICE_TYPE_GPU } else { ZE_DEVICE_TYPE_CPU },
        vendorId: INTEL,
        deviceId: device.pci_device_id,
        flags: 0,
        subdeviceId: 0,
        coreClockRate: device.clock_mhz,
        maxMemAllocSize: device.max_allocation,
        maxHardwareContexts: 65536,
        maxCommandQueuePriority: 0,
        numThreadsPerEU: device.threads_per_eu,
        physicalEUSimdWidth: device.simd_width,
        numEUsPerSubslice: device.eus_per_subslice,
        numSubslicesPerSlice: device.subslices_per_slice,
        numSlices: device.slices,
        timerResolution: match properties.stype {
            ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 => 1_000_000_000 / NANOSECONDS_PER_TICK,
            _ => NANOSECONDS_PER_TICK,
        },
        timestampValidBits: GLOBAL_TIMESTAMP_BITS,
        kernelTimestampValidBits: KERNEL_TIMESTAMP_BITS,
        uuid: ze_device_uuid_t { id: padded(&format!("ptxe {}", device.name)) },
        name: c_name(device.name),
        ..*properties
    };
    let stype = ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT;
    if let Some(version) =
        unsafe { extension::<ze_device_ip_version_ext_t>(properties.pNext, stype) }
    {
        unsafe { (*version).ipVersion = device.ip_version };
    }
    Ok(())
}

pub unsafe fn zeDeviceGetComputeProperties(
    device: ze_device_handle_t,
    properties: *mut ze_device_compute_properties_t,
) -> Result<()> {
    let device = Device::get(device)?;
    let properties = unsafe { edit(properties) }?;
    *properties = ze_device_compute_properties_t {
        maxTotalGroupSize: device.max_group_size,
        maxGroupSizeX: device.max_group_size,
        maxGroupSizeY: device.max_group_size,
        maxGroupSizeZ: device.max_group_size,
        maxGroupCountX: u32::MAX,
        maxGroupCountY: u32::MAX,
        maxGroupCountZ: u32::MAX,
        maxSharedLocalMemory: device.max_shared_memory,
        numSubGroupSizes: device.subgroup_sizes.len() as u32,
        subGroupSizes: std::array::from_fn(|index| {
            device.subgroup_sizes.get(index).copied().unwrap_or(0)
        }),
        ..*properties
    };
    Ok(())
}

pub unsafe fn zeDeviceGetModuleProperties(
    device: ze_device_handle_t,
    properties: *mut ze_device_module_properties_t,
) -> Result<()> {
    const FLOATS: u32 = ZE_DEVICE_FP_FLAG_DENORM
        | ZE_DEVICE_FP_FLAG_INF_NAN
        | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST
        | ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO
        | ZE_DEVICE_FP_FLAG_ROUND_TO_INF
        | ZE_DEVICE_FP_FLAG_FMA;
    const ATOMICS: u32 = ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_LOAD_STORE
        | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD
        | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE
        | ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD;
    let device = Device::get(device)?;
    let properties = unsafe { edit(properties) }?;
    let with_fp64 = |flags: u32| if device.has_fp64 { flags } else { 0 };
    *properties = ze_device_module_properties_t {
        spirvVersionSupported: make_version(1, 4),
        flags: ZE_DEVICE_MODULE_FLAG_FP16
            | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS
            | with_fp64(ZE_DEVICE_MODULE_FLAG_FP64),
        fp16flags: FLOATS,
        fp32flags: FLOATS | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT,
        fp64flags: with_fp64(FLOATS),
        maxArgumentsSize: MAX_ARGUMENT_BYTES as u32,
        printfBufferSize: 1 << 20,
        nativeKernelSupported: ze_native_kernel_uuid_t { id: padded(device.name) },
        ..*properties
    };
    let stype = ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES;
    if let Some(atomics) =
        unsafe { extension::<ze_float_atomic_ext_properties_t>(properties.pNext, stype) }
    {
        let atomics = unsafe { &mut *atomics };
        (atomics.fp16Flags, atomics.fp32Flags, atomics.fp64Flags) =
            (0, ATOMICS, with_fp64(ATOMICS));
    }
    Ok(())
}

pub unsafe fn zeDeviceGetCommandQueueGroupProperties(
    device: ze_device_handle_t,
    count: *mut u32,
    groups: *mut ze_command_queue_group_properties_t,
) -> Result<()> {
    Device::get(device)?;
    let fill = |group: &mut ze_command_queue_group_properties_t| {
        group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE
            | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY
            | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
        group.maxMemoryFillPatternSize = MAX_FILL_PATTERN;
        group.numQueues = 1;
    };
    unsafe { enumerate_one(count, groups, fill) }
}

pub unsafe fn zeDeviceGetMemoryProperties(
    device: ze_device_handle_t,
    count: *mut u32,
    memories: *mut ze_device_memory_properties_t,
) -> Result<()> {
    let device = Device::get(device)?;
    let fill = |memory: &mut ze_device_memory_properties_t| {
        // Level Zero reads a clock rate and bus width of 0 as unknown.
        (memory.flags, memory.maxClockRate, memory.maxBusWidth) = (0, 0, 0);
        memory.totalSize = device.total_memory;
        memory.name = c_name("host memory");
    };
    unsafe { enumerate_one(count, memories, fill) }
}

pub unsafe fn zeDeviceGetMemoryAccessProperties(
    device: ze_device_handle_t,
    properties: *mut ze_device_memory_access_properties_t,
) -> Result<()> {
    const ACCESS: u32 = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    let lacks_atomics = Device::get(device)?.habits.lacks_host_atomics;
    let properties = unsafe { edit(properties) }?;
    *properties = ze_device_memory_access_properties_t {
        hostAllocCapabilities: if lacks_atomics { ZE_MEMORY_ACCESS_CAP_FLAG_RW } else { ACCESS },
        deviceAllocCapabilities: ACCESS,
        sharedSingleDeviceAllocCapabilities: ACCESS,
        sharedCrossDeviceAllocCapabilities: 0,
        sharedSystemAllocCapabilities: 0,
        ..*properties
    };
    Ok(())
}

pub unsafe fn zeDeviceGetCacheProperties(
    device: ze_device_handle_t,
    count: *mut u32,
    caches: *mut ze_device_cache_properties_t,
) -> Result<()> {
    Device::get(device)?;
    // Every software device runs in the host's caches.
    let size = unsafe { libc::sysconf(libc::_SC_LEVEL2_CACHE_SIZE) }.max(0) as usize;
    unsafe { enumerate_one(count, caches, |cache| (cache.flags, cache.cacheSize) = (0, size)) }
}

pub unsafe fn zeDeviceCanAccessPeer(
    device: ze_device_handle_t,
    peer: ze_device_handle_t,
    answer: *mut ze_bool_t,
) -> Result<()> {
    let is_same = Device::get(device)?.index == Device::get(peer)?.index;
    unsafe { write(answer, is_same.into()) }
}

pub fn zeDeviceGetStatus(device: ze_device_handle_t) -> Result<()> {
    Device::get(device).map(drop)
}

pub unsafe fn zeDeviceGetGlobalTimestamps(
    device: ze_device_handle_t,
    host: *mut u64,
    ticks: *mut u64,
) -> Result<()> {
    Device::get(device)?;
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    unsafe {
        libc::clock_gettime(libc::CLOCK_MONOTONIC_RAW, &mut now);
        write(host, now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64)?;
        write(ticks, timestamp(GLOBAL_TIMESTAMP_BITS))
    }
}

pub fn zeDevicePciGetPropertiesExt(
    device: ze_device_handle_t,
    _: *mut ze_pci_ext_properties_t,
) -> Result<()> {
    Err(error!(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "{} is on no bus", Device::get(device)?.name))
}

pub unsafe fn zeContextCreate(
    driver: ze_driver_handle_t,
    description: *const ze_context_desc_t,
    context: *mut ze_context_handle_t,
) -> Result<()> {
    check_driver(driver)?;
    unsafe { descriptor(description, ZE_STRUCTURE_TYPE_CONTEXT_DESC) }?;
    unsafe { write_with(context, || Ok(handles::insert(Context::new()))) }
}

pub fn zeContextDestroy(context: ze_context_handle_t) -> Result<()> {
    handles::destroy::<Context>(context, |context| Some(&context.uses)).map(drop)
}

pub fn zeContextGetStatus(context: ze_context_handle_t) -> Result<()> {
    handles::get::<Context>(context)?.status()
}
