//! Initialisation, devices and their primary contexts.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cuda_abi::{DeviceDescription, Hardware};
use ptxe_runtime::compiler::{Feature, Prefer};

use crate::calls::attributes;
use crate::objects::context::{self, CONTEXTS};
use crate::objects::device;
use crate::objects::library;
use crate::prelude::*;

pub fn cuInit(flags: u32) -> Result {
    ptxe_runtime::log_to_stderr();
    ensure(flags == 0)?;
    if ptxe_host::fork::is_child() {
        return fail(CUDA_ERROR_NOT_INITIALIZED);
    }
    device::initialize(attributes::all_values)
}

pub fn cuDeviceGetCount(count: Out<i32>) -> Result {
    count.set(device::all().len() as i32)
}

pub fn cuDeviceGet(device: Out<CUdevice>, ordinal: i32) -> Result {
    device.set(device::get(ordinal)?.ordinal)
}

pub fn cuDeviceGetName(name: Out<c_char>, room: i32, device: CUdevice) -> Result {
    name.set_text(&device::name_of(device::get(device)?.properties()), room.max(0) as usize)
        .map(drop)
}

pub fn describe(index: u32, description: &mut MaybeUninit<DeviceDescription>) -> Result {
    ptxe_runtime::log_to_stderr();
    let core = device::installed()?.get(index as usize).ok_or(Error(CUDA_ERROR_INVALID_DEVICE))?;
    let (properties, mut name) = (core.properties(), [0; 96]);
    name.iter_mut()
        .zip(device::name_of(properties).bytes().take(95))
        .for_each(|(to, from)| *to = from);
    // A forked child cannot take the locks of its parent's contexts.
    let visible = device::all().iter().filter(|_| !ptxe_host::fork::is_child());
    let mut contexts = visible
        .filter(|it| it.core.name() == core.name())
        .flat_map(|it| context::all_on(it.ordinal));
    let used_bytes = contexts.next().map_or(0, |context| context.core.allocated_bytes());
    description.write(DeviceDescription {
        name,
        uuid: properties.uuid,
        pci_address: properties.pci_address.unwrap_or_default(),
        pci_device_id: properties.pci_device_id,
        compute_capability: device::capability(),
        clock_mhz: properties.clock_mhz,
        memory_clock_mhz: properties.memory_clock_mhz,
        memory_bus_bits: properties.memory_bus_bits,
        total_bytes: properties.memory_bytes,
        used_bytes: used_bytes.min(properties.memory_bytes),
    });
    Ok(())
}

pub fn describe_hardware(hardware: &mut MaybeUninit<Hardware>) -> Result {
    let context = context::current()?;
    let device = context.core.device();
    let config = device.config()?;
    let has = |feature| config.target().has(feature);
    let takes_visa = has(Feature::Visa) && config.prefer != Some(Prefer::Spirv);
    let widths = [(Feature::Dpas16, 16), (Feature::Dpas8, 8)];
    hardware.write(Hardware {
        cores: device.properties().cores,
        dpas_width: widths.iter().find(|it| takes_visa && has(it.0)).map_or(0, |it| it.1),
        has_large_register_file: has(Feature::LargeRegisterFile),
        is_cpu: device.target() == "cpu",
    });
    Ok(())
}

pub fn cuDeviceGetUuid_v2(uuid: Out<CUuuid>, device: CUdevice) -> Result {
    uuid.set(CUuuid { bytes: device::get(device)?.properties().uuid.map(|byte| byte as c_char) })
}

pub fn cuDeviceTotalMem_v2(bytes: Out<usize>, device: CUdevice) -> Result {
    bytes.set(device::get(device)?.properties().memory_bytes as usize)
}

pub fn cuDeviceComputeCapability(major: Out<i32>, minor: Out<i32>, device: CUdevice) -> Result {
    device::get(device)?;
    major.set(device::capability()[0])?;
    minor.set(device::capability()[1])
}

pub fn cuDeviceGetPCIBusId(id: Out<c_char>, room: i32, device: CUdevice) -> Result {
    let [domain, bus, device, function] =
        device::get(device)?.properties().pci_address.unwrap_or_default();
    id.set_text(&format!("{domain:04X}:{bus:02X}:{device:02X}.{function:X}"), room.max(0) as usize)
        .map(drop)
}

pub fn cuDeviceGetByPCIBusId(found: Out<CUdevice>, id: Text) -> Result {
    let id = id.get()?;
    let parts =
        id.split([':', '.']).map(|part| u32::from_str_radix(part, 16).map_err(|_| INVALID_VALUE));
    let address = match (&parts.collect::<Result<Vec<_>>>()?[..], id.contains('.')) {
        (&[domain, bus, device, function], true) => [domain, bus, device, function],
        (&[bus, device, function], true) => [0, bus, device, function],
        (&[domain, bus, device], false) => [domain, bus, device, 0],
        _ => return Err(INVALID_VALUE),
    };
    let device = device::all()
        .iter()
        .find(|one| one.properties().pci_address.unwrap_or_default() == address);
    found.set(device.ok_or(Error(CUDA_ERROR_INVALID_DEVICE))?.ordinal)
}

/// Copies between devices go through the host, and kernels reach only their own device.
pub fn cuDeviceCanAccessPeer(can_access: Out<i32>, device: CUdevice, peer: CUdevice) -> Result {
    device::get(device)?;
    device::get(peer)?;
    can_access.set(0)
}

pub fn cuDeviceGetP2PAttribute(
    value: Out<i32>,
    _attribute: CUdevice_P2PAttribute,
    device: CUdevice,
    peer: CUdevice,
) -> Result {
    if device == peer {
        fail(CUDA_ERROR_INVALID_DEVICE)
    } else {
        cuDeviceCanAccessPeer(value, device, peer)
    }
}

pub fn cuDeviceGetExecAffinitySupport(
    is_supported: Out<i32>,
    _kind: CUexecAffinityType,
    device: CUdevice,
) -> Result {
    device::get(device)?;
    is_supported.set(0)
}

pub fn cuDevicePrimaryCtxRetain(context: Out<CUcontext>, device: CUdevice) -> Result {
    let device = device::get(device)?;
    context.set_with(|| {
        let mut primary = device.primary.lock();
        let context = context::activate(device, &primary)?;
        primary.retains += 1;
        Ok(context.handle.raw())
    })
}

pub fn cuDevicePrimaryCtxRelease_v2(device: CUdevice) -> Result {
    let device = device::get(device)?;
    let mut primary = device.primary.lock();
    primary.retains = primary.retains.checked_sub(1).ok_or(Error(CUDA_ERROR_INVALID_CONTEXT))?;
    if primary.retains == 0 {
        context::deactivate(device);
    }
    Ok(())
}

pub fn cuDevicePrimaryCtxReset_v2(device: CUdevice) -> Result {
    let device = device::get(device)?;
    let mut primary = device.primary.lock();
    primary.flags = 0;
    context::deactivate(device);
    library::after_reset();
    Ok(())
}

pub fn cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: u32) -> Result {
    let device = device::get(device)?;
    context::check_flags(flags)?;
    let mut primary = device.primary.lock();
    primary.flags = flags;
    if let Ok(context) = CONTEXTS.get(device.primary_handle) {
        *context.flags.lock() = flags;
    }
    Ok(())
}

pub fn cuDevicePrimaryCtxGetState(
    device: CUdevice,
    flags: Out<u32>,
    is_active: Out<i32>,
) -> Result {
    let device = device::get(device)?;
    flags.set(device.primary.lock().flags)?;
    is_active.set(CONTEXTS.get(device.primary_handle).is_ok().into())
}
