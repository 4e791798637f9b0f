//! An in-order immediate command list, and the knowledge of how far the device has come in it.
//!
//! Submissions are numbered. A *mark* signals an event after some number, and closes a batch that
//! keeps alive whatever the commands before it need. Host waits are on those events, never on the
//! list, so one thread can wait while others submit.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};
use std::time::Duration;

use parking_lot::Mutex;

use crate::context::Shared;
use crate::encoder::{Encoder, Needs};
use crate::error::Result;
use crate::signal::Signal;
use crate::ze;

/// The host runs at most this far ahead of the device, which keeps memory flat. Programs count on
/// 1,000 launches, each of which may bring events and waits.
pub(crate) const MOST_SUBMISSIONS: u64 = 16384;
pub(crate) const MOST_STAGED_BYTES: usize = 64 << 20;
/// Work behind this many waits in its stream's backlog. On dg2, Intel's driver takes time for each
/// new fill in proportion to those that are pending.
const DEPTH: u64 = 512;
const SUBMISSIONS_PER_MARK: u64 = DEPTH / 4;
const MARKS_PER_THROTTLE: usize = 8;
/// Threads that wait for one that has trapped never end. After a fault, a wait gives up this soon.
const SECONDS_AFTER_FAULT: u32 = 10;

pub(crate) struct Queue {
    head: Mutex<Head>,
    batches: Mutex<VecDeque<Batch>>,
    submitted: AtomicU64,
    completed: AtomicU64,
    /// The latest submission that may end the context, or that waits for such a one.
    doubtful: AtomicU64,
    /// In all of `batches`.
    staged_bytes: AtomicUsize,
}

/// The end at which commands are added.
struct Head {
    encoder: Encoder,
    last_mark: Option<(u64, Arc<Signal>)>,
}

struct Batch {
    serial: u64,
    signal: Arc<Signal>,
    needs: Needs,
}

/// A point in a queue.
#[derive(Clone)]
pub(crate) struct Mark {
    queue: Arc<Queue>,
    serial: u64,
    pub signal: Arc<Signal>,
}

impl Queue {
    pub fn new(
        context: &Arc<ze::Context>,
        priority: i32,
        done: &Arc<ze::Event>,
    ) -> Result<Arc<Self>> {
        let encoder = Encoder::new(ze::CommandList::immediate(context, priority, done)?);
        Ok(Arc::new(Self {
            head: Mutex::new(Head { encoder, last_mark: None }),
            batches: Mutex::default(),
            submitted: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            doubtful: AtomicU64::new(0),
            staged_bytes: AtomicUsize::new(0),
        }))
    }

    pub fn submitted(&self) -> u64 {
        self.submitted.load(Acquire)
    }

    pub fn is_known_idle(&self) -> bool {
        self.completed.load(Acquire) >= self.submitted()
    }

    #[inline]
    fn is_in_doubt(&self) -> bool {
        self.doubtful.load(Acquire) > self.completed.load(Acquire)
    }

    #[inline]
    fn pending(&self) -> u64 {
        let completed = self.completed.load(Acquire);
        self.submitted() - completed
    }

    /// Whether the device may have more work: its queue is not deep, and all kernels that can fail
    /// have ended, so that the context knows of any failure.
    #[inline]
    pub fn is_ready(self: &Arc<Self>, context: &Shared) -> bool {
        let has_room = || self.pending() < DEPTH;
        (has_room() || self.catch_up(context).is_ok() && has_room())
            && (!self.is_in_doubt()
                || self.mark(context).and_then(|it| it.poll(context)).unwrap_or(false))
    }

    pub fn wait_until_ready(self: &Arc<Self>, context: &Shared) -> Result<()> {
        if self.is_in_doubt() {
            return self.finish(context);
        }
        while self.pending() >= DEPTH {
            let oldest = self.batches.lock().front().map(|batch| self.mark_of(batch));
            oldest.map_or_else(|| self.mark(context), Ok)?.wait(context)?;
        }
        Ok(())
    }

