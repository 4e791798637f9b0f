//! Reads the entries, which saves each process a millisecond, and names them in the enum `Bug`.

#[allow(dead_code)]
#[path = "src/action.rs"]
mod action;
#[allow(dead_code)]
#[path = "src/entry.rs"]
mod entry;

use std::path::PathBuf;
use std::{env, fs};

use action::Action;
use entry::{Entry, EntryError};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut entries = Vec::new();
    for folder in fs::read_dir(env::var("CARGO_MANIFEST_DIR")?)? {
        let path = folder?.path().join("entry.ron");
        let Ok(text) = fs::read_to_string(&path) else { continue };
        entries.push(Entry::parse(&text).map_err(|EntryError { line, column, message }| {
            format!("{}:{line}:{column}: {message}", path.display())
        })?);
    }
    entries.sort_by(|left, right| left.id.cmp(&right.id));
    let output = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(output.join("entries.bin"), postcard::to_allocvec(&entries)?)?;
    let ids: Vec<&str> = entries.iter().map(|entry| entry.id.as_str()).collect();
    let variants: Vec<String> =
        ids.iter().map(|id| id.split('-').map(capitalised).collect()).collect();
    let code = format!(
        "/// An entry that ptxe ships, by its id.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Bug {{ {} }}
        const IDS: &[&str] = &{ids:?};",
        variants.join(", ")
    );
    Ok(fs::write(output.join("bugs.rs"), code)?)
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
