//! `cuMemset*`.

use ptxe_runtime::{Command, Pitched};

use super::{WRITE, is_awaited};
use crate::objects::allocation;
use crate::objects::context::Context;
use crate::objects::graph::work::{Transfers, Work};
use crate::objects::target::Target;
use crate::prelude::*;

/// Checks a fill, and makes it work for a stream or a graph of `context`.
pub fn plan(context: &Context, fill: CUDA_MEMSET_NODE_PARAMS) -> Result<Work> {
    ensure(matches!(fill.elementSize, 1 | 2 | 4))?;
    let pattern = &fill.value.to_le_bytes()[..fill.elementSize as usize];
    let width = fill.width.checked_mul(pattern.len()).ok_or(INVALID_VALUE)?;
    ensure(fill.height <= 1 || fill.pitch >= width)?;
    let to = Pitched { address: fill.dst, row_pitch: fill.pitch, slice_pitch: 0 };
    let span = to.span([width, fill.height, 1]);
    if span > 0 {
        let allocation = allocation::holding(fill.dst, span, WRITE)?;
        ensure(allocation.is_mapped())?;
        if !allocation.is_open_to(context.device.ordinal) {
            return refuse("filling the memory of another device");
        }
    }
    // SAFETY: the rows lie in an allocation, which the program keeps for as long as it fills it.
    let command = unsafe { Command::fill_rows(to, pattern, width, fill.height) }?;
    Ok(Work::Fill(fill, Transfers::new(vec![command], [fill.dst])))
}

fn fill<T: Into<u32>>(
    to: u64,
    pitch: usize,
    value: T,
    [width, height]: [usize; 2],
    stream: Option<Handle>,
) -> Result {
    let target = Target::of(stream.unwrap_or(Handle::NULL))?;
    let (value, elementSize) = (value.into(), size_of::<T>() as u32);
    let fill = CUDA_MEMSET_NODE_PARAMS { dst: to, pitch, value, elementSize, width, height };
    let work = plan(&target.context, fill)?;
    if stream.is_none() && is_awaited(&target.context, allocation::find(to).as_deref()) {
        let stream = &target.ordered()?.core;
        target.enqueue(work)?;
        return Ok(stream.synchronize()?);
    }
    target.enqueue(work)
}

pub fn cuMemsetD8_v2(to: CUdeviceptr, value: u8, count: usize) -> Result {
    fill(to, 0, value, [count, 1], None)
}

pub fn cuMemsetD8Async(to: CUdeviceptr, value: u8, count: usize, stream: Handle) -> Result {
    fill(to, 0, value, [count, 1], Some(stream))
}

pub fn cuMemsetD2D8_v2(
    to: CUdeviceptr,
    pitch: usize,
    value: u8,
    width: usize,
    height: usize,
) -> Result {
    fill(to, pitch, value, [width, height], None)
}

pub fn cuMemsetD2D8Async(
    to: CUdeviceptr,
    pitch: usize,
    value: u8,
    width: usize,
    height: usize,
    stream: Handle,
) -> Result {
    fill(to, pitch, value, [width, height], Some(stream))
}

pub fn cuMemsetD16_v2(to: CUdeviceptr, value: u16, count: usize) -> Result {
    fill(to, 0, value, [count, 1], None)
}

pub fn cuMemsetD16Async(to: CUdeviceptr, value: u16, count: usize, stream: Handle) -> Result {
    fill(to, 0, value, [count, 1], Some(stream))
}

pub fn cuMemsetD2D16_v2(
    to: CUdeviceptr,
    pitch: usize,
    value: u16,
    width: usize,
    height: usize,
) -> Result {
    fill(to, pitch, value, [width, height], None)
}

pub fn cuMemsetD2D16Async(
    to: CUdeviceptr,
    pitch: usize,
    value: u16,
    width: usize,
    height: usize,
    stream: Handle,
) -> Result {
    fill(to, pitch, value, [width, height], Some(stream))
}

pub fn cuMemsetD32_v2(to: CUdeviceptr, value: u32, count: usize) -> Result {
    fill(to, 0, value, [count, 1], None)
}

pub fn cuMemsetD32Async(to: CUdeviceptr, value: u32, count: usize, stream: Handle) -> Result {
    fill(to, 0, value, [count, 1], Some(stream))
}

pub fn cuMemsetD2D32_v2(
    to: CUdeviceptr,
    pitch: usize,
    value: u32,
    width: usize,
    height: usize,
) -> Result {
    fill(to, pitch, value, [width, height], None)
}

pub fn cuMemsetD2D32Async(
    to: CUdeviceptr,
    pitch: usize,
    value: u32,
    width: usize,
    height: usize,
    stream: Handle,
) -> Result {
    fill(to, pitch, value, [width, height], Some(stream))
}
