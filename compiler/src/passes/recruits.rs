//! Lets a warp share the work that one of its threads asks for, such as the copy of a tile.
//!
//! In rounds, the work becomes an *errand*, which the whole warp runs at its next meeting. Otherwise
//! it moves to where the lanes have rejoined, if nothing lies between, and those that are there
//! share it. Assumes reducible SSA, and leaves it.

use std::rc::Rc;

use crate::analysis::{Divergence, Dominators, Group};
use crate::facts::KernelFacts;
use crate::ir::{Block, Cl, Deferred, Edge, Effects, Flow, Function, Op, Spv, Type, Value, Values};

/// Gives the errands, whose forms are still deferred.
pub fn recruit_warps(function: &mut Function, facts: &KernelFacts) -> Vec<Function> {
    let recruits = |&value: &Value| function[value].op.does(Effects::RECRUITS);
    let sites: Vec<Value> = function.placed().filter(recruits).collect();
    if facts.in_rounds.is_some() {
        return make_errands(function, &sites);
    }
    if !sites.is_empty() {
        share_in_place(function, &sites);
    }
    Vec::new()
}

fn form_at(function: &Function, site: Value) -> Option<Rc<Deferred>> {
    if let Op::Deferred(form) = &function[site].op { Some(form.clone()) } else { None }
}

/// One errand serves all uses of a form, and keeps the constants on which they agree.
fn make_errands(function: &mut Function, sites: &[Value]) -> Vec<Function> {
    let mut errands = Vec::new();
    for &first in sites {
        let Some(form) = form_at(function, first) else { continue };
        let is_alike = |&&site: &&Value| {
            form_at(function, site).is_some_and(|it| it.row == form.row && it.groups == form.groups)
        };
        let uses: Vec<Value> = sites.iter().filter(is_alike).copied().collect();
        let args = function[first].args.clone();
        let is_fixed: Vec<bool> = (args.iter().enumerate())
            .map(|(at, &arg)| {
                let agree = uses.iter().all(|&site| function[site].args[at] == arg);
                at == 0 || agree && function.constant_of(arg).is_some()
            })
            .collect();
        let mut errand = Function::default();
        errand.location = function[first].location;
        let operands: Values = (args.iter().zip(&is_fixed))
            .map(|(&arg, &is_fixed)| match is_fixed {
                true => errand.constant(function.ty(arg), function.constant_of(arg).unwrap_or(0)),
                false => errand.new_param(Function::ENTRY, function.ty(arg)),
            })
            .collect();
        let form = Deferred { constants: is_fixed[1..].to_vec(), ..Deferred::clone(&form) };
        errand.push(Op::Deferred(Rc::new(form)), Type::Void, &operands);
        errand.end_with(Flow::Return, &[]);
        for site in uses {
            let mut fixed = is_fixed.iter();
            function[site].args.retain(|_| fixed.next() == Some(&false));
            function[site].op = Op::Recruit(errands.len() as u32);
        }
        errands.push(errand);
    }
    errands
}

fn share_in_place(function: &mut Function, sites: &[Value]) {
    // A site's own change leaves the blocks of those before it as they are.
    for &site in sites.iter().rev() {
        let dominators = Dominators::new(function);
        let divergence = Divergence::new(function, &dominators, Group::Warp);
        let Some(home) = function.defining_blocks()[site.index()] else { continue };
        let at = function[home].insts.iter().position(|&it| it == site).unwrap_or(0);
        let is_last = function[home].insts[at + 1..].iter().all(|&it| function[it].op.is_pure());
        let join = function[home].end.edges.first().map(|edge| edge.target).filter(|&join| {
            is_last && function[home].end.flow == Flow::Jump && !dominators.dominates(join, home)
        });
        function.location = function[site].location;
        let (mut asks, mut operands) =
            (function.constant(Type::Bool, 1), function[site].args.clone());
        function[home].insts.remove(at);
        let place = match join.filter(|_| divergence.is_partial(home)) {
            Some(join) => {
                let sources = dominators.predecessors(join).to_vec();
                for value in &mut operands {
                    if !function[*value].op.is_leaf() {
                        *value = pass_on(function, *value, home, join, &sources);
                    }
                }
                asks = pass_on(function, asks, home, join, &sources);
                (join, 0)
            }
            None => (home, at),
        };
        let rest = split_block(function, place);
        let op = function[site].op.clone();
        for_each_asker(function, asks, &operands, rest, |function, operands| {
            function.push(op, Type::Void, operands);
        });
    }
}

/// A parameter of `join` that has the value where threads come from `home`, and else zero.
fn pass_on(
    function: &mut Function,
    value: Value,
    home: Block,
    join: Block,
    sources: &[Block],
) -> Value {
    let zero = function.constant(function.ty(value), 0);
    let param = function.new_param(join, function.ty(value));
    let count = function[join].params.len();
    for &source in sources {
        let edges = function[source].end.edges.iter_mut().filter(|edge| edge.target == join);
        edges.for_each(|edge| edge.args.resize(count, if source == home { value } else { zero }));
    }
    param
}

/// Moves a block's code from a position on to a new one, and leaves the cursor in the old.
fn split_block(function: &mut Function, (block, position): (Block, usize)) -> Block {
    let rest = function.new_block();
    function[rest].insts = function[block].insts.split_off(position);
    function[rest].end = std::mem::take(&mut function[block].end);
    function.cursor = block;
    rest
}

/// Appends a loop in which all active lanes `work` with the operands of each lane that asks.
pub fn for_each_asker(
    function: &mut Function,
    asks: Value,
    operands: &[Value],
    after: Block,
    work: impl FnOnce(&mut Function, &[Value]),
) {
    let [header, body] = [(); 2].map(|()| function.new_block());
    function[header].is_from_routine = true;
    let all = function.constant(Type::I32, u32::MAX.into());
    let askers = function.push(Op::Ballot, Type::I32, &[all, asks]);
    function.jump(Edge { target: header, args: Values::from_slice(&[askers]) });
    function.cursor = header;
    let pending = function.new_param(header, Type::I32);
    let is_done = function.compare_constant(Spv::IEqual, pending, 0);
    function.branch(is_done, after, body);

    function.cursor = body;
    let zeros = function.push(Op::OpenCl(Cl::clz), Type::I32, &[pending]);
    let lane = function.binary_constant(Spv::BitwiseXor, zeros, 31);
    let theirs: Values = operands.iter().map(|&own| of_lane(function, own, lane)).collect();
    work(function, &theirs);
    let one = function.constant(Type::I32, 1);
    let bit = function.binary(Spv::ShiftLeftLogical, one, lane);
    let others = function.binary(Spv::BitwiseXor, pending, bit);
    function.jump(Edge { target: header, args: Values::from_slice(&[others]) });
}

fn of_lane(function: &mut Function, value: Value, lane: Value) -> Value {
    if matches!(function[value].op, Op::Constant(_) | Op::Undefined) {
        return value;
    }
    let (ty, all) = (function.ty(value), function.constant(Type::I32, u32::MAX.into()));
    if ty.bytes() == 8 {
        let halves = [0, 4].map(|offset| {
            let half = function.extract_bytes(value, offset, 4);
            function.push(Op::Shuffle, Type::I32, &[all, half, lane])
        });
        return function.join(&halves, ty);
    }
    let word = function.resize(value, Type::I32, false);
    let theirs = function.push(Op::Shuffle, Type::I32, &[all, word, lane]);
    function.resize(theirs, ty, false)
}
