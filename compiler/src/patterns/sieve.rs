//! Rules out most trees at a root by a glance at it and its operands.
//!
//! A glance has few forms, so its verdicts are worth keeping for a whole module.

use ptxe_intrinsics::{Node, Search, Test, Tree};

use super::facts::Facts;
use super::search::bits_of_float;
use super::{Finder, Head, Pattern};
use crate::ir::{Function, Inst, Op, Spv, Type, Value};

const OPERANDS: usize = 3;

/// What a glance shows of one value: its kind, its type, and whether it is foldable. Never zero.
#[derive(Clone, Copy)]
pub struct Shape(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// By [`Head::code`].
    Operation(u16),
    SmallConstant(i8),
    LargeConstant,
    Other,
}

/// The shapes of a root and of its first operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Glance(u128);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fits {
    No,
    Maybe,
    Yes,
}

impl Kind {
    fn of_constant(ty: Type, bits: u64) -> Self {
        i8::try_from(ty.sign_extend(bits)).map_or(Self::LargeConstant, Self::SmallConstant)
    }

    fn is_constant(self) -> bool {
        matches!(self, Self::SmallConstant(_) | Self::LargeConstant)
    }
}

impl Shape {
    const OPERATION: u32 = 1;
    const SMALL_CONSTANT: u32 = 2;
    const LARGE_CONSTANT: u32 = 3;
    const OTHER: u32 = 4;

    pub(super) fn of_each(function: &Function, facts: &Facts) -> Vec<Self> {
        let shape = |(index, is_foldable)| {
            let value = Value(index);
            let Inst { ref op, ty, .. } = function[value];
            let kind = match *op {
                Op::Constant(bits) => Kind::of_constant(ty, bits),
                Op::Undefined => Kind::SmallConstant(0),
                _ => {
                    Head::of(function, value).map_or(Kind::Other, |it| Kind::Operation(it.0.code()))
                }
            };
            Self::new(kind, ty, is_foldable)
        };
        (0..).zip(facts.foldable()).map(shape).collect()
    }

    fn new(kind: Kind, ty: Type, is_foldable: bool) -> Self {
        let (tag, detail) = match kind {
            Kind::Operation(code) => (Self::OPERATION, code),
            Kind::SmallConstant(value) => (Self::SMALL_CONSTANT, (value as u8).into()),
            Kind::LargeConstant => (Self::LARGE_CONSTANT, u16::MAX),
            Kind::Other => (Self::OTHER, u16::MAX),
        };
        Self(
            u32::from(is_foldable) << 31
                | (ty.number() as u32) << 24
                | tag << 16
                | u32::from(detail),
        )
    }

    fn kind(self) -> Kind {
        match self.0 >> 16 & 0xff {
            Self::OPERATION => Kind::Operation(self.0 as u16),
            Self::SMALL_CONSTANT => Kind::SmallConstant(self.0 as i8),
            Self::LARGE_CONSTANT => Kind::LargeConstant,
            _ => Kind::Other,
        }
    }

    pub fn is_foldable(self) -> bool {
        self.0 >> 31 != 0
    }

    /// That of its operation, or one that none has.
    pub fn code(self) -> u16 {
        if let Kind::Operation(code) = self.kind() { code } else { u16::MAX }
    }
}

/// A shape, taken apart.
#[derive(Clone, Copy)]
struct Seen {
    kind: Kind,
    ty: Type,
    is_foldable: bool,
}

impl Seen {
    fn of(finder: &Finder, value: Value) -> Self {
        let shape = finder.shape(value);
        Self { kind: shape.kind(), ty: finder.function.ty(value), is_foldable: shape.is_foldable() }
    }

    fn is_number(self, bits: u64) -> Fits {
        match Kind::of_constant(self.ty, bits) {
            kind if kind != self.kind => Fits::No,
            Kind::LargeConstant => Fits::Maybe,
            _ => Fits::Yes,
        }
    }
}

impl Glance {
    pub fn at(finder: &Finder, root: Value) -> Self {
        let operands = operands_of(finder.function, root).iter().take(OPERANDS);
        let append = |all: u128, &operand| all << 32 | u128::from(finder.shape(operand).0);
        Self(operands.fold(finder.shape(root).0.into(), append))
    }
}

fn operands_of(function: &Function, value: Value) -> &[Value] {
    &function[Head::operation_of(function, value)].args
}

/// Whether the tree may fit at every root that has the glance of this one.
pub fn glance_allows(finder: &Finder, root: Value, tree: &Tree, pattern: &Pattern) -> bool {
    let operands = operands_of(finder.function, root);
    let operands: [_; OPERANDS] =
        std::array::from_fn(|at| Some(Seen::of(finder, *operands.get(at)?)));
    judge(&tree.root, &pattern.heads, Seen::of(finder, root), &operands) != Fits::No
}

fn judge(node: &Node, heads: &[Head], shape: Seen, operands: &[Option<Seen>]) -> Fits {
    let surely = |holds: bool| if holds { Fits::Yes } else { Fits::No };
    let perhaps = |may_hold: bool| if may_hold { Fits::Maybe } else { Fits::No };
    let again = |node: &Node| judge(node, heads, shape, operands);
    let is = |head: &Head| shape.kind == Kind::Operation(head.code());
    match node {
        Node::Anything => Fits::Yes,
        Node::Integer(bits) if shape.kind.is_constant() => shape.is_number(bits & shape.ty.mask()),
        Node::Integer(_) => Fits::No,
        Node::Float(number) => {
            bits_of_float(shape.ty, *number).map_or(Fits::No, |bits| shape.is_number(bits))
        }
        Node::Test(Test::Constant) => surely(shape.kind.is_constant()),
        Node::Test(Test::Foldable) => surely(shape.is_foldable),
        Node::Test(Test::Negative) => match shape.kind {
            Kind::SmallConstant(value) => surely(value < 0),
            kind => perhaps(kind.is_constant()),
        },
        Node::Not(inner) => [Fits::Yes, Fits::Maybe, Fits::No][again(inner) as usize],
        Node::Any(nodes) => nodes.iter().map(again).max().unwrap_or(Fits::No),
        Node::All(nodes) => nodes.iter().map(again).min().unwrap_or(Fits::Yes),
        Node::Typed(choices) => {
            let has_it = choices.members.iter().any(|&it| Type::holding(it) == shape.ty);
            // A group may have its value already.
            if choices.group.is_some() { perhaps(has_it) } else { surely(has_it) }
        }
        Node::Operation { choices, operands: nodes, .. } => {
            let mut members = choices.members.iter().map(|&member| &heads[member]);
            let Some(head) = members.find(|head| is(head)) else { return Fits::No };
            let allows = |order: [usize; OPERANDS]| {
                let shapes = order.map(|at| operands.get(at).copied().flatten());
                nodes.iter().zip(shapes).all(|(node, shape)| {
                    shape.is_none_or(|shape| judge(node, heads, shape, &[]) != Fits::No)
                })
            };
            perhaps(allows([0, 1, 2]) || (head.is_commutative() && allows([1, 0, 2])))
        }
        Node::Search { search: Search::Through, inner, .. }
            if ![Head::Phi, Head::Spirv(Spv::Bitcast), Head::Spirv(Spv::Select)].iter().any(is) =>
        {
            again(inner)
        }
        Node::Search { search: Search::Within, inner, .. } if shape.kind.is_constant() => {
            again(inner)
        }
        Node::Named(_) | Node::Test(_) | Node::Search { .. } => Fits::Maybe,
    }
}
