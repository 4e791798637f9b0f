//! Finds the names in a table that lead nowhere, once all its files are read.

mod cases;
mod operands;
mod scope;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use scope::{Modifiers, Scope};

use crate::routines::callees;
use crate::source::Source;
use crate::table::Library;
use crate::{
    Builder, Code, Condition, Effect, Mistake, Name, Route, Row, Subject, Table, Template,
    unknown_name,
};

/// What only the compiler knows.
pub trait Vocabulary {
    fn check_bug(&self, id: &str) -> Result<(), String>;

    /// Checks the name of an instruction or builtin, and that it can take such operands.
    fn check_action(&self, action: &Route, name: &str, arity: Option<Arity>) -> Result<(), String>;

    fn check_rounding(&self, mode: &str) -> Result<(), String>;

    /// Checks a snippet's header, and its code too if that is filled. Gives the line of a mistake.
    fn check_snippet(&self, text: &str, is_filled: bool) -> Result<(), (u32, String)>;

    /// The routines that the compiler calls, each with the groups that it may set.
    fn own_routines(&self) -> &[(&str, &[&str])];
}

/// How many values a route takes and gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arity {
    pub inputs: usize,
    pub outputs: usize,
}

/// The scopes from which each routine or snippet is reached, as positions.
type Reach<'a> = FxHashMap<&'a str, BTreeSet<usize>>;

struct Checker<'a> {
    table: &'a Table,
    vocabulary: &'a dyn Vocabulary,
    modifiers: &'a Modifiers<'a>,
    routines: Reach<'a>,
    snippets: Reach<'a>,
    /// Each with the position of its file.
    mistakes: Vec<(usize, Mistake)>,
}

impl Table {
    /// Gives each mistake with the index of its file.
    pub fn check(&self, vocabulary: &dyn Vocabulary) -> Vec<(usize, Mistake)> {
        let (routines, snippets) = Default::default();
        let modifiers = &Modifiers::of(self.rows());
        let mut checker = Checker {
            table: self,
            vocabulary,
            modifiers,
            routines,
            snippets,
            mistakes: Vec::new(),
        };
        let mut scopes: Vec<Scope> = self.rows().iter().map(|row| checker.row(row)).collect();
        for &(name, flags) in vocabulary.own_routines() {
            checker.routines.entry(name).or_default().insert(scopes.len());
            scopes.push(Scope::of_flags(flags, modifiers));
        }
        checker.follow_calls(&scopes);
        for snippet in self.snippets.values().flatten().filter(|it| it.has_plain_header()) {
            let template = &snippet.template;
            checker.snippet(snippet, template.source(), template.as_plain().is_some());
        }
        let Checker { routines, snippets, mut mistakes, .. } = checker;
        let libraries = [(&self.routines, routines), (&self.snippets, snippets)];
        for (library, reach) in libraries.into_iter().filter(|_| !self.lacks_rows) {
            for (name, callers) in reach {
                let mut scope =
                    Scope::union(modifiers, callers.iter().map(|&caller| &scopes[caller]));
                for code in library.get(name).into_iter().flatten() {
                    let mut found = Vec::new();
                    scope.check_items(&code.template.items, &mut found);
                    mistakes.extend(found.into_iter().map(|it| (code.file_index, it)));
                }
            }
        }
        mistakes
    }
}

