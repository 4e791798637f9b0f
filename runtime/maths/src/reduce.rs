//! Reductions of vectors. Blocks leave partial results, which one block then folds, so the order never varies.

use crate::launch::{Fixed, Grid};
use crate::matrix::View;
use crate::ptx::{self, Number, Operand, Reg, Type, each, exit_if, fold_in_block, thread};
use crate::{Element, Matrix, Queue, Result, pieces};

const THREADS: i64 = 256;
/// The most that a partial result takes: three numbers.
const SLOT_BYTES: i64 = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// Of two vectors.
    Dot,
    SumOfSizes,
    Norm,
    /// The first place of the largest size, counted from 1.
    Largest,
    Least,
}

/// Of no elements, the result is zero. Only a dot product reads the second vector.
pub fn reduce(
    queue: &Queue,
    reduction: Reduction,
    length: i64,
    vectors: [Matrix; 2],
    result: Matrix,
) -> Result {
    let (blocks, kind) =
        (pieces(length, 16 * THREADS).clamp(1, THREADS), (reduction, vectors[0].element.widened()));
    let partials = (blocks > 1).then(|| queue.scratch(blocks * SLOT_BYTES)).transpose()?;
    let slots = partials.as_ref().map(|it| it.address);
    let grid = Grid { blocks: [blocks, 1, 1], threads: [THREADS, 1] };
    let arguments = (Fixed(kind), [length, blocks * THREADS], vectors, slots, result);
    queue.launch(
        "reduce",
        grid,
        arguments,
        |((reduction, element), [length, stride], vectors, slots, result)| {
            let (state, vectors) = (reduction.start(element), vectors.map(|it| it.own()));
            each(ptx::position(0), length, stride, |at| {
                let folded = reduction.fold(&state, &reduction.term(at, vectors));
                state.iter().zip(folded).for_each(|(part, value)| part.set(value));
            });
            let state = reduction.fold_block(&state);
            match slots {
                None => result.own().put(reduction.finish(&state, length)),
                Some(slots) => (0_i64..).zip(state).for_each(|(at, part)| {
                    ptx::store(slots + ptx::block(0) * SLOT_BYTES + at * 8, part);
                }),
            }
        },
    )?;
    let Some(slots) = slots else { return Ok(()) };
    let arguments = (Fixed(kind), [length, blocks], slots, result);
    let grid = Grid { blocks: [1; 3], ..grid };
    queue.launch(
        "finish_reduction",
        grid,
        arguments,
        |((reduction, element), [length, blocks], slots, result)| {
            let state = reduction.start(element);
            ptx::when(thread(0).lt(blocks), || {
                let slot = slots + thread(0) * SLOT_BYTES;
                (0_i64..)
                    .zip(&state)
                    .for_each(|(at, part)| part.set(ptx::load(part.ty, slot + at * 8)));
            });
            result.own().put(reduction.finish(&reduction.fold_block(&state), length));
        },
    )
}

/// A norm has three sums of squares, as Blue's has: of small numbers scaled up, of middling ones, and of large ones
/// scaled down. These are the two bounds and the two scales.
fn ranges(ty: Type) -> [f64; 4] {
    let powers = if ty == Type::F32 { [-63, 44, 86, -84] } else { [-511, 486, 563, -538] };
    powers.map(|power| 2_f64.powi(power))
}

impl Reduction {
    fn start(self, element: Element) -> Vec<Reg> {
        let ty = element.real.register();
        match self {
            Self::Dot => element.zero().parts().collect(),
            Self::SumOfSizes => vec![0.as_a(ty)],
            Self::Norm => (0..3).map(|_| 0.as_a(ty)).collect(),
            Self::Largest | Self::Least => {
                vec![f64::NEG_INFINITY.as_a(ty), i64::MAX.as_a(Type::S64)]
            }
        }
    }

    fn term(self, at: Reg, [x, y]: [View; 2]) -> Vec<Reg> {
        let value = x.at(at, 0).get();
        match self {
            Self::Dot => (value * y.at(at, 0).get()).parts().collect(),
            Self::SumOfSizes => vec![value.size()],
            Self::Largest => vec![value.size(), at],
            Self::Least => vec![-value.size(), at],
            Self::Norm => {
                let [low, high, up, down] = ranges(value.re.ty);
                let squares = |part: Reg| {
                    let (is_small, is_large) = (part.abs().lt(low), part.abs().gt(high));
                    let scaled = [
                        is_small.select(part * up, 0),
                        (!(is_small | is_large)).select(part, 0),
                        is_large.select(part * down, 0),
                    ];
                    scaled.map(|it| it * it).to_vec()
                };
                value
                    .parts()
                    .map(squares)
                    .reduce(|left, right| ptx::add_each(&left, &right))
                    .unwrap_or_default()
            }
        }
    }

    fn fold(self, left: &[Reg], right: &[Reg]) -> Vec<Reg> {
        if !matches!(self, Self::Largest | Self::Least) {
            return ptx::add_each(left, right);
        }
        let wins = right[0].gt(left[0]) | (right[0].eq(left[0]) & right[1].lt(left[1]));
        (0..2).map(|at| wins.select(right[at], left[at])).collect()
    }

    /// Only the block's first thread goes on.
    fn fold_block(self, state: &[Reg]) -> Vec<Reg> {
        let state = fold_in_block(0, state, |left, right| self.fold(left, right));
        exit_if(thread(0).gt(0));
        state
    }

    fn finish(self, state: &[Reg], length: Reg) -> Number {
        match self {
            Self::Dot | Self::SumOfSizes => Number::of(state),
            // Where all are NaN, the first one wins.
            Self::Largest | Self::Least => {
                state[1].lt(length).select(state[1] + 1, length.min(1)).into()
            }
            Self::Norm => {
                let ([.., up, down], [small, middling, large]) =
                    (ranges(state[0].ty), [0, 1, 2].map(|at| state[at]));
                let of_large = (large + middling * down * down).sqrt() / down;
                let of_others = Number::complex(middling.sqrt(), small.sqrt() / up).magnitude();
                let is_plain = small.eq(0) | !middling.eq(middling);
                large.gt(0).select(of_large, is_plain.select(middling.sqrt(), of_others)).into()
            }
        }
    }
}
