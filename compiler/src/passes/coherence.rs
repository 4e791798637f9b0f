//! Makes volatile and relaxed accesses, and the system's fences, reach past a GPU's caches.
//!
//! IGC caches a volatile access like any other, and an atomic is no way out, since a card may have
//! none on host memory. So such an access is emitted as uncached, or else gets a fence here.
//! Assumes that spaces are resolved, and that spin loops have been found.

use ptxe_intrinsics::{Feature, Groups};
use ptxe_workarounds::Bug;

use crate::Config;
use crate::diagnostic::Fault;
use crate::ir::{Access, Function, Op, Ordering, Rewrite, Scope, Space, Type, Value};
use crate::translate::Router;

pub fn bypass_caches(router: &mut Router, function: &mut Function) -> Result<(), Fault> {
    let config = router.unit.config;
    if config.has(Feature::CoherentCaches) {
        return Ok(());
    }
    let is_affected = |function: &Function, value: Value| match function[value].op {
        Op::Load(access) | Op::Store(access) => needs_fence(config, access),
        Op::Fence(_, scope) => scope == Scope::System,
        _ => false,
    };
    let mut outcome = Ok(());
    function.rewrite_where(is_affected, |function, value| {
        let (ordering, scope, rewrite) = match function[value].op {
            Op::Fence(ordering, scope) => (ordering, scope, Rewrite::Remove),
            Op::Load(Access { scope: Some(scope), .. }) => {
                (Ordering::Acquire, scope, Rewrite::Keep)
            }
            Op::Store(access @ Access { scope: Some(scope), .. }) => {
                function.push(Op::Store(access), Type::Void, &function[value].args.clone());
                (Ordering::Release, scope, Rewrite::Remove)
            }
            _ => return Rewrite::Keep,
        };
        function.push(Op::Fence(ordering, scope), Type::Void, &[]);
        if scope == Scope::System && outcome.is_ok() {
            outcome = reach_host(router, function, ordering);
        }
        rewrite
    });
    outcome
}

fn needs_fence(config: &Config, access: Access) -> bool {
    access.is_seen_by_other_blocks()
        && (!config.has(Feature::Lsc)
            || config.has_bug(Bug::UncachedAccessIgnored)
            || access.space == Space::Generic && config.has_bug(Bug::UncachedGenericAccessCached))
}

/// IGC takes SPIR-V's widest scope for the GPU, so the table has the rest of the way.
fn reach_host(
    router: &mut Router,
    function: &mut Function,
    ordering: Ordering,
) -> Result<(), Fault> {
    let directions = [Ordering::Acquire, Ordering::Release]
        .map(|other| function.constant(Type::Bool, (ordering != other).into()));
    router.call_routine(function, "reach_host", &Groups::default(), &directions).map(drop)
}
