//! cuBLASLt. There is one algorithm, which chooses its kernel when it runs.

mod descriptors;
mod matmul;

use std::ffi::c_char;

use descriptors::{ALGORITHM, PREFERENCE, TRANSFORM, give};
use matmul::{Matmul, Operand, check_types, scalar};
use ptxe_maths::{Queue, elementwise};

use crate::cublas::{VERSIONS, check_present, describe, status};
use crate::entry::{self, Error, Pointer, Result, ensure, export, write};
use crate::handles::UNKNOWN;
use crate::types::{Computation, UNSUPPORTED_TYPES, element};

/// A handle has no state, as one of cuBLAS's may stand for it.
const HANDLE: u64 = 1;

/// What follows the algorithm in `cublasLtMatmulHeuristicResult_t`.
#[repr(C)]
#[derive(Default)]
struct Assessment {
    workspace_bytes: usize,
    status: i32,
    waves: f32,
    reserved: [i32; 4],
}

fn check_handle(handle: u64) -> Result {
    if handle == 0 { Err(UNKNOWN) } else { Ok(()) }
}

fn write_assessment(result: Pointer, workspace_bytes: usize) -> Result {
    write(
        entry::not_null(result)? + 64,
        Assessment { workspace_bytes, waves: 1.0, ..Assessment::default() },
    )
}

fn suggest(
    handle: u64,
    descriptor: Pointer,
    layouts: [Pointer; 4],
    preference: Pointer,
    wanted: i32,
    [results, count]: [Pointer; 2],
) -> Result {
    check_handle(handle)?;
    write(count, 0_i32)?;
    ensure(wanted > 0, "no algorithm is asked for")?;
    Matmul::new(descriptor, layouts, [0; 4])?;
    // It runs with none, but copies factors to what it is given.
    let allowed = PREFERENCE.at(preference)?.get(1) as usize;
    write_assessment(results, allowed.min(32 << 20))?;
    ALGORITHM.initialise(results, 64, &[])?;
    write(count, 1_i32)
}

fn assess(
    handle: u64,
    descriptor: Pointer,
    layouts: [Pointer; 4],
    algorithm: Pointer,
    result: Pointer,
) -> Result {
    check_handle(handle)?;
    ALGORITHM.at(algorithm)?;
    Matmul::new(descriptor, layouts, [0; 4])?;
    write_assessment(result, 0)
}

fn check_data_types(handle: u64, computation: u32, scale: u32, data_types: [u32; 4]) -> Result {
    check_handle(handle)?;
    let [a, b, c, d] = data_types.map(element);
    check_types(Computation::of(computation)?, element(scale)?, [a?, b?, c?, d?])
}

