//! One row: its subject, its operands and its routes.

use std::borrow::Cow;

use crate::form::{Sets, add_choices};
use crate::names::Names;
use crate::schema::{Reader, RowText};
use crate::source::Source;
use crate::{
    Condition, Field, Form, Groups, Mistake, ModifierGroup, OperandSpec, Pattern, Route, Template,
    Terms, Tree, Wrapper,
};

#[derive(Clone, Debug)]
pub struct Row {
    /// The position in [`Table::rows`](crate::Table::rows).
    pub index: usize,
    pub file: String,
    pub line: u32,
    /// The position of its file among the table's, and its offset there.
    pub place: (usize, usize),
    /// The form or name, as written.
    pub title: String,
    pub subject: Subject,
    pub operand_text: String,
    pub operands: Vec<OperandSpec>,
    pub wrappers: Vec<Wrapper>,
    pub routes: Vec<Route>,
    pub(crate) unless: Vec<Terms>,
    /// The items of `unless` that ask which operands are given, or for a group of `define`.
    pub(crate) unless_bound: Vec<Terms>,
    pub(crate) define: Vec<(String, Template)>,
    names: Names,
    /// The groups that come from a tree, or from how the operands are written.
    other_groups: Vec<ModifierGroup>,
}

#[derive(Clone, Debug)]
pub enum Subject {
    Instruction(Form),
    Register,
    Function,
    Pattern(Pattern),
    Tree(Tree),
}

