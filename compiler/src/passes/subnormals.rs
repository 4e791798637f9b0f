//! Flushes f32 subnormals for a whole kernel, where that changes no result.
//!
//! `.ftz` arrives as [`Op::Flush`] around each operation. If no operation sees a subnormal, and
//! none that can make one is read but through a flush, the device may do all the flushing itself.
//! Code that nvcc makes with `--ftz=true` or `--use_fast_math` is usually like that.
//!
//! Assumes simplified SSA, and leaves that, with no `Flush` or `MayFlush`.

use ptxe_intrinsics::{Feature, Groups};
use ptxe_workarounds::Compiler;
use rustc_hash::FxHashSet;

use super::simplify;
use super::underflow::{
    LEAST_NORMAL, SIGN, is_product, lower_witnessed_flushes, needs_no_witness, zero_below,
};
use crate::analysis::Users;
use crate::diagnostic::Fault;
use crate::facts::Cause;
use crate::ir::{Cl, Effects, Function, Op, Rewrite, Spv, Type, Value};
use crate::translate::Router;
use crate::{Config, Prefer};

const ONE: u64 = 0x3f80_0000;

/// How an instruction treats f32 subnormals.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It takes no f32 as a number.
    Indifferent,
    /// Its result is one of its operands, or an operand of an edge.
    Copies,
    /// It makes no subnormal out of normal operands.
    Closed,
    /// It may make one, which a device in flush mode flushes.
    Arithmetic,
    /// It may make one, and nothing is known of what the device then does.
    Other,
}

/// A sum that flushes, in a kernel that cannot as a whole. Snippets do that more cheaply.
pub fn mixed_subnormals(config: &Config, function: &Function, may_set_mode: bool) -> Option<Cause> {
    let is_sum = |value: Value| {
        matches!(
            function[value].op,
            Op::Spirv(Spv::FAdd | Spv::FSub) | Op::Contractible(Spv::FAdd | Spv::FSub)
        )
    };
    let first = function.placed().find(|&value| match function[value].op {
        Op::Flush => is_sum(function[value].args[0]),
        ref op => op.does(Effects::FLUSHES),
    })?;
    if !(may_set_mode && config.is_for(Compiler::Igc)) {
        let detail = "while other arithmetic keeps subnormals";
        return Some(Cause { what: "the `.ftz`", location: function[first].location, detail });
    }
    let keeper = first_keeper(config, function)?;
    let detail = "which keeps subnormals while other arithmetic flushes them";
    Some(Cause { what: "the operation", location: function[keeper].location, detail })
}

/// Tells whether the kernel must be built to flush.
pub fn lower_flushes(
    router: &mut Router,
    function: &mut Function,
    may_set_mode: bool,
) -> Result<bool, Fault> {
    let config = router.unit.config;
    // The CPU's flush mode decides before rounding to the subnormals' grid, so it differs at the edge.
    let may_set_mode = may_set_mode && config.is_for(Compiler::Igc);
    let has_flushes = function.contains(|op| *op == Op::Flush);
    if function.contains(|op| *op == Op::MayFlush) {
        let is_wanted = has_flushes && may_set_mode && first_keeper(config, function).is_none();
        let is_optional = |function: &Function, value: Value| function[value].op == Op::MayFlush;
        function.rewrite_where(is_optional, |function, value| {
            let operand = function[value].args[0];
            Rewrite::With(if is_wanted {
                function.push(Op::Flush, Type::F32, &[operand])
            } else {
                operand
            })
        });
        if !has_flushes {
            simplify(function);
        }
    }
    if !has_flushes {
        return Ok(false);
    }
    for value in flushes(function).collect::<Vec<_>>() {
        if needs_no_witness(function, function[value].args[0]) {
            function[value].args.truncate(1);
        }
    }
    let users = Users::new(function);
    let may_be_subnormal =
        spread(function, &users, false, |value| is_new_subnormal(function, value));
    let in_flush_mode =
        may_set_mode && keeper_of_subnormals(config, function, &users, &may_be_subnormal).is_none();
    // The device's compiler deletes a multiplication by one or an addition of -0, flush and all.
    // Hiding an integer that is a factor costs less than flushing around the product.
    let is_factor = |value: Value| {
        let multiplies = |&user: &Value| match function[user].op {
            Op::Flush => users.of(user).iter().any(|&it| is_product(&function[it].op)),
            ref op => is_product(op),
        };
        users.of(value).iter().any(multiplies)
    };
    let integers: FxHashSet<Value> = (function.placed())
        .filter(|&it| in_flush_mode && converts_integer(&function[it].op) && is_factor(it))
        .collect();
    let may_be_neutral = spread(function, &users, true, |value| match function[value].op {
        Op::Constant(bits) => bits & !SIGN == ONE || bits == SIGN,
        ref op => converts_integer(op) && !integers.contains(&value),
    });
    let is_needed = |flush: Value| {
        let operand = function[flush].args[0];
        let is_made_flushed = role(function, operand) == Role::Arithmetic
            && !has_neutral(function, operand, &may_be_neutral);
        let flushes = |&user: &Value| {
            role(function, user) == Role::Arithmetic
                && !has_neutral(function, user, &may_be_neutral)
        };
        let is_done_by_device = is_made_flushed || users.of(flush).iter().all(flushes);
        may_be_subnormal[operand.index()] && !(in_flush_mode && is_done_by_device)
    };
    let mut needed = vec![false; function.insts.len()];
    flushes(function).for_each(|flush| needed[flush.index()] = is_needed(flush));
    function.rewrite(|function, value| match function[value].op {
        Op::Flush if function[value].args.len() > 1 => Rewrite::Keep,
        Op::Flush if needed[value.index()] => {
            Rewrite::With(flushed(function, function[value].args[0]))
        }
        Op::Flush => Rewrite::With(function[value].args[0]),
        _ if integers.contains(&value) && !is_from_snippet(function, function[value].args[0]) => {
            function[value].args[0] = function.hidden(function[value].args[0]);
            Rewrite::Keep
        }
        _ => Rewrite::Keep,
    });
    lower_witnessed_flushes(config, function);
    simplify(function);
    if in_flush_mode && function.placed().any(|value| names(function, value, Type::F16)) {
        let body = function.open_prologue();
        router.call_routine(function, "keep_subnormal_halves", &Groups::default(), &[])?;
        function.jump(body);
    }
    Ok(in_flush_mode)
}

