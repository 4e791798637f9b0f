//! The card: its memory, and the engines that read batch buffers.

mod address_space;
mod blitter;
mod command;
mod kernels;
mod object;
mod queue;
mod streamer;
mod walker;

use std::time::{Duration, Instant};

pub use address_space::AddressSpace;
pub use object::{Object, Region};
pub use queue::{Batch, Queue};

/// Why a queue stops for good.
enum Stop {
    /// It was destroyed while it waited.
    Closed,
    Fault(String),
}

type Step<T = ()> = Result<T, Stop>;

fn unknown<T>(what: impl std::fmt::Display) -> Step<T> {
    Err(Stop::Fault(format!("the emulator does not know {what}")))
}

/// Asks until there is an answer, or for so many nanoseconds if they are not negative. The host
/// writes to memory without telling anyone, so there is nothing to sleep on.
pub fn poll<T>(nanoseconds: i64, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let limit = u64::try_from(nanoseconds).map_or(Duration::MAX, Duration::from_nanos);
    let start = Instant::now();
    loop {
        let (waited, answer) = (start.elapsed(), ask());
        if answer.is_some() || waited >= limit {
            return answer;
        }
        std::thread::sleep((waited / 8).clamp(Duration::from_micros(10), Duration::from_millis(2)));
    }
}