impl<'a> Checker<'a> {
    fn row(&mut self, row: &'a Row) -> Scope<'a> {
        let mut mistakes = Vec::new();
        let mut scope = Scope::of(row, self.modifiers, &mut mistakes);
        for terms in row.unless.iter().chain(&row.unless_bound) {
            scope.check_terms(terms, &mut mistakes);
        }
        let arity = operands::check(row, &scope, &mut mistakes);
        for (index, route) in row.routes.iter().enumerate() {
            for condition in route.conditions() {
                match condition.positive() {
                    Condition::Bug(id) => mistakes
                        .extend(self.vocabulary.check_bug(id).err().map(|it| id.mistake(it))),
                    Condition::Is(terms) => scope.check_terms(terms, &mut mistakes),
                    Condition::Constant(name) | Condition::Equals(name, _) => {
                        mistakes.extend(check_input(row, name).err())
                    }
                    Condition::Feature(_) | Condition::Not(_) => {}
                }
            }
            for effect in route.effects().unwrap_or_default() {
                if let Effect::WaitsForLanes(mask) = effect {
                    let at = route.template().map_or(row.place.1, Template::at);
                    mistakes.extend(check_input(row, &Source { text: mask, at }.name()).err());
                }
            }
            let noted = mistakes.len();
            let mode = match route.action() {
                Route::Rounded(_, mode) => Some(mode),
                _ => None,
            };
            for template in route.template().into_iter().chain(mode) {
                scope.check_items(&template.items, &mut mistakes);
            }
            // A name with a wrong group would be wrong twice.
            if mistakes.len() == noted || matches!(route.action(), Route::Ptx(_)) {
                self.action(Site { row, index, scope: &scope, arity }, &mut mistakes);
            }
        }
        self.mistakes.extend(mistakes.into_iter().map(|mistake| (row.place.0, mistake)));
        scope
    }

    fn action(&mut self, site: Site<'a, '_>, mistakes: &mut Vec<Mistake>) {
        let (table, vocabulary, row) = (self.table, self.vocabulary, site.row);
        let action = row.routes[site.index].action();
        match action {
            Route::Hide(names) => {
                mistakes.extend(names.iter().filter_map(|name| check_hidden(row, name).err()))
            }
            Route::Visa(name) => {
                for snippet in site.find_each(&table.snippets, "snippet", name, mistakes) {
                    self.snippets.entry(&snippet.name).or_default().insert(row.index);
                    self.check_header(site, name, snippet);
                }
            }
            Route::Routine(name) => {
                for routine in site.find_each(&table.routines, "routine", name, mistakes) {
                    self.routines.entry(&routine.name).or_default().insert(row.index);
                }
            }
            Route::Builder(name) => {
                site.check_each(name, false, mistakes, |name, _| name.parse::<Builder>().map(drop))
            }
            Route::Ptx(code) => {
                for callee in callees(code) {
                    for routine in self.called(callee, site.scope, mistakes) {
                        self.routines.entry(routine).or_default().insert(row.index);
                    }
                }
            }
            _ => {
                if let Route::Rounded(_, mode) = action {
                    site.check_each(mode, false, mistakes, |mode, _| {
                        vocabulary.check_rounding(mode)
                    });
                }
                // The compiler itself chooses the operands of a `pattern`.
                let needs_arity = !matches!(row.subject, Subject::Pattern(_));
                if let Some(name) = action.template() {
                    site.check_each(name, needs_arity, mistakes, |name, arity| {
                        vocabulary.check_action(action, name, arity)
                    });
                }
            }
        }
    }

    /// A header with templates can be read only for the instructions that reach it.
    fn check_header(&mut self, site: Site, name: &Template, snippet: &Code) {
        let text = snippet.template.source();
        if snippet.has_plain_header() {
            return;
        }
        let cases = cases::of_route(site.row, site.index, &[name.source(), text]);
        let mut filled = cases
            .filter(|groups| name.fill(groups).is_ok_and(|name| name == snippet.name))
            .filter_map(|groups| snippet.template.fill(&groups).ok());
        let _ = filled.any(|filled| !self.snippet(snippet, &filled, true));
    }

    /// Tells whether it is right.
    fn snippet(&mut self, snippet: &Code, text: &str, is_filled: bool) -> bool {
        let Err((line, cause)) = self.vocabulary.check_snippet(text, is_filled) else {
            return true;
        };
        let mistake = Mistake::at_line(snippet.template.source(), line as usize, 1, cause);
        self.mistakes.push((snippet.file_index, mistake));
        false
    }

    /// The routines that a call may reach.
    fn called(&self, name: Source, scope: &Scope, mistakes: &mut Vec<Mistake>) -> Vec<&'a str> {
        let routines = &self.table.routines;
        if !name.text.contains("${") {
            let found = find(routines, "routine", name.text);
            let found = found.map_err(|cause| mistakes.push(name.mistake(cause)));
            return found.into_iter().map(|routine| routine.name.as_str()).collect();
        }
        // An `#if` around the call may rule out some of the names, but not all.
        let names = scope.texts(&Template::parse(name, &mut Vec::new()).items).unwrap_or_default();
        let found = names.iter().filter_map(|name| routines.get_key_value(name));
        let found: Vec<&str> = found.map(|(name, _)| name.as_str()).collect();
        if let (Some(first), []) = (names.first(), &found[..]) {
            mistakes.extend(find(routines, "routine", first).err().map(|it| name.mistake(it)));
        }
        found
    }

