// Written by generate.py.

/// Calls a macro with the signature of each driver function that `cuda.h` selects by default.
#[macro_export]
macro_rules! for_each_driver_function {
    ($callback:ident) => {
        $callback! {
            fn cuArray3DCreate_v2(pHandle: *mut CUarray, pAllocateArray: *const CUDA_ARRAY3D_DESCRIPTOR);
            fn cuArray3DGetDescriptor_v2(pArrayDescriptor: *mut CUDA_ARRAY3D_DESCRIPTOR, hArray: CUarray);
            fn cuArrayCreate_v2(pHandle: *mut CUarray, pAllocateArray: *const CUDA_ARRAY_DESCRIPTOR);
            fn cuArrayDestroy(hArray: CUarray);
            fn cuArrayGetDescriptor_v2(pArrayDescriptor: *mut CUDA_ARRAY_DESCRIPTOR, hArray: CUarray);
            fn cuArrayGetMemoryRequirements(memoryRequirements: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, array: CUarray, device: CUdevice);
            fn cuArrayGetPlane(pPlaneArray: *mut CUarray, hArray: CUarray, planeIdx: u32);
            fn cuArrayGetSparseProperties(sparseProperties: *mut CUDA_ARRAY_SPARSE_PROPERTIES, array: CUarray);
            fn cuCheckpointOperationComplete(handle: CUcheckpointOperationHandle);
            fn cuCheckpointProcessCheckpoint(pid: i32, args: *mut CUcheckpointCheckpointArgs);
            fn cuCheckpointProcessGetRestoreThreadId(pid: i32, tid: *mut i32);
            fn cuCheckpointProcessGetState(pid: i32, state: *mut CUprocessState);
            fn cuCheckpointProcessLock(pid: i32, args: *mut CUcheckpointLockArgs);
            fn cuCheckpointProcessRestore(pid: i32, args: *mut CUcheckpointRestoreArgs);
            fn cuCheckpointProcessUnlock(pid: i32, args: *mut CUcheckpointUnlockArgs);
            fn cuCoredumpDeregisterCompleteCallback(callback: CUcoredumpCallbackHandle);
            fn cuCoredumpDeregisterStartCallback(callback: CUcoredumpCallbackHandle);
            fn cuCoredumpGetAttribute(attrib: CUcoredumpSettings, value: *mut c_void, size: *mut usize);
            fn cuCoredumpGetAttributeGlobal(attrib: CUcoredumpSettings, value: *mut c_void, size: *mut usize);
            fn cuCoredumpRegisterCompleteCallback(callback: CUcoredumpStatusCallback, userData: *mut c_void, callbackOut: *mut CUcoredumpCallbackHandle);
            fn cuCoredumpRegisterStartCallback(callback: CUcoredumpStatusCallback, userData: *mut c_void, callbackOut: *mut CUcoredumpCallbackHandle);
            fn cuCoredumpSetAttribute(attrib: CUcoredumpSettings, value: *mut c_void, size: *mut usize);
            fn cuCoredumpSetAttributeGlobal(attrib: CUcoredumpSettings, value: *mut c_void, size: *mut usize);
            fn cuCtxAttach(pctx: *mut CUcontext, flags: u32);
            fn cuCtxCreate_v4(pctx: *mut CUcontext, ctxCreateParams: *mut CUctxCreateParams, flags: u32, dev: CUdevice);
            fn cuCtxDestroy_v2(ctx: CUcontext);
            fn cuCtxDetach(ctx: CUcontext);
            fn cuCtxDisablePeerAccess(peerContext: CUcontext);
            fn cuCtxEnablePeerAccess(peerContext: CUcontext, Flags: u32);
            fn cuCtxFromGreenCtx(pContext: *mut CUcontext, hCtx: CUgreenCtx);
            fn cuCtxGetApiVersion(ctx: CUcontext, version: *mut u32);
            fn cuCtxGetCacheConfig(pconfig: *mut CUfunc_cache);
            fn cuCtxGetCurrent(pctx: *mut CUcontext);
            fn cuCtxGetDevResource(hCtx: CUcontext, resource: *mut CUdevResource, type_: CUdevResourceType);
            fn cuCtxGetDevice(device: *mut CUdevice);
            fn cuCtxGetDevice_v2(device: *mut CUdevice, ctx: CUcontext);
            fn cuCtxGetExecAffinity(pExecAffinity: *mut CUexecAffinityParam, type_: CUexecAffinityType);
            fn cuCtxGetFlags(flags: *mut u32);
            fn cuCtxGetId(ctx: CUcontext, ctxId: *mut u64);
            fn cuCtxGetLimit(pvalue: *mut usize, limit: CUlimit);
            fn cuCtxGetSharedMemConfig(pConfig: *mut CUsharedconfig);
            fn cuCtxGetStreamPriorityRange(leastPriority: *mut i32, greatestPriority: *mut i32);
            fn cuCtxPopCurrent_v2(pctx: *mut CUcontext);
            fn cuCtxPushCurrent_v2(ctx: CUcontext);
            fn cuCtxRecordEvent(hCtx: CUcontext, hEvent: CUevent);
            fn cuCtxResetPersistingL2Cache();
            fn cuCtxSetCacheConfig(config: CUfunc_cache);
            fn cuCtxSetCurrent(ctx: CUcontext);
            fn cuCtxSetFlags(flags: u32);
            fn cuCtxSetLimit(limit: CUlimit, value: usize);
            fn cuCtxSetSharedMemConfig(config: CUsharedconfig);
            fn cuCtxSynchronize();
            fn cuCtxSynchronize_v2(ctx: CUcontext);
            fn cuCtxWaitEvent(hCtx: CUcontext, hEvent: CUevent);
            fn cuDestroyExternalMemory(extMem: CUexternalMemory);
            fn cuDestroyExternalSemaphore(extSem: CUexternalSemaphore);
            fn cuDevResourceGenerateDesc(phDesc: *mut CUdevResourceDesc, resources: *mut CUdevResource, nbResources: u32);
            fn cuDevSmResourceSplit(result: *mut CUdevResource, nbGroups: u32, input: *const CUdevResource, remainder: *mut CUdevResource, flags: u32, groupParams: *mut CU_DEV_SM_RESOURCE_GROUP_PARAMS);
            fn cuDevSmResourceSplitByCount(result: *mut CUdevResource, nbGroups: *mut u32, input: *const CUdevResource, remainder: *mut CUdevResource, flags: u32, minCount: u32);
            fn cuDeviceCanAccessPeer(canAccessPeer: *mut i32, dev: CUdevice, peerDev: CUdevice);
            fn cuDeviceComputeCapability(major: *mut i32, minor: *mut i32, dev: CUdevice);
            fn cuDeviceGet(device: *mut CUdevice, ordinal: i32);
            fn cuDeviceGetAttribute(pi: *mut i32, attrib: CUdevice_attribute, dev: CUdevice);
            fn cuDeviceGetByPCIBusId(dev: *mut CUdevice, pciBusId: *const c_char);
            fn cuDeviceGetCliqueCount(count: *mut usize, dev: CUdevice);
            fn cuDeviceGetCliqueInfo(cliqueInfo: *mut CUcliqueInfo, count: *mut usize, dev: CUdevice);
            fn cuDeviceGetCount(count: *mut i32);
            fn cuDeviceGetDefaultMemPool(pool_out: *mut CUmemoryPool, dev: CUdevice);
            fn cuDeviceGetDevResource(device: CUdevice, resource: *mut CUdevResource, type_: CUdevResourceType);
            fn cuDeviceGetExecAffinitySupport(pi: *mut i32, type_: CUexecAffinityType, dev: CUdevice);
            fn cuDeviceGetFabricClusterUuid(uuid: *mut CUuuid, dev: CUdevice);
            fn cuDeviceGetGraphMemAttribute(device: CUdevice, attr: CUgraphMem_attribute, value: *mut c_void);
            fn cuDeviceGetHostAtomicCapabilities(capabilities: *mut u32, operations: *const CUatomicOperation, count: u32, dev: CUdevice);
            fn cuDeviceGetLuid(luid: *mut c_char, deviceNodeMask: *mut u32, dev: CUdevice);
            fn cuDeviceGetMemPool(pool: *mut CUmemoryPool, dev: CUdevice);
            fn cuDeviceGetName(name: *mut c_char, len: i32, dev: CUdevice);
            fn cuDeviceGetNvSciSyncAttributes(nvSciSyncAttrList: *mut c_void, dev: CUdevice, flags: i32);
            fn cuDeviceGetP2PAtomicCapabilities(capabilities: *mut u32, operations: *const CUatomicOperation, count: u32, srcDevice: CUdevice, dstDevice: CUdevice);
            fn cuDeviceGetP2PAttribute(value: *mut i32, attrib: CUdevice_P2PAttribute, srcDevice: CUdevice, dstDevice: CUdevice);
            fn cuDeviceGetPCIBusId(pciBusId: *mut c_char, len: i32, dev: CUdevice);
            fn cuDeviceGetProperties(prop: *mut CUdevprop, dev: CUdevice);
            fn cuDeviceGetTexture1DLinearMaxWidth(maxWidthInElements: *mut usize, format: CUarray_format, numChannels: u32, dev: CUdevice);
            fn cuDeviceGetUuid_v2(uuid: *mut CUuuid, dev: CUdevice);
            fn cuDeviceGraphMemTrim(device: CUdevice);
            fn cuDevicePrimaryCtxGetState(dev: CUdevice, flags: *mut u32, active: *mut i32);
            fn cuDevicePrimaryCtxRelease_v2(dev: CUdevice);
            fn cuDevicePrimaryCtxReset_v2(dev: CUdevice);
            fn cuDevicePrimaryCtxRetain(pctx: *mut CUcontext, dev: CUdevice);
            fn cuDevicePrimaryCtxSetFlags_v2(dev: CUdevice, flags: u32);
            fn cuDeviceRegisterAsyncNotification(device: CUdevice, callbackFunc: CUasyncCallback, userData: *mut c_void, callback: *mut CUasyncCallbackHandle);
            fn cuDeviceSetGraphMemAttribute(device: CUdevice, attr: CUgraphMem_attribute, value: *mut c_void);
            fn cuDeviceSetMemPool(dev: CUdevice, pool: CUmemoryPool);
            fn cuDeviceTotalMem_v2(bytes: *mut usize, dev: CUdevice);
            fn cuDeviceUnregisterAsyncNotification(device: CUdevice, callback: CUasyncCallbackHandle);
            fn cuDriverGetVersion(driverVersion: *mut i32);
            fn cuEventCreate(phEvent: *mut CUevent, Flags: u32);
            fn cuEventDestroy_v2(hEvent: CUevent);
            fn cuEventElapsedTime_v2(pMilliseconds: *mut f32, hStart: CUevent, hEnd: CUevent);
            fn cuEventQuery(hEvent: CUevent);
            fn cuEventRecord(hEvent: CUevent, hStream: CUstream);
            fn cuEventRecordWithFlags(hEvent: CUevent, hStream: CUstream, flags: u32);
            fn cuEventSynchronize(hEvent: CUevent);
            fn cuExternalMemoryGetMappedBuffer(devPtr: *mut CUdeviceptr, extMem: CUexternalMemory, bufferDesc: *const CUDA_EXTERNAL_MEMORY_BUFFER_DESC);
            fn cuExternalMemoryGetMappedMipmappedArray(mipmap: *mut CUmipmappedArray, extMem: CUexternalMemory, mipmapDesc: *const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC);
            fn cuFabricCpyBatchAsync(numOps: usize, opList: *mut CUDA_FABRIC_COPY_BATCH_OP, flags: u64, hStream: CUstream);
            fn cuFlushGPUDirectRDMAWrites(target: CUflushGPUDirectRDMAWritesTarget, scope: CUflushGPUDirectRDMAWritesScope);
            fn cuFuncGetAttribute(pi: *mut i32, attrib: CUfunction_attribute, hfunc: CUfunction);
            fn cuFuncGetModule(hmod: *mut CUmodule, hfunc: CUfunction);
            fn cuFuncGetName(name: *mut *const c_char, hfunc: CUfunction);
            fn cuFuncGetParamCount(func: CUfunction, paramCount: *mut usize);
            fn cuFuncGetParamInfo(func: CUfunction, paramIndex: usize, paramOffset: *mut usize, paramSize: *mut usize);
            fn cuFuncIsLoaded(state: *mut CUfunctionLoadingState, function: CUfunction);
            fn cuFuncLoad(function: CUfunction);
            fn cuFuncSetAttribute(hfunc: CUfunction, attrib: CUfunction_attribute, value: i32);
            fn cuFuncSetBlockShape(hfunc: CUfunction, x: i32, y: i32, z: i32);
            fn cuFuncSetCacheConfig(hfunc: CUfunction, config: CUfunc_cache);
            fn cuFuncSetSharedMemConfig(hfunc: CUfunction, config: CUsharedconfig);
            fn cuFuncSetSharedSize(hfunc: CUfunction, bytes: u32);
            fn cuGetErrorName(error: CUresult, pStr: *mut *const c_char);
            fn cuGetErrorString(error: CUresult, pStr: *mut *const c_char);
            fn cuGetExportTable(ppExportTable: *mut *const c_void, pExportTableId: *const CUuuid);
            fn cuGetProcAddress_v2(symbol: *const c_char, pfn: *mut *mut c_void, cudaVersion: i32, flags: cuuint64_t, symbolStatus: *mut CUdriverProcAddressQueryResult);
            fn cuGraphAddBatchMemOpNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, nodeParams: *const CUDA_BATCH_MEM_OP_NODE_PARAMS);
            fn cuGraphAddChildGraphNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, childGraph: CUgraph);
            fn cuGraphAddDependencies_v2(hGraph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edgeData: *const CUgraphEdgeData, numDependencies: usize);
            fn cuGraphAddEmptyNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize);
            fn cuGraphAddEventRecordNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, event: CUevent);
            fn cuGraphAddEventWaitNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, event: CUevent);
            fn cuGraphAddExternalSemaphoresSignalNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, nodeParams: *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS);
            fn cuGraphAddExternalSemaphoresWaitNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, nodeParams: *const CUDA_EXT_SEM_WAIT_NODE_PARAMS);
            fn cuGraphAddHostNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, nodeParams: *const CUDA_HOST_NODE_PARAMS);
            fn cuGraphAddKernelNode_v2(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, nodeParams: *const CUDA_KERNEL_NODE_PARAMS);
            fn cuGraphAddMemAllocNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, nodeParams: *mut CUDA_MEM_ALLOC_NODE_PARAMS);
            fn cuGraphAddMemFreeNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, dptr: CUdeviceptr);
            fn cuGraphAddMemcpyNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, copyParams: *const CUDA_MEMCPY3D, ctx: CUcontext);
            fn cuGraphAddMemsetNode(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, numDependencies: usize, memsetParams: *const CUDA_MEMSET_NODE_PARAMS, ctx: CUcontext);
            fn cuGraphAddNode_v2(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, dependencyData: *const CUgraphEdgeData, numDependencies: usize, nodeParams: *mut CUgraphNodeParams);
            fn cuGraphAddNode_v3(phGraphNode: *mut CUgraphNode, hGraph: CUgraph, dependencies: *const CUgraphNode, dependencyData: *const CUgraphEdgeData, numDependencies: usize, nodeParams: *mut CUgraphNodeParams);
            fn cuGraphBatchMemOpNodeGetParams(hNode: CUgraphNode, nodeParams_out: *mut CUDA_BATCH_MEM_OP_NODE_PARAMS);
            fn cuGraphBatchMemOpNodeSetParams(hNode: CUgraphNode, nodeParams: *const CUDA_BATCH_MEM_OP_NODE_PARAMS);
            fn cuGraphChildGraphNodeGetGraph(hNode: CUgraphNode, phGraph: *mut CUgraph);
            fn cuGraphClone(phGraphClone: *mut CUgraph, originalGraph: CUgraph);
            fn cuGraphConditionalHandleCreate(pHandle_out: *mut CUgraphConditionalHandle, hGraph: CUgraph, ctx: CUcontext, defaultLaunchValue: u32, flags: u32);
            fn cuGraphCreate(phGraph: *mut CUgraph, flags: u32);
            fn cuGraphDebugDotPrint(hGraph: CUgraph, path: *const c_char, flags: u32);
            fn cuGraphDestroy(hGraph: CUgraph);
            fn cuGraphDestroyNode(hNode: CUgraphNode);
            fn cuGraphEventRecordNodeGetEvent(hNode: CUgraphNode, event_out: *mut CUevent);
            fn cuGraphEventRecordNodeSetEvent(hNode: CUgraphNode, event: CUevent);
            fn cuGraphEventWaitNodeGetEvent(hNode: CUgraphNode, event_out: *mut CUevent);
            fn cuGraphEventWaitNodeSetEvent(hNode: CUgraphNode, event: CUevent);
            fn cuGraphExecBatchMemOpNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, nodeParams: *const CUDA_BATCH_MEM_OP_NODE_PARAMS);
            fn cuGraphExecChildGraphNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, childGraph: CUgraph);
            fn cuGraphExecDestroy(hGraphExec: CUgraphExec);
            fn cuGraphExecEventRecordNodeSetEvent(hGraphExec: CUgraphExec, hNode: CUgraphNode, event: CUevent);
            fn cuGraphExecEventWaitNodeSetEvent(hGraphExec: CUgraphExec, hNode: CUgraphNode, event: CUevent);
            fn cuGraphExecExternalSemaphoresSignalNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, nodeParams: *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS);
            fn cuGraphExecExternalSemaphoresWaitNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, nodeParams: *const CUDA_EXT_SEM_WAIT_NODE_PARAMS);
            fn cuGraphExecGetFlags(hGraphExec: CUgraphExec, flags: *mut cuuint64_t);
            fn cuGraphExecGetId(hGraphExec: CUgraphExec, graphId: *mut u32);
            fn cuGraphExecHostNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, nodeParams: *const CUDA_HOST_NODE_PARAMS);
            fn cuGraphExecKernelNodeSetParams_v2(hGraphExec: CUgraphExec, hNode: CUgraphNode, nodeParams: *const CUDA_KERNEL_NODE_PARAMS);
            fn cuGraphExecMemcpyNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, copyParams: *const CUDA_MEMCPY3D, ctx: CUcontext);
            fn cuGraphExecMemsetNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, memsetParams: *const CUDA_MEMSET_NODE_PARAMS, ctx: CUcontext);
            fn cuGraphExecNodeSetParams(hGraphExec: CUgraphExec, hNode: CUgraphNode, nodeParams: *mut CUgraphNodeParams);
            fn cuGraphExecUpdate_v2(hGraphExec: CUgraphExec, hGraph: CUgraph, resultInfo: *mut CUgraphExecUpdateResultInfo);
            fn cuGraphExternalSemaphoresSignalNodeGetParams(hNode: CUgraphNode, params_out: *mut CUDA_EXT_SEM_SIGNAL_NODE_PARAMS);
            fn cuGraphExternalSemaphoresSignalNodeSetParams(hNode: CUgraphNode, nodeParams: *const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS);
            fn cuGraphExternalSemaphoresWaitNodeGetParams(hNode: CUgraphNode, params_out: *mut CUDA_EXT_SEM_WAIT_NODE_PARAMS);
            fn cuGraphExternalSemaphoresWaitNodeSetParams(hNode: CUgraphNode, nodeParams: *const CUDA_EXT_SEM_WAIT_NODE_PARAMS);
            fn cuGraphGetEdges_v2(hGraph: CUgraph, from: *mut CUgraphNode, to: *mut CUgraphNode, edgeData: *mut CUgraphEdgeData, numEdges: *mut usize);
            fn cuGraphGetId(hGraph: CUgraph, graphId: *mut u32);
            fn cuGraphGetNodes(hGraph: CUgraph, nodes: *mut CUgraphNode, numNodes: *mut usize);
            fn cuGraphGetRootNodes(hGraph: CUgraph, rootNodes: *mut CUgraphNode, numRootNodes: *mut usize);
            fn cuGraphHostNodeGetParams(hNode: CUgraphNode, nodeParams: *mut CUDA_HOST_NODE_PARAMS);
            fn cuGraphHostNodeSetParams(hNode: CUgraphNode, nodeParams: *const CUDA_HOST_NODE_PARAMS);
            fn cuGraphInstantiateWithFlags(phGraphExec: *mut CUgraphExec, hGraph: CUgraph, flags: u64);
            fn cuGraphInstantiateWithParams(phGraphExec: *mut CUgraphExec, hGraph: CUgraph, instantiateParams: *mut CUDA_GRAPH_INSTANTIATE_PARAMS);
            fn cuGraphKernelNodeCopyAttributes(dst: CUgraphNode, src: CUgraphNode);
            fn cuGraphKernelNodeGetAttribute(hNode: CUgraphNode, attr: CUkernelNodeAttrID, value_out: *mut CUkernelNodeAttrValue);
            fn cuGraphKernelNodeGetParams_v2(hNode: CUgraphNode, nodeParams: *mut CUDA_KERNEL_NODE_PARAMS);
            fn cuGraphKernelNodeSetAttribute(hNode: CUgraphNode, attr: CUkernelNodeAttrID, value: *const CUkernelNodeAttrValue);
            fn cuGraphKernelNodeSetParams_v2(hNode: CUgraphNode, nodeParams: *const CUDA_KERNEL_NODE_PARAMS);
            fn cuGraphLaunch(hGraphExec: CUgraphExec, hStream: CUstream);
            fn cuGraphMemAllocNodeGetParams(hNode: CUgraphNode, params_out: *mut CUDA_MEM_ALLOC_NODE_PARAMS);
            fn cuGraphMemFreeNodeGetParams(hNode: CUgraphNode, dptr_out: *mut CUdeviceptr);
            fn cuGraphMemcpyNodeGetParams(hNode: CUgraphNode, nodeParams: *mut CUDA_MEMCPY3D);
            fn cuGraphMemcpyNodeSetParams(hNode: CUgraphNode, nodeParams: *const CUDA_MEMCPY3D);
            fn cuGraphMemsetNodeGetParams(hNode: CUgraphNode, nodeParams: *mut CUDA_MEMSET_NODE_PARAMS);
            fn cuGraphMemsetNodeSetParams(hNode: CUgraphNode, nodeParams: *const CUDA_MEMSET_NODE_PARAMS);
            fn cuGraphNodeFindInClone(phNode: *mut CUgraphNode, hOriginalNode: CUgraphNode, hClonedGraph: CUgraph);
            fn cuGraphNodeGetContainingGraph(hNode: CUgraphNode, phGraph: *mut CUgraph);
            fn cuGraphNodeGetDependencies_v2(hNode: CUgraphNode, dependencies: *mut CUgraphNode, edgeData: *mut CUgraphEdgeData, numDependencies: *mut usize);
            fn cuGraphNodeGetDependentNodes_v2(hNode: CUgraphNode, dependentNodes: *mut CUgraphNode, edgeData: *mut CUgraphEdgeData, numDependentNodes: *mut usize);
            fn cuGraphNodeGetEnabled(hGraphExec: CUgraphExec, hNode: CUgraphNode, isEnabled: *mut u32);
            fn cuGraphNodeGetLocalId(hNode: CUgraphNode, nodeId: *mut u32);
            fn cuGraphNodeGetParams(hNode: CUgraphNode, nodeParams: *mut CUgraphNodeParams);
            fn cuGraphNodeGetToolsId(hNode: CUgraphNode, toolsNodeId: *mut u64);
            fn cuGraphNodeGetType(hNode: CUgraphNode, type_: *mut CUgraphNodeType);
            fn cuGraphNodeSetEnabled(hGraphExec: CUgraphExec, hNode: CUgraphNode, isEnabled: u32);
            fn cuGraphNodeSetParams(hNode: CUgraphNode, nodeParams: *mut CUgraphNodeParams);
            fn cuGraphNodeSetParams_v2(hNode: CUgraphNode, nodeParams: *mut CUgraphNodeParams);
            fn cuGraphReleaseUserObject(graph: CUgraph, object: CUuserObject, count: u32);
            fn cuGraphRemoveDependencies_v2(hGraph: CUgraph, from: *const CUgraphNode, to: *const CUgraphNode, edgeData: *const CUgraphEdgeData, numDependencies: usize);
            fn cuGraphRetainUserObject(graph: CUgraph, object: CUuserObject, count: u32, flags: u32);
            fn cuGraphUpload(hGraphExec: CUgraphExec, hStream: CUstream);
            fn cuGraphicsMapResources(count: u32, resources: *mut CUgraphicsResource, hStream: CUstream);
            fn cuGraphicsResourceGetMappedMipmappedArray(pMipmappedArray: *mut CUmipmappedArray, resource: CUgraphicsResource);
            fn cuGraphicsResourceGetMappedPointer_v2(pDevPtr: *mut CUdeviceptr, pSize: *mut usize, resource: CUgraphicsResource);
            fn cuGraphicsResourceSetMapFlags_v2(resource: CUgraphicsResource, flags: u32);
            fn cuGraphicsSubResourceGetMappedArray(pArray: *mut CUarray, resource: CUgraphicsResource, arrayIndex: u32, mipLevel: u32);
            fn cuGraphicsUnmapResources(count: u32, resources: *mut CUgraphicsResource, hStream: CUstream);
            fn cuGraphicsUnregisterResource(resource: CUgraphicsResource);
            fn cuGreenCtxCreate(phCtx: *mut CUgreenCtx, desc: CUdevResourceDesc, dev: CUdevice, flags: u32);
            fn cuGreenCtxDestroy(hCtx: CUgreenCtx);
            fn cuGreenCtxGetDevResource(hCtx: CUgreenCtx, resource: *mut CUdevResource, type_: CUdevResourceType);
            fn cuGreenCtxGetId(greenCtx: CUgreenCtx, greenCtxId: *mut u64);
            fn cuGreenCtxRecordEvent(hCtx: CUgreenCtx, hEvent: CUevent);
            fn cuGreenCtxStreamCreate(phStream: *mut CUstream, greenCtx: CUgreenCtx, flags: u32, priority: i32);
            fn cuGreenCtxWaitEvent(hCtx: CUgreenCtx, hEvent: CUevent);
            fn cuImportExternalMemory(extMem_out: *mut CUexternalMemory, memHandleDesc: *const CUDA_EXTERNAL_MEMORY_HANDLE_DESC);
            fn cuImportExternalSemaphore(extSem_out: *mut CUexternalSemaphore, semHandleDesc: *const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC);
            fn cuInit(Flags: u32);
            fn cuIpcCloseMemHandle(dptr: CUdeviceptr);
            fn cuIpcGetEventHandle(pHandle: *mut CUipcEventHandle, event: CUevent);
            fn cuIpcGetMemHandle(pHandle: *mut CUipcMemHandle, dptr: CUdeviceptr);
            fn cuIpcOpenEventHandle(phEvent: *mut CUevent, handle: CUipcEventHandle);
            fn cuIpcOpenMemHandle_v2(pdptr: *mut CUdeviceptr, handle: CUipcMemHandle, Flags: u32);
            fn cuKernelGetAttribute(pi: *mut i32, attrib: CUfunction_attribute, kernel: CUkernel, dev: CUdevice);
            fn cuKernelGetFunction(pFunc: *mut CUfunction, kernel: CUkernel);
            fn cuKernelGetLibrary(pLib: *mut CUlibrary, kernel: CUkernel);
            fn cuKernelGetName(name: *mut *const c_char, hfunc: CUkernel);
            fn cuKernelGetParamCount(kernel: CUkernel, paramCount: *mut usize);
            fn cuKernelGetParamInfo(kernel: CUkernel, paramIndex: usize, paramOffset: *mut usize, paramSize: *mut usize);
            fn cuKernelSetAttribute(attrib: CUfunction_attribute, val: i32, kernel: CUkernel, dev: CUdevice);
            fn cuKernelSetCacheConfig(kernel: CUkernel, config: CUfunc_cache, dev: CUdevice);
            fn cuLaunch(f: CUfunction);
            fn cuLaunchCooperativeKernel(f: CUfunction, gridDimX: u32, gridDimY: u32, gridDimZ: u32, blockDimX: u32, blockDimY: u32, blockDimZ: u32, sharedMemBytes: u32, hStream: CUstream, kernelParams: *mut *mut c_void);
            fn cuLaunchCooperativeKernelMultiDevice(launchParamsList: *mut CUDA_LAUNCH_PARAMS, numDevices: u32, flags: u32);
            fn cuLaunchGrid(f: CUfunction, grid_width: i32, grid_height: i32);
            fn cuLaunchGridAsync(f: CUfunction, grid_width: i32, grid_height: i32, hStream: CUstream);
            fn cuLaunchHostFunc(hStream: CUstream, fn_: CUhostFn, userData: *mut c_void);
            fn cuLaunchHostFunc_v2(hStream: CUstream, fn_: CUhostFn, userData: *mut c_void, syncMode: u32);
            fn cuLaunchKernel(f: CUfunction, gridDimX: u32, gridDimY: u32, gridDimZ: u32, blockDimX: u32, blockDimY: u32, blockDimZ: u32, sharedMemBytes: u32, hStream: CUstream, kernelParams: *mut *mut c_void, extra: *mut *mut c_void);
            fn cuLaunchKernelEx(config: *const CUlaunchConfig, f: CUfunction, kernelParams: *mut *mut c_void, extra: *mut *mut c_void);
            fn cuLibraryEnumerateKernels(kernels: *mut CUkernel, numKernels: u32, lib: CUlibrary);
            fn cuLibraryGetGlobal(dptr: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char);
            fn cuLibraryGetKernel(pKernel: *mut CUkernel, library: CUlibrary, name: *const c_char);
            fn cuLibraryGetKernelCount(count: *mut u32, lib: CUlibrary);
            fn cuLibraryGetManaged(dptr: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char);
            fn cuLibraryGetModule(pMod: *mut CUmodule, library: CUlibrary);
            fn cuLibraryGetUnifiedFunction(fptr: *mut *mut c_void, library: CUlibrary, symbol: *const c_char);
            fn cuLibraryLoadData(library: *mut CUlibrary, code: *const c_void, jitOptions: *mut CUjit_option, jitOptionsValues: *mut *mut c_void, numJitOptions: u32, libraryOptions: *mut CUlibraryOption, libraryOptionValues: *mut *mut c_void, numLibraryOptions: u32);
            fn cuLibraryLoadFromFile(library: *mut CUlibrary, fileName: *const c_char, jitOptions: *mut CUjit_option, jitOptionsValues: *mut *mut c_void, numJitOptions: u32, libraryOptions: *mut CUlibraryOption, libraryOptionValues: *mut *mut c_void, numLibraryOptions: u32);
            fn cuLibraryUnload(library: CUlibrary);
            fn cuLinkAddData_v2(state: CUlinkState, type_: CUjitInputType, data: *mut c_void, size: usize, name: *const c_char, numOptions: u32, options: *mut CUjit_option, optionValues: *mut *mut c_void);
            fn cuLinkAddFile_v2(state: CUlinkState, type_: CUjitInputType, path: *const c_char, numOptions: u32, options: *mut CUjit_option, optionValues: *mut *mut c_void);
            fn cuLinkComplete(state: CUlinkState, cubinOut: *mut *mut c_void, sizeOut: *mut usize);
            fn cuLinkCreate_v2(numOptions: u32, options: *mut CUjit_option, optionValues: *mut *mut c_void, stateOut: *mut CUlinkState);
            fn cuLinkDestroy(state: CUlinkState);
            fn cuLogicalEndpointAddDevice(leId: CUlogicalEndpointId, dev: CUdevice);
            fn cuLogicalEndpointBindAddr(leId: CUlogicalEndpointId, dev: CUdevice, offset: cuuint64_t, ptr: *mut c_void, size: cuuint64_t, flags: u64);
            fn cuLogicalEndpointBindMem(leId: CUlogicalEndpointId, dev: CUdevice, offset: cuuint64_t, memHandle: CUmemGenericAllocationHandle, memOffset: cuuint64_t, size: cuuint64_t, flags: u64);
            fn cuLogicalEndpointCreate(leId: CUlogicalEndpointId, prop: *const CUlogicalEndpointProp);
            fn cuLogicalEndpointDestroy(leId: CUlogicalEndpointId);
            fn cuLogicalEndpointExport(handle: *mut c_void, leId: CUlogicalEndpointId, handleType: CUlogicalEndpointIpcHandleType);
            fn cuLogicalEndpointGetLimits(bindAlignment: *mut cuuint64_t, maxSize: *mut cuuint64_t, prop: *const CUlogicalEndpointProp);
            fn cuLogicalEndpointIdRelease(baseLeId: CUlogicalEndpointId, count: cuuint32_t);
            fn cuLogicalEndpointIdReserve(baseLeId: *mut CUlogicalEndpointId, count: cuuint32_t);
            fn cuLogicalEndpointImport(leId: CUlogicalEndpointId, handle: *const c_void, handleType: CUlogicalEndpointIpcHandleType);
            fn cuLogicalEndpointQuery(leId: CUlogicalEndpointId, count: cuuint32_t, queryStatus: *mut i32);
            fn cuLogicalEndpointUnbind(leId: CUlogicalEndpointId, dev: CUdevice, offset: cuuint64_t, size: cuuint64_t);
            fn cuLogsCurrent(iterator_out: *mut CUlogIterator, flags: u32);
            fn cuLogsDumpToFile(iterator: *mut CUlogIterator, pathToFile: *const c_char, flags: u32);
            fn cuLogsDumpToMemory(iterator: *mut CUlogIterator, buffer: *mut c_char, size: *mut usize, flags: u32);
            fn cuLogsRegisterCallback(callbackFunc: CUlogsCallback, userData: *mut c_void, callback_out: *mut CUlogsCallbackHandle);
            fn cuLogsUnregisterCallback(callback: CUlogsCallbackHandle);
            fn cuMemAddressFree(ptr: CUdeviceptr, size: usize);
            fn cuMemAddressReserve(ptr: *mut CUdeviceptr, size: usize, alignment: usize, addr: CUdeviceptr, flags: u64);
            fn cuMemAdvise_v2(devPtr: CUdeviceptr, count: usize, advice: CUmem_advise, location: CUmemLocation);
            fn cuMemAllocAsync(dptr: *mut CUdeviceptr, bytesize: usize, hStream: CUstream);
            fn cuMemAllocFromPoolAsync(dptr: *mut CUdeviceptr, bytesize: usize, pool: CUmemoryPool, hStream: CUstream);
            fn cuMemAllocHost_v2(pp: *mut *mut c_void, bytesize: usize);
            fn cuMemAllocManaged(dptr: *mut CUdeviceptr, bytesize: usize, flags: u32);
            fn cuMemAllocPitch_v2(dptr: *mut CUdeviceptr, pPitch: *mut usize, WidthInBytes: usize, Height: usize, ElementSizeBytes: u32);
            fn cuMemAlloc_v2(dptr: *mut CUdeviceptr, bytesize: usize);
            fn cuMemBatchDecompressAsync(paramsArray: *mut CUmemDecompressParams, count: usize, flags: u32, errorIndex: *mut usize, stream: CUstream);
            fn cuMemCreate(handle: *mut CUmemGenericAllocationHandle, size: usize, prop: *const CUmemAllocationProp, flags: u64);
            fn cuMemDiscardAndPrefetchBatchAsync(dptrs: *mut CUdeviceptr, sizes: *mut usize, count: usize, prefetchLocs: *mut CUmemLocation, prefetchLocIdxs: *mut usize, numPrefetchLocs: usize, flags: u64, hStream: CUstream);
            fn cuMemDiscardBatchAsync(dptrs: *mut CUdeviceptr, sizes: *mut usize, count: usize, flags: u64, hStream: CUstream);
            fn cuMemExportToShareableHandle(shareableHandle: *mut c_void, handle: CUmemGenericAllocationHandle, handleType: CUmemAllocationHandleType, flags: u64);
            fn cuMemFreeAsync(dptr: CUdeviceptr, hStream: CUstream);
            fn cuMemFreeHost(p: *mut c_void);
            fn cuMemFree_v2(dptr: CUdeviceptr);
            fn cuMemGetAccess(flags: *mut u64, location: *const CUmemLocation, ptr: CUdeviceptr);
            fn cuMemGetAddressRange_v2(pbase: *mut CUdeviceptr, psize: *mut usize, dptr: CUdeviceptr);
            fn cuMemGetAllocationGranularity(granularity: *mut usize, prop: *const CUmemAllocationProp, option: CUmemAllocationGranularity_flags);
            fn cuMemGetAllocationPropertiesFromHandle(prop: *mut CUmemAllocationProp, handle: CUmemGenericAllocationHandle);
            fn cuMemGetDefaultMemPool(pool_out: *mut CUmemoryPool, location: *mut CUmemLocation, type_: CUmemAllocationType);
            fn cuMemGetHandleForAddressRange(handle: *mut c_void, dptr: CUdeviceptr, size: usize, handleType: CUmemRangeHandleType, flags: u64);
            fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize);
            fn cuMemGetLocationInfo(ptr: CUdeviceptr, size: usize, summaryGranularity: usize, samplingGranularity: usize, location_out: *mut CUmemLocation);
            fn cuMemGetMemPool(pool: *mut CUmemoryPool, location: *mut CUmemLocation, type_: CUmemAllocationType);
            fn cuMemHostAlloc(pp: *mut *mut c_void, bytesize: usize, Flags: u32);
            fn cuMemHostGetDevicePointer_v2(pdptr: *mut CUdeviceptr, p: *mut c_void, Flags: u32);
            fn cuMemHostGetFlags(pFlags: *mut u32, p: *mut c_void);
            fn cuMemHostRegister_v2(p: *mut c_void, bytesize: usize, Flags: u32);
            fn cuMemHostUnregister(p: *mut c_void);
            fn cuMemImportFromShareableHandle(handle: *mut CUmemGenericAllocationHandle, osHandle: *mut c_void, shHandleType: CUmemAllocationHandleType);
            fn cuMemMap(ptr: CUdeviceptr, size: usize, offset: usize, handle: CUmemGenericAllocationHandle, flags: u64);
            fn cuMemMapArrayAsync(mapInfoList: *mut CUarrayMapInfo, count: u32, hStream: CUstream);
            fn cuMemPoolCreate(pool: *mut CUmemoryPool, poolProps: *const CUmemPoolProps);
            fn cuMemPoolDestroy(pool: CUmemoryPool);
            fn cuMemPoolExportPointer(shareData_out: *mut CUmemPoolPtrExportData, ptr: CUdeviceptr);
            fn cuMemPoolExportToShareableHandle(handle_out: *mut c_void, pool: CUmemoryPool, handleType: CUmemAllocationHandleType, flags: u64);
            fn cuMemPoolGetAccess(flags: *mut CUmemAccess_flags, memPool: CUmemoryPool, location: *mut CUmemLocation);
            fn cuMemPoolGetAttribute(pool: CUmemoryPool, attr: CUmemPool_attribute, value: *mut c_void);
            fn cuMemPoolImportFromShareableHandle(pool_out: *mut CUmemoryPool, handle: *mut c_void, handleType: CUmemAllocationHandleType, flags: u64);
            fn cuMemPoolImportPointer(ptr_out: *mut CUdeviceptr, pool: CUmemoryPool, shareData: *mut CUmemPoolPtrExportData);
            fn cuMemPoolSetAccess(pool: CUmemoryPool, map: *const CUmemAccessDesc, count: usize);
            fn cuMemPoolSetAttribute(pool: CUmemoryPool, attr: CUmemPool_attribute, value: *mut c_void);
            fn cuMemPoolTrimTo(pool: CUmemoryPool, minBytesToKeep: usize);
            fn cuMemPrefetchAsync_v2(devPtr: CUdeviceptr, count: usize, location: CUmemLocation, flags: u32, hStream: CUstream);
            fn cuMemPrefetchBatchAsync(dptrs: *mut CUdeviceptr, sizes: *mut usize, count: usize, prefetchLocs: *mut CUmemLocation, prefetchLocIdxs: *mut usize, numPrefetchLocs: usize, flags: u64, hStream: CUstream);
            fn cuMemRangeGetAttribute(data: *mut c_void, dataSize: usize, attribute: CUmem_range_attribute, devPtr: CUdeviceptr, count: usize);
            fn cuMemRangeGetAttributes(data: *mut *mut c_void, dataSizes: *mut usize, attributes: *mut CUmem_range_attribute, numAttributes: usize, devPtr: CUdeviceptr, count: usize);
            fn cuMemRelease(handle: CUmemGenericAllocationHandle);
            fn cuMemRetainAllocationHandle(handle: *mut CUmemGenericAllocationHandle, addr: *mut c_void);
            fn cuMemSetAccess(ptr: CUdeviceptr, size: usize, desc: *const CUmemAccessDesc, count: usize);
            fn cuMemSetMemPool(location: *mut CUmemLocation, type_: CUmemAllocationType, pool: CUmemoryPool);
            fn cuMemUnmap(ptr: CUdeviceptr, size: usize);
            fn cuMemcpy(dst: CUdeviceptr, src: CUdeviceptr, ByteCount: usize);
            fn cuMemcpy2DAsync_v2(pCopy: *const CUDA_MEMCPY2D, hStream: CUstream);
            fn cuMemcpy2DUnaligned_v2(pCopy: *const CUDA_MEMCPY2D);
            fn cuMemcpy2D_v2(pCopy: *const CUDA_MEMCPY2D);
            fn cuMemcpy3DAsync_v2(pCopy: *const CUDA_MEMCPY3D, hStream: CUstream);
            fn cuMemcpy3DBatchAsync_v2(numOps: usize, opList: *mut CUDA_MEMCPY3D_BATCH_OP, flags: u64, hStream: CUstream);
            fn cuMemcpy3DPeer(pCopy: *const CUDA_MEMCPY3D_PEER);
            fn cuMemcpy3DPeerAsync(pCopy: *const CUDA_MEMCPY3D_PEER, hStream: CUstream);
            fn cuMemcpy3DWithAttributesAsync(op: *mut CUDA_MEMCPY3D_BATCH_OP, flags: u64, hStream: CUstream);
            fn cuMemcpy3D_v2(pCopy: *const CUDA_MEMCPY3D);
            fn cuMemcpyAsync(dst: CUdeviceptr, src: CUdeviceptr, ByteCount: usize, hStream: CUstream);
            fn cuMemcpyAtoA_v2(dstArray: CUarray, dstOffset: usize, srcArray: CUarray, srcOffset: usize, ByteCount: usize);
            fn cuMemcpyAtoD_v2(dstDevice: CUdeviceptr, srcArray: CUarray, srcOffset: usize, ByteCount: usize);
            fn cuMemcpyAtoHAsync_v2(dstHost: *mut c_void, srcArray: CUarray, srcOffset: usize, ByteCount: usize, hStream: CUstream);
            fn cuMemcpyAtoH_v2(dstHost: *mut c_void, srcArray: CUarray, srcOffset: usize, ByteCount: usize);
            fn cuMemcpyBatchAsync_v2(dsts: *mut CUdeviceptr, srcs: *mut CUdeviceptr, sizes: *mut usize, count: usize, attrs: *mut CUmemcpyAttributes, attrsIdxs: *mut usize, numAttrs: usize, hStream: CUstream);
            fn cuMemcpyDtoA_v2(dstArray: CUarray, dstOffset: usize, srcDevice: CUdeviceptr, ByteCount: usize);
            fn cuMemcpyDtoDAsync_v2(dstDevice: CUdeviceptr, srcDevice: CUdeviceptr, ByteCount: usize, hStream: CUstream);
            fn cuMemcpyDtoD_v2(dstDevice: CUdeviceptr, srcDevice: CUdeviceptr, ByteCount: usize);
            fn cuMemcpyDtoHAsync_v2(dstHost: *mut c_void, srcDevice: CUdeviceptr, ByteCount: usize, hStream: CUstream);
            fn cuMemcpyDtoH_v2(dstHost: *mut c_void, srcDevice: CUdeviceptr, ByteCount: usize);
            fn cuMemcpyHtoAAsync_v2(dstArray: CUarray, dstOffset: usize, srcHost: *const c_void, ByteCount: usize, hStream: CUstream);
            fn cuMemcpyHtoA_v2(dstArray: CUarray, dstOffset: usize, srcHost: *const c_void, ByteCount: usize);
            fn cuMemcpyHtoDAsync_v2(dstDevice: CUdeviceptr, srcHost: *const c_void, ByteCount: usize, hStream: CUstream);
            fn cuMemcpyHtoD_v2(dstDevice: CUdeviceptr, srcHost: *const c_void, ByteCount: usize);
            fn cuMemcpyPeer(dstDevice: CUdeviceptr, dstContext: CUcontext, srcDevice: CUdeviceptr, srcContext: CUcontext, ByteCount: usize);
            fn cuMemcpyPeerAsync(dstDevice: CUdeviceptr, dstContext: CUcontext, srcDevice: CUdeviceptr, srcContext: CUcontext, ByteCount: usize, hStream: CUstream);
            fn cuMemcpyWithAttributesAsync(dst: CUdeviceptr, src: CUdeviceptr, size: usize, attr: *mut CUmemcpyAttributes, hStream: CUstream);
            fn cuMemsetD16Async(dstDevice: CUdeviceptr, us: u16, N: usize, hStream: CUstream);
            fn cuMemsetD16_v2(dstDevice: CUdeviceptr, us: u16, N: usize);
            fn cuMemsetD2D16Async(dstDevice: CUdeviceptr, dstPitch: usize, us: u16, Width: usize, Height: usize, hStream: CUstream);
            fn cuMemsetD2D16_v2(dstDevice: CUdeviceptr, dstPitch: usize, us: u16, Width: usize, Height: usize);
            fn cuMemsetD2D32Async(dstDevice: CUdeviceptr, dstPitch: usize, ui: u32, Width: usize, Height: usize, hStream: CUstream);
            fn cuMemsetD2D32_v2(dstDevice: CUdeviceptr, dstPitch: usize, ui: u32, Width: usize, Height: usize);
            fn cuMemsetD2D8Async(dstDevice: CUdeviceptr, dstPitch: usize, uc: u8, Width: usize, Height: usize, hStream: CUstream);
            fn cuMemsetD2D8_v2(dstDevice: CUdeviceptr, dstPitch: usize, uc: u8, Width: usize, Height: usize);
            fn cuMemsetD32Async(dstDevice: CUdeviceptr, ui: u32, N: usize, hStream: CUstream);
            fn cuMemsetD32_v2(dstDevice: CUdeviceptr, ui: u32, N: usize);
            fn cuMemsetD8Async(dstDevice: CUdeviceptr, uc: u8, N: usize, hStream: CUstream);
            fn cuMemsetD8_v2(dstDevice: CUdeviceptr, uc: u8, N: usize);
            fn cuMipmappedArrayCreate(pHandle: *mut CUmipmappedArray, pMipmappedArrayDesc: *const CUDA_ARRAY3D_DESCRIPTOR, numMipmapLevels: u32);
            fn cuMipmappedArrayDestroy(hMipmappedArray: CUmipmappedArray);
            fn cuMipmappedArrayGetLevel(pLevelArray: *mut CUarray, hMipmappedArray: CUmipmappedArray, level: u32);
            fn cuMipmappedArrayGetMemoryRequirements(memoryRequirements: *mut CUDA_ARRAY_MEMORY_REQUIREMENTS, mipmap: CUmipmappedArray, device: CUdevice);
            fn cuMipmappedArrayGetSparseProperties(sparseProperties: *mut CUDA_ARRAY_SPARSE_PROPERTIES, mipmap: CUmipmappedArray);
            fn cuModuleEnumerateFunctions(functions: *mut CUfunction, numFunctions: u32, mod_: CUmodule);
            fn cuModuleGetFunction(hfunc: *mut CUfunction, hmod: CUmodule, name: *const c_char);
            fn cuModuleGetFunctionCount(count: *mut u32, mod_: CUmodule);
            fn cuModuleGetGlobal_v2(dptr: *mut CUdeviceptr, bytes: *mut usize, hmod: CUmodule, name: *const c_char);
            fn cuModuleGetLoadingMode(mode: *mut CUmoduleLoadingMode);
            fn cuModuleGetSurfRef(pSurfRef: *mut CUsurfref, hmod: CUmodule, name: *const c_char);
            fn cuModuleGetTexRef(pTexRef: *mut CUtexref, hmod: CUmodule, name: *const c_char);
            fn cuModuleLoad(module: *mut CUmodule, fname: *const c_char);
            fn cuModuleLoadData(module: *mut CUmodule, image: *const c_void);
            fn cuModuleLoadDataEx(module: *mut CUmodule, image: *const c_void, numOptions: u32, options: *mut CUjit_option, optionValues: *mut *mut c_void);
            fn cuModuleLoadFatBinary(module: *mut CUmodule, fatCubin: *const c_void);
            fn cuModuleUnload(hmod: CUmodule);
            fn cuMulticastAddDevice(mcHandle: CUmemGenericAllocationHandle, dev: CUdevice);
            fn cuMulticastBindAddr(mcHandle: CUmemGenericAllocationHandle, mcOffset: usize, memptr: CUdeviceptr, size: usize, flags: u64);
            fn cuMulticastBindAddr_v2(mcHandle: CUmemGenericAllocationHandle, dev: CUdevice, mcOffset: usize, memptr: CUdeviceptr, size: usize, flags: u64);
            fn cuMulticastBindMem(mcHandle: CUmemGenericAllocationHandle, mcOffset: usize, memHandle: CUmemGenericAllocationHandle, memOffset: usize, size: usize, flags: u64);
            fn cuMulticastBindMem_v2(mcHandle: CUmemGenericAllocationHandle, dev: CUdevice, mcOffset: usize, memHandle: CUmemGenericAllocationHandle, memOffset: usize, size: usize, flags: u64);
            fn cuMulticastCreate(mcHandle: *mut CUmemGenericAllocationHandle, prop: *const CUmulticastObjectProp);
            fn cuMulticastGetGranularity(granularity: *mut usize, prop: *const CUmulticastObjectProp, option: CUmulticastGranularity_flags);
            fn cuMulticastUnbind(mcHandle: CUmemGenericAllocationHandle, dev: CUdevice, mcOffset: usize, size: usize);
            fn cuOccupancyAvailableDynamicSMemPerBlock(dynamicSmemSize: *mut usize, func: CUfunction, numBlocks: i32, blockSize: i32);
            fn cuOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks: *mut i32, func: CUfunction, blockSize: i32, dynamicSMemSize: usize);
            fn cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(numBlocks: *mut i32, func: CUfunction, blockSize: i32, dynamicSMemSize: usize, flags: u32);
            fn cuOccupancyMaxActiveClusters(numClusters: *mut i32, func: CUfunction, config: *const CUlaunchConfig);
            fn cuOccupancyMaxPotentialBlockSize(minGridSize: *mut i32, blockSize: *mut i32, func: CUfunction, blockSizeToDynamicSMemSize: CUoccupancyB2DSize, dynamicSMemSize: usize, blockSizeLimit: i32);
            fn cuOccupancyMaxPotentialBlockSizeWithFlags(minGridSize: *mut i32, blockSize: *mut i32, func: CUfunction, blockSizeToDynamicSMemSize: CUoccupancyB2DSize, dynamicSMemSize: usize, blockSizeLimit: i32, flags: u32);
            fn cuOccupancyMaxPotentialClusterSize(clusterSize: *mut i32, func: CUfunction, config: *const CUlaunchConfig);
            fn cuParamSetSize(hfunc: CUfunction, numbytes: u32);
            fn cuParamSetTexRef(hfunc: CUfunction, texunit: i32, hTexRef: CUtexref);
            fn cuParamSetf(hfunc: CUfunction, offset: i32, value: f32);
            fn cuParamSeti(hfunc: CUfunction, offset: i32, value: u32);
            fn cuParamSetv(hfunc: CUfunction, offset: i32, ptr: *mut c_void, numbytes: u32);
            fn cuPointerGetAttribute(data: *mut c_void, attribute: CUpointer_attribute, ptr: CUdeviceptr);
            fn cuPointerGetAttributes(numAttributes: u32, attributes: *mut CUpointer_attribute, data: *mut *mut c_void, ptr: CUdeviceptr);
            fn cuPointerSetAttribute(value: *const c_void, attribute: CUpointer_attribute, ptr: CUdeviceptr);
            fn cuSignalExternalSemaphoresAsync(extSemArray: *const CUexternalSemaphore, paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, numExtSems: u32, stream: CUstream);
            fn cuStreamAddCallback(hStream: CUstream, callback: CUstreamCallback, userData: *mut c_void, flags: u32);
            fn cuStreamAttachMemAsync(hStream: CUstream, dptr: CUdeviceptr, length: usize, flags: u32);
            fn cuStreamBatchMemOp_v2(stream: CUstream, count: u32, paramArray: *mut CUstreamBatchMemOpParams, flags: u32);
            fn cuStreamBeginCaptureToCig(hStream: CUstream, streamCigCaptureParams: *mut CUstreamCigCaptureParams);
            fn cuStreamBeginCaptureToGraph(hStream: CUstream, hGraph: CUgraph, dependencies: *const CUgraphNode, dependencyData: *const CUgraphEdgeData, numDependencies: usize, mode: CUstreamCaptureMode);
            fn cuStreamBeginCapture_v2(hStream: CUstream, mode: CUstreamCaptureMode);
            fn cuStreamBeginRecaptureToGraph(hStream: CUstream, mode: CUstreamCaptureMode, hGraph: CUgraph, callbackFunc: CUgraphRecaptureCallback, userData: *mut c_void);
            fn cuStreamCopyAttributes(dst: CUstream, src: CUstream);
            fn cuStreamCreate(phStream: *mut CUstream, Flags: u32);
            fn cuStreamCreateWithPriority(phStream: *mut CUstream, flags: u32, priority: i32);
            fn cuStreamDestroy_v2(hStream: CUstream);
            fn cuStreamEndCapture(hStream: CUstream, phGraph: *mut CUgraph);
            fn cuStreamEndCaptureToCig(hStream: CUstream);
            fn cuStreamGetAttribute(hStream: CUstream, attr: CUstreamAttrID, value_out: *mut CUstreamAttrValue);
            fn cuStreamGetCaptureInfo_v3(hStream: CUstream, captureStatus_out: *mut CUstreamCaptureStatus, id_out: *mut cuuint64_t, graph_out: *mut CUgraph, dependencies_out: *mut *const CUgraphNode, edgeData_out: *mut *const CUgraphEdgeData, numDependencies_out: *mut usize);
            fn cuStreamGetCtx(hStream: CUstream, pctx: *mut CUcontext);
            fn cuStreamGetCtx_v2(hStream: CUstream, pCtx: *mut CUcontext, pGreenCtx: *mut CUgreenCtx);
            fn cuStreamGetDevResource(hStream: CUstream, resource: *mut CUdevResource, type_: CUdevResourceType);
            fn cuStreamGetDevice(hStream: CUstream, device: *mut CUdevice);
            fn cuStreamGetFlags(hStream: CUstream, flags: *mut u32);
            fn cuStreamGetGreenCtx(hStream: CUstream, phCtx: *mut CUgreenCtx);
            fn cuStreamGetId(hStream: CUstream, streamId: *mut u64);
            fn cuStreamGetPriority(hStream: CUstream, priority: *mut i32);
            fn cuStreamIsCapturing(hStream: CUstream, captureStatus: *mut CUstreamCaptureStatus);
            fn cuStreamQuery(hStream: CUstream);
            fn cuStreamSetAttribute(hStream: CUstream, attr: CUstreamAttrID, value: *const CUstreamAttrValue);
            fn cuStreamSynchronize(hStream: CUstream);
            fn cuStreamUpdateCaptureDependencies_v2(hStream: CUstream, dependencies: *mut CUgraphNode, dependencyData: *const CUgraphEdgeData, numDependencies: usize, flags: u32);
            fn cuStreamWaitEvent(hStream: CUstream, hEvent: CUevent, Flags: u32);
            fn cuStreamWaitValue32_v2(stream: CUstream, addr: CUdeviceptr, value: cuuint32_t, flags: u32);
            fn cuStreamWaitValue64_v2(stream: CUstream, addr: CUdeviceptr, value: cuuint64_t, flags: u32);
            fn cuStreamWriteValue32_v2(stream: CUstream, addr: CUdeviceptr, value: cuuint32_t, flags: u32);
            fn cuStreamWriteValue64_v2(stream: CUstream, addr: CUdeviceptr, value: cuuint64_t, flags: u32);
            fn cuSurfObjectCreate(pSurfObject: *mut CUsurfObject, pResDesc: *const CUDA_RESOURCE_DESC);
            fn cuSurfObjectDestroy(surfObject: CUsurfObject);
            fn cuSurfObjectGetResourceDesc(pResDesc: *mut CUDA_RESOURCE_DESC, surfObject: CUsurfObject);
            fn cuSurfRefGetArray(phArray: *mut CUarray, hSurfRef: CUsurfref);
            fn cuSurfRefSetArray(hSurfRef: CUsurfref, hArray: CUarray, Flags: u32);
            fn cuTensorMapEncodeIm2col(tensorMap: *mut CUtensorMap, tensorDataType: CUtensorMapDataType, tensorRank: cuuint32_t, globalAddress: *mut c_void, globalDim: *const cuuint64_t, globalStrides: *const cuuint64_t, pixelBoxLowerCorner: *const i32, pixelBoxUpperCorner: *const i32, channelsPerPixel: cuuint32_t, pixelsPerColumn: cuuint32_t, elementStrides: *const cuuint32_t, interleave: CUtensorMapInterleave, swizzle: CUtensorMapSwizzle, l2Promotion: CUtensorMapL2promotion, oobFill: CUtensorMapFloatOOBfill);
            fn cuTensorMapEncodeIm2colWide(tensorMap: *mut CUtensorMap, tensorDataType: CUtensorMapDataType, tensorRank: cuuint32_t, globalAddress: *mut c_void, globalDim: *const cuuint64_t, globalStrides: *const cuuint64_t, pixelBoxLowerCornerWidth: i32, pixelBoxUpperCornerWidth: i32, channelsPerPixel: cuuint32_t, pixelsPerColumn: cuuint32_t, elementStrides: *const cuuint32_t, interleave: CUtensorMapInterleave, mode: CUtensorMapIm2ColWideMode, swizzle: CUtensorMapSwizzle, l2Promotion: CUtensorMapL2promotion, oobFill: CUtensorMapFloatOOBfill);
            fn cuTensorMapEncodeTiled(tensorMap: *mut CUtensorMap, tensorDataType: CUtensorMapDataType, tensorRank: cuuint32_t, globalAddress: *mut c_void, globalDim: *const cuuint64_t, globalStrides: *const cuuint64_t, boxDim: *const cuuint32_t, elementStrides: *const cuuint32_t, interleave: CUtensorMapInterleave, swizzle: CUtensorMapSwizzle, l2Promotion: CUtensorMapL2promotion, oobFill: CUtensorMapFloatOOBfill);
            fn cuTensorMapReplaceAddress(tensorMap: *mut CUtensorMap, globalAddress: *mut c_void);
            fn cuTensorMapSetAllocationClass(tensorMap: *mut CUtensorMap, allocClass: CUtensorMapAllocClass, outAllocClass: *mut CUtensorMapAllocClass);
            fn cuTexObjectCreate(pTexObject: *mut CUtexObject, pResDesc: *const CUDA_RESOURCE_DESC, pTexDesc: *const CUDA_TEXTURE_DESC, pResViewDesc: *const CUDA_RESOURCE_VIEW_DESC);
            fn cuTexObjectDestroy(texObject: CUtexObject);
            fn cuTexObjectGetResourceDesc(pResDesc: *mut CUDA_RESOURCE_DESC, texObject: CUtexObject);
            fn cuTexObjectGetResourceViewDesc(pResViewDesc: *mut CUDA_RESOURCE_VIEW_DESC, texObject: CUtexObject);
            fn cuTexObjectGetTextureDesc(pTexDesc: *mut CUDA_TEXTURE_DESC, texObject: CUtexObject);
            fn cuTexRefCreate(pTexRef: *mut CUtexref);
            fn cuTexRefDestroy(hTexRef: CUtexref);
            fn cuTexRefGetAddressMode(pam: *mut CUaddress_mode, hTexRef: CUtexref, dim: i32);
            fn cuTexRefGetAddress_v2(pdptr: *mut CUdeviceptr, hTexRef: CUtexref);
            fn cuTexRefGetArray(phArray: *mut CUarray, hTexRef: CUtexref);
            fn cuTexRefGetBorderColor(pBorderColor: *mut f32, hTexRef: CUtexref);
            fn cuTexRefGetFilterMode(pfm: *mut CUfilter_mode, hTexRef: CUtexref);
            fn cuTexRefGetFlags(pFlags: *mut u32, hTexRef: CUtexref);
            fn cuTexRefGetFormat(pFormat: *mut CUarray_format, pNumChannels: *mut i32, hTexRef: CUtexref);
            fn cuTexRefGetMaxAnisotropy(pmaxAniso: *mut i32, hTexRef: CUtexref);
            fn cuTexRefGetMipmapFilterMode(pfm: *mut CUfilter_mode, hTexRef: CUtexref);
            fn cuTexRefGetMipmapLevelBias(pbias: *mut f32, hTexRef: CUtexref);
            fn cuTexRefGetMipmapLevelClamp(pminMipmapLevelClamp: *mut f32, pmaxMipmapLevelClamp: *mut f32, hTexRef: CUtexref);
            fn cuTexRefGetMipmappedArray(phMipmappedArray: *mut CUmipmappedArray, hTexRef: CUtexref);
            fn cuTexRefSetAddress2D_v3(hTexRef: CUtexref, desc: *const CUDA_ARRAY_DESCRIPTOR, dptr: CUdeviceptr, Pitch: usize);
            fn cuTexRefSetAddressMode(hTexRef: CUtexref, dim: i32, am: CUaddress_mode);
            fn cuTexRefSetAddress_v2(ByteOffset: *mut usize, hTexRef: CUtexref, dptr: CUdeviceptr, bytes: usize);
            fn cuTexRefSetArray(hTexRef: CUtexref, hArray: CUarray, Flags: u32);
            fn cuTexRefSetBorderColor(hTexRef: CUtexref, pBorderColor: *mut f32);
            fn cuTexRefSetFilterMode(hTexRef: CUtexref, fm: CUfilter_mode);
            fn cuTexRefSetFlags(hTexRef: CUtexref, Flags: u32);
            fn cuTexRefSetFormat(hTexRef: CUtexref, fmt: CUarray_format, NumPackedComponents: i32);
            fn cuTexRefSetMaxAnisotropy(hTexRef: CUtexref, maxAniso: u32);
            fn cuTexRefSetMipmapFilterMode(hTexRef: CUtexref, fm: CUfilter_mode);
            fn cuTexRefSetMipmapLevelBias(hTexRef: CUtexref, bias: f32);
            fn cuTexRefSetMipmapLevelClamp(hTexRef: CUtexref, minMipmapLevelClamp: f32, maxMipmapLevelClamp: f32);
            fn cuTexRefSetMipmappedArray(hTexRef: CUtexref, hMipmappedArray: CUmipmappedArray, Flags: u32);
            fn cuThreadExchangeStreamCaptureMode(mode: *mut CUstreamCaptureMode);
            fn cuUserObjectCreate(object_out: *mut CUuserObject, ptr: *mut c_void, destroy: CUhostFn, initialRefcount: u32, flags: u32);
            fn cuUserObjectRelease(object: CUuserObject, count: u32);
            fn cuUserObjectRetain(object: CUuserObject, count: u32);
            fn cuWaitExternalSemaphoresAsync(extSemArray: *const CUexternalSemaphore, paramsArray: *const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS, numExtSems: u32, stream: CUstream);
        }
    };
}

