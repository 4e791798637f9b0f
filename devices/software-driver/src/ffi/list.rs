//! Queues, lists and the commands appended to them.

use std::sync::Arc;

use super::*;
use crate::command::{Command, Operation, Region};
use crate::context::Context;
use crate::device::{Device, MAX_FILL_PATTERN};
use crate::event::{Event, Fence, Flag};
use crate::handles;
use crate::kernel::Kernel;
use crate::list::{List, Queue, check_ordinal};

pub unsafe fn zeCommandQueueCreate(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    description: *const ze_command_queue_desc_t,
    handle: *mut ze_command_queue_handle_t,
) -> Result<()> {
    let (context, device) = (handles::get::<Context>(context)?, Device::get(device)?);
    let description = unsafe { descriptor(description, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC) }?;
    unsafe { write_with(handle, || Queue::new(context, device, description).map(handles::insert)) }
}

pub fn zeCommandQueueDestroy(queue: ze_command_queue_handle_t) -> Result<()> {
    handles::destroy::<Queue>(queue, |queue| Some(&queue.uses))?.close();
    Ok(())
}

unsafe fn lists(count: u32, lists: *mut ze_command_list_handle_t) -> Result<Vec<Arc<List>>> {
    unsafe { slice(lists, count as usize) }?.iter().map(|list| handles::get(*list)).collect()
}

pub unsafe fn zeCommandQueueExecuteCommandLists(
    queue: ze_command_queue_handle_t,
    count: u32,
    closed: *mut ze_command_list_handle_t,
    fence: ze_fence_handle_t,
) -> Result<()> {
    let queue = handles::get::<Queue>(queue)?;
    let fence = (!fence.is_null()).then(|| handles::get::<Fence>(fence)).transpose()?;
    ensure!(
        fence.as_ref().is_none_or(|fence| Arc::ptr_eq(&fence.queue, &queue)),
        ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
        "the fence belongs to another queue"
    );
    queue.execute(&unsafe { lists(count, closed) }?, Vec::new(), fence.map(|it| it.flag.clone()))
}

pub fn zeCommandQueueSynchronize(queue: ze_command_queue_handle_t, nanoseconds: u64) -> Result<()> {
    let queue = handles::get::<Queue>(queue)?;
    queue.context.wait_for_queue(queue.id, timeout(nanoseconds))
}

pub unsafe fn zeCommandListCreate(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    description: *const ze_command_list_desc_t,
    handle: *mut ze_command_list_handle_t,
) -> Result<()> {
    let (context, device) = (handles::get::<Context>(context)?, Device::get(device)?);
    let description = unsafe { descriptor(description, ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC) }?;
    check_ordinal(description.commandQueueGroupOrdinal)?;
    let in_order = description.flags & ZE_COMMAND_LIST_FLAG_IN_ORDER != 0;
    unsafe {
        write_with(handle, || List::new(context, device, in_order, None).map(handles::insert))
    }
}

pub unsafe fn zeCommandListCreateImmediate(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    description: *const ze_command_queue_desc_t,
    handle: *mut ze_command_list_handle_t,
) -> Result<()> {
    let (context, device) = (handles::get::<Context>(context)?, Device::get(device)?);
    let description = unsafe { descriptor(description, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC) }?;
    let in_order = description.flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER != 0;
    let create = || {
        let queue = Queue::new(context.clone(), device, description)?;
        List::new(context, device, in_order, Some(queue)).map(handles::insert)
    };
    unsafe { write_with(handle, create) }
}

pub fn zeCommandListDestroy(list: ze_command_list_handle_t) -> Result<()> {
    let list = handles::destroy::<List>(list, |list| Some(list.uses()))?;
    if let Some(queue) = &list.immediate {
        queue.close();
    }
    list.parent.release();
    Ok(())
}

pub fn zeCommandListClose(list: ze_command_list_handle_t) -> Result<()> {
    handles::get::<List>(list)?.close()
}

pub fn zeCommandListReset(list: ze_command_list_handle_t) -> Result<()> {
    handles::get::<List>(list)?.reset()
}

pub fn zeCommandListHostSynchronize(
    list: ze_command_list_handle_t,
    nanoseconds: u64,
) -> Result<()> {
    let list = handles::get::<List>(list)?;
    list.context.wait_for_queue(list.queue()?.id, timeout(nanoseconds))
}

fn flag(list: &List, event: ze_event_handle_t) -> Result<Arc<Flag>> {
    let event = handles::get::<Event>(event)?;
    list.context.check_owns(&event.pool.context, "event")?;
    Ok(event.flag.clone())
}

/// The last three parameters of every append: the event to signal, and those to wait for.
struct Events(ze_event_handle_t, u32, *mut ze_event_handle_t);

