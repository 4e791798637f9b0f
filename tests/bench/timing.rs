//! Wall time, and the processor time of all threads, which other programs disturb less.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Times {
    pub wall: Duration,
    pub processor: Duration,
}

impl Times {
    pub const NEVER: Times = Times { wall: Duration::MAX, processor: Duration::MAX };

    /// Runs `work`, and keeps its times where they are the least so far.
    pub fn improve<T, E>(&mut self, work: impl FnOnce() -> Result<T, E>) -> Result<(), E> {
        let (wall, processor) = (Instant::now(), processor_time());
        work()?;
        self.wall = self.wall.min(wall.elapsed());
        self.processor = self.processor.min(processor_time() - processor);
        Ok(())
    }

    /// The ratios of wall time and of processor time to another's, and the cells that show them.
    pub fn beside(self, other: Times) -> ([f64; 2], Vec<String>) {
        let pairs = [(self.wall, other.wall), (self.processor, other.processor)];
        let cells = pairs.iter().flat_map(|(own, other)| {
            let [own, other] = [own, other].map(|time| 1e3 * time.as_secs_f64());
            [format!("{own:.2} / {other:.2}"), format!("{:.2}", own / other)]
        });
        (pairs.map(|(own, other)| own.div_duration_f64(other)), cells.collect())
    }
}

pub const HEADER: [&str; 5] = ["Kernel", "Wall ms", "Ratio", "Processor ms", "Ratio"];

fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live timespec.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
