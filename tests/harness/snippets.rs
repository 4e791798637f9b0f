//! Every file in visa_snippets must be executed, against its twin, by a case that can tell.
//!
//! That a case's code holds a snippet does not show that it runs, or that its result matters. So
//! the case must also notice when one instruction of the snippet is changed.

use std::fs;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use libtest_mimic::Trial;

use crate::case::Case;
use crate::translation::snippets_on;
use crate::{trial, values};

/// A case, and the snippets in its code for one device.
struct Use {
    case: Case,
    device: &'static str,
    snippets: Vec<String>,
}

pub fn trials(cases: Vec<Case>) -> Vec<Trial> {
    let shared = Arc::new((cases, OnceLock::new()));
    let trials = ptxe_visa_snippets::EMBEDDED.iter().map(|&(name, text)| {
        let shared = shared.clone();
        trial(format!("snippet::{name}"), move || {
            check(name, text, shared.1.get_or_init(|| uses(&shared.0)))
        })
    });
    trials.collect()
}

fn uses(cases: &[Case]) -> Vec<Use> {
    let pairs = ["sim:bmg", "sim:dg2"]
        .into_iter()
        .flat_map(|device| cases.iter().map(move |case| (case, device)));
    let runnable = pairs.filter(|(case, device)| case.runs_on(device) && !case.launches.is_empty());
    // A case that does not compile fails its own tests.
    let uses = runnable.filter_map(|(case, device)| {
        Some(Use { case: case.clone(), device, snippets: snippets_on(case, device).ok()? })
    });
    uses.collect()
}

fn check(name: &str, text: &str, uses: &[Use]) -> Result<()> {
    let mut users: Vec<_> =
        uses.iter().filter(|it| it.snippets.iter().any(|used| used == name)).collect();
    ensure!(!users.is_empty(), "no file in tests/cases makes a simulated device run it");
    // A case with few snippets is most likely about this one.
    users.sort_by_key(|it| it.snippets.len());
    for Use { case, device, .. } in &users {
        if notices_a_mutation(case, device, name, text)? {
            return check_twin(case, device, name)
                .with_context(|| format!("its twin, in {}", case.name));
        }
    }
    let names: Vec<_> = users.iter().map(|it| &it.case.name).collect();
    bail!("whichever of its instructions is changed, {names:?} still pass")
}

fn check_twin(case: &Case, device: &str, name: &str) -> Result<()> {
    let portable = case.with_options(&["--prefer", "spirv"]);
    let has_twin_here = !snippets_on(&portable, device)?.iter().any(|used| used == name);
    values::check(&portable, if has_twin_here { device } else { "cpu" })
}

fn notices_a_mutation(case: &Case, device: &str, name: &str, text: &str) -> Result<bool> {
    values::check(case, device)?;
    // Hints and pauses change no value: only the count of executed instructions shows that they ran.
    let has_results = text.contains("outputs: [") && !text.contains("outputs: []");
    for mutated in mutations(text) {
        let table = tempfile::tempdir()?;
        fs::write(table.path().join(format!("{name}.visa")), mutated)?;
        let mutant = case.with_options(&["--table", &table.path().to_string_lossy(), "--stats"]);
        for launch in &case.launches {
            let (output, buffers) = values::run(&mutant, launch, device)?;
            // A mutant that does not compile, or that is replaced by its twin, shows nothing.
            let ran = output.code == Some(0) || output.stderr.contains("block (");
            if !ran || output.stderr.contains("warning") {
                break;
            }
            let counts_differ = || {
                let (original, _) = values::run(&case.with_options(&["--stats"]), launch, device)?;
                anyhow::Ok(original.stderr != output.stderr)
            };
            if values::compare(launch, &output, &buffers).is_err()
                || (!has_results && counts_differ()?)
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The snippet without one instruction, with one move that also adds, with one product for a sum, or
/// with one `or` that sets no bit. The last ones come first.
fn mutations(text: &str) -> Vec<String> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let mut mutations = Vec::new();
    for (index, line) in lines.iter().enumerate().rev() {
        if line.is_empty() || line.starts_with(['/', '#', '.', '{', '}']) {
            continue;
        }
        let adding = line.strip_prefix("mov ").map(|operands| format!("add {operands} 0x4:uw"));
        let product = line.strip_prefix("add ").map(|operands| format!("mul {operands}"));
        let unset = line.rsplit_once(" 0x").filter(|_| line.starts_with("or "));
        let unset = unset.map(|(rest, _)| format!("{rest} 0x0:ud"));
        for changed in adding.iter().chain(&product).chain(&unset).map(String::as_str).chain([""]) {
            mutations.push([&lines[..index], &[changed], &lines[index + 1..]].concat().join("\n"));
        }
    }
    mutations
}
