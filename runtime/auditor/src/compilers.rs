//! Makes NVRTC and nvJitLink keep the PTX in the cubins that they build, as `-lineinfo` does.
//!
//! Their tables of symbols are changed, so callers are caught however they bind: at once, lazily or
//! by `dlsym`.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::io;
use std::mem::offset_of;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::sync::{Mutex, PoisonError};

use object::elf::Sym64;
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};

use crate::loaded::Loaded;

/// Both `nvrtcCompileProgram` and `nvJitLinkCreate` take a list of options so.
type Entry = unsafe extern "C" fn(*mut c_void, c_int, *const *const c_char) -> c_int;

/// With one of these, a cubin has its PTX anyway.
const KEEPING: [&CStr; 5] =
    [c"-lineinfo", c"--generate-line-info", c"-G", c"--device-debug", c"-g"];

macro_rules! hooks {
    ($($group:literal)*) => { [$(
        hook::<{ 4 * $group }>, hook::<{ 4 * $group + 1 }>, hook::<{ 4 * $group + 2 }>, hook::<{ 4 * $group + 3 }>
    ),*] };
}

/// A process may have several releases, and nvJitLink has a name for each release before it.
const HOOKS: [Entry; 64] = hooks!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
static ORIGINALS: [AtomicUsize; HOOKS.len()] = [const { AtomicUsize::new(0) }; HOOKS.len()];

pub fn is_one(file_name: &str) -> bool {
    ["libnvrtc", "libnvJitLink"].iter().any(|start| file_name.starts_with(start))
}

pub fn keep_ptx(file: &Loaded) -> io::Result<()> {
    // A library that is loaded again gets the hooks that it had.
    static OWNERS: Mutex<Vec<(PathBuf, u64)>> = Mutex::new(Vec::new());
    let mut owners = OWNERS.lock().unwrap_or_else(PoisonError::into_inner);
    let elf = ElfFile64::<Endianness>::parse(&*file.bytes).map_err(io::Error::other)?;
    let Some(symbols) = elf.section_by_name(".dynsym") else { return Ok(()) };
    let mut values = Vec::new();
    for (index, function) in ptxe_redirect::exports(&file.bytes) {
        let name = function.name.trim_start_matches('_').split('_').next();
        if !matches!(name, Some("nvrtcCompileProgram" | "nvJitLinkCreate")) {
            continue;
        }
        let owner = (file.path.to_owned(), function.address);
        let number = owners.iter().position(|it| *it == owner).unwrap_or(owners.len());
        let hook =
            HOOKS.get(number).ok_or_else(|| io::Error::other("too many compilers are loaded"))?;
        if number == owners.len() {
            owners.push(owner);
        }
        ORIGINALS[number].store(file.base + function.address as usize, Release);
        let place =
            index * size_of::<Sym64<Endianness>>() + offset_of!(Sym64<Endianness>, st_value);
        let value = (*hook as usize).wrapping_sub(file.base);
        values.push((symbols.address() + place as u64, value.to_le_bytes()));
    }
    file.write(&values)
}

unsafe extern "C" fn hook<const NUMBER: usize>(
    object: *mut c_void,
    count: c_int,
    options: *const *const c_char,
) -> c_int {
    // SAFETY: the address is that of the function which the caller means, with these arguments.
    unsafe {
        let original = std::mem::transmute::<usize, Entry>(ORIGINALS[NUMBER].load(Acquire));
        match with_line_information(count, options) {
            Some(options) => original(object, count + 1, options.as_ptr()),
            None => original(object, count, options),
        }
    }
}

/// `None` where the options are to stay, as wrong ones do.
unsafe fn with_line_information(
    count: c_int,
    options: *const *const c_char,
) -> Option<Vec<*const c_char>> {
    let count = usize::try_from(count).ok().filter(|_| !options.is_null())?;
    // SAFETY: the caller's list has so many C strings.
    let options = unsafe { std::slice::from_raw_parts(options, count) };
    // SAFETY: as above.
    let text =
        |&option: &*const c_char| (!option.is_null()).then(|| unsafe { CStr::from_ptr(option) });
    let texts: Vec<&CStr> = options.iter().map(text).collect::<Option<_>>()?;
    let makes_cubin = texts.iter().any(|it| it.to_string_lossy().contains("sm_"));
    (makes_cubin && !texts.iter().any(|it| KEEPING.contains(it)))
        .then(|| [options, &[KEEPING[0].as_ptr()]].concat())
}
