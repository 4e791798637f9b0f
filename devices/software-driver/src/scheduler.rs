//! Runs the commands of a context's queues.
//!
//! Each queue has a thread, which lets new work lie for [`GRACE`] unless the host waits for it.
//! A host that forgot to wait therefore sees stale data, as it would on a GPU. A host that waits
//! for a whole queue runs small commands itself, so a launch and a wait cost no thread switch.
//! Commands that nothing orders run last first. A GPU's queues share one ring, as in Intel's
//! driver: a command that waits for an event holds up all that were submitted after it.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::command::{Command, Operation};
use crate::context::Context;
use crate::device::{KERNEL_TIMESTAMP_BITS, timestamp};
use crate::error::{Error, Result, error};
use crate::event::{Flag, Signal};
use crate::handles::{Hold, Uses};
use crate::{lock, threads};

const GRACE: Duration = Duration::from_micros(500);

#[derive(Default)]
pub struct Scheduler {
    state: Mutex<State>,
    progress: Condvar,
}

#[derive(Default)]
struct State {
    queues: BTreeMap<QueueId, QueueState>,
    next_queue: u64,
    waiting_hosts: usize,
    ring_length: u64,
    /// The pending commands in the ring that have events to wait for, by their place there.
    ring_waits: BTreeMap<u64, Arc<Command>>,
    /// The first failure of a command. Later commands are dropped, and every wait reports it.
    lost: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueId(u64);

#[derive(Default)]
struct QueueState {
    pending: VecDeque<Submitted>,
    is_on_ring: bool,
    submitted: u64,
    /// The number of the command that some thread is running.
    running: Option<u64>,
    writes_unflushed: bool,
    worker: Option<threads::Running>,
    wake: Arc<Condvar>,
    worker_state: Worker,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Worker {
    #[default]
    Asleep,
    /// It starts work when the grace period ends.
    Dozing,
    Working,
}

/// A command, with its claims on the objects that it uses.
pub struct Submitted {
    command: Arc<Command>,
    holds: Vec<Hold>,
    number: u64,
    /// From 1, or 0 if its queue is on no ring.
    ring_place: u64,
}

/// Which commands may start.
#[derive(Clone, Copy)]
struct Clearance {
    /// All may, to be dropped.
    is_lost: bool,
    last_ring_place: u64,
}

impl Submitted {
    /// `owners` are the list and the queue that the command passes through.
    pub fn new(command: Arc<Command>, owners: &[&Uses]) -> Result<Submitted> {
        command.check_residency()?;
        let uses = command.uses().into_iter().chain(owners.iter().copied());
        let holds = uses.map(Uses::hold).collect::<Result<_>>()?;
        Ok(Submitted { command, holds, number: 0, ring_place: 0 })
    }
}

impl QueueState {
    fn next_ready(&self, clearance: Clearance) -> Option<usize> {
        let is_ready = |index: &usize| {
            let Submitted { command, ring_place, .. } = &self.pending[*index];
            clearance.is_lost || *ring_place <= clearance.last_ring_place && !command.must_wait()
        };
        if self.running.is_some() || self.pending.is_empty() {
            return None;
        }
        let unordered = self.pending.iter().take_while(|it| !it.command.ordered).count();
        (0..unordered.max(1)).rev().find(is_ready)
    }

    /// Whether the first `count` commands ever submitted have ended.
    fn has_finished(&self, count: u64) -> bool {
        self.pending.front().is_none_or(|first| first.number >= count)
            && self.running.is_none_or(|number| number >= count)
    }

    fn rouse(&mut self, state: Worker) {
        if self.worker_state != Worker::Working && self.worker_state != state {
            self.worker_state = state;
            self.wake.notify_one();
        }
    }
}

impl State {
    fn check(&self) -> Result<()> {
        self.lost.clone().map_or(Ok(()), Err)
    }

