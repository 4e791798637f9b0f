//! Arithmetic. Every operation reads all its lanes before it writes any.

pub mod dpas;
pub mod float;
mod integer;
mod math;

use crate::isa::{Alu, Condition, Executor, Mask, Opcode, Operand, Place, Type};
use crate::registers::Word;

/// Picks the fastest routine that is exact for an instruction.
pub fn executor(alu: &Alu) -> Result<Executor, String> {
    let is_float = |operand: &Operand| operand.ty.format().is_some();
    let sources = || alu.sources.iter().filter(|source| source.place != Place::Null);
    let any_float = sources().any(is_float) || is_float(&alu.destination);
    // Integers travel in float moves too, so those copy bits.
    let copies = matches!(alu.opcode, Opcode::Mov | Opcode::Select)
        && !alu.saturate
        && alu.condition.is_none()
        && sources().all(|source| source.ty == alu.destination.ty && !source.is_modified());
    if copies || !(any_float) || alu.opcode == Opcode::Compare && !sources().any(is_float) {
        return integer::executor(alu);
    }
    if alu.opcode != Opcode::Mov && !sources().all(is_float) {
        return Err("a mix of integer and float operands".to_owned());
    }
    float::executor(alu)
}

/// The routine for `lane_count` lanes, compiled for the host's vector units where it has them.
macro_rules! for_lanes {
    ($function:ident::<$lane:ty>, $lane_count:expr) => {
        match $lane_count {
            1 => $function::<$lane, 1> as Executor,
            2..=8 => $crate::alu::vectorised!($function::<$lane, 8>),
            16 => $crate::alu::vectorised!($function::<$lane, 16>),
            _ => $crate::alu::vectorised!($function::<$lane, 32>),
        }
    };
}

macro_rules! vectorised {
    ($function:expr) => {{
        let mut executor: Executor = $function;
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            #[target_feature(enable = "avx2,fma")]
            fn with_avx2(registers: &mut Registers, alu: &Alu, enables: Enables) -> Step {
                $function(registers, alu, enables)
            }
            // SAFETY: the host has just been found to have both features.
            executor = |registers, alu, enables| unsafe { with_avx2(registers, alu, enables) };
        }
        executor
    }};
}
use {for_lanes, vectorised};

#[inline(always)]
fn mask_of<const N: usize>(test: impl Fn(usize) -> bool) -> Mask {
    let mut mask = 0;
    for lane in 0..N {
        mask |= Mask::from(test(lane)) << lane;
    }
    mask
}

#[inline(always)]
fn compare<T: PartialOrd, const N: usize>(condition: Condition, a: &[T; N], b: &[T; N]) -> Mask {
    match condition {
        Condition::Equal => mask_of::<N>(|lane| a[lane] == b[lane]),
        Condition::NotEqual => mask_of::<N>(|lane| a[lane] != b[lane]),
        Condition::Less => mask_of::<N>(|lane| a[lane] < b[lane]),
        Condition::LessOrEqual => mask_of::<N>(|lane| a[lane] <= b[lane]),
        Condition::Greater => mask_of::<N>(|lane| a[lane] > b[lane]),
        Condition::GreaterOrEqual => mask_of::<N>(|lane| a[lane] >= b[lane]),
        Condition::Unordered => mask_of::<N>(|lane| a[lane].partial_cmp(&b[lane]).is_none()),
        Condition::Overflow | Condition::EarlyOut => 0,
    }
}

/// The value of an integer operand's lane, with its modifiers.
fn integer_value(operand: &Operand, bits: u64) -> i128 {
    let value = if operand.ty == Type::Uq { bits.into() } else { i128::from(bits as i64) };
    let value = if operand.absolute { value.abs() } else { value };
    let value = if operand.negate { -value } else { value };
    if operand.ty.is_signed() && operand.ty != Type::B { value.extended(operand.ty) } else { value }
}
