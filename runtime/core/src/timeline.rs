//! A stream's work in its order: what the device has, and behind that what the host holds back.
//!
//! Intel's driver runs all of a process's lists on one ring, so a list that waits stops them all.
//! The device therefore gets only work that can run to its end without the host. A host function,
//! and everything after it, goes into a *backlog*, which a thread of its own works off.
//!
//! Nothing stops a ring at a failed assertion either, so what follows a kernel that can fail stays
//! in the backlog until that kernel has ended. So does what a deep queue has no room for.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, RwLock, RwLockReadGuard};

use crate::Context;
use crate::command::Callback;
use crate::context::Shared;
use crate::error::{Result, error};
use crate::queue::{MOST_STAGED_BYTES, MOST_SUBMISSIONS, Mark, Queue};

pub(crate) struct Timeline {
    pub queue: Arc<Queue>,
    /// Shared by the threads that go straight to the queue. A backlog starts when they are done.
    direct: RwLock<()>,
    backlog: Mutex<Backlog>,
    /// The steps that have ever entered the backlog, and those that have left it. Both change under
    /// its lock.
    deferred: AtomicU64,
    finished: AtomicU64,
    progress: Condvar,
}

type Step = Box<dyn FnOnce(&Shared, &Arc<Queue>) -> Result<()> + Send>;
type LateMark = Arc<OnceLock<Result<Mark>>>;

#[derive(Default)]
struct Backlog {
    /// Each with the bytes that it has copied for later.
    steps: VecDeque<(Step, usize)>,
    staged_bytes: usize,
    /// The last step, if that is a mark.
    last_mark: Option<LateMark>,
}

/// A point in a timeline.
#[derive(Clone)]
pub(crate) enum Point {
    Marked(Mark),
    /// Its mark is there once so many steps have left the backlog.
    Deferred {
        timeline: Arc<Timeline>,
        steps: u64,
        mark: LateMark,
    },
}

impl Timeline {
    pub fn new(queue: Arc<Queue>) -> Arc<Self> {
        Arc::new(Self {
            queue,
            direct: RwLock::default(),
            backlog: Mutex::default(),
            deferred: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            progress: Condvar::new(),
        })
    }

    #[inline]
    pub fn has_backlog(&self) -> bool {
        self.finished.load(SeqCst) < self.deferred.load(SeqCst)
    }

    pub fn is_known_idle(&self) -> bool {
        !self.has_backlog() && self.queue.is_known_idle()
    }

    /// A number that grows with each submission.
    pub fn position(&self) -> u64 {
        self.queue.submitted() + self.deferred.load(SeqCst)
    }

