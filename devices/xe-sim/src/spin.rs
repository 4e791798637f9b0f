//! Recognises threads that spin. While memory stays the same, a thread that comes back to an
//! earlier state will do so for ever.

use crate::thread::State;

/// Brent's search for a cycle, among the states in which a thread jumps backward.
#[derive(Default)]
pub struct Watch {
    remembered: Option<State>,
    jumps: u64,
    pub spins: bool,
}

impl Watch {
    pub fn observe(&mut self, state: &State) {
        if self.spins {
            return;
        }
        self.spins = self.remembered.as_ref() == Some(state);
        self.jumps += 1;
        if self.jumps.is_power_of_two() {
            self.remembered = Some(state.clone());
        }
    }
}
