//! The passes. Each file opens with what its pass assumes and what it leaves true.

mod calls;
mod coherence;
mod contraction;
mod local_layout;
mod parameters;
mod patterns;
mod pointers;
mod rebase;
mod reducible;
mod remedies;
mod scheduler;
mod sharing;
mod simplify;
mod slots;
mod spaces;
mod ssa;
mod subnormals;
mod subroutines;

pub use calls::inline_calls;
pub use coherence::bypass_caches;
pub use contraction::fuse_multiply_adds;
pub use parameters::{lower_parameters, passes_parameters_directly};
pub use patterns::route_fragile_patterns;
pub use pointers::{Footprint, recover_pointers, takes_shared_address};
pub use reducible::make_reducible;
pub use remedies::apply_remedies;
pub use scheduler::{narrow_barrier_fences, schedule_waits};
use sharing::share_variables;
pub use simplify::simplify;
pub use spaces::resolve_spaces;
pub use ssa::build_ssa;
pub use subnormals::{Subnormals, lower_flushes};
