//! Memory pools, which lend in the order of streams. The process owns them and their memory.

use std::collections::BTreeMap;

use ptxe_runtime::MemoryKind;

use crate::objects::device::{self, Device};
use crate::objects::sequence::{Free, Sequence};
use crate::objects::spare::{Piece, Spare};
use crate::prelude::*;

/// CUDA's for every allocation.
const ALIGNMENT: usize = 256;

pub static POOLS: Index<Pool> = Index::new(CUDA_ERROR_INVALID_VALUE);

/// The pools that each place has been given at its first use.
static STANDING: Mutex<BTreeMap<Place, Standing>> = Mutex::new(BTreeMap::new());

pub struct Pool {
    pub handle: Handle,
    pub place: Place,
    /// 0 for no limit.
    pub max_bytes: u64,
    pub state: Mutex<State>,
}

/// A kind of memory and its location, as a program names them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub allocation_type: CUmemAllocationType,
    pub location_type: CUmemLocationType,
    /// A device's ordinal, or else 0.
    pub id: i32,
}

pub struct Standing {
    pub default: Arc<Pool>,
    pub current: Arc<Pool>,
}

impl Place {
    pub fn new(location: CUmemLocation, allocation_type: CUmemAllocationType) -> Result<Self> {
        let is_managed = allocation_type == CU_MEM_ALLOCATION_TYPE_MANAGED;
        ensure(!is_managed || location.type_ != CU_MEM_LOCATION_TYPE_DEVICE_LOCALITY_DOMAIN)?;
        let location = device::without_domain(location)?;
        let location_type = location.type_;
        let id = match (allocation_type, location_type) {
            (CU_MEM_ALLOCATION_TYPE_MANAGED, CU_MEM_LOCATION_TYPE_NONE) => 0,
            (CU_MEM_ALLOCATION_TYPE_PINNED | CU_MEM_ALLOCATION_TYPE_MANAGED, 1..) => {
                match location_type {
                    // SAFETY: a plain number.
                    CU_MEM_LOCATION_TYPE_DEVICE => {
                        device::get(unsafe { location.variant.id })?.ordinal
                    }
                    CU_MEM_LOCATION_TYPE_HOST => 0,
                    CU_MEM_LOCATION_TYPE_HOST_NUMA => return refuse("a pool on a NUMA node"),
                    _ => return Err(INVALID_VALUE),
                }
            }
            _ => return Err(INVALID_VALUE),
        };
        Ok(Self { allocation_type, location_type, id })
    }

    pub fn of_device(device: CUdevice) -> Result<Self> {
        Ok(Self {
            allocation_type: CU_MEM_ALLOCATION_TYPE_PINNED,
            location_type: CU_MEM_LOCATION_TYPE_DEVICE,
            id: device::get(device)?.ordinal,
        })
    }

    pub fn kind(self) -> MemoryKind {
        match (self.allocation_type, self.location_type) {
            (CU_MEM_ALLOCATION_TYPE_MANAGED, _) => MemoryKind::Shared,
            (_, CU_MEM_LOCATION_TYPE_DEVICE) => MemoryKind::Device,
            _ => MemoryKind::Host,
        }
    }

    /// The device whose home holds such memory. `user` is that of the caller's context, if any.
    pub fn device(self, user: Option<CUdevice>) -> Result<&'static Device> {
        match self.kind() {
            MemoryKind::Device => device::get(self.id),
            _ => device::get(user.unwrap_or(0)),
        }
    }

    pub fn properties(self) -> CUmemPoolProps {
        let Self { allocation_type: allocType, location_type: type_, id } = self;
        let location = CUmemLocation { type_, variant: CUmemLocation_v1_variant { id } };
        CUmemPoolProps { allocType, location, ..Default::default() }
    }

    pub fn with_pools<T>(self, act: impl FnOnce(&mut Standing) -> T) -> T {
        act(STANDING.lock().entry(self).or_insert_with(|| {
            let default = Pool::register(self, 0);
            Standing { current: default.clone(), default }
        }))
    }

    pub fn current_pool(self) -> Arc<Pool> {
        self.with_pools(|pools| pools.current.clone())
    }

    pub fn choose(self, pool: Handle) -> Result {
        let pool = POOLS.get(pool)?;
        ensure(pool.place == self)?;
        self.with_pools(|pools| pools.current = pool);
        Ok(())
    }
}

#[derive(Default)]
pub struct State {
    pub used: u64,
    pub used_high: u64,
    pub reserved_high: u64,
    pub release_threshold: u64,
    /// The three `REUSE` attributes: after an event, after the device is seen to be done, and after
    /// a wait that the pool adds.
    pub reuse: [i32; 3],
    spare: Spare,
    /// Where its memory comes from.
    home: Option<ptxe_runtime::Context>,
}

/// A piece that a program has from a pool.
pub struct Loan {
    pub pool: Arc<Pool>,
    pub address: u64,
    pub home: ptxe_runtime::Context,
    bytes: usize,
    piece: Mutex<Option<Piece>>,
}

/// A piece on its way back, where it arrives when this is dropped.
pub struct Returning(Arc<Pool>, Option<Piece>);

