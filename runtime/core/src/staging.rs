//! Pinned memory through which a stream's writes go to the device.
//!
//! Intel's driver for dg2 makes a small copy from pageable memory itself, and first waits for the
//! list. Chunks are kept for reuse, since freeing pinned memory may wait for the device too.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::context::{ALIGNMENT, Shared};
use crate::error::Result;
use crate::{MemoryKind, ze};

/// The most that one call stages.
pub(crate) const CHUNK_BYTES: usize = 1 << 20;
const MOST_SPARE_CHUNKS: usize = 64;
const CACHE_LINE_BYTES: usize = 64;

type Spare = Mutex<Vec<Arc<ze::Memory>>>;

#[derive(Default)]
pub(crate) struct Staging {
    /// The chunk that is being filled, and how far.
    open: Mutex<(Weak<Chunk>, usize)>,
    spare: Arc<Spare>,
}

/// What was staged in it stays until it is dropped.
pub(crate) struct Chunk {
    memory: Arc<ze::Memory>,
    spare: Arc<Spare>,
}

impl Staging {
    /// Copies up to [`CHUNK_BYTES`], and gives their address.
    pub fn stage(&self, context: &Shared, bytes: &[u8]) -> Result<(u64, Arc<Chunk>)> {
        assert!(bytes.len() <= CHUNK_BYTES);
        let mut open = self.open.lock();
        let (chunk, offset) = match open.0.upgrade() {
            Some(chunk) if open.1 + bytes.len() <= CHUNK_BYTES => (chunk, open.1),
            _ => (self.new_chunk(context)?, 0),
        };
        *open = (Arc::downgrade(&chunk), (offset + bytes.len()).next_multiple_of(CACHE_LINE_BYTES));
        drop(open);
        let address = chunk.memory.address + offset as u64;
        // SAFETY: this part of the chunk is given out only once.
        unsafe { (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok((address, chunk))
    }

    fn new_chunk(&self, context: &Shared) -> Result<Arc<Chunk>> {
        let spare = self.spare.lock().pop();
        let memory = match spare {
            Some(memory) => memory,
            None => context.allocate(MemoryKind::Host, CHUNK_BYTES, ALIGNMENT)?,
        };
        Ok(Arc::new(Chunk { memory, spare: self.spare.clone() }))
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        let mut spare = self.spare.lock();
        if spare.len() < MOST_SPARE_CHUNKS {
            spare.push(self.memory.clone());
        }
    }
}
