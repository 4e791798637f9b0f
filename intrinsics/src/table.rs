//! Reads table files, and finds rows, routines and targets in them.

use std::collections::HashMap;

use include_dir::{Dir, include_dir};
use ron::extensions::Extensions;

use crate::form::fits_pattern;
use crate::schema::{FORMAT_VERSION, RowText, TableFile};
use crate::{
    Condition, Form, Groups, OperandSpec, Pattern, Route, Routine, Target, Tree, Wrapper, expand,
    routines,
};

static ROWS: Dir = include_dir!("$CARGO_MANIFEST_DIR/table");
static ROUTINES: Dir = include_dir!("$CARGO_MANIFEST_DIR/routines");

/// The names and texts of the files that ptxe ships.
pub fn embedded_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    let files = ROWS.files().chain(ROUTINES.files());
    files
        .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?)))
        .filter(|(name, _)| name.ends_with(".ron") || name.ends_with(".ptx"))
        .chain([("targets.ron", include_str!("../targets.ron"))])
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    rows: Vec<Row>,
    by_opcode: HashMap<String, Vec<usize>>,
    routines: HashMap<String, Routine>,
    targets: Vec<Target>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// The position in [`Table::rows`].
    pub index: usize,
    pub file: String,
    pub line: u32,
    /// The form or name, as written.
    pub title: String,
    pub subject: Subject,
    pub operand_text: String,
    pub operands: Vec<OperandSpec>,
    pub unless: Vec<String>,
    pub define: Vec<(String, String)>,
    pub wrappers: Vec<Wrapper>,
    pub routes: Vec<Route>,
}

#[derive(Clone, Debug)]
pub enum Subject {
    Instruction(Form),
    Register,
    Function,
    Pattern(Pattern),
    Tree(Tree),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableError {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl Table {
    /// Adds a `.ron` or `.ptx` file. What was added earlier wins.
    pub fn add_file(&mut self, name: &str, text: &str) -> Result<(), TableError> {
        if name.ends_with(".ptx") {
            for routine in routines::split(name, text) {
                self.routines.entry(routine.name.clone()).or_insert(routine);
            }
            return Ok(());
        }
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        let file: TableFile = options.from_str(text).map_err(|error| TableError {
            line: error.span.start.line as u32,
            column: error.span.start.col as u32,
            message: error.code.to_string(),
        })?;
        if file.version != FORMAT_VERSION {
            let message = format!(
                "this table has version {}; ptxe reads version {FORMAT_VERSION}",
                file.version
            );
            return Err(TableError { line: 1, column: 1, message });
        }
        let mut lines = LineFinder { rest: text, line: 1 };
        for row in file.rows {
            self.add_row(name, row, &file.sets, &mut lines)?;
        }
        self.targets.extend(file.targets);
        Ok(())
    }

    fn add_row(
        &mut self,
        file: &str,
        text: RowText,
        sets: &std::collections::BTreeMap<String, String>,
        lines: &mut LineFinder,
    ) -> Result<(), TableError> {
        let subjects = (text.form, text.register, text.function, text.pattern, text.tree);
        let (title, subject) = match subjects {
            (Some(form), None, None, None, None) => {
                let subject = Form::parse(&form, sets).map(Subject::Instruction);
                (form, subject)
            }
            (None, Some(name), None, None, None) => (name, Ok(Subject::Register)),
            (None, None, Some(name), None, None) => (name, Ok(Subject::Function)),
            (None, None, None, Some(pattern), None) => {
                (format!("{pattern:?}"), Ok(Subject::Pattern(pattern)))
            }
            (None, None, None, None, Some(tree)) => {
                let subject = Tree::parse(&with_sets(&tree, sets)).map(Subject::Tree);
                (tree, subject)
            }
            _ => {
                let fields = "`form`, `register`, `function`, `pattern` and `tree`";
                (String::new(), Err(format!("a row needs one of {fields}")))
            }
        };
        let line = match subject {
            Ok(Subject::Pattern(_)) => lines.find(&format!(" {title},")),
            _ => lines.find(&format!("\"{title}\"")),
        };
        let fail = |message: String| TableError { line, column: 1, message };
        let subject = subject.map_err(fail)?;
        let mut routes = text.routes;
        routes.extend(text.refuse.map(Route::Refuse));
        if routes.is_empty() {
            return Err(fail(format!("the row `{title}` has no route")));
        }
        let index = self.rows.len();
        if let Subject::Instruction(form) = &subject {
            self.by_opcode.entry(form.opcode.clone()).or_default().push(index);
        }
        self.rows.push(Row {
            index,
            file: file.to_owned(),
            line,
            title,
            subject,
            operands: OperandSpec::parse_list(&with_sets(&text.operands, sets)).map_err(fail)?,
            operand_text: text.operands,
            unless: text.unless,
            define: text.define.into_iter().collect(),
            wrappers: text.wrappers,
            routes,
        });
        Ok(())
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn rows_of_opcode(&self, opcode: &str) -> impl Iterator<Item = &Row> {
        self.by_opcode.get(opcode).into_iter().flatten().map(|&index| &self.rows[index])
    }

    pub fn register(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| matches!(row.subject, Subject::Register) && row.names(name))
    }

    pub fn function(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| matches!(row.subject, Subject::Function) && row.names(name))
    }

    pub fn patterns(&self, pattern: Pattern) -> impl Iterator<Item = &Row> {
        let is_wanted =
            move |row: &&Row| matches!(row.subject, Subject::Pattern(it) if it == pattern);
        self.rows.iter().filter(is_wanted)
    }

    /// The later rows for the register or function of this name, which `row` is for.
    pub fn rows_after<'a>(&'a self, row: &'a Row, name: &str) -> impl Iterator<Item = &'a Row> {
        self.rows[row.index + 1..].iter().filter(move |next| {
            matches!(
                (&row.subject, &next.subject),
                (Subject::Register, Subject::Register) | (Subject::Function, Subject::Function)
            ) && next.names(name)
        })
    }

    pub fn routine(&self, name: &str) -> Option<&Routine> {
        self.routines.get(name)
    }

    pub fn targets(&self) -> &[Target] {
        &self.targets
    }
}

impl Row {
    /// The groups of an instruction with these modifiers, if this row describes it.
    pub fn matches(&self, modifiers: &[&str]) -> Option<Groups> {
        let Subject::Instruction(form) = &self.subject else { return None };
        // Which operands are given is not known yet.
        let known = || self.unless.iter().filter(|terms| !terms.contains("_given"));
        form.matches(modifiers).filter(|groups| !known().any(|terms| groups.satisfy(terms)))
    }

