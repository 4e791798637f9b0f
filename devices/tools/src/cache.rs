//! A disk cache of results, keyed by everything that shapes them.
//!
//! The cache only saves time: an entry that is missing, damaged or cannot be written is a miss.
//! Any number of processes may share it. Its folder may hold other files, which it leaves alone.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::draft;
use crate::files::{is_own, is_trusted};

/// Opens every entry, and names the format: the checksum of key and contents, then the contents.
const HEADER: &[u8] = b"ptxe-cache-1\n";
/// The bytes that one cache keeps.
pub const SIZE_LIMIT: u64 = 1 << 30;
/// About one write in this many checks the folder's size.
const WRITES_PER_TRIM: u8 = 64;

/// A hash of everything that a result depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

impl Key {
    pub fn of<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.as_ref().len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    pub fn to_hex(self) -> String {
        self.0.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn checksum(self, contents: &[u8]) -> [u8; 32] {
        Self::of([&self.0, contents]).0
    }
}

/// One folder of entries, private to its user. Past 1 GiB, the least recently used ones go.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The cache called `name` in [`cache_dir`](crate::cache_dir).
    pub fn named(name: &str) -> Self {
        Self::at(crate::cache_dir().join(name))
    }

    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// A user may move the folder and leave a link, but not for another user.
    pub fn folder(&self) -> io::Result<&Path> {
        match fs::symlink_metadata(&self.folder) {
            Ok(link) if link.is_symlink() && !is_trusted(&link) => {
                Err(io::Error::other(format!("{} is another user's link", self.folder.display())))
            }
            _ => Ok(&self.folder),
        }
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let mut file = open(&self.folder().ok()?.join(key.to_hex())).ok()?;
        let metadata = file.metadata().ok()?;
        // Entries hold code. In a folder that others can write, one may have been planted.
        if !is_trusted(&metadata) || !metadata.is_file() || metadata.len() > SIZE_LIMIT {
            return None;
        }
        let mut entry = Vec::new();
        file.read_to_end(&mut entry).ok()?;
        let (checksum, contents) = entry.strip_prefix(HEADER)?.split_first_chunk()?;
        if *checksum != key.checksum(contents) {
            return None;
        }
        // Marks the entry as used; a read-only cache still serves it.
        let _ = file.set_modified(SystemTime::now());
        Some(contents.to_vec())
    }

    pub fn put(&self, key: Key, contents: &[u8]) -> io::Result<()> {
        crate::create_private_dir(self.folder()?)?;
        // The checksum exposes an entry that a power failure has cut short.
        let entry = [HEADER, &key.checksum(contents), contents].concat();
        crate::write_own(&self.folder.join(key.to_hex()), &entry)?;
        if key.0[0].is_multiple_of(WRITES_PER_TRIM) {
            self.trim_to(SIZE_LIMIT)?;
        }
        Ok(())
    }

    /// The cached result, or else that of `make`, which is stored if it succeeds.
    pub fn get_or_make<E>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        if let Some(contents) = self.get(key) {
            return Ok(contents);
        }
        let contents = make()?;
        let _ = self.put(key, &contents);
        Ok(contents)
    }

    /// Removes the least recently used entries until the rest fit in `limit` bytes.
    pub fn trim_to(&self, limit: u64) -> io::Result<()> {
        let mut entries = Vec::new();
        for file in fs::read_dir(self.folder()?)?.flatten() {
            let name = file.file_name().into_string().unwrap_or_default();
            if draft::is_usual_name(&name) {
                let _ = draft::remove_if_abandoned(&file.path());
            } else if is_hex(&name, 64)
                && let Ok(metadata) = file.metadata()
                && metadata.is_file()
                && is_own(&metadata)
            {
                entries.push((metadata.modified()?, metadata.len(), file.path()));
            }
        }
        if entries.iter().map(|(_, size, _)| size).sum::<u64>() <= limit {
            return Ok(());
        }
        // Other programs name files by a hash too.
        entries.retain(|(.., path)| has_header(path));
        entries.sort();
        let mut kept = 0;
        for (_, size, path) in entries.into_iter().rev() {
            kept += size;
            if kept > limit {
                // Another process may be trimming too.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

pub(crate) fn is_hex(name: &str, digits: usize) -> bool {
    name.len() == digits && name.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

/// A link in an entry's place is not followed, and a pipe does not keep us waiting.
fn open(entry: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(entry)
}

fn has_header(path: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == HEADER
}
