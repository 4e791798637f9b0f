//! A context: the owner of memory, modules and streams on one device.

use std::collections::BTreeMap;
use std::mem;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::children::Answers;
use crate::compare::Watcher;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::memory_space::MemorySpace;
use crate::queue::Queue;
use crate::services::{Output, Services};
use crate::signal::Signals;
use crate::staging::Staging;
use crate::timeline::{Point, Timeline};
use crate::{Device, MemoryKind, ze};

/// CUDA's alignment for every allocation.
pub(crate) const ALIGNMENT: usize = 256;

/// Memory, modules and streams that work together, and share the fate of a kernel that faults.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub device: Device,
    pub space: Arc<MemorySpace>,
    pub signals: Signals,
    done: Arc<ze::Event>,
    pub staging: Staging,
    pub services: Services,
    /// For the runtime's own transfers. Nothing on it ever waits for a user's stream.
    pub own_queue: Arc<Queue>,
    /// By their addresses.
    timelines: Mutex<BTreeMap<usize, Arc<Timeline>>>,
    /// Those whose streams were dropped while they had work, each with its end.
    closed: Mutex<Vec<(Arc<Timeline>, Point)>>,
    retired: Mutex<Vec<Retired>>,
    fault: OnceLock<Error>,
    /// A wait has given up on a kernel that faulted and did not end.
    pub is_stuck: AtomicBool,
    pub launches: AtomicU64,
    pub stack_bytes: AtomicU64,
    pub child_launches: AtomicU64,
    pub answers: Mutex<Answers>,
    /// Present if launches are compared.
    pub watcher: Option<Watcher>,
}

/// A dropped object, with the points that the device must pass before it is destroyed.
type Retired = (Vec<Point>, Box<dyn Send>);

/// What a context asks of its kernels' code. When it changes, they are built again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Demands {
    pub stack_bytes: u32,
    pub locks_host_atomics: bool,
    pub has_huge_buffers: bool,
}

/// What a context sets aside for kernels, in bytes unless it is a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Limit {
    /// Each thread's stack, for recursion and `alloca`. It is never below its default.
    Stack,
    /// What the context's kernels can print between two waits.
    Printf,
    /// The heap behind `malloc`. It is fixed once a kernel that uses it is loaded.
    Heap,
    /// The count of launches that one kernel can ask for. Many more fit if their parameters are small.
    ChildLaunches,
}

impl Context {
    pub fn new(device: &Device) -> Result<Context> {
        Self::in_space(device, MemorySpace::new(device)?)
    }

    /// A context whose kernels reach the memory of all others that are made this way on the device.
    /// A bad address ends them all.
    #[doc(hidden)]
    pub fn with_common_memory(device: &Device) -> Result<Context> {
        Self::in_space(device, MemorySpace::common(device)?)
    }

    fn in_space(device: &Device, space: Arc<MemorySpace>) -> Result<Context> {
        let raw = &space.raw;
        let done = ze::Event::done(raw)?;
        Ok(Self(Arc::new(Shared {
            device: device.clone(),
            signals: Signals::new(raw),
            staging: Staging::default(),
            services: Services::new(),
            own_queue: Queue::new(raw, 0, &done)?,
            done,
            space,
            timelines: Mutex::default(),
            closed: Mutex::default(),
            retired: Mutex::default(),
            fault: OnceLock::new(),
            launches: AtomicU64::new(0),
            stack_bytes: AtomicU64::new(usual_stack_bytes()),
            child_launches: AtomicU64::new(2048),
            answers: Mutex::default(),
            is_stuck: AtomicBool::new(false),
            watcher: Watcher::new(device.settings()),
        })))
    }

    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Waits for all work in all of the context's streams.
    pub fn synchronize(&self) -> Result<()> {
        for point in self.0.end_points()? {
            point.wait(&self.0)?;
        }
        self.0.reap();
        self.status()
    }

