//! Where a call's work goes, and the memory that it needs on the way.

use std::cell::Cell;
use std::ptr::null_mut;

use cuda_abi::Hardware;

use crate::driver::*;
use crate::{Error, Result};

/// What the fastest kernels need of their scratch memory.
pub const ALIGNMENT: i64 = 2048;
/// A product that would need more is split.
const MOST_SCRATCH_BYTES: i64 = 512 << 20;

/// A stream of the current context.
pub struct Queue {
    pub(crate) stream: CUstream,
    /// The free part of the caller's workspace: its start and its end.
    workspace: Cell<[u64; 2]>,
    has_workspace: bool,
}

/// Memory for the work that is queued while this lives.
pub struct Scratch<'a> {
    pub address: u64,
    queue: &'a Queue,
    origin: Origin,
}

enum Origin {
    Pool(u64),
    Workspace([u64; 2]),
}

/// Memory that outlives calls.
pub struct Buffer {
    pub address: u64,
}

impl Queue {
    /// Like the runtime API, it gives a thread with no context the first device's.
    pub fn new(stream: u64) -> Result<Self> {
        let mut context = null_mut();
        // SAFETY: the pointers are to a local.
        unsafe {
            if cuCtxGetCurrent(&mut context).is_err() || context.is_null() {
                cuInit(0)?;
                cuDevicePrimaryCtxRetain(&mut context, 0)?;
                cuCtxSetCurrent(context)?;
            }
        }
        Ok(Self { stream: stream as CUstream, workspace: Cell::default(), has_workspace: false })
    }

    /// With a workspace, a captured product adds no memory node to its graph.
    pub fn with_workspace(self, address: u64, bytes: u64) -> Self {
        let end = address.saturating_add(bytes);
        Self { workspace: Cell::new([address, end]), has_workspace: address != 0, ..self }
    }

    pub(crate) fn hardware(&self) -> Result<Hardware> {
        let mut hardware = Hardware::default();
        // SAFETY: the pointer is to a local.
        unsafe { ptxeDescribeHardware(&mut hardware) }.map(|()| hardware)
    }

    pub(crate) fn is_capturing(&self) -> Result<bool> {
        let mut status = 0;
        // SAFETY: the driver checks handles, and the pointer is to a local.
        unsafe { cuStreamIsCapturing(self.stream, &mut status)? };
        Ok(status != CU_STREAM_CAPTURE_STATUS_NONE)
    }

    pub(crate) fn scratch_budget(&self) -> Result<i64> {
        let [start, end] = self.workspace.get();
        Ok(match self.has_workspace && self.is_capturing()? {
            true => (end - start).min(MOST_SCRATCH_BYTES as u64) as i64 - ALIGNMENT,
            false => MOST_SCRATCH_BYTES,
        })
    }

    pub fn scratch(&self, bytes: i64) -> Result<Scratch<'_>> {
        let (free @ [mut start, end], room) = (self.workspace.get(), (bytes + ALIGNMENT) as u64);
        let origin = if self.has_workspace && end - start >= room {
            self.workspace.set([start + room, end]);
            Origin::Workspace(free)
        } else {
            // SAFETY: the pointer is to a local.
            unsafe { cuMemAllocAsync(&mut start, room as usize, self.stream)? };
            Origin::Pool(start)
        };
        Ok(Scratch { address: start.next_multiple_of(ALIGNMENT as u64), queue: self, origin })
    }

    /// Lets `work` use bytes of the host's as device memory, and waits for it.
    pub fn lend(&self, bytes: &mut [u8], work: impl FnOnce(u64) -> Result) -> Result {
        if self.is_capturing()? {
            return Err(Error::Unsupported("a result for the host cannot be captured in a graph"));
        }
        let scratch = self.scratch(bytes.len() as i64)?;
        self.upload(scratch.address, bytes)?;
        work(scratch.address)?;
        // SAFETY: the slice has room, and is borrowed until the copy is done.
        unsafe {
            cuMemcpyDtoHAsync_v2(
                bytes.as_mut_ptr().cast(),
                scratch.address,
                bytes.len(),
                self.stream,
            )?;
        }
        self.wait()
    }

    pub(crate) fn upload<T: Copy>(&self, address: u64, values: &[T]) -> Result {
        // SAFETY: the driver has read pageable memory by the time that it returns.
        unsafe {
            cuMemcpyHtoDAsync_v2(address, values.as_ptr().cast(), size_of_val(values), self.stream)
        }
    }

    /// Copies lines of bytes, between any two kinds of memory. Each place is an address and a pitch.
    ///
    /// # Safety
    /// Addresses of the host's must be valid until the copy is done.
    pub unsafe fn copy_lines(
        &self,
        to: [u64; 2],
        from: [u64; 2],
        [width, height]: [u64; 2],
    ) -> Result {
        let copy = CUDA_MEMCPY2D {
            srcMemoryType: CU_MEMORYTYPE_UNIFIED,
            srcDevice: from[0],
            srcPitch: from[1] as usize,
            dstMemoryType: CU_MEMORYTYPE_UNIFIED,
            dstDevice: to[0],
            dstPitch: to[1] as usize,
            WidthInBytes: width as usize,
            Height: height as usize,
            ..Default::default()
        };
        // SAFETY: the caller vouches for the addresses.
        unsafe { cuMemcpy2DAsync_v2(&copy, self.stream) }
    }

    pub fn wait(&self) -> Result {
        // SAFETY: the driver checks handles.
        unsafe { cuStreamSynchronize(self.stream) }
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        match self.origin {
            // SAFETY: the driver checks addresses. A stream that has failed says so at its next wait.
            Origin::Pool(address) => drop(unsafe { cuMemFreeAsync(address, self.queue.stream) }),
            Origin::Workspace(free) => self.queue.workspace.set(free),
        }
    }
}

impl Buffer {
    pub fn new(bytes: usize) -> Result<Self> {
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        unsafe { cuMemAlloc_v2(&mut address, bytes.max(1))? };
        Ok(Self { address })
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the driver checks addresses, and waits for the work that may use this one.
        let _ = unsafe { cuMemFree_v2(self.address) };
    }
}
