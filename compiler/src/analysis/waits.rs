//! Finds the loops in which threads wait for each other, and what they leave apart.

use rustc_hash::FxHashSet;

use super::{Divergence, Dominators, Group, Loop, cycles_in, natural_loops, split_warp_operation};
use crate::ir::{Block, Effects, Function, Op, Space, Spv, Type, Value};

/// The loops that may go round until another thread writes something.
#[derive(Default)]
pub struct SpinLoops {
    /// Those that must let other threads run, each with the read on which it spins.
    pub yielding: Vec<(Loop, Value)>,
    /// The read of one that need not, as whole warps spin and the device switches between them.
    pub of_whole_warps: Option<Value>,
}

impl SpinLoops {
    pub fn of(function: &Function, switches_warps: bool) -> Self {
        let mut found = Self::default();
        if !function.contains(reads_coherently) {
            return found;
        }
        let dominators = Dominators::new(function);
        let divergence = Divergence::new(function, &dominators, Group::SpinningWarp);
        for candidate in natural_loops(&dominators) {
            match poll_of(function, &dominators, &candidate) {
                Some(poll) if switches_warps && !divergence.is_partial(candidate.header) => {
                    found.of_whole_warps.get_or_insert(poll);
                }
                Some(poll) => found.yielding.push((candidate, poll)),
                None => {}
            }
        }
        found
    }
}

/// A read of what other threads write, on which the loop's end depends.
fn poll_of(function: &Function, dominators: &Dominators, candidate: &Loop) -> Option<Value> {
    let insts = || candidate.blocks.iter().flat_map(|&block| &function[block].insts).copied();
    if function[candidate.header].is_from_routine
        || !insts().any(|value| reads_coherently(&function[value].op))
    {
        return None;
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
    let is_poll = |&value: &Value| {
        let (op, args) = (&function[value].op, &function[value].args);
        let is_fixed_address =
            |arg: &Value| function.ty(*arg) == Type::I64 && !variant.contains(arg);
        let repeats_an_update = || {
            let has_fixed_address = match op {
                Op::Atomic(..) => !variant.contains(&args[0]),
                _ => args.iter().any(is_fixed_address),
            };
            has_fixed_address && !is_lock_free_update(function, candidate, value)
        };
        let only_reads = !matches!(op, Op::Atomic(..)) && !op.does(Effects::WRITES);
        reads_coherently(op) && (only_reads || repeats_an_update())
    };
    let polls: Vec<Value> = insts().filter(is_poll).collect();
    let first = *polls.first()?;
    leads_to_exit(function, dominators, candidate, polls.into_iter().collect()).then_some(first)
}

/// Whether a cycle holds a read of what other threads may be writing.
pub fn may_poll(function: &Function) -> bool {
    let cycles = cycles_in(function, &function.block_ids().collect::<Vec<_>>());
    let repeats =
        function.block_ids().filter(|&block| function.successors(block).any(|next| next == block));
    let mut looped =
        cycles.into_iter().flatten().chain(repeats).flat_map(|block| &function[block].insts);
    looped.any(|&value| {
        let op = &function[value].op;
        reads_coherently(op) || op.access().is_some_and(|access| access.scope.is_some())
    })
}

fn reads_coherently(op: &Op) -> bool {
    op.does(Effects::POLLS)
}

/// A compare-and-swap that retries with the value which it found: some lane always succeeds.
fn is_lock_free_update(function: &Function, candidate: &Loop, atomic: Value) -> bool {
    let uncast = |value: Value| {
        function.operands_of(value, Spv::Bitcast).map_or(value, |operands| operands[0])
    };
    let args = &function[atomic].args;
    let expected = match function[atomic].op {
        Op::Atomic(Spv::AtomicCompareExchange, _) => &args[1..2],
        Op::Atomic(..) => &[],
        // Which operand of a snippet or a builtin is compared is not known.
        _ => &args[..],
    };
    let edges = candidate.latches.iter().flat_map(|&latch| &function[latch].end.edges);
    let edges = edges.filter(|edge| edge.target == candidate.header);
    let params = &function[candidate.header].params;
    expected
        .iter()
        .filter_map(|&it| params.iter().position(|&param| param == uncast(it)))
        .any(|position| edges.clone().all(|edge| uncast(edge.args[position]) == atomic))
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

/// The warp operations that lanes may reach in different rounds: behind a yield, and if operations
/// may be split, where only some lanes come. A barrier, or an operation that the whole warp runs at
/// one place, brings the lanes together again.
pub fn waiting_warp_operations(function: &Function, is_tangled: bool) -> FxHashSet<Value> {
    let is_split = lanes_may_wait_at(function, is_tangled).is_some();
    let mut may_lack_lanes = vec![false; function.blocks.len()];
    if is_split {
        let dominators = Dominators::new(function);
        let divergence = Divergence::new(function, &dominators, Group::Warp);
        let is_whole = divergence.entered_whole(function, &dominators);
        let lacks = |it: Block| (is_tangled || divergence.is_partial(it)) && !is_whole[it.index()];
        may_lack_lanes = function.block_ids().map(lacks).collect();
    }
    let mut found = FxHashSet::default();
    let mut entered_apart = vec![false; function.blocks.len()];
    let mut pending: Vec<Block> = function.block_ids().collect();
    while let Some(block) = pending.pop() {
        let (mut are_apart, mut lacks_lanes) =
            (entered_apart[block.index()], may_lack_lanes[block.index()]);
        for &value in &function[block].insts {
            let inst = &function[value];
            if matches!(inst.op, Op::Yield | Op::Recruit(_)) {
                are_apart = true;
            } else if inst.op.syncs_block() {
                are_apart = lacks_lanes;
            } else if (are_apart || lacks_lanes) && inst.op.syncs_warp() {
                found.insert(value);
                lacks_lanes &= inst.op != Op::Converge;
                // Split lanes may have met others at another place, and go on from there.
                are_apart = inst.op != Op::Converge
                    && (is_split || function.constant_of(inst.args[0]) != Some(u32::MAX.into()));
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

/// A warp operation that may have to wait for lanes at another place, or in another turn of a loop.
pub fn lanes_may_wait_at(function: &Function, is_tangled: bool) -> Option<Value> {
    let first = function.find(Op::syncs_warp)?;
    if is_tangled {
        return Some(first);
    }
    let dominators = Dominators::new(function);
    let divergence = Divergence::new(function, &dominators, Group::Warp);
    split_warp_operation(function, &dominators, &divergence)
}
