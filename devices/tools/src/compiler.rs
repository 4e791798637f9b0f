//! Runs a compiler, and keeps what befell it apart from what it did.
//!
//! Callers remember a compiler's failures and work round them. So one that was killed, suspended
//! or short of memory must not look like one that crashed or hung.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::child::{self, Finished};

/// The signals that no fault of a program raises.
const OUTSIDE_SIGNALS: [(i32, &str); 9] = [
    (libc::SIGKILL, "SIGKILL, as when memory runs out"),
    (libc::SIGTERM, "SIGTERM"),
    (libc::SIGINT, "SIGINT"),
    (libc::SIGHUP, "SIGHUP"),
    (libc::SIGQUIT, "SIGQUIT"),
    (libc::SIGUSR1, "SIGUSR1"),
    (libc::SIGUSR2, "SIGUSR2"),
    (libc::SIGXCPU, "SIGXCPU, at its limit of processor time"),
    (libc::SIGXFSZ, "SIGXFSZ, at its limit on the size of files"),
];

const NO_MEMORY: &str = "it ran out of memory";

/// What C++, LLVM, Rust, the C library and IGC say in such cases.
const LAST_WORDS: [(&str, &str); 9] = [
    ("std::bad_alloc", NO_MEMORY),
    ("LLVM ERROR: out of memory", NO_MEMORY),
    ("memory allocation of ", NO_MEMORY),
    ("Cannot allocate memory", NO_MEMORY),
    ("failed to map segment from shared object", NO_MEMORY),
    ("No space left on device", "the disk is full"),
    ("error while loading shared libraries", "its libraries do not load"),
    ("Interrupt request sent to the program", "it was killed by SIGINT"),
    ("Termination request sent to the program", "it was killed by SIGTERM"),
];

/// As [`child::run`]. A run that something else cut short is made again, and is then an error.
pub fn run_compiler(command: &mut Command, input: &[u8], limit: Duration) -> io::Result<Finished> {
    let mut finished = child::run(command, input, limit)?;
    // Set-up refuses such a folder, but it may have been renamed since.
    if !finished.success() && Path::new(command.get_program()).starts_with(crate::home()) {
        crate::check_library_folder(&crate::home())?;
    }
    if mishap(&finished).is_some() {
        finished = child::run(command, input, limit)?;
    }
    match mishap(&finished) {
        Some(cause) => Err(io::Error::other(format!("{cause}\n{}", finished.reason()).trim())),
        None => Ok(finished),
    }
}

fn mishap(finished: &Finished) -> Option<String> {
    if finished.success() || finished.excuse() == Some(child::Excuse::NotStarted) {
        return None;
    }
    let Some(status) = finished.status else {
        return finished.was_suspended.then(|| "it was suspended, and never resumed".to_owned());
    };
    // A script reports its child's signal as a shell does.
    let signal = status.signal().or_else(|| Some(status.code()? - 128));
    if let Some((_, name)) = OUTSIDE_SIGNALS.iter().find(|(number, _)| Some(*number) == signal) {
        return Some(format!("it was killed by {name}"));
    }
    let log = finished.log();
    LAST_WORDS.iter().find(|(words, _)| log.contains(words)).map(|(_, cause)| (*cause).to_owned())
}
