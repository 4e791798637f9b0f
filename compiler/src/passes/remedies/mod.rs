//! The catalogue's named rewrites: remedies that need more than [a pattern](super::trees).
//!
//! Assumes that spaces are resolved, that waits are scheduled, and that addresses are still integers.

mod flags;
mod loop_exits;
mod negations;
mod packed_bytes;
mod phis;
mod repeats;
mod shared_addresses;
mod thread_ids;
mod truths;
mod vector_loads;
mod wrapping_ids;

use ptxe_intrinsics::Feature;
use ptxe_workarounds::{Bug, Compiler};

use crate::Config;
use crate::ir::{Function, Input, Op};

pub fn apply_remedies(config: &Config, function: &mut Function) {
    if config.has_bug(Bug::RotateLosesNegation) && negations::may_rotate(function) {
        negations::hide_negations(function);
    }
    if config.has_bug(Bug::RepeatTestAssumed) {
        repeats::hide_repeat_tests(function);
    }
    if config.has_bug(Bug::LoopExitDropsSelect) {
        loop_exits::hide_exit_conditions(function);
    }
    if config.has_bug(Bug::NegatedFlagLeavesLoop) {
        flags::hide_negated_flags(function);
    }
    if config.has_bug(Bug::LoopVariablesMerged) {
        phis::hide_starts_of_kept_variables(function);
    }
    if config.has_bug(Bug::HalvesMeetInAPhi) {
        phis::hide_crossed_halves(function);
    }
    if config.has_bug(Bug::BytePackingOverwritesSource) {
        packed_bytes::hide_packed_words(function);
    }
    if config.has_bug(Bug::ShortVectorFromALongOne) {
        vector_loads::hide_short_vector_addresses(function);
    }
    if config.has_bug(Bug::CpuNegationAcrossBarrier) && function.contains(Op::syncs_block) {
        negations::hide_float_negations(function);
    }
    if config.has_bug(Bug::CpuEarlyExitIgnoresWrap) {
        wrapping_ids::hide_wrapping_ids(function);
    }
    if config.has_bug(Bug::CpuSignedIndexWraps) {
        wrapping_ids::hide_signed_indices(function, config.has(Feature::HugeBuffers));
    }
    if config.has_bug(Bug::CpuEarlyExitDropsLanes) {
        thread_ids::hide_thread_ids(function);
    }
    if config.has_bug(Bug::UniformSharedLoad64) {
        // Only IGC surely has subgroups, and it knows the thread's id in a block of one.
        let varying = if config.is_for(Compiler::Igc) { Input::Lane } else { Input::ThreadId(0) };
        shared_addresses::vary_shared_addresses(function, varying);
    }
}
