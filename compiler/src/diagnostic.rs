//! Errors that name their place.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ir::Location;

/// How much of a long source line is shown on each side of the error.
const CONTEXT_CHARACTERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
    /// The line, cut short if it is very long.
    pub source_line: String,
    /// The input is valid, but ptxe cannot run it.
    pub is_unsupported: bool,
    #[serde(skip)]
    pub(crate) lacks: Option<Lack>,
    /// How many characters of `source_line` come before the place.
    caret: usize,
}

/// One or more errors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostic {
    pub(crate) fn new(
        file: &str,
        line: u32,
        column: u32,
        whole_line: &str,
        message: String,
    ) -> Self {
        let cut = whole_line.char_indices().nth(column.saturating_sub(1) as usize);
        let around = whole_line.split_at(cut.map_or(whole_line.len(), |(offset, _)| offset));
        Self::between(file, line, column, around, message)
    }

    /// An error between two parts of its line.
    pub(crate) fn between(
        file: &str,
        line: u32,
        column: u32,
        (before, after): (&str, &str),
        message: String,
    ) -> Self {
        let cut = before.char_indices().nth_back(CONTEXT_CHARACTERS - 1);
        let before = &before[cut.map_or(0, |(offset, _)| offset)..];
        let shown: String =
            before.chars().chain(after.chars()).take(2 * CONTEXT_CHARACTERS).collect();
        let source_line = shown.trim_end().replace(char::is_control, " ");
        Self {
            file: file.to_owned(),
            line,
            column,
            message,
            source_line,
            is_unsupported: false,
            lacks: None,
            caret: before.chars().count(),
        }
    }

    /// An error at a line of `text`, counted from 1.
    pub(crate) fn in_text(file: &str, text: &str, line: u32, column: u32, message: String) -> Self {
        Self::new(
            file,
            line,
            column,
            text.lines().nth(line.saturating_sub(1) as usize).unwrap_or(""),
            message,
        )
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}: {}", self.file, self.line, self.column, self.message)?;
        if self.source_line.is_empty() {
            return Ok(());
        }
        write!(formatter, "\n  | {}\n  | {}^", self.source_line, " ".repeat(self.caret))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// An error whose line is not looked up yet.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Problem {
    pub location: Location,
    pub fault: Fault,
}

/// The cause of an error, without its place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fault {
    pub message: String,
    pub is_unsupported: bool,
    /// A row has no route to take, so a later row may serve.
    pub passes_on: bool,
    pub lacks: Option<Lack>,
}

/// What a name lacks, where other text might have supplied it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lack {
    Declaration,
    Definition,
}

impl Fault {
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self { is_unsupported: true, ..Self::from(message) }
    }

    /// `what` is the name in backquotes, with any words before it.
    pub fn undeclared(what: impl fmt::Display) -> Self {
        Self { lacks: Some(Lack::Declaration), ..format!("{what} is not declared").into() }
    }

    pub fn undefined(name: &str) -> Self {
        let message = format!("`{name}` is `.extern`, and nothing defines it");
        Self { lacks: Some(Lack::Definition), ..message.into() }
    }

    pub fn at(self, location: Location) -> Problem {
        Problem { location, fault: self }
    }
}

impl<Text: Into<String>> From<Text> for Fault {
    fn from(message: Text) -> Self {
        Self { message: message.into(), is_unsupported: false, passes_on: false, lacks: None }
    }
}

impl From<Problem> for Vec<Problem> {
    fn from(problem: Problem) -> Self {
        vec![problem]
    }
}
