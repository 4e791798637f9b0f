//! The generic addresses at which shared and local memory start.

use ptxe_intrinsics::Feature;
use ptxe_workarounds::Bug;

use super::local_layout::LocalLayout;
use crate::ir::{Function, Input, Op, Spv, Storage, Type, Value};
use crate::shared::SharedLayout;
use crate::{Argument, Config};

/// The least alignment that the CPU runtime gives shared memory. A GPU's starts at 0.
const CPU_SHARED_ALIGN: u32 = 128;

/// A window is the real generic address of its memory, so the device can tell the spaces apart.
pub fn compute_windows(config: &Config, function: &mut Function, layout: &LocalLayout) {
    for window in [Input::SharedWindow, Input::LocalWindow] {
        let Some(leaf) =
            function.find_input(window).filter(|&leaf| function.uses().any(|used| used == leaf))
        else {
            continue;
        };
        let user = function.placed().find(|&value| function[value].args.contains(&leaf));
        function.location = user.map_or(function.location, |user| function[user].location);
        let body = function.open_prologue();
        let start = match window {
            Input::SharedWindow => function.input(Input::SharedPointer),
            _ if config.has_bug(Bug::CpuPrivateAddressUniform) => {
                let (frame, _) = layout.locate(function, layout.frame);
                let (zero, thread) =
                    (function.opaque_zero(Type::I32), function.input(Input::ThreadId(0)));
                let varying_zero = function.binary(Spv::IMul, zero, thread);
                function.indexed(frame, varying_zero, Type::I8)
            }
            _ => layout.locate(function, layout.frame).0,
        };
        let bits = generic_address(function, start);
        function.jump(body);
        function.replace(leaf, bits);
        function.apply_replacements();
    }
}

/// Settles where the launch's bytes start in shared memory, and the routines' variables behind them.
pub fn place_shared_parts(layout: &SharedLayout, function: &mut Function) {
    let start = function.constant(Type::I64, layout.dynamic_start().into());
    if let Some(leaf) = function.find_input(Input::DynamicShared) {
        function.replace(leaf, start);
    }
    let Some(leaf) = function.find_input(Input::RoutineShared) else { return };
    let (mut end, mut body) = (start, None);
    if layout.is_dynamic() {
        body = Some(function.open_prologue());
        let bytes = function.input(Input::Hidden(Argument::DynamicSharedBytes));
        let bytes = function.resize(bytes, Type::I64, false);
        end = function.binary(Spv::IAdd, bytes, start);
    }
    let slack = u64::from(layout.routine_align() - 1);
    let end = function.binary_constant(Spv::IAdd, end, slack);
    let aligned = function.binary_constant(Spv::BitwiseAnd, end, !slack);
    body.into_iter().for_each(|body| function.jump(body));
    function.replace(leaf, aligned);
    function.apply_replacements();
}

/// Moves shared memory up to its variables' alignment, if a generic address could show that it
/// lacks it. Gives the bytes that this may skip.
pub fn align_shared_window(config: &Config, shared: &SharedLayout, function: &mut Function) -> u32 {
    let align = shared.align;
    let is_needed = align > CPU_SHARED_ALIGN
        && !config.has(Feature::ShortSharedPointers)
        && takes_shared_address(function);
    let Some(leaf) = function.find_input(Input::SharedPointer).filter(|_| is_needed) else {
        return 0;
    };
    let body = function.open_prologue();
    let start = function.renew_input(Input::SharedPointer);
    let address = generic_address(function, start);
    let negated = function.push(Op::Spirv(Spv::SNegate), Type::I64, &[address]);
    let gap = function.binary_constant(Spv::BitwiseAnd, negated, (align - 1).into());
    let moved = function.indexed(start, gap, Type::I8);
    function.jump(body);
    function.replace(leaf, moved);
    function.apply_replacements();
    align
}

/// Whether the finished kernel makes a generic address of shared memory.
pub fn takes_shared_address(function: &Function) -> bool {
    let mut casts =
        function.placed().filter_map(|value| function.operands_of(value, Spv::PtrCastToGeneric));
    casts.any(|cast| function.ty(cast[0]) == Type::Pointer(Storage::Shared))
}

fn generic_address(function: &mut Function, pointer: Value) -> Value {
    let generic = function.push(
        Op::Spirv(Spv::PtrCastToGeneric),
        Type::Pointer(Storage::Generic),
        &[pointer],
    );
    function.bitcast(generic, Type::I64)
}
