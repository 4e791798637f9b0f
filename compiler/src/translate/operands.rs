//! Fits an instruction's operands to a row, and runs the row under the instruction's guard.

use std::rc::Rc;

use ptxe_intrinsics::{Groups, OperandSpec, PtxType, Role};
use ptxe_syntax::{Guard, Instruction, Operand, OperandKind, Span};
use smallvec::SmallVec;

use super::body::{Outcome, Translator};
use super::builders::SKIPPED;
use super::instance::{Instance, TypedField, is_optional, is_written};
use super::values::{Destination, Wanted};
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Type, Value, Values};

#[derive(Default)]
struct Bound {
    inputs: Values,
    outputs: SmallVec<[Destination; 2]>,
    /// Groups that come from how the operands are written.
    extra_groups: Vec<(String, String)>,
    /// The row is a load or a store, in whose widest vectors `_` leaves an element out.
    may_skip: bool,
}

impl<'a, 't> Translator<'_, 'a, 't> {
    pub fn instruction(&mut self, instruction: &'t Instruction<'t>) -> Outcome {
        let opcode = instruction.opcode.text;
        let at = self.locate(instruction.span);
        let is_hidden = opcode.starts_with('_') && !self.is_routine();
        let candidates = self.router.candidates(&instruction.spelling).map_err(|it| it.at(at))?;
        self.router.shared.is_named |= !self.is_routine() && candidates.names_shared_memory;
        let mut best: Option<(usize, Problem)> = None;
        let mut passed_on: Option<Problem> = None;
        let mut users_misfit: Option<Problem> = None;
        for candidate in candidates.instances.iter().filter(|_| !is_hidden) {
            // The row that had no route says more than one that refuses the whole opcode.
            if passed_on.is_some() && candidate.row.is_refusal() {
                continue;
            }
            if let Some(misfit) = users_misfit.take_if(|_| candidate.row.is_refusal()) {
                return Err(misfit);
            }
            if self.control_flow(candidate, instruction)? {
                return Ok(());
            }
            let mut bound = Bound { may_skip: candidate.is_access, ..Bound::default() };
            match self.bind(candidate, instruction, &mut bound) {
                Ok(()) => {
                    let Some(instance) =
                        self.with_extra_groups(candidate, &bound).map_err(|fault| fault.at(at))?
                    else {
                        continue;
                    };
                    let before = self.function.cursor;
                    let outcome = self.guarded(instruction.guard, &bound.outputs, |this| {
                        this.route(&instance, &bound.inputs, || instruction.spelling.to_string())
                            .map_err(|fault| fault.at(at))
                    });
                    match outcome {
                        Err(Problem { fault, .. }) if fault.passes_on => {
                            self.function.cursor = before;
                            passed_on = Some(Fault { passes_on: false, ..fault }.at(at));
                        }
                        outcome => return outcome,
                    }
                }
                // The row that came furthest explains the mistake best.
                Err(problem) => {
                    let row = candidate.row;
                    if self.router.unit.config.tables().is_users(&row.file) {
                        let Problem { fault, location } = &problem;
                        let message = format!(
                            "the row at {}:{} does not fit: {}",
                            row.file, row.line, fault.message
                        );
                        users_misfit.get_or_insert(Fault::unsupported(message).at(*location));
                    }
                    let progress = bound.inputs.len()
                        + bound.outputs.len()
                        + usize::from(problem.location != at);
                    if best.as_ref().is_none_or(|(furthest, _)| progress > *furthest) {
                        best = Some((progress, problem));
                    }
                }
            }
        }
        let is_known = !is_hidden
            && self.router.unit.config.tables().table().rows_of_opcode(opcode).next().is_some();
        Err(passed_on.or(best.map(|(_, problem)| problem)).unwrap_or_else(|| {
            let cause = if is_known {
                format!("`{opcode}` has no form with these modifiers and types")
            } else {
                "there is no such instruction".to_owned()
            };
            Fault::from(format!("`{}` is unknown: {cause}", instruction.spelling)).at(at)
        }))
    }

    fn with_extra_groups(
        &mut self,
        instance: &Rc<Instance<'a>>,
        bound: &Bound,
    ) -> Result<Option<Rc<Instance<'a>>>, Fault> {
        if bound.extra_groups.is_empty() {
            return Ok(
                (!instance.row.excludes_once_bound(&instance.groups)).then(|| instance.clone())
            );
        }
        let mut groups = instance.groups.clone();
        bound.extra_groups.iter().for_each(|(name, value)| groups.set(name, value));
        if instance.row.excludes(&groups) {
            return Ok(None);
        }
        self.router.instance(instance.row, groups).map(Some)
    }

    /// Runs `action` where the guard holds, and writes its results. Short pure code needs no branch.
    pub fn guarded(
        &mut self,
        guard: Option<Guard>,
        outputs: &[Destination],
        action: impl FnOnce(&mut Self) -> Outcome<Values>,
    ) -> Outcome {
        let condition = guard.map(|guard| self.condition(guard)).transpose()?;
        let before = self.function.cursor;
        let body = condition.map_or(before, |_| self.function.new_block());
        self.function.cursor = body;
        let results = action(self)?;
        let function = &mut self.function;
        let is_speculatable = |function: &crate::ir::Function| {
            function.cursor == body
                && function[body].insts.iter().all(|&value| function[value].op.is_speculatable())
        };
        let selector = condition.filter(|_| is_speculatable(function));
        if selector.is_some() {
            let insts = std::mem::take(&mut function[body].insts);
            function[before].insts.extend(insts);
            function.cursor = before;
        }
        for (&result, destination) in results.iter().zip(outputs) {
            let Some((var, is_signed)) = *destination else { continue };
            let mut value =
                self.function.resize(result, self.function.vars[var.index()], is_signed);
            if let Some(condition) = selector {
                let old = self.read(var);
                value = self.function.select(condition, value, old);
            }
            self.write(var, value);
        }
        if let (Some(condition), None) = (condition, selector) {
            let after = self.function.new_block();
            self.function.jump(after);
            self.function.cursor = before;
            self.function.branch(condition, body, after);
            self.function.cursor = after;
            outputs.iter().flatten().for_each(|&(var, _)| self.forget(var));
        }
        Ok(())
    }

    pub fn condition(&mut self, guard: Guard) -> Outcome<Value> {
        let operand = Operand {
            kind: OperandKind::Name { name: guard.predicate.text, selector: None },
            span: guard.predicate.span,
        };
        let value = self.scalar(&operand, PtxType::PRED)?;
        Ok(if guard.is_negated { self.function.not(value) } else { value })
    }

    fn bind(
        &mut self,
        instance: &Instance,
        instruction: &Instruction,
        bound: &mut Bound,
    ) -> Outcome {
        if instance.row.is_refusal() {
            return Ok(());
        }
        let [least, most] = instance.operand_counts;
        let mut spare =
            self.spare(instruction.operands.len(), least, most, instruction.span, || {
                format!("`{}`", instruction.spelling)
            })?;
        let (mut fields, mut operands) = (&instance.fields[..], instruction.operands.iter());
        for spec in &instance.row.operands {
            let is_given = is_written(spec) && (!is_optional(spec) || take_one(&mut spare));
            let operand = if is_given { operands.next() } else { None };
            let count = match spec {
                OperandSpec::One(_) => 1,
                OperandSpec::Pair(..) => 2,
                OperandSpec::Bracket(inner) => inner.len(),
            };
            let own;
            (own, fields) = fields.split_at(count);
            match (spec, operand.map(|operand| &operand.kind)) {
                (OperandSpec::Pair(..), Some(OperandKind::Pair(first, second))) => {
                    self.bind_field(&own[0], Some(first), &instance.groups, bound)?;
                    self.bind_field(&own[1], Some(second), &instance.groups, bound)?;
                }
                (OperandSpec::Bracket(_), Some(OperandKind::Address(items))) => {
                    let least = own.iter().filter(|field| !field.spec.is_optional).count();
                    let span = operand.map_or(instruction.span, |operand| operand.span);
                    let mut spare = self
                        .spare(items.len(), least, own.len(), span, || "this bracket".to_owned())?;
                    let mut items = items.iter();
                    for field in own {
                        let item = if !field.spec.is_optional || take_one(&mut spare) {
                            items.next()
                        } else {
                            None
                        };
                        self.bind_field(field, item, &instance.groups, bound)?;
                    }
                }
                (OperandSpec::Bracket(_), _) => {
                    return Err(self.error(
                        operand.map_or(instruction.span, |operand| operand.span),
                        "expected operands in `[ ]`",
                    ));
                }
                _ => {
                    self.bind_field(&own[0], operand, &instance.groups, bound)?;
                    own[1..].iter().try_for_each(|field| {
                        self.bind_field(field, None, &instance.groups, bound)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// How many optional operands are given.
    fn spare(
        &self,
        given: usize,
        least: usize,
        most: usize,
        span: Span,
        subject: impl Fn() -> String,
    ) -> Outcome<usize> {
        if (least..=most).contains(&given) {
            return Ok(given - least);
        }
        let expected = if least == most { most.to_string() } else { format!("{least} to {most}") };
        Err(self.error(span, format!("{} takes {expected} operands, not {given}", subject())))
    }

    fn bind_field(
        &mut self,
        field: &TypedField,
        operand: Option<&Operand>,
        groups: &Groups,
        bound: &mut Bound,
    ) -> Outcome {
        let spec = field.spec;
        let Some(mut operand) = operand else {
            self.bind_unwritten(field, bound);
            return Ok(());
        };
        if spec.is_optional {
            bound.extra_groups.push((format!("{}_given", spec.name), "1".to_owned()));
        }
        if spec.role == Role::Address {
            bound.inputs.push(self.address(operand, spec.space_in(groups))?);
            return Ok(());
        }
        if let (true, OperandKind::Negated(inner)) = (spec.may_be_negated, &operand.kind) {
            bound.extra_groups.push((format!("{}_negated", spec.name), "1".to_owned()));
            operand = inner;
        }
        let unselected = self.take_selector(field, operand, bound)?;
        let operand = unselected.as_ref().unwrap_or(operand);
        match &operand.kind {
            OperandKind::Vector(items) if items.len() == field.lanes as usize => {
                self.bind_vector(field, items, bound)
            }
            OperandKind::Vector(items) => Err(self.error(
                operand.span,
                format!("expected {} elements, not {}", field.lanes, items.len()),
            )),
            _ => self.bind_element(field, field.lanes, operand, bound),
        }
    }

    fn bind_vector(&mut self, field: &TypedField, items: &[Operand], bound: &mut Bound) -> Outcome {
        let may_skip = bound.may_skip && matches!((field.lanes, field.ty.bits), (8, 32) | (4, 64));
        let mut skipped = 0_u32;
        for (lane, item) in items.iter().enumerate() {
            let is_skipped = may_skip && matches!(item.kind, OperandKind::Sink);
            if is_skipped {
                skipped |= 1 << lane;
            }
            if is_skipped && !field.spec.is_output {
                bound.inputs.push(self.function.constant(Type::holding(field.ty), 0));
            } else {
                self.bind_element(field, 1, item, bound)?;
            }
        }
        bound
            .extra_groups
            .extend((skipped != 0).then(|| (SKIPPED.to_owned(), skipped.to_string())));
        Ok(())
    }

    /// The carry flag, or an operand that was left out.
    fn bind_unwritten(&mut self, field: &TypedField, bound: &mut Bound) {
        let flag = (field.spec.role == Role::Carry).then(|| self.carry_flag());
        for _ in 0..field.value_count() {
            if field.spec.is_output {
                bound.outputs.push(flag.map(|var| (var, false)));
            }
            match flag {
                _ if !field.spec.is_input => {}
                Some(var) => bound.inputs.push(self.read(var)),
                None => bound.inputs.push(self.function.constant(Type::holding(field.ty), 0)),
            }
        }
    }

    /// Turns the selector of a video operand into a group, and gives the operand without it.
    fn take_selector<'o>(
        &self,
        field: &TypedField,
        operand: &Operand<'o>,
        bound: &mut Bound,
    ) -> Outcome<Option<Operand<'o>>> {
        let Some(group) = &field.spec.selector else { return Ok(None) };
        match operand.kind {
            OperandKind::Name { name, selector: Some(given) } if group.accepts(given) => {
                bound
                    .extra_groups
                    .extend(group.name.clone().map(|group| (group, given.to_owned())));
                Ok(Some(Operand {
                    kind: OperandKind::Name { name, selector: None },
                    span: operand.span,
                }))
            }
            _ if group.is_optional => Ok(None),
            _ => Err(self.error(
                operand.span,
                format!("expected one of the selectors {}", group.choices.join(", ")),
            )),
        }
    }

    fn bind_element(
        &mut self,
        field: &TypedField,
        lanes: u32,
        operand: &Operand,
        bound: &mut Bound,
    ) -> Outcome {
        let wanted = Wanted { ty: field.ty, lanes, may_be_wider: field.spec.may_be_wider };
        if field.spec.is_output {
            bound.outputs.extend(self.destinations(operand, wanted)?);
        }
        if !field.spec.is_input {
            return Ok(());
        }
        let values = self.values(operand, wanted)?;
        if field.spec.must_be_constant
            && !self.is_routine()
            && !matches!(operand.kind, OperandKind::Number(_))
        {
            return Err(self.error(operand.span, "expected a constant"));
        }
        values.iter().for_each(|&value| bound.inputs.push(value));
        Ok(())
    }
}

fn take_one(count: &mut usize) -> bool {
    count.checked_sub(1).map(|rest| *count = rest).is_some()
}
