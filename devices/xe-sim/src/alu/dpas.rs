//! The systolic matrix product, laid out as vISA's DPAS page describes it.

use crate::isa::{Dpas, Mask, Precision, Type, lanes};
use crate::registers::{Registers, Word};
use crate::softfloat::{Format, Rounding};

const DEPTH: usize = 8;
const MAX_ROWS: usize = 8;
const MAX_COLUMNS: usize = 16;
const MAX_K: usize = 64;

/// A's bytes, and room to read a word at the last.
pub type Rows = [u8; MAX_ROWS * 32 + 4];

/// For `dpasw`, the first thread has the first half of the registers, rounded up, and the second the rest.
pub fn rows_of(pair: [&Registers; 2], dpas: &Dpas) -> Rows {
    let bytes = dpas.rows as usize * DEPTH * per_stage(dpas) * bits(dpas.a.1) / 8;
    let own = if dpas.shares_rows { (bytes.div_ceil(64) * 32).min(bytes) } else { bytes };
    let (mut rows, at) = ([0; size_of::<Rows>()], dpas.a.0 as usize);
    rows[..own].copy_from_slice(&pair[0].bytes[at..at + own]);
    rows[own..bytes].copy_from_slice(&pair[1].bytes[at..at + bytes - own]);
    rows
}

fn per_stage(dpas: &Dpas) -> usize {
    (32 / bits(dpas.a.1).max(bits(dpas.b.1))).min(8)
}

pub fn execute(registers: &mut Registers, dpas: &Dpas, a_bytes: &Rows, enabled: Mask) {
    let (rows, columns) = (dpas.rows as usize, dpas.columns as usize);
    let (a_bits, b_bits) = (bits(dpas.a.1), bits(dpas.b.1));
    let per_stage = per_stage(dpas);
    let k_count = DEPTH * per_stage;

    // A is row-major. Each dword of B holds consecutive elements of one column.
    let mut a = [[0.0; MAX_K]; MAX_ROWS];
    let mut b = [[0.0; MAX_K]; MAX_COLUMNS];
    for k in 0..k_count {
        for (row, a) in a.iter_mut().enumerate().take(rows) {
            a[k] = element(a_bytes, (0, dpas.a.1), (row * k_count + k) * a_bits);
        }
        for (column, b) in b.iter_mut().enumerate().take(columns) {
            let (register, bit) = (k * b_bits / 32, k * b_bits % 32);
            b[k] = element(&registers.bytes[..], dpas.b, (register * columns + column) * 32 + bit);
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

fn element(bytes: &[u8], (at, precision): (u16, Precision), bit: usize) -> f64 {
    let word = bytes[at as usize + bit / 8..].first_chunk().map_or(0, |it| u32::from_le_bytes(*it))
        >> (bit % 8);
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
