//! The catalogue's triggers as cases, where `ptxe workarounds verify` does not try them.
//!
//! `verify` switches each action on the compilers that have the bug, by the default routes.

use anyhow::{Context, Result};
use libtest_mimic::Trial;
use ptxe_tests::{devices, emulated_sample, in_repository};
use ptxe_workarounds::{Action, Entry, TRIGGER_FILE};

use crate::case::Case;
use crate::{trial, values};

/// Each device, with a prefix of IGC's version.
const DEVICES: [(&str, &str); 4] =
    [("cpu", "2"), ("sim:bmg", "2"), ("sim:dg2", "2"), ("sim:dg2", "1")];

pub fn trials() -> Vec<Trial> {
    let (mut trials, devices) = (Vec::new(), devices());
    let has_simulator = devices.iter().any(|device| device.starts_with("sim:"));
    let is_card = |device: &&String| *device != "cpu" && !device.starts_with("sim:");
    for (_, text) in ptxe_workarounds::embedded_files() {
        let entry = Entry::parse(text).expect("the entry is valid");
        let path = in_repository(&format!("workarounds/{}/{TRIGGER_FILE}", entry.id));
        if !path.exists() {
            continue;
        }
        for card in devices.iter().filter(is_card).cloned().chain(emulated_sample(&entry.id, 8)) {
            let path = path.clone();
            trials.push(trial(format!("trigger::{}::{card}", entry.id), move || {
                let case = with_all_remedies(Case::read(&path)?);
                if case.runs_on(&card) { values::check(&case, &card) } else { Ok(()) }
            }));
        }
        let case = Case::read(&path);
        // With nothing to switch, `verify` has run it, unless its launch must fail.
        let is_covered = entry.action == Some(Action::NeverEmitted)
            && case.as_ref().is_ok_and(|case| case.launches.iter().all(|it| it.failure.is_empty()));
        if has_simulator && !is_covered {
            trials.push(trial(format!("trigger::{}", entry.id), move || {
                check(&with_all_remedies(case?))
            }));
        }
    }
    trials
}

/// A trigger may turn off other remedies to show its bug. A user has them all.
fn with_all_remedies(mut case: Case) -> Case {
    let is_kept = |option: &&[String]| option.last().is_some_and(|value| value.ends_with("=on"));
    case.options = case.options.chunks(2).filter(is_kept).flatten().cloned().collect();
    case
}

fn check(case: &Case) -> Result<()> {
    for (device, igc) in DEVICES.into_iter().filter(|(device, _)| case.runs_on(device)) {
        // There is no vISA on `cpu`, so both preferences give the same code.
        for prefer in ["spirv", "visa"].into_iter().take(if device == "cpu" { 1 } else { 2 }) {
            values::check(&case.with_options(&["--igc", igc, "--prefer", prefer]), device)
                .with_context(|| format!("on {device} with --igc {igc} --prefer {prefer}"))?;
        }
    }
    Ok(())
}
