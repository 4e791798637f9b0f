//! The one address space of all contexts: what lies at each address.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::c_char;
use std::sync::Weak;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use parking_lot::RwLock;
use ptxe_runtime::{Buffer, Export, MemoryKind};

use crate::handles::Claim;
use crate::objects::advice::AdviceMap;
use crate::objects::pool::Loan;
use crate::objects::published::Page;
use crate::objects::virtual_memory::Mapping;
use crate::prelude::*;

static ALLOCATIONS: RwLock<BTreeMap<u64, Known>> = RwLock::new(BTreeMap::new());

struct Known {
    end: u64,
    allocation: Weak<Allocation>,
    claim: Claim,
}

/// What an owner holds: an allocation, and the validity of its addresses.
struct Listed(Arc<Allocation>, Handle);

impl Drop for Listed {
    fn drop(&mut self) {
        if let Entry::Occupied(known) = ALLOCATIONS.write().entry(self.0.address)
            && known.get().claim.ticket == self.1
        {
            known.remove();
        }
    }
}

/// Where an allocation was made. Memory that the process owns has a null context.
#[derive(Clone, Copy)]
pub struct Site {
    pub device: CUdevice,
    pub context: Handle,
}

pub struct Allocation {
    pub id: Handle,
    pub address: u64,
    pub length: usize,
    pub kind: MemoryKind,
    pub origin: Origin,
    pub site: Site,
    /// A context whose device reaches it.
    pub core: ptxe_runtime::Context,
    /// Those that it holds by itself. Registered memory has none if the driver could not map it.
    pub buffers: Vec<Buffer>,
    /// `CU_POINTER_ATTRIBUTE_SYNC_MEMOPS`.
    pub is_synchronous: AtomicBool,
    pub advice: Mutex<AdviceMap>,
    /// The page that tells other processes how to open it, and what keeps that true.
    pub export: Mutex<Option<(Page, Export)>>,
}

/// The call that made an allocation, which says what frees it.
pub enum Origin {
    Device,
    Managed,
    Pool(Loan),
    /// A graph's allocation node.
    Node,
    Mapped(Mapping),
    Pinned {
        flags: u32,
    },
    Registered {
        flags: u32,
    },
    /// Another process's, with the handle and the count of the calls that have opened it.
    Opened([c_char; 64], AtomicUsize),
    Module,
    Array,
}

impl Site {
    pub fn of_process(device: CUdevice) -> Self {
        Self { device, context: Handle::NULL }
    }
}

impl Allocation {
    pub fn new(site: Site, buffer: Buffer, origin: Origin) -> Self {
        let (address, length, kind) = (buffer.address(), buffer.len(), buffer.kind());
        let bare = Self::over(site, buffer.context(), address, length, kind, origin);
        Self { buffers: vec![buffer], ..bare }
    }

    /// For memory that something else holds.
    pub fn over(
        site: Site,
        core: &ptxe_runtime::Context,
        address: u64,
        length: usize,
        kind: MemoryKind,
        origin: Origin,
    ) -> Self {
        let (id, core) = (Handle::fresh(), core.clone());
        let (buffers, is_synchronous, advice, export) = Default::default();
        Self {
            id,
            address,
            length,
            kind,
            origin,
            site,
            core,
            buffers,
            is_synchronous,
            advice,
            export,
        }
    }

    /// Makes its addresses known for as long as `owner` holds it.
    pub fn register(self, owner: &Owner) -> Arc<Self> {
        let (this, claim) = (Arc::new(self), owner.claim());
        let (ticket, end) = (claim.ticket, this.end());
        let mut all = ALLOCATIONS.write();
        // A driver that was loaded afresh after a fault reuses the addresses of the lost contexts.
        let overlapping = all.range(..end).rev().take_while(|(_, other)| this.address < other.end);
        let lost: Vec<u64> = overlapping.map(|(start, _)| *start).collect();
        let lost: Vec<_> = lost.iter().filter_map(|start| all.remove(start)).collect();
        all.insert(this.address, Known { end, allocation: Arc::downgrade(&this), claim });
        drop(all);
        owner.keep(ticket, Listed(this.clone(), ticket));
        lost.iter().for_each(|known| known.claim.release());
        this
    }

    /// Whether kernels reach it.
    pub fn is_mapped(&self) -> bool {
        !(matches!(self.origin, Origin::Registered { .. }) && self.buffers.is_empty())
    }

    /// Whether the kernels, copies and fills of a device reach it.
    pub fn is_open_to(&self, device: CUdevice) -> bool {
        self.kind != MemoryKind::Device || self.site.device == device
    }

    pub fn end(&self) -> u64 {
        self.address + self.length as u64
    }

    pub fn mapping(&self) -> Result<&Mapping> {
        if let Origin::Mapped(mapping) = &self.origin { Ok(mapping) } else { Err(INVALID_VALUE) }
    }

    /// Whether `length` bytes from `address`, which lies in this allocation, can be used as one
    /// range with this access. Only a mapping runs on into its neighbour.
    pub fn holds(&self, address: u64, length: usize, access: CUmemAccess_flags) -> bool {
        let allows = |one: &Arc<Self>| one.mapping().is_ok_and(|it| it.access() & access == access);
        match self.origin {
            Origin::Mapped(_) => {
                mappings_over(address, length.max(1)).is_ok_and(|all| all.iter().all(allows))
            }
            _ => length as u64 <= self.end() - address,
        }
    }
}

/// Takes the allocation that starts at `address` from its owner. Its memory lasts until its
/// context's work is done.
pub fn unregister(address: u64, may_free: impl Fn(&Origin) -> bool) -> Result<Arc<Allocation>> {
    let allocation = starting_at(address)?;
    ensure(may_free(&allocation.origin))?;
    let known = ALLOCATIONS.write().remove(&address).ok_or(INVALID_VALUE)?;
    known.claim.release();
    Ok(allocation)
}

pub fn starting_at(address: u64) -> Result<Arc<Allocation>> {
    find(address).filter(|one| one.address == address).ok_or(INVALID_VALUE)
}

/// The allocation in which `address` lies.
pub fn find(address: u64) -> Option<Arc<Allocation>> {
    overlapping(address, 1)
}

pub fn overlapping(address: u64, length: usize) -> Option<Arc<Allocation>> {
    let all = ALLOCATIONS.read();
    let (_, last) = all.range(..address.saturating_add(length as u64)).next_back()?;
    (address < last.end).then(|| last.allocation.upgrade())?
}

/// The allocation that holds a whole range.
pub fn holding(address: u64, length: usize, access: CUmemAccess_flags) -> Result<Arc<Allocation>> {
    find(address).filter(|one| one.holds(address, length, access)).ok_or(INVALID_VALUE)
}

/// The mappings that cover a range with no gap.
pub fn mappings_over(address: u64, length: usize) -> Result<Vec<Arc<Allocation>>> {
    let end = address.checked_add(length as u64).ok_or(INVALID_VALUE)?;
    let (mut mappings, mut next) = (Vec::new(), address);
    while next < end {
        let allocation = find(next).ok_or(INVALID_VALUE)?;
        allocation.mapping()?;
        next = allocation.end();
        mappings.push(allocation);
    }
    Ok(mappings)
}
