//! The rate of the counter that kernels read. Linux tells only the cores' changing frequency.

use std::arch::x86_64::_rdtsc;
use std::time::{Duration, Instant};

/// The measurement ends once it is right to one part in so many, or has taken so long.
const PRECISION: u64 = 4000;
const LONGEST: Duration = Duration::from_millis(5);

/// Rounded up, so that a kernel's wait is never too short.
pub fn mhz() -> u32 {
    let first = Sample::best();
    loop {
        let last = Sample::best();
        let (cycles, time) = (last.after.wrapping_sub(first.before), last.time - first.time);
        if cycles / PRECISION > first.doubt() + last.doubt() || time > LONGEST {
            return (u128::from(cycles) * 1000).div_ceil(time.as_nanos().max(1)) as u32;
        }
    }
}

/// A time, between two readings of the counter.
struct Sample {
    before: u64,
    time: Instant,
    after: u64,
}

impl Sample {
    /// The thread may be interrupted in one.
    fn best() -> Self {
        // SAFETY: every x86-64 processor has the instruction.
        let take = || unsafe { Self { before: _rdtsc(), time: Instant::now(), after: _rdtsc() } };
        (0..8).map(|_| take()).fold(take(), |a, b| std::cmp::min_by_key(a, b, Self::doubt))
    }

    fn doubt(&self) -> u64 {
        self.after.saturating_sub(self.before)
    }
}
