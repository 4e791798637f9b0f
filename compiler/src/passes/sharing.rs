//! Lets variables share a place where their lives do not overlap.
//!
//! A dispatcher or a meeting adds paths that no thread takes, and along those every variable seems
//! to live. Each then costs a parameter in most blocks, so there should be few.
//! Assumes demoted code, before such paths are added.

use fixedbitset::FixedBitSet;

use crate::analysis::{predecessors, reverse_postorder};
use crate::ir::{Block, Function, Op, Var};

/// The analysis holds a bit for each variable, in each block and for each other variable.
const MAX_BITS: usize = 1 << 29;

/// Merges the variables from `first` on that are copies of each other, and then any that are live
/// at one of the `cuts`. Gives those of them that may then be live there.
pub fn share_variables(function: &mut Function, first: usize, cuts: &[Block]) -> Vec<Var> {
    let count = function.vars.len();
    if count * (count + function.blocks.len()) > MAX_BITS {
        return (first as u32..count as u32).map(Var).collect();
    }
    let order = reverse_postorder(function);
    let live = live_at_starts(function, &order);
    let mut places = Places {
        place: (0..count).collect(),
        members: (0..count).map(|var| vec![var]).collect(),
        overwrites: vec![FixedBitSet::with_capacity(count); count],
    };
    for &block in &order {
        walk_back(function, &live, block, |var, live| {
            places.overwrites[var.index()].union_with(live)
        });
    }
    for value in function.placed() {
        if let Op::Set(to) = function[value].op
            && let Op::Get(from) = function[function[value].args[0]].op
            && to.min(from).index() >= first
        {
            places.merge(to.index(), from.index());
        }
    }
    let mut kept: Vec<usize> = Vec::new();
    let mut is_seen = FixedBitSet::with_capacity(count);
    for var in cuts.iter().flat_map(|cut| live[cut.index()].ones()).filter(|&var| var >= first) {
        let mut alike = kept.iter().filter(|&&other| function.vars[other] == function.vars[var]);
        if !is_seen.put(places.place[var]) && !alike.any(|&other| places.merge(other, var)) {
            kept.push(var);
        }
        is_seen.insert(places.place[var]);
    }
    for inst in &mut function.insts {
        if let Op::Get(var) | Op::Set(var) = &mut inst.op
            && let Some(&place) = places.place.get(var.index())
        {
            *var = Var(place as u32);
        }
    }
    kept.into_iter().map(|var| Var(places.place[var] as u32)).collect()
}

struct Places {
    /// For each variable, the one that names its place.
    place: Vec<usize>,
    members: Vec<Vec<usize>>,
    /// For each place, the variables that are live where it is written.
    overwrites: Vec<FixedBitSet>,
}

impl Places {
    /// Tells whether the two now have one place.
    fn merge(&mut self, first: usize, second: usize) -> bool {
        let mut pair = [self.place[first], self.place[second]];
        pair.sort_by_key(|&place| self.members[place].len());
        let [small, large] = pair;
        let harms = |writer: usize, other: usize| {
            self.members[other].iter().any(|&var| self.overwrites[writer].contains(var))
        };
        if small == large || harms(small, large) || harms(large, small) {
            return small == large;
        }
        let (members, overwrites) =
            (std::mem::take(&mut self.members[small]), std::mem::take(&mut self.overwrites[small]));
        members.iter().for_each(|&var| self.place[var] = large);
        self.members[large].extend(members);
        self.overwrites[large].union_with(&overwrites);
        true
    }
}

fn live_at_starts(function: &Function, order: &[Block]) -> Vec<FixedBitSet> {
    let sources = predecessors(function, order);
    let mut live = vec![FixedBitSet::with_capacity(function.vars.len()); function.blocks.len()];
    let mut is_stale = vec![true; function.blocks.len()];
    while order.iter().any(|block| is_stale[block.index()]) {
        for &block in order.iter().rev() {
            if !std::mem::take(&mut is_stale[block.index()]) {
                continue;
            }
            let found = walk_back(function, &live, block, |_, _| {});
            if found != live[block.index()] {
                live[block.index()] = found;
                sources[block.index()].iter().for_each(|source| is_stale[source.index()] = true);
            }
        }
    }
    live
}

/// Shows each write the other variables that are live there, and gives those live at the start.
fn walk_back(
    function: &Function,
    live_at_starts: &[FixedBitSet],
    block: Block,
    mut on_write: impl FnMut(Var, &FixedBitSet),
) -> FixedBitSet {
    let mut live = FixedBitSet::with_capacity(function.vars.len());
    function.successors(block).for_each(|next| live.union_with(&live_at_starts[next.index()]));
    for &value in function[block].insts.iter().rev() {
        match function[value].op {
            Op::Get(var) => live.insert(var.index()),
            Op::Set(var) => {
                live.remove(var.index());
                on_write(var, &live);
            }
            _ => {}
        }
    }
    live
}
