//! Every function that is a matrix product: `gemm`, `gemv`, `ger`, `syrk` and `herk`.

use ptxe_maths::gemm::{Kept, Output, Product};
use ptxe_maths::{Element, Matrix, Scalar};

use super::{Call, check_present, check_sizes, is_second, matrix, operand};
use crate::entry::{Error, Pointer, Result, ensure, read};
use crate::types::{Computation, S, element};

/// Its type, its address and its leading dimension or increment.
type Operand = (Element, Pointer, i64);

#[derive(Clone, Copy)]
enum Batch {
    One,
    /// The number of products, and the steps of their three operands.
    Strided(i64, [i64; 3]),
    Listed(i64),
}

/// The arguments of `gemm` or `gemv`, but for sizes and operations.
#[derive(Clone, Copy)]
struct Terms {
    scalars: [Pointer; 2],
    operands: [Operand; 3],
    batch: Batch,
    computation: Computation,
}

impl Terms {
    fn of(
        element: Element,
        scalars: [Pointer; 2],
        operands: [(Pointer, i64); 3],
        batch: Batch,
    ) -> Self {
        let operands = operands.map(|(address, leading)| (element, address, leading));
        Self { scalars, operands, batch, computation: Computation::in_type(element) }
    }

    fn typed(
        computation: Computation,
        scalars: [Pointer; 2],
        operands: [(u32, Pointer, i64); 3],
        batch: Batch,
    ) -> Result<Self> {
        let [a, b, c] = operands.map(|(data_type, address, leading)| {
            element(data_type).map(|it| (it, address, leading))
        });
        Ok(Self { scalars, operands: [a?, b?, c?], batch, computation })
    }

    /// Its sums and its result are f32.
    fn into_floats(mut self) -> Self {
        (self.operands[2].0, self.computation) = (S, Computation::in_type(S));
        self
    }

    fn scalar_type(self) -> Element {
        Element { real: self.computation.real, ..self.operands[2].0 }
    }
}

impl Call {
    fn product(&self, size: [i64; 3], terms: Terms, matrices: [Matrix; 3]) -> Result<Product> {
        terms.computation.check(matrices.map(|it| it.element))?;
        let [alpha, beta] = terms.scalars.map(|it| self.scalar(terms.scalar_type(), it));
        let (count, [a, b, c]) = match terms.batch {
            Batch::One => (1, matrices),
            Batch::Strided(count, steps) => {
                (count, [0, 1, 2].map(|at| matrices[at].strided(steps[at])))
            }
            Batch::Listed(count) => {
                (count, [0, 1, 2].map(|at| matrices[at].listed(terms.operands[at].1)))
            }
        };
        let allows_tf32 = terms.computation.allows_tf32.unwrap_or(self.allows_tf32);
        checked(Product {
            size,
            count,
            factors: [a, b],
            output: Output::new(alpha?, beta?, c, c),
            allows_tf32,
        })
    }

    fn describe_gemm(
        &self,
        operations: [u32; 2],
        size @ [m, n, k]: [i64; 3],
        terms: Terms,
    ) -> Result<Product> {
        let [a, b, c] = terms.operands;
        let (a, b) = (
            operand(a.0, a.1, a.2, operations[0], [m, k])?,
            operand(b.0, b.1, b.2, operations[1], [k, n])?,
        );
        self.product(size, terms, [a, b, matrix(c.0, c.1, c.2, [m, n])?])
    }

    fn gemm(&self, operations: [u32; 2], size: [i64; 3], terms: Terms) -> Result {
        self.describe_gemm(operations, size, terms)?.run(&self.queue)
    }

