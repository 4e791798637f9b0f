//! Lets a library of another Debian release load into any process. Only the tables that bind its
//! symbols change, and no byte of code or data.
//!
//! - The package's libraries get names and symbol versions of their own, so that its libstdc++
//!   stands beside the one that the process may have.
//! - The C library is the process's, which may be older than the package's.

use object::elf::{self, FileHeader64};
use object::read::elf::{Dyn, FileHeader, SectionHeader};
use object::{LittleEndian as LE, ReadRef};

type Header = FileHeader64<LE>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What a process can have only one of.
const SYSTEM_LIBRARIES: [&str; 7] =
    ["ld-linux-x86-64", "libc", "libm", "libdl", "libpthread", "librt", "libgcc_s"];
/// The last glibc 2.N whose symbols keep their versions.
const OLDEST_GLIBC: u32 = 34;
/// Without such a prefix, a newer function's name is that of an older one which will do.
const NEWER_PREFIXES: [&str; 2] = ["__isoc23_", "arc4"];

/// The libraries of its own package that a library needs.
pub fn dependencies<'a>(data: impl ReadRef<'a>) -> Result<Vec<String>> {
    let names = library_names(data, &[elf::DT_NEEDED])?.into_iter();
    Ok(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}

/// `prefix` takes the place of `lib` in the names of the package's libraries.
pub fn relink(library: &mut [u8], prefix: [u8; 3]) -> Result<()> {
    let mut edits = Edits { data: library, list: Vec::new() };
    for name in library_names(edits.data, &[elf::DT_NEEDED, elf::DT_SONAME])? {
        edits.set(name, prefix);
    }
    rebind_symbols(&mut edits)?;
    for (offset, bytes) in edits.list {
        library[offset..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(())
}

struct Edits<'a> {
    data: &'a [u8],
    list: Vec<(usize, Vec<u8>)>,
}

impl Edits<'_> {
    /// `place` lies in the data.
    fn set<T: ?Sized>(&mut self, place: &T, bytes: impl Into<Vec<u8>>) {
        let offset = (&raw const *place).addr() - self.data.as_ptr().addr();
        self.list.push((offset, bytes.into()));
    }

    fn rename_version(&mut self, name: &[u8], hash: &object::U32<LE>) {
        let renamed = name.to_ascii_lowercase();
        self.set(hash, elf::hash(&renamed).to_le_bytes());
        self.set(name, renamed);
    }
}

fn is_own(library: &[u8]) -> bool {
    let stem = library.split(|byte| *byte == b'.').next().unwrap_or_default();
    stem.starts_with(b"lib") && !SYSTEM_LIBRARIES.iter().any(|name| name.as_bytes() == stem)
}

fn library_names<'a>(data: impl ReadRef<'a>, tags: &[u32]) -> Result<Vec<&'a [u8]>> {
    let sections = Header::parse(data)?.sections(LE, data)?;
    let (entries, link) = sections.dynamic(LE, data)?.ok_or("it is not a shared library")?;
    let strings = sections.strings(LE, data, link)?;
    let mut names = Vec::new();
    for entry in entries.iter().filter(|it| it.tag32(LE).is_some_and(|tag| tags.contains(&tag))) {
        names.push(entry.val32(LE).and_then(|at| strings.get(at).ok()).ok_or("a name is damaged")?);
    }
    names.retain(|name| is_own(name));
    Ok(names)
}

fn rebind_symbols(edits: &mut Edits) -> Result<()> {
    let data = edits.data;
    let sections = Header::parse(data)?.sections(LE, data)?;
    let symbols = sections.symbols(LE, data, elf::SHT_DYNSYM)?;
    let strings = symbols.strings();

    if let Some((mut definitions, _)) = sections.gnu_verdef(LE, data)? {
        while let Some((definition, mut names)) = definitions.next()? {
            let is_version = definition.vd_flags.get(LE) & elf::VER_FLG_BASE == 0;
            if let Some(name) = names.next()?.filter(|_| is_version) {
                edits.rename_version(name.name(LE, strings)?, &definition.vd_hash);
            }
        }
    }
    let mut too_new = Vec::new();
    if let Some((mut needs, _)) = sections.gnu_verneed(LE, data)? {
        while let Some((need, mut versions)) = needs.next()? {
            while let Some(version) = versions.next()? {
                let name = version.name(LE, strings)?;
                if is_own(need.file(LE, strings)?) {
                    edits.rename_version(name, &version.vna_hash);
                } else if glibc_release(name) > Some(OLDEST_GLIBC) {
                    edits.set(&version.vna_flags, elf::VER_FLG_WEAK.to_le_bytes());
                    too_new.push(version.vna_other.get(LE));
                }
            }
        }
    }
    let versions = sections.iter().find_map(|section| section.gnu_versym(LE, data).transpose());
    let versions = versions.transpose()?.map_or(&[][..], |(versions, _)| versions);
    for (index, symbol) in symbols.iter().enumerate() {
        // A unique symbol is shared by name alone, whatever its version.
        if symbol.st_bind() == elf::STB_GNU_UNIQUE {
            edits.set(&symbol.st_info, [elf::STB_GLOBAL << 4 | symbol.st_type()]);
        }
        if let Some(version) = versions.get(index).filter(|it| too_new.contains(&it.0.get(LE))) {
            edits.set(version, elf::VER_NDX_GLOBAL.to_le_bytes());
            let name = symbols.symbol_name(LE, symbol)?;
            let prefix = NEWER_PREFIXES.iter().find(|prefix| name.starts_with(prefix.as_bytes()));
            let start = symbol.st_name.get(LE) + prefix.map_or(0, |prefix| prefix.len() as u32);
            edits.set(&symbol.st_name, start.to_le_bytes());
        }
    }
    Ok(())
}

/// N, for the version `GLIBC_2.N`.
fn glibc_release(version: &[u8]) -> Option<u32> {
    str::from_utf8(version).ok()?.strip_prefix("GLIBC_2.")?.parse().ok()
}
