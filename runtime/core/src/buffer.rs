//! Memory that kernels can reach.

use std::fmt;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use bytemuck::Pod;

use crate::context::ALIGNMENT;
use crate::error::{Result, ensure};
use crate::{Context, ze};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// On the device. Its address means nothing to the host.
    Device,
    /// Pinned on the host, at one address for both.
    Host,
    /// For both sides, at one address: CUDA's managed memory. A discrete card reaches it in the
    /// host's memory, unless [`Settings::migrates_managed`](crate::Settings) is set.
    Shared,
}

/// An allocation or a part of one. Clones and slices refer to the same memory.
#[derive(Clone)]
pub struct Buffer {
    owner: Arc<Allocation>,
    address: u64,
    length: usize,
}

/// A whole allocation, which this does not keep alive.
#[derive(Clone)]
pub(crate) struct WeakBuffer {
    owner: Weak<Allocation>,
    pub range: Range<u64>,
}

impl WeakBuffer {
    pub fn is_alive(&self) -> bool {
        self.owner.strong_count() > 0
    }

    pub fn upgrade(&self) -> Option<Buffer> {
        let (address, length) = (self.range.start, self.range.clone().count());
        Some(Buffer { owner: self.owner.upgrade()?, address, length })
    }
}

struct Allocation {
    context: Context,
    kind: MemoryKind,
    /// `None` only while this is dropped.
    memory: Option<Arc<ze::Memory>>,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(memory) = self.memory.take() {
            self.context.0.space.allocated_bytes.fetch_sub(device_bytes(&memory), Relaxed);
            self.context.0.retire(memory);
        }
    }
}

fn device_bytes(memory: &ze::Memory) -> u64 {
    if memory.kind == MemoryKind::Host || memory.is_counted_elsewhere() {
        0
    } else {
        memory.size as u64
    }
}

fn host_memory_bytes() -> u64 {
    // SAFETY: queries with no pointers.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as u64 * libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

impl Context {
    /// A buffer of `length` bytes, aligned to 256, whose contents are arbitrary.
    pub fn allocate(&self, kind: MemoryKind, length: usize) -> Result<Buffer> {
        self.allocate_aligned(kind, length, ALIGNMENT)
    }

    pub(crate) fn allocate_aligned(
        &self,
        kind: MemoryKind,
        length: usize,
        align: usize,
    ) -> Result<Buffer> {
        let home = self.home_of(kind);
        self.check_room(home, length)?;
        // Atomics on bytes and halves may work on the whole word around them.
        let size = length.max(1).next_multiple_of(4);
        let memory = self.once_freed(|| self.0.allocate(home, size, align))?;
        self.0.space.host.is_allocated.fetch_or(home == MemoryKind::Host, Relaxed);
        Ok(self.wrap(memory, kind, length))
    }

    /// Where it cannot move single pages, Intel's driver moves whole shared allocations when any
    /// launch is appended, and back from a signal handler. That loses the writes that race with it,
    /// and fails system calls.
    fn home_of(&self, kind: MemoryKind) -> MemoryKind {
        let device = self.device();
        let is_lossy =
            device.raw().is_discrete && !device.properties().has_concurrent_shared_access;
        match kind {
            MemoryKind::Shared if is_lossy && !device.settings().migrates_managed => {
                MemoryKind::Host
            }
            kind => kind,
        }
    }

    pub(crate) fn check_room(&self, kind: MemoryKind, length: usize) -> Result<()> {
        self.status()?;
        // A lost device would give addresses that its successor gives too.
        self.0
            .space
            .raw
            .device()
            .loss
            .get()
            .map_or(Ok(()), |loss| Err(self.0.fail(loss.clone())))?;
        let total = self.device().properties().memory_bytes;
        let most = match kind {
            MemoryKind::Device => self.0.free_bytes(),
            MemoryKind::Host => host_memory_bytes(),
            MemoryKind::Shared => total + host_memory_bytes(),
        };
        ensure!(
            length as u64 <= most,
            OutOfMemory,
            "cannot allocate {length} bytes: at most {most} are free for {}",
            self.device().name()
        );
        Ok(())
    }

    /// If `attempt` fails while dropped objects still wait for the device, tries again
    /// when they are gone.
    pub(crate) fn once_freed<T>(&self, attempt: impl Fn() -> Result<T>) -> Result<T> {
        self.0.reap();
        match attempt() {
            Err(_) if self.0.has_retired() => {
                self.synchronize()?;
                attempt()
            }
            outcome => outcome,
        }
    }

    /// Lets kernels reach pages of the process's own memory, at the buffer's address.
    ///
    /// # Safety
    /// `address` and `length` are multiples of the page size. The pages stay mapped until the
    /// buffer is dropped and the work submitted before that is done.
    pub unsafe fn import_host_pages(&self, address: u64, length: usize) -> Result<Buffer> {
        self.0.reap();
        // SAFETY: the caller's promise.
        let memory = unsafe { ze::Memory::import(&self.0.space.raw, address, length) }?;
        self.0.space.host.is_imported.store(true, Relaxed);
        Ok(self.wrap(self.0.space.adopt(memory)?, MemoryKind::Host, length))
    }

    pub(crate) fn wrap(&self, memory: Arc<ze::Memory>, kind: MemoryKind, length: usize) -> Buffer {
        self.0.space.allocated_bytes.fetch_add(device_bytes(&memory), Relaxed);
        self.0.space.note_reach(length as u64);
        let address = memory.address;
        let owner = Arc::new(Allocation { context: self.clone(), kind, memory: Some(memory) });
        let buffer = Buffer { owner, address, length };
        if self.0.watcher.is_some() {
            self.0.space.watch(buffer.downgrade());
        }
        buffer
    }

    /// A device buffer of `length` zero bytes.
    pub fn zeroed(&self, length: usize) -> Result<Buffer> {
        let buffer = self.allocate(MemoryKind::Device, length)?;
        buffer.initialize([])?;
        Ok(buffer)
    }

    /// A device buffer that holds `values`.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.allocate(MemoryKind::Device, size_of_val(values))?;
        // SAFETY: the buffer is as long as the slice.
        unsafe { self.copy_now(buffer.address, values.as_ptr() as u64, buffer.length) }?;
        Ok(buffer)
    }

    /// Copies at once, whatever the streams are doing. Either side may be any memory of the process.
    ///
    /// # Safety
    /// Both ranges are valid.
    pub unsafe fn copy_now(&self, to: u64, from: u64, length: usize) -> Result<()> {
        if length == 0 {
            return self.status();
        }
        let [to, from] = [to, from].map(crate::Pitched::linear);
        // SAFETY: the caller's promise, and `run` waits.
        self.0.own_queue.run(&self.0, |encoder| unsafe { encoder.copy(to, from, [length, 1, 1]) })
    }
}

