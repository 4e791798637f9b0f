//! Keeps a warp from overwriting shared memory that another has yet to read.
//!
//! Released kernels reuse shared memory with no barrier behind the last read. That is a race, but a
//! card's warps run abreast, and never lose it. The CPU runtime runs each warp up to its next barrier,
//! and always does. So a barrier is put between such a read and the write, where all threads pass.
//!
//! Assumes resolved spaces and reducible flow. The kernel's facts stay true.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::keep_exited_threads;
use super::terms::collect_terms;
use crate::analysis::{Divergence, Dominators, Group};
use crate::diagnostic::Fault;
use crate::facts::KernelFacts;
use crate::ir::{Block, Function, Input, Op, Rewrite, Space, Type, Value};
use crate::shared::SharedLayout;

const MAX_DEPTH: u32 = 8;

/// What is known of an address.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    /// The start of its variable.
    variable: Option<u32>,
    /// Its terms but for the constant, if they differ between threads. Each thread works on its own
    /// elements where those of a read and a write agree.
    own: Option<Vec<(Value, u64)>>,
}

/// Places that have been read since the last barrier, by their numbers.
type Reads = BTreeSet<usize>;

pub fn keep_abreast(
    shared: &SharedLayout,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Fault> {
    // One more barrier could pair with the wrong one, or hold up a thread that another waits for.
    let waits_apart =
        facts.spins.is_some() || facts.in_rounds.is_some() && facts.partial_barrier.is_none();
    if waits_apart || !function.contains(Op::syncs_block) {
        return Ok(());
    }
    let (before_writes, at_ends) = Hazards::of(shared, function).barriers();
    if before_writes.is_empty() && at_ends.is_empty()
        || facts.partial_barrier.is_some() && !keep_exited_threads(&mut function.clone())?
    {
        return Ok(());
    }
    let barrier = |function: &mut Function| {
        let id = function.constant(Type::I32, 0);
        function.push(Op::Barrier { orders_global: false }, Type::Void, &[id]);
    };
    function.rewrite(|function, value| {
        if before_writes.contains(&value) {
            barrier(function);
        }
        Rewrite::Keep
    });
    for block in at_ends {
        function.cursor = block;
        barrier(function);
    }
    Ok(())
}

struct Hazards<'a> {
    function: &'a Function,
    dominators: Dominators,
    places: Vec<Place>,
    /// For each access to shared memory.
    numbers: FxHashMap<Value, usize>,
    /// For each block, the nearest of it and its dominators that all living threads pass together.
    station: Vec<Block>,
}

impl<'a> Hazards<'a> {
    fn of(shared: &SharedLayout, function: &'a Function) -> Self {
        let dominators = Dominators::new(function);
        let divergence = Divergence::new(function, &dominators, Group::Block);
        let (mut places, mut known, mut numbers) =
            (Vec::new(), FxHashMap::default(), FxHashMap::default());
        for value in function.placed() {
            if let Some(place) = place_of(shared, function, &divergence, value) {
                let add = |place: &Place| (places.len(), places.push(place.clone())).0;
                numbers.insert(value, *known.entry(place).or_insert_with_key(add));
            }
        }
        let mut station = vec![Function::ENTRY; function.blocks.len()];
        let mut last_barrier: Vec<Option<Block>> = vec![None; function.blocks.len()];
        for &block in dominators.order() {
            let parent = dominators.parent(block).unwrap_or(block);
            let has_barrier = function[block].insts.iter().any(|&it| function[it].op.syncs_block());
            last_barrier[block.index()] =
                has_barrier.then_some(block).or(last_barrier[parent.index()]);
            let is_as_whole_as = |barrier: Block| {
                let mut around = divergence.loops.iter().filter(|it| it.contains(block));
                !divergence.parts_between(barrier, block) && around.all(|it| it.contains(barrier))
            };
            let is_whole = !divergence.is_partial(block)
                || last_barrier[block.index()]
                    .is_some_and(|it| divergence.is_partial(it) && is_as_whole_as(it));
            station[block.index()] = if is_whole { block } else { station[parent.index()] };
        }
        Self { function, dominators, places, numbers, station }
    }

