//! The addresses of variables, and address operands.
//!
//! Every address is 64 bits wide. Shared, local, parameter and constant addresses are offsets in
//! their space. Global ones are the device's own, and are generic as they stand.

use ptxe_intrinsics::{PtxType, TypeKind};
use ptxe_syntax::{Operand, OperandKind};

use super::body::{Origin, Outcome, Translator};
use super::scope::Binding;
use crate::Argument;
use crate::diagnostic::Fault;
use crate::ir::{Function, FunctionId, Input, Space, Spv, Type, Value};
use crate::module::{Shape, Symbol, literal_bits};
use crate::shared::in_own_block;

/// The address of something, in its own space; in none, if it came from a register.
struct Place {
    address: Value,
    space: Option<Space>,
    /// A function's parameter lies in local memory, but is read with `ld.param` too.
    is_param: bool,
    /// A `.const` variable lies in global memory, and this is its address there.
    is_constant: bool,
    shape: Option<Shape>,
}

impl Place {
    fn anywhere(address: Value) -> Self {
        Self { address, space: None, is_param: false, is_constant: false, shape: None }
    }

    fn variable(address: Value, space: Space, is_param: bool, shape: Shape) -> Self {
        Self { space: Some(space), is_param, shape: Some(shape), ..Self::anywhere(address) }
    }
}

/// The constant address of what lies at a global one.
pub fn to_constant(function: &mut Function, address: Value) -> Value {
    let origin = function.input(Input::ConstantOrigin);
    function.binary(Spv::IAdd, address, origin)
}

pub fn from_constant(function: &mut Function, address: Value) -> Value {
    let origin = function.input(Input::ConstantOrigin);
    function.binary(Spv::ISub, address, origin)
}

/// The space that a modifier names; generic for anything else.
pub fn space_named(name: &str) -> Space {
    match name.split(':').next() {
        Some("global" | "const") => Space::Global,
        Some("shared") => Space::Shared,
        Some("local") => Space::Local,
        Some("param") => Space::Param,
        _ => Space::Generic,
    }
}

/// The generic address at which a space starts, if it is not zero.
pub fn window(function: &mut Function, space: Space) -> Option<Value> {
    let input = match space {
        Space::Shared => Input::SharedWindow,
        Space::Local | Space::Slot(_) => Input::LocalWindow,
        Space::Param => Input::Hidden(Argument::ParameterBuffer),
        Space::Global | Space::Generic => return None,
    };
    Some(function.input(input))
}

impl<'a> Translator<'_, 'a, '_> {
    /// An operand in brackets, as an address in the named space.
    pub fn address(&mut self, operand: &Operand, space_name: &str) -> Outcome<Value> {
        let inner = match &operand.kind {
            OperandKind::Address(items) if items.len() == 1 => &items[0],
            OperandKind::Element { .. } => operand,
            _ => return Err(self.error(operand.span, "expected an address in `[ ]`")),
        };
        let (space, place) = (space_named(space_name), self.place(inner)?);
        match place.space {
            Some(own) if space == Space::Generic => Ok(match window(&mut self.function, own) {
                Some(window) => self.function.binary(Spv::IAdd, window, place.address),
                None => place.address,
            }),
            Some(own) if own != space && !(place.is_param && space == Space::Param) => Err(self
                .error(inner.span, format!("this variable is not in the space `.{space_name}`"))),
            Some(_) if space_name == "const" => Ok(to_constant(&mut self.function, place.address)),
            _ => Ok(place.address),
        }
    }

    /// A variable or function that stands for its address, as in `mov` and `cvta`.
    pub fn address_value(&mut self, operand: &Operand, ty: PtxType) -> Outcome<Value> {
        let place = self.place(operand)?;
        if place.shape.as_ref().is_some_and(|shape| shape.ty.kind == TypeKind::Opaque)
            && ty.bits == 64
        {
            return Ok(self.function.load(
                place.space.unwrap_or(Space::Global),
                Type::I64,
                place.address,
            ));
        }
        let is_offset = place.space != Some(Space::Global) || place.is_constant;
        let is_wide_enough = ty.bits == 64 || (ty.bits == 32 && is_offset);
        if !is_wide_enough || ty.kind == TypeKind::Float {
            return Err(self.error(operand.span, format!("this address does not fit a {ty}")));
        }
        let address = match place.is_constant {
            true => to_constant(&mut self.function, place.address),
            false => place.address,
        };
        Ok(self.function.resize(address, Type::holding(ty), false))
    }

    /// What a register of 32 or 64 bits holds, or the address of what is named.
    pub(super) fn pointer_in(&mut self, operand: &Operand) -> Outcome<Value> {
        Ok(self.place(operand)?.address)
    }

