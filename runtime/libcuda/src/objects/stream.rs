//! Streams, and the rules by which they take turns with the legacy stream.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::*};

use parking_lot::RwLock;

use crate::hints::Hints;
use crate::objects::capture::{self, Participation};
use crate::objects::sequence::{Point, Sequence};
use crate::prelude::*;

/// From the greatest to the least.
pub const PRIORITIES: RangeInclusive<i32> = -1..=0;

/// The streams that programs have created.
pub static STREAMS: Index<Stream> = Index::new(CUDA_ERROR_INVALID_HANDLE);

pub struct Stream {
    pub handle: Handle,
    pub context: Handle,
    pub sequence: Sequence,
    pub flags: u32,
    pub capture: Arc<Participation>,
    /// The legacy stream's position when this stream last waited for it.
    legacy_seen: AtomicU64,
    /// This stream's position when the legacy stream last waited for it.
    seen_by_legacy: AtomicU64,
    pub hints: Mutex<Hints>,
}

/// A context's streams.
pub struct Streams {
    pub legacy: Arc<Stream>,
    /// All the others.
    created: RwLock<BTreeMap<Handle, Arc<Stream>>>,
    /// Those of them that were destroyed, or whose thread has ended, and that may still have work.
    released: Mutex<Vec<Arc<Stream>>>,
    per_thread: Mutex<HashMap<Handle, Arc<Stream>>>,
    /// What `cuCtxWaitEvent` has named, which new streams must wait for too.
    awaited: Mutex<Vec<Point>>,
}

impl Stream {
    fn new(
        context: Handle,
        core: &ptxe_runtime::Context,
        flags: u32,
        priority: i32,
    ) -> Result<Arc<Self>> {
        let mut hints = Hints::default();
        hints.set_priority(priority);
        Ok(Arc::new(Self {
            handle: Handle::fresh(),
            context,
            sequence: Sequence::new(core.stream_with_priority(priority)?),
            flags,
            capture: Arc::default(),
            legacy_seen: AtomicU64::new(0),
            seen_by_legacy: AtomicU64::new(0),
            hints: Mutex::new(hints),
        }))
    }

    /// Whether it takes turns with the legacy stream.
    pub fn is_blocking(&self) -> bool {
        self.flags & CU_STREAM_NON_BLOCKING == 0
    }

    /// Waits for `other`, unless it has got no work since the position in `seen`.
    fn follow(&self, other: &Stream, seen: &AtomicU64) -> Result {
        if let Some(position) =
            other.sequence.core.position().filter(|position| *position != seen.load(Acquire))
        {
            self.sequence.wait(&other.sequence.record(false)?)?;
            seen.store(position, Release);
        }
        Ok(())
    }
}

impl Streams {
    pub fn new(context: Handle, core: &ptxe_runtime::Context) -> Result<Self> {
        Ok(Self {
            legacy: Stream::new(context, core, CU_STREAM_DEFAULT, 0)?,
            created: RwLock::default(),
            released: Mutex::default(),
            per_thread: Mutex::default(),
            awaited: Mutex::default(),
        })
    }

    pub fn abandon_captures(&self) {
        self.all().iter().for_each(|stream| stream.capture.abandon(stream.handle));
    }

    pub fn all(&self) -> Vec<Arc<Stream>> {
        self.created.read_recursive().values().chain([&self.legacy]).cloned().collect()
    }

    /// A wait for the whole context cannot be captured.
    pub fn forbid_capture(&self) -> Result {
        self.spoil_captures(|_| true, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
    }

    /// Spoils the capture of every stream that is in the way, and fails if there is one.
    pub fn spoil_captures(&self, is_in_the_way: fn(&Stream) -> bool, code: CUresult) -> Result {
        let mut outcome = Ok(());
        if capture::is_any_active() {
            for stream in self.all().iter().filter(|stream| is_in_the_way(stream)) {
                outcome = stream.capture.forbid(code).and(outcome);
            }
        }
        outcome
    }

    /// Puts the waits before a stream's next work that the default-stream rules ask for.
    #[inline]
    pub fn take_turn(&self, stream: &Stream) -> Result {
        if stream.handle == self.legacy.handle {
            for other in self.created.read_recursive().values().filter(|one| one.is_blocking()) {
                stream.follow(other, &other.seen_by_legacy)?;
            }
        } else if stream.is_blocking() {
            stream.follow(&self.legacy, &stream.legacy_seen)?;
        }
        Ok(())
    }

    /// Makes all later work in the context wait.
    pub fn wait(&self, point: Point) -> Result {
        let mut awaited = self.awaited.lock();
        awaited.retain(|earlier| !earlier.core.is_past());
        awaited.push(point.clone());
        drop(awaited);
        self.all().iter().try_for_each(|stream| stream.sequence.wait(&point))
    }

    pub fn create(&self, flags: u32, priority: i32) -> Result<Arc<Stream>> {
        let core = self.legacy.sequence.core.context();
        let stream = Stream::new(self.legacy.context, core, flags, priority)?;
        self.awaited.lock().iter().try_for_each(|point| stream.sequence.wait(point))?;
        self.created.write().insert(stream.handle, stream.clone());
        Ok(stream)
    }

    /// Its work goes on, and the legacy stream's next work must still follow it.
    pub fn release(&self, stream: Arc<Stream>) {
        stream.capture.abandon(stream.handle);
        self.released.lock().push(stream);
        self.drop_finished();
    }

    pub fn drop_finished(&self) {
        let is_finished = |one: &mut Arc<Stream>| !matches!(one.sequence.core.is_idle(), Ok(false));
        let finished: Vec<_> = self.released.lock().extract_if(.., is_finished).collect();
        for stream in &finished {
            self.created.write().remove(&stream.handle);
        }
    }

    pub fn of_thread(&self, thread: Handle) -> Result<Arc<Stream>> {
        let mut per_thread = self.per_thread.lock();
        if let Some(stream) = per_thread.get(&thread) {
            return Ok(stream.clone());
        }
        let stream = self.create(CU_STREAM_DEFAULT, 0)?;
        per_thread.insert(thread, stream.clone());
        Ok(stream)
    }

    pub fn release_of_thread(&self, thread: Handle) {
        let stream = self.per_thread.lock().remove(&thread);
        stream.into_iter().for_each(|stream| self.release(stream));
    }
}