impl Loan {
    /// Ends the loan. The device may use the piece up to `free`, or else while the result lives.
    pub fn end(&self, free: Option<Free>) -> Returning {
        let piece = self.piece.lock().take().map(|piece| Piece { free, ..piece });
        if piece.is_some() {
            self.pool.state.lock().used -= self.bytes as u64;
        }
        Returning(self.pool.clone(), piece)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.end(None);
    }
}

impl Drop for Returning {
    fn drop(&mut self) {
        let Some(piece) = self.1.take() else { return };
        let mut state = self.0.state.lock();
        if state.home.as_ref() == Some(piece.chunk.context()) {
            state.spare.add(piece);
        }
    }
}

impl State {
    pub fn reserved(&self) -> u64 {
        self.used + self.spare.bytes
    }

    /// Gives back what the device is done with, while more than `kept` bytes are reserved.
    pub fn trim(&mut self, kept: u64) {
        if self.spare.bytes > 0 && self.reserved() > kept {
            self.spare.settle();
            self.spare.release(kept.saturating_sub(self.used));
        }
    }

    fn find_spare(&mut self, length: usize, sequence: &Sequence) -> Option<Piece> {
        let [follows_events, is_opportunistic, _] = self.reuse.map(|flag| flag != 0);
        let passed = |other| match follows_events || other == sequence.id() {
            true => sequence.frees_before(other),
            false => 0,
        };
        self.spare.take(length, passed).or_else(|| {
            is_opportunistic.then(|| self.spare.settle())?;
            self.spare.take(length, passed)
        })
    }
}

impl Pool {
    pub fn register(place: Place, max_bytes: u64) -> Arc<Self> {
        let state = Mutex::new(State { reuse: [1; 3], ..State::default() });
        POOLS.add(&PROCESS, |handle| Self { handle, place, max_bytes, state })
    }

    pub fn check_limit(&self, bytes: usize) -> Result {
        let used = self.state.lock().used.saturating_add(bytes as u64);
        if self.max_bytes > 0 && used > self.max_bytes {
            fail(CUDA_ERROR_OUT_OF_MEMORY)
        } else {
            Ok(())
        }
    }

    /// Lends memory for the later work of `sequence`, which runs on `device`. Never waits.
    pub fn lend(
        self: &Arc<Self>,
        device: &Device,
        sequence: &Sequence,
        bytes: usize,
    ) -> Result<Loan> {
        let length =
            bytes.checked_next_multiple_of(ALIGNMENT).ok_or(Error(CUDA_ERROR_OUT_OF_MEMORY))?;
        let mut state = self.state.lock();
        let home = match state.home.clone().filter(|home| home.status().is_ok()) {
            Some(home) => home,
            None => {
                state.spare = Spare::default();
                state.home.insert(device.home()?).clone()
            }
        };
        let piece = match state.find_spare(length, sequence) {
            Some(piece) => piece,
            None => self.grow(&mut state, &home, sequence, length)?,
        };
        state.used += bytes as u64;
        state.used_high = state.used_high.max(state.used);
        state.reserved_high = state.reserved_high.max(state.reserved());
        let (address, piece) = (piece.address, Mutex::new(Some(Piece { free: None, ..piece })));
        Ok(Loan { pool: self.clone(), address, home, bytes, piece })
    }

    fn grow(
        &self,
        state: &mut State,
        home: &ptxe_runtime::Context,
        sequence: &Sequence,
        length: usize,
    ) -> Result<Piece> {
        state.trim(state.release_threshold);
        // A stream that has outgrown what it freed gets room to go on, so that rising sizes do not
        // add up while the host is ahead.
        let ample = length.saturating_mul(2);
        let is_outgrown = state.spare.has_any_of(sequence.id()) && self.max_bytes == 0;
        let allocate = |length| home.allocate(self.place.kind(), length);
        let chunk = is_outgrown.then(|| allocate(ample).ok()).flatten().map(Ok);
        match chunk.unwrap_or_else(|| allocate(length)) {
            Ok(chunk) => {
                state.spare.add(Piece::whole(chunk));
                state.spare.take(length, |_| 0).ok_or(Error(CUDA_ERROR_UNKNOWN))
            }
            Err(error) => {
                let may_wait = state.reuse[2] != 0;
                let piece = may_wait.then(|| state.spare.take(length, |_| u64::MAX)).flatten();
                let piece = piece.ok_or(error)?;
                piece.free.iter().try_for_each(|free| sequence.core.wait(&free.event))?;
                Ok(piece)
            }
        }
    }
}

/// As in CUDA, a wait makes each pool give back what it has above its threshold.
pub fn release_spare() {
    for pool in POOLS.all() {
        let mut state = pool.state.lock();
        let kept = state.release_threshold;
        state.trim(kept);
    }
}

/// Gives back all that is spare, perhaps after waiting for the device to be done with it.
pub fn release_all_spare(may_wait: bool) {
    for pool in POOLS.all() {
        let pending: Vec<_> = pool.state.lock().spare.pending().cloned().collect();
        pending.iter().filter(|_| may_wait).for_each(|free| _ = free.event.synchronize());
        pool.state.lock().trim(0);
    }
}
