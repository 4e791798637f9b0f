//! Folds constants and branches, merges equal pure values, and removes dead code and idle blocks.
//!
//! Assumes SSA. Leaves unreachable blocks empty.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::analysis::{Dominators, Neighbours, predecessors, reverse_postorder};
use crate::ir::{Block, BlockData, Edge, Flow, Function, Inst, Op, Rewrite, Spv, Value, Values};

/// Each round only finds what loops hid from the last, so few are of use.
const MAX_ROUNDS: u32 = 6;

pub fn simplify(function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let has_cut_edges = fold_values(function);
        let order = clear_unreachable(function);
        let sources = predecessors(function, &order);
        let has_replaced = replace_constant_params(function, &order, &sources);
        remove_dead_values(function, &order, &sources);
        join_blocks(function, &order);
        if !has_cut_edges && !has_replaced {
            break;
        }
    }
}

/// Tells whether a branch was decided.
fn fold_values(function: &mut Function) -> bool {
    let dominators = Dominators::new(function);
    let mut known = Known { by_operand: vec![None; function.insts.len()], ..Known::default() };
    let mut is_live = vec![false; function.blocks.len()];
    is_live[Function::ENTRY.index()] = true;
    let mut has_cut_edges = false;
    for &block in dominators.order() {
        let sources = dominators.predecessors(block);
        let is_later = |source: Block| dominators.position(source) >= dominators.position(block);
        // In irreducible flow, a block may be reached only from one that comes after it.
        is_live[block.index()] |=
            sources.iter().any(|&source| is_later(source) && !dominators.dominates(block, source));
        if !is_live[block.index()] {
            continue;
        }
        if !function[block].params.is_empty() && !sources.iter().any(|&source| is_later(source)) {
            let live: Vec<Block> =
                sources.iter().copied().filter(|source| is_live[source.index()]).collect();
            replace_params_of(function, block, &live);
        }
        function.rewrite_block(block, |function, value| {
            if !function[value].op.is_pure() {
                return Rewrite::Keep;
            }
            if let Some(folded) = function.fold_again(value) {
                return Rewrite::With(folded);
            }
            let first = known.entry(function, block, value);
            if first.1 != value
                && are_equal(&function[first.1], &function[value])
                && dominators.dominates(first.0, block)
            {
                return Rewrite::With(first.1);
            }
            *first = (block, value);
            Rewrite::Keep
        });
        function.resolve_terminator(block);
        has_cut_edges |= fold_branch(function, block);
        function.successors(block).for_each(|target| is_live[target.index()] = true);
    }
    has_cut_edges
}

/// The last of each set of equal instructions, with its block.
#[derive(Default)]
struct Known {
    /// The first set whose youngest operand this is. Most have no other, and this spares them the
    /// cache misses of a map.
    by_operand: Vec<Option<(Block, Value)>>,
    by_hash: FxHashMap<u64, (Block, Value)>,
}

impl Known {
    fn entry(&mut self, function: &Function, block: Block, value: Value) -> &mut (Block, Value) {
        let inst = &function[value];
        if let Some(slot) =
            inst.args.iter().max().and_then(|it| self.by_operand.get_mut(it.index()))
            && slot.is_none_or(|(_, first)| are_equal(&function[first], inst))
        {
            return slot.get_or_insert((block, value));
        }
        let mut hash = FxHasher::default();
        (&inst.op, inst.ty.number()).hash(&mut hash);
        inst.args.iter().for_each(|arg| arg.hash(&mut hash));
        self.by_hash.entry(hash.finish()).or_insert((block, value))
    }
}

fn are_equal(left: &Inst, right: &Inst) -> bool {
    left.args.iter().eq(&right.args) && left.ty == right.ty && left.op == right.op
}

fn fold_branch(function: &mut Function, block: Block) -> bool {
    let end = &function[block].end;
    let (Flow::Branch, &[condition], [if_true, if_false]) =
        (end.flow, &end.values[..], &end.edges[..])
    else {
        return false;
    };
    let is_simplest = function.constant_of(condition).is_none()
        && function.operands_of(condition, Spv::LogicalNot).is_none();
    if is_simplest && if_true != if_false {
        return false;
    }
    let (if_true, if_false) = (if_true.clone(), if_false.clone());
    function.cursor = block;
    match (function.constant_of(condition), function.operands_of(condition, Spv::LogicalNot)) {
        (Some(0), _) => function.jump(if_false),
        (Some(_), _) => function.jump(if_true),
        _ if if_true == if_false => function.jump(if_true),
        (_, Some(&[negated])) => function.branch(negated, if_false, if_true),
        _ => {}
    }
    function[block].end.flow == Flow::Jump
}

