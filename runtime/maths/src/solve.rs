//! Triangular systems, and the LU factors of small matrices. A size is rows, columns and matrices.

use crate::gemm::{Output, Product};
use crate::launch::{Fixed, Grid};
use crate::matrix::View;
use crate::ptx::{Operand, Reg, Type, barrier, each, position_below, thread, when};
use crate::{Matrix, Queue, Result, Scalar, elementwise, pieces};

/// Systems up to this size are solved by substitution, and larger ones mostly by products.
const LEAF: i64 = 32;
const THREADS: i64 = 64;

/// One triangle of a square matrix.
#[derive(Clone, Copy)]
pub struct Triangle {
    pub matrix: Matrix,
    pub is_lower: bool,
    /// The diagonal counts as ones, and is not read.
    pub is_unit: bool,
}

impl Triangle {
    pub fn transposed(self) -> Self {
        Self { matrix: self.matrix.transposed(), is_lower: !self.is_lower, ..self }
    }
}

/// Replaces B with the X for which A X = B.
pub fn substitute(
    queue: &Queue,
    size @ [rows, columns, count]: [i64; 3],
    a: Triangle,
    b: Matrix,
) -> Result {
    if rows <= LEAF {
        return substitute_by_columns(queue, size, a, b);
    }
    let half = pieces(rows, 2 * LEAF) * LEAF;
    let [top, bottom] = [(0, half), (half, rows - half)];
    let [first, second] = if a.is_lower { [top, bottom] } else { [bottom, top] };
    let solve = |(start, rows)| {
        substitute(
            queue,
            [rows, columns, count],
            Triangle { matrix: a.matrix.at(start, start), ..a },
            b.at(start, 0),
        )
    };
    solve(first)?;
    let ([minus_one, one], rest) =
        ([-1.0, 1.0].map(|it| Scalar::of(b.element, it)), b.at(second.0, 0));
    let factors = [a.matrix.at(second.0, first.0), b.at(first.0, 0)];
    let output = Output::new(minus_one, one, rest, rest);
    Product { size: [second.1, columns, first.1], count, factors, output, allows_tf32: false }
        .run(queue)?;
    solve(second)
}

fn substitute_by_columns(
    queue: &Queue,
    [rows, columns, count]: [i64; 3],
    a: Triangle,
    b: Matrix,
) -> Result {
    // Read backwards, an upper triangle is a lower one.
    let [matrix, b] = match a.is_lower {
        true => [a.matrix, b],
        false => [
            Matrix { steps: a.matrix.steps.map(|step| -step), ..a.matrix.at(rows - 1, rows - 1) },
            Matrix { steps: [-b.steps[0], b.steps[1]], ..b.at(rows - 1, 0) },
        ],
    };
    let (grid, arguments) = (
        Grid::covering([columns, 1, count], [32, 1]),
        (rows, columns, matrix, b, Fixed(a.is_unit)),
    );
    queue.launch("substitute", grid, arguments, |(rows, columns, a, b, is_unit)| {
        let [column] = position_below([columns]);
        let (a, b) = (a.own(), b.own().at(0, column));
        each(0, rows, 1, |i| {
            let rest = b.at(i, 0).get();
            each(0, i, 1, |j| rest.set((-a.at(i, j).get()).mul_add(b.at(j, 0).get(), rest)));
            b.at(i, 0).put(if is_unit { rest } else { rest / a.at(i, i).get() });
        });
    })
}

fn swap(first: View, second: View) {
    let old = first.get();
    first.put(second.get());
    second.put(old);
}

