//! Turns addresses in the constant space into the device's.
//!
//! A constant address is an offset in the module's data, so it survives a cut to 32 bits. The
//! translator writes it as the device's address plus [`Input::ConstantOrigin`], and takes that off
//! for each use. Wherever the address can be followed the two cancel, and it costs nothing.
//!
//! A buffer that the host passes for `ld.const` keeps the device's address, which is never small.
//!
//! Assumes simplified SSA with lowered parameters. Leaves no use of the origin.

use rustc_hash::FxHashSet;

use super::rebase::{Origin, Rules, rebase};
use super::simplify;
use crate::Argument;
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Function, Input, Op, Rewrite, Spv, Type, Value};
use crate::unit::Unit;

/// No device has memory below this, and CUDA's constants end far below it.
const LEAST_DEVICE_ADDRESS: u64 = 1 << 20;

/// Marks each subtraction of the origin that is left, so that [`rebase`] does not follow it.
const UNRESOLVED: Spv = Spv::Nop;

pub fn resolve_constant_addresses(unit: Unit, function: &mut Function) -> Result<(), Problem> {
    let Some(origin) = function.find_input(Input::ConstantOrigin) else { return Ok(()) };
    let is_used = |function: &Function| function.uses().any(|value| value == origin);
    if !is_used(function) {
        return Ok(());
    }
    let is_root = |op: &Op| *op == Op::Input(Input::ConstantOrigin);
    let rules = Rules { is_root: &is_root, are_short: false, may_return: false };
    rebase(function, rules, |_, _, _| Rewrite::Keep);
    simplify(function);
    if !is_used(function) {
        return Ok(());
    }
    for value in function.placed().collect::<Vec<_>>() {
        if matches!(function.operands_of(value, Spv::ISub), Some(&[_, last]) if last == origin) {
            function[value].op = Op::Spirv(UNRESOLVED);
        }
    }
    follow_buffers(unit, function, origin)?;
    let base = function.input(Input::Hidden(Argument::ModuleData));
    function.rewrite(|function, value| {
        if let Some(address) = converted_address(function, value, origin) {
            return Rewrite::With(device_address(unit, function, address));
        }
        match function.operands_of(value, Spv::IAdd) {
            Some(&[address, last]) if last == origin => {
                Rewrite::With(function.binary(Spv::ISub, address, base))
            }
            _ => Rewrite::Keep,
        }
    });
    if is_used(function) {
        let body = function.open_prologue();
        let negated = function.push(Op::Spirv(Spv::SNegate), Type::I64, &[base]);
        function.jump(body);
        function.replace(origin, negated);
        function.apply_replacements();
    }
    simplify(function);
    Ok(())
}

/// The constant address that `value` turns into the device's, if it does that.
fn converted_address(function: &Function, value: Value, origin: Value) -> Option<Value> {
    let &[address, last] = function.operands_of(value, UNRESOLVED)? else { return None };
    (last == origin).then_some(address)
}

/// An address that comes from a `.ptr .const` parameter lies in its buffer, even if it was cut.
fn follow_buffers(unit: Unit, function: &mut Function, origin: Value) -> Result<(), Problem> {
    let formals = unit.formals();
    if !formals.iter().any(|formal| formal.points_to_constants) {
        return Ok(());
    }
    let is_root = |op: &Op| {
        matches!(*op, Op::Input(Input::Parameter { index, bytes: 8, .. })
            if formals[usize::from(index)].points_to_constants)
    };
    let rules = Rules { is_root: &is_root, are_short: true, may_return: false };
    // Found once some address turns out not to be followed.
    let mut cuts: Option<FxHashSet<Value>> = None;
    rebase(function, rules, |function, value, rebased| {
        let Some(address) = converted_address(function, value, origin) else {
            return Rewrite::Keep;
        };
        if let Origin::Root(buffer) = rebased.origin(address) {
            return Rewrite::With(function.binary(Spv::IAdd, buffer, rebased.offset(address)));
        }
        let is_cut = |&value: &Value| {
            function.ty(value) == Type::I32 && matches!(rebased.origin(value), Origin::Root(_))
        };
        cuts.get_or_insert_with(|| {
            (0..function.insts.len() as u32).map(Value).filter(is_cut).collect()
        });
        Rewrite::Keep
    });
    let Some(cuts) = cuts else { return Ok(()) };
    simplify(function);
    function.placed().find(|value| cuts.contains(value)).map_or(Ok(()), |cut| {
        let cause = "the address of a `.ptr .const` buffer is cut to 32 bits here, and cannot be followed to its uses";
        Err(Fault::unsupported(cause).at(function[cut].location))
    })
}

fn device_address(unit: Unit, function: &mut Function, address: Value) -> Value {
    let constant_bytes = unit.module.constant_bytes();
    if constant_bytes == 0 {
        return address;
    }
    let base = function.input(Input::Hidden(Argument::ModuleData));
    let in_module = function.binary(Spv::IAdd, base, address);
    if function.upper_bound(address) <= u32::MAX.into() {
        return in_module;
    }
    // A pointer may stand a little before its array.
    let reach = LEAST_DEVICE_ADDRESS.max(constant_bytes + 1);
    let raised = function.binary_constant(Spv::IAdd, address, reach);
    let is_offset = function.compare_constant(Spv::ULessThan, raised, 2 * reach);
    function.select(is_offset, in_module, address)
}
