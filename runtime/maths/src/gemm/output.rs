//! What becomes of a product's sums.

use std::f64::consts::FRAC_2_PI;

use crate::launch::{Argument, Call, Fixed};
use crate::matrix::{Factor, View, Views};
use crate::ptx::{Number, Operand, Reg, either_way, when};
use crate::{Matrix, Scalar};

/// Of the cubic term in the tanh form of GELU.
const CUBIC: f64 = 0.044715;

/// `to = activation(alpha * sum + beta * C + bias)`
#[derive(Clone, Copy)]
pub struct Output {
    /// The arithmetic has its type.
    pub alpha: Scalar,
    /// Beta and C.
    pub addend: Option<(Scalar, Matrix)>,
    pub to: Matrix,
    pub bias: Option<Matrix>,
    pub activation: Activation,
    /// GELU's inputs, which it writes and its gradient reads.
    pub inputs: Option<Matrix>,
    pub kept: Option<Kept>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Activation {
    None,
    Relu,
    Gelu,
    GeluGradient,
}

/// The triangle that is written.
#[derive(Clone, Copy)]
pub struct Kept {
    pub is_lower: bool,
    pub has_real_diagonal: bool,
    /// The diagonal's column less its row.
    pub diagonal: i64,
}

impl Output {
    pub fn new(alpha: Scalar, beta: Scalar, c: Matrix, to: Matrix) -> Self {
        let addend = (!beta.is(0.0)).then_some((beta, c));
        Self {
            alpha,
            addend,
            to,
            bias: None,
            activation: Activation::None,
            inputs: None,
            kept: None,
        }
    }

    pub(super) fn map(self, change: impl Fn(Matrix) -> Matrix + Copy) -> Self {
        Self {
            alpha: self.alpha.map(change),
            addend: self.addend.map(|(beta, c)| (beta.map(change), change(c))),
            to: change(self.to),
            bias: self.bias.map(change),
            inputs: self.inputs.map(change),
            ..self
        }
    }

    pub(super) fn at(self, [row, column]: [i64; 2]) -> Self {
        let kept = self.kept.map(|it| Kept { diagonal: it.diagonal + row - column, ..it });
        Self { kept, ..self.map(|it| it.at(row, column)) }
    }

    pub(super) fn transposed(self) -> Self {
        let kept =
            self.kept.map(|it| Kept { is_lower: !it.is_lower, diagonal: -it.diagonal, ..it });
        Self { kept, ..self.map(Matrix::transposed) }
    }
}

/// An [`Output`] and its size, in a kernel.
pub struct Writer {
    pub size: [Reg; 2],
    alpha: Factor,
    addend: Option<(Factor, Views)>,
    to: Views,
    bias: Option<Views>,
    activation: Activation,
    inputs: Option<Views>,
    kept: Option<((bool, bool), Reg)>,
}

impl Argument for &super::Product {
    type Formal = Writer;
    fn bind(self, call: &mut Call) -> Writer {
        let (output, [rows, columns, _]) = (self.output, self.size);
        Writer {
            size: [rows, columns].bind(call),
            alpha: output.alpha.bind(call),
            addend: output.addend.bind(call),
            to: output.to.bind(call),
            bias: output.bias.bind(call),
            activation: call.fix(output.activation),
            inputs: output.inputs.bind(call),
            kept: output
                .kept
                .map(|it| (Fixed((it.is_lower, it.has_real_diagonal)), it.diagonal))
                .bind(call),
        }
    }
}

/// A thread's sums, by columns. Their places are a first one, and multiples of a step in each direction.
pub struct Tile<'a> {
    pub first: [Reg; 2],
    pub steps: [i64; 2],
    pub rows: usize,
    pub sums: &'a [Number],
}

impl Writer {
    /// Leaves out what lies beyond the matrix. Where `is_inside` holds, nothing does.
    pub fn write(&self, tile: Tile, is_inside: Option<Reg>) {
        match is_inside {
            Some(is_inside) => either_way(is_inside, |is_inside| self.write_tile(&tile, is_inside)),
            None => self.write_tile(&tile, false),
        }
    }

    fn write_tile(&self, tile: &Tile, is_inside: bool) {
        let unless_beyond = |axis: usize, place: Reg, body: &dyn Fn()| match is_inside {
            true => body(),
            false => when(place.lt(self.size[axis]), body),
        };
        let views = [Some(self.to), self.addend.map(|it| it.1), self.bias, self.inputs];
        let mut views = views.map(|it| it.map(|it| it.own().at(tile.first[0], tile.first[1])));
        for (j, sums) in (0_i64..).zip(tile.sums.chunks(tile.rows)) {
            let column = tile.first[1] + j * tile.steps[1];
            unless_beyond(1, column, &|| {
                for (i, &sum) in (0_i64..).map(|i| i * tile.steps[0]).zip(sums) {
                    let (row, views) =
                        (tile.first[0] + i, views.map(|it| it.map(|it| it.at(i, 0))));
                    unless_beyond(0, row, &|| self.write_if_kept([row, column], views, sum));
                }
            });
            views = views.map(|it| it.map(|it| it.at(0, tile.steps[1])));
        }
    }

    fn write_if_kept(&self, place: [Reg; 2], views: [Option<View>; 4], sum: Number) {
        let [Some(to), c, bias, inputs] = views else { return };
        let value = || self.value(place, [c, bias, inputs], sum);
        let Some(((is_lower, has_real_diagonal), diagonal)) = self.kept else {
            return to.put(value());
        };
        let above = place[1] - place[0] - diagonal;
        when(if is_lower { above.le(0) } else { above.ge(0) }, || {
            let Number { re, im } = value();
            to.put(Number {
                re,
                im: im.map(|im| if has_real_diagonal { (!above.eq(0)).select(im, 0) } else { im }),
            });
        });
    }

    fn value(&self, place: [Reg; 2], [c, bias, inputs]: [Option<View>; 3], sum: Number) -> Number {
        let is_complex = sum.im.is_some();
        let mut value = self.alpha.times(place, is_complex, || sum);
        if let Some(((beta, _), c)) = self.addend.zip(c) {
            value = value + beta.times(place, is_complex, || c.get());
        }
        let value = bias.map_or(value, |bias| value + bias.get());
        let x = value.re;
        match (self.activation, inputs) {
            (Activation::Relu, _) => (!x.lt(0)).select(x, 0).into(),
            (Activation::Gelu, _) => {
                inputs.inspect(|inputs| inputs.put(value));
                (x * gate(x)).into()
            }
            (Activation::GeluGradient, Some(inputs)) => {
                let input = inputs.get().re.to(x.ty);
                let (gate, slope) =
                    (gate(input), (input * input).mul_add(3.0 * CUBIC, 1) * scale());
                (x * (input * slope).mul_add(gate * (-gate + 1), gate)).into()
            }
            _ => value,
        }
    }
}

fn scale() -> f64 {
    2.0 * FRAC_2_PI.sqrt()
}

/// GELU is x times this, as (1 + tanh u) / 2 is the logistic function of 2u.
fn gate(x: Reg) -> Reg {
    1.as_a(x.ty) / ((x * (x * x).mul_add(CUBIC, 1) * -scale()).exp() + 1)
}
