//! Runs each pass on its text files in `tests/passes/PASS/`. `docs/testing.md` describes them.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ptxe_intrinsics::{Feature, Groups};
use ptxe_visa_snippets::Snippet;

use crate::analysis::analyse;
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Function, Location, Names, Op};
use crate::passes::{self, *};
use crate::ssa::{build_ssa, simplify};
use crate::translate::{RouteCache, Router};
use crate::unit::Unit;
use crate::{Config, Module, Tables, Variant, compile};

const HEADER: &str = ".version 8.0 .target sm_80 .address_size 64";
const SEPARATOR: &str = "\n; becomes\n";

type Pass = fn(&mut Router, &mut Function) -> Result<(), Problem>;

/// By the names of their files.
const PASSES: [(&str, Pass); 18] = [
    ("calls", |router, ir| {
        (*ir, _) = inline_calls(router).map_err(|mut problems| problems.remove(0))?;
        Ok(())
    }),
    ("ssa", |_, ir| placed(build_ssa(ir))),
    ("simplify", |_, ir| done(|| simplify(ir))),
    ("spaces", |_, ir| placed(passes::spaces::resolve_spaces(ir))),
    ("slots", |_, ir| placed(passes::slots::promote_slots(ir))),
    ("parameters", |router, ir| passes::parameters::lower_parameters(router.unit, ir)),
    ("constants", |router, ir| passes::constants::resolve_constant_addresses(router.unit, ir)),
    ("reducible", |router, ir| placed(make_reducible_for(router.unit.config, ir))),
    ("deferred", |router, ir| route_deferred(router, ir, &facts(router.unit.config, ir))),
    ("subnormals", |router, ir| placed(lower_flushes(router, ir, true))),
    ("scheduler", |router, ir| {
        placed(schedule_waits(router, ir, &facts(router.unit.config, ir), &[]))
    }),
    ("barrier_fences", |_, ir| done(|| narrow_barrier_fences(ir))),
    ("contraction", |_, ir| done(|| fuse_multiply_adds(ir))),
    ("coherence", |router, ir| placed(bypass_caches(router, ir))),
    ("remedies", |router, ir| done(|| apply_remedies(router.unit.config, ir))),
    ("pointers", |router, ir| placed(recover_pointers(router.unit.config, &router.shared, ir))),
    ("patterns", |router, ir| route_fragile_patterns(router, ir, &facts(router.unit.config, ir))),
    ("trees", |router, ir| route_trees(router, ir, &facts(router.unit.config, ir))),
];

fn done<T>(pass: impl FnOnce() -> T) -> Result<(), Problem> {
    pass();
    Ok(())
}

fn placed<T>(outcome: Result<T, Fault>) -> Result<(), Problem> {
    outcome.map(drop).map_err(|fault| fault.at(Location(0)))
}

fn facts(config: &Config, function: &Function) -> crate::facts::KernelFacts {
    let mixed = mixed_subnormals(config, function, true);
    analyse(function, config.has(Feature::IndependentWarps), false, mixed)
}

/// The snippets of a function, and the tables.
struct Known<'k>(&'k Function, &'k Tables);

impl Names for Known<'_> {
    fn snippet(&self, name: &str) -> Option<Rc<Snippet>> {
        self.0.placed().find_map(|value| match &self.0[value].op {
            Op::Visa(snippet) if snippet.name == name => Some(snippet.clone()),
            _ => None,
        })
    }

    fn form(&self, name: &str, inputs: usize) -> Option<(usize, Groups)> {
        let own = self.0.placed().find_map(|value| match &self.0[value].op {
            Op::Deferred(it) if it.name == name => Some((it.row, it.groups.clone())),
            _ => None,
        });
        let words: Vec<&str> = name.split('.').collect();
        let rows = self.1.table().rows_of_opcode(words[0]).filter(|row| {
            let fields = row.operands.iter().flat_map(|operand| operand.fields());
            fields.filter(|field| field.is_input).count() == inputs
        });
        own.or(rows.into_iter().find_map(|row| Some((row.index, row.matches(&words[1..])?))))
    }
}

