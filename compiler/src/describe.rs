//! Tells a launcher, and a user who asks, what a finished kernel is like.

use std::collections::BTreeSet;

use ptxe_intrinsics::Feature;
use ptxe_workarounds::{Bug, Compiler};

use crate::build_flags::Switches;
use crate::emit::{self, Lowered};
use crate::facts::{Cause, KernelFacts};
use crate::ir::{Effects, Function, Input, Location, Op, Type};
use crate::passes::{Footprint, passes_parameters_directly, takes_shared_address};
use crate::translate::Context;
use crate::{Argument, Explanation, Fact, KernelInfo};

/// How a kernel came to be as it is.
pub struct Findings {
    pub explanation: Explanation,
    /// The rows that routed anything, in routines too.
    pub rows_used: BTreeSet<usize>,
}

pub fn describe(
    context: &mut Context,
    function: Function,
    facts: &KernelFacts,
    footprint: Footprint,
    flushes: bool,
) -> (Lowered, Switches, Findings) {
    let (config, observes_warp) = (context.config, facts.observes_warp.is_some());
    let snippets = function.snippet_names();
    let subgroup_size = match (observes_warp, snippets.is_empty()) {
        (false, true) => None,
        (false, false) if !config.has(Feature::WideRegisters) => Some(16),
        _ => Some(32),
    };
    let emulates_fp64 = !config.has(Feature::Fp64)
        && function.placed().chain(function.uses()).any(|value| function.ty(value) == Type::F64);
    let switches = Switches::of(config, &function, flushes, emulates_fp64);
    let info = KernelInfo {
        signature: context.kernel.clone(),
        entry_point: emit::entry_point_name(&context.kernel.name),
        arguments: arguments(context, &function),
        build_flags: switches.build_flags(config),
        environment: switches.environment.clone(),
        subgroup_size,
        emulates_fp64,
        static_shared_bytes: footprint.shared,
        has_fixed_shared_memory: context.shared.is_fixed(),
        local_bytes: footprint.local,
        is_flattened: context.variant.flattened,
        flatten_partial_rows: observes_warp
            && !context.variant.flattened
            && (!config.is_for(Compiler::CpuRuntime) || config.has_bug(Bug::CpuSubgroupsSplitRows)),
        snippets,
        needs_residency: config.has_bug(Bug::VisaAccessNotResident)
            && function.contains(|op| matches!(op, Op::Visa(_)) && op.does(Effects::MEMORY)),
    };
    let block = context
        .block_shape()
        .map(|shape| if info.is_flattened { [shape.iter().product(), 1, 1] } else { shape });
    let mut explanation = context.explanation.take().unwrap_or_default();
    explanation.sort_by_key(|(location, _)| *location);
    explanation.dedup();
    let explanation = explanation.into_iter().map(|(_, choice)| choice).collect();
    let findings = Findings {
        explanation: Explanation {
            facts: state_facts(context, facts, flushes),
            routes: explanation,
        },
        rows_used: std::mem::take(&mut context.rows_used),
    };
    (Lowered { function, info, block }, switches, findings)
}

fn arguments(context: &Context, function: &Function) -> Vec<Argument> {
    let parameters =
        if passes_parameters_directly(context) { &context.kernel.parameters[..] } else { &[] };
    let parameters = parameters.iter().map(|own| Argument::Parameter {
        offset: own.offset,
        size: own.size,
        padded_size: own.argument_size(),
    });
    let passes_shared_memory = context.shared.is_dynamic()
        || context.config.has_bug(Bug::CpuSharedVariableAlias) && takes_shared_address(function);
    let hidden = function.uses().filter_map(|value| match function[value].op {
        Op::Input(Input::Hidden(argument)) => Some(argument),
        Op::Input(Input::SharedPointer) if passes_shared_memory => Some(Argument::SharedMemory),
        _ => None,
    });
    parameters.chain(hidden.collect::<BTreeSet<_>>()).collect()
}

fn state_facts(context: &Context, facts: &KernelFacts, flushes: bool) -> Vec<Fact> {
    let fact = |name, location: Option<Location>, text: &dyn Fn(u32) -> String| {
        let place = location.map(|location| context.module.place(location));
        let (file, line) = (place.map(|it| it.0.to_owned()), place.map(|it| it.1));
        Fact { name, text: text(line.unwrap_or(0)), file, line }
    };
    let caused = [
        ("in_rounds", "runs in rounds", facts.in_rounds),
        ("observes_warp", "needs subgroups of 32", facts.observes_warp),
        ("mixed_barriers", "counts all threads at its barriers", facts.mixes_barriers),
        ("mixed_subnormals", "flushes subnormals one by one", facts.mixes_subnormals),
    ];
    let caused = caused.into_iter().filter_map(|(name, claim, cause)| {
        let Cause { what, location, detail } = cause?;
        let comma = if detail.is_empty() { "" } else { ", " };
        let text = |line| format!("{claim}, because of {what} at line {line}{comma}{detail}");
        Some(fact(name, Some(location), &text))
    });
    let mut stated: Vec<Fact> = caused.collect();
    if flushes {
        let text = |_| "is built to flush subnormals, because all its arithmetic does".to_owned();
        stated.push(fact("flushes_subnormals", None, &text));
    }
    let mut reasons = BTreeSet::new();
    for (location, reason) in context.matrix_notes.iter().filter(|it| reasons.insert(&it.1)) {
        let text = |line| match reason {
            Some(reason) => format!("no XMX for the product at line {line}, because {reason}"),
            None => format!("uses XMX for the product at line {line}"),
        };
        stated.push(fact(if reason.is_some() { "no_xmx" } else { "xmx" }, Some(*location), &text));
    }
    stated
}
