//! The systolic matrix product, laid out as vISA's DPAS page describes it.

use crate::isa::{Dpas, Mask, Precision, Type, lanes};
use crate::registers::{Registers, Word};
use crate::softfloat::{Format, Rounding};

const DEPTH: usize = 8;
const MAX_ROWS: usize = 8;
const MAX_COLUMNS: usize = 16;
const MAX_K: usize = 64;

pub fn execute(registers: &mut Registers, dpas: &Dpas, enabled: Mask) {
    let (rows, columns) = (dpas.rows as usize, dpas.columns as usize);
    let (a_bits, b_bits) = (bits(dpas.a.1), bits(dpas.b.1));
    let per_stage = (32 / a_bits.max(b_bits)).min(8);
    let k_count = DEPTH * per_stage;

    // A is row-major. Each dword of B holds consecutive elements of one column.
    let mut a = [[0.0; MAX_K]; MAX_ROWS];
    let mut b = [[0.0; MAX_K]; MAX_COLUMNS];
    for k in 0..k_count {
        for (row, a) in a.iter_mut().enumerate().take(rows) {
            a[k] = element(registers, dpas.a, (row * k_count + k) * a_bits);
        }
        for (column, b) in b.iter_mut().enumerate().take(columns) {
            let (register, bit) = (k * b_bits / 32, k * b_bits % 32);
            b[k] = element(registers, dpas.b, (register * columns + column) * 32 + bit);
        }
    }

    let mut d = [[0; MAX_COLUMNS]; MAX_ROWS];
    for (row, d) in d.iter_mut().enumerate().take(rows) {
        for column in lanes(enabled) {
            let c = dpas.c.map_or(0, |(at, ty)| {
                registers.get(at as usize + (row * columns + column) * ty.size(), ty.size())
            });
            let stages = a[row][..k_count].chunks(per_stage).zip(b[column].chunks(per_stage));
            let sums = stages.map(|(a, b)| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>());
            d[column] = match dpas.d.1.format() {
                None => c.wrapping_add(sums.sum::<f64>() as i64 as u64),
                // The hardware's order of rounding is not public. This rounds after each stage.
                Some(format) => {
                    let c_format = dpas.c.and_then(|(_, ty)| ty.format()).unwrap_or(Format::SINGLE);
                    let sum =
                        sums.fold(c_format.to_f64(c), |sum, stage| ((sum + stage) as f32).into());
                    format.round_f64(sum, Rounding::NearestEven)
                }
            };
        }
    }

    let (at, size) = (dpas.d.0 as usize, dpas.d.1.size());
    for (row, d) in d.iter().enumerate().take(rows) {
        for column in lanes(enabled) {
            registers.set(at + (row * columns + column) * size, size, d[column]);
        }
    }
}

fn bits(precision: Precision) -> usize {
    match precision {
        Precision::Integer { bits, .. } => bits.into(),
        Precision::Float(ty) => ty.bits() as usize,
    }
}

fn element(registers: &Registers, (at, precision): (u16, Precision), bit: usize) -> f64 {
    let word = registers.word(at as usize + bit / 8) >> (bit % 8);
    match precision {
        Precision::Integer { bits, signed } => {
            let (raised, unused) = ((word << (32 - bits)) as i32, 32 - u32::from(bits));
            if signed { raised >> unused } else { raised.shift_in_zeros(unused) }.into()
        }
        Precision::Float(Type::Tf32) => f32::from_bits(word & 0xffff_e000).into(),
        Precision::Float(Type::Bf) => f32::from_bits(word << 16).into(),
        Precision::Float(_) => Format::HALF.to_f64((word & 0xffff).into()),
    }
}
