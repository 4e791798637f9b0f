//! Adding and changing a node, and the kinds that are a host function, an event or a child graph.

use super::executable::replace_in_executable;
use crate::objects::event::EVENTS;
use crate::objects::graph::edges::{Edge, read_edges};
use crate::objects::graph::work::Work;
use crate::objects::graph::{GRAPHS, Graph, Node, with_node};
use crate::objects::sequence::Latest;
use crate::prelude::*;

pub(super) fn add(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    make: impl FnOnce() -> Result<Work>,
) -> Result {
    add_with_edges(node, graph, read_edges(&after, &In::null(), count)?, |_, _| make())
}

pub(super) fn add_with_edges(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: Vec<Edge>,
    make: impl FnOnce(&Graph, &[Edge]) -> Result<Work>,
) -> Result {
    let graph = GRAPHS.get(graph)?;
    graph.check_sources(&after)?;
    node.set_with(|| Ok(graph.add(make(&graph, &after)?, &after)?.raw()))
}

pub(super) fn replace(node: Handle, work: Work) -> Result {
    with_node(node, |node| {
        node.work = work.in_place_of(&node.work)?;
        Ok(())
    })
}

pub(super) fn work_of(node: Handle) -> Result<Work> {
    with_node(node, |Node { work, .. }| Ok(work.clone()))
}

pub(super) fn child(graph: Handle) -> Result<Work> {
    GRAPHS.get(graph)?.as_child()
}

pub(super) fn latest(event: Handle) -> Result<Arc<Latest>> {
    Ok(EVENTS.get(event)?.latest.clone())
}

pub fn cuGraphAddEmptyNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
) -> Result {
    add(node, graph, after, count, || Ok(Work::Empty))
}

pub fn cuGraphHostNodeGetParams(node: Handle, out: Out<CUDA_HOST_NODE_PARAMS>) -> Result {
    if let Work::Host(record, _) = work_of(node)? { out.set(record.0) } else { Err(INVALID_VALUE) }
}

pub fn cuGraphChildGraphNodeGetGraph(node: Handle, out: Out<CUgraph>) -> Result {
    if let Work::Child(graph) = work_of(node)? {
        out.set(graph.0.handle.raw())
    } else {
        Err(INVALID_VALUE)
    }
}

pub fn cuGraphEventRecordNodeGetEvent(node: Handle, out: Out<CUevent>) -> Result {
    if let Work::Record(latest) = work_of(node)? {
        out.set(latest.event.raw())
    } else {
        Err(INVALID_VALUE)
    }
}

pub fn cuGraphEventWaitNodeGetEvent(node: Handle, out: Out<CUevent>) -> Result {
    if let Work::Wait(latest) = work_of(node)? {
        out.set(latest.event.raw())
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
    replace_in_executable(executable, node, child(inner)?)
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
    add(node, graph, after, count, || latest(event).map(Work::Record))
}

pub fn cuGraphEventRecordNodeSetEvent(node: Handle, event: Handle) -> Result {
    replace(node, latest(event).map(Work::Record)?)
}

pub fn cuGraphExecEventRecordNodeSetEvent(
    executable: Handle,
    node: Handle,
    event: Handle,
) -> Result {
    replace_in_executable(executable, node, latest(event).map(Work::Record)?)
}

pub fn cuGraphAddEventWaitNode(
    node: Out<CUgraphNode>,
    graph: Handle,
    after: In<CUgraphNode>,
    count: usize,
    event: Handle,
) -> Result {
    add(node, graph, after, count, || latest(event).map(Work::Wait))
}

pub fn cuGraphEventWaitNodeSetEvent(node: Handle, event: Handle) -> Result {
    replace(node, latest(event).map(Work::Wait)?)
}

pub fn cuGraphExecEventWaitNodeSetEvent(executable: Handle, node: Handle, event: Handle) -> Result {
    replace_in_executable(executable, node, latest(event).map(Work::Wait)?)
}
