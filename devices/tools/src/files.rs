//! File operations that survive interruption.

use std::fs::{self, DirBuilder, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::draft::Draft;

/// Replaces the file at `path`, so that a failure or a kill leaves the old contents or the new.
///
/// An existing file keeps its permissions, and a symbolic link keeps pointing at it. Devices and
/// pipes, such as `/dev/stdout`, cannot be replaced and are written in place.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // These name an open file, which its opener may be appending to.
    if ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream)) {
        return fs::File::options().append(true).open(path)?.write_all(contents);
    }
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, contents);
    }
    // A rename would get round the file's write protection.
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let destination = behind_links(path)?;
    let mut draft = Draft::new(&destination, 0o666)?;
    if let Some(metadata) = existing {
        draft.file.set_permissions(metadata.permissions())?;
    }
    draft.file.write_all(contents)?;
    // A full disk may show only now.
    draft.file.sync_data()?;
    draft.publish()
}

/// Puts a private file at a name of ptxe's own. A link there is replaced, and not followed.
///
/// This does not wait for the disk, so after a power failure the file may be cut short.
pub fn write_own(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut draft = Draft::new(path, 0o600)?;
    draft.file.write_all(contents)?;
    draft.publish()
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}

pub(crate) fn is_own(file: &Metadata) -> bool {
    // SAFETY: a query that cannot fail.
    file.uid() == unsafe { libc::geteuid() }
}

/// Creates a folder, and any missing parents, that only its user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// As [`create_private_dir`], for a name that ptxe has chosen, and that no link may take elsewhere.
pub fn create_own_dir(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        return Err(io::Error::other(format!("{} is a link", path.display())));
    }
    create_private_dir(path)
}

/// Whether this is the user's own, or the administrator's.
pub(crate) fn is_trusted(file: &Metadata) -> bool {
    is_own(file) || file.uid() == 0
}
