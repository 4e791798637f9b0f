//! Rewrites code that a catalogued compiler bug would turn into wrong values.
//!
//! Assumes that spaces are resolved, that waits are scheduled, and that addresses are still integers.

use rustc_hash::FxHashSet;

use crate::Config;
use crate::ir::{Access, Cl, Function, Op, Rewrite, Scope, Space, Spv, Type, Value, Values};

pub fn apply_remedies(config: &Config, function: &mut Function) {
    if config.has_bug("rotate-loses-negation") && may_rotate(function) {
        hide_negations(function);
    }
    if config.has_bug("uniform-shared-load-64") {
        split_wide_shared_loads(function);
    }
}

/// IGC makes a rotate of two shifts of one value.
fn may_rotate(function: &Function) -> bool {
    let shifted = |op: Spv| {
        function.placed().filter_map(move |value| Some(function.operands_of(value, op)?[0]))
    };
    let shifted_left: FxHashSet<Value> = shifted(Spv::ShiftLeftLogical).collect();
    function.contains(|op| *op == Op::OpenCl(Cl::rotate))
        || shifted(Spv::ShiftRightLogical).any(|value| shifted_left.contains(&value))
}

/// Subtracts from a zero that the device's compiler cannot see.
fn hide_negations(function: &mut Function) {
    function.rewrite(|function, value| {
        let Some(negated) = negated_operand(function, value) else { return Rewrite::Keep };
        let zero = function.opaque_zero();
        let zero = function.resize(zero, function.ty(value), false);
        Rewrite::With(function.binary(Spv::ISub, zero, negated))
    });
}

fn negated_operand(function: &Function, value: Value) -> Option<Value> {
    let is = |operand: Value, bits: u64| {
        function.constant_of(operand) == Some(bits & function.ty(value).mask())
    };
    match (&function[value].op, &function[value].args[..]) {
        (Op::Spirv(Spv::SNegate), &[operand]) => Some(operand),
        (Op::Spirv(Spv::ISub), &[zero, operand]) if is(zero, 0) => Some(operand),
        (Op::Spirv(Spv::IMul), &[operand, factor]) if is(factor, u64::MAX) => Some(operand),
        (Op::Spirv(Spv::IAdd), &[inverted, one]) if is(one, 1) => {
            Some(function.operands_of(inverted, Spv::Not)?[0])
        }
        _ => None,
    }
}

/// Volatile words are not joined again.
fn split_wide_shared_loads(function: &mut Function) {
    function.replace_with_results(|function, value| {
        let Op::Load(access @ Access { space: Space::Shared | Space::Generic, .. }) =
            function[value].op
        else {
            return None;
        };
        if access.element.bits() != 64 {
            return None;
        }
        let word = Access {
            element: Type::I32,
            lanes: 1,
            scope: access.scope.or(Some(Scope::Block)),
            ..access
        };
        let load_word = |index: u64| {
            let address = function.binary_constant(Spv::IAdd, function[value].args[0], index * 4);
            function.push(Op::Load(word), Type::I32, &[address])
        };
        let words: Values = (0..u64::from(access.lanes) * 2).map(load_word).collect();
        Some(words.chunks(2).map(|halves| function.join(halves, access.element)).collect())
    });
}
