//! Each trigger of the catalogue gives right values with a compiler that has the bug.

use libtest_mimic::Trial;
use ptxe_tests::in_repository;
use ptxe_workarounds::{Entry, TRIGGER_FILE};

use crate::case::Case;
use crate::{trial, values};

pub fn trials() -> Vec<Trial> {
    let entries = ptxe_workarounds::embedded_files()
        .map(|(_, text)| Entry::parse(text).expect("the entry is valid"));
    entries.filter_map(trial_of).collect()
}

fn trial_of(entry: Entry) -> Option<Trial> {
    let path = in_repository(&format!("workarounds/{}/{TRIGGER_FILE}", entry.id));
    let (version, platforms) = entry.broken.into_iter().next()?;
    let device = ["cpu", "sim:dg2", "sim:bmg"]
        .into_iter()
        .find(|it| platforms.iter().any(|name| it.ends_with(name)))?;
    let check = move |case: Case| match case.refusal.is_empty() {
        true => values::check(
            &case.with_options(&["--igc", if version.starts_with("1.") { "1" } else { "2" }]),
            device,
        ),
        false => values::check_refusal(&case),
    };
    path.exists()
        .then(|| trial(format!("trigger::{}", entry.id), move || check(Case::read(&path)?)))
}
