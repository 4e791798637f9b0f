//! Owning wrappers of Level Zero's handles: the runtime's only calls into a driver.
//!
//! A wrapper destroys its object when dropped. Level Zero does not wait before it destroys, so the
//! layer above keeps each wrapper alive for as long as the device may use it.

/// Calls a function of a [`Driver`], and turns a failure into an error with the driver's text.
macro_rules! call {
    ($driver:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let driver: &$crate::ze::Driver = &$driver;
        let _under_way = $crate::ze::eviction::announce_call();
        // SAFETY: the wrappers pass live handles, and pointers that outlive the call.
        match driver.enter(|api| unsafe { (api.$function)($($argument),*) }) {
            Ok(level_zero_sys::ZE_RESULT_SUCCESS) => Ok(()),
            Ok(result) => Err(driver.error(stringify!($function), result)),
            Err(error) => Err(error),
        }
    }};
}

/// A descriptor or properties struct with its type tag, and zeros in the fields not given.
macro_rules! tagged {
    ($type:ident, $tag:ident $(, $field:ident: $value:expr)* $(,)?) => {
        $type { stype: $tag, $($field: $value,)* ..Default::default() }
    };
}

mod device;
mod event;
mod eviction;
mod kernel;
mod list;
mod low_memory;
mod memory;
mod restart;
mod virtual_memory;

use std::ffi::CStr;
use std::io;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use level_zero_sys::*;
use ptxe_emulator::Machine;
use ptxe_host::guest::{self, Guest};
use ptxe_host::{fork, loader};

pub(crate) use device::Device;
pub use device::Properties;
pub(crate) use event::Event;
pub(crate) use kernel::{Kernel, KernelProperties, Module};
pub(crate) use list::CommandList;
pub(crate) use memory::{Export, Memory};
pub(crate) use restart::library_of;
pub(crate) use virtual_memory::{Mapping, Physical, Reservation};

use crate::error::{Error, ErrorKind, Result, error};

/// A handle that may move between threads. Where Level Zero allows one thread at a time, the
/// wrapper's methods take `&mut self`.
pub(crate) struct Handle<T>(*mut T);

// SAFETY: no Level Zero object is tied to a thread.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: see the type's comment.
unsafe impl<T> Sync for Handle<T> {}

pub(crate) struct Driver {
    api: &'static Api,
    handle: Handle<_ze_driver_handle_t>,
    /// Level Zero 1.7 added them. An older driver may overlap commands, whatever the flags say.
    has_in_order_lists: bool,
    /// It is a shared library, and not the one that is linked in.
    is_library: bool,
    /// The emulated machine that it finds its cards in.
    machine: Option<Machine>,
}

static IS_SYSTEMS_TAKEN_APART: AtomicBool = AtomicBool::new(false);

