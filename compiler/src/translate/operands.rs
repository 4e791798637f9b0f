//! Fits an instruction's operands to a row, and holds all of PTX's implicit conversions: bit types,
//! wider registers for `ld`, `st` and `cvt`, and literals.

use std::rc::Rc;

use ptxe_intrinsics::{Groups, OperandSpec, PtxType, Role, TypeKind};
use ptxe_syntax::{Guard, Instruction, Number, Operand, OperandKind, Span};
use smallvec::SmallVec;

use super::body::{Outcome, Translator};
use super::instance::{Instance, TypedField};
use super::scope::{Binding, Register};
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Type, Value, Values, Var};
use crate::module::literal_bits;

/// Where one result goes, and whether it is extended by sign; nowhere for `_`.
pub type Destination = Option<(Var, bool)>;

#[derive(Default)]
struct Bound {
    inputs: Values,
    outputs: SmallVec<[Destination; 2]>,
    /// Groups that come from how the operands are written.
    extra_groups: Vec<(String, String)>,
}

impl<'a, 't> Translator<'_, 'a, 't> {
    pub fn instruction(&mut self, instruction: &'t Instruction<'t>) -> Outcome {
        let opcode = instruction.opcode.text;
        let at = self.locate(instruction.span);
        let is_hidden = opcode.starts_with('_') && !self.is_routine();
        let candidates = self
            .context
            .candidates(opcode, &instruction.modifiers)
            .map_err(|fault| fault.at(at))?;
        let mut best: Option<(usize, Problem)> = None;
        for candidate in candidates.iter().filter(|_| !is_hidden) {
            if self.control_flow(candidate, instruction)? {
                return Ok(());
            }
            let mut bound = Bound::default();
            match self.bind(candidate, instruction, &mut bound) {
                Ok(()) => {
                    let Some(instance) =
                        self.with_extra_groups(candidate, &bound).map_err(|fault| fault.at(at))?
                    else {
                        continue;
                    };
                    return self.guarded(instruction.guard, &bound.outputs, |this| {
                        this.route(&instance, &bound.inputs, || spelling(instruction))
                            .map_err(|fault| fault.at(at))
                    });
                }
                // The row that came furthest explains the mistake best.
                Err(problem) => {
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
            && self.context.config.tables().table().rows_of_opcode(opcode).next().is_some();
        Err(best.map(|(_, problem)| problem).unwrap_or_else(|| {
            let cause = if is_known {
                format!("`{opcode}` has no form with these modifiers and types")
            } else {
                "there is no such instruction".to_owned()
            };
            Fault::from(format!("`{}` is unknown: {cause}", spelling(instruction))).at(at)
        }))
    }

    fn with_extra_groups(
        &mut self,
        instance: &Rc<Instance<'a>>,
        bound: &Bound,
    ) -> Result<Option<Rc<Instance<'a>>>, Fault> {
        if bound.extra_groups.is_empty() {
            let lacks_operand =
                |terms: &String| terms.contains("_given") && instance.groups.satisfy(terms);
            return Ok((!instance.row.unless.iter().any(lacks_operand)).then(|| instance.clone()));
        }
        let mut groups = instance.groups.clone();
        bound.extra_groups.iter().for_each(|(name, value)| groups.set(name, value));
        if instance.row.excludes(&groups) {
            return Ok(None);
        }
        self.context.instance(instance.row, groups).map(Some)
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
        let is_written = |spec: &&OperandSpec| !matches!(spec, OperandSpec::One(field) if field.role == Role::Carry);
        let is_optional =
            |spec: &&OperandSpec| matches!(spec, OperandSpec::One(field) if field.is_optional);
        let most = instance.row.operands.iter().filter(is_written).count();
        let least = most - instance.row.operands.iter().filter(is_optional).count();
        let mut spare =
            self.spare(instruction.operands.len(), least, most, instruction.span, || {
                format!("`{}`", spelling(instruction))
            })?;
        let (mut fields, mut operands) = (&instance.fields[..], instruction.operands.iter());
        for spec in &instance.row.operands {
            let is_given = is_written(&spec) && (!is_optional(&spec) || take_one(&mut spare));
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
            bound.inputs.push(self.address(operand, groups.get(&spec.ty).unwrap_or(&spec.ty))?);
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
                items.iter().try_for_each(|item| self.bind_element(field, 1, item, bound))
            }
            OperandKind::Vector(items) => Err(self.error(
                operand.span,
                format!("expected {} elements, not {}", field.lanes, items.len()),
            )),
            _ => self.bind_element(field, field.lanes, operand, bound),
        }
    }

    /// The carry flag, or an operand that was left out.
    fn bind_unwritten(&mut self, field: &TypedField, bound: &mut Bound) {
        let flag = (field.spec.role == Role::Carry).then(|| self.carry_flag());
        for _ in 0..field.value_count() {
            match flag {
                _ if field.spec.is_output => bound.outputs.push(flag.map(|var| (var, false))),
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
            return Ok(());
        }
        let values = self.values(operand, wanted)?;
        if field.spec.must_be_constant
            && !self.is_routine()
            && !matches!(operand.kind, OperandKind::Number(_))
        {
            return Err(self.error(operand.span, "expected a constant"));
        }
        bound.inputs.extend(values);
        Ok(())
    }

    pub fn scalar(&mut self, operand: &Operand, ty: PtxType) -> Outcome<Value> {
        Ok(self.values(operand, Wanted { ty, lanes: 1, may_be_wider: false })?[0])
    }

    pub fn values(&mut self, operand: &Operand, wanted: Wanted) -> Outcome<Values> {
        let ty = Type::holding(wanted.ty);
        let is_single = wanted.lanes == 1 && wanted.ty.bits <= 64;
        let value = match operand.kind {
            OperandKind::Name { name, selector } => match self.scopes.find(name) {
                Some(Binding::Register(register)) => {
                    let vars = self
                        .register_vars(register, name, selector, wanted)
                        .map_err(|cause| self.error(operand.span, cause))?;
                    let convert = |var| {
                        let value = self.read(var);
                        self.function.resize(value, ty, false)
                    };
                    return Ok(vars.into_iter().map(convert).collect());
                }
                None if name.starts_with('%') && self.module_symbol(name).is_none() => {
                    return self
                        .special_register(name, selector, wanted)
                        .map_err(|fault| self.error(operand.span, fault));
                }
                _ if is_single && selector.is_none() => self.address_value(operand, wanted.ty)?,
                _ => return Err(self.error(operand.span, format!("expected {wanted}"))),
            },
            OperandKind::Number(number)
                if !self.is_routine() && !may_stand_for(number, wanted.ty) =>
            {
                return Err(
                    self.error(operand.span, format!("this constant cannot stand for {wanted}"))
                );
            }
            OperandKind::Number(number) if is_single => {
                let bits = literal_bits(number, wanted.ty)
                    .map_err(|cause| self.error(operand.span, cause))?;
                self.function.constant(ty, bits)
            }
            OperandKind::Offset { .. } | OperandKind::Element { .. } if is_single => {
                self.address_value(operand, wanted.ty)?
            }
            OperandKind::Not(ref inner) if wanted.ty == PtxType::PRED => {
                let value = self.scalar(inner, PtxType::PRED)?;
                self.function.not(value)
            }
            _ => return Err(self.error(operand.span, format!("expected {wanted}"))),
        };
        Ok(Values::from_slice(&[value]))
    }

    pub fn destinations(
        &mut self,
        operand: &Operand,
        wanted: Wanted,
    ) -> Outcome<SmallVec<[Destination; 2]>> {
        let cause = match operand.kind {
            OperandKind::Sink => {
                return Ok(SmallVec::from_elem(
                    None,
                    (wanted.lanes * wanted.ty.bits.div_ceil(64)) as usize,
                ));
            }
            OperandKind::Name { name, selector } => match self.scopes.find(name) {
                Some(Binding::Register(register)) => {
                    match self.register_vars(register, name, selector, wanted) {
                        Ok(vars) => {
                            return Ok(vars
                                .iter()
                                .map(|&var| Some((var, wanted.ty.kind == TypeKind::Signed)))
                                .collect());
                        }
                        Err(cause) => cause,
                    }
                }
                Some(_) => format!("`{name}` is not a register"),
                None => format!("the register `{name}` is not declared"),
            },
            _ => format!("expected a register for the result, {wanted}"),
        };
        Err(self.error(operand.span, cause))
    }

    fn register_vars(
        &mut self,
        register: Register,
        name: &str,
        selector: Option<&str>,
        wanted: Wanted,
    ) -> Result<SmallVec<[Var; 2]>, String> {
        let lane = selector.map(|selector| {
            let lane = ["xr", "yg", "zb", "wa"]
                .iter()
                .position(|names| selector.len() == 1 && names.contains(selector));
            lane.filter(|&lane| register.lanes > 1 && lane < register.lanes as usize)
                .ok_or_else(|| format!("`{name}` has no element `.{selector}`"))
        });
        let lane = lane.transpose()?;
        let lanes = if lane.is_some() { 1 } else { register.lanes };
        if lanes != wanted.lanes || !self.accepts(wanted, register.ty) {
            return Err(format!(
                "expected {wanted}, but `{name}` is {}",
                Wanted { ty: register.ty, lanes, may_be_wider: false }
            ));
        }
        let vars = self.vars_of(register);
        Ok(match lane {
            Some(lane) => vars.skip(lane).take(1).collect(),
            None => vars.collect(),
        })
    }

    /// PTX's rules for operand types. In routines only the size counts.
    fn accepts(&self, wanted: Wanted, register: PtxType) -> bool {
        let ty = wanted.ty;
        if ty == PtxType::PRED || register == PtxType::PRED {
            return ty == register;
        }
        let is_same_size = register.bytes() == ty.bytes();
        let is_wider = wanted.may_be_wider && register.bytes() > ty.bytes() && register.bits <= 64;
        let is_compatible = self.is_routine()
            || ty == register
            || [ty.kind, register.kind].contains(&TypeKind::Bits)
            || (register.is_integer() && ty.kind != TypeKind::Float && !is_half(ty))
            || (register.kind == TypeKind::Encoded && ty.is_integer());
        is_compatible && (is_same_size || is_wider)
    }

    fn special_register(
        &mut self,
        name: &str,
        selector: Option<&str>,
        wanted: Wanted,
    ) -> Result<Values, Fault> {
        if wanted.lanes == 4 && selector.is_none() {
            let axes = ["x", "y", "z", "w"].into_iter();
            return axes
                .map(|axis| {
                    Ok(self.special_register(name, Some(axis), Wanted { lanes: 1, ..wanted })?[0])
                })
                .collect();
        }
        let name =
            selector.map_or_else(|| name.to_owned(), |selector| format!("{name}.{selector}"));
        let row = self
            .context
            .config
            .tables()
            .table()
            .register(&name)
            .filter(|_| self.is_routine() || !name.starts_with("%_"));
        let row = row.ok_or_else(|| format!("the register `{name}` is not declared"))?;
        let instance = self.context.instance(row, Groups::default())?;
        let values = self.route(&instance, &[], || name.clone())?;
        // Old code reads the 32-bit ones as 16 bits.
        match (instance.values(true).next(), &values[..]) {
            (Some(field), &[value])
                if wanted.lanes == 1
                    && self.accepts(Wanted { may_be_wider: true, ..wanted }, field.ty) =>
            {
                Ok(Values::from_slice(&[self.function.resize(
                    value,
                    Type::holding(wanted.ty),
                    false,
                )]))
            }
            _ => Err(format!("expected {wanted}, which `{name}` is not").into()),
        }
    }
}

/// What an operand must be.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub ty: PtxType,
    pub lanes: u32,
    pub may_be_wider: bool,
}

impl std::fmt::Display for Wanted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.lanes {
            1 => write!(formatter, "a {}", self.ty),
            lanes => write!(formatter, "a vector of {lanes} {}", self.ty),
        }
    }
}

fn is_half(ty: PtxType) -> bool {
    matches!(ty.name, "f16" | "f16x2" | "bf16" | "bf16x2")
}

/// Halves have no constants, and a float stands only for a bit type of its own size.
fn may_stand_for(number: Number, ty: PtxType) -> bool {
    match number {
        _ if is_half(ty) => false,
        Number::Single(_) if ty.kind == TypeKind::Bits => ty.bits == 32,
        Number::Double(_) if ty.kind == TypeKind::Bits => ty.bits == 64,
        _ => true,
    }
}

fn take_one(count: &mut usize) -> bool {
    count.checked_sub(1).map(|rest| *count = rest).is_some()
}

/// The opcode with its modifiers.
pub fn spelling(instruction: &Instruction) -> String {
    instruction
        .modifiers
        .iter()
        .fold(instruction.opcode.text.to_owned(), |text, modifier| text + "." + modifier)
}
