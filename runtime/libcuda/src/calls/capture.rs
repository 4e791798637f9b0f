//! Beginning, steering and ending a capture.

use std::cell::Cell;
use std::sync::atomic::Ordering::Acquire;

use crate::objects::capture::Tail;
use crate::objects::graph::edges::{Edge, read_edges};
use crate::objects::graph::{GRAPHS, Graph};
use crate::objects::target::Target;
use crate::prelude::*;

thread_local! {
    static MODE: Cell<CUstreamCaptureMode> = const { Cell::new(CU_STREAM_CAPTURE_MODE_GLOBAL) };
}

fn begin(
    stream: Handle,
    mode: CUstreamCaptureMode,
    graph: Option<Arc<Graph>>,
    edges: Vec<Edge>,
) -> Result {
    let target = Target::of(stream)?;
    ensure(mode <= CU_STREAM_CAPTURE_MODE_RELAXED)?;
    if target.is_legacy() {
        return fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    let is_relaxed = mode == CU_STREAM_CAPTURE_MODE_RELAXED;
    target.stream.capture.begin(target.stream.handle, is_relaxed, graph, edges)
}

pub fn cuStreamBeginCapture(stream: CUstream) -> Result {
    cuStreamBeginCapture_v2(stream.into(), CU_STREAM_CAPTURE_MODE_GLOBAL)
}

pub fn cuStreamBeginCapture_v2(stream: Handle, mode: CUstreamCaptureMode) -> Result {
    begin(stream, mode, None, Vec::new())
}

pub fn cuStreamBeginCaptureToGraph(
    stream: Handle,
    graph: Handle,
    dependencies: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
    mode: CUstreamCaptureMode,
) -> Result {
    let (graph, edges) = (GRAPHS.get(graph)?, read_edges(&dependencies, &data, count)?);
    graph.check_sources(&edges)?;
    begin(stream, mode, Some(graph), edges)
}

pub fn cuStreamEndCapture(stream: Handle, graph: Out<CUgraph>) -> Result {
    let stream = Target::of(stream)?.stream;
    stream.capture.finish(stream.handle, graph)
}

pub fn cuStreamIsCapturing(stream: Handle, status: Out<CUstreamCaptureStatus>) -> Result {
    cuStreamGetCaptureInfo(stream.raw(), status, Out::null())
}

pub fn cuStreamGetCaptureInfo(
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
) -> Result {
    cuStreamGetCaptureInfo_v2(stream, status, id, Out::null(), Out::null(), Out::null())
}

pub fn cuStreamGetCaptureInfo_v2(
    stream: CUstream,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    dependencies: Out<*const CUgraphNode>,
    count: Out<usize>,
) -> Result {
    cuStreamGetCaptureInfo_v3(stream.into(), status, id, graph, dependencies, Out::null(), count)
}

pub fn cuStreamGetCaptureInfo_v3(
    stream: Handle,
    status: Out<CUstreamCaptureStatus>,
    id: Out<u64>,
    graph: Out<CUgraph>,
    dependencies: Out<*const CUgraphNode>,
    edges: Out<*const CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    let target = Target::of(stream)?;
    if target.would_join_capture() {
        return fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    }
    let tail = target.stream.capture.tail.lock();
    let Some(Tail { capture, nodes, data }) = &*tail else {
        return status.set(CU_STREAM_CAPTURE_STATUS_NONE);
    };
    id.offer(capture.id.id());
    graph.offer(capture.graph.handle.raw());
    // As the reference says, both lists are valid until the next call on the stream.
    dependencies.offer(nodes.as_ptr().cast());
    edges.offer(data.as_ptr());
    count.offer(nodes.len());
    status.set(capture.status.load(Acquire))
}

pub fn cuStreamUpdateCaptureDependencies(
    stream: CUstream,
    dependencies: In<CUgraphNode>,
    count: usize,
    flags: u32,
) -> Result {
    cuStreamUpdateCaptureDependencies_v2(stream.into(), dependencies, In::null(), count, flags)
}

pub fn cuStreamUpdateCaptureDependencies_v2(
    stream: Handle,
    dependencies: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
    flags: u32,
) -> Result {
    ensure(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES)?;
    let edges = read_edges(&dependencies, &data, count)?;
    Target::of(stream)?.stream.capture.update(|tail| {
        tail.capture.graph.check_sources(&edges)?;
        if flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES {
            tail.clear();
        }
        tail.extend(edges);
        Ok(())
    })
}

/// The stricter modes forbid calls such as `cuMemAlloc` during a capture. Here they are harmless.
pub fn cuThreadExchangeStreamCaptureMode(mode: Out<CUstreamCaptureMode>) -> Result {
    let new = mode.get()?;
    ensure(new <= CU_STREAM_CAPTURE_MODE_RELAXED)?;
    mode.set(MODE.replace(new))
}
