//! Calls: of a user's function, of one that the table defines, of a routine, or through a pointer.

use std::sync::Arc;

use ptxe_intrinsics::PtxType;
use ptxe_syntax::{Instruction, Operand, OperandKind, Word};
use smallvec::SmallVec;

use super::body::{Origin, Outcome, Translator};
use super::externs::row_names;
use super::frames::{Passing, passes_alike};

use super::scope::Binding;
use super::values::{Destination, Wanted};
use crate::diagnostic::Fault;
use crate::ir::{Edge, FunctionId, Op, Space, Spv, Type, Value, Values};
use crate::module::{Formal, Module, Signature, Symbol};

/// A call's operands, fitted to a signature.
#[derive(Default)]
struct CallSite {
    args: Values,
    result_types: Vec<Type>,
    registers: SmallVec<[Destination; 2]>,
    /// For each result, the address of the `.param` variable that takes it.
    variables: Vec<Option<Value>>,
}

impl<'t> Translator<'_, '_, 't> {
    pub(super) fn call(&mut self, instruction: &'t Instruction<'t>) -> Outcome {
        let mut rest = &instruction.operands[..];
        let results = take_list(&mut rest);
        let callee = rest.split_off_first();
        let arguments = take_list(&mut rest);
        let (Some(callee), Some(name), [] | [_]) = (callee, callee.and_then(name_of), rest) else {
            return Err(
                self.error(instruction.span, "expected `call (results), function, (arguments)`")
            );
        };
        let at = self.locate(callee.span);
        if let Origin::Routine { groups, .. } = self.origin {
            let routine = self.router.routine_named(name, groups).map_err(|fault| fault.at(at))?;
            let site = self.call_site(&routine.signature, results, arguments, callee)?;
            return self.finish_call(instruction, &site, |this| {
                this.router.inline_routine(&mut this.function, &routine, &site.args)
            });
        }
        let module = self.router.unit.module;
        if let [targets] = rest {
            let (signature, candidates) = self.indirect_targets(targets)?;
            let pointer = self.pointer_in(callee)?;
            let site = self.call_site(&signature, results, arguments, callee)?;
            return self.finish_call(instruction, &site, |this| {
                this.indirect_call(pointer, &candidates, &site)
            });
        }
        match self.module_symbol(name) {
            Some(&Symbol::Function(id)) if !module.function(id).is_kernel => {
                let site =
                    self.call_site(&module.function(id).signature, results, arguments, callee)?;
                self.finish_call(instruction, &site, |this| this.direct_call(id, &site))
            }
            Some(_) => Err(self.error(callee.span, format!("`{name}` is not a `.func`"))),
            None => {
                Err(self.error(callee.span, Fault::undeclared(format!("the function `{name}`"))))
            }
        }
    }

    fn finish_call(
        &mut self,
        instruction: &Instruction,
        site: &CallSite,
        call: impl FnOnce(&mut Self) -> Result<Values, Fault>,
    ) -> Outcome {
        self.guarded(instruction.guard, &site.registers, |this| {
            let results = call(this).map_err(|fault| this.error(instruction.span, fault))?;
            for (&result, address) in results.iter().zip(&site.variables) {
                address.inspect(|&address| this.function.store(Space::Local, address, result));
            }
            Ok(results)
        })
    }

    fn direct_call(&mut self, id: FunctionId, site: &CallSite) -> Result<Values, Fault> {
        let header = self.router.unit.module.function(id);
        if header.body.is_some() {
            return Ok(self.function.push_with_results(
                Op::Call(id),
                &site.result_types,
                &site.args,
            ));
        }
        self.call_row(&header.name, &header.signature, &site.args)
    }

    /// The signature of an indirect call, and the functions that it may reach.
    fn indirect_targets(
        &mut self,
        operand: &Operand,
    ) -> Outcome<(Arc<Signature>, Vec<FunctionId>)> {
        let module = self.router.unit.module;
        let name = name_of(operand).unwrap_or_default();
        let (signature, mut candidates) = match (self.scopes.find(name), self.module_symbol(name)) {
            (Some(Binding::Prototype(signature)), _) => {
                (Some(signature), module.address_taken().collect())
            }
            (Some(Binding::CallTargets(names)), _) => {
                let function_of = |&Word { text: name, .. }| match self.module_symbol(name) {
                    Some(&Symbol::Function(id)) if !module.function(id).is_kernel => Ok(id),
                    _ => Err(self
                        .error(operand.span, format!("the call target `{name}` is not a `.func`"))),
                };
                (None, names.iter().map(function_of).collect::<Outcome<_>>()?)
            }
            (None, Some(&Symbol::Data { index, .. })) => (None, module.functions_in_table(index)),
            _ => (None, Vec::new()),
        };
        let signature = signature
            .or_else(|| candidates.first().map(|&id| module.function(id).signature.clone()));
        let signature = signature.ok_or_else(|| {
            self.error(
                operand.span,
                "expected a `.callprototype`, a `.calltargets` list or a table of functions",
            )
        })?;
        candidates.retain(|&id| passes_alike(&module.function(id).signature, &signature));
        Ok((signature, candidates))
    }

