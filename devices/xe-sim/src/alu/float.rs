//! Float operations and conversions, under cr0's rounding and denormal bits.

use std::ops::{Add, Mul};

use super::{compare, for_lanes, integer_value, math};
use crate::fault::Step;
use crate::isa::{
    Alu, Condition, Enables, Executor, Function, Opcode, Operand, Place, Type, lanes,
};
use crate::registers::{Registers, Word, each};
use crate::softfloat::{Format, Real, Rounding};

pub fn executor(alu: &Alu) -> Result<Executor, String> {
    use Opcode::*;
    let arithmetic = matches!(alu.opcode, Add | Multiply | MultiplyAdd);
    let known = arithmetic
        || matches!(alu.opcode, Mov | Select | Extreme | SelectByThird | Compare | Math(_))
        || matches!(alu.opcode, Floor | Ceiling | RoundEven | Truncate | Fraction)
        || (alu.opcode, alu.destination.ty) == (RoundRandomly, Type::Hf);
    if !known || alu.condition == Some(Condition::Overflow) || alu.accumulator.is_some() {
        return Err("this operation on floats".to_owned());
    }
    let ty = alu.sources[0].ty;
    let mut used =
        alu.sources.iter().chain([&alu.destination]).filter(|operand| operand.place != Place::Null);
    let is_plain = used.all(|operand| operand.ty == ty && operand.extension.is_none());
    let compares = matches!(alu.opcode, Compare | Extreme);
    Ok(match ty {
        _ if !is_plain || alu.saturate || !(compares || arithmetic && alu.condition.is_none()) => {
            in_software
        }
        Type::F => for_lanes!(on_host::<f32>, alu.lane_count),
        Type::Df => for_lanes!(on_host::<f64>, alu.lane_count),
        _ => in_software,
    })
}

trait HostFloat: Copy + Default + PartialOrd + Add<Output = Self> + Mul<Output = Self> {
    type Bits: Word;
    const FORMAT: Format;
    fn from_word(bits: Self::Bits) -> Self;
    fn to_word(self) -> Self::Bits;
    fn fused(self, factor: Self, addend: Self) -> Self;
    fn is_nan(self) -> bool;
}

macro_rules! host_float {
    ($($float:ty, $bits:ty, $format:expr;)*) => {$(
        impl HostFloat for $float {
            type Bits = $bits;
            const FORMAT: Format = $format;
            #[inline(always)]
            fn from_word(bits: $bits) -> Self { Self::from_bits(bits as _) }
            #[inline(always)]
            fn to_word(self) -> $bits { self.to_bits() as _ }
            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self { self.mul_add(factor, addend) }
            #[inline(always)]
            fn is_nan(self) -> bool { <$float>::is_nan(self) }
        }
    )*};
}
host_float!(f32, i32, Format::SINGLE; f64, i64, Format::DOUBLE;);

/// The common case, in which the host's floats give the same bits.
#[inline(always)]
fn on_host<F: HostFloat, const N: usize>(
    registers: &mut Registers,
    alu: &Alu,
    enables: Enables,
) -> Step {
    let ty = alu.sources[0].ty;
    if registers.rounding() != Rounding::NearestEven {
        return in_software(registers, alu, enables);
    }
    let flush = !registers.keeps_denormals(ty);
    let a: [F; N] = host_source(registers, &alu.sources[0], flush);
    let b: [F; N] = host_source(registers, &alu.sources[1], flush);
    let result: [F; N] = match (alu.opcode, alu.condition) {
        (Opcode::Add, _) => each(|i| a[i] + b[i]),
        (Opcode::Multiply, _) => each(|i| a[i] * b[i]),
        (Opcode::Compare, Some(condition)) => {
            let holds = compare(condition, &a, &b);
            if let Some(flag) = alu.flag {
                registers.set_flags(flag, enables.written, holds);
            }
            let bits: [F::Bits; N] =
                each(|i| F::Bits::from_bits(u64::from(holds >> i & 1).wrapping_neg()));
            return registers.write(alu.destination.place, ty, &bits, enables.written);
        }
        (Opcode::Extreme, Some(condition)) if !is_min_or_max(alu.condition) => {
            let holds = compare(condition, &a, &b);
            each(|i| if holds >> i & 1 != 0 { a[i] } else { b[i] })
        }
        (Opcode::Extreme, condition) => {
            // Among equals, this orders the zeros.
            let least = |a: F, b: F| {
                if a == b {
                    F::from_word(a.to_word() | b.to_word())
                } else if a < b || b.is_nan() {
                    a
                } else {
                    b
                }
            };
            let greatest = |a: F, b: F| {
                if a == b {
                    F::from_word(a.to_word() & b.to_word())
                } else if a > b || b.is_nan() {
                    a
                } else {
                    b
                }
            };
            if wants_least(condition) {
                each(|i| least(a[i], b[i]))
            } else {
                each(|i| greatest(a[i], b[i]))
            }
        }
        _ => {
            let c: [F; N] = host_source(registers, &alu.sources[2], flush);
            each(|i| b[i].fused(c[i], a[i]))
        }
    };
    // The bits of a NaN must not depend on the host.
    if super::mask_of::<N>(|i| result[i].is_nan()) & enables.written != 0 {
        return in_software(registers, alu, enables);
    }
    let bits: [F::Bits; N] = each(|i| result[i].to_word());
    let bits = if flush { flushed::<F, N>(bits) } else { bits };
    registers.write(alu.destination.place, ty, &bits, enables.written)
}