impl Buffer {
    pub fn context(&self) -> &Context {
        &self.owner.context
    }

    pub fn kind(&self) -> MemoryKind {
        self.owner.kind
    }

    /// The address that kernels use.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// In bytes.
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The `length` bytes from `offset`.
    pub fn slice(&self, offset: usize, length: usize) -> Result<Buffer> {
        ensure!(
            offset.checked_add(length).is_some_and(|end| end <= self.length),
            InvalidArgument,
            "{length} bytes at offset {offset} do not fit in a buffer of {}",
            self.length
        );
        Ok(Self { owner: self.owner.clone(), address: self.address + offset as u64, length })
    }

    /// Waits for all streams, then reads from a byte offset.
    pub fn read<T: Pod>(&self, offset: usize, values: &mut [T]) -> Result<()> {
        let part = self.slice(offset, size_of_val(values))?;
        self.context().synchronize()?;
        // SAFETY: both ranges have this length, and any bytes make a `Pod`.
        unsafe { self.context().copy_now(values.as_mut_ptr() as u64, part.address, part.length) }
    }

    /// Waits for all streams, then writes at a byte offset.
    pub fn write<T: Pod>(&self, offset: usize, values: &[T]) -> Result<()> {
        let part = self.slice(offset, size_of_val(values))?;
        self.context().synchronize()?;
        // SAFETY: both ranges have this length.
        unsafe { self.context().copy_now(part.address, values.as_ptr() as u64, part.length) }
    }

    /// Waits for all streams, then reads the whole buffer.
    pub fn to_vec<T: Pod>(&self) -> Result<Vec<T>> {
        let (length, size) = (self.length, size_of::<T>());
        ensure!(
            length.checked_rem(size) == Some(0),
            InvalidArgument,
            "a buffer of {length} bytes holds no whole number of {size}-byte values"
        );
        let mut values = vec![T::zeroed(); length / size];
        self.read(0, &mut values)?;
        Ok(values)
    }

    pub(crate) fn downgrade(&self) -> WeakBuffer {
        let range = self.owner.memory.as_ref().map_or(0..0, |memory| memory.range());
        WeakBuffer { owner: Arc::downgrade(&self.owner), range }
    }

    /// Zeroes a whole new allocation, then writes runs of bytes at their offsets.
    pub(crate) fn initialize(&self, runs: impl IntoIterator<Item = (u64, Vec<u8>)>) -> Result<()> {
        let context = &self.context().0;
        let size = self.length.max(1).next_multiple_of(4);
        // SAFETY: the runs lie in the allocation, which has this size, and `run` waits.
        context.own_queue.run(context, |encoder| unsafe {
            encoder.list.fill(self.address, &[0; 4], size)?;
            runs.into_iter().try_for_each(|(offset, bytes)| {
                encoder.write(context, self.address + offset, &bytes)
            })
        })
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({:?}, {:#x}, {} bytes)", self.kind(), self.address, self.length)
    }
}
