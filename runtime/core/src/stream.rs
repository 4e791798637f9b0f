//! Streams and events.

use std::sync::Arc;

use bytemuck::Pod;

use crate::command::Operation;
use crate::error::{Result, ensure};
use crate::queue::Queue;
use crate::timeline::{Point, Timeline};
use crate::{Arg, Buffer, Command, Context, Kernel, Launch, context, launch};

/// A queue of work that runs in order, while the host and other streams go on.
///
/// A call returns before its work has run, unless about 16,000 commands are already waiting.
/// A kernel's fault is therefore reported by a later wait. Dropping a stream cancels nothing.
#[derive(Clone)]
pub struct Stream(Arc<Shared>);

struct Shared {
    context: Context,
    timeline: Arc<Timeline>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.context.0.close(&self.timeline);
    }
}

impl Context {
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with_priority(0)
    }

    /// As in CUDA, a negative priority is higher than the usual one.
    pub fn stream_with_priority(&self, priority: i32) -> Result<Stream> {
        self.status()?;
        let timeline = self.0.new_timeline(priority)?;
        Ok(Stream(Arc::new(Shared { context: self.clone(), timeline })))
    }
}

impl Stream {
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.timeline
    }

    /// Launches a kernel, with one argument for each of its PTX parameters.
    ///
    /// The first launch of a kernel compiles it, unless it is in the disk cache.
    pub fn launch(&self, kernel: &Kernel, launch: &Launch, arguments: &[Arg<'_>]) -> Result<()> {
        self.launch_packed(kernel, launch, &launch::pack(kernel, arguments)?)
    }

    /// Launches a kernel with its whole parameter block, laid out as its signature says.
    pub fn launch_packed(&self, kernel: &Kernel, launch: &Launch, parameters: &[u8]) -> Result<()> {
        let Shared { context, timeline } = &*self.0;
        self.check_context(kernel.context(), "kernel")?;
        if let Some(watcher) = &context.0.watcher {
            watcher.compare(self, kernel, launch, parameters);
        }
        if let Some(_turn) = timeline.direct_turn(&context.0) {
            let appended = kernel.with_variant(launch, parameters, |variant| {
                let is_alone = !variant.has_children();
                let append = || variant.append(&context.0, &timeline.queue, launch, parameters);
                is_alone.then(append).transpose()
            })?;
            if let Some(is_far_ahead) = appended {
                return if is_far_ahead { timeline.queue.throttle(&context.0) } else { Ok(()) };
            }
        }
        let (index, has_children) =
            kernel.with_variant(launch, parameters, |it| Ok((it.index, it.has_children())))?;
        let (kernel, launch, parameters) = (kernel.clone(), *launch, parameters.to_vec());
        timeline.defer(context, parameters.len(), move |context, queue| {
            if has_children {
                return kernel.run_with_children(queue, &launch, &parameters);
            }
            let is_far_ahead = kernel
                .with_variant_at(index, |it| it.append(context, queue, &launch, &parameters))?;
            if is_far_ahead { queue.throttle(context) } else { Ok(()) }
        })
    }

    /// Writes `values` to the start of `buffer` when the stream gets there. They are copied now.
    pub fn write<T: Pod>(&self, buffer: &Buffer, values: &[T]) -> Result<()> {
        self.check_context(buffer.context(), "buffer")?;
        let bytes = bytemuck::cast_slice(values);
        // SAFETY: a buffer outlives the work that was submitted before it is dropped.
        unsafe { self.write_to_address(buffer.slice(0, bytes.len())?.address(), bytes) }
    }

    /// As [`write`](Self::write), to any address.
    ///
    /// # Safety
    /// The destination may be written until the stream has passed this point.
    pub unsafe fn write_to_address(&self, address: u64, bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return self.context().status();
        }
        let write = move |context: &context::Shared, queue: &Arc<Queue>, bytes: &[u8]| {
            // SAFETY: the caller's promise.
            queue.submit(context, |encoder| unsafe { encoder.write(context, address, bytes) })
        };
        let Shared { context, timeline } = &*self.0;
        if let Some(_turn) = timeline.direct_turn(&context.0) {
            return write(&context.0, &timeline.queue, bytes);
        }
        let bytes = bytes.to_vec();
        timeline.defer(context, bytes.len(), move |context, queue| write(context, queue, &bytes))
    }

    pub fn submit(&self, command: &Command) -> Result<()> {
        let Shared { context, timeline } = &*self.0;
        command.check_context(context)?;
        match &command.operation {
            Operation::Launch { kernel, launch, parameters } => {
                self.launch_packed(kernel, launch, parameters)
            }
            Operation::Transfer(transfer) => {
                if let Some(_turn) = timeline.direct_turn(&context.0) {
                    return timeline.queue.submit(&context.0, |encoder| transfer.encode(encoder));
                }
                let transfer = transfer.clone();
                timeline.defer(context, 0, move |context, queue| {
                    queue.submit(context, |encoder| transfer.encode(encoder))
                })
            }
            Operation::Host(callback) => timeline.call(context, callback.clone()),
            Operation::Conditional(conditional) => {
                let conditional = conditional.clone();
                timeline.defer(context, 0, move |_, queue| conditional.run(queue))
            }
        }
    }

    /// An event that is done when everything submitted so far is.
    pub fn record(&self) -> Result<Event> {
        self.event(false)
    }

    /// As [`record`](Self::record), with the device's time for [`Event::seconds_since`].
    pub fn record_timed(&self) -> Result<Event> {
        self.event(true)
    }

    fn event(&self, is_timed: bool) -> Result<Event> {
        let Shared { context, timeline } = &*self.0;
        context.status()?;
        let point = timeline.point(&context.0, is_timed)?;
        timeline.queue.throttle_marks(&context.0)?;
        Ok(Event { context: context.clone(), point, is_timed })
    }

    /// Makes later work in this stream wait for `event`, which may be of another context.
    pub fn wait(&self, event: &Event) -> Result<()> {
        if event.context == *self.context() {
            return self.timeline().wait_for(self.context(), &event.point);
        }
        let event = event.clone();
        // The other context's fault is reported there.
        self.submit(&Command::host(move |_| drop(event.synchronize())))
    }

    /// Waits for everything submitted so far, and prints what its kernels printed.
    pub fn synchronize(&self) -> Result<()> {
        let Shared { context, timeline } = &*self.0;
        if !timeline.is_known_idle() {
            timeline.point(&context.0, false)?.wait(&context.0)?;
        }
        context.0.after_wait()
    }

    /// Whether everything submitted so far is done. Does not wait.
    pub fn is_idle(&self) -> Result<bool> {
        let Shared { context, timeline } = &*self.0;
        let is_idle =
            timeline.is_known_idle() || timeline.point(&context.0, false)?.poll(&context.0)?;
        if is_idle { context.0.after_wait() } else { context.status() }.map(|()| is_idle)
    }

    /// A number that grows with each submission, or `None` if all work is known to be done.
    pub fn position(&self) -> Option<u64> {
        (!self.timeline().is_known_idle()).then(|| self.timeline().position())
    }

    #[inline]
    pub(crate) fn check_context(&self, owner: &Context, what: &str) -> Result<()> {
        ensure!(owner == self.context(), InvalidArgument, "the {what} belongs to another context");
        Ok(())
    }
}

