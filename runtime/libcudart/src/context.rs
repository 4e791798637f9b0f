//! The context behind runtime calls: the driver's current one, or else a device's primary one.
//!
//! A primary context that has been retained here is never released. It keeps its handle through a
//! reset, and the driver makes it anew at its next use, on whatever thread it is current.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::prelude::*;

thread_local! {
    static CHOSEN_DEVICE: Cell<CUdevice> = const { Cell::new(0) };
}

/// By device, the primary contexts that have been retained. Memory from the heap would be lost
/// when this copy of the runtime is unloaded.
static PRIMARIES: [AtomicPtr<c_void>; 256] = [const { AtomicPtr::new(null_mut()) }; 256];

pub(crate) fn start_driver() -> Result {
    static STARTED: OnceLock<Result> = OnceLock::new();
    crate::registry::watch_for_exit();
    STARTED.get().copied().unwrap_or_else(|| {
        // SAFETY: it takes no pointer.
        let outcome = unsafe { cuInit(0) };
        *STARTED.get_or_init(|| outcome)
    })
}

/// Makes sure that the thread has a current context.
pub(crate) fn bind() -> Result {
    current().map(drop)
}

pub(crate) fn current() -> Result<CUcontext> {
    start_driver()?;
    match driver_context()? {
        Some(context) => Ok(context),
        None => choose(CHOSEN_DEVICE.get()),
    }
}

fn driver_context() -> Result<Option<CUcontext>> {
    let mut context = null_mut();
    // SAFETY: the pointer is to a local.
    unsafe { cuCtxGetCurrent(&mut context)? };
    Ok((!context.is_null()).then_some(context))
}

pub(crate) fn choose(device: CUdevice) -> Result<CUcontext> {
    let context = primary(device)?;
    // SAFETY: the driver checks handles.
    unsafe { cuCtxSetCurrent(context)? };
    prefer(device);
    Ok(context)
}

pub(crate) fn prefer(device: CUdevice) {
    CHOSEN_DEVICE.set(device);
}

pub(crate) fn primary(device: CUdevice) -> Result<CUcontext> {
    let slot = PRIMARIES.get(device as usize).ok_or(cudaErrorInvalidDevice)?;
    let mut context = slot.load(Ordering::Acquire);
    if !context.is_null() {
        return Ok(context);
    }
    // SAFETY: the pointer is to a local.
    unsafe { cuDevicePrimaryCtxRetain(&mut context, device)? };
    let was_retained = !slot.swap(context, Ordering::AcqRel).is_null();
    if was_retained {
        // SAFETY: it takes no pointer.
        unsafe { cuDevicePrimaryCtxRelease_v2(device)? };
    }
    Ok(context)
}

/// The device whose primary context this is, if it has been retained here.
fn owner_of(context: CUcontext) -> Option<CUdevice> {
    (0..).zip(&PRIMARIES).find(|(_, it)| it.load(Ordering::Acquire) == context).map(|it| it.0)
}

/// The thread's device. This creates no context.
pub(crate) fn device() -> Result<CUdevice> {
    let Some(context) = driver_context()? else { return Ok(CHOSEN_DEVICE.get()) };
    if let Some(device) = owner_of(context) {
        return Ok(device);
    }
    let mut device = 0;
    // SAFETY: the pointer is to a local.
    unsafe { cuCtxGetDevice(&mut device)? };
    Ok(device)
}

/// Whether the thread's current context is one that the program made with the driver.
pub(crate) fn is_programs_own() -> Result<bool> {
    let Some(context) = driver_context()?.filter(|&context| owner_of(context).is_none()) else {
        return Ok(false);
    };
    let (device, mut flags, mut is_active) = (device()?, 0, 0);
    // SAFETY: the pointers are to locals.
    unsafe { cuDevicePrimaryCtxGetState(device, &mut flags, &mut is_active)? };
    Ok(is_active == 0 || primary(device)? != context)
}
