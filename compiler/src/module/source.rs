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
        errors.into_iter().map(|SyntaxError { span, message, is_limit }| {
            Fault { is_unsupported: is_limit, ..Fault::from(message) }.at(self.location(span))
        })
    }

    /// The line, counted from 1, and the offset at which it starts.
    pub fn line(&self, location: Location) -> (u32, usize) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= location.0 - self.start);
        (line as u32, starts[line - 1] as usize)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }

    /// `known` is the last place whose column was counted, so that a long line is read only once.
    pub fn diagnostic(&self, problem: Problem, known: &mut (Location, u32)) -> Diagnostic {
        let (line, start) = self.line(problem.location);
        let end =
            self.line_starts().get(line as usize).map_or(self.text.len(), |&next| next as usize);
        let line_start = Location(self.start + start as u32);
        if !(line_start..=problem.location).contains(&known.0) {
            *known = (line_start, 1);
        }
        let [from, here] = [known.0, problem.location].map(|at| (at.0 - self.start) as usize);
        let passed = self.text.get(from..here).map_or(0, |text| text.chars().count());
        *known = (problem.location, known.1 + passed as u32);
        let around = self.text[start..end].split_at_checked(here - start).unwrap_or_default();
        let mut diagnostic =
            Diagnostic::between(&self.name, line, known.1, around, problem.fault.message);
        diagnostic.lacks = problem.fault.lacks;
        diagnostic.is_unsupported = problem.fault.is_unsupported;
        diagnostic
    }
}
