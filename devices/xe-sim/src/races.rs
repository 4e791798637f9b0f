//! The check for races on shared memory, by vector clocks.
//!
//! Barriers order hardware threads, and so do atomics on one shared address. The lanes of one
//! hardware thread run in step, so they race only when one message writes a byte twice.

use std::collections::HashMap;

use crate::barrier::Round;
use crate::fault::AccessKind;

/// What a thread knows of the progress of each thread.
type Clock = Vec<u32>;

#[derive(Clone, Copy)]
pub struct Visit {
    pub thread: u8,
    pub lane: u8,
    pub kind: AccessKind,
    time: u32,
}

/// The last write of a byte, and its last reads by two different threads.
#[derive(Clone, Copy, Default)]
struct History {
    write: Option<Visit>,
    reads: [Option<Visit>; 2],
    /// The message that made the write.
    message: u32,
}

pub struct Races {
    threads: Vec<Clock>,
    /// What each thread knew when it last signalled each barrier.
    signalled: HashMap<(usize, u8), Clock>,
    /// What each thread will learn as it passes each barrier.
    released: HashMap<(usize, u8), Clock>,
    atomics: HashMap<usize, Clock>,
    bytes: Vec<History>,
    message: u32,
}

fn merge(into: &mut Clock, from: &Clock) {
    into.resize(into.len().max(from.len()), 0);
    into.iter_mut().zip(from).for_each(|(known, told)| *known = (*known).max(*told));
}

impl Races {
    pub fn new(thread_count: usize, shared_bytes: usize) -> Races {
        let start = |own| (0..thread_count).map(|thread| u32::from(thread == own)).collect();
        Races {
            threads: (0..thread_count).map(start).collect(),
            signalled: HashMap::new(),
            released: HashMap::new(),
            atomics: HashMap::new(),
            bytes: vec![History::default(); shared_bytes],
            message: 0,
        }
    }

    pub fn signal(&mut self, thread: usize, barrier: u8, finished: Option<&Round>) {
        self.signalled.insert((thread, barrier), self.threads[thread].clone());
        self.threads[thread][thread] += 1;
        let Some(round) = finished else { return };
        let members =
            |set: u128| (0..self.threads.len()).filter(move |thread| set >> thread & 1 != 0);
        let mut joint = Clock::new();
        members(round.producers)
            .for_each(|thread| merge(&mut joint, &self.signalled[&(thread, barrier)]));
        self.released
            .extend(members(round.consumers).map(|thread| ((thread, barrier), joint.clone())));
    }

    pub fn pass(&mut self, thread: usize, barrier: u8) {
        if let Some(clock) = self.released.remove(&(thread, barrier)) {
            merge(&mut self.threads[thread], &clock);
        }
    }

    pub fn begin_message(&mut self) {
        self.message = self.message.wrapping_add(1);
    }

    /// Records an access, and returns an earlier one that it races with. Writing what is already
    /// there races with no other write.
    pub fn visit(
        &mut self,
        (thread, lane): (usize, usize),
        kind: AccessKind,
        bytes: std::ops::Range<usize>,
        changed: bool,
    ) -> Option<Visit> {
        let clock = &mut self.threads[thread];
        let visit = Visit { thread: thread as u8, lane: lane as u8, kind, time: clock[thread] };
        if kind == AccessKind::Atomic {
            let shared = self.atomics.entry(bytes.start).or_default();
            merge(shared, clock);
            merge(clock, shared);
            clock[thread] += 1;
        }
        let unordered = |earlier: &Visit| earlier.time > clock[earlier.thread as usize];
        let writes = kind == AccessKind::Write || changed;
        for history in &mut self.bytes[bytes] {
            let same_message = kind == AccessKind::Write && history.message == self.message;
            let write = history.write.filter(|write| {
                let harmless = kind == AccessKind::Write && !changed;
                !harmless && (same_message || unordered(write))
            });
            let read = history.reads.into_iter().flatten().find(|read| writes && unordered(read));
            if write.or(read).is_some() {
                return write.or(read);
            }
            if writes {
                *history = History { write: Some(visit), reads: [None; 2], message: self.message };
            } else if history.reads[0].is_some_and(|read| read.thread != visit.thread) {
                history.reads = [Some(visit), history.reads[0]];
            } else {
                history.reads[0] = Some(visit);
            }
        }
        None
    }
}
