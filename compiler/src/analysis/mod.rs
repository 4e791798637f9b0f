//! Facts about a function that passes need. Nothing here changes it, and nothing recurses.

mod divergence;
mod dominators;
mod graph;
mod loops;
mod streaming;
mod waits;

pub use divergence::{Divergence, Group};
pub use dominators::Dominators;
pub use graph::{predecessors, reachable_from, reverse_postorder, strong_components};
pub use loops::{Loop, is_reducible, natural_loops};
pub use streaming::streams_vectors;
pub use waits::{has_split_warp_operation, is_spin_loop, warp_operations_after_yield};
