//! What descriptors say about a product.

use ptxe_maths::elementwise::{self, Masking};
use ptxe_maths::gemm::{Activation, Output, Product};
use ptxe_maths::{Element, Matrix, Queue, Real, Scalar};

use super::descriptors::{Descriptor, LAYOUT, MATMUL};
use crate::cublas::{check_present, check_sizes, operate};
use crate::entry::{Error, Pointer, Result, ensure, not_null};
use crate::types::{BYTE, Computation, INT, S, UNSUPPORTED_TYPES, element, read_scalar};

// The attributes of a product.
const COMPUTE_TYPE: u32 = 0;
const SCALE_TYPE: u32 = 1;
const POINTER_MODE: u32 = 2;
const TRANSA: u32 = 3;
const TRANSB: u32 = 4;
const TRANSC: u32 = 5;
const FILL_MODE: u32 = 6;
const EPILOGUE: u32 = 7;
const BIAS_POINTER: u32 = 8;
const BIAS_BATCH_STRIDE: u32 = 10;
const AUX_POINTER: u32 = 11;
const AUX_LD: u32 = 12;
const AUX_BATCH_STRIDE: u32 = 13;
const ALPHA_VECTOR_BATCH_STRIDE: u32 = 14;
const AUX_DATA_TYPE: u32 = 22;
const BIAS_DATA_TYPE: u32 = 26;
const ALPHA_BATCH_STRIDE: u32 = 39;
const BETA_BATCH_STRIDE: u32 = 40;
/// The scales and maxima of 8-bit floats, and the counters for overlapping with other kernels.
const UNSUPPORTED_POINTERS: [u32; 10] = [17, 18, 19, 20, 21, 23, 24, 29, 30, 36];

// The bits of an epilogue.
const RELU: i64 = 2;
const BIAS: i64 = 4;
const DRELU: i64 = 8;
const BGRAD: i64 = 16;
const GELU: i64 = 32;
const DGELU: i64 = 64;
const AUX: i64 = 128;
const BGRADA: i64 = 256;
const BGRADB: i64 = 512;
const EPILOGUES: [i64; 16] = [1, 2, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208, 256, 512];

/// A layout's matrices, after an operation.
pub struct Operand {
    pub matrix: Matrix,
    /// Rows, columns and matrices.
    pub size: [i64; 3],
}

impl Operand {
    pub fn new(layout: Pointer, address: Pointer, operation: i64) -> Result<Self> {
        let layout = LAYOUT.at(layout)?;
        let [data_type, order, rows, columns, leading, count, step, plane, mode] =
            std::array::from_fn(|it| layout.get(it as u32));
        check_sizes(&[rows, columns, count, leading])?;
        if !matches!(order, 0 | 1) || plane != 0 || !matches!(mode, 0 | 1) {
            return Err(Error::Unsupported(
                "tiled orders, planar complex numbers and groups are not supported",
            ));
        }
        let (steps, line, lines) =
            if order == 0 { ([1, leading], rows, columns) } else { ([leading, 1], columns, rows) };
        ensure(leading >= line || lines <= 1, "a leading dimension is less than the matrix needs")?;
        let matrix = Matrix::new(element(data_type as u32)?, address, steps);
        let matrix = operate(
            operation as u32,
            if mode == 0 { matrix.strided(step) } else { matrix.listed(address) },
        )?;
        Ok(Self {
            matrix,
            size: if operation == 0 { [rows, columns, count] } else { [columns, rows, count] },
        })
    }
}

pub fn scalar(
    element: Element,
    address: Pointer,
    on_device: Option<([i64; 2], i64)>,
) -> Result<Scalar> {
    match on_device {
        Some((steps, step)) => {
            Ok(Scalar::InMemory(Matrix::new(element, not_null(address)?, steps).strided(step)))
        }
        None => read_scalar(element, address, 0),
    }
}

/// A product whose descriptors agree.
pub struct Matmul {
    descriptor: Descriptor,
    computation: Computation,
    scale: Element,
    size: [i64; 3],
    count: i64,
    /// A, B, C and D.
    matrices: [Matrix; 4],
}