    fn clearance(&self) -> Clearance {
        let stop = self.ring_waits.iter().find(|(_, command)| command.must_wait());
        let last_ring_place = stop.map_or(u64::MAX, |(place, _)| *place);
        Clearance { is_lost: self.lost.is_some(), last_ring_place }
    }

    /// Ends the grace period of every queue that can go on, but for `except`.
    fn hurry(&mut self, except: Option<QueueId>) {
        let clearance = self.clearance();
        for (id, queue) in &mut self.queues {
            if Some(*id) != except && queue.next_ready(clearance).is_some() {
                queue.rouse(Worker::Working);
            }
        }
    }
}

/// Scheduling needs the whole context, since commands run against its memory.
impl Context {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.scheduler.state)
    }

    pub fn status(&self) -> Result<()> {
        self.state().check()
    }

    pub fn open_queue(&self, is_on_ring: bool) -> QueueId {
        let mut state = self.state();
        let id = QueueId(state.next_queue);
        state.next_queue += 1;
        state.queues.insert(id, QueueState { is_on_ring, ..QueueState::default() });
        id
    }

    /// The queue must have no unfinished command.
    pub fn close_queue(&self, id: QueueId) {
        let queue = self.state().queues.remove(&id);
        if let Some(QueueState { worker: Some(worker), wake, .. }) = queue {
            wake.notify_one();
            worker.join();
        }
    }

    pub fn submit(self: &Arc<Self>, id: QueueId, commands: Vec<Submitted>) -> Result<()> {
        let mut state = self.state();
        state.check()?;
        let State { queues, ring_length, ring_waits, .. } = &mut *state;
        let queue = queues.get_mut(&id).ok_or_else(destroyed)?;
        if queue.worker.is_none() {
            let (context, wake) = (self.clone(), queue.wake.clone());
            let worker = threads::start(move || context.work(id, &wake));
            queue.worker = Some(worker.map_err(|cause| {
                error!(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "cannot start a queue's thread: {cause}")
            })?);
        }
        for mut command in commands {
            if queue.is_on_ring {
                *ring_length += 1;
                command.ring_place = *ring_length;
                if !command.command.waits.is_empty() {
                    ring_waits.insert(*ring_length, command.command.clone());
                }
            }
            queue.pending.push_back(Submitted { number: queue.submitted, ..command });
            queue.submitted += 1;
        }
        queue.rouse(Worker::Dozing);
        Ok(())
    }

    fn work(&self, id: QueueId, wake: &Condvar) {
        let mut state = self.state();
        loop {
            let clearance = state.clearance();
            let Some(queue) = state.queues.get_mut(&id) else { return };
            state = match (queue.worker_state, queue.next_ready(clearance)) {
                (Worker::Asleep, _) => wake.wait(state).unwrap_or_else(PoisonError::into_inner),
                (Worker::Dozing, _) => {
                    let woken = wake.wait_timeout(state, GRACE);
                    let (mut state, _) = woken.unwrap_or_else(PoisonError::into_inner);
                    state.queues.entry(id).and_modify(|it| it.worker_state = Worker::Working);
                    state
                }
                (Worker::Working, Some(index)) => self.run(state, id, index),
                (Worker::Working, None) => {
                    queue.worker_state = Worker::Asleep;
                    state
                }
            };
        }
    }

