//! Keeps the CPU runtime from reasoning about the thread's id as if sums never wrapped.

use crate::analysis::reverse_postorder;
use crate::ir::{Cl, Function, Input, Op, Rewrite, Spv, Type, Value};

/// A thread's id and a term below this do not wrap.
const SMALL: u64 = 1 << 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    Unrelated,
    /// Made of the thread's id, in a way that cannot wrap within a block.
    Steady,
    MayWrap,
}

/// The runtime leaves a kernel with a barrier alone.
pub fn hide_wrapping_ids(function: &mut Function) {
    if function.contains(Op::syncs_block) {
        return;
    }
    let growths = growths(function);
    let may_wrap = |value: Value| growths.get(value.index()) == Some(&Growth::MayWrap);
    let compares = |function: &Function, value: Value| {
        let inst = &function[value];
        let is_test = matches!(inst.op, Op::Spirv(_)) && inst.ty == Type::Bool;
        let is_extreme =
            matches!(inst.op, Op::OpenCl(Cl::s_min | Cl::s_max | Cl::u_min | Cl::u_max));
        (is_test || is_extreme) && inst.args.iter().any(|&operand| may_wrap(operand))
    };
    function.rewrite_where(compares, |function, value| {
        for index in 0..function[value].args.len() {
            let operand = function[value].args[index];
            if may_wrap(operand) {
                function[value].args[index] = function.hidden(operand);
            }
        }
        Rewrite::Keep
    });
}

/// An index that wraps is near 2^31, so it reaches only into a huge buffer, or from a base that
/// a constant has moved as far.
pub fn hide_signed_indices(function: &mut Function, has_huge_buffers: bool) {
    let is_far = |&term: &Value| {
        let bits = function.constant_of(term).filter(|_| function.ty(term) == Type::I64);
        bits.is_some_and(|bits| (1 << 30..1 << 48).contains(&bits.cast_signed().unsigned_abs()))
    };
    let moves_far = |value: Value| {
        matches!(function[value].op, Op::Spirv(Spv::IAdd | Spv::ISub))
            && function[value].args.iter().any(is_far)
    };
    if !has_huge_buffers && !function.placed().any(moves_far) {
        return;
    }
    let growths = growths(function);
    let extends_id = |function: &Function, value: Value| {
        let inst = &function[value];
        matches!(inst.op, Op::Spirv(Spv::SConvert | Spv::ShiftRightArithmetic))
            && inst.ty == Type::I64
            && growths.get(inst.args[0].index()).is_some_and(|&it| it != Growth::Unrelated)
    };
    function.rewrite_where(extends_id, |function, value| {
        function[value].args[0] = function.hidden(function[value].args[0]);
        Rewrite::Keep
    });
}

/// Only a loop's first turn can come before an early exit, so back edges do not count.
fn growths(function: &Function) -> Vec<Growth> {
    let of_leaf = |inst: &crate::ir::Inst| match inst.op {
        Op::Input(Input::ThreadId(_)) => Growth::Steady,
        _ => Growth::Unrelated,
    };
    let mut growths: Vec<Growth> = function.insts.iter().map(of_leaf).collect();
    for block in reverse_postorder(function) {
        for &value in &function[block].insts {
            growths[value.index()] = growth(function, value, &growths);
        }
        for edge in &function[block].end.edges {
            for (param, argument) in function[edge.target].params.iter().zip(&edge.args) {
                growths[param.index()] = growths[param.index()].max(growths[argument.index()]);
            }
        }
    }
    growths
}

fn growth(function: &Function, value: Value, growths: &[Growth]) -> Growth {
    let inst = &function[value];
    let is_integer = matches!(inst.ty, Type::I8 | Type::I16 | Type::I32 | Type::I64);
    let of = |operand: &Value| growths[operand.index()];
    let most = inst.args.iter().map(of).max().unwrap_or(Growth::Unrelated);
    let is_harmless = |term: &Value| of(term) == Growth::Steady || is_modest(function, *term);
    match inst.op {
        Op::Spirv(_) | Op::Part(_) | Op::Pack if is_integer && most != Growth::Unrelated => {
            let is_sum = matches!(inst.op, Op::Spirv(Spv::IAdd | Spv::ISub));
            let wraps = inst.ty.bits() < 32 || (is_sum && !inst.args.iter().all(is_harmless));
            if wraps { Growth::MayWrap } else { most }
        }
        _ => Growth::Unrelated,
    }
}

/// A small number, or the index of a block's first thread. The usual `if (i < n)` stays fast.
fn is_modest(function: &Function, term: Value) -> bool {
    let is_block_id = |&factor: &Value| {
        let narrow = function.operands_of(factor, Spv::UConvert).map_or(factor, |it| it[0]);
        matches!(function[narrow].op, Op::Input(Input::BlockId(_)))
    };
    let is_small = |&value: &Value| function.upper_bound(value) < SMALL;
    let factors =
        function.operands_of(term, Spv::IMul).or(function.operands_of(term, Spv::ShiftLeftLogical));
    let negated = function.constant_of(term).map(|it| it.wrapping_neg() & function.ty(term).mask());
    is_small(&term)
        || negated.is_some_and(|magnitude| magnitude < SMALL)
        || factors.is_some_and(|it| it.iter().any(is_block_id) && it.iter().any(is_small))
}
