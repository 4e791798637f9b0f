//! In-order command lists.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use level_zero_sys::*;

use super::{Context, Driver, Event, Handle, Kernel, log_failure};
use crate::Pitched;
use crate::error::Result;

pub(crate) struct CommandList {
    driver: &'static Driver,
    handle: Handle<_ze_command_list_handle_t>,
    _context: Arc<Context>,
}

/// Appends a command that neither signals nor waits for an event.
macro_rules! append {
    ($list:expr, $function:ident($($argument:expr),*)) => {
        call!($list.driver, $function($list.handle.0, $($argument,)* null_mut(), 0, null_mut()))
    };
}

impl CommandList {
    /// A list whose commands start as they are appended. A negative priority is high.
    pub fn immediate(context: &Arc<Context>, priority: i32) -> Result<Self> {
        let description = tagged!(
            ze_command_queue_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
            ordinal: context.device.queue_group,
            flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
            mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            priority: if priority < 0 {
                ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH
            } else {
                ZE_COMMAND_QUEUE_PRIORITY_NORMAL
            },
        );
        let (driver, device, mut handle) = (context.driver, context.device.handle.0, null_mut());
        call!(
            driver,
            zeCommandListCreateImmediate(context.handle.0, device, &description, &mut handle)
        )?;
        Ok(Self { driver, handle: Handle(handle), _context: context.clone() })
    }

    /// A list to fill, [`close`](Self::close) and [`run`](Self::run) many times.
    pub fn recorded(context: &Arc<Context>) -> Result<Self> {
        let description = tagged!(
            ze_command_list_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
            commandQueueGroupOrdinal: context.device.queue_group,
            flags: ZE_COMMAND_LIST_FLAG_IN_ORDER,
        );
        let (driver, device, mut handle) = (context.driver, context.device.handle.0, null_mut());
        call!(driver, zeCommandListCreate(context.handle.0, device, &description, &mut handle))?;
        Ok(Self { driver, handle: Handle(handle), _context: context.clone() })
    }

    pub fn close(&mut self) -> Result<()> {
        call!(self.driver, zeCommandListClose(self.handle.0))
    }

    /// Appends a closed list that is not running.
    pub fn run(&mut self, recorded: &CommandList) -> Result<()> {
        let mut list = recorded.handle.0;
        append!(self, zeCommandListImmediateAppendCommandListsExp(1, &mut list))
    }

    pub fn launch(&mut self, kernel: &Kernel, grid: [u32; 3], cooperative: bool) -> Result<()> {
        let groups =
            ze_group_count_t { groupCountX: grid[0], groupCountY: grid[1], groupCountZ: grid[2] };
        if cooperative {
            append!(self, zeCommandListAppendLaunchCooperativeKernel(kernel.handle.0, &groups))
        } else {
            append!(self, zeCommandListAppendLaunchKernel(kernel.handle.0, &groups))
        }
    }

    /// # Safety
    /// Both ranges stay valid until the command has run.
    pub unsafe fn copy(&mut self, to: u64, from: u64, size: usize) -> Result<()> {
        append!(self, zeCommandListAppendMemoryCopy(to as *mut c_void, from as *const c_void, size))
    }

    /// Copies a box whose `extent` is bytes per row, rows and slices.
    ///
    /// # Safety
    /// As for [`copy`](Self::copy).
    pub unsafe fn copy_box(
        &mut self,
        to: Pitched,
        from: Pitched,
        extent: [usize; 3],
    ) -> Result<()> {
        let [width, height, depth] = extent;
        let is_dense = |side: Pitched| {
            (height == 1 || side.row_pitch == width)
                && (depth == 1 || side.slice_pitch == width * height)
        };
        if is_dense(to) && is_dense(from) {
            // SAFETY: the caller's promise.
            return unsafe { self.copy(to.address, from.address, width * height * depth) };
        }
        // Level Zero's regions and pitches have 32 bits.
        let fits = |side: Pitched| u32::try_from(side.span(extent).max(side.row_pitch)).is_ok();
        if !(fits(to) && fits(from)) {
            for (row, slice) in
                (0..depth).flat_map(|slice| (0..height).map(move |row| (row, slice)))
            {
                // SAFETY: the caller's promise.
                unsafe { self.copy(to.row(row, slice), from.row(row, slice), width) }?;
            }
            return Ok(());
        }
        let (width, height, depth) = (width as u32, height as u32, depth as u32);
        let region = ze_copy_region_t { originX: 0, originY: 0, originZ: 0, width, height, depth };
        let slice_pitch = |side: Pitched| match depth {
            1 => (side.row_pitch as u32).saturating_mul(height),
            _ => side.slice_pitch as u32,
        };
        append!(
            self,
            zeCommandListAppendMemoryCopyRegion(
                to.address as *mut c_void,
                &region,
                to.row_pitch as u32,
                slice_pitch(to),
                from.address as *const c_void,
                &region,
                from.row_pitch as u32,
                slice_pitch(from)
            )
        )
    }

    /// # Safety
    /// The range stays valid until the command has run.
    pub unsafe fn fill(&mut self, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        let (to, from) = (address as *mut c_void, pattern.as_ptr().cast());
        append!(self, zeCommandListAppendMemoryFill(to, from, pattern.len(), size))
    }

    pub fn signal(&mut self, event: &Event) -> Result<()> {
        call!(self.driver, zeCommandListAppendSignalEvent(self.handle.0, event.handle.0))
    }

    pub fn signal_with_timestamp(&mut self, event: &Event) -> Result<()> {
        let (list, slot) = (self.handle.0, event.timestamp_slot());
        call!(
            self.driver,
            zeCommandListAppendWriteGlobalTimestamp(list, slot, event.handle.0, 0, null_mut())
        )
    }

    pub fn wait(&mut self, event: &Event) -> Result<()> {
        let mut handle = event.handle.0;
        call!(self.driver, zeCommandListAppendWaitOnEvents(self.handle.0, 1, &mut handle))
    }
}

impl Drop for CommandList {
    fn drop(&mut self) {
        log_failure(call!(self.driver, zeCommandListDestroy(self.handle.0)));
    }
}
