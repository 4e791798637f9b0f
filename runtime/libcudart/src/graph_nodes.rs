//! Each kind of graph node: adding it, and reading and changing its parameters.

use crate::copy::{self, Linear};
use crate::prelude::*;
use crate::version::{Word, is_cuda_12, with_edge_data};
use crate::{context, registry};

type Node = CUgraphNode;

fn kernel_to_driver(kernel: cudaKernelNodeParams) -> Result<CUDA_KERNEL_NODE_PARAMS> {
    Ok(CUDA_KERNEL_NODE_PARAMS {
        func: registry::function(kernel.func)?,
        gridDimX: kernel.gridDim.x,
        gridDimY: kernel.gridDim.y,
        gridDimZ: kernel.gridDim.z,
        blockDimX: kernel.blockDim.x,
        blockDimY: kernel.blockDim.y,
        blockDimZ: kernel.blockDim.z,
        sharedMemBytes: kernel.sharedMemBytes,
        kernelParams: kernel.kernelParams,
        extra: kernel.extra,
        ..Default::default()
    })
}

fn kernel_from_driver(kernel: CUDA_KERNEL_NODE_PARAMS) -> Result<cudaKernelNodeParams> {
    let loaded_by_hand = (!kernel.kern.is_null()).then_some(kernel.kern);
    Ok(cudaKernelNodeParams {
        func: registry::host_function(kernel.kern)
            .or(loaded_by_hand)
            .ok_or(cudaErrorInvalidDeviceFunction)?,
        gridDim: dim3 { x: kernel.gridDimX, y: kernel.gridDimY, z: kernel.gridDimZ },
        blockDim: dim3 { x: kernel.blockDimX, y: kernel.blockDimY, z: kernel.blockDimZ },
        sharedMemBytes: kernel.sharedMemBytes,
        kernelParams: kernel.kernelParams,
        extra: kernel.extra,
    })
}

/// The two APIs lay these out alike, except for kernels and copies.
unsafe fn node_to_driver(node: *const cudaGraphNodeParams) -> Result<CUgraphNodeParams> {
    // SAFETY: the type says which member of the union is set, and both forms have one size.
    unsafe {
        let node = read(node)?;
        let mut converted = std::mem::transmute::<cudaGraphNodeParams, CUgraphNodeParams>(node);
        match node.type_ {
            cudaGraphNodeTypeKernel => {
                let given = node.variant.kernel;
                let function = match given.functionType {
                    cudaKernelFunctionTypeFunction if !is_cuda_12()? => given.variant.cuFunc,
                    _ => registry::function(given.variant.func)?,
                };
                let kernel = &mut converted.variant.kernel;
                (kernel.func, kernel.kern, kernel.ctx) = (function, null_mut(), null_mut());
            }
            cudaGraphNodeTypeMemcpy => {
                converted.variant.memcpy = CUDA_MEMCPY_NODE_PARAMS {
                    copyCtx: context::current()?,
                    copyParams: copy::to_driver(&node.variant.memcpy.copyParams)?,
                    ..Default::default()
                };
            }
            cudaGraphNodeTypeMemset => converted.variant.memset.ctx = context::current()?,
            _ => {}
        }
        Ok(converted)
    }
}

fn node_from_driver(node: CUgraphNodeParams) -> cudaGraphNodeParams {
    // SAFETY: the type says which member of the union is set, and both forms have one size.
    unsafe {
        let mut converted = std::mem::transmute::<CUgraphNodeParams, cudaGraphNodeParams>(node);
        match node.type_ {
            CU_GRAPH_NODE_TYPE_KERNEL => {
                let (given, kernel) = (node.variant.kernel, &mut converted.variant.kernel);
                kernel.ctx = null_mut();
                (kernel.variant.func, kernel.functionType) =
                    match registry::host_function(given.kern) {
                        Some(host) => (host, cudaKernelFunctionTypeDeviceEntry),
                        None if given.kern.is_null() => {
                            (given.func, cudaKernelFunctionTypeFunction)
                        }
                        None => (given.kern, cudaKernelFunctionTypeKernel),
                    };
            }
            CU_GRAPH_NODE_TYPE_MEMCPY => {
                let copyParams = copy::from_driver(&node.variant.memcpy.copyParams);
                converted.variant.memcpy =
                    cudaMemcpyNodeParams { copyParams, ..Default::default() };
            }
            _ => {}
        }
        converted
    }
}

