//! Events, which stand for a point in a stream or in a capture.

use crate::objects::capture::Tail;
use crate::objects::published::SharedEvent;
use crate::objects::sequence::{Latest, Point};
use crate::prelude::*;

pub static EVENTS: Index<Event> = Index::new(CUDA_ERROR_INVALID_HANDLE);

pub struct Event {
    pub context_id: Handle,
    pub latest: Arc<Latest>,
    /// It counts only while `latest` has no point.
    captured: Mutex<Option<Tail>>,
}

impl Event {
    pub fn new(
        handle: Handle,
        context_id: Handle,
        is_timed: bool,
        shared: Option<SharedEvent>,
    ) -> Self {
        let latest = Arc::new(Latest { event: handle, is_timed, point: Mutex::default(), shared });
        Self { context_id, latest, captured: Mutex::default() }
    }

    pub fn capture(&self, tail: Tail) {
        let _earlier = (self.captured.lock().replace(tail), self.latest.point.lock().take());
    }

    pub fn captured(&self) -> Option<Tail> {
        self.captured.lock().clone().filter(|_| self.latest.point.lock().is_none())
    }

    /// `None` if it has never been recorded, which counts as done.
    pub fn recorded(&self, if_captured: CUresult) -> Result<Option<Point>> {
        self.captured().map_or(Ok(()), |tail| tail.forbid(if_captured))?;
        self.latest.get()
    }
}