    /// The writes that need a barrier before them, and the blocks that need one at their end.
    fn barriers(&self) -> (FxHashSet<Value>, Vec<Block>) {
        let (function, order) = (self.function, self.dominators.order());
        let mut at_end = vec![Reads::new(); function.blocks.len()];
        let at_start = |at_end: &[Reads], block: Block| -> Reads {
            let sources = self.dominators.predecessors(block).iter();
            sources.flat_map(|source| &at_end[source.index()]).copied().collect()
        };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in order {
                let mut reads = at_start(&at_end, block);
                function[block].insts.iter().for_each(|&value| self.pass(value, &mut reads));
                has_changed |= std::mem::replace(&mut at_end[block.index()], reads).len()
                    != at_end[block.index()].len();
            }
        }

        let mut written_behind: FxHashMap<Block, Vec<Value>> = FxHashMap::default();
        for &block in order.iter().filter(|&&block| self.station[block.index()] != block) {
            written_behind
                .entry(self.station[block.index()])
                .or_default()
                .extend(&function[block].insts);
        }
        let (mut writes, mut blocks) = (FxHashSet::default(), Vec::new());
        for &block in order {
            let mut reads = at_start(&at_end, block);
            for &value in &function[block].insts {
                if self.station[block.index()] == block && self.overwrites(value, &reads) {
                    writes.insert(value);
                    reads.clear();
                }
                self.pass(value, &mut reads);
            }
            if written_behind
                .get(&block)
                .is_some_and(|it| it.iter().any(|&it| self.overwrites(it, &reads)))
            {
                blocks.push(block);
                reads.clear();
            }
            at_end[block.index()] = reads;
        }
        (writes, blocks)
    }

    fn pass(&self, value: Value, reads: &mut Reads) {
        match &self.function[value].op {
            Op::Load(_) => reads.extend(self.numbers.get(&value)),
            op if op.syncs_block() => reads.clear(),
            _ => {}
        }
    }

    fn overwrites(&self, value: Value, reads: &Reads) -> bool {
        let number =
            self.numbers.get(&value).filter(|_| !matches!(self.function[value].op, Op::Load(_)));
        let Some(written) = number.map(|&number| &self.places[number]) else { return false };
        reads.iter().map(|&number| &self.places[number]).any(|read| {
            read.variable.zip(written.variable).is_none_or(|(one, other)| one == other)
                && (read.own.is_none() || read.own != written.own)
        })
    }
}

/// `None` unless it reads or writes the kernel's own shared memory.
fn place_of(
    shared: &SharedLayout,
    function: &Function,
    divergence: &Divergence,
    access: Value,
) -> Option<Place> {
    function[access].op.access().filter(|it| it.space == Space::Shared)?;
    let (mut terms, mut offset) = (Vec::new(), 0u32);
    collect_terms(function, function[access].args[0], 1, MAX_DEPTH, &mut terms);
    terms.retain(|&(term, scale)| {
        let constant = function.constant_of(term);
        offset = offset.wrapping_add(constant.unwrap_or(0).wrapping_mul(scale) as u32);
        constant.is_none()
    });
    terms.sort_unstable();
    let has = |input| terms.iter().any(|&(term, _)| function[term].op == Op::Input(input));
    // A term that is not scaled may be a pointer.
    let may_hide_base =
        terms.iter().any(|&(term, scale)| scale == 1 && !function[term].op.is_leaf());
    let variable = match () {
        () if has(Input::RoutineShared) => return None,
        () if has(Input::DynamicShared) => Some(u32::MAX),
        () => shared.variable_at(offset).filter(|_| !may_hide_base),
    };
    let varies = terms.iter().any(|&(term, _)| divergence.varies(term));
    Some(Place { variable, own: varies.then_some(terms) })
}
