//! Flushes the results that lie just below the least normal f32, as NVIDIA's cards do.
//!
//! They round as if exponents had no limit, and flush what is then too small. A device that rounds
//! to a subnormal's precision makes the least normal of some of those. So such a [`Op::Flush`] has a
//! witness and a limit, and gives zero where the witness is the smaller in magnitude.
//!
//! A witness costs more than its product. On a GPU, a run of products therefore only notes its
//! least result, and is computed again with witnesses if that is not above the least normal.
//!
//! Assumes SSA in which each `Flush` has a witness. Leaves no `Flush`.

use ptxe_workarounds::Compiler;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Cl, Edge, Effects, Function, Op, Rewrite, Spv, Type, Value, Values};
use crate::{Config, Prefer};

pub(super) const SIGN: u64 = 0x8000_0000;
pub(super) const LEAST_NORMAL: u64 = 0x0080_0000;
const TWO: u64 = 0x4000_0000;

/// The exponents of the least normal, and of its last digit.
const LEAST_EXPONENT: i32 = -126;
const LEAST_DIGIT: i32 = -149;
/// A product that nearly cancels an addend of this exponent has no digit below the least normal.
const COARSE_ADDEND: i32 = -77;

/// Fewer products do not pay for a branch. More keep too many operands in registers.
const PRODUCTS_IN_A_RUN: std::ops::RangeInclusive<usize> = 2..=16;

pub fn lower_witnessed_flushes(config: &Config, function: &mut Function) {
    if !function.contains(|op| *op == Op::Flush) {
        return;
    }
    if config.is_for(Compiler::Igc) {
        function.block_ids().for_each(|block| {
            let (insts, end) = (
                std::mem::take(&mut function[block].insts),
                std::mem::take(&mut function[block].end),
            );
            function.cursor = block;
            let mut rest = &insts[..];
            while !rest.is_empty() {
                let run = Run::at_start_of(function, rest);
                rest = &rest[run.insts.len()..];
                run.append(config, function);
            }
            function.terminate(end);
        });
    }
    function.rewrite(|function, value| match (&function[value].op, &function[value].args[..]) {
        (Op::Flush, &[result, witness, limit]) => {
            Rewrite::With(zero_below(function, result, witness, limit))
        }
        _ => Rewrite::Keep,
    });
}

/// `value`, or a zero of its sign where `witness` is smaller than `limit` in magnitude.
pub(super) fn zero_below(
    function: &mut Function,
    value: Value,
    witness: Value,
    limit: Value,
) -> Value {
    let magnitudes = [witness, limit].map(|side| magnitude(function, side));
    let is_small = function.push(Op::Spirv(Spv::FOrdLessThan), Type::Bool, &magnitudes);
    let bits = function.as_bits(value);
    let sign = function.binary_constant(Spv::BitwiseAnd, bits, SIGN);
    let zero = function.bitcast(sign, Type::F32);
    function.select(is_small, zero, value)
}

fn magnitude(function: &mut Function, value: Value) -> Value {
    match function.constant_of(value) {
        Some(bits) => function.constant(Type::F32, bits & !SIGN),
        None => function.push(Op::OpenCl(Cl::fabs), Type::F32, &[value]),
    }
}

/// IGC makes a source modifier of LLVM's intrinsic, and an instruction of OpenCL's `fabs`.
fn free_magnitude(config: &Config, function: &mut Function, value: Value) -> Value {
    if config.portable_only || config.prefer == Some(Prefer::Spirv) {
        return magnitude(function, value);
    }
    let intrinsic = Op::Builtin("llvm.fabs.f32".to_owned().into(), Effects::empty());
    function.push(intrinsic, Type::F32, &[value])
}

pub(super) fn is_product(op: &Op) -> bool {
    matches!(op, Op::Spirv(Spv::FMul) | Op::Contractible(Spv::FMul) | Op::OpenCl(Cl::fma))
}

/// Whether a product of flushed operands is exact wherever it is near the least normal.
pub(super) fn needs_no_witness(function: &Function, result: Value) -> bool {
    if !is_product(&function[result].op) {
        return false;
    }
    let args = &function[result].args;
    let [(left, left_digit), (right, right_digit)] =
        [args[0], args[1]].map(|factor| least_exponents(function, factor));
    left_digit + right_digit >= LEAST_DIGIT
        || match args.get(2).map(|&addend| constant_magnitude(function, addend)) {
            None | Some(Some(0)) => left + right >= LEAST_EXPONENT,
            Some(Some(bits)) => exponent(bits) >= COARSE_ADDEND,
            Some(None) => false,
        }
}