/// Calls a macro with every symbol of the driver API: old versions and per-thread variants too.
#[macro_export]
macro_rules! for_each_driver_symbol {
    ($callback:ident) => {
        $callback! {
            cuArray3DCreate
            cuArray3DCreate_v2
            cuArray3DGetDescriptor
            cuArray3DGetDescriptor_v2
            cuArrayCreate
            cuArrayCreate_v2
            cuArrayDestroy
            cuArrayGetDescriptor
            cuArrayGetDescriptor_v2
            cuArrayGetMemoryRequirements
            cuArrayGetPlane
            cuArrayGetSparseProperties
            cuCheckpointOperationComplete
            cuCheckpointProcessCheckpoint
            cuCheckpointProcessGetRestoreThreadId
            cuCheckpointProcessGetState
            cuCheckpointProcessLock
            cuCheckpointProcessRestore
            cuCheckpointProcessUnlock
            cuCoredumpDeregisterCompleteCallback
            cuCoredumpDeregisterStartCallback
            cuCoredumpGetAttribute
            cuCoredumpGetAttributeGlobal
            cuCoredumpRegisterCompleteCallback
            cuCoredumpRegisterStartCallback
            cuCoredumpSetAttribute
            cuCoredumpSetAttributeGlobal
            cuCtxAttach
            cuCtxCreate
            cuCtxCreate_v2
            cuCtxCreate_v3
            cuCtxCreate_v4
            cuCtxDestroy
            cuCtxDestroy_v2
            cuCtxDetach
            cuCtxDisablePeerAccess
            cuCtxEnablePeerAccess
            cuCtxFromGreenCtx
            cuCtxGetApiVersion
            cuCtxGetCacheConfig
            cuCtxGetCurrent
            cuCtxGetDevResource
            cuCtxGetDevice
            cuCtxGetDevice_v2
            cuCtxGetExecAffinity
            cuCtxGetFlags
            cuCtxGetId
            cuCtxGetLimit
            cuCtxGetSharedMemConfig
            cuCtxGetStreamPriorityRange
            cuCtxPopCurrent
            cuCtxPopCurrent_v2
            cuCtxPushCurrent
            cuCtxPushCurrent_v2
            cuCtxRecordEvent
            cuCtxResetPersistingL2Cache
            cuCtxSetCacheConfig
            cuCtxSetCurrent
            cuCtxSetFlags
            cuCtxSetLimit
            cuCtxSetSharedMemConfig
            cuCtxSynchronize
            cuCtxSynchronize_v2
            cuCtxWaitEvent
            cuDestroyExternalMemory
            cuDestroyExternalSemaphore
            cuDevResourceGenerateDesc
            cuDevSmResourceSplit
            cuDevSmResourceSplitByCount
            cuDeviceCanAccessPeer
            cuDeviceComputeCapability
            cuDeviceGet
            cuDeviceGetAttribute
            cuDeviceGetByPCIBusId
            cuDeviceGetCliqueCount
            cuDeviceGetCliqueInfo
            cuDeviceGetCount
            cuDeviceGetDefaultMemPool
            cuDeviceGetDevResource
            cuDeviceGetExecAffinitySupport
            cuDeviceGetFabricClusterUuid
            cuDeviceGetGraphMemAttribute
            cuDeviceGetHostAtomicCapabilities
            cuDeviceGetLuid
            cuDeviceGetMemPool
            cuDeviceGetName
            cuDeviceGetNvSciSyncAttributes
            cuDeviceGetP2PAtomicCapabilities
            cuDeviceGetP2PAttribute
            cuDeviceGetPCIBusId
            cuDeviceGetProperties
            cuDeviceGetTexture1DLinearMaxWidth
            cuDeviceGetUuid
            cuDeviceGetUuid_v2
            cuDeviceGraphMemTrim
            cuDevicePrimaryCtxGetState
            cuDevicePrimaryCtxRelease
            cuDevicePrimaryCtxRelease_v2
            cuDevicePrimaryCtxReset
            cuDevicePrimaryCtxReset_v2
            cuDevicePrimaryCtxRetain
            cuDevicePrimaryCtxSetFlags
            cuDevicePrimaryCtxSetFlags_v2
            cuDeviceRegisterAsyncNotification
            cuDeviceSetGraphMemAttribute
            cuDeviceSetMemPool
            cuDeviceTotalMem
            cuDeviceTotalMem_v2
            cuDeviceUnregisterAsyncNotification
            cuDriverGetVersion
            cuEGLStreamConsumerAcquireFrame
            cuEGLStreamConsumerConnect
            cuEGLStreamConsumerConnectWithFlags
            cuEGLStreamConsumerDisconnect
            cuEGLStreamConsumerReleaseFrame
            cuEGLStreamProducerConnect
            cuEGLStreamProducerDisconnect
            cuEGLStreamProducerPresentFrame
            cuEGLStreamProducerReturnFrame
            cuEventCreate
            cuEventCreateFromEGLSync
            cuEventDestroy
            cuEventDestroy_v2
            cuEventElapsedTime
            cuEventElapsedTime_v2
            cuEventQuery
            cuEventRecord
            cuEventRecordWithFlags
            cuEventRecordWithFlags_ptsz
            cuEventRecord_ptsz
            cuEventSynchronize
            cuExternalMemoryGetMappedBuffer
            cuExternalMemoryGetMappedMipmappedArray
            cuFabricCpyBatchAsync
            cuFabricCpyBatchAsync_ptsz
            cuFlushGPUDirectRDMAWrites
            cuFuncGetAttribute
            cuFuncGetModule
            cuFuncGetName
            cuFuncGetParamCount
            cuFuncGetParamInfo
            cuFuncIsLoaded
            cuFuncLoad
            cuFuncSetAttribute
            cuFuncSetBlockShape
            cuFuncSetCacheConfig
            cuFuncSetSharedMemConfig
            cuFuncSetSharedSize
            cuGLCtxCreate
            cuGLCtxCreate_v2
            cuGLGetDevices
            cuGLGetDevices_v2
            cuGLInit
            cuGLMapBufferObject
            cuGLMapBufferObjectAsync
            cuGLMapBufferObjectAsync_v2
            cuGLMapBufferObjectAsync_v2_ptsz
            cuGLMapBufferObject_v2
            cuGLMapBufferObject_v2_ptds
            cuGLRegisterBufferObject
            cuGLSetBufferObjectMapFlags
            cuGLUnmapBufferObject
            cuGLUnmapBufferObjectAsync
            cuGLUnregisterBufferObject
            cuGetErrorName
            cuGetErrorString
            cuGetExportTable
            cuGetProcAddress
            cuGetProcAddress_v2
            cuGraphAddBatchMemOpNode
            cuGraphAddChildGraphNode
            cuGraphAddDependencies
            cuGraphAddDependencies_v2
            cuGraphAddEmptyNode
            cuGraphAddEventRecordNode
            cuGraphAddEventWaitNode
            cuGraphAddExternalSemaphoresSignalNode
            cuGraphAddExternalSemaphoresWaitNode
            cuGraphAddHostNode
            cuGraphAddKernelNode
            cuGraphAddKernelNode_v2
            cuGraphAddMemAllocNode
            cuGraphAddMemFreeNode
            cuGraphAddMemcpyNode
            cuGraphAddMemsetNode
            cuGraphAddNode
            cuGraphAddNode_v2
            cuGraphAddNode_v3
            cuGraphBatchMemOpNodeGetParams
            cuGraphBatchMemOpNodeSetParams
            cuGraphChildGraphNodeGetGraph
            cuGraphClone
            cuGraphConditionalHandleCreate
            cuGraphCreate
            cuGraphDebugDotPrint
            cuGraphDestroy
            cuGraphDestroyNode
            cuGraphEventRecordNodeGetEvent
            cuGraphEventRecordNodeSetEvent
            cuGraphEventWaitNodeGetEvent
            cuGraphEventWaitNodeSetEvent
            cuGraphExecBatchMemOpNodeSetParams
            cuGraphExecChildGraphNodeSetParams
            cuGraphExecDestroy
            cuGraphExecEventRecordNodeSetEvent
            cuGraphExecEventWaitNodeSetEvent
            cuGraphExecExternalSemaphoresSignalNodeSetParams
            cuGraphExecExternalSemaphoresWaitNodeSetParams
            cuGraphExecGetFlags
            cuGraphExecGetId
            cuGraphExecHostNodeSetParams
            cuGraphExecKernelNodeSetParams
            cuGraphExecKernelNodeSetParams_v2
            cuGraphExecMemcpyNodeSetParams
            cuGraphExecMemsetNodeSetParams
            cuGraphExecNodeSetParams
            cuGraphExecUpdate
            cuGraphExecUpdate_v2
            cuGraphExternalSemaphoresSignalNodeGetParams
            cuGraphExternalSemaphoresSignalNodeSetParams
            cuGraphExternalSemaphoresWaitNodeGetParams
            cuGraphExternalSemaphoresWaitNodeSetParams
            cuGraphGetEdges
            cuGraphGetEdges_v2
            cuGraphGetId
            cuGraphGetNodes
            cuGraphGetRootNodes
            cuGraphHostNodeGetParams
            cuGraphHostNodeSetParams
            cuGraphInstantiate
            cuGraphInstantiateWithFlags
            cuGraphInstantiateWithParams
            cuGraphInstantiateWithParams_ptsz
            cuGraphInstantiate_v2
            cuGraphKernelNodeCopyAttributes
            cuGraphKernelNodeGetAttribute
            cuGraphKernelNodeGetParams
            cuGraphKernelNodeGetParams_v2
            cuGraphKernelNodeSetAttribute
            cuGraphKernelNodeSetParams
            cuGraphKernelNodeSetParams_v2
            cuGraphLaunch
            cuGraphLaunch_ptsz
            cuGraphMemAllocNodeGetParams
            cuGraphMemFreeNodeGetParams
            cuGraphMemcpyNodeGetParams
            cuGraphMemcpyNodeSetParams
            cuGraphMemsetNodeGetParams
            cuGraphMemsetNodeSetParams
            cuGraphNodeFindInClone
            cuGraphNodeGetContainingGraph
            cuGraphNodeGetDependencies
            cuGraphNodeGetDependencies_v2
            cuGraphNodeGetDependentNodes
            cuGraphNodeGetDependentNodes_v2
            cuGraphNodeGetEnabled
            cuGraphNodeGetLocalId
            cuGraphNodeGetParams
            cuGraphNodeGetToolsId
            cuGraphNodeGetType
            cuGraphNodeSetEnabled
            cuGraphNodeSetParams
            cuGraphNodeSetParams_v2
            cuGraphReleaseUserObject
            cuGraphRemoveDependencies
            cuGraphRemoveDependencies_v2
            cuGraphRetainUserObject
            cuGraphUpload
            cuGraphUpload_ptsz
            cuGraphicsEGLRegisterImage
            cuGraphicsGLRegisterBuffer
            cuGraphicsGLRegisterImage
            cuGraphicsMapResources
            cuGraphicsMapResources_ptsz
            cuGraphicsResourceGetMappedEglFrame
            cuGraphicsResourceGetMappedMipmappedArray
            cuGraphicsResourceGetMappedPointer
            cuGraphicsResourceGetMappedPointer_v2
            cuGraphicsResourceSetMapFlags
            cuGraphicsResourceSetMapFlags_v2
            cuGraphicsSubResourceGetMappedArray
            cuGraphicsUnmapResources
            cuGraphicsUnmapResources_ptsz
            cuGraphicsUnregisterResource
            cuGraphicsVDPAURegisterOutputSurface
            cuGraphicsVDPAURegisterVideoSurface
            cuGreenCtxCreate
            cuGreenCtxDestroy
            cuGreenCtxGetDevResource
            cuGreenCtxGetId
            cuGreenCtxRecordEvent
            cuGreenCtxStreamCreate
            cuGreenCtxWaitEvent
            cuImportExternalMemory
            cuImportExternalSemaphore
            cuInit
            cuIpcCloseMemHandle
            cuIpcGetEventHandle
            cuIpcGetMemHandle
            cuIpcOpenEventHandle
            cuIpcOpenMemHandle
            cuIpcOpenMemHandle_v2
            cuKernelGetAttribute
            cuKernelGetFunction
            cuKernelGetLibrary
            cuKernelGetName
            cuKernelGetParamCount
            cuKernelGetParamInfo
            cuKernelSetAttribute
            cuKernelSetCacheConfig
            cuLaunch
            cuLaunchCooperativeKernel
            cuLaunchCooperativeKernelMultiDevice
            cuLaunchCooperativeKernel_ptsz
            cuLaunchGrid
            cuLaunchGridAsync
            cuLaunchHostFunc
            cuLaunchHostFunc_ptsz
            cuLaunchHostFunc_v2
            cuLaunchHostFunc_v2_ptsz
            cuLaunchKernel
            cuLaunchKernelEx
            cuLaunchKernelEx_ptsz
            cuLaunchKernel_ptsz
            cuLibraryEnumerateKernels
            cuLibraryGetGlobal
            cuLibraryGetKernel
            cuLibraryGetKernelCount
            cuLibraryGetManaged
            cuLibraryGetModule
            cuLibraryGetUnifiedFunction
            cuLibraryLoadData
            cuLibraryLoadFromFile
            cuLibraryUnload
            cuLinkAddData
            cuLinkAddData_v2
            cuLinkAddFile
            cuLinkAddFile_v2
            cuLinkComplete
            cuLinkCreate
            cuLinkCreate_v2
            cuLinkDestroy
            cuLogicalEndpointAddDevice
            cuLogicalEndpointBindAddr
            cuLogicalEndpointBindMem
            cuLogicalEndpointCreate
            cuLogicalEndpointDestroy
            cuLogicalEndpointExport
            cuLogicalEndpointGetLimits
            cuLogicalEndpointIdRelease
            cuLogicalEndpointIdReserve
            cuLogicalEndpointImport
            cuLogicalEndpointQuery
            cuLogicalEndpointUnbind
            cuLogsCurrent
            cuLogsDumpToFile
            cuLogsDumpToMemory
            cuLogsRegisterCallback
            cuLogsUnregisterCallback
            cuMemAddressFree
            cuMemAddressReserve
            cuMemAdvise
            cuMemAdvise_v2
            cuMemAlloc
            cuMemAllocAsync
            cuMemAllocAsync_ptsz
            cuMemAllocFromPoolAsync
            cuMemAllocFromPoolAsync_ptsz
            cuMemAllocHost
            cuMemAllocHost_v2
            cuMemAllocManaged
            cuMemAllocPitch
            cuMemAllocPitch_v2
            cuMemAlloc_v2
            cuMemBatchDecompressAsync
            cuMemBatchDecompressAsync_ptsz
            cuMemCreate
            cuMemDiscardAndPrefetchBatchAsync
            cuMemDiscardAndPrefetchBatchAsync_ptsz
            cuMemDiscardBatchAsync
            cuMemDiscardBatchAsync_ptsz
            cuMemExportToShareableHandle
            cuMemFree
            cuMemFreeAsync
            cuMemFreeAsync_ptsz
            cuMemFreeHost
            cuMemFree_v2
            cuMemGetAccess
            cuMemGetAddressRange
            cuMemGetAddressRange_v2
            cuMemGetAllocationGranularity
            cuMemGetAllocationPropertiesFromHandle
            cuMemGetDefaultMemPool
            cuMemGetHandleForAddressRange
            cuMemGetInfo
            cuMemGetInfo_v2
            cuMemGetLocationInfo
            cuMemGetMemPool
            cuMemHostAlloc
            cuMemHostGetDevicePointer
            cuMemHostGetDevicePointer_v2
            cuMemHostGetFlags
            cuMemHostRegister
            cuMemHostRegister_v2
            cuMemHostUnregister
            cuMemImportFromShareableHandle
            cuMemMap
            cuMemMapArrayAsync
            cuMemMapArrayAsync_ptsz
            cuMemPoolCreate
            cuMemPoolDestroy
            cuMemPoolExportPointer
            cuMemPoolExportToShareableHandle
            cuMemPoolGetAccess
            cuMemPoolGetAttribute
            cuMemPoolImportFromShareableHandle
            cuMemPoolImportPointer
            cuMemPoolSetAccess
            cuMemPoolSetAttribute
            cuMemPoolTrimTo
            cuMemPrefetchAsync
            cuMemPrefetchAsync_ptsz
            cuMemPrefetchAsync_v2
            cuMemPrefetchAsync_v2_ptsz
            cuMemPrefetchBatchAsync
            cuMemPrefetchBatchAsync_ptsz
            cuMemRangeGetAttribute
            cuMemRangeGetAttributes
            cuMemRelease
            cuMemRetainAllocationHandle
            cuMemSetAccess
            cuMemSetMemPool
            cuMemUnmap
            cuMemcpy
            cuMemcpy2D
            cuMemcpy2DAsync
            cuMemcpy2DAsync_v2
            cuMemcpy2DAsync_v2_ptsz
            cuMemcpy2DUnaligned
            cuMemcpy2DUnaligned_v2
            cuMemcpy2DUnaligned_v2_ptds
            cuMemcpy2D_v2
            cuMemcpy2D_v2_ptds
            cuMemcpy3D
            cuMemcpy3DAsync
            cuMemcpy3DAsync_v2
            cuMemcpy3DAsync_v2_ptsz
            cuMemcpy3DBatchAsync
            cuMemcpy3DBatchAsync_ptsz
            cuMemcpy3DBatchAsync_v2
            cuMemcpy3DBatchAsync_v2_ptsz
            cuMemcpy3DPeer
            cuMemcpy3DPeerAsync
            cuMemcpy3DPeerAsync_ptsz
            cuMemcpy3DPeer_ptds
            cuMemcpy3DWithAttributesAsync
            cuMemcpy3DWithAttributesAsync_ptsz
            cuMemcpy3D_v2
            cuMemcpy3D_v2_ptds
            cuMemcpyAsync
            cuMemcpyAsync_ptsz
            cuMemcpyAtoA
            cuMemcpyAtoA_v2
            cuMemcpyAtoA_v2_ptds
            cuMemcpyAtoD
            cuMemcpyAtoD_v2
            cuMemcpyAtoD_v2_ptds
            cuMemcpyAtoH
            cuMemcpyAtoHAsync
            cuMemcpyAtoHAsync_v2
            cuMemcpyAtoHAsync_v2_ptsz
            cuMemcpyAtoH_v2
            cuMemcpyAtoH_v2_ptds
            cuMemcpyBatchAsync
            cuMemcpyBatchAsync_ptsz
            cuMemcpyBatchAsync_v2
            cuMemcpyBatchAsync_v2_ptsz
            cuMemcpyDtoA
            cuMemcpyDtoA_v2
            cuMemcpyDtoA_v2_ptds
            cuMemcpyDtoD
            cuMemcpyDtoDAsync
            cuMemcpyDtoDAsync_v2
            cuMemcpyDtoDAsync_v2_ptsz
            cuMemcpyDtoD_v2
            cuMemcpyDtoD_v2_ptds
            cuMemcpyDtoH
            cuMemcpyDtoHAsync
            cuMemcpyDtoHAsync_v2
            cuMemcpyDtoHAsync_v2_ptsz
            cuMemcpyDtoH_v2
            cuMemcpyDtoH_v2_ptds
            cuMemcpyHtoA
            cuMemcpyHtoAAsync
            cuMemcpyHtoAAsync_v2
            cuMemcpyHtoAAsync_v2_ptsz
            cuMemcpyHtoA_v2
            cuMemcpyHtoA_v2_ptds
            cuMemcpyHtoD
            cuMemcpyHtoDAsync
            cuMemcpyHtoDAsync_v2
            cuMemcpyHtoDAsync_v2_ptsz
            cuMemcpyHtoD_v2
            cuMemcpyHtoD_v2_ptds
            cuMemcpyPeer
            cuMemcpyPeerAsync
            cuMemcpyPeerAsync_ptsz
            cuMemcpyPeer_ptds
            cuMemcpyWithAttributesAsync
            cuMemcpyWithAttributesAsync_ptsz
            cuMemcpy_ptds
            cuMemsetD16
            cuMemsetD16Async
            cuMemsetD16Async_ptsz
            cuMemsetD16_v2
            cuMemsetD16_v2_ptds
            cuMemsetD2D16
            cuMemsetD2D16Async
            cuMemsetD2D16Async_ptsz
            cuMemsetD2D16_v2
            cuMemsetD2D16_v2_ptds
            cuMemsetD2D32
            cuMemsetD2D32Async
            cuMemsetD2D32Async_ptsz
            cuMemsetD2D32_v2
            cuMemsetD2D32_v2_ptds
            cuMemsetD2D8
            cuMemsetD2D8Async
            cuMemsetD2D8Async_ptsz
            cuMemsetD2D8_v2
            cuMemsetD2D8_v2_ptds
            cuMemsetD32
            cuMemsetD32Async
            cuMemsetD32Async_ptsz
            cuMemsetD32_v2
            cuMemsetD32_v2_ptds
            cuMemsetD8
            cuMemsetD8Async
            cuMemsetD8Async_ptsz
            cuMemsetD8_v2
            cuMemsetD8_v2_ptds
            cuMipmappedArrayCreate
            cuMipmappedArrayDestroy
            cuMipmappedArrayGetLevel
            cuMipmappedArrayGetMemoryRequirements
            cuMipmappedArrayGetSparseProperties
            cuModuleEnumerateFunctions
            cuModuleGetFunction
            cuModuleGetFunctionCount
            cuModuleGetGlobal
            cuModuleGetGlobal_v2
            cuModuleGetLoadingMode
            cuModuleGetSurfRef
            cuModuleGetTexRef
            cuModuleLoad
            cuModuleLoadData
            cuModuleLoadDataEx
            cuModuleLoadFatBinary
            cuModuleUnload
            cuMulticastAddDevice
            cuMulticastBindAddr
            cuMulticastBindAddr_v2
            cuMulticastBindMem
            cuMulticastBindMem_v2
            cuMulticastCreate
            cuMulticastGetGranularity
            cuMulticastUnbind
            cuOccupancyAvailableDynamicSMemPerBlock
            cuOccupancyMaxActiveBlocksPerMultiprocessor
            cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
            cuOccupancyMaxActiveClusters
            cuOccupancyMaxPotentialBlockSize
            cuOccupancyMaxPotentialBlockSizeWithFlags
            cuOccupancyMaxPotentialClusterSize
            cuParamSetSize
            cuParamSetTexRef
            cuParamSetf
            cuParamSeti
            cuParamSetv
            cuPointerGetAttribute
            cuPointerGetAttributes
            cuPointerSetAttribute
            cuProfilerInitialize
            cuProfilerStart
            cuProfilerStop
            cuSignalExternalSemaphoresAsync
            cuSignalExternalSemaphoresAsync_ptsz
            cuStreamAddCallback
            cuStreamAddCallback_ptsz
            cuStreamAttachMemAsync
            cuStreamAttachMemAsync_ptsz
            cuStreamBatchMemOp
            cuStreamBatchMemOp_ptsz
            cuStreamBatchMemOp_v2
            cuStreamBatchMemOp_v2_ptsz
            cuStreamBeginCapture
            cuStreamBeginCaptureToCig
            cuStreamBeginCaptureToCig_ptsz
            cuStreamBeginCaptureToGraph
            cuStreamBeginCaptureToGraph_ptsz
            cuStreamBeginCapture_ptsz
            cuStreamBeginCapture_v2
            cuStreamBeginCapture_v2_ptsz
            cuStreamBeginRecaptureToGraph
            cuStreamBeginRecaptureToGraph_ptsz
            cuStreamCopyAttributes
            cuStreamCopyAttributes_ptsz
            cuStreamCreate
            cuStreamCreateWithPriority
            cuStreamDestroy
            cuStreamDestroy_v2
            cuStreamEndCapture
            cuStreamEndCaptureToCig
            cuStreamEndCaptureToCig_ptsz
            cuStreamEndCapture_ptsz
            cuStreamGetAttribute
            cuStreamGetAttribute_ptsz
            cuStreamGetCaptureInfo
            cuStreamGetCaptureInfo_ptsz
            cuStreamGetCaptureInfo_v2
            cuStreamGetCaptureInfo_v2_ptsz
            cuStreamGetCaptureInfo_v3
            cuStreamGetCaptureInfo_v3_ptsz
            cuStreamGetCtx
            cuStreamGetCtx_ptsz
            cuStreamGetCtx_v2
            cuStreamGetCtx_v2_ptsz
            cuStreamGetDevResource
            cuStreamGetDevResource_ptsz
            cuStreamGetDevice
            cuStreamGetDevice_ptsz
            cuStreamGetFlags
            cuStreamGetFlags_ptsz
            cuStreamGetGreenCtx
            cuStreamGetId
            cuStreamGetId_ptsz
            cuStreamGetPriority
            cuStreamGetPriority_ptsz
            cuStreamIsCapturing
            cuStreamIsCapturing_ptsz
            cuStreamQuery
            cuStreamQuery_ptsz
            cuStreamSetAttribute
            cuStreamSetAttribute_ptsz
            cuStreamSynchronize
            cuStreamSynchronize_ptsz
            cuStreamUpdateCaptureDependencies
            cuStreamUpdateCaptureDependencies_ptsz
            cuStreamUpdateCaptureDependencies_v2
            cuStreamUpdateCaptureDependencies_v2_ptsz
            cuStreamWaitEvent
            cuStreamWaitEvent_ptsz
            cuStreamWaitValue32
            cuStreamWaitValue32_ptsz
            cuStreamWaitValue32_v2
            cuStreamWaitValue32_v2_ptsz
            cuStreamWaitValue64
            cuStreamWaitValue64_ptsz
            cuStreamWaitValue64_v2
            cuStreamWaitValue64_v2_ptsz
            cuStreamWriteValue32
            cuStreamWriteValue32_ptsz
            cuStreamWriteValue32_v2
            cuStreamWriteValue32_v2_ptsz
            cuStreamWriteValue64
            cuStreamWriteValue64_ptsz
            cuStreamWriteValue64_v2
            cuStreamWriteValue64_v2_ptsz
            cuSurfObjectCreate
            cuSurfObjectDestroy
            cuSurfObjectGetResourceDesc
            cuSurfRefGetArray
            cuSurfRefSetArray
            cuTensorMapEncodeIm2col
            cuTensorMapEncodeIm2colWide
            cuTensorMapEncodeTiled
            cuTensorMapReplaceAddress
            cuTensorMapSetAllocationClass
            cuTexObjectCreate
            cuTexObjectDestroy
            cuTexObjectGetResourceDesc
            cuTexObjectGetResourceViewDesc
            cuTexObjectGetTextureDesc
            cuTexRefCreate
            cuTexRefDestroy
            cuTexRefGetAddress
            cuTexRefGetAddressMode
            cuTexRefGetAddress_v2
            cuTexRefGetArray
            cuTexRefGetBorderColor
            cuTexRefGetFilterMode
            cuTexRefGetFlags
            cuTexRefGetFormat
            cuTexRefGetMaxAnisotropy
            cuTexRefGetMipmapFilterMode
            cuTexRefGetMipmapLevelBias
            cuTexRefGetMipmapLevelClamp
            cuTexRefGetMipmappedArray
            cuTexRefSetAddress
            cuTexRefSetAddress2D
            cuTexRefSetAddress2D_v2
            cuTexRefSetAddress2D_v3
            cuTexRefSetAddressMode
            cuTexRefSetAddress_v2
            cuTexRefSetArray
            cuTexRefSetBorderColor
            cuTexRefSetFilterMode
            cuTexRefSetFlags
            cuTexRefSetFormat
            cuTexRefSetMaxAnisotropy
            cuTexRefSetMipmapFilterMode
            cuTexRefSetMipmapLevelBias
            cuTexRefSetMipmapLevelClamp
            cuTexRefSetMipmappedArray
            cuThreadExchangeStreamCaptureMode
            cuUserObjectCreate
            cuUserObjectRelease
            cuUserObjectRetain
            cuVDPAUCtxCreate
            cuVDPAUCtxCreate_v2
            cuVDPAUGetDevice
            cuWGLGetDevice
            cuWaitExternalSemaphoresAsync
            cuWaitExternalSemaphoresAsync_ptsz
        }
    };
}

