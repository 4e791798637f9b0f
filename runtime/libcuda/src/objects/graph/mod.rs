//! Graphs: nodes of work, and the edges between them. The process owns them.

pub mod conditional;
pub mod edges;
pub mod user_object;
pub mod work;

use std::collections::{BTreeMap, BinaryHeap};

use ptxe_runtime::Buffer;
use rustc_hash::{FxHashMap, FxHashSet};

use self::conditional::Condition;
use self::edges::{Edge, Edges};
use self::user_object::References;
use self::work::Work;
use crate::error::warn_once;
use crate::objects::device::Device;
use crate::objects::node_memory::Block;
use crate::objects::ordered;
use crate::objects::pool::Place;
use crate::prelude::*;

pub static GRAPHS: Index<Graph> = Index::new(CUDA_ERROR_INVALID_VALUE);
/// The graph of each node.
pub static NODES: Index<Graph> = Index::new(CUDA_ERROR_INVALID_VALUE);

pub struct Graph {
    pub handle: Handle,
    /// A node owns it, and so the program cannot destroy it.
    pub is_embedded: bool,
    contents: Mutex<Contents>,
    pub user_objects: Mutex<References>,
    /// By their handles. The bodies of its conditional nodes have the same ones.
    pub conditions: Arc<Mutex<BTreeMap<u64, Condition>>>,
    /// Of its nodes' handles.
    owner: Owner,
}

#[derive(Default)]
struct Contents {
    /// In the order of their handles, which is that in which they were added.
    nodes: BTreeMap<Handle, Node>,
    edges_added: u64,
    /// In a clone, by the nodes of the original.
    clones: FxHashMap<Handle, Handle>,
    /// By address, the blocks that a node allocates and none frees so far.
    allocated: FxHashMap<u64, Arc<Block>>,
    /// The others, by the node that has last freed them.
    freed: BTreeMap<Handle, Arc<Block>>,
    /// Two nodes share a block, which only the edges keep apart.
    shares_memory: bool,
}

#[derive(Clone)]
pub struct Node {
    pub work: Work,
    pub dependencies: Edges,
    pub dependents: Edges,
}

/// The graph of a child-graph node, or a conditional node's body. It ends with the last work that names it.
pub struct Embedded(pub Arc<Graph>);

impl Drop for Embedded {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

/// Reads or changes the node that has this handle.
pub fn with_node<T>(node: Handle, act: impl FnOnce(&mut Node) -> Result<T>) -> Result<T> {
    act(NODES.get(node)?.contents.lock().node(node)?)
}

impl Contents {
    fn node(&mut self, handle: Handle) -> Result<&mut Node> {
        self.nodes.get_mut(&handle).ok_or(INVALID_VALUE)
    }

    fn connect(&mut self, (from, data): Edge, to: Handle) -> Result {
        self.edges_added += 1;
        let number = self.edges_added;
        self.node(from)?.dependents.insert((to, data), number);
        self.node(to)?.dependencies.insert((from, data), number);
        Ok(())
    }

    fn check_removal(&self) -> Result {
        if self.shares_memory {
            warn_once("nothing can be removed from a graph whose allocations share memory".into());
        }
        ensure(!self.shares_memory)
    }

    /// The latest free before `after` whose block passes the test.
    fn find_freed(&self, after: &[Edge], suits: impl Fn(&Block) -> bool) -> Option<Handle> {
        let (earliest, _) = self.freed.iter().find(|(_, block)| suits(block))?;
        let mut pending: BinaryHeap<_> = after.iter().map(|(node, _)| *node).collect();
        let mut seen = FxHashSet::default();
        while let Some(node) = pending.pop().filter(|node| node >= earliest) {
            if self.freed.get(&node).is_some_and(|block| suits(block)) {
                return Some(node);
            }
            let before = self.nodes.get(&node)?.dependencies.nodes();
            pending.extend(before.filter(|node| seen.insert(*node)));
        }
        None
    }
}

impl Graph {
    pub fn register() -> Arc<Self> {
        Self::new(false, Arc::default())
    }

    fn new(is_embedded: bool, conditions: Arc<Mutex<BTreeMap<u64, Condition>>>) -> Arc<Self> {
        let (contents, user_objects, owner) = Default::default();
        let make = |handle| Self { handle, is_embedded, contents, user_objects, conditions, owner };
        GRAPHS.add(&PROCESS, make)
    }

    fn new_body(&self) -> Embedded {
        Embedded(Self::new(true, self.conditions.clone()))
    }

    fn take_condition(&self, handle: u64) -> Result<Buffer> {
        let mut conditions = self.conditions.lock();
        let condition = conditions.get_mut(&handle).ok_or(INVALID_VALUE)?;
        ensure(!std::mem::replace(&mut condition.is_taken, true))?;
        Ok(condition.value.clone())
    }

    pub fn destroy(&self) {
        let _ = GRAPHS.remove(self.handle);
        self.owner.release_all();
        let _contents = std::mem::take(&mut *self.contents.lock());
        self.user_objects.lock().clear();
    }

    pub fn check_sources(&self, edges: &[Edge]) -> Result {
        let contents = self.contents.lock();
        ensure(edges.iter().all(|(node, _)| contents.nodes.contains_key(node)))
    }

