//! The catalogue's entries that decide about vISA, run as machine code.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use ptxe_tests::in_repository;

use crate::case::Case;
use crate::translation::snippets_on;
use crate::{trial, values};

/// Each fragile pattern's entry, and the snippet that replaces the pattern.
const FRAGILE: [(&str, &str); 2] =
    [("pointer-bitcast-crash", "pointer_bits"), ("private-copy-memory-crash", "copy_word")];

pub fn trials() -> Vec<Trial> {
    let mut trials =
        vec![trial("catalogue::upper_lanes_are_wrong_without_the_entry".into(), upper_lanes)];
    for (id, snippet) in FRAGILE {
        let forced = format!("{id}=on");
        for (name, device, options, uses_visa) in [
            ("visa_on_old_igc", "sim:dg2", &["--igc", "1.0"][..], true),
            ("spirv_on_old_igc", "sim:dg2", &["--igc", "1.0", "--prefer", "spirv"], false),
            ("visa_forced_on_bmg", "sim:bmg", &["--workaround", &forced], true),
            ("visa_forced_on_dg2", "sim:dg2", &["--workaround", &forced], true),
            ("plain_on_bmg", "sim:bmg", &[], false),
            ("plain_on_cpu", "cpu", &[], false),
        ] {
            let case = trigger(id).with_options(options);
            trials.push(trial(format!("catalogue::{id}::{name}"), move || {
                let snippets = snippets_on(&case, device)?;
                ensure!(
                    snippets.iter().any(|used| used == snippet) == uses_visa,
                    "its snippets are {snippets:?}"
                );
                values::check(&case, device)
            }));
        }
    }
    trials
}

/// The triggers, with the routes forced that only an old IGC would take.
pub fn cases_with_snippets() -> impl Iterator<Item = Case> {
    FRAGILE
        .into_iter()
        .map(|(id, _)| trigger(id).with_options(&["--workaround", &format!("{id}=on")]))
}

fn trigger(id: &str) -> Case {
    let case = Case::read(&in_repository(&format!("workarounds/{id}/trigger.ptx")));
    Case { name: id.to_owned(), ..case.expect("the trigger is a case") }
}

fn upper_lanes() -> Result<()> {
    let case = Case::read(&in_repository("tests/cases/snippet_in_a_whole_warp.ptx"))?;
    let case = case.with_options(&["--workaround", "visa-subgroup-32-upper-lanes=off"]);
    let launch = &case.launches[0];
    let (output, buffers) = values::run(&case, launch, "sim:dg2")?;
    ensure!(output.code == Some(0), "the launch failed: {output}");
    let wrong = values::wrong_elements(&launch.buffers[0], &buffers[0])?;
    let lanes: Vec<_> = wrong.into_iter().map(|(lane, _)| lane).collect();
    ensure!(lanes == Vec::from_iter(16..32), "the wrong lanes are {lanes:?}");
    Ok(())
}
