//! Contexts, and each thread's stack of them.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use ptxe_runtime::Limit;
use smallvec::SmallVec;

use crate::device::{self, Device};
use crate::prelude::*;
use crate::stream::Streams;
use crate::{event, graph, library, memory, module};

pub static CONTEXTS: Registry<Context> = Registry::new(CUDA_ERROR_INVALID_CONTEXT);

const API_VERSION: u32 = 3020;

thread_local! {
    /// It has no destructor, so that calls from a program's static destructors still find it.
    static STACK: RefCell<ManuallyDrop<SmallVec<[Handle; 8]>>> = RefCell::default();
}

pub struct Context {
    pub handle: Handle,
    /// A primary context keeps its handle through a reset, but not this.
    pub id: Handle,
    pub device: &'static Device,
    pub core: ptxe_runtime::Context,
    pub streams: Streams,
    pub flags: Mutex<u32>,
    hints: Mutex<Hints>,
    /// For `cuCtxAttach` and `cuCtxDetach`.
    users: Mutex<u32>,
}

/// Preferences that the reference lets a device ignore.
#[derive(Default)]
struct Hints {
    cache: CUfunc_cache,
    fetch_granularity: usize,
}

impl Context {
    pub fn create(handle: Handle, device: &'static Device, flags: u32) -> Result<Arc<Self>> {
        let (id, core) = (Handle::fresh(), ptxe_runtime::Context::new(&device.core)?);
        let context = Self {
            handle,
            id,
            device,
            streams: Streams::new(handle, &core)?,
            core,
            flags: Mutex::new(flags),
            hints: Mutex::default(),
            users: Mutex::new(1),
        };
        Ok(CONTEXTS.insert(handle, Arc::new(context)))
    }

    /// Ends the context and all that belongs to it.
    pub fn destroy(&self) {
        let _ = CONTEXTS.remove(self.handle);
        // This prints what kernels have printed. A fault ends with its context.
        let _ = self.core.synchronize();
        self.streams.destroy();
        graph::executable::forget_context(self);
        event::forget_context(self);
        library::forget_context(self);
        module::forget_context(self);
        crate::texture::forget_context(self);
        memory::forget_context(self);
    }

    pub fn synchronize(&self) -> Result {
        self.streams.forbid_capture()?;
        Ok(self.core.synchronize()?)
    }
}

pub fn get(handle: Handle) -> Result<Arc<Context>> {
    CONTEXTS.get(handle).or_else(|error| Device::revive(handle).unwrap_or(Err(error)))
}

