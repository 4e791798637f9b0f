//! Operands, as the host describes them and as kernels see them.

use crate::Element;
use crate::launch::{Argument, Call};
use crate::ptx::{self, Number, Operand, Reg, Type, when};

/// A batch of matrices, without their size. A vector is one column.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub element: Element,
    pub address: u64,
    /// In elements, to the next row and to the next column. They may be zero or negative.
    pub steps: [i64; 2],
    pub batch: Batch,
    pub is_conjugate: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Batch {
    /// Each matrix is so many elements after the last.
    Strided(i64),
    /// The address is that of an array of addresses, to each of which these bytes are added.
    Listed { offset: i64 },
}

impl Matrix {
    pub fn new(element: Element, address: u64, steps: [i64; 2]) -> Self {
        Self { element, address, steps, batch: Batch::Strided(0), is_conjugate: false }
    }

    /// As in BLAS, one with a negative increment starts at its far end.
    pub fn vector(element: Element, address: u64, length: i64, increment: i64) -> Self {
        Self::new(element, address, [increment, 0])
            .at(if increment < 0 { 1 - length } else { 0 }, 0)
    }

    pub fn strided(self, step: i64) -> Self {
        Self { batch: Batch::Strided(step), ..self }
    }

    /// Takes the address that it was made with for that of an array of addresses.
    pub fn listed(self, address: u64) -> Self {
        Self {
            address,
            batch: Batch::Listed { offset: self.address.wrapping_sub(address) as i64 },
            ..self
        }
    }

    pub fn transposed(self) -> Self {
        Self { steps: [self.steps[1], self.steps[0]], ..self }
    }

    pub fn conjugated(self) -> Self {
        Self { is_conjugate: self.element.is_complex && !self.is_conjugate, ..self }
    }

    /// The part that starts at this row and column.
    pub(crate) fn at(self, row: i64, column: i64) -> Self {
        let bytes = (row * self.steps[0] + column * self.steps[1]) * self.element.bytes();
        match self.batch {
            Batch::Strided(_) => Self { address: self.address.wrapping_add_signed(bytes), ..self },
            Batch::Listed { offset } => {
                Self { batch: Batch::Listed { offset: offset + bytes }, ..self }
            }
        }
    }

    /// The batch without its first matrices.
    pub fn skipping(self, count: i64) -> Self {
        let bytes = match self.batch {
            Batch::Strided(step) => step * self.element.bytes(),
            Batch::Listed { .. } => 8,
        };
        Self { address: self.address.wrapping_add_signed(count * bytes), ..self }
    }

    /// Whether each matrix starts at a multiple of so many bytes.
    pub(crate) fn starts_aligned(self, bytes: i64) -> bool {
        matches!(self.batch, Batch::Strided(step) if (self.address as i64 | (step * self.element.bytes())) % bytes == 0)
    }

    /// Whether each row is consecutive elements from a multiple of so many bytes.
    pub(crate) fn has_aligned_rows(self, bytes: i64) -> bool {
        self.steps[1] == 1
            && self.starts_aligned(bytes)
            && self.steps[0] * self.element.bytes() % bytes == 0
    }
}

/// A batch of matrices in a kernel.
#[derive(Clone, Copy)]
pub struct Views {
    first: View,
    /// In bytes: the step to the next matrix, or the offset from a listed address.
    step: Reg,
    is_listed: bool,
}

/// A matrix in a kernel.
#[derive(Clone, Copy)]
pub struct View {
    pub element: Element,
    pub address: Reg,
    steps: [Step; 2],
    pub is_conjugate: bool,
}

/// In bytes. The compiler must know which elements are neighbours.
#[derive(Clone, Copy)]
enum Step {
    Known(i64),
    Given(Reg),
}

impl Argument for Matrix {
    type Formal = Views;
    fn bind(self, call: &mut Call) -> Views {
        let (element, is_conjugate) = call.fix((self.element, self.is_conjugate));
        let steps =
            self.steps.map(|step| match call.fix(Some(step).filter(|it| matches!(it, 0 | 1))) {
                Some(step) => Step::Known(step * element.bytes()),
                None => Step::Given((step * element.bytes()).bind(call)),
            });
        let (step, is_listed) = match self.batch {
            Batch::Strided(step) => (step * element.bytes(), false),
            Batch::Listed { offset } => (offset, true),
        };
        let first = View { element, address: self.address.bind(call), steps, is_conjugate };
        Views { first, step: step.bind(call), is_listed: call.fix(is_listed) }
    }
}

