//! The passes, in their order, and what they learn about a kernel.

use std::collections::BTreeSet;

use crate::analysis::strong_components;
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Function, FunctionId, Input, Location, Op, Space, Type};
use crate::passes::*;
use crate::translate::{Assumptions, Context, UPPER_LANES_BUG};
use crate::{Argument, Config, KernelInfo, Module, Prefer, RouteChoice, Variant, emit};

/// A kernel that is ready to be emitted.
pub struct Lowered {
    pub function: Function,
    pub info: KernelInfo,
    /// The shape of the launched block, if the code relies on it.
    pub block: Option<[u32; 3]>,
    pub explanation: Vec<RouteChoice>,
    pub rows_used: BTreeSet<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    OwnModule,
    /// The module's build flags apply to other kernels too.
    SharedModule,
    Explanation,
}

enum Interruption {
    Failed(Vec<Problem>),
    /// Routing presumed something that is not so.
    Retry(Assumptions),
}

impl<Problems: Into<Vec<Problem>>> From<Problems> for Interruption {
    fn from(problems: Problems) -> Self {
        Self::Failed(problems.into())
    }
}

pub fn lower(
    module: &Module,
    name: &str,
    config: &Config,
    variant: Variant,
    purpose: Purpose,
) -> Result<Lowered, Vec<Problem>> {
    let Some((kernel, id)) = module.kernel_function(name) else {
        return Err(Fault::from(format!("the module has no kernel `{name}`"))
            .at(Location(0))
            .into());
    };
    // Assumptions only ever turn true, so this ends.
    let mut assumptions = Assumptions::default();
    loop {
        let mut context = Context::new(module, config, variant, kernel, assumptions);
        context.explanation = (purpose == Purpose::Explanation).then(Vec::new);
        context.flushes_subnormals =
            purpose != Purpose::SharedModule && config.prefer != Some(Prefer::Visa);
        match run_passes(&mut context, id) {
            Ok((function, local_bytes)) => return Ok(finish(context, function, local_bytes)),
            Err(Interruption::Failed(problems)) => return Err(problems),
            Err(Interruption::Retry(found)) => assumptions = found,
        }
    }
}

fn run_passes(context: &mut Context, kernel: FunctionId) -> Result<(Function, u32), Interruption> {
    let (config, at) = (context.config, context.module.function(kernel).location);
    let verify = |function: &Function, pass: &str| match config.verify.then(|| function.verify()) {
        Some(Err(cause)) => {
            Err(Fault::from(format!("internal error after {pass}: {cause}")).at(at))
        }
        _ => Ok(()),
    };

    let mut function = inline_calls(context, kernel)?;
    verify(&function, "inlining")?;
    resolve_spaces(&mut function);
    lower_parameters(context, &mut function)?;
    simplify(&mut function);
    verify(&function, "resolving spaces")?;

    let subnormals = lower_flushes(config, &mut function, context.flushes_subnormals);
    context.flushes_subnormals = subnormals == Subnormals::Flushed;
    let was_irreducible = needs_reducible_flow(config, &function) && make_reducible(&mut function);
    let mut found =
        schedule_waits(context, &mut function, was_irreducible).map_err(|fault| fault.at(at))?;
    found.observes_warp |= observes_warp(&function);
    found.mixes_subnormals = context.assumptions.mixes_subnormals
        || subnormals == Subnormals::Mixed && config.has("visa");
    confirm(context, &function, found)?;
    narrow_barrier_fences(&mut function);
    verify(&function, "shaping control flow")?;

    fuse_multiply_adds(&mut function);
    if !config.has("coherent_caches") {
        bypass_caches(&mut function);
    }
    apply_remedies(config, &mut function);
    let local_bytes = recover_pointers(context, &mut function).map_err(|fault| fault.at(at))?;
    route_fragile_patterns(context, &mut function)?;
    simplify(&mut function);
    verify(&function, "recovering pointers")?;
    Ok((function, local_bytes))
}

/// Adopts what was found, unless a route that was taken relied on the opposite.
fn confirm(
    context: &mut Context,
    function: &Function,
    found: Assumptions,
) -> Result<(), Interruption> {
    let presumed = std::mem::replace(&mut context.assumptions, found);
    let has_unsafe_visa = || {
        context.config.has_bug(UPPER_LANES_BUG)
            && function.contains(|op| matches!(op, Op::Visa(snippet) if snippet.is_per_lane()))
    };
    let was_wrong = found.mixes_barriers != presumed.mixes_barriers
        || found.mixes_subnormals != presumed.mixes_subnormals
        || (found.is_scheduled != presumed.is_scheduled && context.relies_on_convergence)
        || (found.observes_warp != presumed.observes_warp && has_unsafe_visa());
    if was_wrong { Err(Interruption::Retry(found)) } else { Ok(()) }
}