/// The pipeline asks this after every pass, in the tests of this crate.
pub fn assert_parses_as_printed(function: &Function, tables: &Tables) {
    let text = function.print(|location| location.0);
    let parsed = Function::parse(&text, &Known(function, tables));
    let parsed = parsed.unwrap_or_else(|cause| panic!("{cause}, in\n{text}"));
    assert_eq!(parsed.print(|location| location.0), text);
    assert_eq!(parsed.verify(), Ok(()));
}

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

/// What the pass makes of the text before the separator.
fn outcome(pass: Pass, input: &str) -> String {
    let settings = |key: &str| {
        let prefix = format!("; {key}: ");
        input.lines().filter_map(|line| line.strip_prefix(&prefix)).collect::<Vec<_>>()
    };
    let ptx = Some(settings("ptx").join("\n")).filter(|text| !text.is_empty());
    let ptx = format!("{HEADER}\n{}", ptx.as_deref().unwrap_or(".entry k(.param .u64 data) {}"));
    let module = Module::parse("k.ptx", ptx.as_bytes()).unwrap();
    let mut config =
        Config::new(Tables::builtin(), settings("target").first().unwrap_or(&"bmg")).unwrap();
    // Only the bugs that the file names, so that a new entry changes no other file.
    let (bugs, entries) = (settings("bug"), config.tables().catalogue().iter());
    config.workarounds = entries.map(|it| (it.id.clone(), bugs.contains(&&*it.id))).collect();
    config.compiler_version = Some("2.40.14".to_owned());

    let mut function =
        Function::parse(input, &Known(&Function::default(), config.tables())).unwrap();
    let unit = Unit::of(&module, "k", &config, Variant::default()).expect("there is a kernel `k`");
    let mut router = Router::new(unit, RouteCache::default());
    match pass(&mut router, &mut function) {
        Ok(()) => {
            assert_eq!(function.verify(), Ok(()));
            function.print(|_| 0)
        }
        Err(problem) => format!("error: {}\n", problem.fault.message),
    }
}

#[test]
fn each_pass_gives_the_golden_text_of_its_files() {
    let is_blessing = std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always");
    for (name, pass) in PASSES {
        let files = files_in(&format!("tests/passes/{name}"), "ir");
        assert!(!files.is_empty(), "the pass `{name}` has no test");
        for path in files {
            let text = fs::read_to_string(&path).unwrap();
            let (input, expected) = text.split_once(SEPARATOR).unwrap_or((&text, ""));
            println!("{}", path.display());
            let found = outcome(pass, input);
            if is_blessing {
                fs::write(&path, format!("{input}{SEPARATOR}{found}")).unwrap();
            } else {
                assert!(found == expected, "{} now becomes\n{found}", path.display());
            }
        }
    }
}

#[test]
fn the_ir_of_the_cases_parses_as_it_prints_after_every_pass() {
    let mut kernels = 0;
    for (path, target) in
        files_in("../tests/cases", "ptx").iter().zip(["bmg", "dg2", "cpu"].iter().cycle())
    {
        // Some cases are errors, and a few are large.
        let text = fs::read(path).unwrap();
        let Ok(module) = Module::parse("case.ptx", &text) else { continue };
        let mut config = Config::new(Tables::builtin(), target).unwrap();
        config.verify = true;
        for kernel in module.kernels().iter().take(1) {
            kernels +=
                u32::from(compile(&module, &[&kernel.name], &config, Variant::default()).is_ok());
        }
    }
    assert!(kernels > 40, "only {kernels} kernels compiled");
}

#[test]
fn damaged_ir_is_refused_or_parses() {
    let (tables, nothing) = (Tables::builtin(), Function::default());
    let files = PASSES.iter().flat_map(|(name, _)| files_in(&format!("tests/passes/{name}"), "ir"));
    let mut refused = 0;
    for text in files.map(|path| fs::read_to_string(path).unwrap()) {
        for line in text.lines().filter(|line| !line.starts_with(';') && line.is_ascii()).take(12) {
            for at in (0..line.len()).step_by(3) {
                let (before, after) = (&line[..at], &line[at + 1..]);
                for damaged in
                    [before.to_owned(), format!("{before}{after}"), format!("{before}({after}")]
                {
                    refused +=
                        u32::from(Function::parse(&damaged, &Known(&nothing, &tables)).is_err());
                }
            }
        }
    }
    assert!(refused > 1000);
}
