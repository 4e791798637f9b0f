//! Allocations, and the map from device addresses to them.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use level_zero_sys::*;
use rustix::fs::{MemfdFlags, memfd_create};

use crate::device::Device;
use crate::error::{Result, ensure, error};
use crate::handles::Uses;
use crate::mapping::Mapping;

pub const PAGE_SIZE: usize = 4096;

/// No host address looks like this, and clients that hold addresses as signed numbers can take it.
const GPU_ADDRESSES: Range<u64> = 0xd556_0000_0000..0xff00_0000_0000;
/// The gap between simulated allocations, so that an overrun seldom lands in a neighbour.
const GPU_GAP: u64 = 1 << 20;

/// Fresh memory is not zero on real cards. Only this much of each end is poisoned, so that a
/// large allocation costs nothing until it is used.
const POISONED_BYTES: usize = 1 << 20;
const POISON: u8 = 0xa5;

const REMEMBERED_FREES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Host,
    Device,
    Shared,
    /// A module's variables.
    ModuleData,
}

impl Kind {
    pub fn indirect_access_flag(self) -> u32 {
        match self {
            Kind::Host => ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST,
            Kind::Device | Kind::ModuleData => ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
            Kind::Shared => ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED,
        }
    }

    pub fn is_host_visible(self) -> bool {
        matches!(self, Kind::Host | Kind::Shared)
    }
}

pub struct Allocation {
    /// The address that the host and kernels know it by.
    pub address: u64,
    pub size: usize,
    pub kind: Kind,
    pub id: u64,
    /// The index of the device that it was made for.
    pub device: Option<usize>,
    pub uses: Uses,
    host: usize,
    /// `None` for memory that the host lent, and for a mapping of physical memory.
    mapping: Option<Mapping>,
    resident: AtomicBool,
    /// What holds its pages, once other processes may open them.
    file: OnceLock<File>,
}

impl Allocation {
    /// Maps fresh memory. With `gpu_address`, its device address is not its host address.
    pub fn new(
        kind: Kind,
        size: usize,
        alignment: usize,
        device: Option<usize>,
        gpu_address: bool,
    ) -> Result<Allocation> {
        let alignment = alignment.max(PAGE_SIZE);
        let mapping = size.checked_add(alignment - PAGE_SIZE).and_then(Mapping::new);
        let mapping = mapping.ok_or_else(|| match kind {
            Kind::Host => error!(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "cannot map {size} bytes"),
            _ => error!(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "cannot map {size} bytes"),
        })?;
        let host = mapping.start.next_multiple_of(alignment);
        let poisoned = size.min(POISONED_BYTES);
        for offset in [0, size - poisoned] {
            // SAFETY: both ends lie inside the mapping just made.
            unsafe { ((host + offset) as *mut u8).write_bytes(POISON, poisoned) };
        }
        let mut allocation = Allocation::lent(host, size);
        if gpu_address {
            allocation.address = next_gpu_address(size as u64, alignment as u64)?;
        }
        Ok(Allocation {
            kind,
            device,
            mapping: Some(mapping),
            resident: AtomicBool::new(kind == Kind::ModuleData),
            ..allocation
        })
    }

    /// Host memory that the caller owns.
    pub fn lent(host: usize, size: usize) -> Allocation {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Allocation {
            address: host as u64,
            size,
            kind: Kind::Host,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            device: None,
            uses: Uses::new("an allocation"),
            host,
            mapping: None,
            resident: AtomicBool::new(false),
            file: OnceLock::new(),
        }
    }

    /// Physical memory that is mapped in a reservation, which makes it resident.
    pub fn mapped(address: usize, size: usize, device: usize) -> Allocation {
        Allocation {
            kind: Kind::Device,
            device: Some(device),
            resident: AtomicBool::new(true),
            ..Allocation::lent(address, size)
        }
    }

    pub fn is_lent(&self) -> bool {
        self.mapping.is_none() && self.kind == Kind::Host
    }

    pub fn is_mapped(&self) -> bool {
        self.mapping.is_none() && self.kind == Kind::Device
    }

    /// No device of ours is another's peer.
    pub fn check_is_for(&self, device: &Device) -> Result<()> {
        ensure!(
            self.kind.is_host_visible() || self.device == Some(device.index),
            ZE_RESULT_ERROR_INVALID_ARGUMENT,
            "the memory at {:#x} belongs to another device than {}",
            self.address,
            device.name
        );
        Ok(())
    }

    /// Where the bytes are in this process.
    pub fn host_pointer(&self) -> *mut u8 {
        self.host as *mut u8
    }

    pub fn range(&self) -> Range<u64> {
        self.address..self.address + self.size as u64
    }

    pub fn contains(&self, address: u64) -> bool {
        self.range().contains(&address)
    }

