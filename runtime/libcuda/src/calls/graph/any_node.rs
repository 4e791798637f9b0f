//! The calls that take or give a node of any kind, in one tagged record.

use super::executable::replace_in_executable;
use super::kernel_nodes::{describe_kernel, kernel, kernel_record};
use super::memory_nodes::{allocating, copying, describe_allocation, filling, on_values};
use super::nodes::{add_with_edges, child, latest, replace, work_of};
use crate::objects::context;
use crate::objects::function::Function;
use crate::objects::graph::Graph;
use crate::objects::graph::conditional::Conditional;
use crate::objects::graph::edges::{Edge, read_edges};
use crate::objects::graph::work::Work;
use crate::prelude::*;

/// A record from another version of it, which has the named fields too.
macro_rules! convert {
    ($record:expr => $type:ident { $($field:ident),* }) => {{
        let record = $record;
        #[allow(clippy::needless_update)]
        let converted = $type { $($field: record.$field,)* ..Default::default() };
        converted
    }};
}

/// `place` is where the node is being added, if it is a new one.
///
/// # Safety
/// The union holds the member that its type names, and that member's pointers are valid.
unsafe fn any_kind(
    record: &Out<CUgraphNodeParams>,
    place: Option<(&Graph, &[Edge])>,
) -> Result<Work> {
    let mut given = record.get()?;
    let variant = &mut given.variant;
    unsafe {
        match given.type_ {
            CU_GRAPH_NODE_TYPE_EMPTY => Ok(Work::Empty),
            CU_GRAPH_NODE_TYPE_KERNEL => {
                let record = variant.kernel;
                kernel(
                    kernel_record!(CUDA_KERNEL_NODE_PARAMS from record, kern: record.kern, ctx: record.ctx),
                )
            }
            CU_GRAPH_NODE_TYPE_MEMCPY => {
                copying(variant.memcpy.copyParams, variant.memcpy.copyCtx.into())
            }
            CU_GRAPH_NODE_TYPE_MEMSET => filling(
                convert!(variant.memset => CUDA_MEMSET_NODE_PARAMS { dst, pitch, value, elementSize, width, height }),
                variant.memset.ctx.into(),
            ),
            CU_GRAPH_NODE_TYPE_HOST => {
                Work::host(convert!(variant.host => CUDA_HOST_NODE_PARAMS { fn_, userData }))
            }
            CU_GRAPH_NODE_TYPE_BATCH_MEM_OP => on_values(
                convert!(variant.memOp => CUDA_BATCH_MEM_OP_NODE_PARAMS { ctx, count, paramArray, flags }),
            ),
            CU_GRAPH_NODE_TYPE_GRAPH
                if variant.graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE =>
            {
                child(variant.graph.graph.into())
            }
            CU_GRAPH_NODE_TYPE_WAIT_EVENT => {
                Ok(Work::Wait(latest(variant.eventWait.event.into())?))
            }
            CU_GRAPH_NODE_TYPE_EVENT_RECORD => {
                Ok(Work::Record(latest(variant.eventRecord.event.into())?))
            }
            CU_GRAPH_NODE_TYPE_MEM_ALLOC => {
                let Some((graph, after)) = place else {
                    return refuse("changing a node that allocates or frees");
                };
                let work = allocating(
                    graph,
                    after,
                    variant.alloc.poolProps,
                    variant.alloc.bytesize,
                    &mut variant.alloc.dptr,
                )?;
                record.set(given).map(|()| work)
            }
            CU_GRAPH_NODE_TYPE_CONDITIONAL => {
                let Some((graph, _)) = place else { return refuse("changing a conditional node") };
                let node = Conditional::new(graph, &variant.conditional)?;
                variant.conditional.phGraph_out = node.describe().phGraph_out;
                record.set(given).map(|()| Work::Conditional(Arc::new(node)))
            }
            CU_GRAPH_NODE_TYPE_MEM_FREE => Work::free(variant.free.dptr),
            other => refuse(format_args!("this graph node of type {other}")),
        }
    }
}

