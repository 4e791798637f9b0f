//! Shuffles a value to the same lanes only once in a block, as products that share a factor would not.
//!
//! Assumes that waits are scheduled, so that a block's lanes run together from its start to its end.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Input, Op, Rewrite, Spv};

pub fn share_shuffles(function: &mut Function) {
    if !function.contains(|op| matches!(op, Op::Visa(snippet) if snippet.header.halves)) {
        return;
    }
    for block in function.block_ids() {
        let mut known = FxHashMap::default();
        function.rewrite_block(block, |function, value| {
            let inst = &function[value];
            let flip = (inst.op == Op::Shuffle)
                .then(|| function.with_constant(inst.args[2], Spv::BitwiseXor))
                .flatten()
                .filter(|(lane, _)| function[*lane].op == Op::Input(Input::Lane));
            match flip.map(|(_, bits)| *known.entry((inst.args[1], bits)).or_insert(value)) {
                Some(first) if first != value => Rewrite::With(first),
                _ => Rewrite::Keep,
            }
        });
    }
    function.apply_replacements();
}
