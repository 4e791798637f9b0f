//! Tells quickly whether a tree could fit, by letting its names and groups stand for anything.
//!
//! For a node that has none, the answer is exact.

use std::cell::Cell;
use std::rc::Rc;

use ptxe_intrinsics::{Node, Search, Test};
use smallvec::{SmallVec, smallvec};

use super::search::{MAX_SEARCHED, Met, Walk};
use super::{Head, Place};
use crate::ir::{Op, Spv, Type, Value};

pub const WITHIN_DEPTH: u8 = 6;

/// For one `within`, what is known of each value. None if its node fits nowhere in the function.
pub type Distances = Option<Rc<[Cell<Distance>]>>;

/// How many operations lie between a value and one that a node fits.
#[derive(Clone, Copy)]
pub struct Distance {
    at_least: u8,
    at_most: u8,
}

impl Walk<'_, '_> {
    #[inline(always)]
    pub fn may_fit(&self, node: &Node, value: Value) -> bool {
        match node {
            Node::Anything | Node::Named(_) => true,
            Node::Test(Test::Foldable) => self.finder.shape(value).is_foldable(),
            Node::Operation { choices, operands, has_more } => {
                let code = self.finder.shape(value).code();
                let member = choices.members.iter().find(|&&it| self.pattern.codes[it] == code);
                member.is_some()
                    && self.operands_may_fit(&choices.members, operands, *has_more, value)
            }
            _ => self.compound_may_fit(node, value),
        }
    }

    fn compound_may_fit(&self, node: &Node, value: Value) -> bool {
        let finder = self.finder;
        match node {
            Node::Integer(bits) => finder.is_integer(value, *bits),
            Node::Float(number) => finder.is_float(value, *number),
            Node::Test(test) => finder.passes(*test, value),
            Node::Typed(choices) => {
                choices.members.iter().any(|&it| Type::holding(it) == finder.function.ty(value))
            }
            Node::Any(nodes) => nodes.iter().any(|it| self.may_fit(it, value)),
            Node::All(nodes) => nodes.iter().all(|it| self.may_fit(it, value)),
            Node::Not(inner) => !self.may_fit(inner, value) || inner.binds(),
            Node::Search { search: Search::Within, inner, number, .. } => {
                self.may_lie_within(inner, *number, value)
            }
            Node::Search { search, inner, .. } => self.may_be_found(*search, inner, value),
            Node::Anything | Node::Named(_) | Node::Operation { .. } => self.may_fit(node, value),
        }
    }

    fn operands_may_fit(
        &self,
        members: &[usize],
        nodes: &[Node],
        has_more: bool,
        value: Value,
    ) -> bool {
        let function = self.finder.function;
        let Some((head, value)) = Head::of(function, value) else { return false };
        let is_builtin = matches!(head, Head::Builtin(_));
        if !self.step() || (is_builtin && members.iter().all(|&it| self.pattern.heads[it] != head))
        {
            return false;
        }
        let are_enough = |given: usize| given == nodes.len() || (has_more && given > nodes.len());
        if matches!(head, Head::Phi) {
            let given = self.finder.incoming(value);
            return are_enough(given.len())
                && nodes.iter().all(|node| given.iter().any(|met| self.may_fit(node, met.0)));
        }
        let given = &function[value].args[..];
        // Constants stand last, and rule out the most.
        let fit = |nodes: &[Node], given: &[Value]| {
            nodes.iter().zip(given).rev().all(|(node, &operand)| self.may_fit(node, operand))
        };
        let swapped = || match given {
            &[first, second, ref rest @ ..] if !nodes.is_empty() && head.is_commutative() => {
                fit(nodes, &[second, first]) && fit(nodes.get(2..).unwrap_or_default(), rest)
            }
            _ => false,
        };
        are_enough(given.len()) && (fit(nodes, given) || swapped())
    }

    #[inline(never)]
    fn may_be_found(&self, search: Search, node: &Node, start: Value) -> bool {
        let passes_on = matches!(
            self.finder.function[start].op,
            Op::Param | Op::Spirv(Spv::Bitcast | Spv::Select)
        );
        if search == Search::Through && !passes_on {
            return self.step() && self.may_fit(node, start);
        }
        if search == Search::Feeds {
            return self.finder.users(start).any(|user| self.step() && self.may_fit(node, user));
        }
        let searched = self.finder.searched(search, (start, Place::Result(start)));
        searched.iter().any(|met| self.step() && self.may_fit(node, met.0))
    }

    #[inline(never)]
    fn may_lie_within(&self, node: &Node, search: usize, value: Value) -> bool {
        self.distances(node, search).is_some_and(|it| self.is_near(node, &it, value, WITHIN_DEPTH))
    }

    /// The places at the start and behind it where the node of a `within` may fit.
    pub fn places_within(&self, node: &Node, search: usize, start: Met) -> SmallVec<[Met; 8]> {
        let Some(distances) = self.distances(node, search) else { return SmallVec::new() };
        let function = self.finder.function;
        let mut found: SmallVec<[Met; 8]> = smallvec![start];
        let mut level = 0..1;
        for depth in (0..WITHIN_DEPTH).rev() {
            for at in level.clone().take_while(|&at| at < MAX_SEARCHED) {
                let value = found[at].0;
                if function[value].op.is_pure() && found[..at].iter().all(|met| met.0 != value) {
                    let leads_on = |met: &Met| self.is_near(node, &distances, met.0, depth);
                    found.extend(self.finder.operands(value).filter(leads_on));
                }
            }
            level = level.end..found.len();
        }
        found.retain(|met| self.is_near(node, &distances, met.0, 0));
        found
    }

    fn distances(&self, node: &Node, search: usize) -> Distances {
        let key = (self.pattern.row, search);
        if let Some(known) = self.finder.distances.borrow().get(&key) {
            return known.clone();
        }
        let unknown = Cell::new(Distance { at_least: 0, at_most: u8::MAX });
        let blank = || std::iter::repeat_n(unknown, self.finder.function.insts.len()).collect();
        let distances: Distances = self.may_fit_anywhere(node, search).then(blank);
        self.finder.distances.borrow_mut().insert(key, distances.clone());
        distances
    }

    /// Most searches are for something rare, which one look at the function rules out.
    fn may_fit_anywhere(&self, node: &Node, search: usize) -> bool {
        let Some(codes) = &self.pattern.sought[search] else { return true };
        codes.iter().flat_map(|&code| self.finder.values_with(code)).any(|value| {
            let walk = self.anew();
            walk.may_fit(node, value) || !walk.step()
        })
    }

    fn is_near(&self, node: &Node, distances: &[Cell<Distance>], value: Value, depth: u8) -> bool {
        let mut known = distances[value.index()].get();
        if known.at_most <= depth || known.at_least > depth {
            return known.at_most <= depth;
        }
        let inst = &self.finder.function[value];
        let is_behind = |&operand: &Value| self.is_near(node, distances, operand, depth - 1);
        if known.at_least == 0 && self.may_fit(node, value) {
            known.at_most = 0;
        } else if depth > 0 && inst.op.is_pure() && inst.args.iter().any(is_behind) {
            known = Distance { at_least: known.at_least.max(1), at_most: depth };
        } else {
            known.at_least = depth + 1;
        }
        distances[value.index()].set(known);
        known.at_most <= depth
    }
}
