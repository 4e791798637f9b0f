//! Keeps the CPU runtime from running only some threads of a block.

use crate::ir::{Function, Input, Op, Spv};

/// The runtime leaves a kernel with a barrier alone. In others it drops the threads that a
/// comparison or a minimum of their id shows to be idle, though their warp needs them.
pub fn hide_thread_ids(function: &mut Function) {
    let is_used = |function: &Function, input| {
        function.find_input(input).filter(|&leaf| function.uses().any(|value| value == leaf))
    };
    let needs_lanes =
        function.contains(Op::is_collective) || is_used(function, Input::Lane).is_some();
    if !needs_lanes || function.contains(Op::syncs_block) {
        return;
    }
    for input in [0, 1, 2].map(Input::ThreadId) {
        let Some(leaf) = is_used(function, input) else { continue };
        let body = function.open_prologue();
        let id = function.renew_input(input);
        // A mask that is the same for all threads would just move to the other side of an equation.
        let zero = function.hiding_mask();
        let mask = function.binary(Spv::BitwiseAnd, zero, id);
        let hidden = function.hidden_by(id, mask);
        function.jump(body);
        function.replace(leaf, hidden);
        function.apply_replacements();
    }
}