unsafe fn add_node(
    node: *mut Node,
    graph: CUgraph,
    after: *const Node,
    [edges, count, parameters]: [Word; 3],
) -> Result {
    let parameters = parameters.pointer::<cudaGraphNodeParams>();
    // SAFETY: the caller's pointers are null or valid.
    unsafe {
        let mut converted = node_to_driver(parameters)?;
        cuGraphAddNode_v2(node, graph, after, edges.pointer(), count.0, &mut converted)?;
        // These two kinds have outputs.
        if matches!(converted.type_, CU_GRAPH_NODE_TYPE_MEM_ALLOC | CU_GRAPH_NODE_TYPE_CONDITIONAL)
        {
            write(parameters.cast(), converted)?;
        }
    }
    Ok(())
}

/// Where a copy's parameters go.
enum CopyTarget {
    NewNode(*mut Node, CUgraph, *const Node, usize),
    Node(Node),
    ExecNode(CUgraphExec, Node),
}

impl CopyTarget {
    unsafe fn set(self, copy: cudaMemcpy3DParms) -> Result {
        let (copy, context) = (&copy::to_driver(&copy)?, context::current()?);
        // SAFETY: the caller's pointers are null or valid.
        unsafe {
            match self {
                Self::NewNode(node, graph, after, count) => {
                    cuGraphAddMemcpyNode(node, graph, after, count, copy, context)
                }
                Self::Node(node) => cuGraphMemcpyNodeSetParams(node, copy),
                Self::ExecNode(exec, node) => {
                    cuGraphExecMemcpyNodeSetParams(exec, node, copy, context)
                }
            }
        }
    }

    unsafe fn set_linear(self, copy: Linear) -> Result {
        // SAFETY: the caller's pointers are null or valid.
        unsafe { self.set(copy.rows(copy.size, copy.size, 1)) }
    }
}

/// Exports the four forms in which one target takes a copy.
macro_rules! copy_forms {
    ($target:ident($($place:ident: $type:ty),*): $full:ident $linear:ident $to:ident $from:ident) => {
        api! {
            context fn $full($($place: $type,)* copy: *const cudaMemcpy3DParms) {
                CopyTarget::$target($($place),*).set(read(copy)?)
            }

            context fn $linear(
                $($place: $type,)* destination: CUdeviceptr, source: CUdeviceptr, size: usize, kind: cudaMemcpyKind,
            ) {
                CopyTarget::$target($($place),*).set_linear(Linear { destination, source, size, kind })
            }

            context fn $to(
                $($place: $type,)* symbol: *const c_void, source: CUdeviceptr, size: usize, offset: usize,
                kind: cudaMemcpyKind,
            ) {
                let copy = Linear::to_symbol(symbol, source, size, offset, kind)?;
                CopyTarget::$target($($place),*).set_linear(copy)
            }

            context fn $from(
                $($place: $type,)* destination: CUdeviceptr, symbol: *const c_void, size: usize, offset: usize,
                kind: cudaMemcpyKind,
            ) {
                let copy = Linear::from_symbol(destination, symbol, size, offset, kind)?;
                CopyTarget::$target($($place),*).set_linear(copy)
            }
        }
    };
}

