//! The global variables of the table's routines, such as locks. A context has them once.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::context::{ALIGNMENT, Shared};
use crate::error::Result;
use crate::{MemoryKind, ze};

#[derive(Default)]
pub(crate) struct RoutineData(Mutex<Option<Arc<ze::Memory>>>);

impl RoutineData {
    /// The `RoutineData` argument. The first call makes it, and the table's size never changes.
    pub fn address(&self, context: &Shared) -> Result<u64> {
        let mut made = self.0.lock();
        if let Some(memory) = &*made {
            return Ok(memory.address);
        }
        let size = context.device.config()?.tables().routine_data_bytes().next_multiple_of(4).max(4)
            as usize;
        let memory = context.allocate(MemoryKind::Device, size, ALIGNMENT)?;
        let address = memory.address;
        // SAFETY: the range is the allocation, and `run` waits.
        context
            .own_queue
            .run(context, |encoder| unsafe { encoder.list.fill(address, &[0; 4], size) })?;
        *made = Some(memory);
        Ok(address)
    }
}
