//! Embeds every `.visa` file of this folder.

use std::fmt::Write as _;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut paths = fs::read_dir(env::var("CARGO_MANIFEST_DIR")?)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "visa"));
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    let mut list = String::new();
    for path in paths {
        write!(list, "({:?}, include_str!({path:?})),", path.file_stem().unwrap_or_default())?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("snippets.rs"), format!("&[{list}]"))?)
}