#[inline(always)]
fn host_source<F: HostFloat, const N: usize>(
    registers: &Registers,
    operand: &Operand,
    flush: bool,
) -> [F; N] {
    let bits: [F::Bits; N] = registers.read(operand);
    let bits = if flush { flushed::<F, N>(bits) } else { bits };
    let sign_if = |set: bool| F::Bits::from_bits(if set { F::FORMAT.sign() } else { 0 });
    let (clear, flip) = (sign_if(operand.absolute), sign_if(operand.negate));
    each(|i| F::from_word(bits[i] & !clear ^ flip))
}

#[inline(always)]
fn flushed<F: HostFloat, const N: usize>(bits: [F::Bits; N]) -> [F::Bits; N] {
    each(|i| F::Bits::from_bits(F::FORMAT.flush(bits[i].to_bits())))
}

/// Under any other condition `sel` is a comparison and a choice, so a NaN chooses the second source.
/// vISA relies on that in `Optimizer::foldCmpSel`.
fn is_min_or_max(condition: Option<Condition>) -> bool {
    matches!(condition, Some(Condition::Less | Condition::GreaterOrEqual))
}

fn wants_least(condition: Option<Condition>) -> bool {
    condition == Some(Condition::Less)
}

/// One source's lanes, as bits with the modifiers applied.
struct Input {
    bits: [u64; 32],
    format: Format,
    scales: [i16; 32],
}

impl Input {
    fn read(registers: &Registers, operand: &Operand, may_flush: bool) -> Input {
        let format = operand.ty.format();
        let sign_if = |set: bool| format.filter(|_| set).map_or(0, Format::sign);
        let (clear, flip) = (sign_if(operand.absolute), sign_if(operand.negate));
        let raw = registers.read::<i64, 32>(operand);
        let mut bits = each(|lane| raw[lane] as u64 & !clear ^ flip);
        let format = format.unwrap_or(Format::SINGLE);
        if may_flush && !registers.keeps_denormals(operand.ty) {
            bits.iter_mut().for_each(|lane| *lane = format.flush(*lane));
        }
        let scales =
            operand.extension.map_or([0; 32], |index| registers.extensions[index as usize]);
        Input { bits, format, scales }
    }

    fn value(&self, lane: usize) -> f64 {
        self.format.to_f64(self.bits[lane])
    }

    fn exact(&self, lane: usize) -> Real {
        self.format.decode(self.bits[lane]).scaled(self.scales[lane].into())
    }
}

/// A lane's result, before it takes the destination's type.
enum Unrounded {
    /// The bits of a source, in its format.
    Copy(u64, Format),
    Double(f64),
    Exact(Real),
}

