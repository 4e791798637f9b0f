//! Executable graphs, and what a launch of one does.

use ptxe_runtime::{Command, Recording};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::objects::context::Context;
use crate::objects::frozen::{self, Frozen};
use crate::objects::graph::Graph;
use crate::objects::graph::conditional::Condition;
use crate::objects::graph::user_object::References;
use crate::objects::graph::work::Work;
use crate::objects::node_memory::{self, Block, Lease};
use crate::objects::sequence::{Latest, Point, Sequence};
use crate::objects::{allocation, ordered};
use crate::prelude::*;

pub static EXECUTABLES: Index<Executable> = Index::new(CUDA_ERROR_INVALID_VALUE);

pub struct Executable {
    pub handle: Handle,
    pub flags: u64,
    pub state: Mutex<Instance>,
}

pub struct Instance {
    core: ptxe_runtime::Context,
    nodes: Vec<Frozen>,
    /// Made anew at the first launch after a change.
    plan: Option<Arc<Plan>>,
    /// Each launch follows the one before, in whatever stream.
    last_launch: Option<Point>,
    pub user_objects: References,
    pub conditions: Vec<Condition>,
}

struct Plan {
    steps: Vec<Step>,
    /// The work that allocates, frees or needs graph memory, in its order.
    on_memory: Vec<Work>,
}

enum Step {
    Commands(Recording),
    Record(Arc<Latest>),
    Wait(Arc<Latest>),
}

fn is_event(work: &Work) -> bool {
    matches!(work, Work::Record(_) | Work::Wait(_))
}

fn commands_of(all: &[Work]) -> Vec<Command> {
    all.iter().flat_map(Work::commands).cloned().collect()
}

impl Plan {
    fn new(context: &ptxe_runtime::Context, nodes: &[Frozen]) -> Result<Self> {
        let mut order = frozen::in_order(nodes)?;
        // Events split the work into several recordings, whose kernels still compile together.
        if order.iter().any(is_event) {
            context.prepare(&commands_of(&order))?;
        }
        let mut steps = Vec::new();
        for run in order.split_inclusive(is_event) {
            steps.push(Step::Commands(context.record(&commands_of(run))?));
            match run.last() {
                Some(Work::Record(event)) => steps.push(Step::Record(event.clone())),
                Some(Work::Wait(event)) => steps.push(Step::Wait(event.clone())),
                _ => {}
            }
        }
        order.retain(|work| {
            matches!(work, Work::Allocate(..) | Work::Free(_))
                || work.transfers().is_some_and(|transfers| !transfers.blocks.is_empty())
        });
        Ok(Self { steps, on_memory: order })
    }

    /// Holds the work against what is allocated, before any of it is done.
    fn check_memory(&self) -> Result {
        let mut changed = FxHashMap::default();
        for work in &self.on_memory {
            let is_allocated = |address: u64| {
                changed.get(&address).copied().unwrap_or_else(|| match Block::at(address) {
                    Some(block) => block.is_allocated(),
                    None => allocation::starting_at(address).is_ok(),
                })
            };
            match work {
                Work::Allocate(block, _) => _ = changed.insert(block.address, true),
                Work::Free(address) => {
                    ensure(is_allocated(*address))?;
                    changed.insert(*address, false);
                }
                _ => {
                    let mut blocks = work.transfers().into_iter().flat_map(|it| &it.blocks);
                    ensure(blocks.all(|block| is_allocated(block.address)))?;
                }
            }
        }
        Ok(())
    }

    /// Leases the blocks that the graph allocates, by address.
    fn lease_blocks(&self, sequence: &Sequence) -> Result<FxHashMap<u64, Lease>> {
        let (mut leases, mut without_pages) = (FxHashMap::default(), Vec::new());
        let mut seen = FxHashSet::default();
        for work in &self.on_memory {
            if let Work::Allocate(block, _) = work
                && seen.insert(block.address)
            {
                let (lease, has_begun) = block.lease(sequence)?;
                without_pages.extend((!has_begun).then(|| lease.clone()));
                leases.insert(block.address, lease);
            }
        }
        match without_pages.is_empty() {
            true => {}
            false if sequence.core.is_idle()? => node_memory::begin_all(&without_pages)?,
            false => {
                let begin = Command::on_host(move || node_memory::begin_all(&without_pages));
                sequence.core.submit(&begin)?;
            }
        }
        Ok(leases)
    }

    fn submit(&self, sequence: &Sequence) -> Result {
        self.steps.iter().try_for_each(|step| match step {
            Step::Commands(recording) => Ok(sequence.core.replay(recording)?),
            Step::Record(event) => event.record(sequence),
            Step::Wait(event) => event.get()?.map_or(Ok(()), |point| sequence.wait(&point)),
        })
    }
}

impl Instance {
    pub fn new(context: &Context, graph: &Graph) -> Result<Self> {
        let (core, nodes) = (context.core.clone(), Frozen::all_of(graph)?);
        let plan = Some(Arc::new(Plan::new(&core, &nodes)?));
        let conditions = graph.conditions.lock().values().cloned().collect();
        let user_objects = graph.all_user_objects();
        Ok(Self { core, nodes, plan, last_launch: None, user_objects, conditions })
    }

    pub fn nodes(&self) -> &[Frozen] {
        &self.nodes
    }

    pub fn nodes_to_change(&mut self) -> &mut [Frozen] {
        self.plan = None;
        &mut self.nodes
    }

    pub fn position(&self, node: Handle) -> Result<usize> {
        self.nodes.binary_search_by_key(&node, |it| it.handle).map_err(|_| INVALID_VALUE)
    }

    fn plan(&mut self) -> Result<Arc<Plan>> {
        match &self.plan {
            Some(plan) => Ok(plan.clone()),
            None => Ok(self.plan.insert(Arc::new(Plan::new(&self.core, &self.nodes)?)).clone()),
        }
    }

    pub fn prepare(&mut self) -> Result {
        self.plan().map(drop)
    }

    pub fn launch(&mut self, sequence: &Sequence) -> Result {
        let plan = self.plan()?;
        plan.check_memory()?;
        self.last_launch.iter().try_for_each(|last| sequence.wait(last))?;
        for reset in self.conditions.iter().filter_map(|condition| condition.reset.as_ref()) {
            sequence.core.submit(reset)?;
        }
        let leases = plan.lease_blocks(sequence)?;
        let submitted = plan.submit(sequence);
        if !self.user_objects.is_empty() {
            let held = self.user_objects.clone();
            sequence.core.submit(&Command::host(move |_| _ = held.len()))?;
        }
        let end = self.last_launch.insert(sequence.record(false)?);
        leases.values().for_each(|lease| lease.end_at(end));
        submitted?;
        plan.on_memory.iter().try_for_each(|work| match work {
            Work::Allocate(block, _) => {
                leases[&block.address].hand_over();
                Ok(())
            }
            Work::Free(address) => ordered::free(*address, sequence),
            _ => Ok(()),
        })
    }
}
