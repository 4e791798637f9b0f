//! Keeps IGC from deciding a choice in a loop by the condition of one of its exits.

use rustc_hash::FxHashSet;

use crate::analysis::{Dominators, natural_loops};
use crate::ir::{Block, Flow, Function, Rewrite, Spv, Type, Value, Values};

/// Gives each choice in a loop a condition that the device's compiler cannot match with an exit's.
/// Branches count too, since it may turn them into selects.
pub fn hide_exit_conditions(function: &mut Function) {
    let (selects, branches) = choices_on_exit_conditions(function);
    // Each has its own mark, since the exit of an inner loop may be a choice in an outer one.
    let mut mark = 0;
    let mut hidden = |function: &mut Function, condition: Value| {
        mark += 1;
        let [set, clear] = [mark, 0].map(|bits| function.constant(Type::I32, bits));
        let (bits, zero) =
            (function.select(condition, set, clear), function.opaque_zero(Type::I32));
        let bits = function.binary(Spv::BitwiseOr, bits, zero);
        function.compare_constant(Spv::IEqual, bits, mark)
    };
    for block in function.block_ids().filter(|block| branches.contains(block)) {
        function.cursor = block;
        let condition = function[block].end.values[0];
        function[block].end.values[0] = hidden(function, condition);
    }
    if selects.is_empty() {
        return;
    }
    function.rewrite(|function, value| {
        if selects.contains(&value) {
            let condition = function[value].args[0];
            function[value].args[0] = hidden(function, condition);
        }
        Rewrite::Keep
    });
}

fn choices_on_exit_conditions(function: &Function) -> (FxHashSet<Value>, FxHashSet<Block>) {
    let subject_of_select =
        |value| Some(function.subject_of(function.operands_of(value, Spv::Select)?[0]));
    let subject_of_branch = |block: Block| {
        let end = &function[block].end;
        (end.flow == Flow::Branch).then(|| function.subject_of(end.values[0]))
    };
    let (mut selects, mut branches) = (FxHashSet::default(), FxHashSet::default());
    let dominators = Dominators::new(function);
    for it in natural_loops(&dominators) {
        let leaves = |block: &Block| function.successors(*block).any(|target| !it.contains(target));
        let (exits, others): (Vec<Block>, Vec<Block>) = it.blocks.iter().copied().partition(leaves);
        // IGC is right about a single exit that every iteration passes.
        if matches!(exits[..], [exit] if it.latches.iter().all(|&latch| dominators.dominates(exit, latch)))
        {
            continue;
        }
        let tested: FxHashSet<Values> = exits.into_iter().filter_map(subject_of_branch).collect();
        let is_tested =
            |subject: Option<Values>| subject.is_some_and(|subject| tested.contains(&subject));
        let values = it.blocks.iter().flat_map(|&block| &function[block].insts).copied();
        selects.extend(values.filter(|&value| is_tested(subject_of_select(value))));
        branches.extend(others.into_iter().filter(|&block| is_tested(subject_of_branch(block))));
    }
    (selects, branches)
}
