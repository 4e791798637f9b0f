//! Finds the functions of NVIDIA's CUDA runtime in a program or library, so that `ptxe exec` can
//! send their callers to ptxe's.
//!
//! It reads names, addresses and sizes, from symbol tables and unwinding tables, and no instruction.

mod layout;
mod unwinding;

use std::collections::HashSet;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};

pub use layout::layout_of;

/// The file name of the library that does the redirecting, which `LD_AUDIT` names.
pub const AUDITOR: &str = "libptxe_auditor.so";
/// What is written over the start of each function.
pub const JUMP_BYTES: usize = 13;

/// A file name among the runtime's strings, and two of its imports that few other files have.
const MARK: &[u8] = b"/cudart.shm.";
const IMPORTS: [&[u8]; 2] = [b"mkfifo\0", b"shmget\0"];

/// NVIDIA's libraries that need its own driver, by the start of their names. Each has a runtime
/// linked in, which is left as it is.
const CLOSED_LIBRARIES: &str = "libcublas libcudnn libcudss libcufft libcufile libcupti libcurand \
    libcusolver libcusparse libcutensor libnccl libnpp libnvjpeg libnvshmem";

type File<'a> = ElfFile64<'a, Endianness>;

#[derive(Debug, PartialEq, Eq)]
pub struct Runtime<'a> {
    /// 12 or 13.
    pub major: u32,
    /// In the order of their addresses.
    pub functions: Vec<Function<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Function<'a> {
    pub address: u64,
    pub size: u64,
    pub name: &'a str,
}

/// Why a file's runtime cannot be redirected, with the cure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("its CUDA runtime is that of CUDA 11 or older. Build it with CUDA 12 or 13")]
    TooOld,
    #[error(
        "NVIDIA's CUDA runtime is linked in, and is of no release that ptxe knows: CUDA 11 is too \
         old, and a stripped file must be of one from 12.0 to {}. Keep its symbols, or link it under \
         `ptxe exec` or with `nvcc -cudart shared`",
        layout::newest()
    )]
    UnknownRelease,
    #[error(
        "NVIDIA's CUDA runtime is linked in, and its `{0}` is too short to redirect. Link it under \
         `ptxe exec` or with `nvcc -cudart shared`"
    )]
    NoRoom(String),
}

pub fn is_closed_library(file_name: &str) -> bool {
    CLOSED_LIBRARIES.split(' ').any(|start| file_name.starts_with(start))
}

/// `None` if the file does not hold NVIDIA's runtime, or is no linked ELF file.
pub fn find_runtime(bytes: &[u8]) -> Option<Result<Runtime<'_>, Obstacle>> {
    let file = File::parse(bytes).ok()?;
    let holds = |section: &str, text: &[u8]| {
        let data = file.section_by_name(section).and_then(|section| section.data().ok());
        data.is_some_and(|data| contains(data, text))
    };
    (IMPORTS.iter().all(|name| holds(".dynstr", name)) && holds(".rodata", MARK))
        .then(|| describe(&file))
}

/// The functions that a library exports, with the place of each in its table of symbols.
pub fn exports(bytes: &[u8]) -> Vec<(usize, Function<'_>)> {
    let Ok(file) = File::parse(bytes) else { return Vec::new() };
    file.dynamic_symbols().filter_map(|it| Some((it.index().0, function_of(&it)?))).collect()
}

fn describe<'a>(file: &File<'a>) -> Result<Runtime<'a>, Obstacle> {
    let named = |symbols| Some(entry_points(symbols)).filter(|all| has(all, "cudaMalloc"));
    let functions = named(file.symbols()).or_else(|| named(file.dynamic_symbols()));
    let unwound = unwinding::Functions::of(file);
    let functions = functions.or_else(|| layout::find(unwound.as_ref()?));
    let functions = functions.ok_or(Obstacle::UnknownRelease)?;
    // Each name tells one version from all the others.
    let major = match ["cudaBindTexture", "cudaGetDeviceProperties_v2", "cudaLogsCurrent"]
        .map(|name| has(&functions, name))
    {
        [true, ..] => return Err(Obstacle::TooOld),
        [false, true, _] => 12,
        [false, false, true] => 13,
        [false, false, false] => return Err(Obstacle::UnknownRelease),
    };
    let lacks_room = |it: &&Function| {
        let next = || unwound.as_ref()?.next_start(it.address.checked_add(1)?);
        it.size < JUMP_BYTES as u64 && next().is_none_or(|at| at - it.address < JUMP_BYTES as u64)
    };
    match functions.iter().find(lacks_room) {
        Some(function) => Err(Obstacle::NoRoom(function.name.to_owned())),
        None => Ok(Runtime { major, functions }),
    }
}

fn has(functions: &[Function], name: &str) -> bool {
    functions.iter().any(|function| function.name == name)
}

/// The runtime is one section, so a name that ptxe does not know is one of its if it lies between
/// known ones. The program's own `cudaCheck` does not.
fn entry_points<'a>(symbols: impl Iterator<Item = impl ObjectSymbol<'a>>) -> Vec<Function<'a>> {
    let is_like_one = |name: &str| {
        let rest = name.trim_start_matches("__").strip_prefix("cuda").unwrap_or_default();
        rest.starts_with(char::is_uppercase) && !rest.contains('.')
    };
    let mut all: Vec<Function> =
        symbols.filter_map(|it| function_of(&it)).filter(|it| is_like_one(it.name)).collect();
    all.sort_unstable();
    let known: HashSet<&str> = [12, 13].into_iter().flat_map(cuda_abi::runtime_exports).collect();
    let is_known = |function: &Function| known.contains(function.name);
    match (all.iter().position(is_known), all.iter().rposition(is_known)) {
        (Some(first), Some(last)) => all[first..=last].to_vec(),
        _ => Vec::new(),
    }
}

/// A symbol of no size only forwards to a shared library.
fn function_of<'a>(symbol: &impl ObjectSymbol<'a>) -> Option<Function<'a>> {
    let (address, size) = (symbol.address(), symbol.size());
    let is_defined = symbol.kind() == SymbolKind::Text && !symbol.is_undefined() && size > 0;
    Some(Function { address, size, name: is_defined.then(|| symbol.name().ok())?? })
}

fn contains(data: &[u8], text: &[u8]) -> bool {
    // SAFETY: both ranges are slices.
    !unsafe { libc::memmem(data.as_ptr().cast(), data.len(), text.as_ptr().cast(), text.len()) }
        .is_null()
}
