//! Locks between threads and processes, whose waiters can see who holds them.
//!
//! One empty file serves many locks. Each has a range of it, and its holder locks as many bytes
//! there as its process's id. The kernel tells that length to anyone.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::process;

/// No process's id has more.
const ID_BITS: u32 = 22;

/// It ends when it is dropped, or with its process.
pub struct Lock {
    file: File,
    start: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Working,
    Suspended {
        process: u32,
    },
    /// It is in another container, or has ended and left the lock to a forked child.
    Unseen,
}

impl Lock {
    /// Takes lock `number` of the file at `path`. While another has it, `go_on` is told who that
    /// is and how long the wait has been, and ends it with an error.
    pub fn take<E: From<io::Error>>(
        path: &Path,
        number: u32,
        mut go_on: impl FnMut(Holder, Duration) -> Result<(), E>,
    ) -> Result<Self, E> {
        let mut options = File::options();
        options.write(true).create(true).truncate(false).mode(0o600);
        let file = options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
        let (lock, since) = (Self { file, start: i64::from(number) << ID_BITS }, Instant::now());
        loop {
            match lock.control(libc::F_OFD_SETLK, libc::F_WRLCK) {
                Ok(_) => return Ok(lock),
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {}
                Err(cause) => return Err(cause.into()),
            }
            let held = lock.control(libc::F_OFD_GETLK, libc::F_WRLCK)?;
            let holder = match held.l_len as u32 {
                _ if i32::from(held.l_type) == libc::F_UNLCK => continue,
                id if !process::is_alive(id) => Holder::Unseen,
                id if process::is_suspended(id) => Holder::Suspended { process: id },
                _ => Holder::Working,
            };
            go_on(holder, since.elapsed())?;
            let pause = since.elapsed() / 20;
            std::thread::sleep(pause.clamp(Duration::from_millis(2), Duration::from_millis(200)));
        }
    }

    fn control(&self, command: libc::c_int, kind: libc::c_int) -> io::Result<libc::flock> {
        let mut range = libc::flock {
            l_type: kind as libc::c_short,
            l_whence: libc::SEEK_SET as libc::c_short,
            l_start: self.start,
            l_len: std::process::id().into(),
            l_pid: 0,
        };
        // SAFETY: the descriptor is open, and the struct is the one that these commands take.
        match unsafe { libc::fcntl(self.file.as_raw_fd(), command, &mut range) } {
            0 => Ok(range),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Lock {
    /// Closing the file would not end the lock while a forked child has it open too.
    fn drop(&mut self) {
        let _ = self.control(libc::F_OFD_SETLK, libc::F_UNLCK);
    }
}
