//! Executables, shared libraries, objects and archives: their device code, and how they reach CUDA.

use std::collections::HashMap;
use std::mem::offset_of;

use object::read::archive::ArchiveFile;
use object::read::elf::{Dyn, ElfFile64};
use object::{
    Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable,
    RelocationTarget, elf,
};

use super::pointer::{LINK_WRAPPER_VERSION, Wrapper};
use super::{Budget, ELF_MAGIC, ImageError, Ptx, fatbin, field, joined};

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct HostBinary {
    /// The modules that the binary registers, each with its sources or the reason it has none.
    pub modules: Vec<Result<Vec<Ptx>, ImageError>>,
    /// NVIDIA's CUDA runtime is part of the file.
    pub has_nvidia_runtime: bool,
    /// Why `ptxe exec` cannot redirect that one, with the cure.
    pub runtime_obstacle: Option<String>,
    /// The shared libraries that it names.
    pub libraries: Vec<String>,
    /// It has a library path that the loader tries before `LD_LIBRARY_PATH`.
    pub has_rpath: bool,
    /// The folders of its `RUNPATH`, or else of its `RPATH`, as they are written.
    pub library_folders: Vec<String>,
    /// The symbols that it takes from shared libraries.
    pub imports: Vec<String>,
}

type File<'a> = ElfFile64<'a, Endianness>;

impl HostBinary {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, ImageError> {
        let damaged = |error| ImageError::damaged(name, error);
        let budget = Budget::of(bytes);
        if bytes.starts_with(ELF_MAGIC) {
            let mut binary = Self::read_linkage(name, bytes)?;
            binary.modules = modules(name, bytes, &budget)?;
            return Ok(binary);
        }
        let mut binary = Self::default();
        for member in ArchiveFile::parse(bytes).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let contents = member.data(bytes).map_err(damaged)?;
            if contents.starts_with(ELF_MAGIC) {
                let name = format!("{name}({})", String::from_utf8_lossy(member.name()));
                binary.modules.extend(modules(&name, contents, &budget)?);
            }
        }
        Ok(binary)
    }

    /// All but the modules, of an ELF file. This decompresses nothing.
    pub fn read_linkage(name: &str, bytes: &[u8]) -> Result<Self, ImageError> {
        linkage(bytes).map_err(|error| ImageError::damaged(name, error))
    }
}

fn linkage(bytes: &[u8]) -> object::Result<HostBinary> {
    let file = File::parse(bytes)?;
    let mut binary = HostBinary::default();
    let runtime = ptxe_redirect::find_runtime(bytes);
    binary.has_nvidia_runtime = runtime.is_some();
    binary.runtime_obstacle = runtime.and_then(Result::err).map(|obstacle| obstacle.to_string());
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    binary.imports = file.imports()?.iter().map(|import| text(import.name())).collect();

    let (endian, sections) = (file.endian(), file.elf_section_table());
    if let Some((entries, strings)) = sections.dynamic(endian, bytes)? {
        let strings = sections.strings(endian, bytes, strings)?;
        let tagged = |tag| entries.iter().filter(move |entry| entry.tag32(endian) == Some(tag));
        for entry in tagged(elf::DT_NEEDED) {
            binary.libraries.push(text(entry.string(endian, strings)?));
        }
        binary.has_rpath =
            tagged(elf::DT_RPATH).next().is_some() && tagged(elf::DT_RUNPATH).next().is_none();
        if let Some(entry) = tagged(elf::DT_RUNPATH).chain(tagged(elf::DT_RPATH)).next() {
            let folders = text(entry.string(endian, strings)?);
            binary.library_folders = folders.split(':').map(str::to_owned).collect();
        }
    }
    Ok(binary)
}

fn modules(
    name: &str,
    bytes: &[u8],
    budget: &Budget,
) -> Result<Vec<Result<Vec<Ptx>, ImageError>>, ImageError> {
    let file = &File::parse(bytes).map_err(|error| ImageError::damaged(name, error))?;
    let mut whole = fatbins(name, file, ".nv_fatbin")?;
    let parts = fatbins(name, file, "__nv_relfatbin")?;
    // The host's compiler drops the wrapper of a device link that nothing registers.
    let wrappers = wrappers(file);
    let is_registered = |fatbin: &PlacedFatbin| match &wrappers {
        Some(versions) => {
            versions.get(&fatbin.address).is_some_and(|&it| it != LINK_WRAPPER_VERSION)
        }
        None => true,
    };
    whole.retain(is_registered);

    let is_alone = whole.len() + parts.len() == 1;
    let mut results = whole.iter().chain(&parts).enumerate().map(|(index, fatbin)| {
        let name = if is_alone { name.to_owned() } else { format!("{name} (part {})", index + 1) };
        fatbin::read(&name, fatbin.bytes, budget)
    });
    let mut modules: Vec<_> = results.by_ref().take(whole.len()).collect();
    if !parts.is_empty() {
        modules.push(joined(results));
    }
    Ok(modules)
}

struct PlacedFatbin<'a> {
    address: u64,
    bytes: &'a [u8],
}

fn fatbins<'a>(
    name: &str,
    file: &File<'a>,
    section: &str,
) -> Result<Vec<PlacedFatbin<'a>>, ImageError> {
    let Some(section) = file.section_by_name(section) else { return Ok(Vec::new()) };
    let contents = section.data().map_err(|error| ImageError::damaged(name, error))?;
    let mut fatbins = Vec::new();
    let mut offset = 0;
    while let Some(padding) = contents[offset..].iter().position(|&byte| byte != 0) {
        offset += padding;
        let rest = &contents[offset..];
        let bytes = fatbin::length(rest)
            .and_then(|length| rest.get(..length))
            .ok_or_else(|| ImageError::damaged(name, "a fatbin does not fit its section"))?;
        let address = section.address().wrapping_add(offset as u64);
        fatbins.push(PlacedFatbin { address, bytes });
        offset += bytes.len();
    }
    Ok(fatbins)
}

/// The version of the wrapper of each fatbin, by the fatbin's address. A device link's output has a
/// version of its own, and its inputs stand for it. `None` for a file that is yet to be linked.
fn wrappers(file: &File) -> Option<HashMap<u64, u32>> {
    let section = file.section_by_name(".nvFatBinSegment");
    let section = section.filter(|_| file.kind() != ObjectKind::Relocatable)?;
    let relocations = file.dynamic_relocations().into_iter().flatten();
    let is_inside = |place: u64| place.wrapping_sub(section.address()) < section.size();
    let targets: HashMap<u64, u64> = (relocations.filter(|&(place, _)| is_inside(place)))
        .map(|(place, relocation)| {
            let symbol = match relocation.target() {
                RelocationTarget::Symbol(index) => {
                    file.dynamic_symbol_table()?.symbol_by_index(index).ok()
                }
                _ => None,
            };
            Some((
                place,
                symbol.map_or(0, |it| it.address()).wrapping_add(relocation.addend() as u64),
            ))
        })
        .collect::<Option<_>>()?;
    let read = |(index, wrapper): (usize, &[u8])| {
        let version = u32::from_le_bytes(field(wrapper, offset_of!(Wrapper, version))?);
        let offset = index * size_of::<Wrapper>() + offset_of!(Wrapper, fatbin);
        let stored = || field(wrapper, offset_of!(Wrapper, fatbin)).map(u64::from_le_bytes);
        let target = targets.get(&section.address().wrapping_add(offset as u64));
        Some((target.copied().or_else(stored)?, version))
    };
    section.data().ok()?.chunks_exact(size_of::<Wrapper>()).enumerate().map(read).collect()
}
