//! The groups that a text may see, with their values, and the check of terms and templates against them.
//!
//! Each group is taken on its own here, so the values are all that may occur, and perhaps more.

use std::borrow::Cow;
use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::form::fits_pattern;
use crate::template::{Factor, Hole, Item};
use crate::{Mistake, Name, Path, PtxType, Row, Terms, Wrapper, unknown_name};

/// A text with more values counts as having any.
const MAX_VALUES: usize = 256;
const MAX_VALUE_BYTES: usize = 256;

/// The modifiers of all rows. Shared code may well ask for one that its own rows lack.
pub struct Modifiers<'a> {
    rows: &'a [Row],
    all: OnceCell<FxHashSet<String>>,
}

impl<'a> Modifiers<'a> {
    pub fn of(rows: &'a [Row]) -> Self {
        Self { rows, all: OnceCell::new() }
    }

    /// Whether the word is some modifier, type, kind of type or number.
    fn knows(&self, word: &str) -> bool {
        let groups = self.rows.iter().flat_map(Row::groups);
        let all = || groups.flat_map(|(_, group)| group.choices.clone()).collect();
        PtxType::named(word).is_some()
            || matches!(word, "s" | "u" | "f" | "b")
            || word.parse::<u64>().is_ok()
            || self.all.get_or_init(all).contains(word)
    }
}

pub struct Scope<'a> {
    modifiers: &'a Modifiers<'a>,
    /// A name stands once for each row that has it.
    groups: Vec<Group<'a>>,
}

struct Group<'a> {
    name: &'a str,
    /// None if they are not known, as for computed numbers.
    values: Option<Cow<'a, [String]>>,
    is_optional: bool,
    /// `#for` or `#let` set it, which hides the others of its name.
    is_local: bool,
}

impl<'a> Scope<'a> {
    /// Checks the row's definitions on the way.
    pub fn of(row: &'a Row, modifiers: &'a Modifiers, mistakes: &mut Vec<Mistake>) -> Self {
        let mut scope = Self { modifiers, groups: Vec::new() };
        for (name, group) in row.groups() {
            let mut values = Cow::Borrowed(&group.choices[..]);
            if row.wrappers.contains(&Wrapper::Packed) {
                let halves = group.choices.iter().filter_map(|it| PtxType::half_named(it));
                values.to_mut().extend(halves.map(str::to_owned));
            }
            let (values, is_optional) = (Some(values), group.is_optional);
            scope.groups.push(Group { name, values, is_optional, is_local: false });
        }
        for (name, template) in &row.define {
            scope.check_items(&template.items, mistakes);
            let mut values = scope.texts(&template.items);
            let is_optional = values.as_ref().is_none_or(|it| it.iter().any(String::is_empty));
            values.iter_mut().for_each(|values| values.retain(|value| !value.is_empty()));
            let values = values.map(Cow::Owned);
            scope.groups.push(Group { name, values, is_optional, is_local: false });
        }
        scope
    }

