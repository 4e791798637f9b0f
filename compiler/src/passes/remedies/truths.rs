//! Knows the values of which LLVM may make a negated flag.

use rustc_hash::FxHashSet;

use super::phis::Link;
use crate::analysis::Users;
use crate::ir::{Block, Function, Op, Spv, Type, Value};

/// How far a compared number is followed back to a truth value.
const BITWISE_STEPS: u32 = 3;

pub struct Truths<'a> {
    function: &'a Function,
    choices: FxHashSet<Value>,
}

impl<'a> Truths<'a> {
    /// `merges` are the blocks where two arms meet.
    pub fn new(function: &'a Function, merges: &[(Block, Vec<Link>)]) -> Self {
        let is_unknown = unknown_values(function);
        let is_known = |value: &Value| !is_unknown[value.index()];
        let is_chosen = |&value: &Value| {
            function.operands_of(value, Spv::Select).is_some_and(|it| it[1..].iter().all(is_known))
        };
        let mut choices: FxHashSet<Value> = function.placed().filter(is_chosen).collect();
        choices
            .extend(merges.iter().flat_map(|it| &function[it.0].params).copied().filter(is_known));
        Self { function, choices }
    }

    /// LLVM draws negations out of any logic, and makes logic of a comparison of widened truths.
    pub fn may_negate(&self, value: Value) -> bool {
        use Spv::*;
        let inst = &self.function[value];
        match inst.op {
            _ if inst.ty != Type::Bool => false,
            Op::Spirv(
                LogicalNot
                | LogicalEqual
                | LogicalNotEqual
                | LogicalAnd
                | LogicalOr
                | Select
                | FOrdNotEqual
                | FUnordEqual
                | FUnordLessThan
                | FUnordLessThanEqual
                | FUnordGreaterThan
                | FUnordGreaterThanEqual,
            ) => true,
            Op::Spirv(_) => inst.args.iter().any(|&it| self.is_widened(it, BITWISE_STEPS)),
            _ => false,
        }
    }

    /// A choice between constants, or what so many bitwise steps make of one.
    fn is_widened(&self, value: Value, steps: u32) -> bool {
        use Spv::*;
        let inst = &self.function[value];
        match inst.op {
            Op::Spirv(BitwiseAnd | BitwiseOr | BitwiseXor | Not | UConvert | SConvert) => {
                steps > 0 && inst.args.iter().any(|&it| self.is_widened(it, steps - 1))
            }
            _ => self.is_choice(value),
        }
    }

    /// Whether a flag chooses between two constants, by a select or by branches.
    pub fn is_choice(&self, value: Value) -> bool {
        self.choices.contains(&value)
    }
}

/// For each value, whether more than constants go into it. Unrolling may fold all others.
fn unknown_values(function: &Function) -> Vec<bool> {
    let is_source = |&value: &Value| match &function[value].op {
        Op::Constant(_) | Op::Undefined | Op::Param => false,
        op => op.is_leaf() || !op.is_pure(),
    };
    let mut pending: Vec<Value> =
        (0..function.insts.len() as u32).map(Value).filter(is_source).collect();
    let (users, mut is_unknown) = (Users::new(function), vec![false; function.insts.len()]);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_unknown[value.index()], true) {
            pending.extend(users.of(value));
        }
    }
    is_unknown
}
