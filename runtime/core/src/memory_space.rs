//! The memory that kernels can reach: that of one context, or of several that have it in common.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use crate::buffer::WeakBuffer;
use crate::error::{Error, Result};
use crate::{Device, ze};

/// A little under 2^31, as only some threads of a warp may be past that.
const HUGE_BYTES: u64 = 2047 << 20;

pub(crate) struct MemorySpace {
    device: Device,
    pub raw: Arc<ze::Context>,
    pub allocated_bytes: AtomicU64,
    pub host: Arc<HostMemory>,
    /// Whether the CPU runtime must reckon with indices that wrap.
    pub has_huge_buffers: AtomicBool,
    /// Why the device runs nothing more here, for any context.
    pub loss: OnceLock<Error>,
    /// Every buffer, if launches are compared.
    pub watched: Mutex<Vec<WeakBuffer>>,
    residency: Mutex<Residency>,
}

/// The kinds of host memory that kernels can reach.
#[derive(Default)]
pub(crate) struct HostMemory {
    pub is_allocated: AtomicBool,
    pub is_imported: AtomicBool,
}

/// Intel's driver maps nothing for accesses that only vISA makes. From the first kernel that has
/// such accesses, every allocation is made resident.
#[derive(Default)]
struct Residency {
    is_needed: bool,
    allocations: Vec<Weak<ze::Memory>>,
}

impl MemorySpace {
    pub fn new(device: &Device) -> Result<Arc<Self>> {
        Ok(Self::over(device, ze::Context::new(device.raw())?, Arc::default()))
    }

    /// The device's common space. Those of one driver's devices share their host memory.
    pub fn common(device: &Device) -> Result<Arc<Self>> {
        static COMMON: Mutex<Vec<Weak<MemorySpace>>> = Mutex::new(Vec::new());
        let mut common = COMMON.lock();
        let mut spaces: Vec<_> = common.iter().filter_map(Weak::upgrade).collect();
        spaces.retain(|space| space.loss.get().is_none() && space.raw.device().status().is_ok());
        let is_own = |space: &&Arc<Self>| Arc::ptr_eq(space.device.raw(), device.raw());
        if let Some(space) = spaces.iter().find(is_own) {
            return Ok(space.clone());
        }
        let others = spaces.iter().map(|space| &space.raw);
        let host = spaces.first().map(|space| space.host.clone()).unwrap_or_default();
        let space = Self::over(device, ze::Context::beside(others, device.raw())?, host);
        *common = spaces.iter().chain([&space]).map(Arc::downgrade).collect();
        Ok(space)
    }

    fn over(device: &Device, raw: Arc<ze::Context>, host: Arc<HostMemory>) -> Arc<Self> {
        Arc::new(Self {
            device: device.clone(),
            raw,
            allocated_bytes: AtomicU64::new(0),
            host,
            has_huge_buffers: AtomicBool::new(false),
            loss: OnceLock::new(),
            watched: Mutex::default(),
            residency: Mutex::default(),
        })
    }

    /// Whether kernels can reach host memory on which the device has no atomics. Linux's `xe` allows
    /// a card none on a process's own pages.
    #[inline]
    pub fn locks_host_atomics(&self) -> bool {
        let (device, host) = (self.raw.device(), &*self.host);
        (!device.has_atomics_on_host && host.is_allocated.load(Relaxed))
            || (device.is_discrete && host.is_imported.load(Relaxed))
    }

    /// Kernels can now reach this far from the start of a buffer or a reservation.
    pub fn note_reach(&self, bytes: u64) {
        if bytes >= HUGE_BYTES && self.device.target() == "cpu" {
            self.has_huge_buffers.store(true, Relaxed);
        }
    }

    pub fn adopt(&self, memory: ze::Memory) -> Result<Arc<ze::Memory>> {
        let memory = Arc::new(memory);
        let mut residency = self.residency.lock();
        if residency.is_needed || memory.may_escape_indirect_access() {
            memory.make_resident()?;
        } else {
            let allocations = &mut residency.allocations;
            push_among_live(allocations, Arc::downgrade(&memory), |it| it.strong_count() > 0);
        }
        Ok(memory)
    }

    pub fn make_everything_resident(&self) -> Result<()> {
        let mut residency = self.residency.lock();
        for memory in residency.allocations.iter().filter_map(Weak::upgrade) {
            memory.make_resident()?;
        }
        *residency = Residency { is_needed: true, allocations: Vec::new() };
        Ok(())
    }

    pub fn watch(&self, buffer: WeakBuffer) {
        push_among_live(&mut self.watched.lock(), buffer, WeakBuffer::is_alive);
    }
}

/// Dead items go whenever the list is full, which takes constant time on average.
fn push_among_live<T>(list: &mut Vec<T>, item: T, is_alive: impl Fn(&T) -> bool) {
    if list.len() == list.capacity() {
        list.retain(is_alive);
        list.reserve(list.len());
    }
    list.push(item);
}