impl Driver {
    /// The GPU drivers behind the system's loader.
    pub fn system() -> Result<&'static [Driver]> {
        static DRIVERS: OnceLock<Result<Vec<Driver>>> = OnceLock::new();
        extern "C" fn note_exit() {
            IS_SYSTEMS_TAKEN_APART.store(true, Relaxed);
        }
        let start = || {
            let is_hosts = guest::is_loaded(SYSTEM_LOADER);
            // SAFETY: the library of this name is Level Zero's loader.
            let api = unsafe {
                let loaded = Guest::open(SYSTEM_LOADER, libc::RTLD_LAZY);
                loaded.and_then(|_| Api::load(SYSTEM_LOADER).map_err(io::Error::other))
            };
            let api = api
                .map_err(|cause| error!(MissingTool, "Level Zero's loader is missing ({cause})"))?;
            let drivers = Self::all_of_library(api, None)?;
            // It is then no guest. Exit handlers run in reverse, so ours precedes its destructors.
            if is_hosts {
                // SAFETY: the C library runs the handler before this code is unloaded.
                unsafe { libc::atexit(note_exit) };
            }
            Ok(drivers)
        };
        loader::get_or_init(&DRIVERS, start).as_deref().map_err(Error::clone)
    }

    /// Intel's driver over emulated cards, behind its own loader.
    pub fn emulated(machine: Machine) -> Result<&'static [Driver]> {
        static DRIVERS: [OnceLock<Result<Vec<Driver>>>; Machine::ALL.len()] =
            [const { OnceLock::new() }; Machine::ALL.len()];
        let start = || Self::all_of_library(machine.api()?, Some(machine));
        loader::get_or_init(&DRIVERS[machine as usize], start).as_deref().map_err(Error::clone)
    }

    /// ptxe's own driver, which is linked in.
    pub fn software() -> Result<&'static [Driver]> {
        static DRIVERS: OnceLock<Result<Vec<Driver>>> = OnceLock::new();
        let start = || Self::all_of(ptxe_software_driver::api(), 0);
        DRIVERS.get_or_init(start).as_deref().map_err(Error::clone)
    }

    fn all_of_library(api: Api, machine: Option<Machine>) -> Result<Vec<Driver>> {
        let drivers = Self::all_of(api, ZE_INIT_FLAG_GPU_ONLY)?;
        fork::watch();
        Ok(drivers
            .into_iter()
            .map(|driver| Driver { is_library: true, machine, ..driver })
            .collect())
    }

    /// The way into the driver, for as long as this process can use it.
    #[inline]
    fn enter(&self, call: impl FnOnce(&Api) -> ze_result_t) -> Result<ze_result_t> {
        if fork::is_child() {
            return Err(error!(Forked, "a forked child cannot use a device once its parent has"));
        }
        if IS_SYSTEMS_TAKEN_APART.load(Relaxed) && self.is_library && self.machine.is_none() {
            return Err(error!(
                Exiting,
                "the process is exiting, and has unloaded the GPU's driver"
            ));
        }
        Ok(ptxe_host::enter(|| call(self.api)))
    }

    fn all_of(api: Api, flags: ze_init_flags_t) -> Result<Vec<Driver>> {
        let api: &'static Api = Box::leak(Box::new(api));
        let loader = Driver {
            api,
            handle: Handle(null_mut()),
            has_in_order_lists: false,
            is_library: false,
            machine: None,
        };
        call!(loader, zeInit(flags))
            .map_err(|cause| error!(NoDevice, "Level Zero found no driver ({cause})"))?;
        let handles = enumerate(null_mut(), |count, all| call!(loader, zeDriverGet(count, all)))?;
        let describe = |handle| {
            let mut version = 0;
            call!(loader, zeDriverGetApiVersion(handle, &mut version))?;
            let has_in_order_lists = version >= ZE_API_VERSION_1_7;
            Ok(Driver { api, handle: Handle(handle), has_in_order_lists, ..loader })
        };
        handles.into_iter().map(describe).collect()
    }

    #[cold]
    fn error(&self, function: &str, result: ze_result_t) -> Error {
        let kind = match result {
            ZE_RESULT_ERROR_DEVICE_LOST => ErrorKind::DeviceFault,
            ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
            | ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
            | ZE_RESULT_ERROR_UNSUPPORTED_SIZE => ErrorKind::OutOfMemory,
            ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE => ErrorKind::MissingTool,
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
            | ZE_RESULT_ERROR_MODULE_LINK_FAILURE
            | ZE_RESULT_ERROR_INVALID_NATIVE_BINARY => ErrorKind::CompilerFailed,
            ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION => ErrorKind::OutOfResources,
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE => ErrorKind::Unsupported,
            _ => ErrorKind::Driver,
        };
        let name = result_name(result).map_or_else(|| format!("{result:#x}"), str::to_owned);
        let emulators = self.machine.and_then(|_| ptxe_emulator::take_unlogged_error());
        let message = match (emulators.or_else(|| self.last_description()), kind) {
            (None, ErrorKind::DeviceFault) => format!(
                "the GPU was reset: a kernel used a bad address, or ran too long ({function} gave {name})"
            ),
            (None, _) => format!("{function} gave {name}"),
            (Some(text), ErrorKind::Driver) => format!("{text} ({function} gave {name})"),
            (Some(text), _) => text,
        };
        Error::new(kind, message)
    }

    fn last_description(&self) -> Option<String> {
        if self.handle.0.is_null() {
            return None;
        }
        let mut text = null();
        // SAFETY: the driver gives null or a string that lasts until this thread's next call.
        let text = unsafe {
            (self.api.zeDriverGetLastErrorDescription)(self.handle.0, &mut text);
            (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())?
        };
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// Reads the result of a wait or a query: whether the work is done.
    fn is_ready(&self, function: &str, result: ze_result_t) -> Result<bool> {
        match result {
            ZE_RESULT_SUCCESS => Ok(true),
            ZE_RESULT_NOT_READY => Ok(false),
            _ => Err(self.error(function, result)),
        }
    }
}

/// Level Zero's way to list things: one call for the count, and one for the items.
fn enumerate<T: Clone>(blank: T, get: impl Fn(*mut u32, *mut T) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    get(&mut count, null_mut())?;
    let mut items = vec![blank; count as usize];
    if count > 0 {
        get(&mut count, items.as_mut_ptr())?;
    }
    items.truncate(count as usize);
    Ok(items)
}

/// A destructor has nobody to return an error to.
fn log_failure(outcome: Result<()>) {
    match outcome {
        Err(error) if error.kind().is_sticky() => {}
        Err(error) if matches!(error.kind(), ErrorKind::Exiting | ErrorKind::Forked) => {}
        Err(error) => log::warn!("{error}"),
        Ok(()) => {}
    }
}

pub(crate) struct Context {
    driver: &'static Driver,
    device: Arc<Device>,
    handle: Handle<_ze_context_handle_t>,
    mapped: virtual_memory::MappedRanges,
    low: low_memory::LowMemory,
    /// The owner of the handle, if that is the context of another device.
    lender: Option<Arc<Context>>,
}

impl Context {
    pub fn new(device: &Arc<Device>) -> Result<Arc<Self>> {
        Self::beside([], device)
    }

    /// To Level Zero this is one of `others`, if any is of the same driver.
    pub fn beside<'a>(
        others: impl IntoIterator<Item = &'a Arc<Self>>,
        device: &Arc<Device>,
    ) -> Result<Arc<Self>> {
        fork::watch();
        let device = device.working()?;
        let driver = device.driver;
        let lender = others.into_iter().find(|other| std::ptr::eq(other.driver, driver)).cloned();
        let mut handle = Handle(lender.as_ref().map_or(null_mut(), |lender| lender.handle.0));
        if lender.is_none() {
            let description = tagged!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
            call!(driver, zeContextCreate(driver.handle.0, &description, &mut handle.0))?;
        }
        let (mapped, low) = Default::default();
        Ok(Arc::new(Self { driver, device, handle, mapped, low, lender }))
    }

    pub fn device(&self) -> &Device {
        &self.device
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.lender.is_none() {
            log_failure(call!(self.driver, zeContextDestroy(self.handle.0)));
        }
    }
}
