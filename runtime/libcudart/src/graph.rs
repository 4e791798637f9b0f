//! Graphs as wholes: their shape, their executable form, and what they own.

use crate::prelude::*;
use crate::version::{Word, with_edge_data};

api! {
    context fn cudaGraphConditionalHandleCreate(handle: *mut u64, graph: CUgraph, default: u32, flags: u32) {
        cuGraphConditionalHandleCreate(handle, graph, null_mut(), default, flags)
    }

    context fn cudaGraphGetEdges(
        graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, fourth: Word, fifth: Word,
    ) {
        let [edges, count] = with_edge_data([fourth, fifth])?;
        cuGraphGetEdges_v2(graph, from, to, edges.pointer(), count.pointer())
    }

    context fn cudaGraphNodeGetDependencies(node: CUgraphNode, nodes: *mut CUgraphNode, third: Word, fourth: Word) {
        let [edges, count] = with_edge_data([third, fourth])?;
        cuGraphNodeGetDependencies_v2(node, nodes, edges.pointer(), count.pointer())
    }

    context fn cudaGraphNodeGetDependentNodes(node: CUgraphNode, nodes: *mut CUgraphNode, third: Word, fourth: Word) {
        let [edges, count] = with_edge_data([third, fourth])?;
        cuGraphNodeGetDependentNodes_v2(node, nodes, edges.pointer(), count.pointer())
    }

    context fn cudaGraphAddDependencies(
        graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, fourth: Word, fifth: Word,
    ) {
        let [edges, count] = with_edge_data([fourth, fifth])?;
        cuGraphAddDependencies_v2(graph, from, to, edges.pointer(), count.0)
    }

    context fn cudaGraphRemoveDependencies(
        graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, fourth: Word, fifth: Word,
    ) {
        let [edges, count] = with_edge_data([fourth, fifth])?;
        cuGraphRemoveDependencies_v2(graph, from, to, edges.pointer(), count.0)
    }
}

forward! {
    context fn cudaGraphCreate = cuGraphCreate(graph: *mut CUgraph, flags: u32);
    context fn cudaGraphDestroy = cuGraphDestroy(graph: CUgraph);
    context fn cudaGraphClone = cuGraphClone(clone: *mut CUgraph, graph: CUgraph);
    context fn cudaGraphDebugDotPrint = cuGraphDebugDotPrint(graph: CUgraph, path: *const c_char, flags: u32);
    context fn cudaGraphGetNodes = cuGraphGetNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize);
    context fn cudaGraphGetRootNodes = cuGraphGetRootNodes(graph: CUgraph, nodes: *mut CUgraphNode, count: *mut usize);
    context fn cudaGraphConditionalHandleCreate_v2 = cuGraphConditionalHandleCreate(
        handle: *mut u64, graph: CUgraph, context: CUcontext, default: u32, flags: u32,
    );
    context fn cudaGraphGetId = cuGraphGetId(graph: CUgraph, id: *mut u32);
    context fn cudaGraphExecGetId = cuGraphExecGetId(exec: CUgraphExec, id: *mut u32);
    context fn cudaGraphNodeGetLocalId = cuGraphNodeGetLocalId(node: CUgraphNode, id: *mut u32);
    context fn cudaGraphNodeGetContainingGraph = cuGraphNodeGetContainingGraph(node: CUgraphNode, graph: *mut CUgraph);
    context fn cudaGraphDestroyNode = cuGraphDestroyNode(node: CUgraphNode);
    context fn cudaGraphNodeGetType = cuGraphNodeGetType(node: CUgraphNode, kind: *mut CUgraphNodeType);
    context fn cudaGraphNodeFindInClone = cuGraphNodeFindInClone(
        found: *mut CUgraphNode, node: CUgraphNode, clone: CUgraph,
    );
    context fn cudaGraphGetEdges_v2 = cuGraphGetEdges_v2(
        graph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
    );
    context fn cudaGraphNodeGetDependencies_v2 = cuGraphNodeGetDependencies_v2(
        node: CUgraphNode, nodes: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
    );
    context fn cudaGraphNodeGetDependentNodes_v2 = cuGraphNodeGetDependentNodes_v2(
        node: CUgraphNode, nodes: *mut CUgraphNode, edges: *mut CUgraphEdgeData, count: *mut usize,
    );
    context fn cudaGraphAddDependencies_v2 = cuGraphAddDependencies_v2(
        graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize,
    );
    context fn cudaGraphRemoveDependencies_v2 = cuGraphRemoveDependencies_v2(
        graph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize,
    );

    context fn cudaGraphInstantiate = cuGraphInstantiateWithFlags(exec: *mut CUgraphExec, graph: CUgraph, flags: u64);
    context fn cudaGraphInstantiateWithFlags = cuGraphInstantiateWithFlags(
        exec: *mut CUgraphExec, graph: CUgraph, flags: u64,
    );
    context fn cudaGraphInstantiateWithParams | cudaGraphInstantiateWithParams_ptsz = cuGraphInstantiateWithParams(
        exec: *mut CUgraphExec, graph: CUgraph, parameters: *mut CUDA_GRAPH_INSTANTIATE_PARAMS,
    );
    context fn cudaGraphExecGetFlags = cuGraphExecGetFlags(exec: CUgraphExec, flags: *mut u64);
    context fn cudaGraphExecUpdate = cuGraphExecUpdate_v2(
        exec: CUgraphExec, graph: CUgraph, result: *mut CUgraphExecUpdateResultInfo,
    );
    context fn cudaGraphExecDestroy = cuGraphExecDestroy(exec: CUgraphExec);
    context fn cudaGraphUpload | cudaGraphUpload_ptsz = cuGraphUpload(exec: CUgraphExec, stream: CUstream);
    context fn cudaGraphLaunch | cudaGraphLaunch_ptsz = cuGraphLaunch(exec: CUgraphExec, stream: CUstream);
    context fn cudaGraphNodeSetEnabled = cuGraphNodeSetEnabled(exec: CUgraphExec, node: CUgraphNode, is_enabled: u32);
    context fn cudaGraphNodeGetEnabled = cuGraphNodeGetEnabled(
        exec: CUgraphExec, node: CUgraphNode, is_enabled: *mut u32,
    );

    driver fn cudaDeviceGraphMemTrim = cuDeviceGraphMemTrim(device: CUdevice);
    driver fn cudaDeviceGetGraphMemAttribute = cuDeviceGetGraphMemAttribute(
        device: CUdevice, attribute: CUgraphMem_attribute, value: *mut c_void,
    );
    driver fn cudaDeviceSetGraphMemAttribute = cuDeviceSetGraphMemAttribute(
        device: CUdevice, attribute: CUgraphMem_attribute, value: *mut c_void,
    );

    context fn cudaUserObjectCreate = cuUserObjectCreate(
        object: *mut CUuserObject, data: *mut c_void, destroy: CUhostFn, count: u32, flags: u32,
    );
    context fn cudaUserObjectRetain = cuUserObjectRetain(object: CUuserObject, count: u32);
    context fn cudaUserObjectRelease = cuUserObjectRelease(object: CUuserObject, count: u32);
    context fn cudaGraphRetainUserObject = cuGraphRetainUserObject(
        graph: CUgraph, object: CUuserObject, count: u32, flags: u32,
    );
    context fn cudaGraphReleaseUserObject = cuGraphReleaseUserObject(graph: CUgraph, object: CUuserObject, count: u32);
}
