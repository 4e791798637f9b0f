//! Images that arrive as a bare pointer, and so must tell their own length.

use std::ffi::{CStr, c_void};
use std::slice;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, SectionHeader64};

use super::{ELF_MAGIC, ImageError, Ptx, fatbin};

pub(super) const WRAPPER_MAGIC: [u8; 4] = 0x4662_43B1_u32.to_le_bytes();
/// The wrapper of a device link (`-rdc`), whose own fatbin holds only machine code.
pub(super) const LINK_WRAPPER_VERSION: u32 = 2;

/// What nvcc's start-up code registers; `fatbinary_section.h` declares it.
#[repr(C)]
pub(super) struct Wrapper {
    magic: [u8; 4],
    pub version: u32,
    pub fatbin: *const u8,
    /// For a device link: the fatbins of its inputs, ended by null.
    inputs: *const *const u8,
}

/// Like [`read`](super::read), for an image or a fatbin wrapper in memory.
///
/// # Safety
/// `image` is null, or points to a whole image or to text that ends in NUL.
pub unsafe fn read_pointer(name: &str, image: *const c_void) -> Result<Vec<Ptx>, ImageError> {
    let image = image.cast::<u8>();
    // SAFETY: the caller's promise covers the image, and what a wrapper points to.
    unsafe {
        if !starts_with(image, &WRAPPER_MAGIC) {
            return read_unwrapped(name, image);
        }
        let wrapper = image.cast::<Wrapper>().read_unaligned();
        if wrapper.version != LINK_WRAPPER_VERSION || wrapper.inputs.is_null() {
            return read_unwrapped(name, wrapper.fatbin);
        }
        let inputs = (0..).map(|index| wrapper.inputs.add(index).read());
        let mut sources = Vec::new();
        for (index, input) in inputs.take_while(|input| !input.is_null()).enumerate() {
            sources.extend(read_unwrapped(&format!("{name} (part {})", index + 1), input)?);
        }
        Ok(sources)
    }
}

/// Whether the image is a fatbin's wrapper, as nvcc's start-up code registers it.
///
/// # Safety
/// As for [`read_pointer`].
pub unsafe fn points_to_wrapper(image: *const c_void) -> bool {
    // SAFETY: the caller's promise.
    unsafe { starts_with(image.cast(), &WRAPPER_MAGIC) }
}

/// Whether [`read_pointer`] takes the image for plain PTX.
///
/// # Safety
/// As for that.
pub unsafe fn points_to_text(image: *const c_void) -> bool {
    let magics = [&WRAPPER_MAGIC[..], &fatbin::MAGIC, ELF_MAGIC, &object::archive::MAGIC];
    // SAFETY: the caller's promise.
    !magics.iter().any(|magic| unsafe { starts_with(image.cast(), magic) })
}

unsafe fn read_unwrapped(name: &str, image: *const u8) -> Result<Vec<Ptx>, ImageError> {
    // SAFETY: each format's header is there once its magic is, and states the image's length.
    unsafe {
        let length = if image.is_null() {
            None
        } else if starts_with(image, &fatbin::MAGIC) {
            fatbin::length(slice::from_raw_parts(image, fatbin::HEADER_SIZE))
        } else if starts_with(image, ELF_MAGIC) {
            elf_length(image)
        } else {
            Some(CStr::from_ptr(image.cast()).count_bytes())
        };
        let length = length.ok_or_else(|| ImageError::damaged(name, "it has no valid header"))?;
        super::read(name, slice::from_raw_parts(image, length))
    }
}

/// Stops at the first difference. No magic holds a NUL, so this never reads past short text.
unsafe fn starts_with(image: *const u8, magic: &[u8]) -> bool {
    // SAFETY: the bytes before `index` matched, so the text has not ended.
    !image.is_null() && (0..magic.len()).all(|index| unsafe { *image.add(index) } == magic[index])
}

unsafe fn elf_length(image: *const u8) -> Option<usize> {
    const LIMIT: u64 = 1 << 32;
    // SAFETY: the caller promises a whole ELF file.
    let header = unsafe { image.cast::<FileHeader64<LE>>().read_unaligned() };
    let entry_size = size_of::<SectionHeader64<LE>>();
    let table = header.e_shoff.get(LE);
    if header.e_ident.class != elf::ELFCLASS64
        || usize::from(header.e_shentsize.get(LE)) != entry_size
        || table > LIMIT
    {
        return None;
    }
    // SAFETY: as above, and the header says that the table has this entry.
    let section = |index: u64| unsafe {
        let offset = table as usize + index as usize * entry_size;
        image.add(offset).cast::<SectionHeader64<LE>>().read_unaligned()
    };
    let count = match header.e_shnum.get(LE) {
        0 => section(0).sh_size.get(LE).min(LIMIT),
        count => u64::from(count),
    };
    let segments = u64::from(header.e_phnum.get(LE)) * u64::from(header.e_phentsize.get(LE));
    let mut end = header.e_phoff.get(LE).checked_add(segments)?;
    end = end.max(table + count * entry_size as u64);
    // NVIDIA's own section types may have a size and no contents, and are never read here.
    let is_read = [elf::SHT_PROGBITS, elf::SHT_STRTAB, elf::SHT_SYMTAB];
    for section in (0..count).map(section) {
        if is_read.contains(&section.sh_type.get(LE)) {
            end = end.max(section.sh_offset.get(LE).checked_add(section.sh_size.get(LE))?);
        }
    }
    (end <= LIMIT).then_some(end as usize)
}
