//! The devices that say what a kernel should compute, while `ptxe reduce` changes it.

use anyhow::Result;
use ptxe_lab::program::with_expected;
use ptxe_lab::site::{Fault, Site};
use ptxe_runtime::Settings;

use crate::subject::{Subject, Translator};
use crate::terminal;

/// The outputs of a file's launches, or the first fault.
pub type Outputs = Result<Vec<Vec<u8>>, Fault>;

pub fn outputs(subject: &Subject, text: &str, on: &Translator) -> Result<Outputs> {
    let (program, _) = subject.program(text, on)?;
    Ok(on.site.run(&program)?.and_then(|runs| runs.into_iter().collect()))
}

/// Up to two devices that pass the test, with all their remedies on. The faster comes first.
///
/// The second is `cpu` if it can be, since two that IGC serves may share a bug.
pub fn choose(
    settings: &Settings,
    is_witness: impl Fn(&Translator) -> bool,
) -> Result<Vec<Translator>> {
    let mut candidates = Vec::new();
    for site in Site::running()? {
        let mut candidate = Translator::new(settings, site)?;
        candidate.config.workarounds.clear();
        candidates.push(candidate);
    }
    let cpu = candidates.pop_if(|it| it.site.platform == "cpu").filter(&is_witness);
    let simulated = candidates.into_iter().filter(&is_witness);
    Ok(simulated.take(if cpu.is_some() { 1 } else { 2 }).chain(cpu).collect())
}

/// The output on which all witnesses, and all the file's launches, agree.
pub fn agreed_output<'a>(
    subject: &Subject,
    text: &str,
    witnesses: impl IntoIterator<Item = &'a Translator>,
) -> Option<Vec<u8>> {
    let (header, mut agreed) = (subject.header().ok()?, None);
    for witness in witnesses {
        for output in outputs(subject, text, witness).ok()?.ok()? {
            if header.difference(&output, agreed.get_or_insert_with(|| output.clone())).is_some() {
                return None;
            }
        }
    }
    agreed
}

/// The reduced `text` with the `out:` that it computes, or with none if devices do not agree.
pub fn with_true_values(
    subject: &Subject,
    text: &str,
    witnesses: &[Translator],
    settings: &Settings,
) -> Result<String> {
    if subject.header()?.expected.is_none() {
        return Ok(text.into());
    }
    let output = if witnesses.is_empty() {
        // A reduction by `--test` needs no compiler to be installed.
        let runs = |it: &Translator| matches!(outputs(subject, text, it), Ok(Ok(_)));
        let pair = choose(settings, runs).ok().filter(|found| found.len() == 2);
        pair.and_then(|pair| agreed_output(subject, text, &pair))
    } else {
        agreed_output(subject, text, witnesses)
    };
    if output.is_none() {
        terminal::remark("no two devices agree on the result's values, so it has no `out:`");
    }
    with_expected(text, output.as_deref())
}
