//! Rebuilds the crate when an entry changes.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
