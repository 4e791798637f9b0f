//! From PTX statements to IR: checks operands, makes implicit conversions explicit, and routes each
//! instruction through the table.
//!
//! Leaves a function in SSA form with its routines inlined. Calls of the user's functions remain.

mod address;
mod body;
mod branches;
mod builders;
mod cache;
mod calls;
mod deferred;
mod externs;
mod frames;
mod instance;
mod lowering;
mod obstacles;
mod operands;
mod outlined;
mod reasons;
mod route;
mod router;
mod routines;
mod scope;
mod trees;
mod values;
mod wrappers;

pub use cache::RouteCache;
pub use lowering::Lowering;
pub use router::{RouteLog, Router};
pub use trees::{PatternsByRoot, Replacement};