fn converts_integer(op: &Op) -> bool {
    matches!(op, Op::Spirv(Spv::ConvertSToF | Spv::ConvertUToF))
}

fn is_from_snippet(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    matches!(inst.op, Op::Result(_)) && matches!(function[inst.args[0]].op, Op::Visa(_))
}

/// Whether the result or an operand has this type.
fn names(function: &Function, value: Value, ty: Type) -> bool {
    function[value].args.iter().chain([&value]).any(|&it| function.ty(it) == ty)
}

fn flushes(function: &Function) -> impl Iterator<Item = Value> {
    function.placed().filter(|&value| matches!(function[value].op, Op::Flush))
}

/// Twice a normal number is no subnormal.
fn is_doubling(function: &Function, value: Value) -> bool {
    matches!(function.operands_of(value, Spv::FAdd), Some([left, right]) if left == right)
}

fn has_neutral(function: &Function, value: Value, may_be_neutral: &[bool]) -> bool {
    function[value].args.iter().any(|arg| may_be_neutral[arg.index()])
}

/// This holds in either mode of the device.
fn flushed(function: &mut Function, value: Value) -> Value {
    if let Some(bits) = function.constant_of(value) {
        return function.constant(Type::F32, bits & SIGN);
    }
    let limit = function.constant(Type::F32, LEAST_NORMAL);
    zero_below(function, value, value, limit)
}

fn role(function: &Function, value: Value) -> Role {
    let inst = &function[value];
    let has_f32 =
        inst.ty == Type::F32 || inst.args.iter().any(|&arg| function.ty(arg) == Type::F32);
    match inst.op {
        Op::Param | Op::Spirv(Spv::Select | Spv::Bitcast) | Op::Shuffle => Role::Copies,
        _ if !has_f32 || inst.op.is_leaf() => Role::Indifferent,
        Op::Deferred(_) if inst.op.does(Effects::SETS_FLOAT_MODE) => Role::Other,
        Op::Deferred(_) if inst.op.does(Effects::FLUSHES) => Role::Indifferent,
        Op::Flush | Op::MayFlush | Op::Load(_) | Op::Store(_) | Op::Result(_) => Role::Indifferent,
        Op::Spirv(Spv::FAdd | Spv::FSub | Spv::FMul) | Op::Contractible(_) => Role::Arithmetic,
        Op::OpenCl(Cl::fma | Cl::exp2 | Cl::native_recip) => Role::Arithmetic,
        Op::Spirv(Spv::FNegate | Spv::ConvertSToF | Spv::ConvertUToF)
        | Op::Rounded(Spv::ConvertSToF | Spv::ConvertUToF, _)
        | Op::OpenCl(
            Cl::fabs | Cl::fmin | Cl::fmax | Cl::floor | Cl::ceil | Cl::trunc | Cl::rint,
        )
        | Op::OpenCl(Cl::sqrt | Cl::rsqrt | Cl::native_sqrt | Cl::native_rsqrt | Cl::native_log2) => {
            Role::Closed
        }
        Op::Spirv(Spv::FConvert) if function.ty(inst.args[0]) == Type::F16 => Role::Closed,
        // Comparisons, and conversions to other types.
        Op::Spirv(_) | Op::Rounded(..) if inst.ty != Type::F32 => Role::Closed,
        _ => Role::Other,
    }
}

