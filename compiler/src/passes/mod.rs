//! The passes. Each file opens with what its pass assumes and what it leaves true.

mod addresses;
mod barrier_fences;
mod calls;
mod coherence;
pub mod constants;
mod contraction;
mod deferred;
mod host_atomics;
mod local_layout;
pub mod parameters;
mod parking;
mod patterns;
mod pointers;
mod rebase;
mod reducible;
mod remedies;
mod scheduler;
mod sharing;
pub mod slots;
pub mod spaces;
mod subnormals;
mod subroutines;
mod terms;
mod trees;
mod underflow;
mod windows;

pub use addresses::resolve_addresses;
pub use barrier_fences::narrow_barrier_fences;
pub use calls::inline_calls;
pub use coherence::bypass_caches;
pub use contraction::fuse_multiply_adds;
pub use deferred::route_deferred;
pub use host_atomics::lock_host_atomics;
pub use parameters::passes_parameters_directly;
pub use patterns::route_fragile_patterns;
pub use pointers::{Footprint, recover_pointers};
use reducible::make_reducible;
pub use reducible::make_reducible_for;
pub use remedies::apply_remedies;
pub use scheduler::schedule_waits;
use sharing::share_variables;
pub use subnormals::{lower_flushes, mixed_subnormals};
pub use trees::route_trees;
pub use windows::takes_shared_address;

use crate::ssa::{self, build_ssa, simplify};
