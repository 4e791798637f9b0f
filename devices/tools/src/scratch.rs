//! Temporary folders, for tools that read and write only named files.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, io};

use rustix::fs::{FlockOperation, flock};
use tempfile::TempDir;

use crate::files::is_own;

const PREFIX: &str = "ptxe-scratch-";

/// A folder that only its user can enter, and that goes when this is dropped. If the process is
/// killed first, the next one to make such a folder removes it.
pub struct ScratchFolder {
    folder: TempDir,
    /// Locked while the folder is in use. Nothing is put in before that.
    _lock: File,
}

impl ScratchFolder {
    pub fn new() -> io::Result<Self> {
        let others = fs::read_dir(env::temp_dir()).into_iter().flatten().flatten();
        for other in others {
            if other.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
                // Most often it is in use.
                let _ = remove_if_abandoned(&other.path());
            }
        }
        let mut builder = tempfile::Builder::new();
        let folder = builder.prefix(PREFIX).permissions(Permissions::from_mode(0o700)).tempdir()?;
        let lock = File::open(folder.path())?;
        // Where locks do not work, nobody can take the folder for abandoned either.
        let _ = flock(&lock, FlockOperation::LockExclusive);
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_if_abandoned(path: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_dir() && is_own(&metadata) && fs::read_dir(path)?.next().is_some() {
        let lock = File::open(path)?;
        flock(&lock, FlockOperation::NonBlockingLockExclusive)?;
        fs::remove_dir_all(path)?;
    }
    Ok(())
}
