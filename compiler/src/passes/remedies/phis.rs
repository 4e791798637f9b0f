//! Keeps IGC from taking two phis, or two inputs of one phi, for the same value.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominators, Loop, natural_loops};
use crate::ir::{Block, Cl, Function, Op, Spv, Type, Value};

const MAX_DEPTH: u32 = 5;
/// Beyond the factors of the masks that patterns use.
const FIRST_MARK: u64 = 1025;

/// An edge, by its block and its index there.
pub type Link = (Block, usize);

/// IGC joins two variables of a loop if the first, wherever it takes more than a phi, takes what the
/// second does. Only IGC knows which values it will find equal, so the first gets a start of its own.
pub fn hide_starts_of_kept_variables(function: &mut Function) {
    let dominators = Dominators::new(function);
    let loops: Vec<Loop> = natural_loops(&dominators).collect();
    if loops.is_empty() {
        return;
    }
    let links: FxHashMap<Block, Vec<Link>> =
        links_by_target(function, dominators.order()).into_iter().collect();
    let mut places = Vec::new();
    for own_loop in &loops {
        let Some(into_header) = links.get(&own_loop.header) else { continue };
        let (back, entries): (Vec<Link>, Vec<Link>) =
            into_header.iter().partition(|link| own_loop.contains(link.0));
        let (kept, variables) =
            (kept_values(function, own_loop, &links), &function[own_loop.header].params);
        let has_peer = repeats(variables.iter().map(|&variable| function.ty(variable)));
        for position in (0..variables.len()).filter(|&position| has_peer[position]) {
            if back.iter().any(|&link| kept.contains(&arguments(function, link)[position])) {
                places.extend(entries.iter().map(|&link| (link, position)));
            }
        }
    }
    hide_arguments(function, &places);
}

/// A loop's variables, and the phis in it that may hold one of them unchanged.
fn kept_values(
    function: &Function,
    own_loop: &Loop,
    links: &FxHashMap<Block, Vec<Link>>,
) -> FxHashSet<Value> {
    let mut kept: FxHashSet<Value> = function[own_loop.header].params.iter().copied().collect();
    let mut known = 0;
    while std::mem::replace(&mut known, kept.len()) != known {
        for block in &own_loop.blocks {
            for &link in links.get(block).into_iter().flatten() {
                for (&phi, argument) in
                    function[*block].params.iter().zip(arguments(function, link))
                {
                    if kept.contains(argument) {
                        kept.insert(phi);
                    }
                }
            }
        }
    }
    kept
}

/// IGC takes the two halves of a 64-bit result for equal where they meet in a phi, and likewise
/// the results of a vISA block.
pub fn hide_crossed_halves(function: &mut Function) {
    let blocks: Vec<Block> = function.block_ids().collect();
    let mut places = Vec::new();
    for (target, links) in links_by_target(function, &blocks) {
        for position in 0..function[target].params.len() {
            let mut first_takers: FxHashMap<Value, Value> = FxHashMap::default();
            let (mut shared, mut crossed) = (FxHashSet::default(), Vec::new());
            for &link in &links {
                let argument = arguments(function, link)[position];
                visit_wholes(function, argument, false, MAX_DEPTH, &mut |whole, is_crossed| {
                    if *first_takers.entry(whole).or_insert(argument) != argument {
                        shared.insert(whole);
                    }
                    crossed.extend(is_crossed.then_some((link, whole)));
                });
            }
            crossed.retain(|(_, whole)| shared.contains(whole));
            places.extend(crossed.into_iter().map(|(link, _)| (link, position)));
        }
    }
    places.dedup();
    hide_arguments(function, &places);
}

/// Tells each value with several parts that `value` is made of, and whether a part moves on the way.
fn visit_wholes(
    function: &Function,
    value: Value,
    is_crossed: bool,
    depth: u32,
    visit: &mut impl FnMut(Value, bool),
) {
    let inst = &function[value];
    let is_whole = match inst.op {
        Op::Visa(_) => matches!(inst.ty, Type::Tuple | Type::I64),
        _ => inst.ty == Type::I64 && !inst.op.is_leaf(),
    };
    if is_whole {
        visit(value, is_crossed);
    }
    let constant = || function.constant_of(inst.args[1]);
    let crosses = match inst.op {
        Op::Part(index) | Op::Result(index) => index > 0,
        Op::Pack | Op::OpenCl(Cl::rotate) => true,
        Op::Spirv(Spv::ShiftLeftLogical | Spv::ShiftRightLogical | Spv::ShiftRightArithmetic) => {
            inst.ty == Type::I64 && constant().is_none_or(|count| count >= 32)
        }
        Op::Spirv(Spv::IMul | Spv::UDiv) => constant().is_some_and(|it| it.trailing_zeros() >= 32),
        Op::Spirv(_) | Op::OpenCl(_) | Op::Rounded(..) | Op::Builtin(_, _) | Op::Flush => false,
        _ => return,
    };
    if depth > 0 && inst.ty != Type::Bool {
        for &operand in &inst.args {
            visit_wholes(function, operand, is_crossed || crosses, depth - 1, visit);
        }
    }
}

fn arguments(function: &Function, (block, edge): Link) -> &[Value] {
    &function[block].end.edges[edge].args
}

/// The edges into each block that has parameters.
pub fn links_by_target(function: &Function, blocks: &[Block]) -> Vec<(Block, Vec<Link>)> {
    let mut links = vec![Vec::new(); function.blocks.len()];
    for &block in blocks {
        for (index, edge) in function[block].end.edges.iter().enumerate() {
            links[edge.target.index()].extend((!edge.args.is_empty()).then_some((block, index)));
        }
    }
    function.block_ids().zip(links).filter(|(_, links)| !links.is_empty()).collect()
}

/// For each key, whether another is equal to it.
fn repeats(keys: impl Iterator<Item = Type> + Clone) -> Vec<bool> {
    let mut counts: FxHashMap<_, u32> = FxHashMap::default();
    keys.clone().for_each(|key| *counts.entry(key).or_default() += 1);
    keys.map(|key| counts[&key] > 1).collect()
}

/// Each gets a mask of its own. LLVM would move a common one behind the phi.
pub fn hide_arguments(function: &mut Function, places: &[(Link, usize)]) {
    for (mark, &(link @ (block, edge), position)) in (FIRST_MARK..).step_by(2).zip(places) {
        function.cursor = block;
        let mask = function.hiding_mask();
        let mask = function.binary_constant(Spv::IMul, mask, mark);
        let hidden = function.hidden_by(arguments(function, link)[position], mask);
        function[block].end.edges[edge].args[position] = hidden;
    }
}
