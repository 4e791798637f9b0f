//! The nodes of an executable graph, and the order in which they run one after another. That
//! satisfies every kind of edge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::objects::graph::edges::Edge;
use crate::objects::graph::work::Work;
use crate::objects::graph::{Embedded, GRAPHS, Graph};
use crate::prelude::*;

/// A node as it was when its graph was instantiated.
pub struct Frozen {
    pub handle: Handle,
    /// Indices of nodes.
    pub dependencies: Vec<usize>,
    pub work: Work,
    /// For a child graph, the work of its nodes in order. For a conditional node, what runs it.
    pub inner: Vec<Work>,
    pub is_enabled: bool,
}

impl Frozen {
    pub fn all_of(graph: &Graph) -> Result<Vec<Self>> {
        let nodes =
            graph.collect(|it, node| [(it, node.work.clone(), node.dependencies.in_order())]);
        let position = |(node, _): &Edge| nodes.partition_point(|(other, ..)| other < node);
        let freeze = |(handle, work, edges): &(Handle, Work, Vec<Edge>)| {
            let (dependencies, inner) = (edges.iter().map(position).collect(), inner_work(work)?);
            Ok(Self { handle: *handle, dependencies, work: work.clone(), inner, is_enabled: true })
        };
        nodes.iter().map(freeze).collect()
    }
}

pub fn inner_work(work: &Work) -> Result<Vec<Work>> {
    let work_in = |graph: &Embedded| in_order(&Frozen::all_of(&graph.0)?);
    match work {
        Work::Child(child) => work_in(child),
        Work::Conditional(node) => {
            let bodies = node.bodies.iter().map(work_in).collect::<Result<_>>()?;
            Ok(vec![Work::Chosen(node.command(bodies)?)])
        }
        _ => Ok(Vec::new()),
    }
}

/// The nodes' indices, each after what it depends on and otherwise as it was added. Those in a
/// cycle or after one are missing.
fn sorted(nodes: &[Frozen]) -> Vec<usize> {
    let mut waiting: Vec<_> = nodes.iter().map(|node| node.dependencies.len()).collect();
    let mut dependents = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        node.dependencies.iter().for_each(|&from| dependents[from].push(index));
    }
    // A wait for a value comes as late as it can, since another branch may write that value.
    let waits = |work: &Work| matches!(work, Work::Values(operations) if operations.waits());
    let turn = |index: usize| {
        Reverse((waits(&nodes[index].work) || nodes[index].inner.iter().any(waits), index))
    };
    let mut ready: BinaryHeap<_> =
        (0..nodes.len()).filter(|&index| waiting[index] == 0).map(turn).collect();
    let mut order = Vec::new();
    while let Some(Reverse((_, index))) = ready.pop() {
        order.push(index);
        for &next in &dependents[index] {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then(|| turn(next)));
        }
    }
    order
}

/// The enabled work, in the order in which it runs. Fails on a cycle.
pub fn in_order(nodes: &[Frozen]) -> Result<Vec<Work>> {
    let indices = sorted(nodes);
    ensure(indices.len() == nodes.len())?;
    let mut order = Vec::new();
    for index in indices {
        match &nodes[index] {
            Frozen { is_enabled: false, .. } | Frozen { work: Work::Empty, .. } => {}
            Frozen { work: Work::Child(_) | Work::Conditional(_), inner, .. } => {
                order.extend_from_slice(inner)
            }
            Frozen { work, .. } => order.push(work.clone()),
        }
    }
    Ok(order)
}

pub fn node_in_cycle(graph: Handle) -> Option<Handle> {
    let nodes = Frozen::all_of(&*GRAPHS.get(graph).ok()?).ok()?;
    let mut is_stuck = vec![true; nodes.len()];
    sorted(&nodes).into_iter().for_each(|index| is_stuck[index] = false);
    // Each stuck node waits for another, so this many steps back end in a cycle.
    let step_back =
        |index: usize, _| nodes[index].dependencies.iter().copied().find(|&from| is_stuck[from]);
    let index = (0..nodes.len()).try_fold(is_stuck.iter().position(|&is| is)?, step_back)?;
    Some(nodes[index].handle)
}
