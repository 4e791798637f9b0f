//! Device memory that starts as zeros, and is made when it is first needed.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::context::{ALIGNMENT, Shared};
use crate::error::Result;
use crate::{MemoryKind, ze};

#[derive(Default)]
pub(super) struct Zeroed(Mutex<Option<Arc<ze::Memory>>>);

impl Zeroed {
    /// Every call must ask for the same size.
    pub fn address(&self, context: &Shared, bytes: usize) -> Result<u64> {
        self.address_with(context, bytes, 0)
    }

    /// The same, followed by `more` bytes that hold anything.
    pub fn address_with(&self, context: &Shared, bytes: usize, more: usize) -> Result<u64> {
        let mut made = self.0.lock();
        if let Some(memory) = &*made {
            return Ok(memory.address);
        }
        let size = bytes.next_multiple_of(4);
        let memory = context.allocate(MemoryKind::Device, size + more, ALIGNMENT)?;
        let address = memory.address;
        // SAFETY: the range is the allocation, and `run` waits.
        context
            .own_queue
            .run(context, |encoder| unsafe { encoder.list.fill(address, &[0; 4], size) })?;
        *made = Some(memory);
        Ok(address)
    }
}
