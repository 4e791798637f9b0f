//! Copies between the host and the device. Addresses are unified, so both directions are one function.

use ptxe_maths::Queue;

use super::{check_sizes, status};
use crate::entry::{Pointer, Result, ensure, export, not_null};

/// Each side is an address and a leading dimension. With no stream, it waits.
fn transfer(
    [rows, columns, bytes]: [i64; 3],
    sides: [(Pointer, i64); 2],
    stream: Option<Pointer>,
) -> Result {
    check_sizes(&[rows, columns])?;
    let fit = sides.iter().all(|side| side.1 >= rows.max(1));
    ensure(
        bytes > 0 && fit,
        "an element's size, an increment or a leading dimension is too small",
    )?;
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    let queue = Queue::new(stream.unwrap_or(0))?;
    let [from, to] =
        sides.map(|(address, leading)| not_null(address).map(|it| [it, (leading * bytes) as u64]));
    // SAFETY: the function's contract says that the host's side is there.
    unsafe { queue.copy_lines(to?, from?, [(rows * bytes) as u64, columns as u64])? };
    stream.map_or_else(|| queue.wait(), |_| Ok(()))
}

macro_rules! transfers {
    ($($int:ty: $vector:ident $matrix:ident $($stream:ident)?;)*) => {$(
        export! { status;
            fn $vector(n: $int, bytes: $int, x: Pointer, incx: $int, y: Pointer, incy: $int $(, $stream: Pointer)?) {
                let [n, bytes, incx, incy] = [n, bytes, incx, incy].map(i64::from);
                transfer([1, n, bytes], [(x, incx), (y, incy)], None$(.or(Some($stream)))?)
            }
            fn $matrix(m: $int, n: $int, bytes: $int, a: Pointer, lda: $int, b: Pointer, ldb: $int $(, $stream: Pointer)?) {
                let [m, n, bytes, lda, ldb] = [m, n, bytes, lda, ldb].map(i64::from);
                transfer([m, n, bytes], [(a, lda), (b, ldb)], None$(.or(Some($stream)))?)
            }
        }
    )*};
}

transfers! {
    i32: cublasSetVector cublasSetMatrix;
    i32: cublasGetVector cublasGetMatrix;
    i64: cublasSetVector_64 cublasSetMatrix_64;
    i64: cublasGetVector_64 cublasGetMatrix_64;
    i32: cublasSetVectorAsync cublasSetMatrixAsync stream;
    i32: cublasGetVectorAsync cublasGetMatrixAsync stream;
    i64: cublasSetVectorAsync_64 cublasSetMatrixAsync_64 stream;
    i64: cublasGetVectorAsync_64 cublasGetMatrixAsync_64 stream;
}
