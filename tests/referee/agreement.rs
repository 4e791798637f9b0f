//! ptxe and ptxas must agree, but for the differences that `differences.txt` lists.

use std::collections::{BTreeMap, HashSet};

use crate::candidates::{self, Candidate};
use crate::judges::{self, Verdict};

fn texts(candidates: &[Candidate]) -> Vec<String> {
    candidates.iter().map(Candidate::text).collect()
}

/// The spellings that ptxas accepts, and those that it rejects.
fn judged_spellings() -> (Vec<Candidate>, Vec<Candidate>) {
    let spellings = candidates::spellings(include_str!("candidates.txt"));
    let mut verdicts = judges::ptxas("sm_80", &texts(&spellings)).into_iter();
    spellings.into_iter().partition(|_| verdicts.next() == Some(None))
}

/// All of them in a full run, and else each `step`th.
fn sampled(candidates: Vec<Candidate>, step: usize) -> Vec<String> {
    let step = if ptxe_tests::is_full_run() { 1 } else { step };
    candidates.iter().step_by(step).map(Candidate::text).collect()
}

/// Whether `text` fits a pattern in which `*` stands for any text.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    text.strip_prefix(head).is_some_and(|rest| (0..=rest.len()).any(|at| fits(tail, &rest[at..])))
}

/// Each line of `differences.txt`, with the patterns that it expands to.
fn known_differences() -> Vec<(&'static str, Vec<String>)> {
    (include_str!("differences.txt").lines())
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|line| (line, ptxe_tests::expand_braces(line)))
        .collect()
}

/// Returns the lines of `differences.txt` that were needed.
fn assert_agreement(instructions: &[String], by_ptxas: &[Verdict]) -> HashSet<&'static str> {
    let (known, mut needed) = (known_differences(), HashSet::new());
    let mut differences: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for ((text, ours), theirs) in instructions.iter().zip(judges::ptxe(instructions)).zip(by_ptxas)
    {
        let (verb, reason) = match (ours, theirs) {
            (Some(reason), None) => ("rejects", reason),
            (None, Some(reason)) => ("accepts", reason.clone()),
            _ => continue,
        };
        let difference = format!("{verb} {text}");
        let excuse =
            known.iter().find(|(_, patterns)| patterns.iter().any(|it| fits(it, &difference)));
        if let Some((line, _)) = excuse {
            needed.insert(*line);
        } else {
            let opcode = text.split(['.', ' ']).next().unwrap_or_default();
            let kind: String = reason.split('`').step_by(2).collect();
            differences.entry(format!("ptxe {verb} {opcode}: {kind}")).or_default().push(text);
        }
    }
    for (kind, instructions) in &differences {
        println!("{kind} ({})\n    {}", instructions.len(), instructions.join("\n    "));
    }
    assert!(differences.is_empty(), "ptxe and ptxas differ in {} ways", differences.len());
    needed
}

#[test]
fn ptxe_and_ptxas_differ_only_as_listed() {
    let checks = [
        what_ptxas_accepts_is_accepted,
        what_ptxas_rejects_for_every_target_is_rejected,
        operand_types_and_counts_are_judged_alike,
        the_forms_of_later_targets_are_judged_alike,
    ];
    let threads = checks.map(std::thread::spawn).map(|thread| thread.join());
    let needed: HashSet<_> = threads.into_iter().flat_map(|it| it.expect("they differ")).collect();
    // A line that excuses nothing would hide the next fault of its kind. A sample meets too few.
    if ptxe_tests::is_full_run() {
        let lines = known_differences().into_iter().map(|(line, _)| line);
        let stale: Vec<_> = lines.filter(|line| !needed.contains(line)).collect();
        assert!(stale.is_empty(), "these differences are gone: {stale:#?}");
    }
}

fn what_ptxas_accepts_is_accepted() -> HashSet<&'static str> {
    let accepted = judged_spellings().0;
    assert!(accepted.len() > 4000, "ptxas accepted only {}", accepted.len());
    let instructions = sampled(accepted, 2);
    assert_agreement(&instructions, &vec![None; instructions.len()])
}

/// ptxe also takes the forms of later targets, whatever `.target` says.
fn what_ptxas_rejects_for_every_target_is_rejected() -> HashSet<&'static str> {
    let instructions = sampled(judged_spellings().1, 3);
    let verdicts = judges::ptxas("sm_100a", &instructions);
    let (rejected, verdicts): (Vec<String>, Vec<Verdict>) =
        instructions.into_iter().zip(verdicts).filter(|(_, verdict)| verdict.is_some()).unzip();
    assert!(rejected.len() > 3000, "ptxas rejected only {}", rejected.len());
    assert_agreement(&rejected, &verdicts)
}

fn operand_types_and_counts_are_judged_alike() -> HashSet<&'static str> {
    let instructions = sampled(candidates::variations(&judged_spellings().0), 13);
    let verdicts = judges::ptxas("sm_80", &instructions);
    assert!(verdicts.iter().any(Option::is_some) && verdicts.iter().any(Option::is_none));
    assert_agreement(&instructions, &verdicts)
}

/// A form is valid if any of these targets has it.
fn the_forms_of_later_targets_are_judged_alike() -> HashSet<&'static str> {
    let instructions = sampled(candidates::spellings(include_str!("later_candidates.txt")), 3);
    let mut verdicts = judges::ptxas("sm_100a", &instructions);
    for target in ["sm_89", "sm_90a", "sm_120a"] {
        for (verdict, other) in verdicts.iter_mut().zip(judges::ptxas(target, &instructions)) {
            verdict.take_if(|_| other.is_none());
        }
    }
    let accepted = verdicts.iter().filter(|verdict| verdict.is_none()).count();
    assert!(accepted * 5 > verdicts.len(), "ptxas accepted only {accepted}");
    println!("ptxas accepts {accepted} of {} later forms", verdicts.len());
    assert_agreement(&instructions, &verdicts)
}
