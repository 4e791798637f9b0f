//! Handles, their modes, and the library's description of itself.

use std::ffi::c_char;

use ptxe_maths::{Element, Matrix, Queue, Scalar};

use super::{VERSIONS, describe, status};
use crate::entry::{self, Pointer, Result, bytes_at, ensure, export, not_null, write};
use crate::handles::Handles;
use crate::types::read_scalar;

const TF32_MATH: u32 = 3;
const TENSOR_OP_MATH: u32 = 1;

static HANDLES: Handles<Modes> = Handles::new();

#[derive(Default)]
struct Modes {
    stream: Pointer,
    workspace: [u64; 2],
    pointers: u32,
    math: u32,
    // These change nothing: no kernel has atomics or emulates a type.
    atomics: u32,
    cores: u32,
    emulation: u32,
}

/// One call on a handle.
pub struct Call {
    pub queue: Queue,
    /// Whether scalars and results are in the device's memory.
    pub has_device_pointers: bool,
    pub allows_tf32: bool,
}

impl Call {
    /// Threads that share a handle take turns, as they would share its workspace.
    pub fn with(handle: u64, work: impl FnOnce(&Self) -> Result) -> Result {
        HANDLES.with(handle, |modes| {
            work(&Self {
                queue: Queue::new(modes.stream)?
                    .with_workspace(modes.workspace[0], modes.workspace[1]),
                has_device_pointers: modes.pointers == 1,
                allows_tf32: matches!(modes.math & 3, TF32_MATH | TENSOR_OP_MATH),
            })
        })
    }

    pub fn scalar(&self, element: Element, address: Pointer) -> Result<Scalar> {
        match self.has_device_pointers {
            true => Ok(Scalar::InMemory(Matrix::new(element, not_null(address)?, [0, 0]))),
            false => read_scalar(element, address, 0),
        }
    }

    /// Gives `work` vectors that it may read and write, from their types, places and lengths. Those of the host's are
    /// lent to the device.
    pub fn with_results<const N: usize>(
        &self,
        results: [(Element, Pointer, i64); N],
        work: impl FnOnce([Matrix; N]) -> Result,
    ) -> Result {
        /// Five doubles are the most.
        const ROOM: usize = 48;
        results.iter().try_for_each(|it| not_null(it.1).map(drop))?;
        if self.has_device_pointers {
            return work(
                results.map(|(element, address, _)| Matrix::new(element, address, [1, 0])),
            );
        }
        let place =
            |at: usize| bytes_at(results[at].1, (results[at].0.bytes() * results[at].2) as usize);
        let mut lent = [[0; ROOM]; N];
        for (at, lent) in lent.iter_mut().enumerate() {
            place(at).map(|bytes| lent[..bytes.len()].copy_from_slice(bytes))?;
        }
        let before = lent;
        self.queue.lend(lent.as_flattened_mut(), |first| {
            work(std::array::from_fn(|at| {
                Matrix::new(results[at].0, first + (at * ROOM) as u64, [1, 0])
            }))
        })?;
        // What was only read may be constant.
        for at in (0..N).filter(|&at| lent[at] != before[at]) {
            place(at).map(|bytes| bytes.copy_from_slice(&lent[at][..bytes.len()]))?;
        }
        Ok(())
    }
}

macro_rules! modes {
    ($($field:ident $get:ident $set:ident $valid:pat,)*) => {$(
        export! { status;
            fn $get(handle: u64, mode: Pointer) {
                HANDLES.with(handle, |it| write(mode, it.$field))
            }
            fn $set(handle: u64, mode: u32) {
                HANDLES.with(handle, |it| ensure(matches!(mode, $valid), "the value is out of range").map(|()| it.$field = mode))
            }
        }
    )*};
}

modes! {
    pointers cublasGetPointerMode_v2 cublasSetPointerMode_v2 0..2,
    math cublasGetMathMode cublasSetMathMode 0..=4 | 8 | 12 | 16..=20 | 24 | 28,
    atomics cublasGetAtomicsMode cublasSetAtomicsMode 0..2,
    cores cublasGetSmCountTarget cublasSetSmCountTarget 0..0x8000_0000,
    emulation cublasGetEmulationStrategy cublasSetEmulationStrategy 0..3,
}

export! { status;
    fn cublasCreate_v2(handle: Pointer) {
        not_null(handle)?;
        Queue::new(0)?;
        write(handle, HANDLES.add(Modes::default()))
    }
    fn cublasDestroy_v2(handle: u64) {
        HANDLES.remove(handle)
    }
    fn cublasSetStream_v2(handle: u64, stream: Pointer) {
        // As the manual has it, this also drops the workspace.
        HANDLES.with(handle, |it| {
            (it.stream, it.workspace) = (stream, [0; 2]);
            Ok(())
        })
    }
    fn cublasGetStream_v2(handle: u64, stream: Pointer) {
        HANDLES.with(handle, |it| write(stream, it.stream))
    }
    fn cublasSetWorkspace_v2(handle: u64, address: Pointer, bytes: u64) {
        let aligned = ensure(address.is_multiple_of(256), "the workspace is not aligned to 256 bytes");
        HANDLES.with(handle, |it| aligned.map(|()| it.workspace = [address, bytes]))
    }
    fn cublasGetVersion_v2(_handle: u64, version: Pointer) {
        let [major, minor, patch] = entry::version(VERSIONS);
        write(version, major * 10_000 + minor * 100 + patch)
    }
    fn cublasGetProperty(part: u32, value: Pointer) {
        entry::write_version_part(entry::version(VERSIONS), part, value)
    }
}

#[unsafe(no_mangle)]
extern "C" fn cublasGetCudartVersion() -> usize {
    entry::runtime_version()
}

#[unsafe(no_mangle)]
extern "C" fn cublasGetStatusName(status: i32) -> *const c_char {
    describe(status)[0]
}

#[unsafe(no_mangle)]
extern "C" fn cublasGetStatusString(status: i32) -> *const c_char {
    describe(status)[1]
}
