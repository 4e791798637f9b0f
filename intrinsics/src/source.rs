//! Text that knows its place in a file, and the mistakes that are found there.

use std::fmt;
use std::ops::Deref;

/// Comparing names takes the product of their lengths.
const MAX_COMPARED_CHARACTERS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mistake {
    /// The offset in the file, in bytes.
    pub at: usize,
    pub message: String,
}

/// A part of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Source<'t> {
    pub text: &'t str,
    pub at: usize,
}

/// A word of a table that must lead somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    text: String,
    pub(crate) at: usize,
}

impl Mistake {
    /// Lines and columns count from 1.
    pub fn at_line(text: &str, line: usize, column: usize, message: String) -> Self {
        let before = text.split_inclusive('\n').take(line.saturating_sub(1));
        let start: usize = before.map(str::len).sum();
        let within = text[start..].chars().take(column.saturating_sub(1)).map(char::len_utf8);
        Self { at: start + within.sum::<usize>(), message }
    }

    pub fn line_and_column(&self, text: &str) -> (u32, u32) {
        let end = (0..=self.at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let before = &text[..end.unwrap_or(0)];
        let last = before.rsplit('\n').next().unwrap_or_default();
        (1 + before.matches('\n').count() as u32, 1 + last.chars().count() as u32)
    }
}

impl<'t> Source<'t> {
    pub fn whole(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    /// `part` must be a slice of this text.
    pub fn part(self, part: &'t str) -> Self {
        Self { text: part, at: self.at + (part.as_ptr().addr() - self.text.as_ptr().addr()) }
    }

    pub fn trimmed(self, part: &'t str) -> Self {
        self.part(part.trim_ascii())
    }

    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        self.text.split([separator]).map(move |part| self.trimmed(part))
    }

    pub fn name(self) -> Name {
        Name { text: self.text.to_owned(), at: self.at }
    }

    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { at: self.at, message: message.into() }
    }
}

impl Name {
    pub(crate) fn mistake(&self, message: String) -> Mistake {
        Mistake { at: self.at, message }
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Completes a message such as "there is no feature" with the name, and the known one nearest to it.
pub fn unknown_name<'k>(
    message: &str,
    name: &str,
    known: impl IntoIterator<Item = &'k str>,
) -> String {
    let folded = |name: &str| {
        name.chars().take(MAX_COMPARED_CHARACTERS).collect::<String>().to_ascii_lowercase()
    };
    let wanted = folded(name);
    let (mut least, mut nearest) = (usize::MAX, Vec::new());
    for name in known {
        if name.len().min(MAX_COMPARED_CHARACTERS).abs_diff(wanted.len()) > least {
            continue;
        }
        let distance = strsim::osa_distance(&wanted, &folded(name));
        if distance < least {
            (least, nearest) = (distance, vec![name]);
        } else if distance == least {
            nearest.push(name);
        }
    }
    let unlikeness = |name: &str| (1.0 - strsim::jaro_winkler(&wanted, &folded(name))).to_bits();
    match nearest.into_iter().min_by_key(|name| (unlikeness(name), *name)) {
        Some(nearest) => format!("{message} `{name}`; the nearest is `{nearest}`"),
        None => format!("{message} `{name}`"),
    }
}

/// What a table of spellings gives for a name.
pub fn look_up<Meaning: Copy>(
    message: &str,
    name: &str,
    spellings: &[(&str, Meaning)],
) -> Result<Meaning, String> {
    let found = spellings.iter().find(|(spelling, _)| *spelling == name);
    found
        .map(|(_, meaning)| *meaning)
        .ok_or_else(|| unknown_name(message, name, spellings.iter().map(|(spelling, _)| *spelling)))
}
