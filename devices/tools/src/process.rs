//! What `/proc` and the kernel tell about processes.

use std::fs;

/// The letter of the process's state, if it can be seen.
fn state(id: u32) -> Option<u8> {
    let status = fs::read(format!("/proc/{id}/stat")).ok()?;
    // The name before it may hold anything.
    status.get(status.iter().rposition(|&byte| byte == b')')? + 2).copied()
}

pub(crate) fn is_alive(id: u32) -> bool {
    state(id).is_some_and(|state| state != b'Z')
}

/// Whether a signal or a debugger has stopped the process, or one that it has started.
pub(crate) fn is_suspended(id: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let mut lists = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
    matches!(state(id), Some(b'T' | b't'))
        || lists.any(|list| list.split_whitespace().flat_map(str::parse).any(is_suspended))
}

/// The limits that a child inherits, and under which a sound compiler may crash.
pub fn resource_limits() -> [u64; 3] {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA, libc::RLIMIT_STACK].map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointer is to a local.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur
    })
}