    pub fn of_flags(names: &[&'a str], modifiers: &'a Modifiers) -> Self {
        let flag = |&name| Group { name, values: None, is_optional: true, is_local: false };
        Self { modifiers, groups: names.iter().map(flag).collect() }
    }

    pub fn union(modifiers: &'a Modifiers, scopes: impl Iterator<Item = &'a Scope<'a>>) -> Self {
        let borrow =
            |it: &'a Group| Group { values: it.values.as_deref().map(Cow::Borrowed), ..*it };
        Self { modifiers, groups: scopes.flat_map(|scope| &scope.groups).map(borrow).collect() }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Group<'a>> {
        let mut is_hidden = false;
        let all = self.groups.iter().rev().filter(move |group| group.name == name);
        all.take_while(move |group| !std::mem::replace(&mut is_hidden, group.is_local))
    }

    pub fn has(&self, name: &str) -> bool {
        self.groups.iter().any(|group| group.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().map(|group| group.name)
    }

    pub fn may_lack(&self, name: &str) -> bool {
        self.named(name).any(|group| group.is_optional)
    }

    pub fn members(&self, name: &str) -> Option<Vec<&str>> {
        let mut members = Vec::new();
        for group in self.named(name) {
            members.extend(group.values.as_deref()?.iter().map(String::as_str));
        }
        Some(members)
    }

    pub fn values(&self, path: &Path) -> Option<Vec<Cow<'_, str>>> {
        let members = self.members(&path.group)?;
        let are_patterns = !path.properties.is_empty() && members.iter().any(|it| it.contains('#'));
        (!are_patterns).then(|| members.into_iter().filter_map(|it| path.follow(it)).collect())
    }

    /// What the items may be filled to.
    pub fn texts(&self, items: &[Item]) -> Option<Vec<String>> {
        self.texts_where(items, |_| true)
    }

    fn texts_where(&self, items: &[Item], keeps: fn(&String) -> bool) -> Option<Vec<String>> {
        let mut texts = vec![String::new()];
        for item in items {
            let ends = match item {
                Item::Plain(text) => vec![text.clone()],
                Item::Hole(hole) => self.fillings(hole)?.into_iter().filter(keeps).collect(),
                _ => return None,
            };
            if texts.len() * ends.len() > MAX_VALUES {
                return None;
            }
            texts = match &texts[..] {
                [only] if only.is_empty() => ends,
                _ => (texts.iter().flat_map(|text| ends.iter().map(move |end| text.clone() + end)))
                    .collect(),
            };
            if texts.iter().any(|text| text.len() > MAX_VALUE_BYTES) {
                return None;
            }
        }
        Some(texts)
    }

    fn fillings(&self, hole: &Hole) -> Option<Vec<String>> {
        let mut fillings = match hole {
            Hole::Value { path, has_dot } => {
                let dot = if *has_dot { "." } else { "" };
                let values = self.values(path)?.into_iter().map(|it| dot.to_owned() + &it);
                let may_be_empty = path.properties.is_empty() && self.may_lack(&path.group);
                values.chain(may_be_empty.then(String::new)).collect()
            }
            Hole::Flag(_) => vec!["0".to_owned(), "1".to_owned()],
            Hole::Choice { arms, .. } => {
                arms.iter().map(|arm| self.texts(&arm.result)).collect::<Option<Vec<_>>>()?.concat()
            }
            Hole::Sum(_) | Hole::Indirect { .. } => return None,
        };
        fillings.sort_unstable();
        fillings.dedup();
        Some(fillings)
    }

    pub fn check_items(&mut self, items: &'a [Item], mistakes: &mut Vec<Mistake>) {
        let outer = self.groups.len();
        let local = |name, values| Group { name, values, is_optional: false, is_local: true };
        for item in items {
            match item {
                Item::Plain(_) => {}
                Item::Hole(hole) => self.check_hole(hole, mistakes),
                Item::If { test, then, otherwise } => {
                    self.check_hole(test, mistakes);
                    self.check_items(then, mistakes);
                    self.check_items(otherwise, mistakes);
                }
                Item::For { group, bounds, body } => {
                    bounds.iter().for_each(|bound| self.check_line(bound, mistakes));
                    self.groups.push(local(&**group, None));
                    self.check_items(body, mistakes);
                    self.groups.pop();
                }
                Item::Let { group, value } => {
                    self.check_line(value, mistakes);
                    self.groups.push(local(&**group, self.texts(value).map(Cow::Owned)));
                }
            }
        }
        self.groups.truncate(outer);
    }

    fn check_line(&self, items: &[Item], mistakes: &mut Vec<Mistake>) {
        for item in items {
            if let Item::Hole(hole) = item {
                self.check_hole(hole, mistakes);
            }
        }
    }

    fn check_hole(&self, hole: &Hole, mistakes: &mut Vec<Mistake>) {
        match hole {
            Hole::Value { path, .. } => mistakes.extend(self.check_path(path).err()),
            Hole::Flag(terms) => self.check_terms(terms, mistakes),
            Hole::Sum(products) => {
                for (_, factor) in products.iter().flatten() {
                    match factor {
                        Factor::Number(_) => {}
                        Factor::Group(path) => mistakes.extend(self.check_path(path).err()),
                        Factor::Inner(hole) => self.check_hole(hole, mistakes),
                    }
                }
            }
            Hole::Choice { path, arms } => {
                let patterns = arms.iter().flat_map(|arm| &arm.patterns);
                self.check_values(path, patterns.filter(|it| &***it != "_"), mistakes);
                arms.iter().for_each(|arm| self.check_line(&arm.result, mistakes));
            }
            Hole::Indirect { text, is_test, at } => {
                let noted = mistakes.len();
                self.check_line(text, mistakes);
                // An absent group writes no name.
                let texts = self.texts_where(text, |filling| !filling.is_empty());
                for text in texts.filter(|_| mistakes.len() == noted).unwrap_or_default() {
                    match Hole::parse_written(&text, *is_test) {
                        Ok(written) => self.check_hole(&written, mistakes),
                        Err(message) => mistakes.push(Mistake { at: *at, message }),
                    }
                    mistakes[noted..].iter_mut().for_each(|mistake| mistake.at = *at);
                }
            }
        }
    }

    pub fn check_terms(&self, terms: &Terms, mistakes: &mut Vec<Mistake>) {
        for term in &terms.terms {
            let words = term.alternatives.iter().filter(|it| !self.has(it.group()));
            self.check_values(&term.path, words.map(|it| &it.word), mistakes);
        }
    }

    pub fn check_group(&self, name: &Name) -> Result<(), Mistake> {
        match self.has(name) {
            true => Ok(()),
            false if name.is_empty() => Err(name.mistake("a group's name is missing".to_owned())),
            false => Err(name.mistake(unknown_name("there is no group", name, self.names()))),
        }
    }

    fn check_path(&self, path: &Path) -> Result<(), Mistake> {
        self.check_group(&path.group)?;
        let has_value = |group: &Group| match &group.values {
            Some(values) => values.is_empty() || values.iter().any(|it| path.follow(it).is_some()),
            None => true,
        };
        if path.properties.is_empty() || self.named(&path.group).any(has_value) {
            return Ok(());
        }
        Err(path.group.mistake(format!("`{path}` has no value: `{}` is never a type", path.group)))
    }

    fn check_values<'w>(
        &self,
        path: &Path,
        words: impl Iterator<Item = &'w Name>,
        mistakes: &mut Vec<Mistake>,
    ) {
        if let Err(mistake) = self.check_path(path) {
            return mistakes.push(mistake);
        }
        let is_member = |word: &&Name| {
            let mut members =
                self.named(&path.group).filter_map(|it| it.values.as_deref()).flatten();
            members.any(|member| path.follow(member).is_some_and(|value| *value == ***word))
        };
        let mut words = words.filter(|word| !is_member(word)).peekable();
        let Some(values) = words.peek().and_then(|_| self.values(path)) else { return };
        let is_value = |word: &str| {
            values.iter().any(|it| fits_pattern(it, word)) || self.modifiers.knows(word)
        };
        for word in words.filter(|word| !is_value(word)) {
            let message = format!("`{path}` is never");
            mistakes.push(word.mistake(unknown_name(
                &message,
                word,
                values.iter().map(|it| &**it),
            )));
        }
    }
}
