//! Lets a barrier leave global memory unordered where no access can tell.
//!
//! A barrier must order a write before it. It must also keep a later write from overtaking a read,
//! but a read whose value has been used is over. Assumes that waits are scheduled.

use crate::analysis::{Dominators, reachable_from};
use crate::ir::{Block, Effects, Function, Op, Space, Value};

pub fn narrow_barrier_fences(function: &mut Function) {
    if !function.contains(is_barrier) {
        return;
    }
    let may_overtake = function.contains(writes) && read_outlives_barrier(function);
    let writers = function
        .block_ids()
        .filter(|&block| function[block].insts.iter().any(|&value| writes(&function[value].op)));
    let follows_write =
        reachable_from(function, writers.flat_map(|block| function.successors(block)));
    for block in function.block_ids() {
        let mut must_order = may_overtake || follows_write[block.index()];
        for index in 0..function[block].insts.len() {
            let value = function[block].insts[index];
            must_order |= writes(&function[value].op);
            if let Op::Barrier { orders_global } = &mut function[value].op {
                *orders_global = must_order;
            }
        }
    }
}

fn is_barrier(op: &Op) -> bool {
    matches!(op, Op::Barrier { .. })
}

fn writes(op: &Op) -> bool {
    op.does(Effects::WRITES)
}

fn is_global(space: Space) -> bool {
    matches!(space, Space::Global | Space::Generic)
}

/// Whether a value that comes from global memory is used behind a barrier. What is computed from
/// it counts too, since the device's compiler may put that off.
fn read_outlives_barrier(function: &Function) -> bool {
    let dominators = Dominators::new(function);
    let starts = phases_at_starts(function, &dominators);
    // For each value that comes from a read, the phase in which it was made.
    let mut made: Vec<Option<Phase>> = vec![None; function.insts.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in dominators.order() {
            let mut phase = starts[block.index()];
            for &value in &function[block].insts {
                let inst = &function[value];
                let mut sources = inst.args.iter().filter_map(|arg| made[arg.index()]).peekable();
                let comes_from_read = match inst.op {
                    Op::Load(access) if is_global(access.space) => true,
                    Op::Visa(_) | Op::Builtin(..) if inst.op.does(Effects::POLLS) => true,
                    _ => sources.peek().is_some(),
                };
                if sources.any(|source| source != phase) {
                    return true;
                }
                made[value.index()] = comes_from_read.then_some(phase);
                phase = if is_barrier(&inst.op) { Phase::Behind(value) } else { phase };
            }
            let end = &function[block].end;
            if end.uses().any(|used| made[used.index()].is_some_and(|source| source != phase)) {
                return true;
            }
            for edge in &end.edges {
                for (param, arg) in function[edge.target].params.iter().zip(&edge.args) {
                    if made[arg.index()].is_some() {
                        let start = starts[edge.target.index()];
                        has_changed |= made[param.index()].replace(start).is_none();
                    }
                }
            }
        }
    }
    false
}

/// Names the last barrier. Between a definition and a use in one phase, none was passed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Behind(Value),
    /// The entry, or a block at which different phases meet.
    From(Block),
}

fn phases_at_starts(function: &Function, dominators: &Dominators) -> Vec<Phase> {
    let last_barrier = |block: Block| {
        function[block].insts.iter().copied().rfind(|&value| is_barrier(&function[value].op))
    };
    let barriers: Vec<Option<Value>> = function.block_ids().map(last_barrier).collect();
    let mut starts = vec![None; function.blocks.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in dominators.order() {
            let own = Phase::From(block);
            let mut incoming = dominators.predecessors(block).iter().filter_map(|source| {
                barriers[source.index()].map(Phase::Behind).or(starts[source.index()])
            });
            let common = incoming.next().filter(|&first| incoming.all(|other| other == first));
            let phase = common.filter(|_| starts[block.index()] != Some(own)).unwrap_or(own);
            has_changed |= starts[block.index()].replace(phase) != Some(phase);
        }
    }
    starts.into_iter().map(|phase| phase.unwrap_or(Phase::From(Function::ENTRY))).collect()
}
