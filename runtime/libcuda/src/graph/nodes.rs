//! Each kind of node: making its work from a caller's record, and giving the record back.

use ptxe_runtime::Launch;

use super::executable::replace_in_executable;
use super::{GRAPHS, Node, handles, with_node};
use crate::event::EVENTS;
use crate::function::Function;
use crate::memory::{copy, fill, pool};
use crate::prelude::*;
use crate::work::Work;
use crate::{context, launch};

fn add(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    make: impl FnOnce() -> Result<Work>,
) -> Result {
    let (graph, after) = (GRAPHS.get(graph)?, handles(&after, count)?);
    node.set_with(|| Ok(graph.add(make()?, &after)?.raw()))
}

fn replace(node: Handle, work: Work) -> Result {
    with_node(node, |node| {
        let work = work.in_place_of(&node.work)?;
        if let Work::Child(old) = std::mem::replace(&mut node.work, work) {
            old.destroy();
        }
        Ok(())
    })
}

fn work_of(node: Handle) -> Result<Work> {
    with_node(node, |Node { work, .. }| Ok(work.clone()))
}

/// The later versions of a kernel node's record add fields to the first.
macro_rules! kernel_record {
    ($type:ident from $record:ident $(, $more:ident: $value:expr)*) => {
        $type {
            func: $record.func,
            gridDimX: $record.gridDimX,
            gridDimY: $record.gridDimY,
            gridDimZ: $record.gridDimZ,
            blockDimX: $record.blockDimX,
            blockDimY: $record.blockDimY,
            blockDimZ: $record.blockDimZ,
            sharedMemBytes: $record.sharedMemBytes,
            kernelParams: $record.kernelParams,
            extra: $record.extra,
            $($more: $value,)*
        }
    };
}

unsafe fn kernel(record: CUDA_KERNEL_NODE_PARAMS) -> Result<Work> {
    let function = match record.func.is_null() {
        true => Function::in_context(
            record.kern.into(),
            &*context::given_or_current(record.ctx.into())?,
        )?,
        false => Function::of(record.func.into())?,
    };
    let grid = [record.gridDimX, record.gridDimY, record.gridDimZ];
    let block = [record.blockDimX, record.blockDimY, record.blockDimZ];
    let parameters = unsafe { launch::gather(&function, record.kernelParams, record.extra) }?;
    Work::kernel(
        function,
        Launch { shared_bytes: record.sharedMemBytes, ..Launch::new(grid, block) },
        &parameters,
    )
}

unsafe fn kernel_v1(record: CUDA_KERNEL_NODE_PARAMS_v1) -> Result<Work> {
    let null = Handle::NULL.raw();
    unsafe { kernel(kernel_record!(CUDA_KERNEL_NODE_PARAMS from record, kern: null, ctx: null)) }
}

unsafe fn copying(record: CUDA_MEMCPY3D, context: Handle) -> Result<Work> {
    unsafe { copy::for_graph(&*context::given_or_current(context)?, record) }
}

fn filling(record: CUDA_MEMSET_NODE_PARAMS, context: Handle) -> Result<Work> {
    fill::plan(&*context::given_or_current(context)?, record)
}

fn child(graph: Handle) -> Result<Work> {
    Ok(Work::Child(GRAPHS.get(graph)?.deep_clone()))
}

/// The memory is there from now on, and keeps its address through every launch.
fn allocation(properties: CUmemPoolProps, size: usize, address: &mut CUdeviceptr) -> Result<Work> {
    let device = pool::device_of(properties.location, properties.allocType)?;
    ensure(size > 0)?;
    let allocation = device.default_pool.clone().allocate(&*device.some_context()?, size)?;
    *address = allocation.address;
    Ok(Work::Allocate(allocation))
}

/// # Safety
/// The union holds the member that its type names, and that member's pointers are valid.
unsafe fn any_kind(record: &Out<CUgraphNodeParams>) -> Result<Work> {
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
            CU_GRAPH_NODE_TYPE_MEMSET => {
                let CUDA_MEMSET_NODE_PARAMS_v2 {
                    dst,
                    pitch,
                    value,
                    elementSize,
                    width,
                    height,
                    ctx,
                } = variant.memset;
                filling(
                    CUDA_MEMSET_NODE_PARAMS { dst, pitch, value, elementSize, width, height },
                    ctx.into(),
                )
            }
            CU_GRAPH_NODE_TYPE_HOST => Work::host(CUDA_HOST_NODE_PARAMS {
                fn_: variant.host.fn_,
                userData: variant.host.userData,
            }),
            CU_GRAPH_NODE_TYPE_GRAPH
                if variant.graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE =>
            {
                child(variant.graph.graph.into())
            }
            CU_GRAPH_NODE_TYPE_WAIT_EVENT => {
                Ok(Work::Wait(EVENTS.get(variant.eventWait.event.into())?))
            }
            CU_GRAPH_NODE_TYPE_EVENT_RECORD => {
                Ok(Work::Record(EVENTS.get(variant.eventRecord.event.into())?))
            }
            CU_GRAPH_NODE_TYPE_MEM_ALLOC => {
                let work = allocation(
                    variant.alloc.poolProps,
                    variant.alloc.bytesize,
                    &mut variant.alloc.dptr,
                )?;
                record.set(given).map(|()| work)
            }
            CU_GRAPH_NODE_TYPE_MEM_FREE => pool::free_later(variant.free.dptr),
            other => refuse(format_args!("this graph node of type {other}")),
        }
    }
}

