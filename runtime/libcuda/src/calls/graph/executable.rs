//! Instantiating, changing and launching executable graphs.

use std::ffi::c_char;

use crate::objects::context;
use crate::objects::executable::{EXECUTABLES, Executable, Instance};
use crate::objects::frozen::{self, Frozen};
use crate::objects::graph::GRAPHS;
use crate::objects::graph::work::Work;
use crate::objects::target::Target;
use crate::prelude::*;

pub(super) fn replace_in_executable(executable: Handle, node: Handle, work: Work) -> Result {
    let executable = EXECUTABLES.get(executable)?;
    let mut state = executable.state.lock();
    if let Work::Child(child) = &work {
        state.user_objects.extend(child.0.all_user_objects());
    }
    let index = state.position(node)?;
    let node = &mut state.nodes_to_change()[index];
    let work = work.in_place_of(&node.work)?;
    (node.inner, node.work) = (frozen::inner_work(&work)?, work);
    Ok(())
}

pub fn cuGraphInstantiateWithFlags(
    executable: Out<CUgraphExec>,
    graph: Handle,
    flags: u64,
) -> Result {
    let (graph, context) = (GRAPHS.get(graph)?, context::current()?);
    ensure(flags < 2 * u64::from(CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY))?;
    if flags & u64::from(CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0 {
        return refuse("launching a graph from the device");
    }
    executable.set_with(|| {
        let state = Mutex::new(Instance::new(&context, &graph)?);
        let make = |handle| Executable { handle, flags, state };
        Ok(EXECUTABLES.add(&context.owner, make).handle.raw())
    })
}

pub fn cuGraphInstantiateWithParams(
    executable: Out<CUgraphExec>,
    graph: Handle,
    parameters: Out<CUDA_GRAPH_INSTANTIATE_PARAMS>,
) -> Result {
    let given = parameters.get()?;
    let outcome = cuGraphInstantiateWithFlags(executable, graph, given.flags);
    let (result_out, node) = match outcome.err().map(|_| frozen::node_in_cycle(graph)) {
        None => (CUDA_GRAPH_INSTANTIATE_SUCCESS, Handle::NULL),
        Some(Some(node)) => (CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, node),
        Some(None) => (CUDA_GRAPH_INSTANTIATE_ERROR, Handle::NULL),
    };
    parameters.set(CUDA_GRAPH_INSTANTIATE_PARAMS {
        hErrNode_out: node.raw(),
        result_out,
        ..given
    })?;
    outcome
}

pub fn cuGraphInstantiate_v2(
    executable: Out<CUgraphExec>,
    graph: Handle,
    failed_node: Out<CUgraphNode>,
    log: Out<c_char>,
    room: usize,
) -> Result {
    failed_node.offer(Handle::NULL.raw());
    let _ = log.set_text("", room);
    cuGraphInstantiateWithFlags(executable, graph, 0)
}

pub fn cuGraphExecDestroy(executable: Handle) -> Result {
    EXECUTABLES.remove(executable).map(drop)
}

pub fn cuGraphExecGetFlags(executable: Handle, flags: Out<u64>) -> Result {
    flags.set(EXECUTABLES.get(executable)?.flags & !u64::from(CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD))
}

pub fn cuGraphExecGetId(executable: Handle, id: Out<u32>) -> Result {
    id.set(EXECUTABLES.get(executable)?.handle.id() as u32)
}

pub fn cuGraphUpload(executable: Handle, stream: Handle) -> Result {
    Target::of(stream)?;
    EXECUTABLES.get(executable)?.state.lock().prepare()
}

pub fn cuGraphLaunch(executable: Handle, stream: Handle) -> Result {
    let (executable, target) = (EXECUTABLES.get(executable)?, Target::of(stream)?);
    executable.state.lock().launch(target.ordered()?)?;
    target.after_launch()
}

pub fn cuGraphExecUpdate_v2(
    executable: Handle,
    graph: Handle,
    info: Out<CUgraphExecUpdateResultInfo>,
) -> Result {
    let report = |result, node: Handle, from: Handle| {
        info.set(CUgraphExecUpdateResultInfo {
            result,
            errorNode: node.raw(),
            errorFromNode: from.raw(),
        })
    };
    report(CU_GRAPH_EXEC_UPDATE_ERROR, Handle::NULL, Handle::NULL)?;
    let (executable, graph) = (EXECUTABLES.get(executable)?, GRAPHS.get(graph)?);
    let nodes = Frozen::all_of(&graph)?;
    let mut state = executable.state.lock();
    let difference = |(old, new): (&Frozen, &Frozen)| {
        if old.dependencies != new.dependencies {
            let other_edge =
                old.dependencies.iter().zip(&new.dependencies).find(|(old, new)| old != new);
            let from = other_edge.map_or(Handle::NULL, |(_, &from)| nodes[from].handle);
            return Some((CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, new.handle, from));
        }
        (old.work.node_type() != new.work.node_type()).then_some((
            CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED,
            new.handle,
            Handle::NULL,
        ))
    };
    let failure = match nodes.len() == state.nodes().len() {
        true => state.nodes().iter().zip(&nodes).find_map(difference),
        false => Some((CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, Handle::NULL, Handle::NULL)),
    };
    if let Some((result, node, from)) = failure {
        report(result, node, from)?;
        return fail(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    }
    for (old, new) in state.nodes_to_change().iter_mut().zip(nodes) {
        (old.work, old.inner) = (new.work, new.inner);
    }
    state.user_objects = graph.all_user_objects();
    state.conditions = graph.conditions.lock().values().cloned().collect();
    report(CU_GRAPH_EXEC_UPDATE_SUCCESS, Handle::NULL, Handle::NULL)
}

pub fn cuGraphExecUpdate(
    executable: Handle,
    graph: Handle,
    failed_node: Out<CUgraphNode>,
    result: Out<CUgraphExecUpdateResult>,
) -> Result {
    let mut info = CUgraphExecUpdateResultInfo::default();
    let outcome = cuGraphExecUpdate_v2(executable, graph, (&raw mut info).into());
    failed_node.offer(info.errorNode);
    result.offer(info.result);
    outcome
}

pub fn cuGraphNodeSetEnabled(executable: Handle, node: Handle, is_enabled: u32) -> Result {
    let executable = EXECUTABLES.get(executable)?;
    let mut state = executable.state.lock();
    let index = state.position(node)?;
    ensure(matches!(state.nodes()[index].work, Work::Kernel(_) | Work::Copy(..) | Work::Fill(..)))?;
    state.nodes_to_change()[index].is_enabled = is_enabled != 0;
    Ok(())
}

pub fn cuGraphNodeGetEnabled(executable: Handle, node: Handle, is_enabled: Out<u32>) -> Result {
    let executable = EXECUTABLES.get(executable)?;
    let state = executable.state.lock();
    is_enabled.set(state.nodes()[state.position(node)?].is_enabled.into())
}
