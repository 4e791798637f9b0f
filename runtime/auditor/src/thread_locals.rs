//! Makes room for the thread-local variables of the libraries that a program links.
//!
//! With an auditor, the loader sizes each thread's block before it has seen them, and then refuses
//! those with large ones, such as ThreadSanitizer and jemalloc. No code of the program has run at
//! that point, so it is started again with a larger block.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, fs, io};

use crate::loaded::Loaded;

const TUNABLES: &str = "GLIBC_TUNABLES";
const SETTING: &str = "glibc.rtld.optional_static_tls=";
/// The setting's default, which is meant for libraries that are opened later.
const USUAL_BYTES: u64 = 512;
/// The loader sets as much aside for each auditor, and C++ with its C library takes less.
const FREE_BYTES: u64 = 288;

/// For each library that is loaded before the program starts.
pub fn make_room(library: &Loaded) -> io::Result<()> {
    static NEEDED: AtomicU64 = AtomicU64::new(0);
    let bytes = library.thread_local_bytes();
    let needed = NEEDED.fetch_add(bytes, Relaxed) + bytes;
    let mut tunables = env::var_os(TUNABLES).unwrap_or_default();
    let granted =
        |text: &str| text.rsplit(':').find_map(|it| it.strip_prefix(SETTING)?.parse().ok());
    let granted: u64 = granted(&tunables.to_string_lossy()).unwrap_or(USUAL_BYTES);
    if needed + USUAL_BYTES <= granted.max(USUAL_BYTES) + FREE_BYTES {
        return Ok(());
    }
    // With some to spare, for the libraries that are yet to come.
    let separator = if tunables.is_empty() { "" } else { ":" };
    tunables.push(format!("{separator}{SETTING}{}", needed + 4 * USUAL_BYTES));
    let line = fs::read("/proc/self/cmdline")?;
    let mut words =
        line.strip_suffix(&[0]).unwrap_or(&line).split(|&byte| byte == 0).map(OsStr::from_bytes);
    let mut again = Command::new(env::current_exe()?);
    again.arg0(words.next().unwrap_or_default()).args(words).env(TUNABLES, tunables);
    // Rust's `exec` resets SIGPIPE, which is the caller's to choose.
    // SAFETY: a query, and the same action again.
    unsafe {
        let mut action = std::mem::zeroed();
        libc::sigaction(libc::SIGPIPE, std::ptr::null(), &mut action);
        again.pre_exec(move || {
            Ok(_ = libc::sigaction(libc::SIGPIPE, &action, std::ptr::null_mut()))
        });
    }
    Err(again.exec())
}
