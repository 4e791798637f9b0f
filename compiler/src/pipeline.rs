//! The passes, in their order, and what they learn about a kernel.

use std::collections::BTreeSet;

use crate::analysis::may_poll;
use crate::build_flags::Switches;
use crate::diagnostic::{Fault, Problem};
use crate::ir::{Function, FunctionId, Input, Location, Op, Space, Type};
use crate::passes::*;
use crate::translate::{Assumptions, Context, RouteCache, UPPER_LANES_BUG};
use crate::{Argument, Config, KernelInfo, Module, Prefer, RouteChoice, Variant, emit};

/// A kernel that is ready to be emitted.
pub struct Lowered {
    pub function: Function,
    pub info: KernelInfo,
    pub switches: Switches,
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

pub fn lower<'a>(
    module: &'a Module,
    name: &str,
    config: &'a Config,
    variant: Variant,
    purpose: Purpose,
    cache: &mut RouteCache<'a>,
) -> Result<Lowered, Vec<Problem>> {
    let Some((kernel, id)) = module.kernel_function(name) else {
        return Err(Fault::from(format!("the module has no kernel `{name}`"))
            .at(Location(0))
            .into());
    };
    // Assumptions only ever turn true, so this ends.
    let mut assumptions = Assumptions::default();
    loop {
        let mut context =
            Context::new(module, config, variant, kernel, assumptions, std::mem::take(cache));
        context.explanation = (purpose == Purpose::Explanation).then(Vec::new);
        context.flushes_subnormals =
            purpose != Purpose::SharedModule && config.prefer != Some(Prefer::Visa);
        let outcome = run_passes(&mut context, id);
        *cache = context.take_cache();
        match outcome {
            Ok((function, footprint)) => return Ok(finish(context, function, footprint)),
            Err(Interruption::Failed(problems)) => return Err(problems),
            Err(Interruption::Retry(found)) => assumptions = found,
        }
    }
}

fn run_passes(
    context: &mut Context,
    kernel: FunctionId,
) -> Result<(Function, Footprint), Interruption> {
    let (config, at) = (context.config, context.module.function(kernel).location);
    let located = |fault: Fault| fault.at(at);
    let verify = |function: &Function, pass: &str| match config.verify.then(|| function.verify()) {
        Some(Err(cause)) => Err(located(format!("internal error after {pass}: {cause}").into())),
        _ => Ok(()),
    };

    let mut function = inline_calls(context, kernel)?;
    verify(&function, "inlining")?;
    resolve_spaces(&mut function).map_err(located)?;
    lower_parameters(context, &mut function)?;
    simplify(&mut function);
    verify(&function, "resolving spaces")?;

    let mixes_subnormals = settle_subnormals(context, &mut function);
    let was_irreducible = needs_reducible_flow(config, &function)
        && make_reducible(&mut function).map_err(located)?;
    let found = schedule_waits(context, &mut function, was_irreducible).map_err(located)?;
    confirm(context, &function, Assumptions { mixes_subnormals, ..found })?;
    narrow_barrier_fences(&mut function);
    verify(&function, "shaping control flow")?;

    fuse_multiply_adds(&mut function);
    if !config.has("coherent_caches") {
        bypass_caches(&mut function);
    }
    apply_remedies(config, &mut function);
    let footprint = recover_pointers(context, &mut function).map_err(located)?;
    route_fragile_patterns(context, &mut function)?;
    simplify(&mut function);
    route_trees(context, &mut function)?;
    verify(&function, "recovering pointers")?;
    Ok((function, footprint))
}

/// Tells whether routes should know that some arithmetic flushes subnormals and some does not.
fn settle_subnormals(context: &mut Context, function: &mut Function) -> bool {
    let subnormals = lower_flushes(context.config, function, context.flushes_subnormals);
    context.flushes_subnormals = subnormals == Subnormals::Flushed;
    context.assumptions.mixes_subnormals
        || subnormals == Subnormals::Mixed && context.config.has("visa")
}

/// Adopts what was found, unless a route that was taken relied on the opposite.
fn confirm(
    context: &mut Context,
    function: &Function,
    mut found: Assumptions,
) -> Result<(), Interruption> {
    found.observes_warp |= observes_warp(function);
    let (presumed, relied_on_convergence) = (context.assumptions, context.relies_on_convergence);
    context.assume(found);
    let has_unsafe_visa = || {
        context.config.has_bug(UPPER_LANES_BUG)
            && function.contains(|op| matches!(op, Op::Visa(snippet) if snippet.is_per_lane()))
    };
    let was_wrong = found.mixes_barriers != presumed.mixes_barriers
        || found.mixes_subnormals != presumed.mixes_subnormals
        || (found.is_scheduled != presumed.is_scheduled && relied_on_convergence)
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

fn finish(context: Context, function: Function, footprint: Footprint) -> Lowered {
    let (config, observes_warp) = (context.config, context.assumptions.observes_warp);
    let snippets = emit::snippet_names(&function);
    let subgroup_size = match (observes_warp, snippets.is_empty()) {
        (false, true) => None,
        (false, false) if !config.has("wide_registers") => Some(16),
        _ => Some(32),
    };
    let emulates_fp64 = !config.has("fp64")
        && function.placed().chain(function.uses()).any(|value| function.ty(value) == Type::F64);
    let switches = Switches::of(config, &function, context.flushes_subnormals, emulates_fp64);
    let info = KernelInfo {
        signature: context.kernel.clone(),
        entry_point: emit::entry_point_name(&context.kernel.name),
        arguments: arguments(&context, &function),
        build_flags: switches.build_flags(config),
        environment: switches.environment.clone(),
        subgroup_size,
        emulates_fp64,
        static_shared_bytes: footprint.shared,
        local_bytes: footprint.local,
        is_flattened: context.variant.flattened,
        flatten_partial_rows: observes_warp
            && !context.variant.flattened
            && (!config.has("cpu") || config.has_bug("cpu-subgroups-split-rows")),
        snippets,
        needs_residency: config.has_bug("visa-access-not-resident")
            && function.contains(|op| matches!(op, Op::Visa(snippet) if snippet.header.memory)),
    };
    let block = context
        .block_shape()
        .map(|shape| if info.is_flattened { [shape.iter().product(), 1, 1] } else { shape });
    let mut explanation = context.explanation.unwrap_or_default();
    explanation.sort_by_key(|(location, _)| *location);
    explanation.dedup();
    let explanation = explanation.into_iter().map(|(_, choice)| choice).collect();
    Lowered { function, info, switches, block, explanation, rows_used: context.rows_used }
}

fn arguments(context: &Context, function: &Function) -> Vec<Argument> {
    let parameters =
        if passes_parameters_directly(context) { &context.kernel.parameters[..] } else { &[] };
    let parameters = parameters.iter().map(|own| Argument::Parameter {
        offset: own.offset,
        size: own.size,
        padded_size: own.argument_size(),
    });
    let passes_shared_memory = context.shared.has_dynamic_array()
        || context.config.has_bug("cpu-shared-variable-alias") && takes_shared_address(function);
    let hidden = function.uses().filter_map(|value| match function[value].op {
        Op::Input(Input::Hidden(argument)) => Some(argument),
        Op::Input(Input::SharedPointer) if passes_shared_memory => Some(Argument::SharedMemory),
        _ => None,
    });
    parameters.chain(hidden.collect::<BTreeSet<_>>()).collect()
}
