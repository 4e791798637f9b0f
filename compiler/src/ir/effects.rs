//! What an operation does, besides giving its results.

use ptxe_intrinsics::Effect;
use ptxe_visa_snippets::Snippet;

use super::{FPRoundingMode, Op, Space};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u16 {
        /// Its results may differ for equal operands, or it is costly to run in vain.
        const OPAQUE = 1;
        /// It reads what other threads may be writing at that moment.
        const POLLS = 1 << 1;
        /// It may write global memory.
        const WRITES = 1 << 2;
        /// It writes shared or local memory, or orders accesses.
        const MUST_STAY = 1 << 3;
        const USES_WARP = 1 << 4;
        const WAITS_FOR_LANES = 1 << 5;
        const WAITS_FOR_BLOCK = 1 << 6;
        /// It waits in a way that only the scheduler can serve.
        const NEEDS_ROUNDS = 1 << 7;
        const SETS_FLOAT_MODE = 1 << 8;
        /// It takes subnormal operands and results for zeros.
        const FLUSHES = 1 << 9;
        /// Its results are the same in all lanes.
        const UNIFORM = 1 << 10;
        /// Other lanes may run it too, with the same operands, and then share its work.
        const RECRUITS = 1 << 11;
    }
}

impl Effects {
    pub const WAITS: Self = Self::WAITS_FOR_LANES.union(Self::WAITS_FOR_BLOCK);
    pub const MEMORY: Self = Self::POLLS.union(Self::WRITES).union(Self::MUST_STAY);
    /// What is presumed of a builtin whose row declares nothing.
    pub const UNDECLARED: Self =
        Self::OPAQUE.union(Self::POLLS).union(Self::WRITES).union(Self::SETS_FLOAT_MODE);

    pub fn declared(effects: &[Effect]) -> Self {
        let each = effects.iter().map(|effect| match effect {
            Effect::Reads => Self::POLLS,
            Effect::Writes => Self::WRITES,
            Effect::UsesWarp => Self::USES_WARP,
            Effect::WaitsForLanes(_) | Effect::WaitsForWarp => {
                Self::USES_WARP | Self::WAITS_FOR_LANES
            }
            Effect::WaitsForBlock => Self::WAITS_FOR_BLOCK,
            Effect::Recruits => Self::RECRUITS | Self::USES_WARP | Self::MUST_STAY,
            Effect::SetsFloatMode => Self::SETS_FLOAT_MODE,
        });
        each.collect()
    }

    pub fn of_snippet(snippet: &Snippet) -> Self {
        Self::declared(&snippet.header.effects) | Self::OPAQUE
    }
}

impl Op {
    pub fn effects(&self) -> Effects {
        let is_global = |space| matches!(space, Space::Global | Space::Generic);
        let is_common = |space| is_global(space) || space == Space::Shared;
        let only_if = |holds: bool, effects| if holds { effects } else { Effects::empty() };
        let own = match self {
            // The kernel's facts count their waits, which the scheduler then has no part in.
            Self::Visa(snippet) => return Effects::of_snippet(snippet) - Effects::WAITS,
            Self::Builtin(_, effects) => return *effects - Effects::WAITS,
            Self::Deferred(deferred) => return deferred.effects,
            Self::Rounded(_, mode) => {
                return only_if(*mode != FPRoundingMode::RTE, Effects::SETS_FLOAT_MODE);
            }
            Self::Flush => return Effects::FLUSHES,
            _ if self.is_pure() => return Effects::empty(),
            Self::Load(access) if access.scope.is_some() => {
                only_if(is_common(access.space), Effects::POLLS) | Effects::MUST_STAY
            }
            Self::Store(access) => {
                only_if(is_global(access.space), Effects::WRITES) | Effects::MUST_STAY
            }
            Self::Atomic(_, access) => {
                only_if(is_common(access.space), Effects::POLLS)
                    | only_if(is_global(access.space), Effects::WRITES)
                    | Effects::MUST_STAY
            }
            Self::Call(_) | Self::Fence(..) | Self::Copy(_) | Self::CopyWords(_) => {
                Effects::MUST_STAY
            }
            Self::Shuffle | Self::Ballot | Self::SyncWarp | Self::Converge => {
                Effects::USES_WARP | Effects::WAITS_FOR_LANES
            }
            Self::ActiveMask | Self::Reduce(_) => Effects::USES_WARP,
            Self::Spirv(_) if self.crosses_lanes() => Effects::USES_WARP,
            Self::Barrier { .. } | Self::BlockSum => Effects::WAITS_FOR_BLOCK,
            Self::Arrive => Effects::USES_WARP | Effects::NEEDS_ROUNDS,
            Self::Yield | Self::ClusterArrive | Self::ClusterWait => Effects::NEEDS_ROUNDS,
            Self::Recruit(_) => Effects::USES_WARP | Effects::NEEDS_ROUNDS | Effects::MEMORY,
            _ => Effects::empty(),
        };
        own | Effects::OPAQUE
    }

    /// Whether it has any of these effects.
    pub fn does(&self, effects: Effects) -> bool {
        self.effects().intersects(effects)
    }
}
