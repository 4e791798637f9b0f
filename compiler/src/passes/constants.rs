//! Turns addresses in the constant space into the device's.
//!
//! A constant address is an offset in the module's data, so it survives a cut to 32 bits. The
//! translator writes it as the device's address plus [`Input::ConstantOrigin`], and takes that off
//! for each use. Wherever the address can be followed the two cancel, and it costs nothing.
//!
//! A buffer that the host passes for `ld.const` keeps the device's address, which is never small.
//!
//! Assumes simplified SSA with lowered parameters. Leaves no use of the origin.

use super::rebase::{Origin, Rules, rebase};
use super::simplify;
use crate::Argument;
use crate::ir::{Function, Input, Op, Rewrite, Spv, Type, Value};
use crate::translate::Context;

/// No device has memory below this, and CUDA's constants end far below it.
const LEAST_DEVICE_ADDRESS: u64 = 1 << 20;

/// Marks each subtraction of the origin that is left, so that [`rebase`] does not follow it.
const UNRESOLVED: Spv = Spv::Nop;

pub fn resolve_constant_addresses(context: &Context, function: &mut Function) {
    let Some(origin) = function.find_input(Input::ConstantOrigin) else { return };
    let is_used = |function: &Function| function.uses().any(|value| value == origin);
    if !is_used(function) {
        return;
    }
    let is_root = |op: &Op| *op == Op::Input(Input::ConstantOrigin);
    let rules = Rules { is_root: &is_root, are_short: false, may_return: false };
    rebase(function, rules, |_, _, _| Rewrite::Keep);
    simplify(function);
    if !is_used(function) {
        return;
    }
    for value in function.placed().collect::<Vec<_>>() {
        if matches!(function.operands_of(value, Spv::ISub), Some(&[_, last]) if last == origin) {
            function[value].op = Op::Spirv(UNRESOLVED);
        }
    }
    follow_buffers(context, function, origin);
    let base = function.input(Input::Hidden(Argument::ModuleData));
    function.rewrite(|function, value| {
        if let Some(address) = converted_address(function, value, origin) {
            return Rewrite::With(device_address(context, function, address));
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
}

/// The constant address that `value` turns into the device's, if it does that.
fn converted_address(function: &Function, value: Value, origin: Value) -> Option<Value> {
    let &[address, last] = function.operands_of(value, UNRESOLVED)? else { return None };
    (last == origin).then_some(address)
}

/// An address that comes from a `.ptr .const` parameter lies in its buffer, even if it was cut.
fn follow_buffers(context: &Context, function: &mut Function, origin: Value) {
    let formals = context.kernel_formals();
    if !formals.iter().any(|formal| formal.points_to_constants) {
        return;
    }
    let is_root = |op: &Op| {
        matches!(*op, Op::Input(Input::Parameter { index, bytes: 8, .. })
            if formals[usize::from(index)].points_to_constants)
    };
    let rules = Rules { is_root: &is_root, are_short: true, may_return: false };
    rebase(function, rules, |function, value, rebased| {
        let address = converted_address(function, value, origin);
        match address.map(|address| (rebased.origin(address), rebased.offset(address))) {
            Some((Origin::Root(buffer), offset)) => {
                Rewrite::With(function.binary(Spv::IAdd, buffer, offset))
            }
            _ => Rewrite::Keep,
        }
    });
}

fn device_address(context: &Context, function: &mut Function, address: Value) -> Value {
    let constant_bytes = context.module.constant_bytes();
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