    /// The error of the first kernel that was seen to fault, if any. Does not wait.
    pub fn status(&self) -> Result<()> {
        self.0.status()
    }

    /// Drops `object` once all the work that has been submitted so far is done.
    #[doc(hidden)]
    pub fn retire(&self, object: impl Send + 'static) {
        self.0.retire(object);
    }

    /// Sets what later kernels are told by CUDA's device runtime.
    #[doc(hidden)]
    pub fn answer_with(&self, answers: Answers) {
        *self.0.answers.lock() = answers;
    }

    /// The bytes of the device's memory in live buffers.
    pub fn allocated_bytes(&self) -> u64 {
        self.0.space.allocated_bytes.load(Relaxed)
    }

    pub fn limit(&self, limit: Limit) -> u64 {
        match limit {
            Limit::Stack => self.0.stack_bytes.load(Relaxed),
            Limit::Printf => self.0.services.log_bytes(),
            Limit::Heap => self.0.services.heap.bytes(),
            Limit::ChildLaunches => self.0.child_launches.load(Relaxed),
        }
    }

    /// Takes effect for later launches. Raising [`Limit::Printf`] may wait for all streams.
    pub fn set_limit(&self, limit: Limit, bytes: u64) -> Result<()> {
        let most = match limit {
            Limit::Stack => 512 << 10,
            Limit::Printf | Limit::ChildLaunches => 1 << 30,
            Limit::Heap => self.device().properties().memory_bytes.min(32 << 30),
        };
        ensure!(bytes <= most, InvalidArgument, "the {limit:?} limit is at most {most} bytes");
        match limit {
            Limit::Stack => self
                .0
                .stack_bytes
                .store(bytes.next_multiple_of(16).max(usual_stack_bytes()), Relaxed),
            Limit::Printf => self.0.services.resize_log(self, bytes.next_multiple_of(8))?,
            Limit::Heap => self.0.services.heap.resize(bytes)?,
            Limit::ChildLaunches => self.0.child_launches.store(bytes, Relaxed),
        }
        Ok(())
    }

    /// From now on, keeps what kernels print for [`take_output`](Self::take_output). Otherwise it
    /// goes to the process's standard output and error.
    pub fn capture_output(&self) {
        self.0.services.captured.lock().get_or_insert_default();
    }

    /// What has been captured since the last call, from work that has been waited for.
    pub fn take_output(&self) -> Output {
        self.0.services.captured.lock().as_mut().map(mem::take).unwrap_or_default()
    }
}

