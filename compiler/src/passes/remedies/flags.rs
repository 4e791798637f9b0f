//! Keeps a flag that IGC negates for all lanes from outlasting its loop.

use rustc_hash::FxHashSet;

use super::phis::{hide_arguments, links_by_target};
use super::truths::Truths;
use crate::analysis::{Dominators, Loop, natural_loops};
use crate::ir::{Block, Function, Op, Rewrite, Type, Value, Values};

/// A negation outlasts its loop if it has several uses, or if LLVM merges it with another of the same flag.
pub fn hide_negated_flags(function: &mut Function) {
    let dominators = Dominators::new(function);
    let loops: Vec<Loop> = natural_loops(&dominators).collect();
    if loops.is_empty() {
        return;
    }
    let mut merges = links_by_target(function, dominators.order());
    let headers: FxHashSet<Block> = loops.iter().map(|it| it.header).collect();
    merges.retain(|(target, links)| links.len() == 2 && !headers.contains(target));
    let truths = Truths::new(function, &merges);
    // LLVM moves a negation behind the phi that takes it, which may have many uses.
    let edges = function.block_ids().flat_map(|block| &function[block].end.edges);
    let passed = edges.flat_map(|edge| edge.args.iter().copied());
    let is_suspect = |&value: &Value| truths.may_negate(value) || truths.is_choice(value);
    let negations = repeated(function.uses().chain(passed).filter(is_suspect));
    let flags_of = |value: Value| {
        let args = function[value].args.iter().copied();
        args.filter(|&it| function.ty(it) == Type::Bool)
    };
    let negated = repeated(function.placed().filter(is_suspect).flat_map(flags_of));
    let homes = function.defining_blocks();
    let (mut results, mut takers) = (FxHashSet::default(), FxHashSet::default());
    for own_loop in &loops {
        let is_inside =
            |value: &Value| homes[value.index()].is_some_and(|it| own_loop.contains(it));
        if !negations.iter().chain(&negated).any(is_inside) {
            continue;
        }
        let leaving = leaving_values(function, &dominators, &homes, own_loop);
        results.extend(negations.intersection(&leaving).copied());
        let all = function.placed().filter(|it| !is_inside(it) || leaving.contains(it));
        takers.extend(all.filter(is_suspect).filter(|&taker| {
            flags_of(taker).any(|flag| negated.contains(&flag) && is_inside(&flag))
        }));
    }
    let mut places = Vec::new();
    for (target, links) in merges {
        let params = function[target].params.iter().enumerate();
        let chosen = params.filter(|(_, param)| results.contains(*param));
        places.extend(chosen.map(|(position, _)| (links[0], position)));
    }
    hide_arguments(function, &places);
    let is_wanted =
        |_: &Function, value: Value| results.contains(&value) || takers.contains(&value);
    function.rewrite_where(is_wanted, |function, value| {
        let mut inst = function[value].clone();
        for arg in &mut inst.args {
            if takers.contains(&value) && function.ty(*arg) == Type::Bool {
                *arg = function.hidden(*arg);
            }
        }
        let result = function.push(inst.op, inst.ty, &inst.args);
        Rewrite::With(if results.contains(&value) { function.hidden(result) } else { result })
    });
}

fn repeated(values: impl Iterator<Item = Value>) -> FxHashSet<Value> {
    let mut seen = FxHashSet::default();
    values.filter(|&value| !seen.insert(value)).collect()
}

/// The loop's values that are used behind it. LLVM moves what is used only there out of the loop, so
/// their operands count too. That includes a choice by branches, of which it makes a select.
fn leaving_values(
    function: &Function,
    dominators: &Dominators,
    homes: &[Option<Block>],
    own_loop: &Loop,
) -> FxHashSet<Value> {
    let mut pending: Vec<Value> = Vec::new();
    for block in function.block_ids() {
        let (data, is_behind) = (&function[block], !own_loop.contains(block));
        let leaving = data.end.edges.iter().filter(|edge| !own_loop.contains(edge.target));
        pending.extend(leaving.flat_map(|edge| &edge.args));
        if is_behind {
            pending.extend(data.insts.iter().flat_map(|&it| &function[it].args));
            pending.extend(data.end.uses());
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        let home = homes[value.index()].filter(|&it| own_loop.contains(it));
        let Some(home) = home.filter(|_| seen.insert(value)) else { continue };
        if function[value].op.is_pure() {
            pending.extend(&function[value].args);
        } else if function[value].op == Op::Param && home != own_loop.header {
            pending.extend(inputs_of_choice(function, dominators, home, value));
        }
    }
    seen
}

/// The conditions that choose a block's parameter, and what they choose from.
fn inputs_of_choice(
    function: &Function,
    dominators: &Dominators,
    block: Block,
    param: Value,
) -> Values {
    let position = function[block].params.iter().position(|&it| it == param);
    let sources = dominators.predecessors(block).iter().copied().chain(dominators.parent(block));
    let inputs = sources.flat_map(|source| {
        let end = &function[source].end;
        let entering = end.edges.iter().filter(|edge| edge.target == block);
        end.values.iter().chain(entering.filter_map(|edge| edge.args.get(position?)))
    });
    inputs.copied().collect()
}
