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
        "block_id" => return one(block_id(site, axis)),
        "grid_size" => {
            let (clusters, extent) = (site.function.input(Input::GridSize(axis)), cluster(site));
            let extent = extent[usize::from(axis)].into();
            return one(site.function.binary_constant(Spv::IMul, clusters, extent));
        }
        "cluster_id" => Input::BlockId(axis),
        "cluster_count" => Input::GridSize(axis),
        "cluster_rank" => return one(cluster_rank(site)),
        "block_in_cluster" => return one(block_in_cluster(site, axis)),
        "cluster_size" => {
            let extent = cluster(site)[usize::from(axis)];
            return one(site.function.constant(Type::I32, extent.into()));
        }
        "has_cluster" => {
            let is_given = site.router.depend_on_cluster().is_some();
            return one(site.function.constant(Type::Bool, is_given.into()));
        }
        "tensor_memory" => Input::TensorMemory,
        "requests" => Input::Hidden(Argument::Requests),
        "block_pool" => Input::Hidden(Argument::BlockPool),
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

fn cluster(site: &mut Site) -> [u32; 3] {
    site.router.depend_on_cluster().unwrap_or([1; 3])
}

fn cluster_rank(site: &mut Site) -> Value {
    match cluster(site) {
        [1, 1, 1] => site.function.constant(Type::I32, 0),
        _ => site.function.input(Input::ClusterRank),
    }
}

fn block_in_cluster(site: &mut Site, axis: u8) -> Value {
    let (extents, rank, axis) = (cluster(site), cluster_rank(site), usize::from(axis));
    if extents[axis] == 1 {
        return site.function.constant(Type::I32, 0);
    }
    let inner: u32 = extents[..axis].iter().product();
    let line = site.function.binary_constant(Spv::UDiv, rank, inner.into());
    site.function.binary_constant(Spv::UMod, line, extents[axis].into())
}

/// A work-group runs a whole cluster.
fn block_id(site: &mut Site, axis: u8) -> Value {
    let (group, extent) = (site.function.input(Input::BlockId(axis)), cluster(site));
    let first = site.function.binary_constant(Spv::IMul, group, extent[usize::from(axis)].into());
    let own = block_in_cluster(site, axis);
    site.function.binary(Spv::IAdd, first, own)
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