/// Whether a value may be subnormal although none of its operands is. Integers count by their bits.
fn is_new_subnormal(function: &Function, value: Value) -> bool {
    match (&function[value].op, role(function, value)) {
        (Op::Constant(bits), _) => (1..LEAST_NORMAL).contains(&(bits & !SIGN)),
        (op, _) if is_flush(op) => false,
        (Op::Undefined, _) | (_, Role::Copies) => false,
        (_, Role::Arithmetic) => !is_doubling(function, value),
        (_, Role::Closed) => !matches!(function.ty(value), Type::F32 | Type::Bool),
        _ => true,
    }
}

/// Marks the values for which `is_source` holds, and all that they are copied or passed into.
fn spread(
    function: &Function,
    users: &Users,
    through_flushes: bool,
    is_source: impl Fn(Value) -> bool,
) -> Vec<bool> {
    let mut marked = vec![false; function.insts.len()];
    let used = (0..marked.len() as u32).map(Value).filter(|&value| !users.of(value).is_empty());
    let mut pending: Vec<Value> = used.filter(|&value| is_source(value)).collect();
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut marked[value.index()], true) {
            continue;
        }
        let passes = |&&user: &&Value| match role(function, user) {
            Role::Copies if function[user].op == Op::Shuffle => function[user].args[1] == value,
            Role::Copies => function.ty(value) != Type::Bool,
            Role::Closed => function.ty(value) == Type::F32,
            Role::Arithmetic => !through_flushes && is_doubling(function, user),
            _ => through_flushes && matches!(function[user].op, Op::Flush),
        };
        pending.extend(users.of(value).iter().filter(passes));
    }
    marked
}

fn is_flush(op: &Op) -> bool {
    op.does(Effects::FLUSHES) || *op == Op::MayFlush
}

fn first_keeper(config: &Config, function: &Function) -> Option<Value> {
    let users = Users::new(function);
    let may_be_subnormal = spread(function, &users, false, |it| is_new_subnormal(function, it));
    keeper_of_subnormals(config, function, &users, &may_be_subnormal)
}

/// An operation that keeps the kernel from being built to flush.
fn keeper_of_subnormals(
    config: &Config,
    function: &Function,
    users: &Users,
    may_be_subnormal: &[bool],
) -> Option<Value> {
    let takes_visa =
        config.has(Feature::Visa) && !config.portable_only && config.prefer != Some(Prefer::Spirv);
    let allows_flushing = |value: Value| {
        let inst = &function[value];
        // The build flag flushes halves too, unless a snippet undoes that. IGC's emulation of doubles
        // may use floats.
        let is_affected = names(function, value, Type::F16) && !takes_visa
            || names(function, value, Type::F64) && !config.has(Feature::Fp64);
        let sees_none = || {
            let is_subnormal =
                |&arg: &Value| function.ty(arg) == Type::F32 && may_be_subnormal[arg.index()];
            // Two to a subnormal power is one, the nearest half to it is zero, and it is no NaN.
            inst.op == Op::OpenCl(Cl::exp2)
                || inst.op == Op::Spirv(Spv::FUnordNotEqual) && inst.args[0] == inst.args[1]
                || inst.op == Op::Spirv(Spv::FConvert) && inst.ty == Type::F16
                || !inst.args.iter().any(is_subnormal)
        };
        let is_flushed = || users.of(value).iter().all(|&user| is_flush(&function[user].op));
        !is_affected
            && match role(function, value) {
                Role::Indifferent | Role::Copies => true,
                Role::Closed => sees_none(),
                Role::Arithmetic => sees_none() && (is_flushed() || is_doubling(function, value)),
                Role::Other => inst.op == Op::Spirv(Spv::FDiv) && sees_none() && is_flushed(),
            }
    };
    function.placed().find(|&value| !allows_flushing(value))
}
