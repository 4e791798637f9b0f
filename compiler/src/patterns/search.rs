//! Matches a tree against a value, in every way in which it fits.

use std::cell::{Cell, RefCell};

use ptxe_intrinsics::{Choices, Groups, Node, Search, Test, Tree};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Facts;
use super::loose::{Distances, WITHIN_DEPTH};
use super::sieve::Shape;
use super::{Head, Pattern};
use crate::ir::{Block, Function, Op, Spv, Type, Value};

/// How many values `through` and `within` look at. The device's compilers look at fewer.
pub const MAX_SEARCHED: usize = 128;
/// For one tree at one root. Only a tree of many nested choices needs more.
const MAX_STEPS: u32 = 4_000_000;

/// Where a tree met a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// At its definition, which stands for all its uses.
    Result(Value),
    Operand(Value, usize),
    Argument {
        block: Block,
        edge: usize,
        position: usize,
    },
}

pub type Met = (Value, Place);

/// One way in which a tree fits.
#[derive(Clone, Default, PartialEq)]
pub struct Match<'t> {
    /// For each place with a name, the name's position in the tree.
    named: SmallVec<[(usize, Met); 4]>,
    groups: SmallVec<[(&'t str, &'t str); 2]>,
}

impl Match<'_> {
    pub fn value(&self, name: usize) -> Option<Value> {
        self.named.iter().find(|(own, _)| *own == name).map(|(_, (value, _))| *value)
    }

    /// The first of the places that have this name.
    pub fn place(&self, name: usize) -> Option<Place> {
        self.named.iter().find(|(own, _)| *own == name).map(|(_, (_, place))| *place)
    }

    pub fn groups(&self) -> Groups {
        let mut groups = Groups::default();
        self.groups.iter().for_each(|(name, value)| groups.set(name, value));
        groups
    }
}

pub struct Finder<'f> {
    pub function: &'f Function,
    facts: Facts<'f>,
    /// For each value, by the row and the number of a `within`.
    pub(super) distances: RefCell<FxHashMap<(usize, usize), Distances>>,
    recurrent: RefCell<FxHashMap<Value, bool>>,
    shapes: Vec<Shape>,
}

impl<'f> Finder<'f> {
    pub fn new(function: &'f Function) -> Self {
        let facts = Facts::new(function);
        let shapes = Shape::of_each(function, &facts);
        Self {
            function,
            facts,
            distances: RefCell::default(),
            recurrent: RefCell::default(),
            shapes,
        }
    }

    #[inline(always)]
    pub fn shape(&self, value: Value) -> Shape {
        self.shapes[value.index()]
    }

    pub(super) fn incoming(&self, param: Value) -> &[Met] {
        self.facts.incoming(param)
    }

