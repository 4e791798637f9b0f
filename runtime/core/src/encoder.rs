//! A command list with the memory that its commands need. Streams and recordings share it.

use std::mem;
use std::sync::Arc;

use crate::context::{ALIGNMENT, Shared};
use crate::error::{Result, error};
use crate::staging::CHUNK_BYTES;
use crate::{MemoryKind, Pitched, ze};

/// The start of the scratch memory. A parameter block follows it.
const GRID_WORKSPACE_BYTES: usize = ALIGNMENT;

pub(crate) struct Encoder {
    pub list: ze::CommandList,
    pub needs: Needs,
    /// What was appended since this was last cleared may end its context.
    pub can_fail: bool,
    /// The list runs in order, so each launch can use this anew.
    scratch: Option<Arc<ze::Memory>>,
}

/// What must live until some commands have run.
#[derive(Default)]
pub(crate) struct Needs {
    pub staged_bytes: usize,
    objects: Vec<Box<dyn Send>>,
}

impl Needs {
    pub fn hold(&mut self, object: impl Send + 'static) {
        self.objects.push(Box::new(object));
    }
}

impl Encoder {
    pub fn new(list: ze::CommandList) -> Self {
        Self { list, needs: Needs::default(), can_fail: false, scratch: None }
    }

    pub fn take_needs(&mut self) -> Needs {
        mem::take(&mut self.needs)
    }

    /// Appends the copy of a box, which must not be empty.
    ///
    /// Intel's driver never gets a read-only source. It would read a misaligned one at the wrong
    /// offset, and on `i915` its attempt to pin one evicts whatever was made resident.
    ///
    /// # Safety
    /// Both boxes stay valid until the command has run.
    pub unsafe fn copy(
        &mut self,
        to: Pitched,
        mut from: Pitched,
        extent: [usize; 3],
    ) -> Result<()> {
        if self.list.cannot_pin(from.address, from.span(extent)) {
            let [width, height, depth] = extent;
            let mut rows = Vec::new();
            rows.try_reserve_exact(width * height * depth).map_err(|_| {
                error!(OutOfMemory, "the host has no room to copy read-only memory")
            })?;
            for index in 0..height * depth {
                let row = from.row(index % height, index / height) as *const u8;
                // SAFETY: the caller's promise. Nothing writes to such memory.
                rows.extend_from_slice(unsafe { std::slice::from_raw_parts(row, width) });
            }
            let address = rows.as_ptr() as u64;
            from = Pitched { address, row_pitch: width, slice_pitch: width * height };
            self.needs.staged_bytes += rows.len();
            self.needs.hold(rows);
        }
        // SAFETY: the caller's promise, and a copy of the source is held.
        unsafe { self.list.copy_box(to, from, extent) }
    }

    /// Copies `bytes` now, and appends their transfer.
    ///
    /// # Safety
    /// The destination stays valid until the command has run.
    pub unsafe fn write(&mut self, context: &Shared, address: u64, bytes: &[u8]) -> Result<()> {
        self.needs.staged_bytes += bytes.len();
        // A recorded list never waits while it is filled, and would keep a whole chunk for good.
        if !self.list.is_immediate() {
            let copy = bytes.to_vec();
            let source = copy.as_ptr() as u64;
            self.needs.hold(copy);
            // SAFETY: the source is held, and the destination is the caller's promise.
            return unsafe { self.list.copy(address, source, bytes.len()) };
        }
        for (to, part) in (address..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            let (source, chunk) = context.staging.stage(context, part)?;
            self.needs.hold(chunk);
            // SAFETY: as above.
            unsafe { self.list.copy(to, source, part.len()) }?;
        }
        Ok(())
    }

    /// The `ParameterBuffer` argument of the next launch.
    pub fn parameter_buffer(&mut self, context: &Shared, parameters: &[u8]) -> Result<u64> {
        let scratch = self.scratch(context, GRID_WORKSPACE_BYTES + parameters.len())?;
        let address = scratch + GRID_WORKSPACE_BYTES as u64;
        if !parameters.is_empty() {
            // SAFETY: the scratch memory outlives the list's commands.
            unsafe { self.write(context, address, parameters) }?;
        }
        Ok(address)
    }

    /// The `GridWorkspace` argument of the next launch.
    pub fn grid_workspace(&mut self, context: &Shared) -> Result<u64> {
        let address = self.scratch(context, GRID_WORKSPACE_BYTES)?;
        // SAFETY: the scratch memory outlives the list's commands.
        unsafe { self.list.fill(address, &[0; 4], GRID_WORKSPACE_BYTES) }?;
        Ok(address)
    }

    fn scratch(&mut self, context: &Shared, size: usize) -> Result<u64> {
        match &self.scratch {
            Some(scratch) if scratch.size >= size => Ok(scratch.address),
            _ => {
                let larger =
                    context.allocate(MemoryKind::Device, size.next_power_of_two(), ALIGNMENT)?;
                let address = larger.address;
                self.needs.hold(self.scratch.replace(larger));
                Ok(address)
            }
        }
    }
}
