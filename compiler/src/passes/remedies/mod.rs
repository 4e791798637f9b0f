//! The catalogue's named rewrites: remedies that need more than [a pattern](super::trees).
//!
//! Assumes that spaces are resolved, that waits are scheduled, and that addresses are still integers.

mod loop_exits;
mod negations;
mod packed_bytes;
mod phis;
mod shared_addresses;
mod thread_ids;
mod wrapping_ids;

use crate::Config;
use crate::ir::{Function, Input, Op};

pub fn apply_remedies(config: &Config, function: &mut Function) {
    if config.has_bug("rotate-loses-negation") && negations::may_rotate(function) {
        negations::hide_negations(function);
    }
    if config.has_bug("loop-exit-drops-select") {
        loop_exits::hide_exit_conditions(function);
    }
    if config.has_bug("loop-variables-merged") {
        phis::hide_shared_inputs(function);
    }
    if config.has_bug("halves-meet-in-a-phi") {
        phis::hide_crossed_halves(function);
    }
    if config.has_bug("byte-packing-overwrites-source") {
        packed_bytes::hide_packed_words(function);
    }
    if config.has_bug("cpu-negation-across-barrier") && function.contains(Op::syncs_block) {
        negations::hide_float_negations(function);
    }
    if config.has_bug("cpu-early-exit-ignores-wrap") {
        wrapping_ids::hide_wrapping_ids(function);
    }
    if config.has_bug("cpu-early-exit-drops-lanes") {
        thread_ids::hide_thread_ids(function);
    }
    if config.has_bug("uniform-shared-load-64") {
        // Only IGC surely has subgroups, and it knows the thread's id in a block of one.
        let varying = if config.has("igc") { Input::Lane } else { Input::ThreadId(0) };
        shared_addresses::vary_shared_addresses(function, varying);
    }
}
