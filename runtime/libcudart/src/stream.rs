//! Streams, events, host callbacks and capture.

use crate::prelude::*;
use crate::version::{Word, with_edge_data};

api! {
    context fn cudaStreamCreate(stream: *mut CUstream) {
        cuStreamCreate(stream, cudaStreamDefault)
    }

    context fn cudaEventCreate(event: *mut CUevent) {
        cuEventCreate(event, cudaEventDefault)
    }

    context fn cudaStreamGetCaptureInfo | cudaStreamGetCaptureInfo_ptsz(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        nodes: *mut *const CUgraphNode, edges: *mut *const CUgraphEdgeData, count: *mut usize,
    ) {
        // In CUDA 12 this name has the first three arguments, and the header never leads to it.
        match crate::version::known() {
            Some(12) => cuStreamGetCaptureInfo_v3(stream, status, id, null_mut(), null_mut(), null_mut(), null_mut()),
            _ => cuStreamGetCaptureInfo_v3(stream, status, id, graph, nodes, edges, count),
        }
    }

    context fn cudaStreamGetCaptureInfo_v2 | cudaStreamGetCaptureInfo_v2_ptsz(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        nodes: *mut *const CUgraphNode, count: *mut usize,
    ) {
        cuStreamGetCaptureInfo_v3(stream, status, id, graph, nodes, null_mut(), count)
    }

    context fn cudaStreamUpdateCaptureDependencies | cudaStreamUpdateCaptureDependencies_ptsz(
        stream: CUstream, nodes: *mut CUgraphNode, third: Word, fourth: Word, fifth: Word,
    ) {
        let [edges, count, flags] = with_edge_data([third, fourth, fifth])?;
        cuStreamUpdateCaptureDependencies_v2(stream, nodes, edges.pointer(), count.0, flags.0 as u32)
    }
}

forward! {
    context fn cudaStreamCreateWithFlags = cuStreamCreate(stream: *mut CUstream, flags: u32);
    context fn cudaStreamCreateWithPriority = cuStreamCreateWithPriority(
        stream: *mut CUstream, flags: u32, priority: i32,
    );
    context fn cudaStreamDestroy = cuStreamDestroy_v2(stream: CUstream);
    context fn cudaStreamSynchronize | cudaStreamSynchronize_ptsz = cuStreamSynchronize(stream: CUstream);
    context fn cudaStreamQuery | cudaStreamQuery_ptsz = cuStreamQuery(stream: CUstream);
    context fn cudaStreamWaitEvent | cudaStreamWaitEvent_ptsz = cuStreamWaitEvent(
        stream: CUstream, event: CUevent, flags: u32,
    );
    context fn cudaStreamGetPriority | cudaStreamGetPriority_ptsz = cuStreamGetPriority(
        stream: CUstream, priority: *mut i32,
    );
    context fn cudaStreamGetFlags | cudaStreamGetFlags_ptsz = cuStreamGetFlags(stream: CUstream, flags: *mut u32);
    context fn cudaStreamGetId | cudaStreamGetId_ptsz = cuStreamGetId(stream: CUstream, id: *mut u64);
    context fn cudaStreamGetDevice | cudaStreamGetDevice_ptsz = cuStreamGetDevice(
        stream: CUstream, device: *mut CUdevice,
    );
    context fn cudaStreamCopyAttributes | cudaStreamCopyAttributes_ptsz = cuStreamCopyAttributes(
        destination: CUstream, source: CUstream,
    );
    context fn cudaStreamGetAttribute | cudaStreamGetAttribute_ptsz = cuStreamGetAttribute(
        stream: CUstream, attribute: CUstreamAttrID, value: *mut CUstreamAttrValue,
    );
    context fn cudaStreamSetAttribute | cudaStreamSetAttribute_ptsz = cuStreamSetAttribute(
        stream: CUstream, attribute: CUstreamAttrID, value: *const CUstreamAttrValue,
    );
    context fn cudaStreamAttachMemAsync | cudaStreamAttachMemAsync_ptsz = cuStreamAttachMemAsync(
        stream: CUstream, address: CUdeviceptr, size: usize, flags: u32,
    );
    context fn cudaStreamAddCallback | cudaStreamAddCallback_ptsz = cuStreamAddCallback(
        stream: CUstream, callback: CUstreamCallback, data: *mut c_void, flags: u32,
    );
    context fn cudaLaunchHostFunc | cudaLaunchHostFunc_ptsz = cuLaunchHostFunc(
        stream: CUstream, function: CUhostFn, data: *mut c_void,
    );
    context fn cudaLaunchHostFunc_v2 | cudaLaunchHostFunc_v2_ptsz = cuLaunchHostFunc_v2(
        stream: CUstream, function: CUhostFn, data: *mut c_void, mode: u32,
    );

    context fn cudaStreamBeginCapture | cudaStreamBeginCapture_ptsz = cuStreamBeginCapture_v2(
        stream: CUstream, mode: CUstreamCaptureMode,
    );
    context fn cudaStreamBeginCaptureToGraph | cudaStreamBeginCaptureToGraph_ptsz = cuStreamBeginCaptureToGraph(
        stream: CUstream, graph: CUgraph, nodes: *const CUgraphNode, edges: *const CUgraphEdgeData,
        count: usize, mode: CUstreamCaptureMode,
    );
    context fn cudaStreamEndCapture | cudaStreamEndCapture_ptsz = cuStreamEndCapture(
        stream: CUstream, graph: *mut CUgraph,
    );
    context fn cudaStreamIsCapturing | cudaStreamIsCapturing_ptsz = cuStreamIsCapturing(
        stream: CUstream, status: *mut CUstreamCaptureStatus,
    );
    context fn cudaStreamGetCaptureInfo_v3 | cudaStreamGetCaptureInfo_v3_ptsz = cuStreamGetCaptureInfo_v3(
        stream: CUstream, status: *mut CUstreamCaptureStatus, id: *mut u64, graph: *mut CUgraph,
        nodes: *mut *const CUgraphNode, edges: *mut *const CUgraphEdgeData, count: *mut usize,
    );
    context fn cudaStreamUpdateCaptureDependencies_v2 | cudaStreamUpdateCaptureDependencies_v2_ptsz =
        cuStreamUpdateCaptureDependencies_v2(
            stream: CUstream, nodes: *mut CUgraphNode, edges: *const CUgraphEdgeData, count: usize, flags: u32,
        );
    driver fn cudaThreadExchangeStreamCaptureMode = cuThreadExchangeStreamCaptureMode(
        mode: *mut CUstreamCaptureMode,
    );

    context fn cudaEventCreateWithFlags = cuEventCreate(event: *mut CUevent, flags: u32);
    context fn cudaEventDestroy = cuEventDestroy_v2(event: CUevent);
    context fn cudaEventRecord | cudaEventRecord_ptsz = cuEventRecord(event: CUevent, stream: CUstream);
    context fn cudaEventRecordWithFlags | cudaEventRecordWithFlags_ptsz = cuEventRecordWithFlags(
        event: CUevent, stream: CUstream, flags: u32,
    );
    context fn cudaEventQuery = cuEventQuery(event: CUevent);
    context fn cudaEventSynchronize = cuEventSynchronize(event: CUevent);
    context fn cudaEventElapsedTime = cuEventElapsedTime_v2(milliseconds: *mut f32, start: CUevent, end: CUevent);
    context fn cudaEventElapsedTime_v2 = cuEventElapsedTime_v2(milliseconds: *mut f32, start: CUevent, end: CUevent);
}
