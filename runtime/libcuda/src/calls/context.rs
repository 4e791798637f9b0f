//! Making, choosing and asking contexts.

use ptxe_runtime::Limit;

use crate::calls::device::cuDevicePrimaryCtxSetFlags_v2;
use crate::objects::context::{self, CONTEXTS, Context, STACK};
use crate::objects::device;
use crate::objects::stream::PRIORITIES;
use crate::prelude::*;

const API_VERSION: u32 = 3020;

pub fn cuCtxCreate_v2(context: Out<CUcontext>, flags: u32, device: CUdevice) -> Result {
    let device = device::get(device)?;
    context::check_flags(flags)?;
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
    let context = context::current()?;
    out.set(context.handle.raw())?;
    *context.users.lock() += 1;
    Ok(())
}

pub fn cuCtxDetach(handle: Handle) -> Result {
    let context = context::get(handle)?;
    let mut users = context.users.lock();
    *users = users.saturating_sub(1);
    if *users == 0 && !context.device.is_primary(handle) { cuCtxDestroy_v2(handle) } else { Ok(()) }
}

pub fn cuCtxPushCurrent_v2(handle: Handle) -> Result {
    ensure(handle != Handle::NULL)?;
    context::get(handle)?;
    STACK.with_borrow_mut(|stack| stack.push(handle));
    Ok(())
}

pub fn cuCtxPopCurrent_v2(popped: Out<CUcontext>) -> Result {
    let handle = STACK.with_borrow_mut(|stack| stack.pop());
    popped.offer(handle.unwrap_or(Handle::NULL).raw());
    handle.map(drop).ok_or(Error(CUDA_ERROR_INVALID_CONTEXT))
}

pub fn cuCtxSetCurrent(handle: Handle) -> Result {
    let replacement =
        if handle == Handle::NULL { None } else { Some(context::get(handle)?.handle) };
    STACK.with_borrow_mut(|stack| {
        stack.pop();
        stack.extend(replacement);
    });
    Ok(())
}

pub fn cuCtxGetCurrent(context: Out<CUcontext>) -> Result {
    context.set(context::top().unwrap_or(Handle::NULL).raw())
}

pub fn cuCtxGetDevice(device: Out<CUdevice>) -> Result {
    cuCtxGetDevice_v2(device, Handle::NULL)
}

pub fn cuCtxGetDevice_v2(device: Out<CUdevice>, context: Handle) -> Result {
    device.set(context::given_or_current(context)?.device.ordinal)
}

pub fn cuCtxGetId(context: Handle, id: Out<u64>) -> Result {
    id.set(context::given_or_current(context)?.id.id())
}

pub fn cuCtxGetApiVersion(context: Handle, version: Out<u32>) -> Result {
    context::given_or_current(context)?;
    version.set(API_VERSION)
}

pub fn cuCtxGetFlags(flags: Out<u32>) -> Result {
    flags.set(*context::current()?.flags.lock() | CU_CTX_MAP_HOST)
}

pub fn cuCtxSetFlags(flags: u32) -> Result {
    context::check_flags(flags)?;
    let context = context::current()?;
    if context.device.is_primary(context.handle) {
        return cuDevicePrimaryCtxSetFlags_v2(context.device.ordinal, flags);
    }
    *context.flags.lock() = flags;
    Ok(())
}

pub fn cuCtxSynchronize() -> Result {
    context::current()?.synchronize()
}

pub fn cuCtxSynchronize_v2(context: Handle) -> Result {
    context::given_or_current(context)?.synchronize()
}

fn core_limit(limit: CUlimit) -> Result<Limit> {
    match limit {
        CU_LIMIT_STACK_SIZE => Ok(Limit::Stack),
        CU_LIMIT_PRINTF_FIFO_SIZE => Ok(Limit::Printf),
        CU_LIMIT_MALLOC_HEAP_SIZE => Ok(Limit::Heap),
        CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT => Ok(Limit::ChildLaunches),
        _ if limit < CU_LIMIT_MAX => fail(CUDA_ERROR_UNSUPPORTED_LIMIT),
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuCtxGetLimit(value: Out<usize>, limit: CUlimit) -> Result {
    let context = context::current()?;
    value.set(match limit {
        CU_LIMIT_MAX_L2_FETCH_GRANULARITY => context.preferences.lock().fetch_granularity,
        CU_LIMIT_PERSISTING_L2_CACHE_SIZE => 0,
        CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH => context.preferences.lock().sync_depth,
        _ => context.core.limit(core_limit(limit)?) as usize,
    })
}

pub fn cuCtxSetLimit(limit: CUlimit, value: usize) -> Result {
    let context = context::current()?;
    match limit {
        CU_LIMIT_MAX_L2_FETCH_GRANULARITY => {
            ensure(value <= 128)?;
            context.preferences.lock().fetch_granularity = value;
            Ok(())
        }
        // No kernel waits for its children, so nothing is set aside for that.
        CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH => {
            ensure(value <= 24).map(|()| context.preferences.lock().sync_depth = value)
        }
        // The reference has this clamped to the device's most, which is none.
        CU_LIMIT_PERSISTING_L2_CACHE_SIZE => Ok(()),
        _ => Ok(context.core.set_limit(core_limit(limit)?, value as u64)?),
    }
}

/// No line of the cache ever persists.
pub fn cuCtxResetPersistingL2Cache() -> Result {
    context::current().map(drop)
}

pub fn cuCtxGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> Result {
    context::current()?;
    least.offer(*PRIORITIES.end());
    greatest.offer(*PRIORITIES.start());
    Ok(())
}

pub fn cuCtxGetCacheConfig(config: Out<CUfunc_cache>) -> Result {
    config.set(context::current()?.preferences.lock().cache)
}

pub fn cuCtxSetCacheConfig(config: CUfunc_cache) -> Result {
    ensure(config <= CU_FUNC_CACHE_PREFER_EQUAL)?;
    let context = context::current()?;
    context.preferences.lock().cache = config;
    context.core.answer_with(context.device.answers(config));
    Ok(())
}

pub fn cuCtxGetSharedMemConfig(config: Out<CUsharedconfig>) -> Result {
    context::current()?;
    config.set(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE)
}

/// The reference has this do nothing where the bank size is fixed.
pub fn cuCtxSetSharedMemConfig(config: CUsharedconfig) -> Result {
    context::current()?;
    ensure(config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE)
}

pub fn cuCtxEnablePeerAccess(peer: Handle, flags: u32) -> Result {
    if context::current()?.id == context::get(peer)?.id {
        return fail(CUDA_ERROR_INVALID_CONTEXT);
    }
    ensure(flags == 0)?;
    fail(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
}

pub fn cuCtxDisablePeerAccess(peer: Handle) -> Result {
    context::current().and(context::get(peer))?;
    fail(CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
}
