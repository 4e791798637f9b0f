//! The memory of graphs' allocation nodes.
//!
//! A node's address is fixed when it is added, but no graph holds pages while it is idle: a large
//! block only reserves addresses, and a launch maps pages there, which a later launch of another
//! graph may take back.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Weak;

use ptxe_runtime::virtual_memory::{Pages, Reservation};
use ptxe_runtime::{Buffer, MemoryKind};

use crate::objects::allocation::{self, Allocation, Origin, Site};
use crate::objects::device::Device;
use crate::objects::pool::{self, Place};
use crate::objects::sequence::{Point, Sequence};
use crate::prelude::*;

/// Idle graphs keep this much, so that small ones can take turns without mapping anything.
const IDLE_BYTES: usize = 128 << 20;
/// Nodes share a block if their sizes lie within this factor of each other.
const SPREAD: usize = 4;

/// By address.
static BLOCKS: Mutex<BTreeMap<u64, Weak<Block>>> = Mutex::new(BTreeMap::new());
/// The blocks that have pages mapped, by their ids.
static MAPPED: Mutex<BTreeMap<Handle, Weak<Block>>> = Mutex::new(BTreeMap::new());
/// The memory of blocks that are gone, each with an event that the device must pass first.
static ORPHANS: Mutex<Vec<(ptxe_runtime::Event, Arc<Vec<Part>>)>> = Mutex::new(Vec::new());
static ACCOUNTS: Mutex<BTreeMap<CUdevice, Account>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, Default)]
pub struct Account {
    pub bytes: u64,
    pub used_high: u64,
    pub reserved_high: u64,
}

pub fn with_account<T>(device: CUdevice, act: impl FnOnce(&mut Account) -> T) -> T {
    act(ACCOUNTS.lock().entry(device).or_default())
}

/// One address, for the nodes of a graph whose allocations never live at the same time.
pub struct Block {
    id: Handle,
    pub address: u64,
    pub place: Place,
    device: CUdevice,
    home: ptxe_runtime::Context,
    /// `None` for a block that is smaller than a page, or on the host. It has its memory for good.
    reservation: Option<Reservation>,
    state: Mutex<State>,
    /// Of its entry among the allocations.
    owner: Owner,
}

#[derive(Default)]
struct State {
    /// That of its largest node.
    length: usize,
    /// From its address on, with no gap.
    parts: Vec<Part>,
    /// Those that have begun, and may not have ended.
    uses: VecDeque<Arc<Use>>,
    last_end: Option<Point>,
    /// The program has the memory, and has not freed it since.
    allocated: Option<Lease>,
}

struct Part {
    buffer: Buffer,
    _pages: Option<Pages>,
    device: CUdevice,
}

/// Where a use of a block ends. That is final once no lease names it.
type Use = Mutex<Option<ptxe_runtime::Event>>;

/// Keeps a block's memory in place, from its beginning until the device passes its end.
#[derive(Clone)]
pub struct Lease {
    pub block: Arc<Block>,
    end: Arc<Use>,
}

impl Part {
    fn new(buffer: Buffer, pages: Option<Pages>, device: CUdevice) -> Self {
        with_account(device, |account| {
            account.bytes += buffer.len() as u64;
            account.used_high = account.used_high.max(account.bytes);
            account.reserved_high = account.reserved_high.max(account.bytes);
        });
        Self { buffer, _pages: pages, device }
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        with_account(self.device, |account| account.bytes -= self.buffer.len() as u64);
    }
}

impl State {
    fn present_bytes(&self) -> usize {
        self.parts.iter().map(|part| part.buffer.len()).sum()
    }

    /// Forgets the uses that have ended, and tells whether that is all of them.
    fn is_idle(&mut self) -> bool {
        let has_ended = |end: &Arc<Use>| {
            Arc::strong_count(end) == 1 && end.lock().as_ref().is_none_or(|end| end.is_past())
        };
        while self.uses.front().is_some_and(has_ended) {
            self.uses.pop_front();
        }
        self.uses.is_empty()
    }
}

impl Block {
    pub fn new(place: Place, device: &Device, length: usize) -> Result<Arc<Self>> {
        release_orphans();
        let (home, kind, mut state) = (device.home()?, place.kind(), State::default());
        let is_movable = kind == MemoryKind::Device && length >= home.page_granularity()?;
        let (address, reservation) = if is_movable {
            let most = device.properties().memory_bytes as usize;
            if length > most {
                return fail(CUDA_ERROR_OUT_OF_MEMORY);
            }
            let room = most.min(SPREAD * length).next_multiple_of(home.page_granularity()?);
            let reservation = Reservation::new(&home, room, 1)?;
            (reservation.address(), Some(reservation))
        } else {
            state.parts.push(Part::new(home.allocate(kind, length)?, None, device.ordinal));
            (state.parts[0].buffer.address(), None)
        };
        let (id, device, state, owner) =
            (Handle::fresh(), device.ordinal, Mutex::new(state), Owner::default());
        let block = Arc::new(Self { id, address, place, device, home, reservation, state, owner });
        BLOCKS.lock().insert(address, Arc::downgrade(&block));
        block.stretch(length);
        Ok(block)
    }