    /// The right to append to the queue, unless work must be [deferred](Self::defer).
    #[inline]
    pub fn direct_turn(&self, context: &Shared) -> Option<RwLockReadGuard<'_, ()>> {
        self.turn_to_order().filter(|_| self.queue.is_ready(context))
    }

    /// As [`direct_turn`](Self::direct_turn), for a mark or a wait, which may follow a failure.
    #[inline]
    fn turn_to_order(&self) -> Option<RwLockReadGuard<'_, ()>> {
        let turn = self.direct.read_recursive();
        (!self.has_backlog()).then_some(turn)
    }

    /// Adds a step to the backlog. Its caller is gone when it fails, so that ends the context.
    pub fn defer(
        self: &Arc<Self>,
        context: &Context,
        staged_bytes: usize,
        step: impl FnOnce(&Shared, &Arc<Queue>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        context.status()?;
        let mut backlog = self.backlog.lock();
        self.progress.wait_while(&mut backlog, |backlog| {
            backlog.steps.len() as u64 >= MOST_SUBMISSIONS
                || backlog.staged_bytes > MOST_STAGED_BYTES
        });
        if !self.has_backlog() {
            let (timeline, context) = (self.clone(), context.clone());
            // Host functions are foreign code, which expects the stack of a usual thread.
            ptxe_host::thread::spawn("ptxe-stream", 8 << 20, move || timeline.work_off(&context.0))
                .map_err(|cause| error!(Driver, "cannot start a thread for a stream: {cause}"))?;
        }
        let step = |context: &Shared, queue: &Arc<Queue>| {
            // A host callback is told of the failure, and any other step meets it.
            queue.wait_until_ready(context).unwrap_or_else(|error| _ = context.fail(error));
            step(context, queue)
        };
        backlog.steps.push_back((Box::new(step), staged_bytes));
        backlog.staged_bytes += staged_bytes;
        backlog.last_mark = None;
        self.deferred.fetch_add(1, SeqCst);
        Ok(())
    }

    fn work_off(&self, context: &Shared) {
        // The first lock waits for the first step.
        let mut next = self.backlog.lock().steps.pop_front();
        drop(self.direct.write());
        while let Some((step, staged_bytes)) = next {
            let outcome = catch_unwind(AssertUnwindSafe(|| step(context, &self.queue)));
            if let Err(error) = outcome.unwrap_or_else(|_| Err(error!(Driver, "a stream panicked")))
            {
                context.fail(error);
            }
            let mut backlog = self.backlog.lock();
            backlog.staged_bytes -= staged_bytes;
            next = backlog.steps.pop_front();
            backlog.last_mark.take_if(|_| next.is_none());
            self.finished.fetch_add(1, SeqCst);
            self.progress.notify_all();
        }
    }

    /// The point after everything submitted so far. Never waits for the backlog.
    pub fn point(self: &Arc<Self>, context: &Shared, is_timed: bool) -> Result<Point> {
        let set_mark = move |context: &Shared, queue: &Arc<Queue>| match is_timed {
            true => queue.timed_mark(context),
            false => queue.mark(context),
        };
        let mut backlog = loop {
            if let Some(_turn) = self.turn_to_order() {
                return set_mark(context, &self.queue).map(Point::Marked);
            }
            let backlog = self.backlog.lock();
            if self.has_backlog() {
                break backlog;
            }
        };
        let mark = backlog.last_mark.clone().filter(|_| !is_timed).unwrap_or_else(|| {
            let mark = backlog.last_mark.insert(LateMark::default()).clone();
            let place = mark.clone();
            let step = move |context: &Shared, queue: &Arc<Queue>| {
                place.get_or_init(|| set_mark(context, queue)).clone()?;
                queue.throttle_marks(context)
            };
            backlog.steps.push_back((Box::new(step), 0));
            self.deferred.fetch_add(1, SeqCst);
            mark
        });
        Ok(Point::Deferred { timeline: self.clone(), steps: self.deferred.load(SeqCst), mark })
    }

    /// Makes later work wait for a point of the same context.
    pub fn wait_for(self: &Arc<Self>, context: &Context, point: &Point) -> Result<()> {
        if matches!(point, Point::Deferred { timeline, .. } if Arc::ptr_eq(self, timeline)) {
            return context.status();
        }
        if let (Some(mark), Some(_turn)) = (point.mark_so_far()?, self.turn_to_order()) {
            return self.queue.wait_for(&context.0, mark);
        }
        let point = point.clone();
        self.defer(context, 0, move |context, queue| queue.wait_for(context, point.mark()?))
    }

    /// Runs `callback` on a host thread after earlier work and before later work.
    pub fn call(self: &Arc<Self>, context: &Context, callback: Callback) -> Result<()> {
        self.defer(context, 0, move |context, queue| call_now(context, queue, &callback))
    }
}

/// For a step of a backlog: waits for the queue's work, and then calls.
pub(crate) fn call_now(context: &Shared, queue: &Arc<Queue>, callback: &Callback) -> Result<()> {
    let status = queue.finish(context).and_then(|()| context.status());
    // The callback's panic is its own, and later work goes on.
    catch_unwind(AssertUnwindSafe(|| ptxe_host::call_back(|| callback(status)))).unwrap_or(Ok(()))
}

impl Point {
    /// `None` while it is in a backlog.
    fn mark_so_far(&self) -> Result<Option<&Mark>> {
        match self {
            Self::Deferred { timeline, steps, .. } if timeline.finished.load(SeqCst) < *steps => {
                Ok(None)
            }
            _ => self.mark().map(Some),
        }
    }

    /// Waits until the point has left its backlog.
    pub fn mark(&self) -> Result<&Mark> {
        match self {
            Self::Marked(mark) => Ok(mark),
            Self::Deferred { timeline, steps, mark } => {
                let is_pending = |_: &mut Backlog| timeline.finished.load(SeqCst) < *steps;
                timeline.progress.wait_while(&mut timeline.backlog.lock(), is_pending);
                let mark = mark.get().ok_or_else(|| error!(Driver, "a stream panicked"))?;
                mark.as_ref().map_err(Clone::clone)
            }
        }
    }

    /// Whether the device has passed the point. A kernel's fault is noted in the context.
    pub fn poll(&self, context: &Shared) -> Result<bool> {
        self.mark_so_far()?.map_or(Ok(false), |mark| mark.poll(context))
    }

    /// Waits until the device has passed the point. A kernel's fault is noted in the context.
    pub fn wait(&self, context: &Shared) -> Result<()> {
        self.mark()?.wait(context)
    }

    /// Only looks at the device's signal, so no output or fault is delivered.
    pub fn is_signalled_within(&self, limit: Duration) -> Result<bool> {
        let start = Instant::now();
        if let Self::Deferred { timeline, steps, .. } = self {
            let is_pending = |_: &mut Backlog| timeline.finished.load(SeqCst) < *steps;
            timeline.progress.wait_while_for(&mut timeline.backlog.lock(), is_pending, limit);
        }
        let left = limit.saturating_sub(start.elapsed());
        self.mark_so_far()?.map_or(Ok(false), |mark| mark.signal.wait(left))
    }
}