    fn place(&mut self, operand: &Operand) -> Outcome<Place> {
        let (name, offset) = match operand.kind {
            OperandKind::Name { name, selector: None } | OperandKind::Element { name, .. } => {
                (name, 0)
            }
            OperandKind::Offset { name, offset } => (name, offset as u64),
            OperandKind::Number(number) => {
                let bits = literal_bits(number, PtxType::U64)
                    .map_err(|cause| self.error(operand.span, cause))?;
                return Ok(Place::anywhere(self.function.constant(Type::I64, bits)));
            }
            OperandKind::Name { .. } => {
                return Ok(Place::anywhere(self.scalar(operand, PtxType::U64)?));
            }
            _ => {
                return Err(self.error(operand.span, "expected a register, a variable or a number"));
            }
        };
        let mut place = self.named_place(name).map_err(|fault| self.error(operand.span, fault))?;
        // The sum wraps at the width of the register.
        let sum = self.function.binary_constant(Spv::IAdd, place.address, offset);
        place.address = self.function.resize(sum, Type::I64, false);
        if let OperandKind::Element { index, .. } = &operand.kind {
            let Some(shape) = &place.shape else {
                return Err(self.error(operand.span, format!("`{name}` is not an array")));
            };
            let stride = shape.ty.bytes().into();
            if matches!(index.kind, OperandKind::Element { .. }) {
                return Err(self.error(index.span, "an index is a register or a number"));
            }
            let index = self.place(index)?.address;
            let distance = self.function.binary_constant(Spv::IMul, index, stride);
            place.address = self.function.binary(Spv::IAdd, place.address, distance);
        }
        Ok(place)
    }

    fn named_place(&mut self, name: &str) -> Result<Place, Fault> {
        let variable = Place::variable;
        Ok(match self.scopes.find(name) {
            Some(Binding::Register(register)) => {
                let is_address = matches!(register.ty.bits, 32 | 64)
                    && register.ty.kind != TypeKind::Float
                    && register.lanes == 1;
                let var = self.vars_of(register).next().filter(|_| is_address);
                let var = var.ok_or_else(|| {
                    format!("`{name}` is a {}, which cannot hold an address", register.ty)
                })?;
                Place::anywhere(self.read(var))
            }
            Some(Binding::Slot { slot, is_param, shape }) => {
                variable(self.function.slot_address(slot), Space::Local, is_param, shape)
            }
            Some(Binding::Borrowed(address, shape)) => variable(address, Space::Local, true, shape),
            Some(Binding::KernelParameter { offset, shape }) => variable(
                self.function.constant(Type::I64, offset.into()),
                Space::Param,
                true,
                shape,
            ),
            Some(Binding::Data(index, shape)) => self.data_place(index, shape),
            Some(Binding::Shared(key, shape)) => self.shared_place(name, key, shape)?,
            Some(_) => return Err(format!("`{name}` is a label, which has no address").into()),
            None if self.is_routine() => self.routine_place(name)?,
            None => {
                match self
                    .module_symbol(name)
                    .ok_or_else(|| Fault::undeclared(format!("`{name}`")))?
                {
                    Symbol::Data { index, shape } => self.data_place(*index, shape.clone()),
                    Symbol::Shared(key, shape) => self.shared_place(name, *key, shape.clone())?,
                    Symbol::Function(id) => Place::anywhere(self.function_address(*id)),
                    Symbol::Local => {
                        return Err(Fault::unsupported(format!(
                            "declare the `.local` variable `{name}` inside a function"
                        )));
                    }
                    Symbol::Missing => {
                        return Err(Fault { is_unsupported: true, ..Fault::undefined(name) });
                    }
                }
            }
        })
    }

    pub(super) fn function_address(&mut self, id: FunctionId) -> Value {
        let module = self.router.unit.module;
        let base = match module.has_data() {
            true => self.function.input(Input::Hidden(Argument::ModuleData)),
            false => self.function.constant(Type::I64, 0),
        };
        self.function.binary_constant(Spv::IAdd, base, module.function_address(id))
    }

    fn data_place(&mut self, index: usize, shape: Shape) -> Place {
        let data = self.router.unit.module.data();
        let variable = &data.variables[index];
        let (part, offset) = match variable.is_managed {
            true => (Argument::ManagedData, variable.offset - data.managed_offset),
            false => (Argument::ModuleData, variable.offset),
        };
        let base = self.function.input(Input::Hidden(part));
        let address = self.function.binary_constant(Spv::IAdd, base, offset);
        Place {
            is_constant: variable.is_constant,
            ..Place::variable(address, Space::Global, false, shape)
        }
    }

    fn routine_place(&mut self, name: &str) -> Result<Place, Fault> {
        let variable = self.router.unit.config.tables().routine_variable(name);
        let variable = variable.ok_or_else(|| Fault::undeclared(format!("`{name}`")))?;
        let Some(offset) = variable.offset else {
            return self.shared_place(name, (0, 0), variable.shape.clone());
        };
        let base = self.function.input(Input::Hidden(Argument::RoutineData));
        let address = self.function.binary_constant(Spv::IAdd, base, offset);
        Ok(Place::variable(address, Space::Global, false, variable.shape.clone()))
    }

    fn shared_place(&mut self, name: &str, key: (u32, u64), shape: Shape) -> Result<Place, Fault> {
        self.router.depend_on_kernel();
        let address = if self.is_routine() {
            let offset = self.router.shared.place_in_routine(name, &shape)?;
            let start = self.function.input(Input::RoutineShared);
            self.function.binary_constant(Spv::IAdd, start, offset.into())
        } else {
            let offset = match self.router.shared.place(key, &shape)? {
                Some(offset) => self.function.constant(Type::I64, offset.into()),
                None => self.function.input(Input::DynamicShared),
            };
            match self.router.unit.cluster_blocks() {
                1 => offset,
                _ => in_own_block(&mut self.function, offset),
            }
        };
        Ok(Place::variable(address, Space::Shared, false, shape))
    }

    pub fn module_symbol(&self, name: &str) -> Option<&'a Symbol> {
        match self.origin {
            Origin::User(source) => self.router.unit.module.symbol(source, name),
            Origin::Routine { .. } => None,
        }
    }
}
