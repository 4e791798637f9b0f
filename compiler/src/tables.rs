//! The routing table, the snippets and the catalogue, with a user's files laid over ours.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ptxe_intrinsics::{Arity, Mistake, Route, Table, Target, Vocabulary, unknown_name};
use ptxe_visa_snippets::{Header, Snippet, SnippetError};
use ptxe_workarounds::{ENTRY_FILE, Entry, EntryError, TRIGGER_FILE};
use rustc_hash::FxHashMap;

use crate::limits::MAX_DIAGNOSTICS;
use crate::patterns::Pattern;
use crate::routine_variables::{RoutineVariable, RoutineVariables};
use crate::{Diagnostic, Diagnostics, grammar};

/// The routines that passes call, each with the groups that they may set.
const OWN_ROUTINES: &[(&str, &[&str])] = &[
    ("bad_target", &[]),
    ("stack_allocate", &[]),
    ("reset_barriers", &[]),
    ("keep_subnormal_halves", &[]),
    ("take_residence", &[]),
    ("leave_residence", &[]),
    ("reach_host", &[]),
    ("atomic_under_lock", &["OP", "T"]),
    ("schedule", &["WARP", "BLOCK", "COUNTED", "MIXED", "SUM"]),
    ("schedule", &["RUNNING", "AT_WARP_OPERATION", "AT_BARRIER", "DONE"]),
    ("schedule", &["ARRIVING", "AT_COUNTED_BARRIER"]),
];

pub struct Tables {
    table: Table,
    catalogue: Vec<Entry>,
    /// The position of each entry.
    ids: FxHashMap<String, usize>,
    patterns: Vec<Pattern>,
    variables: RoutineVariables,
    users_files: Vec<String>,
    fingerprint: u64,
}

impl Tables {
    /// The data that ptxe ships.
    pub fn builtin() -> Arc<Self> {
        static TABLES: OnceLock<Arc<Tables>> = OnceLock::new();
        let load = || {
            Self::with_overlay(&[])
                .unwrap_or_else(|errors| panic!("ptxe's own tables are broken:\n{errors}"))
        };
        TABLES.get_or_init(load).clone()
    }

    /// Lays files, given as paths and texts, over ptxe's own: entries (`entry.ron`), rows (other
    /// `.ron` files), snippets (`.visa`) and routines (`.ptx`). Gives all their mistakes, if any.
    pub fn with_overlay(files: &[(String, String)]) -> Result<Arc<Self>, Diagnostics> {
        ptxe_float_mode::with_default(|| Self::read(files))
    }

    fn read(files: &[(String, String)]) -> Result<Arc<Self>, Diagnostics> {
        let users_files = files.iter().map(|(path, _)| path.clone()).collect();
        let overlay =
            files.iter().map(|(path, text)| (path.as_str(), text.trim_start_matches('\u{feff}')));
        let snippets: Vec<_> = ptxe_visa_snippets::EMBEDDED
            .iter()
            .map(|(name, text)| (format!("{name}.visa"), *text))
            .collect();
        let mut files: Vec<(&str, &str)> = overlay.collect();
        let embedded =
            ptxe_intrinsics::embedded_files().chain(ptxe_workarounds::embedded_patterns());
        embedded.for_each(|file| files.push(file));
        files.extend(snippets.iter().map(|(path, text)| (path.as_str(), *text)));

        let mut tables = Self {
            table: Table::default(),
            catalogue: Vec::new(),
            ids: FxHashMap::default(),
            patterns: Vec::new(),
            variables: RoutineVariables::default(),
            users_files,
            fingerprint: 0,
        };
        let mut hasher = rustc_hash::FxHasher::default();
        let mut mistakes = Vec::new();
        for (index, &(path, text)) in files.iter().enumerate() {
            (text, Path::new(path).file_name()).hash(&mut hasher);
            mistakes.extend(tables.add_file(index, path, text).into_iter().map(|it| (index, it)));
        }
        ptxe_workarounds::embedded_entries().into_iter().for_each(|entry| tables.add_entry(entry));
        ptxe_workarounds::embedded_files().for_each(|(_, text)| text.hash(&mut hasher));
        tables.fingerprint = hasher.finish();
        for row in tables.table.rows() {
            let (file, at) = row.place;
            match Pattern::of(row) {
                Ok(pattern) => tables.patterns.extend(pattern),
                Err(message) => mistakes.push((file, Mistake { at, message })),
            }
        }
        mistakes.extend(tables.table.check(&tables));
        if mistakes.is_empty() { Ok(Arc::new(tables)) } else { Err(diagnostics(&files, mistakes)) }
    }

