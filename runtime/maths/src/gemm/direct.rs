//! Products that read their factors where they lie.

use super::output::Tile;
use super::{FEW_COLUMNS, Product};
use crate::launch::{Fixed, Grid};
use crate::matrix::View;
use crate::ptx::{self, Number, Operand, Reg, add_each, each, exit_if, fold_in_block, thread};
use crate::{Queue, Result, pieces};

const BLOCK: [i64; 2] = [32, 8];

/// A thread has a few columns of one row, and all their terms.
pub fn by_elements(queue: &Queue, product: &Product) -> Result {
    let ([rows, columns, depth], width) = (product.size, width_for(product));
    let grid = Grid::covering([rows, pieces(columns, width), product.count], [32, 2]);
    // With no terms the factors may be null, and so may a list of them.
    let terms = (depth > 0).then(|| (depth, product.operands()));
    let arguments = (product, terms, Fixed((width, product.factors[0].element)));
    queue.launch("gemm_by_elements", grid, arguments, |(writer, terms, (width, element))| {
        let first = [ptx::position(0), ptx::position(1) * width];
        exit_if(first[0].ge(writer.size[0]) | first[1].ge(writer.size[1]));
        let sums = match terms {
            Some((depth, operands)) => {
                sum(operands.map(|it| it.own()), first, writer.size, width, (0, depth, 1), 1)
            }
            None => vec![element.zero(); width as usize],
        };
        writer.write(Tile { first, steps: [1, 1], rows: 1, sums: &sums }, None);
    })
}

/// For few columns. Several threads share the terms of a row, so that neighbours read neighbouring elements of A.
pub fn by_slices(queue: &Queue, product: &Product) -> Result {
    let ([rows, _, depth], [a, mut b]) = (product.size, product.operands());
    if product.size[1] == 1 {
        b.steps[0] = 0;
    }
    let run = 16 / a.element.bytes();
    let run =
        if a.has_aligned_rows(16) && b.has_aligned_rows(16) && depth % run == 0 { run } else { 1 };
    let along = usize::from(a.steps[1].abs() > a.steps[0].abs());
    let grid = Grid { blocks: [pieces(rows, BLOCK[1 - along]), 1, product.count], threads: BLOCK };
    let arguments = (product, depth, [a, b], Fixed((width_for(product), run, along)));
    queue.launch(
        "gemm_by_slices",
        grid,
        arguments,
        |(writer, depth, operands, (width, run, along))| {
            let first = [ptx::block(0) * BLOCK[1 - along] + thread(1 - along), 0.as_a(depth.ty)];
            let terms = (thread(along) * run, depth, BLOCK[along] * run);
            let sums = sum(operands.map(|it| it.own()), first, writer.size, width, terms, run);
            let parts: Vec<Reg> = sums.iter().flat_map(|it| it.parts()).collect();
            let parts = fold_in_block(along, &parts, add_each);
            let sums: Vec<Number> =
                parts.chunks(parts.len() / sums.len()).map(Number::of).collect();
            exit_if(thread(along).gt(0));
            writer.write(Tile { first, steps: [1, 1], rows: 1, sums: &sums }, None);
        },
    )
}

fn width_for(product: &Product) -> i64 {
    if product.size[1] == 1 { 1 } else { FEW_COLUMNS }
}

/// Sums the runs of terms from a start to an end, a step apart. A row or column beyond the size repeats the last.
fn sum(
    [a, b]: [View; 2],
    first: [Reg; 2],
    size: [Reg; 2],
    width: i64,
    (start, end, step): (impl Operand, Reg, i64),
    run: i64,
) -> Vec<Number> {
    let a = a.at(first[0].min(size[0] - 1), 0);
    let columns: Vec<View> = (0..width).map(|j| b.at((first[1] + j).min(size[1] - 1), 0)).collect();
    let sums: Vec<Number> = columns.iter().map(|_| a.element.zero()).collect();
    each(start, end, step, |k| {
        let left = a.at(0, k).get_run(run);
        for (sum, column) in sums.iter().zip(&columns) {
            let terms = left.iter().zip(column.at(0, k).get_run(run));
            sum.set(terms.fold(*sum, |sum, (left, right)| left.mul_add(right, sum)));
        }
    });
    sums
}
