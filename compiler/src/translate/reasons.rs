//! Says why a route was taken, and why not those before it.

use ptxe_intrinsics::{Condition, Groups, KernelFeature, Requirement, Route};

use super::Router;
use super::instance::Instance;
use super::lowering::Lowering;
use super::obstacles::{Operand, operand_obstacle};
use crate::RouteChoice;
use crate::facts::KernelFacts;
use crate::ir::{Function, Location, Op, Value};

/// What a choice among routes has seen.
#[derive(Clone, Copy)]
pub struct Circumstances<'c> {
    pub function: &'c Function,
    pub inputs: &'c [Value],
    pub operand: Operand<'c>,
    pub facts: Option<&'c KernelFacts>,
}

impl Router<'_> {
    /// Why the routes before `end` were not taken.
    pub(super) fn passed_over(
        &self,
        instance: &Instance,
        end: usize,
        seen: Option<Circumstances>,
    ) -> String {
        let reasons = instance.row.routes[..end].iter().enumerate().filter_map(|(index, route)| {
            let (kind, name) = route_name(route, &instance.groups);
            Some(format!("not {kind} `{name}`, since {}", self.why_not(instance, index, seen)?))
        });
        reasons.collect::<Vec<_>>().join("; ")
    }

    fn why_not(
        &self,
        instance: &Instance,
        index: usize,
        seen: Option<Circumstances>,
    ) -> Option<String> {
        let route = &instance.row.routes[index];
        (self.obstacle(instance, index, seen.and_then(|seen| seen.facts)))
            .or_else(|| {
                Some(describe(operand_obstacle(seen?.function, route, seen?.operand)?, false))
            })
            .or_else(|| self.dislike(route).map(str::to_owned))
    }

    /// Notes whether a row with a route through XMX took it.
    pub(super) fn note_matrix_route(
        &mut self,
        instance: &Instance,
        chosen: usize,
        seen: Circumstances,
    ) {
        if self.log.explanation.is_none() {
            return;
        }
        let uses_xmx = |route: &Route| match route.action() {
            Route::Visa(name) => {
                self.snippet_of(name, &instance.groups).is_some_and(|it| it.code.contains("dpas"))
            }
            _ => false,
        };
        // Of the routes for each kind of hardware, the target's own has the reason that matters.
        let routes = &instance.row.routes;
        let has_hardware = |&index: &usize| match routes[index].action() {
            Route::Visa(name) => self.snippet_of(name, &instance.groups).is_some_and(|snippet| {
                let target = self.unit.config.target();
                snippet.header.features.iter().all(|&it| target.meets(it) != Some(false))
            }),
            _ => false,
        };
        let mut on_xmx = (0..=chosen).filter(|&index| uses_xmx(&routes[index]));
        if let Some(index) = on_xmx.clone().rfind(has_hardware).or(on_xmx.next()) {
            let reason =
                (index != chosen).then(|| self.why_not(instance, index, Some(seen))).flatten();
            self.log.matrix_notes.push((self.log.place, reason));
        }
    }

    pub(super) fn explain(
        &mut self,
        instance: &Instance,
        index: usize,
        seen: Option<Circumstances>,
        location: Location,
        form: impl Fn() -> String,
    ) {
        if self.log.explanation.is_none() {
            return;
        }
        let route = &instance.row.routes[index];
        let mut reasons: Vec<String> =
            route.conditions().map(|condition| describe(condition, true)).collect();
        reasons
            .extend(Some(self.passed_over(instance, index, seen)).filter(|text| !text.is_empty()));
        let reason = if reasons.is_empty() {
            "it is the first route".to_owned()
        } else {
            reasons.join("; ")
        };
        let snippets = match instance.lowerings[index].get() {
            Some(Lowering::Op(Op::Visa(snippet))) => vec![snippet.name.clone()],
            Some(Lowering::Routine(routine)) => {
                let body =
                    seen.and_then(|it| self.routine_body(it.function, routine, it.inputs).ok());
                body.map(|body| body.snippet_names()).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        let (kind, name) = route_name(route, &instance.groups);
        let (file, line) = self.unit.module.place(location);
        let choice =
            RouteChoice { file: file.to_owned(), line, form: form(), kind, name, reason, snippets };
        self.log.explanation.get_or_insert_default().push((location, choice));
    }
}

pub fn describe(condition: &Condition, holds: bool) -> String {
    let not = if holds { "" } else { " not" };
    match condition {
        Condition::Feature(Requirement::Kernel(KernelFeature::ConvergedWarps)) => {
            format!("the kernel {} in rounds", if holds { "does not run" } else { "runs" })
        }
        Condition::Feature(name @ Requirement::Kernel(_)) => {
            format!("the kernel has{} `{name}`", if holds { "" } else { " no" })
        }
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
    let name =
        route.text(groups).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let cut =
        name.char_indices().nth(MAX_CHARACTERS).map(|(end, _)| format!("{}...", &name[..end]));
    (route.kind(), cut.unwrap_or(name))
}
