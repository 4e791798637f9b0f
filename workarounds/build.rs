//! Names each entry in the enum `Bug`, and rebuilds the crate when one changes.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut ids = Vec::new();
    for folder in fs::read_dir(env::var("CARGO_MANIFEST_DIR")?)? {
        let folder = folder?;
        if folder.path().join("entry.ron").exists() {
            ids.push(folder.file_name().to_string_lossy().into_owned());
        }
    }
    ids.sort();
    let variants: Vec<String> =
        ids.iter().map(|id| id.split('-').map(capitalised).collect()).collect();
    let code = format!(
        "/// An entry that ptxe ships, by the name of its folder.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Bug {{ {} }}
        const IDS: &[&str] = &{ids:?};",
        variants.join(", ")
    );
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bugs.rs"), code)?)
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
