//! What is known of a whole kernel. It is found once, before any route depends on it.

use ptxe_intrinsics::KernelFeature;

use crate::ir::Location;

/// Why a fact holds, such as "the barrier" at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause {
    pub what: &'static str,
    pub location: Location,
    /// What is special about it, as a clause that follows its line.
    pub detail: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelFacts {
    /// Its threads wait for each other in ways that need the scheduler.
    pub in_rounds: Option<Cause>,
    /// Only some threads may reach a barrier, and nothing else calls for rounds.
    pub partial_barrier: Option<Cause>,
    /// A thread may spin until another has written something.
    pub spins: Option<Cause>,
    /// It can tell which threads form a warp, so its subgroups must be warps.
    pub observes_warp: Option<Cause>,
    /// One barrier is used both with and without a thread count.
    pub mixes_barriers: Option<Cause>,
    /// Some f32 arithmetic flushes subnormals, and the kernel cannot be built to flush throughout.
    pub mixes_subnormals: Option<Cause>,
    /// Its jumps no longer show where lanes rejoin: it had irreducible flow, or has subroutines.
    pub is_tangled: bool,
}

impl KernelFacts {
    /// Those of a kernel of which every fact holds.
    pub const ALL: Self = {
        let cause = Some(Cause { what: "", location: Location(0), detail: "" });
        Self {
            in_rounds: cause,
            partial_barrier: cause,
            spins: cause,
            observes_warp: cause,
            mixes_barriers: cause,
            mixes_subnormals: cause,
            is_tangled: true,
        }
    };

    pub fn has(&self, feature: KernelFeature) -> bool {
        match feature {
            KernelFeature::ConvergedWarps => self.in_rounds.is_none(),
            KernelFeature::MixedSubnormals => self.mixes_subnormals.is_some(),
            KernelFeature::MixedBarriers => self.mixes_barriers.is_some(),
        }
    }
}
