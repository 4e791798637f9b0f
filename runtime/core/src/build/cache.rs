//! The disk cache of kernels. It has two levels, PTX to SPIR-V and SPIR-V to a native binary, so
//! that a new ptxe that emits the same SPIR-V runs no native compiler.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use ptxe_tools::cache::{Cache, Key};

use crate::Settings;

pub(super) struct KernelCache {
    folder: Option<PathBuf>,
}

impl KernelCache {
    pub fn new(settings: &Settings) -> Self {
        Self { folder: settings.cache.clone() }
    }

    pub fn entries(&self) -> Option<Cache> {
        Some(Cache::at(self.folder.as_ref()?.join("kernels")))
    }

    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        self.entries()?.get(key)
    }

    pub fn put(&self, key: Key, contents: &[u8]) {
        if let Some(Err(cause)) = self.entries().map(|entries| entries.put(key, contents)) {
            log::info!("cannot write to the cache: {cause}");
        }
    }

    /// Waits until no other thread or process is making the entry. The lock lasts as long as the
    /// file, and ends with a process that is killed.
    pub fn lock(&self, key: Key) -> Option<File> {
        let folder = self.folder.as_ref()?;
        ptxe_tools::create_private_dir(folder).ok()?;
        let mut options = File::options();
        options.write(true).create(true).truncate(false).mode(0o600);
        let file = options.open(folder.join("kernels.lock")).ok()?;
        // Each entry locks one byte of an empty file, so no lock files pile up.
        let range = libc::flock {
            l_type: libc::F_WRLCK as libc::c_short,
            l_whence: libc::SEEK_SET as libc::c_short,
            l_start: i64::from_str_radix(&key.to_hex()[..12], 16).ok()?,
            l_len: 1,
            l_pid: 0,
        };
        // SAFETY: the descriptor is open, and the struct is the one that this command takes.
        (unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLKW, &range) } == 0).then_some(file)
    }
}
