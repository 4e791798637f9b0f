//! The context behind runtime calls: the driver's current one, or else a device's primary one.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::prelude::*;

struct Primaries {
    retained: BTreeMap<CUdevice, usize>,
    /// Contexts that were reset, and may still be current on other threads.
    retired: BTreeMap<usize, CUdevice>,
}

static PRIMARIES: Mutex<Primaries> =
    Mutex::new(Primaries { retained: BTreeMap::new(), retired: BTreeMap::new() });
static RESETS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static CHOSEN_DEVICE: Cell<CUdevice> = const { Cell::new(0) };
    static RESETS_SEEN: Cell<usize> = const { Cell::new(0) };
}

fn primaries() -> MutexGuard<'static, Primaries> {
    PRIMARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn start_driver() -> Result {
    static STARTED: OnceLock<Result> = OnceLock::new();
    // SAFETY: it takes no pointer.
    *STARTED.get_or_init(|| unsafe { cuInit(0) })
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

/// The driver's current context, unless there is none or `cudaDeviceReset` ended it.
fn driver_context() -> Result<Option<CUcontext>> {
    let mut context = null_mut();
    // SAFETY: the pointer is to a local.
    unsafe { cuCtxGetCurrent(&mut context)? };
    let resets = RESETS.load(Ordering::Acquire);
    if RESETS_SEEN.get() != resets {
        if let Some(&device) = primaries().retired.get(&context.addr()) {
            CHOSEN_DEVICE.set(device);
            return Ok(None);
        }
        RESETS_SEEN.set(resets);
    }
    Ok((!context.is_null()).then_some(context))
}

pub(crate) fn choose(device: CUdevice) -> Result<CUcontext> {
    let resets = RESETS.load(Ordering::Acquire);
    let context = primary(device)?;
    // SAFETY: the driver checks handles.
    unsafe { cuCtxSetCurrent(context)? };
    CHOSEN_DEVICE.set(device);
    RESETS_SEEN.set(resets);
    Ok(context)
}

pub(crate) fn prefer(device: CUdevice) {
    CHOSEN_DEVICE.set(device);
}

pub(crate) fn primary(device: CUdevice) -> Result<CUcontext> {
    let mut primaries = primaries();
    if let Some(&context) = primaries.retained.get(&device) {
        return Ok(std::ptr::with_exposed_provenance_mut(context));
    }
    let mut context = null_mut();
    // SAFETY: the pointer is to a local.
    unsafe { cuDevicePrimaryCtxRetain(&mut context, device)? };
    primaries.retained.insert(device, context.expose_provenance());
    Ok(context)
}

/// The thread's device. This creates no context.
pub(crate) fn device() -> Result<CUdevice> {
    if driver_context()?.is_none() {
        return Ok(CHOSEN_DEVICE.get());
    }
    let mut device = 0;
    // SAFETY: the pointer is to a local.
    unsafe { cuCtxGetDevice(&mut device)? };
    Ok(device)
}

pub(crate) fn reset() -> Result {
    let device = device()?;
    let mut primaries = primaries();
    // SAFETY: these take no pointers.
    unsafe {
        if let Some(context) = primaries.retained.remove(&device) {
            primaries.retired.insert(context, device);
            RESETS.fetch_add(1, Ordering::Release);
            cuDevicePrimaryCtxRelease_v2(device)?;
        }
        cuDevicePrimaryCtxReset_v2(device)
    }
}