    /// Whether so many submissions would not make the host wait, with room to spare.
    pub fn has_room_for(&self, count: usize) -> bool {
        self.pending() + count as u64 <= MOST_SUBMISSIONS / 2
    }

    /// Appends commands. Returns whether the caller should [`throttle`](Self::throttle), which it
    /// does once it holds no lock.
    #[inline]
    pub fn append(
        &self,
        context: &Shared,
        encode: impl FnOnce(&mut Encoder) -> Result<()>,
    ) -> Result<bool> {
        context.status()?;
        let mut head = self.head.lock();
        let outcome = encode(&mut head.encoder);
        // A failure may follow commands that were appended.
        let serial = self.advance();
        if std::mem::take(&mut head.encoder.can_fail) {
            self.doubtful.store(serial, Release);
        }
        outcome.map_err(|error| context.note(error))?;
        let marked = head.last_mark.as_ref().map_or(0, |(serial, _)| *serial);
        let is_due = serial - marked >= SUBMISSIONS_PER_MARK
            || head.encoder.needs.staged_bytes > MOST_STAGED_BYTES / 2;
        if is_due {
            self.close_batch(context, &mut head, false)?;
        }
        Ok(is_due)
    }

    pub fn submit(
        self: &Arc<Self>,
        context: &Shared,
        encode: impl FnOnce(&mut Encoder) -> Result<()>,
    ) -> Result<()> {
        if self.append(context, encode)? { self.throttle(context) } else { Ok(()) }
    }

    /// Submits commands and waits for them.
    pub fn run(
        self: &Arc<Self>,
        context: &Shared,
        encode: impl FnOnce(&mut Encoder) -> Result<()>,
    ) -> Result<()> {
        let outcome = self.append(context, encode);
        // Even after a failure, some commands may be using the caller's memory.
        outcome.and(self.finish(context))
    }

    /// Waits for everything submitted so far.
    pub fn finish(self: &Arc<Self>, context: &Shared) -> Result<()> {
        if self.is_known_idle() { Ok(()) } else { self.mark(context)?.wait(context) }
    }

    /// The caller holds the head's lock.
    fn advance(&self) -> u64 {
        let serial = self.submitted.load(Relaxed) + 1;
        self.submitted.store(serial, Release);
        serial
    }

    /// The point after everything submitted so far.
    pub fn mark(self: &Arc<Self>, context: &Shared) -> Result<Mark> {
        let mut head = self.head.lock();
        let (serial, signal) = match &head.last_mark {
            Some(last) if last.0 == self.submitted() => last.clone(),
            _ => self.close_batch(context, &mut head, false)?,
        };
        Ok(Mark { queue: self.clone(), serial, signal })
    }

    pub fn timed_mark(self: &Arc<Self>, context: &Shared) -> Result<Mark> {
        let (serial, signal) = self.close_batch(context, &mut self.head.lock(), true)?;
        Ok(Mark { queue: self.clone(), serial, signal })
    }

    fn close_batch(
        &self,
        context: &Shared,
        head: &mut Head,
        timed: bool,
    ) -> Result<(u64, Arc<Signal>)> {
        let signal = context.signals.take().map_err(|error| context.note(error))?;
        let list = &mut head.encoder.list;
        let outcome =
            if timed { list.signal_with_timestamp(&signal) } else { list.signal(&signal) };
        outcome.map_err(|error| context.note(error))?;
        let (serial, needs) = (self.advance(), head.encoder.take_needs());
        self.staged_bytes.fetch_add(needs.staged_bytes, Relaxed);
        self.batches.lock().push_back(Batch { serial, signal: signal.clone(), needs });
        Ok(head.last_mark.insert((serial, signal)).clone())
    }

