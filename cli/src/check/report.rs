//! A verdict, for people.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::FileVerdict;
use super::kernels::KernelVerdict;
use crate::terminal::{BAD, GOOD, WARNING, counted};

/// More kernels than this are summed up by their causes.
const MOST_LISTED: usize = 8;

pub fn print(verdict: &FileVerdict, target: &str) -> Result<()> {
    let (file, all) = (&verdict.file, counted(verdict.kernels.len(), "kernel"));
    let failing: Vec<_> = verdict.kernels.iter().filter(|kernel| !kernel.runs).collect();
    match failing.len() {
        _ if verdict.runs => say!("{file}: {GOOD}ok{GOOD:#}: {all} for {target}")?,
        0 => say!("{file}: {BAD}will not run{BAD:#}")?,
        count => say!("{file}: {count} of {all} {BAD}will not run{BAD:#} on {target}")?,
    }
    for error in &verdict.errors {
        say!("{}", indented(error, 2))?;
    }
    for library in verdict.libraries.iter().filter(|library| !library.runs) {
        say!("  it needs {}", library.file)?;
    }
    for warning in &verdict.warnings {
        say!("{}", indented(&format!("{WARNING}warning{WARNING:#}: {warning}"), 2))?;
    }
    match failing.len() {
        ..=MOST_LISTED => failing.iter().try_for_each(|kernel| print_kernel(kernel))?,
        _ => print_causes(&failing)?,
    }
    verdict.libraries.iter().try_for_each(|library| print(library, target))
}

fn print_kernel(kernel: &KernelVerdict) -> Result<()> {
    say!("  {}:", kernel.name)?;
    // An unrolled loop repeats one cause many times.
    let mut causes = HashSet::new();
    let errors = kernel.errors.iter().filter(|error| causes.insert(&error.message));
    let mut texts = kernel.invalid.iter().cloned().chain(errors.map(ToString::to_string));
    texts.try_for_each(|text| say!("{}", indented(&text, 4)))
}

fn print_causes(failing: &[&KernelVerdict]) -> Result<()> {
    let mut by_cause: BTreeMap<&str, Vec<&KernelVerdict>> = BTreeMap::new();
    for kernel in failing {
        let message =
            kernel.errors.first().map_or("your table makes invalid SPIR-V", |it| &it.message);
        // What follows the instruction's name is common to its family.
        let cause = message.split_once(" is not supported: ").map_or(message, |(_, cause)| cause);
        by_cause.entry(cause).or_default().push(kernel);
    }
    let mut causes = Vec::from_iter(by_cause);
    causes.sort_by_key(|(_, kernels)| Reverse(kernels.len()));
    for (cause, kernels) in causes {
        say!("  {}: {cause}. The first is", counted(kernels.len(), "kernel"))?;
        let KernelVerdict { name, errors, invalid, .. } = kernels[0];
        say!("    {name}:")?;
        let text = errors.first().map(ToString::to_string).or(invalid.clone());
        say!("{}", indented(&text.unwrap_or_default(), 6))?;
    }
    say!("  --json lists them all")
}

fn indented(text: &str, margin: usize) -> String {
    let margin = " ".repeat(margin);
    format!("{margin}{}", text.replace('\n', &format!("\n{margin}")))
}
