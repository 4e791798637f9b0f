//! Cuts a file of routines into its functions, and finds the calls in them.

use memchr::{memchr_iter, memmem};

use crate::source::Source;
use crate::{Mistake, Template};

/// A routine or a snippet.
#[derive(Clone, Debug)]
pub struct Code {
    pub name: String,
    pub file: String,
    /// The position of the file among the table's.
    pub(crate) file_index: usize,
    pub line: u32,
    pub template: Template,
}

impl Code {
    /// Whether the `//!` lines of a snippet are the same for every instruction.
    pub fn has_plain_header(&self) -> bool {
        let text = self.template.source();
        let last = text.rfind("//!").unwrap_or(0);
        let header = &text[..text[last..].find('\n').map_or(text.len(), |end| last + end)];
        let is_templated =
            |line: &str| line.starts_with('#') || line.starts_with("//!") && line.contains("${");
        !header.lines().map(str::trim_start).any(is_templated)
    }
}

/// A routine runs from a line that starts with `.func` to the next such line.
pub(crate) fn split(
    (file_index, file): (usize, &str),
    text: &str,
    mistakes: &mut Vec<Mistake>,
) -> Vec<Code> {
    let bytes = text.as_bytes();
    let (mut starts, mut line, mut counted) = (Vec::new(), 1, 0);
    for start in memmem::find_iter(bytes, ".func").filter(|&it| it == 0 || bytes[it - 1] == b'\n') {
        line += memchr_iter(b'\n', &bytes[counted..start]).count() as u32;
        counted = start;
        starts.push((line, start));
    }
    let ends = starts.iter().skip(1).map(|&(_, start)| start).chain([text.len()]);
    let routine = |(&(line, at), end): (&(u32, usize), usize)| Code {
        name: name_of(&text[at..end]).to_owned(),
        file: file.to_owned(),
        file_index,
        line,
        template: Template::parse(Source { text: &text[at..end], at }, mistakes),
    };
    starts.iter().zip(ends).map(routine).collect()
}

fn name_of(text: &str) -> &str {
    let rest = after_results(&text[".func".len()..]);
    let end = rest.find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    &rest[..end.unwrap_or(rest.len())]
}

fn after_results(text: &str) -> &str {
    let text = text.trim_start();
    match text.starts_with('(') {
        true => text.split_once(')').map_or("", |(_, after)| after).trim_start(),
        false => text,
    }
}

/// The name in each `call` of a routine or `Ptx` route. It may hold templates.
pub(crate) fn callees(code: &Template) -> impl Iterator<Item = Source<'_>> {
    let source = Source { text: code.source(), at: code.at() };
    let mut from = 0;
    let starts = memchr_iter(b'c', source.text.as_bytes());
    starts.filter(move |&start| source.text[start..].starts_with("call")).filter_map(move |start| {
        let (before, after) = (&source.text[..start], &source.text[start + "call".len()..]);
        let after = after.strip_prefix(".uni").unwrap_or(after);
        let is_edge = |it: char| it.is_ascii_whitespace() || ";:{}(".contains(it);
        if start < from || !(start == 0 || before.ends_with(is_edge)) || !after.starts_with(is_edge)
        {
            return None;
        }
        // A comment is passed over as a whole.
        let passed = &source.text[from..start];
        let line = passed.rsplit('\n').next().unwrap_or_default();
        let opens_comment = passed.contains("/*") && passed.rfind("/*") > passed.rfind("*/");
        let closer = if opens_comment { Some("*/") } else { line.contains("//").then_some("\n") };
        from = start;
        if let Some(closer) = closer {
            from += source.text[start..].find(closer).unwrap_or(source.text.len() - start);
            return None;
        }
        let name = after_results(after).trim_start_matches(',');
        let mut depth = 0;
        let end = name.find(|character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth <= 0 && matches!(character, ',' | ';')
        });
        Some(source.trimmed(&name[..end?]))
    })
}
