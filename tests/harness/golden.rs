//! A case's snapshot: for each target, the facts, the routes, the build flags and all the SPIR-V.
//!
//! A snapshot shows a reviewer what a change did, so it must stay short enough to read. A later
//! target is written as a patch to an earlier one, where that is shorter.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::Result;
use ptxe_compiler::{Config, Module};
use ptxe_igc::spirv;
use ptxe_tests::in_repository;
use similar::{ChangeTag, TextDiff};

use crate::case::Case;
use crate::translation::{compile_all, config, parse};

/// Fixed versions, so that a newer installed IGC changes nothing.
const TARGETS: [(&str, &str); 4] =
    [("cpu", "2026.22"), ("bmg", "2.40.14"), ("dg2", "2.40.14"), ("dg2", "1.0.12504")];

pub fn check(case: &Case) -> Result<()> {
    let text = match parse(case) {
        Ok(module) => describe(case, &module)?,
        Err(error) => error.to_string(),
    };
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(in_repository("tests/goldens"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(case.name.clone(), text));
    Ok(())
}

fn describe(case: &Case, module: &Module) -> Result<String> {
    let mut text = String::new();
    let mut shown: Vec<(String, String)> = Vec::new();
    for (letter, (target, version)) in ('a'..).zip(TARGETS) {
        let label = format!("{target} {version}");
        let own = account(module, &config(case, target, Some(version.to_owned()))?)?;
        let patches = shown.iter().map(|(earlier_label, earlier)| {
            let own = with_ids_of(earlier, &own, letter);
            let diff = TextDiff::from_lines(earlier, &own);
            let patch = diff.unified_diff().context_radius(0).to_string();
            (format!("== {label}, as for {earlier_label}\n{patch}"), own.clone())
        });
        let whole = (format!("== {label}\n{own}"), own.clone());
        let shortest = patches.chain([whole]).min_by_key(|(written, _)| written.len());
        let (written, own) = shortest.expect("the whole is among them");
        text += &written;
        shown.push((label, own));
    }
    Ok(text)
}

fn account(module: &Module, config: &Config) -> Result<String> {
    let compiled = match compile_all(module, config) {
        Ok(compiled) => compiled,
        Err(refusal) => return Ok(format!("{refusal}\n")),
    };
    let (mut text, mut routes) = (String::new(), BTreeSet::new());
    for kernel in module.kernels() {
        let explanation = ptxe_compiler::explain(module, &kernel.name, config)?;
        for fact in explanation.facts {
            writeln!(text, "{} {}", kernel.name, fact.text)?;
        }
        routes.extend(explanation.routes.into_iter().map(|route| {
            // A pattern's line changes with any edit above it.
            let subject = if route.form.contains(".ron:") { &route.reason } else { &route.form };
            // An inline routine's whole text is its name.
            let name = if route.kind == "ptx" { "" } else { &route.name };
            format!("{subject}: {} {name}", route.kind).trim_end().to_owned()
        }));
    }
    routes.iter().try_for_each(|route| writeln!(text, "{route}"))?;
    writeln!(text, "flags: {}", compiled.build_flags.join(" "))?;
    for (name, value) in &compiled.environment {
        writeln!(text, "environment: {name}={value}")?;
    }
    let code = spirv::disassemble(&spirv::to_bytes(&compiled.spirv))?;
    let is_shown = |line: &&str| !line.starts_with(';') || line.starts_with("; Version");
    code.lines().map(str::trim).filter(is_shown).try_for_each(|line| writeln!(text, "{line}"))?;
    Ok(text)
}

/// Gives each id the name that it has in the like line of `earlier`, so that one new instruction
/// does not change all that follow. Other ids get the letter.
fn with_ids_of(earlier: &str, own: &str, letter: char) -> String {
    let without_ids = |text: &str| with_ids(text, |_| "%".to_owned());
    let (old, new) = (without_ids(earlier), without_ids(own));
    let [old_lines, new_lines] = [earlier, own].map(|text| text.lines().collect::<Vec<_>>());
    let mut names = HashMap::new();
    for change in TextDiff::from_lines(&old, &new).iter_all_changes() {
        if let (ChangeTag::Equal, Some(old), Some(new)) =
            (change.tag(), change.old_index(), change.new_index())
            && let Some(((old, _), (new, _))) =
                old_lines[old].split_once(" = ").zip(new_lines[new].split_once(" = "))
        {
            names.insert(new, old);
        }
    }
    with_ids(own, |id| names.get(id).map_or_else(|| format!("{id}{letter}"), |&name| name.into()))
}

/// Rewrites the ids that have no name but their number.
fn with_ids(text: &str, rewrite: impl Fn(&str) -> String) -> String {
    let words = text.split_inclusive([' ', '\n']).map(|word| {
        let id = word.trim_end();
        let is_numbered = id.strip_prefix('%').is_some_and(|it| it.starts_with(char::is_numeric));
        if is_numbered { rewrite(id) + &word[id.len()..] } else { word.to_owned() }
    });
    words.collect()
}