impl Events {
    unsafe fn command(self, list: &List, operation: Operation) -> Result<Command> {
        let Events(signal, count, waits) = self;
        check_optional_array(waits, count)?;
        let waits = unsafe { slice(waits, count as usize) }?.iter().map(|wait| flag(list, *wait));
        Ok(Command {
            ordered: matches!(operation, Operation::Barrier),
            operation,
            waits: waits.collect::<Result<_>>()?,
            signal: (!signal.is_null()).then(|| flag(list, signal)).transpose()?,
        })
    }
}

unsafe fn append(
    list: ze_command_list_handle_t,
    events: Events,
    operation: impl FnOnce(&Context) -> Result<Operation>,
) -> Result<()> {
    let list = handles::get::<List>(list)?;
    let operation = operation(&list.context)?;
    list.append(unsafe { events.command(&list, operation) }?)
}

pub unsafe fn zeCommandListImmediateAppendCommandListsExp(
    list: ze_command_list_handle_t,
    count: u32,
    closed: *mut ze_command_list_handle_t,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    let list = handles::get::<List>(list)?;
    let _caller = list.enter()?;
    let events = unsafe { Events(signal, wait_count, waits).command(&list, Operation::Barrier) }?;
    list.queue()?.execute(&unsafe { lists(count, closed) }?, events.waits, events.signal)
}

pub unsafe fn zeCommandListAppendBarrier(
    list: ze_command_list_handle_t,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    unsafe { append(list, Events(signal, wait_count, waits), |_| Ok(Operation::Barrier)) }
}

pub fn zeCommandListAppendSignalEvent(
    list: ze_command_list_handle_t,
    event: ze_event_handle_t,
) -> Result<()> {
    let list = handles::get::<List>(list)?;
    list.append(Command::barrier(Vec::new(), Some(flag(&list, event)?)))
}

pub unsafe fn zeCommandListAppendWaitOnEvents(
    list: ze_command_list_handle_t,
    count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    unsafe {
        slice(waits, count as usize)?;
        zeCommandListAppendBarrier(list, std::ptr::null_mut(), count, waits)
    }
}

pub fn zeCommandListAppendEventReset(
    list: ze_command_list_handle_t,
    event: ze_event_handle_t,
) -> Result<()> {
    let list = handles::get::<List>(list)?;
    let operation = Operation::Reset(flag(&list, event)?);
    list.append(Command { operation, ..Command::barrier(Vec::new(), None) })
}

pub unsafe fn zeCommandListAppendWriteGlobalTimestamp(
    list: ze_command_list_handle_t,
    to: *mut u64,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    let operation = |context: &Context| {
        context.span(to as u64, size_of::<u64>()).map(Operation::WriteTimestamp)
    };
    unsafe { append(list, Events(signal, wait_count, waits), operation) }
}

pub unsafe fn zeCommandListAppendMemoryCopy(
    list: ze_command_list_handle_t,
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    let operation = |context: &Context| {
        Ok(Operation::Copy {
            to: context.span(to as u64, size)?,
            from: context.span(from as u64, size)?,
            size,
        })
    };
    unsafe { append(list, Events(signal, wait_count, waits), operation) }
}

pub unsafe fn zeCommandListAppendMemoryFill(
    list: ze_command_list_handle_t,
    to: *mut c_void,
    pattern: *const c_void,
    pattern_size: usize,
    size: usize,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    ensure!(
        pattern_size.is_power_of_two() && pattern_size <= MAX_FILL_PATTERN,
        ZE_RESULT_ERROR_INVALID_SIZE,
        "a fill pattern has 1, 2, 4, 8 or 16 bytes, not {pattern_size}"
    );
    ensure!(
        size.is_multiple_of(pattern_size),
        ZE_RESULT_ERROR_INVALID_SIZE,
        "fills take multiples of their pattern's {pattern_size} bytes, not {size}"
    );
    ensure!(
        (to as usize).is_multiple_of(pattern_size),
        ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT,
        "fills start at multiples of their pattern's {pattern_size} bytes, not at {to:p}"
    );
    let pattern = unsafe { slice(pattern.cast::<u8>(), pattern_size) }?.to_vec();
    let operation = |context: &Context| {
        Ok(Operation::Fill { to: context.span(to as u64, size)?, size, pattern })
    };
    unsafe { append(list, Events(signal, wait_count, waits), operation) }
}

/// A depth of 0 means a 2-D region, whose slice pitch is ignored.
fn extent(region: &ze_copy_region_t) -> [usize; 3] {
    [region.width, region.height, region.depth.max(1)].map(|length| length as usize)
}

