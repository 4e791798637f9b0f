//! Bounds on the input, far above what real modules need. `docs/architecture.md` lists them.

use crate::analysis::{Dominators, loop_nested_beyond};
use crate::diagnostic::{Fault, Problem};
use crate::ir::Function;

/// All sources of a module together.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;
/// The initial values of a module's variables together.
pub const MAX_INITIAL_BYTES: u64 = 1 << 30;
/// A module's variables together.
pub const MAX_DATA_BYTES: u64 = 1 << 40;
/// CUDA's own limit.
pub const MAX_PARAMETER_BYTES: u64 = 32764;
/// A thread's local memory; CUDA's own limit.
pub const MAX_LOCAL_BYTES: u64 = 512 << 10;
pub const MAX_ALIGN: u64 = 1 << 20;
/// The registers that one function takes or returns.
pub const MAX_SIGNATURE_REGISTERS: u64 = 255;
/// A module's textures, samplers and surfaces, each of which costs its loader a descriptor.
pub const MAX_OPAQUE_VARIABLES: u64 = 1 << 16;
/// The variables, other than registers, that a module declares with a count, as in `a<4>`.
pub const MAX_COUNTED_VARIABLES: u64 = 1 << 16;
/// The IR that routing, inlining and SSA may make for one kernel, as `Function::weight` counts it.
pub const MAX_KERNEL_WEIGHT: usize = 4_000_000;
/// The errors that are reported at once.
pub const MAX_DIAGNOSTICS: usize = 10_000;
/// How deeply the table's routes may use each other.
pub const MAX_ROUTE_DEPTH: u32 = 24;
/// Loops inside each other, also through calls. The passes take time quadratic in this.
pub const MAX_LOOP_DEPTH: u32 = 2048;
/// The dominance frontiers of all blocks together, which may grow with the square of their number.
pub const MAX_FRONTIER_BLOCKS: usize = 1 << 25;

pub fn check_weight(weight: usize) -> Result<(), Fault> {
    if weight <= MAX_KERNEL_WEIGHT {
        return Ok(());
    }
    Err(Fault::unsupported(format!(
        "translated and inlined, the kernel exceeds the limit of {MAX_KERNEL_WEIGHT} instructions"
    )))
}

pub fn check_loop_depth(function: &Function) -> Result<(), Problem> {
    let header = (function.blocks.len() > MAX_LOOP_DEPTH as usize)
        .then(|| loop_nested_beyond(&Dominators::new(function), MAX_LOOP_DEPTH));
    let Some(header) = header.flatten() else { return Ok(()) };
    let first = function[header].insts.first();
    Err(loops_too_deep().at(first.map_or(function.location, |&it| function[it].location)))
}

pub fn loops_too_deep() -> Fault {
    format!("loops nest more than {MAX_LOOP_DEPTH} deep").into()
}

/// What Hopper gives a block's variables and its launch together.
pub const MAX_SHARED_BYTES: u32 = 227 << 10;
/// With room for ptxe's own words and padding.
pub const MAX_SHARED_BYTES_IN_ALL: u32 = MAX_SHARED_BYTES + 2048;
/// As on Hopper.
pub const MAX_CLUSTER_BLOCKS: u32 = 16;

pub fn check_cluster(blocks: u32) -> Result<(), Fault> {
    match blocks {
        1..=MAX_CLUSTER_BLOCKS => Ok(()),
        _ => Err(Fault::unsupported(format!(
            "a cluster has 1 to {MAX_CLUSTER_BLOCKS} blocks, not {blocks}"
        ))),
    }
}
