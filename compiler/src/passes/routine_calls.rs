//! Keeps a kernel's size from growing with each use of `printf`, `assert`, `trap` or `malloc`.
//!
//! The uses of an outlined routine that ends its thread all jump to one copy of it. One that returns
//! is copied to a few uses, and called from many: a jump back would tangle the kernel's flow.
//! Assumes SSA, and leaves it.

use std::collections::BTreeMap;

use ptxe_intrinsics::Feature;
use ptxe_workarounds::Bug;

use super::simplify;
use super::slots::used_slots;
use crate::Config;
use crate::diagnostic::Fault;
use crate::facts::KernelFacts;
use crate::ir::{Block, Edge, Flow, Function, Op, Value, Values};
use crate::translate::Router;

/// A copy lets its generic addresses be followed, and costs the device's compiler a tenth of a second.
const MAX_COPIES: usize = 2;

/// With wide registers, IGC keeps up to this much local memory in scratch space, which 32 lanes
/// then fill. It refuses a kernel whose spills do not fit beside that.
const MAX_SCRATCH_BYTES: u32 = 8192;
/// What a call may make each lane spill there.
const SPILL_BYTES: u32 = 1024;

/// Whether a kernel's calls may reach the device's compiler.
pub fn may_call(config: &Config, function: &Function, facts: &KernelFacts) -> bool {
    let (observes_warp, is_wide) =
        (facts.observes_warp.is_some(), config.has(Feature::WideRegisters));
    // With wide registers a snippet asks for subgroups of 32 too, and later passes may add one.
    if config.has_bug(Bug::CallLowersSimdSize) {
        return !observes_warp && !is_wide;
    }
    let needs_32 = observes_warp || function.contains(|op| matches!(op, Op::Visa(_)));
    !(is_wide && needs_32 && fills_scratch(function))
}

fn fills_scratch(function: &Function) -> bool {
    let slots = function.slots.iter().zip(used_slots(function)).filter(|(_, is_used)| *is_used);
    let mut sizes = slots.map(|(slot, _)| slot.size);
    sizes.clone().fold(SPILL_BYTES, u32::saturating_add) > MAX_SCRATCH_BYTES
        && sizes.all(|size| size <= MAX_SCRATCH_BYTES)
}

pub fn place_routines(
    router: &mut Router,
    function: &mut Function,
    may_call: bool,
) -> Result<(), Fault> {
    // A copy may hold calls of other routines.
    while function.contains(|op| op.called_routine().is_some()) {
        join_last_calls(function);
        let mut copied = call_counts(function);
        copied.retain(|_, count| *count <= MAX_COPIES || !may_call);
        if copied.is_empty() {
            break;
        }
        let mut failure = None;
        function.replace_with_results(|function, value| {
            let (name, _) = copied.get_key_value(function[value].op.called_routine()?)?;
            let expanded = router.expand_outlined(function, name, &function[value].args.clone());
            expanded.map_err(|fault| failure = Some(fault)).ok()
        });
        failure.map_or(Ok(()), Err)?;
        simplify(function);
    }
    Ok(())
}

/// By the routine's name.
pub fn call_counts(function: &Function) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for name in function.placed().filter_map(|value| function[value].op.called_routine()) {
        *counts.entry(name.to_owned()).or_default() += 1;
    }
    counts
}

/// Makes one call of those of a routine behind which the thread ends.
fn join_last_calls(function: &mut Function) {
    let mut last_calls: BTreeMap<String, Vec<(Block, Value)>> = BTreeMap::new();
    for block in function.block_ids().filter(|&block| function[block].end.flow == Flow::Exit) {
        if let Some(&call) = function[block].insts.last()
            && let Some(name) = function[call].op.called_routine()
        {
            last_calls.entry(name.to_owned()).or_default().push((block, call));
        }
    }
    for calls in last_calls.into_values().filter(|calls| calls.len() > 1) {
        let (target, first) = (function.new_block(), calls[0].1);
        for (block, call) in calls {
            function[block].insts.pop();
            function.cursor = block;
            function.jump(Edge { target, args: function[call].args.clone() });
        }
        let args = function[first].args.clone().into_iter();
        function[first].args =
            args.map(|arg| function.new_param(target, function.ty(arg))).collect();
        function.cursor = target;
        function.place(first);
    }
}

/// The function behind the calls of a routine.
pub fn outline(router: &mut Router, caller: &Function, name: &str) -> Result<Function, Fault> {
    let mut function = Function::default();
    let call = caller.find(|op| op.called_routine() == Some(name)).ok_or("nothing calls it")?;
    function.location = caller[call].location;
    let types = caller[call].args.iter().map(|&arg| caller.ty(arg));
    let params: Values = types.map(|ty| function.new_param(Function::ENTRY, ty)).collect();
    let results = router.expand_outlined(&mut function, name, &params)?;
    function.results = results.iter().map(|&result| function.ty(result)).collect();
    function.end_with(Flow::Return, &results);
    simplify(&mut function);
    Ok(function)
}

/// Makes a parameter of all that a finished routine reads of its launch, since not every device
/// can tell a called function.
pub fn pass_inputs(caller: &mut Function, name: &str, routine: &mut Function) {
    let mut inputs = Values::new();
    for leaf in routine.uses().collect::<Vec<_>>() {
        if let Op::Input(input) = routine[leaf].op {
            let param = routine.new_param(Function::ENTRY, input.ty());
            routine.replace(leaf, param);
            inputs.push(caller.input(input));
        }
    }
    routine.apply_replacements();
    for value in caller.placed().collect::<Vec<_>>() {
        if caller[value].op.called_routine() == Some(name) {
            caller[value].args.extend_from_slice(&inputs);
        }
    }
}
