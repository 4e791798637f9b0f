//! Routines with `.pragma "outline"`, which are too long to copy to every use.
//! Only ptxe's own can be such, and they get no groups.
//!
//! A use stays a call until the pass `place_routines` has counted them all.

use std::rc::Rc;

use ptxe_intrinsics::Groups;

use super::Router;
use crate::diagnostic::Fault;
use crate::ir::{Callee, Effects, Flow, Function, Input, Op, Space, Value, Values};

pub(super) const PRAGMA: &str = "outline";

/// Appends a call of a routine with this code, unless the code must be part of its kernel.
pub(super) fn call(
    function: &mut Function,
    name: &str,
    body: &Function,
    args: &[Value],
) -> Option<Values> {
    let effects: Effects = body.placed().map(|value| body[value].op.effects()).collect();
    let is_plain = (Effects::OPAQUE | Effects::MEMORY).contains(effects);
    let ends: Vec<Flow> = reachable_ends(body).collect();
    let (returns, exits) = (ends.contains(&Flow::Return), ends.contains(&Flow::Exit));
    if !is_plain || returns == exits || body.results.len() > returns.into() || needs_kernel(body) {
        return None;
    }
    let params = args.iter().zip(&body[Function::ENTRY].params);
    let args: Values = params.map(|(&arg, &param)| function.bitcast(arg, body.ty(param))).collect();
    let call = Op::call_of_routine(name, effects | Effects::OPAQUE | Effects::MUST_STAY);
    let results = function.push_with_results(call, &body.results, &args);
    if exits {
        function.end_with(Flow::Exit, &[]);
        function.cursor = function.new_block();
    }
    Some(results)
}

fn reachable_ends(body: &Function) -> impl Iterator<Item = Flow> {
    crate::analysis::reverse_postorder(body).into_iter().map(|block| body[block].end.flow)
}

/// Whether it uses memory that only a kernel lays out.
fn needs_kernel(body: &Function) -> bool {
    let is_laid_out = |op: &Op| match op {
        Op::Input(input) => !matches!(
            input,
            Input::ThreadId(_)
                | Input::BlockSize(_)
                | Input::BlockId(_)
                | Input::GridSize(_)
                | Input::Hidden(_)
        ),
        Op::SlotAddress(_) | Op::InSpace(_) => true,
        _ => op.access().is_some_and(|it| !matches!(it.space, Space::Global | Space::Generic)),
    };
    body.placed().chain(body.uses()).any(|value| is_laid_out(&body[value].op))
}

impl Router<'_> {
    /// Appends what a call of this routine does. If the routine ends its thread, that is left to
    /// the exit behind the call.
    pub fn expand_outlined(
        &mut self,
        function: &mut Function,
        name: &str,
        args: &[Value],
    ) -> Result<Values, Fault> {
        let routine = self.routine_named(name, &Groups::default())?;
        let mut body = Rc::unwrap_or_clone(self.routine_body(function, &routine, &[])?);
        self.add_weight(body.weight())?;
        for block in body.blocks.iter_mut().filter(|block| block.end.flow == Flow::Exit) {
            block.end.flow = Flow::Return;
        }
        Ok(function.inline(&body, args, Callee::Routine { is_ours: true }))
    }
}
