//! Forms whose routes depend on the kernel's facts. Each stays one operation until those are known.
//!
//! The operation has the effects of the route that a kernel with no special facts would take. Unless
//! that route declares them, it also waits and touches memory as the form's other routes do, so
//! that a fast route cannot hide the fact which forbids it.

use std::rc::Rc;

use ptxe_intrinsics::{Effect, Route};

use super::Router;
use super::instance::{Instance, in_row};
use super::route::Request;
use crate::analysis::warp_observer;
use crate::diagnostic::{Fault, Problem};
use crate::facts::KernelFacts;
use crate::ir::{Deferred, Effects, Flow, Function, Op, Type, Value, Values};
use crate::limits::MAX_ROUTE_DEPTH;

/// What a form does, whichever route it gets.
#[derive(Clone, Copy)]
pub struct Behaviour {
    effects: Effects,
    /// The mask of the lanes for which it waits, or the id of its barrier.
    awaited: Option<Awaited>,
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Input(usize),
    Constant(u64),
    Unknown,
}

impl Behaviour {
    fn add(&mut self, effects: Effects, awaited: impl FnOnce() -> Awaited) {
        self.effects |= effects;
        if effects.intersects(Effects::WAITS) {
            let awaited = awaited();
            let agrees = self.awaited.is_none_or(|earlier| earlier == awaited);
            let is_one_kind = !self.effects.contains(Effects::WAITS);
            self.awaited = Some(if agrees && is_one_kind { awaited } else { Awaited::Unknown });
        }
    }

    /// Adds those of `wanted` that the code has. Its parameters are the form's inputs.
    fn add_code(&mut self, code: &Function, wanted: Effects) {
        for value in code.placed() {
            self.add(code[value].op.effects() & wanted, || {
                let operand = code[value].args.first().filter(|_| code[value].op != Op::BlockSum);
                let Some(&operand) = operand else { return Awaited::Unknown };
                let input = code[Function::ENTRY].params.iter().position(|&it| it == operand);
                let constant = code.constant_of(operand).map(Awaited::Constant);
                constant.or(input.map(Awaited::Input)).unwrap_or(Awaited::Unknown)
            });
        }
    }
}

impl<'a> Router<'a> {
    /// Appends the operation that stands for a form.
    pub(super) fn defer(
        &mut self,
        function: &mut Function,
        instance: &Instance<'a>,
        inputs: &[Value],
        request: Request,
    ) -> Values {
        let constants: Vec<_> = inputs.iter().map(|&input| function.constant_of(input)).collect();
        let mut deferred = Deferred {
            name: (request.name)(),
            row: instance.row.index,
            groups: instance.groups.clone(),
            constants: constants.iter().map(Option::is_some).collect(),
            is_explained: request.is_explained,
            effects: Effects::empty(),
        };
        let known = instance.behaviours.borrow().get(&constants).copied();
        let behaviour = known.unwrap_or_else(|| self.behaviour(instance, &deferred, &constants));
        instance.behaviours.borrow_mut().insert(constants, behaviour);
        deferred.effects = behaviour.effects;
        let awaited = match behaviour.awaited {
            Some(Awaited::Input(position)) => inputs[position],
            Some(Awaited::Constant(bits)) => function.constant(Type::I32, bits),
            _ => function.leaf(Op::Undefined, Type::I32),
        };
        let args: Values = [awaited].into_iter().chain(inputs.iter().copied()).collect();
        function.push_with_results(Op::Deferred(Rc::new(deferred)), &instance.types(true), &args)
    }

    fn behaviour(
        &mut self,
        instance: &Instance<'a>,
        deferred: &Deferred,
        constants: &[Option<u64>],
    ) -> Behaviour {
        let mut behaviour = Behaviour { effects: Effects::empty(), awaited: None };
        // A route that does not compile is reported if it is taken.
        let Some((usual, results)) = self.try_routing(deferred, constants, &KernelFacts::default())
        else {
            return Behaviour { effects: Effects::OPAQUE | Effects::MUST_STAY, ..behaviour };
        };
        behaviour.add_code(&usual, Effects::all() - Effects::FLUSHES);
        behaviour.effects.set(Effects::FLUSHES, instance.groups.has("ftz"));
        if warp_observer(&usual).is_some() {
            behaviour.effects |= Effects::USES_WARP | Effects::OPAQUE;
        }
        if matches!(results[..], [only] if matches!(usual[only].op, Op::Reduce(_))) {
            behaviour.effects |= Effects::UNIFORM;
        }
        let operand = |name: &str| usual_input(&usual, constants, instance.input_position(name)?);
        let chosen = self.choose(&usual, instance, &operand, false, Some(&KernelFacts::default()));
        let declared = chosen.and_then(|index| self.declared_effects(instance, index));
        for effect in declared.iter().flatten() {
            behaviour.add(Effects::declared(std::slice::from_ref(effect)), || match effect {
                Effect::WaitsForWarp => Awaited::Constant(u32::MAX.into()),
                Effect::WaitsForLanes(mask) => {
                    instance.input_position(mask).map_or(Awaited::Unknown, Awaited::Input)
                }
                _ => Awaited::Unknown,
            });
        }
        if declared.is_none()
            && let Some((cautious, _)) = self.try_routing(deferred, constants, &KernelFacts::ALL)
        {
            behaviour.add_code(&cautious, Effects::MEMORY | Effects::WAITS_FOR_LANES);
        }
        // Only at a meeting is a warp sure to be whole.
        if behaviour.effects.contains(Effects::RECRUITS | Effects::WAITS_FOR_LANES) {
            behaviour.effects = (behaviour.effects - Effects::WAITS) | Effects::NEEDS_ROUNDS;
        }
        if behaviour.effects.contains(Effects::WAITS_FOR_LANES) {
            behaviour.effects |= Effects::USES_WARP;
        }
        if behaviour.effects.intersects(Effects::MEMORY | Effects::WAITS | Effects::USES_WARP) {
            behaviour.effects |= Effects::OPAQUE;
        }
        behaviour
    }