#[inline(never)]
fn in_software(registers: &mut Registers, alu: &Alu, enables: Enables) -> Step {
    // Moves and conversions keep denormals in every mode.
    let may_flush = !matches!(
        alu.opcode,
        Opcode::Mov | Opcode::Select | Opcode::SelectByThird | Opcode::RoundRandomly
    );
    let read = |index: usize| Input::read(registers, &alu.sources[index], may_flush);
    let (a, b, c) = (read(0), read(1), read(2));
    let destination = &alu.destination;
    let flush = may_flush && !registers.keeps_denormals(destination.ty);
    let rounding = match (alu.opcode, destination.ty) {
        (Opcode::Math(_), _) | (Opcode::Mov, Type::Bf | Type::Bf8) => Rounding::NearestEven,
        (Opcode::RoundRandomly, _) => Rounding::TowardZero,
        _ => registers.rounding(),
    };
    let holds = |x: f64, y: f64| alu.condition.is_some_and(|test| compare(test, &[x], &[y]) != 0);
    let mut results = [0i64; 32];
    let mut outcome = 0;
    for lane in lanes(enables.written) {
        let copy = |first: bool| {
            let input = if first { &a } else { &b };
            Unrounded::Copy(input.bits[lane], input.format)
        };
        let mut flag = None;
        let unrounded = match alu.opcode {
            Opcode::Compare => {
                let set = holds(a.value(lane), b.value(lane));
                outcome |= u32::from(set) << lane;
                results[lane] = -i64::from(set);
                continue;
            }
            Opcode::Mov if alu.sources[0].ty.format().is_some() => copy(true),
            Opcode::Mov => match integer_value(&alu.sources[0], a.bits[lane]) {
                value if alu.sources[0].ty.size() < 8 => Unrounded::Double(value as i64 as f64),
                value => Unrounded::Exact(value.into()),
            },
            Opcode::Select => copy(enables.chosen >> lane & 1 != 0),
            Opcode::SelectByThird => copy(holds(c.value(lane), 0.0)),
            Opcode::Extreme if !is_min_or_max(alu.condition) => {
                copy(holds(a.value(lane), b.value(lane)))
            }
            Opcode::Extreme => {
                copy(prefers_first(a.value(lane), b.value(lane), wants_least(alu.condition)))
            }
            Opcode::Add => Unrounded::Exact(a.exact(lane).plus(b.exact(lane), rounding)),
            Opcode::Multiply => Unrounded::Exact(a.exact(lane).times(b.exact(lane))),
            Opcode::MultiplyAdd => {
                Unrounded::Exact(b.exact(lane).times(c.exact(lane)).plus(a.exact(lane), rounding))
            }
            Opcode::Floor => Unrounded::Double(a.value(lane).floor()),
            Opcode::Ceiling => Unrounded::Double(a.value(lane).ceil()),
            Opcode::RoundEven => Unrounded::Double(a.value(lane).round_ties_even()),
            Opcode::Truncate => Unrounded::Double(a.value(lane).trunc()),
            Opcode::Fraction => {
                Unrounded::Exact(a.exact(lane).plus(Real::from(-a.value(lane).floor()), rounding))
            }
            Opcode::RoundRandomly => {
                let random =
                    if a.value(lane).is_finite() { b.bits[lane] as u32 & 0x1fff } else { 0 };
                Unrounded::Double(f32::from_bits(a.bits[lane] as u32 + random).into())
            }
            Opcode::Math(function @ (Function::DivisionSeed | Function::RootSeed)) => {
                let (seed, is_final) = math::seed(function, a.value(lane), b.value(lane));
                flag = Some(is_final);
                Unrounded::Exact(seed)
            }
            Opcode::Math(function) => Unrounded::Double(math::approximate(function, a.value(lane))),
            opcode => unreachable!("{opcode:?} was admitted as a float operation"),
        };
        let (bits, value) = match destination.ty.format() {
            None => {
                let (least, greatest) = destination.ty.limits();
                let integer = truncated(unrounded.into_double()).clamp(least, greatest);
                (integer as u64, alu.flag.map(|_| integer.signum() as f64))
            }
            Some(format) => {
                let mut unrounded = unrounded;
                if let (Some(index), Unrounded::Exact(real)) =
                    (destination.extension, &mut unrounded)
                {
                    let scale = excess_exponent(*real, format);
                    registers.extensions[index as usize][lane] = scale as i16;
                    *real = real.scaled(-scale);
                }
                let bits = unrounded.rounded(destination.ty, format, rounding);
                let bits = if alu.saturate { saturated(bits, format) } else { bits };
                let bits = if flush { format.flush(bits) } else { bits };
                (bits, alu.flag.map(|_| format.to_f64(bits)))
            }
        };
        results[lane] = bits as i64;
        outcome |= u32::from(flag.or(value.map(|value| holds(value, 0.0))) == Some(true)) << lane;
    }
    if let Some(flag) = alu.flag {
        registers.set_flags(flag, enables.written, outcome);
    }
    registers.write(destination.place, destination.ty, &results, enables.written)
}

impl Unrounded {
    fn into_double(self) -> f64 {
        match self {
            Unrounded::Copy(bits, format) => format.to_f64(bits),
            Unrounded::Double(value) => value,
            Unrounded::Exact(real) => {
                f64::from_bits(real.encode(Format::DOUBLE, Rounding::TowardZero))
            }
        }
    }

    #[inline]
    fn rounded(self, ty: Type, format: Format, rounding: Rounding) -> u64 {
        match self {
            Unrounded::Copy(bits, from) if ty == Type::Tf32 => {
                let unused = format.fraction_bits - Format::TF32.fraction_bits;
                from.decode(from.flush(bits)).encode(Format::TF32, Rounding::NearestEven) << unused
            }
            Unrounded::Copy(bits, from) if from == format => bits,
            Unrounded::Copy(bits, from) => from.decode(bits).encode(format, rounding),
            Unrounded::Double(value) => format.round_f64(value, rounding),
            Unrounded::Exact(real) => real.encode(format, rounding),
        }
    }
}

fn truncated(value: f64) -> i128 {
    if value < 0.0 { (value as i64).into() } else { (value as u64).into() }
}

fn saturated(bits: u64, format: Format) -> u64 {
    let value = format.to_f64(bits);
    if value > 0.0 { format.round_f64(value.min(1.0), Rounding::NearestEven) } else { 0 }
}

/// Values in `mme` registers have their format's precision, but no limit on the exponent.
fn excess_exponent(real: Real, format: Format) -> i32 {
    let normal = 1 - format.max_exponent()..format.max_exponent();
    real.leading_exponent().filter(|exponent| !normal.contains(exponent)).unwrap_or(0)
}

/// IEEE's minimum or maximum: a number beats a NaN, and -0 is below +0.
pub fn prefers_first(a: f64, b: f64, wants_least: bool) -> bool {
    !a.is_nan() && (b.is_nan() || a.total_cmp(&b).is_lt() == wants_least)
}