    /// Releases what finished commands held, and waits while the host is too far ahead.
    pub fn throttle(self: &Arc<Self>, context: &Shared) -> Result<()> {
        loop {
            self.catch_up(context)?;
            let batches = self.batches.lock();
            let Some(oldest) = batches.front() else { return Ok(()) };
            let staged = self.staged_bytes.load(Relaxed);
            let ahead = self.submitted() - oldest.serial;
            if ahead <= MOST_SUBMISSIONS && staged <= MOST_STAGED_BYTES {
                return Ok(());
            }
            let oldest = self.mark_of(oldest);
            drop(batches);
            oldest.wait(context)?;
        }
    }

    /// As [`throttle`](Self::throttle), but free while few batches are open.
    pub fn throttle_marks(self: &Arc<Self>, context: &Shared) -> Result<()> {
        let open = self.batches.lock().len();
        if open > 0 && open.is_multiple_of(MARKS_PER_THROTTLE) {
            self.throttle(context)
        } else {
            Ok(())
        }
    }

    /// Completes the batches that the device has passed, without waiting.
    pub fn catch_up(self: &Arc<Self>, context: &Shared) -> Result<()> {
        loop {
            let oldest = self.batches.lock().front().map(|batch| self.mark_of(batch));
            match oldest {
                Some(mark) if mark.poll(context)? => {}
                _ => return Ok(()),
            }
        }
    }

    fn mark_of(self: &Arc<Self>, batch: &Batch) -> Mark {
        Mark { queue: self.clone(), serial: batch.serial, signal: batch.signal.clone() }
    }

    fn complete(&self, context: &Shared, serial: u64) {
        let mut batches = self.batches.lock();
        let count = batches.iter().take_while(|batch| batch.serial <= serial).count();
        let done: Vec<_> = batches.drain(..count).collect();
        self.staged_bytes.fetch_sub(done.iter().map(|it| it.needs.staged_bytes).sum(), Relaxed);
        if let Err(fault) = context.services.deliver() {
            context.note(fault);
        }
        self.completed.fetch_max(serial, AcqRel);
        drop(batches);
        drop(done);
    }

    /// Makes later commands wait for a mark of the same context.
    pub fn wait_for(self: &Arc<Self>, context: &Shared, mark: &Mark) -> Result<()> {
        if Arc::ptr_eq(self, &mark.queue) || mark.is_known_done() {
            return context.status();
        }
        self.submit(context, |encoder| {
            encoder.can_fail |= mark.queue.is_in_doubt();
            encoder.needs.hold(mark.signal.clone());
            encoder.list.wait(&mark.signal)
        })
    }
}

impl Mark {
    fn is_known_done(&self) -> bool {
        self.queue.completed.load(Acquire) >= self.serial
    }

    /// Whether the device has passed the mark. A kernel's fault is noted in the context.
    pub fn poll(&self, context: &Shared) -> Result<bool> {
        self.wait_at_most(context, Duration::ZERO)
    }

    /// Waits until the device has passed the mark. A kernel's fault is noted in the context.
    pub fn wait(&self, context: &Shared) -> Result<()> {
        let mut seconds_since_fault = 0;
        let slice = || Duration::from_secs((!context.is_stuck.load(Relaxed)).into());
        while !self.wait_at_most(context, slice())? {
            if let Err(fault) = context.services.deliver() {
                seconds_since_fault += 1;
                if seconds_since_fault == SECONDS_AFTER_FAULT {
                    context.is_stuck.store(true, Relaxed);
                    return Err(context.note(fault));
                }
            }
        }
        Ok(())
    }

    fn wait_at_most(&self, context: &Shared, limit: Duration) -> Result<bool> {
        if self.is_known_done() {
            return Ok(true);
        }
        let is_done = self.signal.wait(limit).map_err(|error| context.note(error))?;
        if is_done {
            self.queue.complete(context, self.serial);
        }
        Ok(is_done)
    }
}
