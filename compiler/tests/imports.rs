//! The compiler's modules import each other in one direction.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The IR and its analyses need each other: the printer and the verifier ask for dominators.
const FOUNDATION: [&str; 2] = ["ir", "analysis"];

fn text_of(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(folder) => folder.map(|entry| text_of(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn no_module_above_the_ir_is_in_an_import_circle() {
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let text = text_of(&path);
        let first_word =
            |rest: &str| rest.chars().take_while(|&c| c.is_lowercase() || c == '_').collect();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let imported = text.split("crate::").skip(1).map(first_word).filter(|other| *other != name);
        imports.insert(name.clone(), imported.collect());
    }
    assert!(imports["pipeline"].contains("passes") && imports["passes"].contains("translate"));
    imports.retain(|name, _| !FOUNDATION.contains(&name.as_str()));
    // What imports none of the rest is in no circle.
    loop {
        let rest: BTreeSet<String> = imports.keys().cloned().collect();
        imports.retain(|_, imported| !imported.is_disjoint(&rest));
        if imports.len() == rest.len() {
            break;
        }
    }
    assert!(imports.is_empty(), "{imports:#?}");
}
