//! Says why a route was taken, and why not those before it.

use ptxe_intrinsics::{Condition, Groups, Route, expand};

use super::Context;
use super::instance::Instance;
use super::lowering::Lowering;
use super::route::operand_obstacle;
use crate::RouteChoice;
use crate::ir::{Function, Location, Op, Value};

impl Context<'_> {
    /// Why the routes before `end` were not taken.
    pub(super) fn passed_over(
        &self,
        instance: &Instance,
        end: usize,
        inputs: &[Value],
        function: Option<&Function>,
    ) -> String {
        let reasons = instance.row.routes[..end].iter().enumerate().filter_map(|(index, route)| {
            let reason = (self.obstacle(instance, index).map(str::to_owned))
                .or_else(|| {
                    let operand = |name: &str| inputs.get(instance.input_position(name)?).copied();
                    operand_obstacle(function?, route, &operand)
                        .map(|condition| describe(condition, false))
                })
                .or_else(|| self.dislike(route).map(str::to_owned))?;
            let (kind, name) = route_name(route, &instance.groups);
            Some(format!("not {kind} `{name}`, since {reason}"))
        });
        reasons.collect::<Vec<_>>().join("; ")
    }

    pub(super) fn explain(
        &mut self,
        instance: &Instance,
        index: usize,
        inputs: &[Value],
        function: Option<&Function>,
        location: Location,
        form: impl Fn() -> String,
    ) {
        if self.explanation.is_none() {
            return;
        }
        let route = &instance.row.routes[index];
        let mut reasons: Vec<String> =
            route.conditions().map(|condition| describe(condition, true)).collect();
        reasons.extend(
            Some(self.passed_over(instance, index, inputs, function))
                .filter(|text| !text.is_empty()),
        );
        let reason = if reasons.is_empty() {
            "it is the first route".to_owned()
        } else {
            reasons.join("; ")
        };
        let snippets = match instance.lowerings[index].get() {
            Some(Lowering::Op(Op::Visa(snippet))) => vec![snippet.name.clone()],
            Some(Lowering::Routine(routine)) => {
                let body =
                    function.and_then(|function| self.routine_body(function, routine, inputs).ok());
                body.map(|body| crate::emit::snippet_names(&body)).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        let (kind, name) = route_name(route, &instance.groups);
        let (file, line) = self.module.place(location);
        let choice =
            RouteChoice { file: file.to_owned(), line, form: form(), kind, name, reason, snippets };
        self.explanation.get_or_insert_default().push((location, choice));
    }
}

pub fn describe(condition: &Condition, holds: bool) -> String {
    let not = if holds { "" } else { " not" };
    match condition {
        Condition::Feature(name) => {
            format!("the target {} `{name}`", if holds { "has" } else { "lacks" })
        }
        Condition::Bug(id) => {
            format!("the bug `{id}` {}", if holds { "applies" } else { "does not apply" })
        }
        Condition::Is(terms) => format!("the form is{not} `{terms}`"),
        Condition::Constant(name) => format!("`{name}` is{not} a constant"),
        Condition::Equals(name, value) => format!("`{name}` is{not} {value:#x}"),
        Condition::Not(inner) => describe(inner, !holds),
    }
}

fn route_name(route: &Route, groups: &Groups) -> (&'static str, String) {
    const MAX_CHARACTERS: usize = 60;
    let (kind, text) = route.kind_and_text();
    let name =
        expand(text, groups).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let cut =
        name.char_indices().nth(MAX_CHARACTERS).map(|(end, _)| format!("{}...", &name[..end]));
    (kind, cut.unwrap_or(name))
}
