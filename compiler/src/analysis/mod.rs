//! Facts about a function that passes need. Nothing here changes it, and nothing recurses.

mod divergence;
mod dominators;
mod gathers;
mod graph;
mod loops;
mod pairing;
mod waits;

pub use divergence::{Divergence, Group};
pub use dominators::Dominators;
pub use gathers::mostly_gathers;
pub use graph::{cycles_in, predecessors, reachable_from, reverse_postorder, strong_components};
pub use loops::{Loop, is_reducible, loop_nested_beyond, natural_loops};
pub use pairing::has_split_warp_operation;
pub use waits::{is_spin_loop, may_poll, warp_operations_after_yield};