/// Replaces each matrix with L and U. Pivots count rows from 1, as does the place of the first zero on U's diagonal.
pub fn factorise(
    queue: &Queue,
    size: i64,
    count: i64,
    a: Matrix,
    pivots: Option<Matrix>,
    first_zero: Matrix,
) -> Result {
    let grid = Grid { blocks: [1, 1, count], threads: [THREADS, 1] };
    queue.launch(
        "factorise",
        grid,
        (size, a, pivots, first_zero),
        |(size, a, pivots, first_zero)| {
            let (a, own, zero_at) = (a.own(), thread(0), 0.as_a(Type::S64));
            each(0, size, 1, |step| {
                if let Some(pivots) = pivots {
                    let row = largest_below(a, step, size);
                    barrier();
                    when(own.eq(0), || pivots.own().at(step, 0).put((row + 1).into()));
                    each(own, size, THREADS, |j| swap(a.at(step, j), a.at(row, j)));
                    barrier();
                }
                let pivot = a.at(step, step).get();
                zero_at.set((pivot.is_zero() & zero_at.eq(0)).select(step + 1, zero_at));
                when(!pivot.is_zero(), || {
                    each(step + 1 + own, size, THREADS, |i| {
                        let factor = a.at(i, step).get() / pivot;
                        a.at(i, step).put(factor);
                        each(step + 1, size, 1, |j| {
                            a.at(i, j).put((-factor).mul_add(a.at(step, j).get(), a.at(i, j).get()))
                        });
                    });
                });
                barrier();
            });
            when(own.eq(0), || first_zero.own().put(zero_at.into()));
        },
    )
}

/// Every thread searches, which takes no longer than one would.
fn largest_below(a: View, column: Reg, size: Reg) -> Reg {
    let (row, largest) = (column.variable(), a.at(column, column).get().size());
    each(column + 1, size, 1, |i| {
        let found = a.at(i, column).get().size();
        row.set(found.gt(largest).select(i, row));
        largest.set(largest.max(found));
    });
    row
}

/// The result of [`factorise`].
#[derive(Clone, Copy)]
pub struct Factors {
    pub matrix: Matrix,
    pub pivots: Option<Matrix>,
}

impl Factors {
    /// Replaces B with the X for which A X = B, or for which A's transpose does that.
    pub fn solve(self, queue: &Queue, size: [i64; 3], b: Matrix, is_transposed: bool) -> Result {
        let [lower, upper] =
            [true, false].map(|it| Triangle { matrix: self.matrix, is_lower: it, is_unit: it });
        if is_transposed {
            substitute(queue, size, upper.transposed(), b)?;
            substitute(queue, size, lower.transposed(), b)?;
            return self.permute(queue, size, b, true);
        }
        self.permute(queue, size, b, false)?;
        substitute(queue, size, lower, b)?;
        substitute(queue, size, upper, b)
    }

    pub fn invert(
        self,
        queue: &Queue,
        size: i64,
        count: i64,
        inverse: Matrix,
        first_zero: Matrix,
    ) -> Result {
        let grid = Grid { blocks: [1, 1, count], threads: [1, 1] };
        queue.launch(
            "find_zero",
            grid,
            (size, self.matrix, first_zero),
            |(size, a, first_zero)| {
                let (a, found) = (a.own(), 0.as_a(Type::S64));
                each(0, size, 1, |i| {
                    found.set((a.at(i, i).get().is_zero() & found.eq(0)).select(i + 1, found))
                });
                first_zero.own().put(found.into());
            },
        )?;
        elementwise::identity(queue, [size, size, count], inverse)?;
        self.solve(queue, [size, size, count], inverse, false)
    }

    fn permute(
        self,
        queue: &Queue,
        [rows, columns, count]: [i64; 3],
        b: Matrix,
        is_undone: bool,
    ) -> Result {
        let Some(pivots) = self.pivots else { return Ok(()) };
        let (grid, arguments) = (
            Grid::covering([columns, 1, count], [32, 1]),
            (rows, columns, pivots, b, Fixed(is_undone)),
        );
        queue.launch("permute", grid, arguments, |(rows, columns, pivots, b, is_undone)| {
            let [column] = position_below([columns]);
            let (pivots, b) = (pivots.own(), b.own().at(0, column));
            each(0, rows, 1, |step| {
                let i = if is_undone { rows - 1 - step } else { step };
                swap(b.at(i, 0), b.at(pivots.at(i, 0).get().re - 1, 0));
            });
        })
    }
}
