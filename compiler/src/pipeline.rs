//! The passes, in their order.

use ptxe_intrinsics::Feature;
use ptxe_workarounds::Compiler;

use crate::analysis::analyse;
use crate::describe::{Finished, Modes, describe};
use crate::diagnostic::{Fault, Problem};
use crate::facts::{Cause, KernelFacts};
use crate::ir::{Function, Location, Op, Space};
use crate::limits::check_cluster;
use crate::passes::*;
use crate::ssa::simplify;
use crate::translate::Router;
use crate::unit::Unit;
use crate::{Config, Prefer};

/// `is_alone` says that no other kernel shares the module, and so its build flags.
pub fn lower(router: &mut Router, is_alone: bool) -> Result<Finished, Vec<Problem>> {
    let unit @ Unit { config, .. } = router.unit;
    let may_flush_all = is_alone && config.prefer != Some(Prefer::Visa);
    let at = unit.module.function(unit.function).location;
    check_cluster(unit.cluster_blocks()).map_err(|fault| fault.at(at))?;
    let (function, has_subroutines) = inline_calls(router)?;
    let mut ir = Stages { function, config, at, gone: Vec::new() };
    ir.run("inlining", |op| matches!(op, Op::Call(_)), |_| Ok(()))?;
    ir.try_run("placing routines", nothing, |ir| place_routines(router, ir, true))?;
    ir.run("resolving spaces", is_parameter, |ir| resolve_addresses(unit, ir))?;
    ir.apply("compacting", nothing, Function::compact)?;
    let was_irreducible =
        ir.try_run("shaping flow", nothing, |ir| make_reducible_for(config, ir))?;

    let mut facts = analyse(
        &ir.function,
        unit.switches_warps(),
        was_irreducible || has_subroutines,
        mixed_subnormals(config, &ir.function, may_flush_all),
    );
    if unit.cluster_blocks() > 1 {
        let detail = "whose blocks take turns";
        facts.in_rounds = Some(Cause { what: "the cluster", location: at, detail });
        facts.partial_barrier = None;
    }
    if config.has(Feature::SerialWarps) {
        ir.try_run("keeping abreast", nothing, |ir| keep_abreast(&router.shared, ir, &facts))?;
    }
    if facts.partial_barrier.is_some()
        && ir.try_run("keeping exits", nothing, keep_exited_threads)?
    {
        facts.in_rounds = None;
    }
    let facts = &facts;

    let errands = ir.run("recruiting", nothing, |ir| Ok(recruit_warps(ir, facts)))?;
    ir.run("routing", Op::is_deferred, |ir| route_deferred(router, ir, facts))?;
    let flushes =
        ir.try_run("flushing", is_flush, |ir| lower_flushes(router, ir, may_flush_all))?;
    ir.run("keeping layouts", nothing, |ir| keep_layouts(router, ir, facts))?;
    let errands = errands.into_iter().map(|errand| lower_errand(router, errand, facts));
    let errands = errands.collect::<Result<Vec<_>, _>>()?;
    ir.try_run("scheduling", is_wait, |ir| schedule_waits(router, ir, facts, &errands))?;
    ir.try_run("splitting halves", nothing, |ir| split_halves(router, ir, facts))?;
    ir.try_run("merging barriers", nothing, |ir| merge_barriers(router, ir))?;
    ir.run("holding ids", nothing, |ir| hold_residence(router, ir, facts))?;
    let shared_in_global = router.keeps_shared_in_global();
    let pool_units =
        ir.run("borrowing memory", nothing, |ir| borrow_block_memory(router, ir, facts))?;
    let footprint = finish(router, &mut ir, facts)?;
    let mut routines = Vec::new();
    for name in routine_calls::call_counts(&ir.function).into_keys() {
        let routine = lower_routine(router, &mut ir.function, &name, facts)?;
        routines.push((name, routine));
    }
    if config.is_for(Compiler::CpuRuntime) && facts.observes_warp.is_some() {
        routines.extend(ir.run("calling helpers", nothing, |ir| Ok(call_helpers(ir)))?);
    }
    let modes = Modes { flushes, is_alone, shared_in_global, pool_units };
    Ok(describe(unit, &router.shared, ir.function, routines, facts, footprint, modes))
}

/// Brings an errand as far as the kernel has come before it is scheduled.
fn lower_errand(
    router: &mut Router,
    function: Function,
    facts: &KernelFacts,
) -> Result<Function, Problem> {
    let (config, at) = (router.unit.config, function.location);
    let facts = &KernelFacts { in_rounds: None, is_tangled: false, ..*facts };
    let mut ir = Stages { function, config, at, gone: Vec::new() };
    ir.run("routing", Op::is_deferred, |ir| route_deferred(router, ir, facts))?;
    ir.try_run("flushing", is_flush, |ir| lower_flushes(router, ir, false))?;
    ir.run("keeping layouts", nothing, |ir| keep_layouts(router, ir, facts))?;
    Ok(ir.function)
}

