//! Signals are the host's: its threads get them, and ptxe causes none.

use std::ffi::c_int;
use std::io::{self, Write};
use std::ptr::null_mut;

/// A thread causes these itself. If they were blocked, the host's handlers would not run.
const FAULTS: [c_int; 7] = [
    libc::SIGABRT,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGSEGV,
    libc::SIGSYS,
    libc::SIGTRAP,
];

/// Writes a message to standard error. Nobody may be reading, and that must not end the host.
pub fn write_to_stderr(text: &str) {
    // SAFETY: the set is initialised before its use.
    let pipe = unsafe {
        let mut set = std::mem::zeroed();
        libc::sigaddset(&mut set, libc::SIGPIPE);
        set
    };
    while_blocked(&pipe, || {
        let outcome = io::stderr().write_all(text.as_bytes());
        if outcome.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            let at_once = libc::timespec { tv_sec: 0, tv_nsec: 0 };
            // SAFETY: this takes the signal that the write has raised.
            unsafe { libc::sigtimedwait(&pipe, null_mut(), &at_once) };
        }
    });
}

/// Threads that `work` starts get no signal that is sent to the process.
pub(crate) fn with_only_faults<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the set is initialised before its use.
    let others = unsafe {
        let mut set = std::mem::zeroed();
        libc::sigfillset(&mut set);
        FAULTS.into_iter().for_each(|fault| _ = libc::sigdelset(&mut set, fault));
        set
    };
    while_blocked(&others, work)
}

fn while_blocked<T>(signals: &libc::sigset_t, work: impl FnOnce() -> T) -> T {
    let mut former = *signals;
    // SAFETY, for both: the sets are valid.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, signals, &mut former) };
    let result = work();
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &former, null_mut()) };
    result
}
