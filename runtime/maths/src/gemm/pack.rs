//! Copies a factor into the order in which a kernel reads it. That also settles its type, its alignment and its edges.

use crate::launch::{Fixed, Grid};
use crate::matrix::{Batch, View};
use crate::ptx::{Number, Operand, Reg, Type, either_way, position_below};
use crate::queue::ALIGNMENT;
use crate::{Element, Matrix, Queue, Real, Result, pieces};

/// What one thread writes of a row.
const RUN_BYTES: i64 = 32;
const GROUP: i64 = 4;

/// The copy is panels of some rows each. A panel has a piece of each of its rows in turn, then their next pieces.
/// Rows end in zeros, and further rows repeat earlier ones.
#[derive(Clone, Copy, Hash)]
pub struct Packing {
    pub element: Element,
    pub panel_rows: i64,
    pub piece_bytes: i64,
    /// The copy's rows, and the bytes of each, are multiples of these.
    pub row_multiple: i64,
    pub byte_multiple: i64,
}

/// How a thread reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    Singly,
    /// Many elements of its row at once.
    Along,
    /// One element of each of its [`GROUP`] rows at once.
    Across,
}

impl Reading {
    fn rows(self) -> i64 {
        if self == Self::Across { GROUP } else { 1 }
    }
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
        let reading = self.reading(from, rows);
        let size = [self.rows(rows) / reading.rows(), row_bytes / RUN_BYTES];
        let arguments = (size, [rows, depth], [from, to], Fixed((self, reading)));
        let grid = Grid::covering([size[0], size[1], count], [32, 4]);
        queue.launch(
            "gemm_pack",
            grid,
            arguments,
            |(size, [rows, depth], [from, to], (packing, reading))| {
                let Packing { element, panel_rows, piece_bytes, .. } = packing;
                let ([group, run], length) = (position_below(size), RUN_BYTES / element.bytes());
                let (row, first) = (group * reading.rows(), run * length);
                let (from, left) =
                    (from.own().at(row.min(rows - reading.rows()), first), depth - first);
                let within = (row.to(Type::U32) % panel_rows).to(row.ty);
                let next_row =
                    if panel_rows == 1 { to.own().step(0) } else { piece_bytes.as_a(row.ty) };
                let to = to.own().at(row - within, 0).address
                    + run * (RUN_BYTES * panel_rows)
                    + within * piece_bytes;
                either_way(left.ge(length), |is_whole| {
                    for (row, bits) in
                        (0_i64..).zip(packing.read(from, reading, (!is_whole).then_some(left)))
                    {
                        for (at, piece) in (0_i64..)
                            .zip(bits.chunks((piece_bytes / element.real.bytes()) as usize))
                        {
                            element.real.store_run(
                                to + next_row * row + at * panel_rows * piece_bytes,
                                piece,
                            );
                        }
                    }
                });
            },
        )?;
        Ok(to)
    }

    fn reading(self, from: Matrix, rows: i64) -> Reading {
        let stays =
            from.element == self.element && self.element.bytes() <= 4 && !self.element.is_complex;
        let has_groups = rows % GROUP == 0
            && self.piece_bytes >= 16
            && (self.panel_rows == 1 || self.panel_rows % GROUP == 0);
        if from.has_aligned_rows(16)
            && RUN_BYTES / self.element.bytes() * from.element.bytes() >= 16
        {
            Reading::Along
        } else if stays
            && has_groups
            && from.transposed().has_aligned_rows(GROUP * from.element.bytes())
        {
            Reading::Across
        } else {
            Reading::Singly
        }
    }

    /// The bits of a run of each of a thread's rows. Only so many elements are left, if that is less than a run.
    fn read(self, mut from: View, reading: Reading, left: Option<Reg>) -> Vec<Vec<Reg>> {
        let length = RUN_BYTES / self.element.bytes();
        if reading == Reading::Along && left.is_none() {
            return vec![from.get_run(length).into_iter().flat_map(|it| self.encode(it)).collect()];
        }
        let mut rows = vec![Vec::new(); reading.rows() as usize];
        for at in 0..length {
            let place = left.map_or(from, |left| from.at(0, (left - 1).min(at)));
            let bits = match reading {
                Reading::Across => self.element.real.load_run(place.address, GROUP),
                _ => self.fetch(place),
            };
            for (row, bits) in rows.iter_mut().zip(bits.chunks(self.element.parts() as usize)) {
                row.extend(
                    bits.iter().map(|&it| left.map_or(it, |left| left.gt(at).select(it, 0))),
                );
            }
            if left.is_none() {
                from = from.at(0, 1);
            }
        }
        rows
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
