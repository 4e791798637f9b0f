//! The texts of a module, and the way from a position to a line.

use std::sync::OnceLock;

use ptxe_syntax::{Span, SyntaxError};

use crate::Diagnostic;
use crate::diagnostic::{Fault, Problem};
use crate::ir::Location;

pub struct Source {
    pub name: String,
    pub text: String,
    /// The location of the first byte.
    pub start: u32,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(name: &str, text: String, start: u32) -> Self {
        Self { name: name.to_owned(), text, start, line_starts: OnceLock::new() }
    }

    pub fn location(&self, span: Span) -> Location {
        Location(self.start + span.start)
    }

    pub fn syntax_problems(&self, errors: Vec<SyntaxError>) -> impl Iterator<Item = Problem> {
        errors.into_iter().map(|error| Fault::from(error.message).at(self.location(error.span)))
    }

    /// The line, counted from 1, and the offset at which it starts.
    pub fn line(&self, location: Location) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(offset, _)| offset as u32 + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start <= location.0 - self.start);
        (line as u32, starts[line - 1] as usize)
    }

    pub fn diagnostic(&self, problem: Problem) -> Diagnostic {
        let (line, start) = self.line(problem.location);
        let text = self.text[start..].lines().next().unwrap_or("");
        let offset = (problem.location.0 - self.start) as usize - start;
        let column =
            text.char_indices().take_while(|&(index, _)| index < offset).count() as u32 + 1;
        let mut diagnostic = Diagnostic::new(&self.name, line, column, text, problem.fault.message);
        diagnostic.is_unsupported = problem.fault.is_unsupported;
        diagnostic
    }
}
