//! Finds the loops in which threads wait for each other, and what they leave apart.

use rustc_hash::FxHashSet;

use super::{Dominators, Loop, cycles_in};
use crate::ir::{Block, Function, Op, Space, Spv, Value};

/// Whether the loop may go round until another thread writes something.
pub fn is_spin_loop(function: &Function, dominators: &Dominators, candidate: &Loop) -> bool {
    let insts = || candidate.blocks.iter().flat_map(|&block| &function[block].insts).copied();
    if function[candidate.header].is_from_routine
        || !insts().any(|value| reads_coherently(&function[value].op))
    {
        return false;
    }
    let mut variant: FxHashSet<Value> =
        candidate.blocks.iter().flat_map(|&block| &function[block].params).copied().collect();
    for value in insts() {
        let inst = &function[value];
        let is_repeatable =
            inst.op.is_pure() || matches!(inst.op, Op::Load(access) if access.scope.is_none());
        if !is_repeatable || inst.args.iter().any(|arg| variant.contains(arg)) {
            variant.insert(value);
        }
    }
    let polls = insts().filter(|&value| match function[value].op {
        Op::Atomic(..) => {
            !variant.contains(&function[value].args[0])
                && !is_lock_free_update(function, candidate, value)
        }
        ref op => reads_coherently(op),
    });
    leads_to_exit(function, dominators, candidate, polls.collect())
}

/// Whether a cycle holds a read of what other threads may be writing.
pub fn may_poll(function: &Function) -> bool {
    let cycles = cycles_in(function, &function.block_ids().collect::<Vec<_>>());
    let repeats =
        function.block_ids().filter(|&block| function.successors(block).any(|next| next == block));
    let mut looped =
        cycles.into_iter().flatten().chain(repeats).flat_map(|block| &function[block].insts);
    looped.any(|&value| function[value].op.access().is_some_and(|access| access.scope.is_some()))
}

fn reads_coherently(op: &Op) -> bool {
    matches!(op, Op::Load(access) | Op::Atomic(_, access)
        if access.scope.is_some() && matches!(access.space, Space::Global | Space::Shared | Space::Generic))
}

/// A compare-and-swap that retries with the value which it found: some lane always succeeds.
fn is_lock_free_update(function: &Function, candidate: &Loop, atomic: Value) -> bool {
    let uncast = |value: Value| {
        function.operands_of(value, Spv::Bitcast).map_or(value, |operands| operands[0])
    };
    if !matches!(function[atomic].op, Op::Atomic(Spv::AtomicCompareExchange, _)) {
        return false;
    }
    let expected = uncast(function[atomic].args[1]);
    let Some(position) =
        function[candidate.header].params.iter().position(|&param| param == expected)
    else {
        return false;
    };
    let mut edges = candidate
        .latches
        .iter()
        .flat_map(|&latch| &function[latch].end.edges)
        .filter(|edge| edge.target == candidate.header);
    edges.all(|edge| uncast(edge.args[position]) == atomic)
}

/// Whether these values decide, by data or by control, when the loop ends.
fn leads_to_exit(
    function: &Function,
    dominators: &Dominators,
    candidate: &Loop,
    mut tainted: FxHashSet<Value>,
) -> bool {
    let mut deciders: Vec<Block> = Vec::new();
    let mut known = 0;
    while std::mem::replace(&mut known, tainted.len() + deciders.len()) != known {
        for &block in &candidate.blocks {
            let is_decided = block != candidate.header
                && deciders
                    .iter()
                    .any(|&decider| decider != block && dominators.dominates(decider, block));
            for &value in &function[block].insts {
                // What is stored may come back: `-G` code keeps its flags in memory.
                let is_reloaded = !deciders.is_empty()
                    && matches!(function[value].op, Op::Load(access) if matches!(access.space, Space::Local | Space::Slot(_) | Space::Generic));
                if is_reloaded || function[value].args.iter().any(|arg| tainted.contains(arg)) {
                    tainted.insert(value);
                }
            }
            let end = &function[block].end;
            let is_conditional = is_decided
                && !candidate.latches.iter().all(|&latch| dominators.dominates(block, latch));
            let is_tainted = end.values.iter().any(|condition| tainted.contains(condition));
            if (is_tainted || is_conditional)
                && end.edges.iter().any(|edge| !candidate.contains(edge.target))
            {
                return true;
            }
            if is_tainted && !deciders.contains(&block) {
                deciders.push(block);
            }
            for edge in end.edges.iter().filter(|edge| candidate.contains(edge.target)) {
                let passed = function[edge.target].params.iter().zip(&edge.args);
                let params: Vec<Value> = passed
                    .filter(|(_, arg)| is_conditional || tainted.contains(arg))
                    .map(|(&param, _)| param)
                    .collect();
                tainted.extend(params);
            }
        }
    }
    false
}

/// The warp operations that lanes may reach in different rounds, because some of them yielded. A
/// barrier, or an operation of the whole warp, brings the lanes together again.
pub fn warp_operations_after_yield(function: &Function) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    let mut entered_apart = vec![false; function.blocks.len()];
    let mut pending: Vec<Block> = function.block_ids().collect();
    while let Some(block) = pending.pop() {
        let mut are_apart = entered_apart[block.index()];
        for &value in &function[block].insts {
            let inst = &function[value];
            if inst.op == Op::Yield {
                are_apart = true;
            } else if inst.op.syncs_block() {
                are_apart = false;
            } else if are_apart && inst.op.syncs_warp() {
                found.insert(value);
                are_apart = function.constant_of(inst.args[0]) != Some(u32::MAX.into());
            }
        }
        if are_apart {
            let successors = function.successors(block);
            pending.extend(
                successors
                    .filter(|next| !std::mem::replace(&mut entered_apart[next.index()], true)),
            );
        }
    }
    found
}