copy_forms! { NewNode(node: *mut Node, graph: CUgraph, after: *const Node, count: usize):
    cudaGraphAddMemcpyNode cudaGraphAddMemcpyNode1D
    cudaGraphAddMemcpyNodeToSymbol cudaGraphAddMemcpyNodeFromSymbol
}
copy_forms! { Node(node: Node):
    cudaGraphMemcpyNodeSetParams cudaGraphMemcpyNodeSetParams1D
    cudaGraphMemcpyNodeSetParamsToSymbol cudaGraphMemcpyNodeSetParamsFromSymbol
}
copy_forms! { ExecNode(exec: CUgraphExec, node: Node):
    cudaGraphExecMemcpyNodeSetParams cudaGraphExecMemcpyNodeSetParams1D
    cudaGraphExecMemcpyNodeSetParamsToSymbol cudaGraphExecMemcpyNodeSetParamsFromSymbol
}

api! {
    context fn cudaGraphMemcpyNodeGetParams(node: Node, result: *mut cudaMemcpy3DParms) {
        let mut copy = CUDA_MEMCPY3D::default();
        cuGraphMemcpyNodeGetParams(node, &mut copy)?;
        write(result, copy::from_driver(&copy))
    }

    context fn cudaGraphAddKernelNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, kernel: *const cudaKernelNodeParams,
    ) {
        let kernel = read(kernel)?;
        cuGraphAddKernelNode_v2(node, graph, after, count, &kernel_to_driver(kernel)?)
            .map_err(|error| crate::launch::explain_shape(error, kernel.gridDim, kernel.blockDim))
    }

    context fn cudaGraphKernelNodeGetParams(node: Node, result: *mut cudaKernelNodeParams) {
        let mut kernel = CUDA_KERNEL_NODE_PARAMS::default();
        cuGraphKernelNodeGetParams_v2(node, &mut kernel)?;
        write(result, kernel_from_driver(kernel)?)
    }

    context fn cudaGraphKernelNodeSetParams(node: Node, kernel: *const cudaKernelNodeParams) {
        cuGraphKernelNodeSetParams_v2(node, &kernel_to_driver(read(kernel)?)?)
    }

    context fn cudaGraphExecKernelNodeSetParams(exec: CUgraphExec, node: Node, kernel: *const cudaKernelNodeParams) {
        cuGraphExecKernelNodeSetParams_v2(exec, node, &kernel_to_driver(read(kernel)?)?)
    }

    context fn cudaGraphAddMemsetNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, fill: *const CUDA_MEMSET_NODE_PARAMS,
    ) {
        cuGraphAddMemsetNode(node, graph, after, count, fill, context::current()?)
    }

    context fn cudaGraphExecMemsetNodeSetParams(exec: CUgraphExec, node: Node, fill: *const CUDA_MEMSET_NODE_PARAMS) {
        cuGraphExecMemsetNodeSetParams(exec, node, fill, context::current()?)
    }

    context fn cudaGraphAddNode(
        node: *mut Node, graph: CUgraph, after: *const Node, fourth: Word, fifth: Word, sixth: Word,
    ) {
        add_node(node, graph, after, with_edge_data([fourth, fifth, sixth])?)
    }

    context fn cudaGraphAddNode_v2(
        node: *mut Node, graph: CUgraph, after: *const Node, edges: Word, count: Word, parameters: Word,
    ) {
        add_node(node, graph, after, [edges, count, parameters])
    }

    context fn cudaGraphNodeGetParams(node: Node, result: *mut cudaGraphNodeParams) {
        let mut parameters = CUgraphNodeParams::default();
        cuGraphNodeGetParams(node, &mut parameters)?;
        write(result, node_from_driver(parameters))
    }

    context fn cudaGraphNodeSetParams(node: Node, parameters: *const cudaGraphNodeParams) {
        cuGraphNodeSetParams(node, &mut node_to_driver(parameters)?)
    }

    context fn cudaGraphExecNodeSetParams(exec: CUgraphExec, node: Node, parameters: *const cudaGraphNodeParams) {
        cuGraphExecNodeSetParams(exec, node, &mut node_to_driver(parameters)?)
    }
}

