//! Gives every cycle one entry and a way out.
//!
//! Assumes SSA, and leaves it. Without either property the CPU runtime stops vectorising, and its
//! warp operations go wrong in silence. Later analyses rely on both as well.

use ptxe_intrinsics::Feature;

use super::{build_ssa, share_variables, simplify, ssa};
use crate::Config;
use crate::analysis::{
    Dominators, Loop, cycles_in, is_reducible, may_poll, natural_loops, warp_observer,
};
use crate::diagnostic::Fault;
use crate::ir::{Block, Effects, Function, Spv, Type};
use crate::limits::{MAX_LOOP_DEPTH, loops_too_deep};

/// The CPU runtime runs irreducible flow one thread at a time. Where threads do not interact that
/// is right, and builds many times faster than a vectorised dispatcher.
pub fn make_reducible_for(config: &Config, function: &mut Function) -> Result<bool, Fault> {
    let is_needed = !config.has(Feature::ScalarFallback)
        || function.contains(|op| op.does(Effects::WAITS | Effects::NEEDS_ROUNDS))
        || warp_observer(function).is_some()
        || may_poll(function);
    Ok(is_needed && make_reducible(function)?)
}

/// Tells whether the flow was irreducible.
pub fn make_reducible(function: &mut Function) -> Result<bool, Fault> {
    let was_irreducible = !is_reducible(function, &Dominators::new(function));
    if was_irreducible {
        ssa::demote_to_variables(function);
        share_variables(function, 0, &[]);
        add_dispatchers(function)?;
        build_ssa(function)?;
        simplify(function);
    }
    add_exits(function)?;
    Ok(was_irreducible)
}

fn add_dispatchers(function: &mut Function) -> Result<(), Fault> {
    let dominators = Dominators::new(function);
    let mut sources: Vec<Vec<Block>> =
        function.block_ids().map(|block| dominators.predecessors(block).to_vec()).collect();
    let mut regions = vec![(dominators.order().to_vec(), 0)];
    while let Some((region, depth)) = regions.pop() {
        if depth > MAX_LOOP_DEPTH {
            return Err(loops_too_deep());
        }
        for mut cycle in cycles_in(function, &region) {
            cycle.sort_unstable_by_key(|&block| dominators.position(block));
            let is_inside = |block: Block| {
                cycle
                    .binary_search_by_key(&dominators.position(block), |&member| {
                        dominators.position(member)
                    })
                    .is_ok()
            };
            let is_entry =
                |block: &Block| sources[block.index()].iter().any(|&source| !is_inside(source));
            let entries: Vec<Block> = cycle.iter().copied().filter(is_entry).collect();
            if entries.len() > 1 {
                dispatch(function, &entries, &mut sources, is_inside);
            }
            // The first entry now has no edge from inside, which breaks the outermost cycle.
            cycle.retain(|block| Some(block) != entries.first());
            regions.extend((!entries.is_empty()).then_some((cycle, depth + 1)));
        }
    }
    Ok(())
}

/// Makes one block the cycle's header. It takes the edges that enter, and those that go back to
/// the first entry. Other inner edges stay, so lanes still meet where they did.
fn dispatch(
    function: &mut Function,
    entries: &[Block],
    sources: &mut [Vec<Block>],
    is_inside: impl Fn(Block) -> bool,
) {
    let choice = function.new_var(Type::I32);
    let header = function.new_block();
    let mut landings = Vec::new();
    for (number, &entry) in (0..).zip(entries) {
        // The way back needs a block of its own: sharing the way in would make that a second header.
        let [setter, latch] = [(); 2].map(|()| {
            function.cursor = function.new_block();
            function.set_constant(choice, number);
            function.jump(header);
            function.cursor
        });
        let (kept, moved): (Vec<Block>, Vec<Block>) =
            sources[entry.index()].iter().partition(|&&source| number > 0 && is_inside(source));
        for source in moved {
            let target = if is_inside(source) { latch } else { setter };
            function[source]
                .end
                .edges
                .iter_mut()
                .filter(|edge| edge.target == entry)
                .for_each(|edge| edge.target = target);
        }
        let landing = function.new_block();
        function.cursor = landing;
        function.jump(entry);
        landings.push(landing);
        sources[entry.index()] = kept.into_iter().chain([landing]).collect();
    }
    function.cursor = header;
    let chosen = function.get_opaque(choice);
    function.switch(chosen, &landings);
}

/// Gives each loop that has no exit one that is never taken. A compiler that could count the rounds
/// until then would delete a loop without effects, and let its thread end.
fn add_exits(function: &mut Function) -> Result<(), Fault> {
    let dominators = Dominators::new(function);
    let is_endless = |found: &Loop| {
        found
            .blocks
            .iter()
            .all(|&block| function.successors(block).all(|target| found.contains(target)))
    };
    let endless: Vec<Block> =
        natural_loops(&dominators).filter(is_endless).map(|found| found.header).collect();
    if endless.is_empty() {
        return Ok(());
    }
    let zero = function.new_var(Type::I32);
    function.cursor = Function::ENTRY;
    function.set_constant(zero, 0);
    for header in endless {
        let (rest, exit) = (function.new_block(), function.new_block());
        function[rest].end = std::mem::take(&mut function[header].end);
        function.cursor = header;
        let last = function.get_opaque(zero);
        let next = function.binary_constant(Spv::IMul, last, 3);
        function.set(zero, next);
        let never = function.compare_constant(Spv::IEqual, next, 1);
        function.branch(never, exit, rest);
    }
    build_ssa(function)
}
