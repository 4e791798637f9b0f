//! Reads a `.idioms` file, and spells out an idiom's instances.

use super::literals::domain_named;
use super::statement::{self, Statement};
use crate::values::Domain;

const MOST_INSTANCES: usize = 100_000;

pub struct Idiom {
    pub file: String,
    pub name: String,
    line: usize,
    choices: Vec<Choice>,
    /// With their numbers: the lines `in:` and `out:`, and the body.
    lines: Vec<(usize, String)>,
}

/// A line `for X Y: a b, c d`.
struct Choice {
    variables: Vec<String>,
    alternatives: Vec<Vec<String>>,
}

/// One instance of an idiom, with no variable left.
#[derive(Clone, Default)]
pub struct Listing {
    pub line: usize,
    pub inputs: Vec<Input>,
    pub outputs: Vec<String>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub domain: Domain,
    /// How it is extended, if its register is wider.
    pub is_signed: bool,
    /// Whether the compiler can see that the whole block has one value.
    pub is_uniform: bool,
}

/// What is wrong with a line.
#[derive(Debug)]
pub struct Mistake {
    pub line: usize,
    pub cause: String,
}

impl Mistake {
    pub fn in_file(&self, file: &str) -> String {
        format!("{file}:{}: {}", self.line, self.cause)
    }
}

pub fn parse(file: &str, text: &str) -> Result<Vec<Idiom>, Mistake> {
    let mut idioms: Vec<Idiom> = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let text = text.split("//").next().unwrap_or_default().trim();
        let mistake = |cause: &str| Mistake { line, cause: cause.to_owned() };
        if let Some(name) = text.strip_prefix("idiom ").map(str::trim) {
            if !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
                return Err(mistake("an idiom's name has only letters, digits and `-`, `_`, `.`"));
            }
            if idioms.iter().any(|idiom| idiom.name == name) {
                return Err(mistake("an earlier idiom has this name"));
            }
            let (file, name) = (file.to_owned(), name.to_owned());
            idioms.push(Idiom { file, name, line, choices: Vec::new(), lines: Vec::new() });
        } else if !text.is_empty() {
            let idiom = idioms.last_mut().ok_or_else(|| mistake("expected `idiom NAME`"))?;
            if let Some(choice) = text.strip_prefix("for ") {
                idiom.choices.push(Choice::parse(choice).map_err(mistake)?);
                if idiom.instances() > MOST_INSTANCES {
                    return Err(mistake("the idiom has too many instances"));
                }
            } else if !text.starts_with("rule:") {
                idiom.lines.push((line, text.to_owned()));
            }
        }
    }
    Ok(idioms)
}

impl Choice {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let (variables, values) = text.split_once(':').ok_or("expected `for NAME: VALUE …`")?;
        let variables = words(variables);
        let alternatives: Vec<Vec<String>> = match variables.len() {
            1 => words(&values.replace(',', " ")).into_iter().map(|value| vec![value]).collect(),
            _ => values.split(',').map(words).collect(),
        };
        let fits = |values: &Vec<String>| values.len() == variables.len();
        if variables.is_empty() || alternatives.is_empty() || !alternatives.iter().all(fits) {
            return Err("each alternative needs one value for each variable");
        }
        Ok(Self { variables, alternatives })
    }
}

impl Idiom {
    pub fn instances(&self) -> usize {
        self.choices.iter().map(|choice| choice.alternatives.len()).product()
    }

    /// Each variable with its value in this instance.
    pub fn bindings(&self, mut instance: usize) -> Vec<(&str, &str)> {
        let mut bindings = Vec::new();
        for Choice { variables, alternatives } in &self.choices {
            let values = &alternatives[instance % alternatives.len()];
            instance /= alternatives.len();
            bindings.extend(variables.iter().zip(values).map(|(name, value)| (&**name, &**value)));
        }
        bindings
    }

    pub fn listing(&self, instance: usize) -> Result<Listing, Mistake> {
        let bindings = self.bindings(instance);
        let mut listing = Listing { line: self.line, ..Listing::default() };
        for (line, text) in &self.lines {
            (substituted(text, &bindings).and_then(|text| listing.add(&text, *line)))
                .map_err(|cause| Mistake { line: *line, cause })?;
        }
        if listing.outputs.is_empty() {
            return Err(Mistake { line: self.line, cause: "the idiom has no `out:`".into() });
        }
        Ok(listing)
    }
}

impl Listing {
    fn add(&mut self, text: &str, line: usize) -> Result<(), String> {
        if let Some(inputs) = text.strip_prefix("in:") {
            for input in inputs.split_whitespace() {
                let (name, ty) = input.split_once('=').unwrap_or((input, ""));
                let domain = domain_named(ty).ok_or(format!("`{input}` is not NAME=TYPE"))?;
                let (name, is_signed) = (name.to_owned(), ty.starts_with('s'));
                self.inputs.push(Input { name, domain, is_signed, is_uniform: false });
            }
        } else if let Some(outputs) = text.strip_prefix("out:") {
            self.outputs.extend(outputs.split_whitespace().map(str::to_owned));
        } else {
            self.body.extend(statement::parse(text, line)?);
        }
        Ok(())
    }
}

fn substituted(text: &str, bindings: &[(&str, &str)]) -> Result<String, String> {
    let mut parts = text.split('$');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let candidates = bindings.iter().filter_map(|(name, value)| {
            let rest = part.strip_prefix(name).or(part.strip_prefix(&format!("{{{name}}}")))?;
            Some((*value, rest))
        });
        let longest = candidates.min_by_key(|(_, rest)| rest.len());
        let (value, rest) = longest.ok_or_else(|| format!("no `for` names `${part}`"))?;
        result.extend([value, rest]);
    }
    Ok(result)
}
