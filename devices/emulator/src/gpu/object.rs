//! Pages that a card can be given: its own, or the process's.

use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use rustix::fs::{FallocateFlags, fallocate, ftruncate};
use rustix::io::Errno;
use rustix::mm::{self, Advice, MapFlags, ProtFlags};
use xe_sim::Platform;

use crate::card::Card;
use crate::lock;

const FILE_BYTES: u64 = 1 << 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Card,
    System,
}

impl Region {
    pub fn bytes(self, card: Card) -> u64 {
        // SAFETY: plain queries.
        let system =
            || unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
        if self == Region::Card { card.memory_bytes() } else { system() as u64 }
    }
}

pub struct Object {
    host: usize,
    size: u64,
    source: Source,
    /// One for each unfinished batch that lists it.
    users: Mutex<Vec<Weak<()>>>,
}

enum Source {
    /// The engines have a mapping of their own, which the driver's `mprotect` does not touch.
    File {
        offset: u64,
        region: Region,
    },
    Process {
        is_writable: bool,
        is_pinned: OnceLock<()>,
    },
}

/// All cards' objects lie in one sparse file, so only the pages in use cost memory.
fn file() -> Result<&'static OwnedFd, Errno> {
    static FILE: OnceLock<Result<OwnedFd, Errno>> = OnceLock::new();
    let create = || {
        let file = ptxe_host::memory_file(c"emulated-card").map_err(|_| Errno::MFILE)?;
        ftruncate(&file, FILE_BYTES).map(|()| file.into())
    };
    FILE.get_or_init(create).as_ref().map_err(|error| *error)
}

impl Object {
    /// A new descriptor of the file, in which [`file_offset`](Self::file_offset) counts.
    pub fn open_file() -> Result<OwnedFd, Errno> {
        // The host may have closed a standard stream, and yet write to it.
        rustix::io::fcntl_dupfd_cloexec(file()?, libc::STDERR_FILENO + 1)
    }

    /// Zeros. Linux evicts others to make room, so only one that is larger than its region fails.
    pub fn new(size: u64, card: Card, region: Region) -> Result<Object, Errno> {
        static USED: AtomicU64 = AtomicU64::new(1 << 32);
        if size == 0 || size & 0xfff != 0 {
            return Err(Errno::INVAL);
        }
        if size > region.bytes(card) {
            return Err(Errno::NOMEM);
        }
        let offset = USED.fetch_add(size, Ordering::Relaxed);
        let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED);
        // SAFETY: a new mapping, where the kernel chooses.
        let host = unsafe { mm::mmap(0 as _, size as usize, access, flags, file()?, offset) }?;
        let (host, source) = (host as usize, Source::File { offset, region });
        Ok(Object { host, size, source, users: Mutex::default() })
    }

    /// A user pointer. It must be [pinned](Self::pin) before it is bound.
    pub fn of_process(address: u64, size: u64, is_writable: bool) -> Object {
        let source = Source::Process { is_writable, is_pinned: OnceLock::new() };
        Object { host: address as usize, size, source, users: Mutex::default() }
    }

    /// Fails where Linux's pinning would. That is how the driver learns that pages are read-only.
    pub fn pin(&self) -> Result<(), Errno> {
        let Source::Process { is_writable, is_pinned } = &self.source else { return Ok(()) };
        if is_pinned.get().is_none() {
            let advice =
                if *is_writable { Advice::LinuxPopulateWrite } else { Advice::LinuxPopulateRead };
            // SAFETY: this advice changes no contents.
            let populate = |size| unsafe { mm::madvise(self.host as _, size, advice) };
            // Before Linux 5.14 there is no such advice, even for no bytes.
            if populate(self.size as usize).is_err() && populate(0).is_ok() {
                return Err(Errno::FAULT);
            }
            is_pinned.get_or_init(|| ());
        }
        Ok(())
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub(super) fn host(&self) -> *mut u8 {
        self.host as _
    }

    /// dg2 has none beyond its own memory, and Linux allows bmg none on a user pointer.
    pub(super) fn has_atomics(&self, card: Card) -> bool {
        match self.source {
            Source::File { region, .. } => {
                region == Region::Card || card.platform() == Platform::Bmg
            }
            Source::Process { .. } => false,
        }
    }

    pub fn file_offset(&self) -> Result<u64, Errno> {
        match self.source {
            Source::File { offset, .. } => Ok(offset),
            Source::Process { .. } => Err(Errno::NODEV),
        }
    }

    /// The object is in use until the mark is dropped.
    pub fn mark_in_use(&self) -> Arc<()> {
        let (mut users, mark) = (lock(&self.users), Arc::new(()));
        users.retain(|user| user.strong_count() > 0);
        users.push(Arc::downgrade(&mark));
        mark
    }

    pub fn users(&self) -> Vec<Weak<()>> {
        lock(&self.users).clone()
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if let (Source::File { offset, .. }, Ok(file)) = (&self.source, file()) {
            // SAFETY: the mapping is this object's, and nothing else holds it.
            let _ = unsafe { mm::munmap(self.host as _, self.size as usize) };
            let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
            let _ = fallocate(file, flags, *offset, self.size);
        }
    }
}
