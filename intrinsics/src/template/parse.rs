//! Reads a template. A part with a mistake is noted and left out.

use memchr::{memchr, memchr3, memrchr};

use super::{Arm, Factor, Hole, Item, Operator, Template};
use crate::source::Source;
use crate::{Mistake, Path, Terms, unknown_name};

const MAX_NESTING: usize = 16;
const DIRECTIVES: [&str; 5] = ["#if", "#else", "#for", "#let", "#end"];

impl Template {
    pub(crate) fn parse(source: Source, mistakes: &mut Vec<Mistake>) -> Self {
        let mut parser = Parser { source, rest: source.text, mistakes };
        let mut items = Vec::new();
        while let Some(stray) = parser.lines(&mut items, 0) {
            parser.note(stray, format!("this `{stray}` has no `#if` or `#for`"));
        }
        Self { source: source.name(), items }
    }
}

impl Hole {
    /// Reads what the inner templates of an [`Indirect`](Self::Indirect) one wrote.
    pub(crate) fn parse_written(text: &str, is_test: bool) -> Result<Self, String> {
        if text.contains("${") {
            return Err(format!("a template writes the template `{text}`"));
        }
        let (source, mut mistakes) = (Source::whole(text), Vec::new());
        let hole = Parser { source, rest: "", mistakes: &mut mistakes }.hole(text, is_test, 0);
        let mistake = mistakes.into_iter().chain(hole.as_ref().err().cloned()).next();
        mistake.map_or(hole, Err).map_err(|mistake| mistake.message)
    }
}

struct Parser<'t, 'm> {
    source: Source<'t>,
    /// The lines that are still to be read.
    rest: &'t str,
    mistakes: &'m mut Vec<Mistake>,
}