impl Matmul {
    pub fn new(
        descriptor: Pointer,
        layouts: [Pointer; 4],
        addresses: [Pointer; 4],
    ) -> Result<Self> {
        let descriptor = MATMUL.at(descriptor)?;
        let get = |attribute| descriptor.get(attribute);
        let operations = [get(TRANSA), get(TRANSB), get(TRANSC), 0];
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|at| Operand::new(layouts[at], addresses[at], operations[at]));
        let (a, b, c, d) = (a?, b?, c?, d?);
        let ([m, n, count], k) = (d.size, a.size[1]);
        let is_sized = |it: &Operand, size: [i64; 2]| it.size[..2] == size && it.size[2] == count;
        ensure(
            is_sized(&a, [m, k]) && is_sized(&b, [k, n]) && is_sized(&c, [m, n]),
            "the matrices' sizes or counts disagree",
        )?;
        ensure(
            EPILOGUES.contains(&get(EPILOGUE)) && (0..5).contains(&get(POINTER_MODE)),
            "the epilogue or the pointer mode is unknown",
        )?;
        if get(FILL_MODE) != 2 || UNSUPPORTED_POINTERS.iter().any(|&it| get(it) != 0) {
            return Err(Error::Unsupported(
                "fill modes, scales, maxima and counters are not supported",
            ));
        }
        let (computation, scale) =
            (Computation::of(get(COMPUTE_TYPE) as u32)?, element(get(SCALE_TYPE) as u32)?);
        let matrices = [a, b, c, d].map(|it| it.matrix);
        check_types(computation, scale, matrices.map(|it| it.element))?;
        if get(EPILOGUE) != 1 && (scale.is_complex || scale == INT) {
            return Err(Error::Unsupported("an epilogue needs real floats"));
        }
        Ok(Self { descriptor, computation, scale, size: [m, n, k], count, matrices })
    }

    pub fn run(&self, queue: &Queue, [alpha, beta]: [Pointer; 2]) -> Result {
        let (get, [a, b, c, d], [m, n, k], count) =
            (|it| self.descriptor.get(it), self.matrices, self.size, self.count);
        let (mode, epilogue) = (get(POINTER_MODE), get(EPILOGUE));
        let (has, rows) = (|bits: i64| epilogue & bits != 0, [i64::from(mode >= 2), 0]);
        let alpha_step =
            get(if mode >= 2 { ALPHA_VECTOR_BATCH_STRIDE } else { ALPHA_BATCH_STRIDE });
        let alpha = scalar(self.scale, alpha, (mode > 0).then_some((rows, alpha_step)))?;
        let beta = match mode {
            3 => Scalar::of(self.scale, 0.0),
            _ => scalar(
                self.scale,
                beta,
                matches!(mode, 1 | 2).then(|| (rows, get(BETA_BATCH_STRIDE))),
            )?,
        };
        check_present(
            &[m, n, count],
            &[d, if matches!(beta, Scalar::Value(..)) && !beta.is(0.0) { c } else { d }],
        )?;
        check_present(&[m, n, k, count, i64::from(!alpha.is(0.0))], &[a, b])?;
        let bias = has(BIAS | BGRAD | BGRADA | BGRADB).then(|| self.bias()).transpose()?;
        let auxiliary = has(AUX).then(|| self.auxiliary(has(RELU | DRELU))).transpose()?;

        let activations =
            [(RELU, Activation::Relu), (GELU, Activation::Gelu), (DGELU, Activation::GeluGradient)];
        let output = Output {
            bias: bias.filter(|_| has(BIAS)),
            activation: activations.iter().find(|it| has(it.0)).map_or(Activation::None, |it| it.1),
            inputs: auxiliary.filter(|_| has(GELU | DGELU)),
            ..Output::new(alpha, beta, c, d)
        };
        let allows_tf32 = self.computation.allows_tf32 == Some(true);
        Product { size: self.size, count, factors: [a, b], output, allows_tf32 }.run(queue)?;
        if let Some(mask) = auxiliary.filter(|_| has(RELU | DRELU)) {
            elementwise::mask(
                queue,
                [m, n, count],
                d,
                mask,
                if has(RELU) { Masking::Record } else { Masking::Apply },
            )?;
        }
        let summed = [(BGRAD, [m, n], d), (BGRADA, [m, k], a), (BGRADB, [n, k], b.transposed())];
        match summed.into_iter().find(|it| has(it.0)).zip(bias) {
            Some(((_, [rows, columns], from), bias)) => {
                elementwise::sum_rows(queue, [rows, columns, count], from, bias)
            }
            None => Ok(()),
        }
    }

    /// The type that an attribute names, or else that of the result.
    fn type_of(&self, attribute: u32) -> Result<Element> {
        let result = self.matrices[3].element;
        let own = match self.descriptor.get(attribute) {
            -1 if result == BYTE => S,
            -1 => result,
            data_type => element(data_type as u32)?,
        };
        if own.widened() == self.scale.widened() { Ok(own) } else { Err(UNSUPPORTED_TYPES) }
    }

    fn bias(&self) -> Result<Matrix> {
        let [address, step] = [BIAS_POINTER, BIAS_BATCH_STRIDE].map(|it| self.descriptor.get(it));
        Ok(Matrix::new(self.type_of(BIAS_DATA_TYPE)?, not_null(address as Pointer)?, [1, 0])
            .strided(step))
    }

    fn auxiliary(&self, is_mask: bool) -> Result<Matrix> {
        let [address, leading, step] =
            [AUX_POINTER, AUX_LD, AUX_BATCH_STRIDE].map(|it| self.descriptor.get(it));
        let (element, each) = if is_mask { (BYTE, 8) } else { (self.type_of(AUX_DATA_TYPE)?, 1) };
        ensure(
            leading >= self.size[0] && (leading | step) % each == 0,
            "the auxiliary matrix's leading dimension or stride does not fit",
        )?;
        Ok(Matrix::new(element, not_null(address as Pointer)?, [1, leading / each])
            .strided(step / each))
    }
}

/// Those of `cublasGemmEx`, and bytes that are scaled back to bytes.
pub fn check_types(computation: Computation, scale: Element, [a, b, c, d]: [Element; 4]) -> Result {
    if computation.real == Real::S32 && scale == S && [a, b, c, d] == [BYTE; 4] {
        return Ok(());
    }
    computation.check([a, b, d])?;
    if c == d && scale == (Element { real: computation.real, ..d }) {
        Ok(())
    } else {
        Err(UNSUPPORTED_TYPES)
    }
}