    pub fn matches<'t>(
        &self,
        tree: &'t Tree,
        pattern: &Pattern,
        root: Value,
    ) -> Result<Vec<Match<'t>>, &'static str> {
        let walk = Walk { finder: self, tree, pattern, steps: Cell::new(0) };
        let mut found = Vec::new();
        if walk.may_fit(&tree.root, root) {
            walk.fit(
                &tree.root,
                (root, Place::Result(root)),
                &mut Match::default(),
                &mut |whole| {
                    walk.steps.set(walk.steps.get().saturating_add(found.len() as u32));
                    if !found.contains(whole) {
                        found.push(whole.clone());
                    }
                },
            );
        }
        if walk.steps.get() > MAX_STEPS { Err("the tree fits in too many ways") } else { Ok(found) }
    }

    pub(super) fn operands(&self, value: Value) -> impl Iterator<Item = Met> {
        let args = self.function[value].args.iter().enumerate();
        args.map(move |(index, &arg)| (arg, Place::Operand(value, index)))
    }

    /// By [`Head::code`].
    pub(super) fn values_with(&self, code: u16) -> impl Iterator<Item = Value> {
        self.facts.values_with(&self.shapes, code)
    }

    pub(super) fn users(&self, value: Value) -> impl Iterator<Item = Value> {
        self.facts.users(value).iter().copied().filter(move |&user| user != value)
    }

    /// What `feeds` or `through` looks at.
    pub(super) fn searched(&self, search: Search, start: Met) -> SmallVec<[Met; 8]> {
        if search == Search::Feeds {
            return self.users(start.0).map(|user| (user, Place::Result(user))).collect();
        }
        let mut found = SmallVec::<[Met; 8]>::new();
        found.push(start);
        let mut next = 0;
        while next < found.len().min(MAX_SEARCHED) {
            let value = found[next].0;
            let is_new = found[..next].iter().all(|(seen, _)| *seen != value);
            match self.function[value].op {
                _ if !is_new => {}
                Op::Spirv(Spv::Bitcast) => found.extend(self.operands(value)),
                Op::Spirv(Spv::Select) => found.extend(self.operands(value).skip(1)),
                Op::Param => {
                    found.extend(self.facts.incoming(value).iter().take(MAX_SEARCHED).copied());
                }
                _ => {}
            }
            next += 1;
        }
        found
    }

    pub(super) fn passes(&self, test: Test, value: Value) -> bool {
        match test {
            Test::Constant => self.bits_of(value).is_some(),
            Test::Negative => self
                .bits_of(value)
                .is_some_and(|bits| self.function.ty(value).sign_extend(bits) < 0),
            Test::Foldable => self.shape(value).is_foldable(),
            Test::Reused => self.facts.users(value).len() > 1,
            Test::Uniform => self.facts.is_uniform(value),
            Test::Lowest => self.function[value].op == Op::Part(0),
            Test::Recurrent => {
                *self.recurrent.borrow_mut().entry(value).or_insert_with(|| self.recurs(value))
            }
        }
    }

    fn recurs(&self, phi: Value) -> bool {
        if !self.facts.heads_loop(phi) {
            return false;
        }
        let starts = self.incoming(phi).iter().flat_map(|&met| self.searched(Search::Through, met));
        let mut found: Vec<Value> = starts.map(|met| met.0).take(MAX_SEARCHED).collect();
        let mut level = 0..found.len();
        for _ in 0..WITHIN_DEPTH {
            for at in level.clone().take_while(|&at| at < MAX_SEARCHED) {
                let inst = &self.function[found[at]];
                if inst.op.is_pure() && !found[..at].contains(&found[at]) {
                    found.extend(&inst.args);
                }
            }
            level = level.end..found.len();
        }
        found.contains(&phi)
    }

    pub(super) fn is_integer(&self, value: Value, bits: u64) -> bool {
        self.bits_of(value) == Some(bits & self.function.ty(value).mask())
    }

    pub(super) fn is_float(&self, value: Value, number: f64) -> bool {
        let wanted = || bits_of_float(self.function.ty(value), number);
        self.bits_of(value).is_some_and(|bits| wanted() == Some(bits))
    }

    /// A register that was never written reads as zero.
    fn bits_of(&self, value: Value) -> Option<u64> {
        let zero = || (matches!(self.function[value].op, Op::Undefined)).then_some(0);
        self.function.constant_of(value).or_else(zero)
    }
}

pub(super) fn bits_of_float(ty: Type, number: f64) -> Option<u64> {
    match ty {
        Type::F16 => Some(half::f16::from_f64(number).to_bits().into()),
        Type::F32 => Some((number as f32).to_bits().into()),
        Type::F64 => Some(number.to_bits()),
        _ => None,
    }
}

/// Gets each way in which a node fits, and leaves the match as it found it.
type Then<'k, 't> = &'k mut dyn FnMut(&mut Match<'t>);

pub struct Walk<'w, 't> {
    pub finder: &'w Finder<'w>,
    pub pattern: &'w Pattern,
    tree: &'t Tree,
    steps: Cell<u32>,
}

