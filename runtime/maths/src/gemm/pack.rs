//! Copies a factor into the order in which a kernel reads it. That also settles its type, its alignment and its edges.

use crate::launch::{Fixed, Grid};
use crate::matrix::{Batch, View};
use crate::ptx::{Number, Reg, either_way, position_below};
use crate::queue::ALIGNMENT;
use crate::{Element, Matrix, Queue, Real, Result, pieces};

/// What one thread writes.
const RUN_BYTES: i64 = 32;

/// The copy is panels of some rows each. A panel has a piece of each of its rows in turn, then their next pieces.
/// Rows end in zeros, and further rows repeat the last.
#[derive(Clone, Copy, Hash)]
pub struct Packing {
    pub element: Element,
    pub panel_rows: i64,
    pub piece_bytes: i64,
    /// The copy's rows, and the bytes of each, are multiples of these.
    pub row_multiple: i64,
    pub byte_multiple: i64,
}

impl Packing {
    pub fn row_bytes(self, depth: i64) -> i64 {
        pieces(depth * self.element.bytes(), self.byte_multiple) * self.byte_multiple
    }

    fn rows(self, rows: i64) -> i64 {
        pieces(rows, self.row_multiple) * self.row_multiple
    }

    fn matrix_bytes(self, rows: i64, depth: i64) -> i64 {
        pieces(self.rows(rows), ALIGNMENT / RUN_BYTES)
            .saturating_mul(self.row_bytes(depth) * (ALIGNMENT / RUN_BYTES))
    }

    pub fn bytes(self, from: Matrix, [rows, depth, count]: [i64; 3]) -> i64 {
        self.matrix_bytes(rows, depth).saturating_mul(distinct(from, count))
    }

    /// The result's steps hold for the first element of each panel.
    pub fn copy(
        mut self,
        queue: &Queue,
        mut from: Matrix,
        [rows, mut depth, count]: [i64; 3],
        address: u64,
    ) -> Result<Matrix> {
        let (row_bytes, bytes, count) =
            (self.row_bytes(depth), self.element.bytes(), distinct(from, count));
        let step = if count == 1 { 0 } else { self.matrix_bytes(rows, depth) / bytes };
        let to = Matrix::new(self.element, address, [row_bytes / bytes, 1]).strided(step);
        // Small elements that stay as they are move as words.
        if from.element == self.element
            && bytes < 4
            && from.has_aligned_rows(4)
            && depth * bytes % 4 == 0
        {
            let (element, each) = (Real::S32.alone(), 4 / bytes);
            let step = if let Batch::Strided(step) = from.batch { step / each } else { 0 };
            from = Matrix::new(element, from.address, [from.steps[0] / each, 1]).strided(step);
            (self.element, depth) = (element, depth / each);
        }
        let size = [self.rows(rows), row_bytes / RUN_BYTES];
        let is_wide = from.has_aligned_rows(16)
            && RUN_BYTES / self.element.bytes() * from.element.bytes() >= 16;
        let arguments = (size, [rows, depth], from, to, Fixed((self, is_wide)));
        let grid = Grid::covering([size[0], size[1], count], [32, 4]);
        queue.launch(
            "gemm_pack",
            grid,
            arguments,
            |(size, [rows, depth], from, to, (packing, is_wide))| {
                let ([row, run], length) =
                    (position_below(size), RUN_BYTES / packing.element.bytes());
                let (from, left) = (from.own().at(row.min(rows - 1), 0), depth - run * length);
                let Packing { panel_rows, piece_bytes, .. } = packing;
                let within = (row.to(crate::ptx::Type::U32) % panel_rows).to(row.ty);
                let to = to.own().at(row - within, 0).address
                    + run * (RUN_BYTES * panel_rows)
                    + within * piece_bytes;
                either_way(left.ge(length), |is_whole| {
                    let bits: Vec<Reg> = match (is_whole, is_wide) {
                        (true, true) => from
                            .at(0, run * length)
                            .get_run(length)
                            .into_iter()
                            .flat_map(|it| packing.encode(it))
                            .collect(),
                        (true, false) => (0..length)
                            .scan(from.at(0, run * length), |next, _| {
                                Some(std::mem::replace(next, next.at(0, 1)))
                            })
                            .flat_map(|it| packing.fetch(it))
                            .collect(),
                        (false, _) => (0..length)
                            .flat_map(|at| {
                                let bits =
                                    packing.fetch(from.at(0, (run * length + at).min(depth - 1)));
                                bits.into_iter().map(move |it| left.gt(at).select(it, 0))
                            })
                            .collect(),
                    };
                    let real = packing.element.real;
                    for (at, piece) in
                        (0_i64..).zip(bits.chunks((piece_bytes / real.bytes()) as usize))
                    {
                        real.store_run(to + at * piece_bytes * panel_rows, piece);
                    }
                });
            },
        )?;
        Ok(to)
    }

    fn encode(self, value: Number) -> Vec<Reg> {
        value.parts().map(|part| self.element.real.encode(part)).collect()
    }

    /// The bits that the copy has for an element.
    fn fetch(self, from: View) -> Vec<Reg> {
        match from.element == self.element && !from.element.is_complex {
            true => vec![from.element.real.load_bits(from.address)],
            false => self.encode(from.get()),
        }
    }
}

/// A matrix that the whole batch shares is copied once.
fn distinct(matrix: Matrix, count: i64) -> i64 {
    if matrix.batch == Batch::Strided(0) { 1 } else { count }
}
