//! cuBLAS. Its functions check their arguments, in the manual's terms, and describe the work to `ptxe_maths`.

/// Exports a function under each of its names, with sizes of 32 bits and of 64. The body has the type's `E`, and
/// gets every `Int` as an `i64`. In place of a list of prefixes, `all` stands for S, D, C and Z.
macro_rules! blas {
    () => {};
    (all $($rest:tt)*) => { blas! { ["S" S, "D" D, "C" C, "Z" Z] $($rest)* } };
    ([$($prefix:literal $element:ident),*] $name:literal $parameters:tt $body:block $($rest:tt)*) => {
        $(
            blas!(@one concat!("cublas", $prefix, $name), $element i32 $parameters $body);
            blas!(@one concat!("cublas", $prefix, $name, "_64"), $element i64 $parameters $body);
        )*
        blas! { $($rest)* }
    };
    (@one $name:expr, $element:ident $int:ident ($call:ident $(, $parameter:ident: $type:ty)*) $body:block) => {
        #[allow(dead_code)]
        const _: () = {
            const E: ptxe_maths::Element = $crate::types::$element;
            type Int = $int;
            #[unsafe(export_name = $name)]
            extern "C" fn function(handle: u64 $(, $parameter: $type)*) -> i32 {
                $(let $parameter = $crate::cublas::Widen::widen($parameter);)*
                $crate::cublas::status($crate::entry::guard($name, || {
                    $crate::cublas::Call::with(handle, |$call| $body)
                }))
            }
        };
    };
}

mod handle;
mod matrices;
mod products;
mod transfers;
mod vectors;

use std::ffi::{CStr, c_char};

use cuda_abi::driver::*;
use handle::Call;
use ptxe_maths::{Element, Matrix};

use crate::entry::{Error, Pointer, Result, ensure};

pub const VERSIONS: [[i32; 3]; 2] = [[12, 9, 2], [13, 11, 0]];

trait Widen {
    type Wide;
    fn widen(self) -> Self::Wide;
}

macro_rules! widen {
    ($($from:ty => $to:ty),*) => {$(
        impl Widen for $from {
            type Wide = $to;
            fn widen(self) -> $to {
                <$to>::from(self)
            }
        }
    )*};
}

widen!(i32 => i64, i64 => i64, u32 => u32, u64 => u64);

pub fn status(outcome: Result) -> i32 {
    match outcome {
        Ok(()) => 0,
        Err(Error::Driver(CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_NO_DEVICE)) => 1,
        Err(Error::Driver(CUDA_ERROR_OUT_OF_MEMORY)) => 3,
        Err(Error::Invalid(_) | Error::Driver(CUDA_ERROR_INVALID_VALUE)) => 7,
        Err(Error::Driver(CUDA_ERROR_UNKNOWN)) => 14,
        Err(Error::Driver(_)) => 13,
        Err(Error::Unsupported(_)) => 15,
    }
}

/// Its name and its meaning.
pub fn describe(status: i32) -> [*const c_char; 2] {
    let texts = match status {
        0 => [c"CUBLAS_STATUS_SUCCESS", c"the call succeeded"],
        1 => [c"CUBLAS_STATUS_NOT_INITIALIZED", c"there is no device, or the handle is not one"],
        3 => [c"CUBLAS_STATUS_ALLOC_FAILED", c"there is not enough memory"],
        7 => [c"CUBLAS_STATUS_INVALID_VALUE", c"an argument is invalid"],
        8 => [c"CUBLAS_STATUS_ARCH_MISMATCH", c"the device lacks a feature"],
        11 => [c"CUBLAS_STATUS_MAPPING_ERROR", c"the device's memory could not be reached"],
        13 => [c"CUBLAS_STATUS_EXECUTION_FAILED", c"a kernel failed"],
        14 => [c"CUBLAS_STATUS_INTERNAL_ERROR", c"the library itself failed"],
        15 => [c"CUBLAS_STATUS_NOT_SUPPORTED", c"ptxe does not support this"],
        16 => [c"CUBLAS_STATUS_LICENSE_ERROR", c"a licence is missing"],
        _ => [c"an unknown status of cuBLAS"; 2],
    };
    texts.map(CStr::as_ptr)
}

pub fn check_sizes(sizes: &[i64]) -> Result {
    ensure(sizes.iter().all(|&size| size >= 0), "a size is negative")
}

/// `cublasOperation_t`, applied.
pub fn operate(operation: u32, matrix: Matrix) -> Result<Matrix> {
    match operation {
        0 => Ok(matrix),
        1 => Ok(matrix.transposed()),
        2 => Ok(matrix.transposed().conjugated()),
        _ => Err(Error::Invalid("an operation is not N, T or C")),
    }
}

/// A matrix by columns, which has this size after the operation.
fn operand(
    element: Element,
    address: Pointer,
    leading: i64,
    operation: u32,
    size: [i64; 2],
) -> Result<Matrix> {
    check_sizes(&size)?;
    let matrix = operate(operation, Matrix::new(element, address, [1, leading]))?;
    let rows = size[usize::from(operation != 0)];
    ensure(leading >= rows.max(1), "a leading dimension is less than the matrix's rows")?;
    Ok(matrix)
}

fn matrix(element: Element, address: Pointer, leading: i64, size: [i64; 2]) -> Result<Matrix> {
    operand(element, address, leading, 0, size)
}

/// Refuses null where something of this size will be read or written.
pub fn check_present(size: &[i64], matrices: &[Matrix]) -> Result {
    ensure(
        size.contains(&0) || matrices.iter().all(|it| it.address != 0),
        "a matrix or a vector is null",
    )
}

/// For the enums with two members: fill modes, sides and diagonals.
fn is_second(value: u32) -> Result<bool> {
    ensure(value < 2, "a fill mode, a side or a kind of diagonal is unknown").map(|()| value == 1)
}
