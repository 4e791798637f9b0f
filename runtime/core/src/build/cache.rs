//! The disk cache of kernels. It has two levels, PTX to SPIR-V and SPIR-V to a native binary, so
//! that a new ptxe that emits the same SPIR-V runs no native compiler.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use ptxe_tools::cache::{Cache, Key};
use ptxe_tools::{Holder, Lock};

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

    /// Waits for a thread or process that is at work on the entry, for at most `patience`. The lock
    /// only saves time, so the caller goes on without it.
    pub fn lock(&self, key: Key, patience: Duration) -> Option<Lock> {
        let folder = self.folder.as_ref()?;
        ptxe_tools::create_private_dir(folder).ok()?;
        let number = u32::from_str_radix(&key.to_hex()[..8], 16).ok()?;
        let lock = Lock::take(&folder.join("kernels.lock"), number, |holder, waited| {
            match holder == Holder::Working && waited < patience {
                true => Ok(()),
                false => Err(io::Error::other("its holder is suspended, gone or too slow")),
            }
        });
        lock.inspect_err(|cause| log::info!("going on without the cache's lock: {cause}")).ok()
    }
}