    fn add_file(&mut self, index: usize, path: &str, text: &str) -> Vec<Mistake> {
        let name = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
        match &*name.to_ascii_lowercase() {
            ENTRY_FILE => match Entry::parse(text) {
                Ok(entry) => {
                    self.add_entry(entry);
                    Vec::new()
                }
                Err(EntryError { line, column, message }) => {
                    vec![Mistake::at_line(text, line as usize, column as usize, message)]
                }
            },
            TRIGGER_FILE => Vec::new(),
            name if name.ends_with(".ptx") => {
                [self.variables.add_file(text), self.table.add_file(index, path, text)].concat()
            }
            _ => self.table.add_file(index, path, text),
        }
    }

    fn add_entry(&mut self, entry: Entry) {
        if self.entry(&entry.id).is_none() {
            self.ids.insert(entry.id.clone(), self.catalogue.len());
            self.catalogue.push(entry);
        }
    }

    pub fn target(&self, name: &str) -> Option<&Target> {
        self.targets().iter().find(|target| target.name == name)
    }

    pub fn targets(&self) -> &[Target] {
        self.table.targets()
    }

    pub fn catalogue(&self) -> &[Entry] {
        &self.catalogue
    }

    /// Changes with any of the data, but not with the compiler's code.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// A user's row may name any instruction, so the SPIR-V then needs to be validated.
    pub fn has_overlay(&self) -> bool {
        !self.users_files.is_empty()
    }

    #[doc(hidden)]
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn entry(&self, id: &str) -> Option<&Entry> {
        self.ids.get(id).map(|&position| &self.catalogue[position])
    }

    /// The size of the memory behind [`Argument::RoutineData`](crate::Argument).
    pub fn routine_data_bytes(&self) -> u64 {
        self.variables.bytes
    }

    pub(crate) fn routine_variable(&self, name: &str) -> Option<&RoutineVariable> {
        self.variables.get(name)
    }

    pub(crate) fn is_users(&self, file: &str) -> bool {
        self.users_files.iter().any(|own| own == file)
    }

    pub(crate) fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }
}

impl Vocabulary for Tables {
    fn check_bug(&self, id: &str) -> Result<(), String> {
        let known = self.catalogue.iter().map(|entry| entry.id.as_str());
        self.entry(id)
            .map(drop)
            .ok_or_else(|| unknown_name("the catalogue has no entry", id, known))
    }

    fn check_action(&self, action: &Route, name: &str, arity: Option<Arity>) -> Result<(), String> {
        match (action, arity) {
            (Route::Spirv(_) | Route::Rounded(..), _) => grammar::check_spirv(name, arity),
            (Route::OpenCl(_), _) => grammar::check_opencl(name, arity),
            (Route::Builtin(_), Some(Arity { outputs: count @ 2.., .. })) => {
                Err(format!("a builtin gives at most one value, but the row takes {count}"))
            }
            _ => Ok(()),
        }
    }

    fn check_rounding(&self, mode: &str) -> Result<(), String> {
        grammar::rounding_named(mode).map(drop)
    }

    fn check_snippet(&self, text: &str, is_filled: bool) -> Result<(), (u32, String)> {
        let outcome = if is_filled {
            Snippet::parse("", text).map(drop)
        } else {
            Header::parse(text).map(drop)
        };
        outcome.map_err(|SnippetError { line, message }| (line, message))
    }

    fn own_routines(&self) -> &[(&str, &[&str])] {
        OWN_ROUTINES
    }
}

/// In the order of the files and their lines.
fn diagnostics(files: &[(&str, &str)], mut mistakes: Vec<(usize, Mistake)>) -> Diagnostics {
    mistakes.sort();
    mistakes.dedup();
    let place = |(index, mistake): (usize, Mistake)| {
        let (path, text) = files[index];
        let (line, column) = mistake.line_and_column(text);
        Diagnostic::in_text(path, text, line, column, mistake.message)
    };
    Diagnostics(mistakes.into_iter().take(MAX_DIAGNOSTICS).map(place).collect())
}