pub fn cuGraphAddEmptyNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
) -> Result {
    add(node, graph, after, count, || Ok(Work::Empty))
}

pub fn cuGraphAddMemAllocNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: Out<CUDA_MEM_ALLOC_NODE_PARAMS>,
) -> Result {
    let mut given = record.get()?;
    add(node, graph, after, count, || {
        allocation(given.poolProps, given.bytesize, &mut given.dptr)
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
    add(node, graph, after, count, || pool::free_later(address))
}

pub fn cuGraphMemFreeNodeGetParams(node: Handle, out: Out<CUdeviceptr>) -> Result {
    if let Work::Free(address) = work_of(node)? { out.set(address) } else { Err(INVALID_VALUE) }
}

pub unsafe fn cuGraphAddNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: Out<CUgraphNodeParams>,
) -> Result {
    add(node, graph, after, count, || unsafe { any_kind(&record) })
}

pub unsafe fn cuGraphAddNode_v2(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    _edges: In<CUgraphEdgeData>,
    count: usize,
    record: Out<CUgraphNodeParams>,
) -> Result {
    unsafe { cuGraphAddNode(node, graph, after, count, record) }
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
    _edges: In<CUgraphEdgeData>,
    count: usize,
    record: Out<CUgraphNodeParams>,
) -> Result {
    check_context(&record)?;
    unsafe { cuGraphAddNode(node, graph, after, count, record) }
}

pub unsafe fn cuGraphNodeSetParams_v2(node: Handle, record: Out<CUgraphNodeParams>) -> Result {
    check_context(&record)?;
    unsafe { cuGraphNodeSetParams(node, record) }
}

pub unsafe fn cuGraphNodeSetParams(node: Handle, record: Out<CUgraphNodeParams>) -> Result {
    replace(node, unsafe { any_kind(&record) }?)
}

pub unsafe fn cuGraphExecNodeSetParams(
    executable: Handle,
    node: Handle,
    record: Out<CUgraphNodeParams>,
) -> Result {
    replace_in_executable(executable, node, unsafe { any_kind(&record) }?)
}

/// The parameters' addresses are the node's own, as the reference says.
fn describe_kernel(node: Handle) -> Result<CUDA_KERNEL_NODE_PARAMS> {
    let Work::Kernel(kernel) = work_of(node)? else { return Err(INVALID_VALUE) };
    let Launch { grid, block, shared_bytes, .. } = kernel.launch;
    let ([gridDimX, gridDimY, gridDimZ], [blockDimX, blockDimY, blockDimZ]) = (grid, block);
    Ok(CUDA_KERNEL_NODE_PARAMS {
        func: kernel.function.handle.raw(),
        gridDimX,
        gridDimY,
        gridDimZ,
        blockDimX,
        blockDimY,
        blockDimZ,
        sharedMemBytes: shared_bytes,
        kernelParams: kernel.addresses.as_ptr().cast_mut().cast(),
        ..Default::default()
    })
}

pub fn cuGraphKernelNodeGetParams(node: Handle, out: Out<CUDA_KERNEL_NODE_PARAMS_v1>) -> Result {
    let record = describe_kernel(node)?;
    out.set(kernel_record!(CUDA_KERNEL_NODE_PARAMS_v1 from record))
}

pub fn cuGraphKernelNodeGetParams_v2(node: Handle, out: Out<CUDA_KERNEL_NODE_PARAMS>) -> Result {
    out.set(describe_kernel(node)?)
}

pub fn cuGraphKernelNodeSetAttribute(
    node: Handle,
    id: CUkernelNodeAttrID,
    value: In<CUkernelNodeAttrValue>,
) -> Result {
    let Work::Kernel(kernel) = work_of(node)? else { return Err(INVALID_VALUE) };
    let mut launch = kernel.launch;
    launch::apply_attribute(&mut launch, id, &value.get()?)?;
    let work = Work::kernel(kernel.function.clone(), launch, &kernel.parameters)?;
    with_node(node, |node| Ok(std::mem::replace(&mut node.work, work))).map(drop)
}

pub fn cuGraphKernelNodeGetAttribute(
    node: Handle,
    id: CUkernelNodeAttrID,
    out: Out<CUkernelNodeAttrValue>,
) -> Result {
    let Work::Kernel(kernel) = work_of(node)? else { return Err(INVALID_VALUE) };
    if id != CU_LAUNCH_ATTRIBUTE_COOPERATIVE {
        return refuse(format_args!("reading attribute {id} of a kernel node"));
    }
    let mut value = CUkernelNodeAttrValue::default();
    value.cooperative = kernel.launch.cooperative.into();
    out.set(value)
}

pub fn cuGraphMemcpyNodeGetParams(node: Handle, out: Out<CUDA_MEMCPY3D>) -> Result {
    if let Work::Copy(record, _) = work_of(node)? { out.set(record.0) } else { Err(INVALID_VALUE) }
}

pub fn cuGraphMemsetNodeGetParams(node: Handle, out: Out<CUDA_MEMSET_NODE_PARAMS>) -> Result {
    if let Work::Fill(record, _) = work_of(node)? { out.set(record) } else { Err(INVALID_VALUE) }
}

pub fn cuGraphHostNodeGetParams(node: Handle, out: Out<CUDA_HOST_NODE_PARAMS>) -> Result {
    if let Work::Host(record, _) = work_of(node)? { out.set(record.0) } else { Err(INVALID_VALUE) }
}

pub fn cuGraphChildGraphNodeGetGraph(node: Handle, out: Out<CUgraph>) -> Result {
    if let Work::Child(graph) = work_of(node)? {
        out.set(graph.handle.raw())
    } else {
        Err(INVALID_VALUE)
    }
}

pub fn cuGraphEventRecordNodeGetEvent(node: Handle, out: Out<CUevent>) -> Result {
    if let Work::Record(event) = work_of(node)? {
        out.set(event.handle.raw())
    } else {
        Err(INVALID_VALUE)
    }
}

pub fn cuGraphEventWaitNodeGetEvent(node: Handle, out: Out<CUevent>) -> Result {
    if let Work::Wait(event) = work_of(node)? {
        out.set(event.handle.raw())
    } else {
        Err(INVALID_VALUE)
    }
}

pub fn cuGraphAddChildGraphNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    inner: Handle,
) -> Result {
    add(node, graph, after, count, || child(inner))
}

