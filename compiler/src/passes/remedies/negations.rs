//! Hides negations that IGC loses in a rotate, and the CPU runtime across a barrier.

use rustc_hash::FxHashSet;

use crate::ir::{Cl, Function, Op, Rewrite, Spv, Type, Value};

/// IGC makes a rotate of two shifts of one value.
pub fn may_rotate(function: &Function) -> bool {
    let shifted = |op: Spv| {
        function.placed().filter_map(move |value| Some(function.operands_of(value, op)?[0]))
    };
    let shifted_left: FxHashSet<Value> = shifted(Spv::ShiftLeftLogical).collect();
    function.contains(|op| *op == Op::OpenCl(Cl::rotate))
        || shifted(Spv::ShiftRightLogical).any(|value| shifted_left.contains(&value))
}

/// Subtracts from a zero that the device's compiler cannot see.
pub fn hide_negations(function: &mut Function) {
    function.rewrite(|function, value| {
        let Some(negated) = negated_operand(function, value) else { return Rewrite::Keep };
        let zero = function.opaque_zero(function.ty(value));
        Rewrite::With(function.binary(Spv::ISub, zero, negated))
    });
}

/// Leaves nothing of which LLVM would make an `fneg`: the constants that flip a sign become opaque.
pub fn hide_float_negations(function: &mut Function) {
    function.rewrite(|function, value| {
        let (Op::Spirv(op), ty) = (function[value].op.clone(), function.ty(value)) else {
            return Rewrite::Keep;
        };
        let minus_one = match ty {
            Type::F16 | Type::I16 => 0xbc00,
            Type::F32 | Type::I32 => u64::from((-1f32).to_bits()),
            Type::F64 | Type::I64 => (-1f64).to_bits(),
            _ => return Rewrite::Keep,
        };
        let (sign, integer) = (1 << (ty.bits() - 1), Type::integer(ty.bits() / 8));
        let opaque = |function: &mut Function, bits: u64| {
            let zero = function.opaque_zero(integer);
            function.binary_constant(Spv::BitwiseOr, zero, bits)
        };
        let mut args = function[value].args.to_vec();
        let flipping_constant = match op {
            Spv::FNegate => {
                let (bits, sign) = (function.bitcast(args[0], integer), opaque(function, sign));
                let flipped = function.binary(Spv::BitwiseXor, bits, sign);
                return Rewrite::With(function.bitcast(flipped, ty));
            }
            Spv::FMul | Spv::FDiv => minus_one,
            Spv::FSub | Spv::BitwiseXor | Spv::BitwiseOr => sign,
            _ => return Rewrite::Keep,
        };
        let is_flipping = |arg: &Value| function.constant_of(*arg) == Some(flipping_constant);
        let Some(index) = args.iter().position(is_flipping) else { return Rewrite::Keep };
        let hidden = opaque(function, flipping_constant);
        args[index] = function.bitcast(hidden, ty);
        Rewrite::With(function.push(Op::Spirv(op), ty, &args))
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