impl<'t> Parser<'t, '_> {
    fn mistake(&self, part: &'t str, message: impl Into<String>) -> Mistake {
        self.source.part(part).mistake(message)
    }

    fn note(&mut self, part: &'t str, message: impl Into<String>) {
        self.mistakes.push(self.mistake(part, message));
    }

    /// Reads up to an `#else` or `#end`, and gives that word.
    fn lines(&mut self, items: &mut Vec<Item>, depth: usize) -> Option<&'t str> {
        while !self.rest.is_empty() {
            // Most lines are plain, and are taken together.
            let bytes = self.rest.as_bytes();
            let mark = memchr3(b'$', b'#', b'/', bytes).unwrap_or(bytes.len());
            let start = memrchr(b'\n', &bytes[..mark]).map_or(0, |end| end + 1);
            let end = memchr(b'\n', &bytes[mark..]).map_or(bytes.len(), |end| mark + end + 1);
            push_plain(items, &self.rest[..start]);
            let line = &self.rest[start..end];
            self.rest = &self.rest[end..];
            match line.trim_ascii_start().as_bytes() {
                [b'/', b'/', after @ ..] if after.first() != Some(&b'!') => push_plain(items, "\n"),
                [b'#', b'a'..=b'z', ..] => {
                    let line = line.trim_ascii();
                    let (word, rest) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
                    if matches!(word, "#else" | "#end") {
                        return Some(word);
                    }
                    match self.directive(word, rest.trim_ascii(), depth) {
                        Ok(item) => items.push(item),
                        Err(mistake) => self.mistakes.push(mistake),
                    }
                }
                _ => self.add_text(line, 0, items),
            }
        }
        None
    }

    fn directive(&mut self, word: &'t str, rest: &'t str, depth: usize) -> Result<Item, Mistake> {
        let malformed = |this: &Self, form: &str| {
            this.mistake(word, format!("`{word} {rest}` is not of the form `{form}`"))
        };
        match word {
            "#if" | "#for" if depth == MAX_NESTING => {
                self.rest = &self.rest[self.rest.len()..];
                Err(self.mistake(word, "the template nests too deeply"))
            }
            "#if" => {
                let (then, otherwise) = self.body(word, depth)?;
                Ok(Item::If { test: self.hole(rest, true, 0)?, then, otherwise })
            }
            "#for" => {
                let (body, _) = self.body(word, depth)?;
                let parts = rest.split_once(" in ");
                let (group, (start, end)) = parts
                    .and_then(|(group, range)| Some((group, range.split_once("..")?)))
                    .ok_or_else(|| malformed(self, "#for I in 0..4"))?;
                let is_bound =
                    |text: &str| text.contains("${") || text.trim().parse::<i64>().is_ok();
                if !is_bound(start) || !is_bound(end) {
                    return Err(malformed(self, "#for I in 0..${N}"));
                }
                let bounds = [start, end].map(|bound| self.text(bound, 0));
                Ok(Item::For { group: self.source.trimmed(group).name(), bounds, body })
            }
            "#let" => {
                let (group, value) =
                    rest.split_once('=').ok_or_else(|| malformed(self, "#let N = text"))?;
                let group = self.source.trimmed(group).name();
                Ok(Item::Let { group, value: self.text(value, 0) })
            }
            _ => Err(self.mistake(word, unknown_name("there is no directive", word, DIRECTIVES))),
        }
    }

    /// The lines before and after the `#else` of the directive `word`.
    fn body(&mut self, word: &'t str, depth: usize) -> Result<(Vec<Item>, Vec<Item>), Mistake> {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        let mut end = self.lines(&mut first, depth + 1);
        let mut may_have_else = word == "#if";
        while let Some(middle @ "#else") = end {
            if !std::mem::take(&mut may_have_else) {
                self.note(middle, "this `#else` has no `#if`");
            }
            end = self.lines(&mut second, depth + 1);
        }
        end.map(|_| (first, second))
            .ok_or_else(|| self.mistake(word, format!("this `{word}` has no `#end`")))
    }

    fn text(&mut self, text: &'t str, depth: usize) -> Vec<Item> {
        let mut items = Vec::new();
        self.add_text(text.trim_ascii(), depth, &mut items);
        items
    }

    fn add_text(&mut self, mut text: &'t str, depth: usize, items: &mut Vec<Item>) {
        while let Some(start) = memchr(b'$', text.as_bytes()) {
            let (before, from) = text.split_at(start);
            // `${:uid}` is LLVM's, for labels in inline assembly.
            let Some(inner) = from.strip_prefix("${").filter(|it| !it.starts_with(':')) else {
                push_plain(items, &text[..=start]);
                text = &from[1..];
                continue;
            };
            push_plain(items, before);
            let Some(end) = find_outside(inner, b"}") else {
                return self.note(from, "this `${` is not closed");
            };
            match self.hole(&inner[..end], false, depth) {
                Ok(hole) => items.push(Item::Hole(hole)),
                Err(mistake) => self.mistakes.push(mistake),
            }
            text = &inner[end + 1..];
        }
        push_plain(items, text);
    }

    /// `is_test` says that the text is terms, whatever it looks like.
    fn hole(&mut self, text: &'t str, is_test: bool, depth: usize) -> Result<Hole, Mistake> {
        if depth == MAX_NESTING {
            return Err(self.mistake(text, "the template nests too deeply"));
        }
        let source = self.source.trimmed(text);
        let text = source.text;
        let relation = find_outside(text, b"=&!");
        let is_choice = !is_test && relation.is_some_and(|at| text[at..].starts_with("=>"));
        if is_choice {
            let colon = find_outside(text, b"=").and_then(|end| text[..end].rfind(": "));
            let colon = colon.or_else(|| find_outside(text, b":")).ok_or_else(|| {
                source.mistake("a choice is of the form `${T: a|b => text, _ => text}`")
            })?;
            if !text[..colon].contains("${") {
                let path = Path::parse(source.trimmed(&text[..colon]))?;
                if let Some(arms) = self.arms(&text[colon + 1..], depth)? {
                    return Ok(Hole::Choice { path, arms });
                }
            }
        } else if !is_test
            && relation.is_none()
            && find_outside(text, b"+*/%").is_some()
            && let Some(products) = self.sum(text, depth)?
        {
            return Ok(Hole::Sum(products));
        }
        if text.contains("${") {
            return Ok(Hole::Indirect { text: self.text(text, depth + 1), is_test, at: source.at });
        }
        if is_test || relation.is_some() {
            return Ok(Hole::Flag(Terms::parse(source, self.mistakes)));
        }
        if let Some(group) = text.strip_suffix('?') {
            return Ok(Hole::Flag(Terms::parse(source.part(group), self.mistakes)));
        }
        let path = text.strip_prefix('.');
        let has_dot = path.is_some();
        Ok(Hole::Value { path: Path::parse(source.part(path.unwrap_or(text)))?, has_dot })
    }

    /// None if a template writes a pattern.
    fn arms(&mut self, text: &'t str, depth: usize) -> Result<Option<Vec<Arm>>, Mistake> {
        let mut arms = Vec::new();
        for (_, arm) in split_outside(text, b",").filter(|(_, arm)| !arm.is_empty()) {
            let (patterns, result) = arm
                .split_once("=>")
                .ok_or_else(|| self.mistake(arm, format!("the arm `{arm}` has no `=>`")))?;
            if patterns.contains("${") {
                return Ok(None);
            }
            let patterns = self.source.part(patterns).split('|').map(Source::name).collect();
            arms.push(Arm { patterns, result: self.text(result, depth + 1) });
        }
        Ok(Some(arms))
    }

    /// None if a template writes part of a factor.
    fn sum(&mut self, text: &'t str, depth: usize) -> Result<Option<Products>, Mistake> {
        let mut products = Vec::new();
        for (_, term) in split_outside(text, b"+") {
            let mut product = Vec::new();
            for (operator, word) in split_outside(term, b"*/%") {
                let operator = match operator {
                    Some(b'/') => Operator::Over,
                    Some(b'%') => Operator::Modulo,
                    _ => Operator::Times,
                };
                let inner = word.strip_prefix("${").and_then(|inner| {
                    find_outside(inner, b"}")
                        .filter(|end| end + 1 == inner.len())
                        .map(|end| &inner[..end])
                });
                let factor = match (inner, word.parse()) {
                    (Some(inner), _) => Factor::Inner(self.hole(inner, false, depth + 1)?),
                    (None, Ok(number)) => Factor::Number(number),
                    _ if word.contains("${") => return Ok(None),
                    _ => Factor::Group(Path::parse(self.source.part(word))?),
                };
                product.push((operator, factor));
            }
            products.push(product);
        }
        Ok(Some(products))
    }
}

