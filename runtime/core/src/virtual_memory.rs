//! Device memory in two steps, for libcuda: addresses are reserved, and pages are mapped to them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Result, ensure, error};
use crate::{Buffer, Context, MemoryKind, ze};

/// Intel's driver uses smaller pages below this size, and one granularity must serve every size.
const LARGE_PAGE_BYTES: usize = 2 << 20;

/// A range of addresses. It lasts for as long as anything is mapped in it.
pub struct Reservation {
    context: Context,
    raw: Arc<ze::Reservation>,
    address: u64,
    length: usize,
}

/// Device memory that has no address. It lasts for as long as it is mapped.
pub struct Pages {
    context: Context,
    raw: Arc<ze::Physical>,
}

impl Context {
    /// What the lengths of pages, and the addresses that they are mapped to, are multiples of.
    pub fn page_granularity(&self) -> Result<usize> {
        Ok(self.0.space.raw.page_size(LARGE_PAGE_BYTES)?.max(LARGE_PAGE_BYTES))
    }
}

impl Reservation {
    /// `align` is a power of two.
    pub fn new(context: &Context, length: usize, align: usize) -> Result<Self> {
        let granularity = context.page_granularity()?;
        let align = align.max(granularity);
        // Level Zero takes no alignment, so there is room to move the start up.
        let size =
            length.checked_next_multiple_of(granularity).and_then(|it| it.checked_add(align));
        let size = size.ok_or_else(|| error!(OutOfMemory, "cannot reserve {length} bytes"))?;
        let raw = Arc::new(ze::Reservation::new(&context.0.space.raw, size)?);
        let address = raw.address.next_multiple_of(align as u64);
        Ok(Self { context: context.clone(), raw, address, length })
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// Maps all of `pages` at `address`, until the buffer is dropped and the device is done with it.
    pub fn map(&self, address: u64, pages: &Pages) -> Result<Buffer> {
        let (context, length) = (&self.context, pages.length());
        ensure!(
            Arc::ptr_eq(&context.0.space, &pages.context.0.space),
            Unsupported,
            "mapping memory in the addresses of another device is not supported"
        );
        let end = address.checked_sub(self.address).and_then(|it| it.checked_add(length as u64));
        ensure!(
            end.is_some_and(|end| end <= self.length as u64)
                && address.is_multiple_of(context.page_granularity()? as u64),
            InvalidArgument,
            "{length} bytes at {address:#x} are not whole pages of the reservation"
        );
        context.0.space.note_reach(end.unwrap_or_default());
        let mapping = context.once_freed(|| ze::Mapping::new(&self.raw, address, &pages.raw))?;
        let memory = context.0.space.adopt(ze::Memory::mapped(&context.0.space.raw, mapping))?;
        Ok(context.wrap(memory, MemoryKind::Device, length))
    }
}

impl Pages {
    pub fn new(context: &Context, length: usize) -> Result<Self> {
        ensure!(
            length > 0 && length.is_multiple_of(context.page_granularity()?),
            InvalidArgument,
            "{length} bytes are no whole number of pages"
        );
        context.check_room(MemoryKind::Device, length)?;
        let raw = Arc::new(context.once_freed(|| ze::Physical::new(&context.0.space.raw, length))?);
        context.0.space.allocated_bytes.fetch_add(length as u64, Relaxed);
        Ok(Self { context: context.clone(), raw })
    }

    pub fn length(&self) -> usize {
        self.raw.size
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        self.context.0.space.allocated_bytes.fetch_sub(self.length() as u64, Relaxed);
    }
}
