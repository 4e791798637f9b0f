//! Device memory that other processes can reach, for libcuda.

use bytemuck::{Pod, Zeroable};

use crate::error::{Result, ensure};
use crate::{Buffer, Context, MemoryKind, ze};

/// What another process needs to open a buffer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SharedName {
    handle: [u8; 64],
    /// The buffer's place in the driver's allocation, which may hold others too.
    offset: u64,
    length: u64,
}

/// Its name is good for as long as it lives.
pub struct Export {
    pub name: SharedName,
    _raw: ze::Export,
    _buffer: Buffer,
}

impl Buffer {
    /// Waits for all streams.
    pub fn export(&self) -> Result<Export> {
        let space = &self.context().0.space.raw;
        ensure!(
            self.kind() == MemoryKind::Device && space.can_export(),
            Unsupported,
            "sharing this memory between processes is not supported: the driver is too old"
        );
        self.context().synchronize()?;
        let start = space.allocation_at(self.address())?.start;
        let raw = ze::Export::new(space, start)?;
        let (offset, length) = (self.address() - start, self.len() as u64);
        let name = SharedName { handle: raw.handle(), offset, length };
        Ok(Export { name, _raw: raw, _buffer: self.clone() })
    }
}

impl Context {
    pub fn open_shared(&self, name: &SharedName) -> Result<Buffer> {
        self.0.reap();
        let memory = self.0.space.adopt(ze::Memory::open(&self.0.space.raw, name.handle)?)?;
        let size = memory.size;
        self.wrap(memory, MemoryKind::Device, size)
            .slice(name.offset as usize, name.length as usize)
    }
}
