//! A library as the dynamic loader has mapped it, and changes to the tables that bind it.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::dl_phdr_info;
use object::elf;

const PAGE_BYTES: usize = 4096;

/// A C function's name, and the address of another with the same signature.
pub type Replacement = (&'static CStr, *const ());

/// It is valid while the library is loaded.
#[derive(Clone, Copy)]
pub struct Image {
    base: usize,
    name: &'static CStr,
    segments: &'static [libc::Elf64_Phdr],
}

/// A symbol that a library uses.
pub struct Use<'a> {
    pub name: &'a CStr,
    /// The library's own definition, which one in the host would override.
    pub own: Option<*const ()>,
}

#[repr(C)]
struct Relocation {
    offset: usize,
    kind: u32,
    symbol: u32,
    addend: isize,
}

impl Image {
    /// The library or program that holds an address.
    pub fn containing(address: *const ()) -> Option<Image> {
        Image::select(|image| image.segment_at(elf::PT_LOAD, address.addr()).is_some()).pop()
    }

    /// Those that are wanted, in the order of loading. None is unloaded while it is asked about.
    pub(crate) fn select(mut is_wanted: impl FnMut(&Image) -> bool) -> Vec<Image> {
        type Visitor<'a> = &'a mut dyn FnMut(Image);
        unsafe extern "C" fn visit(info: *mut dl_phdr_info, _: usize, data: *mut c_void) -> c_int {
            // SAFETY: the loader describes a library that it has mapped, and `data` is from below.
            unsafe {
                let dl_phdr_info { dlpi_addr, dlpi_name, dlpi_phdr, dlpi_phnum, .. } = *info;
                (*data.cast::<Visitor>())(Image {
                    base: dlpi_addr as usize,
                    name: CStr::from_ptr(dlpi_name),
                    segments: std::slice::from_raw_parts(dlpi_phdr, dlpi_phnum.into()),
                });
            }
            0
        }
        let mut wanted = Vec::new();
        let mut visitor: Visitor = &mut |image| wanted.extend(Some(image).filter(&mut is_wanted));
        // SAFETY: the callback gets the visitor that it expects.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut visitor).cast()) };
        wanted
    }

