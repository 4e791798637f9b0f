//! The instructions that reach a row or one of its routes, as sets of groups.
//!
//! This is exact and slow, so it only settles what [`Scope`](super::scope::Scope) finds doubtful.

use crate::{Groups, ModifierGroup, Route, Row, Wrapper};

/// Any further mistake shows when an instruction meets it.
const MAX_CASES: usize = 4096;

/// `texts` are those whose groups matter, beside the row's own conditions.
pub fn of_row<'r>(row: &'r Row, texts: &[&str]) -> impl Iterator<Item = Groups> + use<'r> {
    let conditions = row.routes.iter().flat_map(Route::conditions);
    let terms = conditions.filter_map(|condition| match condition.positive() {
        crate::Condition::Is(terms) => Some(terms),
        _ => None,
    });
    let words: Vec<&str> =
        terms.chain(&row.unless).chain(&row.unless_bound).flat_map(|it| it.words()).collect();
    let matters = |name: &str| {
        let definitions = row.define.iter().map(|(_, template)| template.source());
        let mut texts = definitions.chain([&*row.operand_text]).chain(texts.iter().copied());
        words.contains(&name) || texts.any(|text| text.contains(name))
    };
    let axes: Vec<(&str, &ModifierGroup)> =
        row.groups().filter(|(name, _)| matters(name)).collect();
    let size = |group: &ModifierGroup| group.choices.len() + usize::from(group.is_optional);
    let count = axes.iter().fold(1_usize, |count, (_, group)| count.saturating_mul(size(group)));
    (0..count.min(MAX_CASES)).filter_map(move |mut number| {
        let mut groups = Groups::default();
        for (name, group) in &axes {
            if let Some(choice) = group.choices.get(number % size(group)) {
                groups.set(name, &choice.replace('#', "0"));
            }
            number /= size(group);
        }
        row.add_definitions(&mut groups).ok()?;
        (!row.excludes(&groups)).then_some(groups)
    })
}

/// The groups that the route at `index` sees, where no earlier one is sure to be taken.
pub fn of_route<'r>(
    row: &'r Row,
    index: usize,
    texts: &[&str],
) -> impl Iterator<Item = Groups> + use<'r> {
    let (route, earlier) = (&row.routes[index], &row.routes[..index]);
    of_row(row, texts).filter_map(move |whole| {
        if earlier.iter().any(|route| route.is_whole() && is_sure(route, &whole)) {
            return None;
        }
        let groups = if route.is_whole() { whole } else { unwrapped(row, whole)? };
        let is_open = route.conditions().all(|it| it.holds_for(&groups) != Some(false));
        let competes = |other: &&Route| other.is_whole() || !route.is_whole();
        let is_passed = earlier.iter().filter(competes).any(|other| is_sure(other, &groups));
        (is_open && !is_passed).then_some(groups)
    })
}

fn is_sure(route: &Route, groups: &Groups) -> bool {
    !matches!(route.action(), Route::Visa(_) | Route::Builtin(_))
        && !route.is_optional()
        && route.conditions().all(|condition| condition.holds_for(groups) == Some(true))
}

fn unwrapped(row: &Row, mut groups: Groups) -> Option<Groups> {
    for wrapper in &row.wrappers {
        match wrapper {
            Wrapper::Packed => groups = groups.halved(),
            other => groups.remove(other.group()),
        }
    }
    row.add_definitions(&mut groups).ok().map(|()| groups)
}
