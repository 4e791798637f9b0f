//! The one address space of all contexts: what lies at each address.

pub mod allocate;
pub mod batch_copy;
pub mod copy;
pub mod fill;
pub mod managed;
pub mod mapping;
pub mod ordered;
pub mod pool;
pub mod query;
pub mod registered;
pub mod transfer;
pub mod values;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use parking_lot::RwLock;
use ptxe_runtime::{Buffer, MemoryKind};

use crate::context::Context;
use crate::prelude::*;

static ALLOCATIONS: RwLock<BTreeMap<u64, Arc<Allocation>>> = RwLock::new(BTreeMap::new());

/// The locality domain of memory that is bound to none.
const NO_DOMAIN: i32 = -1;

pub struct Allocation {
    pub id: Handle,
    pub address: u64,
    pub length: usize,
    /// For registered host memory, its first piece: absent if the driver could not map them all.
    pub buffer: Option<Buffer>,
    pub origin: Origin,
    pub context: Handle,
    pub context_id: Handle,
    pub device: CUdevice,
    /// `CU_POINTER_ATTRIBUTE_SYNC_MEMOPS`. A copy that names no stream waits in any case.
    pub syncs_fills: AtomicBool,
    advice: Mutex<managed::Advice>,
}

/// The call that made an allocation, which says what frees it.
pub enum Origin {
    Device,
    Managed,
    Pool(pool::Loan),
    Mapped(mapping::Mapping),
    Pinned { flags: u32 },
    Registered { flags: u32, pieces: Vec<Buffer> },
    Module,
    Array,
}

impl Allocation {
    pub fn new(context: &Context, buffer: Buffer, origin: Origin) -> Self {
        Self::over(context, buffer.address(), buffer.len(), Some(buffer), origin)
    }

    fn over(
        context: &Context,
        address: u64,
        length: usize,
        buffer: Option<Buffer>,
        origin: Origin,
    ) -> Self {
        Self {
            id: Handle::fresh(),
            address,
            length,
            buffer,
            origin,
            context: context.handle,
            context_id: context.id,
            device: context.device.ordinal,
            syncs_fills: AtomicBool::new(false),
            advice: Mutex::default(),
        }
    }

    pub fn kind(&self) -> MemoryKind {
        self.buffer.as_ref().map_or(MemoryKind::Host, Buffer::kind)
    }

    fn end(&self) -> u64 {
        self.address + self.length as u64
    }

    /// Whether `length` bytes from `address`, which lies in this allocation, can be used as one
    /// range. Only a mapping runs on into its neighbour.
    pub fn holds(&self, address: u64, length: usize) -> bool {
        match self.origin {
            Origin::Mapped(_) => mapping::is_accessible(address, length),
            _ => length as u64 <= self.end() - address,
        }
    }
}

/// Makes an allocation known, and gives its address.
pub fn register(allocation: impl Into<Arc<Allocation>>) -> u64 {
    let allocation = allocation.into();
    let address = allocation.address;
    let mut allocations = ALLOCATIONS.write();
    // A driver that was loaded afresh after a fault reuses the addresses of the lost contexts.
    let overlapping =
        allocations.range(..allocation.end()).rev().take_while(|(_, other)| address < other.end());
    let lost = overlapping.filter(|(_, other)| other.context_id != allocation.context_id);
    let lost: Vec<u64> = lost.map(|(start, _)| *start).collect();
    let _lost: Vec<_> = lost.iter().map(|start| allocations.remove(start)).collect();
    let _replaced = allocations.insert(address, allocation);
    drop(allocations);
    address
}

/// Forgets the allocation that starts at `address`. Its memory lasts until the device is done.
pub fn unregister(address: u64, may_free: impl Fn(&Origin) -> bool) -> Result<Arc<Allocation>> {
    let mut allocations = ALLOCATIONS.write();
    ensure(allocations.get(&address).is_some_and(|allocation| may_free(&allocation.origin)))?;
    allocations.remove(&address).ok_or(INVALID_VALUE)
}

/// The allocation in which `address` lies.
pub fn find(address: u64) -> Option<Arc<Allocation>> {
    overlapping(address, 1)
}

fn overlapping(address: u64, length: usize) -> Option<Arc<Allocation>> {
    let allocations = ALLOCATIONS.read();
    let (_, last) = allocations.range(..address.saturating_add(length as u64)).next_back()?;
    (address < last.end()).then(|| last.clone())
}

/// The allocation that holds a whole range.
pub fn holding(address: u64, length: usize) -> Result<Arc<Allocation>> {
    find(address).filter(|allocation| allocation.holds(address, length)).ok_or(INVALID_VALUE)
}

/// What a pool has given belongs to no context, and stays until it is freed.
pub fn forget_context(context: &Context) {
    let is_dead =
        |one: &Allocation| one.context_id == context.id && !matches!(one.origin, Origin::Pool(_));
    let mut allocations = ALLOCATIONS.write();
    let (_dead, live): (BTreeMap<_, _>, _) =
        std::mem::take(&mut *allocations).into_iter().partition(|(_, one)| is_dead(one));
    *allocations = live;
    drop(allocations);
    mapping::forget_context(context);
}

fn page_size() -> u64 {
    // SAFETY: a query with no pointers.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// Checks that a range of the process's own memory is mapped. This turns a stale device address
/// into an error, where it would have been a crash.
fn check_host_range(address: u64, length: usize) -> Result {
    let first = address - address % page_size();
    let end = address
        .checked_add(length as u64)
        .and_then(|end| end.checked_next_multiple_of(page_size()));
    let length = (end.ok_or(INVALID_VALUE)? - first) as usize;
    // A reserved address may look like the host's own.
    ensure(first != 0 && mapping::reservation_around(address).is_none())?;
    // SAFETY: on Linux, MS_ASYNC only checks that the range is mapped.
    ensure(unsafe { libc::msync(first as *mut c_void, length, libc::MS_ASYNC) } == 0)
}