fn top() -> Option<Handle> {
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

pub fn check_flags(flags: u32) -> Result {
    ensure(flags & !CU_CTX_FLAGS_MASK == 0 && (flags & CU_CTX_SCHED_MASK).count_ones() <= 1)
}

pub fn cuCtxCreate_v2(context: Out<CUcontext>, flags: u32, device: CUdevice) -> Result {
    let device = device::get(device)?;
    check_flags(flags)?;
    context.set_with(|| {
        let handle = Context::create(Handle::fresh(), device, flags)?.handle;
        STACK.with_borrow_mut(|stack| stack.push(handle));
        Ok(handle.raw())
    })
}

pub fn cuCtxCreate_v3(
    context: Out<CUcontext>,
    _affinities: *mut CUexecAffinityParam,
    affinity_count: i32,
    flags: u32,
    device: CUdevice,
) -> Result {
    if affinity_count > 0 {
        return fail(CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
    }
    cuCtxCreate_v2(context, flags, device)
}

pub fn cuCtxCreate_v4(
    context: Out<CUcontext>,
    parameters: In<CUctxCreateParams>,
    flags: u32,
    device: CUdevice,
) -> Result {
    let parameters = parameters.get().unwrap_or_default();
    if !parameters.cigParams.is_null() {
        return refuse("a context that is shared with graphics");
    }
    cuCtxCreate_v3(
        context,
        parameters.execAffinityParams,
        parameters.numExecAffinityParams,
        flags,
        device,
    )
}

pub fn cuCtxDestroy_v2(handle: Handle) -> Result {
    ensure(handle != Handle::NULL)?;
    let context = CONTEXTS.get(handle)?;
    if context.device.is_primary(handle) {
        return fail(CUDA_ERROR_INVALID_CONTEXT);
    }
    STACK.with_borrow_mut(|stack| {
        if stack.last() == Some(&handle) {
            stack.pop();
        }
    });
    context.destroy();
    Ok(())
}

pub fn cuCtxAttach(out: Out<CUcontext>, flags: u32) -> Result {
    ensure(flags == 0)?;
    let context = current()?;
    out.set(context.handle.raw())?;
    *context.users.lock() += 1;
    Ok(())
}

pub fn cuCtxDetach(handle: Handle) -> Result {
    let context = get(handle)?;
    let mut users = context.users.lock();
    *users = users.saturating_sub(1);
    if *users == 0 && !context.device.is_primary(handle) { cuCtxDestroy_v2(handle) } else { Ok(()) }
}

pub fn cuCtxPushCurrent_v2(handle: Handle) -> Result {
    ensure(handle != Handle::NULL)?;
    get(handle)?;
    STACK.with_borrow_mut(|stack| stack.push(handle));
    Ok(())
}

pub fn cuCtxPopCurrent_v2(popped: Out<CUcontext>) -> Result {
    let handle = STACK.with_borrow_mut(|stack| stack.pop());
    popped.offer(handle.unwrap_or(Handle::NULL).raw());
    handle.map(drop).ok_or(Error(CUDA_ERROR_INVALID_CONTEXT))
}

pub fn cuCtxSetCurrent(handle: Handle) -> Result {
    let replacement = if handle == Handle::NULL { None } else { Some(get(handle)?.handle) };
    STACK.with_borrow_mut(|stack| {
        stack.pop();
        stack.extend(replacement);
    });
    Ok(())
}

pub fn cuCtxGetCurrent(context: Out<CUcontext>) -> Result {
    context.set(top().unwrap_or(Handle::NULL).raw())
}

pub fn cuCtxGetDevice(device: Out<CUdevice>) -> Result {
    cuCtxGetDevice_v2(device, Handle::NULL)
}

pub fn cuCtxGetDevice_v2(device: Out<CUdevice>, context: Handle) -> Result {
    device.set(given_or_current(context)?.device.ordinal)
}

pub fn cuCtxGetId(context: Handle, id: Out<u64>) -> Result {
    id.set(given_or_current(context)?.id.id())
}

pub fn cuCtxGetApiVersion(context: Handle, version: Out<u32>) -> Result {
    given_or_current(context)?;
    version.set(API_VERSION)
}

pub fn cuCtxGetFlags(flags: Out<u32>) -> Result {
    flags.set(*current()?.flags.lock() | CU_CTX_MAP_HOST)
}

pub fn cuCtxSetFlags(flags: u32) -> Result {
    check_flags(flags)?;
    let context = current()?;
    if context.device.is_primary(context.handle) {
        return device::cuDevicePrimaryCtxSetFlags_v2(context.device.ordinal, flags);
    }
    *context.flags.lock() = flags;
    Ok(())
}

pub fn cuCtxSynchronize() -> Result {
    current()?.synchronize()
}

pub fn cuCtxSynchronize_v2(context: Handle) -> Result {
    given_or_current(context)?.synchronize()
}

fn core_limit(limit: CUlimit) -> Result<Limit> {
    match limit {
        CU_LIMIT_STACK_SIZE => Ok(Limit::Stack),
        CU_LIMIT_PRINTF_FIFO_SIZE => Ok(Limit::Printf),
        CU_LIMIT_MALLOC_HEAP_SIZE => Ok(Limit::Heap),
        _ if limit < CU_LIMIT_MAX => fail(CUDA_ERROR_UNSUPPORTED_LIMIT),
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuCtxGetLimit(value: Out<usize>, limit: CUlimit) -> Result {
    let context = current()?;
    value.set(match limit {
        CU_LIMIT_MAX_L2_FETCH_GRANULARITY => context.hints.lock().fetch_granularity,
        CU_LIMIT_PERSISTING_L2_CACHE_SIZE => 0,
        _ => context.core.limit(core_limit(limit)?) as usize,
    })
}

pub fn cuCtxSetLimit(limit: CUlimit, value: usize) -> Result {
    let context = current()?;
    match limit {
        CU_LIMIT_MAX_L2_FETCH_GRANULARITY => {
            ensure(value <= 128)?;
            context.hints.lock().fetch_granularity = value;
            Ok(())
        }
        // The reference has this clamped to the device's most, which is none.
        CU_LIMIT_PERSISTING_L2_CACHE_SIZE => Ok(()),
        _ => Ok(context.core.set_limit(core_limit(limit)?, value as u64)?),
    }
}

/// No line of the cache ever persists.
pub fn cuCtxResetPersistingL2Cache() -> Result {
    current().map(drop)
}

pub fn cuCtxGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> Result {
    current()?;
    least.offer(*crate::stream::PRIORITIES.end());
    greatest.offer(*crate::stream::PRIORITIES.start());
    Ok(())
}

pub fn cuCtxGetCacheConfig(config: Out<CUfunc_cache>) -> Result {
    config.set(current()?.hints.lock().cache)
}

pub fn cuCtxSetCacheConfig(config: CUfunc_cache) -> Result {
    ensure(config <= CU_FUNC_CACHE_PREFER_EQUAL)?;
    current()?.hints.lock().cache = config;
    Ok(())
}

pub fn cuCtxGetSharedMemConfig(config: Out<CUsharedconfig>) -> Result {
    current()?;
    config.set(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
}

/// The reference has this do nothing where the bank size is fixed.
pub fn cuCtxSetSharedMemConfig(config: CUsharedconfig) -> Result {
    current()?;
    ensure(config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE)
}

pub fn cuCtxEnablePeerAccess(peer: Handle, flags: u32) -> Result {
    if current()?.id == get(peer)?.id {
        return fail(CUDA_ERROR_INVALID_CONTEXT);
    }
    ensure(flags == 0)?;
    fail(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
}

pub fn cuCtxDisablePeerAccess(peer: Handle) -> Result {
    current().and(get(peer))?;
    fail(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
}
