//! `geam`, `dgmm`, triangular systems, and the batched LU functions.

use ptxe_maths::solve::{self, Factors, Triangle};
use ptxe_maths::{Element, Matrix, Scalar, elementwise};

use super::{Call, check_present, check_sizes, is_second, matrix, operand};
use crate::entry::{Pointer, Result, ensure, not_null, write};
use crate::types::INT;

/// Its address and its leading dimension.
type Operand = (Pointer, i64);

/// From a fill mode, an operation and a kind of diagonal.
fn triangle(
    element: Element,
    (a, lda): Operand,
    size: i64,
    [fill, operation, diagonal]: [u32; 3],
) -> Result<Triangle> {
    let matrix = operand(element, a, lda, operation, [size; 2])?;
    Ok(Triangle {
        matrix,
        is_lower: is_second(fill)? == (operation != 0),
        is_unit: is_second(diagonal)?,
    })
}

fn listed(
    element: Element,
    (list, leading): Operand,
    size @ [rows, columns, _]: [i64; 3],
) -> Result<Matrix> {
    check_sizes(&size)?;
    let matrix = matrix(element, list, leading, [rows, columns])?.listed(list);
    check_present(&size, &[matrix]).map(|()| matrix)
}

fn pivots(address: Pointer, size: i64) -> Option<Matrix> {
    (address != 0).then(|| Matrix::new(INT, address, [1, 0]).strided(size))
}

/// One number for each matrix.
fn infos(address: Pointer, count: i64) -> Result<Matrix> {
    let matrix = Matrix::new(INT, address, [0, 0]).strided(1);
    check_present(&[count], &[matrix]).map(|()| matrix)
}

impl Call {
    /// With a count, the operands are lists.
    fn trsm(
        &self,
        element: Element,
        [side, modes @ ..]: [u32; 4],
        [m, n]: [i64; 2],
        alpha: Pointer,
        [a, b]: [Operand; 2],
        count: Option<i64>,
    ) -> Result {
        let (is_right, alpha, size) =
            (is_second(side)?, self.scalar(element, alpha)?, [m, n, count.unwrap_or(1)]);
        check_sizes(&size)?;
        let (mut a, mut b) = (
            triangle(element, a, if is_right { n } else { m }, modes)?,
            matrix(element, b.0, b.1, [m, n])?,
        );
        if count.is_some() {
            (a.matrix, b) = (a.matrix.listed(a.matrix.address), b.listed(b.address));
        }
        check_present(&size, &[b, if alpha.is(0.0) { b } else { a.matrix }])?;
        if !alpha.is(1.0) {
            elementwise::combine(
                &self.queue,
                size,
                [(alpha, b), (Scalar::of(element, 0.0), b)],
                b,
            )?;
        }
        match is_right {
            _ if alpha.is(0.0) || size.contains(&0) => Ok(()),
            true => solve::substitute(&self.queue, [n, m, size[2]], a.transposed(), b.transposed()),
            false => solve::substitute(&self.queue, size, a, b),
        }
    }
}

