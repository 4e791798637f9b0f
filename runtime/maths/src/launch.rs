//! Launches a kernel that a function writes.
//!
//! An argument has words, which the kernel gets at each launch, and fixed parts, which shape its text. The
//! function sees nothing else, so a kernel's name, its block and those fixed parts are its whole identity.

use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::hash::{Hash, Hasher};
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use crate::driver::*;
use crate::ptx::{self, Reg, Type};
use crate::{Queue, Result, pieces};

/// In y and z.
const MOST_BLOCKS: usize = 65535;

/// Kernels of libraries, which belong to no context.
static KERNELS: Mutex<BTreeMap<Vec<u8>, usize>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: [i64; 3],
    pub threads: [i64; 2],
}

impl Grid {
    /// At least so many threads along x and y, and so many blocks along z.
    pub fn covering([x, y, z]: [i64; 3], threads: [i64; 2]) -> Self {
        Self { blocks: [pieces(x, threads[0]), pieces(y, threads[1]), z], threads }
    }

    /// A thread for each element of a batch of matrices.
    pub fn of_elements(size: [i64; 3]) -> Self {
        Self::covering(size, if size[1] == 1 { [256, 1] } else { [32, 8] })
    }
}

#[derive(Default)]
pub struct Call {
    words: Vec<u64>,
    types: Vec<Type>,
    identity: Vec<u8>,
}

impl Call {
    pub fn word(&mut self, ty: Type, bits: u64) -> Reg {
        self.fix(ty);
        self.words.push(bits);
        self.types.push(ty);
        Reg::parameter(self.words.len() - 1, ty)
    }

    pub fn fix<T: Hash>(&mut self, value: T) -> T {
        value.hash(self);
        value
    }
}

/// It keeps every byte, so no two identities collide.
impl Hasher for Call {
    fn write(&mut self, bytes: &[u8]) {
        self.identity.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.identity.len() as u64
    }
}

pub trait Argument {
    /// What the writer of the kernel gets.
    type Formal;
    fn bind(self, call: &mut Call) -> Self::Formal;
}

/// A value that has a kernel of its own.
pub struct Fixed<T>(pub T);

impl<T: Hash> Argument for Fixed<T> {
    type Formal = T;
    fn bind(self, call: &mut Call) -> T {
        call.fix(self.0)
    }
}

impl Argument for i64 {
    type Formal = Reg;
    fn bind(self, call: &mut Call) -> Reg {
        call.word(Type::S64, self as u64)
    }
}

/// An address.
impl Argument for u64 {
    type Formal = Reg;
    fn bind(self, call: &mut Call) -> Reg {
        call.word(Type::S64, self)
    }
}

impl Argument for u32 {
    type Formal = Reg;
    fn bind(self, call: &mut Call) -> Reg {
        call.word(Type::U32, self.into())
    }
}

impl<T: Argument> Argument for Option<T> {
    type Formal = Option<T::Formal>;
    fn bind(self, call: &mut Call) -> Self::Formal {
        call.fix(self.is_some());
        self.map(|it| it.bind(call))
    }
}

impl<T: Argument, const N: usize> Argument for [T; N] {
    type Formal = [T::Formal; N];
    fn bind(self, call: &mut Call) -> Self::Formal {
        self.map(|it| it.bind(call))
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Argument),*> Argument for ($($part,)*) {
            type Formal = ($($part::Formal,)*);
            fn bind(self, call: &mut Call) -> Self::Formal {
                ($(self.$index.bind(call),)*)
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));

impl Queue {
    pub(crate) fn launch<A: Argument>(
        &self,
        name: &str,
        grid: Grid,
        arguments: A,
        write: fn(A::Formal),
    ) -> Result {
        let ([x, y, z], [width, height]) = (grid.blocks, grid.threads);
        if grid.blocks.contains(&0) {
            return Ok(());
        }
        let mut call = Call::default();
        call.fix((name, grid.threads));
        let first_block = [0_i64; 2].bind(&mut call);
        let formals = arguments.bind(&mut call);
        let kernels = || KERNELS.lock().unwrap_or_else(PoisonError::into_inner);
        // No lock is held across a call of the driver, so two threads may both load a kernel.
        let known = kernels().get(&call.identity).copied();
        let kernel = match known {
            Some(kernel) => kernel,
            None => {
                let text =
                    ptx::kernel(name, grid.threads, &call.types, first_block, || write(formals));
                let kernel = load(name, text)?;
                kernels().insert(call.identity, kernel);
                kernel
            }
        };
        let x = u32::try_from(x)
            .map_err(|_| crate::Error::Unsupported("it is too large for one grid"))?;
        let part = |first: i64, count: i64| (count - first).min(MOST_BLOCKS as i64) as u32;
        for first_z in (0..z).step_by(MOST_BLOCKS) {
            for first_y in (0..y).step_by(MOST_BLOCKS) {
                call.words[..2].copy_from_slice(&[first_y as u64, first_z as u64]);
                let mut places: Vec<*mut c_void> =
                    call.words.iter_mut().map(|word| std::ptr::from_mut(word).cast()).collect();
                // SAFETY: there is a word for each parameter, whose low bytes come first.
                unsafe {
                    cuLaunchKernel(
                        kernel as CUfunction,
                        x,
                        part(first_y, y),
                        part(first_z, z),
                        width as u32,
                        height as u32,
                        1,
                        0,
                        self.stream,
                        places.as_mut_ptr(),
                        null_mut(),
                    )?;
                }
            }
        }
        Ok(())
    }
}

fn load(name: &str, text: String) -> Result<usize> {
    let [name, text] =
        [format!("ptxe_{name}"), text].map(|it| CString::new(it).unwrap_or_default());
    let (mut library, mut kernel) = (null_mut(), null_mut());
    // SAFETY: the driver copies the text, and the other pointers are to locals.
    unsafe {
        cuLibraryLoadData(
            &mut library,
            text.as_ptr().cast(),
            null_mut(),
            null_mut(),
            0,
            null_mut(),
            null_mut(),
            0,
        )?;
        cuLibraryGetKernel(&mut kernel, library, name.as_ptr())?;
    }
    Ok(kernel as usize)
}