    /// A routine's helpers see the same groups.
    fn follow_calls(&mut self, scopes: &[Scope<'a>]) {
        let mut pending: Vec<&str> = self.routines.keys().copied().collect();
        let mut calls = FxHashMap::<&str, Vec<_>>::default();
        while let Some(caller) = pending.pop() {
            let calls = calls.entry(caller).or_insert_with(|| {
                let codes = self.table.routines.get(caller).into_iter().flatten();
                let each = |it: &'a Code| callees(&it.template).map(|name| (it.file_index, name));
                codes.flat_map(each).collect()
            });
            if calls.is_empty() {
                continue;
            }
            let callers = self.routines[caller].clone();
            let scope = Scope::union(self.modifiers, callers.iter().map(|&caller| &scopes[caller]));
            for &(file, name) in &*calls {
                let mut mistakes = Vec::new();
                for callee in self.called(name, &scope, &mut mistakes) {
                    let reach = self.routines.entry(callee).or_default();
                    if !reach.is_superset(&callers) {
                        reach.extend(&callers);
                        pending.push(callee);
                    }
                }
                self.mistakes.extend(mistakes.into_iter().map(|mistake| (file, mistake)));
            }
        }
    }
}

/// One route of a row.
#[derive(Clone, Copy)]
struct Site<'a, 's> {
    row: &'a Row,
    index: usize,
    scope: &'s Scope<'a>,
    /// If it is the same for every instruction.
    arity: Option<Arity>,
}

impl<'a> Site<'a, '_> {
    /// Checks each text that `name` is filled to for some instruction that takes this route.
    fn check_each(
        self,
        name: &Template,
        needs_arity: bool,
        mistakes: &mut Vec<Mistake>,
        mut check: impl FnMut(&str, Option<Arity>) -> Result<(), String>,
    ) {
        let arity = self.arity.filter(|_| needs_arity);
        let is_settled = arity.is_some() || !needs_arity;
        let mut causes = BTreeSet::new();
        if let Some(name) = name.as_plain() {
            causes.extend(check(name, arity).err());
        }
        let mut is_right = |names: Vec<String>| names.iter().all(|it| check(it, arity).is_ok());
        let is_settled = is_settled
            && (name.as_plain().is_some()
                || self.scope.texts(&name.items).is_some_and(&mut is_right));
        if !is_settled && causes.is_empty() {
            let cases = cases::of_route(self.row, self.index, &[name.source()]);
            let arity_in = |groups| needs_arity.then(|| operands::arity_in(self.row, &groups))?;
            let uses =
                cases.filter_map(|groups| Some((name.fill(&groups).ok()?, arity_in(groups))));
            let uses: BTreeSet<_> = uses.collect();
            causes.extend(uses.iter().filter_map(|(name, arity)| check(name, *arity).err()));
        }
        mistakes.extend(causes.into_iter().map(|message| Mistake { at: name.at(), message }));
    }

    fn find_each(
        self,
        library: &'a Library,
        kind: &str,
        name: &Template,
        mistakes: &mut Vec<Mistake>,
    ) -> Vec<&'a Code> {
        let mut found = Vec::new();
        self.check_each(name, false, mistakes, |name, _| {
            find(library, kind, name).map(|code| found.push(code))
        });
        found
    }
}

fn find<'a>(library: &'a Library, kind: &str, name: &str) -> Result<&'a Code, String> {
    library.get(name).and_then(|codes| codes.first()).ok_or_else(|| {
        unknown_name(&format!("there is no {kind}"), name, library.keys().map(String::as_str))
    })
}

/// The name in `Constant` or `Equals`.
fn check_input(row: &Row, name: &Name) -> Result<(), Mistake> {
    if matches!(row.subject, Subject::Tree(_)) {
        return check_hidden(row, name);
    }
    let inputs = || row.fields().filter(|field| field.is_input).map(|field| field.name.as_str());
    match inputs().any(|input| *input == **name) {
        true => Ok(()),
        false => Err(name.mistake(unknown_name("the row has no input", name, inputs()))),
    }
}

fn check_hidden(row: &Row, name: &Name) -> Result<(), Mistake> {
    let Subject::Tree(tree) = &row.subject else {
        return Err(name.mistake("only a row with a `tree` can use `Hide`".to_owned()));
    };
    let known = tree.names.iter().map(|it| it.text.as_str());
    let unknown = || name.mistake(unknown_name("the tree has no name", name, known));
    tree.position_of(name).map(drop).ok_or_else(unknown)
}