blas! {
    all "geam" (call, opa: u32, opb: u32, m: Int, n: Int, alpha: Pointer, a: Pointer, lda: Int,
        beta: Pointer, b: Pointer, ldb: Int, c: Pointer, ldc: Int) {
        let term = |factor, address, leading, operation| {
            let (factor, from) = (call.scalar(E, factor)?, operand(E, address, leading, operation, [m, n])?);
            if !factor.is(0.0) {
                ensure(address != c || (operation, leading) == (0, ldc), "in place, a matrix must keep its layout")?;
                check_present(&[m, n, i64::from(!call.has_device_pointers)], &[from])?;
            }
            Ok((factor, from))
        };
        let (terms, to) = ([term(alpha, a, lda, opa)?, term(beta, b, ldb, opb)?], matrix(E, c, ldc, [m, n])?);
        check_present(&[m, n], &[to])?;
        elementwise::combine(&call.queue, [m, n, 1], terms, to)
    }
    all "dgmm" (call, side: u32, m: Int, n: Int, a: Pointer, lda: Int, x: Pointer, incx: Int, c: Pointer, ldc: Int) {
        let (from, to) = (matrix(E, a, lda, [m, n])?, matrix(E, c, ldc, [m, n])?);
        check_present(&[m, n], &[from, to, Matrix::new(E, x, [0, 0])])?;
        let diagonal = if is_second(side)? { Matrix::vector(E, x, n, incx).transposed() } else { Matrix::vector(E, x, m, incx) };
        elementwise::multiply(&call.queue, [m, n, 1], Scalar::InMemory(diagonal), from, to)
    }

    all "trsm_v2" (call, side: u32, fill: u32, op: u32, diagonal: u32, m: Int, n: Int, alpha: Pointer,
        a: Pointer, lda: Int, b: Pointer, ldb: Int) {
        call.trsm(E, [side, fill, op, diagonal], [m, n], alpha, [(a, lda), (b, ldb)], None)
    }
    all "trsmBatched" (call, side: u32, fill: u32, op: u32, diagonal: u32, m: Int, n: Int, alpha: Pointer,
        a: Pointer, lda: Int, b: Pointer, ldb: Int, count: Int) {
        call.trsm(E, [side, fill, op, diagonal], [m, n], alpha, [(a, lda), (b, ldb)], Some(count))
    }
    all "trsv_v2" (call, fill: u32, op: u32, diagonal: u32, n: Int, a: Pointer, lda: Int, x: Pointer, incx: Int) {
        let a = triangle(E, (a, lda), n, [fill, op, diagonal])?;
        ensure(incx != 0, "an increment is zero")?;
        check_present(&[n], &[a.matrix, Matrix::new(E, x, [0, 0])])?;
        solve::substitute(&call.queue, [n, n.min(1), 1], a, Matrix::vector(E, x, n, incx))
    }

    all "getrfBatched" (call, n: Int, a: Pointer, lda: Int, rows: Pointer, info: Pointer, count: Int) {
        solve::factorise(&call.queue, n, count, listed(E, (a, lda), [n, n, count])?, pivots(rows, n), infos(info, count)?)
    }
    all "getrsBatched" (call, op: u32, n: Int, columns: Int, a: Pointer, lda: Int, rows: Pointer, b: Pointer, ldb: Int,
        info: Pointer, count: Int) {
        // As in LAPACK, `info` counts to the first bad argument.
        let faults = [(op > 2, -1), (n < 0, -2), (columns < 0, -3), (lda < n.max(1), -5), (ldb < n.max(1), -8), (count < 0, -10)];
        write(not_null(info)?, faults.iter().find(|it| it.0).map_or(0_i32, |it| it.1))?;
        operand(E, a, lda, op, [n, n])?;
        let (a, size) = (listed(E, (a, lda), [n, n, count])?, [n, columns, count]);
        let factors = Factors { matrix: if op == 2 { a.conjugated() } else { a }, pivots: pivots(rows, n) };
        factors.solve(&call.queue, size, listed(E, (b, ldb), size)?, op != 0)
    }
    all "getriBatched" (call, n: Int, a: Pointer, lda: Int, rows: Pointer, c: Pointer, ldc: Int, info: Pointer, count: Int) {
        let factors = Factors { matrix: listed(E, (a, lda), [n, n, count])?, pivots: pivots(rows, n) };
        factors.invert(&call.queue, n, count, listed(E, (c, ldc), [n, n, count])?, infos(info, count)?)
    }
    all "matinvBatched" (call, n: Int, a: Pointer, lda: Int, c: Pointer, ldc: Int, info: Pointer, count: Int) {
        let (size, queue) = ([n, n, count], &call.queue);
        let (a, inverse, info) = (listed(E, (a, lda), size)?, listed(E, (c, ldc), size)?, infos(info, count)?);
        ensure(n <= 32, "the size is above 32")?;
        let (copy, rows) = (queue.scratch(n * n * count * E.bytes())?, queue.scratch(n * count * 4)?);
        let factors = Factors { matrix: Matrix::new(E, copy.address, [1, n]).strided(n * n), pivots: pivots(rows.address, n) };
        elementwise::copy(queue, size, a, factors.matrix, false)?;
        solve::factorise(queue, n, count, factors.matrix, factors.pivots, info)?;
        factors.invert(queue, n, count, inverse, info)
    }
}
