//! Series for f32 and f64, good to a few units in the last place. PTX has only approximations, and only for f32.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2, TAU};

use super::{Operand, Reg, Type};

/// Its products with exponents are exact.
const LN_2_HIGH: f64 = 0.693359375;
const LN_2_LOW: f64 = -2.1219444005469057e-4;

struct Format {
    integer: Type,
    fraction_bits: i64,
    bias: i64,
    /// How many terms a series in x² needs.
    terms: i32,
}

fn format_of(value: Reg) -> Format {
    match value.ty {
        Type::F32 => Format { integer: Type::S32, fraction_bits: 23, bias: 127, terms: 5 },
        _ => Format { integer: Type::S64, fraction_bits: 52, bias: 1023, terms: 10 },
    }
}

fn polynomial(x: Reg, terms: i32, coefficient: impl Fn(i32) -> f64) -> Reg {
    let highest = coefficient(terms - 1).as_a(x.ty);
    (0..terms - 1).rev().fold(highest, |sum, power| sum.mul_add(x, coefficient(power)))
}

fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

impl Reg {
    pub fn exp(self) -> Reg {
        let Format { integer, fraction_bits, bias, terms } = format_of(self);
        let limit = 1.5 * bias as f64 * LN_2;
        let x = self.abs().gt(limit).select(self.max(-limit).min(limit), self);
        let power = (x * LOG2_E).to(Type::S32);
        let rest = power.to(x.ty).mul_add(-LN_2_LOW, power.to(x.ty).mul_add(-LN_2_HIGH, x));
        // In two steps, each of which has a normal number.
        let scale = |power: Reg| ((power.to(integer) + bias) << fraction_bits).bits_as(x.ty);
        polynomial(rest, terms + 4, |n| 1.0 / factorial(n))
            * scale(power >> 1)
            * scale(power - (power >> 1))
    }

    /// Of a positive, normal number.
    pub fn ln(self) -> Reg {
        let Format { integer, fraction_bits, bias, terms } = format_of(self);
        let power = ((self * SQRT_2).bits_as(integer) >> fraction_bits) - bias;
        let near_one = (self.bits_as(integer) - (power << fraction_bits)).bits_as(self.ty);
        let ratio = (near_one - 1) / (near_one + 1);
        let rest = ratio * polynomial(ratio * ratio, terms, |n| 2.0 / f64::from(2 * n + 1));
        power.to(Type::S32).to(self.ty).mul_add(LN_2, rest)
    }

    /// The sine and cosine of so many full turns, of which there are few.
    pub fn sin_cos_of_turns(self) -> [Reg; 2] {
        let (terms, quarter) = (format_of(self).terms, (self * 4).to(Type::S32));
        let angle = quarter.to(self.ty).mul_add(-0.25, self) * TAU;
        let series =
            |first: i32| polynomial(-(angle * angle), terms, |n| 1.0 / factorial(2 * n + first));
        let (sine, cosine) = (angle * series(1), series(0));
        [quarter, quarter + 1].map(|quarter| {
            let value = (quarter & 1).eq(0).select(sine, cosine);
            (quarter & 2).eq(0).select(value, -value)
        })
    }
}
