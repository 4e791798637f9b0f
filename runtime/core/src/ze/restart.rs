//! A fresh start for a GPU after a fault.
//!
//! Linux bans the queue on which a kernel has faulted. Intel's driver has that one queue for all
//! its contexts, and never makes another. A second copy of the driver opens the GPU anew.

use std::ffi::{CStr, OsStr, c_void};
use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Arc;

use level_zero_sys::*;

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
        let api = unsafe { Api::load_driver(copy) }.map_err(|cause| error!(Driver, "{cause}"))?;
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

    /// With a lost device, the library's destructor waits half a second for each allocation that
    /// it has kept. It frees nothing that the end of the process does not, so it is struck off.
    pub(super) fn skip_destructor(&self) {
        /// The starts of `struct link_map` and of its dynamic section's entries.
        #[repr(C)]
        struct LinkMap {
            base: usize,
            name: *const c_void,
            entries: *mut [usize; 2],
        }
        const RTLD_DL_LINKMAP: i32 = 2;
        const DT_FINI_ARRAYSZ: usize = 28;
        let Ok(function) = self.own_function() else { return };
        // SAFETY: the library stays loaded, and a tag of zero ends its dynamic section.
        unsafe {
            let (mut info, mut map) = (std::mem::zeroed(), null_mut());
            if libc::dladdr1(function, &mut info, &mut map, RTLD_DL_LINKMAP) == 0 {
                return;
            }
            let entries = (0..).map(|index| (*map.cast::<LinkMap>()).entries.add(index));
            let mut entries = entries.take_while(|entry| (**entry)[0] != 0);
            let Some(entry) = entries.find(|entry| (**entry)[0] == DT_FINI_ARRAYSZ) else { return };
            let size = entry.cast::<usize>().add(1);
            let page_bytes = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let page = size.map_addr(|address| address - address % page_bytes);
            if libc::mprotect(page.cast(), 1, libc::PROT_READ | libc::PROT_WRITE) == 0 {
                size.write_volatile(0);
            }
        }
    }
}

/// The dynamic linker loads each file only once. It also goes by the name, so the copy stays open.
fn copy_in_memory(file: &Path) -> io::Result<String> {
    // SAFETY: the name is a C string, and nothing else owns the new descriptor.
    let mut copy = unsafe {
        match libc::memfd_create(c"level-zero-driver".as_ptr(), libc::MFD_CLOEXEC) {
            ..0 => return Err(io::Error::last_os_error()),
            descriptor => File::from_raw_fd(descriptor),
        }
    };
    io::copy(&mut File::open(file)?, &mut copy)?;
    Ok(format!("/proc/self/fd/{}", copy.into_raw_fd()))
}

/// The shared library that holds an address. For a program, its name as it was started.
pub(crate) fn library_of(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: `dladdr` fills the plain struct, whose name lives as long as the library.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address, &mut info);
        (!info.dli_fname.is_null()).then(|| CStr::from_ptr(info.dli_fname).to_bytes())?
    };
    // A bare name was found on PATH, and says nothing about the current folder.
    name.contains(&b'/').then(|| Path::new(OsStr::from_bytes(name)).to_owned())
}
