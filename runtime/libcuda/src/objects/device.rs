//! The devices that the process sees.

use std::sync::OnceLock;

use ptxe_runtime::{Answers, Properties, Settings};

use crate::objects::visible;
use crate::prelude::*;

static DEVICES: OnceLock<Result<Vec<Device>>> = OnceLock::new();

pub struct Device {
    pub ordinal: CUdevice,
    pub core: ptxe_runtime::Device,
    /// The same through every reset.
    pub primary_handle: Handle,
    pub primary: Mutex<Primary>,
    /// By `CUdevice_attribute`.
    attributes: Vec<i32>,
    home: Mutex<Option<ptxe_runtime::Context>>,
}

#[derive(Default)]
pub struct Primary {
    pub retains: u32,
    pub flags: u32,
}

#[inline]
pub fn is_initialized() -> bool {
    matches!(DEVICES.get(), Some(Ok(_)))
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

pub fn initialize(attributes_of: fn(&Properties) -> Vec<i32>) -> Result {
    let devices = ptxe_host::loader::get_or_init(&DEVICES, || open_devices(attributes_of));
    devices.as_ref().map(drop).map_err(|error| *error)
}

/// All that there are, even those that `CUDA_VISIBLE_DEVICES` hides.
pub fn installed() -> Result<&'static [ptxe_runtime::Device]> {
    static INSTALLED: OnceLock<Result<Vec<ptxe_runtime::Device>>> = OnceLock::new();
    let open = || {
        let opened = Settings::from_env().and_then(|it| ptxe_runtime::Device::open_all(&it));
        opened.map_err(|error| {
            log::error!("{error}");
            Error(CUDA_ERROR_NO_DEVICE)
        })
    };
    ptxe_host::loader::get_or_init(&INSTALLED, open).as_deref().map_err(|error| *error)
}

/// Major and minor, which all devices share.
pub fn capability() -> [i32; 2] {
    let first = installed().ok().and_then(<[_]>::first);
    let capability = first.map(ptxe_runtime::Device::capability).unwrap_or_default();
    [capability.major.into(), capability.minor.into()]
}

pub fn name_of(properties: &Properties) -> String {
    format!("ptxe {}", properties.model)
}

fn open_devices(attributes_of: fn(&Properties) -> Vec<i32>) -> Result<Vec<Device>> {
    let cores = installed()?.to_vec();
    let describe = |(ordinal, core): (_, ptxe_runtime::Device)| Device {
        ordinal,
        attributes: attributes_of(core.properties()),
        core,
        primary_handle: Handle::fresh(),
        primary: Mutex::default(),
        home: Mutex::default(),
    };
    Ok((0..).zip(visible::choose(cores)?).map(describe).collect())
}

impl Device {
    pub fn properties(&self) -> &Properties {
        self.core.properties()
    }

    /// What the kernels of a context on it are told when they ask.
    pub fn answers(&self, cache_config: CUfunc_cache) -> Answers {
        Answers {
            ordinal: self.ordinal as u32,
            cache_config,
            attributes: all().iter().map(|device| device.attributes.clone()).collect(),
        }
    }

    pub fn is_primary(&self, handle: Handle) -> bool {
        handle == self.primary_handle
    }

    /// Where the memory lies that the process owns. Every context on the device reaches it, and it
    /// runs no kernel. A bad address ends it, and it is then made anew.
    pub fn home(&self) -> Result<ptxe_runtime::Context> {
        let mut home = self.home.lock();
        match &*home {
            Some(home) if home.status().is_ok() => Ok(home.clone()),
            _ => Ok(home.insert(ptxe_runtime::Context::with_common_memory(&self.core)?).clone()),
        }
    }
}
