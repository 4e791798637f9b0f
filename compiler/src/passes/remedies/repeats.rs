//! Keeps IGC from assuming, throughout a loop, the equality on which that loop repeats.
//!
//! LLVM makes such a test of any that only one value passes, as in a loop of two turns. So every
//! test that repeats a loop is hidden, unless its form rules that out.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Dominators, Loop, natural_loops};
use crate::ir::{Block, Flow, Function, Op, Rewrite, Spv, Value};

const MAX_DEPTH: u32 = 8;
/// A bound within so many steps may leave one value that passes.
const FEW_STEPS: i128 = 3;

pub fn hide_repeat_tests(function: &mut Function) {
    // Two tests in one loop must not share a hidden value, so each has a mark.
    let (mut comparisons, mut branches) = (FxHashMap::default(), FxHashSet::default());
    let dominators = Dominators::new(function);
    for it in natural_loops(&dominators) {
        let mut marks = (1..).step_by(2);
        for &block in it.blocks.iter().filter(|&&block| function[block].end.flow == Flow::Branch) {
            let mut test = function[block].end.values[0];
            let tests = Tests { function, dominators: &dominators, it: &it };
            let is_safe = |edge| !tests.repeats(block, edge) || tests.is_wide(test, edge == 0, 0);
            if is_safe(0) && is_safe(1) {
                continue;
            }
            while let Some(&[inner]) = function.operands_of(test, Spv::LogicalNot) {
                test = inner;
            }
            match relation_of(function, test) {
                Some(_) => _ = comparisons.insert(test, marks.next().unwrap_or(1)),
                None => _ = branches.insert(block),
            }
        }
    }
    for block in function.block_ids().filter(|block| branches.contains(block)) {
        function.cursor = block;
        function[block].end.values[0] = function.hidden(function[block].end.values[0]);
    }
    if comparisons.is_empty() {
        return;
    }
    function.rewrite(|function, value| {
        if let Some(&mark) = comparisons.get(&value) {
            for index in 0..2 {
                function[value].args[index] = own_copy(function, function[value].args[index], mark);
            }
        }
        Rewrite::Keep
    });
}

/// An equal value that nothing else uses. LLVM would take an `xor` or a sum out of the test again.
fn own_copy(function: &mut Function, value: Value, mark: u64) -> Value {
    if function.constant_of(value).is_some() {
        return value;
    }
    let bits = function.as_bits(value);
    // No bit may stay in view, or a test of the sign would not be hidden.
    let zero = function.hiding_mask();
    let zero = function.resize(zero, function.ty(bits), true);
    let zero = function.binary_constant(Spv::IMul, zero, mark);
    let copy = function.binary(Spv::BitwiseOr, bits, zero);
    function.bitcast(copy, function.ty(value))
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    Unequal,
    Below,
    Above,
}

impl Relation {
    fn mirrored(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::Above => Self::Below,
            _ => self,
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            _ => self.mirrored(),
        }
    }
}

fn relation_of(function: &Function, test: Value) -> Option<Relation> {
    use Spv::*;
    let Op::Spirv(op) = function[test].op else { return None };
    Some(match op {
        IEqual | FOrdEqual | FUnordEqual => Relation::Equal,
        INotEqual | FOrdNotEqual | FUnordNotEqual => Relation::Unequal,
        ULessThan | ULessThanEqual | SLessThan | SLessThanEqual => Relation::Below,
        FOrdLessThan | FOrdLessThanEqual | FUnordLessThan | FUnordLessThanEqual => Relation::Below,
        UGreaterThan | UGreaterThanEqual | SGreaterThan | SGreaterThanEqual => Relation::Above,
        FOrdGreaterThan | FOrdGreaterThanEqual => Relation::Above,
        FUnordGreaterThan | FUnordGreaterThanEqual => Relation::Above,
        _ => return None,
    })
}

struct Tests<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    it: &'a Loop,
}

/// A variable of a loop that moves by a constant.
struct Counter {
    start: Option<i64>,
    step: i64,
}

