//! A stream's order of work, with the frees that are known to lie before its end. Memory that such
//! a free gave back can be lent there again at once.

use std::sync::Weak;

use rustc_hash::FxHashMap;

use crate::objects::published::SharedEvent;
use crate::prelude::*;

pub struct Sequence {
    pub core: ptxe_runtime::Stream,
    /// Its own identity lasts for as long as any of its frees matters.
    id: Arc<Handle>,
    frees: Mutex<Frees>,
}

/// For each sequence, how many of its frees lie before some point.
type Frees = Option<Arc<FxHashMap<Handle, (Weak<Handle>, u64)>>>;

#[derive(Clone)]
pub struct Point {
    pub core: ptxe_runtime::Event,
    frees: Frees,
}

/// The place of one free in its sequence.
#[derive(Clone)]
pub struct Free {
    pub sequence: Arc<Handle>,
    pub number: u64,
    pub event: ptxe_runtime::Event,
}

impl Sequence {
    pub fn new(core: ptxe_runtime::Stream) -> Self {
        Self { core, id: Arc::new(Handle::fresh()), frees: Mutex::default() }
    }

    pub fn record(&self, is_timed: bool) -> Result<Point> {
        let frees = self.frees.lock().clone();
        let core = if is_timed { self.core.record_timed() } else { self.core.record() }?;
        Ok(Point { core, frees })
    }

    pub fn wait(&self, point: &Point) -> Result {
        self.core.wait(&point.core)?;
        let Some(theirs) = &point.frees else { return Ok(()) };
        let mut frees = self.frees.lock();
        let own = Arc::make_mut(frees.get_or_insert_default());
        for (id, (sequence, count)) in theirs.iter() {
            let (_, known) = own.entry(*id).or_insert_with(|| (sequence.clone(), 0));
            *known = (*count).max(*known);
        }
        own.retain(|_, (sequence, _)| sequence.strong_count() > 0);
        Ok(())
    }

    /// A free at the sequence's present end.
    pub fn free(&self) -> Result<Free> {
        let mut frees = self.frees.lock();
        let event = self.core.record()?;
        let own = Arc::make_mut(frees.get_or_insert_default());
        let (_, count) = own.entry(*self.id).or_insert_with(|| (Arc::downgrade(&self.id), 0));
        *count += 1;
        Ok(Free { sequence: self.id.clone(), number: *count, event })
    }

    pub fn id(&self) -> Handle {
        *self.id
    }

    /// How many frees of a sequence its later work follows.
    pub fn frees_before(&self, sequence: Handle) -> u64 {
        self.frees.lock().as_ref().and_then(|frees| frees.get(&sequence)).map_or(0, |it| it.1)
    }
}

/// Where an event was last recorded in a stream. A graph's nodes share it with the event.
pub struct Latest {
    pub event: Handle,
    pub is_timed: bool,
    pub point: Mutex<Option<Point>>,
    /// Other processes may record it too.
    pub shared: Option<SharedEvent>,
}

impl Latest {
    pub fn record(&self, sequence: &Sequence) -> Result {
        self.shared.iter().try_for_each(|shared| shared.record(&sequence.core))?;
        let point = sequence.record(self.is_timed)?;
        let _earlier = self.point.lock().replace(point);
        Ok(())
    }

    pub fn get(&self) -> Result<Option<Point>> {
        match &self.shared {
            Some(shared) => Ok(shared.pending()?.map(|core| Point { core, frees: None })),
            None => Ok(self.point.lock().clone()),
        }
    }
}
