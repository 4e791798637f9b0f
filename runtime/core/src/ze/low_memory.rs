//! Device memory whose addresses a client can hold as signed numbers.
//!
//! Intel's driver gives device allocations the upper half of the address space. Recent ones make a
//! reservation among the process's own addresses, so memory is mapped there instead.

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use super::{Context, Mapping, Memory, Physical, Reservation};
use crate::MemoryKind;
use crate::error::{Result, error};

/// Small allocations are slots of a power of two, in slabs of this size.
const SLAB_BYTES: usize = 2 << 20;
const LEAST_SLOT_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct LowMemory {
    is_offered: OnceLock<bool>,
    /// For each power of two, the slabs that may have a slot to spare.
    open: Mutex<[Vec<Weak<Slab>>; SLAB_BYTES.ilog2() as usize]>,
}

/// It goes with the last of its slots.
struct Slab {
    mapping: Mapping,
    /// Changes under the lock of the list of open slabs.
    spare: Mutex<Vec<u64>>,
}

pub(super) struct Slot {
    context: Arc<Context>,
    slab: Arc<Slab>,
    /// `None` if it is all of its slab.
    class: Option<usize>,
    pub address: u64,
}

impl Context {
    /// Whether the driver can map device memory to low addresses.
    pub(super) fn offers_low_memory(self: &Arc<Self>) -> bool {
        let is_low = |slab: Arc<Slab>| slab.mapping.range().start.cast_signed() > 0;
        *self.low.is_offered.get_or_init(|| {
            // A driver without residency crashes when it maps.
            let trial = Memory::new(self, MemoryKind::Host, 4, 4);
            matches!(trial.and_then(|memory| memory.ask_for_residency()), Ok(true))
                && Slab::new(self, SLAB_BYTES, 1).is_ok_and(is_low)
        })
    }
}

impl Slab {
    fn new(context: &Arc<Context>, size: usize, align: usize) -> Result<Arc<Self>> {
        let align = align.max(SLAB_BYTES);
        let size = size.checked_next_multiple_of(SLAB_BYTES);
        let sizes = size.and_then(|size| Some((size, size.checked_add(align)?)));
        let (size, room) = sizes.ok_or_else(|| error!(OutOfMemory, "no addresses are left"))?;
        let physical = Arc::new(Physical::new(context, size)?);
        let reservation = Arc::new(Reservation::new(context, room)?);
        let address = reservation.address.next_multiple_of(align as u64);
        let mapping = Mapping::new(&reservation, address, &physical)?;
        Ok(Arc::new(Self { mapping, spare: Mutex::default() }))
    }
}

impl Slot {
    pub fn new(context: &Arc<Context>, size: usize, align: usize) -> Result<Self> {
        let slot = |slab, class, address| Self { context: context.clone(), slab, class, address };
        if size.max(align) > SLAB_BYTES / 2 {
            let slab = Slab::new(context, size, align)?;
            let address = slab.mapping.range().start;
            return Ok(slot(slab, None, address));
        }
        let bytes = size.max(align).max(LEAST_SLOT_BYTES).next_power_of_two();
        let class = bytes.ilog2() as usize;
        let open = &mut context.low.open.lock()[class];
        loop {
            let slab = match open.pop() {
                Some(slab) => slab.upgrade(),
                None => {
                    let slab = Slab::new(context, SLAB_BYTES, 1)?;
                    slab.spare.lock().extend(slab.mapping.range().step_by(bytes));
                    slab.spare.lock().reverse();
                    Some(slab)
                }
            };
            let Some(slab) = slab else { continue };
            let mut spare = slab.spare.lock();
            let Some(address) = spare.pop() else { continue };
            open.extend((!spare.is_empty()).then(|| Arc::downgrade(&slab)));
            drop(spare);
            return Ok(slot(slab, Some(class), address));
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Some(class) = self.class else { return };
        let (mut open, mut spare) = (self.context.low.open.lock(), self.slab.spare.lock());
        open[class].extend(spare.is_empty().then(|| Arc::downgrade(&self.slab)));
        spare.push(self.address);
    }
}
