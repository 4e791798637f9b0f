//! Stream capture: work that is submitted to a stream becomes nodes of a graph.

use std::sync::Weak;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::*};
use std::thread::{self, ThreadId};

use rustc_hash::FxHashSet;

use crate::objects::graph::Graph;
use crate::objects::graph::edges::Edge;
use crate::objects::graph::work::Work;
use crate::prelude::*;

/// How many streams take part in any capture.
static PARTICIPANTS: AtomicUsize = AtomicUsize::new(0);

pub fn is_any_active() -> bool {
    PARTICIPANTS.load(Acquire) > 0
}

pub struct Capture {
    pub id: Handle,
    pub graph: Arc<Graph>,
    /// The caller gave the graph, and keeps it whatever happens.
    is_borrowed: bool,
    origin: Handle,
    /// The thread that must end it, unless the mode is relaxed.
    thread: Option<ThreadId>,
    pub status: AtomicU32,
    streams: Mutex<Vec<Weak<Participation>>>,
}

/// A place in a capture: the nodes that the next node depends on.
#[derive(Clone)]
pub struct Tail {
    pub capture: Arc<Capture>,
    /// Two lists of one length, as `cuStreamGetCaptureInfo` gives them.
    pub nodes: Vec<Handle>,
    pub data: Vec<CUgraphEdgeData>,
}

/// A stream's part in a capture, if it has one.
#[derive(Default)]
pub struct Participation {
    is_active: AtomicBool,
    pub tail: Mutex<Option<Tail>>,
}

impl Capture {
    fn invalidate(&self) {
        let (active, invalid) =
            (CU_STREAM_CAPTURE_STATUS_ACTIVE, CU_STREAM_CAPTURE_STATUS_INVALIDATED);
        let _ = self.status.compare_exchange(active, invalid, AcqRel, Acquire);
    }

    fn check(&self) -> Result {
        match self.status.load(Acquire) {
            CU_STREAM_CAPTURE_STATUS_INVALIDATED => fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED),
            _ => Ok(()),
        }
    }

    /// Releases every stream, and gives the nodes at which they stood.
    fn end(&self) -> Vec<Handle> {
        self.status.store(CU_STREAM_CAPTURE_STATUS_NONE, Release);
        let streams = std::mem::take(&mut *self.streams.lock());
        let tails = streams.iter().filter_map(|stream| stream.upgrade()?.leave());
        tails.flat_map(|tail| tail.nodes).collect()
    }
}

impl Tail {
    fn has_ended(&self) -> bool {
        self.capture.status.load(Acquire) == CU_STREAM_CAPTURE_STATUS_NONE
    }

    /// For a call that a running capture does not allow: spoils the capture, and fails.
    pub fn forbid(&self, code: CUresult) -> Result {
        self.capture.invalidate();
        if self.has_ended() { Ok(()) } else { fail(code) }
    }

    /// Makes a stream's next nodes depend on this tail, and draws it into the capture.
    pub fn join(&self, stream: &Arc<Participation>, is_legacy: bool) -> Result {
        if self.has_ended() {
            return Err(INVALID_VALUE);
        }
        if is_legacy {
            return self.forbid(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
        }
        self.capture.check()?;
        let mut tail = stream.tail.lock();
        match &mut *tail {
            Some(own) if Arc::ptr_eq(&own.capture, &self.capture) => own.extend(self.edges()),
            Some(own) => {
                own.capture.invalidate();
                return self.forbid(CUDA_ERROR_STREAM_CAPTURE_MERGE);
            }
            None => {
                *tail = Some(self.clone());
                self.capture.streams.lock().push(Arc::downgrade(stream));
                stream.is_active.store(true, Release);
                PARTICIPANTS.fetch_add(1, AcqRel);
            }
        }
        Ok(())
    }

    pub fn edges(&self) -> Vec<Edge> {
        self.nodes.iter().copied().zip(self.data.iter().copied()).collect()
    }

    pub fn extend(&mut self, edges: Vec<Edge>) {
        let mut known: FxHashSet<_> = self.nodes.iter().copied().collect();
        for (node, data) in edges.into_iter().filter(|(node, _)| known.insert(*node)) {
            self.nodes.push(node);
            self.data.push(data);
        }
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.data.clear();
    }
}

impl Participation {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.is_active.load(Acquire)
    }

