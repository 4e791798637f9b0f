//! `ptxe workarounds` and `ptxe reduce`.

mod actions;
mod entries;
mod reduce;

use std::process::Command;

use ptxe_tests::{is_full_run, ptxe};

/// `ptxe` with these words, and then only the platforms that can run, unless the run is full.
fn on_test_targets(words: &[&str]) -> Command {
    let mut command = ptxe();
    command.args(words);
    if !is_full_run() {
        command.args(["--target", "dg2", "--target", "bmg", "--target", "cpu"]);
    }
    command
}