    pub fn excludes(&self, groups: &Groups) -> bool {
        self.unless.iter().any(|terms| groups.satisfy(terms))
    }

    /// Adds the groups that the row defines. One that expands to nothing is absent.
    pub fn add_definitions(&self, groups: &mut Groups) -> Result<(), String> {
        for (name, template) in &self.define {
            match expand(template, groups)? {
                value if value.is_empty() => groups.remove(name),
                value => groups.set(name, &value),
            }
        }
        Ok(())
    }

    /// Whether one of its routes depends on this entry of the catalogue.
    pub fn asks_for(&self, id: &str) -> bool {
        let mut conditions = self.routes.iter().flat_map(Route::conditions);
        conditions.any(|it| matches!(it.positive(), Condition::Bug(asked) if asked == id))
    }

    /// Whether the row refuses its subject on every target.
    pub fn is_refusal(&self) -> bool {
        matches!(self.routes[0], Route::Refuse(_))
    }

    /// A title that ends in `*` stands for every name that starts like it, and a `#` for a digit from 0 to 7.
    fn names(&self, name: &str) -> bool {
        self.title
            .strip_suffix('*')
            .map_or_else(|| fits_pattern(&self.title, name), |prefix| name.starts_with(prefix))
    }
}

/// Spells out the sets that selectors and trees name, as in `a:b32.{A:@part}`.
fn with_sets(operands: &str, sets: &std::collections::BTreeMap<String, String>) -> String {
    if !operands.contains('@') {
        return operands.to_owned();
    }
    let spell = |text: String, (name, members): (&String, &String)| {
        text.replace(&format!("@{name}}}"), &format!("{members}}}"))
    };
    sets.iter().fold(operands.to_owned(), spell)
}

/// Finds the lines of rows in their order, since serde gives no positions.
struct LineFinder<'a> {
    rest: &'a str,
    line: u32,
}

impl LineFinder<'_> {
    fn find(&mut self, needle: &str) -> u32 {
        let Some((before, after)) = self.rest.split_once(needle) else { return self.line };
        let first = self.line + before.matches('\n').count() as u32;
        (self.line, self.rest) = (first + needle.matches('\n').count() as u32, after);
        first
    }
}
