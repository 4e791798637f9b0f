//! Temporary folders, for tools that read and write only named files.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use rustix::fs::{FlockOperation, flock};
use tempfile::TempDir;

use crate::files::is_own;

const PREFIX: &str = "ptxe-scratch-";
/// Tells our folders from a user's that has such a name. It is made once the folder is locked.
const MARK: &str = ".ptxe-scratch";

/// A folder that only its user can enter, and that goes when this is dropped. If the process is
/// killed first, the next one to make such a folder removes it.
pub struct ScratchFolder {
    folder: TempDir,
    /// Locked while the folder is in use.
    _lock: File,
}

impl ScratchFolder {
    /// In `TMPDIR`, or in one of the system's folders if that is missing, closed or full.
    pub fn new() -> io::Result<Self> {
        let chosen = env::var_os("TMPDIR").filter(|value| !value.is_empty());
        let chosen = PathBuf::from(chosen.unwrap_or_else(|| "/tmp".into()));
        Self::within(&chosen).or_else(|cause| {
            let mut others = ["/tmp", "/var/tmp", "/dev/shm"].into_iter();
            others.find_map(|it| Self::within(it.as_ref()).ok()).ok_or(unusable(&chosen, cause))
        })
    }

    fn within(parent: &Path) -> io::Result<Self> {
        for other in fs::read_dir(parent).into_iter().flatten().flatten() {
            if other.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
                // Most often it is in use.
                let _ = remove_if_abandoned(&other.path());
            }
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        // Where locks do not work, nobody can take the folder for abandoned either.
        let _ = flock(&lock, FlockOperation::NonBlockingLockExclusive);
        fs::write(folder.path().join(MARK), "\n")?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        fs::write(self.path().join(name), contents).map_err(|cause| unusable(self.path(), cause))
    }

    /// A tool may report success with its output cut short by a full disk.
    pub fn check_room(&self) -> io::Result<()> {
        self.write(".room", b"\n")
    }
}

fn unusable(folder: &Path, cause: io::Error) -> io::Error {
    let folder = folder.display();
    io::Error::other(format!(
        "cannot write temporary files in {folder}: {cause}; TMPDIR chooses another folder"
    ))
}

fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_dir() && is_own(&metadata) && path.join(MARK).is_file() {
        let lock = File::open(path)?;
        flock(&lock, FlockOperation::NonBlockingLockExclusive)?;
        fs::remove_dir_all(path)?;
    }
    Ok(())
}
