//! Level 1. A length that is not positive means no work, and so does such an increment where there is one vector.

use ptxe_maths::reduce::{Reduction, reduce};
use ptxe_maths::{Element, Matrix, Real, Scalar, elementwise, rotation};

use super::Call;
use crate::entry::{Pointer, Result, not_null};
use crate::types::{UNSUPPORTED_TYPES, element};

/// Its type, its address and its increment.
type Vector = (Element, Pointer, i64);

fn vector(n: i64, (element, address, increment): Vector) -> Result<Matrix> {
    Ok(Matrix::vector(
        element,
        if n > 0 { not_null(address)? } else { address },
        n.max(1),
        increment,
    ))
}

/// The type of an `Ex` function's vectors, if that can be executed as asked.
fn executed(data_types: &[u32], execution: u32) -> Result<Element> {
    let first = element(data_types[0])?;
    let is_float = matches!(first.real, Real::F16 | Real::Bf16 | Real::F32 | Real::F64);
    let fits = is_float
        && data_types.iter().all(|&it| it == data_types[0])
        && element(execution)?.real == first.widened().real;
    if fits { Ok(first) } else { Err(UNSUPPORTED_TYPES) }
}

/// The type of a scalar or a result that goes with such vectors.
fn beside(vectors: Element, data_type: u32) -> Result<Element> {
    let own = element(data_type)?;
    let fits =
        own.widened().real == vectors.widened().real && (vectors.is_complex || !own.is_complex);
    if fits { Ok(own) } else { Err(UNSUPPORTED_TYPES) }
}

impl Call {
    fn scale(&self, n: i64, alpha: Scalar, x: Vector) -> Result {
        let n = if x.2 > 0 { n.max(0) } else { 0 };
        elementwise::multiply(&self.queue, [n, 1, 1], alpha, vector(n, x)?, vector(n, x)?)
    }

    fn axpy(&self, n: i64, alpha: Scalar, x: Vector, y: Vector) -> Result {
        let n = if alpha.is(0.0) { 0 } else { n.max(0) };
        let terms = [(alpha, vector(n, x)?), (Scalar::of(y.0.real.alone(), 1.0), vector(n, y)?)];
        elementwise::combine(&self.queue, [n, 1, 1], terms, terms[1].1)
    }

    fn copy(&self, n: i64, x: Vector, y: Vector, swaps: bool) -> Result {
        if x.0 != y.0 {
            return Err(UNSUPPORTED_TYPES);
        }
        elementwise::copy(&self.queue, [n.max(0), 1, 1], vector(n, x)?, vector(n, y)?, swaps)
    }

    fn dot(
        &self,
        n: i64,
        x: Vector,
        y: Vector,
        conjugates: bool,
        (element, result): (Element, Pointer),
    ) -> Result {
        let (x, y) = (vector(n, x)?, vector(n, y)?);
        let vectors = [if conjugates { x.conjugated() } else { x }, y];
        self.with_results([(element, result, 1)], |[result]| {
            reduce(&self.queue, Reduction::Dot, n.max(0), vectors, result)
        })
    }

    fn reduce(
        &self,
        reduction: Reduction,
        n: i64,
        x: Vector,
        real: Real,
        result: Pointer,
    ) -> Result {
        let n = if x.2 > 0 { n.max(0) } else { 0 };
        let vectors = [vector(n, x)?; 2];
        self.with_results([(real.alone(), result, 1)], |[result]| {
            reduce(&self.queue, reduction, n, vectors, result)
        })
    }

    fn rotate(
        &self,
        n: i64,
        x: Vector,
        y: Vector,
        [c, s]: [Pointer; 2],
        of_sine: Element,
    ) -> Result {
        let angle = [self.scalar(of_sine.real.alone(), c)?, self.scalar(of_sine, s)?];
        rotation::rotate(&self.queue, n.max(0), [vector(n, x)?, vector(n, y)?], angle)
    }

    fn rotate_modified(
        &self,
        n: i64,
        x: Vector,
        y: Vector,
        (element, parameters): (Element, Pointer),
    ) -> Result {
        let [flag, a, b, c, d] = [0, 1, 2, 3, 4]
            .map(|at| self.scalar(element, not_null(parameters)? + at * element.bytes() as u64));
        rotation::rotate_modified(
            &self.queue,
            n.max(0),
            [vector(n, x)?, vector(n, y)?],
            [flag?, a?, b?, c?, d?],
        )
    }