/// Makes the function behind a finished kernel's calls of a routine.
fn lower_routine(
    router: &mut Router,
    kernel: &mut Function,
    name: &str,
    facts: &KernelFacts,
) -> Result<Function, Problem> {
    let (config, at) = (router.unit.config, kernel.location);
    let function = routine_calls::outline(router, kernel, name).map_err(|fault| fault.at(at))?;
    let mut ir = Stages { function, config, at, gone: Vec::new() };
    ir.try_run("shaping flow", nothing, |ir| make_reducible_for(config, ir))?;
    ir.run("routing", Op::is_deferred, |ir| route_deferred(router, ir, facts))?;
    ir.try_run("placing routines", is_routine_call, |ir| place_routines(router, ir, false))?;
    finish(router, &mut ir, facts)?;
    routine_calls::pass_inputs(kernel, name, &mut ir.function);
    Ok(ir.function)
}

/// The passes that a called routine needs too.
fn finish(router: &mut Router, ir: &mut Stages, facts: &KernelFacts) -> Result<Footprint, Problem> {
    let config = ir.config;
    ir.run("locking host atomics", nothing, |ir| lock_host_atomics(router, ir, facts))?;
    ir.apply("narrowing fences", nothing, narrow_barrier_fences)?;
    ir.apply("fusing", |op| matches!(op, Op::Contractible(_)), fuse_multiply_adds)?;
    ir.try_run("bypassing caches", nothing, |ir| bypass_caches(router, ir))?;
    if !config.has(Feature::ShortSharedPointers) {
        ir.apply("splitting strides", nothing, split_strides)?;
    }
    ir.apply("remedies", nothing, |ir| apply_remedies(config, ir))?;
    let footprint = ir.try_run("recovering pointers", nothing, |ir| {
        recover_pointers(config, &router.shared, ir)
    })?;
    ir.run("routing patterns", nothing, |ir| route_fragile_patterns(router, ir, facts))?;
    ir.apply("simplifying", nothing, simplify)?;
    ir.apply("compacting", nothing, Function::compact)?;
    ir.run("routing trees", nothing, |ir| route_trees(router, ir, facts))?;
    Ok(footprint)
}

/// The operations that a pass leaves none of.
type Gone = fn(&Op) -> bool;

fn nothing(_: &Op) -> bool {
    false
}

fn is_parameter(op: &Op) -> bool {
    op.access().is_some_and(|access| access.space == Space::Param)
}

fn is_routine_call(op: &Op) -> bool {
    op.called_routine().is_some()
}

fn is_flush(op: &Op) -> bool {
    matches!(op, Op::Flush | Op::MayFlush)
}

fn is_wait(op: &Op) -> bool {
    matches!(op, Op::Arrive | Op::Yield | Op::CountedBarrier | Op::Converge)
        || matches!(op, Op::ClusterArrive | Op::ClusterWait | Op::Recruit(_))
}

/// A kernel on its way, which is verified after each pass if the configuration asks for that.
struct Stages<'c> {
    function: Function,
    config: &'c Config,
    /// Where a fault of the whole kernel is shown.
    at: Location,
    gone: Vec<Gone>,
}

impl Stages<'_> {
    fn run<Outcome>(
        &mut self,
        name: &str,
        gone: Gone,
        pass: impl FnOnce(&mut Function) -> Result<Outcome, Problem>,
    ) -> Result<Outcome, Problem> {
        self.function.location = self.at;
        let outcome = pass(&mut self.function)?;
        if self.config.verify {
            self.gone.push(gone);
            let is_gone = |op: &Op| self.gone.iter().any(|is_gone| is_gone(op));
            self.function.verify_without(is_gone).map_err(|cause| {
                Fault::from(format!("internal error after {name}: {cause}")).at(self.at)
            })?;
            #[cfg(test)]
            crate::pass_tests::assert_parses_as_printed(&self.function, self.config.tables());
        }
        Ok(outcome)
    }

    fn try_run<Outcome>(
        &mut self,
        name: &str,
        gone: Gone,
        pass: impl FnOnce(&mut Function) -> Result<Outcome, Fault>,
    ) -> Result<Outcome, Problem> {
        let at = self.at;
        self.run(name, gone, |function| pass(function).map_err(|fault| fault.at(at)))
    }

    fn apply(
        &mut self,
        name: &str,
        gone: Gone,
        pass: impl FnOnce(&mut Function),
    ) -> Result<(), Problem> {
        self.run(name, gone, |function| {
            pass(function);
            Ok(())
        })
    }
}
