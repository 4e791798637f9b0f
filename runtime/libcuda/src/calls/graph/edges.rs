//! Adding, removing and listing a graph's edges.

use super::give_list;
use crate::objects::graph::edges::{Edge, read_edges};
use crate::objects::graph::{GRAPHS, Node, with_node};
use crate::prelude::*;

fn change(
    graph: Handle,
    [from, to]: [In<CUgraphNode>; 2],
    data: In<CUgraphEdgeData>,
    count: usize,
    is_added: bool,
) -> Result {
    let (graph, targets) = (GRAPHS.get(graph)?, to.items(count)?.iter().map(|&node| node.into()));
    let edges: Vec<_> = read_edges(&from, &data, count)?.into_iter().zip(targets).collect();
    graph.change_edges(&edges, is_added)
}

fn give_edges(
    edges: Vec<Edge>,
    out: Out<CUgraphNode>,
    data_out: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    let (nodes, mut data): (Vec<_>, Vec<_>) = edges.into_iter().unzip();
    let is_plain = |it: &CUgraphEdgeData| [it.from_port, it.to_port, it.type_] == [0; 3];
    if !data_out.is_null() {
        ensure(!out.is_null())?;
        data.resize(count.get()?, CUgraphEdgeData::default());
        data_out.set_all(data)?;
    } else if !out.is_null() && !data.iter().take(count.get()?).all(is_plain) {
        return fail(CUDA_ERROR_LOSSY_QUERY);
    }
    give_list(&nodes, &out, &count)
}

pub fn cuGraphAddDependencies(
    graph: CUgraph,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    count: usize,
) -> Result {
    change(graph.into(), [from, to], In::null(), count, true)
}

pub fn cuGraphAddDependencies_v2(
    graph: Handle,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
) -> Result {
    change(graph, [from, to], data, count, true)
}

pub fn cuGraphRemoveDependencies(
    graph: CUgraph,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    count: usize,
) -> Result {
    change(graph.into(), [from, to], In::null(), count, false)
}

pub fn cuGraphRemoveDependencies_v2(
    graph: Handle,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    data: In<CUgraphEdgeData>,
    count: usize,
) -> Result {
    change(graph, [from, to], data, count, false)
}

pub fn cuGraphGetEdges(
    graph: CUgraph,
    from: Out<CUgraphNode>,
    to: Out<CUgraphNode>,
    count: Out<usize>,
) -> Result {
    cuGraphGetEdges_v2(graph.into(), from, to, Out::null(), count)
}

pub fn cuGraphGetEdges_v2(
    graph: Handle,
    from: Out<CUgraphNode>,
    to: Out<CUgraphNode>,
    data: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    ensure(from.is_null() == to.is_null())?;
    let edges_to = |to, node: &Node| {
        node.dependencies.in_order().into_iter().map(move |(from, data)| (from, (to, data)))
    };
    let (sources, targets): (Vec<_>, Vec<_>) =
        GRAPHS.get(graph)?.collect(edges_to).into_iter().unzip();
    let room = count.get()?;
    give_list(&sources, &from, &count)?;
    count.set(room)?;
    give_edges(targets, to, data, count)
}

pub fn cuGraphNodeGetDependencies(
    node: CUgraphNode,
    nodes: Out<CUgraphNode>,
    count: Out<usize>,
) -> Result {
    cuGraphNodeGetDependencies_v2(node.into(), nodes, Out::null(), count)
}

pub fn cuGraphNodeGetDependencies_v2(
    node: Handle,
    nodes: Out<CUgraphNode>,
    data: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    with_node(node, |node| give_edges(node.dependencies.in_order(), nodes, data, count))
}

pub fn cuGraphNodeGetDependentNodes(
    node: CUgraphNode,
    nodes: Out<CUgraphNode>,
    count: Out<usize>,
) -> Result {
    cuGraphNodeGetDependentNodes_v2(node.into(), nodes, Out::null(), count)
}

pub fn cuGraphNodeGetDependentNodes_v2(
    node: Handle,
    nodes: Out<CUgraphNode>,
    data: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    with_node(node, |node| give_edges(node.dependents.in_order(), nodes, data, count))
}
