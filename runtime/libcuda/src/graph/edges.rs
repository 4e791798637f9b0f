//! Adding, removing and listing a graph's edges.

use super::{GRAPHS, OWNERS, give_list, handles, position, with_node};
use crate::prelude::*;

/// Adds or removes edges: all of them, or none.
fn change(
    graph: Handle,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    count: usize,
    is_added: bool,
) -> Result {
    let graph = GRAPHS.get(graph)?;
    let mut nodes = graph.nodes.lock();
    let mut edges = Vec::new();
    for (from, to) in handles(&from, count)?.into_iter().zip(handles(&to, count)?) {
        position(&nodes, from)?;
        let edge = (from, position(&nodes, to)?);
        ensure(
            from != to
                && nodes[edge.1].dependencies.contains(&from) != is_added
                && !edges.contains(&edge),
        )?;
        edges.push(edge);
    }
    for (from, to) in edges {
        match is_added {
            true => nodes[to].dependencies.push(from),
            false => nodes[to].dependencies.retain(|other| *other != from),
        }
    }
    Ok(())
}

fn give_edges(
    list: &[Handle],
    out: Out<CUgraphNode>,
    data: Out<CUgraphEdgeData>,
    count: Out<usize>,
) -> Result {
    if !data.is_null() {
        ensure(!out.is_null())?;
        data.set_all(std::iter::repeat_n(CUgraphEdgeData::default(), count.get()?))?;
    }
    give_list(list, &out, &count)
}

pub fn cuGraphAddDependencies(
    graph: CUgraph,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    count: usize,
) -> Result {
    change(graph.into(), from, to, count, true)
}

pub fn cuGraphAddDependencies_v2(
    graph: Handle,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    _data: In<CUgraphEdgeData>,
    count: usize,
) -> Result {
    change(graph, from, to, count, true)
}

pub fn cuGraphRemoveDependencies(
    graph: CUgraph,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    count: usize,
) -> Result {
    change(graph.into(), from, to, count, false)
}

pub fn cuGraphRemoveDependencies_v2(
    graph: Handle,
    from: In<CUgraphNode>,
    to: In<CUgraphNode>,
    _data: In<CUgraphEdgeData>,
    count: usize,
) -> Result {
    change(graph, from, to, count, false)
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
    let nodes = GRAPHS.get(graph)?.snapshot();
    let edges =
        nodes.iter().flat_map(|node| node.dependencies.iter().map(|from| (*from, node.handle)));
    let (sources, targets): (Vec<_>, Vec<_>) = edges.unzip();
    let room = count.get()?;
    give_list(&sources, &from, &count)?;
    count.set(room)?;
    give_edges(&targets, to, data, count)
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
    with_node(node, |node| give_edges(&node.dependencies, nodes, data, count))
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
    give_edges(
        &OWNERS.get(node)?.select(|other| other.dependencies.contains(&node)),
        nodes,
        data,
        count,
    )
}