    pub fn add(self: &Arc<Self>, work: Work, after: &[Edge]) -> Result<Handle> {
        self.check_sources(after)?;
        ensure(after.iter().map(|(node, _)| node).collect::<FxHashSet<_>>().len() == after.len())?;
        let (mut contents, handle) = (self.contents.lock(), Handle::fresh());
        match &work {
            Work::Allocate(block, _) => _ = contents.allocated.insert(block.address, block.clone()),
            Work::Free(address) => {
                let block = contents.allocated.remove(address);
                contents.freed.extend(block.map(|block| (handle, block)));
            }
            _ => {}
        }
        let (dependencies, dependents) = Default::default();
        contents.nodes.insert(handle, Node { work, dependencies, dependents });
        NODES.insert(&self.owner, handle, self.clone());
        after.iter().try_for_each(|edge| contents.connect(*edge, handle))?;
        Ok(handle)
    }

    /// The memory for an allocation node that will have these dependencies: what a node before it
    /// has freed, or else a new block.
    pub fn block_for(
        &self,
        after: &[Edge],
        place: Place,
        device: &Device,
        size: usize,
    ) -> Result<Arc<Block>> {
        let mut contents = self.contents.lock();
        let free = contents.find_freed(after, |block| block.suits(place, size));
        let Some(block) = free.and_then(|node| contents.freed.remove(&node)) else {
            return ordered::with_room(|| Block::new(place, device, size));
        };
        contents.shares_memory = true;
        block.stretch(size);
        Ok(block)
    }

    pub fn remove_node(&self, handle: Handle) -> Result {
        let mut contents = self.contents.lock();
        contents.check_removal()?;
        let node = contents.nodes.remove(&handle).ok_or(INVALID_VALUE)?;
        for other in node.dependencies.nodes().chain(node.dependents.nodes()) {
            let other = contents.node(other)?;
            other.dependencies.remove(handle);
            other.dependents.remove(handle);
        }
        if let Work::Allocate(block, _) = &node.work {
            contents.allocated.remove(&block.address);
        }
        let freed = contents.freed.remove(&handle);
        contents.allocated.extend(freed.map(|block| (block.address, block)));
        drop(contents);
        NODES.remove(handle).map(drop)
    }

    /// Adds or removes edges, each with the node that it leads to: all of them, or none.
    pub fn change_edges(&self, edges: &[(Edge, Handle)], is_added: bool) -> Result {
        let (mut contents, mut seen) = (self.contents.lock(), FxHashSet::default());
        for &((from, _), to) in edges {
            contents.node(from)?;
            let is_there = contents.node(to)?.dependencies.contains(from);
            ensure(from != to && is_there != is_added && seen.insert((from, to)))?;
        }
        for &(edge @ (from, _), to) in edges {
            if is_added {
                contents.connect(edge, to)?;
            } else {
                contents.check_removal()?;
                contents.node(from)?.dependents.remove(to);
                contents.node(to)?.dependencies.remove(from);
            }
        }
        Ok(())
    }

    /// The nodes, and all that they depend on.
    pub fn ancestors(&self, last: &[Handle]) -> FxHashSet<Handle> {
        let contents = self.contents.lock();
        let (mut found, mut pending) = (FxHashSet::default(), last.to_vec());
        while let Some(handle) = pending.pop() {
            if let (true, Some(node)) = (found.insert(handle), contents.nodes.get(&handle)) {
                pending.extend(node.dependencies.nodes());
            }
        }
        found
    }

    /// What `select` makes of each node, in the order of their adding.
    pub fn collect<I: IntoIterator>(&self, select: impl Fn(Handle, &Node) -> I) -> Vec<I::Item> {
        self.contents.lock().nodes.iter().flat_map(|(handle, node)| select(*handle, node)).collect()
    }

    pub fn clone_of(&self, original: Handle) -> Option<Handle> {
        let contents = self.contents.lock();
        contents.clones.get(&original).copied().filter(|node| contents.nodes.contains_key(node))
    }

    /// Its own and its child graphs'.
    pub fn all_user_objects(&self) -> References {
        let children = self.collect(|_, node| match &node.work {
            Work::Child(child) => child.0.all_user_objects(),
            Work::Conditional(node) => {
                node.bodies.iter().flat_map(|body| body.0.all_user_objects()).collect()
            }
            _ => References::new(),
        });
        self.user_objects.lock().clone().into_iter().chain(children).collect()
    }

    /// The work of a node that runs a copy of this graph.
    pub fn as_child(&self) -> Result<Work> {
        Ok(Work::Child(Arc::new(Embedded(self.deep_clone(true)?))))
    }

    pub fn deep_clone(&self, is_embedded: bool) -> Result<Arc<Self>> {
        // The reference forbids it: kernels of both graphs would name one value.
        if !self
            .collect(|_, node| matches!(node.work, Work::Conditional(_)).then_some(()))
            .is_empty()
        {
            return refuse("copying a graph that has a conditional node");
        }
        let clone = Self::new(is_embedded, Arc::default());
        clone.user_objects.lock().clone_from(&self.user_objects.lock());
        let nodes = self.collect(|handle, node| [(handle, node.clone())]);
        let mut clones = FxHashMap::default();
        for (handle, node) in &nodes {
            let work = match &node.work {
                Work::Child(child) => child.0.as_child()?,
                other => other.clone(),
            };
            clones.insert(*handle, clone.add(work, &[])?);
        }
        let shares_memory = self.contents.lock().shares_memory;
        let mut contents = clone.contents.lock();
        for (handle, node) in &nodes {
            for (from, data) in node.dependencies.in_order() {
                contents.connect((clones[&from], data), clones[handle])?;
            }
        }
        // The original may still give its blocks to later nodes.
        (contents.allocated, contents.freed) = Default::default();
        (contents.clones, contents.shares_memory) = (clones, shares_memory);
        drop(contents);
        Ok(clone)
    }
}
