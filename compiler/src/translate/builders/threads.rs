//! What a thread knows of its launch, and reductions over its warp.

use super::{Built, Site, one};
use crate::Argument;
use crate::ir::{Input, Op, Spv, Type, Value};

/// Gives the value that the group `VALUE` names, along `AXIS` if it has axes.
pub fn launch_value(site: &mut Site) -> Built {
    let axis = site.groups.get("AXIS").and_then(|axis| axis.parse().ok()).unwrap_or(0_u8).min(2);
    let input = match site.group("VALUE")? {
        "thread_id" => return one(thread_id(site, axis)),
        "block_size" => return one(block_size(site, axis)),
        "stack_bytes" => {
            return one(site
                .function
                .constant(Type::I64, site.router.unit.variant.stack_bytes.into()));
        }
        "block_id" => Input::BlockId(axis),
        "grid_size" => Input::GridSize(axis),
        "lane" => Input::Lane,
        "stack" => Input::Stack,
        "stack_depth" => Input::StackDepth,
        "static_shared_bytes" => Input::DynamicShared,
        "dynamic_shared_bytes" => Input::Hidden(Argument::DynamicSharedBytes),
        "services" => Input::Hidden(Argument::Services),
        "kernel_id" => Input::Hidden(Argument::KernelId),
        "heap" => Input::Hidden(Argument::Heap),
        "grid_workspace" => Input::Hidden(Argument::GridWorkspace),
        "grid_id" => Input::Hidden(Argument::GridId),
        "multiprocessors" => Input::Hidden(Argument::Multiprocessors),
        "warp_slots" => Input::Hidden(Argument::WarpSlots),
        "clock_mhz" => Input::Hidden(Argument::ClockMhz),
        "launch_time" => Input::Hidden(Argument::LaunchTime),
        other => return Err(format!("there is no launch value `{other}`")),
    };
    let value = site.function.input(input);
    one(site.function.resize(value, site.outputs.first().copied().unwrap_or(Type::I32), false))
}

fn block_size(site: &mut Site, axis: u8) -> Value {
    match site.router.depend_on_shape() {
        Some(shape) => site.function.constant(Type::I32, shape[usize::from(axis)].into()),
        None if site.router.unit.variant.flattened => {
            site.function.input(Input::Hidden(Argument::BlockExtent { axis }))
        }
        None => site.function.input(Input::BlockSize(axis)),
    }
}

fn thread_id(site: &mut Site, axis: u8) -> Value {
    if site.router.depend_on_shape().is_some_and(|shape| shape[usize::from(axis)] == 1) {
        return site.function.constant(Type::I32, 0);
    }
    if !site.router.unit.variant.flattened {
        return site.function.input(Input::ThreadId(axis));
    }
    let mut id = site.function.input(Input::ThreadId(0));
    for inner in 0..axis {
        let extent = block_size(site, inner);
        id = site.function.binary(Spv::UDiv, id, extent);
    }
    if axis == 2 {
        return id;
    }
    let extent = block_size(site, axis);
    site.function.binary(Spv::UMod, id, extent)
}

pub fn reduce(site: &mut Site) -> Built {
    let op = match (site.group("OP")?, site.group("T")?) {
        ("add", _) => Spv::GroupNonUniformIAdd,
        ("min", "s32") => Spv::GroupNonUniformSMin,
        ("min", _) => Spv::GroupNonUniformUMin,
        ("max", "s32") => Spv::GroupNonUniformSMax,
        ("max", _) => Spv::GroupNonUniformUMax,
        ("and", _) => Spv::GroupNonUniformBitwiseAnd,
        ("or", _) => Spv::GroupNonUniformBitwiseOr,
        ("xor", _) => Spv::GroupNonUniformBitwiseXor,
        (other, _) => return Err(format!("there is no reduction `{other}`")),
    };
    site.plain(Op::Reduce(op), &[Type::I32])
}
