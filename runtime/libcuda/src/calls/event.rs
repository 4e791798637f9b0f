//! Recording events, and waiting for them.

use crate::objects::event::{EVENTS, Event};
use crate::objects::graph::work::Work;
use crate::objects::published::{Page, SharedEvent};
use crate::objects::sequence::Sequence;
use crate::objects::target::Target;
use crate::objects::{context, ordered};
use crate::prelude::*;

/// `None` if the event has never been recorded.
fn recorded(event: &Event) -> Result<Option<ptxe_runtime::Event>> {
    Ok(event.recorded(CUDA_ERROR_CAPTURED_EVENT)?.map(|point| point.core))
}

pub fn cuEventCreate(event: Out<CUevent>, flags: u32) -> Result {
    let context = context::current()?;
    let is_timed = flags & CU_EVENT_DISABLE_TIMING == 0;
    ensure(flags < 2 * CU_EVENT_INTERPROCESS && !(is_timed && flags & CU_EVENT_INTERPROCESS != 0))?;
    let page = (flags & CU_EVENT_INTERPROCESS != 0).then(Page::new).transpose()?;
    let shared = page.map(|page| SharedEvent::new(page, &context.core));
    let make = |handle| Event::new(handle, context.id, is_timed, shared);
    event.set_with(|| Ok(EVENTS.add(&context.owner, make).latest.event.raw()))
}

pub fn cuEventDestroy_v2(event: Handle) -> Result {
    EVENTS.remove(event).map(drop)
}

pub fn cuEventRecord(event: Handle, stream: Handle) -> Result {
    cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT)
}

pub fn cuEventRecordWithFlags(event: Handle, stream: Handle, flags: u32) -> Result {
    let (event, target) = (EVENTS.get(event)?, Target::of(stream)?);
    if event.context_id != target.context.id {
        return fail(CUDA_ERROR_INVALID_HANDLE);
    }
    let capture = &target.stream.capture;
    match (flags, capture.is_active()) {
        (CU_EVENT_RECORD_DEFAULT, false) => event.latest.record(target.ordered()?),
        (CU_EVENT_RECORD_DEFAULT, true) => capture.present_tail().map(|tail| event.capture(tail)),
        (CU_EVENT_RECORD_EXTERNAL, true) => capture.add(Work::Record(event.latest.clone())),
        (CU_EVENT_RECORD_EXTERNAL, false) => fail(CUDA_ERROR_ILLEGAL_STATE),
        _ => Err(INVALID_VALUE),
    }
}

pub fn cuStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Result {
    let (event, target) = (EVENTS.get(event)?, Target::of(stream)?);
    let capture = &target.stream.capture;
    match (flags, capture.is_active()) {
        (CU_EVENT_WAIT_DEFAULT, _) => {}
        (CU_EVENT_WAIT_EXTERNAL, true) => return capture.add(Work::Wait(event.latest.clone())),
        (CU_EVENT_WAIT_EXTERNAL, false) => return fail(CUDA_ERROR_ILLEGAL_STATE),
        _ => return Err(INVALID_VALUE),
    }
    match (event.captured(), event.latest.get()?) {
        (Some(tail), _) => tail.join(capture, target.is_legacy()),
        (None, Some(point)) => {
            capture.forbid(CUDA_ERROR_STREAM_CAPTURE_ISOLATION)?;
            target.ordered()?.wait(&point)
        }
        (None, None) => Ok(()),
    }
}

pub fn cuEventQuery(event: Handle) -> Result {
    match recorded(&*EVENTS.get(event)?)? {
        Some(point) if !point.is_done()? => fail(CUDA_ERROR_NOT_READY),
        _ => Ok(()),
    }
}

pub fn cuEventSynchronize(event: Handle) -> Result {
    recorded(&*EVENTS.get(event)?)?.map_or(Ok(()), |point| point.synchronize())?;
    ordered::after_wait();
    Ok(())
}

pub fn cuEventElapsedTime_v2(milliseconds: Out<f32>, start: Handle, end: Handle) -> Result {
    let (start, end) = (EVENTS.get(start)?, EVENTS.get(end)?);
    let is_comparable =
        start.latest.is_timed && end.latest.is_timed && start.context_id == end.context_id;
    let (Some(start), Some(end), true) = (recorded(&start)?, recorded(&end)?, is_comparable) else {
        return fail(CUDA_ERROR_INVALID_HANDLE);
    };
    if !(start.is_done()? && end.is_done()?) {
        return fail(CUDA_ERROR_NOT_READY);
    }
    milliseconds.set((end.seconds_since(&start)? * 1000.0) as f32)
}

pub fn cuCtxRecordEvent(context: Handle, event: Handle) -> Result {
    let (context, event) = (context::given_or_current(context)?, EVENTS.get(event)?);
    if event.context_id != context.id {
        return fail(CUDA_ERROR_INVALID_HANDLE);
    }
    context.streams.forbid_capture()?;
    let join = Sequence::new(context.core.stream()?);
    for stream in context.streams.all() {
        join.wait(&stream.sequence.record(false)?)?;
    }
    event.latest.record(&join)
}

pub fn cuCtxWaitEvent(context: Handle, event: Handle) -> Result {
    let context = context::given_or_current(context)?;
    context.streams.forbid_capture()?;
    let point = EVENTS.get(event)?.recorded(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)?;
    point.map_or(Ok(()), |point| context.streams.wait(point))
}
