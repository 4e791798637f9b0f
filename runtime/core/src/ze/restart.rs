//! A fresh start for a GPU after a fault.
//!
//! Linux bans the queue on which a kernel has faulted. Intel's driver has that one queue for all
//! its contexts, and never makes another. A second copy of the driver opens the GPU anew.

use std::ffi::{CStr, c_void};
use std::fs::File;
use std::io;
use std::os::fd::IntoRawFd;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Arc;

use level_zero_sys::*;
use ptxe_host::guest::Guest;
use ptxe_host::image::Image;

use super::{Device, Driver};
use crate::error::{Result, error};

/// The loader hands this out as it is, so its address lies in the driver.
const OWN_FUNCTION: &CStr = c"zexDriverImportExternalPointer";

impl Device {
    /// This device, or if it is lost, the same one under a new copy of its driver.
    pub(super) fn working(self: &Arc<Self>) -> Result<Arc<Self>> {
        if self.status().is_ok() {
            return Ok(self.clone());
        }
        let mut successor = self.successor.lock();
        let latest = successor.as_ref().unwrap_or(self);
        if latest.status().is_ok() {
            return Ok(latest.clone());
        }
        let restarted = self.restart().map_err(|cause| {
            let model = &self.properties.model;
            error!(DeviceFault, "a fault has ended {model} for this process: {cause}")
        })?;
        log::info!("{} has a new copy of its driver, after a fault", self.properties.model);
        Ok(successor.insert(restarted).clone())
    }

    fn restart(&self) -> Result<Arc<Self>> {
        let driver = self.driver;
        let file = library_of(driver.own_function()?);
        let file = file.ok_or_else(|| error!(Driver, "its driver has no file"))?;
        let copy = copy_in_memory(&file)
            .map_err(|cause| error!(Driver, "cannot copy {}: {cause}", file.display()))?;
        driver.machine.map(|machine| machine.adopt_driver(copy.as_ref())).transpose()?;
        // SAFETY: the file is the driver that this process already runs.
        let api = unsafe {
            let loaded = Guest::open(&copy, libc::RTLD_LAZY);
            loaded.and_then(|_| Api::load_driver(&copy).map_err(io::Error::other))
        };
        let api = api.map_err(|cause| error!(Driver, "{cause}"))?;
        for driver in Driver::all_of_library(api, driver.machine)?.leak() {
            let is_same = |device: &Arc<Self>| device.properties.uuid == self.properties.uuid;
            if let Some(device) = driver.devices(false)?.into_iter().find(is_same) {
                return Ok(device);
            }
        }
        Err(error!(NoDevice, "its driver no longer lists it"))
    }
}

impl Driver {
    fn own_function(&self) -> Result<*const c_void> {
        let (name, mut address) = (OWN_FUNCTION.as_ptr(), null_mut());
        call!(self, zeDriverGetExtensionFunctionAddress(self.handle.0, name, &mut address))?;
        Ok(address)
    }
}

/// The dynamic linker loads each file only once. It also goes by the name, so the copy stays open.
fn copy_in_memory(file: &Path) -> io::Result<String> {
    let mut copy = ptxe_host::memory_file(c"level-zero-driver")?;
    io::copy(&mut File::open(file)?, &mut copy)?;
    Ok(format!("/proc/self/fd/{}", copy.into_raw_fd()))
}

/// The shared library that holds an address.
pub(crate) fn library_of(address: *const c_void) -> Option<PathBuf> {
    let image = Image::containing(address.cast())?;
    Some(image.path().to_owned()).filter(|path| !path.as_os_str().is_empty())
}
