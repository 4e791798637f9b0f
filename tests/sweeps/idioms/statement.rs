//! The statements of an idiom's body, which is PTX without declarations.

/// The opcode of a label, whose one term is its name.
pub const LABEL: &str = ":";

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub line: usize,
    pub guard: Option<Term>,
    pub opcode: String,
    /// The operands, with `#` for each term, as in `{#, #}, [#+#]`.
    pub shape: String,
    pub terms: Vec<Term>,
}

/// A register, a label or a literal.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub text: String,
    pub is_negated: bool,
}

impl Term {
    pub fn new(text: &str) -> Self {
        Self { text: text.trim_start_matches('!').to_owned(), is_negated: text.starts_with('!') }
    }

    pub fn is_literal(&self) -> bool {
        starts_literal(&self.text)
    }
}

impl Statement {
    pub fn base(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.opcode.split('.').skip(1).any(|own| own == modifier)
    }

    /// The operands, with these texts for the terms.
    pub fn operands(&self, terms: &[String]) -> String {
        let terms = terms.iter().map(String::as_str).chain([""]);
        self.shape.split('#').zip(terms).flat_map(|(before, term)| [before, term]).collect()
    }
}

/// The labels and instructions of one line.
pub fn parse(text: &str, line: usize) -> Result<Vec<Statement>, String> {
    let mut statements = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (word, after) = split_word(rest, "");
        if let Some(after) = after.strip_prefix(':').filter(|_| !word.is_empty()) {
            let (opcode, shape, terms) = (LABEL.into(), "#".into(), vec![Term::new(word)]);
            statements.push(Statement { line, guard: None, opcode, shape, terms });
            rest = after.trim_start();
            continue;
        }
        let (first, after) = rest.split_once(';').ok_or_else(|| format!("`{rest}` lacks `;`"))?;
        statements.push(instruction(first, line)?);
        rest = after.trim_start();
    }
    Ok(statements)
}

fn instruction(text: &str, line: usize) -> Result<Statement, String> {
    let (guard, rest) = match text.strip_prefix('@').map(|rest| split_word(rest, "!")) {
        Some((guard, rest)) => (Some(Term::new(guard)), rest.trim_start()),
        None => (None, text),
    };
    let (opcode, mut rest) = split_word(rest, ".");
    if !opcode.starts_with(|first: char| first.is_ascii_lowercase()) {
        return Err(format!("`{text};` is no instruction"));
    }
    let (mut shape, mut terms) = (String::new(), Vec::new());
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            _ if next.is_whitespace() => {}
            ',' => shape += ", ",
            ']' | '-' if shape.ends_with("[#") => {
                shape += "+";
                terms.extend((next == ']').then(|| Term::new("0")));
                shape += if next == ']' { "#" } else { "" };
                continue;
            }
            '{' | '}' | '[' | ']' | '|' | '+' => shape.push(next),
            '-' if !starts_literal(rest) => shape.push(next),
            // A video instruction's selector.
            '.' => {
                length = split_word(rest, ".").0.len();
                shape += &rest[..length];
            }
            _ => {
                let marks = match next {
                    _ if starts_literal(rest) => ".+-",
                    '%' => "%.",
                    _ => "!",
                };
                length = split_word(rest, marks).0.len();
                if length == 0 {
                    return Err(format!("`{next}` has no place in `{text};`"));
                }
                shape.push('#');
                terms.push(Term::new(&rest[..length]));
            }
        }
        rest = &rest[length..];
    }
    Ok(Statement { line, guard, opcode: opcode.to_owned(), shape, terms })
}

fn starts_literal(text: &str) -> bool {
    let word = split_word(text.strip_prefix('-').unwrap_or(text), "").0;
    word.starts_with(|first: char| first.is_ascii_digit()) || word == "inf" || word == "nan"
}

/// Splits after the first run of a name's characters and `marks`.
fn split_word<'a>(text: &'a str, marks: &str) -> (&'a str, &'a str) {
    let belongs = |c: char| c.is_ascii_alphanumeric() || "_$".contains(c) || marks.contains(c);
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}
