//! The host's side of `printf`, `assert`, `trap` and `malloc`.
//!
//! The device's side, with the layouts that both sides share, is `services.ptx` and `heap.ptx` in
//! `intrinsics/routines`.

mod heap;
mod log;
mod records;
mod ring;
mod zeroed;

use std::sync::Arc;

use parking_lot::Mutex;
use ptxe_compiler::{Argument, KernelInfo, block_pool};

pub(crate) use self::log::kernel_id;
use self::zeroed::Zeroed;
use crate::context::Shared;
use crate::{Context, Result};

/// What kernels wrote: `printf` to one stream, and failed assertions to the other.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub(crate) struct Services {
    log: Mutex<log::Log>,
    resizing: Mutex<()>,
    pub heap: heap::Heap,
    /// The log's counters, then the global variables of the table's routines, such as locks.
    variables: Zeroed,
    block_pool: Zeroed,
    pub captured: Mutex<Option<Output>>,
}

/// A kernel's arguments that lead to them.
pub(crate) struct Addresses {
    pub log: u64,
    pub heap: u64,
    pub routine_data: u64,
    pub block_pool: u64,
}

impl Services {
    pub fn new() -> Self {
        Self {
            log: Mutex::new(log::Log::new()),
            resizing: Mutex::default(),
            heap: heap::Heap::new(),
            variables: Zeroed::default(),
            block_pool: Zeroed::default(),
            captured: Mutex::default(),
        }
    }

    pub fn log_bytes(&self) -> u64 {
        self.log.lock().bytes()
    }

    pub fn resize_log(&self, context: &Context, bytes: u64) -> Result<()> {
        let _alone = self.resizing.lock();
        if self.log.lock().make_room(&context.0, bytes)? {
            // Intel's driver may not map an allocation for the kernels that were submitted before it.
            context.synchronize()?;
        }
        self.log.lock().open(bytes);
        Ok(())
    }

    /// Makes what a kernel needs, once it is loaded. Its launches then need nothing more.
    pub fn serve(&self, context: &Shared, name: &Arc<str>, info: &KernelInfo) -> Result<Addresses> {
        // For any kernel: once one runs, a card would make the fill wait for it.
        let routine_bytes = context.device.config()?.tables().routine_data_bytes() as usize;
        let counters = self.variables.address(context, log::COUNTERS_BYTES + routine_bytes)?;
        let routine_data = counters + log::COUNTERS_BYTES as u64;
        let mut addresses = Addresses { log: 0, heap: 0, routine_data, block_pool: 0 };
        for argument in &info.arguments {
            match argument {
                Argument::Services => addresses.log = self.log.lock().address(context, counters)?,
                Argument::KernelId => self.log.lock().add_kernel(name),
                Argument::Heap => addresses.heap = self.heap.address(context)?,
                Argument::BlockPool => {
                    let units = (block_pool::UNITS * block_pool::UNIT_BYTES) as usize;
                    let header = block_pool::HEADER_BYTES as usize;
                    addresses.block_pool = self.block_pool.address_with(context, header, units)?;
                }
                _ => {}
            }
        }
        Ok(addresses)
    }

    /// Prints what the context's kernels have written so far, in any stream. The error is the first
    /// fault, whose kernel may still be running.
    pub fn deliver(&self) -> Result<()> {
        // Held to the end, so that output keeps its order, and no other waiter returns before it.
        let mut log = self.log.lock();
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