impl Row {
    /// None if a mistake leaves its groups unknown. Those of its other parts are noted all the same.
    pub(crate) fn read(
        text: RowText,
        index: usize,
        (file_index, file): (usize, &str),
        reader: &mut Reader,
    ) -> Option<Self> {
        let titles = [&text.form, &text.register, &text.function, &text.tree];
        let title = titles.into_iter().flatten().next();
        let source = reader.source(title.unwrap_or(&text.operands));
        reader.advance_to(source.at);
        let subject = read_subject(&text, source, reader.sets);

        let noted = reader.mistakes.len();
        let operand_text = reader.source(&text.operands);
        let mut operands = OperandSpec::parse_list(operand_text, reader.sets, reader.mistakes);
        let has_operands = reader.mistakes.len() == noted;
        let mut routes: Vec<_> = text.routes.iter().map(|it| Route::read(it, reader)).collect();
        routes.extend(text.refuse.clone().map(Route::Refuse));
        let define = text.define.iter().map(|(name, it)| (name.clone(), reader.template(it)));
        let define = define.collect();
        let is_late = |word: &str| word.ends_with("_given") || text.define.contains_key(word);
        let (unless_bound, unless) = (text.unless.iter().map(|terms| reader.terms(terms)))
            .partition(|terms| terms.words().any(is_late));

        let (subject, names) = subject.map_err(|mistake| reader.mistakes.push(mistake)).ok()?;
        let title = text.pattern.map_or_else(|| source.text.to_owned(), |it| format!("{it:?}"));
        if routes.is_empty() {
            reader.mistakes.push(source.mistake(format!("the row `{title}` has no route")));
            return None;
        }
        if matches!(subject, Subject::Instruction(_)) {
            mark_updated(&mut operands, &routes);
        }
        let other_groups = match &subject {
            Subject::Tree(tree) => tree.groups(),
            _ => operands.iter().flat_map(OperandSpec::fields).flat_map(groups_of).collect(),
        };
        has_operands.then(|| Self {
            index,
            file: file.to_owned(),
            line: reader.line,
            place: (file_index, source.at),
            title,
            subject,
            operand_text: operand_text.text.to_owned(),
            operands,
            wrappers: text.wrappers.clone(),
            routes,
            unless,
            unless_bound,
            define,
            names,
            other_groups,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.operands.iter().flat_map(OperandSpec::fields)
    }

    /// The groups of an instruction with these modifiers, if this row describes it.
    pub fn matches(&self, modifiers: &[&str]) -> Option<Groups> {
        let Subject::Instruction(form) = &self.subject else { return None };
        form.matches(modifiers).filter(|groups| !self.unless.iter().any(|it| it.hold(groups)))
    }

    /// The groups of a register or function of this name, if this row describes it.
    pub fn matches_name(&self, name: &str) -> Option<Groups> {
        self.names.matches(name).filter(|groups| !self.excludes(groups))
    }

    pub fn excludes(&self, groups: &Groups) -> bool {
        let mut defined = Cow::Borrowed(groups);
        if !self.unless_bound.is_empty() && !self.define.is_empty() {
            // A definition that fails is reported once the row is used.
            let _ = self.add_definitions(defined.to_mut());
        }
        self.unless.iter().any(|terms| terms.hold(groups)) || self.excludes_once_bound(&defined)
    }

    /// Applies the part of `unless` that [`matches`](Self::matches) cannot.
    pub fn excludes_once_bound(&self, groups: &Groups) -> bool {
        self.unless_bound.iter().any(|terms| terms.hold(groups))
    }

    /// Adds the groups that the row defines. One that expands to nothing is absent.
    pub fn add_definitions(&self, groups: &mut Groups) -> Result<(), String> {
        for (name, template) in &self.define {
            match template.fill(groups)? {
                value if value.is_empty() => groups.remove(name),
                value => groups.set(name, &value),
            }
        }
        Ok(())
    }

    /// Whether one of its routes depends on this entry of the catalogue.
    pub fn asks_for(&self, id: &str) -> bool {
        let mut conditions = self.routes.iter().flat_map(Route::conditions);
        conditions.any(|it| matches!(it.positive(), Condition::Bug(asked) if **asked == *id))
    }

    /// Whether the row refuses its subject on every target.
    pub fn is_refusal(&self) -> bool {
        matches!(self.routes[0], Route::Refuse(_))
    }

    /// The named groups, but for those of `define`.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (&str, &ModifierGroup)> {
        let own = match &self.subject {
            Subject::Instruction(form) => &form.groups,
            _ => &self.names.groups,
        };
        let groups = own.iter().chain(&self.other_groups);
        groups.filter_map(|group| Some((group.name.as_deref()?, group)))
    }
}

/// An output that a `Ptx` route reads before it writes it is an input too, as if it had `+=`.
fn mark_updated(operands: &mut [OperandSpec], routes: &[Route]) {
    let fields = operands.iter_mut().filter_map(OperandSpec::value_mut);
    for field in fields.filter(|field| !field.is_input) {
        field.is_input = routes.iter().any(|route| {
            matches!(route.action(), Route::Ptx(code) if field.is_read_first_in(code.source()))
        });
    }
}

fn read_subject(text: &RowText, title: Source, sets: &Sets) -> Result<(Subject, Names), Mistake> {
    let unnamed = |subject| (subject, Names::default());
    match (&text.form, &text.register, &text.function, text.pattern, &text.tree) {
        (Some(_), None, None, None, None) => {
            Form::parse(title, sets).map(Subject::Instruction).map(unnamed)
        }
        (None, Some(_), None, None, None) => Ok((Subject::Register, Names::parse(title, sets)?)),
        (None, None, Some(_), None, None) => Ok((Subject::Function, Names::parse(title, sets)?)),
        (None, None, None, Some(pattern), None) => Ok(unnamed(Subject::Pattern(pattern))),
        (None, None, None, None, Some(_)) => {
            let tree = Tree::parse(&with_sets(title, sets)?).map_err(|it| title.mistake(it))?;
            Ok(unnamed(Subject::Tree(tree)))
        }
        _ => Err(title
            .mistake("a row needs one of `form`, `register`, `function`, `pattern` and `tree`")),
    }
}

/// Spells out the sets that a tree names.
fn with_sets(tree: Source, sets: &Sets) -> Result<String, Mistake> {
    let mut parts = tree.text.split('@');
    let mut spelt = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (set, after) = part.split_at(part.find([',', '}']).unwrap_or(part.len()));
        let mut members = Vec::new();
        add_choices(&format!("@{set}"), sets, |_| true, 0, &mut members)
            .map_err(|cause| tree.part(set).mistake(cause))?;
        spelt += &members.join(",");
        spelt += after;
    }
    Ok(spelt)
}

/// The groups that come from how an operand is written.
fn groups_of(field: &Field) -> impl Iterator<Item = ModifierGroup> {
    let flag = |suffix: &str| ModifierGroup {
        name: Some(format!("{}_{suffix}", field.name)),
        choices: vec!["1".to_owned()],
        is_optional: true,
    };
    let flags =
        [field.is_optional.then(|| flag("given")), field.may_be_negated.then(|| flag("negated"))];
    flags.into_iter().flatten().chain(field.selector.clone())
}
