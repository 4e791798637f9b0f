//! A kernel on `cpu` runs in the host process, so its invalid access ends that process. This at
//! least says why.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const SIGNALS: [i32; 2] = [libc::SIGSEGV, libc::SIGBUS];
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
    SIGNALS.into_iter().for_each(install);
}

/// Adds the message where the process would otherwise die without one.
pub fn explain_unhandled_faults() {
    let unhandled = |signal: &i32| super::opencl::action_of(*signal).sa_sigaction == libc::SIG_DFL;
    SIGNALS.into_iter().filter(unhandled).for_each(install);
}

fn install(signal: i32) {
    extern "C" fn handler(signal: i32) {
        // SAFETY: these functions may be called from a signal handler.
        unsafe {
            if KERNELS.load(SeqCst) > 0 {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                if EXITS.load(SeqCst) {
                    libc::_exit(1);
                }
            }
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    let mut action = super::opencl::action_of(signal);
    action.sa_sigaction = handler as extern "C" fn(i32) as usize;
    action.sa_flags = libc::SA_ONSTACK;
    // SAFETY: the handler has the signature that these flags imply.
    unsafe { libc::sigaction(signal, &action, std::ptr::null_mut()) };
}

pub fn while_a_kernel_runs<T>(run: impl FnOnce() -> T) -> T {
    KERNELS.fetch_add(1, SeqCst);
    let result = run();
    KERNELS.fetch_sub(1, SeqCst);
    result
}
