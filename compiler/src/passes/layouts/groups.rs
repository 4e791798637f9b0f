//! Finds the values that could as well be computed before a layout as after it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_layout;
use crate::analysis::{Divergence, Dominators};
use crate::ir::{Block, Function, Op, Type, Value, Values};

/// A layout's results, or values that are made of such groups in the same way.
pub struct Group {
    pub members: Values,
    pub block: Block,
    pub layout: Op,
    /// For a layout's results, what it takes.
    pub sources: Option<Values>,
}

#[derive(Default)]
pub struct Groups {
    pub all: Vec<Group>,
    slots: FxHashMap<Value, (usize, usize)>,
}

impl Groups {
    pub fn of(
        function: &Function,
        dominators: &Dominators,
        divergence: &Divergence,
        unfit: &[Value],
    ) -> Self {
        let mut groups = Self::default();
        groups.grow(function, dominators, divergence);
        let unfit: FxHashSet<usize> = unfit.iter().map(|member| groups.slots[member].0).collect();
        let operands: Vec<Vec<Values>> =
            groups.all.iter().map(|group| operands_of(function, dominators, group)).collect();
        groups.remove_while(|groups, index| {
            let is_alike = |operand: &Values| {
                let is_common = operand.iter().all(|&it| it == operand[0]);
                (is_common
                    && !divergence.varies(operand[0])
                    && groups.slot_of(operand[0]).is_none())
                    || groups.find(operand).is_some_and(|it| it.layout == groups.all[index].layout)
            };
            unfit.contains(&index) || !operands[index].iter().all(is_alike)
        });
        // Only where two groups meet is a layout saved.
        let inputs = |index: usize| operands[index].iter().filter_map(|it| groups.slot_of(it[0]));
        let kept = (0..operands.len()).filter(|&index| groups.has(index));
        let mut pending: Vec<usize> = kept.filter(|&index| inputs(index).count() > 1).collect();
        let passed =
            (0..operands.len()).filter(|&it| function[groups.all[it].members[0]].op == Op::Param);
        pending.extend(passed.filter(|&index| groups.has(index)));
        let mut is_useful = vec![false; operands.len()];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_useful[index], true) {
                pending.extend(inputs(index).map(|(group, _)| group));
            }
        }
        groups.slots.retain(|_, (group, _)| is_useful[*group]);
        groups
    }

    /// The index of the value's group, and its place in that.
    pub fn slot_of(&self, value: Value) -> Option<(usize, usize)> {
        self.slots.get(&value).copied()
    }

    fn has(&self, index: usize) -> bool {
        self.slots.contains_key(&self.all[index].members[0])
    }

    fn find(&self, members: &Values) -> Option<&Group> {
        Some(&self.all[self.slot_of(members[0])?.0]).filter(|group| group.members == *members)
    }

    fn add(&mut self, group: Group) {
        let is_new = |(slot, member): (usize, &Value)| {
            !self.slots.contains_key(member) && !group.members[..slot].contains(member)
        };
        if group.members.iter().enumerate().all(is_new) {
            let slots = group.members.iter().zip(0..);
            self.slots.extend(slots.map(|(&member, slot)| (member, (self.all.len(), slot))));
            self.all.push(group);
        }
    }

    /// Follows each layout's results to their users, in the hope that other operands will fit.
    fn grow(&mut self, function: &Function, dominators: &Dominators, divergence: &Divergence) {
        let mut users: FxHashMap<Value, Vec<(Block, usize, Value)>> = FxHashMap::default();
        for &block in dominators.order() {
            for &user in &function[block].insts {
                for (position, &arg) in function[user].args.iter().enumerate() {
                    users.entry(arg).or_default().push((block, position, user));
                }
            }
            for edge in &function[block].end.edges {
                for (&arg, &param) in edge.args.iter().zip(&function[edge.target].params) {
                    users.entry(arg).or_default().push((edge.target, block.index(), param));
                }
            }
        }
        let users_of = |value: Value| users.get(&value).into_iter().flatten().copied();
        for &block in dominators.order() {
            for &value in function[block].insts.iter().filter(|&&it| is_layout(&function[it].op)) {
                let members: Values = users_of(value).map(|(_, _, result)| result).collect();
                let (layout, sources) = (function[value].op.clone(), function[value].args.clone());
                if members.len() == sources.len() {
                    self.add(Group { members, block, layout, sources: Some(sources) });
                }
            }
        }
        // Lanes that go different ways would each move only their own share of the words.
        let is_even = |block: Block| !divergence.loops.iter().any(|it| it.contains(block));
        let mut next = 0;
        while let Some(Group { members, layout, .. }) = self.all.get(next) {
            let (known, layout) = (members.clone(), layout.clone());
            for (block, position, first) in users_of(known[0]) {
                let (op, ty) = (&function[first].op, function.ty(first));
                let may_move = match op {
                    Op::Param => !divergence.is_join(block),
                    Op::Result(_) => false,
                    op => op.is_speculatable(),
                };
                let like_first = |&member: &Value| {
                    let mut users = users_of(member).filter(|it| (it.0, it.1) == (block, position));
                    users.find(|it| function[it.2].op == *op && function.ty(it.2) == ty)
                };
                if may_move
                    && matches!(ty, Type::I32 | Type::F32)
                    && is_even(block)
                    && let Some(members) = known.iter().map(|it| Some(like_first(it)?.2)).collect()
                {
                    self.add(Group { members, block, layout: layout.clone(), sources: None });
                }
            }
            next += 1;
        }
    }

    fn remove_while(&mut self, is_unfit: impl Fn(&Self, usize) -> bool) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for index in 0..self.all.len() {
                if self.has(index) && is_unfit(self, index) {
                    self.all[index].members.iter().for_each(|it| _ = self.slots.remove(it));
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
