//! Initialisation, devices and their primary contexts.

use std::ffi::c_char;
use std::sync::OnceLock;

use ptxe_runtime::{Properties, Settings};

use crate::context::{self, CONTEXTS, Context};

use crate::prelude::*;
use crate::process;

pub const COMPUTE_CAPABILITY: [i32; 2] = [8, 0];

static DEVICES: OnceLock<Result<Vec<Device>>> = OnceLock::new();

pub struct Device {
    pub ordinal: CUdevice,
    pub core: ptxe_runtime::Device,
    /// The same through every reset.
    primary_handle: Handle,
    primary: Mutex<Primary>,
}

#[derive(Default)]
struct Primary {
    retains: u32,
    flags: u32,
}

#[inline]
pub fn is_initialized() -> bool {
    matches!(DEVICES.get(), Some(Ok(_))) && !process::is_forked()
}

pub fn all() -> &'static [Device] {
    DEVICES.get().and_then(|devices| devices.as_deref().ok()).unwrap_or_default()
}

pub fn get(ordinal: CUdevice) -> Result<&'static Device> {
    all().get(ordinal as usize).ok_or(Error(CUDA_ERROR_INVALID_DEVICE))
}

/// A device has one locality domain, and naming that names the device.
pub fn without_domain(location: CUmemLocation) -> Result<CUmemLocation> {
    if location.type_ != CU_MEM_LOCATION_TYPE_DEVICE_LOCALITY_DOMAIN {
        return Ok(location);
    }
    // SAFETY: plain numbers.
    let domain = unsafe { location.variant.localized };
    ensure(domain.localityDomainId == 0)?;
    let variant = CUmemLocation_v1_variant { id: domain.deviceId.into() };
    Ok(CUmemLocation { type_: CU_MEM_LOCATION_TYPE_DEVICE, variant })
}

pub fn cuInit(flags: u32) -> Result {
    ptxe_runtime::log_to_stderr();
    ensure(flags == 0)?;
    if process::is_forked() {
        return fail(CUDA_ERROR_NOT_INITIALIZED);
    }
    let devices = ptxe_host::loader::get_or_init(&DEVICES, open_devices);
    devices.as_ref().map(drop).map_err(|error| *error)
}

fn open_devices() -> Result<Vec<Device>> {
    let opened =
        Settings::from_env().and_then(|settings| ptxe_runtime::Device::open_all(&settings));
    let mut cores = opened.map_err(|error| {
        log::error!("{error}");
        Error(CUDA_ERROR_NO_DEVICE)
    })?;
    if let Ok(visible) = std::env::var("CUDA_VISIBLE_DEVICES") {
        // As in CUDA, the first index that names no device ends the list.
        let find = |index: &str| cores.get(index.trim().parse::<usize>().ok()?).cloned();
        cores = visible.split(',').map_while(find).collect();
    }
    if cores.is_empty() {
        return fail(CUDA_ERROR_NO_DEVICE);
    }
    let describe = |(ordinal, core)| Device {
        ordinal,
        core,
        primary_handle: Handle::fresh(),
        primary: Mutex::default(),
    };
    Ok((0..).zip(cores).map(describe).collect())
}

impl Device {
    pub fn properties(&self) -> &Properties {
        self.core.properties()
    }

    /// The primary context with this handle, made anew if it was reset while still retained.
    pub fn revive(handle: Handle) -> Option<Result<Arc<Context>>> {
        let device = all().iter().find(|device| device.primary_handle == handle)?;
        let primary = device.primary.lock();
        (primary.retains > 0).then(|| device.activate(&primary))
    }

    /// For the calls that name a device, but whose answer needs a context on it.
    pub fn some_context(&'static self) -> Result<Arc<Context>> {
        match context::current() {
            Ok(current) if current.device.ordinal == self.ordinal => Ok(current),
            _ => self.activate(&self.primary.lock()),
        }
    }

    pub fn is_primary(&self, handle: Handle) -> bool {
        handle == self.primary_handle
    }

    fn activate(&'static self, primary: &Primary) -> Result<Arc<Context>> {
        let handle = self.primary_handle;
        CONTEXTS.get(handle).or_else(|_| Context::create(handle, self, primary.flags))
    }

    fn deactivate(&self) {
        if let Ok(context) = CONTEXTS.get(self.primary_handle) {
            context.destroy();
        }
    }
}

pub fn cuDeviceGetCount(count: Out<i32>) -> Result {
    count.set(all().len() as i32)
}

pub fn cuDeviceGet(device: Out<CUdevice>, ordinal: i32) -> Result {
    device.set(get(ordinal)?.ordinal)
}

pub fn cuDeviceGetName(name: Out<c_char>, room: i32, device: CUdevice) -> Result {
    name.set_text(&format!("ptxe {}", get(device)?.properties().model), room.max(0) as usize)
        .map(drop)
}

pub fn cuDeviceGetUuid_v2(uuid: Out<CUuuid>, device: CUdevice) -> Result {
    uuid.set(CUuuid { bytes: get(device)?.properties().uuid.map(|byte| byte as c_char) })
}

pub fn cuDeviceTotalMem_v2(bytes: Out<usize>, device: CUdevice) -> Result {
    bytes.set(get(device)?.properties().memory_bytes as usize)
}

pub fn cuDeviceComputeCapability(major: Out<i32>, minor: Out<i32>, device: CUdevice) -> Result {
    get(device)?;
    major.set(COMPUTE_CAPABILITY[0])?;
    minor.set(COMPUTE_CAPABILITY[1])
}

pub fn cuDeviceGetPCIBusId(id: Out<c_char>, room: i32, device: CUdevice) -> Result {
    let [domain, bus, device, function] = get(device)?.properties().pci_address.unwrap_or_default();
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
    let device =
        all().iter().find(|one| one.properties().pci_address.unwrap_or_default() == address);
    found.set(device.ok_or(Error(CUDA_ERROR_INVALID_DEVICE))?.ordinal)
}

/// Copies between devices go through the host, and kernels reach only their own device.
pub fn cuDeviceCanAccessPeer(can_access: Out<i32>, device: CUdevice, peer: CUdevice) -> Result {
    get(device)?;
    get(peer)?;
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
    get(device)?;
    is_supported.set(0)
}

pub fn cuDevicePrimaryCtxRetain(context: Out<CUcontext>, device: CUdevice) -> Result {
    let device = get(device)?;
    context.set_with(|| {
        let mut primary = device.primary.lock();
        let context = device.activate(&primary)?;
        primary.retains += 1;
        Ok(context.handle.raw())
    })
}

pub fn cuDevicePrimaryCtxRelease_v2(device: CUdevice) -> Result {
    let device = get(device)?;
    let mut primary = device.primary.lock();
    primary.retains = primary.retains.checked_sub(1).ok_or(Error(CUDA_ERROR_INVALID_CONTEXT))?;
    if primary.retains == 0 {
        device.deactivate();
    }
    Ok(())
}

pub fn cuDevicePrimaryCtxReset_v2(device: CUdevice) -> Result {
    let device = get(device)?;
    let mut primary = device.primary.lock();
    primary.flags = 0;
    device.deactivate();
    Ok(())
}

pub fn cuDevicePrimaryCtxSetFlags_v2(device: CUdevice, flags: u32) -> Result {
    let device = get(device)?;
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
    let device = get(device)?;
    flags.set(device.primary.lock().flags)?;
    is_active.set(CONTEXTS.get(device.primary_handle).is_ok().into())
}
