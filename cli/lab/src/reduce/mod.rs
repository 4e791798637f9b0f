//! Shrinks text while it keeps failing.
//!
//! A pass edits single statements. Each is tried on all its statements at once, then on halves,
//! and so on down to one, from the end backwards so that uses go before their definitions.

mod ptx;
mod spirv;

use std::collections::HashSet;

use anyhow::Result;

pub use ptx::PTX;
pub use ptx::reads_only_written_registers;
pub use spirv::SPIRV;

use crate::directive::opening_comments;

pub struct Language {
    split: fn(&str) -> Vec<String>,
    passes: &'static [Pass],
    /// Removes what nothing uses any more.
    tidy: fn(&mut [String]),
}

/// An edit empties statements and removes none, so that indices stay valid.
struct Pass {
    applies: fn(&[String], usize) -> bool,
    edit: fn(&mut [String], usize),
}

struct Reduction<'a> {
    language: &'a Language,
    header: String,
    statements: Vec<String>,
    /// Off where the failure needs something unused.
    tidies: bool,
    rejected: HashSet<String>,
    still_fails: &'a mut dyn FnMut(&str) -> Result<bool>,
}

/// Gives the smallest text found for which `still_fails` held. The opening comments are kept.
pub fn reduce(
    text: &str,
    language: &Language,
    still_fails: &mut dyn FnMut(&str) -> Result<bool>,
) -> Result<String> {
    let header: String = opening_comments(text).map(|line| format!("{line}\n")).collect();
    let statements = (language.split)(text);
    let mut reduction = Reduction {
        language,
        header,
        statements,
        tidies: false,
        rejected: HashSet::new(),
        still_fails,
    };
    // The failure may lie in the very layout that splitting undoes.
    let laid_out = reduction.text(&reduction.statements);
    if !(reduction.still_fails)(&laid_out)? {
        return Ok(text.to_owned());
    }
    loop {
        let before = reduction.text(&reduction.statements);
        reduction.tidies = true;
        let mut tidied = reduction.statements.clone();
        (language.tidy)(&mut tidied);
        reduction.tidies = reduction.text(&tidied) == before || reduction.adopt(tidied)?;
        for pass in language.passes {
            reduction.run(pass)?;
        }
        if reduction.text(&reduction.statements) == before {
            return Ok(before);
        }
    }
}

impl Reduction<'_> {
    fn text(&self, statements: &[String]) -> String {
        let lines = statements.iter().filter(|statement| !statement.is_empty());
        lines.fold(self.header.clone(), |text, line| text + line + "\n")
    }

    fn adopt(&mut self, mut candidate: Vec<String>) -> Result<bool> {
        if self.tidies {
            (self.language.tidy)(&mut candidate);
        }
        let text = self.text(&candidate);
        if text == self.text(&self.statements) || self.rejected.contains(&text) {
            return Ok(false);
        }
        let fails = (self.still_fails)(&text)?;
        if fails {
            self.statements = candidate;
        } else {
            self.rejected.insert(text);
        }
        Ok(fails)
    }

    fn run(&mut self, pass: &Pass) -> Result<()> {
        let mut size = usize::MAX;
        while size > 0 {
            self.statements = (self.language.split)(&self.text(&self.statements));
            let places: Vec<_> = (0..self.statements.len())
                .filter(|it| (pass.applies)(&self.statements, *it))
                .collect();
            size = size.min(places.len());
            for chunk in places.rchunks(size.max(1)) {
                let mut candidate = self.statements.clone();
                for index in chunk.iter().rev() {
                    if (pass.applies)(&candidate, *index) {
                        (pass.edit)(&mut candidate, *index);
                    }
                }
                self.adopt(candidate)?;
            }
            size = if size > 1 { size.div_ceil(2) } else { 0 };
        }
        Ok(())
    }
}

fn is_name_part(letter: char) -> bool {
    letter.is_alphanumeric() || "_$%".contains(letter)
}

fn words(statement: &str) -> impl Iterator<Item = &str> {
    statement.split(|letter| !is_name_part(letter)).filter(|word| !word.is_empty())
}

fn rename(statements: &mut [String], from: &str, to: &str) {
    for statement in statements.iter_mut().filter(|statement| statement.contains(from)) {
        let pieces = statement.split_inclusive(|letter| !is_name_part(letter));
        let renamed = pieces.map(|piece| match piece.strip_prefix(from) {
            Some(rest) if !rest.starts_with(is_name_part) => format!("{to}{rest}"),
            _ => piece.to_owned(),
        });
        *statement = renamed.collect();
    }
}

fn delete(statements: &mut [String], index: usize) {
    statements[index].clear();
}
