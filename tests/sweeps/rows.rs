//! Each row of the table must be reached by a test of values: the quick sweep, or a case that runs.

use std::collections::HashSet;
use std::fs;

use ptxe_compiler::{Config, Module, Tables, rows_used};

use crate::{FORMS_PER_KERNEL, kernel, model, sample};

/// The files of `tests/cases` that are launched; the harness sees to it that each launch is checked.
fn launched_cases() -> Vec<String> {
    let folder = fs::read_dir(ptxe_tests::in_repository("tests/cases")).expect("the cases exist");
    let paths = folder.flatten().map(|entry| entry.path());
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "ptx"))
        .filter_map(|path| fs::read_to_string(path).ok())
        .filter(|text| {
            text.lines().any(|line| line.starts_with("// run:") || line.starts_with("// threads:"))
        })
        .collect()
}

#[test]
fn every_row_is_reached_by_a_value_test() {
    let forms = model::all_forms();
    let mut sources = launched_cases();
    sources.extend(sample::quick(&forms).chunks(FORMS_PER_KERNEL).map(kernel::text));
    let tables = Tables::builtin();
    let mut reached = HashSet::new();
    for source in &sources {
        let module = Module::parse("source.ptx", source.as_bytes()).expect("it parses");
        for target in ["cpu", "bmg", "dg2"] {
            let mut config = Config::new(tables.clone(), target).expect("the target exists");
            config.verify = false;
            for kernel in module.kernels() {
                // A case may be meant for other devices.
                reached.extend(rows_used(&module, &kernel.name, &config).unwrap_or_default());
            }
        }
    }
    let unreached: Vec<String> = (tables.table().rows().iter())
        .filter(|row| !row.is_refusal() && !reached.contains(&row.index))
        .map(|row| format!("{}:{}: {}", row.file, row.line, row.title))
        .collect();
    assert!(unreached.is_empty(), "no value test reaches these rows:\n{}", unreached.join("\n"));
}
