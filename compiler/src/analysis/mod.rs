//! Facts about a function that passes need. Nothing here changes it, and nothing recurses.

mod divergence;
mod dominators;
mod gathers;
mod graph;
mod kernel;
mod loops;
mod pairing;
mod pressure;
mod users;
mod waits;

pub use divergence::{Divergence, Group, converges};
pub use dominators::Dominators;
pub use gathers::mostly_gathers;
pub use graph::{
    Neighbours, cycles_in, most_edges_into_a_block, predecessors, reachable_from,
    reverse_postorder, strong_components,
};
pub use kernel::{analyse, warp_observer};
pub use loops::{Loop, is_reducible, loop_nested_beyond, natural_loops};
use pairing::split_warp_operation;
pub use pressure::needs_more_words_than;
pub use users::Users;
use waits::lanes_may_wait_at;
pub use waits::{SpinLoops, may_poll, waiting_warp_operations};