    #[inline]
    pub fn forbid(&self, code: CUresult) -> Result {
        if !self.is_active() {
            return Ok(());
        }
        self.tail.lock().as_ref().map_or(Ok(()), |tail| tail.forbid(code))
    }

    pub fn present_tail(&self) -> Result<Tail> {
        self.update(|tail| Ok(tail.clone()))
    }

    pub fn add(&self, work: Work) -> Result {
        self.update(|tail| {
            let node = tail.capture.graph.add(work, &tail.edges())?;
            tail.clear();
            tail.extend(vec![(node, CUgraphEdgeData::default())]);
            Ok(())
        })
    }

    /// Starts a capture in the stream `origin`, into a graph of the program's or else a new one.
    pub fn begin(
        self: &Arc<Self>,
        origin: Handle,
        is_relaxed: bool,
        graph: Option<Arc<Graph>>,
        edges: Vec<Edge>,
    ) -> Result {
        if self.is_active() {
            return fail(CUDA_ERROR_ILLEGAL_STATE);
        }
        let capture = Arc::new(Capture {
            id: Handle::fresh(),
            is_borrowed: graph.is_some(),
            graph: graph.unwrap_or_else(Graph::register),
            origin,
            thread: (!is_relaxed).then(|| thread::current().id()),
            status: AtomicU32::new(CU_STREAM_CAPTURE_STATUS_ACTIVE),
            streams: Mutex::default(),
        });
        let (nodes, data) = edges.into_iter().unzip();
        Tail { capture, nodes, data }.join(self, false)
    }

    /// Ends the capture that `stream` began. Its graph, or null, goes to `out`.
    pub fn finish(&self, stream: Handle, out: Out<CUgraph>) -> Result {
        let tail = self.tail.lock().clone().ok_or(Error(CUDA_ERROR_ILLEGAL_STATE))?;
        let capture = &tail.capture;
        if capture.origin != stream {
            return tail.forbid(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
        }
        if capture.thread.is_some_and(|thread| thread != thread::current().id()) {
            return tail.forbid(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
        }
        let was_valid = capture.check();
        let (ends, joined) = (capture.end(), capture.graph.ancestors(&tail.nodes));
        let outcome =
            was_valid.and_then(|()| match ends.iter().all(|node| joined.contains(node)) {
                true => Ok(()),
                false => fail(CUDA_ERROR_STREAM_CAPTURE_UNJOINED),
            });
        out.offer(outcome.map_or(Handle::NULL, |()| capture.graph.handle).raw());
        if !capture.is_borrowed && (outcome.is_err() || out.is_null()) {
            capture.graph.destroy();
        }
        outcome
    }

    /// The stream is being destroyed. If it began its capture, nobody can end that any more.
    pub fn abandon(&self, stream: Handle) {
        if let Some(Tail { capture, .. }) =
            self.leave().filter(|tail| tail.capture.origin == stream)
        {
            capture.end();
            if !capture.is_borrowed {
                capture.graph.destroy();
            }
        }
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Tail) -> Result<T>) -> Result<T> {
        let mut tail = self.tail.lock();
        let tail = tail.as_mut().ok_or(Error(CUDA_ERROR_ILLEGAL_STATE))?;
        tail.capture.check()?;
        change(tail)
    }

    fn leave(&self) -> Option<Tail> {
        let tail = self.tail.lock().take()?;
        self.is_active.store(false, Release);
        PARTICIPANTS.fetch_sub(1, AcqRel);
        Some(tail)
    }
}
