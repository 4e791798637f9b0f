//! One launch with all that it needs, and its form on disk.
//!
//! `NAME.ptx` is the kernel's source, and its first line names `NAME.json`, which describes the
//! launch. `NAME.bin` holds the regions' bytes, one after the other.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ptxe_compiler::{DataVariable, Module, Prefer};
use ptxe_tools::cache::Key;
use ptxe_tools::write_atomically;
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure, error};
use crate::{Buffer, Kernel, Launch, Limit, Settings};

const VERSION: u32 = 1;
const FIRST_LINE: &str = "// compare: ";
/// An address this close to a region is meant for it, as an array's end or a base for indices from 1.
const NEAR: u64 = 4096;

/// A launch that can be repeated in another process.
#[derive(Serialize, Deserialize)]
pub struct Case {
    version: u32,
    pub(super) kernel: String,
    pub(super) launch: Launch,
    choices: Choices,
    pub(super) limits: Vec<(Limit, u64)>,
    pub(super) parameters: Vec<u8>,
    pub(super) regions: Vec<Region>,
    /// The pointers to the module's functions, as they were in the program.
    #[serde(default)]
    pub(super) functions: Option<Range<u64>>,
    /// The sources that are linked before the kernel's own, and after it.
    linked: [Vec<String>; 2],
    #[serde(skip)]
    ptx: String,
    #[serde(skip)]
    pub(super) memory: Vec<u8>,
}

