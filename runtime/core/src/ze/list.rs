//! In-order command lists.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use level_zero_sys::*;

use super::{Context, Driver, Event, Handle, Kernel, log_failure};
use crate::Pitched;
use crate::error::Result;

const MOST_HOST_COPY_BYTES: usize = 50 << 10;

pub(crate) struct CommandList {
    driver: &'static Driver,
    handle: Handle<_ze_command_list_handle_t>,
    context: Arc<Context>,
    /// For an immediate list: an event that is signalled for good.
    done: Option<Arc<Event>>,
}

/// Appends a command that neither signals nor waits for an event.
macro_rules! append {
    ($list:expr, $function:ident($($argument:expr),*)) => {
        call!($list.driver, $function($list.handle.0, $($argument,)* null_mut(), 0, null_mut()))
            .and_then(|()| $list.keep_order())
    };
}

impl CommandList {
    /// A list whose commands start as they are appended. A negative priority is high.
    /// `done` comes from [`Event::done`].
    pub fn immediate(context: &Arc<Context>, priority: i32, done: &Arc<Event>) -> Result<Self> {
        let description = tagged!(
            ze_command_queue_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
            ordinal: context.device.queue_group,
            flags: if context.driver.has_in_order_lists { ZE_COMMAND_QUEUE_FLAG_IN_ORDER } else { 0 },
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
        Ok(Self {
            driver,
            handle: Handle(handle),
            context: context.clone(),
            done: Some(done.clone()),
        })
    }

    /// A list to fill, [`close`](Self::close) and [`run`](Self::run) many times.
    pub fn recorded(context: &Arc<Context>) -> Result<Self> {
        let description = tagged!(
            ze_command_list_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
            commandQueueGroupOrdinal: context.device.queue_group,
            flags: if context.driver.has_in_order_lists { ZE_COMMAND_LIST_FLAG_IN_ORDER } else { 0 },
        );
        let (driver, device, mut handle) = (context.driver, context.device.handle.0, null_mut());
        call!(driver, zeCommandListCreate(context.handle.0, device, &description, &mut handle))?;
        Ok(Self { driver, handle: Handle(handle), context: context.clone(), done: None })
    }

    pub fn is_immediate(&self) -> bool {
        self.done.is_some()
    }

    #[inline]
    fn keep_order(&mut self) -> Result<()> {
        if self.driver.has_in_order_lists {
            return Ok(());
        }
        call!(self.driver, zeCommandListAppendBarrier(self.handle.0, null_mut(), 0, null_mut()))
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
        // Before 24.39, Intel's driver refuses both kinds in one list. ptxe's grid barrier needs
        // nothing of the driver.
        if cooperative && !self.context.device.has_driver_before_build(31294) {
            append!(self, zeCommandListAppendLaunchCooperativeKernel(kernel.handle.0, &groups))
        } else {
            append!(self, zeCommandListAppendLaunchKernel(kernel.handle.0, &groups))
        }
    }

    /// # Safety
    /// Both ranges stay valid until the command has run.
    pub unsafe fn copy(&mut self, to: u64, from: u64, size: usize) -> Result<()> {
        let mut done = 0;
        while done < size {
            let (to, from, mapped) = (to + done as u64, from + done as u64, &self.context.mapped);
            let part = mapped.unbroken(to, mapped.unbroken(from, size - done));
            self.keep_copy_off_host(part)?;
            append!(
                self,
                zeCommandListAppendMemoryCopy(to as *mut c_void, from as *const c_void, part)
            )?;
            done += part;
        }
        Ok(())
    }

    /// Before Xe2, Intel's driver makes a small copy of pinned memory on the host, and first waits
    /// for the list. It does not once the list has waited for an event, even one that is signalled.
    fn keep_copy_off_host(&mut self, size: usize) -> Result<()> {
        let device = &self.context.device;
        let is_at_risk = size <= MOST_HOST_COPY_BYTES
            && device.is_discrete
            && device.properties.ip_version[0] < 20;
        self.done.as_ref().filter(|_| is_at_risk).cloned().map_or(Ok(()), |done| self.wait(&done))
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
        // A region lies in one allocation, and its sizes and pitches have 32 bits.
        let fits = |side: Pitched| {
            let span = side.span(extent);
            u32::try_from(span.max(side.row_pitch)).is_ok()
                && self.context.mapped.unbroken(side.address, span) == span
                && self.is_in_reach_of_regions(side.address, span)
                // Before 25.40, Intel's driver pins a pageable region as if it had no gaps.
                && (is_dense(side)
                    || !self.context.device.has_driver_before_build(35563)
                    || !self.is_pageable(side.address))
        };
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

    /// Whether a driver would have to pin these bytes of the process, and could not.
    pub fn cannot_pin(&self, address: u64, span: usize) -> bool {
        const PAGE_BYTES: usize = 4096;
        let skipped = address as usize % PAGE_BYTES;
        let page = (address as usize - skipped) as *mut c_void;
        // SAFETY: this advice changes no contents.
        let pin = |bytes| unsafe { libc::madvise(page, bytes, libc::MADV_POPULATE_WRITE) } == 0;
        self.driver.is_library
            && self.is_pageable(address)
            && !pin(skipped.saturating_add(span))
            // Before Linux 5.14 there is no such advice, even for no bytes.
            && pin(0)
    }

    /// Whether the driver knows of no allocation there.
    fn is_pageable(&self, address: u64) -> bool {
        // A card's own addresses have their top bit set.
        address as i64 > 0 && self.context.allocation_at(address).is_err()
    }

    /// Where allocations are usually below 4 GiB, Intel's driver cuts a region's offset in its
    /// allocation to 32 bits.
    fn is_in_reach_of_regions(&self, address: u64, span: usize) -> bool {
        let is_near = |start: u64| u32::try_from(address - start + span as u64).is_ok();
        self.context.device.usual_max_allocation > 1 << 32
            || self.context.allocation_at(address).ok().is_none_or(|it| is_near(it.start))
    }

    /// # Safety
    /// The range stays valid until the command has run.
    pub unsafe fn fill(&mut self, address: u64, pattern: &[u8], size: usize) -> Result<()> {
        let (from, mut done) = (pattern.as_ptr().cast(), 0);
        while done < size {
            let to = address + done as u64;
            let part = self.context.mapped.unbroken(to, size - done);
            append!(
                self,
                zeCommandListAppendMemoryFill(to as *mut c_void, from, pattern.len(), part)
            )?;
            done += part;
        }
        Ok(())
    }

    pub fn signal(&mut self, event: &Event) -> Result<()> {
        call!(self.driver, zeCommandListAppendSignalEvent(self.handle.0, event.handle.0))
    }

    pub fn signal_with_timestamp(&mut self, event: &Event) -> Result<()> {
        let (list, slot) = (self.handle.0, event.timestamp_slot());
        call!(
            self.driver,
            zeCommandListAppendWriteGlobalTimestamp(list, slot, event.handle.0, 0, null_mut())
        )?;
        self.keep_order()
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::MemoryKind;
    use crate::ze::Memory;

    unsafe extern "C" fn version_1_3(
        _: ze_driver_handle_t,
        version: *mut ze_api_version_t,
    ) -> ze_result_t {
        // SAFETY: the caller passes a place for the version.
        unsafe { version.write(ZE_API_VERSION_1_3) };
        ZE_RESULT_SUCCESS
    }

    /// The software driver runs commands that nothing orders last first.
    #[test]
    fn commands_keep_their_order_on_a_driver_without_in_order_lists() -> Result<()> {
        let api = Api { zeDriverGetApiVersion: version_1_3, ..ptxe_software_driver::api() };
        let driver = &Driver::all_of(api, 0)?.leak()[0];
        assert!(!driver.has_in_order_lists);
        let context = Context::new(&driver.devices(true)?[0])?;
        let (memory, events) =
            (Memory::new(&context, MemoryKind::Host, 8, 8)?, Event::batch(&context)?);
        let mut list = CommandList::immediate(&context, 0, &Event::done(&context)?)?;
        list.wait(&events[0])?;
        // SAFETY: the memory has 8 bytes, and is read only after the wait.
        let bytes = unsafe {
            list.fill(memory.address, &[1], 8)?;
            list.fill(memory.address, &[2], 2)?;
            list.copy(memory.address + 4, memory.address, 4)?;
            list.signal(&events[1])?;
            events[0].signal()?;
            assert!(events[1].wait(Duration::from_secs(300))?);
            (memory.address as *const [u8; 8]).read()
        };
        assert_eq!(bytes, [2, 2, 1, 1, 2, 2, 1, 1]);
        Ok(())
    }
}
