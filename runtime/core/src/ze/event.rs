//! Events, each with a word of host memory for a timestamp.

use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

use level_zero_sys::*;

use super::{Context, Handle, Memory, log_failure};
use crate::MemoryKind;
use crate::error::Result;

const EVENTS_PER_POOL: u32 = 32;

struct Pool {
    context: Arc<Context>,
    handle: Handle<_ze_event_pool_handle_t>,
    timestamps: Memory,
}

impl Drop for Pool {
    fn drop(&mut self) {
        log_failure(call!(self.context.driver, zeEventPoolDestroy(self.handle.0)));
    }
}

pub(crate) struct Event {
    pool: Arc<Pool>,
    index: u32,
    pub(super) handle: Handle<_ze_event_handle_t>,
}

impl Event {
    /// Makes a pool's worth of events. Signalling one makes earlier writes visible to the host.
    pub fn batch(context: &Arc<Context>) -> Result<Vec<Event>> {
        let timestamps = Memory::new(context, MemoryKind::Host, 8 * EVENTS_PER_POOL as usize, 64)?;
        let description = tagged!(
            ze_event_pool_desc_t,
            ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
            flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
            count: EVENTS_PER_POOL,
        );
        let (mut device, mut handle) = (context.device.handle.0, null_mut());
        call!(
            context.driver,
            zeEventPoolCreate(context.handle.0, &description, 1, &mut device, &mut handle)
        )?;
        let pool = Arc::new(Pool { context: context.clone(), handle: Handle(handle), timestamps });
        let create = |index| {
            let description = tagged!(
                ze_event_desc_t,
                ZE_STRUCTURE_TYPE_EVENT_DESC,
                index: index,
                signal: ZE_EVENT_SCOPE_FLAG_HOST,
                wait: ZE_EVENT_SCOPE_FLAG_HOST,
            );
            let mut handle = null_mut();
            call!(context.driver, zeEventCreate(pool.handle.0, &description, &mut handle))?;
            Ok(Event { pool: pool.clone(), index, handle: Handle(handle) })
        };
        (0..EVENTS_PER_POOL).map(create).collect()
    }

    /// Whether the event is signalled within `limit`.
    pub fn wait(&self, limit: Duration) -> Result<bool> {
        let Context { driver, device, .. } = &*self.pool.context;
        let nanoseconds = limit.as_nanos() as u64;
        // SAFETY: the handle is live.
        let result = driver
            .enter(|api| unsafe { (api.zeEventHostSynchronize)(self.handle.0, nanoseconds) })?;
        let is_signalled = driver.is_ready("zeEventHostSynchronize", result)?;
        if !is_signalled {
            device.check_now_and_then()?;
        }
        Ok(is_signalled)
    }

    /// One that is signalled from the start.
    pub fn done(context: &Arc<Context>) -> Result<Arc<Event>> {
        let event = Self::batch(context)?.swap_remove(0);
        event.signal().map(|()| Arc::new(event))
    }

    pub(super) fn signal(&self) -> Result<()> {
        call!(self.pool.context.driver, zeEventHostSignal(self.handle.0))
    }

    pub fn reset(&self) -> Result<()> {
        call!(self.pool.context.driver, zeEventHostReset(self.handle.0))
    }

    pub(super) fn timestamp_slot(&self) -> *mut u64 {
        (self.pool.timestamps.address + 8 * u64::from(self.index)) as *mut u64
    }

    /// What [`signal_with_timestamp`](super::CommandList::signal_with_timestamp) wrote.
    pub fn timestamp(&self) -> u64 {
        // SAFETY: the slot lies in the pool's host allocation.
        unsafe { self.timestamp_slot().read_volatile() }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        log_failure(call!(self.pool.context.driver, zeEventDestroy(self.handle.0)));
    }
}
