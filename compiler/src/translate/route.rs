//! Chooses a row's route, and takes it.

use ptxe_intrinsics::{Condition, Groups, Pattern, Route, Subject as RowSubject, Wrapper, expand};

use super::body::Translator;
use super::instance::Instance;
use super::lowering::{Lowering, opencl_named, spirv_named};
use super::reasons::describe;
use super::wrappers::outermost_wrapper;
use super::{Context, builders};
use crate::Prefer;
use crate::diagnostic::Fault;
use crate::ir::{Function, Type, Value, Values};

/// The catalogue entry that turns per-lane vISA off in kernels with subgroup size 32.
pub const UPPER_LANES_BUG: &str = "visa-subgroup-32-upper-lanes";

/// Names the user's instruction, if the route is to be explained.
pub type Subject<'s> = Option<&'s dyn Fn() -> String>;

/// Finds the value that a condition names.
type Operand<'o> = &'o dyn Fn(&str) -> Option<Value>;

/// Rejects the name of an instruction or builder that does not exist.
pub fn check_route_name(route: &Route) -> Result<(), String> {
    match route {
        Route::Spirv(name) | Route::Rounded(name, _) => spirv_named(name).map(drop),
        Route::OpenCl(name) => opencl_named(name).map(drop),
        Route::Builder(name) if !builders::exists(name) => {
            Err(format!("there is no builder `{name}`"))
        }
        _ => Ok(()),
    }
}

impl<'a> Translator<'_, 'a, '_> {
    pub fn route(
        &mut self,
        instance: &Instance<'a>,
        inputs: &[Value],
        name: impl Fn() -> String,
    ) -> Result<Values, Fault> {
        let outcome = self.route_by(instance, inputs, &name);
        if !passes_on(&outcome) || matches!(instance.row.subject, RowSubject::Instruction(_)) {
            return outcome;
        }
        for row in self.context.config.tables().table().rows_after(instance.row, &name()) {
            let next = self.context.instance(row, Groups::default())?;
            if [false, true].into_iter().all(|side| next.types(side) == instance.types(side)) {
                let outcome = self.route_by(&next, inputs, &name);
                if !passes_on(&outcome) {
                    return outcome;
                }
            }
        }
        outcome.map_err(|fault| Fault { passes_on: false, ..fault })
    }

    fn route_by(
        &mut self,
        instance: &Instance<'a>,
        inputs: &[Value],
        name: &dyn Fn() -> String,
    ) -> Result<Values, Fault> {
        if let Route::Refuse(reason) = &instance.row.routes[0] {
            return Err(refusal(&name(), reason));
        }
        if self.context.only_validates {
            let types = instance.types(true).into_iter();
            return Ok(types.map(|ty| self.function.leaf(crate::ir::Op::Undefined, ty)).collect());
        }
        let subject: Subject = if self.is_routine() { None } else { Some(name) };
        self.context.route(&mut self.function, instance, inputs, subject)
    }
}

fn passes_on(outcome: &Result<Values, Fault>) -> bool {
    outcome.as_ref().is_err_and(|fault| fault.passes_on)
}

pub(super) fn refusal(name: &str, reason: &str) -> Fault {
    Fault::unsupported(format!("`{name}` is not supported: {reason}"))
}

impl<'a> Context<'a> {
    /// Chooses how a fragile pattern is lowered.
    pub fn route_pattern(
        &mut self,
        function: &Function,
        pattern: Pattern,
    ) -> Result<Lowering, Fault> {
        for row in self.config.tables().table().patterns(pattern) {
            let instance = self.instance(row, Groups::default())?;
            let chosen = self.choose(function, &instance, &|_| None, false);
            let Some(index) = chosen.filter(|&index| *row.routes[index].action() != Route::Next)
            else {
                continue;
            };
            let lowering = self.lowering(&instance, index)?;
            self.rows_used.insert(row.index);
            self.explain(&instance, index, &[], Some(function), function.location, || {
                row.title.clone()
            });
            return Ok(lowering.clone());
        }
        Err(format!("the table has no route for {pattern:?} on this target").into())
    }

    pub(super) fn route(
        &mut self,
        function: &mut Function,
        instance: &Instance<'a>,
        inputs: &[Value],
        subject: Subject,
    ) -> Result<Values, Fault> {
        let row = instance.row;
        self.asks_for_constants |= instance.asks_for_constants;
        let wrapper = outermost_wrapper(instance);
        let name = || subject.map_or_else(|| row.title.clone(), |name| name());
        self.relies_on_convergence |= instance.asks_for_convergence;
        let operand = |name: &str| inputs.get(instance.input_position(name)?).copied();
        let chosen = self.choose(function, instance, &operand, wrapper.is_some());
        let pass_on = |reason: &str| Fault { passes_on: true, ..refusal(&name(), reason) };
        let index = match (chosen, wrapper) {
            (Some(index), _) => index,
            (None, Some(Wrapper::Packed)) => {
                return self.route_halves(function, instance, inputs, subject);
            }
            (None, Some(wrapper)) => {
                return self.route_wrapped(function, instance, wrapper, inputs, subject);
            }
            (None, None) => {
                let end = row.routes.len();
                return Err(pass_on(&self.passed_over(instance, end, inputs, Some(function))));
            }
        };
        match row.routes[index].action() {
            Route::Refuse(reason) => return Err(refusal(&name(), reason)),
            Route::Next => {
                let place = format!("{}:{}", row.file, row.line);
                return Err(pass_on(&format!("no row follows the one at {place}")));
            }
            _ => self.rows_used.insert(row.index),
        };
        let lowering = self.lowering(instance, index)?;
        if let Some(name) = subject {
            self.explain(instance, index, inputs, Some(function), function.location, name);
        }
        self.apply(function, lowering, instance, inputs)
    }

