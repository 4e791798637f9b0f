//! The memory behind `malloc`. The device alone manages it, once it is laid out here.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::context::{ALIGNMENT, Shared};
use crate::error::{Result, ensure};
use crate::{MemoryKind, ze};

const USUAL_BYTES: u64 = 8 << 20;
const GRANULE_BYTES: u64 = 32;
const HEADER_BYTES: u64 = 16;
/// The tree of free runs has a word of 64 bits in each level for so many granules, and one more.
const GRANULES_PER_NODE: u64 = 256;
const LEVELS: u64 = 6;

pub(crate) struct Heap(Mutex<State>);

struct State {
    bytes: u64,
    memory: Option<Arc<ze::Memory>>,
}

impl Heap {
    pub fn new() -> Self {
        Self(Mutex::new(State { bytes: USUAL_BYTES, memory: None }))
    }

    pub fn bytes(&self) -> u64 {
        self.0.lock().bytes
    }

    /// Its addresses, once it is made.
    pub fn range(&self) -> Option<Range<u64>> {
        Some(self.0.lock().memory.as_ref()?.range())
    }

    pub fn resize(&self, bytes: u64) -> Result<()> {
        let mut state = self.0.lock();
        let bytes = bytes.max(1).next_multiple_of(GRANULE_BYTES);
        ensure!(
            state.memory.is_none() || bytes == state.bytes,
            InvalidArgument,
            "the heap's size is fixed once a kernel that calls malloc or free is loaded"
        );
        state.bytes = bytes;
        Ok(())
    }

    /// The `Heap` argument. The first call makes the heap.
    pub fn address(&self, context: &Shared) -> Result<u64> {
        let mut state = self.0.lock();
        if let Some(memory) = &state.memory {
            return Ok(memory.address);
        }
        let granules = state.bytes / GRANULE_BYTES;
        let data_offset = (HEADER_BYTES + granules.div_ceil(8)).next_multiple_of(ALIGNMENT as u64);
        let (tree_offset, tree_bytes) =
            (data_offset + state.bytes, 8 * LEVELS * (granules / GRANULES_PER_NODE + 1));
        let size = (tree_offset + tree_bytes) as usize;
        let memory = context.allocate(MemoryKind::Device, size, ALIGNMENT)?;
        let address = memory.address;
        let header = [granules << 32, address + data_offset];
        // SAFETY: the ranges lie in the allocation, and `run` waits.
        context.own_queue.run(context, |encoder| unsafe {
            encoder.list.fill(address, &[0; 4], data_offset as usize)?;
            encoder.list.fill(address + tree_offset, &[0; 4], tree_bytes as usize)?;
            encoder.write(context, address, bytemuck::cast_slice(&header))
        })?;
        state.memory = Some(memory);
        Ok(address)
    }
}