fn usual_stack_bytes() -> u64 {
    ptxe_compiler::Variant::default().stack_bytes.into()
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Shared {
    #[inline]
    pub fn status(&self) -> Result<()> {
        match self.fault.get().or(self.space.loss.get()) {
            None => Ok(()),
            Some(fault) => Err(fault.clone()),
        }
    }

    #[inline]
    pub fn demands(&self) -> Demands {
        Demands {
            stack_bytes: self.stack_bytes.load(Relaxed) as u32,
            locks_host_atomics: self.space.locks_host_atomics(),
            has_huge_buffers: self.space.has_huge_buffers.load(Relaxed),
        }
    }

    /// Keeps the first sticky error, and gives the error to report.
    #[cold]
    pub fn note(&self, error: Error) -> Error {
        match error.kind() {
            kind if kind.is_sticky() => self.fail(error),
            // Intel's driver gives these for a ring that another context's kernel has ended.
            ErrorKind::OutOfMemory | ErrorKind::Driver => {
                self.space.raw.device().status().map_or_else(|lost| self.fail(lost), |()| error)
            }
            _ => error,
        }
    }

    /// Ends the context with an error of any kind, unless an earlier one has.
    #[cold]
    pub fn fail(&self, error: Error) -> Error {
        if error.kind() == ErrorKind::DeviceFault || self.is_stuck.load(Relaxed) {
            self.space.loss.get_or_init(|| error.clone());
        }
        self.fault.get_or_init(|| error).clone()
    }

    /// Of the device's memory.
    pub fn free_bytes(&self) -> u64 {
        self.device
            .properties()
            .memory_bytes
            .saturating_sub(self.space.allocated_bytes.load(Relaxed))
    }

    pub fn new_timeline(&self, priority: i32) -> Result<Arc<Timeline>> {
        self.reap();
        let timeline = Timeline::new(Queue::new(&self.space.raw, priority, &self.done)?);
        self.timelines.lock().insert(Arc::as_ptr(&timeline).addr(), timeline.clone());
        Ok(timeline)
    }

    /// Lets go of a dropped stream's timeline, once its work is done.
    pub fn close(&self, timeline: &Arc<Timeline>) {
        if timeline.is_known_idle() {
            self.timelines.lock().remove(&Arc::as_ptr(timeline).addr());
        } else if let Ok(end) = timeline.point(self, false) {
            self.closed.lock().push((timeline.clone(), end));
        }
    }

    fn busy_timelines(&self) -> Vec<Arc<Timeline>> {
        self.timelines
            .lock()
            .values()
            .filter(|timeline| !timeline.is_known_idle())
            .cloned()
            .collect()
    }

    /// The points after all the work that has been submitted so far.
    fn end_points(&self) -> Result<Vec<Point>> {
        self.busy_timelines().iter().map(|timeline| timeline.point(self, false)).collect()
    }

    /// Allocates without waiting or reaping, so a queue's lock may be held.
    pub fn allocate(&self, kind: MemoryKind, size: usize, align: usize) -> Result<Arc<ze::Memory>> {
        self.space.adopt(ze::Memory::new(&self.space.raw, kind, size, align)?)
    }

    /// Drops `object` once all the work that has been submitted so far is done.
    pub fn retire(&self, object: impl Send + 'static) {
        match self.end_points() {
            Ok(points) if points.is_empty() => drop(object),
            Ok(points) => self.retired.lock().push((points, Box::new(object))),
            // A lost device runs nothing more.
            Err(error) if error.kind() == ErrorKind::DeviceFault => drop(object),
            Err(_) => mem::forget(object),
        }
    }

    /// What is due once the host has seen some work end. Gives the context's status.
    pub fn after_wait(&self) -> Result<()> {
        if self.has_retired() {
            self.reap();
        }
        self.status()
    }

    pub fn has_retired(&self) -> bool {
        !self.retired.lock().is_empty() || !self.closed.lock().is_empty()
    }

    /// Destroys the retired objects and dropped streams that the device is done with.
    pub fn reap(&self) {
        let mut retired = self.retired.lock();
        // Later objects wait for later points, so the first that is in use ends the search.
        let is_free =
            |points: &[Point]| points.iter().all(|point| point.poll(self).unwrap_or(true));
        let count = retired.iter().take_while(|(points, _)| is_free(points)).count();
        let freed: Vec<_> = retired.drain(..count).collect();
        drop(retired);
        drop(freed);
        let is_done = |(_, end): &mut (_, Point)| end.poll(self).unwrap_or(true);
        let done: Vec<_> = self.closed.lock().extract_if(.., is_done).collect();
        for (timeline, _) in done.iter().filter(|(timeline, _)| timeline.is_known_idle()) {
            self.timelines.lock().remove(&Arc::as_ptr(timeline).addr());
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // A backlog keeps its context alive, so there is none.
        let is_quiet = |timeline: &Arc<Timeline>| match timeline.queue.finish(self) {
            Ok(()) => true,
            Err(error) => error.kind() == ErrorKind::DeviceFault || timeline.is_known_idle(),
        };
        if !self.busy_timelines().iter().all(is_quiet) {
            // A kernel is stuck, and may touch anything for as long as the process lives.
            mem::forget(mem::take(self.timelines.get_mut()));
            mem::forget(mem::take(self.retired.get_mut()));
            mem::forget(mem::replace(&mut self.services, Services::new()));
        }
    }
}
