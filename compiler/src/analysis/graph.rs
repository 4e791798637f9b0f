//! Walks over the control-flow graph, and over plain graphs of indices.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Function};

pub type Neighbours = SmallVec<[Block; 2]>;

/// The reachable blocks, each before its successors but for edges that close a cycle.
pub fn reverse_postorder(function: &Function) -> Vec<Block> {
    ordered_from(Function::ENTRY, function.blocks.len(), |block, index| {
        function[block].end.edges.get(index).map(|edge| edge.target)
    })
}

pub fn most_edges_into_a_block(function: &Function) -> usize {
    let sources = predecessors(function, &reverse_postorder(function));
    sources.iter().map(Neighbours::len).max().unwrap_or(0)
}

pub(super) fn ordered_from(
    root: Block,
    count: usize,
    successor: impl Fn(Block, usize) -> Option<Block>,
) -> Vec<Block> {
    let mut is_seen = vec![false; count];
    let mut order = Vec::with_capacity(count);
    let mut stack = Vec::with_capacity(count);
    stack.push((root, 0));
    is_seen[root.index()] = true;
    while let Some((block, next)) = stack.last_mut() {
        *next += 1;
        match successor(*block, *next - 1) {
            Some(target) if !std::mem::replace(&mut is_seen[target.index()], true) => {
                stack.push((target, 0))
            }
            Some(_) => {}
            None => order.extend(stack.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}

/// For each block, the source of each edge that enters it from one of `blocks`.
pub fn predecessors(function: &Function, blocks: &[Block]) -> Vec<Neighbours> {
    let mut predecessors = Vec::with_capacity(function.blocks.len());
    predecessors.resize_with(function.blocks.len(), Neighbours::new);
    for &block in blocks {
        function.successors(block).for_each(|target| predecessors[target.index()].push(block));
    }
    predecessors
}

/// Marks the blocks that can be reached from `starts`, themselves included.
pub fn reachable_from(function: &Function, starts: impl IntoIterator<Item = Block>) -> Vec<bool> {
    let mut is_reached = vec![false; function.blocks.len()];
    let mut pending: Vec<Block> = starts.into_iter().collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block.index()], true) {
            pending.extend(function.successors(block));
        }
    }
    is_reached
}

/// The cycles of several blocks among `blocks`.
pub fn cycles_in(function: &Function, blocks: &[Block]) -> Vec<Vec<Block>> {
    let positions: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let inside = |&block: &Block| {
        function.successors(block).filter_map(|target| positions.get(&target).copied()).collect()
    };
    let components = strong_components(&blocks.iter().map(inside).collect::<Vec<_>>());
    let cycles = components.into_iter().filter(|component| component.len() > 1);
    cycles
        .map(|component| component.into_iter().map(|position| blocks[position]).collect())
        .collect()
}

/// The strongly connected components of a graph, each after those that it reaches (Tarjan).
pub fn strong_components(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const FINISHED: usize = usize::MAX - 1;
    let mut low = vec![UNSEEN; successors.len()];
    let (mut open, mut components) = (Vec::new(), Vec::new());
    for root in 0..successors.len() {
        if low[root] != UNSEEN {
            continue;
        }
        low[root] = open.len();
        let mut walk = vec![(root, open.len(), 0)];
        open.push(root);
        while let Some(&mut (node, position, ref mut next)) = walk.last_mut() {
            match successors[node].get(*next) {
                Some(&target) if low[target] == UNSEEN => {
                    low[target] = open.len();
                    walk.push((target, open.len(), 0));
                    open.push(target);
                }
                Some(&target) => {
                    low[node] = low[node].min(low[target]);
                    *next += 1;
                }
                None => {
                    walk.pop();
                    if low[node] == position {
                        let component = open.split_off(position);
                        component.iter().for_each(|&member| low[member] = FINISHED);
                        components.push(component);
                    }
                }
            }
        }
    }
    components
}
