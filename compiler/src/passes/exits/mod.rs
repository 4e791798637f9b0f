//! Takes threads that exit early along to the barriers that follow, which is cheaper than rounds.
//!
//! Such a thread becomes a *ghost*. It skips all work, and runs only the *stations*: the barriers,
//! and the branches and values that decide which of them comes next.
//!
//! Assumes reducible flow. Leaves each barrier where all threads of the block reach it.

mod plan;

use super::{build_ssa, make_reducible, simplify, ssa};
use crate::analysis::{Divergence, Dominators, Group, predecessors};
use crate::diagnostic::Fault;
use crate::ir::{Block, Effects, Flow, Function, Op, Rewrite, Spv, Type, Value, Var};
use plan::Plan;

/// Changes nothing and gives false if the threads that stay may disagree on the next barrier too.
pub fn keep_exited_threads(original: &mut Function) -> Result<bool, Fault> {
    let does_more = |value: Value| {
        let inst = &original[value];
        let is_plain =
            inst.ty == Type::Void && !inst.op.does(!(Effects::WAITS_FOR_BLOCK | Effects::OPAQUE));
        inst.op.syncs_block() && inst.op != Op::BlockSum && !is_plain
    };
    if original.placed().any(does_more) {
        return Ok(false);
    }
    let mut function = original.clone();
    separate_stations(&mut function);
    let Some(plan) = Plan::of(&mut function) else { return Ok(false) };
    add_ghosts(&mut function, &plan);
    build_ssa(&mut function)?;
    simplify(&mut function);
    make_reducible(&mut function)?;
    *original = function;
    Ok(true)
}

/// What ghosts may run, but only in its own place and while some thread lives.
fn is_anchor(function: &Function, value: Value) -> bool {
    match &function[value].op {
        Op::Load(access) => access.lanes == 1,
        op => op.is_pure() && !op.is_speculatable(),
    }
}

/// Whatever may become a station starts a block: a barrier, an anchor, a fork or an edge into a join.
fn separate_stations(function: &mut Function) {
    let divergence = Divergence::new(function, &Dominators::new(function), Group::Block);
    let start_block = |function: &mut Function| {
        let next = function.new_block();
        function.jump(next);
        function.cursor = next;
    };
    let blocks: Vec<Block> = function.block_ids().collect();
    let sources = predecessors(function, &blocks);
    for block in blocks {
        function.rewrite_block(block, |function, value| {
            let is_common = is_anchor(function, value) && !divergence.varies(value);
            if is_common || function[value].op.syncs_block() {
                start_block(function);
            }
            Rewrite::Keep
        });
        let last = function.cursor;
        let mut end = std::mem::take(&mut function[last].end);
        if end.flow == Flow::Branch {
            start_block(function);
        }
        let source = function.cursor;
        for edge in &mut end.edges {
            if sources[edge.target.index()].len() > 1 || !edge.args.is_empty() {
                function.split_edge(edge);
            }
        }
        function[source].end = end;
    }
}

fn add_ghosts(function: &mut Function, plan: &Plan) {
    let alive = function.new_var(Type::Bool);
    // Each guard is a jump for now, and has the station to which it will send ghosts.
    let mut guards: Vec<(Block, Block)> = Vec::new();
    for &station in &plan.stations {
        if plan.forks.contains(&station) {
            for index in 0..function[station].end.edges.len() {
                let (guard, target) =
                    (function.new_block(), function[station].end.edges[index].target);
                function.cursor = guard;
                function.jump(target);
                function[station].end.edges[index] = guard.into();
                guards.push((guard, plan.station_at(target)));
            }
            continue;
        }
        let is_shared = |value: &Value| plan.shared.contains(value);
        let (own, work) =
            std::mem::take(&mut function[station].insts).into_iter().partition(is_shared);
        let (rest, end) = (function.new_block(), std::mem::take(&mut function[station].end));
        let passes_values = end.edges.iter().any(|edge| !edge.args.is_empty());
        (function[station].insts, function[rest].insts, function[rest].end) = (own, work, end);
        function.cursor = station;
        function.jump(rest);
        if !passes_values {
            guards.push((station, plan.station_after(station)));
        }
    }
    ssa::demote_to_variables(function);
    for (guard, station) in guards {
        function.cursor = guard;
        let (is_alive, work) = (function.get(alive), function[guard].end.edges[0].target);
        function.branch(is_alive, work, station);
    }
    for &(exit, station) in &plan.exits {
        function.cursor = exit;
        function.set_constant(alive, 0);
        function.jump(station);
    }
    let is_sum = |function: &Function, value: Value| function[value].op == Op::BlockSum;
    function.rewrite_where(is_sum, |function, value| {
        let (is_alive, zero) = (function.get(alive), function.constant(Type::I32, 0));
        function[value].args[0] = function.select(is_alive, function[value].args[0], zero);
        Rewrite::Keep
    });
    for &station in &plan.roll_calls {
        end_if_none_lives(function, station, alive, plan.end);
    }
    let body = function.open_prologue();
    function.set_constant(alive, 1);
    function.jump(body);
}

fn end_if_none_lives(function: &mut Function, station: Block, alive: Var, end: Block) {
    let rest = function.new_block();
    function[rest] = std::mem::take(&mut function[station]);
    function.cursor = station;
    let [zero, one] = [0, 1].map(|bits| function.constant(Type::I32, bits));
    let is_alive = function.get(alive);
    let vote = function.select(is_alive, one, zero);
    let living = function.push(Op::BlockSum, Type::I32, &[vote]);
    let is_over = function.compare_constant(Spv::IEqual, living, 0);
    function.branch(is_over, end, rest);
}
