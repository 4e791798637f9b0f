//! `cudaDataType` and `cublasComputeType_t`.

use half::{bf16, f16};
use ptxe_maths::{Element, Real, Scalar};

use crate::entry::{Error, Pointer, Result, read};

// BLAS's letters. T is bf16, as in `cublasTSTgemvBatched`.
pub const S: Element = Real::F32.alone();
pub const D: Element = Real::F64.alone();
pub const C: Element = Real::F32.complex();
pub const Z: Element = Real::F64.complex();
pub const H: Element = Real::F16.alone();
pub const T: Element = Real::Bf16.alone();
pub const INT: Element = Real::S32.alone();
pub const BYTE: Element = Real::S8.alone();

pub const UNSUPPORTED_TYPES: Error =
    Error::Unsupported("this combination of types is not supported");

pub fn element(data_type: u32) -> Result<Element> {
    Ok(match data_type {
        0..8 => {
            let real = [Real::F32, Real::F64, Real::F16, Real::S8][data_type as usize % 4];
            Element { real, is_complex: data_type >= 4 }
        }
        10 => INT,
        14 => T,
        15 => Real::Bf16.complex(),
        _ => return Err(Error::Unsupported("this data type is not supported")),
    })
}

/// Element `index` of an array of the host's.
pub fn read_scalar(element: Element, array: Pointer, index: i64) -> Result<Scalar> {
    let part = |at: i64| match element.real {
        Real::F16 => read::<f16>(array, at).map(f64::from),
        Real::Bf16 => read::<bf16>(array, at).map(f64::from),
        Real::F64 => read(array, at),
        Real::S32 => read::<i32>(array, at).map(f64::from),
        _ => read::<f32>(array, at).map(f64::from),
    };
    let parts = if element.is_complex {
        [part(2 * index)?, part(2 * index + 1)?]
    } else {
        [part(index)?, 0.0]
    };
    Ok(Scalar::Value(element, parts))
}

#[derive(Clone, Copy)]
pub struct Computation {
    pub real: Real,
    /// Whether factors of f32 may be rounded, if the type itself says so.
    pub allows_tf32: Option<bool>,
}

impl Computation {
    pub fn of(compute_type: u32) -> Result<Self> {
        let (real, allows_tf32) = match compute_type {
            64 | 65 => (Real::F16, None),
            68 => (Real::F32, None),
            69 | 78 => (Real::F32, Some(false)),
            74 | 75 | 77 => (Real::F32, Some(true)),
            70 | 71 | 79 => (Real::F64, None),
            72 | 73 => (Real::S32, None),
            // Before CUDA 11 this was a data type, and programs still pass one.
            0..64 => (element(compute_type)?.real, None),
            _ => return Err(Error::Invalid("the compute type is unknown")),
        };
        Ok(Self { real, allows_tf32 })
    }

    pub fn in_type(element: Element) -> Self {
        Self { real: element.real, allows_tf32: None }
    }

    /// Refuses what the manual's tables lack.
    pub fn check(self, [a, b, result]: [Element; 3]) -> Result {
        let fits = match (self.real, a.real, result.real) {
            (Real::F16, Real::F16, Real::F16) | (Real::F64, Real::F64, Real::F64) => true,
            (Real::F32, Real::F16 | Real::Bf16 | Real::S8 | Real::F32, Real::F32) => true,
            (Real::F32, Real::F16 | Real::Bf16, real) => real == a.real,
            (Real::S32, Real::S8, Real::S32) => !a.is_complex,
            _ => false,
        };
        if fits && a == b && a.is_complex == result.is_complex {
            Ok(())
        } else {
            Err(UNSUPPORTED_TYPES)
        }
    }
}
