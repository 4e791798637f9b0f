//! Freeing without a wait, and finding room when memory has run out.

use crate::objects::allocation::{self, Origin};
use crate::objects::node_memory::{self, Block};
use crate::objects::pool;
use crate::objects::sequence::Sequence;
use crate::prelude::*;

/// Frees memory of any kind that `cuMemFreeAsync` takes, after the work that `sequence` has so far.
pub fn free(address: CUdeviceptr, sequence: &Sequence) -> Result {
    let found = allocation::starting_at(address)?;
    match &found.origin {
        Origin::Node => {
            let end = sequence.record(false)?;
            Block::at(address).ok_or(INVALID_VALUE)?.free()?.end_at(&end);
        }
        Origin::Pool(loan) => {
            let free = sequence.core.position().map(|_| sequence.free()).transpose()?;
            allocation::unregister(address, |_| true)?;
            loan.end(free);
        }
        Origin::Device | Origin::Managed => {
            sequence.core.context().retire(allocation::unregister(address, |_| true)?);
        }
        _ => return Err(INVALID_VALUE),
    }
    Ok(())
}

/// If `allocate` finds no memory, takes back what pools and graphs have to spare, and tries again.
/// Only if that fails too does it wait for the frees that the device has yet to reach.
pub fn with_room<T, E: Into<Error>>(allocate: impl Fn() -> std::result::Result<T, E>) -> Result<T> {
    let mut outcome = allocate().map_err(Into::into);
    for may_wait in [false, true] {
        if matches!(outcome, Err(Error(CUDA_ERROR_OUT_OF_MEMORY))) {
            pool::release_all_spare(may_wait);
            node_memory::release_idle(None, 0);
            outcome = allocate().map_err(Into::into);
        }
    }
    outcome
}

/// Gives back what the device is done with, as CUDA does whenever the host has waited.
pub fn after_wait() {
    pool::release_spare();
    node_memory::release_orphans();
}
