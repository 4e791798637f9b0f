//! Tells the user of a terminal why a program stands still.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::logging::NOTICE;

const PATIENCE: Duration = Duration::from_secs(2);
/// Templates make names of thousands.
const MOST_LETTERS: usize = 160;

/// One kernel's notice, which is given at most once.
#[derive(Default)]
pub(crate) struct Notice {
    is_given: Arc<AtomicBool>,
}

impl Notice {
    /// Names `kernel` if `work` takes long.
    pub fn during<T>(&self, kernel: &str, work: impl FnOnce() -> T) -> T {
        if self.is_given.load(Relaxed) || !io::stderr().is_terminal() {
            return work();
        }
        let (_at_work, ended) = mpsc::channel::<()>();
        let (kernel, is_given) = (kernel.to_owned(), self.is_given.clone());
        // Demangling recurses. Without a thread, only the notice is lost.
        let _ = ptxe_host::thread::spawn("ptxe-notice", 8 << 20, move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                is_given.store(true, Relaxed);
                let mut name = demangled(&kernel);
                if let Some((end, _)) = name.char_indices().nth(MOST_LETTERS) {
                    name.replace_range(end.., "…");
                }
                log::warn!(target: NOTICE, "waiting for `{name}` to compile");
            }
        });
        work()
    }
}

/// A kernel's name as its C++ source has it, without the parameters. Any other name stays as it is.
pub fn demangled(name: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    symbol.and_then(|symbol| symbol.demangle(&options).ok()).unwrap_or_else(|| name.to_owned())
}
