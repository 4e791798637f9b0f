//! Integer and logic operations.
//!
//! The hardware computes with all the precision that it needs, then truncates or saturates. One
//! routine does that in any [`Word`], and [`word_bits`] picks the narrowest that changes nothing.

use super::{compare, for_lanes, mask_of, vectorised};
use crate::fault::Step;
use crate::isa::{Alu, Condition, Enables, Executor, Opcode, Operand, Place, Type};
use crate::registers::{ACCUMULATOR, ACCUMULATOR_BYTES, ACCUMULATOR_UPPER, Registers, Word, each};

pub fn executor(alu: &Alu) -> Result<Executor, String> {
    use Opcode::*;
    if matches!(
        alu.opcode,
        Floor | Ceiling | RoundEven | Truncate | Fraction | RoundRandomly | Math(_)
    ) {
        return Err("this operation on integers".to_owned());
    }
    if matches!(alu.condition, Some(Condition::Unordered | Condition::EarlyOut)) {
        return Err("this condition on integers".to_owned());
    }
    if let Some(executor) = plain_executor(alu) {
        return Ok(executor);
    }
    Ok(match word_bits(alu) {
        32 => for_lanes!(execute::<i32>, alu.lane_count),
        64 => for_lanes!(execute::<i64>, alu.lane_count),
        _ => execute::<i128, 32>,
    })
}

/// Most instructions are one of a few opcodes on 16 or 32 words, with no modifier, condition or
/// carry. Each of those gets a routine from which all else is left out.
fn plain_executor(alu: &Alu) -> Option<Executor> {
    let is_plain = word_bits(alu) == 32
        && alu.flag.zip(alu.condition).is_none()
        && alu.accumulator.is_none()
        && !alu.sources.iter().any(Operand::is_modified);
    macro_rules! plain {
        ($($opcode:ident)*) => {
            match (alu.opcode, alu.lane_count) {
                _ if !is_plain => None,
                $((Opcode::$opcode, 16) => Some(plain!($opcode, 16)),
                (Opcode::$opcode, 32) => Some(plain!($opcode, 32)),)*
                _ => None,
            }
        };
        ($opcode:ident, $lanes:literal) => {{
            #[inline(always)]
            fn run(registers: &mut Registers, alu: &Alu, enables: Enables) -> Step {
                execute_as::<i32, $lanes, true>(Opcode::$opcode, registers, alu, enables)
            }
            vectorised!(run)
        }};
    }
    plain!(Mov Add Multiply MultiplyLow And Or Xor ShiftLeft ShiftRight RotateLeft)
}

fn word_bits(alu: &Alu) -> u32 {
    use Opcode::*;
    let operands = alu.sources.iter().chain([&alu.destination]);
    let widest = operands.map(|operand| operand.ty.bits()).fold(32, u32::max);
    let sources = || alu.sources.iter().filter(|source| source.place != Place::Null);
    let modified = sources().any(Operand::is_modified);
    let has_full = |signed: bool| {
        sources().any(|source| source.ty.bits() == widest && source.ty.is_signed() == signed)
    };
    let any_signed = sources().any(|source| source.ty.is_signed());
    let exact = match alu.opcode {
        _ if alu.saturate || alu.condition == Some(Condition::Overflow) => return 128,
        Compare | Extreme | SelectByThird => !(modified || has_full(false) && any_signed),
        MultiplyHigh | AddCarry | SubtractBorrow | Average => false,
        MultiplyLow => alu.accumulator.is_none(),
        Multiply | Mov if upper_halves(alu.destination.place).is_some() => widest == 64,
        _ => !(has_full(false) && sources().any(|source| source.absolute)),
    };
    if exact { widest } else { 2 * widest }
}

/// Where the upper halves of an operand's lanes are, if it is in the accumulator.
fn upper_halves(place: Place) -> Option<Place> {
    match place {
        Place::Linear { at, pitch } if (ACCUMULATOR..ACCUMULATOR_UPPER).contains(&at.into()) => {
            Some(Place::Linear { at: at + ACCUMULATOR_BYTES as u16, pitch })
        }
        _ => None,
    }
}

#[inline(always)]
fn source<W: Word, const N: usize, const IS_PLAIN: bool>(
    registers: &Registers,
    alu: &Alu,
    index: usize,
) -> [W; N] {
    let operand = &alu.sources[index];
    let values = registers.read(operand);
    if !IS_PLAIN && operand.is_modified() { modified(alu, operand, values) } else { values }
}

#[inline(always)]
fn modified<W: Word, const N: usize>(alu: &Alu, operand: &Operand, values: [W; N]) -> [W; N] {
    use Opcode::*;
    let zero = W::from_bits(0);
    let is_logic = matches!(alu.opcode, And | Or | Xor | Not | TruthTable(_));
    // Signed sources wrap at the width of the widest, and bytes count as words. None is widened to
    // 64 bits first. Unsigned ones become true negatives.
    let [first, second, third] = alu.sources.each_ref().map(|source| source.ty.bits());
    let width = first.max(second).max(third).clamp(16, 32).max(operand.ty.bits());
    let unused = if operand.ty.is_signed() { W::BITS - width } else { 0 };
    let flip = if operand.negate { !zero } else { zero };
    let one = W::from_bits((operand.negate && !is_logic).into());
    each(|i| {
        let value = if operand.absolute { values[i].max(zero.minus(values[i])) } else { values[i] };
        let value = (value ^ flip).plus(one);
        value << unused >> unused
    })
}

