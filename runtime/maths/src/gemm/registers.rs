//! Products of any type by multiply-adds. A block is one vector of the device: its threads have rows of their own, and
//! share their columns, so each element of B is read once and multiplies a whole vector.

use cuda_abi::Hardware;

use super::output::Tile;
use super::{Packing, Product, Tiling};
use crate::launch::{Fixed, Grid};
use crate::ptx::{self, Number, Reg, repeat, thread};
use crate::{Element, Matrix, Queue, Result, pieces};

#[derive(Clone, Copy, Hash)]
pub struct Plan {
    element: Element,
    threads: i64,
    /// Of each thread.
    rows: i64,
    columns: i64,
    /// How many terms of a row one load gives.
    run: i64,
    /// How many runs one turn of the loop takes.
    runs: i64,
}

impl Plan {
    pub fn of(product: &Product, hardware: Hardware) -> Self {
        let element = product.factors[0].element.widened();
        let words = element.bytes() / 4;
        if hardware.is_cpu {
            // Twelve of AVX2's sixteen registers hold sums.
            let (rows, columns) = if words == 1 { (2, 6) } else { (1, 12 / words) };
            return Self { element, threads: 8, rows, columns, run: 1, runs: 8 / words };
        }
        let columns = if product.size[1] <= 16 { 16 } else { 32 } / words;
        Self { element, threads: 32, rows: 1, columns, run: 4 / words, runs: 2 }
    }

    fn panel_rows(self) -> [i64; 2] {
        [self.threads * self.rows, self.columns]
    }

    fn piece_bytes(self) -> i64 {
        self.run * self.element.bytes()
    }

    fn load(self, address: Reg) -> Vec<Number> {
        let Element { real, .. } = self.element;
        match self.run {
            1 => vec![self.element.load(address)],
            _ => real
                .load_run(address, 16 / real.bytes())
                .chunks(self.element.parts() as usize)
                .map(Number::of)
                .collect(),
        }
    }
}

impl Tiling for Plan {
    fn packings(&self) -> [Option<Packing>; 2] {
        let (element, piece_bytes) = (self.element, self.piece_bytes());
        let byte_multiple = piece_bytes * self.runs;
        self.panel_rows().map(|rows| {
            Some(Packing {
                element,
                panel_rows: rows,
                piece_bytes,
                row_multiple: rows,
                byte_multiple,
            })
        })
    }

    fn launch(&self, queue: &Queue, product: &Product, factors: [Matrix; 2]) -> Result {
        let ([rows, columns, depth], [height, width]) = (product.size, self.panel_rows());
        let grid = Grid {
            blocks: [pieces(columns, width), pieces(rows, height), product.count],
            threads: [self.threads, 1],
        };
        let turns = pieces(depth, self.run * self.runs) as u32;
        queue.launch(
            "gemm_in_registers",
            grid,
            (product, factors, turns, Fixed(*self)),
            |(writer, [a, b], turns, plan)| {
                let ([height, width], piece) = (plan.panel_rows(), plan.piece_bytes());
                let corner = [ptx::block(1) * height, ptx::block(0) * width];
                // The CPU runtime gathers through an address that a loop carries for each thread.
                let a = a.own().at(corner[0], 0).address.variable();
                let b = b.own().at(corner[1], 0).address.variable();
                let sums: Vec<Number> =
                    (0..plan.rows * width).map(|_| plan.element.zero()).collect();
                repeat(|| {
                    for run in 0..plan.runs {
                        let left: Vec<_> = (0..plan.rows)
                            .map(|i| {
                                plan.load(
                                    a + (thread(0) + (run * height + i * plan.threads)) * piece,
                                )
                            })
                            .collect();
                        for (j, sums) in (0_i64..).zip(sums.chunks(left.len())) {
                            let right = plan.load(b + (run * width + j) * piece);
                            for (sum, left) in sums.iter().zip(&left) {
                                sum.set(
                                    left.iter()
                                        .zip(&right)
                                        .fold(*sum, |sum, (left, right)| left.mul_add(*right, sum)),
                                );
                            }
                        }
                    }
                    a.set(a + plan.runs * height * piece);
                    b.set(b + plan.runs * width * piece);
                    turns.set(turns - 1);
                    turns.gt(0)
                });
                let is_inside = (corner[0] + height).le(writer.size[0])
                    & (corner[1] + width).le(writer.size[1]);
                let first = [corner[0] + thread(0), corner[1]];
                writer.write(
                    Tile { first, steps: [plan.threads, 1], rows: plan.rows as usize, sums: &sums },
                    Some(is_inside),
                );
            },
        )
    }
}
