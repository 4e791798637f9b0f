//! Making, asking and waiting for streams.

use crate::objects::context::{self, CONTEXTS};
use crate::objects::ordered;
use crate::objects::stream::{PRIORITIES, STREAMS};
use crate::objects::target::Target;
use crate::prelude::*;

fn within_range(priority: i32) -> i32 {
    priority.clamp(*PRIORITIES.start(), *PRIORITIES.end())
}

pub fn cuStreamCreate(stream: Out<CUstream>, flags: u32) -> Result {
    cuStreamCreateWithPriority(stream, flags, 0)
}

pub fn cuStreamCreateWithPriority(out: Out<CUstream>, flags: u32, priority: i32) -> Result {
    let context = context::current()?;
    ensure(flags <= CU_STREAM_NON_BLOCKING)?;
    out.set_with(|| {
        let stream = context.streams.create(flags, within_range(priority))?;
        Ok(STREAMS.insert(&context.owner, stream.handle, stream).handle.raw())
    })
}

pub fn cuStreamDestroy_v2(handle: Handle) -> Result {
    let stream = STREAMS.remove(handle)?;
    CONTEXTS.get(stream.context)?.streams.release(stream);
    Ok(())
}

pub fn cuStreamSynchronize(stream: Handle) -> Result {
    Target::of(stream)?.awaited()?.iter().try_for_each(|one| one.sequence.core.synchronize())?;
    ordered::after_wait();
    Ok(())
}

pub fn cuStreamQuery(stream: Handle) -> Result {
    for one in Target::of(stream)?.awaited()? {
        if !one.sequence.core.is_idle()? {
            return fail(CUDA_ERROR_NOT_READY);
        }
    }
    Ok(())
}

pub fn cuStreamGetFlags(stream: Handle, flags: Out<u32>) -> Result {
    flags.set(Target::of(stream)?.stream.flags)
}

pub fn cuStreamGetPriority(stream: Handle, priority: Out<i32>) -> Result {
    priority.set(Target::of(stream)?.stream.hints.lock().priority())
}

pub fn cuStreamGetId(stream: Handle, id: Out<u64>) -> Result {
    id.set(Target::of(stream)?.stream.handle.id())
}

pub fn cuStreamGetDevice(stream: Handle, device: Out<CUdevice>) -> Result {
    device.set(Target::of(stream)?.context.device.ordinal)
}

pub fn cuStreamGetCtx(stream: Handle, context: Out<CUcontext>) -> Result {
    context.set(Target::of(stream)?.context.handle.raw())
}

pub fn cuStreamGetCtx_v2(
    stream: CUstream,
    context: Out<CUcontext>,
    green: Out<CUgreenCtx>,
) -> Result {
    green.offer(std::ptr::null_mut());
    cuStreamGetCtx(stream.into(), context)
}

fn check_hint(attribute: CUstreamAttrID) -> Result {
    ensure(matches!(
        attribute,
        CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
            | CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY
            | CU_LAUNCH_ATTRIBUTE_PRIORITY
            | CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING
            | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP
            | CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN
    ))
}

pub fn cuStreamGetAttribute(
    stream: Handle,
    attribute: CUstreamAttrID,
    value: Out<CUstreamAttrValue>,
) -> Result {
    check_hint(attribute)?;
    value.set(Target::of(stream)?.stream.hints.lock().get(attribute))
}

/// The stream's queue keeps the priority that it was made with.
pub fn cuStreamSetAttribute(
    stream: Handle,
    attribute: CUstreamAttrID,
    value: In<CUstreamAttrValue>,
) -> Result {
    check_hint(attribute)?;
    let stream = Target::of(stream)?.stream;
    let mut hints = stream.hints.lock();
    hints.set(attribute, value.get()?);
    let priority = within_range(hints.priority());
    hints.set_priority(priority);
    Ok(())
}

pub fn cuStreamCopyAttributes(to: Handle, from: Handle) -> Result {
    let hints = Target::of(from)?.stream.hints.lock().clone();
    *Target::of(to)?.stream.hints.lock() = hints;
    Ok(())
}
