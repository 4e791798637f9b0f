//! Knows a stripped runtime by its *layout*: the offset and size of each of its functions. They lie
//! in one section of one object, so a linker keeps their distances.
//!
//! `layouts/` has a file for each release, which `./x layouts` writes from NVIDIA's archive. A line
//! is an offset and a size, both in hexadecimal, and a name.

use include_dir::{Dir, include_dir};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::unwinding::Functions;
use crate::{File, Function, entry_points, has};

static LAYOUTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/layouts");

/// The layout of a `libcudart_static.a`, as the text of its file.
pub fn layout_of(archive: &[u8]) -> Option<String> {
    ArchiveFile::parse(archive).ok()?.members().find_map(|member| {
        let file = File::parse(member.ok()?.data(archive).ok()?).ok()?;
        let section = file.symbol_by_name("cudaMalloc")?.section_index();
        let functions = entry_points(file.symbols());
        let is_together = |it: &Function| {
            file.symbol_by_name(it.name).is_some_and(|it| it.section_index() == section)
        };
        let first = functions.first()?.address;
        let line = |it: &Function| format!("{:x} {:x} {}\n", it.address - first, it.size, it.name);
        (has(&functions, "cudaMalloc") && functions.iter().all(is_together))
            .then(|| functions.iter().map(line).collect())
    })
}

pub fn newest() -> &'static str {
    let releases = LAYOUTS.files().filter_map(|file| file.path().file_stem()?.to_str());
    let numbers = |release: &&str| release.split('.').flat_map(str::parse).collect::<Vec<u32>>();
    releases.max_by_key(numbers).unwrap_or_default()
}

/// The runtime's functions, if every one of a layout is there, and no other reading fits.
pub fn find(unwound: &Functions) -> Option<Vec<Function<'static>>> {
    let mut texts: Vec<&str> = LAYOUTS.files().filter_map(|file| file.contents_utf8()).collect();
    // Many releases have the layout of the one before.
    texts.sort_unstable();
    texts.dedup();
    let mut fits = texts.into_iter().flat_map(|text| places_of(text, unwound));
    fits.next().filter(|_| fits.next().is_none())
}

fn places_of(text: &'static str, unwound: &Functions) -> Vec<Vec<Function<'static>>> {
    let layout = || text.lines().filter_map(parse);
    let Some(second) = layout().nth(1) else { return Vec::new() };
    // Nearly every place fails here, which takes no search.
    let mut ahead = unwound.starts().peekable();
    let may_fit = |start: &u64| {
        let wanted = start.saturating_add(second.address);
        while ahead.next_if(|&later| later < wanted).is_some() {}
        ahead.peek() == Some(&wanted)
    };
    let placed_at = |start: u64| {
        let place = |function: Function<'static>| {
            let address = start.checked_add(function.address)?;
            (unwound.size_at(address)? == function.size).then_some(Function { address, ..function })
        };
        layout().map(place).collect()
    };
    unwound.starts().filter(may_fit).filter_map(placed_at).collect()
}

fn parse(line: &str) -> Option<Function<'_>> {
    let mut words = line.split(' ');
    let mut number = || u64::from_str_radix(words.next()?, 16).ok();
    Some(Function { address: number()?, size: number()?, name: words.next()? })
}