impl Tests<'_> {
    /// Whether the edge is the one beside an exit, or leads to the next turn with no other choice.
    fn repeats(&self, block: Block, edge: usize) -> bool {
        let edges = &self.function[block].end.edges;
        let after_jump = |&block: &Block| {
            let end = &self.function[block].end;
            (end.flow == Flow::Jump).then(|| end.edges[0].target)
        };
        let mut path = std::iter::successors(Some(edges[edge].target), after_jump);
        let (stays, other_stays) =
            [edge, 1 - edge].map(|it| self.it.contains(edges[it].target)).into();
        stays
            && (!other_stays
                || path.by_ref().take(MAX_DEPTH as usize).any(|it| it == self.it.header))
    }

    /// Whether LLVM must think that many values give the test this outcome.
    fn is_wide(&self, test: Value, outcome: bool, depth: u32) -> bool {
        let inst = &self.function[test];
        let all_are = |outcome| {
            depth < MAX_DEPTH && inst.args.iter().all(|&it| self.is_wide(it, outcome, depth + 1))
        };
        let Some(relation) = relation_of(self.function, test) else {
            return match inst.op {
                Op::Spirv(Spv::LogicalNot) => all_are(!outcome),
                Op::Spirv(Spv::LogicalAnd | Spv::LogicalOr) => all_are(outcome),
                Op::Spirv(Spv::IsNan) => true,
                _ => self.is_inscrutable(test),
            };
        };
        let relation = if outcome { relation } else { relation.negated() };
        let (left, right) = (inst.args[0], inst.args[1]);
        match [left, right].map(|it| self.function.constant_of(it)) {
            _ if relation == Relation::Equal => false,
            _ if self.function.ty(left).is_float() => true,
            [_, Some(bound)] => self.passes_often(left, relation, bound),
            [Some(bound), _] => self.passes_often(right, relation.mirrored(), bound),
            [None, None] => true,
        }
    }

    fn passes_often(&self, value: Value, relation: Relation, bound: u64) -> bool {
        let Some(Counter { start, step }) = self.counter_behind(value) else {
            return relation == Relation::Unequal && self.is_inscrutable(value);
        };
        let ty = self.function.ty(value);
        let is_far_from = |place: i64| {
            let distance = ty.sign_extend(bound.wrapping_sub(place as u64));
            i128::from(distance).abs() > FEW_STEPS * i128::from(step).abs()
        };
        // Signed or not, the values end at zero or at the sign bit. None lie below zero for LLVM
        // if it knows their sign, but many above it.
        let is_far_from_the_end = is_far_from((ty.mask() / 2) as i64)
            && (is_far_from(0) || relation == Relation::Above && bound <= ty.mask() / 2);
        relation == Relation::Unequal || is_far_from_the_end && start.is_none_or(is_far_from)
    }

    /// Whether the value comes from memory or from other lanes.
    fn is_inscrutable(&self, value: Value) -> bool {
        let op = &self.function[value].op;
        matches!(op, Op::Result(_)) || op.access().is_some() || op.crosses_lanes()
    }

    /// The counter that `value` is, before or after its step.
    fn counter_behind(&self, value: Value) -> Option<Counter> {
        let (function, header) = (self.function, self.it.header);
        let sum = |value| function.with_constant(value, Spv::IAdd);
        let param = sum(value).map_or(value, |(param, _)| param);
        let position = function[header].params.iter().position(|&it| it == param)?;
        let given_from = |is_inside: bool| {
            let sources = self.dominators.predecessors(header).iter();
            let sources = sources.filter(move |&&it| self.it.contains(it) == is_inside);
            let edges = sources.flat_map(|&it| &function[it].end.edges);
            let mut values = edges.filter(|it| it.target == header).map(|it| it.args[position]);
            values.next().filter(|&first| values.all(|it| it == first))
        };
        let next = given_from(true).filter(|&next| value == param || value == next)?;
        let (_, step) = sum(next).filter(|&(base, _)| base == param)?;
        let signed = |bits| function.ty(param).sign_extend(bits);
        let start = given_from(false).and_then(|it| function.constant_of(it));
        Some(Counter { start: start.map(signed), step: signed(step) })
    }
}
