//! What a route or a snippet says that it does, besides giving its results.

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Effect {
    /// It reads memory that other threads may write.
    Reads,
    Writes,
    /// Lanes exchange data, so the subgroup must be the warp.
    UsesWarp,
    /// It waits for the lanes of the mask in this operand, also for those at another place.
    WaitsForLanes(String),
    /// The same, for all lanes of the warp.
    WaitsForWarp,
    WaitsForBlock,
    /// One thread asks for it, and the lanes of its warp may all run it, with that thread's operands.
    Recruits,
    /// It changes the rounding or the subnormal mode, if only for a moment.
    SetsFloatMode,
}
