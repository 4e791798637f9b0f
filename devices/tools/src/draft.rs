//! A file that gets its name only once it is whole.
//!
//! A draft has no name, so a kill leaves nothing of it. It needs a hidden one for the instant in
//! which it replaces a file, and throughout on a file system without unnamed files. That name
//! follows from the destination, so the next write there removes what a kill has left.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FlockOperation, flock, linkat};
use tempfile::{Builder, TempPath};

use crate::cache::Key;
use crate::files::is_own;

const PREFIX: &str = ".ptxe-";

pub struct Draft<'a> {
    /// It is given up before the lock is.
    name: Option<TempPath>,
    /// Locked, which tells it from an abandoned one.
    pub file: File,
    destination: &'a Path,
}

impl<'a> Draft<'a> {
    pub fn new(destination: &'a Path, mode: u32) -> io::Result<Self> {
        // Most often there is none.
        let _ = remove_if_abandoned(&usual_name(destination));
        let mut options = File::options();
        options.write(true).mode(mode).custom_flags(libc::O_TMPFILE);
        match options.open(folder_of(destination)?) {
            Ok(file) if handle(&file).exists() => {
                lock(&file);
                Ok(Self { name: None, file, destination })
            }
            _ => Self::named(destination, mode),
        }
    }

    fn named(destination: &'a Path, mode: u32) -> io::Result<Self> {
        let (file, name) = make_hidden(destination, |name| {
            let file = File::options().write(true).create_new(true).mode(mode).open(name)?;
            // Before the lock, another writer may have taken it for abandoned.
            let is_ours = lock(&file) && is_at(&file, name);
            if is_ours { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
        })?;
        Ok(Self { name: Some(name), file, destination })
    }

    /// Puts the file at its destination, in place of any that is there.
    pub fn publish(mut self) -> io::Result<()> {
        let name = match self.name.take() {
            Some(name) => name,
            None => match self.link(self.destination) {
                // Only a rename can replace a file.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.link_hidden()?,
                outcome => return outcome,
            },
        };
        Ok(name.persist(self.destination)?)
    }

    fn link(&self, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(&self.file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn link_hidden(&self) -> io::Result<TempPath> {
        Ok(make_hidden(self.destination, |name| self.link(name))?.1)
    }
}

/// Has `make` create a file beside `destination`: under the usual name, or a random one if
/// another writer has that.
fn make_hidden<T>(
    destination: &Path,
    make: impl Fn(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    let folder = folder_of(destination)?;
    let usual = usual_name(destination);
    let attempt = |builder: &mut Builder| builder.make_in(folder, &make);
    attempt(Builder::new().prefix(usual.file_name().unwrap_or_default()).rand_bytes(0))
        .or_else(|_| attempt(Builder::new().prefix(PREFIX)))
        .map(|made| made.into_parts())
        // The hidden name would only confuse the message.
        .map_err(|error| error.kind().into())
}

fn usual_name(destination: &Path) -> PathBuf {
    let hash = Key::of(destination.file_name().map(OsStrExt::as_bytes)).to_hex();
    destination.with_file_name(format!("{PREFIX}{}", &hash[..16]))
}

pub(crate) fn is_usual_name(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|hash| crate::cache::is_hex(hash, 16))
}

pub(crate) fn remove_if_abandoned(name: &Path) -> io::Result<()> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let file = File::options().write(true).custom_flags(flags).open(name)?;
    flock(&file, FlockOperation::NonBlockingLockExclusive)?;
    // Its writer may have published it since it was opened.
    if is_own(&file.metadata()?) && is_at(&file, name) {
        fs::remove_file(name)?;
    }
    Ok(())
}

/// False if another has the lock. Where locks do not work, nobody can take the file for abandoned.
fn lock(file: &File) -> bool {
    flock(file, FlockOperation::NonBlockingLockExclusive) != Err(rustix::io::Errno::WOULDBLOCK)
}

fn is_at(file: &File, name: &Path) -> bool {
    let both = file.metadata().ok().zip(fs::symlink_metadata(name).ok());
    both.is_some_and(|(open, named)| open.ino() == named.ino())
}

fn folder_of(destination: &Path) -> io::Result<&Path> {
    destination.parent().ok_or(io::ErrorKind::IsADirectory.into())
}

fn handle(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// A draft at the last step before its rename, made each of the two ways.
    fn hidden(destination: &Path, is_named: bool) -> Draft<'_> {
        let start = if is_named { Draft::named } else { Draft::new };
        let mut draft = start(destination, 0o600).unwrap();
        draft.file.write_all(b"draft").unwrap();
        draft.name = draft.name.take().or_else(|| draft.link_hidden().ok());
        draft
    }

    #[test]
    fn the_next_write_removes_the_draft_of_a_killed_writer_and_no_other() {
        for is_named in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let destination = folder.path().join("output");
            let count_after_a_write = || {
                crate::write_atomically(&destination, b"whole").unwrap();
                fs::read_dir(folder.path()).unwrap().count()
            };
            let slow = hidden(&destination, is_named);
            assert_eq!([count_after_a_write(), count_after_a_write()], [2, 2]);
            slow.publish().unwrap();
            assert_eq!(fs::read(&destination).unwrap(), b"draft");

            let Draft { name, file, .. } = hidden(&destination, is_named);
            name.unwrap().keep().unwrap();
            drop(file);
            assert_eq!(count_after_a_write(), 1);
        }
    }
}