forward! {
    context fn cudaGraphAddEmptyNode = cuGraphAddEmptyNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize,
    );

    context fn cudaGraphKernelNodeCopyAttributes = cuGraphKernelNodeCopyAttributes(destination: Node, source: Node);
    context fn cudaGraphKernelNodeGetAttribute = cuGraphKernelNodeGetAttribute(
        node: Node, attribute: CUkernelNodeAttrID, value: *mut CUkernelNodeAttrValue,
    );
    context fn cudaGraphKernelNodeSetAttribute = cuGraphKernelNodeSetAttribute(
        node: Node, attribute: CUkernelNodeAttrID, value: *const CUkernelNodeAttrValue,
    );

    context fn cudaGraphMemsetNodeGetParams = cuGraphMemsetNodeGetParams(node: Node, fill: *mut CUDA_MEMSET_NODE_PARAMS);
    context fn cudaGraphMemsetNodeSetParams = cuGraphMemsetNodeSetParams(node: Node, fill: *const CUDA_MEMSET_NODE_PARAMS);

    context fn cudaGraphAddHostNode = cuGraphAddHostNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, call: *const CUDA_HOST_NODE_PARAMS,
    );
    context fn cudaGraphHostNodeGetParams = cuGraphHostNodeGetParams(node: Node, call: *mut CUDA_HOST_NODE_PARAMS);
    context fn cudaGraphHostNodeSetParams = cuGraphHostNodeSetParams(node: Node, call: *const CUDA_HOST_NODE_PARAMS);
    context fn cudaGraphExecHostNodeSetParams = cuGraphExecHostNodeSetParams(
        exec: CUgraphExec, node: Node, call: *const CUDA_HOST_NODE_PARAMS,
    );

    context fn cudaGraphAddChildGraphNode = cuGraphAddChildGraphNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, child: CUgraph,
    );
    context fn cudaGraphChildGraphNodeGetGraph = cuGraphChildGraphNodeGetGraph(node: Node, child: *mut CUgraph);
    context fn cudaGraphExecChildGraphNodeSetParams = cuGraphExecChildGraphNodeSetParams(
        exec: CUgraphExec, node: Node, child: CUgraph,
    );

    context fn cudaGraphAddEventRecordNode = cuGraphAddEventRecordNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, event: CUevent,
    );
    context fn cudaGraphEventRecordNodeGetEvent = cuGraphEventRecordNodeGetEvent(node: Node, event: *mut CUevent);
    context fn cudaGraphEventRecordNodeSetEvent = cuGraphEventRecordNodeSetEvent(node: Node, event: CUevent);
    context fn cudaGraphExecEventRecordNodeSetEvent = cuGraphExecEventRecordNodeSetEvent(
        exec: CUgraphExec, node: Node, event: CUevent,
    );

    context fn cudaGraphAddEventWaitNode = cuGraphAddEventWaitNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, event: CUevent,
    );
    context fn cudaGraphEventWaitNodeGetEvent = cuGraphEventWaitNodeGetEvent(node: Node, event: *mut CUevent);
    context fn cudaGraphEventWaitNodeSetEvent = cuGraphEventWaitNodeSetEvent(node: Node, event: CUevent);
    context fn cudaGraphExecEventWaitNodeSetEvent = cuGraphExecEventWaitNodeSetEvent(
        exec: CUgraphExec, node: Node, event: CUevent,
    );

    context fn cudaGraphAddMemAllocNode = cuGraphAddMemAllocNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, request: *mut CUDA_MEM_ALLOC_NODE_PARAMS,
    );
    context fn cudaGraphMemAllocNodeGetParams = cuGraphMemAllocNodeGetParams(
        node: Node, request: *mut CUDA_MEM_ALLOC_NODE_PARAMS,
    );
    context fn cudaGraphAddMemFreeNode = cuGraphAddMemFreeNode(
        node: *mut Node, graph: CUgraph, after: *const Node, count: usize, address: CUdeviceptr,
    );
    context fn cudaGraphMemFreeNodeGetParams = cuGraphMemFreeNodeGetParams(node: Node, address: *mut CUdeviceptr);
}
