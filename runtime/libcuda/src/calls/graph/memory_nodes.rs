//! Nodes that copy, fill, allocate or free memory, or that write and wait for values in it.

use super::executable::replace_in_executable;
use super::nodes::{add, add_with_edges, replace, work_of};
use crate::calls::memory::{fill, transfer, values};
use crate::objects::context;
use crate::objects::graph::Graph;
use crate::objects::graph::edges::{Edge, read_edges};
use crate::objects::graph::work::Work;
use crate::objects::node_memory::Block;
use crate::objects::pool::Place;
use crate::prelude::*;

pub(super) unsafe fn copying(record: CUDA_MEMCPY3D, context: Handle) -> Result<Work> {
    unsafe { transfer::for_graph(&*context::given_or_current(context)?, record) }
}

pub(super) fn filling(record: CUDA_MEMSET_NODE_PARAMS, context: Handle) -> Result<Work> {
    fill::plan(&*context::given_or_current(context)?, record)
}

pub(super) fn allocating(
    graph: &Graph,
    after: &[Edge],
    properties: CUmemPoolProps,
    size: usize,
    address: &mut CUdeviceptr,
) -> Result<Work> {
    let place = Place::new(properties.location, properties.allocType)?;
    ensure(size > 0)?;
    let device = place.device(context::current().ok().map(|context| context.device.ordinal))?;
    let block = graph.block_for(after, place, device, size)?;
    *address = block.address;
    Ok(Work::Allocate(block, size))
}

pub(super) fn describe_allocation(block: &Block, bytesize: usize) -> CUDA_MEM_ALLOC_NODE_PARAMS {
    let (poolProps, dptr) = (block.place.properties(), block.address);
    CUDA_MEM_ALLOC_NODE_PARAMS { poolProps, bytesize, dptr, ..Default::default() }
}

pub fn cuGraphAddMemAllocNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: Out<CUDA_MEM_ALLOC_NODE_PARAMS>,
) -> Result {
    let mut given = record.get()?;
    add_with_edges(node, graph, read_edges(&after, &In::null(), count)?, |graph, after| {
        allocating(graph, after, given.poolProps, given.bytesize, &mut given.dptr)
    })?;
    record.set(given)
}

pub fn cuGraphAddMemFreeNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    address: CUdeviceptr,
) -> Result {
    add(node, graph, after, count, || Work::free(address))
}

pub fn cuGraphMemFreeNodeGetParams(node: Handle, out: Out<CUdeviceptr>) -> Result {
    if let Work::Free(address) = work_of(node)? { out.set(address) } else { Err(INVALID_VALUE) }
}

pub fn cuGraphMemcpyNodeGetParams(node: Handle, out: Out<CUDA_MEMCPY3D>) -> Result {
    if let Work::Copy(record, _) = work_of(node)? { out.set(record.0) } else { Err(INVALID_VALUE) }
}

pub fn cuGraphMemsetNodeGetParams(node: Handle, out: Out<CUDA_MEMSET_NODE_PARAMS>) -> Result {
    if let Work::Fill(record, _) = work_of(node)? { out.set(record) } else { Err(INVALID_VALUE) }
}

pub unsafe fn cuGraphAddMemcpyNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_MEMCPY3D>,
    context: Handle,
) -> Result {
    add(node, graph, after, count, || unsafe { copying(record.get()?, context) })
}

pub unsafe fn cuGraphMemcpyNodeSetParams(node: Handle, record: In<CUDA_MEMCPY3D>) -> Result {
    replace(node, unsafe { copying(record.get()?, Handle::NULL) }?)
}

pub unsafe fn cuGraphExecMemcpyNodeSetParams(
    executable: Handle,
    node: Handle,
    record: In<CUDA_MEMCPY3D>,
    context: Handle,
) -> Result {
    replace_in_executable(executable, node, unsafe { copying(record.get()?, context) }?)
}

pub fn cuGraphAddMemsetNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_MEMSET_NODE_PARAMS>,
    context: Handle,
) -> Result {
    add(node, graph, after, count, || filling(record.get()?, context))
}

pub fn cuGraphMemsetNodeSetParams(node: Handle, record: In<CUDA_MEMSET_NODE_PARAMS>) -> Result {
    replace(node, filling(record.get()?, Handle::NULL)?)
}

pub fn cuGraphExecMemsetNodeSetParams(
    executable: Handle,
    node: Handle,
    record: In<CUDA_MEMSET_NODE_PARAMS>,
    context: Handle,
) -> Result {
    replace_in_executable(executable, node, filling(record.get()?, context)?)
}

pub fn cuGraphMemAllocNodeGetParams(node: Handle, out: Out<CUDA_MEM_ALLOC_NODE_PARAMS>) -> Result {
    let Work::Allocate(block, size) = work_of(node)? else { return Err(INVALID_VALUE) };
    out.set(describe_allocation(&block, size))
}

/// # Safety
/// The record's list has as many items as it says.
pub(super) unsafe fn on_values(record: CUDA_BATCH_MEM_OP_NODE_PARAMS) -> Result<Work> {
    let (context, list) =
        (context::given_or_current(record.ctx.into())?, In::from(record.paramArray));
    values::plan(&context, list.items(record.count as usize)?, record.flags)
}

pub unsafe fn cuGraphAddBatchMemOpNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_BATCH_MEM_OP_NODE_PARAMS>,
) -> Result {
    add(node, graph, after, count, || unsafe { on_values(record.get()?) })
}

pub fn cuGraphBatchMemOpNodeGetParams(
    node: Handle,
    out: Out<CUDA_BATCH_MEM_OP_NODE_PARAMS>,
) -> Result {
    let Work::Values(operations) = work_of(node)? else { return Err(INVALID_VALUE) };
    out.set(operations.describe())
}

pub unsafe fn cuGraphBatchMemOpNodeSetParams(
    node: Handle,
    record: In<CUDA_BATCH_MEM_OP_NODE_PARAMS>,
) -> Result {
    replace(node, unsafe { on_values(record.get()?) }?)
}

pub unsafe fn cuGraphExecBatchMemOpNodeSetParams(
    executable: Handle,
    node: Handle,
    record: In<CUDA_BATCH_MEM_OP_NODE_PARAMS>,
) -> Result {
    replace_in_executable(executable, node, unsafe { on_values(record.get()?) }?)
}
