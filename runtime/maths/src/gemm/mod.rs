//! Matrix products. This file chooses the kernel for a shape, a type and a device.

mod direct;
mod output;
mod pack;
mod registers;
mod teams;

use cuda_abi::driver::CUDA_ERROR_OUT_OF_MEMORY;
pub use output::{Activation, Kept, Output};
use pack::Packing;

use crate::{Error, Matrix, Queue, Result, pieces};

/// Up to so many columns, the time goes to reading A once.
const FEW_COLUMNS: i64 = 4;
/// Up to this depth, or so many terms in all, preparing the factors costs more than it saves.
const SHALLOW: i64 = 8;
const FEW_TERMS: i64 = 16 * 16 * 16;
/// A product is split at multiples of this, which keep its factors aligned.
const GRAIN: i64 = 64;

#[derive(Clone, Copy)]
pub struct Product {
    /// The result's rows and columns, and the depth of its sums.
    pub size: [i64; 3],
    pub count: i64,
    /// A and B, of one type.
    pub factors: [Matrix; 2],
    pub output: Output,
    pub allows_tf32: bool,
}

/// A kernel in which a thread or a team keeps a tile of sums in registers.
trait Tiling {
    /// For A and for B's transpose: how it must be copied first, if at all.
    fn packings(&self) -> [Option<Packing>; 2];
    /// Takes those two, as they are after that.
    fn launch(&self, queue: &Queue, product: &Product, factors: [Matrix; 2]) -> Result;
}

impl Product {
    pub fn run(mut self, queue: &Queue) -> Result {
        if self.output.alpha.is(0.0) {
            self.size[2] = 0;
        }
        // Neighbouring threads should have neighbouring elements, of which there should be many.
        let ([rows, columns, _], steps) = (self.size, self.output.to.steps);
        let has_few = |count| count <= FEW_COLUMNS;
        if !has_few(columns) && (has_few(rows) || (steps[1] == 1 && steps[0] != 1)) {
            self = self.transposed();
        }
        let [rows, columns, depth] = self.size;
        if rows == 0 || columns == 0 || self.count == 0 {
            return Ok(());
        }
        if depth <= SHALLOW || rows.saturating_mul(columns).saturating_mul(depth) <= FEW_TERMS {
            return direct::by_elements(queue, &self);
        }
        if has_few(columns) {
            return direct::by_slices(queue, &self);
        }
        let hardware = queue.hardware()?;
        match teams::Plan::of(&self, hardware) {
            Some(plan) => self.run_tiled(queue, &plan),
            None => self.run_tiled(queue, &registers::Plan::of(&self, hardware)),
        }
    }

    /// A and B's transpose, whose rows both run along the sums.
    fn operands(&self) -> [Matrix; 2] {
        [self.factors[0], self.factors[1].transposed()]
    }

    fn run_tiled(&self, queue: &Queue, plan: &dyn Tiling) -> Result {
        let (packings, mut operands, depth) = (plan.packings(), self.operands(), self.size[2]);
        let bytes = [0, 1].map(|side| {
            packings[side]
                .map_or(0, |it| it.bytes(operands[side], [self.size[side], depth, self.count]))
        });
        if bytes == [0; 2] {
            return plan.launch(queue, self, operands);
        }
        let total = bytes[0].saturating_add(bytes[1]);
        let scratch = match (total <= queue.scratch_budget()?).then(|| queue.scratch(total)) {
            None | Some(Err(Error::Driver(CUDA_ERROR_OUT_OF_MEMORY))) => {
                return self.run_in_halves(queue, bytes);
            }
            Some(scratch) => scratch?,
        };
        for (side, packing) in packings.into_iter().enumerate() {
            let (size, address) = (
                [self.size[side], depth, self.count],
                scratch.address + (side as i64 * bytes[0]) as u64,
            );
            if let Some(packing) = packing {
                operands[side] = packing.copy(queue, operands[side], size, address)?;
            }
        }
        plan.launch(queue, self, operands)
    }

    /// For want of scratch memory, of which each factor would need so many bytes.
    fn run_in_halves(&self, queue: &Queue, bytes: [i64; 2]) -> Result {
        let (mut first, mut second) = (*self, *self);
        let side = [0, 1]
            .into_iter()
            .filter(|&it| bytes[it] > 0 && self.size[it] > GRAIN)
            .max_by_key(|&it| bytes[it]);
        if self.count > 1 {
            first.count = self.count / 2;
            second.count -= first.count;
            second.factors = self.factors.map(|it| it.skipping(first.count));
            second.output = self.output.map(|it| it.skipping(first.count));
        } else if let Some(side) = side {
            let mut start = [0; 2];
            start[side] = pieces(self.size[side], 2 * GRAIN) * GRAIN;
            first.size[side] = start[side];
            second.size[side] -= start[side];
            second.factors = [self.factors[0].at(start[0], 0), self.factors[1].at(0, start[1])];
            second.output = self.output.at(start);
        } else {
            return direct::by_elements(queue, self);
        }
        first.run(queue)?;
        second.run(queue)
    }

    fn transposed(self) -> Self {
        let ([rows, columns, depth], [a, b]) = (self.size, self.factors.map(Matrix::transposed));
        Self {
            size: [columns, rows, depth],
            factors: [b, a],
            output: self.output.transposed(),
            ..self
        }
    }
}
