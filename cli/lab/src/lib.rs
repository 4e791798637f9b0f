//! Experiments on native compilers: verifying the catalogue, reducing a failure, and making
//! random kernels. It knows nothing of ptxe's compiler, and takes SPIR-V from its caller.

pub mod catalogue;
pub mod child;
pub mod directive;
pub mod level_zero;
mod markdown;
pub mod page;
pub mod program;
pub mod random;
pub mod reduce;
pub mod site;
pub mod verify;
pub mod witness;

use rayon::prelude::*;

/// Maps `items` on all cores, and keeps their order.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    // One at a time, since their costs differ widely.
    items.par_iter().with_max_len(1).map(&work).collect()
}