pub fn cuGraphExecChildGraphNodeSetParams(
    executable: Handle,
    node: Handle,
    inner: Handle,
) -> Result {
    replace_in_executable(executable, node, Work::Child(GRAPHS.get(inner)?))
}

pub unsafe fn cuGraphAddKernelNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_KERNEL_NODE_PARAMS_v1>,
) -> Result {
    add(node, graph, after, count, || unsafe { kernel_v1(record.get()?) })
}

pub unsafe fn cuGraphKernelNodeSetParams(
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS_v1>,
) -> Result {
    replace(node, unsafe { kernel_v1(record.get()?) }?)
}

pub unsafe fn cuGraphExecKernelNodeSetParams(
    executable: Handle,
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS_v1>,
) -> Result {
    replace_in_executable(executable, node, unsafe { kernel_v1(record.get()?) }?)
}

pub unsafe fn cuGraphAddKernelNode_v2(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    add(node, graph, after, count, || unsafe { kernel(record.get()?) })
}

pub unsafe fn cuGraphKernelNodeSetParams_v2(
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    replace(node, unsafe { kernel(record.get()?) }?)
}

pub unsafe fn cuGraphExecKernelNodeSetParams_v2(
    executable: Handle,
    node: Handle,
    record: In<CUDA_KERNEL_NODE_PARAMS>,
) -> Result {
    replace_in_executable(executable, node, unsafe { kernel(record.get()?) }?)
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

pub unsafe fn cuGraphAddHostNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    record: In<CUDA_HOST_NODE_PARAMS>,
) -> Result {
    add(node, graph, after, count, || unsafe { Work::host(record.get()?) })
}

pub unsafe fn cuGraphHostNodeSetParams(node: Handle, record: In<CUDA_HOST_NODE_PARAMS>) -> Result {
    replace(node, unsafe { Work::host(record.get()?) }?)
}

pub unsafe fn cuGraphExecHostNodeSetParams(
    executable: Handle,
    node: Handle,
    record: In<CUDA_HOST_NODE_PARAMS>,
) -> Result {
    replace_in_executable(executable, node, unsafe { Work::host(record.get()?) }?)
}

pub fn cuGraphAddEventRecordNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    event: Handle,
) -> Result {
    add(node, graph, after, count, || EVENTS.get(event).map(Work::Record))
}

pub fn cuGraphEventRecordNodeSetEvent(node: Handle, event: Handle) -> Result {
    replace(node, EVENTS.get(event).map(Work::Record)?)
}

pub fn cuGraphExecEventRecordNodeSetEvent(
    executable: Handle,
    node: Handle,
    event: Handle,
) -> Result {
    replace_in_executable(executable, node, EVENTS.get(event).map(Work::Record)?)
}

pub fn cuGraphAddEventWaitNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    event: Handle,
) -> Result {
    add(node, graph, after, count, || EVENTS.get(event).map(Work::Wait))
}

pub fn cuGraphEventWaitNodeSetEvent(node: Handle, event: Handle) -> Result {
    replace(node, EVENTS.get(event).map(Work::Wait)?)
}

pub fn cuGraphExecEventWaitNodeSetEvent(executable: Handle, node: Handle, event: Handle) -> Result {
    replace_in_executable(executable, node, EVENTS.get(event).map(Work::Wait)?)
}