    /// The first route that can be taken. One that the user merely dislikes is the last resort.
    pub(super) fn choose(
        &self,
        function: &Function,
        instance: &Instance,
        operand: Operand,
        only_whole: bool,
    ) -> Option<usize> {
        let routes = &instance.row.routes;
        let mut open = (0..routes.len()).filter(|&index| {
            (!only_whole || routes[index].is_whole())
                && self.obstacle(instance, index).is_none()
                && operand_obstacle(function, &routes[index], operand).is_none()
        });
        let first = open.next()?;
        let is_liked = |&index: &usize| self.dislike(&routes[index]).is_none();
        let liked = Some(first).filter(is_liked).or_else(|| open.find(is_liked));
        let liked = liked
            .filter(|&index| index == first || !matches!(routes[index].action(), Route::Refuse(_)));
        liked.or(Some(first).filter(|_| !only_whole))
    }

    pub(super) fn dislike(&self, route: &Route) -> Option<&'static str> {
        let config = self.config;
        let is_mere_guess = |condition: &Condition| matches!(condition, Condition::Bug(id) if config.forced(id).is_none());
        match route.action() {
            Route::Visa(_) | Route::Builtin(_) if config.portable_only => {
                Some("only portable routes are wanted")
            }
            Route::Visa(_) | Route::Builtin(_) if config.prefer == Some(Prefer::Spirv) => {
                Some("SPIR-V is preferred")
            }
            _ if config.prefer == Some(Prefer::Visa) => None,
            _ if route.is_optional() => Some("it is taken only where vISA is preferred"),
            Route::Visa(_)
                if (config.compiler_version.is_none() || config.every_remedy)
                    && route.conditions().any(is_mere_guess) =>
            {
                Some("an unknown compiler version gets the SPIR-V remedy")
            }
            _ => None,
        }
    }

    pub(super) fn obstacle<'i>(&self, instance: &'i Instance, index: usize) -> Option<&'i str> {
        let route = &instance.row.routes[index];
        let find = || {
            let failed = route
                .conditions()
                .find(|condition| self.holds(condition, &instance.groups) == Some(false));
            failed.map(|condition| describe(condition, false)).or_else(|| match route.action() {
                Route::Builtin(name)
                    if name.starts_with("__builtin_IB_") && !self.config.has("igc") =>
                {
                    Some("the target has no IGC builtins".to_owned())
                }
                Route::Visa(_) if !self.config.has("visa") => {
                    Some("the target has no vISA".to_owned())
                }
                Route::Visa(name) => self.snippet_obstacle(name, &instance.groups),
                _ => None,
            })
        };
        instance.obstacles[index].get_or_init(find).as_deref()
    }

    /// A snippet that does not load is reported when its route is taken.
    fn snippet_obstacle(&self, name: &str, groups: &Groups) -> Option<String> {
        let snippet = self.snippet(&expand(name, groups).ok()?, groups).ok()?;
        if let Some(feature) =
            snippet.header.features.iter().find(|feature| !self.has_feature(feature))
        {
            return Some(format!("the target lacks `{feature}`"));
        }
        let is_32_wide = self.assumptions.observes_warp || snippet.header.warp;
        (is_32_wide && snippet.is_per_lane() && self.config.has_bug(UPPER_LANES_BUG)).then(|| {
            format!("the kernel needs subgroup size 32, where the bug `{UPPER_LANES_BUG}` applies")
        })
    }

    /// None for a condition on the operands.
    fn holds(&self, condition: &Condition, groups: &Groups) -> Option<bool> {
        match condition {
            Condition::Feature(name) => Some(self.has_feature(name)),
            Condition::Bug(id) => Some(self.config.has_bug(id)),
            Condition::Is(terms) => Some(groups.satisfy(terms)),
            Condition::Not(inner) => self.holds(inner, groups).map(|holds| !holds),
            Condition::Constant(_) | Condition::Equals(..) => None,
        }
    }
}

/// The first condition on the operands that fails.
pub fn operand_obstacle<'r>(
    function: &Function,
    route: &'r Route,
    operand: Operand,
) -> Option<&'r Condition> {
    fn holds(
        condition: &Condition,
        constant_of: &dyn Fn(&str) -> Option<(u64, Type)>,
    ) -> Option<bool> {
        match condition {
            Condition::Constant(name) => Some(constant_of(name).is_some()),
            Condition::Equals(name, wanted) => {
                Some(constant_of(name).is_some_and(|(bits, ty)| bits == wanted & ty.mask()))
            }
            Condition::Not(inner) => holds(inner, constant_of).map(|holds| !holds),
            _ => None,
        }
    }
    let constant_of = |name: &str| {
        let value = operand(name)?;
        Some((function.constant_of(value)?, function.ty(value)))
    };
    route.conditions().find(|condition| holds(condition, &constant_of) == Some(false))
}
