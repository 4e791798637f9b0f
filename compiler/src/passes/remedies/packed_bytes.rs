//! Keeps a word that IGC packs byte by byte out of the registers of its sources.

use super::phis::hide_arguments;
use crate::ir::{Function, Op, Rewrite, Space, Spv, Type, Value};

/// Only a phi makes two values share a register. LLVM also makes phis of what is stored and loaded
/// again, and gives a load the bytes that were stored before it.
pub fn hide_packed_words(function: &mut Function) {
    let mut spaces_with_bytes = Vec::new();
    for value in function.placed() {
        if let Op::Store(access) = function[value].op
            && access.element == Type::I8
            && !spaces_with_bytes.contains(&access.space)
        {
            spaces_with_bytes.push(access.space);
        }
    }
    let is_packed = |function: &Function, value| may_be_packed(function, value, &spaces_with_bytes);

    let mut places = Vec::new();
    for block in function.block_ids() {
        for (index, edge) in function[block].end.edges.iter().enumerate() {
            let packed = edge.args.iter().enumerate().filter(|(_, it)| is_packed(function, **it));
            places.extend(packed.map(|(position, _)| ((block, index), position)));
        }
    }
    hide_arguments(function, &places);

    let stores_packed = |function: &Function, value: Value| {
        let inst = &function[value];
        matches!(inst.op, Op::Store(_)) && inst.args[1..].iter().any(|&it| is_packed(function, it))
    };
    function.rewrite_where(stores_packed, |function, store| {
        for position in 1..function[store].args.len() {
            let word = function[store].args[position];
            if is_packed(function, word) {
                function[store].args[position] = function.hidden(word);
            }
        }
        Rewrite::Keep
    });
}

fn may_be_packed(function: &Function, value: Value, spaces_with_bytes: &[Space]) -> bool {
    let word = function.operands_of(value, Spv::Bitcast).map_or(value, |operands| operands[0]);
    let inst = &function[word];
    let maker = if matches!(inst.op, Op::Result(_)) { &function[inst.args[0]] } else { inst };
    matches!(inst.ty, Type::I32 | Type::F32)
        && match maker.op {
            Op::Pack => maker.args.iter().any(|&piece| {
                function.ty(piece) == Type::I8 || matches!(function[piece].op, Op::Pack)
            }),
            Op::Load(access) => spaces_with_bytes.contains(&access.space),
            _ => false,
        }
}
