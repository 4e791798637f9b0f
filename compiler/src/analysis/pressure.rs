//! Estimates the registers that a kernel needs, as if its blocks ran one after another.

use super::{Divergence, Dominators, Group, natural_loops};
use crate::ir::{Function, Op, Type, Value};

/// Whether each lane holds more than so many 32-bit words of its own at some point.
pub fn needs_more_words_than(function: &Function, most: u32) -> bool {
    let dominators = Dominators::new(function);
    let spans = live_spans(function, &dominators);
    let exceeds = |counts: &dyn Fn(Value) -> bool| {
        let mut changes: Vec<(u32, i32)> = Vec::new();
        for (value, &(first, last)) in (0..).map(Value).zip(&spans) {
            if first < last
                && counts(value)
                && !matches!(function.ty(value), Type::Bool | Type::Void)
            {
                let words = function.ty(value).bits().div_ceil(32) as i32;
                changes.extend([(first, words), (last, -words)]);
            }
        }
        changes.sort_unstable();
        let mut live = 0;
        changes.iter().any(|(_, change)| {
            live += change;
            live > most as i32
        })
    };
    // Most kernels are small even if nothing is uniform.
    exceeds(&|value| !matches!(function[value].op, Op::Index(_))) && {
        let divergence = Divergence::new(function, &dominators, Group::Warp);
        exceeds(&|value| divergence.varies(value) && !matches!(function[value].op, Op::Index(_)))
    }
}

/// For each value, the numbers of its definition and of its last use. A leaf has no span.
fn live_spans(function: &Function, dominators: &Dominators) -> Vec<(u32, u32)> {
    let mut spans = vec![(u32::MAX, 0); function.insts.len()];
    let (mut blocks, mut number) = (vec![(0, 0); function.blocks.len()], 0);
    for &block in dominators.order() {
        let (data, start) = (&function[block], number);
        for &value in data.params.iter().chain(&data.insts) {
            spans[value.index()].0 = number;
            number += 1;
        }
        blocks[block.index()] = (start, number);
        number += 1;
    }
    // For each block, the first and last numbers of the loops around it, the outermost first.
    let mut loops = vec![Vec::new(); function.blocks.len()];
    for it in natural_loops(dominators) {
        let end = it.blocks.last().map_or(0, |last| blocks[last.index()].1);
        it.blocks
            .iter()
            .for_each(|block| loops[block.index()].push((blocks[it.header.index()].0, end)));
    }
    for &block in dominators.order() {
        let data = &function[block];
        let of_insts = data
            .insts
            .iter()
            .flat_map(|&user| function[user].args.iter().map(move |&it| (it, Some(user))));
        for (value, user) in of_insts.chain(data.end.uses().map(|it| (it, None))) {
            let here = user.map_or(blocks[block.index()].1, |user| spans[user.index()].0);
            let (first, last) = &mut spans[value.index()];
            let around = loops[block.index()].iter().find(|(start, _)| start > first);
            *last = around.map_or(here, |(_, end)| *end).max(*last);
        }
    }
    spans
}