export! { status;
    fn cublasLtCreate(handle: Pointer) {
        write(handle, HANDLE)
    }
    fn cublasLtDestroy(handle: u64) {
        check_handle(handle)
    }
    fn cublasLtGetProperty(part: u32, value: Pointer) {
        entry::write_version_part(entry::version(VERSIONS), part, value)
    }

    fn cublasLtMatmul(handle: u64, descriptor: Pointer, alpha: Pointer, a: Pointer, of_a: Pointer, b: Pointer, of_b: Pointer,
        beta: Pointer, c: Pointer, of_c: Pointer, d: Pointer, of_d: Pointer, _algorithm: Pointer, workspace: Pointer,
        workspace_bytes: u64, stream: Pointer) {
        check_handle(handle)?;
        ensure(workspace != 0 || workspace_bytes == 0, "the workspace is null, but has a size")?;
        let matmul = Matmul::new(descriptor, [of_a, of_b, if c == 0 && of_c == 0 { of_d } else { of_c }, of_d], [a, b, c, d])?;
        matmul.run(&Queue::new(stream)?.with_workspace(workspace, workspace_bytes), [alpha, beta])
    }
    fn cublasLtMatrixTransform(handle: u64, descriptor: Pointer, alpha: Pointer, a: Pointer, of_a: Pointer,
        beta: Pointer, b: Pointer, of_b: Pointer, c: Pointer, of_c: Pointer, stream: Pointer) {
        check_handle(handle)?;
        let (descriptor, to) = (TRANSFORM.at(descriptor)?, Operand::new(of_c, c, 0)?);
        let (scale, on_device) = (element(descriptor.get(0) as u32)?, (descriptor.get(1) == 1).then_some(([0, 0], 0)));
        ensure(matches!(descriptor.get(1), 0 | 1), "the pointer mode is unknown")?;
        let term = |factor: Pointer, address: Pointer, layout: Pointer, operation: u32| {
            if address == 0 && (factor == 0 || scalar(scale, factor, on_device)?.is(0.0)) {
                return Ok((ptxe_maths::Scalar::of(scale, 0.0), to.matrix));
            }
            let from = Operand::new(layout, address, descriptor.get(operation))?;
            ensure(from.size == to.size, "the matrices' sizes or counts disagree")?;
            check_present(&to.size, &[from.matrix])?;
            if [from.matrix, to.matrix].iter().any(|it| it.element.is_complex != scale.is_complex) {
                return Err(UNSUPPORTED_TYPES);
            }
            Ok((scalar(scale, factor, on_device)?, from.matrix))
        };
        let terms = [term(alpha, a, of_a, 2)?, term(beta, b, of_b, 3)?];
        check_present(&to.size, &[to.matrix])?;
        elementwise::combine(&Queue::new(stream)?, to.size, terms, to.matrix)
    }

    fn cublasLtMatmulAlgoGetHeuristic(handle: u64, descriptor: Pointer, a: Pointer, b: Pointer, c: Pointer, d: Pointer,
        preference: Pointer, wanted: i32, results: Pointer, count: Pointer) {
        suggest(handle, descriptor, [a, b, c, d], preference, wanted, [results, count])
    }
    fn cublasLtMatmulAlgoGetHeuristicForStream(handle: u64, descriptor: Pointer, a: Pointer, b: Pointer, c: Pointer, d: Pointer,
        preference: Pointer, wanted: i32, results: Pointer, count: Pointer, _stream: Pointer) {
        suggest(handle, descriptor, [a, b, c, d], preference, wanted, [results, count])
    }
    fn cublasLtMatmulAlgoCheck(handle: u64, descriptor: Pointer, a: Pointer, b: Pointer, c: Pointer, d: Pointer,
        algorithm: Pointer, result: Pointer) {
        assess(handle, descriptor, [a, b, c, d], algorithm, result)
    }
    fn cublasLtMatmulAlgoCheckForStream(handle: u64, descriptor: Pointer, a: Pointer, b: Pointer, c: Pointer, d: Pointer,
        algorithm: Pointer, result: Pointer, _stream: Pointer) {
        assess(handle, descriptor, [a, b, c, d], algorithm, result)
    }
    fn cublasLtMatmulAlgoGetIds(handle: u64, computation: u32, scale: u32, a: u32, b: u32, c: u32, d: u32,
        wanted: i32, ids: Pointer, count: Pointer) {
        ensure(wanted > 0, "no algorithm is asked for")?;
        check_handle(handle)?;
        write(ids, 0_i32)?;
        write(count, i32::from(check_data_types(handle, computation, scale, [a, b, c, d]).is_ok()))
    }
    fn cublasLtMatmulAlgoInit(handle: u64, computation: u32, scale: u32, a: u32, b: u32, c: u32, d: u32, id: i32, algorithm: Pointer) {
        check_data_types(handle, computation, scale, [a, b, c, d])?;
        ensure(id == 0, "the algorithm is unknown")?;
        ALGORITHM.initialise(algorithm, 64, &[])
    }
    fn cublasLtMatmulAlgoCapGetAttribute(algorithm: Pointer, number: u32, to: Pointer, room: usize, written: Pointer) {
        ALGORITHM.at(algorithm)?;
        let (value, size): (u64, _) = match number {
            // Batches, a result apart from C, any alignment, and lists of matrices.
            3 | 4 | 16..=19 | 21 => (1, 4),
            // Every pointer mode and every epilogue.
            11 => (31, 4),
            12 => (1023, 4),
            // The lists of tiles and of stages.
            6 | 13 => (0, 0),
            // Multiply-adds.
            15 => (1, 8),
            0..=2 | 5 | 7 | 10 | 14 | 20 | 22 | 23 => (0, 4),
            _ => return Err(Error::Invalid("the attribute is unknown")),
        };
        give(&value.to_le_bytes()[..size], to, if size == 0 { 0 } else { room }, written)
    }
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetVersion() -> usize {
    let [major, minor, patch] = entry::version(VERSIONS);
    (major * 10_000 + minor * 100 + patch) as usize
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetCudartVersion() -> usize {
    entry::runtime_version()
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetStatusName(status: i32) -> *const c_char {
    describe(status)[0]
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetStatusString(status: i32) -> *const c_char {
    describe(status)[1]
}
