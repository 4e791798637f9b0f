//! The memory through which kernels reach the host.
//!
//! A log's counters are in device memory, as a card may have no atomics on host memory. Its records
//! and its fault are in host memory, so reading them takes no command.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Output, records};
use crate::context::{ALIGNMENT, Shared};
use crate::encoder::Encoder;
use crate::error::{Error, ErrorKind, Result};
use crate::{MemoryKind, ze};

/// The host part's words: the fault's code, its block and thread, and "records were dropped".
const HEADER_WORDS: usize = 8;
const HEADER_BYTES: usize = 4 * HEADER_WORDS;
const MOST_KERNELS_NAMED: usize = 8;

#[derive(Default)]
pub(super) struct Pool {
    spare: Mutex<Vec<Memories>>,
    /// The host part of every log, spare or not.
    all: Mutex<Vec<Weak<ze::Memory>>>,
    in_use: AtomicUsize,
}

struct Memories {
    device: Arc<ze::Memory>,
    host: Arc<ze::Memory>,
    /// The device part of an empty log.
    blank: [u64; 3],
    /// The device part differs from `blank`.
    is_dirty: AtomicBool,
}

/// The log of a run of kernels in one command list.
pub(crate) struct Log {
    memories: ManuallyDrop<Memories>,
    pool: Arc<Pool>,
    kernels: Vec<Arc<str>>,
}

impl Pool {
    pub fn take(self: &Arc<Self>, context: &Shared, capacity: usize) -> Result<Log> {
        let size = HEADER_BYTES + capacity;
        let spare = self.spare.lock().pop().filter(|spare| spare.host.size == size);
        let memories = match spare {
            Some(memories) => memories,
            None => {
                let device =
                    context.allocate(MemoryKind::Device, size_of::<[u64; 3]>(), ALIGNMENT)?;
                let host = context.allocate(MemoryKind::Host, size, ALIGNMENT)?;
                // SAFETY: host memory of this size, which nothing else knows yet.
                unsafe { (host.address as *mut u8).write_bytes(0, size) };
                self.all.lock().push(Arc::downgrade(&host));
                let blank = [0, host.address, capacity as u64];
                Memories { device, host, blank, is_dirty: AtomicBool::new(true) }
            }
        };
        self.in_use.fetch_add(1, Relaxed);
        Ok(Log { memories: ManuallyDrop::new(memories), pool: self.clone(), kernels: Vec::new() })
    }

    pub fn is_in_use(&self) -> bool {
        self.in_use.load(Relaxed) > 0
    }

    pub fn fault_so_far(&self) -> Option<Error> {
        let all = self.all.lock();
        all.iter().filter_map(Weak::upgrade).find_map(|host| fault(header(&host), &[]))
    }
}

impl Log {
    /// The `Services` argument.
    pub fn address(&self) -> u64 {
        self.memories.device.address
    }

    pub fn add_kernel(&mut self, name: &Arc<str>) {
        if self.kernels.len() <= MOST_KERNELS_NAMED && !self.kernels.contains(name) {
            self.kernels.push(name.clone());
        }
    }

    /// Appends the command that empties the device part, unless it is known to be empty.
    pub fn prepare(&self, context: &Shared, encoder: &mut Encoder) -> Result<()> {
        let Memories { device, blank, is_dirty, .. } = &*self.memories;
        if is_dirty.load(Acquire) {
            // SAFETY: the log outlives the commands that use it.
            unsafe { encoder.write(context, device.address, bytemuck::bytes_of(blank)) }?;
        }
        Ok(())
    }

    /// Reads and empties the log. Its kernels have ended.
    pub(super) fn drain(&self) -> (Output, Option<Error>) {
        let Memories { host, is_dirty, .. } = &*self.memories;
        let header @ [.., dropped_records] = header(host);
        // SAFETY: host memory of this size, which the device is done with.
        let memory = unsafe { std::slice::from_raw_parts_mut(host.address as *mut u8, host.size) };
        let (output, length) = records::read(&memory[HEADER_BYTES..]);
        memory[HEADER_BYTES - 4..HEADER_BYTES + length].fill(0);
        is_dirty.store(length > 0 || dropped_records != 0, Release);
        if dropped_records != 0 {
            log::warn!(
                "some device output was lost: it overflowed {} bytes; raise the printf limit \
                 (cudaLimitPrintfFifoSize)",
                host.size - HEADER_BYTES
            );
        }
        (output, fault(header, &self.kernels))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        self.pool.spare.lock().push(unsafe { ManuallyDrop::take(&mut self.memories) });
        self.pool.in_use.fetch_sub(1, Relaxed);
    }
}

fn header(host: &ze::Memory) -> [u32; HEADER_WORDS] {
    // SAFETY: the host part starts with these words, which the device may be writing.
    unsafe { (host.address as *const [u32; HEADER_WORDS]).read_volatile() }
}

fn fault(header: [u32; HEADER_WORDS], kernels: &[Arc<str>]) -> Option<Error> {
    let [code, block_x, block_y, block_z, x, y, z, _] = header;
    let (kind, event) = match code {
        0 => return None,
        2 => (ErrorKind::StackOverflow, "overflowed its stack"),
        3 => (ErrorKind::BadJump, "made an indirect call or branch with no valid target"),
        4 => (ErrorKind::Assertion, "failed an assertion"),
        _ => (ErrorKind::Trap, "executed a trap"),
    };
    let place = match kernels.len() {
        1..=MOST_KERNELS_NAMED => format!("`{}`", kernels.join("` or `")),
        _ => "a kernel".to_owned(),
    };
    let thread = format!("thread ({x}, {y}, {z}) of block ({block_x}, {block_y}, {block_z})");
    Some(Error::new(kind, format!("in {place}, {thread} {event}")))
}
