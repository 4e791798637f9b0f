//! The passes along one axis. A length with a large prime factor becomes a convolution, by Bluestein's method.

use std::f64::consts::TAU;

use super::Extents;
use super::pass::{Array, End, Form, Pass};
use crate::{Element, Queue, Real, Result};

const RADICES: [i64; 10] = [16, 8, 4, 2, 9, 3, 5, 7, 11, 13];

type Complex = [f64; 2];

pub struct Axis {
    dimension: usize,
    length: i64,
    radices: Vec<i64>,
    /// Its first element among the plan's, and then its address. The roots of unity come first. For a convolution, the
    /// chirp, its conjugate and its spectrum follow, each as long.
    tables: u64,
    element: Element,
}

fn radices(mut length: i64) -> Option<Vec<i64>> {
    let mut found = Vec::new();
    for radix in RADICES {
        while length % radix == 0 {
            found.push(radix);
            length /= radix;
        }
    }
    (length == 1).then_some(found)
}

/// The length of the passes.
pub fn padded(length: i64) -> i64 {
    radices(length).map_or(((2 * length - 1) as u64).next_power_of_two() as i64, |_| length)
}

/// A step of so many parts of a turn, clockwise.
pub fn root(step: i64, parts: i64) -> Complex {
    let (sine, cosine) = (-TAU * (step % parts) as f64 / parts as f64).sin_cos();
    // What remains of a whole quarter is the error of TAU.
    [cosine, sine].map(|it| if it.abs() < 1e-15 { 0.0 } else { it })
}

/// Of a power of two of values, on the host.
fn spectrum(values: Vec<Complex>, roots: &[Complex]) -> Vec<Complex> {
    let (half, stride) = (values.len() / 2, roots.len() / values.len());
    if half == 0 {
        return values;
    }
    let [even, odd] =
        [0, 1].map(|first| spectrum(values[first..].iter().step_by(2).copied().collect(), roots));
    let term = |at: usize| {
        let ([a, b], [c, d], [re, im]) = (odd[at % half], roots[at * stride], even[at % half]);
        [re + a * c - b * d, im + a * d + b * c]
    };
    (0..values.len()).map(term).collect()
}

impl Axis {
    pub fn new(dimension: usize, length: i64, table: &mut Vec<Complex>) -> Self {
        let (start, size) = (table.len(), padded(length));
        table.extend((0..size).map(|at| root(at, size)));
        if size != length {
            let chirp =
                |at: i64| root((i128::from(at).pow(2) % i128::from(2 * length)) as i64, 2 * length);
            let conjugate = |at: i64| [chirp(at)[0], -chirp(at)[1]];
            let wrapped = (0..size)
                .map(|at| at.min(size - at))
                .map(|at| if at < length { conjugate(at) } else { [0.0; 2] });
            let response = spectrum(wrapped.collect(), &table[start..]);
            table.extend((0..size).map(chirp).chain((0..size).map(conjugate)));
            table.extend(response.iter().map(|it| it.map(|part| part / size as f64)));
        }
        let radices = radices(size).unwrap_or_default();
        Self { dimension, length, radices, tables: start as u64, element: Real::F64.complex() }
    }

    pub fn place_tables(&mut self, address: u64, element: Element) {
        (self.tables, self.element) = (address + self.tables * element.bytes() as u64, element);
    }

    /// An inverse transform is the conjugate of the transform of the conjugate.
    pub fn run(
        &self,
        queue: &Queue,
        mut extents: Extents,
        [from, to]: [Array; 2],
        form: Form,
        buffers: [u64; 2],
        is_inverse: bool,
    ) -> Result {
        let size = padded(self.length);
        extents[self.dimension] = size;
        let table = |number: i64| self.tables + (number * size * self.element.bytes()) as u64;
        let plain = |array| End { array, length: size, factors: None, conjugates: false };
        let buffer = |pass: usize| plain(Array::dense(self.element, buffers[pass % 2], extents));
        let mut first = End { length: self.length, conjugates: is_inverse, ..plain(from) };
        let mut last = End { array: to, ..first };
        if form == Form::ToHalf {
            last.length = self.length / 2 + 1;
        }

        let mut radices = self.radices.clone();
        // One pass may work in place only if it writes a line where it read that line.
        let least = if from.address == to.address && from != to { 2 } else { 1 };
        radices.resize(radices.len().max(least), 1);
        let count = radices.len();
        if size != self.length {
            radices.extend_from_within(..);
            (first.factors, last.factors, last.conjugates) =
                (Some(table(1)), Some(table(2)), !is_inverse);
        }
        for (index, &radix) in radices.iter().enumerate() {
            let to = match index + 1 {
                next if next == radices.len() => last,
                next if next == count => {
                    End { factors: Some(table(3)), conjugates: true, ..buffer(index) }
                }
                _ => buffer(index),
            };
            let pass = Pass {
                element: self.element,
                extents,
                dimension: self.dimension,
                radix,
                done: radices[..index % count].iter().product(),
                roots: table(0),
                from: if index == 0 { first } else { buffer(index - 1) },
                to,
                mirrors: index == 0 && form == Form::FromHalf,
            };
            pass.run(queue)?;
        }
        Ok(())
    }
}
