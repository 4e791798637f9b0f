//! One command of a list, and how it runs.

use std::sync::Arc;

use crate::backend::Launch;
use crate::context::Context;
use crate::device::{GLOBAL_TIMESTAMP_BITS, timestamp};
use crate::error::{Result, ensure};
use crate::event::Flag;
use crate::handles::Uses;
use crate::memory::{Allocation, Kind, Span};
use crate::module::Module;

pub struct Command {
    pub operation: Operation,
    pub waits: Vec<Arc<Flag>>,
    pub signal: Option<Arc<Flag>>,
    /// It starts after every earlier command has ended, and ends before any later one starts.
    pub ordered: bool,
}

pub enum Operation {
    Barrier,
    Reset(Arc<Flag>),
    Copy { to: Span, from: Span, size: usize },
    CopyRegion { to: Region, from: Region, extent: [usize; 3] },
    Fill { to: Span, size: usize, pattern: Vec<u8> },
    WriteTimestamp(Span),
    Launch(KernelLaunch),
}

pub struct Region {
    /// The region's first byte.
    pub span: Span,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

pub struct KernelLaunch {
    pub module: Arc<Module>,
    pub kernel_uses: Uses,
    pub launch: Launch,
    /// The allocations that its arguments point into.
    pub reached: Vec<Arc<Allocation>>,
}

impl Command {
    pub fn barrier(waits: Vec<Arc<Flag>>, signal: Option<Arc<Flag>>) -> Command {
        Command { operation: Operation::Barrier, waits, signal, ordered: true }
    }

    pub fn must_wait(&self) -> bool {
        !self.waits.iter().all(|flag| flag.is_set())
    }

    /// What must not be freed or destroyed while the command is unfinished.
    pub fn uses(&self) -> Vec<&Uses> {
        fn memory(span: &Span) -> Option<&Uses> {
            span.allocation.as_ref().map(|allocation| &allocation.uses)
        }
        let mut uses: Vec<_> =
            self.waits.iter().chain(&self.signal).map(|flag| &flag.uses).collect();
        match &self.operation {
            Operation::Barrier => {}
            Operation::Reset(flag) => uses.push(&flag.uses),
            Operation::Copy { to, from, .. }
            | Operation::CopyRegion {
                to: Region { span: to, .. },
                from: Region { span: from, .. },
                ..
            } => uses.extend(memory(to).into_iter().chain(memory(from))),
            Operation::Fill { to, .. } | Operation::WriteTimestamp(to) => uses.extend(memory(to)),
            Operation::Launch(launch) => {
                uses.push(&launch.kernel_uses);
                uses.extend(launch.reached.iter().map(|allocation| &allocation.uses));
            }
        }
        uses
    }

    /// A simulated device sees every access. Of a kernel on `cpu` we see only the arguments.
    pub fn check_residency(&self) -> Result<()> {
        let Operation::Launch(KernelLaunch { module, launch, reached, .. }) = &self.operation
        else {
            return Ok(());
        };
        for allocation in reached {
            ensure!(
                module.device.is_gpu || launch.is_resident(allocation),
                ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "kernel `{}` gets an address in {:?} memory at {:#x} that is not resident: call \
                 zeContextMakeMemoryResident or zeKernelSetIndirectAccess",
                module.program.kernels()[launch.kernel].name,
                allocation.kind,
                allocation.address
            );
        }
        Ok(())
    }

    /// Whether any thread of the host has the stack to run it.
    pub fn fits_any_stack(&self) -> bool {
        match &self.operation {
            Operation::Launch(KernelLaunch { module, launch, .. }) => {
                module.program.fits_any_stack(launch)
            }
            _ => true,
        }
    }

    /// Whether Intel's driver for dg2 copies this on the host. A list that has waited for an event
    /// keeps copies of pinned memory for the device.
    pub fn is_copied_on_host(&self, has_waited: bool) -> bool {
        let Operation::Copy { to, from, size } = &self.operation else { return false };
        let kind = |side: &Span| side.allocation.as_ref().map(|allocation| allocation.kind);
        match (kind(from), kind(to)) {
            (None, Some(Kind::Device)) => *size <= 4 << 20,
            (Some(Kind::Device), None) => *size <= 1 << 10,
            (Some(Kind::Host), Some(Kind::Device)) => !has_waited && *size <= 50 << 10,
            (Some(Kind::Device), Some(Kind::Host)) => !has_waited && *size <= 128,
            _ => false,
        }
    }

    pub fn writes_host_memory(&self) -> bool {
        match &self.operation {
            Operation::Barrier | Operation::Reset(_) => false,
            Operation::Copy { to, .. }
            | Operation::CopyRegion { to: Region { span: to, .. }, .. }
            | Operation::Fill { to, .. }
            | Operation::WriteTimestamp(to) => to.is_host_visible(),
            Operation::Launch(launch) => launch.reached.iter().any(|it| it.kind.is_host_visible()),
        }
    }

    pub fn run(&self, context: &Context) -> Result<()> {
        // SAFETY, for each block: spans in allocations were checked at the append and are kept
        // alive by it; the host vouches for its own memory until the command has ended.
        match &self.operation {
            Operation::Barrier => {}
            Operation::Reset(flag) => flag.reset(),
            Operation::Copy { to, from, size } => unsafe {
                from.pointer().copy_to(to.pointer(), *size);
            },
            Operation::CopyRegion { to, from, extent: [width, height, depth] } => {
                for slice in 0..*depth {
                    for row in 0..*height {
                        let start = |side: &Region| {
                            let offset = slice * side.slice_pitch + row * side.row_pitch;
                            side.span.pointer().wrapping_add(offset)
                        };
                        unsafe { start(from).copy_to(start(to), *width) };
                    }
                }
            }
            Operation::Fill { to, size, pattern } => unsafe { fill(to.pointer(), *size, pattern) },
            Operation::WriteTimestamp(to) => unsafe {
                to.pointer().cast::<u64>().write_unaligned(timestamp(GLOBAL_TIMESTAMP_BITS));
            },
            Operation::Launch(KernelLaunch { module, launch, .. }) => {
                module.program.launch(launch, &context.memory())?;
            }
        }
        Ok(())
    }
}

/// # Safety
/// `to` is valid for `size` bytes, a multiple of the pattern's length.
unsafe fn fill(to: *mut u8, size: usize, pattern: &[u8]) {
    /// Small enough that the source of each copy stays in the cache.
    const BLOCK: usize = 16 << 10;
    if pattern.iter().all(|byte| *byte == pattern[0]) {
        return unsafe { to.write_bytes(pattern[0], size) };
    }
    let block = pattern.repeat(size.min(BLOCK) / pattern.len());
    for offset in (0..size).step_by(BLOCK) {
        unsafe { block.as_ptr().copy_to(to.add(offset), block.len().min(size - offset)) };
    }
}