    /// The block in which `address` lies.
    pub fn at(address: u64) -> Option<Arc<Self>> {
        let found = allocation::find(address).filter(|it| matches!(it.origin, Origin::Node))?;
        BLOCKS.lock().get(&found.address)?.upgrade()
    }

    /// Whether its pages may differ from launch to launch.
    pub fn is_movable(&self) -> bool {
        self.reservation.is_some()
    }

    pub fn suits(&self, place: Place, length: usize) -> bool {
        let own = self.state.lock().length;
        let room = self.reservation.as_ref().map_or(own, Reservation::length);
        place == self.place && (own / SPREAD..=room).contains(&length)
    }

    /// Makes it long enough for a node that it [suits](Self::suits).
    pub fn stretch(&self, length: usize) {
        let mut state = self.state.lock();
        if length > state.length {
            state.length = length;
            let (site, kind) = (Site::of_process(self.device), self.place.kind());
            Allocation::over(site, &self.home, self.address, length, kind, Origin::Node)
                .register(&self.owner);
        }
    }

    pub fn is_allocated(&self) -> bool {
        self.state.lock().allocated.is_some()
    }

    /// For a launch in `sequence`, which is made to follow the block's earlier use. The flag says
    /// that the lease has begun; if not, [`begin_all`] must precede the launch's work.
    pub fn lease(self: &Arc<Self>, sequence: &Sequence) -> Result<(Lease, bool)> {
        let mut state = self.state.lock();
        let last_end = state.last_end.clone();
        let new = || Lease { block: self.clone(), end: Arc::default() };
        let lease = state.allocated.clone().unwrap_or_else(new);
        let has_begun = state.present_bytes() >= state.length;
        if has_begun {
            lease.note_beginning(&mut state);
        }
        drop(state);
        last_end.map_or(Ok(()), |end| sequence.wait(&end))?;
        Ok((lease, has_begun))
    }

    /// Takes the memory from the program, which must have it.
    pub fn free(&self) -> Result<Lease> {
        self.state.lock().allocated.take().ok_or(INVALID_VALUE)
    }

    fn map(self: &Arc<Self>) -> ptxe_runtime::Result<()> {
        let Some(reservation) = &self.reservation else { return Ok(()) };
        let mut state = self.state.lock();
        let present = state.present_bytes();
        let wanted = state.length.next_multiple_of(self.home.page_granularity()?);
        if wanted > present {
            let pages = Pages::new(&self.home, wanted - present)?;
            let buffer = reservation.map(self.address + present as u64, &pages)?;
            state.parts.push(Part::new(buffer, Some(pages), self.device));
            MAPPED.lock().insert(self.id, Arc::downgrade(self));
        }
        Ok(())
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.owner.release_all();
        MAPPED.lock().remove(&self.id);
        let mut blocks = BLOCKS.lock();
        if blocks.get(&self.address).is_some_and(|block| block.strong_count() == 0) {
            blocks.remove(&self.address);
        }
        drop(blocks);
        let state = self.state.get_mut();
        state.is_idle();
        let parts = Arc::new(std::mem::take(&mut state.parts));
        let ends = state.uses.iter().filter_map(|end| end.lock().take());
        ORPHANS.lock().extend(ends.map(|end| (end, parts.clone())));
    }
}

impl Lease {
    fn note_beginning(&self, state: &mut State) {
        state.is_idle();
        if !state.uses.back().is_some_and(|last| Arc::ptr_eq(last, &self.end)) {
            state.uses.push_back(self.end.clone());
        }
    }

    /// A launch has run the node, so the memory is the program's to free.
    pub fn hand_over(&self) {
        let _earlier = self.block.state.lock().allocated.replace(self.clone());
    }

    pub fn end_at(&self, point: &Point) {
        *self.end.lock() = Some(point.core.clone());
        self.block.state.lock().last_end = Some(point.clone());
    }
}

/// Gives the blocks their pages, in place of those of idle graphs.
pub fn begin_all(leases: &[Lease]) -> ptxe_runtime::Result<()> {
    leases.iter().for_each(|lease| lease.note_beginning(&mut lease.block.state.lock()));
    release_idle(leases.first().map(|lease| lease.block.device), IDLE_BYTES);
    let map_all = || leases.iter().try_for_each(|lease| lease.block.map());
    map_all().or_else(|_| {
        release_idle(None, 0);
        pool::release_all_spare(false);
        map_all()
    })
}

pub fn release_orphans() {
    let _done: Vec<_> = ORPHANS.lock().extract_if(.., |(end, _)| end.is_past()).collect();
}

/// Unmaps idle blocks, on one device or on all. The newest may keep `kept` bytes between them.
pub fn release_idle(device: Option<CUdevice>, mut kept: usize) {
    release_orphans();
    let mapped: Vec<_> = MAPPED.lock().values().rev().filter_map(Weak::upgrade).collect();
    for block in mapped.iter().filter(|block| device.is_none_or(|it| it == block.device)) {
        let mut state = block.state.lock();
        if !state.is_idle() {
            continue;
        }
        match kept.checked_sub(state.present_bytes()) {
            Some(left) => kept = left,
            None => {
                state.parts.clear();
                MAPPED.lock().remove(&block.id);
            }
        }
    }
}
