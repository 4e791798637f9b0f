//! Exact binary floating point, rounded once into any format and in any direction.

/// In the order of cr0's rounding field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
}

impl Format {
    pub const BF8: Format = Format { exponent_bits: 5, fraction_bits: 2 };
    pub const HALF: Format = Format { exponent_bits: 5, fraction_bits: 10 };
    pub const BFLOAT: Format = Format { exponent_bits: 8, fraction_bits: 7 };
    pub const TF32: Format = Format { exponent_bits: 8, fraction_bits: 10 };
    pub const SINGLE: Format = Format { exponent_bits: 8, fraction_bits: 23 };
    pub const DOUBLE: Format = Format { exponent_bits: 11, fraction_bits: 52 };

    pub fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// The exponent of the largest finite numbers, which is also the bias.
    pub fn max_exponent(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// Turns a denormal into a zero of its sign.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// Every format's values are doubles.
    #[inline]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            Format::DOUBLE => f64::from_bits(bits),
            Format::SINGLE => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(self.decode(bits).encode(Format::DOUBLE, Rounding::NearestEven)),
        }
    }

    #[inline]
    pub fn round_f64(self, value: f64, rounding: Rounding) -> u64 {
        match (self, rounding) {
            (Format::DOUBLE, _) => value.to_bits(),
            (Format::SINGLE, Rounding::NearestEven) => (value as f32).to_bits().into(),
            _ => Real::from(value).encode(self, rounding),
        }
    }

    pub fn decode(self, bits: u64) -> Real {
        let negative = bits & self.sign() != 0;
        let hidden = 1 << self.fraction_bits;
        let fraction = bits & (hidden - 1);
        let field = (bits & self.infinity()) >> self.fraction_bits;
        let magnitude = if bits & self.infinity() != self.infinity() {
            Magnitude::Finite {
                mantissa: if field == 0 { fraction } else { fraction | hidden }.into(),
                exponent: field.max(1) as i32 - self.max_exponent() - self.fraction_bits as i32,
            }
        } else if fraction == 0 {
            Magnitude::Infinite
        } else {
            Magnitude::Nan(fraction << (64 - self.fraction_bits))
        };
        Real { negative, magnitude }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Real {
    negative: bool,
    magnitude: Magnitude,
}

#[derive(Clone, Copy, Debug)]
enum Magnitude {
    /// `mantissa * 2^exponent`.
    Finite {
        mantissa: u128,
        exponent: i32,
    },
    Infinite,
    /// The payload, at the top of the word.
    Nan(u64),
}

use Magnitude::{Finite, Infinite, Nan};

impl From<f64> for Real {
    fn from(value: f64) -> Real {
        Format::DOUBLE.decode(value.to_bits())
    }
}

impl From<i128> for Real {
    fn from(value: i128) -> Real {
        let magnitude = Finite { mantissa: value.unsigned_abs(), exponent: 0 };
        Real { negative: value < 0, magnitude }
    }
}

impl Real {
    const NAN: Real = Real { negative: false, magnitude: Nan(0) };

    pub fn negated(self) -> Real {
        Real { negative: !self.negative, ..self }
    }

    /// `self * 2^power`.
    pub fn scaled(mut self, power: i32) -> Real {
        if let Finite { exponent, .. } = &mut self.magnitude {
            *exponent += power;
        }
        self
    }

    /// The power of two of the leading bit; none for zeros, infinities and NaNs.
    pub fn leading_exponent(self) -> Option<i32> {
        match self.magnitude {
            Finite { mantissa, exponent } => Some(mantissa.checked_ilog2()? as i32 + exponent),
            _ => None,
        }
    }

    /// The exact product of two decoded numbers.
    pub fn times(self, other: Real) -> Real {
        let magnitude = match (self.magnitude, other.magnitude) {
            (Nan(_), _) => return self,
            (_, Nan(_)) => return other,
            (Infinite, Finite { mantissa: 0, .. }) | (Finite { mantissa: 0, .. }, Infinite) => {
                return Real::NAN;
            }
            (Infinite, _) | (_, Infinite) => Infinite,
            (Finite { mantissa: a, exponent: x }, Finite { mantissa: b, exponent: y }) => {
                Finite { mantissa: a * b, exponent: x + y }
            }
        };
        Real { negative: self.negative != other.negative, magnitude }
    }

    /// The sum of two decoded numbers or products, exact enough to be rounded once. `rounding`
    /// decides only the sign of a zero.
    pub fn plus(self, other: Real, rounding: Rounding) -> Real {
        let same_sign = self.negative == other.negative;
        let (a, b) = match (self.magnitude, other.magnitude) {
            (Nan(_), _) => return self,
            (_, Nan(_)) => return other,
            (Infinite, Infinite) if !same_sign => return Real::NAN,
            (Infinite, _) => return self,
            (_, Infinite) => return other,
            (Finite { mantissa: a, exponent: x }, Finite { mantissa: b, exponent: y }) => {
                (normalised(a, x), normalised(b, y))
            }
        };
        let (negative, (exponent, large), (small_exponent, small)) =
            if a >= b { (self.negative, a, b) } else { (other.negative, b, a) };
        let distance = (exponent - small_exponent).min(127);
        let sticky = small & ((1 << distance) - 1) != 0;
        let small = small >> distance | u128::from(sticky);
        let mantissa = if same_sign { large + small } else { large - small };
        let cancelled = mantissa == 0 && !same_sign;
        let negative = if cancelled { rounding == Rounding::Down } else { negative };
        Real { negative, magnitude: Finite { mantissa, exponent } }
    }

    pub fn encode(self, format: Format, rounding: Rounding) -> u64 {
        let magnitude = match self.magnitude {
            Nan(payload) => format.infinity() | (payload | 1 << 63) >> (64 - format.fraction_bits),
            Infinite => format.infinity(),
            Finite { mantissa: 0, .. } => 0,
            Finite { mantissa, exponent } => self.round(mantissa, exponent, format, rounding),
        };
        if self.negative { magnitude | format.sign() } else { magnitude }
    }

    fn round(self, mantissa: u128, exponent: i32, format: Format, rounding: Rounding) -> u64 {
        let away = rounding == if self.negative { Rounding::Down } else { Rounding::Up };
        let leading = (mantissa.ilog2() as i32 + exponent).max(1 - format.max_exponent());
        if leading > format.max_exponent() {
            return format.infinity() - u64::from(!away && rounding != Rounding::NearestEven);
        }
        let dropped = leading - format.fraction_bits as i32 - exponent;
        let (kept, rest) = match dropped {
            ..=0 => (mantissa << -dropped, 0),
            1..128 => (mantissa >> dropped, mantissa << (128 - dropped)),
            _ => (0, 1),
        };
        let up = match rounding {
            Rounding::NearestEven => rest | (kept & 1) > 1 << 127,
            _ => away && rest != 0,
        };
        // The hidden bit adds the last one to the exponent field, as does a carry.
        let field = (leading + format.max_exponent() - 1) as u64;
        (field << format.fraction_bits) + kept as u64 + u64::from(up)
    }
}

/// The exponent and mantissa with the leading bit at 125, so that pairs compare as magnitudes.
fn normalised(mantissa: u128, exponent: i32) -> (i32, u128) {
    match mantissa.checked_ilog2() {
        Some(leading) => (exponent - (125 - leading) as i32, mantissa << (125 - leading)),
        None => (i32::MIN / 4, 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::noise::Noise;

    /// Random bits, often with few mantissa bits or an extreme exponent, so that ties, overflow and
    /// cancellation happen.
    fn operand(noise: &mut Noise, format: Format) -> u64 {
        let mut bytes = [0; 8];
        noise.fill(&mut bytes);
        let fraction =
            u64::from_le_bytes(bytes) << noise.below(64) & ((1 << format.fraction_bits) - 1);
        let bias = format.max_exponent() as usize;
        let field = [noise.below(3), bias - 30 + noise.below(60), 2 * bias + 1 - noise.below(3)];
        let sign = format.sign() * noise.below(2) as u64;
        sign | (field[noise.below(3)] as u64) << format.fraction_bits | fraction
    }

    fn fma(format: Format, [a, b, c]: [u64; 3], rounding: Rounding) -> f64 {
        let exact = format.decode(a).times(format.decode(b)).plus(format.decode(c), rounding);
        format.to_f64(exact.encode(format, rounding))
    }

    #[test]
    fn fma_to_nearest_is_the_hosts() {
        let mut noise = Noise::new(1);
        for format in [Format::SINGLE, Format::DOUBLE] {
            for _ in 0..100_000 {
                let bits = [(); 3].map(|()| operand(&mut noise, format));
                let [a, b, c] = bits.map(|bits| format.to_f64(bits));
                let expected = match format {
                    Format::SINGLE => (a as f32).mul_add(b as f32, c as f32).into(),
                    _ => a.mul_add(b, c),
                };
                let got = fma(format, bits, Rounding::NearestEven);
                let same = got.to_bits() == expected.to_bits() || got.is_nan() && expected.is_nan();
                assert!(same, "{a:e} * {b:e} + {c:e} gave {got:e}, not {expected:e}");
            }
        }
    }

    #[test]
    fn directed_products_are_the_neighbours_of_the_exact_one() {
        let mut noise = Noise::new(2);
        for _ in 0..100_000 {
            let [a, b] = [(); 2].map(|()| operand(&mut noise, Format::SINGLE));
            let exact = Format::SINGLE.to_f64(a) * Format::SINGLE.to_f64(b);
            if !exact.is_finite() {
                continue;
            }
            let near = exact as f32;
            let down = if f64::from(near) > exact { near.next_down() } else { near };
            let up = if f64::from(near) < exact { near.next_up() } else { near };
            let product = |rounding| fma(Format::SINGLE, [a, b, 0], rounding) as f32;
            assert_eq!((product(Rounding::Down), product(Rounding::Up)), (down, up));
            assert_eq!(product(Rounding::TowardZero), if exact < 0.0 { up } else { down });
        }
    }
}
