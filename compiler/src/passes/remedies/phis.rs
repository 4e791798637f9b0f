//! Keeps IGC from taking two phis, or two inputs of one phi, for the same value.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominators, Loop, natural_loops};
use crate::ir::{Block, Cl, Function, Op, Spv, Type, Value, values_of};

const MAX_DEPTH: u32 = 5;
/// Beyond the factors of the masks that patterns use.
const FIRST_MARK: u64 = 1025;

/// An edge, by its block and its index there.
pub type Link = (Block, usize);

/// IGC joins two variables of a loop if one takes nothing but phis and values that the other takes
/// on the same edge.
pub fn hide_shared_inputs(function: &mut Function) {
    let dominators = Dominators::new(function);
    let loops: Vec<Loop> = natural_loops(&dominators).collect();
    if loops.is_empty() {
        return;
    }
    let innermost: FxHashMap<Block, &Loop> =
        loops.iter().flat_map(|it| it.blocks.iter().map(move |&block| (block, it))).collect();
    let (numbers, homes) =
        (value_numbers(function, dominators.order()), function.defining_blocks());
    let mut places = Vec::new();
    for (target, links) in links_by_target(function, dominators.order()) {
        let Some(own_loop) = innermost.get(&target) else { continue };
        // Two values from before the loop may prove equal once earlier loops are unrolled.
        let is_invariant =
            |value: Value| homes[value.index()].is_none_or(|home| !own_loop.contains(home));
        let repeats_on = |link| {
            let values = arguments(function, link);
            let is_unsure = values.iter().any(|&it| is_invariant(it) && !function[it].op.is_leaf());
            repeats(values.iter().map(|&value| {
                let number = numbers[value.index()];
                (function.ty(value), (!is_unsure || !is_invariant(value)).then_some(number))
            }))
        };
        // A loop's first values are often equal, and harmless by themselves.
        let goes_back = |link: &Link| dominators.dominates(target, link.0);
        let is_header = links.iter().any(goes_back);
        let links: Vec<(Link, Vec<bool>)> = (links.iter().copied())
            .filter(|link| !is_header || goes_back(link))
            .map(|link| (link, repeats_on(link)))
            .collect();
        for position in 0..function[target].params.len() {
            let is_phi = |link| function[arguments(function, link)[position]].op == Op::Param;
            if links.iter().all(|(link, is_repeated)| is_repeated[position] || is_phi(*link)) {
                let shared = links.iter().filter(|(_, is_repeated)| is_repeated[position]);
                places.extend(shared.map(|(link, _)| (*link, position)));
            }
        }
    }
    hide_arguments(function, &places);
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
fn links_by_target(function: &Function, blocks: &[Block]) -> Vec<(Block, Vec<Link>)> {
    let mut links = vec![Vec::new(); function.blocks.len()];
    for &block in blocks {
        for (index, edge) in function[block].end.edges.iter().enumerate() {
            links[edge.target.index()].extend((!edge.args.is_empty()).then_some((block, index)));
        }
    }
    function.block_ids().zip(links).filter(|(_, links)| !links.is_empty()).collect()
}

/// For each instruction, the first that applies its operation to equal operands.
fn value_numbers(function: &Function, order: &[Block]) -> Vec<Value> {
    let mut numbers: Vec<Value> = (0..function.insts.len() as u32).map(Value).collect();
    let mut firsts = FxHashMap::default();
    firsts.reserve(order.iter().map(|&block| function[block].insts.len()).sum());
    for &value in order.iter().flat_map(|&block| &function[block].insts) {
        let inst = &function[value];
        let mut operands = values_of(&inst.args);
        operands.iter_mut().for_each(|operand| *operand = numbers[operand.index()]);
        operands.sort_unstable();
        numbers[value.index()] = *firsts.entry((&inst.op, inst.ty, operands)).or_insert(value);
    }
    numbers
}

/// For each key, whether another is equal to it.
fn repeats(keys: impl Iterator<Item = (Type, Option<Value>)> + Clone) -> Vec<bool> {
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
