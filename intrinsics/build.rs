//! Rebuilds the crate when the data that it embeds changes.

fn main() {
    for path in ["table", "routines", "targets.ron"] {
        println!("cargo::rerun-if-changed={path}");
    }
}
