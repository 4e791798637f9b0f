//! Fuses a multiply into the one add that uses it, where PTX allows that for both.
//!
//! Leaves no contractible operation: the device's compiler is told to fuse nothing itself.

use crate::ir::{Cl, Function, Op, Rewrite, Spv, values_of};

pub fn fuse_multiply_adds(function: &mut Function) {
    if !function.contains(|op| matches!(op, Op::Contractible(_))) {
        return;
    }
    let mut use_counts = vec![0_u32; function.insts.len()];
    function.uses().for_each(|value| use_counts[value.index()] += 1);
    function.rewrite(|function, value| {
        let Op::Contractible(op @ (Spv::FAdd | Spv::FSub)) = function[value].op else {
            return Rewrite::Keep;
        };
        let (ty, args) = (function.ty(value), values_of(&function[value].args));
        let is_fusable = |&side: &usize| {
            function[args[side]].op == Op::Contractible(Spv::FMul)
                && use_counts[args[side].index()] == 1
        };
        let Some(side) = (0..2).find(is_fusable) else { return Rewrite::Keep };
        let product = &function[args[side]].args;
        let mut operands = [product[0], product[1], args[1 - side]];
        if op == Spv::FSub {
            let negated = if side == 0 { 2 } else { 0 };
            operands[negated] = function.push(Op::Spirv(Spv::FNegate), ty, &[operands[negated]]);
        }
        Rewrite::With(function.push(Op::OpenCl(Cl::fma), ty, &operands))
    });
    for inst in &mut function.insts {
        if let Op::Contractible(op) = inst.op {
            inst.op = Op::Spirv(op);
        }
    }
}