    /// Each of `arrays` has an element for each group: two operations, three sizes, three leading dimensions and a count.
    fn grouped<Int: Copy + Into<i64>>(
        &self,
        groups: i64,
        arrays: [Pointer; 9],
        mut terms: Terms,
    ) -> Result {
        check_sizes(&[groups])?;
        if self.has_device_pointers {
            return Err(Error::Unsupported("groups take their scalars only from the host"));
        }
        let mut products = Vec::new();
        for group in 0..groups {
            let [m, n, k, lda, ldb, ldc, count] =
                [2, 3, 4, 5, 6, 7, 8].map(|at| read::<Int>(arrays[at], group).map(Int::into));
            [terms.operands[0].2, terms.operands[1].2, terms.operands[2].2] = [lda?, ldb?, ldc?];
            terms.batch = Batch::Listed(count?);
            products.push(self.describe_gemm(
                [read(arrays[0], group)?, read(arrays[1], group)?],
                [m?, n?, k?],
                terms,
            )?);
            terms.scalars = terms.scalars.map(|it| it + terms.scalar_type().bytes() as u64);
            terms
                .operands
                .iter_mut()
                .for_each(|it| it.1 += 8 * products[group as usize].count as u64);
        }
        products.into_iter().try_for_each(|product| product.run(&self.queue))
    }

    fn gemv(&self, operation: u32, [m, n]: [i64; 2], terms: Terms) -> Result {
        let ([a, x, y], [rows, depth]) =
            (terms.operands, if operation == 0 { [m, n] } else { [n, m] });
        let matrices = [
            operand(a.0, a.1, a.2, operation, [rows, depth])?,
            vector(depth, x)?,
            vector(rows, y)?,
        ];
        // Unlike `gemm`, with no terms it leaves y as it is.
        self.product([rows, depth.min(1), depth], terms, matrices)?.run(&self.queue)
    }

    fn ger(
        &self,
        [m, n]: [i64; 2],
        alpha: Pointer,
        [x, y, a]: [Operand; 3],
        conjugates: bool,
    ) -> Result {
        let (a, x, y) = (matrix(a.0, a.1, a.2, [m, n])?, vector(m, x)?, vector(n, y)?.transposed());
        let output = Output::new(
            self.scalar(a.element, alpha)?,
            Scalar::of(a.element.real.alone(), 1.0),
            a,
            a,
        );
        let factors = [x, if conjugates { y.conjugated() } else { y }];
        checked(Product { size: [m, n, 1], count: 1, factors, output, allows_tf32: false })?
            .run(&self.queue)
    }

