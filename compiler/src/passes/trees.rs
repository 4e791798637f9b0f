//! Replaces or hides the trees that the table's pattern rows describe.
//!
//! Assumes recovered pointers and no dead code, as the device's compiler will see it. Trees are
//! found before anything changes, so the order of the instructions does not matter.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Problem;
use crate::facts::KernelFacts;
use crate::ir::{Block, Function, Rewrite, Value};
use crate::patterns::{Finder, Head, Place};
use crate::translate::{Context, PatternsByRoot};

pub fn route_trees(
    context: &mut Context,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Problem> {
    let active = context.active_patterns();
    replace_trees(context, function, facts, &active.replacing)?;
    let (finder, mut places) = (Finder::new(function), Vec::new());
    for (root, candidates) in roots(function, &active.hiding) {
        context
            .add_hidden_places(&finder, facts, candidates, root, &mut places)
            .map_err(|fault| fault.at(function[root].location))?;
    }
    if !places.is_empty() {
        hide(function, places);
    }
    Ok(())
}

fn roots<'p, Candidates>(
    function: &Function,
    patterns: &'p FxHashMap<Head, Candidates>,
) -> impl Iterator<Item = (Value, &'p Candidates)> {
    let blocks = if patterns.is_empty() { &[] } else { &function.blocks[..] };
    let values = blocks.iter().flat_map(|block| &block.insts);
    values.filter_map(|&value| Some((value, patterns.get(&Head::of(function, value)?.0)?)))
}

fn replace_trees<'a>(
    context: &mut Context<'a>,
    function: &mut Function,
    facts: &KernelFacts,
    patterns: &PatternsByRoot<'a>,
) -> Result<(), Problem> {
    let (finder, mut replacements) = (Finder::new(function), FxHashMap::default());
    for (root, candidates) in roots(function, patterns) {
        let found = context.replacement_of(&finder, facts, candidates, root);
        let found = found.map_err(|fault| fault.at(function[root].location))?;
        replacements.extend(found.map(|replacement| (root, replacement)));
    }
    if replacements.is_empty() {
        return Ok(());
    }
    let mut failure = None;
    function.rewrite(|function, value| {
        let Some(replacement) = replacements.get(&value) else { return Rewrite::Keep };
        match context.replace_tree(function, replacement) {
            Ok(new) => Rewrite::With(function.bitcast(new, function.ty(value))),
            Err(fault) => {
                failure.get_or_insert(fault.at(function[value].location));
                Rewrite::Keep
            }
        }
    });
    failure.map_or(Ok(()), Err)?;
    context.route_deferred(function, facts)?;
    super::simplify(function);
    Ok(())
}

fn hide(function: &mut Function, mut places: Vec<Place>) {
    places.sort_unstable();
    places.dedup();
    let results: FxHashSet<Value> = (places.iter())
        .filter_map(|place| if let Place::Result(value) = place { Some(*value) } else { None })
        .collect();
    let mut operands: FxHashSet<Place> = places.iter().copied().collect();
    // A second mask would cancel the first.
    operands.retain(|&place| match place {
        Place::Operand(user, index) => !results.contains(&function[user].args[index]),
        Place::Argument { block, edge, position } => {
            !results.contains(&function[block].end.edges[edge].args[position])
        }
        Place::Result(_) => false,
    });
    let mask = at_start_of(function, Function::ENTRY, Function::hiding_mask);
    for &place in places.iter().filter(|place| operands.contains(place)) {
        if let Place::Argument { block, edge, position } = place {
            function.cursor = block;
            let hidden = function.hidden_by(function[block].end.edges[edge].args[position], mask);
            function[block].end.edges[edge].args[position] = hidden;
        }
    }
    for block in function.block_ids() {
        hide_params(function, block, &results, mask);
    }
    function.rewrite(|function, value| {
        for index in 0..function[value].args.len() {
            if operands.contains(&Place::Operand(value, index)) {
                function[value].args[index] = function.hidden_by(function[value].args[index], mask);
            }
        }
        if !results.contains(&value) || !function.can_hide(value) {
            return Rewrite::Keep;
        }
        let inst = function[value].clone();
        let copy = function.push(inst.op, inst.ty, &inst.args);
        Rewrite::With(function.hidden_by(copy, mask))
    });
}

/// Puts a new parameter in the place of each hidden one, which then stands for its hidden value.
fn hide_params(function: &mut Function, block: Block, hidden: &FxHashSet<Value>, mask: Value) {
    for position in 0..function[block].params.len() {
        let old = function[block].params[position];
        if hidden.contains(&old) && function.can_hide(old) {
            let new = function.new_param(block, function.ty(old));
            function[block].params.swap_remove(position);
            let masked = at_start_of(function, block, |function| function.hidden_by(new, mask));
            function.replace(old, masked);
        }
    }
}

fn at_start_of(
    function: &mut Function,
    block: Block,
    build: impl FnOnce(&mut Function) -> Value,
) -> Value {
    let body = std::mem::take(&mut function[block].insts);
    function.cursor = block;
    let value = build(function);
    function[block].insts.extend(body);
    value
}
