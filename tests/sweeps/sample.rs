//! Chooses the forms of a run.

use std::collections::HashSet;

use ptxe_compiler::Tables;
use ptxe_intrinsics::{Condition, Route, Table};

use crate::form::Form;

/// The forms that have the opcode and all the modifiers of one of the filter's items.
pub fn matching<'a>(forms: &'a [Form], filter: &str) -> Vec<&'a Form> {
    let matches = |form: &Form, item: &str| {
        item.split('.').next() == Some(form.opcode())
            && item.split('.').all(|word| form.words().any(|own| own == word))
    };
    forms.iter().filter(|form| filter.split(',').any(|item| matches(form, item))).collect()
}

/// A few forms in which each opcode meets each of its modifiers, and which meet the conditions of
/// each row's routes in every way that any form does.
pub fn quick(forms: &[Form]) -> Vec<&Form> {
    let tables = Tables::builtin();
    let traits: Vec<Vec<String>> = forms.iter().map(|form| traits(form, tables.table())).collect();
    let mut seen: HashSet<&str> = HashSet::new();
    let mut is_chosen = vec![false; forms.len()];
    for least_news in (1..=5).rev() {
        for (index, traits) in traits.iter().enumerate() {
            if traits.iter().filter(|it| !seen.contains(it.as_str())).count() >= least_news {
                seen.extend(traits.iter().map(String::as_str));
                is_chosen[index] = true;
            }
        }
    }
    forms.iter().zip(is_chosen).filter_map(|(form, is_chosen)| is_chosen.then_some(form)).collect()
}

fn traits(form: &Form, table: &Table) -> Vec<String> {
    let mut traits: Vec<String> =
        form.words().skip(1).map(|word| format!("{} {word}", form.opcode())).collect();
    let modifiers: Vec<&str> =
        form.name.split(' ').take(1).flat_map(|name| name.split('.')).skip(1).collect();
    for row in table.rows_of_opcode(form.opcode()) {
        let Some(groups) = row.matches(&modifiers) else { continue };
        traits.push(format!("row {}", row.index));
        let conditions = row.routes.iter().flat_map(Route::conditions);
        let outcomes: Vec<bool> = conditions
            .filter_map(|condition| match condition.positive() {
                Condition::Is(terms) => Some(terms.hold(&groups)),
                _ => None,
            })
            .collect();
        traits.push(format!("row {} {outcomes:?}", row.index));
    }
    traits
}
