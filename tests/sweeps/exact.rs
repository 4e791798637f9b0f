//! Floating-point formats, and IEEE 754 arithmetic in integers with one rounding at the end.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Nearest,
    NearestAway,
    Zero,
    Down,
    Up,
}

/// What the largest exponent of a format encodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specials {
    Ieee,
    /// No infinity, and only the largest magnitude is NaN.
    OneNan,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub exponent_bits: u32,
    pub fraction_bits: u32,
    pub specials: Specials,
}

pub const F64: Format = Format::new(11, 52, Specials::Ieee);
pub const F32: Format = Format::new(8, 23, Specials::Ieee);
pub const TF32: Format = Format::new(8, 10, Specials::Ieee);
pub const BF16: Format = Format::new(8, 7, Specials::Ieee);
pub const F16: Format = Format::new(5, 10, Specials::Ieee);

/// A real number, or what IEEE 754 adds to them. An inexact magnitude has its last bit set, far
/// below any format's precision, so it rounds as the true value does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Nan,
    Infinite { negative: bool },
    Finite { negative: bool, magnitude: u128, exponent: i32 },
}

use Value::{Finite, Infinite, Nan};

impl Format {
    pub const fn new(exponent_bits: u32, fraction_bits: u32, specials: Specials) -> Self {
        Self { exponent_bits, fraction_bits, specials }
    }

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    pub fn smallest_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    pub fn infinity(self) -> u64 {
        self.sign() - self.smallest_normal()
    }

    pub fn canonical_nan(self) -> u64 {
        self.sign() - 1
    }

    pub fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.infinity() - 1,
            Specials::OneNan => self.sign() - 2,
            Specials::None => self.sign() - 1,
        }
    }

    pub fn absolute(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.absolute(bits) > self.largest() + u64::from(self.specials == Specials::Ieee)
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        (1..self.smallest_normal()).contains(&self.absolute(bits))
    }

    pub fn flush_if(self, ftz: bool, bits: u64) -> u64 {
        if ftz && self.is_subnormal(bits) { bits & self.sign() } else { bits }
    }

    pub fn decode(self, bits: u64) -> Value {
        let (negative, rest) = (bits & self.sign() != 0, self.absolute(bits));
        if rest > self.largest() {
            return if self.is_nan(bits) { Nan } else { Infinite { negative } };
        }
        let field = (rest >> self.fraction_bits).max(1);
        let magnitude = u128::from(rest - ((field - 1) << self.fraction_bits));
        let exponent = field as i32 - self.bias() - self.fraction_bits as i32;
        Finite { negative, magnitude, exponent }
    }

    /// A format without infinity saturates.
    pub fn encode(self, value: Value, rounding: Rounding) -> u64 {
        let overflow = self.largest() + u64::from(self.specials == Specials::Ieee);
        let (negative, magnitude, exponent) = match value {
            Nan => return self.canonical_nan(),
            Infinite { negative } => return overflow | (self.sign() * u64::from(negative)),
            Finite { negative, magnitude, exponent } => (negative, magnitude, exponent),
        };
        let sign = self.sign() * u64::from(negative);
        if magnitude == 0 {
            return sign;
        }
        let field = (magnitude.ilog2() as i32 + exponent + self.bias()).max(1);
        let quantum = field - self.bias() - self.fraction_bits as i32;
        let units = scale(negative, magnitude, exponent - quantum, rounding);
        let encoded = (((field - 1) as u128) << self.fraction_bits) + units;
        let stops_short = match rounding {
            Rounding::Zero => true,
            Rounding::Down => !negative,
            Rounding::Up => negative,
            Rounding::Nearest | Rounding::NearestAway => false,
        };
        sign | encoded.min(u128::from(if stops_short { self.largest() } else { overflow })) as u64
    }

    pub fn to_f64(self, bits: u64) -> f64 {
        f64::from_bits(F64.encode(self.decode(bits), Rounding::Nearest))
    }

    pub fn nearest(self, value: f64) -> u64 {
        self.encode(F64.decode(value.to_bits()), Rounding::Nearest)
    }
}

/// `magnitude * 2^power`, rounded to an integer.
fn scale(negative: bool, magnitude: u128, power: i32, rounding: Rounding) -> u128 {
    if power >= 0 {
        return magnitude << power;
    }
    let (magnitude, shift) = if power < -127 { (magnitude.min(1), 2) } else { (magnitude, -power) };
    let (whole, rest, half) = (magnitude >> shift, magnitude % (1 << shift), 1 << (shift - 1));
    let rounds_up = match rounding {
        Rounding::Nearest => rest > half || (rest == half && whole % 2 == 1),
        Rounding::NearestAway => rest >= half,
        Rounding::Zero => false,
        Rounding::Down => negative && rest != 0,
        Rounding::Up => !negative && rest != 0,
    };
    whole + u128::from(rounds_up)
}

/// The same number with the magnitude's top bit at `top`.
fn normalized(magnitude: u128, exponent: i32, top: u32) -> (u128, i32) {
    let shift = top - magnitude.ilog2();
    (magnitude << shift, exponent - shift as i32)
}

impl Value {
    pub fn integer(value: i128) -> Self {
        Finite { negative: value < 0, magnitude: value.unsigned_abs(), exponent: 0 }
    }

    fn zero(negative: bool) -> Self {
        Finite { negative, magnitude: 0, exponent: 0 }
    }

    fn is_zero(self) -> bool {
        matches!(self, Finite { magnitude: 0, .. })
    }

    fn is_negative(self) -> bool {
        matches!(self, Infinite { negative: true } | Finite { negative: true, .. })
    }

    pub fn negated(mut self) -> Self {
        if let Infinite { negative } | Finite { negative, .. } = &mut self {
            *negative = !*negative;
        }
        self
    }

