//! A user's rows, routines, snippets and catalogue entries, through to a translation that uses them.

use std::path::Path;
use std::sync::Arc;

use ptxe_compiler::{Config, Module, Prefer, Tables, Variant};
use ptxe_intrinsics::Table;
use ptxe_tests::{Random, in_repository};
use ptxe_workarounds::Entry;

use super::ptx::{TARGETS, corpus};
use super::{Reader, text};

pub struct TableFiles {
    cases: Vec<Module>,
    /// The paths and texts of all that ptxe ships.
    files: Vec<(String, &'static str)>,
}

pub struct Mutant {
    path: String,
    text: String,
    case: usize,
    target: &'static str,
    prefer: Option<Prefer>,
    verify: bool,
}

impl AsRef<[u8]> for Mutant {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

impl Reader for TableFiles {
    const NAME: &str = "table";
    const QUICK_RUN: u64 = 30;
    type Mutant = Mutant;

    fn new() -> Self {
        let texts = corpus(&in_repository("tests/cases"));
        let parse = |text: &String| Module::parse("case.ptx", text.as_bytes()).unwrap();
        let files = ptxe_intrinsics::embedded_files().chain(ptxe_workarounds::embedded_files());
        let files = files.chain(ptxe_workarounds::embedded_patterns());
        let snippets = ptxe_visa_snippets::EMBEDDED.iter();
        Self {
            cases: texts.iter().map(parse).collect(),
            files: (files.map(|(path, text)| (path.to_owned(), text)))
                .chain(snippets.map(|(name, text)| (format!("{name}.visa"), *text)))
                .collect(),
        }
    }

    fn mutate(&self, random: &mut Random) -> Mutant {
        let mutant = Mutant {
            path: String::new(),
            text: String::new(),
            case: random.index(self.cases.len()),
            target: random.pick::<&str>(&TARGETS),
            prefer: *random.pick(&[None, Some(Prefer::Visa)]),
            verify: random.below(2) == 0,
        };
        let end =
            *random.pick(&[".ron", ".ron", ".ron", ".ptx", ".ptx", ".visa", ".visa", "entry.ron"]);
        let mut places = self.places_used(&mutant);
        places.retain(|(path, _)| path.ends_with(end));
        if places.is_empty() || random.below(8) == 0 {
            let is_of_kind = |path: &str| {
                path.ends_with(end) && (end == "entry.ron" || !path.ends_with("entry.ron"))
            };
            let paths = self.files.iter().map(|(path, _)| path).filter(|path| is_of_kind(path));
            places = paths.map(|path| (path.clone(), None)).collect();
        }
        let (path, line) = random.pick(&places).clone();
        let (_, sound) = self.files.iter().find(|(known, _)| *known == path).unwrap();
        let text = text::mutate(sound, line, random.pick(&self.files).1, random);
        Mutant { path: format!("mine/{path}"), text, ..mutant }
    }

    fn accepts(&self, mutant: &Mutant) -> bool {
        let Mutant { path, text, .. } = mutant;
        // The same readers refuse most mutants far sooner without ptxe's own files.
        let is_refused_alone = match Path::new(path).file_name().and_then(|name| name.to_str()) {
            Some("entry.ron") => Entry::parse(text).is_err(),
            _ => !Table::default().add_file(0, path, text).is_empty(),
        };
        if is_refused_alone {
            return false;
        }
        let overlay = Tables::with_overlay(&[(path.clone(), text.clone())]);
        let Ok(tables) = overlay.map_err(|errors| errors.to_string()) else { return false };
        let (module, config) = (&self.cases[mutant.case], config(tables, mutant));
        let kernel = module.kernels()[0].name.as_str();
        let outcome = ptxe_compiler::compile(module, &[kernel], &config, Variant::default());
        outcome.map_err(|errors| errors.to_string()).is_ok()
    }

    fn circumstances(mutant: &Mutant) -> String {
        let Mutant { path, case, target, prefer, verify, .. } = mutant;
        format!("as {path}, on case {case} for {target}, prefer: {prefer:?}, verify: {verify}")
    }
}

fn config(tables: Arc<Tables>, mutant: &Mutant) -> Config {
    let mut config = Config::new(tables, mutant.target).expect("ptxe's own targets stay");
    (config.prefer, config.verify) = (mutant.prefer, mutant.verify);
    config
}

impl TableFiles {
    /// The rows, routines and snippets that the mutant's case uses, as files and indices of lines.
    fn places_used(&self, mutant: &Mutant) -> Vec<(String, Option<usize>)> {
        let (tables, module) = (Tables::builtin(), &self.cases[mutant.case]);
        let (config, table) = (config(tables.clone(), mutant), tables.table());
        let rows = ptxe_compiler::rows_used(module, &module.kernels()[0].name, &config);
        let mut places = Vec::new();
        for row in rows.unwrap_or_default().into_iter().map(|index| &table.rows()[index]) {
            places.push((row.file.clone(), Some(row.line as usize - 1)));
            for route in &row.routes {
                let (kind, name) = (route.kind(), route.template().map_or("", |it| it.source()));
                if let Some(routine) = table.routine(name).filter(|_| kind == "routine") {
                    let lines = (routine.line as usize - 1..)
                        .take(routine.template.source().lines().count());
                    places.extend(lines.map(|line| (routine.file.clone(), Some(line))));
                } else if kind == "visa" && !name.contains('$') {
                    places.push((format!("{name}.visa"), None));
                }
            }
        }
        places
    }
}
