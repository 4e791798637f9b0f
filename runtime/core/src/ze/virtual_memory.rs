//! Reserved addresses, and the physical memory that is mapped to them.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use level_zero_sys::*;
use parking_lot::RwLock;

use super::{Context, Handle, log_failure};
use crate::error::{Result, ensure};

/// The start and end of each mapping in a context, and of the host's pages that it has imported.
#[derive(Default)]
pub(super) struct MappedRanges(RwLock<BTreeMap<u64, u64>>);

impl MappedRanges {
    pub fn insert(&self, range: Range<u64>) {
        self.0.write().insert(range.start, range.end);
    }

    pub fn remove(&self, start: u64) {
        self.0.write().remove(&start);
    }

    /// How many of `size` bytes from `address` lie before the end of its mapping. To a driver each
    /// mapping is an allocation, which a copy or fill must not leave.
    pub fn unbroken(&self, address: u64, size: usize) -> usize {
        match self.0.read().range(..=address).next_back() {
            Some((_, &end)) if address < end => size.min((end - address) as usize),
            _ => size,
        }
    }
}

impl Context {
    /// What the addresses and sizes of a mapping of about `size` bytes are multiples of.
    pub fn page_size(&self, size: usize) -> Result<usize> {
        let (context, device, mut page_size) = (self.handle.0, self.device.handle.0, 0);
        call!(self.driver, zeVirtualMemQueryPageSize(context, device, size, &mut page_size))?;
        Ok(page_size)
    }
}

pub(crate) struct Reservation {
    context: Arc<Context>,
    pub address: u64,
    size: usize,
}

impl Reservation {
    pub fn new(context: &Arc<Context>, size: usize) -> Result<Self> {
        let mut pointer = null_mut();
        call!(context.driver, zeVirtualMemReserve(context.handle.0, null(), size, &mut pointer))?;
        Ok(Self { context: context.clone(), address: pointer as u64, size })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let Context { driver, handle, .. } = &*self.context;
        let pointer = self.address as *const c_void;
        log_failure(call!(driver, zeVirtualMemFree(handle.0, pointer, self.size)));
    }
}

pub(crate) struct Physical {
    context: Arc<Context>,
    handle: Handle<_ze_physical_mem_handle_t>,
    pub size: usize,
    /// Changes under the lock of the context's [`MappedRanges`].
    is_mapped: AtomicBool,
}

impl Physical {
    pub fn new(context: &Arc<Context>, size: usize) -> Result<Self> {
        let mut description =
            tagged!(ze_physical_mem_desc_t, ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, size: size);
        let (device, mut handle) = (context.device.handle.0, null_mut());
        call!(
            context.driver,
            zePhysicalMemCreate(context.handle.0, device, &mut description, &mut handle)
        )?;
        let (context, is_mapped) = (context.clone(), AtomicBool::new(false));
        Ok(Self { context, handle: Handle(handle), size, is_mapped })
    }
}

impl Drop for Physical {
    fn drop(&mut self) {
        let Context { driver, handle, .. } = &*self.context;
        log_failure(call!(driver, zePhysicalMemDestroy(handle.0, self.handle.0)));
    }
}

pub(crate) struct Mapping {
    physical: Arc<Physical>,
    _reservation: Arc<Reservation>,
    address: u64,
}

impl Mapping {
    /// Intel's driver takes a second mapping of the same memory, and one that overlaps another,
    /// and then loses track of the first. Both are refused here.
    pub fn new(
        reservation: &Arc<Reservation>,
        address: u64,
        physical: &Arc<Physical>,
    ) -> Result<Self> {
        let (context, size) = (&physical.context, physical.size);
        let (start, end) = (address, address + size as u64);
        let mut ranges = context.mapped.0.write();
        ensure!(
            ranges.range(..end).next_back().is_none_or(|(_, &before)| before <= start),
            InvalidArgument,
            "memory is already mapped between {start:#x} and {end:#x}"
        );
        ensure!(
            !physical.is_mapped.load(Relaxed),
            Unsupported,
            "mapping the same memory at two addresses at once is not supported"
        );
        let (pointer, access) = (address as *const c_void, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
        call!(
            context.driver,
            zeVirtualMemMap(context.handle.0, pointer, size, physical.handle.0, 0, access)
        )?;
        ranges.insert(start, end);
        physical.is_mapped.store(true, Relaxed);
        Ok(Self { physical: physical.clone(), _reservation: reservation.clone(), address })
    }

    pub fn range(&self) -> Range<u64> {
        self.address..self.address + self.physical.size as u64
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.physical.context.evict(self.address, self.physical.size);
        let Context { driver, handle, mapped, .. } = &*self.physical.context;
        let (mut ranges, pointer) = (mapped.0.write(), self.address as *const c_void);
        log_failure(call!(driver, zeVirtualMemUnmap(handle.0, pointer, self.physical.size)));
        ranges.remove(&self.address);
        self.physical.is_mapped.store(false, Relaxed);
    }
}
