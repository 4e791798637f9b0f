//! The edges at one end of a node.

use std::collections::BTreeMap;

use crate::prelude::*;

/// The node at the other end, and the edge's data.
pub type Edge = (Handle, CUgraphEdgeData);

/// Each with a number that grows in the order of their adding.
#[derive(Clone, Default)]
pub struct Edges(BTreeMap<Handle, (u64, CUgraphEdgeData)>);

/// A caller's lists, of which that of the data may be null.
pub fn read_edges(
    nodes: &In<CUgraphNode>,
    data: &In<CUgraphEdgeData>,
    count: usize,
) -> Result<Vec<Edge>> {
    let data = data.items(count).unwrap_or_default().iter().copied();
    let data = data.chain(std::iter::repeat_with(CUgraphEdgeData::default));
    Ok(nodes.items(count)?.iter().map(|&node| node.into()).zip(data).collect())
}

impl Edges {
    pub fn insert(&mut self, (node, data): Edge, number: u64) {
        self.0.insert(node, (number, data));
    }

    pub fn remove(&mut self, node: Handle) {
        self.0.remove(&node);
    }

    pub fn contains(&self, node: Handle) -> bool {
        self.0.contains_key(&node)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn nodes(&self) -> impl Iterator<Item = Handle> {
        self.0.keys().copied()
    }

    pub fn in_order(&self) -> Vec<Edge> {
        let mut all: Vec<_> = self.0.iter().collect();
        all.sort_by_key(|(_, (number, _))| *number);
        all.into_iter().map(|(node, (_, data))| (*node, *data)).collect()
    }
}