type Products = Vec<Vec<(Operator, Factor)>>;

fn push_plain(items: &mut Vec<Item>, text: &str) {
    match items.last_mut() {
        Some(Item::Plain(before)) => before.push_str(text),
        _ if text.is_empty() => {}
        _ => items.push(Item::Plain(text.to_owned())),
    }
}

/// The first of these bytes that lies in no `${…}`.
fn find_outside(text: &str, wanted: &[u8]) -> Option<usize> {
    let (bytes, mut depth) = (text.as_bytes(), 0_usize);
    for (position, byte) in bytes.iter().enumerate() {
        match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b' ' => {}
            b'{' if bytes[..position].ends_with(b"$") => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            _ if depth == 0 && wanted.contains(byte) => return Some(position),
            _ => {}
        }
    }
    None
}

/// The trimmed parts, each with the separator before it.
fn split_outside<'t>(
    text: &'t str,
    separators: &'static [u8],
) -> impl Iterator<Item = (Option<u8>, &'t str)> {
    let mut next = Some((None, text));
    std::iter::from_fn(move || {
        let (separator, text) = next?;
        let end = find_outside(text, separators);
        next = end.map(|end| (Some(text.as_bytes()[end]), &text[end + 1..]));
        Some((separator, text[..end.unwrap_or(text.len())].trim_ascii()))
    })
}