#[inline(always)]
fn execute<W: Word, const N: usize>(
    registers: &mut Registers,
    alu: &Alu,
    enables: Enables,
) -> Step {
    execute_as::<W, N, false>(alu.opcode, registers, alu, enables)
}

#[inline(always)]
fn execute_as<W: Word, const N: usize, const IS_PLAIN: bool>(
    opcode: Opcode,
    registers: &mut Registers,
    alu: &Alu,
    enables: Enables,
) -> Step {
    let ty = alu.destination.ty;
    let zero = W::from_bits(0);
    let a: [W; N] = source::<W, N, IS_PLAIN>(registers, alu, 0);
    let mut outcome = None;
    let mut carried = None;
    let mut result = if opcode == Opcode::Mov {
        a
    } else {
        let b: [W; N] = source::<W, N, IS_PLAIN>(registers, alu, 1);
        let choose = |mask: u32| each(|i| if mask >> i & 1 != 0 { a[i] } else { b[i] });
        let count_mask = if ty.size() == 8 || alu.sources[0].ty.size() == 8 { 63 } else { 31 };
        let count = |i: usize| b[i].to_bits() as u32 & count_mask;
        match opcode {
            Opcode::Add => each(|i| a[i].plus(b[i])),
            Opcode::Multiply => each(|i| a[i].times(b[i])),
            Opcode::And => each(|i| a[i] & b[i]),
            Opcode::Or => each(|i| a[i] | b[i]),
            Opcode::Xor => each(|i| a[i] ^ b[i]),
            Opcode::ShiftLeft => each(|i| a[i] << count(i)),
            Opcode::ShiftRight => {
                let low = W::from_bits(u64::MAX >> (64 - alu.sources[0].ty.bits()));
                each(|i| (a[i] & low).shift_in_zeros(count(i)))
            }
            Opcode::ShiftRightSigned => {
                let unused = W::BITS - alu.sources[0].ty.bits();
                each(|i| a[i] << unused >> unused >> count(i))
            }
            Opcode::RotateLeft | Opcode::RotateRight => {
                let (bits, right) = (alu.sources[0].ty.bits(), opcode == Opcode::RotateRight);
                let low = W::from_bits(u64::MAX >> (64 - bits));
                each(|i| {
                    let left = if right { count(i).wrapping_neg() } else { count(i) } & (bits - 1);
                    (a[i] << left | (a[i] & low).shift_in_zeros(left.wrapping_neg() & (bits - 1)))
                        & low
                })
            }
            Opcode::Select => choose(enables.chosen),
            Opcode::Compare | Opcode::Extreme => {
                let holds = compare_sources(alu, &a, &b);
                outcome = Some(holds);
                match opcode {
                    Opcode::Extreme => choose(holds),
                    _ => each(|i| if holds >> i & 1 != 0 { !zero } else { zero }),
                }
            }
            Opcode::AddCarry | Opcode::SubtractBorrow => {
                let unsigned = |value: W| value.extended(Type::Ud);
                let sum: [W; N] = match opcode {
                    Opcode::AddCarry => each(|i| unsigned(a[i]).plus(unsigned(b[i]))),
                    _ => each(|i| unsigned(a[i]).minus(unsigned(b[i]))),
                };
                carried = Some(each(|i| W::from_bits(sum[i].to_bits() >> 32 & 1)));
                sum
            }
            _ => {
                let c: [W; N] = source::<W, N, IS_PLAIN>(registers, alu, 2);
                // `mul` took the low word of the second source.
                let completed = |i: usize, begun: W| begun.plus(a[i].times(b[i] >> 16) << 16);
                match opcode {
                    Opcode::Add3 => each(|i| a[i].plus(b[i]).plus(c[i])),
                    Opcode::MultiplyAdd => each(|i| a[i].plus(b[i].times(c[i]))),
                    Opcode::MultiplyLow => each(|i| completed(i, c[i])),
                    Opcode::MultiplyHigh => {
                        let place = upper_halves(alu.sources[2].place).unwrap_or(Place::Null);
                        let upper: [W; N] = registers.read(&Operand::new(place, Type::D));
                        let product: [W; N] = each(|i| completed(i, upper[i] << 16 << 16 | c[i]));
                        carried = Some(product);
                        each(|i| product[i] >> 16 >> 16)
                    }
                    Opcode::TruthTable(table) => {
                        let rows: [W; 8] =
                            each(|row| if table >> row & 1 != 0 { !zero } else { zero });
                        let pick = |by: W, clear: W, set: W| clear ^ by & (clear ^ set);
                        each(|i| {
                            let pair = |row: usize| pick(a[i], rows[row], rows[row + 1]);
                            pick(c[i], pick(b[i], pair(0), pair(2)), pick(b[i], pair(4), pair(6)))
                        })
                    }
                    Opcode::SelectByThird => choose(compare_sources(alu, &c, &[zero; N])),
                    _ => rare(alu, [each(|i| a[i]), each(|i| b[i]), each(|i| c[i])]),
                }
            }
        }
    };
    if W::BITS == 128 {
        let (least, greatest) = ty.limits();
        let clamped = result.map(|value| value.clamp(W::from_wide(least), W::from_wide(greatest)));
        if alu.condition == Some(Condition::Overflow) {
            outcome = Some(mask_of::<N>(|i| clamped[i] != result[i]));
        }
        result = if alu.saturate { clamped } else { result };
    }
    registers.write(alu.destination.place, ty, &result, enables.written)?;
    if IS_PLAIN {
        return Ok(());
    }
    if let (64, 4, Some(upper)) = (W::BITS, ty.size(), upper_halves(alu.destination.place)) {
        registers.write(upper, ty, &each::<W, N>(|i| result[i] >> 16 >> 16), enables.written)?;
    }
    if let Some(place) = alu.accumulator {
        registers.write(place, ty, &carried.unwrap_or(result), enables.written)?;
    }
    if let (Some(flag), Some(condition)) = (alu.flag, alu.condition) {
        let holds = match outcome {
            Some(holds) => holds,
            None => compare_with_zero::<W, N>(condition, ty, &each(|i| result[i])),
        };
        registers.set_flags(flag, enables.written, holds);
    }
    Ok(())
}

