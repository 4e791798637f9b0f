//! Makes a kernel with very many barriers a loop around one.
//!
//! The CPU runtime makes loops over the block of the code between any two barriers, and its time
//! grows with the cube of their number. Unlike in [rounds](super::scheduler), all threads go the same
//! way here, so they need no masks.
//!
//! Assumes that waits are scheduled, so that all threads reach each barrier. Leaves reducible flow.

use ptxe_intrinsics::Feature;

use super::parking::park_variables;
use super::{build_ssa, make_reducible, share_variables, simplify, ssa};
use crate::diagnostic::Fault;
use crate::ir::{Block, Function, Op, Rewrite, Type, Var};
use crate::translate::Router;

/// Up to so many barriers compile in a second as they are, and then run faster.
const MOST_BARRIERS: usize = 128;
/// Each register that lives across the one barrier is saved and restored at each turn.
const MOST_REGISTERS: usize = 16;

pub fn merge_barriers(router: &mut Router, function: &mut Function) -> Result<(), Fault> {
    let barriers = function.placed().filter(|&value| function[value].op.syncs_block());
    if !router.unit.config.has(Feature::CostlyBarriers) || barriers.count() <= MOST_BARRIERS {
        return Ok(());
    }
    let body = function.open_prologue();
    function.jump(body);
    let [resume_point, sum] = [(); 2].map(|()| function.new_var(Type::I32));
    let cuts = cut_at_barriers(function, sum);
    let resume_points: Vec<Block> =
        [body].into_iter().chain(cuts.iter().map(|cut| cut.after)).collect();

    // While the flow is still the true one, it shows which values can be kept in the same place.
    let first_kept = function.vars.len();
    ssa::demote_to_variables(function);
    let kept = share_variables(function, first_kept, &resume_points);
    if kept.len() > MOST_REGISTERS {
        park_variables(router, function, &kept);
    }

    let [dispatcher, waiting, adding] = [(); 3].map(|()| function.new_block());
    let start = (Function::ENTRY, dispatcher);
    let pauses = cuts.iter().map(|cut| (cut.before, if cut.adds { adding } else { waiting }));
    for (number, (block, meeting)) in (0..).zip([start].into_iter().chain(pauses)) {
        function.cursor = block;
        function.set_constant(resume_point, number);
        function.jump(meeting);
    }
    function.cursor = waiting;
    let id = function.constant(Type::I32, 0);
    function.push(Op::Barrier { orders_global: true }, Type::Void, &[id]);
    function.jump(dispatcher);
    function.cursor = adding;
    let addend = function.get(sum);
    let total = function.push(Op::BlockSum, Type::I32, &[addend]);
    function.set(sum, total);
    function.jump(dispatcher);
    function.cursor = dispatcher;
    let point = function.get_opaque(resume_point);
    function.switch(point, &resume_points);

    build_ssa(function)?;
    make_reducible(function)?;
    simplify(function);
    Ok(())
}

/// Where a barrier was.
struct Cut {
    before: Block,
    after: Block,
    /// It sums a value over the block.
    adds: bool,
}

/// Leaves a jump in place of each barrier. `sum` takes an addend there, and gives the result.
fn cut_at_barriers(function: &mut Function, sum: Var) -> Vec<Cut> {
    let mut cuts = Vec::new();
    function.rewrite_where(
        |function, value| function[value].op.syncs_block(),
        |function, value| {
            let adds = function[value].op == Op::BlockSum;
            if adds {
                function.set(sum, function[value].args[0]);
            }
            let after = function.new_block();
            function.jump(after);
            cuts.push(Cut { before: std::mem::replace(&mut function.cursor, after), after, adds });
            if adds { Rewrite::With(function.get(sum)) } else { Rewrite::Remove }
        },
    );
    cuts
}
