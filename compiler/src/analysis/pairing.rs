//! Finds warp operations whose lanes may arrive apart.
//!
//! Since sm_70, an operation waits for the lanes of its mask to reach any operation of its kind with
//! that mask. Lockstep lanes cannot wait so: they run one path of a fork, and then the other.

use rustc_hash::FxHashMap;

use super::divergence::converges;
use super::{Divergence, Dominators};
use crate::ir::{Block, Function, Op, Value};

/// A set of classes of operations. Two operations can meet only if they share a class.
type Classes = u64;

/// For each kind of operation: the whole warp, and then buckets of other constant masks.
const CLASSES_PER_KIND: u32 = 21;

/// One whose lanes may meet in different instructions, or in different turns of a loop.
pub fn split_warp_operation(
    function: &Function,
    dominators: &Dominators,
    divergence: &Divergence,
) -> Option<Value> {
    let (homes, mut candidates) = (function.defining_blocks(), Vec::new());
    let mut pairing =
        Pairing { function, dominators, divergence, waiting: vec![0; function.blocks.len()] };
    let is_whole = divergence.entered_whole(function, dominators);
    let may_lack_lanes = |&&block: &&Block| {
        divergence.is_partial(block) && !is_whole[block.index()] && !converges(function, block)
    };
    for &block in dominators.order().iter().filter(may_lack_lanes) {
        for &value in function[block].insts.iter().filter(|&&value| function[value].op.syncs_warp())
        {
            let mask = function[value].args[0];
            if !homes[mask.index()]
                .is_some_and(|home| pairing.names_only_lanes_that_come(mask, home, block))
            {
                pairing.waiting[block.index()] |= classes_of(function, value);
                candidates.push((block, value));
            }
        }
    }
    candidates.first()?;
    let ahead = first_operations(function, dominators);
    let (top, classes) = (pairing.meet_in_two_arms())
        .or_else(|| pairing.meet_behind_join(&ahead))
        .or_else(|| pairing.meet_behind_loop(&ahead))?;
    let is_culprit = |&&(block, value): &&(Block, Value)| {
        dominators.dominates(top, block) && classes_of(function, value) & classes != 0
    };
    candidates.iter().find(is_culprit).or(candidates.first()).map(|&(_, value)| value)
}

/// The classes of operations that may meet, and a block that dominates one of them.
type Meeting = Option<(Block, Classes)>;

struct Pairing<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    divergence: &'a Divergence,
    /// For each block, the operations that may wait for a lane which does not run it.
    waiting: Vec<Classes>,
}

impl Pairing<'_> {
    /// The active lanes, or a ballot on the condition of the only fork since.
    fn names_only_lanes_that_come(&self, mask: Value, home: Block, user: Block) -> bool {
        let function = self.function;
        match function[mask].op {
            Op::ActiveMask => true,
            Op::Ballot => {
                let vote = function.subject_of(function[mask].args[1]);
                self.dominators.parent(user) == Some(home)
                    && self.dominators.predecessors(user).len() == 1
                    && function[home].end.values.iter().any(|&it| function.subject_of(it) == vote)
            }
            _ => false,
        }
    }

    fn meet_in_two_arms(&self) -> Meeting {
        let Self { function, dominators, divergence, .. } = *self;
        let mut subtrees = self.waiting.clone();
        // By parent: the operations in its arms, those that two arms share, and whether they part.
        let mut arms: FxHashMap<Block, (Classes, Classes, bool)> = FxHashMap::default();
        dominators.order().iter().rev().find_map(|&block| {
            let parent = dominators.parent(block)?;
            let own = subtrees[block.index()];
            subtrees[parent.index()] |= own;
            let (others, share, part) = arms.entry(parent).or_default();
            *part |= divergence.forks(function, parent) || divergence.is_join(block);
            if !divergence.post_dominators.dominates(block, parent) {
                *share |= *others & own;
                *others |= own;
            }
            (*share != 0 && *part).then_some((parent, *share))
        })
    }

    /// Lanes that pass an operation by go on from a join in its iterated dominance frontier.
    fn meet_behind_join(&self, ahead: &[Classes]) -> Meeting {
        let Self { function, dominators, divergence, .. } = *self;
        let Some(frontiers) = dominators.frontiers() else { return Some((Function::ENTRY, !0)) };
        let mut passed = self.waiting.clone();
        let mut pending: Vec<Block> =
            function.block_ids().filter(|it| passed[it.index()] != 0).collect();
        while let Some(block) = pending.pop() {
            let classes = passed[block.index()];
            for &join in &frontiers[block.index()] {
                let start = dominators.parent(join).filter(|_| !dominators.dominates(join, block));
                if divergence.is_join(join)
                    && !function[join].is_from_routine
                    && divergence.parts_between(start.unwrap_or(join), block)
                    && classes & ahead[join.index()] != 0
                {
                    return Some((block, classes & ahead[join.index()]));
                }
                if classes & !passed[join.index()] != 0 {
                    passed[join.index()] |= classes;
                    pending.push(join);
                }
            }
        }
        None
    }

    /// A routine's loop has as many turns in each lane of a mask.
    fn meet_behind_loop(&self, ahead: &[Classes]) -> Meeting {
        let function = self.function;
        let loops = self.divergence.loops.iter();
        loops.filter(|it| !function[it.header].is_from_routine).find_map(|it| {
            let inside = it.blocks.iter().fold(0, |all, block| all | self.waiting[block.index()]);
            let targets = it.blocks.iter().flat_map(|&block| function.successors(block));
            let behind = targets.filter(|&target| !it.contains(target));
            let classes = inside & behind.fold(0, |all, target| all | ahead[target.index()]);
            (classes != 0).then_some((it.header, classes))
        })
    }
}

/// For each block, the operations that a lane may reach from it while another lane waits. It gets
/// past no barrier, and no operation of the whole warp.
fn first_operations(function: &Function, dominators: &Dominators) -> Vec<Classes> {
    let mut ahead = vec![0; function.blocks.len()];
    let mut is_open = vec![true; function.blocks.len()];
    for block in function.block_ids() {
        for &value in &function[block].insts {
            let inst = &function[value];
            if inst.op.syncs_warp() {
                ahead[block.index()] |= classes_of(function, value);
            }
            if inst.op.syncs_block()
                || inst.op.syncs_warp()
                    && function.constant_of(inst.args[0]) == Some(u32::MAX.into())
            {
                is_open[block.index()] = false;
                break;
            }
        }
    }
    let mut pending = dominators.order().to_vec();
    while let Some(block) = pending.pop() {
        let classes = ahead[block.index()];
        for &source in dominators.predecessors(block) {
            if is_open[source.index()] && classes & !ahead[source.index()] != 0 {
                ahead[source.index()] |= classes;
                pending.push(source);
            }
        }
    }
    ahead
}

fn classes_of(function: &Function, operation: Value) -> Classes {
    let inst = &function[operation];
    if inst.op == Op::Converge {
        return 0;
    }
    let kind = [Op::Shuffle, Op::Ballot].iter().position(|op| *op == inst.op).unwrap_or(2) as u32;
    let classes = match function.constant_of(inst.args[0]).map(|mask| mask as u32) {
        Some(u32::MAX) => 1,
        Some(mask) => 2 << (mask % (CLASSES_PER_KIND - 2)),
        None => (1 << CLASSES_PER_KIND) - 1,
    };
    classes << (kind * CLASSES_PER_KIND)
}