/// The least exponents that the first and the last digit of a flushed value have, unless it is zero.
fn least_exponents(function: &Function, value: Value) -> (i32, i32) {
    match (constant_magnitude(function, value), &function[unflushed(function, value)].op) {
        (Some(0), _) | (_, Op::Spirv(Spv::ConvertSToF | Spv::ConvertUToF)) => (0, 0),
        (_, Op::OpenCl(Cl::floor | Cl::ceil | Cl::trunc | Cl::rint)) => (0, 0),
        (Some(bits), _) => {
            let zeros = (bits | LEAST_NORMAL).trailing_zeros() as i32;
            (exponent(bits), exponent(bits) + LEAST_DIGIT - LEAST_EXPONENT + zeros)
        }
        _ => (LEAST_EXPONENT, LEAST_DIGIT),
    }
}

fn unflushed(function: &Function, value: Value) -> Value {
    if matches!(function[value].op, Op::Flush) { function[value].args[0] } else { value }
}

fn constant_magnitude(function: &Function, value: Value) -> Option<u64> {
    let bits = function.constant_of(unflushed(function, value))? & !SIGN;
    Some(if bits < LEAST_NORMAL { 0 } else { bits })
}

fn exponent(magnitude: u64) -> i32 {
    (magnitude / LEAST_NORMAL) as i32 + LEAST_EXPONENT - 1
}

/// Consecutive instructions in which only pure ones depend on a flushed product.
struct Run<'i> {
    insts: &'i [Value],
    /// The flushes of products, and what depends on them.
    dependent: FxHashSet<Value>,
    flushes: FxHashSet<Value>,
}

impl<'i> Run<'i> {
    fn at_start_of(function: &Function, insts: &'i [Value]) -> Self {
        let mut run = Self { insts, dependent: Default::default(), flushes: Default::default() };
        for (position, &value) in insts.iter().enumerate() {
            let inst = &function[value];
            let depends = inst.args.iter().any(|arg| run.dependent.contains(arg));
            let is_repeatable = inst.op.is_speculatable() && inst.ty != Type::Tuple;
            if (depends && !is_repeatable) || run.flushes.len() == *PRODUCTS_IN_A_RUN.end() {
                run.insts = &insts[..position];
                break;
            }
            let flushes_product =
                matches!(inst.op, Op::Flush) && is_product(&function[inst.args[0]].op);
            run.flushes.extend(flushes_product.then_some(value));
            run.dependent.extend((depends || flushes_product).then_some(value));
        }
        run
    }

    /// Each dependent value becomes a parameter, which takes its quick or its exact copy.
    fn append(&self, config: &Config, function: &mut Function) {
        if !PRODUCTS_IN_A_RUN.contains(&self.flushes.len()) {
            return self.insts.iter().for_each(|&value| function.place(value));
        }
        let (mut quick, mut exact) = (Copies::default(), Copies::default());
        let mut least = None;
        for &value in self.insts {
            if self.flushes.contains(&value) {
                let result = quick.of(function[value].args[0]);
                quick.0.insert(value, result);
                let size = free_magnitude(config, function, result);
                least = Some(least.map_or(size, |least| {
                    function.push(Op::OpenCl(Cl::fmin), Type::F32, &[least, size])
                }));
            } else if self.dependent.contains(&value) {
                quick.repeat(function, value);
            } else {
                function.place(value);
            }
        }
        let Some(least) = least else { return };
        let is_in_doubt = function.compare_constant(Spv::FOrdLessThanEqual, least, LEAST_NORMAL);
        let (again, after) = (function.new_block(), function.new_block());
        let dependent: Vec<Value> =
            self.insts.iter().copied().filter(|value| self.dependent.contains(value)).collect();
        let edge = |copies: &Copies| Edge {
            target: after,
            args: dependent.iter().map(|&value| copies.of(value)).collect(),
        };
        function.branch(is_in_doubt, again, edge(&quick));

        function.cursor = again;
        for &value in &dependent {
            if self.flushes.contains(&value) {
                let flushed = flush_product(function, exact.of(function[value].args[0]));
                exact.0.insert(value, flushed);
            } else {
                exact.repeat(function, value);
            }
        }
        function.jump(edge(&exact));
        for &value in &dependent {
            (function[value].op, function[value].args) = (Op::Param, Values::new());
        }
        function[after].params = dependent;
        function.cursor = after;
    }
}

#[derive(Default)]
struct Copies(FxHashMap<Value, Value>);

impl Copies {
    fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    fn repeat(&mut self, function: &mut Function, value: Value) {
        let inst = function[value].clone();
        let args: Values = inst.args.iter().map(|&arg| self.of(arg)).collect();
        function.location = inst.location;
        self.0.insert(value, function.push(inst.op, inst.ty, &args));
    }
}

/// As the routine `product_flushed` does, but with a witness that only this branch computes.
fn flush_product(function: &mut Function, result: Value) -> Value {
    let mut args = function[result].args.clone();
    for doubled in args.iter_mut().step_by(2) {
        *doubled = function.binary_constant(Spv::FMul, *doubled, TWO);
    }
    let op = if args.len() == 2 { Op::Spirv(Spv::FMul) } else { Op::OpenCl(Cl::fma) };
    let witness = function.push(op, Type::F32, &args);
    let limit = function.constant(Type::F32, 2 * LEAST_NORMAL);
    zero_below(function, result, witness, limit)
}
