//! Events, their pools, and fences. The scheduler changes an event's state, under its lock.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use level_zero_sys::*;

use crate::context::{Context, Parent};
use crate::error::{Result, ensure};
use crate::handles::{Object, Uses};
use crate::list::Queue;
use crate::lock;

pub struct EventPool {
    pub context: Arc<Context>,
    pub parent: Parent,
    pub uses: Uses,
    pub flags: ze_event_pool_flags_t,
    pub capacity: u32,
    pub taken: Mutex<BTreeSet<u32>>,
}

impl Object for EventPool {
    type Opaque = _ze_event_pool_handle_t;
    const NAME: &str = "event pool";
}

pub struct Event {
    pub pool: Arc<EventPool>,
    pub parent: Parent,
    pub index: u32,
    pub flag: Arc<Flag>,
}

impl Object for Event {
    type Opaque = _ze_event_handle_t;
    const NAME: &str = "event";
}

impl Event {
    pub fn check_host_visible(&self) -> Result<()> {
        ensure!(
            self.pool.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE != 0,
            ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT,
            "the host cannot use an event whose pool lacks ZE_EVENT_POOL_FLAG_HOST_VISIBLE"
        );
        Ok(())
    }
}

pub struct Fence {
    pub queue: Arc<Queue>,
    pub parent: Parent,
    pub flag: Arc<Flag>,
}

impl Object for Fence {
    type Opaque = _ze_fence_handle_t;
    const NAME: &str = "fence";
}

/// What commands signal and wait for.
pub struct Flag {
    pub uses: Uses,
    /// Whether signalling makes the device's writes visible to the host.
    pub has_host_scope: bool,
    /// See [`Habits::converts_events`](crate::backend::Habits).
    pub is_counter_based: AtomicBool,
    is_set: AtomicBool,
    signal: Mutex<Signal>,
}

#[derive(Clone, Copy, Default)]
pub struct Signal {
    pub start: u64,
    pub end: u64,
    /// Earlier writes to host-visible memory may still be in the device's caches.
    pub writes_unflushed: bool,
}

impl Flag {
    pub fn new(what: &'static str, has_host_scope: bool) -> Arc<Flag> {
        let (is_counter_based, is_set, signal) = Default::default();
        Arc::new(Flag { uses: Uses::new(what), has_host_scope, is_counter_based, is_set, signal })
    }

    pub fn is_set(&self) -> bool {
        self.is_set.load(Ordering::Acquire)
    }

    /// Only a command can signal a counter-based event, and so none can wait before that.
    pub fn check_is_plain(&self) -> Result<()> {
        ensure!(
            !self.is_counter_based.load(Ordering::Acquire),
            ZE_RESULT_ERROR_INVALID_ARGUMENT,
            "an in-order immediate list has once signalled the event, so it is counter-based: the \
             host cannot signal it, and a wait must follow the command that does"
        );
        Ok(())
    }

    pub fn signal(&self) -> Signal {
        *lock(&self.signal)
    }

    pub fn set(&self, signal: Signal) {
        *lock(&self.signal) = signal;
        self.is_set.store(true, Ordering::Release);
    }

    pub fn reset(&self) {
        self.is_set.store(false, Ordering::Release);
    }
}
