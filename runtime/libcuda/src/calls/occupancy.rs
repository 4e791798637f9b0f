//! How many blocks and clusters run at once.

use ptxe_runtime::Launch;
use ptxe_runtime::compiler::MAX_SHARED_BYTES;

use crate::calls::attributes::MAX_BLOCKS_PER_CORE;
use crate::calls::launch::{apply_attribute, plain_launch};
use crate::objects::function::Function;
use crate::prelude::*;

/// Programs size cooperative grids by this, so it keeps within what such a launch may have.
fn blocks_per_core(function: &Function, threads: u32, dynamic_shared: usize) -> Result<u32> {
    let (limits, device) = (function.limits()?, function.core.context().device().properties());
    let in_global = MAX_SHARED_BYTES.saturating_sub(limits.static_shared_bytes);
    if threads > limits.max_block_threads
        || dynamic_shared > limits.max_dynamic_shared_bytes.max(in_global) as usize
    {
        return Ok(0);
    }
    let shared = limits.static_shared_bytes + dynamic_shared as u32;
    let by_shared = device.max_shared_bytes.checked_div(shared).unwrap_or(u32::MAX);
    let by_threads = device.threads_per_core / threads.next_multiple_of(32);
    let block = function.core.signature().required_block.unwrap_or([threads, 1, 1]);
    let cooperative = match device.has_cooperative_launch {
        true => function.core.max_cooperative_blocks(block, dynamic_shared as u32)? / device.cores,
        false => u32::MAX,
    };
    Ok(by_shared.min(by_threads).min(cooperative).clamp(1, MAX_BLOCKS_PER_CORE))
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<i32>,
    function: Handle,
    threads: i32,
    dynamic_shared: usize,
) -> Result {
    let function = Function::of(function)?;
    ensure(threads > 0)?;
    blocks.set(blocks_per_core(&function, threads as u32, dynamic_shared)? as i32)
}

pub fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<i32>,
    function: Handle,
    threads: i32,
    dynamic_shared: usize,
    flags: u32,
) -> Result {
    ensure(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, dynamic_shared)
}

pub unsafe fn cuOccupancyMaxPotentialBlockSize(
    grid: Out<i32>,
    block: Out<i32>,
    function: Handle,
    shared_for_block: CUoccupancyB2DSize,
    dynamic_shared: usize,
    block_limit: i32,
) -> Result {
    let function = Function::of(function)?;
    ensure(block_limit >= 0)?;
    let mut largest = function.limits()?.max_block_threads;
    if block_limit > 0 {
        largest = largest.min(block_limit as u32);
    }
    let (mut best_threads, mut best_blocks) = (0, 0);
    for warps in (1..=largest.div_ceil(32)).rev() {
        let threads = largest.min(32 * warps);
        // SAFETY: the caller's function.
        let shared = shared_for_block.map_or(dynamic_shared, |of| unsafe { of(threads as i32) });
        let blocks = blocks_per_core(&function, threads, shared)?;
        if threads * blocks > best_threads * best_blocks {
            (best_threads, best_blocks) = (threads, blocks);
        }
    }
    grid.set((best_blocks * function.core.context().device().properties().cores) as i32)?;
    block.set(best_threads as i32)
}

pub unsafe fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    grid: Out<i32>,
    block: Out<i32>,
    function: Handle,
    shared_for_block: CUoccupancyB2DSize,
    dynamic_shared: usize,
    block_limit: i32,
    flags: u32,
) -> Result {
    ensure(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE)?;
    unsafe {
        cuOccupancyMaxPotentialBlockSize(
            grid,
            block,
            function,
            shared_for_block,
            dynamic_shared,
            block_limit,
        )
    }
}

pub fn cuOccupancyAvailableDynamicSMemPerBlock(
    bytes: Out<usize>,
    function: Handle,
    blocks: i32,
    threads: i32,
) -> Result {
    let function = Function::of(function)?;
    ensure(blocks > 0 && threads > 0)?;
    let each = function.core.context().device().properties().max_shared_bytes / blocks as u32;
    bytes.set(each.saturating_sub(function.limits()?.static_shared_bytes) as usize)
}

pub fn cuOccupancyMaxPotentialClusterSize(
    blocks: Out<i32>,
    function: Handle,
    config: In<CUlaunchConfig>,
) -> Result {
    let (function, config) = (Function::of(function)?, config.get()?);
    let mut launch = plain_launch(&config);
    function.complete(&mut launch)?;
    function.core.max_active_clusters(&launch)?;
    let fixed = launch.cluster.or(function.core.signature().cluster_rules.required);
    blocks.set(fixed.map_or(function.max_cluster_blocks(), |it| it.iter().product()) as i32)
}

pub fn cuOccupancyMaxActiveClusters(
    clusters: Out<i32>,
    function: Handle,
    config: In<CUlaunchConfig>,
) -> Result {
    let (function, config) = (Function::of(function)?, config.get()?);
    let (mut launch, attributes): (Launch, In<_>) = (plain_launch(&config), config.attrs.into());
    for attribute in attributes.items(config.numAttrs as usize)? {
        apply_attribute(&mut launch, attribute.id, &attribute.value)?;
    }
    function.complete(&mut launch)?;
    if launch.cluster.or(function.core.signature().cluster_rules.required).is_none() {
        return fail(CUDA_ERROR_INVALID_CLUSTER_SIZE);
    }
    clusters.set(function.core.max_active_clusters(&launch)? as i32)
}
