//! A command list with the memory that its commands need. Streams and recordings share it.

use std::mem;
use std::sync::Arc;

use crate::context::{ALIGNMENT, Shared};
use crate::error::Result;
use crate::services::Log;
use crate::{MemoryKind, ze};

/// The start of the scratch memory. A parameter block follows it.
const GRID_WORKSPACE_BYTES: usize = ALIGNMENT;

pub(crate) struct Encoder {
    pub list: ze::CommandList,
    pub needs: Needs,
    /// The log of the kernels appended since the needs were last taken.
    log: Option<Log>,
    /// The list runs in order, so each launch can use this anew.
    scratch: Option<Arc<ze::Memory>>,
}

/// What must live until some commands have run.
#[derive(Default)]
pub(crate) struct Needs {
    pub logs: Vec<Arc<Log>>,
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
        Self { list, needs: Needs::default(), log: None, scratch: None }
    }

    pub fn take_needs(&mut self) -> Needs {
        self.close_log();
        mem::take(&mut self.needs)
    }

    fn close_log(&mut self) {
        self.needs.logs.extend(self.log.take().map(Arc::new));
    }

    /// Copies `bytes` now, and appends their transfer.
    ///
    /// # Safety
    /// The destination stays valid until the command has run.
    pub unsafe fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let staged = bytes.to_vec();
        let source = staged.as_ptr() as u64;
        self.needs.staged_bytes += bytes.len();
        self.needs.hold(staged);
        // SAFETY: the source is held, and the destination is the caller's promise.
        unsafe { self.list.copy(address, source, bytes.len()) }
    }

    /// Appends a recorded list, whose kernels write to `logs`.
    pub fn run(&mut self, recorded: &ze::CommandList, logs: &[Arc<Log>]) -> Result<()> {
        for log in logs {
            self.close_log();
            log.prepare(&mut self.list)?;
            self.needs.logs.push(log.clone());
        }
        self.list.run(recorded)
    }

    /// The `Services` argument of a launch of `kernel`.
    pub fn services(&mut self, context: &Shared, kernel: &Arc<str>) -> Result<u64> {
        let log = match &mut self.log {
            Some(log) => log,
            None => {
                let log = self.log.insert(context.services.take_log(context)?);
                log.prepare(&mut self.list)?;
                log
            }
        };
        log.add_kernel(kernel);
        Ok(log.address())
    }

    /// The `ParameterBuffer` argument of the next launch.
    pub fn parameter_buffer(&mut self, context: &Shared, parameters: &[u8]) -> Result<u64> {
        let scratch = self.scratch(context, GRID_WORKSPACE_BYTES + parameters.len())?;
        let address = scratch + GRID_WORKSPACE_BYTES as u64;
        if !parameters.is_empty() {
            // SAFETY: the scratch memory outlives the list's commands.
            unsafe { self.write(address, parameters) }?;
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
