//! Rearranges a warp's words between layouts as seldom as it can, as around each `dpas`.
//!
//! A layout is a snippet that only moves words between lanes and registers. Arithmetic that treats
//! all of them alike may come before it as well as after, so a sum of products needs only one.
//!
//! Assumes simplified SSA, routed forms, reducible flow, and that waits are not yet scheduled.

mod groups;
mod halves;
mod loads;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::simplify;
use crate::analysis::{Divergence, Dominators, Group, converges, natural_loops};
use crate::diagnostic::Problem;
use crate::facts::KernelFacts;
use crate::ir::{Block, Flow, Function, Inst, Op, Rewrite, Type, Value, Values};
use crate::translate::Router;
use groups::{Candidates, Groups};
pub use halves::split_halves;

/// Each try gives up the groups that the last could not rearrange, as behind a loop that may be skipped.
const MOST_TRIES: usize = 8;

pub fn keep_layouts(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Problem> {
    if !function.contains(is_layout) {
        return Ok(());
    }
    let at = function.location;
    if loads::load_in_layout(router, function).map_err(|fault| fault.at(at))? {
        router.route_deferred(function, facts)?;
        simplify(function);
    }
    // In rounds, a warp is together only just behind its waits.
    if facts.in_rounds.is_none() && !facts.is_tangled {
        split_forks(function);
        delay_layouts(function);
    }
    share_layouts(function);
    simplify(function);
    Ok(())
}

fn is_layout(op: &Op) -> bool {
    matches!(op, Op::Visa(snippet) if snippet.is_layout)
}

/// What leaves a loop can then be rearranged on its way out.
fn split_forks(function: &mut Function) {
    for block in
        function.block_ids().filter(|it| function[*it].end.flow == Flow::Branch).collect::<Vec<_>>()
    {
        let mut end = std::mem::take(&mut function[block].end);
        for edge in end.edges.iter_mut().filter(|edge| !edge.args.is_empty()) {
            function.split_edge(edge);
        }
        function[block].end = end;
    }
}

/// Products that share a factor rearrange it once.
fn share_layouts(function: &mut Function) {
    let dominators = Dominators::new(function);
    let mut known: FxHashMap<(Op, Values), (Block, Value)> = FxHashMap::default();
    let mut repeats: FxHashMap<Value, Value> = FxHashMap::default();
    let mut results: FxHashMap<(Value, u8), Value> = FxHashMap::default();
    for block in dominators.tree_order() {
        function.rewrite_block(block, |function, value| {
            let Inst { op, args, .. } = &function[value];
            if let Op::Result(index) = *op {
                if let Some(&first) = repeats.get(&args[0]) {
                    return results
                        .get(&(first, index))
                        .map_or(Rewrite::Keep, |&it| Rewrite::With(it));
                }
                results.insert((args[0], index), value);
                return Rewrite::Keep;
            }
            if is_layout(op) {
                let first = known.entry((op.clone(), args.clone())).or_insert((block, value));
                if !dominators.dominates(first.0, block) {
                    *first = (block, value);
                } else if first.1 != value {
                    repeats.insert(value, first.1);
                }
            }
            Rewrite::Keep
        });
    }
    function.apply_replacements();
}

/// Gives each group twins that are not rearranged yet, and its other users a layout of those.
fn delay_layouts(function: &mut Function) {
    let dominators = Dominators::new(function);
    let divergence = Divergence::new(function, &dominators, Group::Warp);
    let (candidates, mut stranded) =
        (Candidates::of(function, &dominators, &divergence), Vec::new());
    let plan = (0..MOST_TRIES).find_map(|_| {
        let groups = candidates.without(function, &divergence, &stranded);
        let places = Places::of(function, &dominators, &divergence, &groups);
        stranded.extend(&places.stranded);
        places.stranded.is_empty().then_some((groups, places))
    });
    let Some((groups, places)) = plan.filter(|(groups, _)| groups.has_any()) else { return };

    let mut twins: Vec<Option<Values>> = groups.all.iter().map(|it| it.sources.clone()).collect();
    let mut arranged: FxHashMap<(usize, Block), Values> = FxHashMap::default();
    let twin_of = |twins: &[Option<Values>], value: Value| {
        let twin =
            groups.slot_of(value).and_then(|(group, slot)| Some(twins[group].as_ref()?[slot]));
        twin.unwrap_or(value)
    };
    let mut new_params: Vec<Vec<usize>> = vec![Vec::new(); function.blocks.len()];
    for &block in dominators.order() {
        for position in 0..function[block].params.len() {
            let Some((group, 0)) = groups.slot_of(function[block].params[position]) else {
                continue;
            };
            let members = &groups.all[group].members;
            let add = |&member: &Value| function.new_param(block, function.ty(member));
            twins[group] = Some(members.iter().map(add).collect());
            let position = |it: &Value| function[block].params.iter().position(|param| param == it);
            new_params[block.index()].extend(members.iter().filter_map(position));
        }
        let mut arrange = |function: &mut Function, group: usize, twins: &Values| {
            if places.wanted.contains(&(block, group)) {
                arranged
                    .insert((group, block), rearrange(function, &groups.all[group].layout, twins));
            }
        };
        let own = std::mem::take(&mut function[block].insts);
        function.cursor = block;
        for &(_, group) in places.wanted.range((block, 0)..=(block, usize::MAX)) {
            if let Some(twins) = &twins[group] {
                arrange(function, group, twins);
            }
        }
        for value in own {
            if let Some((group, _)) = groups.slot_of(value).filter(|it| twins[it.0].is_none()) {
                let copy = |&member: &Value| {
                    let Inst { op, ty, args, location } = function[member].clone();
                    let args: Values = args.iter().map(|&arg| twin_of(&twins, arg)).collect();
                    function.location = location;
                    function.push(op, ty, &args)
                };
                let copies = groups.all[group].members.iter().map(copy).collect();
                arrange(function, group, &copies);
                twins[group] = Some(copies);
            }
            function.place(value);
        }
    }

    for &block in dominators.order() {
        let seen = |value: Value| {
            let (group, slot) = groups.slot_of(value)?;
            Some(arranged[&(group, *places.chosen.get(&(group, block))?)][slot])
        };
        for user in function[block].insts.clone() {
            if groups.slot_of(user).is_none() {
                function[user].args.iter_mut().for_each(|it| *it = seen(*it).unwrap_or(*it));
            }
        }
        let mut end = std::mem::take(&mut function[block].end);
        for edge in &mut end.edges {
            let positions = new_params[edge.target.index()].iter();
            let added: Values = positions.map(|&it| twin_of(&twins, edge.args[it])).collect();
            for (arg, &param) in edge.args.iter_mut().zip(&function[edge.target].params) {
                *arg = seen(*arg).filter(|_| groups.slot_of(param).is_none()).unwrap_or(*arg);
            }
            edge.args.extend(added);
        }
        function[block].end = end;
    }
}

fn rearrange(function: &mut Function, layout: &Op, words: &[Value]) -> Values {
    let bits: Values = words.iter().map(|&word| function.as_bits(word)).collect();
    let results = function.push_with_results(layout.clone(), &vec![Type::I32; words.len()], &bits);
    results.iter().map(|&result| function.bitcast(result, function.ty(words[0]))).collect()
}

/// Where groups are rearranged for their other users. The whole warp must be there.
#[derive(Default)]
struct Places {
    wanted: BTreeSet<(Block, usize)>,
    /// By group and using block.
    chosen: FxHashMap<(usize, Block), Block>,
    /// Members of the groups for which there is no such place.
    stranded: Vec<Value>,
}

impl Places {
    fn of(
        function: &Function,
        dominators: &Dominators,
        divergence: &Divergence,
        groups: &Groups,
    ) -> Self {
        let is_whole = divergence.entered_whole(function, dominators);
        let mut depths = vec![0u32; function.blocks.len()];
        natural_loops(dominators).flat_map(|it| it.blocks).for_each(|it| depths[it.index()] += 1);
        let mut places = Self::default();
        for &block in dominators.order() {
            let is_other = |user: Value| groups.slot_of(user).is_none();
            let users = function[block].insts.iter().filter(|&&user| is_other(user));
            let passed = function[block].end.edges.iter().flat_map(|edge| {
                edge.args.iter().zip(&function[edge.target].params).filter(|it| is_other(*it.1))
            });
            for &used in users.flat_map(|&user| &function[user].args).chain(passed.map(|it| it.0)) {
                let Some((index, _)) = groups.slot_of(used) else { continue };
                let group = &groups.all[index];
                if group.sources.is_some() || places.chosen.contains_key(&(index, block)) {
                    continue;
                }
                let above = |&it: &Block| dominators.parent(it).filter(|_| it != group.block);
                let best = std::iter::successors(Some(block), above)
                    .filter(|&it| is_whole[it.index()] || converges(function, it))
                    .min_by_key(|&it| (depths[it.index()], dominators.position(it)));
                if let Some(place) = best {
                    places.chosen.insert((index, block), place);
                    places.wanted.insert((place, index));
                } else {
                    places.stranded.push(used);
                }
            }
        }
        places
    }
}
