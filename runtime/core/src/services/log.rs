//! The memory through which all kernels of a context reach the host.
//!
//! The counters are in device memory, as a card may have no atomics on host memory. Everything else
//! is in host memory, so reading or changing it takes no command.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};
use std::sync::{Arc, Weak};

use super::Output;
use super::ring::Ring;
use crate::context::{ALIGNMENT, Shared};
use crate::error::{Error, ErrorKind, Result};
use crate::{MemoryKind, ze};

const USUAL_BYTES: u64 = 4 << 20;
const RING_COUNTERS_BYTES: u64 = 16;
/// The word that the first fault takes, then the counters for each power of two that a ring may have.
pub(super) const COUNTERS_BYTES: usize = 32 * RING_COUNTERS_BYTES as usize;

/// What `%_services` points to.
#[repr(C)]
#[derive(Default)]
struct Header {
    fault: AtomicU32,
    block_and_thread: [AtomicU32; 6],
    has_dropped: AtomicU32,
    kernel: AtomicU64,
    has_records: AtomicU32,
    counters: u64,
    ring: AtomicU64,
}

pub(super) struct Log {
    bytes: u64,
    header: Option<Arc<ze::Memory>>,
    /// Kernels start records in the last. A running one may still be writing to another, so they
    /// stay, and each is at most half of the next.
    rings: Vec<Ring>,
    /// The names of the loaded kernels that can fail.
    kernels: Vec<Weak<str>>,
}

impl Log {
    pub fn new() -> Self {
        Self { bytes: USUAL_BYTES, header: None, rings: Vec::new(), kernels: Vec::new() }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Tells whether it has made a larger ring, which [`open`](Self::open) gives to the kernels.
    pub fn make_room(&mut self, context: &Shared, bytes: u64) -> Result<bool> {
        let Some(header) = self.header.as_deref().map(header_in) else {
            self.bytes = bytes;
            return Ok(false);
        };
        if self.rings.iter().all(|ring| ring.cells() < Ring::cells_for(bytes)) {
            self.rings.push(new_ring(context, header.counters, bytes)?);
        }
        Ok(self.rings.last().is_some_and(|ring| ring.address() != header.ring.load(Relaxed)))
    }

    /// Sets a limit for which there is room.
    pub fn open(&mut self, bytes: u64) {
        self.bytes = bytes;
        if let Some((header, ring)) = self.header.as_deref().zip(self.rings.last()) {
            ring.limit_printf(bytes);
            header_in(header).ring.store(ring.address(), Release);
        }
    }

    /// The `Services` argument. The first call makes the log, on these zeroed counters.
    pub fn address(&mut self, context: &Shared, counters: u64) -> Result<u64> {
        if let Some(header) = &self.header {
            return Ok(header.address);
        }
        let header = context.allocate(MemoryKind::Host, size_of::<Header>(), ALIGNMENT)?;
        // SAFETY: host memory of this size, which nothing else knows yet.
        unsafe { (header.address as *mut Header).write(Header { counters, ..Header::default() }) };
        self.rings.push(new_ring(context, counters, self.bytes)?);
        let address = self.header.insert(header).address;
        self.open(self.bytes);
        Ok(address)
    }

    /// Lets faults name a kernel, for as long as `name` lives.
    pub fn add_kernel(&mut self, name: &Arc<str>) {
        if self.kernels.len() == self.kernels.capacity() {
            self.kernels.retain(|kernel| kernel.strong_count() > 0);
            self.kernels.reserve(self.kernels.len());
        }
        self.kernels.push(Arc::downgrade(name));
    }

    /// Takes the finished records out, and gives the first fault. Kernels may be running.
    pub fn drain(&mut self) -> (Output, Option<Error>) {
        let mut output = Output::default();
        let Some(header) = self.header.as_deref().map(header_in) else { return (output, None) };
        // First, so that a failed assertion never comes without its message.
        let fault = self.fault(header);
        let take = |flag: &AtomicU32| flag.load(Relaxed) != 0 && flag.swap(0, SeqCst) != 0;
        if take(&header.has_records) {
            // The newest first, for the reason that a ring has a horizon.
            let horizons: Vec<u64> = self.rings.iter().rev().map(Ring::horizon).collect();
            for (ring, horizon) in self.rings.iter_mut().zip(horizons.into_iter().rev()) {
                ring.drain(horizon, &mut output);
            }
        }
        if take(&header.has_dropped) {
            log::warn!(
                "some device output was lost: it overflowed {} bytes; raise the printf limit \
                 (cudaLimitPrintfFifoSize)",
                self.bytes
            );
        }
        (output, fault)
    }

    fn fault(&self, header: &Header) -> Option<Error> {
        let (kind, event) = match header.fault.load(Acquire) {
            0 => return None,
            2 => (ErrorKind::StackOverflow, "overflowed its stack"),
            3 => (ErrorKind::BadJump, "made an indirect call or branch with no valid target"),
            4 => (ErrorKind::Assertion, "failed an assertion"),
            5 => {
                (ErrorKind::Trap, "used a tensor map that is invalid, or unfit for its instruction")
            }
            6 => (ErrorKind::Trap, "gave `tcgen05` an invalid descriptor or count of columns"),
            7 => (
                ErrorKind::Trap,
                "asked for more child launches than fit; raise cudaLimitDevRuntimePendingLaunchCount",
            ),
            _ => (ErrorKind::Trap, "executed a trap"),
        };
        let mut names = self.kernels.iter().filter_map(Weak::upgrade);
        let name = names.find(|name| kernel_id(name) == header.kernel.load(Relaxed));
        let place = name.map_or("a kernel".to_owned(), |name| format!("`{name}`"));
        let [block_x, block_y, block_z, x, y, z] =
            header.block_and_thread.each_ref().map(|id| id.load(Relaxed));
        let thread = format!("thread ({x}, {y}, {z}) of block ({block_x}, {block_y}, {block_z})");
        Some(Error::new(kind, format!("in {place}, {thread} {event}")))
    }
}

/// The `KernelId` argument of the kernel that holds this name.
#[inline]
pub(crate) fn kernel_id(name: &Arc<str>) -> u64 {
    name.as_ptr() as u64
}

fn new_ring(context: &Shared, counters: u64, bytes: u64) -> Result<Ring> {
    let cells = Ring::cells_for(bytes);
    Ring::new(context, cells, counters + RING_COUNTERS_BYTES * u64::from(cells.ilog2()))
}

fn header_in(memory: &ze::Memory) -> &Header {
    // SAFETY: `Log::address` wrote it, and kernels change only its atomics.
    unsafe { &*(memory.address as *const Header) }
}
