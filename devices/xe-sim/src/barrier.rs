//! A group's barriers. The plain one is named barrier 0, with every thread producing and consuming.

use crate::fault::{Cause, Step};

const BARRIER_COUNT: usize = 32;

/// A bit for each hardware thread of a group.
pub type Threads = u128;

#[derive(Clone, Default)]
pub struct Barriers([Barrier; BARRIER_COUNT]);

#[derive(Clone, Copy, Default)]
struct Barrier {
    /// How many producers and consumers this round needs.
    expected: (u8, u8),
    producers: Threads,
    consumers: Threads,
    /// Consumers of a finished round that have yet to wait for it.
    notified: Threads,
}

/// Who took part in a round that has just finished.
pub struct Round {
    pub producers: Threads,
    pub consumers: Threads,
}

impl Barriers {
    /// `header` is the third dword of the message, as IGC's `TranslateSendSync.cpp` describes it.
    pub fn signal(&mut self, thread: usize, header: u32) -> Step<Option<Round>> {
        let [id, mode, producers, consumers] = header.to_le_bytes();
        let (produces, consumes) = match mode {
            // Bit 0 asks bmg to count only the threads that have not ended. dg2 cannot, and no
            // language allows a kernel to need it, so it stays a deadlock.
            0x00 | 0x01 => (true, true),
            0x40 => (true, false),
            0x80 => (false, true),
            _ => return Err(Cause::Unknown(format!("the barrier mode {mode:#x}")).into()),
        };
        let illegal = |rule: &str| Cause::Illegal(format!("barrier {id} {rule}"));
        let barrier = self.0.get_mut(id as usize).ok_or_else(|| illegal("does not exist"))?;
        if barrier.producers | barrier.consumers == 0 {
            barrier.expected = (producers, consumers);
        } else if barrier.expected != (producers, consumers) {
            return Err(illegal("is signalled with different thread counts").into());
        }
        if barrier.producers >> thread & 1 != 0 && produces {
            return Err(illegal("is signalled twice by one thread in one round").into());
        }
        barrier.producers |= Threads::from(produces) << thread;
        barrier.consumers |= Threads::from(consumes) << thread;
        if barrier.producers.count_ones() < producers.into()
            || barrier.consumers.count_ones() < consumers.into()
        {
            return Ok(None);
        }
        let round = Round { producers: barrier.producers, consumers: barrier.consumers };
        *barrier = Barrier { notified: barrier.notified | round.consumers, ..Barrier::default() };
        Ok(Some(round))
    }

    pub fn is_open(&self, thread: usize, id: u8) -> bool {
        self.0[id as usize % BARRIER_COUNT].notified >> thread & 1 != 0
    }

    /// Takes the thread through, if the barrier is open for it.
    pub fn pass(&mut self, thread: usize, id: u8) -> bool {
        let open = self.is_open(thread, id);
        self.0[id as usize % BARRIER_COUNT].notified &= !(1 << thread);
        open
    }
}
