//! A kernel on `cpu` runs in the host process, so its invalid access ends that process. This at
//! least says why.

use std::ptr::null;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use libc::{SIG_DFL, SIGBUS, SIGSEGV};

use crate::lock;

const MESSAGE: &str = "error: invalid memory access while a kernel ran on `cpu`. The device \
                       `sim:bmg` names the kernel, thread and address: choose it with --device \
                       or PTXE_DEVICE\n";

static KERNELS: AtomicUsize = AtomicUsize::new(0);
static EXITS: AtomicBool = AtomicBool::new(false);

/// Makes an invalid access by a kernel on `cpu` end the process with a message and status 1, in
/// place of a signal. It replaces the handlers of SIGSEGV and SIGBUS, so it is for programs and
/// not for libraries.
pub fn exit_on_cpu_fault() {
    EXITS.store(true, SeqCst);
    for signal in [SIGSEGV, SIGBUS] {
        exchange(signal, &explaining());
    }
}

/// Adds the message where the process would otherwise die without one. Signals are the host's, so
/// the handler is there only while kernels run.
pub fn while_a_kernel_runs<T>(run: impl FnOnce() -> T) -> T {
    /// The default action, while ours has its place.
    static DISPLACED: Mutex<Option<libc::sigaction>> = Mutex::new(None);
    let mut displaced = lock(&DISPLACED);
    if KERNELS.fetch_add(1, SeqCst) == 0 && exchange(SIGSEGV, null()).sa_sigaction == SIG_DFL {
        *displaced = replace(SIG_DFL, &explaining());
    }
    drop(displaced);
    let result = run();
    let mut displaced = lock(&DISPLACED);
    if KERNELS.fetch_sub(1, SeqCst) == 1
        && let Some(default) = displaced.take()
    {
        replace(explaining().sa_sigaction, &default);
    }
    result
}

/// Gives the former action, unless the host has just installed another handler than `expected`.
fn replace(expected: libc::sighandler_t, action: &libc::sigaction) -> Option<libc::sigaction> {
    let former = exchange(SIGSEGV, action);
    if former.sa_sigaction != expected {
        exchange(SIGSEGV, &former);
        return None;
    }
    Some(former)
}

/// A null action only asks.
fn exchange(signal: i32, action: *const libc::sigaction) -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and the callers pass a valid one or null.
    unsafe {
        let mut former = std::mem::zeroed();
        libc::sigaction(signal, action, &mut former);
        former
    }
}

fn explaining() -> libc::sigaction {
    extern "C" fn handler(signal: i32) {
        // SAFETY: these functions may be called from a signal handler.
        unsafe {
            if KERNELS.load(SeqCst) > 0 {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                if EXITS.load(SeqCst) {
                    libc::_exit(1);
                }
            }
            libc::signal(signal, SIG_DFL);
            libc::raise(signal);
        }
    }
    libc::sigaction {
        sa_sigaction: handler as extern "C" fn(i32) as usize,
        sa_flags: libc::SA_ONSTACK,
        // SAFETY: all zeros is a valid `sigaction`.
        ..unsafe { std::mem::zeroed() }
    }
}