#[inline(always)]
fn compare_sources<W: Word, const N: usize>(alu: &Alu, a: &[W; N], b: &[W; N]) -> u32 {
    let unsigned =
        alu.sources.iter().any(|source| source.ty.bits() == W::BITS && !source.ty.is_signed());
    // Flipping the top bit turns the unsigned order into the signed one.
    let flip = W::from_bits(unsigned.into()) << (W::BITS - 1);
    let condition = alu.condition.unwrap_or(Condition::Equal);
    compare::<W, N>(condition, &each(|i| a[i] ^ flip), &each(|i| b[i] ^ flip))
}

/// Conditions on other operations see the result as it is stored.
#[inline(never)]
fn compare_with_zero<W: Word, const N: usize>(
    condition: Condition,
    ty: Type,
    result: &[W; N],
) -> u32 {
    let zero = W::from_bits(0);
    let sign = |value: W| match value.extended(ty) {
        value if value < zero && ty.is_signed() => -1,
        value => i32::from(value != zero),
    };
    compare(condition, &result.map(sign), &[0; N])
}

#[inline(never)]
fn rare<W: Word, const N: usize>(alu: &Alu, [a, b, c]: [[W; N]; 3]) -> [W; N] {
    each(|i| match alu.opcode {
        Opcode::Not => !a[i],
        Opcode::Average => a[i].plus(b[i]).plus(W::from_bits(1)) >> 1,
        Opcode::DotProduct4 => {
            let byte = |value: W, source: usize, index: u32| {
                let ty = if alu.sources[source].ty.is_signed() { Type::B } else { Type::Ub };
                (value >> (8 * index)).extended(ty)
            };
            (0..4).fold(a[i], |sum, k| sum.plus(byte(b[i], 1, k).times(byte(c[i], 2, k))))
        }
        _ => W::from_bits(bit_field(alu, [a[i], b[i], c[i]].map(|x| x.to_bits() as u32)).into()),
    })
}

fn bit_field(alu: &Alu, [a, b, c]: [u32; 3]) -> u32 {
    let ty = alu.sources[0].ty;
    let (width, offset) = (a & 31, b & 31);
    match alu.opcode {
        Opcode::ExtractField if width == 0 => 0,
        Opcode::ExtractField if alu.destination.ty.is_signed() => {
            (c as i32 >> offset << (32 - width) >> (32 - width)) as u32
        }
        Opcode::ExtractField => c >> offset & ((1 << width) - 1),
        Opcode::FieldMask => ((1 << width) - 1) << offset,
        Opcode::InsertField => b.wrapping_shl(a.trailing_zeros()) & a | c & !a,
        Opcode::ReverseBits => a.reverse_bits(),
        Opcode::CountBits => (a & u32::MAX >> 32u32.saturating_sub(ty.bits())).count_ones(),
        Opcode::LeadingZeros => a.leading_zeros(),
        Opcode::FirstBitHigh => match if ty.is_signed() && (a as i32) < 0 { !a } else { a } {
            0 => u32::MAX,
            bits => bits.leading_zeros(),
        },
        Opcode::FirstBitLow if a == 0 => u32::MAX,
        Opcode::FirstBitLow => a.trailing_zeros(),
        opcode => unreachable!("{opcode:?} is no operation on bit fields"),
    }
}
