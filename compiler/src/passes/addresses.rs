//! Gives each access the space that it will have in SPIR-V, wherever that can be known.

use super::constants::resolve_constant_addresses;
use super::parameters::lower_parameters;
use super::simplify;
use super::spaces::resolve_spaces;
use crate::diagnostic::Problem;
use crate::ir::Function;
use crate::unit::Unit;

pub fn resolve_addresses(unit: Unit, function: &mut Function) -> Result<(), Problem> {
    resolve_spaces(function).map_err(|fault| fault.at(function.location))?;
    lower_parameters(unit, function)?;
    simplify(function);
    resolve_constant_addresses(unit, function)
}