/// The settings that shaped the usual build.
#[derive(Serialize, Deserialize)]
struct Choices {
    device: String,
    igc: Option<String>,
    prefer: Option<String>,
    table: Option<PathBuf>,
    workarounds: Vec<(String, bool)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Region {
    /// What messages call it.
    pub name: String,
    pub home: Home,
    /// Where it was in the program.
    pub address: u64,
    pub size: usize,
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Home {
    Allocation,
    /// With the number of earlier variables of this name.
    Variable(String, usize),
    Heap,
}

impl Home {
    pub fn of_variables(ptx: &Module) -> impl Iterator<Item = (Self, &DataVariable)> {
        let mut counts = HashMap::new();
        ptx.data().variables.iter().map(move |variable| {
            let count = counts.entry(&variable.name).and_modify(|count| *count += 1).or_insert(0);
            (Self::Variable(variable.name.clone(), *count), variable)
        })
    }
}

impl Case {
    /// As yet without memory.
    pub(super) fn new(kernel: &Kernel, launch: &Launch, parameters: &[u8]) -> Self {
        let (context, name) = (kernel.context(), &kernel.signature().name);
        let settings = context.device().settings();
        let mut before: Vec<_> =
            kernel.module().ptx.sources().map(|(_, text)| text.to_owned()).collect();
        let own = before.iter().position(|text| declares(text, name)).unwrap_or(0);
        let after = before.split_off(own + 1);
        let prefer = |prefer| if prefer == Prefer::Visa { "visa" } else { "spirv" }.to_owned();
        Self {
            version: VERSION,
            kernel: name.clone(),
            launch: *launch,
            choices: Choices {
                device: context.device().name().to_owned(),
                igc: settings.igc.clone(),
                prefer: settings.prefer.map(prefer),
                table: settings.table.as_ref().and_then(|it| std::path::absolute(it).ok()),
                workarounds: settings.workarounds.clone(),
            },
            limits: [Limit::Stack, Limit::Printf, Limit::Heap]
                .map(|limit| (limit, context.limit(limit)))
                .to_vec(),
            parameters: parameters.to_vec(),
            regions: Vec::new(),
            functions: Some(function_addresses(
                &kernel.module().ptx,
                kernel.module().data.as_ref(),
            )),
            ptx: before.pop().unwrap_or_default(),
            linked: [before, after],
            memory: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, region: Region, bytes: &[u8]) {
        self.regions.push(region);
        self.memory.extend_from_slice(bytes);
    }

    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    pub(super) fn ptx(&self) -> &str {
        &self.ptx
    }

    /// The module, with `ptx` as the kernel's own source.
    pub fn link(&self, ptx: &str) -> Result<Module> {
        let [before, after] = self.linked.each_ref().map(|it| it.iter().map(String::as_str));
        let texts = before.chain([ptx]).chain(after);
        Ok(Module::link(&texts.map(|text| ("case", text.as_bytes())).collect::<Vec<_>>())?)
    }

    /// `settings`, with the case's own wherever they leave a choice open.
    pub fn settings(&self, settings: &Settings) -> Settings {
        let (own, given) = (&self.choices, settings.clone());
        Settings {
            device: given.device.or_else(|| Some(own.device.clone())),
            igc: given.igc.or_else(|| own.igc.clone()),
            prefer: given.prefer.or_else(|| own.prefer.as_ref()?.parse().ok()),
            table: given.table.or_else(|| own.table.clone()),
            workarounds: [own.workarounds.clone(), given.workarounds].concat(),
            ..given
        }
    }

    /// Gives the path of the PTX file.
    pub(super) fn save(&self, folder: &Path) -> io::Result<PathBuf> {
        let description = serde_json::to_vec_pretty(self)?;
        let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || *letter == '_';
        let name: String = self.kernel.chars().filter(is_plain).take(64).collect();
        let key = Key::of([&description, self.ptx.as_bytes(), &self.memory]).to_hex();
        let file = folder.join(format!("{name}-{}.ptx", &key[..8]));
        let json = std::path::absolute(file.with_extension("json"))?;
        // It holds the program's data.
        ptxe_tools::create_private_dir(folder)?;
        write_atomically(&json, &description)?;
        write_atomically(&file.with_extension("bin"), &self.memory)?;
        write_atomically(
            &file,
            format!("{FIRST_LINE}{}\n{}", json.display(), self.ptx).as_bytes(),
        )?;
        Ok(file)
    }

    /// The case that the text of `file` names, if any. Files beside it come before those at the
    /// saved path, so that a case can be moved, and a reduction can be written anywhere.
    pub fn named_in(file: &Path, text: &str) -> Result<Option<Self>> {
        let named = text.lines().next().and_then(|line| line.strip_prefix(FIRST_LINE));
        let Some(named) = named.map(Path::new) else { return Ok(None) };
        let beside = file.with_file_name(named.file_name().unwrap_or_default());
        let json = if beside.is_file() { beside } else { file.with_file_name(named) };
        let read = |path: &Path| {
            let bytes =
                if path.is_file() { fs::read(path) } else { Err(io::ErrorKind::NotFound.into()) };
            bytes.map_err(|cause| error!(NotFound, "cannot read {}: {cause}", path.display()))
        };
        let mut case: Self = serde_json::from_slice(&read(&json)?)
            .map_err(|cause| error!(InvalidArgument, "{} is no case: {cause}", json.display()))?;
        ensure!(
            case.version == VERSION,
            InvalidArgument,
            "{} has version {}, and this ptxe reads version {VERSION}",
            json.display(),
            case.version
        );
        let memory = json.with_extension("bin");
        (case.ptx, case.memory) = (text.to_owned(), read(&memory)?);
        let size = case.regions.iter().try_fold(0usize, |sum, it| sum.checked_add(it.size));
        ensure!(
            size == Some(case.memory.len()),
            InvalidArgument,
            "{} does not have the size of the regions in {}",
            memory.display(),
            json.display()
        );
        Ok(Some(case))
    }
}

pub(super) fn function_addresses(ptx: &Module, data: Option<&Buffer>) -> Range<u64> {
    ptx.function_addresses(data.map_or(0, Buffer::address))
}

fn declares(source: &str, kernel: &str) -> bool {
    source.split(".entry").skip(1).any(|rest| {
        let after = rest.trim_start().strip_prefix(kernel);
        after.is_some_and(|it| {
            it.starts_with(|next: char| next.is_whitespace() || "({".contains(next))
        })
    })
}

/// The 8-byte words that start at each multiple of `step`, with their offsets.
pub(super) fn words(bytes: &[u8], step: usize) -> impl Iterator<Item = (usize, u64)> {
    let word = |offset| Some((offset, u64::from_le_bytes(*bytes[offset..].first_chunk()?)));
    (0..bytes.len()).step_by(step).map_while(word)
}

/// Tells which of several ranges a word would point into.
pub(super) struct AddressMap(Vec<(Range<u64>, usize)>);

impl AddressMap {
    pub fn new(ranges: impl Iterator<Item = Range<u64>>) -> Self {
        let mut ranges: Vec<_> = ranges.zip(0..).collect();
        ranges.sort_by_key(|(range, _)| (range.start, range.end));
        Self(ranges)
    }

    /// The position that the range had in the list.
    pub fn find(&self, word: u64) -> Option<usize> {
        // Most words are small numbers, or zero.
        if word < self.0.first()?.0.start.saturating_sub(NEAR) {
            return None;
        }
        let next = self.0.partition_point(|(range, _)| range.start <= word);
        let distance =
            |range: &Range<u64>| word.saturating_sub(range.end) + range.start.saturating_sub(word);
        let neighbours = self.0[next.saturating_sub(1)..].iter().take(2);
        let (range, index) = neighbours.min_by_key(|(range, _)| distance(range))?;
        (distance(range) <= NEAR).then_some(*index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_belongs_to_the_range_that_holds_it_or_else_to_a_near_one() {
        let map =
            AddressMap::new([0x20100..0x20200, 0x10000..0x10010, 0x20000..0x20100].into_iter());
        let found = [0, 0xfffc, 0x10010, 0x18000, 0x200ff, 0x20100, 0x20200, u64::MAX];
        assert_eq!(
            found.map(|word| map.find(word)),
            [None, Some(1), Some(1), None, Some(2), Some(0), Some(0), None]
        );
    }
}
