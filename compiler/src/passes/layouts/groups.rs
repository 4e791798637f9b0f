//! Finds the values that could as well be computed before a layout as after it.

use rustc_hash::FxHashSet;

use super::is_layout;
use crate::analysis::{Divergence, Dominators, Users};
use crate::ir::{Block, Function, Op, Type, Value, Values};

/// A layout's results, or values that are made of such groups in the same way.
pub struct Group {
    pub members: Values,
    pub block: Block,
    pub layout: Op,
    /// For a layout's results, what it takes.
    pub sources: Option<Values>,
}

/// The groups that there would be if all their operands fitted.
pub struct Candidates {
    all: Vec<Group>,
    /// By value: the index of its group, and its place in that.
    slots: Vec<Option<(u32, u8)>>,
    operands: Vec<Vec<Values>>,
}

/// Some of the candidates.
pub struct Groups<'c> {
    pub all: &'c [Group],
    slots: &'c [Option<(u32, u8)>],
    is_kept: Vec<bool>,
}

impl Candidates {
    pub fn of(function: &Function, dominators: &Dominators, divergence: &Divergence) -> Self {
        let slots = vec![None; function.insts.len()];
        let mut found = Self { all: Vec::new(), slots, operands: Vec::new() };
        found.grow(function, dominators, divergence);
        found.operands = found.all.iter().map(|it| operands_of(function, dominators, it)).collect();
        found
    }

    /// Those that fit and save a layout, but for the groups of the `unfit` values.
    pub fn without(
        &self,
        function: &Function,
        divergence: &Divergence,
        unfit: &[Value],
    ) -> Groups<'_> {
        let Self { all, slots, operands } = self;
        let mut groups = Groups { all, slots, is_kept: vec![true; all.len()] };
        let unfit: FxHashSet<usize> =
            unfit.iter().filter_map(|&member| Some(groups.slot_of(member)?.0)).collect();
        groups.remove_while(|groups, index| {
            let is_alike = |operand: &Values| {
                let is_common = operand.iter().all(|&it| it == operand[0]);
                (is_common
                    && !divergence.varies(operand[0])
                    && groups.slot_of(operand[0]).is_none())
                    || groups.find(operand).is_some_and(|it| it.layout == all[index].layout)
            };
            unfit.contains(&index) || !operands[index].iter().all(is_alike)
        });
        // Only where two groups meet is a layout saved.
        let inputs = |index: usize| operands[index].iter().filter_map(|it| groups.slot_of(it[0]));
        let is_passed = |index: usize| function[all[index].members[0]].op == Op::Param;
        let kept = (0..all.len()).filter(|&index| groups.is_kept[index]);
        let mut pending: Vec<usize> =
            kept.filter(|&index| inputs(index).count() > 1 || is_passed(index)).collect();
        let mut is_useful = vec![false; all.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_useful[index], true) {
                pending.extend(inputs(index).map(|(group, _)| group));
            }
        }
        Groups { is_kept: is_useful, ..groups }
    }

    fn add(&mut self, group: Group) {
        let is_new = |(slot, member): (usize, &Value)| {
            self.slots[member.index()].is_none() && !group.members[..slot].contains(member)
        };
        if group.members.iter().enumerate().all(is_new) {
            for (member, slot) in group.members.iter().zip(0..) {
                self.slots[member.index()] = Some((self.all.len() as u32, slot));
            }
            self.all.push(group);
        }
    }

    /// Follows each layout's results to their users, in the hope that other operands will fit.
    fn grow(&mut self, function: &Function, dominators: &Dominators, divergence: &Divergence) {
        let (users, homes) = (Users::new(function), function.defining_blocks());
        for &block in dominators.order() {
            for &value in function[block].insts.iter().filter(|&&it| is_layout(&function[it].op)) {
                let members = Values::from_slice(users.of(value));
                let (layout, sources) = (function[value].op.clone(), function[value].args.clone());
                if members.len() == sources.len() {
                    self.add(Group { members, block, layout, sources: Some(sources) });
                }
            }
        }
        // The operand, or for a parameter the predecessor, through which a value comes.
        let position = |used: Value, user: Value| {
            if function[user].op != Op::Param {
                return function[user].args.iter().position(|&arg| arg == used);
            }
            let block = homes[user.index()]?;
            let at = function[block].params.iter().position(|&param| param == user)?;
            dominators.predecessors(block).iter().position(|&source| {
                function[source]
                    .end
                    .edges
                    .iter()
                    .any(|it| it.target == block && it.args[at] == used)
            })
        };
        // Lanes that go different ways would each move only their own share of the words.
        let is_even = |block: Block| !divergence.is_in_uneven_loop(block);
        let mut next = 0;
        while let Some(Group { members, layout, .. }) = self.all.get(next) {
            let (known, layout) = (members.clone(), layout.clone());
            for &first in users.of(known[0]) {
                let (op, ty) = (&function[first].op, function.ty(first));
                let Some(block) = homes[first.index()] else { continue };
                let may_move = match op {
                    Op::Param => !divergence.is_join(block),
                    Op::Result(_) => false,
                    op => op.is_speculatable(),
                };
                let like_first = |&member: &Value| {
                    users.of(member).iter().copied().find(|&user| {
                        homes[user.index()] == Some(block)
                            && (&function[user].op, function.ty(user)) == (op, ty)
                            && position(member, user) == position(known[0], first)
                    })
                };
                if may_move
                    && self.slots[first.index()].is_none()
                    && matches!(ty, Type::I32 | Type::F32)
                    && is_even(block)
                    && let Some(members) = known.iter().map(like_first).collect()
                {
                    self.add(Group { members, block, layout: layout.clone(), sources: None });
                }
            }
            next += 1;
        }
    }
}

impl Groups<'_> {
    /// The index of the value's group, and its place in that.
    pub fn slot_of(&self, value: Value) -> Option<(usize, usize)> {
        let (group, slot) = (*self.slots.get(value.index())?)?;
        self.is_kept[group as usize].then_some((group as usize, slot.into()))
    }

    pub fn has_any(&self) -> bool {
        self.is_kept.contains(&true)
    }

    fn find(&self, members: &Values) -> Option<&Group> {
        Some(&self.all[self.slot_of(members[0])?.0]).filter(|group| group.members == *members)
    }

    fn remove_while(&mut self, is_unfit: impl Fn(&Self, usize) -> bool) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for index in 0..self.all.len() {
                if self.is_kept[index] && is_unfit(self, index) {
                    self.is_kept[index] = false;
                    has_changed = true;
                }
            }
        }
    }
}

/// For each operand or entering edge, what the members take from it.
fn operands_of(function: &Function, dominators: &Dominators, group: &Group) -> Vec<Values> {
    let Group { members, block, sources, .. } = group;
    if sources.is_some() {
        return Vec::new();
    }
    if function[members[0]].op != Op::Param {
        let operand = |at: usize| members.iter().map(|&it| function[it].args[at]).collect();
        return (0..function[members[0]].args.len()).map(operand).collect();
    }
    let position = |member: &Value| function[*block].params.iter().position(|it| it == member);
    let edges = dominators.predecessors(*block).iter().flat_map(|&it| &function[it].end.edges);
    let entering = edges.filter(|edge| edge.target == *block);
    entering
        .map(|edge| members.iter().filter_map(position).map(|it| edge.args[it]).collect())
        .collect()
}
