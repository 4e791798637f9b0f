//! Writes lowered kernels as one SPIR-V module, with rspirv.

mod instructions;
mod kernel;
mod memory;
mod writer;

pub use writer::ModuleWriter;

use crate::KernelInfo;
use crate::ir::Function;

/// A kernel that is ready to be emitted.
pub struct Lowered {
    pub function: Function,
    /// The routines that it calls, by their names.
    pub routines: Vec<(String, Function)>,
    pub info: KernelInfo,
    /// The shape of the launched block, if the code relies on it.
    pub block: Option<[u32; 3]>,
}

/// A kernel's name in SPIR-V: its own, unless that could do harm. IGC pastes the name into vISA text
/// and file names, and compilers keep some names for their own functions.
pub fn entry_point_name(name: &str) -> String {
    const MAX_CHARACTERS: usize = 200;
    const RESERVED: [&str; 6] = ["main", "printf", "memcpy", "memmove", "memset", "abort"];
    let is_safe = |character: &char| character.is_ascii_alphanumeric() || *character == '_';
    let safe: String = name.chars().filter(is_safe).take(MAX_CHARACTERS).collect();
    // OpenCL's builtins are mangled too, but take no plain pointer.
    let may_be_builtin = name.starts_with("__") || (name.starts_with("_Z") && !name.contains('P'));
    if safe == name && !may_be_builtin && !RESERVED.contains(&name) {
        return safe;
    }
    // FNV-1a, which no release will change.
    let hash = name.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("ptx{hash:016x}_{safe:.96}")
}
