//! The entry and exit of functions.
//!
//! Registers, and parameters of 1, 2, 4 or 8 bytes, are passed as integers. Any other parameter is
//! passed as the local address of the caller's variable, which the callee copies.

use ptxe_syntax::Statement;

use super::body::{Origin, Outcome, Translator};
use super::scope::Binding;
use crate::diagnostic::Fault;
use crate::ir::{Flow, Input, Op, Space, Type, Value, Values};
use crate::module::{Formal, Signature};

/// What a function keeps from its entry for its exit.
#[derive(Default)]
pub struct Frame {
    /// Where each result that is passed in memory goes.
    result_addresses: Vec<Value>,
    /// The stack's depth at entry, if the function allocates on it.
    stack_depth: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// This many values of this type.
    Values(Type, u32),
    Memory(u64),
}

impl Passing {
    pub fn of(formal: &Formal) -> Self {
        let shape = &formal.shape;
        match shape.size {
            size if formal.is_register => {
                let ty = Type::holding(shape.ty).as_bits();
                Self::Values(ty, size as u32 / ty.bytes())
            }
            size @ (1 | 2 | 4 | 8) => Self::Values(Type::integer(size as u32), 1),
            size => Self::Memory(size),
        }
    }
}

pub fn passes_alike(left: &Signature, right: &Signature) -> bool {
    let is_alike = |left: &[Formal], right: &[Formal]| {
        left.iter().map(Passing::of).eq(right.iter().map(Passing::of))
    };
    is_alike(&left.results, &right.results) && is_alike(&left.parameters, &right.parameters)
}

impl<'t> Translator<'_, '_, 't> {
    pub fn enter_kernel(&mut self, signature: &'t Signature) -> Outcome<Frame> {
        for (formal, placed) in signature.parameters.iter().zip(&self.router.unit.kernel.parameters)
        {
            let (offset, shape) = (placed.offset, formal.shape.clone());
            self.declare_formal(formal, Binding::KernelParameter { offset, shape })?;
        }
        Ok(Frame::default())
    }

    pub fn enter_function(
        &mut self,
        signature: &'t Signature,
        statements: &[Statement],
    ) -> Outcome<Frame> {
        let entry = self.function.cursor;
        for formal in &signature.parameters {
            if Passing::of(formal) == Passing::Memory(0) {
                let address = self.function.new_param(entry, Type::I64);
                self.declare_formal(formal, Binding::Borrowed(address, formal.shape.clone()))?;
                continue;
            }
            match (self.formal_storage(formal)?, Passing::of(formal)) {
                (Binding::Register(register), Passing::Values(ty, _)) => {
                    self.vars_of(register).for_each(|var| {
                        let constant = match self.origin {
                            Origin::Routine { constants, .. } => {
                                constants.get(self.function[entry].params.len()).copied().flatten()
                            }
                            Origin::User(_) => None,
                        };
                        let param = self.function.new_param(entry, ty);
                        let value = constant.map_or(param, |bits| self.function.constant(ty, bits));
                        self.write(var, value);
                    })
                }
                (Binding::Slot { slot, .. }, Passing::Values(ty, _)) => {
                    let (address, value) =
                        (self.function.slot_address(slot), self.function.new_param(entry, ty));
                    self.function.store(Space::Local, address, value);
                }
                (Binding::Slot { slot, .. }, Passing::Memory(size)) => {
                    let args = [
                        self.function.slot_address(slot),
                        self.function.new_param(entry, Type::I64),
                    ];
                    self.function.push(Op::Copy(size as u32), Type::Void, &args);
                }
                _ => {}
            }
        }
        let mut frame = Frame::default();
        for formal in &signature.results {
            self.formal_storage(formal)?;
            match Passing::of(formal) {
                Passing::Values(ty, count) => self.function.results.extend((0..count).map(|_| ty)),
                Passing::Memory(_) => {
                    frame.result_addresses.push(self.function.new_param(entry, Type::I64))
                }
            }
        }
        let allocates = |statement: &Statement| matches!(statement, Statement::Instruction(found) if found.opcode.text == "alloca");
        if statements.iter().any(allocates) {
            let cell = self.function.input(Input::StackDepth);
            frame.stack_depth = Some(self.function.load(Space::Local, Type::I32, cell));
        }
        Ok(frame)
    }

    pub fn leave_function(&mut self, signature: &Signature, frame: Frame) -> Outcome {
        let mut addresses = frame.result_addresses.into_iter();
        let mut results = Values::new();
        for formal in &signature.results {
            match (self.scopes.find(&formal.name), Passing::of(formal)) {
                (Some(Binding::Register(register)), Passing::Values(ty, count)) => {
                    for var in self.vars_of(register).take(count as usize) {
                        let value = self.read(var);
                        results.push(self.function.resize(value, ty, false));
                    }
                }
                (Some(Binding::Slot { slot, .. }), Passing::Values(ty, 1)) => {
                    let address = self.function.slot_address(slot);
                    results.push(self.function.load(Space::Local, ty, address));
                }
                (Some(Binding::Slot { slot, .. }), Passing::Memory(size)) => {
                    let args: Values = addresses
                        .next()
                        .into_iter()
                        .chain([self.function.slot_address(slot)])
                        .collect();
                    self.function.push(Op::Copy(size as u32), Type::Void, &args);
                }
                _ => {
                    return Err(
                        Fault::from("each result needs a name of its own").at(formal.location)
                    );
                }
            }
        }
        if let Some(depth) = frame.stack_depth {
            let cell = self.function.input(Input::StackDepth);
            self.function.store(Space::Local, cell, depth);
        }
        self.function.end_with(Flow::Return, &results);
        Ok(())
    }

    fn formal_storage(&mut self, formal: &'t Formal) -> Outcome<Binding<'t>> {
        let binding = if formal.is_register {
            Binding::Register(self.new_register(&formal.shape))
        } else {
            self.new_slot(formal.shape.clone(), true).map_err(|fault| fault.at(formal.location))?
        };
        self.declare_formal(formal, binding.clone())?;
        Ok(binding)
    }

    fn declare_formal(&mut self, formal: &'t Formal, binding: Binding<'t>) -> Outcome {
        self.scopes
            .declare(&formal.name, binding)
            .map_err(|cause| Fault::from(cause).at(formal.location))
    }
}
