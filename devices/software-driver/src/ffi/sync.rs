//! Events and fences.

use super::*;
use crate::context::{Context, Parent};
use crate::event::{Event, EventPool, Fence, Flag, Signal};
use crate::handles::{self, Uses};
use crate::list::Queue;
use crate::lock;

pub unsafe fn zeEventPoolCreate(
    context: ze_context_handle_t,
    description: *const ze_event_pool_desc_t,
    device_count: u32,
    devices: *mut ze_device_handle_t,
    handle: *mut ze_event_pool_handle_t,
) -> Result<()> {
    let context = handles::get::<Context>(context)?;
    let description = unsafe { descriptor(description, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC) }?;
    ensure!(description.count > 0, ZE_RESULT_ERROR_INVALID_SIZE, "an event pool of no events");
    check_optional_array(devices, device_count)?;
    let pool = EventPool {
        parent: Parent::new(&context.uses)?,
        context,
        uses: Uses::new("an event pool"),
        flags: description.flags,
        capacity: description.count,
        taken: Default::default(),
    };
    unsafe { write_with(handle, || Ok(handles::insert(pool))) }
}

pub fn zeEventPoolDestroy(pool: ze_event_pool_handle_t) -> Result<()> {
    handles::destroy::<EventPool>(pool, |pool| Some(&pool.uses))?.parent.release();
    Ok(())
}

pub unsafe fn zeEventCreate(
    pool: ze_event_pool_handle_t,
    description: *const ze_event_desc_t,
    handle: *mut ze_event_handle_t,
) -> Result<()> {
    let pool = handles::get::<EventPool>(pool)?;
    let ze_event_desc_t { index, signal, wait, .. } =
        *unsafe { descriptor(description, ZE_STRUCTURE_TYPE_EVENT_DESC) }?;
    let create = || {
        let parent = Parent::new(&pool.uses)?;
        ensure!(
            index < pool.capacity && lock(&pool.taken).insert(index),
            ZE_RESULT_ERROR_INVALID_ARGUMENT,
            "event {index} of a pool of {} is taken or out of range",
            pool.capacity
        );
        let flag = Flag::new("an event", (signal | wait) & ZE_EVENT_SCOPE_FLAG_HOST != 0);
        Ok(handles::insert(Event { pool, parent, index, flag }))
    };
    unsafe { write_with(handle, create) }
}

pub fn zeEventDestroy(event: ze_event_handle_t) -> Result<()> {
    let event = handles::destroy::<Event>(event, |event| Some(&event.flag.uses))?;
    lock(&event.pool.taken).remove(&event.index);
    event.parent.release();
    Ok(())
}

pub fn zeEventHostSignal(event: ze_event_handle_t) -> Result<()> {
    let event = handles::get::<Event>(event)?;
    event.check_host_visible()?;
    event.flag.check_is_plain()?;
    event.pool.context.signal_from_host(&event.flag);
    Ok(())
}

pub fn zeEventHostSynchronize(event: ze_event_handle_t, nanoseconds: u64) -> Result<()> {
    let event = handles::get::<Event>(event)?;
    event.check_host_visible()?;
    event.pool.context.wait_for_flag(&event.flag, timeout(nanoseconds))?;
    ensure!(
        !event.flag.signal().writes_unflushed,
        ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
        "the event follows writes to host-visible memory, and without ZE_EVENT_SCOPE_FLAG_HOST the \
         host may not see them"
    );
    Ok(())
}

pub fn zeEventQueryStatus(event: ze_event_handle_t) -> Result<()> {
    zeEventHostSynchronize(event, 0)
}

pub fn zeEventHostReset(event: ze_event_handle_t) -> Result<()> {
    let event = handles::get::<Event>(event)?;
    event.check_host_visible()?;
    reset(&event.flag)
}

fn reset(flag: &Flag) -> Result<()> {
    ensure!(
        !(flag.is_set() && flag.uses.is_held()),
        ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
        "an unfinished command may yet wait for this signal"
    );
    flag.reset();
    Ok(())
}

pub unsafe fn zeEventQueryKernelTimestamp(
    event: ze_event_handle_t,
    result: *mut ze_kernel_timestamp_result_t,
) -> Result<()> {
    let event = handles::get::<Event>(event)?;
    let timed = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | ZE_EVENT_POOL_FLAG_KERNEL_MAPPED_TIMESTAMP;
    ensure!(
        event.pool.flags & timed != 0,
        ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
        "the event's pool lacks ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP"
    );
    event.pool.context.wait_for_flag(&event.flag, timeout(0))?;
    let signal = event.flag.signal();
    let times = ze_kernel_timestamp_data_t { kernelStart: signal.start, kernelEnd: signal.end };
    unsafe { write(result, ze_kernel_timestamp_result_t { global: times, context: times }) }
}

pub unsafe fn zeFenceCreate(
    queue: ze_command_queue_handle_t,
    description: *const ze_fence_desc_t,
    handle: *mut ze_fence_handle_t,
) -> Result<()> {
    let queue = handles::get::<Queue>(queue)?;
    let description = unsafe { descriptor(description, ZE_STRUCTURE_TYPE_FENCE_DESC) }?;
    let flag = Flag::new("a fence", true);
    if description.flags & ZE_FENCE_FLAG_SIGNALED != 0 {
        flag.set(Signal::default());
    }
    let fence = Fence { parent: Parent::new(&queue.uses)?, queue, flag };
    unsafe { write_with(handle, || Ok(handles::insert(fence))) }
}

pub fn zeFenceDestroy(fence: ze_fence_handle_t) -> Result<()> {
    handles::destroy::<Fence>(fence, |fence| Some(&fence.flag.uses))?.parent.release();
    Ok(())
}

pub fn zeFenceHostSynchronize(fence: ze_fence_handle_t, nanoseconds: u64) -> Result<()> {
    let fence = handles::get::<Fence>(fence)?;
    fence.queue.context.wait_for_flag(&fence.flag, timeout(nanoseconds))
}

pub fn zeFenceQueryStatus(fence: ze_fence_handle_t) -> Result<()> {
    zeFenceHostSynchronize(fence, 0)
}

pub fn zeFenceReset(fence: ze_fence_handle_t) -> Result<()> {
    reset(&handles::get::<Fence>(fence)?.flag)
}
