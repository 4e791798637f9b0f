//! Sends the functions of a file's own CUDA runtime to ptxe's `libcudart.so` of the same version.
//!
//! Each starts with a jump through a [`Slot`]. Nothing can be loaded while the loader is at work, so
//! a slot leads to [`first_call`] until it is first used.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::*};
use std::sync::{Mutex, PoisonError};

use ptxe_redirect::{JUMP_BYTES, exports, find_runtime};

use crate::loaded::{self, LinkMap, Loaded};
use crate::search;

const CUDA_ERROR_NOT_SUPPORTED: i32 = 801;

/// One of ptxe's runtimes. Its slots serve every file, and stay for good.
struct Library {
    path: &'static CStr,
    /// Zero until it is loaded.
    base: AtomicUsize,
}

#[repr(C)]
struct Slot {
    target: AtomicUsize,
    library: &'static Library,
    name: &'static str,
    /// `None` for a function that is newer than ptxe.
    offset: Option<usize>,
}

type Slots = (&'static Library, BTreeMap<&'static str, &'static Slot>);

pub fn redirect(file: &Loaded) -> io::Result<()> {
    static BY_VERSION: Mutex<[Option<Slots>; 2]> = Mutex::new([None, None]);
    let Some(Ok(runtime)) = find_runtime(&file.bytes) else { return Ok(()) };
    let mut by_version = BY_VERSION.lock().unwrap_or_else(PoisonError::into_inner);
    let (library, slots) = match &mut by_version[usize::from(runtime.major == 13)] {
        Some(known) => known,
        unknown => unknown.insert(read_slots(runtime.major)?),
    };
    let mut jumps = Vec::new();
    for function in runtime.functions {
        if !slots.contains_key(function.name) {
            let slot = Slot::new(library, function.name, None);
            slots.insert(slot.name, slot);
        }
        jumps.push((function.address, jump_through(slots[function.name])));
    }
    file.write(&jumps)
}

fn read_slots(major: u32) -> io::Result<Slots> {
    let path = search::path_of(&format!("libcudart.so.{major}")).ok_or(io::ErrorKind::NotFound)?;
    let bytes = loaded::map(loaded::path_from(path))
        .map_err(|error| io::Error::other(format!("{}: {error}", path.to_string_lossy())))?;
    let library = &*Box::leak(Box::new(Library { path, base: AtomicUsize::new(0) }));
    let slots = exports(&bytes).into_iter().map(|(_, function)| {
        let slot = Slot::new(library, function.name, Some(function.address as usize));
        (slot.name, slot)
    });
    Ok((library, slots.collect()))
}

/// `movabs r11, SLOT`, then `jmp [r11]`. No call passes anything in that register.
fn jump_through(slot: &'static Slot) -> [u8; JUMP_BYTES] {
    let mut code = [0x49, 0xbb, 0, 0, 0, 0, 0, 0, 0, 0, 0x41, 0xff, 0x23];
    code[2..10].copy_from_slice(&(&raw const *slot).expose_provenance().to_le_bytes());
    code
}

impl Slot {
    fn new(library: &'static Library, name: &str, offset: Option<usize>) -> &'static Self {
        let target = AtomicUsize::new(first_call as *const () as usize);
        Box::leak(Box::new(Self { target, library, name: name.to_owned().leak(), offset }))
    }

    extern "C" fn resolve(&self) -> usize {
        extern "C" fn refuse() -> i32 {
            CUDA_ERROR_NOT_SUPPORTED
        }
        let target = self.offset.map(|offset| self.library.base() + offset).unwrap_or_else(|| {
            eprintln!("ptxe: {} is not supported", self.name);
            refuse as *const () as usize
        });
        self.target.store(target, Release);
        target
    }
}

impl Library {
    fn base(&self) -> usize {
        if self.base.load(Acquire) == 0 {
            let flags = libc::RTLD_NOW | libc::RTLD_NODELETE;
            // SAFETY: a handle is the loader's record. Plain `dlopen` would use our own namespace.
            let record = unsafe {
                libc::dlmopen(libc::LM_ID_BASE, self.path.as_ptr(), flags)
                    .cast::<LinkMap>()
                    .as_ref()
            };
            let Some(record) = record else {
                eprintln!("ptxe: error: cannot load {}", self.path.to_string_lossy());
                // SAFETY: the process ends as it does when the loader lacks a library.
                unsafe { libc::_exit(127) }
            };
            self.base.store(record.base, Release);
        }
        self.base.load(Acquire)
    }
}

/// Takes a slot in r11, and goes on to its function with the arguments as they were.
#[unsafe(naked)]
extern "C" fn first_call() {
    std::arch::naked_asm!(
        ".cfi_startproc",
        "sub rsp, 184",
        ".cfi_adjust_cfa_offset 184",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movups [rsp + 16 * \\n], xmm\\n",
        ".endr",
        "mov [rsp + 128], rdi",
        "mov [rsp + 136], rsi",
        "mov [rsp + 144], rdx",
        "mov [rsp + 152], rcx",
        "mov [rsp + 160], r8",
        "mov [rsp + 168], r9",
        "mov rdi, r11",
        "call {resolve}",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movups xmm\\n, [rsp + 16 * \\n]",
        ".endr",
        "mov rdi, [rsp + 128]",
        "mov rsi, [rsp + 136]",
        "mov rdx, [rsp + 144]",
        "mov rcx, [rsp + 152]",
        "mov r8, [rsp + 160]",
        "mov r9, [rsp + 168]",
        "add rsp, 184",
        ".cfi_adjust_cfa_offset -184",
        "jmp rax",
        ".cfi_endproc",
        resolve = sym Slot::resolve,
    )
}
