//! A file that the loader has mapped: its bytes on disk, and its pages in the process.

use std::borrow::Cow;
use std::ffi::{CStr, OsStr, c_char};
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use memmap2::Mmap;
use object::elf::{FileHeader64, PF_R, PF_W, PF_X, PT_DYNAMIC, PT_LOAD, PT_TLS, ProgramHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{Endianness, Endianness::Little};

const PAGE_BYTES: usize = 4096;

/// The public start of the loader's record.
#[repr(C)]
pub struct LinkMap {
    pub base: usize,
    name: *const c_char,
    dynamic: usize,
}

pub struct Loaded<'a> {
    pub base: usize,
    pub path: &'a Path,
    pub bytes: Mmap,
}

impl LinkMap {
    pub fn is_program(&self) -> bool {
        // SAFETY: the loader's names are C strings.
        unsafe { *self.name == 0 }
    }
}

pub fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: the loader maps the same file, and so relies as much on its staying as it is.
    unsafe { Mmap::map(&File::open(path)?) }
}

pub fn path_from(text: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(text.to_bytes()))
}

impl<'a> Loaded<'a> {
    /// `None` where the name leads to no file or to another one.
    ///
    /// # Safety
    /// The file is mapped as the record says, and no thread uses it yet.
    pub unsafe fn new(record: &'a LinkMap) -> Option<Self> {
        // SAFETY: the loader's names are C strings.
        let name = unsafe { CStr::from_ptr(record.name) };
        let path = path_from(if record.is_program() { c"/proc/self/exe" } else { name });
        // The vDSO has a bare name.
        if !path.as_os_str().as_bytes().contains(&b'/') {
            return None;
        }
        let this = Self { base: record.base, path, bytes: map(path).ok()? };
        let dynamic = this.segments().iter().find(|it| it.p_type(Little) == PT_DYNAMIC)?;
        (this.base.wrapping_add(dynamic.p_vaddr(Little) as usize) == record.dynamic).then_some(this)
    }

    pub fn name(&self) -> Cow<'a, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    pub fn thread_local_bytes(&self) -> u64 {
        let blocks = self.segments().iter().filter(|it| it.p_type(Little) == PT_TLS);
        blocks.map(|it| it.p_memsz(Little) + it.p_align(Little)).sum()
    }

    fn segments(&self) -> &[ProgramHeader64<Endianness>] {
        let header = FileHeader64::<Endianness>::parse(&*self.bytes);
        header.and_then(|it| it.program_headers(Little, &*self.bytes)).unwrap_or_default()
    }

    /// Writes all of the changes, each at an address of the file, or none of them.
    pub fn write<const N: usize>(&self, changes: &[(u64, [u8; N])]) -> io::Result<()> {
        let addresses = changes.iter().map(|&(address, _)| address);
        let (Some(first), Some(last)) = (addresses.clone().min(), addresses.max()) else {
            return Ok(());
        };
        let length = (last - first).saturating_add(N as u64);
        let (flags, on_disk) = (self.segments().iter())
            .filter(|it| it.p_type(Little) == PT_LOAD && it.p_flags(Little) & PF_R != 0)
            .find_map(|it| {
                Some((
                    it.p_flags(Little),
                    it.data_range(Little, &*self.bytes, first, length).ok()??,
                ))
            })
            .ok_or_else(|| io::Error::other("its symbols lie outside its segments"))?;
        let (start, offset_of) = (self.base + first as usize, |address| (address - first) as usize);
        // SAFETY: the range lies in a segment, which is mapped, and which nothing uses yet.
        let mapped = |address| unsafe { &mut *((start + offset_of(address)) as *mut [u8; N]) };
        if changes.iter().any(|&(at, _)| mapped(at)[..] != on_disk[offset_of(at)..][..N]) {
            return Err(io::Error::other("the file has changed since it was mapped"));
        }
        let protect = |rights| {
            let skipped = start % PAGE_BYTES;
            // SAFETY: as above.
            match unsafe {
                libc::mprotect((start - skipped) as _, skipped + length as usize, rights)
            } {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            }
        };
        let right = |flag, right| if flags & flag != 0 { right } else { 0 };
        let usual = libc::PROT_READ | right(PF_W, libc::PROT_WRITE) | right(PF_X, libc::PROT_EXEC);
        // Code stays executable meanwhile. A system that forbids that would not let it become so again.
        protect(usual | libc::PROT_WRITE)?;
        changes.iter().for_each(|&(address, bytes)| *mapped(address) = bytes);
        protect(usual)
    }
}
