//! Real and complex numbers, which mix freely.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Operand, Reg, Type};

#[derive(Clone, Copy)]
pub struct Number {
    pub re: Reg,
    pub im: Option<Reg>,
}

impl From<Reg> for Number {
    fn from(re: Reg) -> Self {
        Self { re, im: None }
    }
}

impl Number {
    pub fn complex(re: Reg, im: Reg) -> Self {
        Self { re, im: Some(im) }
    }

    /// Its parts may be [`set`](Self::set).
    pub fn zero(ty: Type, is_complex: bool) -> Self {
        Self { re: 0.as_a(ty), im: is_complex.then(|| 0.as_a(ty)) }
    }

    /// From one part or two.
    pub fn of(parts: &[Reg]) -> Self {
        Self { re: parts[0], im: parts.get(1).copied() }
    }

    pub fn parts(self) -> impl Iterator<Item = Reg> {
        [self.re].into_iter().chain(self.im)
    }

    pub fn imaginary(self) -> Reg {
        self.im.unwrap_or_else(|| 0.as_a(self.re.ty))
    }

    pub fn map(self, change: impl Fn(Reg) -> Reg) -> Self {
        Self { re: change(self.re), im: self.im.map(change) }
    }

    pub fn set(self, value: Self) {
        self.re.set(value.re);
        self.im.inspect(|im| im.set(value.imaginary()));
    }

    pub fn conjugate(self) -> Self {
        Self { im: self.im.map(Neg::neg), ..self }
    }

    pub fn is_zero(self) -> Reg {
        self.im.map_or(self.re.eq(0), |im| self.re.eq(0) & im.eq(0))
    }

    /// Zero where the condition fails.
    pub fn only_if(self, condition: Reg) -> Self {
        self.map(|part| condition.select(part, 0))
    }

    /// The sum of its parts' magnitudes, by which BLAS compares.
    pub fn size(self) -> Reg {
        self.im.map_or(self.re.abs(), |im| self.re.abs() + im.abs())
    }

    /// No square overflows on the way.
    pub fn magnitude(self) -> Reg {
        let Some(im) = self.im else { return self.re.abs() };
        let scale = self.re.abs().max(im.abs());
        let [re, im] = [self.re, im].map(|part| part / scale);
        scale.gt(0).select(scale * re.mul_add(re, im * im).sqrt(), scale)
    }

    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        let re = self.re.mul_add(factor.re, addend.re);
        let re = self.im.zip(factor.im).map_or(re, |(left, right)| (-left).mul_add(right, re));
        let crossed = [factor.im.map(|im| (self.re, im)), self.im.map(|im| (im, factor.re))];
        let add = |sum: Option<Reg>, (left, right): (Reg, Reg)| {
            Some(sum.map_or_else(|| left * right, |sum| left.mul_add(right, sum)))
        };
        Self { re, im: crossed.into_iter().flatten().fold(addend.im, add) }
    }
}

impl Add for Number {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let both = self.im.zip(other.im).map(|(left, right)| left + right);
        Self { re: self.re + other.re, im: both.or(self.im).or(other.im) }
    }
}

impl Neg for Number {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Sub for Number {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Number {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        match (self.im, other.im) {
            (None, _) => other.map(|part| self.re * part),
            (_, None) => self.map(|part| part * other.re),
            (Some(a), Some(b)) => {
                Self::complex(self.re.mul_add(other.re, -(a * b)), self.re.mul_add(b, a * other.re))
            }
        }
    }
}

impl Div for Number {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let Some(im) = other.im else { return self.map(|part| part / other.re) };
        let scale = other.re.abs().max(im.abs());
        let unit = other.map(|part| part / scale);
        let square = (unit * unit.conjugate()).re;
        (self.map(|part| part / scale) * unit.conjugate()).map(|part| part / square)
    }
}