    /// What a route says of itself, with the waits of its snippet.
    pub(super) fn declared_effects(
        &self,
        instance: &Instance,
        index: usize,
    ) -> Option<Vec<Effect>> {
        let route = &instance.row.routes[index];
        let snippet = match route.action() {
            Route::Visa(name) => self.snippet_of(name, &instance.groups),
            _ => None,
        };
        let waits = |effect: &Effect| {
            Effects::declared(std::slice::from_ref(effect)).intersects(Effects::WAITS)
        };
        let of_snippet = snippet.into_iter().flat_map(|it| it.header.effects).filter(waits);
        let all: Vec<Effect> =
            route.effects().into_iter().flatten().cloned().chain(of_snippet).collect();
        (route.effects().is_some() || !all.is_empty()).then_some(all)
    }

    /// The form's code under these facts, as a function of its inputs.
    fn try_routing(
        &mut self,
        deferred: &Deferred,
        constants: &[Option<u64>],
        facts: &KernelFacts,
    ) -> Option<(Function, Values)> {
        if self.route_depth == MAX_ROUTE_DEPTH {
            return None;
        }
        let instance = self.instance_of(deferred).ok()?;
        let mut code = Function::default();
        for ty in instance.types(false) {
            code.new_param(Function::ENTRY, ty);
        }
        for (&constant, ty) in constants.iter().zip(instance.types(false)) {
            constant.into_iter().for_each(|bits| _ = code.constant(ty, bits));
        }
        let inputs: Option<Values> =
            (0..constants.len()).map(|position| usual_input(&code, constants, position)).collect();
        let explanation = self.log.explanation.take();
        self.route_depth += 1;
        let outcome = inputs.and_then(|inputs| {
            let results = self.route_form(&mut code, deferred, &inputs, facts).ok()?;
            code.end_with(Flow::Return, &results);
            self.route_deferred(&mut code, facts).ok()
        });
        self.route_depth -= 1;
        self.log.explanation = explanation;
        outcome?;
        let results = code.blocks.iter().find(|block| block.end.flow == Flow::Return);
        let results = results?.end.values.clone();
        Some((code, results))
    }

    /// Gives each deferred form its route, and then those that the routes bring with them.
    pub fn route_deferred(
        &mut self,
        function: &mut Function,
        facts: &KernelFacts,
    ) -> Result<(), Problem> {
        for _ in 0..MAX_ROUTE_DEPTH {
            if !function.contains(Op::is_deferred) {
                return Ok(());
            }
            let mut failure = None;
            function.replace_with_results(|function, value| {
                let Op::Deferred(deferred) = function[value].op.clone() else { return None };
                let inputs = Values::from_slice(&function[value].args[1..]);
                let routed = self.route_form(function, &deferred, &inputs, facts);
                routed.map_err(|fault| failure.get_or_insert(fault.at(function.location))).ok()
            });
            failure.map_or(Ok(()), Err)?;
            self.check_size(function)?;
        }
        Err(Fault::from("routes use each other without end").at(function.location))
    }

    fn check_size(&self, function: &Function) -> Result<(), Problem> {
        crate::limits::check_weight(function.weight()).map_err(|fault| fault.at(function.location))
    }

    fn route_form(
        &mut self,
        function: &mut Function,
        deferred: &Deferred,
        inputs: &[Value],
        facts: &KernelFacts,
    ) -> Result<Values, Fault> {
        let instance = self.instance_of(deferred)?;
        let request = Request {
            name: &|| deferred.name.clone(),
            is_explained: deferred.is_explained,
            facts: Some(facts),
            constants: Some(&deferred.constants),
        };
        self.route_or_pass_on(function, &instance, inputs, request)
    }

    fn instance_of(&mut self, deferred: &Deferred) -> Result<Rc<Instance<'a>>, Fault> {
        let row = &self.unit.config.tables().table().rows()[deferred.row];
        self.instance(row, deferred.groups.clone()).map_err(|fault| in_row(row, &fault.message))
    }
}

/// An input in the function that [`Router::try_routing`] makes: its constant, or its parameter.
fn usual_input(code: &Function, constants: &[Option<u64>], position: usize) -> Option<Value> {
    let param = *code[Function::ENTRY].params.get(position)?;
    constants[position].map_or(Some(param), |bits| code.find_constant(code.ty(param), bits))
}
