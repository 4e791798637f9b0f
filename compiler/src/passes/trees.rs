//! Replaces or hides the trees that the table's pattern rows describe.
//!
//! Assumes recovered pointers and no dead code, as the device's compiler will see it. Trees are
//! found before anything changes, so the order of the instructions does not matter.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::diagnostic::Problem;
use crate::facts::KernelFacts;
use crate::ir::{Block, Function, Rewrite, Spv, Value};
use crate::patterns::{Finder, Place};
use crate::translate::{PatternsByRoot, Replacement, Router};

pub fn route_trees(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Problem> {
    let active = router.active_patterns();
    let mut finder = Finder::new(function);
    let replacements = find_replacements(router, &finder, facts, &active.replacing)?;
    if !replacements.is_empty() {
        drop(finder);
        replace_trees(router, function, facts, &replacements)?;
        finder = Finder::new(function);
    }
    let mut places = Vec::new();
    for root in roots(function, &active.hiding) {
        let Some(candidates) = active.hiding.at(&finder, root) else { continue };
        router
            .add_hidden_places(&finder, facts, &candidates, root, &mut places)
            .map_err(|fault| fault.at(function[root].location))?;
    }
    if !places.is_empty() {
        hide(function, places);
    }
    Ok(())
}

fn roots(function: &Function, patterns: &PatternsByRoot) -> impl Iterator<Item = Value> {
    let blocks = if patterns.is_empty() { &[] } else { &function.blocks[..] };
    blocks.iter().flat_map(|block| &block.insts).copied()
}

fn find_replacements<'a>(
    router: &mut Router<'a>,
    finder: &Finder,
    facts: &KernelFacts,
    patterns: &PatternsByRoot<'a>,
) -> Result<FxHashMap<Value, Replacement<'a>>, Problem> {
    let (function, mut replacements) = (finder.function, FxHashMap::default());
    for root in roots(function, patterns) {
        let Some(candidates) = patterns.at(finder, root) else { continue };
        let found = router.replacement_of(finder, facts, &candidates, root);
        let found = found.map_err(|fault| fault.at(function[root].location))?;
        replacements.extend(found.map(|replacement| (root, replacement)));
    }
    Ok(replacements)
}

fn replace_trees<'a>(
    router: &mut Router<'a>,
    function: &mut Function,
    facts: &KernelFacts,
    replacements: &FxHashMap<Value, Replacement<'a>>,
) -> Result<(), Problem> {
    let mut failure = None;
    function.rewrite(|function, value| {
        let Some(replacement) = replacements.get(&value) else { return Rewrite::Keep };
        match router.replace_tree(function, replacement) {
            Ok(new) => Rewrite::With(function.bitcast(new, function.ty(value))),
            Err(fault) => {
                failure.get_or_insert(fault.at(function[value].location));
                Rewrite::Keep
            }
        }
    });
    failure.map_or(Ok(()), Err)?;
    router.route_deferred(function, facts)?;
    super::simplify(function);
    Ok(())
}

/// Takes each place with the row that hides it.
fn hide(function: &mut Function, places: Vec<(Place, usize)>) {
    let masks = masks_of(function, places);
    // A second mask of the same kind would cancel the first.
    let hidden = |function: &mut Function, place: Place, value: Value, origin: Value| {
        let mask =
            masks.get(&place).filter(|&mask| masks.get(&Place::Result(origin)) != Some(mask));
        mask.map_or(value, |&mask| function.hidden_by(value, mask))
    };
    for &place in masks.keys() {
        if let Place::Argument { block, edge, position } = place {
            function.cursor = block;
            let value = function[block].end.edges[edge].args[position];
            function[block].end.edges[edge].args[position] = hidden(function, place, value, value);
        }
    }
    let origins: FxHashMap<Place, Value> = (masks.keys())
        .filter_map(|&place| match place {
            Place::Operand(user, index) => Some((place, function[user].args[index])),
            _ => None,
        })
        .collect();
    for block in function.block_ids() {
        hide_params(function, block, &masks);
    }
    function.apply_replacements();
    let mut is_touched = vec![false; function.insts.len()];
    for place in masks.keys() {
        if let Place::Result(value) | Place::Operand(value, _) = place {
            is_touched[value.index()] = true;
        }
    }
    let is_wanted = |_: &Function, value: Value| is_touched.get(value.index()) == Some(&true);
    function.rewrite_where(is_wanted, |function, value| {
        for index in 0..function[value].args.len() {
            let (place, operand) = (Place::Operand(value, index), function[value].args[index]);
            if let Some(&origin) = origins.get(&place) {
                function[value].args[index] = hidden(function, place, operand, origin);
            }
        }
        let mask = masks.get(&Place::Result(value)).filter(|_| function.can_hide(value));
        let Some(&mask) = mask else { return Rewrite::Keep };
        let inst = function[value].clone();
        let copy = function.push(inst.op, inst.ty, &inst.args);
        Rewrite::With(function.hidden_by(copy, mask))
    });
}

/// Other rows get other masks. One row may hide a value to set it apart from its other uses, and
/// the device's compiler would join them again if a second row hid those in the same way.
fn masks_of(function: &mut Function, places: Vec<(Place, usize)>) -> BTreeMap<Place, Value> {
    let mut rows: BTreeMap<Place, BTreeSet<usize>> = BTreeMap::new();
    places.into_iter().for_each(|(place, row)| _ = rows.entry(place).or_default().insert(row));
    let kinds: BTreeSet<&BTreeSet<usize>> = rows.values().collect();
    // What a routine has hidden would show again in a comparison with a value under the same mask.
    let is_taken = function.placed().any(|value| function.is_first_mask(value));
    let masks: BTreeMap<_, Value> = at_start_of(function, Function::ENTRY, |function| {
        let first = function.hiding_mask();
        // A negative factor would undo the mask's negation, and so show its high bits.
        let factors = (1..).step_by(2).skip(is_taken.into());
        let masks = factors.map(|factor| function.binary_constant(Spv::IMul, first, factor));
        kinds.into_iter().zip(masks).collect()
    });
    rows.iter().map(|(&place, kind)| (place, masks[kind])).collect()
}

/// Puts a new parameter in the place of each hidden one, which then stands for its hidden value.
fn hide_params(function: &mut Function, block: Block, masks: &BTreeMap<Place, Value>) {
    for position in 0..function[block].params.len() {
        let old = function[block].params[position];
        if let Some(&mask) = masks.get(&Place::Result(old)).filter(|_| function.can_hide(old)) {
            let new = function.new_param(block, function.ty(old));
            function[block].params.swap_remove(position);
            let masked = at_start_of(function, block, |function| function.hidden_by(new, mask));
            function.replace(old, masked);
        }
    }
}

fn at_start_of<Built>(
    function: &mut Function,
    block: Block,
    build: impl FnOnce(&mut Function) -> Built,
) -> Built {
    let body = std::mem::take(&mut function[block].insts);
    function.cursor = block;
    let value = build(function);
    function[block].insts.extend(body);
    value
}
