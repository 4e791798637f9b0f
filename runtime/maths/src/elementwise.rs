//! Operations in which each element has a thread. A size is rows, columns and matrices.

use crate::launch::{Fixed, Grid};
use crate::ptx::{Number, Operand, each, position_below, when};
use crate::{Matrix, Queue, Real, Result, Scalar};

/// Writes a sum of two terms. A matrix whose factor is zero is not read.
pub fn combine(queue: &Queue, size: [i64; 3], terms: [(Scalar, Matrix); 2], to: Matrix) -> Result {
    let terms = terms.map(|term| Some(term).filter(|(factor, _)| !factor.is(0.0)));
    let arguments = ([size[0], size[1]], terms, to);
    queue.launch("combine", Grid::of_elements(size), arguments, |(size, terms, to)| {
        let [i, j] = position_below(size);
        let to = to.own().at(i, j);
        let products = terms.into_iter().flatten().map(|(factor, from)| {
            factor.times([i, j], to.element.is_complex, || from.own().at(i, j).get())
        });
        to.put(products.reduce(|sum, term| sum + term).unwrap_or_else(|| to.element.zero()));
    })
}

/// Unlike [`combine`], it keeps a NaN whatever the factor is.
pub fn multiply(queue: &Queue, size: [i64; 3], factor: Scalar, from: Matrix, to: Matrix) -> Result {
    let arguments = ([size[0], size[1]], factor, from, to);
    queue.launch("multiply", Grid::of_elements(size), arguments, |(size, factor, from, to)| {
        let [i, j] = position_below(size);
        to.own().at(i, j).put(factor.at(i, j) * from.own().at(i, j).get());
    })
}

/// Moves bits, so NaNs keep their payloads.
pub fn copy(queue: &Queue, size: [i64; 3], from: Matrix, to: Matrix, swaps: bool) -> Result {
    let sides = [from, to].map(|it| Matrix { element: it.element.as_bits(), ..it });
    let arguments = ([size[0], size[1]], sides, Fixed(swaps));
    queue.launch("copy", Grid::of_elements(size), arguments, |(size, sides, swaps)| {
        let [i, j] = position_below(size);
        let [from, to] = sides.map(|it| it.own().at(i, j));
        let old = swaps.then(|| to.get());
        to.put(from.get());
        old.inspect(|&old| from.put(old));
    })
}

pub fn identity(queue: &Queue, size: [i64; 3], to: Matrix) -> Result {
    queue.launch("identity", Grid::of_elements(size), ([size[0], size[1]], to), |(size, to)| {
        let ([i, j], to) = (position_below(size), to.own());
        to.at(i, j).put(Number::from(1.as_a(to.element.real.register())).only_if(i.eq(j)));
    })
}

pub fn sum_rows(
    queue: &Queue,
    [rows, columns, count]: [i64; 3],
    from: Matrix,
    to: Matrix,
) -> Result {
    let grid = Grid::covering([rows, 1, count], [64, 1]);
    queue.launch("sum_rows", grid, (rows, columns, from, to), |(rows, columns, from, to)| {
        let ([i], from) = (position_below([rows]), from.own());
        let sum = from.element.zero();
        each(0, columns, 1, |j| sum.set(sum + from.at(i, j).get()));
        to.own().at(i, 0).put(sum);
    })
}

/// Whether a mask records where a matrix is positive, or clears the matrix where it was not.
#[derive(Clone, Copy, Hash)]
pub enum Masking {
    Record,
    Apply,
}

/// Each byte of the mask is for eight rows, the first in its lowest bit.
pub fn mask(
    queue: &Queue,
    [rows, columns, count]: [i64; 3],
    matrix: Matrix,
    mask: Matrix,
    masking: Masking,
) -> Result {
    let bytes = crate::pieces(rows, 8);
    let arguments = ([bytes, columns], rows, matrix, mask, Fixed(masking));
    queue.launch(
        "mask",
        Grid::of_elements([bytes, columns, count]),
        arguments,
        |(size, rows, matrix, mask, masking)| {
            let [byte, j] = position_below(size);
            let (matrix, mask) = (matrix.own().at(byte * 8, j), mask.own().at(byte, j));
            let each_bit = |body: &dyn Fn(_)| each(0, (rows - byte * 8).min(8), 1, body);
            match masking {
                Masking::Record => {
                    let bits = 0.as_a(Real::S8.register());
                    each_bit(&|at| {
                        when(matrix.at(at, 0).get().re.gt(0), || {
                            bits.set(bits | (1.as_a(bits.ty) << at))
                        })
                    });
                    mask.put(((bits << 24) >> 24).into());
                }
                Masking::Apply => {
                    let bits = mask.get().re;
                    each_bit(&|at| {
                        when(((bits >> at) & 1).eq(0), || {
                            matrix.at(at, 0).put(matrix.element.zero())
                        })
                    });
                }
            }
        },
    )
}