impl<'t> Walk<'_, 't> {
    /// With no step taken.
    pub fn anew(&self) -> Self {
        Self { steps: Cell::new(0), ..*self }
    }

    /// Tells whether the search may go on.
    pub fn step(&self) -> bool {
        self.steps.set(self.steps.get().saturating_add(1));
        self.steps.get() <= MAX_STEPS
    }

    fn fit(&self, node: &'t Node, met: Met, found: &mut Match<'t>, then: Then<'_, 't>) {
        if !self.step() {
            return;
        }
        let (finder, value) = (self.finder, met.0);
        let holds = match node {
            Node::Anything | Node::Integer(_) | Node::Float(_) | Node::Test(_) => {
                self.may_fit(node, value)
            }
            Node::Not(inner) => {
                !self.may_fit(inner, value)
                    || (inner.binds() && !self.fits_somehow(inner, met, found))
            }
            Node::Named(name) => match found.value(*name) {
                Some(earlier) => earlier == value,
                None => {
                    found.named.push((*name, met));
                    then(found);
                    found.named.pop();
                    return;
                }
            },
            Node::Typed(choices) => {
                let ty = finder.function.ty(value);
                let member = choices.members.iter().find(|&&it| Type::holding(it) == ty);
                return member.into_iter().for_each(|it| choose(choices, it.name, found, then));
            }
            Node::Operation { choices, operands, has_more } => {
                return self.fit_operation(choices, operands, *has_more, value, found, then);
            }
            Node::Search { binds: false, .. } => self.may_fit(node, value),
            Node::Search { inner, .. }
                if named_value(inner, found).is_some_and(|only| !self.may_fit(inner, only)) =>
            {
                false
            }
            Node::Search { search, inner, number, .. } => {
                let places = match search {
                    Search::Within => self.places_within(inner, *number, met),
                    _ => finder.searched(*search, met),
                };
                return places.into_iter().for_each(|other| self.fit(inner, other, found, then));
            }
            Node::Any(_) if !node.binds() => self.may_fit(node, value),
            Node::Any(nodes) => {
                let open = nodes.iter().filter(|it| self.may_fit(it, value));
                return open.for_each(|it| self.fit(it, met, found, then));
            }
            Node::All(nodes) => return self.fit_each(nodes, Given::Same(met), found, then),
        };
        if holds {
            then(found);
        }
    }

    fn fits_somehow(&self, node: &'t Node, met: Met, found: &mut Match<'t>) -> bool {
        let mut fits = false;
        self.fit(node, met, found, &mut |_| fits = true);
        fits
    }

    fn fit_operation(
        &self,
        choices: &'t Choices<usize>,
        operands: &'t [Node],
        has_more: bool,
        value: Value,
        found: &mut Match<'t>,
        then: Then<'_, 't>,
    ) {
        let Some((head, value)) = Head::of(self.finder.function, value) else { return };
        let Some(&member) = choices.members.iter().find(|&&it| self.pattern.heads[it] == head)
        else {
            return;
        };
        let given = match head {
            Head::Phi => self.finder.incoming(value).len(),
            _ => self.finder.function[value].args.len(),
        };
        if given < operands.len() || (given > operands.len() && !has_more) {
            return;
        }
        choose(choices, &self.tree.operations[member], found, &mut |found| {
            if head == Head::Phi {
                return self.fit_each(operands, Given::Incoming(value), found, then);
            }
            let operands_of = |is_swapped| Given::Operands { of: value, next: 0, is_swapped };
            self.fit_each(operands, operands_of(false), found, then);
            if head.is_commutative() && given > 1 {
                self.fit_each(operands, operands_of(true), found, then);
            }
        });
    }

    fn fit_each(&self, nodes: &'t [Node], given: Given, found: &mut Match<'t>, then: Then<'_, 't>) {
        let Some((first, rest)) = nodes.split_first() else { return then(found) };
        let mut fit = |met: Met, later: Given| match rest {
            [] => self.fit(first, met, found, then),
            _ => self.fit(first, met, found, &mut |found| self.fit_each(rest, later, found, then)),
        };
        match given {
            Given::Same(met) => fit(met, given),
            Given::Incoming(phi) => {
                self.finder.incoming(phi).iter().for_each(|&met| fit(met, given));
            }
            Given::Operands { of, next, is_swapped } => {
                let at = if is_swapped && next < 2 { 1 - next } else { next };
                let met = (self.finder.function[of].args[at], Place::Operand(of, at));
                fit(met, Given::Operands { of, next: next + 1, is_swapped });
            }
        }
    }
}

/// The one value that a node can fit, since it has a name that is taken already.
fn named_value(node: &Node, found: &Match) -> Option<Value> {
    match node {
        Node::Named(name) => found.value(*name),
        Node::All(nodes) => nodes.iter().find_map(|it| named_value(it, found)),
        _ => None,
    }
}

/// What the nodes of a list are fitted to.
#[derive(Clone, Copy)]
enum Given {
    Same(Met),
    /// Each node may take any argument of this block parameter.
    Incoming(Value),
    Operands {
        of: Value,
        next: usize,
        is_swapped: bool,
    },
}

/// A group that stands twice has one value.
fn choose<'t, Member>(
    choices: &'t Choices<Member>,
    member: &'t str,
    found: &mut Match<'t>,
    then: Then<'_, 't>,
) {
    let Some(group) = choices.group.as_deref() else { return then(found) };
    if found.groups.iter().all(|&(name, value)| name != group || value == member) {
        found.groups.push((group, member));
        then(found);
        found.groups.pop();
    }
}
