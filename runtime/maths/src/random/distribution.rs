//! From a generator's words to the values of a distribution.

use super::engine::Source;
use crate::launch::{Argument, Call, Fixed};
use crate::matrix::Factor;
use crate::ptx::{self, Operand, Reg, Type, repeat};
use crate::queue::Scratch;
use crate::{Element, Error, Queue, Result, Scalar};

#[derive(Clone, Copy)]
pub enum Distribution {
    Words,
    Uniform,
    Normal {
        mean: f64,
        deviation: f64,
        is_log: bool,
    },
    /// With its mean, which is positive.
    Poisson(f64),
}

/// A distribution as a kernel's argument, and then in the kernel.
pub enum Shaping<Number, Index> {
    Words,
    Uniform(Type),
    Normal([Number; 2], bool),
    /// The address of ascending bounds on words, the last one's index, and the first one's value.
    Table([Index; 3]),
}

impl Distribution {
    pub(super) fn prepare(
        self,
        queue: &Queue,
        element: Element,
    ) -> Result<(Option<Scratch<'_>>, Shaping<Scalar, i64>)> {
        Ok(match self {
            Self::Words => (None, Shaping::Words),
            Self::Uniform => (None, Shaping::Uniform(element.real.register())),
            Self::Normal { mean, deviation, is_log } => {
                (None, Shaping::Normal([mean, deviation].map(|it| Scalar::of(element, it)), is_log))
            }
            Self::Poisson(_) if queue.is_capturing()? => {
                return Err(Error::Unsupported("Poisson values cannot be captured in a graph"));
            }
            Self::Poisson(mean) => {
                let (least, bounds) = poisson_bounds(mean);
                let table = queue.scratch(size_of_val(&bounds[..]) as i64)?;
                queue.upload(table.address, &bounds)?;
                let shaping =
                    Shaping::Table([table.address as i64, bounds.len() as i64 - 1, least]);
                (Some(table), shaping)
            }
        })
    }
}

/// The least value that a word can give, and for each from there on the largest word that gives it.
fn poisson_bounds(mean: f64) -> (i64, Vec<u32>) {
    let reach = 7.0 * mean.sqrt() + 12.0;
    let (least, most) = ((mean - reach).max(0.0) as i64, (mean + reach) as i64);
    let running = (least..=most).scan((1.0, 0.0), |(weight, sum), value| {
        *sum += *weight;
        *weight *= mean / (value + 1) as f64;
        Some(*sum)
    });
    let sums: Vec<f64> = running.collect();
    (
        least,
        sums.iter().map(|sum| (sum / sums[sums.len() - 1] * f64::from(u32::MAX)) as u32).collect(),
    )
}

impl Shaping<Scalar, i64> {
    pub fn values_per_draw(&self) -> i64 {
        if let Self::Normal(..) = self { 2 } else { 1 }
    }
}

impl Argument for Shaping<Scalar, i64> {
    type Formal = Shaping<Factor, Reg>;
    fn bind(self, call: &mut Call) -> Self::Formal {
        call.fix(std::mem::discriminant(&self));
        match self {
            Self::Words => Shaping::Words,
            Self::Uniform(ty) => Shaping::Uniform(call.fix(ty)),
            Self::Normal(moments, is_log) => {
                Shaping::Normal(moments.bind(call), Fixed(is_log).bind(call))
            }
            Self::Table(table) => Shaping::Table(table.bind(call)),
        }
    }
}

impl Shaping<Factor, Reg> {
    pub fn draw(&self, source: &mut Source) -> Vec<Reg> {
        match *self {
            Self::Words => vec![source.word().bits_as(Type::S32)],
            Self::Uniform(ty) => vec![source.uniform(ty)],
            // By Box and Muller's method.
            Self::Normal(moments, is_log) => {
                let [mean, deviation] = moments.map(|it| it.get().re);
                let radius = (source.uniform(mean.ty).ln() * -2).max(0).sqrt();
                let pair = source
                    .uniform(mean.ty)
                    .sin_cos_of_turns()
                    .map(|it| (it * radius).mul_add(deviation, mean));
                pair.map(|it| if is_log { it.exp() } else { it }).to_vec()
            }
            Self::Table([bounds, last, least]) => {
                let (word, low, high) = (source.word(), 0.as_a(Type::S64), last.variable());
                repeat(|| {
                    let middle = (low + high) >> 1;
                    let is_above = word.gt(ptx::load(Type::U32, bounds + middle * 4));
                    low.set(is_above.select(middle + 1, low));
                    high.set(is_above.select(high, middle));
                    low.lt(high)
                });
                vec![low + least]
            }
        }
    }
}