fn clear_unreachable(function: &mut Function) -> Vec<Block> {
    let order = reverse_postorder(function);
    let mut is_reachable = vec![false; function.blocks.len()];
    order.iter().for_each(|block| is_reachable[block.index()] = true);
    for block in function.block_ids().filter(|block| !is_reachable[block.index()]) {
        function[block] = BlockData::default();
    }
    order
}

/// Replaces each parameter that only ever gets one value, or itself.
fn replace_constant_params(
    function: &mut Function,
    order: &[Block],
    sources: &[Neighbours],
) -> bool {
    let mut has_replaced = false;
    for &block in order[1..].iter().rev().chain(&order[1..]) {
        has_replaced |= replace_params_of(function, block, &sources[block.index()]);
    }
    function.apply_replacements();
    has_replaced
}

/// A replaced parameter stays in its block's list until dead values are removed.
fn replace_params_of(function: &mut Function, block: Block, sources: &[Block]) -> bool {
    let mut has_replaced = false;
    for position in 0..function[block].params.len() {
        let param = function[block].params[position];
        if !matches!(function[param].op, Op::Param) {
            continue;
        }
        let edges = sources
            .iter()
            .flat_map(|&source| &function[source].end.edges)
            .filter(|edge| edge.target == block);
        let args: Values = edges.map(|edge| edge.args[position]).collect();
        let mut others =
            args.into_iter().map(|arg| function.resolve(arg)).filter(|&arg| arg != param);
        if let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) {
            function.replace(param, only);
            has_replaced = true;
        }
    }
    has_replaced
}

fn remove_dead_values(function: &mut Function, order: &[Block], sources: &[Neighbours]) {
    let mut params: FxHashMap<Value, (Block, usize)> = FxHashMap::default();
    params.reserve(order.iter().map(|&block| function[block].params.len()).sum());
    let mut pending: Vec<Value> = Vec::with_capacity(function.insts.len());
    pending.extend(&function[Function::ENTRY].params);
    for &block in order {
        let data = &function[block];
        params.extend(
            data.params.iter().enumerate().map(|(position, &param)| (param, (block, position))),
        );
        pending.extend(
            data.insts.iter().filter(|&&value| function[value].op.has_effect(function.ty(value))),
        );
        pending.extend(&data.end.values);
    }
    let mut is_live = vec![false; function.insts.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_live[value.index()], true) {
            continue;
        }
        for &arg in function[value].args.iter().filter(|arg| !is_live[arg.index()]) {
            pending.push(arg);
        }
        if let Some(&(block, position)) =
            (matches!(function[value].op, Op::Param)).then(|| params.get(&value)).flatten()
        {
            let edges =
                sources[block.index()].iter().flat_map(|&source| &function[source].end.edges);
            pending
                .extend(edges.filter(|edge| edge.target == block).map(|edge| edge.args[position]));
        }
    }
    let has_dead_params = params.keys().any(|param| !is_live[param.index()]);
    for &block in order.iter().filter(|_| has_dead_params) {
        let mut end = std::mem::take(&mut function[block].end);
        for edge in &mut end.edges {
            let mut params = function[edge.target].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|param| is_live[param.index()]));
        }
        function[block].end = end;
    }
    for &block in order {
        function[block].params.retain(|param| is_live[param.index()]);
        function[block].insts.retain(|value| is_live[value.index()]);
    }
}

/// Skips empty blocks, and appends a block to its only predecessor.
fn join_blocks(function: &mut Function, order: &[Block]) {
    for &block in order.iter().rev() {
        for index in 0..function[block].end.edges.len() {
            let next = &function[function[block].end.edges[index].target];
            if next.params.is_empty() && next.insts.is_empty() && next.end.flow == Flow::Jump {
                function[block].end.edges[index] = next.end.edges[0].clone();
            }
        }
    }
    let order = clear_unreachable(function);
    let sources = predecessors(function, &order);
    for block in order {
        while function[block].end.flow == Flow::Jump {
            let Edge { target, args } = function[block].end.edges[0].clone();
            if target == block || sources[target.index()].len() != 1 {
                break;
            }
            let next = std::mem::take(&mut function[target]);
            next.params.into_iter().zip(args).for_each(|(param, arg)| function.replace(param, arg));
            function[block].insts.extend(next.insts);
            function[block].end = next.end;
        }
    }
    function.apply_replacements();
}
