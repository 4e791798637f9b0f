//! The routing table, the snippets and the catalogue, with a user's files laid over ours.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ptxe_intrinsics::{Condition, Route, Row, Table, Target};
use ptxe_visa_snippets::Snippet;
use ptxe_workarounds::Entry;
use rustc_hash::FxHashMap;

use crate::patterns::Pattern;
use crate::translate::check_route_name;
use crate::{Diagnostic, Diagnostics};

pub struct Tables {
    table: Table,
    /// By name: the file and its text.
    snippets: HashMap<String, (String, String)>,
    catalogue: Vec<Entry>,
    /// The position of each entry.
    ids: FxHashMap<String, usize>,
    patterns: Vec<Pattern>,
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
    /// `.ron` files), snippets (`.visa`) and routines (`.ptx`).
    pub fn with_overlay(files: &[(String, String)]) -> Result<Arc<Self>, Diagnostics> {
        let mut tables = Self {
            table: Table::default(),
            snippets: HashMap::new(),
            catalogue: Vec::new(),
            ids: FxHashMap::default(),
            patterns: Vec::new(),
            fingerprint: 0,
        };
        let overlay =
            files.iter().map(|(path, text)| (path.as_str(), text.trim_start_matches('\u{feff}')));
        let snippets: Vec<_> = ptxe_visa_snippets::EMBEDDED
            .iter()
            .map(|(name, text)| (format!("{name}.visa"), *text))
            .collect();
        let embedded: Vec<(&str, &str)> = (ptxe_intrinsics::embedded_files()
            .chain(ptxe_workarounds::embedded_files()))
        .chain(ptxe_workarounds::embedded_patterns())
        .collect();
        let all = overlay
            .clone()
            .chain(embedded)
            .chain(snippets.iter().map(|(path, text)| (path.as_str(), *text)));

        let mut hasher = rustc_hash::FxHasher::default();
        let mut errors = Vec::new();
        for (path, text) in all {
            let first_row = tables.table.rows().len();
            text.hash(&mut hasher);
            Path::new(path).file_name().hash(&mut hasher);
            if let Err((line, column, message)) = tables.add_file(path, text) {
                errors.push(Diagnostic::in_text(path, text, line, column, message));
            }
            for row in &tables.table.rows()[first_row..] {
                match Pattern::of(row) {
                    Ok(pattern) => tables.patterns.extend(pattern),
                    Err(cause) => errors.push(Diagnostic::in_text(path, text, row.line, 1, cause)),
                }
            }
        }
        for (path, text) in overlay {
            for row in tables.table.rows().iter().filter(|row| row.file == path) {
                errors.extend(
                    tables
                        .check_row(row)
                        .err()
                        .map(|cause| Diagnostic::in_text(path, text, row.line, 1, cause)),
                );
            }
        }
        tables.fingerprint = hasher.finish();
        if errors.is_empty() { Ok(Arc::new(tables)) } else { Err(Diagnostics(errors)) }
    }

    fn add_file(&mut self, path: &str, text: &str) -> Result<(), (u32, u32, String)> {
        let name = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
        if name == "entry.ron" {
            let entry =
                Entry::parse(text).map_err(|error| (error.line, error.column, error.message))?;
            if self.entry(&entry.id).is_none() {
                self.ids.insert(entry.id.clone(), self.catalogue.len());
                self.catalogue.push(entry);
            }
        } else if let Some(name) = name.strip_suffix(".visa") {
            // A snippet with templates is checked once they are filled.
            if !has_templates(text) {
                Snippet::parse(name, text).map_err(|error| (error.line, 1, error.message))?;
            }
            self.snippets
                .entry(name.to_owned())
                .or_insert_with(|| (path.to_owned(), text.to_owned()));
        } else if name != "trigger.ptx" {
            self.table
                .add_file(path, text)
                .map_err(|error| (error.line, error.column, error.message))?;
        }
        Ok(())
    }

    /// Finds names that lead nowhere.
    fn check_row(&self, row: &Row) -> Result<(), String> {
        for route in &row.routes {
            for condition in route.conditions() {
                if let Condition::Bug(id) = condition.positive()
                    && self.entry(id).is_none()
                {
                    return Err(format!("the catalogue has no entry `{id}`"));
                }
            }
            match route.action() {
                action if has_templates(action.kind_and_text().1) => {}
                Route::Visa(name) if self.snippet(name).is_none() => {
                    return Err(format!("there is no snippet `{name}.visa`"));
                }
                Route::Routine(name) if self.table.routine(name).is_none() => {
                    return Err(format!("there is no routine `{name}`"));
                }
                action => check_route_name(action)?,
            }
        }
        Ok(())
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

    #[doc(hidden)]
    pub fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn entry(&self, id: &str) -> Option<&Entry> {
        self.ids.get(id).map(|&position| &self.catalogue[position])
    }

    pub(crate) fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// The file and text of a snippet.
    pub(crate) fn snippet(&self, name: &str) -> Option<(&str, &str)> {
        self.snippets.get(name).map(|(file, text)| (file.as_str(), text.as_str()))
    }
}

fn has_templates(text: &str) -> bool {
    text.replace("${:uid}", "").contains("${")
        || text.lines().any(|line| line.trim_start().starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_in_our_rows_leads_somewhere() {
        let tables = Tables::builtin();
        let rows = tables.table.rows().iter();
        let errors: Vec<_> = rows
            .filter_map(|row| Some((&row.file, row.line, tables.check_row(row).err()?)))
            .collect();
        assert!(errors.is_empty(), "{errors:#?}");
    }

    #[test]
    fn a_mistake_in_a_users_row_has_its_place() {
        let text = "(version: 1, rows: [\n(form: \"brev.b32\", operands: \"d=b32, a:b32\", routes: [Visa(\"nothing\")]),\n])";
        let errors =
            Tables::with_overlay(&[("mine.ron".to_owned(), text.to_owned())]).err().unwrap();
        assert!(
            errors.to_string().starts_with("mine.ron:2:1: there is no snippet `nothing.visa`"),
            "{errors}"
        );
    }
}
