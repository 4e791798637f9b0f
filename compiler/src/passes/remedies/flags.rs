//! Keeps a flag that IGC negates for all lanes from outlasting its loop.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominators, natural_loops};
use crate::ir::{Block, Function, Op, Rewrite, Spv, Value, Values};

/// LLVM moves what is used only behind a loop out of it, so a use by such a value counts too.
/// That includes a choice by branches, of which it makes a select.
pub fn hide_negated_flags(function: &mut Function) {
    if !function.contains(negates) {
        return;
    }
    let mut uses: FxHashMap<Value, u32> = FxHashMap::default();
    let flags = function.uses().filter(|&value| negates(&function[value].op));
    flags.for_each(|value| *uses.entry(value).or_default() += 1);
    uses.retain(|_, count| *count > 1);
    if uses.is_empty() {
        return;
    }
    let (homes, mut wanted) = (function.defining_blocks(), FxHashSet::default());
    let dominators = Dominators::new(function);
    for own_loop in natural_loops(&dominators) {
        let is_inside =
            |value: &Value| homes[value.index()].is_some_and(|it| own_loop.contains(it));
        if !uses.keys().any(is_inside) {
            continue;
        }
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
                pending.extend(inputs_of_choice(function, &dominators, home, value));
            }
        }
        wanted.extend(uses.keys().copied().filter(|flag| seen.contains(flag)));
    }
    let is_wanted = |_: &Function, value: Value| wanted.contains(&value);
    function.rewrite_where(is_wanted, |function, value| {
        let inst = function[value].clone();
        let flag = function.push(inst.op, inst.ty, &inst.args);
        Rewrite::With(function.hidden(flag))
    });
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

fn negates(op: &Op) -> bool {
    use Spv::*;
    matches!(
        op,
        Op::Spirv(
            LogicalNot
                | LogicalEqual
                | FOrdNotEqual
                | FUnordEqual
                | FUnordLessThan
                | FUnordLessThanEqual
                | FUnordGreaterThan
                | FUnordGreaterThanEqual
        )
    )
}