    /// The first call moves its bytes to a file. They are exposed, and no command changes them.
    pub fn file(&self) -> io::Result<&File> {
        static MOVING: Mutex<()> = Mutex::new(());
        let _alone = MOVING.lock();
        if let Some(file) = self.file.get() {
            return Ok(file);
        }
        let mut file = File::from(memfd_create("ptxe-memory", MemfdFlags::CLOEXEC)?);
        // SAFETY: the allocation's own bytes.
        file.write_all(unsafe { std::slice::from_raw_parts(self.host_pointer(), self.size) })?;
        self.show(&file)?;
        Ok(self.file.get_or_init(|| file))
    }

    /// Replaces its pages by those of a file of its size.
    pub fn show(&self, file: &File) -> io::Result<()> {
        // SAFETY: the range lies in the allocation's mapping, and starts at a page.
        unsafe { Mapping::show_file(self.host, self.size, file) }
    }

    pub fn is_resident(&self) -> bool {
        self.resident.load(Ordering::Relaxed)
    }

    pub fn set_resident(&self, resident: bool) {
        self.resident.store(resident, Ordering::Relaxed);
    }

    /// Makes device memory that has a host address fault, or stop faulting, when touched.
    pub fn set_hidden(&self, hidden: bool) {
        let Some(mapping) = &self.mapping else { return };
        if self.kind == Kind::Device && self.address == self.host as u64 {
            mapping.set_hidden(hidden);
        }
    }
}

/// Simulated addresses are never used twice, so every use after free is seen.
fn next_gpu_address(size: u64, alignment: u64) -> Result<u64> {
    static NEXT: AtomicU64 = AtomicU64::new(GPU_ADDRESSES.start);
    let span = (size + alignment + GPU_GAP).next_multiple_of(GPU_GAP);
    let advance = |next: u64| next.checked_add(span).filter(|end| *end < GPU_ADDRESSES.end);
    match NEXT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance) {
        Ok(start) => Ok(start.next_multiple_of(alignment)),
        Err(_) => Err(error!(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, "no device addresses are left")),
    }
}

/// A context's allocations. A running launch holds a snapshot, which keeps them mapped.
#[derive(Clone, Default)]
pub struct MemoryMap {
    live: BTreeMap<u64, Arc<Allocation>>,
    freed: VecDeque<Range<u64>>,
}

impl MemoryMap {
    pub fn allocations(&self) -> impl Iterator<Item = &Arc<Allocation>> {
        self.live.values()
    }

    /// The latest simulated allocations to be freed, for naming a use after free.
    pub fn freed(&self) -> impl Iterator<Item = &Range<u64>> {
        self.freed.iter()
    }

    pub fn find(&self, address: u64) -> Option<&Arc<Allocation>> {
        let (_, allocation) = self.live.range(..=address).next_back()?;
        allocation.contains(address).then_some(allocation)
    }

    pub fn overlaps(&self, range: Range<u64>) -> bool {
        let last = self.live.range(..range.end).next_back();
        last.is_some_and(|(_, allocation)| allocation.range().end > range.start)
    }

    pub fn insert(&mut self, allocation: Arc<Allocation>) {
        self.live.insert(allocation.address, allocation);
    }

    pub fn remove(&mut self, allocation: &Allocation) {
        self.live.remove(&allocation.address);
        if GPU_ADDRESSES.contains(&allocation.address) {
            self.freed.truncate(REMEMBERED_FREES - 1);
            self.freed.push_front(allocation.range());
        }
    }

    /// Resolves one side of a copy or fill. An address in no allocation is plain host memory.
    pub fn span(&self, address: u64, size: usize) -> Result<Span> {
        ensure!(address != 0, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "a copy or fill at address 0");
        let Some(allocation) = self.find(address) else {
            ensure!(
                address < GPU_ADDRESSES.start && !self.freed().any(|old| old.contains(&address)),
                ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "{address:#x} is in no live allocation of this context"
            );
            return Ok(Span { host: address as usize, allocation: None });
        };
        let offset = (address - allocation.address) as usize;
        ensure!(
            size <= allocation.size - offset || allocation.is_lent(),
            ZE_RESULT_ERROR_INVALID_SIZE,
            "{size} bytes at offset {offset} overrun an allocation of {} bytes",
            allocation.size
        );
        Ok(Span { host: allocation.host + offset, allocation: Some(allocation.clone()) })
    }
}

/// The start of a checked range of bytes.
pub struct Span {
    host: usize,
    pub allocation: Option<Arc<Allocation>>,
}

impl Span {
    pub fn pointer(&self) -> *mut u8 {
        self.host as *mut u8
    }

    pub fn is_host_visible(&self) -> bool {
        self.allocation.as_ref().is_none_or(|allocation| allocation.kind.is_host_visible())
    }
}