    /// One triangle of A times B's transpose, or its conjugate transpose.
    fn rank_update(
        &self,
        kind: Update,
        [fill, operation]: [u32; 2],
        [n, k]: [i64; 2],
        scalars: [Pointer; 2],
        [a, b, c]: [Operand; 3],
    ) -> Result {
        let (element, is_hermitian) = (c.0, matches!(kind, Update::Herk | Update::Herkx));
        let is_allowed = !element.is_complex || operation != if is_hermitian { 1 } else { 2 };
        ensure(is_allowed, "the operation does not suit this kind of symmetry")?;
        let [a, b] = [a, b].map(|it| operand(it.0, it.1, it.2, operation, [n, k]));
        let (b, c) = (b?.transposed(), matrix(c.0, c.1, c.2, [n, n])?);
        let type_if_real = |is_real: bool| if is_real { element.real.alone() } else { element };
        let alpha = self.scalar(type_if_real(kind == Update::Herk), scalars[0])?;
        let beta = self.scalar(type_if_real(is_hermitian), scalars[1])?;
        let kept = Some(Kept {
            is_lower: !is_second(fill)?,
            has_real_diagonal: is_hermitian,
            diagonal: 0,
        });
        let (factors, output) = (
            [a?, if is_hermitian { b.conjugated() } else { b }],
            Output { kept, ..Output::new(alpha, beta, c, c) },
        );
        checked(Product {
            size: [n, n, k],
            count: 1,
            factors,
            output,
            allows_tf32: self.allows_tf32,
        })?
        .run(&self.queue)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Update {
    Syrk,
    Herk,
    Herkx,
}

fn checked(product: Product) -> Result<Product> {
    let Product { size: [m, n, k], count, factors, output, .. } = product;
    check_sizes(&[count])?;
    check_present(&[m, n, count], &[output.to])?;
    check_present(&[m, n, k, count, i64::from(!output.alpha.is(0.0))], &factors)?;
    Ok(product)
}

fn vector(length: i64, (element, address, increment): Operand) -> Result<Matrix> {
    ensure(increment != 0, "an increment is zero")?;
    Ok(Matrix::vector(element, address, if address == 0 { 1 } else { length }, increment))
}

fn check_algorithm(algorithm: i64) -> Result {
    ensure(matches!(algorithm, -1..=23 | 99..=115 | 999), "the algorithm is unknown")
}

blas! {
    ["Sgemm_v2" S, "Dgemm_v2" D, "Cgemm_v2" C, "Zgemm_v2" Z, "Hgemm" H, "Cgemm3m" C, "Zgemm3m" Z] "" (call, opa: u32, opb: u32,
        m: Int, n: Int, k: Int, alpha: Pointer, a: Pointer, lda: Int, b: Pointer, ldb: Int, beta: Pointer, c: Pointer, ldc: Int) {
        call.gemm([opa, opb], [m, n, k], Terms::of(E, [alpha, beta], [(a, lda), (b, ldb), (c, ldc)], Batch::One))
    }
    ["Sgemm" S, "Dgemm" D, "Cgemm" C, "Zgemm" Z, "Hgemm" H, "Cgemm3m" C] "Batched" (call, opa: u32, opb: u32, m: Int, n: Int, k: Int,
        alpha: Pointer, a: Pointer, lda: Int, b: Pointer, ldb: Int, beta: Pointer, c: Pointer, ldc: Int, count: Int) {
        call.gemm([opa, opb], [m, n, k], Terms::of(E, [alpha, beta], [(a, lda), (b, ldb), (c, ldc)], Batch::Listed(count)))
    }
    ["Sgemm" S, "Dgemm" D, "Cgemm" C, "Zgemm" Z, "Hgemm" H, "Cgemm3m" C] "StridedBatched" (call, opa: u32, opb: u32,
        m: Int, n: Int, k: Int, alpha: Pointer, a: Pointer, lda: Int, step_a: i64, b: Pointer, ldb: Int, step_b: i64,
        beta: Pointer, c: Pointer, ldc: Int, step_c: i64, count: Int) {
        let batch = Batch::Strided(count, [step_a, step_b, step_c]);
        call.gemm([opa, opb], [m, n, k], Terms::of(E, [alpha, beta], [(a, lda), (b, ldb), (c, ldc)], batch))
    }
    ["Sgemm" S, "Cgemm" C, "Cgemm3m" C] "Ex" (call, opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer,
        a: Pointer, of_a: u32, lda: Int, b: Pointer, of_b: u32, ldb: Int, beta: Pointer, c: Pointer, of_c: u32, ldc: Int) {
        let terms = Terms::typed(Computation::in_type(E), [alpha, beta], [(of_a, a, lda), (of_b, b, ldb), (of_c, c, ldc)], Batch::One)?;
        if terms.scalar_type() != E {
            return Err(crate::types::UNSUPPORTED_TYPES);
        }
        call.gemm([opa, opb], [m, n, k], terms)
    }
    ["Gemm" S] "Ex" (call, opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: Pointer, of_a: u32, lda: Int,
        b: Pointer, of_b: u32, ldb: Int, beta: Pointer, c: Pointer, of_c: u32, ldc: Int, computation: u32, algorithm: i32) {
        check_algorithm(algorithm)?;
        let operands = [(of_a, a, lda), (of_b, b, ldb), (of_c, c, ldc)];
        call.gemm([opa, opb], [m, n, k], Terms::typed(Computation::of(computation)?, [alpha, beta], operands, Batch::One)?)
    }
    ["Gemm" S] "BatchedEx" (call, opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer, a: Pointer, of_a: u32, lda: Int,
        b: Pointer, of_b: u32, ldb: Int, beta: Pointer, c: Pointer, of_c: u32, ldc: Int, count: Int, computation: u32, algorithm: i32) {
        check_algorithm(algorithm)?;
        let (operands, batch) = ([(of_a, a, lda), (of_b, b, ldb), (of_c, c, ldc)], Batch::Listed(count));
        call.gemm([opa, opb], [m, n, k], Terms::typed(Computation::of(computation)?, [alpha, beta], operands, batch)?)
    }
    ["Gemm" S] "StridedBatchedEx" (call, opa: u32, opb: u32, m: Int, n: Int, k: Int, alpha: Pointer,
        a: Pointer, of_a: u32, lda: Int, step_a: i64, b: Pointer, of_b: u32, ldb: Int, step_b: i64, beta: Pointer,
        c: Pointer, of_c: u32, ldc: Int, step_c: i64, count: Int, computation: u32, algorithm: i32) {
        check_algorithm(algorithm)?;
        let (operands, batch) = ([(of_a, a, lda), (of_b, b, ldb), (of_c, c, ldc)], Batch::Strided(count, [step_a, step_b, step_c]));
        call.gemm([opa, opb], [m, n, k], Terms::typed(Computation::of(computation)?, [alpha, beta], operands, batch)?)
    }
    ["S" S, "D" D] "gemmGroupedBatched" (call, opa: Pointer, opb: Pointer, m: Pointer, n: Pointer, k: Pointer, alpha: Pointer,
        a: Pointer, lda: Pointer, b: Pointer, ldb: Pointer, beta: Pointer, c: Pointer, ldc: Pointer, groups: Int, counts: Pointer) {
        let terms = Terms::of(E, [alpha, beta], [(a, 0), (b, 0), (c, 0)], Batch::One);
        call.grouped::<Int>(groups, [opa, opb, m, n, k, lda, ldb, ldc, counts], terms)
    }
    ["Gemm" S] "GroupedBatchedEx" (call, opa: Pointer, opb: Pointer, m: Pointer, n: Pointer, k: Pointer, alpha: Pointer,
        a: Pointer, of_a: u32, lda: Pointer, b: Pointer, of_b: u32, ldb: Pointer, beta: Pointer, c: Pointer, of_c: u32, ldc: Pointer,
        groups: Int, counts: Pointer, computation: u32) {
        let terms = Terms::typed(Computation::of(computation)?, [alpha, beta], [(of_a, a, 0), (of_b, b, 0), (of_c, c, 0)], Batch::One)?;
        call.grouped::<Int>(groups, [opa, opb, m, n, k, lda, ldb, ldc, counts], terms)
    }

    all "gemv_v2" (call, op: u32, m: Int, n: Int, alpha: Pointer, a: Pointer, lda: Int, x: Pointer, incx: Int,
        beta: Pointer, y: Pointer, incy: Int) {
        call.gemv(op, [m, n], Terms::of(E, [alpha, beta], [(a, lda), (x, incx), (y, incy)], Batch::One))
    }
    ["S" S, "D" D, "C" C, "Z" Z, "HSH" H, "TST" T] "gemvBatched" (call, op: u32, m: Int, n: Int, alpha: Pointer, a: Pointer, lda: Int,
        x: Pointer, incx: Int, beta: Pointer, y: Pointer, incy: Int, count: Int) {
        let terms = Terms::of(E, [alpha, beta], [(a, lda), (x, incx), (y, incy)], Batch::Listed(count));
        call.gemv(op, [m, n], Terms { computation: Computation::in_type(E.widened()), ..terms })
    }
    ["HSS" H, "TSS" T] "gemvBatched" (call, op: u32, m: Int, n: Int, alpha: Pointer, a: Pointer, lda: Int,
        x: Pointer, incx: Int, beta: Pointer, y: Pointer, incy: Int, count: Int) {
        call.gemv(op, [m, n], Terms::of(E, [alpha, beta], [(a, lda), (x, incx), (y, incy)], Batch::Listed(count)).into_floats())
    }
    ["S" S, "D" D, "C" C, "Z" Z, "HSH" H, "TST" T] "gemvStridedBatched" (call, op: u32, m: Int, n: Int, alpha: Pointer,
        a: Pointer, lda: Int, step_a: i64, x: Pointer, incx: Int, step_x: i64, beta: Pointer, y: Pointer, incy: Int, step_y: i64, count: Int) {
        let terms = Terms::of(E, [alpha, beta], [(a, lda), (x, incx), (y, incy)], Batch::Strided(count, [step_a, step_x, step_y]));
        call.gemv(op, [m, n], Terms { computation: Computation::in_type(E.widened()), ..terms })
    }
    ["HSS" H, "TSS" T] "gemvStridedBatched" (call, op: u32, m: Int, n: Int, alpha: Pointer,
        a: Pointer, lda: Int, step_a: i64, x: Pointer, incx: Int, step_x: i64, beta: Pointer, y: Pointer, incy: Int, step_y: i64, count: Int) {
        let batch = Batch::Strided(count, [step_a, step_x, step_y]);
        call.gemv(op, [m, n], Terms::of(E, [alpha, beta], [(a, lda), (x, incx), (y, incy)], batch).into_floats())
    }

    ["Sger" S, "Dger" D, "Cgeru" C, "Zgeru" Z] "_v2" (call, m: Int, n: Int, alpha: Pointer, x: Pointer, incx: Int,
        y: Pointer, incy: Int, a: Pointer, lda: Int) {
        call.ger([m, n], alpha, [(E, x, incx), (E, y, incy), (E, a, lda)], false)
    }
    ["C" C, "Z" Z] "gerc_v2" (call, m: Int, n: Int, alpha: Pointer, x: Pointer, incx: Int, y: Pointer, incy: Int, a: Pointer, lda: Int) {
        call.ger([m, n], alpha, [(E, x, incx), (E, y, incy), (E, a, lda)], true)
    }

    all "syrk_v2" (call, fill: u32, op: u32, n: Int, k: Int, alpha: Pointer, a: Pointer, lda: Int, beta: Pointer, c: Pointer, ldc: Int) {
        call.rank_update(Update::Syrk, [fill, op], [n, k], [alpha, beta], [(E, a, lda), (E, a, lda), (E, c, ldc)])
    }
    all "syrkx" (call, fill: u32, op: u32, n: Int, k: Int, alpha: Pointer, a: Pointer, lda: Int, b: Pointer, ldb: Int,
        beta: Pointer, c: Pointer, ldc: Int) {
        call.rank_update(Update::Syrk, [fill, op], [n, k], [alpha, beta], [(E, a, lda), (E, b, ldb), (E, c, ldc)])
    }
    ["C" C, "Z" Z] "herk_v2" (call, fill: u32, op: u32, n: Int, k: Int, alpha: Pointer, a: Pointer, lda: Int,
        beta: Pointer, c: Pointer, ldc: Int) {
        call.rank_update(Update::Herk, [fill, op], [n, k], [alpha, beta], [(E, a, lda), (E, a, lda), (E, c, ldc)])
    }
    ["C" C, "Z" Z] "herkx" (call, fill: u32, op: u32, n: Int, k: Int, alpha: Pointer, a: Pointer, lda: Int, b: Pointer, ldb: Int,
        beta: Pointer, c: Pointer, ldc: Int) {
        call.rank_update(Update::Herkx, [fill, op], [n, k], [alpha, beta], [(E, a, lda), (E, b, ldb), (E, c, ldc)])
    }
}
