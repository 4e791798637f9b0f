//! The catalogue of compiler bugs and their remedies: one folder for each, with an `entry.ron`.
//!
//! `docs/catalogue.md` describes the format.

mod action;
mod entry;
mod print;

use include_dir::{Dir, include_dir};

pub use action::{Action, Need, is_compiler_variable};
pub use entry::{Compiler, Entry, EntryError, Remedy, Symptom};

pub const ENTRY_FILE: &str = "entry.ron";
pub const PATTERNS_FILE: &str = "patterns.ron";
pub const REPRODUCER_FILE: &str = "reproducer.spvasm";
pub const TRIGGER_FILE: &str = "trigger.ptx";

include!(concat!(env!("OUT_DIR"), "/bugs.rs"));

impl Bug {
    pub fn id(self) -> &'static str {
        IDS[self as usize]
    }
}

static FOLDERS: Dir = include_dir!("$CARGO_MANIFEST_DIR");

/// The entries that ptxe ships, in the order of their ids.
pub fn embedded_entries() -> Vec<Entry> {
    let packed = include_bytes!(concat!(env!("OUT_DIR"), "/entries.bin"));
    postcard::from_bytes(packed).expect("the build script wrote them")
}

/// The path and text of each `entry.ron` that ptxe ships.
pub fn embedded_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    each_named(ENTRY_FILE)
}

/// The path and text of each entry's patterns.
pub fn embedded_patterns() -> impl Iterator<Item = (&'static str, &'static str)> {
    each_named(PATTERNS_FILE)
}

fn each_named(name: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FOLDERS.dirs().filter_map(move |folder| {
        let file = folder.get_file(folder.path().join(name))?;
        Some((file.path().to_str()?, file.contents_utf8()?))
    })
}

/// The name and text of each file in the folder of an entry that ptxe ships.
pub fn embedded_folder(id: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let files = FOLDERS.get_dir(id).into_iter().flat_map(Dir::files);
    files.filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents_utf8()?)))
}
