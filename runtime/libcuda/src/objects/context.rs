//! Contexts, each thread's stack of them, and each device's primary one.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use smallvec::SmallVec;

use crate::objects::allocation::Site;
use crate::objects::device::{self, Device, Primary};
use crate::objects::ordered;
use crate::objects::stream::Streams;
use crate::prelude::*;

pub static CONTEXTS: Index<Context> = Index::new(CUDA_ERROR_INVALID_CONTEXT);

thread_local! {
    /// It has no destructor, so that calls from a program's static destructors still find it.
    pub static STACK: RefCell<ManuallyDrop<SmallVec<[Handle; 8]>>> = RefCell::default();
}

pub struct Context {
    pub handle: Handle,
    /// A primary context keeps its handle through a reset, but not this.
    pub id: Handle,
    pub device: &'static Device,
    pub core: ptxe_runtime::Context,
    pub streams: Streams,
    pub flags: Mutex<u32>,
    pub preferences: Mutex<Preferences>,
    /// For `cuCtxAttach` and `cuCtxDetach`.
    pub users: Mutex<u32>,
    pub owner: Owner,
}

/// What the reference lets a device ignore.
#[derive(Default)]
pub struct Preferences {
    pub cache: CUfunc_cache,
    pub fetch_granularity: usize,
    pub sync_depth: usize,
}

impl Context {
    pub fn create(handle: Handle, device: &'static Device, flags: u32) -> Result<Arc<Self>> {
        let (id, core) =
            (Handle::fresh(), ptxe_runtime::Context::with_common_memory(&device.core)?);
        core.answer_with(device.answers(CU_FUNC_CACHE_PREFER_NONE));
        let context = Self {
            handle,
            id,
            device,
            streams: Streams::new(handle, &core)?,
            core,
            flags: Mutex::new(flags),
            preferences: Mutex::default(),
            users: Mutex::new(1),
            owner: Owner::default(),
        };
        Ok(CONTEXTS.insert(&PROCESS, handle, Arc::new(context)))
    }

    pub fn site(&self) -> Site {
        Site { device: self.device.ordinal, context: self.handle }
    }

    /// Ends the context and all that belongs to it.
    pub fn destroy(&self) {
        let _ = CONTEXTS.remove(self.handle);
        // This prints what kernels have printed. A fault ends with its context.
        let _ = self.core.synchronize();
        self.streams.abandon_captures();
        self.owner.release_all();
        ordered::after_wait();
    }

    pub fn synchronize(&self) -> Result {
        self.streams.forbid_capture()?;
        self.core.synchronize()?;
        self.streams.drop_finished();
        ordered::after_wait();
        Ok(())
    }
}

pub fn get(handle: Handle) -> Result<Arc<Context>> {
    CONTEXTS.get(handle).or_else(|error| revive(handle).unwrap_or(Err(error)))
}

pub fn top() -> Option<Handle> {
    STACK.with_borrow(|stack| stack.last().copied())
}

pub fn current() -> Result<Arc<Context>> {
    let handle = top().ok_or(Error(CUDA_ERROR_INVALID_CONTEXT))?;
    get(handle).map_err(|error| match error {
        Error(CUDA_ERROR_INVALID_CONTEXT) => Error(CUDA_ERROR_CONTEXT_IS_DESTROYED),
        error => error,
    })
}

/// Null means the current context.
pub fn given_or_current(handle: Handle) -> Result<Arc<Context>> {
    if handle == Handle::NULL { current() } else { get(handle) }
}

/// The primary context with this handle, made anew if it was reset while still retained.
fn revive(handle: Handle) -> Option<Result<Arc<Context>>> {
    let device = device::all().iter().find(|device| device.is_primary(handle))?;
    let primary = device.primary.lock();
    (primary.retains > 0).then(|| activate(device, &primary))
}

/// For the calls that name a device, but whose answer needs a context on it.
pub fn some_on(device: &'static Device) -> Result<Arc<Context>> {
    match current() {
        Ok(current) if current.device.ordinal == device.ordinal => Ok(current),
        _ => activate(device, &device.primary.lock()),
    }
}

pub fn activate(device: &'static Device, primary: &Primary) -> Result<Arc<Context>> {
    let handle = device.primary_handle;
    CONTEXTS.get(handle).or_else(|_| Context::create(handle, device, primary.flags))
}

pub fn deactivate(device: &Device) {
    if let Ok(context) = CONTEXTS.get(device.primary_handle) {
        context.destroy();
    }
}

pub fn all_on(device: CUdevice) -> impl Iterator<Item = Arc<Context>> {
    CONTEXTS.all().into_iter().filter(move |context| context.device.ordinal == device)
}

pub fn check_flags(flags: u32) -> Result {
    ensure(flags & !CU_CTX_FLAGS_MASK == 0 && (flags & CU_CTX_SCHED_MASK).count_ones() <= 1)
}