    fn construct_rotation(
        &self,
        [element, of_sine]: [Element; 2],
        [a, b, c, s]: [Pointer; 4],
    ) -> Result {
        let numbers =
            [(element, a, 1), (element, b, 1), (of_sine.real.alone(), c, 1), (of_sine, s, 1)];
        self.with_results(numbers, |numbers| rotation::construct(&self.queue, numbers))
    }

    fn construct_modified(
        &self,
        element: Element,
        [d1, d2, x, y, parameters]: [Pointer; 5],
    ) -> Result {
        let numbers = [(d1, 1), (d2, 1), (x, 1), (y, 1), (parameters, 5)]
            .map(|(place, count)| (element, place, count));
        self.with_results(numbers, |numbers| rotation::construct_modified(&self.queue, numbers))
    }
}

fn index_of<Int>() -> Real {
    if size_of::<Int>() == 4 { Real::S32 } else { Real::S64 }
}

blas! {
    all "scal_v2" (call, n: Int, alpha: Pointer, x: Pointer, incx: Int) {
        call.scale(n, call.scalar(E, alpha)?, (E, x, incx))
    }
    ["Cs" C, "Zd" Z] "scal_v2" (call, n: Int, alpha: Pointer, x: Pointer, incx: Int) {
        call.scale(n, call.scalar(E.real.alone(), alpha)?, (E, x, incx))
    }
    ["Scal" S] "Ex" (call, n: Int, alpha: Pointer, of_alpha: u32, x: Pointer, of_x: u32, incx: Int, execution: u32) {
        let e = executed(&[of_x], execution)?;
        call.scale(n, call.scalar(beside(e, of_alpha)?, alpha)?, (e, x, incx))
    }
    all "axpy_v2" (call, n: Int, alpha: Pointer, x: Pointer, incx: Int, y: Pointer, incy: Int) {
        call.axpy(n, call.scalar(E, alpha)?, (E, x, incx), (E, y, incy))
    }
    ["Axpy" S] "Ex" (call, n: Int, alpha: Pointer, of_alpha: u32, x: Pointer, of_x: u32, incx: Int,
        y: Pointer, of_y: u32, incy: Int, execution: u32) {
        let e = executed(&[of_x, of_y], execution)?;
        call.axpy(n, call.scalar(beside(e, of_alpha)?, alpha)?, (e, x, incx), (e, y, incy))
    }
    all "copy_v2" (call, n: Int, x: Pointer, incx: Int, y: Pointer, incy: Int) {
        call.copy(n, (E, x, incx), (E, y, incy), false)
    }
    all "swap_v2" (call, n: Int, x: Pointer, incx: Int, y: Pointer, incy: Int) {
        call.copy(n, (E, x, incx), (E, y, incy), true)
    }
    ["Copy" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, y: Pointer, of_y: u32, incy: Int) {
        call.copy(n, (element(of_x)?, x, incx), (element(of_y)?, y, incy), false)
    }
    ["Swap" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, y: Pointer, of_y: u32, incy: Int) {
        call.copy(n, (element(of_x)?, x, incx), (element(of_y)?, y, incy), true)
    }

    ["Sdot" S, "Ddot" D, "Cdotu" C, "Zdotu" Z] "_v2" (call, n: Int, x: Pointer, incx: Int, y: Pointer, incy: Int, result: Pointer) {
        call.dot(n, (E, x, incx), (E, y, incy), false, (E, result))
    }
    ["C" C, "Z" Z] "dotc_v2" (call, n: Int, x: Pointer, incx: Int, y: Pointer, incy: Int, result: Pointer) {
        call.dot(n, (E, x, incx), (E, y, incy), true, (E, result))
    }
    // The type only tells the two apart.
    ["Dot" S, "Dotc" C] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, y: Pointer, of_y: u32, incy: Int,
        result: Pointer, of_result: u32, execution: u32) {
        let e = executed(&[of_x, of_y], execution)?;
        call.dot(n, (e, x, incx), (e, y, incy), E.is_complex, (beside(e, of_result)?, result))
    }
    ["S" S, "D" D, "Sc" C, "Dz" Z] "nrm2_v2" (call, n: Int, x: Pointer, incx: Int, result: Pointer) {
        call.reduce(Reduction::Norm, n, (E, x, incx), E.real, result)
    }
    ["S" S, "D" D, "Sc" C, "Dz" Z] "asum_v2" (call, n: Int, x: Pointer, incx: Int, result: Pointer) {
        call.reduce(Reduction::SumOfSizes, n, (E, x, incx), E.real, result)
    }
    ["Nrm2" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, result: Pointer, of_result: u32, execution: u32) {
        let e = executed(&[of_x], execution)?;
        call.reduce(Reduction::Norm, n, (e, x, incx), beside(e, of_result)?.real, result)
    }
    ["Asum" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, result: Pointer, of_result: u32, execution: u32) {
        let e = executed(&[of_x], execution)?;
        call.reduce(Reduction::SumOfSizes, n, (e, x, incx), beside(e, of_result)?.real, result)
    }
    ["Is" S, "Id" D, "Ic" C, "Iz" Z] "amax_v2" (call, n: Int, x: Pointer, incx: Int, result: Pointer) {
        call.reduce(Reduction::Largest, n, (E, x, incx), index_of::<Int>(), result)
    }
    ["Is" S, "Id" D, "Ic" C, "Iz" Z] "amin_v2" (call, n: Int, x: Pointer, incx: Int, result: Pointer) {
        call.reduce(Reduction::Least, n, (E, x, incx), index_of::<Int>(), result)
    }
    ["Iamax" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, result: Pointer) {
        call.reduce(Reduction::Largest, n, (floats(of_x)?, x, incx), index_of::<Int>(), result)
    }
    ["Iamin" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, result: Pointer) {
        call.reduce(Reduction::Least, n, (floats(of_x)?, x, incx), index_of::<Int>(), result)
    }

    all "rot_v2" (call, n: Int, x: Pointer, incx: Int, y: Pointer, incy: Int, c: Pointer, s: Pointer) {
        call.rotate(n, (E, x, incx), (E, y, incy), [c, s], E)
    }
    ["Cs" C, "Zd" Z] "rot_v2" (call, n: Int, x: Pointer, incx: Int, y: Pointer, incy: Int, c: Pointer, s: Pointer) {
        call.rotate(n, (E, x, incx), (E, y, incy), [c, s], E.real.alone())
    }
    ["Rot" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, y: Pointer, of_y: u32, incy: Int,
        c: Pointer, s: Pointer, of_sine: u32, execution: u32) {
        let e = executed(&[of_x, of_y], execution)?;
        call.rotate(n, (e, x, incx), (e, y, incy), [c, s], beside(e, of_sine)?)
    }
    ["S" S, "D" D] "rotm_v2" (call, n: Int, x: Pointer, incx: Int, y: Pointer, incy: Int, parameters: Pointer) {
        call.rotate_modified(n, (E, x, incx), (E, y, incy), (E, parameters))
    }
    ["Rotm" S] "Ex" (call, n: Int, x: Pointer, of_x: u32, incx: Int, y: Pointer, of_y: u32, incy: Int,
        parameters: Pointer, of_parameters: u32, execution: u32) {
        let e = real(executed(&[of_x, of_y], execution)?)?;
        call.rotate_modified(n, (e, x, incx), (e, y, incy), (beside(e, of_parameters)?, parameters))
    }
    all "rotg_v2" (call, a: Pointer, b: Pointer, c: Pointer, s: Pointer) {
        call.construct_rotation([E; 2], [a, b, c, s])
    }
    ["Rotg" S] "Ex" (call, a: Pointer, b: Pointer, of_both: u32, c: Pointer, s: Pointer, of_sine: u32, execution: u32) {
        let e = executed(&[of_both], execution)?;
        call.construct_rotation([e, beside(e, of_sine)?], [a, b, c, s])
    }
    ["S" S, "D" D] "rotmg_v2" (call, d1: Pointer, d2: Pointer, x: Pointer, y: Pointer, parameters: Pointer) {
        call.construct_modified(E, [d1, d2, x, y, parameters])
    }
    ["Rotmg" S] "Ex" (call, d1: Pointer, of_d1: u32, d2: Pointer, of_d2: u32, x: Pointer, of_x: u32, y: Pointer, of_y: u32,
        parameters: Pointer, of_parameters: u32, execution: u32) {
        let e = real(executed(&[of_d1, of_d2, of_x, of_y, of_parameters], execution)?)?;
        call.construct_modified(e, [d1, d2, x, y, parameters])
    }
}

fn floats(data_type: u32) -> Result<Element> {
    Some(element(data_type)?).filter(|it| it.widened().real != Real::S32).ok_or(UNSUPPORTED_TYPES)
}

fn real(element: Element) -> Result<Element> {
    if element.is_complex { Err(UNSUPPORTED_TYPES) } else { Ok(element) }
}