/// The CPU runtime runs irreducible flow one thread at a time. Where threads do not interact that
/// is right, and builds many times faster than a vectorised dispatcher.
fn needs_reducible_flow(config: &Config, function: &Function) -> bool {
    let interacts = |op: &Op| op.syncs_block() || matches!(op, Op::Arrive | Op::Yield);
    !config.has("scalar_fallback")
        || observes_warp(function)
        || function.contains(interacts)
        || may_poll(function)
}

/// Whether a loop holds a read of what other threads may be writing.
fn may_poll(function: &Function) -> bool {
    let graph: Vec<Vec<usize>> = function
        .block_ids()
        .map(|block| function.successors(block).map(|target| target.index()).collect())
        .collect();
    let cycles = strong_components(&graph)
        .into_iter()
        .filter(|component| component.len() > 1 || graph[component[0]].contains(&component[0]));
    let mut looped = cycles.flatten().flat_map(|block| &function.blocks[block].insts);
    looped.any(|&value| function[value].op.access().is_some_and(|access| access.scope.is_some()))
}

/// Old code counts on lockstep warps wherever it uses volatile shared memory.
fn observes_warp(function: &Function) -> bool {
    let is_used = |input| {
        function.find_input(input).is_some_and(|leaf| function.uses().any(|value| value == leaf))
    };
    let has_volatile = |space| {
        function.contains(|op| matches!(op, Op::Load(access) | Op::Store(access) if access.scope.is_some() && access.space == space))
    };
    function.contains(|op| op.is_collective() || *op == Op::Arrive)
        || is_used(Input::Lane)
        || has_volatile(Space::Shared)
        || (has_volatile(Space::Generic) && is_used(Input::SharedWindow))
}

fn finish(context: Context, function: Function, local_bytes: u32) -> Lowered {
    let (config, observes_warp) = (context.config, context.assumptions.observes_warp);
    let snippets = emit::snippet_names(&function);
    let subgroup_size = match (observes_warp, snippets.is_empty()) {
        (false, true) => None,
        (false, false) if !config.has("wide_registers") => Some(16),
        _ => Some(32),
    };
    let emulates_fp64 = !config.has("fp64")
        && function.placed().chain(function.uses()).any(|value| function.ty(value) == Type::F64);
    let flags = [
        ("-cl-std=CL2.0", true),
        ("-cl-fp32-correctly-rounded-divide-sqrt", true),
        ("-cl-intel-greater-than-4GB-buffer-required", config.has("igc")),
        ("-cl-fp64-gen-emu", emulates_fp64),
        ("-cl-denorms-are-zero", context.flushes_subnormals),
    ];
    let info = KernelInfo {
        signature: context.kernel.clone(),
        entry_point: emit::entry_point_name(&context.kernel.name),
        arguments: arguments(&context, &function),
        build_flags: flags
            .iter()
            .filter(|(_, is_needed)| *is_needed)
            .map(|(flag, _)| (*flag).to_owned())
            .collect(),
        subgroup_size,
        emulates_fp64,
        static_shared_bytes: context.shared.static_bytes(),
        local_bytes,
        is_flattened: context.variant.flattened,
        flatten_partial_rows: observes_warp && !context.variant.flattened,
        snippets,
        needs_residency: function
            .contains(|op| matches!(op, Op::Visa(snippet) if snippet.header.memory)),
    };
    let block = context
        .block_shape()
        .map(|shape| if info.is_flattened { [shape.iter().product(), 1, 1] } else { shape });
    let mut explanation = context.explanation.unwrap_or_default();
    explanation.sort_by_key(|(location, _)| *location);
    explanation.dedup();
    let explanation = explanation.into_iter().map(|(_, choice)| choice).collect();
    Lowered { function, info, block, explanation, rows_used: context.rows_used }
}

fn arguments(context: &Context, function: &Function) -> Vec<Argument> {
    let parameters =
        if passes_parameters_directly(context) { &context.kernel.parameters[..] } else { &[] };
    let parameters = parameters.iter().map(|own| Argument::Parameter {
        offset: own.offset,
        size: own.size,
        padded_size: own.argument_size(),
    });
    let hidden = function.uses().filter_map(|value| match function[value].op {
        Op::Input(Input::Hidden(argument)) => Some(argument),
        Op::Input(Input::SharedPointer) if context.shared.has_dynamic_array() => {
            Some(Argument::SharedMemory)
        }
        _ => None,
    });
    parameters.chain(hidden.collect::<BTreeSet<_>>()).collect()
}
