//! Each row of the table must be reached by a test of values: the quick sweep, or a case that runs.

use std::collections::HashSet;
use std::fs;

use ptxe_compiler::{Config, Module, Prefer, Tables, rows_used};

use crate::{FORMS_PER_KERNEL, kernel, model, sample};

/// `tests/matrix`, `tests/textures` and `tests/clients` make this check for the rows of these files.
const TESTED_APART: [&str; 8] = [
    "matrix.ron",
    "texture.ron",
    "bulk.ron",
    "device_runtime.ron",
    "matrix_in_blocks.ron",
    "matrix_of_bytes.ron",
    "tensor_memory.ron",
    "warpgroup.ron",
];

/// The cases and the catalogue's triggers that are launched, with expected results.
fn launched_cases() -> Vec<String> {
    let entries = |folder| {
        let entries = fs::read_dir(ptxe_tests::in_repository(folder)).expect("the folder exists");
        entries.flatten().map(|entry| entry.path())
    };
    let cases =
        entries("tests/cases").filter(|path| path.extension().is_some_and(|end| end == "ptx"));
    let is_launch = |line: &str| line.starts_with("// run:") || line.starts_with("// threads:");
    (cases.chain(entries("workarounds").map(|entry| entry.join("trigger.ptx"))))
        .filter_map(|path| fs::read_to_string(path).ok())
        .filter(|text| text.lines().any(is_launch))
        .collect()
}

fn preference(source: &str) -> Option<Prefer> {
    let options = source.lines().find_map(|line| line.strip_prefix("// options:"))?;
    options.split_whitespace().skip_while(|word| *word != "--prefer").nth(1)?.parse().ok()
}

#[test]
fn every_row_is_reached_by_a_value_test() {
    let forms = model::all_forms();
    let mut sources = launched_cases();
    sources.extend(sample::quick(&forms).chunks(FORMS_PER_KERNEL).map(kernel::text));
    let tables = Tables::builtin();
    let mut reached = HashSet::new();
    for source in &sources {
        let module = Module::parse("source.ptx", source.as_bytes())
            .unwrap_or_else(|error| panic!("{error}"));
        // A compiler of no known version gets every remedy, and one may take another's code.
        for (target, version) in [("cpu", None), ("bmg", Some("2.40.14")), ("dg2", None)] {
            let mut config = Config::new(tables.clone(), target).expect("the target exists");
            config.verify = false;
            config.compiler_version = version.map(str::to_owned);
            config.prefer = preference(source);
            for kernel in module.kernels() {
                // A case may be meant for other devices.
                reached.extend(rows_used(&module, &kernel.name, &config).unwrap_or_default());
            }
        }
    }
    let unreached: Vec<String> = (tables.table().rows().iter())
        .filter(|row| !TESTED_APART.contains(&row.file.as_str()))
        .filter(|row| !row.is_refusal() && !reached.contains(&row.index))
        .map(|row| format!("{}:{}: {}", row.file, row.line, row.title))
        .collect();
    assert!(unreached.is_empty(), "no value test reaches these rows:\n{}", unreached.join("\n"));
}
