//! Fourier transforms of one to three dimensions, one axis after another.

mod axis;
mod pass;

use axis::Axis;
use pass::{Array, Form};

use crate::queue::{ALIGNMENT, Buffer};
use crate::{Element, Queue, Result};

/// Dimensions are counted from the innermost. The batch is the last, and those that a transform lacks have one element.
type Extents = [i64; 4];

/// Where a batch's elements lie.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Of the stored array's two innermost dimensions.
    pub extents: [i64; 2],
    pub stride: i64,
    pub distance: i64,
}

#[derive(Clone, Copy)]
pub struct Transform {
    /// The innermost first, and then ones.
    pub lengths: [i64; 3],
    pub count: i64,
    /// Of the input and the output. Both are complex, or one is real and the other holds half of the spectrum.
    pub elements: [Element; 2],
    /// Without them elements are dense, but a real row that is transformed in place has its spectrum's room.
    pub layouts: Option<[Layout; 2]>,
}

pub struct Plan {
    pub transform: Transform,
    axes: Vec<Axis>,
    _tables: Buffer,
}

impl Transform {
    pub fn work_bytes(&self) -> i64 {
        self.spectrum_bytes() + 2 * self.buffer_bytes()
    }

    fn working_element(&self) -> Element {
        self.elements[0].widened().real.complex()
    }

    fn is_real(&self) -> bool {
        self.elements.iter().any(|it| !it.is_complex)
    }

    /// The first is always among them, as it may convert.
    fn dimensions(&self) -> impl Iterator<Item = usize> {
        (0..3).filter(|&it| it == 0 || self.lengths[it] > 1)
    }

    /// Of the complex side.
    fn extents(&self) -> Extents {
        let [x, y, z] = self.lengths;
        [if self.is_real() { x / 2 + 1 } else { x }, y, z, self.count]
    }

    fn bytes_of(&self, extents: Extents) -> i64 {
        let bytes = extents.iter().product::<i64>() * self.working_element().bytes();
        crate::pieces(bytes, ALIGNMENT) * ALIGNMENT
    }

    /// A transform to real numbers does its outer axes first, into a copy, so that its input stays.
    fn spectrum_bytes(&self) -> i64 {
        let has_copy = !self.elements[1].is_complex && self.dimensions().count() > 1;
        if has_copy { self.bytes_of(self.extents()) } else { 0 }
    }

    fn buffer_bytes(&self) -> i64 {
        let bytes = |dimension: usize| {
            let mut extents = self.extents();
            extents[dimension] = axis::padded(self.lengths[dimension]);
            self.bytes_of(extents)
        };
        self.dimensions().map(bytes).max().unwrap_or(0)
    }

    fn array(&self, side: usize, address: u64, is_in_place: bool) -> Array {
        let (element, [x, y, z, _]) = (self.elements[side], self.extents());
        let layout = self.layouts.map(|it| it[side]).unwrap_or_else(|| {
            let row = if element.is_complex {
                x
            } else if is_in_place {
                2 * x
            } else {
                self.lengths[0]
            };
            Layout { extents: [row, y], stride: 1, distance: row * y * z }
        });
        let Layout { extents: [row, rows], stride, distance } = layout;
        Array { element, address, steps: [stride, stride * row, stride * row * rows, distance] }
    }
}

impl Plan {
    pub fn new(queue: &Queue, transform: Transform) -> Result<Self> {
        let (mut table, element) = (Vec::new(), transform.working_element());
        let mut axes: Vec<Axis> = transform
            .dimensions()
            .map(|it| Axis::new(it, transform.lengths[it], &mut table))
            .collect();
        let tables = Buffer::new(table.len() * element.bytes() as usize)?;
        match element.real.bytes() {
            8 => queue.upload(tables.address, &table)?,
            _ => queue.upload(
                tables.address,
                &Vec::from_iter(table.iter().map(|it| it.map(|part| part as f32))),
            )?,
        }
        queue.wait()?;
        axes.iter_mut().for_each(|axis| axis.place_tables(tables.address, element));
        Ok(Self { transform, axes, _tables: tables })
    }

    /// The work area has [`Transform::work_bytes`].
    pub fn run(
        &self,
        queue: &Queue,
        [input, output]: [u64; 2],
        work: u64,
        is_inverse: bool,
    ) -> Result {
        let (transform, extents) = (&self.transform, self.transform.extents());
        let [from, to] =
            [(0, input), (1, output)].map(|(side, it)| transform.array(side, it, input == output));
        let buffers = [0, 1]
            .map(|it| work + (transform.spectrum_bytes() + it * transform.buffer_bytes()) as u64);
        let run =
            |axis: &Axis, arrays, form| axis.run(queue, extents, arrays, form, buffers, is_inverse);
        let (first, outer) = (&self.axes[0], &self.axes[1..]);
        if to.element.is_complex {
            run(first, [from, to], if transform.is_real() { Form::ToHalf } else { Form::Whole })?;
            return outer.iter().try_for_each(|axis| run(axis, [to, to], Form::Whole));
        }
        let (mut from, copy) = (from, Array::dense(transform.working_element(), work, extents));
        for axis in outer {
            run(axis, [from, copy], Form::Whole)?;
            from = copy;
        }
        run(first, [from, to], Form::FromHalf)
    }
}
