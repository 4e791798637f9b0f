//! Tells a launcher what a finished kernel is like.

use std::collections::BTreeSet;

use ptxe_intrinsics::{Feature, Requirement};
use ptxe_workarounds::{Bug, Compiler};

use crate::build_flags::Switches;
use crate::emit::{self, Lowered};
use crate::facts::KernelFacts;
use crate::ir::{Effects, Function, Input, Op, Type};
use crate::passes::{Footprint, passes_parameters_directly, takes_shared_address};
use crate::shared::SharedLayout;
use crate::unit::Unit;
use crate::{Argument, KernelInfo};

/// A kernel after its last pass.
pub struct Finished {
    pub lowered: Lowered,
    pub switches: Switches,
    pub facts: KernelFacts,
    /// It is built to flush subnormals.
    pub flushes: bool,
}

#[derive(Clone, Copy)]
pub struct Modes {
    /// The kernel must be built to flush subnormals.
    pub flushes: bool,
    /// No other kernel shares its build flags.
    pub is_alone: bool,
    pub shared_in_global: bool,
    pub pool_units: u32,
}

pub fn describe(
    unit: Unit,
    shared: &SharedLayout,
    function: Function,
    routines: Vec<(String, Function)>,
    facts: &KernelFacts,
    footprint: Footprint,
    modes: Modes,
) -> Finished {
    let (config, observes_warp) = (unit.config, facts.observes_warp.is_some());
    let functions = || [&function].into_iter().chain(routines.iter().map(|(_, routine)| routine));
    let snippets: BTreeSet<String> = functions().flat_map(Function::snippet_names).collect();
    let touches_memory = |op: &Op| matches!(op, Op::Visa(_)) && op.does(Effects::MEMORY);
    let subgroup_size = match (observes_warp, snippets.is_empty()) {
        (false, true) => None,
        (false, false) if !config.has(Feature::WideRegisters) => Some(16),
        _ => Some(32),
    };
    let emulates_fp64 = !config.has(Feature::Fp64)
        && function.placed().chain(function.uses()).any(|value| function.ty(value) == Type::F64);
    let mut switches = Switches::of(config, &function, facts, modes.flushes, emulates_fp64);
    let wants_registers = |op: &Op| {
        let large = Requirement::Target(Feature::LargeRegisterFile);
        matches!(op, Op::Visa(snippet) if snippet.header.features.contains(&large))
    };
    if function.contains(wants_registers) {
        switches.take_large_register_file();
    } else if modes.is_alone && subgroup_size == Some(32) {
        switches.choose_registers(config, &function);
    }
    let info = KernelInfo {
        signature: unit.kernel.clone(),
        entry_point: emit::entry_point_name(&unit.kernel.name),
        arguments: arguments(unit, shared, &function),
        build_flags: switches.build_flags(config),
        environment: switches.environment.clone(),
        subgroup_size,
        emulates_fp64,
        static_shared_bytes: footprint.shared,
        has_fixed_shared_memory: shared.is_fixed(),
        local_bytes: footprint.local,
        is_flattened: unit.variant.flattened,
        flatten_partial_rows: observes_warp
            && !unit.variant.flattened
            && (!config.is_for(Compiler::CpuRuntime) || config.has_bug(Bug::CpuSubgroupsSplitRows)),
        snippets: snippets.into_iter().collect(),
        needs_residency: config.has_bug(Bug::VisaAccessNotResident)
            && functions().any(|function| function.contains(touches_memory)),
        cluster: unit.cluster(),
        shared_in_global: modes.shared_in_global,
        pool_units: modes.pool_units,
    };
    let block = (unit.kernel.required_block)
        .map(|shape| if info.is_flattened { [shape.iter().product(), 1, 1] } else { shape });
    Finished {
        lowered: Lowered { function, routines, info, block },
        switches,
        facts: *facts,
        flushes: modes.flushes,
    }
}

fn arguments(unit: Unit, shared: &SharedLayout, function: &Function) -> Vec<Argument> {
    let parameters =
        if passes_parameters_directly(unit) { &unit.kernel.parameters[..] } else { &[] };
    let parameters = parameters.iter().map(|own| Argument::Parameter {
        offset: own.offset,
        size: own.size,
        padded_size: own.argument_size(),
    });
    let passes_shared_memory = shared.is_dynamic()
        || unit.config.has_bug(Bug::CpuSharedVariableAlias) && takes_shared_address(function)
        || unit.config.has_bug(Bug::CpuSharedPointerAcrossBarrier)
            && function.contains(Op::syncs_block);
    let mut hidden = BTreeSet::new();
    function.uses().for_each(|value| match function[value].op {
        Op::Input(Input::Hidden(argument)) => _ = hidden.insert(argument),
        Op::Input(Input::SharedPointer) if passes_shared_memory => {
            hidden.insert(Argument::SharedMemory);
        }
        _ => {}
    });
    parameters.chain(hidden).collect()
}