fn resolve_region(
    context: &Context,
    cuts_offsets: bool,
    base: u64,
    region: &ze_copy_region_t,
    row_pitch: u32,
    slice_pitch: u32,
) -> Result<Region> {
    let [width, height, depth] = extent(region);
    ensure!(width > 0 && height > 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "a copy of an empty region");
    let row_pitch = row_pitch as usize;
    let slice_pitch = if region.depth == 0 { 0 } else { slice_pitch as usize };
    let offset = |x: usize, y: usize, z: usize| {
        x.saturating_add(y * row_pitch).saturating_add(z * slice_pitch)
    };
    let origin = offset(region.originX as usize, region.originY as usize, region.originZ as usize);
    let (start, size) = (base.saturating_add(origin as u64), offset(width, height - 1, depth - 1));
    let span = context.span(start, size)?;
    let end = span.allocation.as_ref().map_or(0, |it| start - it.address + size as u64);
    ensure!(
        !cuts_offsets || end <= 1 << 32,
        ZE_RESULT_ERROR_INVALID_SIZE,
        "a region ends beyond its allocation's first 4 GiB, where Intel's driver cuts its offset"
    );
    ensure!(
        context.span(base, 0)?.allocation.map(|it| it.id)
            == span.allocation.as_ref().map(|it| it.id),
        ZE_RESULT_ERROR_INVALID_SIZE,
        "a region starts at offset {origin}, beyond its allocation"
    );
    Ok(Region { span, row_pitch, slice_pitch })
}

pub unsafe fn zeCommandListAppendMemoryCopyRegion(
    list: ze_command_list_handle_t,
    to: *mut c_void,
    to_region: *const ze_copy_region_t,
    to_pitch: u32,
    to_slice_pitch: u32,
    from: *const c_void,
    from_region: *const ze_copy_region_t,
    from_pitch: u32,
    from_slice_pitch: u32,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    let (to_region, from_region) = unsafe { (read(to_region)?, read(from_region)?) };
    let extent = match (extent(to_region), extent(from_region)) {
        (to, from) if to == from => to,
        (to, from) => {
            return Err(error!(ZE_RESULT_ERROR_INVALID_ARGUMENT, "a copy from {from:?} to {to:?}"));
        }
    };
    let cuts = handles::get::<List>(list)?.device.habits.cuts_region_offsets;
    let operation = |context: &Context| {
        let to = resolve_region(context, cuts, to as u64, to_region, to_pitch, to_slice_pitch)?;
        let from =
            resolve_region(context, cuts, from as u64, from_region, from_pitch, from_slice_pitch)?;
        Ok(Operation::CopyRegion { to, from, extent })
    };
    unsafe { append(list, Events(signal, wait_count, waits), operation) }
}

/// A hint, and all memory is already the host's.
pub fn zeCommandListAppendMemoryPrefetch(
    list: ze_command_list_handle_t,
    pointer: *const c_void,
    _: usize,
) -> Result<()> {
    handles::get::<List>(list)?.context.find(pointer as u64).map(drop)
}

pub fn zeCommandListAppendMemAdvise(
    list: ze_command_list_handle_t,
    device: ze_device_handle_t,
    pointer: *const c_void,
    size: usize,
    _: ze_memory_advice_t,
) -> Result<()> {
    Device::get(device)?;
    zeCommandListAppendMemoryPrefetch(list, pointer, size)
}

unsafe fn append_launch(
    list: ze_command_list_handle_t,
    kernel: ze_kernel_handle_t,
    groups: *const ze_group_count_t,
    cooperative: bool,
    events: Events,
) -> Result<()> {
    let (list, kernel) = (handles::get::<List>(list)?, handles::get::<Kernel>(kernel)?);
    list.context.check_owns(&kernel.module.context, "kernel")?;
    ensure!(
        kernel.module.device.index == list.device.index,
        ZE_RESULT_ERROR_INVALID_ARGUMENT,
        "a kernel for {} cannot run on {}",
        kernel.module.device.name,
        list.device.name
    );
    let groups = unsafe { read(groups) }?;
    let groups = [groups.groupCountX, groups.groupCountY, groups.groupCountZ];
    let settings = kernel.settings()?;
    let launch = kernel.launch(&settings, groups, cooperative)?;
    list.append(unsafe { events.command(&list, Operation::Launch(launch)) }?)
}

pub unsafe fn zeCommandListAppendLaunchKernel(
    list: ze_command_list_handle_t,
    kernel: ze_kernel_handle_t,
    groups: *const ze_group_count_t,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    unsafe { append_launch(list, kernel, groups, false, Events(signal, wait_count, waits)) }
}

pub unsafe fn zeCommandListAppendLaunchCooperativeKernel(
    list: ze_command_list_handle_t,
    kernel: ze_kernel_handle_t,
    groups: *const ze_group_count_t,
    signal: ze_event_handle_t,
    wait_count: u32,
    waits: *mut ze_event_handle_t,
) -> Result<()> {
    unsafe { append_launch(list, kernel, groups, true, Events(signal, wait_count, waits)) }
}
