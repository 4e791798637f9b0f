//! Points a loaded library's calls of C functions at others. The rest of the process keeps its own.

use std::ffi::{CStr, c_char, c_void};
use std::io;

use object::elf;

/// The public start of glibc's `link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
    dynamic: *const [usize; 2],
}

#[repr(C)]
struct Relocation {
    offset: usize,
    kind: u32,
    symbol: u32,
    addend: isize,
}

/// # Safety
///
/// `library` came from `dlopen` with `RTLD_NOW`, and none of its code is running. Each replacement
/// has the signature of the function that it is named for.
pub unsafe fn redirect(
    library: *mut c_void,
    replacements: &[(&CStr, *const ())],
) -> io::Result<()> {
    let mut map: *const LinkMap = std::ptr::null();
    // SAFETY: the handle is live, and so are the tables that the dynamic loader has just used. It
    // has turned the dynamic section's offsets into addresses.
    unsafe {
        if libc::dlinfo(library, libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) != 0 {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let entry = |tag: u32| {
            let entries = (0..).map(|index| *(*map).dynamic.add(index));
            let mut entries = entries.take_while(|[tag, _]| *tag != elf::DT_NULL as usize);
            entries.find(|[found, _]| *found == tag as usize).map_or(0, |[_, value]| value)
        };
        let symbols = entry(elf::DT_SYMTAB) as *const libc::Elf64_Sym;
        let strings = entry(elf::DT_STRTAB) as *const c_char;
        // The relative ones come first, are many, and name no symbol.
        let data = (entry(elf::DT_RELA), entry(elf::DT_RELACOUNT), entry(elf::DT_RELASZ));
        for (table, first, bytes) in [data, (entry(elf::DT_JMPREL), 0, entry(elf::DT_PLTRELSZ))] {
            for index in first..bytes / size_of::<Relocation>() {
                let relocation = &*(table as *const Relocation).add(index);
                let kinds = [elf::R_X86_64_JUMP_SLOT, elf::R_X86_64_GLOB_DAT, elf::R_X86_64_64];
                let name = strings.add((*symbols.add(relocation.symbol as usize)).st_name as usize);
                let is_named = |(wanted, _): &&(&CStr, _)| libc::strcmp(wanted.as_ptr(), name) == 0;
                if kinds.contains(&relocation.kind)
                    && let Some((_, function)) = replacements.iter().find(is_named)
                {
                    overwrite(((*map).base + relocation.offset) as *mut _, *function)?;
                }
            }
        }
    }
    Ok(())
}

unsafe fn overwrite(slot: *mut *const (), function: *const ()) -> io::Result<()> {
    use rustix::mm::{MprotectFlags, mprotect};
    let page = slot.map_addr(|address| address & !0xfff).cast();
    // SAFETY: the slot is one that the dynamic loader wrote, before it protected the page.
    unsafe {
        mprotect(page, 0x1000, MprotectFlags::READ | MprotectFlags::WRITE)?;
        slot.write(function);
    }
    Ok(())
}