/// A point in a stream.
#[derive(Clone)]
pub struct Event {
    context: Context,
    point: Point,
    is_timed: bool,
}

impl Event {
    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn synchronize(&self) -> Result<()> {
        self.point.wait(&self.context.0)?;
        self.context.0.after_wait()
    }

    /// Does not wait.
    pub fn is_done(&self) -> Result<bool> {
        let is_done = self.point.poll(&self.context.0)?;
        if is_done { self.context.0.after_wait() } else { self.context.status() }.map(|()| is_done)
    }

    /// Whether the device is past the event, even if its context has failed. Does not wait.
    #[doc(hidden)]
    pub fn is_past(&self) -> bool {
        self.point.poll(&self.context.0).unwrap_or(true)
    }

    /// The device's time from `earlier` to this event. Waits for both, which must be timed.
    pub fn seconds_since(&self, earlier: &Event) -> Result<f64> {
        ensure!(self.is_timed && earlier.is_timed, InvalidArgument, "the event has no time");
        ensure!(self.context == earlier.context, InvalidArgument, "the events are of two contexts");
        earlier.synchronize()?;
        self.synchronize()?;
        let (start, end) = (&earlier.point.mark()?.signal, &self.point.mark()?.signal);
        Ok(self.context.device().raw().seconds_between(start.timestamp(), end.timestamp()))
    }
}
