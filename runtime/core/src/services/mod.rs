//! The host's side of `printf`, `assert`, `trap` and `malloc`.
//!
//! The device's side, with the layouts that both sides share, is `intrinsics/routines/services.ptx`.

mod heap;
mod log;
mod records;
mod routine_data;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

pub(crate) use self::log::Log;
use crate::context::Shared;
use crate::{Error, Result};

const USUAL_LOG_BYTES: u64 = 4 << 20;

/// What kernels wrote: `printf` to one stream, and failed assertions to the other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub(crate) struct Services {
    logs: Arc<log::Pool>,
    pub log_bytes: AtomicU64,
    pub heap: heap::Heap,
    pub routine_data: routine_data::RoutineData,
    pub captured: Mutex<Option<Output>>,
}

impl Services {
    pub fn new() -> Self {
        Self {
            logs: Arc::default(),
            log_bytes: AtomicU64::new(USUAL_LOG_BYTES),
            heap: heap::Heap::new(),
            routine_data: Default::default(),
            captured: Mutex::default(),
        }
    }

    pub fn take_log(&self, context: &Shared) -> Result<Log> {
        self.logs.take(context, self.log_bytes.load(Relaxed) as usize)
    }

    /// Whether any kernel may have output or a fault to deliver.
    pub fn is_in_use(&self) -> bool {
        self.logs.is_in_use()
    }

    /// A fault of a kernel that may still be running.
    pub fn fault_so_far(&self) -> Option<Error> {
        self.logs.fault_so_far()
    }

    /// Prints and empties the log of kernels that have ended. The error is their fault.
    pub fn deliver(&self, log: &Log) -> Result<()> {
        let (output, fault) = log.drain();
        if output != Output::default() {
            match &mut *self.captured.lock() {
                Some(captured) => {
                    captured.stdout.extend(output.stdout);
                    captured.stderr.extend(output.stderr);
                }
                None => print(&output),
            }
        }
        fault.map_or(Ok(()), Err)
    }
}

/// Through C's streams, so that it keeps its place among what a C program has printed.
fn print(output: &Output) {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
        static stderr: *mut libc::FILE;
    }
    // SAFETY: the C library's own streams, and slices with their lengths.
    unsafe {
        for (text, stream) in [(&output.stdout, stdout), (&output.stderr, stderr)] {
            libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream);
            libc::fflush(stream);
        }
    }
}
