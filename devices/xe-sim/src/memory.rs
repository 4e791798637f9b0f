//! The boundary to the caller's memory. All raw pointers are here.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

/// Global memory. Its map must not change while a launch runs.
pub trait Memory {
    /// The allocation that holds `address`.
    fn window(&self, address: u64) -> Result<Window<'_>, Unmapped>;

    /// A card may have no atomics on the host's memory.
    fn has_atomics_at(&self, _address: u64) -> bool {
        true
    }
}

/// Why an address cannot be accessed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unmapped {
    #[error("is out of bounds: it is in no allocation")]
    Nowhere,
    #[error("is out of bounds: the nearest allocation has {} bytes at {:#x}", .0.end - .0.start, .0.start)]
    Near(Range<u64>),
    #[error("is out of bounds: there are {0} bytes")]
    Beyond(usize),
    #[error("is out of bounds: it is outside the thread's private memory")]
    OthersPrivate,
    #[error("is a use after free, of {} bytes at {:#x}", .0.end - .0.start, .0.start)]
    Freed(Range<u64>),
    #[error(
        "is in an allocation that is not resident: it is no pointer argument, was not made \
         resident, and no indirect access flag that takes effect covers it"
    )]
    NotResident,
    #[error("is in host memory, on which this GPU has no atomics")]
    NoAtomics,
}

/// Bytes of the host, seen at a device address.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    address: u64,
    size: usize,
    host: *mut u8,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Window<'a> {
    pub(crate) const EMPTY: Window<'static> =
        Window { address: 0, size: 0, host: std::ptr::null_mut(), borrow: PhantomData };

    /// # Safety
    ///
    /// `size` bytes at `host` must stay readable and writable, and free of Rust references, for `'a`.
    pub unsafe fn from_raw(address: u64, host: *mut u8, size: usize) -> Self {
        Window { address, size, host, borrow: PhantomData }
    }

    pub fn new(address: u64, bytes: &'a mut [u8]) -> Self {
        Window { address, size: bytes.len(), host: bytes.as_mut_ptr(), borrow: PhantomData }
    }

    pub fn range(&self) -> Range<u64> {
        self.address..self.address + self.size as u64
    }

    /// The `size` bytes at `address`, if all of them are inside.
    #[inline]
    pub(crate) fn part(&self, address: u64, size: usize) -> Option<Window<'a>> {
        let offset = address.wrapping_sub(self.address) as usize;
        let host = self.host.wrapping_add(offset);
        (offset < self.size && size <= self.size - offset).then_some(Window {
            address,
            size,
            host,
            ..*self
        })
    }

    /// As much of the `size` bytes at `address` as is inside.
    pub(crate) fn overlap(&self, address: u64, size: usize) -> Window<'a> {
        let start = address.max(self.address);
        let end = address.saturating_add(size as u64).min(self.range().end);
        self.part(start, end.saturating_sub(start) as usize).unwrap_or(Window::EMPTY)
    }

    #[inline]
    pub(crate) fn read<const N: usize>(&self, offset: usize) -> [u8; N] {
        assert!(offset + N <= self.size);
        // SAFETY: the bytes are inside the window.
        unsafe { self.host.add(offset).cast::<[u8; N]>().read() }
    }

    /// Says whether that changed anything.
    #[inline]
    pub(crate) fn write<const N: usize>(&self, offset: usize, bytes: [u8; N]) -> bool {
        let changed = self.read(offset) != bytes;
        // SAFETY: `read` has checked that the bytes are inside the window.
        unsafe { self.host.add(offset).cast::<[u8; N]>().write(bytes) };
        changed
    }

    /// Replaces the whole window, an integer, and returns its old value. This is atomic on the host
    /// too, since the host and other queues may share the memory.
    pub(crate) fn update(&self, change: impl Fn(u64) -> u64) -> u64 {
        macro_rules! update {
            ($atomic:ty, $integer:ty) => {{
                let pointer = self.host.cast::<$integer>();
                let change = |old: $integer| change(old.into()) as $integer;
                let old = if pointer.is_aligned() {
                    // SAFETY: the window is exactly this integer, and it is aligned.
                    let cell = unsafe { <$atomic>::from_ptr(pointer) };
                    let (Ok(old) | Err(old)) =
                        cell.fetch_update(SeqCst, SeqCst, |old| Some(change(old)));
                    old
                } else {
                    let old = <$integer>::from_le_bytes(self.read(0));
                    self.write(0, change(old).to_le_bytes());
                    old
                };
                old.into()
            }};
        }
        match self.size {
            2 => update!(AtomicU16, u16),
            4 => update!(AtomicU32, u32),
            8 => update!(AtomicU64, u64),
            size => unreachable!("the decoder admits no atomic of {size} bytes"),
        }
    }
}

/// The simplest memory: a list of allocations.
impl<const N: usize> Memory for [Window<'_>; N] {
    fn window(&self, address: u64) -> Result<Window<'_>, Unmapped> {
        let found = self.iter().find(|window| window.range().contains(&address));
        found.copied().ok_or(Unmapped::Nowhere)
    }
}
