//! Runs code after the loader has mapped and bound some libraries, and before their constructors.
//!
//! `dlopen` has no such step. So it is given a *preface*: an empty library that needs the others,
//! asks to be initialised first, and has a function of ours for its constructor.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_int, c_void};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use object::elf::{self, FileHeader64, Ident, ProgramHeader64};
use object::{LittleEndian as LE, U16, U32, U64, bytes_of, bytes_of_slice};

use crate::image::Image;

type Step<'a> = &'a mut dyn FnMut();

thread_local!(static STEP: Cell<*mut c_void> = const { Cell::new(null_mut()) });

/// Loads `needed`, and gives `prepare` the libraries that are new to the process. The result is the
/// preface's handle, or null, for which `dlerror` has the reason.
///
/// # Safety
/// This runs the libraries' constructors.
pub unsafe fn open(
    needed: &[&CStr],
    flags: c_int,
    prepare: &mut dyn FnMut(&[Image]),
) -> io::Result<*mut c_void> {
    static OPENED: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn constructor() {
        // SAFETY: the loader calls this from the `dlopen` below, before any other constructor.
        unsafe { (*STEP.get().cast::<Step>())() }
    }
    let mut file = crate::memory_file(c"preface")?;
    file.write_all(&library(needed, constructor))?;
    // The loader knows a library by its name, and may yet hold one that had this descriptor.
    let serial = format!("{:b}", OPENED.fetch_add(1, Relaxed));
    let (dots, descriptor) = (serial.replace('0', "./").replace('1', ".//"), file.as_raw_fd());
    // A debugger would take `self` for itself.
    let process = std::fs::read_link("/proc/self")?;
    let path = format!("/proc/{}/fd/{dots}{descriptor}", process.display());
    let mut step: Step = &mut || {
        // This thread holds the loader's lock, so all that follows the preface came with it.
        let mut is_new = false;
        let is_after = |image: &Image| {
            let is_preface = image.path().as_os_str() == path.as_str();
            is_new |= is_preface;
            is_new && !is_preface
        };
        prepare(&Image::select(is_after));
    };
    STEP.set((&raw mut step).cast());
    // SAFETY: the caller vouches for the libraries.
    Ok(unsafe { libc::dlopen(CString::new(path.as_str())?.as_ptr(), flags) })
}

/// An ELF file with one writable segment: headers, a null symbol, the constructor's address,
/// strings and the dynamic section.
fn library(needed: &[&CStr], constructor: extern "C" fn()) -> Vec<u8> {
    const SEGMENTS_AT: usize = size_of::<FileHeader64<LE>>();
    const SYMBOLS_AT: usize = SEGMENTS_AT + 3 * size_of::<ProgramHeader64<LE>>();
    const CONSTRUCTORS_AT: usize = SYMBOLS_AT + size_of::<elf::Sym64<LE>>();
    const STRINGS_AT: usize = CONSTRUCTORS_AT + size_of::<usize>();

    let mut file = vec![0; CONSTRUCTORS_AT];
    file.extend((constructor as usize).to_le_bytes());
    file.push(0);
    let mut entries = Vec::new();
    for name in needed {
        entries.push((elf::DT_NEEDED, file.len() - STRINGS_AT));
        file.extend(name.to_bytes_with_nul());
    }
    entries.extend([
        (elf::DT_STRTAB, STRINGS_AT),
        (elf::DT_STRSZ, file.len() - STRINGS_AT),
        (elf::DT_SYMTAB, SYMBOLS_AT),
        (elf::DT_INIT_ARRAY, CONSTRUCTORS_AT),
        (elf::DT_INIT_ARRAYSZ, size_of::<usize>()),
        (elf::DT_FLAGS_1, elf::DF_1_INITFIRST as usize),
        (elf::DT_NULL, 0),
    ]);
    let dynamic_at = file.len().next_multiple_of(8);
    file.resize(dynamic_at, 0);
    let words = entries.into_iter().flat_map(|(tag, value)| [tag as usize, value]);
    file.extend(words.flat_map(usize::to_le_bytes));

    let wide = |value: usize| U64::new(LE, value as u64);
    let short = |value: usize| U16::new(LE, value as u16);
    let segment = |kind, start, end, alignment| ProgramHeader64 {
        p_type: U32::new(LE, kind),
        p_flags: U32::new(LE, elf::PF_R | elf::PF_W),
        p_offset: wide(start),
        p_vaddr: wide(start),
        p_paddr: wide(start),
        p_filesz: wide(end - start),
        p_memsz: wide(end - start),
        p_align: wide(alignment),
    };
    let segments = [
        segment(elf::PT_LOAD, 0, file.len(), 4096),
        segment(elf::PT_DYNAMIC, dynamic_at, file.len(), 8),
        // Without this, the loader would make all stacks executable.
        segment(elf::PT_GNU_STACK, 0, 0, 16),
    ];
    let header = FileHeader64 {
        e_ident: Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            padding: [0; 7],
        },
        e_type: U16::new(LE, elf::ET_DYN),
        e_machine: U16::new(LE, elf::EM_X86_64),
        e_version: U32::new(LE, elf::EV_CURRENT.into()),
        e_entry: wide(0),
        e_phoff: wide(SEGMENTS_AT),
        e_shoff: wide(0),
        e_flags: U32::new(LE, 0),
        e_ehsize: short(SEGMENTS_AT),
        e_phentsize: short(size_of::<ProgramHeader64<LE>>()),
        e_phnum: short(segments.len()),
        e_shentsize: short(0),
        e_shnum: short(0),
        e_shstrndx: short(0),
    };
    file[..SYMBOLS_AT].copy_from_slice(&[bytes_of(&header), bytes_of_slice(&segments)].concat());
    file
}
