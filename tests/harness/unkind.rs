//! The simulator is as unkind as a card: a case fails there without what orders its threads.

use std::fs;

use anyhow::{Result, bail, ensure};
use libtest_mimic::Trial;
use ptxe_tests::in_repository;

use crate::case::Case;
use crate::{trial, values};

enum Removed {
    Text(&'static str),
    Remedy(&'static str),
}

use Removed::*;

const BOTH: &[&str] = &["sim:bmg", "sim:dg2"];
/// One order of the threads may be a lucky one.
const SEEDS: [&str; 4] = ["0", "1", "2", "3"];
const WRONG: &str = "wrong values";
const INCOHERENT: &str = "an L1 and memory disagree";

/// A case, what it loses, where it must then fail, and the complaint.
const REMOVALS: [(&str, Removed, &[&str], &str); 6] = [
    ("messages_between_blocks", Text("fence.acquire.gpu;"), BOTH, WRONG),
    ("messages_between_blocks", Text("fence.release.gpu;"), BOTH, WRONG),
    ("look_back_scan", Text(".cg"), BOTH, INCOHERENT),
    ("lock_between_warps", Text("membar.gl;"), BOTH, WRONG),
    ("lock_between_warps", Text(".volatile"), &["sim:dg2"], INCOHERENT),
    ("lock_between_warps", Remedy("fused-threads-starve"), &["sim:dg2"], "starves thread"),
];

pub fn trials() -> Vec<Trial> {
    let trials = REMOVALS.into_iter().map(|(name, removed, devices, complaint)| {
        let (Text(what) | Remedy(what)) = removed;
        trial(format!("{name}::fails_without::{}", what.trim_matches(['.', ';'])), move || {
            let folder = tempfile::tempdir()?;
            let case = Case::read(&in_repository(&format!("tests/cases/{name}.ptx")))?;
            let case = match removed {
                Remedy(id) => case.with_options(&["--workaround", &format!("{id}=off")]),
                Text(text) => {
                    let path = folder.path().join("weakened.ptx");
                    fs::write(&path, fs::read_to_string(&case.path)?.replace(text, ""))?;
                    Case::read(&path)?
                }
            };
            devices.iter().try_for_each(|device| fails(&case, device, complaint))
        })
    });
    trials.collect()
}

fn fails(case: &Case, device: &str, complaint: &str) -> Result<()> {
    let check = |seed| values::check(&case.with_options(&["--seed", seed]), device).err();
    let Some(error) = SEEDS.into_iter().find_map(check) else { bail!("it passes on {device}") };
    ensure!(format!("{error:#}").contains(complaint), "it fails otherwise on {device}: {error:#}");
    Ok(())
}
