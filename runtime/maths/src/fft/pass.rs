//! One pass of Stockham's algorithm, which needs no reordering. A thread has one butterfly.

use super::Extents;
use super::axis::root;
use crate::launch::{Argument, Call, Fixed, Grid};
use crate::ptx::{Number, Operand, Reg, Type, position_below, when};
use crate::{Element, Queue, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Array {
    pub element: Element,
    pub address: u64,
    /// In elements.
    pub steps: Extents,
}

impl Array {
    pub fn dense(element: Element, address: u64, [x, y, z, _]: Extents) -> Self {
        Self { element, address, steps: [1, x, x * y, x * y * z] }
    }
}

/// Which side, if any, holds only the first half of a real signal's spectrum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Whole,
    ToHalf,
    FromHalf,
}

/// What a pass reads or writes.
#[derive(Clone, Copy)]
pub struct End {
    pub array: Array,
    /// Of each line. Beyond it a pass reads zeros, and writes nothing.
    pub length: i64,
    /// A table with a factor for each place. It applies to what is conjugated on the way in, and not yet on the way out.
    pub factors: Option<u64>,
    pub conjugates: bool,
}

pub struct Pass {
    /// Of the arithmetic and the tables.
    pub element: Element,
    pub extents: Extents,
    pub dimension: usize,
    pub radix: i64,
    /// The product of the earlier radices.
    pub done: i64,
    pub roots: u64,
    pub from: End,
    pub to: End,
    /// The second half of the input is the conjugate of the first.
    pub mirrors: bool,
}

/// An [`End`] in a kernel.
struct Lines {
    element: Element,
    address: Reg,
    /// In bytes: from line to line in each dimension, and along a line.
    steps: [Reg; 4],
    along: Reg,
    length: Option<Reg>,
    factors: Option<Reg>,
    sign: Reg,
}

struct EndOf<'a>(&'a Pass, End);

impl Argument for EndOf<'_> {
    type Formal = Lines;
    fn bind(self, call: &mut Call) -> Lines {
        let Self(pass, End { array, length, factors, conjugates }) = self;
        let mut steps = array.steps.map(|step| step * array.element.bytes());
        let along = std::mem::take(&mut steps[pass.dimension]);
        Lines {
            element: call.fix(array.element),
            address: array.address.bind(call),
            steps: steps.bind(call),
            along: along.bind(call),
            length: Some(length).filter(|&it| it < pass.extents[pass.dimension]).bind(call),
            factors: factors.bind(call),
            sign: call.word(Type::F32, if conjugates { -1_f32 } else { 1.0 }.to_bits().into()),
        }
    }
}

impl Lines {
    fn start(&self, place: [Reg; 4]) -> Reg {
        self.steps.iter().zip(place).fold(self.address, |address, (&step, at)| address + step * at)
    }

    fn signed(&self, value: Number) -> Number {
        Number { im: value.im.map(|im| im * self.sign), ..value }
    }

    fn times_factor(&self, value: Number, working: Element, at: Reg) -> Number {
        self.factors
            .map_or(value, |table| value * working.load(table + at.to(Type::S64) * working.bytes()))
    }
}

impl Pass {
    pub fn run(&self, queue: &Queue) -> Result {
        let (mut counts, size) = (self.extents, self.extents[self.dimension]);
        counts[self.dimension] /= self.radix;
        let threads: i64 = counts.iter().product();
        // Division is much cheaper in 32 bits.
        let index = if threads * self.radix < i32::MAX.into() { Type::U32 } else { Type::S64 };
        let numbers = [
            threads,
            self.dimension as i64,
            size / self.radix,
            self.done,
            size / (self.done * self.radix),
        ];
        let ends = [self.from, self.to].map(|end| EndOf(self, end));
        let fixed = Fixed((self.element, self.radix, self.mirrors, index, self.done > 1));
        let (grid, arguments) =
            (Grid::covering([threads, 1, 1], [128, 1]), (fixed, numbers, counts, self.roots, ends));
        queue.launch(
            "fft",
            grid,
            arguments,
            |((working, radix, mirrors, index, turns), numbers, counts, roots, [from, to])| {
                let [own] = position_below([numbers[0]]);
                let ([_, dimension, apart, done, root_step], mut rest) =
                    (numbers.map(|it| it.to(index)), own.to(index));
                let mut place = [rest; 4];
                for (at, count) in counts[..3].iter().enumerate() {
                    (place[at], rest) = (rest % *count, rest / *count);
                }
                place[3] = rest;
                let butterfly =
                    dimension.eq(0).select(place[0], dimension.eq(1).select(place[1], place[2]));
                let (phase, [source, target]) =
                    (butterfly % done, [&from, &to].map(|it| it.start(place)));

                let read = |leg: i64| {
                    let (at, length) = (
                        butterfly + apart * leg,
                        from.length.map_or(apart * radix, |it| it.to(index)),
                    );
                    let stored = if from.length.is_some() { at.min(length - 1) } else { at };
                    let is_mirrored = mirrors.then(|| (stored * 2).gt(length));
                    let mut value = from.element.load(
                        source
                            + from.along
                                * is_mirrored
                                    .map_or(stored, |it| it.select(length - stored, stored)),
                    );
                    if let Some(is_mirrored) = is_mirrored {
                        let is_own_mirror = stored.eq(0) | (stored * 2).eq(length);
                        value.im = value
                            .im
                            .map(|im| (!is_own_mirror).select(is_mirrored.select(-im, im), 0));
                    }
                    let value = from.times_factor(from.signed(value), working, at);
                    let value =
                        if from.length.is_some() { value.only_if(at.lt(length)) } else { value };
                    match turns && leg > 0 {
                        true => {
                            value
                                * working.load(
                                    roots
                                        + (phase * root_step * leg).to(Type::S64) * working.bytes(),
                                )
                        }
                        false => value,
                    }
                };
                let first = (butterfly - phase) * radix + phase;
                for (leg, value) in (0_i64..).zip(transform((0..radix).map(read).collect())) {
                    let at = first + done * leg;
                    let write = || {
                        to.element.store(
                            target + to.along * at,
                            to.signed(to.times_factor(value, working, at)),
                        )
                    };
                    to.length.map_or_else(write, |length| when(at.lt(length), write));
                }
            },
        )
    }
}

/// The transform of a few values, split by the least factor of their number.
fn transform(values: Vec<Number>) -> Vec<Number> {
    let length = values.len();
    let Some(factor) = (2..=length).find(|&it| length.is_multiple_of(it)) else { return values };
    let (part, every) =
        (length / factor, |first: usize| values[first..].iter().step_by(factor).copied().collect());
    let parts: Vec<Vec<Number>> = (0..factor).map(|first| transform(every(first))).collect();
    let mut results = values.clone();
    for at in 0..part {
        let turned: Vec<Number> =
            (0..factor).map(|it| turn(parts[it][at], it * at, length)).collect();
        for leg in 0..factor {
            results[at + leg * part] =
                (1..factor).fold(turned[0], |sum, it| sum + turn(turned[it], it * leg, factor));
        }
    }
    results
}

fn turn(value: Number, step: usize, parts: usize) -> Number {
    match root(step as i64, parts as i64) {
        [1.0, _] => value,
        [-1.0, _] => -value,
        [_, -1.0] => Number::complex(value.imaginary(), -value.re),
        [re, im] => value * Number::complex(re.as_a(value.re.ty), im.as_a(value.re.ty)),
    }
}
