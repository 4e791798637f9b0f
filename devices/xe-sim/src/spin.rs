//! Recognises a launch whose threads all spin. While memory stays the same, a thread that comes
//! back to an earlier state will do so for ever.

use std::time::{Duration, Instant};

use crate::fault::Space;
use crate::schedule::Seat;
use crate::thread::{State, Status, Thread};

/// After so many rounds in which nothing changed, threads are watched.
const QUIET_ROUNDS: u32 = 64;

/// A space, and an address in it.
pub type Polled = Option<(Space, u64)>;

/// Brent's search for a cycle, among the states in which a thread jumps backward. It goes on once
/// it has found one, since the host or another queue may release the thread.
#[derive(Default)]
pub struct Watch {
    remembered: Option<State>,
    /// The jumps since the thread was in that state, and how many it has to come back.
    jumps: u64,
    limit: u64,
    spins: bool,
    /// What it has read since that state was chosen.
    polled: Polled,
    /// Whether a thread that is fused with it has run in this cycle, and had no turn in the last.
    partner_ran: bool,
    ran_alone: bool,
}

impl Watch {
    pub fn observe(&mut self, state: &State) {
        self.jumps += 1;
        if self.remembered.as_ref() == Some(state) {
            (self.spins, self.limit, self.jumps) = (true, self.jumps, 0);
            self.ran_alone = !std::mem::take(&mut self.partner_ran);
        } else if self.jumps >= self.limit {
            let limit = 2 * self.jumps;
            *self = Watch { remembered: Some(state.clone()), limit, ..Watch::default() };
        }
    }

    /// A global address counts above a shared one: others than this launch can change it.
    pub fn note_read(&mut self, space: Space, address: u64) {
        if space == Space::Global || space == Space::Shared && !self.polls_global() {
            self.polled = Some((space, address));
        }
    }

    pub fn note_partner_ran(&mut self) {
        (self.partner_ran, self.ran_alone) = (true, false);
    }

    fn polls_global(&self) -> bool {
        matches!(self.polled, Some((Space::Global, _)))
    }
}

/// How long nothing has changed.
#[derive(Default)]
pub struct Quiet {
    rounds: u32,
    stuck_since: Option<Instant>,
}

impl Quiet {
    /// Ends a round. If the launch is deadlocked, this gives its first thread that starves
    /// another, or else that spins, and what that polls.
    pub fn find_deadlock<'a>(
        &mut self,
        seats: &'a mut [Seat],
        changed: bool,
        patience: Duration,
    ) -> Option<(&'a Seat, &'a Thread, Polled)> {
        let watching = self.rounds > QUIET_ROUNDS;
        if changed && watching || !changed && self.rounds == QUIET_ROUNDS {
            for thread in seats.iter_mut().flat_map(|seat| &mut seat.threads) {
                thread.watch = (!changed).then(Watch::default);
            }
        }
        self.rounds = if changed { 0 } else { self.rounds.saturating_add(1) };
        if changed || !watching || !seats.iter().all(is_stuck) {
            self.stuck_since = None;
            return None;
        }
        let spinners = seats.iter().flat_map(|seat| {
            seat.threads.iter().filter_map(move |thread| Some((seat, thread, spin_of(thread)?)))
        });
        let waited = self.stuck_since.get_or_insert_with(Instant::now).elapsed();
        if waited < patience && spinners.clone().any(|(_, _, watch)| watch.polls_global()) {
            std::thread::sleep(Duration::from_millis(1));
            return None;
        }
        let (seat, thread, watch) = spinners.min_by_key(|(seat, thread, _)| {
            let [x, y, z] = seat.group.id;
            (starved_by(seat, thread).is_none(), z, y, x, thread.index)
        })?;
        Some((seat, thread, watch.polled))
    }
}

fn spin_of(thread: &Thread) -> Option<&Watch> {
    thread.watch.as_ref().filter(|watch| watch.spins)
}

fn is_stuck(seat: &Seat) -> bool {
    let waits = |thread: &Thread| match thread.status {
        Status::Running => false,
        Status::AtBarrier(id) => !seat.group.barriers.is_open(thread.index, id),
        Status::Ended => true,
    };
    let is_starved = |thread: &Thread| {
        seat.threads.get(thread.index ^ 1).is_some_and(|other| starved_by(seat, other).is_some())
    };
    seat.threads.iter().all(|it| spin_of(it).is_some() || waits(it) || is_starved(it))
}

/// The thread that could run, were it not fused with this one, which spins.
pub fn starved_by<'a>(seat: &'a Seat, thread: &Thread) -> Option<&'a Thread> {
    let runs_alone =
        seat.is_fused && thread.status == Status::Running && spin_of(thread)?.ran_alone;
    seat.threads.get(thread.index ^ 1).filter(|it| runs_alone && it.status == Status::Running)
}
