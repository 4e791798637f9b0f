//! A file that gets its name only once it is whole, so that a kill leaves nothing behind.

use std::fs::{File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, linkat};
use tempfile::{Builder, TempPath};

const PREFIX: &str = ".ptxe-";

pub struct Draft {
    pub file: File,
    folder: PathBuf,
    /// A hidden name, on a file system without unnamed files.
    name: Option<TempPath>,
}

impl Draft {
    pub fn new(folder: &Path, mode: u32) -> io::Result<Self> {
        let unnamed =
            File::options().write(true).mode(mode).custom_flags(libc::O_TMPFILE).open(folder);
        let (file, name) = match unnamed {
            Ok(file) if handle(&file).exists() => (file, None),
            _ => {
                let mut builder = Builder::new();
                builder.prefix(PREFIX).permissions(Permissions::from_mode(mode));
                let (file, name) = builder.tempfile_in(folder).map_err(without_name)?.into_parts();
                (file, Some(name))
            }
        };
        Ok(Self { file, folder: folder.to_owned(), name })
    }

    /// Puts the file at `destination`, in the draft's folder, in place of any that is there.
    pub fn publish(self, destination: &Path) -> io::Result<()> {
        let link = |name: &Path| -> io::Result<()> {
            Ok(linkat(CWD, handle(&self.file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        };
        let name = match self.name {
            Some(name) => name,
            None => match link(destination) {
                // Only a rename can replace a file.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    let linked = Builder::new().prefix(PREFIX).make_in(&self.folder, link);
                    linked.map_err(without_name)?.into_temp_path()
                }
                outcome => return outcome,
            },
        };
        Ok(name.persist(destination)?)
    }
}

fn handle(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// The draft's random name would only confuse the message.
fn without_name(error: io::Error) -> io::Error {
    error.kind().into()
}