    fn indirect_call(
        &mut self,
        pointer: Value,
        candidates: &[FunctionId],
        site: &CallSite,
    ) -> Result<Values, Fault> {
        let after = self.function.new_block();
        let results =
            site.result_types.iter().map(|&ty| self.function.new_param(after, ty)).collect();
        let offset = self.function_offset(pointer);
        for &id in candidates {
            let (call, next) = (self.function.new_block(), self.function.new_block());
            let is_target =
                self.function.compare_constant(Spv::IEqual, offset, Module::function_offset(id));
            self.function.branch(is_target, call, next);
            self.function.cursor = call;
            // A virtual table may name a function that no file defines, such as the one for pure methods.
            let header = self.router.unit.module.function(id);
            if header.body.is_none()
                && row_names(&header.name).all(|name| {
                    self.router.unit.config.tables().table().functions(&name).next().is_none()
                })
            {
                self.bad_target()?;
            } else {
                let args = self.direct_call(id, site)?;
                self.function.jump(Edge { target: after, args });
            }
            self.function.cursor = next;
        }
        self.bad_target()?;
        self.function.cursor = after;
        Ok(results)
    }

    /// How far a pointer lies behind the module's first function, or 1 if that is not near. PTX
    /// may cut a function's address to 32 bits.
    fn function_offset(&mut self, pointer: Value) -> Value {
        let first = self.function_address(FunctionId(0));
        let function = &mut self.function;
        let distance = function.binary(Spv::ISub, pointer, first);
        let [is_near, is_cut] = [distance, pointer]
            .map(|value| function.compare_constant(Spv::ULessThan, value, 1 << 32));
        let is_valid = function.binary(Spv::LogicalOr, is_near, is_cut);
        let (offset, none) =
            (function.resize(distance, Type::I32, false), function.constant(Type::I32, 1));
        function.select(is_valid, offset, none)
    }

    fn call_site(
        &mut self,
        signature: &Signature,
        results: &[Operand],
        arguments: &[Operand],
        callee: &Operand,
    ) -> Outcome<CallSite> {
        let omits_unsized = signature.parameters.len() == arguments.len() + 1
            && signature
                .parameters
                .last()
                .is_some_and(|last| Passing::of(last) == Passing::Memory(0));
        for (what, given, wanted) in [
            ("arguments", arguments.len() + usize::from(omits_unsized), signature.parameters.len()),
            ("results", results.len(), signature.results.len()),
        ] {
            if given != wanted {
                return Err(self.error(
                    callee.span,
                    format!("this function has {wanted} {what}, not {given}"),
                ));
            }
        }
        let mut site = CallSite::default();
        for (formal, operand) in signature.parameters.iter().zip(arguments) {
            match (self.passed_variable(formal, operand)?, Passing::of(formal)) {
                (Some(address), Passing::Values(ty, _)) => {
                    site.args.push(self.function.load(Space::Local, ty, address))
                }
                (Some(address), Passing::Memory(_)) => site.args.push(address),
                (None, _) => {
                    let values = self.values(operand, wanted_for(formal))?;
                    site.args.extend(values.iter().map(|&value| self.function.as_bits(value)));
                }
            }
        }
        site.args.extend(omits_unsized.then(|| self.function.constant(Type::I64, 0)));
        for (formal, operand) in signature.results.iter().zip(results) {
            match (self.passed_variable(formal, operand)?, Passing::of(formal)) {
                (Some(address), Passing::Memory(_)) => site.args.push(address),
                (Some(address), Passing::Values(ty, _)) => {
                    site.result_types.push(ty);
                    site.registers.push(None);
                    site.variables.push(Some(address));
                }
                (None, _) => {
                    let wanted = wanted_for(formal);
                    for destination in self.destinations(operand, wanted)? {
                        site.result_types.push(Type::holding(wanted.ty).as_bits());
                        site.registers.push(destination);
                        site.variables.push(None);
                    }
                }
            }
        }
        Ok(site)
    }

    /// The address of the `.param` variable that stands for a formal; none for a register or number.
    fn passed_variable(&mut self, formal: &Formal, operand: &Operand) -> Outcome<Option<Value>> {
        let size = formal.shape.size;
        match (name_of(operand).and_then(|name| self.scopes.find(name)), Passing::of(formal)) {
            (
                Some(Binding::Slot { slot, is_param: true, shape }),
                Passing::Values(_, 1) | Passing::Memory(_),
            ) if (size == 0 || shape.size == size) && formal.shape.ty != PtxType::PRED => {
                Ok(Some(self.function.slot_address(slot)))
            }
            (Some(Binding::Register(_)) | None, Passing::Values(..)) => Ok(None),
            _ => {
                Err(self
                    .error(operand.span, format!("expected a `.param` variable of {size} bytes")))
            }
        }
    }
}

/// What a register must be to stand for a formal that is passed as values.
fn wanted_for(formal: &Formal) -> Wanted {
    let shape = &formal.shape;
    let (ty, lanes) = match shape.extents[..] {
        [] => (shape.ty, 1),
        [lanes] if formal.is_register => (shape.ty, lanes as u32),
        _ => (PtxType::named(&format!("b{}", shape.size * 8)).unwrap_or(shape.ty), 1),
    };
    Wanted { ty, lanes, may_be_wider: false }
}

pub fn name_of<'t>(operand: &Operand<'t>) -> Option<&'t str> {
    match operand.kind {
        OperandKind::Name { name, selector: None } => Some(name),
        _ => None,
    }
}

fn take_list<'o, 't>(operands: &mut &'o [Operand<'t>]) -> &'o [Operand<'t>] {
    let [Operand { kind: OperandKind::List(items), .. }, rest @ ..] = *operands else { return &[] };
    *operands = rest;
    items
}