    /// The name by which the loader found it. A program's is empty.
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(self.name.to_bytes()))
    }

    pub(crate) fn soname(&self) -> &str {
        self.text(elf::DT_SONAME).and_then(|name| name.to_str().ok()).unwrap_or_default()
    }

    /// Where it has the loader look for other libraries.
    pub(crate) fn search_path(&self) -> Vec<PathBuf> {
        let folders = self.text(elf::DT_RUNPATH).or_else(|| self.text(elf::DT_RPATH));
        let origin = self.path().parent().unwrap_or(Path::new("/")).to_string_lossy();
        let folders = folders.unwrap_or_default().to_string_lossy();
        let folders = folders.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin);
        // An empty entry would mean the current folder.
        folders.split(':').filter(|folder| !folder.is_empty()).map(PathBuf::from).collect()
    }

    /// From now on `dlclose` leaves it in place.
    pub(crate) fn keep_loaded(&self) {
        let stays = self.value(elf::DT_FLAGS_1) & elf::DF_1_NODELETE as usize != 0;
        if !stays && !self.name.is_empty() {
            let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
            // SAFETY: with these flags nothing is loaded.
            unsafe { libc::dlopen(self.name.as_ptr(), flags) };
        }
    }

    /// Points its calls of C functions at others. The rest of the process keeps its own.
    ///
    /// # Safety
    /// Each replacement can stand for the function that it is named for.
    pub unsafe fn redirect(&self, replacements: &[Replacement]) -> io::Result<()> {
        let choose = |used: Use| replacements.iter().find(|it| it.0 == used.name).map(|it| it.1);
        // SAFETY: as above.
        unsafe { self.rebind(choose) }
    }

    /// Binds each symbol that it uses to the address that `choose` gives, if any.
    ///
    /// # Safety
    /// What is at each address can stand for the symbol.
    pub unsafe fn rebind(&self, choose: impl Fn(Use) -> Option<*const ()>) -> io::Result<()> {
        const KINDS: [u32; 3] = [elf::R_X86_64_JUMP_SLOT, elf::R_X86_64_GLOB_DAT, elf::R_X86_64_64];
        let symbols = self.address(elf::DT_SYMTAB) as *const libc::Elf64_Sym;
        let strings = self.address(elf::DT_STRTAB) as *const c_char;
        // The relative ones come first, are many, and name no symbol.
        let data = (elf::DT_RELA, self.value(elf::DT_RELACOUNT), elf::DT_RELASZ);
        for (table, first, bytes) in [data, (elf::DT_JMPREL, 0, elf::DT_PLTRELSZ)] {
            let table = self.address(table) as *const Relocation;
            for index in first..self.value(bytes) / size_of::<Relocation>() {
                // SAFETY: these are the tables that the loader has used.
                unsafe {
                    let Relocation { offset, kind, symbol, addend } = table.add(index).read();
                    if !KINDS.contains(&kind) {
                        continue;
                    }
                    let symbol = &*symbols.add(symbol as usize);
                    let name = CStr::from_ptr(strings.add(symbol.st_name as usize));
                    let own = (symbol.st_shndx != elf::SHN_UNDEF)
                        .then(|| (self.base + symbol.st_value as usize) as *const ());
                    if let Some(target) = choose(Use { name, own }) {
                        let slot = (self.base + offset) as *mut usize;
                        self.write(slot, target.expose_provenance().wrapping_add_signed(addend))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Keeps the loader from running its destructor functions when the process exits.
    pub(crate) fn drop_destructors(&self) -> io::Result<()> {
        // SAFETY: the loader reads this size only then.
        self.entry(elf::DT_FINI_ARRAYSZ).map_or(Ok(()), |size| unsafe { self.write(size, 0) })
    }

    /// The loader has made most of its tables read-only, and they are so again afterwards.
    unsafe fn write(&self, place: *mut usize, value: usize) -> io::Result<()> {
        let page = place.addr() / PAGE_BYTES * PAGE_BYTES;
        let segment = self.segment_at(elf::PT_LOAD, place.addr());
        let flags = segment.map_or(0, |segment| segment.p_flags);
        // The loader protects only pages that end within this segment.
        let is_sealed = self.segment_at(elf::PT_GNU_RELRO, page + PAGE_BYTES - 1).is_some();
        let may = |is_allowed: bool, access| if is_allowed { access } else { 0 };
        let usual = libc::PROT_READ
            | may(flags & elf::PF_W != 0 && !is_sealed, libc::PROT_WRITE)
            | may(flags & elf::PF_X != 0, libc::PROT_EXEC);
        // SAFETY: the page is the library's, and the caller vouches for the value.
        unsafe {
            if libc::mprotect(page as _, PAGE_BYTES, usual | libc::PROT_WRITE) != 0 {
                return Err(io::Error::last_os_error());
            }
            place.write_unaligned(value);
            libc::mprotect(page as _, PAGE_BYTES, usual);
        }
        Ok(())
    }

    fn extent(&self, segment: &libc::Elf64_Phdr) -> Range<usize> {
        let start = self.base + segment.p_vaddr as usize;
        start..start + segment.p_memsz as usize
    }

    fn segment_at(&self, kind: u32, address: usize) -> Option<&libc::Elf64_Phdr> {
        self.segments.iter().find(|it| it.p_type == kind && self.extent(it).contains(&address))
    }

    /// The place of a tag's value in the dynamic section.
    fn entry(&self, tag: u32) -> Option<*mut usize> {
        let section = self.segments.iter().find(|it| it.p_type == elf::PT_DYNAMIC)?;
        let entries = self.extent(section).step_by(16).map(|address| address as *mut usize);
        // SAFETY: the section is mapped, and holds pairs of a tag and a value.
        let mut entries = entries.map(|entry| unsafe { (*entry, entry.add(1)) });
        let found = entries.find(|(found, _)| [0, tag as usize].contains(found));
        found.filter(|(found, _)| *found != 0).map(|(_, place)| place)
    }

    fn value(&self, tag: u32) -> usize {
        // SAFETY: the section is mapped.
        self.entry(tag).map_or(0, |place| unsafe { *place })
    }

    /// The loader has turned offsets into addresses, unless the section is read-only.
    fn address(&self, tag: u32) -> usize {
        let value = self.value(tag);
        if value < self.base { self.base + value } else { value }
    }

    fn text(&self, tag: u32) -> Option<&CStr> {
        // SAFETY: the value of such a tag is an offset in the table of strings.
        unsafe { Some(CStr::from_ptr((self.address(elf::DT_STRTAB) + *self.entry(tag)?) as _)) }
    }
}