    /// The rounding decides only the sign of an exact zero.
    pub fn plus(self, other: Self, rounding: Rounding) -> Self {
        let differ = self.is_negative() != other.is_negative();
        let cancelled = Self::zero(rounding == Rounding::Down);
        match (self, other) {
            (Nan, _) | (_, Nan) => Nan,
            (Infinite { .. }, Infinite { .. }) if differ => Nan,
            (Infinite { .. }, _) => self,
            (_, Infinite { .. }) => other,
            _ if self.is_zero() && other.is_zero() && differ => cancelled,
            _ if self.is_zero() => other,
            _ if other.is_zero() => self,
            (
                Finite { magnitude: a, exponent: x, .. },
                Finite { magnitude: b, exponent: y, .. },
            ) => {
                let ((a, x), (b, y)) = (normalized(a, x, 124), normalized(b, y, 124));
                let exponent = x.max(y);
                let aligned = |value: Self, magnitude: u128, own: i32| {
                    let shift = (exponent - own).min(127);
                    let kept =
                        (magnitude >> shift) | u128::from(!magnitude.is_multiple_of(1 << shift));
                    if value.is_negative() { -(kept as i128) } else { kept as i128 }
                };
                match aligned(self, a, x) + aligned(other, b, y) {
                    0 => cancelled,
                    sum => Finite { negative: sum < 0, magnitude: sum.unsigned_abs(), exponent },
                }
            }
        }
    }

    pub fn times(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (
                Finite { magnitude: a, exponent: x, .. },
                Finite { magnitude: b, exponent: y, .. },
            ) => Finite { negative, magnitude: a * b, exponent: x + y },
            _ if self == Nan || other == Nan || self.is_zero() || other.is_zero() => Nan,
            _ => Infinite { negative },
        }
    }

    pub fn over(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) | (Infinite { .. }, Infinite { .. }) => Nan,
            (Finite { magnitude: 0, .. }, Finite { magnitude: 0, .. }) => Nan,
            (Infinite { .. }, _) | (_, Finite { magnitude: 0, .. }) => Infinite { negative },
            (Finite { magnitude: 0, .. }, _) | (_, Infinite { .. }) => Self::zero(negative),
            (
                Finite { magnitude: a, exponent: x, .. },
                Finite { magnitude: b, exponent: y, .. },
            ) => {
                let (a, x) = normalized(a, x, 125);
                Finite { negative, magnitude: (a / b) | u128::from(a % b != 0), exponent: x - y }
            }
        }
    }

    pub fn root(self) -> Self {
        match self {
            _ if self.is_zero() => self,
            _ if self.is_negative() => Nan,
            Finite { magnitude, exponent, .. } => {
                let (a, x) = normalized(magnitude, exponent, 124);
                let (a, x) = (a << (x & 1), x - (x & 1));
                let magnitude = a.isqrt() | u128::from(a.isqrt().pow(2) != a);
                Finite { negative: false, magnitude, exponent: x / 2 }
            }
            _ => self,
        }
    }

    pub fn integral(self, rounding: Rounding) -> Self {
        match self {
            Finite { negative, magnitude, exponent } if exponent < 0 => {
                let magnitude = scale(negative, magnitude, exponent, rounding);
                Finite { negative, magnitude, exponent: 0 }
            }
            _ => self,
        }
    }

    /// The nearest integer in the given direction, or one beyond 64 bits. `None` for NaN.
    pub fn to_integer(self, rounding: Rounding) -> Option<i128> {
        let magnitude = match self.integral(rounding) {
            Nan => return None,
            Infinite { .. } => 1 << 65,
            Finite { magnitude, exponent, .. } => (magnitude << exponent.min(65)) as i128,
        };
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }
}

#[cfg(test)]
mod tests {
    use super::Rounding::{Down, Nearest, Up, Zero};
    use super::*;
    use crate::values::{Domain, tuples};

    #[test]
    fn rounding_to_nearest_agrees_with_the_host() {
        for inputs in tuples(&[Domain::Float(F64); 3], 20_000, 1) {
            let [a, b, c] = [0, 1, 2].map(|index| F64.decode(inputs[index]));
            let [x, y, z] = [0, 1, 2].map(|index| f64::from_bits(inputs[index]));
            for (value, host) in [
                (a.plus(b, Nearest), x + y),
                (a.times(b), x * y),
                (a.times(b).plus(c, Nearest), x.mul_add(y, z)),
                (a.over(b), x / y),
                (a.root(), x.sqrt()),
                (a.integral(Nearest), x.round_ties_even()),
                (a.integral(Down), x.floor()),
                (a.integral(Up), x.ceil()),
                (a.integral(Zero), x.trunc()),
            ] {
                let expected = if host.is_nan() { F64.canonical_nan() } else { host.to_bits() };
                assert_eq!(F64.encode(value, Nearest), expected, "{inputs:x?}");
            }
        }
    }

    #[test]
    fn directed_rounding_gives_the_neighbours_that_the_host_finds() {
        for inputs in tuples(&[Domain::Float(F64)], 20_000, 2) {
            let wide = f64::from_bits(inputs[0]);
            let near = wide as f32;
            let down = if f64::from(near) > wide { near.next_down() } else { near };
            let up = if f64::from(near) < wide { near.next_up() } else { near };
            let short = if wide < 0.0 { up } else { down };
            for (rounding, host) in [(Nearest, near), (Down, down), (Up, up), (Zero, short)] {
                let expected = if host.is_nan() { 0x7fff_ffff } else { host.to_bits() };
                assert_eq!(
                    F32.encode(F64.decode(inputs[0]), rounding),
                    u64::from(expected),
                    "{wide:e}"
                );
            }
        }
    }
}