pub unsafe fn cuGraphAddNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: Out<CUgraphNodeParams>,
) -> Result {
    unsafe { cuGraphAddNode_v2(node, graph, after, In::null(), count, record) }
}

pub unsafe fn cuGraphAddNode_v2(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
    record: Out<CUgraphNodeParams>,
) -> Result {
    add_with_edges(node, graph, read_edges(&after, &data, count)?, |graph, after| unsafe {
        any_kind(&record, Some((graph, after)))
    })
}

/// The newest versions add a check on a kernel node's context.
fn check_context(record: &Out<CUgraphNodeParams>) -> Result {
    let record = record.get()?;
    // SAFETY: these fields are plain handles, whichever member is set.
    let (function, context) = unsafe { (record.variant.kernel.func, record.variant.kernel.ctx) };
    let names_both =
        record.type_ == CU_GRAPH_NODE_TYPE_KERNEL && !function.is_null() && !context.is_null();
    if names_both && Function::of(function.into())?.context_id != context::get(context.into())?.id {
        return fail(CUDA_ERROR_INVALID_CONTEXT);
    }
    Ok(())
}

pub unsafe fn cuGraphAddNode_v3(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
    record: Out<CUgraphNodeParams>,
) -> Result {
    check_context(&record)?;
    unsafe { cuGraphAddNode_v2(node, graph, after, data, count, record) }
}

pub unsafe fn cuGraphNodeSetParams_v2(node: Handle, record: Out<CUgraphNodeParams>) -> Result {
    check_context(&record)?;
    unsafe { cuGraphNodeSetParams(node, record) }
}

pub unsafe fn cuGraphNodeSetParams(node: Handle, record: Out<CUgraphNodeParams>) -> Result {
    replace(node, unsafe { any_kind(&record, None) }?)
}

pub unsafe fn cuGraphExecNodeSetParams(
    executable: Handle,
    node: Handle,
    record: Out<CUgraphNodeParams>,
) -> Result {
    replace_in_executable(executable, node, unsafe { any_kind(&record, None) }?)
}

pub fn cuGraphNodeGetParams(node: Handle, out: Out<CUgraphNodeParams>) -> Result {
    let work = work_of(node)?;
    let mut record = CUgraphNodeParams { type_: work.node_type(), ..Default::default() };
    let variant = &mut record.variant;
    match work {
        Work::Empty | Work::Chosen(_) => {}
        Work::Conditional(node) => variant.conditional = node.describe(),
        Work::Kernel(_) => {
            let given = describe_kernel(node)?;
            variant.kernel = kernel_record!(CUDA_KERNEL_NODE_PARAMS_v3 from given, kern: given.kern, ctx: given.ctx);
        }
        Work::Copy(copy, _) => variant.memcpy.copyParams = copy.0,
        Work::Fill(fill, _) => {
            variant.memset = convert!(fill => CUDA_MEMSET_NODE_PARAMS_v2 { dst, pitch, value, elementSize, width, height });
        }
        Work::Host(Plain(call), _) => {
            variant.host = convert!(call => CUDA_HOST_NODE_PARAMS_v2 { fn_, userData })
        }
        Work::Values(operations) => {
            variant.memOp = convert!(operations.describe() => CUDA_BATCH_MEM_OP_NODE_PARAMS_v2 { ctx, count, paramArray });
        }
        Work::Child(graph) => variant.graph.graph = graph.0.handle.raw(),
        Work::Record(latest) => variant.eventRecord.event = latest.event.raw(),
        Work::Wait(latest) => variant.eventWait.event = latest.event.raw(),
        Work::Allocate(block, size) => {
            variant.alloc = convert!(describe_allocation(&block, size) => CUDA_MEM_ALLOC_NODE_PARAMS_v2 { poolProps, bytesize, dptr });
        }
        Work::Free(address) => variant.free.dptr = address,
    }
    out.set(record)
}
