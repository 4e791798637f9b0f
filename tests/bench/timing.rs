//! Wall time. Processor time would not do: the kernel adds up a running thread's only at its ticks,
//! which are longer than most of what is timed here.

use std::time::{Duration, Instant};

/// The least of several runs.
#[derive(Clone, Copy)]
pub struct Time(Duration);

impl Time {
    pub const NEVER: Time = Time(Duration::MAX);

    /// Runs `work`, and keeps its time if that is the least so far.
    pub fn improve<T, E>(&mut self, work: impl FnOnce() -> Result<T, E>) -> Result<(), E> {
        let start = Instant::now();
        work()?;
        self.0 = self.0.min(start.elapsed());
        Ok(())
    }

    /// The ratio to another time, and the cells that show both.
    pub fn beside(self, other: Time) -> (f64, Vec<String>) {
        let [own, other] = [self, other].map(|time| 1e3 * time.0.as_secs_f64());
        (own / other, vec![format!("{own:.2} / {other:.2}"), format!("{:.2}", own / other)])
    }
}

pub const HEADER: [&str; 3] = ["Kernel", "Wall ms", "Ratio"];
