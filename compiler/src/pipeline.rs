//! The passes, in their order.

use ptxe_intrinsics::Feature;

use crate::analysis::analyse;
use crate::build_flags::Switches;
use crate::describe::{Findings, describe};
use crate::diagnostic::{Fault, Problem};
use crate::emit::Lowered;
use crate::ir::{Function, FunctionId, Location, Op, Space};
use crate::passes::*;
use crate::translate::Context;
use crate::{Config, Prefer};

/// `is_alone` says that no other kernel shares the module, and so its build flags.
pub fn lower(
    context: &mut Context,
    kernel: FunctionId,
    is_alone: bool,
) -> Result<(Lowered, Switches, Findings), Vec<Problem>> {
    let config = context.config;
    let may_flush_all = is_alone && config.prefer != Some(Prefer::Visa);
    let at = context.module.function(kernel).location;
    let mut ir = Stages { function: inline_calls(context, kernel)?, config, at, gone: Vec::new() };
    ir.run("inlining", |op| matches!(op, Op::Call(_)), |_| Ok(()))?;
    ir.run("resolving spaces", is_parameter, |ir| resolve_addresses(context, ir))?;
    let was_irreducible =
        ir.try_run("shaping flow", nothing, |ir| make_reducible_for(config, ir))?;

    let facts = &analyse(
        &ir.function,
        config.has(Feature::IndependentWarps),
        was_irreducible || context.has_subroutines,
        mixed_subnormals(config, &ir.function, may_flush_all),
    );

    ir.run("routing", Op::is_deferred, |ir| route_deferred(context, ir, facts))?;
    let flushes =
        ir.run("flushing", is_flush, |ir| Ok(lower_flushes(config, ir, may_flush_all)))?;
    ir.try_run("scheduling", is_wait, |ir| schedule_waits(context, ir, facts))?;
    ir.apply("narrowing fences", nothing, narrow_barrier_fences)?;
    ir.apply("fusing", |op| matches!(op, Op::Contractible(_)), fuse_multiply_adds)?;
    ir.apply("bypassing caches", nothing, |ir| bypass_caches(config, ir))?;
    ir.apply("remedies", nothing, |ir| apply_remedies(config, ir))?;
    let footprint =
        ir.try_run("recovering pointers", nothing, |ir| recover_pointers(context, ir))?;
    ir.run("routing patterns", nothing, |ir| route_fragile_patterns(context, ir, facts))?;
    ir.apply("simplifying", nothing, simplify)?;
    ir.run("routing trees", nothing, |ir| route_trees(context, ir, facts))?;
    Ok(describe(context, ir.function, facts, footprint, flushes))
}

/// The operations that a pass leaves none of.
type Gone = fn(&Op) -> bool;

fn nothing(_: &Op) -> bool {
    false
}

fn is_parameter(op: &Op) -> bool {
    op.access().is_some_and(|access| access.space == Space::Param)
}

fn is_flush(op: &Op) -> bool {
    *op == Op::Flush
}

fn is_wait(op: &Op) -> bool {
    matches!(op, Op::Arrive | Op::Yield | Op::CountedBarrier)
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
