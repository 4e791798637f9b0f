//! Pages that other processes of the same user open by a handle of 64 bytes, and the events that
//! live in them.

use std::ffi::c_char;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use memmap2::MmapRaw;
use ptxe_runtime::Command;
use rustix::fs::{MemfdFlags, memfd_create};

use crate::prelude::*;

const BYTES: u64 = 4096;
const WORDS: usize = 16;

/// The number that a handle starts with.
#[derive(Clone, Copy)]
pub enum Content {
    Memory = 0x6d78_7470,
    Event = 0x6578_7470,
}

pub struct Page {
    file: File,
    map: MmapRaw,
}

impl Page {
    pub fn new() -> Result<Self> {
        let make = || {
            let file = File::from(memfd_create("ptxe-handle", MemfdFlags::CLOEXEC)?);
            file.set_len(BYTES).and_then(|()| Self::of(file))
        };
        make().map_err(|_| Error(CUDA_ERROR_OPERATING_SYSTEM))
    }

    fn of(file: File) -> io::Result<Self> {
        Ok(Self { map: MmapRaw::map_raw(&file)?, file })
    }

    /// It is good for as long as this page lives.
    pub fn handle(&self, content: Content) -> Result<[c_char; 64]> {
        let inode = self.file.metadata().map_err(|_| Error(CUDA_ERROR_OPERATING_SYSTEM))?.ino();
        let (process, number) = (std::process::id().into(), self.file.as_raw_fd() as u64);
        Ok(bytemuck::cast([content as u64, process, number, inode, 0, 0, 0, 0]))
    }

    pub fn open(handle: [c_char; 64], content: Content) -> Result<Self> {
        let [mark, process, number, inode, ..]: [u64; 8] = bytemuck::cast(handle);
        ensure(mark == content as u64)?;
        if process == u64::from(std::process::id()) {
            return fail(CUDA_ERROR_INVALID_CONTEXT);
        }
        // Looked at before it is opened: by now the number may be that of any other file.
        let path = format!("/proc/{process}/fd/{number}");
        let is_same =
            std::fs::metadata(&path).is_ok_and(|it| it.ino() == inode && it.len() == BYTES);
        let file = is_same.then(|| File::options().read(true).write(true).open(&path).ok());
        file.flatten().and_then(|file| Self::of(file).ok()).ok_or(Error(CUDA_ERROR_INVALID_HANDLE))
    }

    pub fn words(&self) -> &[AtomicU64; WORDS] {
        // SAFETY: the page is mapped, and every process uses it through atomics.
        unsafe { &*self.map.as_ptr().cast() }
    }
}

/// Its page counts the records that were made and those that are done, and names the process of
/// the last.
pub struct SharedEvent {
    pub page: Arc<Page>,
    context: ptxe_runtime::Context,
    /// The last record that this process has made or waited for.
    known: Mutex<Option<(u64, ptxe_runtime::Event)>>,
}

impl SharedEvent {
    pub fn new(page: Page, context: &ptxe_runtime::Context) -> Self {
        Self { page: Arc::new(page), context: context.clone(), known: Mutex::default() }
    }

    pub fn record(&self, stream: &ptxe_runtime::Stream) -> Result {
        let ([made, _, process, ..], page) = (self.page.words(), self.page.clone());
        let mut known = self.known.lock();
        process.store(std::process::id().into(), SeqCst);
        let number = made.fetch_add(1, SeqCst) + 1;
        let finish = move || _ = page.words()[1].fetch_max(number, SeqCst);
        let finish_now = finish.clone();
        stream.submit(&Command::host(move |_| finish())).inspect_err(|_| finish_now())?;
        *known = Some((number, stream.record()?));
        Ok(())
    }

    /// An event of this process that is done when the last record of any is.
    pub fn pending(&self) -> Result<Option<ptxe_runtime::Event>> {
        let ([made, done, process, ..], page) = (self.page.words(), self.page.clone());
        let (number, mut known) = (made.load(SeqCst), self.known.lock());
        if known.as_ref().is_none_or(|(last, _)| *last != number) {
            if done.load(SeqCst) >= number {
                return Ok(None);
            }
            // The link goes when the process ends, even if nobody has waited for it.
            let program = format!("/proc/{}/exe", process.load(SeqCst));
            let stream = self.context.stream()?;
            stream.submit(&Command::host(move |_| {
                while page.words()[1].load(SeqCst) < number && std::fs::read_link(&program).is_ok()
                {
                    std::thread::sleep(Duration::from_micros(100));
                }
            }))?;
            *known = Some((number, stream.record()?));
        }
        Ok(known.as_ref().map(|(_, event)| event.clone()))
    }
}
