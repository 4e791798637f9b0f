//! The harness itself: a case that states something false, or nothing, must fail.

use anyhow::{Result, bail, ensure};
use libtest_mimic::Trial;
use ptxe_tests::{built, exec, in_repository};

use crate::case::Case;
use crate::{trial, values};

const LAUNCH: &str = "// run: --grid 1 --block 2 u32=2 f32=2 f32:1,2 f32:10,20\n";

/// What follows the launch of examples/saxpy.ptx, which gives 12 and 24, and the complaint.
const FALSEHOODS: [(&str, &str, &str); 9] = [
    ("wrong_value", "// expect: 3 f32:12,25", "[1] is 24.0"),
    ("too_few_values", "// expect: 3 f32:12", "has 8 bytes, not 4"),
    ("past_the_ulps", "// expect: 3 f32:12,0f41C00002\n// ulps: 1", "[1] is 24.0"),
    ("nan_for_a_number", "// expect: 3 f32:12,nan\n// ulps: 1e10", "[1] is 24.0"),
    ("line_not_printed", "// prints: hello", "expected the lines"),
    ("error_not_given", "// error: trap", "expected exit status 1"),
    ("nothing_expected", "", "each expect something"),
    ("misspelt_directive", "// expect: 2 f32:1,2\n// expcet: 3 f32:0,0", "is no directive"),
    ("stray_directive", "// expect: 2 f32:1,2\n\n// expect: 3 f32:0,0", "opening comments"),
];

pub fn trials() -> Vec<Trial> {
    let trials = FALSEHOODS.map(|(name, lines, complaint)| {
        trial(format!("harness::{name}"), move || is_refused(lines, complaint))
    });
    trials.into_iter().chain([trial("harness::runner_for_cards".into(), runner_launches)]).collect()
}

/// ptxe's libcuda stands in for NVIDIA's.
fn runner_launches() -> Result<()> {
    let case = Case::read(&in_repository("tests/cases/cluster_neighbours.ptx"))?;
    let launch = &case.launches[0];
    let mut runner = exec("cpu", built("nvidia-run"));
    runner.arg(&case.path);
    let (output, buffers) = values::run_with(runner, launch)?;
    values::compare(launch, &output, &buffers)
}

fn is_refused(lines: &str, complaint: &str) -> Result<()> {
    let case = Case::with_header(&in_repository("examples/saxpy.ptx"), &format!("{LAUNCH}{lines}"));
    let outcome = case.and_then(|case| values::check(&case, &ptxe_tests::devices()[0]));
    let Err(error) = outcome else { bail!("it passes") };
    ensure!(format!("{error:#}").contains(complaint), "it fails otherwise: {error:#}");
    Ok(())
}
