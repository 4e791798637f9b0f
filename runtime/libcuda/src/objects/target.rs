//! The stream that a call names, be it the program's own or a default stream.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use crate::objects::context::{self, CONTEXTS, Context};
use crate::objects::graph::work::Work;
use crate::objects::sequence::Sequence;
use crate::objects::stream::{STREAMS, Stream};
use crate::objects::{capture, exit};
use crate::prelude::*;

static IS_BLOCKING: LazyLock<bool> = LazyLock::new(|| {
    let value = std::env::var("CUDA_LAUNCH_BLOCKING");
    value.is_ok_and(|value| value.trim().parse::<i64>().is_ok_and(|number| number != 0))
});

thread_local! {
    /// A `_ptds` or `_ptsz` call is running, in which null names the thread's own stream.
    static IS_PER_THREAD: Cell<bool> = const { Cell::new(false) };
    static THREAD_ID: Handle = Handle::fresh();
    static THREAD_END: RefCell<Option<ThreadEnd>> = const { RefCell::new(None) };
}

/// A stream that a call has named, with its context.
pub struct Target {
    pub context: Arc<Context>,
    pub stream: Arc<Stream>,
}

/// Releases a thread's own streams when it ends.
struct ThreadEnd(Handle);

impl Drop for ThreadEnd {
    fn drop(&mut self) {
        if ptxe_host::fork::is_child() {
            return;
        }
        for context in CONTEXTS.all() {
            context.streams.release_of_thread(self.0);
        }
    }
}

fn this_thread() -> Handle {
    let thread = THREAD_ID.with(|id| *id);
    // This fails only in a thread that is already ending.
    let _ = THREAD_END.try_with(|end| end.borrow_mut().get_or_insert_with(|| ThreadEnd(thread)).0);
    thread
}

pub fn with_per_thread_stream(call: impl FnOnce() -> Result) -> Result {
    struct Restore;
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_PER_THREAD.set(false);
        }
    }
    IS_PER_THREAD.set(true);
    let _restore = Restore;
    call()
}

impl Target {
    pub fn of(handle: Handle) -> Result<Self> {
        let raw = handle.raw();
        if raw > CU_STREAM_PER_THREAD {
            let stream = STREAMS.get(handle)?;
            return Ok(Self { context: CONTEXTS.get(stream.context)?, stream });
        }
        let context = context::current()?;
        let stream = match raw == CU_STREAM_PER_THREAD || (raw.is_null() && IS_PER_THREAD.get()) {
            true => context.streams.of_thread(this_thread())?,
            false => context.streams.legacy.clone(),
        };
        Ok(Self { context, stream })
    }

    pub fn is_legacy(&self) -> bool {
        Arc::ptr_eq(&self.stream, &self.context.streams.legacy)
    }

    /// Whether a blocking stream is being captured, which the legacy stream would have to wait for.
    pub fn would_join_capture(&self) -> bool {
        let is_in_the_way = |one: &Arc<Stream>| one.is_blocking() && one.capture.is_active();
        self.is_legacy()
            && capture::is_any_active()
            && self.context.streams.all().iter().any(is_in_the_way)
    }

    /// For a call that cannot be captured.
    fn forbid_capture(&self) -> Result {
        match self.is_legacy() {
            true => self
                .context
                .streams
                .spoil_captures(Stream::is_blocking, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT),
            false => self.stream.capture.forbid(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED),
        }
    }

    /// The stream, after the waits that the default-stream rules put before its next work.
    #[inline]
    pub fn ordered(&self) -> Result<&Sequence> {
        self.forbid_capture()?;
        self.context.streams.take_turn(&self.stream)?;
        Ok(&self.stream.sequence)
    }

    /// Runs the work, or adds it to the graph that is being captured. Work with no command takes
    /// its turn too.
    pub fn enqueue(&self, work: Work) -> Result {
        if self.stream.capture.is_active() {
            return self.stream.capture.add(work);
        }
        work.check_memory()?;
        let stream = &self.ordered()?.core;
        Ok(work.commands().iter().try_for_each(|command| stream.submit(command))?)
    }

    /// Under `CUDA_LAUNCH_BLOCKING`, waits for what has just been launched.
    #[inline]
    pub fn after_launch(&self) -> Result {
        exit::wait_at_exit();
        if *IS_BLOCKING { Ok(self.stream.sequence.core.synchronize()?) } else { Ok(()) }
    }

    /// The streams to wait for: the legacy stream stands for every blocking one. Asking after them
    /// submits nothing, which would make one wait for another.
    pub fn awaited(&self) -> Result<Vec<Arc<Stream>>> {
        self.forbid_capture()?;
        Ok(match self.is_legacy() {
            true => {
                self.context.streams.all().into_iter().filter(|one| one.is_blocking()).collect()
            }
            false => vec![self.stream.clone()],
        })
    }
}