impl Views {
    /// The matrix of this block, as a grid's z counts through the batch.
    pub fn own(self) -> View {
        let (first, index) = (self.first.address, ptx::block(2));
        let address = match self.is_listed {
            true => ptx::load(Type::S64, first + index * 8) + self.step,
            false => first + index * self.step,
        };
        View { address, ..self.first }
    }
}

impl View {
    pub fn step(self, axis: usize) -> Reg {
        match self.steps[axis] {
            Step::Known(bytes) => bytes.as_a(Type::S64),
            Step::Given(bytes) => bytes,
        }
    }

    /// The part that starts at this row and column.
    pub fn at(self, row: impl Operand, column: impl Operand) -> Self {
        Self { address: self.address + self.step(0) * row + self.step(1) * column, ..self }
    }

    /// Its first element.
    pub fn get(self) -> Number {
        self.as_read(self.element.load(self.address))
    }

    pub fn put(self, value: Number) {
        self.element.store(self.address, value);
    }

    /// The first elements of a row: one, or else aligned pieces of 16 bytes.
    pub fn get_run(self, count: i64) -> Vec<Number> {
        if count == 1 {
            return vec![self.get()];
        }
        let (real, parts) = (self.element.real, self.element.parts());
        let values: Vec<Reg> = real
            .load_run(self.address, count * parts)
            .into_iter()
            .map(|it| real.decode(it))
            .collect();
        values.chunks(parts as usize).map(|parts| self.as_read(Number::of(parts))).collect()
    }

    fn as_read(self, value: Number) -> Number {
        if self.is_conjugate { value.conjugate() } else { value }
    }
}

/// A factor such as alpha.
#[derive(Clone, Copy)]
pub enum Scalar {
    /// Its real and imaginary parts.
    Value(Element, [f64; 2]),
    /// With steps, each row or column has its own.
    InMemory(Matrix),
}

#[derive(Clone, Copy)]
pub enum Factor {
    /// With the type of the arithmetic.
    One(Type),
    Value(Number),
    InMemory(Views),
}

impl Scalar {
    pub fn of(element: Element, value: f64) -> Self {
        Self::Value(element, [value, 0.0])
    }

    /// Whether the host knows that it has this value.
    pub fn is(self, value: f64) -> bool {
        matches!(self, Self::Value(_, parts) if parts == [value, 0.0])
    }

    pub(crate) fn map(self, change: impl Fn(Matrix) -> Matrix) -> Self {
        if let Self::InMemory(matrix) = self { Self::InMemory(change(matrix)) } else { self }
    }
}

impl Argument for Scalar {
    type Formal = Factor;
    fn bind(self, call: &mut Call) -> Factor {
        call.fix(matches!(self, Self::Value(..)));
        let (element, [re, im]) = match self {
            Self::Value(element, parts) => (call.fix(element.widened()), parts),
            Self::InMemory(matrix) => return Factor::InMemory(matrix.bind(call)),
        };
        let ty = element.real.register();
        if call.fix(self.is(1.0)) {
            return Factor::One(ty);
        }
        let mut part = |value: f64| match ty {
            Type::F32 => call.word(ty, (value as f32).to_bits().into()),
            Type::F64 => call.word(ty, value.to_bits()),
            _ => call.word(ty, value as i64 as u64),
        };
        Factor::Value(Number { re: part(re), im: element.is_complex.then(|| part(im)) })
    }
}

impl Factor {
    pub fn at(self, row: impl Operand, column: impl Operand) -> Number {
        match self {
            Self::One(ty) => 1.as_a(ty).into(),
            Self::Value(value) => value,
            Self::InMemory(views) => views.own().at(row, column).get(),
        }
    }

    pub fn get(self) -> Number {
        self.at(0, 0)
    }

    /// Its product with a number, which is zero and never asks for that number if the factor is zero.
    /// The host leaves out a term whose factor it knows to be zero.
    pub fn times(
        self,
        place: [Reg; 2],
        is_complex: bool,
        other: impl FnOnce() -> Number,
    ) -> Number {
        let factor = self.at(place[0], place[1]);
        let other = || other().map(|part| part.to(factor.re.ty));
        match self {
            Self::One(_) => return other(),
            Self::Value(_) => return factor * other(),
            Self::InMemory(_) => {}
        }
        let result = Number::zero(factor.re.ty, is_complex);
        when(!factor.is_zero(), || result.set(factor * other()));
        result
    }
}
