//! A case's snapshot: for each target, the routes that were chosen and the SPIR-V.
//!
//! A snapshot shows a reviewer what a change did, so it must stay short enough to read. Later
//! targets show only what differs from earlier ones, and long modules only their opcodes.

use std::collections::{BTreeMap, BTreeSet};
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
const MOST_LINES_OF_SPIRV: usize = 120;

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
    let (mut text, mut first_routes) = (String::new(), None);
    let mut shown: Vec<(String, String)> = Vec::new();
    for (target, version) in TARGETS {
        let (label, config) =
            (format!("{target} {version}"), config(case, target, Some(version.to_owned()))?);
        writeln!(text, "== {label}")?;
        let code = match compile_all(module, &config) {
            Ok(compiled) => {
                let routes = routes(module, &config)?;
                for route in routes.difference(first_routes.as_ref().unwrap_or(&BTreeSet::new())) {
                    writeln!(text, "{route}")?;
                }
                first_routes.get_or_insert(routes);
                spirv_text(&compiled.spirv)?
            }
            Err(refusal) => refusal.to_string(),
        };
        text += &shortest_account(&code, &shown);
        shown.push((label, code));
    }
    Ok(text)
}

/// The code itself, or the lines in which it differs from an earlier target's.
fn shortest_account(code: &str, shown: &[(String, String)]) -> String {
    let comparisons = shown.iter().map(|(label, earlier)| {
        let mut account = format!("-- as for {label}\n");
        for change in TextDiff::from_lines(earlier.as_str(), code).iter_all_changes() {
            if change.tag() != ChangeTag::Equal {
                account += &format!("{} {change}", change.tag());
            }
        }
        account
    });
    comparisons.chain([format!("--\n{code}\n")]).min_by_key(String::len).unwrap_or_default()
}

fn routes(module: &Module, config: &Config) -> Result<BTreeSet<String>> {
    let mut routes = BTreeSet::new();
    for kernel in module.kernels() {
        for route in ptxe_compiler::explain(module, &kernel.name, config)?.routes {
            // An inline routine's whole text is its name.
            let name = if route.kind == "ptx" { "" } else { &route.name };
            routes.insert(format!("{}: {} {name}", route.form, route.kind).trim_end().to_owned());
        }
    }
    Ok(routes)
}

fn spirv_text(words: &[u32]) -> Result<String> {
    let text = spirv::disassemble(&spirv::to_bytes(words))?;
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.starts_with(';')).collect();
    if lines.len() <= MOST_LINES_OF_SPIRV {
        return Ok(lines.join("\n"));
    }
    let mut counts = BTreeMap::<_, usize>::new();
    for opcode in
        lines.iter().filter_map(|line| line.split(' ').find_map(|word| word.strip_prefix("Op")))
    {
        *counts.entry(opcode).or_default() += 1;
    }
    let counts: Vec<_> = counts.iter().map(|(opcode, count)| format!("{count} {opcode}")).collect();
    Ok(counts.chunks(6).map(|row| row.join(", ")).collect::<Vec<_>>().join("\n"))
}
