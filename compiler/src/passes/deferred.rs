//! Routes the forms that waited for the kernel's facts.
//!
//! Leaves no deferred form and no call that the facts forbid, and brings their code as far as the
//! rest has come: its spaces are resolved, and its flow is reducible.

use super::routine_calls::{may_call, place_routines};
use super::{make_reducible_for, resolve_addresses, simplify};
use crate::diagnostic::{Fault, Problem};
use crate::facts::KernelFacts;
use crate::ir::{Effects, Function, Op, Space};
use crate::translate::Router;

pub fn route_deferred(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Problem> {
    let forms = function.placed().filter(|&value| function[value].op.is_deferred()).count();
    if forms == 0 && !function.contains(|op| op.called_routine().is_some()) {
        return Ok(());
    }
    let (values, blocks, slots) =
        (function.insts.len(), function.blocks.len(), function.slots.len());
    router.route_deferred(function, facts)?;
    // A called routine could not reach shared memory that has moved.
    let may_call =
        may_call(router.unit.config, function, facts) && !router.keeps_shared_in_global();
    place_routines(router, function, may_call).map_err(|fault| fault.at(function.location))?;
    let new = &function.insts[values..];
    let contradicts = |op: &Op| {
        op.does(Effects::NEEDS_ROUNDS) && facts.in_rounds.is_none()
            || op.is_collective() && facts.observes_warp.is_none()
    };
    if let Some(inst) = new.iter().find(|inst| contradicts(&inst.op)) {
        let cause = "this instruction's route waits, or uses the warp, in only some kernels; \
            its row must declare that with `Does`";
        return Err(Fault::from(cause).at(inst.location));
    }
    let is_resolved = |op: &Op| {
        !matches!(op, Op::InSpace(_))
            && op.access().is_none_or(|it| matches!(it.space, Space::Global | Space::Shared))
    };
    if function.slots.len() > slots || !new.iter().all(|inst| is_resolved(&inst.op)) {
        resolve_addresses(router.unit, function)?;
    } else if new.len() > forms {
        simplify(function);
    }
    if function.blocks.len() > blocks {
        make_reducible_for(router.unit.config, function).map_err(|it| it.at(function.location))?;
    }
    Ok(())
}
