//! Reads table files, and finds rows, routines, snippets and targets in them.

use std::mem::discriminant;
use std::path::Path;

use include_dir::{Dir, include_dir};
use ron::extensions::Extensions;
use rustc_hash::FxHashMap;

use crate::schema::{FORMAT_VERSION, Reader, TableFile};
use crate::source::Source;
use crate::{Code, Groups, Mistake, Pattern, Row, Subject, Target, Template, routines};

static ROWS: Dir = include_dir!("$CARGO_MANIFEST_DIR/table");
static ROUTINES: Dir = include_dir!("$CARGO_MANIFEST_DIR/routines");

/// The names and texts of the files that ptxe ships.
pub fn embedded_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = ROWS.files().chain(ROUTINES.files());
    files
        .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
        .filter(|(name, _)| name.ends_with(".ron") || name.ends_with(".ptx"))
        .filter(|(name, _)| !name.starts_with('.'))
        .chain([("targets.ron", include_str!("../targets.ron"))])
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    rows: Vec<Row>,
    by_opcode: FxHashMap<String, Vec<usize>>,
    pub(crate) routines: Library,
    pub(crate) snippets: Library,
    targets: Vec<Target>,
    /// A mistake cost a row, so some groups are unknown.
    pub(crate) lacks_rows: bool,
}

/// By name. The first is used, and those that it replaces are only checked.
pub(crate) type Library = FxHashMap<String, Vec<Code>>;

impl Table {
    /// Adds rows (`.ron`), routines (`.ptx`) or a snippet (`.visa`). What was added earlier wins.
    /// [`check`](Self::check) names the file by `index`.
    #[must_use]
    pub fn add_file(&mut self, index: usize, path: &str, text: &str) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        let add = |library: &mut Library, code: Code| {
            library.entry(code.name.clone()).or_default().push(code);
        };
        let is = |kind: &str| {
            Path::new(path).extension().is_some_and(|it| it.eq_ignore_ascii_case(kind))
        };
        if is("ptx") {
            for routine in routines::split((index, path), text, &mut mistakes) {
                add(&mut self.routines, routine);
            }
        } else if is("visa") {
            let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into();
            let template = Template::parse(Source::whole(text), &mut mistakes);
            let file = path.to_owned();
            add(&mut self.snippets, Code { name, file, file_index: index, line: 1, template });
        } else {
            match read_file(text) {
                Ok(file) => self.add_rows((index, path), text, file, &mut mistakes),
                Err(mistake) => {
                    self.lacks_rows = true;
                    mistakes.push(mistake);
                }
            }
        }
        mistakes
    }

    fn add_rows(
        &mut self,
        path: (usize, &str),
        text: &str,
        file: TableFile,
        mistakes: &mut Vec<Mistake>,
    ) {
        let mut reader = Reader { file: text, sets: &file.sets, mistakes, at: 0, line: 1 };
        self.targets.extend(file.targets.into_iter().map(|it| Target::read(it, &mut reader)));
        for row in file.rows {
            let Some(row) = Row::read(row, self.rows.len(), path, &mut reader) else {
                self.lacks_rows = true;
                continue;
            };
            if let Subject::Instruction(form) = &row.subject {
                self.by_opcode.entry(form.opcode.clone()).or_default().push(row.index);
            }
            self.rows.push(row);
        }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn rows_of_opcode(&self, opcode: &str) -> impl Iterator<Item = &Row> {
        self.by_opcode.get(opcode).into_iter().flatten().map(|&index| &self.rows[index])
    }

    pub fn register(&self, name: &str) -> Option<(&Row, Groups)> {
        named(&self.rows, &Subject::Register, name).next()
    }

    pub fn functions<'a>(&'a self, name: &str) -> impl Iterator<Item = (&'a Row, Groups)> {
        named(&self.rows, &Subject::Function, name)
    }

    pub fn patterns(&self, pattern: Pattern) -> impl Iterator<Item = &Row> {
        let is_wanted =
            move |row: &&Row| matches!(row.subject, Subject::Pattern(it) if it == pattern);
        self.rows.iter().filter(is_wanted)
    }

    /// The later rows for the register or function of this name, which `row` is for.
    pub fn rows_after<'a>(
        &'a self,
        row: &'a Row,
        name: &str,
    ) -> impl Iterator<Item = (&'a Row, Groups)> {
        named(&self.rows[row.index + 1..], &row.subject, name)
    }

    pub fn routine(&self, name: &str) -> Option<&Code> {
        self.routines.get(name)?.first()
    }

    pub fn snippet(&self, name: &str) -> Option<&Code> {
        self.snippets.get(name)?.first()
    }

    pub fn targets(&self) -> &[Target] {
        &self.targets
    }
}

fn named<'a>(
    rows: &'a [Row],
    kind: &Subject,
    name: &str,
) -> impl Iterator<Item = (&'a Row, Groups)> {
    let rows = rows.iter().filter(move |row| discriminant(&row.subject) == discriminant(kind));
    rows.filter_map(move |row| Some((row, row.matches_name(name)?)))
}

fn read_file(text: &str) -> Result<TableFile<'_>, Mistake> {
    let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
    let file: TableFile = options.from_str(text).map_err(|error| {
        let start = error.span.start;
        Mistake::at_line(text, start.line, start.col, error.code.to_string())
    })?;
    if file.version != FORMAT_VERSION {
        let message =
            format!("this table has version {}; ptxe reads version {FORMAT_VERSION}", file.version);
        return Err(Mistake { at: 0, message });
    }
    Ok(file)
}
