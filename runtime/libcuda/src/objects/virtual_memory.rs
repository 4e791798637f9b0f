//! Reserved addresses, and memory that has none until it is mapped. The process owns both.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::RwLock;
use ptxe_runtime::virtual_memory::{Pages, Reservation};

use crate::prelude::*;

/// By address.
pub static RESERVATIONS: RwLock<BTreeMap<u64, Reservation>> = RwLock::new(BTreeMap::new());
/// The memory whose handle has not been released.
pub static PHYSICAL: Index<Physical> = Index::new(CUDA_ERROR_INVALID_VALUE);

pub struct Physical {
    pub handle: Handle,
    pub device: CUdevice,
    pub properties: Plain<CUmemAllocationProp>,
    pub pages: Pages,
    pub references: Mutex<u64>,
}

/// What an allocation has that `cuMemMap` made.
pub struct Mapping {
    pub physical: Arc<Physical>,
    /// That of its own device. It binds copies and fills; kernels always have full access.
    access: AtomicU32,
}

impl Mapping {
    pub fn new(physical: Arc<Physical>) -> Self {
        Self { physical, access: AtomicU32::new(CU_MEM_ACCESS_FLAGS_PROT_NONE) }
    }

    pub fn access(&self) -> CUmemAccess_flags {
        self.access.load(Relaxed)
    }

    pub fn set_access(&self, access: CUmemAccess_flags) {
        self.access.store(access, Relaxed);
    }
}

/// The start and the length of the reservation in which `address` lies.
pub fn reservation_around(address: u64) -> Option<(u64, u64)> {
    let reservations = RESERVATIONS.read();
    let (&start, reservation) = reservations.range(..=address).next_back()?;
    let length = reservation.length() as u64;
    (address - start < length).then_some((start, length))
}
