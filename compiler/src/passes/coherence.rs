//! Makes volatile and relaxed accesses reach past a GPU's first cache, which is not coherent.
//!
//! IGC caches a volatile load like any other. So an access of one word or two becomes atomic, and
//! any other gets a fence. Assumes that spaces are resolved, and that spin loops have been found.

use ptxe_intrinsics::Feature;

use crate::Config;
use crate::ir::{Access, Function, Op, Ordering, Scope, Space, Spv, Type, Values};

pub fn bypass_caches(config: &Config, function: &mut Function) {
    if config.has(Feature::CoherentCaches) {
        return;
    }
    function.replace_with_results(|function, value| {
        let inst = function[value].clone();
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        let scope = access.scope.filter(|&scope| {
            scope > Scope::Block && matches!(access.space, Space::Global | Space::Generic)
        })?;
        let is_load = inst.ty != Type::Void;
        // A generic address may be a local one, which atomics cannot reach.
        if access.space == Space::Generic || !matches!(access.bytes(), 4 | 8) {
            if is_load {
                function.push(Op::Fence(Ordering::Acquire, scope), Type::Void, &[]);
                return None;
            }
            function.push(inst.op, Type::Void, &inst.args);
            function.push(Op::Fence(Ordering::Release, scope), Type::Void, &[]);
            return Some(Values::new());
        }
        let whole = Access { element: Type::integer(access.bytes()), lanes: 1, ..access };
        if !is_load {
            let bits = function.join(&inst.args[1..], whole.element);
            function.push(Op::Atomic(Spv::AtomicStore, whole), Type::Void, &[inst.args[0], bits]);
            return Some(Values::new());
        }
        let bits = function.push(Op::Atomic(Spv::AtomicLoad, whole), whole.element, &inst.args);
        let element = |lane: u8| {
            let piece = function.extract_bytes(
                bits,
                u32::from(lane) * access.element.bytes(),
                access.element.bytes(),
            );
            function.bitcast(piece, access.element)
        };
        Some((0..access.lanes).map(element).collect())
    });
}
