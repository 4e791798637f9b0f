//! Progress on standard error, for work that takes a while.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// On a terminal it rewrites one line. Elsewhere it writes a line now and then.
pub struct Status {
    last_line: Instant,
}

impl Status {
    pub fn new() -> Self {
        Self { last_line: Instant::now() }
    }

    pub fn show(&mut self, line: &str) {
        let mut stderr = std::io::stderr();
        if stderr.is_terminal() {
            let _ = write!(stderr, "\r{line}\x1b[K");
        } else if self.last_line.elapsed() > Duration::from_secs(5) {
            self.last_line = Instant::now();
            let _ = writeln!(stderr, "{line}");
        }
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        if std::io::stderr().is_terminal() {
            let _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}

/// A bar that shows only on a terminal, and goes when it is dropped.
pub fn bar(what: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} {msg}, {elapsed} ");
    let bar = ProgressBar::new(length as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    bar.tick();
    // One item may take minutes.
    bar.enable_steady_tick(Duration::from_millis(500));
    bar
}

/// Maps `items` on all cores, and counts them as they end.
pub fn map<T: Sync, R: Send>(what: &str, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let state = Mutex::new((0, Status::new()));
    ptxe_lab::parallel_map(items, |item| {
        let result = work(item);
        if let Ok((done, status)) = state.lock().as_deref_mut() {
            *done += 1;
            status.show(&format!("{done} of {} {what}", items.len()));
        }
        result
    })
}