/// For `cuGetProcAddress`: a base name, the first CUDA version with this form of it, whether
/// it is the per-thread variant, and the symbol.
pub const ENTRY_POINTS: &[(&str, i32, bool, &str)] = &[
    ("cuArray3DCreate", 2000, false, "cuArray3DCreate"),
    ("cuArray3DCreate", 3020, false, "cuArray3DCreate_v2"),
    ("cuArray3DGetDescriptor", 2000, false, "cuArray3DGetDescriptor"),
    ("cuArray3DGetDescriptor", 3020, false, "cuArray3DGetDescriptor_v2"),
    ("cuArrayCreate", 2000, false, "cuArrayCreate"),
    ("cuArrayCreate", 3020, false, "cuArrayCreate_v2"),
    ("cuArrayDestroy", 2000, false, "cuArrayDestroy"),
    ("cuArrayGetDescriptor", 2000, false, "cuArrayGetDescriptor"),
    ("cuArrayGetDescriptor", 3020, false, "cuArrayGetDescriptor_v2"),
    ("cuArrayGetMemoryRequirements", 11060, false, "cuArrayGetMemoryRequirements"),
    ("cuArrayGetPlane", 11020, false, "cuArrayGetPlane"),
    ("cuArrayGetSparseProperties", 11010, false, "cuArrayGetSparseProperties"),
    ("cuCheckpointOperationComplete", 13040, false, "cuCheckpointOperationComplete"),
    ("cuCheckpointProcessCheckpoint", 12080, false, "cuCheckpointProcessCheckpoint"),
    (
        "cuCheckpointProcessGetRestoreThreadId",
        12080,
        false,
        "cuCheckpointProcessGetRestoreThreadId",
    ),
    ("cuCheckpointProcessGetState", 12080, false, "cuCheckpointProcessGetState"),
    ("cuCheckpointProcessLock", 12080, false, "cuCheckpointProcessLock"),
    ("cuCheckpointProcessRestore", 12080, false, "cuCheckpointProcessRestore"),
    ("cuCheckpointProcessUnlock", 12080, false, "cuCheckpointProcessUnlock"),
    ("cuCoredumpDeregisterCompleteCallback", 13020, false, "cuCoredumpDeregisterCompleteCallback"),
    ("cuCoredumpDeregisterStartCallback", 13020, false, "cuCoredumpDeregisterStartCallback"),
    ("cuCoredumpGetAttribute", 12010, false, "cuCoredumpGetAttribute"),
    ("cuCoredumpGetAttributeGlobal", 12010, false, "cuCoredumpGetAttributeGlobal"),
    ("cuCoredumpRegisterCompleteCallback", 13020, false, "cuCoredumpRegisterCompleteCallback"),
    ("cuCoredumpRegisterStartCallback", 13020, false, "cuCoredumpRegisterStartCallback"),
    ("cuCoredumpSetAttribute", 12010, false, "cuCoredumpSetAttribute"),
    ("cuCoredumpSetAttributeGlobal", 12010, false, "cuCoredumpSetAttributeGlobal"),
    ("cuCtxAttach", 2000, false, "cuCtxAttach"),
    ("cuCtxCreate", 2000, false, "cuCtxCreate"),
    ("cuCtxCreate", 3020, false, "cuCtxCreate_v2"),
    ("cuCtxCreate", 11040, false, "cuCtxCreate_v3"),
    ("cuCtxCreate", 12050, false, "cuCtxCreate_v4"),
    ("cuCtxDestroy", 2000, false, "cuCtxDestroy"),
    ("cuCtxDestroy", 4000, false, "cuCtxDestroy_v2"),
    ("cuCtxDetach", 2000, false, "cuCtxDetach"),
    ("cuCtxDisablePeerAccess", 4000, false, "cuCtxDisablePeerAccess"),
    ("cuCtxEnablePeerAccess", 4000, false, "cuCtxEnablePeerAccess"),
    ("cuCtxFromGreenCtx", 12040, false, "cuCtxFromGreenCtx"),
    ("cuCtxGetApiVersion", 3020, false, "cuCtxGetApiVersion"),
    ("cuCtxGetCacheConfig", 3020, false, "cuCtxGetCacheConfig"),
    ("cuCtxGetCurrent", 4000, false, "cuCtxGetCurrent"),
    ("cuCtxGetDevResource", 12040, false, "cuCtxGetDevResource"),
    ("cuCtxGetDevice", 2000, false, "cuCtxGetDevice"),
    ("cuCtxGetDevice", 13000, false, "cuCtxGetDevice_v2"),
    ("cuCtxGetExecAffinity", 11040, false, "cuCtxGetExecAffinity"),
    ("cuCtxGetFlags", 7000, false, "cuCtxGetFlags"),
    ("cuCtxGetId", 12000, false, "cuCtxGetId"),
    ("cuCtxGetLimit", 3010, false, "cuCtxGetLimit"),
    ("cuCtxGetSharedMemConfig", 4020, false, "cuCtxGetSharedMemConfig"),
    ("cuCtxGetStreamPriorityRange", 5050, false, "cuCtxGetStreamPriorityRange"),
    ("cuCtxPopCurrent", 2000, false, "cuCtxPopCurrent"),
    ("cuCtxPopCurrent", 4000, false, "cuCtxPopCurrent_v2"),
    ("cuCtxPushCurrent", 2000, false, "cuCtxPushCurrent"),
    ("cuCtxPushCurrent", 4000, false, "cuCtxPushCurrent_v2"),
    ("cuCtxRecordEvent", 12050, false, "cuCtxRecordEvent"),
    ("cuCtxResetPersistingL2Cache", 11000, false, "cuCtxResetPersistingL2Cache"),
    ("cuCtxSetCacheConfig", 3020, false, "cuCtxSetCacheConfig"),
    ("cuCtxSetCurrent", 4000, false, "cuCtxSetCurrent"),
    ("cuCtxSetFlags", 12010, false, "cuCtxSetFlags"),
    ("cuCtxSetLimit", 3010, false, "cuCtxSetLimit"),
    ("cuCtxSetSharedMemConfig", 4020, false, "cuCtxSetSharedMemConfig"),
    ("cuCtxSynchronize", 2000, false, "cuCtxSynchronize"),
    ("cuCtxSynchronize", 13000, false, "cuCtxSynchronize_v2"),
    ("cuCtxWaitEvent", 12050, false, "cuCtxWaitEvent"),
    ("cuDestroyExternalMemory", 10000, false, "cuDestroyExternalMemory"),
    ("cuDestroyExternalSemaphore", 10000, false, "cuDestroyExternalSemaphore"),
    ("cuDevResourceGenerateDesc", 12040, false, "cuDevResourceGenerateDesc"),
    ("cuDevSmResourceSplit", 13010, false, "cuDevSmResourceSplit"),
    ("cuDevSmResourceSplitByCount", 12040, false, "cuDevSmResourceSplitByCount"),
    ("cuDeviceCanAccessPeer", 4000, false, "cuDeviceCanAccessPeer"),
    ("cuDeviceComputeCapability", 2000, false, "cuDeviceComputeCapability"),
    ("cuDeviceGet", 2000, false, "cuDeviceGet"),
    ("cuDeviceGetAttribute", 2000, false, "cuDeviceGetAttribute"),
    ("cuDeviceGetByPCIBusId", 4010, false, "cuDeviceGetByPCIBusId"),
    ("cuDeviceGetCliqueCount", 13040, false, "cuDeviceGetCliqueCount"),
    ("cuDeviceGetCliqueInfo", 13040, false, "cuDeviceGetCliqueInfo"),
    ("cuDeviceGetCount", 2000, false, "cuDeviceGetCount"),
    ("cuDeviceGetDefaultMemPool", 11020, false, "cuDeviceGetDefaultMemPool"),
    ("cuDeviceGetDevResource", 12040, false, "cuDeviceGetDevResource"),
    ("cuDeviceGetExecAffinitySupport", 11040, false, "cuDeviceGetExecAffinitySupport"),
    ("cuDeviceGetFabricClusterUuid", 13040, false, "cuDeviceGetFabricClusterUuid"),
    ("cuDeviceGetGraphMemAttribute", 11040, false, "cuDeviceGetGraphMemAttribute"),
    ("cuDeviceGetHostAtomicCapabilities", 13000, false, "cuDeviceGetHostAtomicCapabilities"),
    ("cuDeviceGetLuid", 10000, false, "cuDeviceGetLuid"),
    ("cuDeviceGetMemPool", 11020, false, "cuDeviceGetMemPool"),
    ("cuDeviceGetName", 2000, false, "cuDeviceGetName"),
    ("cuDeviceGetNvSciSyncAttributes", 10020, false, "cuDeviceGetNvSciSyncAttributes"),
    ("cuDeviceGetP2PAtomicCapabilities", 13000, false, "cuDeviceGetP2PAtomicCapabilities"),
    ("cuDeviceGetP2PAttribute", 8000, false, "cuDeviceGetP2PAttribute"),
    ("cuDeviceGetPCIBusId", 4010, false, "cuDeviceGetPCIBusId"),
    ("cuDeviceGetProperties", 2000, false, "cuDeviceGetProperties"),
    ("cuDeviceGetTexture1DLinearMaxWidth", 11010, false, "cuDeviceGetTexture1DLinearMaxWidth"),
    ("cuDeviceGetUuid", 9020, false, "cuDeviceGetUuid"),
    ("cuDeviceGetUuid", 11040, false, "cuDeviceGetUuid_v2"),
    ("cuDeviceGraphMemTrim", 11040, false, "cuDeviceGraphMemTrim"),
    ("cuDevicePrimaryCtxGetState", 7000, false, "cuDevicePrimaryCtxGetState"),
    ("cuDevicePrimaryCtxRelease", 7000, false, "cuDevicePrimaryCtxRelease"),
    ("cuDevicePrimaryCtxRelease", 11000, false, "cuDevicePrimaryCtxRelease_v2"),
    ("cuDevicePrimaryCtxReset", 7000, false, "cuDevicePrimaryCtxReset"),
    ("cuDevicePrimaryCtxReset", 11000, false, "cuDevicePrimaryCtxReset_v2"),
    ("cuDevicePrimaryCtxRetain", 7000, false, "cuDevicePrimaryCtxRetain"),
    ("cuDevicePrimaryCtxSetFlags", 7000, false, "cuDevicePrimaryCtxSetFlags"),
    ("cuDevicePrimaryCtxSetFlags", 11000, false, "cuDevicePrimaryCtxSetFlags_v2"),
    ("cuDeviceRegisterAsyncNotification", 12040, false, "cuDeviceRegisterAsyncNotification"),
    ("cuDeviceSetGraphMemAttribute", 11040, false, "cuDeviceSetGraphMemAttribute"),
    ("cuDeviceSetMemPool", 11020, false, "cuDeviceSetMemPool"),
    ("cuDeviceTotalMem", 2000, false, "cuDeviceTotalMem"),
    ("cuDeviceTotalMem", 3020, false, "cuDeviceTotalMem_v2"),
    ("cuDeviceUnregisterAsyncNotification", 12040, false, "cuDeviceUnregisterAsyncNotification"),
    ("cuDriverGetVersion", 2020, false, "cuDriverGetVersion"),
    ("cuEGLStreamConsumerAcquireFrame", 7000, false, "cuEGLStreamConsumerAcquireFrame"),
    ("cuEGLStreamConsumerConnect", 7000, false, "cuEGLStreamConsumerConnect"),
    ("cuEGLStreamConsumerConnectWithFlags", 8000, false, "cuEGLStreamConsumerConnectWithFlags"),
    ("cuEGLStreamConsumerDisconnect", 7000, false, "cuEGLStreamConsumerDisconnect"),
    ("cuEGLStreamConsumerReleaseFrame", 7000, false, "cuEGLStreamConsumerReleaseFrame"),
    ("cuEGLStreamProducerConnect", 7000, false, "cuEGLStreamProducerConnect"),
    ("cuEGLStreamProducerDisconnect", 7000, false, "cuEGLStreamProducerDisconnect"),
    ("cuEGLStreamProducerPresentFrame", 7000, false, "cuEGLStreamProducerPresentFrame"),
    ("cuEGLStreamProducerReturnFrame", 7000, false, "cuEGLStreamProducerReturnFrame"),
    ("cuEventCreate", 2000, false, "cuEventCreate"),
    ("cuEventCreateFromEGLSync", 9000, false, "cuEventCreateFromEGLSync"),
    ("cuEventDestroy", 2000, false, "cuEventDestroy"),
    ("cuEventDestroy", 4000, false, "cuEventDestroy_v2"),
    ("cuEventElapsedTime", 2000, false, "cuEventElapsedTime"),
    ("cuEventElapsedTime", 12080, false, "cuEventElapsedTime_v2"),
    ("cuEventQuery", 2000, false, "cuEventQuery"),
    ("cuEventRecord", 2000, false, "cuEventRecord"),
    ("cuEventRecord", 7000, true, "cuEventRecord_ptsz"),
    ("cuEventRecordWithFlags", 11010, false, "cuEventRecordWithFlags"),
    ("cuEventRecordWithFlags", 11010, true, "cuEventRecordWithFlags_ptsz"),
    ("cuEventSynchronize", 2000, false, "cuEventSynchronize"),
    ("cuExternalMemoryGetMappedBuffer", 10000, false, "cuExternalMemoryGetMappedBuffer"),
    (
        "cuExternalMemoryGetMappedMipmappedArray",
        10000,
        false,
        "cuExternalMemoryGetMappedMipmappedArray",
    ),
    ("cuFabricCpyBatchAsync", 13050, false, "cuFabricCpyBatchAsync"),
    ("cuFabricCpyBatchAsync", 13050, true, "cuFabricCpyBatchAsync_ptsz"),
    ("cuFlushGPUDirectRDMAWrites", 11030, false, "cuFlushGPUDirectRDMAWrites"),
    ("cuFuncGetAttribute", 2020, false, "cuFuncGetAttribute"),
    ("cuFuncGetModule", 11000, false, "cuFuncGetModule"),
    ("cuFuncGetName", 12030, false, "cuFuncGetName"),
    ("cuFuncGetParamCount", 13020, false, "cuFuncGetParamCount"),
    ("cuFuncGetParamInfo", 12040, false, "cuFuncGetParamInfo"),
    ("cuFuncIsLoaded", 12040, false, "cuFuncIsLoaded"),
    ("cuFuncLoad", 12040, false, "cuFuncLoad"),
    ("cuFuncSetAttribute", 9000, false, "cuFuncSetAttribute"),
    ("cuFuncSetBlockShape", 2000, false, "cuFuncSetBlockShape"),
    ("cuFuncSetCacheConfig", 3000, false, "cuFuncSetCacheConfig"),
    ("cuFuncSetSharedMemConfig", 4020, false, "cuFuncSetSharedMemConfig"),
    ("cuFuncSetSharedSize", 2000, false, "cuFuncSetSharedSize"),
    ("cuGLCtxCreate", 2000, false, "cuGLCtxCreate"),
    ("cuGLCtxCreate", 3020, false, "cuGLCtxCreate_v2"),
    ("cuGLGetDevices", 4010, false, "cuGLGetDevices"),
    ("cuGLGetDevices", 6050, false, "cuGLGetDevices_v2"),
    ("cuGLInit", 2000, false, "cuGLInit"),
    ("cuGLMapBufferObject", 2000, false, "cuGLMapBufferObject"),
    ("cuGLMapBufferObject", 3020, false, "cuGLMapBufferObject_v2"),
    ("cuGLMapBufferObject", 7000, true, "cuGLMapBufferObject_v2_ptds"),
    ("cuGLMapBufferObjectAsync", 2030, false, "cuGLMapBufferObjectAsync"),
    ("cuGLMapBufferObjectAsync", 3020, false, "cuGLMapBufferObjectAsync_v2"),
    ("cuGLMapBufferObjectAsync", 7000, true, "cuGLMapBufferObjectAsync_v2_ptsz"),
    ("cuGLRegisterBufferObject", 2000, false, "cuGLRegisterBufferObject"),
    ("cuGLSetBufferObjectMapFlags", 2030, false, "cuGLSetBufferObjectMapFlags"),
    ("cuGLUnmapBufferObject", 2000, false, "cuGLUnmapBufferObject"),
    ("cuGLUnmapBufferObjectAsync", 2030, false, "cuGLUnmapBufferObjectAsync"),
    ("cuGLUnregisterBufferObject", 2000, false, "cuGLUnregisterBufferObject"),
    ("cuGetErrorName", 6000, false, "cuGetErrorName"),
    ("cuGetErrorString", 6000, false, "cuGetErrorString"),
    ("cuGetExportTable", 3000, false, "cuGetExportTable"),
    ("cuGetProcAddress", 11030, false, "cuGetProcAddress"),
    ("cuGetProcAddress", 12000, false, "cuGetProcAddress_v2"),
    ("cuGraphAddBatchMemOpNode", 11070, false, "cuGraphAddBatchMemOpNode"),
    ("cuGraphAddChildGraphNode", 10000, false, "cuGraphAddChildGraphNode"),
    ("cuGraphAddDependencies", 10000, false, "cuGraphAddDependencies"),
    ("cuGraphAddDependencies", 12030, false, "cuGraphAddDependencies_v2"),
    ("cuGraphAddEmptyNode", 10000, false, "cuGraphAddEmptyNode"),
    ("cuGraphAddEventRecordNode", 11010, false, "cuGraphAddEventRecordNode"),
    ("cuGraphAddEventWaitNode", 11010, false, "cuGraphAddEventWaitNode"),
    (
        "cuGraphAddExternalSemaphoresSignalNode",
        11020,
        false,
        "cuGraphAddExternalSemaphoresSignalNode",
    ),
    ("cuGraphAddExternalSemaphoresWaitNode", 11020, false, "cuGraphAddExternalSemaphoresWaitNode"),
    ("cuGraphAddHostNode", 10000, false, "cuGraphAddHostNode"),
    ("cuGraphAddKernelNode", 10000, false, "cuGraphAddKernelNode"),
    ("cuGraphAddKernelNode", 12000, false, "cuGraphAddKernelNode_v2"),
    ("cuGraphAddMemAllocNode", 11040, false, "cuGraphAddMemAllocNode"),
    ("cuGraphAddMemFreeNode", 11040, false, "cuGraphAddMemFreeNode"),
    ("cuGraphAddMemcpyNode", 10000, false, "cuGraphAddMemcpyNode"),
    ("cuGraphAddMemsetNode", 10000, false, "cuGraphAddMemsetNode"),
    ("cuGraphAddNode", 12020, false, "cuGraphAddNode"),
    ("cuGraphAddNode", 12030, false, "cuGraphAddNode_v2"),
    ("cuGraphAddNode", 13040, false, "cuGraphAddNode_v3"),
    ("cuGraphBatchMemOpNodeGetParams", 11070, false, "cuGraphBatchMemOpNodeGetParams"),
    ("cuGraphBatchMemOpNodeSetParams", 11070, false, "cuGraphBatchMemOpNodeSetParams"),
    ("cuGraphChildGraphNodeGetGraph", 10000, false, "cuGraphChildGraphNodeGetGraph"),
    ("cuGraphClone", 10000, false, "cuGraphClone"),
    ("cuGraphConditionalHandleCreate", 12030, false, "cuGraphConditionalHandleCreate"),
    ("cuGraphCreate", 10000, false, "cuGraphCreate"),
    ("cuGraphDebugDotPrint", 11030, false, "cuGraphDebugDotPrint"),
    ("cuGraphDestroy", 10000, false, "cuGraphDestroy"),
    ("cuGraphDestroyNode", 10000, false, "cuGraphDestroyNode"),
    ("cuGraphEventRecordNodeGetEvent", 11010, false, "cuGraphEventRecordNodeGetEvent"),
    ("cuGraphEventRecordNodeSetEvent", 11010, false, "cuGraphEventRecordNodeSetEvent"),
    ("cuGraphEventWaitNodeGetEvent", 11010, false, "cuGraphEventWaitNodeGetEvent"),
    ("cuGraphEventWaitNodeSetEvent", 11010, false, "cuGraphEventWaitNodeSetEvent"),
    ("cuGraphExecBatchMemOpNodeSetParams", 11070, false, "cuGraphExecBatchMemOpNodeSetParams"),
    ("cuGraphExecChildGraphNodeSetParams", 11010, false, "cuGraphExecChildGraphNodeSetParams"),
    ("cuGraphExecDestroy", 10000, false, "cuGraphExecDestroy"),
    ("cuGraphExecEventRecordNodeSetEvent", 11010, false, "cuGraphExecEventRecordNodeSetEvent"),
    ("cuGraphExecEventWaitNodeSetEvent", 11010, false, "cuGraphExecEventWaitNodeSetEvent"),
    (
        "cuGraphExecExternalSemaphoresSignalNodeSetParams",
        11020,
        false,
        "cuGraphExecExternalSemaphoresSignalNodeSetParams",
    ),
    (
        "cuGraphExecExternalSemaphoresWaitNodeSetParams",
        11020,
        false,
        "cuGraphExecExternalSemaphoresWaitNodeSetParams",
    ),
    ("cuGraphExecGetFlags", 12000, false, "cuGraphExecGetFlags"),
    ("cuGraphExecGetId", 13010, false, "cuGraphExecGetId"),
    ("cuGraphExecHostNodeSetParams", 10020, false, "cuGraphExecHostNodeSetParams"),
    ("cuGraphExecKernelNodeSetParams", 10010, false, "cuGraphExecKernelNodeSetParams"),
    ("cuGraphExecKernelNodeSetParams", 12000, false, "cuGraphExecKernelNodeSetParams_v2"),
    ("cuGraphExecMemcpyNodeSetParams", 10020, false, "cuGraphExecMemcpyNodeSetParams"),
    ("cuGraphExecMemsetNodeSetParams", 10020, false, "cuGraphExecMemsetNodeSetParams"),
    ("cuGraphExecNodeSetParams", 12020, false, "cuGraphExecNodeSetParams"),
    ("cuGraphExecUpdate", 10020, false, "cuGraphExecUpdate"),
    ("cuGraphExecUpdate", 12000, false, "cuGraphExecUpdate_v2"),
    (
        "cuGraphExternalSemaphoresSignalNodeGetParams",
        11020,
        false,
        "cuGraphExternalSemaphoresSignalNodeGetParams",
    ),
    (
        "cuGraphExternalSemaphoresSignalNodeSetParams",
        11020,
        false,
        "cuGraphExternalSemaphoresSignalNodeSetParams",
    ),
    (
        "cuGraphExternalSemaphoresWaitNodeGetParams",
        11020,
        false,
        "cuGraphExternalSemaphoresWaitNodeGetParams",
    ),
    (
        "cuGraphExternalSemaphoresWaitNodeSetParams",
        11020,
        false,
        "cuGraphExternalSemaphoresWaitNodeSetParams",
    ),
    ("cuGraphGetEdges", 10000, false, "cuGraphGetEdges"),
    ("cuGraphGetEdges", 12030, false, "cuGraphGetEdges_v2"),
    ("cuGraphGetId", 13010, false, "cuGraphGetId"),
    ("cuGraphGetNodes", 10000, false, "cuGraphGetNodes"),
    ("cuGraphGetRootNodes", 10000, false, "cuGraphGetRootNodes"),
    ("cuGraphHostNodeGetParams", 10000, false, "cuGraphHostNodeGetParams"),
    ("cuGraphHostNodeSetParams", 10000, false, "cuGraphHostNodeSetParams"),
    ("cuGraphInstantiate", 10000, false, "cuGraphInstantiate"),
    ("cuGraphInstantiate", 11000, false, "cuGraphInstantiate_v2"),
    ("cuGraphInstantiateWithFlags", 11040, false, "cuGraphInstantiateWithFlags"),
    ("cuGraphInstantiateWithParams", 12000, false, "cuGraphInstantiateWithParams"),
    ("cuGraphInstantiateWithParams", 12000, true, "cuGraphInstantiateWithParams_ptsz"),
    ("cuGraphKernelNodeCopyAttributes", 11000, false, "cuGraphKernelNodeCopyAttributes"),
    ("cuGraphKernelNodeGetAttribute", 11000, false, "cuGraphKernelNodeGetAttribute"),
    ("cuGraphKernelNodeGetParams", 10000, false, "cuGraphKernelNodeGetParams"),
    ("cuGraphKernelNodeGetParams", 12000, false, "cuGraphKernelNodeGetParams_v2"),
    ("cuGraphKernelNodeSetAttribute", 11000, false, "cuGraphKernelNodeSetAttribute"),
    ("cuGraphKernelNodeSetParams", 10000, false, "cuGraphKernelNodeSetParams"),
    ("cuGraphKernelNodeSetParams", 12000, false, "cuGraphKernelNodeSetParams_v2"),
    ("cuGraphLaunch", 10000, false, "cuGraphLaunch"),
    ("cuGraphLaunch", 10000, true, "cuGraphLaunch_ptsz"),
    ("cuGraphMemAllocNodeGetParams", 11040, false, "cuGraphMemAllocNodeGetParams"),
    ("cuGraphMemFreeNodeGetParams", 11040, false, "cuGraphMemFreeNodeGetParams"),
    ("cuGraphMemcpyNodeGetParams", 10000, false, "cuGraphMemcpyNodeGetParams"),
    ("cuGraphMemcpyNodeSetParams", 10000, false, "cuGraphMemcpyNodeSetParams"),
    ("cuGraphMemsetNodeGetParams", 10000, false, "cuGraphMemsetNodeGetParams"),
    ("cuGraphMemsetNodeSetParams", 10000, false, "cuGraphMemsetNodeSetParams"),
    ("cuGraphNodeFindInClone", 10000, false, "cuGraphNodeFindInClone"),
    ("cuGraphNodeGetContainingGraph", 13010, false, "cuGraphNodeGetContainingGraph"),
    ("cuGraphNodeGetDependencies", 10000, false, "cuGraphNodeGetDependencies"),
    ("cuGraphNodeGetDependencies", 12030, false, "cuGraphNodeGetDependencies_v2"),
    ("cuGraphNodeGetDependentNodes", 10000, false, "cuGraphNodeGetDependentNodes"),
    ("cuGraphNodeGetDependentNodes", 12030, false, "cuGraphNodeGetDependentNodes_v2"),
    ("cuGraphNodeGetEnabled", 11060, false, "cuGraphNodeGetEnabled"),
    ("cuGraphNodeGetLocalId", 13010, false, "cuGraphNodeGetLocalId"),
    ("cuGraphNodeGetParams", 13020, false, "cuGraphNodeGetParams"),
    ("cuGraphNodeGetToolsId", 13010, false, "cuGraphNodeGetToolsId"),
    ("cuGraphNodeGetType", 10000, false, "cuGraphNodeGetType"),
    ("cuGraphNodeSetEnabled", 11060, false, "cuGraphNodeSetEnabled"),
    ("cuGraphNodeSetParams", 12020, false, "cuGraphNodeSetParams"),
    ("cuGraphNodeSetParams", 13040, false, "cuGraphNodeSetParams_v2"),
    ("cuGraphReleaseUserObject", 11030, false, "cuGraphReleaseUserObject"),
    ("cuGraphRemoveDependencies", 10000, false, "cuGraphRemoveDependencies"),
    ("cuGraphRemoveDependencies", 12030, false, "cuGraphRemoveDependencies_v2"),
    ("cuGraphRetainUserObject", 11030, false, "cuGraphRetainUserObject"),
    ("cuGraphUpload", 11010, false, "cuGraphUpload"),
    ("cuGraphUpload", 11010, true, "cuGraphUpload_ptsz"),
    ("cuGraphicsEGLRegisterImage", 7000, false, "cuGraphicsEGLRegisterImage"),
    ("cuGraphicsGLRegisterBuffer", 3000, false, "cuGraphicsGLRegisterBuffer"),
    ("cuGraphicsGLRegisterImage", 3000, false, "cuGraphicsGLRegisterImage"),
    ("cuGraphicsMapResources", 3000, false, "cuGraphicsMapResources"),
    ("cuGraphicsMapResources", 7000, true, "cuGraphicsMapResources_ptsz"),
    ("cuGraphicsResourceGetMappedEglFrame", 7000, false, "cuGraphicsResourceGetMappedEglFrame"),
    (
        "cuGraphicsResourceGetMappedMipmappedArray",
        5000,
        false,
        "cuGraphicsResourceGetMappedMipmappedArray",
    ),
    ("cuGraphicsResourceGetMappedPointer", 3000, false, "cuGraphicsResourceGetMappedPointer"),
    ("cuGraphicsResourceGetMappedPointer", 3020, false, "cuGraphicsResourceGetMappedPointer_v2"),
    ("cuGraphicsResourceSetMapFlags", 3000, false, "cuGraphicsResourceSetMapFlags"),
    ("cuGraphicsResourceSetMapFlags", 6050, false, "cuGraphicsResourceSetMapFlags_v2"),
    ("cuGraphicsSubResourceGetMappedArray", 3000, false, "cuGraphicsSubResourceGetMappedArray"),
    ("cuGraphicsUnmapResources", 3000, false, "cuGraphicsUnmapResources"),
    ("cuGraphicsUnmapResources", 7000, true, "cuGraphicsUnmapResources_ptsz"),
    ("cuGraphicsUnregisterResource", 3000, false, "cuGraphicsUnregisterResource"),
    ("cuGraphicsVDPAURegisterOutputSurface", 3010, false, "cuGraphicsVDPAURegisterOutputSurface"),
    ("cuGraphicsVDPAURegisterVideoSurface", 3010, false, "cuGraphicsVDPAURegisterVideoSurface"),
    ("cuGreenCtxCreate", 12040, false, "cuGreenCtxCreate"),
    ("cuGreenCtxDestroy", 12040, false, "cuGreenCtxDestroy"),
    ("cuGreenCtxGetDevResource", 12040, false, "cuGreenCtxGetDevResource"),
    ("cuGreenCtxGetId", 12090, false, "cuGreenCtxGetId"),
    ("cuGreenCtxRecordEvent", 12040, false, "cuGreenCtxRecordEvent"),
    ("cuGreenCtxStreamCreate", 12050, false, "cuGreenCtxStreamCreate"),
    ("cuGreenCtxWaitEvent", 12040, false, "cuGreenCtxWaitEvent"),
    ("cuImportExternalMemory", 10000, false, "cuImportExternalMemory"),
    ("cuImportExternalSemaphore", 10000, false, "cuImportExternalSemaphore"),
    ("cuInit", 2000, false, "cuInit"),
    ("cuIpcCloseMemHandle", 4010, false, "cuIpcCloseMemHandle"),
    ("cuIpcGetEventHandle", 4010, false, "cuIpcGetEventHandle"),
    ("cuIpcGetMemHandle", 4010, false, "cuIpcGetMemHandle"),
    ("cuIpcOpenEventHandle", 4010, false, "cuIpcOpenEventHandle"),
    ("cuIpcOpenMemHandle", 4010, false, "cuIpcOpenMemHandle"),
    ("cuIpcOpenMemHandle", 11000, false, "cuIpcOpenMemHandle_v2"),
    ("cuKernelGetAttribute", 12000, false, "cuKernelGetAttribute"),
    ("cuKernelGetFunction", 12000, false, "cuKernelGetFunction"),
    ("cuKernelGetLibrary", 12050, false, "cuKernelGetLibrary"),
    ("cuKernelGetName", 12030, false, "cuKernelGetName"),
    ("cuKernelGetParamCount", 13020, false, "cuKernelGetParamCount"),
    ("cuKernelGetParamInfo", 12040, false, "cuKernelGetParamInfo"),
    ("cuKernelSetAttribute", 12000, false, "cuKernelSetAttribute"),
    ("cuKernelSetCacheConfig", 12000, false, "cuKernelSetCacheConfig"),
    ("cuLaunch", 2000, false, "cuLaunch"),
    ("cuLaunchCooperativeKernel", 9000, false, "cuLaunchCooperativeKernel"),
    ("cuLaunchCooperativeKernel", 9000, true, "cuLaunchCooperativeKernel_ptsz"),
    ("cuLaunchCooperativeKernelMultiDevice", 9000, false, "cuLaunchCooperativeKernelMultiDevice"),
    ("cuLaunchGrid", 2000, false, "cuLaunchGrid"),
    ("cuLaunchGridAsync", 2000, false, "cuLaunchGridAsync"),
    ("cuLaunchHostFunc", 10000, false, "cuLaunchHostFunc"),
    ("cuLaunchHostFunc", 13010, false, "cuLaunchHostFunc_v2"),
    ("cuLaunchHostFunc", 10000, true, "cuLaunchHostFunc_ptsz"),
    ("cuLaunchHostFunc", 13010, true, "cuLaunchHostFunc_v2_ptsz"),
    ("cuLaunchKernel", 4000, false, "cuLaunchKernel"),
    ("cuLaunchKernel", 7000, true, "cuLaunchKernel_ptsz"),
    ("cuLaunchKernelEx", 11060, false, "cuLaunchKernelEx"),
    ("cuLaunchKernelEx", 11060, true, "cuLaunchKernelEx_ptsz"),
    ("cuLibraryEnumerateKernels", 12040, false, "cuLibraryEnumerateKernels"),
    ("cuLibraryGetGlobal", 12000, false, "cuLibraryGetGlobal"),
    ("cuLibraryGetKernel", 12000, false, "cuLibraryGetKernel"),
    ("cuLibraryGetKernelCount", 12040, false, "cuLibraryGetKernelCount"),
    ("cuLibraryGetManaged", 12000, false, "cuLibraryGetManaged"),
    ("cuLibraryGetModule", 12000, false, "cuLibraryGetModule"),
    ("cuLibraryGetUnifiedFunction", 12000, false, "cuLibraryGetUnifiedFunction"),
    ("cuLibraryLoadData", 12000, false, "cuLibraryLoadData"),
    ("cuLibraryLoadFromFile", 12000, false, "cuLibraryLoadFromFile"),
    ("cuLibraryUnload", 12000, false, "cuLibraryUnload"),
    ("cuLinkAddData", 5050, false, "cuLinkAddData"),
    ("cuLinkAddData", 6050, false, "cuLinkAddData_v2"),
    ("cuLinkAddFile", 5050, false, "cuLinkAddFile"),
    ("cuLinkAddFile", 6050, false, "cuLinkAddFile_v2"),
    ("cuLinkComplete", 5050, false, "cuLinkComplete"),
    ("cuLinkCreate", 5050, false, "cuLinkCreate"),
    ("cuLinkCreate", 6050, false, "cuLinkCreate_v2"),
    ("cuLinkDestroy", 5050, false, "cuLinkDestroy"),
    ("cuLogicalEndpointAddDevice", 13030, false, "cuLogicalEndpointAddDevice"),
    ("cuLogicalEndpointBindAddr", 13030, false, "cuLogicalEndpointBindAddr"),
    ("cuLogicalEndpointBindMem", 13030, false, "cuLogicalEndpointBindMem"),
    ("cuLogicalEndpointCreate", 13030, false, "cuLogicalEndpointCreate"),
    ("cuLogicalEndpointDestroy", 13030, false, "cuLogicalEndpointDestroy"),
    ("cuLogicalEndpointExport", 13030, false, "cuLogicalEndpointExport"),
    ("cuLogicalEndpointGetLimits", 13030, false, "cuLogicalEndpointGetLimits"),
    ("cuLogicalEndpointIdRelease", 13030, false, "cuLogicalEndpointIdRelease"),
    ("cuLogicalEndpointIdReserve", 13030, false, "cuLogicalEndpointIdReserve"),
    ("cuLogicalEndpointImport", 13030, false, "cuLogicalEndpointImport"),
    ("cuLogicalEndpointQuery", 13030, false, "cuLogicalEndpointQuery"),
    ("cuLogicalEndpointUnbind", 13030, false, "cuLogicalEndpointUnbind"),
    ("cuLogsCurrent", 12090, false, "cuLogsCurrent"),
    ("cuLogsDumpToFile", 12090, false, "cuLogsDumpToFile"),
    ("cuLogsDumpToMemory", 12090, false, "cuLogsDumpToMemory"),
    ("cuLogsRegisterCallback", 12090, false, "cuLogsRegisterCallback"),
    ("cuLogsUnregisterCallback", 12090, false, "cuLogsUnregisterCallback"),
    ("cuMemAddressFree", 10020, false, "cuMemAddressFree"),
    ("cuMemAddressReserve", 10020, false, "cuMemAddressReserve"),
    ("cuMemAdvise", 8000, false, "cuMemAdvise"),
    ("cuMemAdvise", 12020, false, "cuMemAdvise_v2"),
    ("cuMemAlloc", 2000, false, "cuMemAlloc"),
    ("cuMemAlloc", 3020, false, "cuMemAlloc_v2"),
    ("cuMemAllocAsync", 11020, false, "cuMemAllocAsync"),
    ("cuMemAllocAsync", 11020, true, "cuMemAllocAsync_ptsz"),
    ("cuMemAllocFromPoolAsync", 11020, false, "cuMemAllocFromPoolAsync"),
    ("cuMemAllocFromPoolAsync", 11020, true, "cuMemAllocFromPoolAsync_ptsz"),
    ("cuMemAllocHost", 2000, false, "cuMemAllocHost"),
    ("cuMemAllocHost", 3020, false, "cuMemAllocHost_v2"),
    ("cuMemAllocManaged", 6000, false, "cuMemAllocManaged"),
    ("cuMemAllocPitch", 2000, false, "cuMemAllocPitch"),
    ("cuMemAllocPitch", 3020, false, "cuMemAllocPitch_v2"),
    ("cuMemBatchDecompressAsync", 12060, false, "cuMemBatchDecompressAsync"),
    ("cuMemBatchDecompressAsync", 12060, true, "cuMemBatchDecompressAsync_ptsz"),
    ("cuMemCreate", 10020, false, "cuMemCreate"),
    ("cuMemDiscardAndPrefetchBatchAsync", 13000, false, "cuMemDiscardAndPrefetchBatchAsync"),
    ("cuMemDiscardAndPrefetchBatchAsync", 13000, true, "cuMemDiscardAndPrefetchBatchAsync_ptsz"),
    ("cuMemDiscardBatchAsync", 13000, false, "cuMemDiscardBatchAsync"),
    ("cuMemDiscardBatchAsync", 13000, true, "cuMemDiscardBatchAsync_ptsz"),
    ("cuMemExportToShareableHandle", 10020, false, "cuMemExportToShareableHandle"),
    ("cuMemFree", 2000, false, "cuMemFree"),
    ("cuMemFree", 3020, false, "cuMemFree_v2"),
    ("cuMemFreeAsync", 11020, false, "cuMemFreeAsync"),
    ("cuMemFreeAsync", 11020, true, "cuMemFreeAsync_ptsz"),
    ("cuMemFreeHost", 2000, false, "cuMemFreeHost"),
    ("cuMemGetAccess", 10020, false, "cuMemGetAccess"),
    ("cuMemGetAddressRange", 2000, false, "cuMemGetAddressRange"),
    ("cuMemGetAddressRange", 3020, false, "cuMemGetAddressRange_v2"),
    ("cuMemGetAllocationGranularity", 10020, false, "cuMemGetAllocationGranularity"),
    (
        "cuMemGetAllocationPropertiesFromHandle",
        10020,
        false,
        "cuMemGetAllocationPropertiesFromHandle",
    ),
    ("cuMemGetDefaultMemPool", 13000, false, "cuMemGetDefaultMemPool"),
    ("cuMemGetHandleForAddressRange", 11070, false, "cuMemGetHandleForAddressRange"),
    ("cuMemGetInfo", 2000, false, "cuMemGetInfo"),
    ("cuMemGetInfo", 3020, false, "cuMemGetInfo_v2"),
    ("cuMemGetLocationInfo", 13040, false, "cuMemGetLocationInfo"),
    ("cuMemGetMemPool", 13000, false, "cuMemGetMemPool"),
    ("cuMemHostAlloc", 2020, false, "cuMemHostAlloc"),
    ("cuMemHostGetDevicePointer", 2020, false, "cuMemHostGetDevicePointer"),
    ("cuMemHostGetDevicePointer", 3020, false, "cuMemHostGetDevicePointer_v2"),
    ("cuMemHostGetFlags", 2030, false, "cuMemHostGetFlags"),
    ("cuMemHostRegister", 4000, false, "cuMemHostRegister"),
    ("cuMemHostRegister", 6050, false, "cuMemHostRegister_v2"),
    ("cuMemHostUnregister", 4000, false, "cuMemHostUnregister"),
    ("cuMemImportFromShareableHandle", 10020, false, "cuMemImportFromShareableHandle"),
    ("cuMemMap", 10020, false, "cuMemMap"),
    ("cuMemMapArrayAsync", 11010, false, "cuMemMapArrayAsync"),
    ("cuMemMapArrayAsync", 11010, true, "cuMemMapArrayAsync_ptsz"),
    ("cuMemPoolCreate", 11020, false, "cuMemPoolCreate"),
    ("cuMemPoolDestroy", 11020, false, "cuMemPoolDestroy"),
    ("cuMemPoolExportPointer", 11020, false, "cuMemPoolExportPointer"),
    ("cuMemPoolExportToShareableHandle", 11020, false, "cuMemPoolExportToShareableHandle"),
    ("cuMemPoolGetAccess", 11020, false, "cuMemPoolGetAccess"),
    ("cuMemPoolGetAttribute", 11020, false, "cuMemPoolGetAttribute"),
    ("cuMemPoolImportFromShareableHandle", 11020, false, "cuMemPoolImportFromShareableHandle"),
    ("cuMemPoolImportPointer", 11020, false, "cuMemPoolImportPointer"),
    ("cuMemPoolSetAccess", 11020, false, "cuMemPoolSetAccess"),
    ("cuMemPoolSetAttribute", 11020, false, "cuMemPoolSetAttribute"),
    ("cuMemPoolTrimTo", 11020, false, "cuMemPoolTrimTo"),
    ("cuMemPrefetchAsync", 8000, false, "cuMemPrefetchAsync"),
    ("cuMemPrefetchAsync", 12020, false, "cuMemPrefetchAsync_v2"),
    ("cuMemPrefetchAsync", 8000, true, "cuMemPrefetchAsync_ptsz"),
    ("cuMemPrefetchAsync", 12020, true, "cuMemPrefetchAsync_v2_ptsz"),
    ("cuMemPrefetchBatchAsync", 13000, false, "cuMemPrefetchBatchAsync"),
    ("cuMemPrefetchBatchAsync", 13000, true, "cuMemPrefetchBatchAsync_ptsz"),
    ("cuMemRangeGetAttribute", 8000, false, "cuMemRangeGetAttribute"),
    ("cuMemRangeGetAttributes", 8000, false, "cuMemRangeGetAttributes"),
    ("cuMemRelease", 10020, false, "cuMemRelease"),
    ("cuMemRetainAllocationHandle", 11000, false, "cuMemRetainAllocationHandle"),
    ("cuMemSetAccess", 10020, false, "cuMemSetAccess"),
    ("cuMemSetMemPool", 13000, false, "cuMemSetMemPool"),
    ("cuMemUnmap", 10020, false, "cuMemUnmap"),
    ("cuMemcpy", 4000, false, "cuMemcpy"),
    ("cuMemcpy", 7000, true, "cuMemcpy_ptds"),
    ("cuMemcpy2D", 2000, false, "cuMemcpy2D"),
    ("cuMemcpy2D", 3020, false, "cuMemcpy2D_v2"),
    ("cuMemcpy2D", 7000, true, "cuMemcpy2D_v2_ptds"),
    ("cuMemcpy2DAsync", 2000, false, "cuMemcpy2DAsync"),
    ("cuMemcpy2DAsync", 3020, false, "cuMemcpy2DAsync_v2"),
    ("cuMemcpy2DAsync", 7000, true, "cuMemcpy2DAsync_v2_ptsz"),
    ("cuMemcpy2DUnaligned", 2000, false, "cuMemcpy2DUnaligned"),
    ("cuMemcpy2DUnaligned", 3020, false, "cuMemcpy2DUnaligned_v2"),
    ("cuMemcpy2DUnaligned", 7000, true, "cuMemcpy2DUnaligned_v2_ptds"),
    ("cuMemcpy3D", 2000, false, "cuMemcpy3D"),
    ("cuMemcpy3D", 3020, false, "cuMemcpy3D_v2"),
    ("cuMemcpy3D", 7000, true, "cuMemcpy3D_v2_ptds"),
    ("cuMemcpy3DAsync", 2000, false, "cuMemcpy3DAsync"),
    ("cuMemcpy3DAsync", 3020, false, "cuMemcpy3DAsync_v2"),
    ("cuMemcpy3DAsync", 7000, true, "cuMemcpy3DAsync_v2_ptsz"),
    ("cuMemcpy3DBatchAsync", 12080, false, "cuMemcpy3DBatchAsync"),
    ("cuMemcpy3DBatchAsync", 13000, false, "cuMemcpy3DBatchAsync_v2"),
    ("cuMemcpy3DBatchAsync", 12080, true, "cuMemcpy3DBatchAsync_ptsz"),
    ("cuMemcpy3DBatchAsync", 13000, true, "cuMemcpy3DBatchAsync_v2_ptsz"),
    ("cuMemcpy3DPeer", 4000, false, "cuMemcpy3DPeer"),
    ("cuMemcpy3DPeer", 7000, true, "cuMemcpy3DPeer_ptds"),
    ("cuMemcpy3DPeerAsync", 4000, false, "cuMemcpy3DPeerAsync"),
    ("cuMemcpy3DPeerAsync", 7000, true, "cuMemcpy3DPeerAsync_ptsz"),
    ("cuMemcpy3DWithAttributesAsync", 13020, false, "cuMemcpy3DWithAttributesAsync"),
    ("cuMemcpy3DWithAttributesAsync", 13020, true, "cuMemcpy3DWithAttributesAsync_ptsz"),
    ("cuMemcpyAsync", 4000, false, "cuMemcpyAsync"),
    ("cuMemcpyAsync", 7000, true, "cuMemcpyAsync_ptsz"),
    ("cuMemcpyAtoA", 2000, false, "cuMemcpyAtoA"),
    ("cuMemcpyAtoA", 3020, false, "cuMemcpyAtoA_v2"),
    ("cuMemcpyAtoA", 7000, true, "cuMemcpyAtoA_v2_ptds"),
    ("cuMemcpyAtoD", 2000, false, "cuMemcpyAtoD"),
    ("cuMemcpyAtoD", 3020, false, "cuMemcpyAtoD_v2"),
    ("cuMemcpyAtoD", 7000, true, "cuMemcpyAtoD_v2_ptds"),
    ("cuMemcpyAtoH", 2000, false, "cuMemcpyAtoH"),
    ("cuMemcpyAtoH", 3020, false, "cuMemcpyAtoH_v2"),
    ("cuMemcpyAtoH", 7000, true, "cuMemcpyAtoH_v2_ptds"),
    ("cuMemcpyAtoHAsync", 2000, false, "cuMemcpyAtoHAsync"),
    ("cuMemcpyAtoHAsync", 3020, false, "cuMemcpyAtoHAsync_v2"),
    ("cuMemcpyAtoHAsync", 7000, true, "cuMemcpyAtoHAsync_v2_ptsz"),
    ("cuMemcpyBatchAsync", 12080, false, "cuMemcpyBatchAsync"),
    ("cuMemcpyBatchAsync", 13000, false, "cuMemcpyBatchAsync_v2"),
    ("cuMemcpyBatchAsync", 12080, true, "cuMemcpyBatchAsync_ptsz"),
    ("cuMemcpyBatchAsync", 13000, true, "cuMemcpyBatchAsync_v2_ptsz"),
    ("cuMemcpyDtoA", 2000, false, "cuMemcpyDtoA"),
    ("cuMemcpyDtoA", 3020, false, "cuMemcpyDtoA_v2"),
    ("cuMemcpyDtoA", 7000, true, "cuMemcpyDtoA_v2_ptds"),
    ("cuMemcpyDtoD", 2000, false, "cuMemcpyDtoD"),
    ("cuMemcpyDtoD", 3020, false, "cuMemcpyDtoD_v2"),
    ("cuMemcpyDtoD", 7000, true, "cuMemcpyDtoD_v2_ptds"),
    ("cuMemcpyDtoDAsync", 3000, false, "cuMemcpyDtoDAsync"),
    ("cuMemcpyDtoDAsync", 3020, false, "cuMemcpyDtoDAsync_v2"),
    ("cuMemcpyDtoDAsync", 7000, true, "cuMemcpyDtoDAsync_v2_ptsz"),
    ("cuMemcpyDtoH", 2000, false, "cuMemcpyDtoH"),
    ("cuMemcpyDtoH", 3020, false, "cuMemcpyDtoH_v2"),
    ("cuMemcpyDtoH", 7000, true, "cuMemcpyDtoH_v2_ptds"),
    ("cuMemcpyDtoHAsync", 2000, false, "cuMemcpyDtoHAsync"),
    ("cuMemcpyDtoHAsync", 3020, false, "cuMemcpyDtoHAsync_v2"),
    ("cuMemcpyDtoHAsync", 7000, true, "cuMemcpyDtoHAsync_v2_ptsz"),
    ("cuMemcpyHtoA", 2000, false, "cuMemcpyHtoA"),
    ("cuMemcpyHtoA", 3020, false, "cuMemcpyHtoA_v2"),
    ("cuMemcpyHtoA", 7000, true, "cuMemcpyHtoA_v2_ptds"),
    ("cuMemcpyHtoAAsync", 2000, false, "cuMemcpyHtoAAsync"),
    ("cuMemcpyHtoAAsync", 3020, false, "cuMemcpyHtoAAsync_v2"),
    ("cuMemcpyHtoAAsync", 7000, true, "cuMemcpyHtoAAsync_v2_ptsz"),
    ("cuMemcpyHtoD", 2000, false, "cuMemcpyHtoD"),
    ("cuMemcpyHtoD", 3020, false, "cuMemcpyHtoD_v2"),
    ("cuMemcpyHtoD", 7000, true, "cuMemcpyHtoD_v2_ptds"),
    ("cuMemcpyHtoDAsync", 2000, false, "cuMemcpyHtoDAsync"),
    ("cuMemcpyHtoDAsync", 3020, false, "cuMemcpyHtoDAsync_v2"),
    ("cuMemcpyHtoDAsync", 7000, true, "cuMemcpyHtoDAsync_v2_ptsz"),
    ("cuMemcpyPeer", 4000, false, "cuMemcpyPeer"),
    ("cuMemcpyPeer", 7000, true, "cuMemcpyPeer_ptds"),
    ("cuMemcpyPeerAsync", 4000, false, "cuMemcpyPeerAsync"),
    ("cuMemcpyPeerAsync", 7000, true, "cuMemcpyPeerAsync_ptsz"),
    ("cuMemcpyWithAttributesAsync", 13020, false, "cuMemcpyWithAttributesAsync"),
    ("cuMemcpyWithAttributesAsync", 13020, true, "cuMemcpyWithAttributesAsync_ptsz"),
    ("cuMemsetD16", 2000, false, "cuMemsetD16"),
    ("cuMemsetD16", 3020, false, "cuMemsetD16_v2"),
    ("cuMemsetD16", 7000, true, "cuMemsetD16_v2_ptds"),
    ("cuMemsetD16Async", 3020, false, "cuMemsetD16Async"),
    ("cuMemsetD16Async", 7000, true, "cuMemsetD16Async_ptsz"),
    ("cuMemsetD2D16", 2000, false, "cuMemsetD2D16"),
    ("cuMemsetD2D16", 3020, false, "cuMemsetD2D16_v2"),
    ("cuMemsetD2D16", 7000, true, "cuMemsetD2D16_v2_ptds"),
    ("cuMemsetD2D16Async", 3020, false, "cuMemsetD2D16Async"),
    ("cuMemsetD2D16Async", 7000, true, "cuMemsetD2D16Async_ptsz"),
    ("cuMemsetD2D32", 2000, false, "cuMemsetD2D32"),
    ("cuMemsetD2D32", 3020, false, "cuMemsetD2D32_v2"),
    ("cuMemsetD2D32", 7000, true, "cuMemsetD2D32_v2_ptds"),
    ("cuMemsetD2D32Async", 3020, false, "cuMemsetD2D32Async"),
    ("cuMemsetD2D32Async", 7000, true, "cuMemsetD2D32Async_ptsz"),
    ("cuMemsetD2D8", 2000, false, "cuMemsetD2D8"),
    ("cuMemsetD2D8", 3020, false, "cuMemsetD2D8_v2"),
    ("cuMemsetD2D8", 7000, true, "cuMemsetD2D8_v2_ptds"),
    ("cuMemsetD2D8Async", 3020, false, "cuMemsetD2D8Async"),
    ("cuMemsetD2D8Async", 7000, true, "cuMemsetD2D8Async_ptsz"),
    ("cuMemsetD32", 2000, false, "cuMemsetD32"),
    ("cuMemsetD32", 3020, false, "cuMemsetD32_v2"),
    ("cuMemsetD32", 7000, true, "cuMemsetD32_v2_ptds"),
    ("cuMemsetD32Async", 3020, false, "cuMemsetD32Async"),
    ("cuMemsetD32Async", 7000, true, "cuMemsetD32Async_ptsz"),
    ("cuMemsetD8", 2000, false, "cuMemsetD8"),
    ("cuMemsetD8", 3020, false, "cuMemsetD8_v2"),
    ("cuMemsetD8", 7000, true, "cuMemsetD8_v2_ptds"),
    ("cuMemsetD8Async", 3020, false, "cuMemsetD8Async"),
    ("cuMemsetD8Async", 7000, true, "cuMemsetD8Async_ptsz"),
    ("cuMipmappedArrayCreate", 5000, false, "cuMipmappedArrayCreate"),
    ("cuMipmappedArrayDestroy", 5000, false, "cuMipmappedArrayDestroy"),
    ("cuMipmappedArrayGetLevel", 5000, false, "cuMipmappedArrayGetLevel"),
    (
        "cuMipmappedArrayGetMemoryRequirements",
        11060,
        false,
        "cuMipmappedArrayGetMemoryRequirements",
    ),
    ("cuMipmappedArrayGetSparseProperties", 11010, false, "cuMipmappedArrayGetSparseProperties"),
    ("cuModuleEnumerateFunctions", 12040, false, "cuModuleEnumerateFunctions"),
    ("cuModuleGetFunction", 2000, false, "cuModuleGetFunction"),
    ("cuModuleGetFunctionCount", 12040, false, "cuModuleGetFunctionCount"),
    ("cuModuleGetGlobal", 2000, false, "cuModuleGetGlobal"),
    ("cuModuleGetGlobal", 3020, false, "cuModuleGetGlobal_v2"),
    ("cuModuleGetLoadingMode", 11070, false, "cuModuleGetLoadingMode"),
    ("cuModuleGetSurfRef", 3000, false, "cuModuleGetSurfRef"),
    ("cuModuleGetTexRef", 2000, false, "cuModuleGetTexRef"),
    ("cuModuleLoad", 2000, false, "cuModuleLoad"),
    ("cuModuleLoadData", 2000, false, "cuModuleLoadData"),
    ("cuModuleLoadDataEx", 2010, false, "cuModuleLoadDataEx"),
    ("cuModuleLoadFatBinary", 2000, false, "cuModuleLoadFatBinary"),
    ("cuModuleUnload", 2000, false, "cuModuleUnload"),
    ("cuMulticastAddDevice", 12010, false, "cuMulticastAddDevice"),
    ("cuMulticastBindAddr", 12010, false, "cuMulticastBindAddr"),
    ("cuMulticastBindAddr", 13010, false, "cuMulticastBindAddr_v2"),
    ("cuMulticastBindMem", 12010, false, "cuMulticastBindMem"),
    ("cuMulticastBindMem", 13010, false, "cuMulticastBindMem_v2"),
    ("cuMulticastCreate", 12010, false, "cuMulticastCreate"),
    ("cuMulticastGetGranularity", 12010, false, "cuMulticastGetGranularity"),
    ("cuMulticastUnbind", 12010, false, "cuMulticastUnbind"),
    (
        "cuOccupancyAvailableDynamicSMemPerBlock",
        10020,
        false,
        "cuOccupancyAvailableDynamicSMemPerBlock",
    ),
    (
        "cuOccupancyMaxActiveBlocksPerMultiprocessor",
        6050,
        false,
        "cuOccupancyMaxActiveBlocksPerMultiprocessor",
    ),
    (
        "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
        7000,
        false,
        "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
    ),
    ("cuOccupancyMaxActiveClusters", 11070, false, "cuOccupancyMaxActiveClusters"),
    ("cuOccupancyMaxPotentialBlockSize", 6050, false, "cuOccupancyMaxPotentialBlockSize"),
    (
        "cuOccupancyMaxPotentialBlockSizeWithFlags",
        7000,
        false,
        "cuOccupancyMaxPotentialBlockSizeWithFlags",
    ),
    ("cuOccupancyMaxPotentialClusterSize", 11070, false, "cuOccupancyMaxPotentialClusterSize"),
    ("cuParamSetSize", 2000, false, "cuParamSetSize"),
    ("cuParamSetTexRef", 2000, false, "cuParamSetTexRef"),
    ("cuParamSetf", 2000, false, "cuParamSetf"),
    ("cuParamSeti", 2000, false, "cuParamSeti"),
    ("cuParamSetv", 2000, false, "cuParamSetv"),
    ("cuPointerGetAttribute", 4000, false, "cuPointerGetAttribute"),
    ("cuPointerGetAttributes", 7000, false, "cuPointerGetAttributes"),
    ("cuPointerSetAttribute", 6000, false, "cuPointerSetAttribute"),
    ("cuProfilerInitialize", 4000, false, "cuProfilerInitialize"),
    ("cuProfilerStart", 4000, false, "cuProfilerStart"),
    ("cuProfilerStop", 4000, false, "cuProfilerStop"),
    ("cuSignalExternalSemaphoresAsync", 10000, false, "cuSignalExternalSemaphoresAsync"),
    ("cuSignalExternalSemaphoresAsync", 10000, true, "cuSignalExternalSemaphoresAsync_ptsz"),
    ("cuStreamAddCallback", 5000, false, "cuStreamAddCallback"),
    ("cuStreamAddCallback", 7000, true, "cuStreamAddCallback_ptsz"),
    ("cuStreamAttachMemAsync", 6000, false, "cuStreamAttachMemAsync"),
    ("cuStreamAttachMemAsync", 7000, true, "cuStreamAttachMemAsync_ptsz"),
    ("cuStreamBatchMemOp", 8000, false, "cuStreamBatchMemOp"),
    ("cuStreamBatchMemOp", 11070, false, "cuStreamBatchMemOp_v2"),
    ("cuStreamBatchMemOp", 8000, true, "cuStreamBatchMemOp_ptsz"),
    ("cuStreamBatchMemOp", 11070, true, "cuStreamBatchMemOp_v2_ptsz"),
    ("cuStreamBeginCapture", 10000, false, "cuStreamBeginCapture"),
    ("cuStreamBeginCapture", 10010, false, "cuStreamBeginCapture_v2"),
    ("cuStreamBeginCapture", 10000, true, "cuStreamBeginCapture_ptsz"),
    ("cuStreamBeginCapture", 10010, true, "cuStreamBeginCapture_v2_ptsz"),
    ("cuStreamBeginCaptureToCig", 13010, false, "cuStreamBeginCaptureToCig"),
    ("cuStreamBeginCaptureToCig", 13010, true, "cuStreamBeginCaptureToCig_ptsz"),
    ("cuStreamBeginCaptureToGraph", 12030, false, "cuStreamBeginCaptureToGraph"),
    ("cuStreamBeginCaptureToGraph", 12030, true, "cuStreamBeginCaptureToGraph_ptsz"),
    ("cuStreamBeginRecaptureToGraph", 13030, false, "cuStreamBeginRecaptureToGraph"),
    ("cuStreamBeginRecaptureToGraph", 13030, true, "cuStreamBeginRecaptureToGraph_ptsz"),
    ("cuStreamCopyAttributes", 11000, false, "cuStreamCopyAttributes"),
    ("cuStreamCopyAttributes", 11000, true, "cuStreamCopyAttributes_ptsz"),
    ("cuStreamCreate", 2000, false, "cuStreamCreate"),
    ("cuStreamCreateWithPriority", 5050, false, "cuStreamCreateWithPriority"),
    ("cuStreamDestroy", 2000, false, "cuStreamDestroy"),
    ("cuStreamDestroy", 4000, false, "cuStreamDestroy_v2"),
    ("cuStreamEndCapture", 10000, false, "cuStreamEndCapture"),
    ("cuStreamEndCapture", 10000, true, "cuStreamEndCapture_ptsz"),
    ("cuStreamEndCaptureToCig", 13010, false, "cuStreamEndCaptureToCig"),
    ("cuStreamEndCaptureToCig", 13010, true, "cuStreamEndCaptureToCig_ptsz"),
    ("cuStreamGetAttribute", 11000, false, "cuStreamGetAttribute"),
    ("cuStreamGetAttribute", 11000, true, "cuStreamGetAttribute_ptsz"),
    ("cuStreamGetCaptureInfo", 10010, false, "cuStreamGetCaptureInfo"),
    ("cuStreamGetCaptureInfo", 11030, false, "cuStreamGetCaptureInfo_v2"),
    ("cuStreamGetCaptureInfo", 12030, false, "cuStreamGetCaptureInfo_v3"),
    ("cuStreamGetCaptureInfo", 10010, true, "cuStreamGetCaptureInfo_ptsz"),
    ("cuStreamGetCaptureInfo", 11030, true, "cuStreamGetCaptureInfo_v2_ptsz"),
    ("cuStreamGetCaptureInfo", 12030, true, "cuStreamGetCaptureInfo_v3_ptsz"),
    ("cuStreamGetCtx", 9020, false, "cuStreamGetCtx"),
    ("cuStreamGetCtx", 12050, false, "cuStreamGetCtx_v2"),
    ("cuStreamGetCtx", 9020, true, "cuStreamGetCtx_ptsz"),
    ("cuStreamGetCtx", 12050, true, "cuStreamGetCtx_v2_ptsz"),
    ("cuStreamGetDevResource", 13010, false, "cuStreamGetDevResource"),
    ("cuStreamGetDevResource", 13010, true, "cuStreamGetDevResource_ptsz"),
    ("cuStreamGetDevice", 12080, false, "cuStreamGetDevice"),
    ("cuStreamGetDevice", 12080, true, "cuStreamGetDevice_ptsz"),
    ("cuStreamGetFlags", 5050, false, "cuStreamGetFlags"),
    ("cuStreamGetFlags", 7000, true, "cuStreamGetFlags_ptsz"),
    ("cuStreamGetGreenCtx", 12040, false, "cuStreamGetGreenCtx"),
    ("cuStreamGetId", 12000, false, "cuStreamGetId"),
    ("cuStreamGetId", 12000, true, "cuStreamGetId_ptsz"),
    ("cuStreamGetPriority", 5050, false, "cuStreamGetPriority"),
    ("cuStreamGetPriority", 7000, true, "cuStreamGetPriority_ptsz"),
    ("cuStreamIsCapturing", 10000, false, "cuStreamIsCapturing"),
    ("cuStreamIsCapturing", 10000, true, "cuStreamIsCapturing_ptsz"),
    ("cuStreamQuery", 2000, false, "cuStreamQuery"),
    ("cuStreamQuery", 7000, true, "cuStreamQuery_ptsz"),
    ("cuStreamSetAttribute", 11000, false, "cuStreamSetAttribute"),
    ("cuStreamSetAttribute", 11000, true, "cuStreamSetAttribute_ptsz"),
    ("cuStreamSynchronize", 2000, false, "cuStreamSynchronize"),
    ("cuStreamSynchronize", 7000, true, "cuStreamSynchronize_ptsz"),
    ("cuStreamUpdateCaptureDependencies", 11030, false, "cuStreamUpdateCaptureDependencies"),
    ("cuStreamUpdateCaptureDependencies", 12030, false, "cuStreamUpdateCaptureDependencies_v2"),
    ("cuStreamUpdateCaptureDependencies", 11030, true, "cuStreamUpdateCaptureDependencies_ptsz"),
    ("cuStreamUpdateCaptureDependencies", 12030, true, "cuStreamUpdateCaptureDependencies_v2_ptsz"),
    ("cuStreamWaitEvent", 3020, false, "cuStreamWaitEvent"),
    ("cuStreamWaitEvent", 7000, true, "cuStreamWaitEvent_ptsz"),
    ("cuStreamWaitValue32", 8000, false, "cuStreamWaitValue32"),
    ("cuStreamWaitValue32", 11070, false, "cuStreamWaitValue32_v2"),
    ("cuStreamWaitValue32", 8000, true, "cuStreamWaitValue32_ptsz"),
    ("cuStreamWaitValue32", 11070, true, "cuStreamWaitValue32_v2_ptsz"),
    ("cuStreamWaitValue64", 9000, false, "cuStreamWaitValue64"),
    ("cuStreamWaitValue64", 11070, false, "cuStreamWaitValue64_v2"),
    ("cuStreamWaitValue64", 9000, true, "cuStreamWaitValue64_ptsz"),
    ("cuStreamWaitValue64", 11070, true, "cuStreamWaitValue64_v2_ptsz"),
    ("cuStreamWriteValue32", 8000, false, "cuStreamWriteValue32"),
    ("cuStreamWriteValue32", 11070, false, "cuStreamWriteValue32_v2"),
    ("cuStreamWriteValue32", 8000, true, "cuStreamWriteValue32_ptsz"),
    ("cuStreamWriteValue32", 11070, true, "cuStreamWriteValue32_v2_ptsz"),
    ("cuStreamWriteValue64", 9000, false, "cuStreamWriteValue64"),
    ("cuStreamWriteValue64", 11070, false, "cuStreamWriteValue64_v2"),
    ("cuStreamWriteValue64", 9000, true, "cuStreamWriteValue64_ptsz"),
    ("cuStreamWriteValue64", 11070, true, "cuStreamWriteValue64_v2_ptsz"),
    ("cuSurfObjectCreate", 5000, false, "cuSurfObjectCreate"),
    ("cuSurfObjectDestroy", 5000, false, "cuSurfObjectDestroy"),
    ("cuSurfObjectGetResourceDesc", 5000, false, "cuSurfObjectGetResourceDesc"),
    ("cuSurfRefGetArray", 3000, false, "cuSurfRefGetArray"),
    ("cuSurfRefSetArray", 3000, false, "cuSurfRefSetArray"),
    ("cuTensorMapEncodeIm2col", 12000, false, "cuTensorMapEncodeIm2col"),
    ("cuTensorMapEncodeIm2colWide", 12080, false, "cuTensorMapEncodeIm2colWide"),
    ("cuTensorMapEncodeTiled", 12000, false, "cuTensorMapEncodeTiled"),
    ("cuTensorMapReplaceAddress", 12000, false, "cuTensorMapReplaceAddress"),
    ("cuTensorMapSetAllocationClass", 13050, false, "cuTensorMapSetAllocationClass"),
    ("cuTexObjectCreate", 5000, false, "cuTexObjectCreate"),
    ("cuTexObjectDestroy", 5000, false, "cuTexObjectDestroy"),
    ("cuTexObjectGetResourceDesc", 5000, false, "cuTexObjectGetResourceDesc"),
    ("cuTexObjectGetResourceViewDesc", 5000, false, "cuTexObjectGetResourceViewDesc"),
    ("cuTexObjectGetTextureDesc", 5000, false, "cuTexObjectGetTextureDesc"),
    ("cuTexRefCreate", 2000, false, "cuTexRefCreate"),
    ("cuTexRefDestroy", 2000, false, "cuTexRefDestroy"),
    ("cuTexRefGetAddress", 2000, false, "cuTexRefGetAddress"),
    ("cuTexRefGetAddress", 3020, false, "cuTexRefGetAddress_v2"),
    ("cuTexRefGetAddressMode", 2000, false, "cuTexRefGetAddressMode"),
    ("cuTexRefGetArray", 2000, false, "cuTexRefGetArray"),
    ("cuTexRefGetBorderColor", 8000, false, "cuTexRefGetBorderColor"),
    ("cuTexRefGetFilterMode", 2000, false, "cuTexRefGetFilterMode"),
    ("cuTexRefGetFlags", 2000, false, "cuTexRefGetFlags"),
    ("cuTexRefGetFormat", 2000, false, "cuTexRefGetFormat"),
    ("cuTexRefGetMaxAnisotropy", 5000, false, "cuTexRefGetMaxAnisotropy"),
    ("cuTexRefGetMipmapFilterMode", 5000, false, "cuTexRefGetMipmapFilterMode"),
    ("cuTexRefGetMipmapLevelBias", 5000, false, "cuTexRefGetMipmapLevelBias"),
    ("cuTexRefGetMipmapLevelClamp", 5000, false, "cuTexRefGetMipmapLevelClamp"),
    ("cuTexRefGetMipmappedArray", 5000, false, "cuTexRefGetMipmappedArray"),
    ("cuTexRefSetAddress", 2000, false, "cuTexRefSetAddress"),
    ("cuTexRefSetAddress", 3020, false, "cuTexRefSetAddress_v2"),
    ("cuTexRefSetAddress2D", 2020, false, "cuTexRefSetAddress2D"),
    ("cuTexRefSetAddress2D", 3020, false, "cuTexRefSetAddress2D_v2"),
    ("cuTexRefSetAddress2D", 4010, false, "cuTexRefSetAddress2D_v3"),
    ("cuTexRefSetAddressMode", 2000, false, "cuTexRefSetAddressMode"),
    ("cuTexRefSetArray", 2000, false, "cuTexRefSetArray"),
    ("cuTexRefSetBorderColor", 8000, false, "cuTexRefSetBorderColor"),
    ("cuTexRefSetFilterMode", 2000, false, "cuTexRefSetFilterMode"),
    ("cuTexRefSetFlags", 2000, false, "cuTexRefSetFlags"),
    ("cuTexRefSetFormat", 2000, false, "cuTexRefSetFormat"),
    ("cuTexRefSetMaxAnisotropy", 5000, false, "cuTexRefSetMaxAnisotropy"),
    ("cuTexRefSetMipmapFilterMode", 5000, false, "cuTexRefSetMipmapFilterMode"),
    ("cuTexRefSetMipmapLevelBias", 5000, false, "cuTexRefSetMipmapLevelBias"),
    ("cuTexRefSetMipmapLevelClamp", 5000, false, "cuTexRefSetMipmapLevelClamp"),
    ("cuTexRefSetMipmappedArray", 5000, false, "cuTexRefSetMipmappedArray"),
    ("cuThreadExchangeStreamCaptureMode", 10010, false, "cuThreadExchangeStreamCaptureMode"),
    ("cuUserObjectCreate", 11030, false, "cuUserObjectCreate"),
    ("cuUserObjectRelease", 11030, false, "cuUserObjectRelease"),
    ("cuUserObjectRetain", 11030, false, "cuUserObjectRetain"),
    ("cuVDPAUCtxCreate", 3010, false, "cuVDPAUCtxCreate"),
    ("cuVDPAUCtxCreate", 3020, false, "cuVDPAUCtxCreate_v2"),
    ("cuVDPAUGetDevice", 3010, false, "cuVDPAUGetDevice"),
    ("cuWGLGetDevice", 2020, false, "cuWGLGetDevice"),
    ("cuWaitExternalSemaphoresAsync", 10000, false, "cuWaitExternalSemaphoresAsync"),
    ("cuWaitExternalSemaphoresAsync", 10000, true, "cuWaitExternalSemaphoresAsync_ptsz"),
];
