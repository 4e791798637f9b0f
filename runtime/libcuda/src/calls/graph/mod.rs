//! The calls on graphs.

pub mod any_node;
pub mod edges;
pub mod executable;
pub mod kernel_nodes;
pub mod memory_nodes;
pub mod nodes;
pub mod user_objects;

use ptxe_runtime::Command;

use crate::objects::context;
use crate::objects::graph::conditional::Condition;
use crate::objects::graph::{GRAPHS, Graph, NODES, Node, with_node};
use crate::prelude::*;

/// Gives a list as the graph calls do: only its length if `out` is null, or else as much as fits,
/// with nulls after it.
fn give_list(list: &[Handle], out: &Out<CUgraphNode>, count: &Out<usize>) -> Result {
    if out.is_null() {
        return count.set(list.len());
    }
    let room = count.get()?;
    out.set_all((0..room).map(|index| list.get(index).unwrap_or(&Handle::NULL).raw()))?;
    count.set(room.min(list.len()))
}

pub fn cuGraphCreate(graph: Out<CUgraph>, flags: u32) -> Result {
    ensure(flags == 0)?;
    graph.set_with(|| Ok(Graph::register().handle.raw()))
}

pub fn cuGraphDestroy(graph: Handle) -> Result {
    let graph = GRAPHS.get(graph)?;
    ensure(!graph.is_embedded)?;
    graph.destroy();
    Ok(())
}

pub fn cuGraphClone(clone: Out<CUgraph>, graph: Handle) -> Result {
    clone.set_with(|| Ok(GRAPHS.get(graph)?.deep_clone(false)?.handle.raw()))
}

pub fn cuGraphConditionalHandleCreate(
    handle: Out<CUgraphConditionalHandle>,
    graph: Handle,
    context: Handle,
    default: u32,
    flags: u32,
) -> Result {
    let (graph, context) = (GRAPHS.get(graph)?, context::given_or_current(context)?);
    ensure(flags <= CU_GRAPH_COND_ASSIGN_DEFAULT)?;
    let value = context.core.upload(&[default])?;
    let reset = (flags != 0).then(|| Command::fill(&value, &default.to_le_bytes())).transpose()?;
    handle.set(value.address())?;
    graph.conditions.lock().insert(value.address(), Condition { value, reset, is_taken: false });
    Ok(())
}

pub fn cuGraphGetId(graph: Handle, id: Out<u32>) -> Result {
    id.set(GRAPHS.get(graph)?.handle.id() as u32)
}

pub fn cuGraphNodeFindInClone(found: Out<CUgraphNode>, original: Handle, clone: Handle) -> Result {
    found.set(GRAPHS.get(clone)?.clone_of(original).ok_or(INVALID_VALUE)?.raw())
}

pub fn cuGraphNodeGetType(node: Handle, kind: Out<CUgraphNodeType>) -> Result {
    with_node(node, |node| kind.set(node.work.node_type()))
}

/// The number that `cuGraphDebugDotPrint` gives the node.
pub fn cuGraphNodeGetLocalId(node: Handle, id: Out<u32>) -> Result {
    with_node(node, |_| id.set(node.id() as u32))
}

pub fn cuGraphNodeGetContainingGraph(node: Handle, graph: Out<CUgraph>) -> Result {
    graph.set(NODES.get(node)?.handle.raw())
}

pub fn cuGraphDestroyNode(node: Handle) -> Result {
    NODES.get(node)?.remove_node(node)
}

pub fn cuGraphGetNodes(graph: Handle, nodes: Out<CUgraphNode>, count: Out<usize>) -> Result {
    give_list(&GRAPHS.get(graph)?.collect(|handle, _| [handle]), &nodes, &count)
}

pub fn cuGraphGetRootNodes(graph: Handle, nodes: Out<CUgraphNode>, count: Out<usize>) -> Result {
    let roots = GRAPHS.get(graph)?.collect(|it, node| node.dependencies.is_empty().then_some(it));
    give_list(&roots, &nodes, &count)
}

pub fn cuGraphDebugDotPrint(graph: Handle, path: Text, _details: u32) -> Result {
    let graph = GRAPHS.get(graph)?;
    let mut text = format!("digraph g{} {{\n", graph.handle.id());
    for (handle, Node { work, dependencies, .. }) in graph.collect(|it, node| [(it, node.clone())])
    {
        text += &format!("    n{} [label=\"{}\"];\n", handle.id(), work.label());
        text.extend(
            dependencies.nodes().map(|from| format!("    n{} -> n{};\n", from.id(), handle.id())),
        );
    }
    std::fs::write(path.path()?, text + "}\n").map_err(|_| Error(CUDA_ERROR_OPERATING_SYSTEM))
}