    /// Runs one ready command, with the lock released meanwhile.
    fn run<'a>(
        &'a self,
        mut state: MutexGuard<'a, State>,
        id: QueueId,
        index: usize,
    ) -> MutexGuard<'a, State> {
        let lost = state.lost.is_some();
        let State { queues, ring_waits, .. } = &mut *state;
        let Some(queue) = queues.get_mut(&id) else { return state };
        let Some(Submitted { command, holds, number, ring_place }) = queue.pending.remove(index)
        else {
            return state;
        };
        ring_waits.remove(&ring_place);
        let start = timestamp(KERNEL_TIMESTAMP_BITS);
        if !lost && !matches!(command.operation, Operation::Barrier) {
            queue.running = Some(number);
            drop(state);
            let result = self.with_memory_exposed(|| {
                catch_unwind(AssertUnwindSafe(|| command.run(self)))
                    .unwrap_or_else(|panic| Err(Error::from_panic(panic)))
            });
            state = self.state();
            if let Err(failure) = result {
                let lost = error!(ZE_RESULT_ERROR_DEVICE_LOST, "{}", failure.message);
                state.lost.get_or_insert(lost);
            }
        }
        drop(holds);
        if let Some(queue) = state.queues.get_mut(&id) {
            queue.running = None;
            queue.writes_unflushed |= command.writes_host_memory();
            if let Some(flag) = &command.signal {
                queue.writes_unflushed &= !flag.has_host_scope;
                let end = timestamp(KERNEL_TIMESTAMP_BITS);
                flag.set(Signal { start, end, writes_unflushed: queue.writes_unflushed });
            }
        }
        if command.signal.is_some() || state.lost.is_some() {
            state.hurry(Some(id));
        }
        self.tell_hosts(&state);
        state
    }

    fn tell_hosts(&self, state: &State) {
        if state.waiting_hosts > 0 {
            self.scheduler.progress.notify_all();
        }
    }

    /// A command may wait for a counter-based event only once another is to signal it, or has.
    pub fn check_wait_for(&self, flag: &Flag) -> Result<()> {
        // A command that ends lets go of its event and then sets it, all under this lock.
        let _state = self.state();
        if flag.uses.is_held() || flag.is_set() { Ok(()) } else { flag.check_is_plain() }
    }

    pub fn signal_from_host(&self, flag: &Flag) {
        let mut state = self.state();
        let now = timestamp(KERNEL_TIMESTAMP_BITS);
        flag.set(Signal { start: now, end: now, writes_unflushed: false });
        state.hurry(None);
        self.tell_hosts(&state);
    }

    /// Waits for the commands submitted so far. `None` waits for ever.
    pub fn wait_for_queue(&self, id: QueueId, timeout: Option<Duration>) -> Result<()> {
        let deadline = deadline(timeout);
        let mut state = self.state();
        let count = state.queues.get(&id).ok_or_else(destroyed)?.submitted;
        loop {
            let clearance = state.clearance();
            let Some(queue) = state.queues.get_mut(&id) else { return state.check() };
            let ready = queue.next_ready(clearance);
            if queue.has_finished(count) {
                queue.writes_unflushed = false;
                if ready.is_some() {
                    queue.rouse(Worker::Working);
                }
                return state.check();
            }
            let can_run = |index: &usize| {
                deadline.is_none() && queue.pending[*index].command.fits_any_stack()
            };
            state = match ready.filter(can_run) {
                Some(index) => self.run(state, id, index),
                None => self.sleep(state, deadline)?,
            };
        }
    }

    pub fn wait_for_flag(&self, flag: &Flag, timeout: Option<Duration>) -> Result<()> {
        let deadline = deadline(timeout);
        let mut state = self.state();
        while !flag.is_set() {
            // In a lost context a flag that a command holds is soon set; others may never be.
            if !flag.uses.is_held() {
                state.check()?;
            }
            state = self.sleep(state, deadline)?;
        }
        state.check()
    }

    /// Waits until some command has ended.
    fn sleep<'a>(
        &self,
        mut state: MutexGuard<'a, State>,
        deadline: Option<Instant>,
    ) -> Result<MutexGuard<'a, State>> {
        state.hurry(None);
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left == Some(Duration::ZERO) {
            state.check()?;
            return Err(error!(ZE_RESULT_NOT_READY, "the work has not ended"));
        }
        state.waiting_hosts += 1;
        let progress = &self.scheduler.progress;
        let mut state = match left {
            Some(left) => {
                progress.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0
            }
            None => progress.wait(state).unwrap_or_else(PoisonError::into_inner),
        };
        state.waiting_hosts -= 1;
        Ok(state)
    }
}

fn deadline(timeout: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(timeout?)
}

fn destroyed() -> Error {
    error!(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "the queue was destroyed during the call")
}
