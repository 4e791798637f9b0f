//! Reads kernel parameters from the kernel's arguments, or from a buffer where it must.
//!
//! Assumes that accesses to functions' parameters have their slots. Leaves none in the parameter space.

use crate::diagnostic::{Fault, Problem};
use crate::ir::{Function, Input, Op, Space, Spv, Type, Value, Values};
use crate::unit::Unit;
use crate::{Argument, Parameter};

/// Room for ptxe's hidden arguments.
const RESERVED_BYTES: u32 = 96;

/// Whether the parameters fit in the target's limit.
pub fn passes_parameters_directly(unit: Unit) -> bool {
    let padded = unit.kernel.parameters.iter().map(Parameter::argument_size);
    let bytes = padded.fold(0_u32, |end, size| {
        end.next_multiple_of(size.min(8).next_power_of_two().max(4)) + size
    });
    bytes + RESERVED_BYTES <= unit.config.target().max_parameter_bytes
}

impl Parameter {
    /// A parameter travels as one integer, or else as a struct of words.
    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self.size, 1 | 2 | 4 | 8)
    }

    pub(crate) fn argument_size(&self) -> u32 {
        if self.is_scalar() { self.size } else { self.size.next_multiple_of(4) }
    }
}

pub fn lower_parameters(unit: Unit, function: &mut Function) -> Result<(), Problem> {
    let is_parameter = |op: &Op| op.access().is_some_and(|access| access.space == Space::Param);
    if let Some(store) = function.placed().find(|&value| {
        is_parameter(&function[value].op) && !matches!(function[value].op, Op::Load(_))
    }) {
        return Err(
            Fault::from("a kernel's parameters cannot be written").at(function[store].location)
        );
    }
    let is_direct = passes_parameters_directly(unit);
    function.replace_with_results(|function, value| {
        let access = function[value].op.access().filter(|access| access.space == Space::Param)?;
        let address = function[value].args[0];
        let is_inside = |&offset: &u64| offset < unit.kernel.parameter_bytes.into();
        let Some(offset) = function.constant_of(address).filter(|_| is_direct).filter(is_inside)
        else {
            let buffer = function.input(Input::Hidden(Argument::ParameterBuffer));
            function[value].args[0] = function.binary(Spv::IAdd, buffer, address);
            function[value].op.set_space(Space::Global);
            return None;
        };
        let starts =
            (0..u32::from(access.lanes)).map(|lane| offset as u32 + lane * access.element.bytes());
        Some(
            starts
                .map(|start| read(function, &unit.kernel.parameters, start, access.element))
                .collect(),
        )
    });
    Ok(())
}

/// Puts a value together from the arguments that hold its bytes. Padding reads as zero.
fn read(function: &mut Function, parameters: &[Parameter], start: u32, ty: Type) -> Value {
    let (mut position, end) = (start, start + ty.bytes());
    let mut pieces = Values::new();
    while position < end {
        let index =
            parameters.partition_point(|parameter| parameter.offset + parameter.size <= position);
        let piece = match parameters.get(index).filter(|parameter| parameter.offset <= position) {
            Some(parameter) => {
                let unit = if parameter.is_scalar() { parameter.size } else { 4 };
                let inner = position - parameter.offset;
                let word = function.input(Input::Parameter {
                    index: index as u16,
                    word: (inner / unit) as u16,
                    bytes: unit as u8,
                });
                let available =
                    (unit - inner % unit).min(parameter.size - inner).min(end - position);
                function.extract_bytes(word, inner % unit, 1 << available.ilog2())
            }
            None => function.constant(Type::I8, 0),
        };
        position += function.ty(piece).bytes();
        pieces.push(piece);
    }
    function.join(&pieces, ty)
}
