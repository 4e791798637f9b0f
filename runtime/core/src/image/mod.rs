//! Finds the PTX in what CUDA programs hand over: text, fatbins, cubins and host binaries.
//!
//! Every size and offset in an image is untrusted. Only [`read_pointer`] must believe them, as a
//! bare pointer has no length.

mod cubin;
mod fatbin;
mod host;
mod pointer;

use std::cell::Cell;

#[doc(hidden)]
pub use fatbin::architecture_rank;
pub use fatbin::pack;
pub use host::HostBinary;
pub use pointer::{points_to_text, points_to_wrapper, read_pointer};

/// One PTX source. The sources of one image must be linked together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ptx {
    /// What messages call it.
    pub name: String,
    pub text: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// A sound image with nothing in it that ptxe can run. The text says how to get PTX.
    #[error("{0}")]
    NoPtx(String),
    #[error("{0}")]
    Damaged(String),
}

impl ImageError {
    fn damaged(name: &str, cause: impl std::fmt::Display) -> Self {
        Self::Damaged(format!("{name} is damaged: {cause}"))
    }

    fn no_ptx(name: &str, contents: &str) -> Self {
        Self::NoPtx(format!(
            "{name} holds {contents} but no PTX. Build it with `nvcc -arch=compute_80`, or add \
             `-gencode arch=compute_80,code=compute_80`; a lone cubin keeps its PTX with `-lineinfo`"
        ))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Anything else: the parser decides whether it is PTX.
    Text,
    Fatbin,
    Cubin,
    /// An executable, shared library, object file or archive.
    Host,
}

const ELF_MAGIC: &[u8] = b"\x7fELF";

impl Format {
    pub fn of(bytes: &[u8]) -> Self {
        const MACHINE_OFFSET: usize = 18;
        if bytes.starts_with(&fatbin::MAGIC) {
            Self::Fatbin
        } else if bytes.starts_with(ELF_MAGIC) {
            let machine = field(bytes, MACHINE_OFFSET).map(u16::from_le_bytes);
            if machine == Some(object::elf::EM_CUDA) { Self::Cubin } else { Self::Host }
        } else if bytes.starts_with(&object::archive::MAGIC) {
            Self::Host
        } else {
            Self::Text
        }
    }
}

/// The PTX of one image, as a loader or a linker takes it.
pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<Ptx>, ImageError> {
    match Format::of(bytes) {
        Format::Text => Ok(vec![Ptx { name: name.to_owned(), text: trim_nuls(bytes).to_vec() }]),
        Format::Fatbin => fatbin::read(name, bytes, &Budget::of(bytes)),
        Format::Cubin => cubin::read(name, bytes),
        Format::Host => {
            let modules = HostBinary::read(name, bytes)?.modules;
            if modules.is_empty() {
                return Err(ImageError::NoPtx(format!("{name} holds no CUDA device code")));
            }
            joined(modules)
        }
    }
}

fn joined(
    parts: impl IntoIterator<Item = Result<Vec<Ptx>, ImageError>>,
) -> Result<Vec<Ptx>, ImageError> {
    let mut sources = Vec::new();
    for part in parts {
        sources.extend(part?);
    }
    Ok(sources)
}

/// The bytes that may still be unpacked from one file, however many entries it has.
struct Budget {
    limit: u64,
    spent: Cell<u64>,
}

impl Budget {
    fn of(file: &[u8]) -> Self {
        const LEAST: u64 = 1 << 30;
        const MAX_RATIO: u64 = 100;
        Self { limit: LEAST.max(file.len() as u64 * MAX_RATIO), spent: Cell::new(0) }
    }

    /// Makes room for `size` more bytes in `buffer`.
    fn reserve(&self, buffer: &mut Vec<u8>, size: u64) -> Result<(), String> {
        let total = self.spent.get().saturating_add(size);
        if total > self.limit {
            return Err(format!("it claims {total} bytes, and the limit is {}", self.limit));
        }
        self.spent.set(total);
        buffer
            .try_reserve_exact(size as usize)
            .map_err(|_| format!("it claims {size} bytes, which do not fit in memory"))
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

fn trim_nuls(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}
