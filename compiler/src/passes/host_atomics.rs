//! Takes a lock for each atomic on the host's memory, where the device has no atomics there.
//!
//! Assumes that spaces are resolved, and that waits are scheduled: the routine's loop needs no rounds.

use ptxe_intrinsics::{Feature, Groups};

use super::simplify;
use crate::diagnostic::{Fault, Problem};
use crate::facts::KernelFacts;
use crate::ir::{Edge, Function, Op, Rewrite, Space, Spv, Type, Value};
use crate::translate::Router;

/// No address of the host has these bits. Device memory and the generic windows do. Where some
/// device memory does not, it only takes the lock too.
const DEVICE_ADDRESS_BITS: u64 = 0xff << 56;

pub fn lock_host_atomics(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Problem> {
    let may_reach_host = |op: &Op| matches!(op, Op::Atomic(_, access) if matches!(access.space, Space::Global | Space::Generic));
    if !router.unit.config.has(Feature::LockedHostAtomics) || !function.contains(may_reach_host) {
        return Ok(());
    }
    let mut failure = None;
    function.rewrite_where(
        |function, value| may_reach_host(&function[value].op),
        |function, value| match branch_on_address(router, function, value) {
            Ok(result) => Rewrite::With(result),
            Err(fault) => {
                failure = Some(fault.at(function.location));
                Rewrite::Keep
            }
        },
    );
    failure.map_or(Ok(()), Err)?;
    router.route_deferred(function, facts)?;
    simplify(function);
    Ok(())
}

fn branch_on_address(
    router: &mut Router,
    function: &mut Function,
    atomic: Value,
) -> Result<Value, Fault> {
    let inst = function[atomic].clone();
    let [on_host, on_device, after] = [(); 3].map(|()| function.new_block());
    let result = function.new_param(after, inst.ty);
    let top = function.binary_constant(Spv::BitwiseAnd, inst.args[0], DEVICE_ADDRESS_BITS);
    let zero = function.constant(Type::I64, 0);
    let is_on_host = function.push(Op::Spirv(Spv::IEqual), Type::Bool, &[top, zero]);
    function.branch(is_on_host, on_host, on_device);

    function.cursor = on_host;
    let groups = groups_of(&inst.op, inst.ty)?;
    // Only a compare-and-swap has a second operand.
    let args = [inst.args[0], inst.args[1], inst.args[inst.args.len() - 1]];
    let found = router.call_routine(function, "atomic_under_lock", &groups, &args)?[0];
    let found = function.bitcast(found, inst.ty);
    function.jump(Edge { target: after, args: [found].into_iter().collect() });

    function.cursor = on_device;
    let found = function.push(inst.op, inst.ty, &inst.args);
    function.jump(Edge { target: after, args: [found].into_iter().collect() });
    function.cursor = after;
    Ok(result)
}

fn groups_of(op: &Op, ty: Type) -> Result<Groups, Fault> {
    let (operation, kind) = match op {
        Op::Atomic(Spv::AtomicFAddEXT, _) => ("add", 'f'),
        Op::Atomic(Spv::AtomicIAdd, _) => ("add", 'u'),
        Op::Atomic(Spv::AtomicAnd, _) => ("and", 'u'),
        Op::Atomic(Spv::AtomicOr, _) => ("or", 'u'),
        Op::Atomic(Spv::AtomicXor, _) => ("xor", 'u'),
        Op::Atomic(Spv::AtomicSMin, _) => ("min", 's'),
        Op::Atomic(Spv::AtomicUMin, _) => ("min", 'u'),
        Op::Atomic(Spv::AtomicSMax, _) => ("max", 's'),
        Op::Atomic(Spv::AtomicUMax, _) => ("max", 'u'),
        Op::Atomic(Spv::AtomicExchange, _) => ("exch", 'u'),
        Op::Atomic(Spv::AtomicCompareExchange, _) => ("cas", 'u'),
        _ => return Err(format!("internal error: no lock can stand for {op:?}").into()),
    };
    let mut groups = Groups::default();
    groups.set("OP", operation);
    groups.set("T", &format!("{kind}{}", ty.bits()));
    Ok(groups)
}
