//! Level Zero events, reused: making one takes a pool, and so an allocation.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::Result;
use crate::ze;

/// A context's spare events.
pub(crate) struct Signals {
    context: Arc<ze::Context>,
    spare: Arc<Mutex<Vec<ze::Event>>>,
}

/// An event that is signalled once, and is reset for reuse when nothing refers to it.
pub(crate) struct Signal {
    event: ManuallyDrop<ze::Event>,
    spare: Arc<Mutex<Vec<ze::Event>>>,
}

impl Signals {
    pub fn new(context: &Arc<ze::Context>) -> Self {
        Self { context: context.clone(), spare: Arc::default() }
    }

    pub fn take(&self) -> Result<Arc<Signal>> {
        let mut spare = self.spare.lock();
        loop {
            match spare.pop() {
                Some(event) => {
                    let event = ManuallyDrop::new(event);
                    return Ok(Arc::new(Signal { event, spare: self.spare.clone() }));
                }
                None => *spare = ze::Event::batch(&self.context)?,
            }
        }
    }
}

impl Deref for Signal {
    type Target = ze::Event;

    fn deref(&self) -> &ze::Event {
        &self.event
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let event = unsafe { ManuallyDrop::take(&mut self.event) };
        if event.reset().is_ok() {
            self.spare.lock().push(event);
        }
    }
}
