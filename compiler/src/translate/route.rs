//! Chooses a row's route, and takes it.

use std::rc::Rc;

use ptxe_intrinsics::{Effect, Groups, Pattern, Route, Subject, Wrapper};

use super::Router;
use super::body::Translator;
use super::instance::Instance;
use super::lowering::Lowering;
use super::obstacles::{Operand, operand_obstacle};
use super::reasons::Circumstances;
use super::wrappers::outermost_wrapper;
use crate::diagnostic::Fault;
use crate::facts::KernelFacts;
use crate::ir::{Function, Op, Value, Values};

/// One use of a row.
#[derive(Clone, Copy)]
pub struct Request<'r> {
    /// The instruction, register or function, as it was written.
    pub name: &'r dyn Fn() -> String,
    pub is_explained: bool,
    /// Until they are known, a route that depends on them defers its form.
    pub facts: Option<&'r KernelFacts>,
    /// Which inputs count as constants, if not all that are.
    pub constants: Option<&'r [bool]>,
}

impl Request<'_> {
    /// For an instruction that the route of this one uses.
    pub fn for_part(self) -> Self {
        Self { is_explained: false, constants: None, ..self }
    }
}

impl<'a> Translator<'_, 'a, '_> {
    pub fn route(
        &mut self,
        instance: &Instance<'a>,
        inputs: &[Value],
        name: impl Fn() -> String,
    ) -> Result<Values, Fault> {
        if self.router.only_validates && !instance.row.is_refusal() {
            let types = instance.types(true).into_iter();
            return Ok(types.map(|ty| self.function.leaf(Op::Undefined, ty)).collect());
        }
        let request =
            Request { name: &name, is_explained: !self.is_routine(), facts: None, constants: None };
        match instance.row.subject {
            // Its next row may take the operands in another way, so the caller binds them again.
            Subject::Instruction(_) => {
                self.router.route(&mut self.function, instance, inputs, request)
            }
            _ => self.router.route_or_pass_on(&mut self.function, instance, inputs, request),
        }
    }
}

pub(super) fn refusal(name: &str, reason: &str) -> Fault {
    Fault::unsupported(format!("`{name}` is not supported: {reason}"))
}

impl<'a> Router<'a> {
    /// Chooses how a fragile pattern is lowered.
    pub fn route_pattern(
        &mut self,
        function: &Function,
        facts: &KernelFacts,
        pattern: Pattern,
    ) -> Result<Lowering, Fault> {
        for row in self.unit.config.tables().table().patterns(pattern) {
            let instance = self.instance(row, Groups::default())?;
            let chosen = self.choose(function, &instance, &|_| None, false, Some(facts));
            let Some(index) = chosen.filter(|&index| *row.routes[index].action() != Route::Next)
            else {
                continue;
            };
            let lowering = self.lowering(&instance, index)?;
            self.log.rows_used.insert(row.index);
            let seen =
                Circumstances { function, inputs: &[], operand: &|_| None, facts: Some(facts) };
            self.explain(&instance, index, Some(seen), function.location, || row.title.clone());
            return Ok(lowering.clone());
        }
        Err(format!("the table has no route for {pattern:?} on this target").into())
    }

    /// Tries the later rows with the same operands too, if this one has no route to take.
    pub(super) fn route_or_pass_on(
        &mut self,
        function: &mut Function,
        instance: &Instance<'a>,
        inputs: &[Value],
        request: Request,
    ) -> Result<Values, Fault> {
        let passes_on = |outcome: &Result<_, Fault>| outcome.as_ref().is_err_and(|it| it.passes_on);
        let mut outcome = self.route(function, instance, inputs, request);
        if passes_on(&outcome) {
            for next in self.rows_after(instance, &(request.name)())? {
                let has_same_types = |side| next.types(side) == instance.types(side);
                if passes_on(&outcome) && has_same_types(false) && has_same_types(true) {
                    outcome = self.route(function, &next, inputs, request);
                }
            }
        }
        outcome.map_err(|fault| Fault { passes_on: false, ..fault })
    }

    fn rows_after(
        &mut self,
        instance: &Instance<'a>,
        name: &str,
    ) -> Result<Vec<Rc<Instance<'a>>>, Fault> {
        let row = instance.row;
        if !matches!(row.subject, Subject::Instruction(_)) {
            let rows = self.unit.config.tables().table().rows_after(row, name);
            return rows.map(|(next, groups)| self.instance(next, groups)).collect();
        }
        let candidates = self.candidates(name)?;
        let later = candidates
            .instances
            .iter()
            .filter(|it| it.row.index > row.index && !it.row.is_refusal());
        Ok(later.cloned().collect())
    }

    pub(super) fn route(
        &mut self,
        function: &mut Function,
        instance: &Instance<'a>,
        inputs: &[Value],
        request: Request,
    ) -> Result<Values, Fault> {
        let (row, name, facts) = (instance.row, request.name, request.facts);
        if let Route::Refuse(reason) = &row.routes[0] {
            return Err(refusal(&name(), reason));
        }
        if self.route_depth == 0 {
            self.log.place = function.location;
        }
        self.asked.constants |= instance.asks_for_constants;
        let wrapper = *instance.wrapper.get_or_init(|| outermost_wrapper(instance));
        let operand = |name: &str| {
            let counts = |&position: &usize| request.constants.is_none_or(|all| all[position]);
            inputs.get(instance.input_position(name).filter(counts)?).copied()
        };
        let pass_on = |reason: &str| Fault { passes_on: true, ..refusal(&name(), reason) };
        let chosen = self.choose(function, instance, &operand, wrapper.is_some(), facts);
        let seen = Circumstances { function, inputs, operand: &operand, facts };
        let index = match (chosen, wrapper) {
            (Some(index), _) => index,
            (None, Some(Wrapper::Packed)) => {
                return self.route_halves(function, instance, inputs, request);
            }
            (None, Some(wrapper)) => {
                return self.route_wrapped(function, instance, wrapper, inputs, request);
            }
            (None, None) => {
                return Err(pass_on(&self.passed_over(instance, row.routes.len(), Some(seen))));
            }
        };
        let recruits = row.routes[index].effects().is_some_and(|it| it.contains(&Effect::Recruits));
        if facts.is_none() && (recruits || self.obstacles(instance, index).depends_on_kernel()) {
            return Ok(self.defer(function, instance, inputs, request));
        }
        match row.routes[index].action() {
            Route::Refuse(reason) => return Err(refusal(&name(), reason)),
            Route::Next => {
                let place = format!("{}:{}", row.file, row.line);
                return Err(pass_on(&format!("no row follows the one at {place}")));
            }
            _ => self.log.rows_used.insert(row.index),
        };
        let lowering = self.lowering(instance, index)?;
        self.note_matrix_route(instance, index, seen);
        if request.is_explained {
            self.explain(instance, index, Some(seen), function.location, name);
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
        facts: Option<&KernelFacts>,
    ) -> Option<usize> {
        let routes = &instance.row.routes;
        let mut open = (0..routes.len()).filter(|&index| {
            (!only_whole || routes[index].is_whole())
                && self.is_open(instance, index, facts)
                && operand_obstacle(function, &routes[index], operand).is_none()
        });
        let first = open.next()?;
        let is_liked = |&index: &usize| self.dislike(&routes[index]).is_none();
        let liked = Some(first).filter(is_liked).or_else(|| open.find(is_liked));
        let liked = liked
            .filter(|&index| index == first || !matches!(routes[index].action(), Route::Refuse(_)));
        liked.or(Some(first).filter(|_| !only_whole))
    }
}
