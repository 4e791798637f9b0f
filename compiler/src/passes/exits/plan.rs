//! Finds a kernel's early exits, and the least that ghosts must run.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_anchor;
use crate::analysis::{Divergence, Dominators, Group, Loop, natural_loops, reachable_from};
use crate::ir::{Block, Flow, Function, Op, Space, Value};

/// Each round of the search adds a level of nesting, so few kernels need more than three.
const MOST_ROUNDS: usize = 32;

pub struct Plan {
    pub stations: BTreeSet<Block>,
    /// The stations that end in a branch which ghosts take too.
    pub forks: FxHashSet<Block>,
    /// The values that ghosts compute. Each lies in a station.
    pub shared: FxHashSet<Value>,
    /// Each block that ends a thread early, with the ghost's first station.
    pub exits: Vec<(Block, Block)>,
    /// The stations at which the block must end if it has only ghosts.
    pub roll_calls: BTreeSet<Block>,
    /// Where ghosts go after the last barrier.
    pub end: Block,
    /// For each block, the first station behind it.
    next: Vec<Option<Block>>,
    /// The blocks from which a barrier can be reached.
    precedes_barrier: Vec<bool>,
}

/// What the search reads.
struct Flows {
    dominators: Dominators,
    divergence: Divergence,
    loops: Vec<Loop>,
    homes: Vec<Option<Block>>,
    /// The forks at which some threads leave all barriers behind, with the blocks that they go to.
    early: FxHashMap<Block, Block>,
    /// The blocks that a ghost may come to or skip.
    is_haunted: Vec<bool>,
}

impl Plan {
    pub fn of(function: &mut Function) -> Option<Self> {
        let mut plan = Self {
            stations: BTreeSet::from([Function::ENTRY]),
            forks: FxHashSet::default(),
            shared: FxHashSet::default(),
            exits: Vec::new(),
            roll_calls: BTreeSet::new(),
            end: function.new_block(),
            next: Vec::new(),
            precedes_barrier: Vec::new(),
        };
        let flows = plan.find_barriers(function);
        let mut needed = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let known = (plan.stations.len(), plan.forks.len());
            plan.add_loop_entries(&flows);
            plan.link_stations(function, &flows, &mut needed);
            plan.share(function, &flows, &mut needed)?;
            if known == (plan.stations.len(), plan.forks.len()) {
                plan.find_exits(function, &flows)?;
                plan.move_into_stations(function, &flows.dominators);
                return Some(plan);
            }
        }
        None
    }

    /// The station that a thread in this block comes to first, which may be the block itself.
    pub fn station_at(&self, block: Block) -> Block {
        self.find_station_at(block).unwrap_or(self.end)
    }

    pub fn station_after(&self, block: Block) -> Block {
        self.next[block.index()].unwrap_or(self.end)
    }

    fn find_station_at(&self, block: Block) -> Option<Block> {
        if self.stations.contains(&block) {
            Some(block)
        } else if self.precedes_barrier[block.index()] {
            self.next[block.index()]
        } else {
            Some(self.end)
        }
    }

    fn find_barriers(&mut self, function: &Function) -> Flows {
        let dominators = Dominators::new(function);
        let divergence = Divergence::new(function, &dominators, Group::Block);
        for &block in dominators.order() {
            let first = function[block].insts.first();
            if let Some(&barrier) = first.filter(|&&it| function[it].op.syncs_block()) {
                self.stations.insert(block);
                self.shared.insert(barrier);
            }
        }
        let mut precedes = vec![false; function.blocks.len()];
        let mut pending: Vec<Block> = self.stations.iter().copied().collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut precedes[block.index()], true) {
                pending.extend(dominators.predecessors(block));
            }
        }
        let (mut early, mut stays) = (FxHashMap::default(), Vec::new());
        for &fork in dominators.order().iter().filter(|&&it| divergence.forks(function, it)) {
            let side = |stays| function.successors(fork).find(|it| precedes[it.index()] == stays);
            if let (Some(leaving), Some(staying)) = (side(false), side(true)) {
                early.insert(fork, leaving);
                stays.push(staying);
            }
        }
        self.precedes_barrier = precedes;
        let (loops, homes) = (natural_loops(&dominators).collect(), function.defining_blocks());
        let is_haunted = reachable_from(function, stays);
        Flows { dominators, divergence, loops, homes, early, is_haunted }
    }

    /// Ghosts enter and repeat a loop only through its header.
    fn add_loop_entries(&mut self, flows: &Flows) {
        for it in flows.loops.iter().rev() {
            if it.blocks.iter().any(|block| self.stations.contains(block)) {
                self.add_join(flows, it.header);
            }
        }
    }

    fn add_join(&mut self, flows: &Flows, join: Block) {
        self.stations.insert(join);
        self.stations.extend(flows.dominators.predecessors(join));
    }

    /// A fork whose arms lead to different stations is one itself, and its condition is needed.
    fn link_stations(&mut self, function: &Function, flows: &Flows, needed: &mut Vec<Value>) {
        self.next = vec![None; function.blocks.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in flows.dominators.order().iter().rev() {
                let stays = |target: &Block| flows.early.get(&block) != Some(target);
                let targets = function.successors(block).filter(stays);
                let ahead: Vec<Block> = targets.filter_map(|it| self.find_station_at(it)).collect();
                if ahead.first() != ahead.last() && self.forks.insert(block) {
                    self.stations.insert(block);
                    needed.push(function[block].end.values[0]);
                }
                if self.next[block.index()].is_none() && !ahead.is_empty() {
                    self.next[block.index()] = Some(ahead[0]);
                    has_changed = true;
                }
            }
        }
    }

    /// Fails unless the values, and all that they are made of, are the same in all threads.
    fn share(&mut self, function: &Function, flows: &Flows, needed: &mut Vec<Value>) -> Option<()> {
        while let Some(value) = needed.pop() {
            let Some(home) = flows.homes[value.index()].filter(|it| flows.is_haunted[it.index()])
            else {
                if flows.divergence.varies(value) {
                    return None;
                }
                continue;
            };
            if !self.shared.insert(value) {
                continue;
            }
            let inst = &function[value];
            match &inst.op {
                Op::Param => {
                    self.add_join(flows, home);
                    let position = function[home].params.iter().position(|&it| it == value)?;
                    let sources = flows.dominators.predecessors(home).iter();
                    needed.extend(sources.map(|&it| function[it].end.edges[0].args[position]));
                }
                Op::Load(access)
                    if access.scope.is_some()
                        || !matches!(access.space, Space::Global | Space::Shared) =>
                {
                    return None;
                }
                _ if is_anchor(function, value) && function[home].insts[0] == value => {
                    self.stations.insert(home);
                }
                op if op.is_speculatable() && !matches!(op, Op::Result(_)) => {}
                _ => return None,
            }
            needed.extend(&inst.args);
        }
        Some(())
    }

    /// What a thread does on its way out must come before its first barrier as a ghost, so fails
    /// if threads with different stations share that code.
    fn find_exits(&mut self, function: &Function, flows: &Flows) -> Option<()> {
        let mut first_station: FxHashMap<Block, Block> = FxHashMap::default();
        let only_exits = |mut block: Block| loop {
            let data = &function[block];
            match data.end.flow {
                Flow::Jump if data.insts.is_empty() => block = data.end.edges[0].target,
                flow => return flow == Flow::Exit && data.insts.is_empty(),
            }
        };
        for &block in flows.dominators.order() {
            let station = first_station.get(&block).copied().filter(|&it| it != self.end);
            if let Some(station) = station
                && (function[block].end.flow == Flow::Exit || only_exits(block))
            {
                self.exits.push((block, station));
                continue;
            }
            for target in function.successors(block).filter(|it| !self.precedes_barrier[it.index()])
            {
                let is_early = flows.early.get(&block) == Some(&target);
                let own =
                    if is_early { self.station_after(block) } else { station.unwrap_or(self.end) };
                if *first_station.entry(target).or_insert(own) != own {
                    return None;
                }
            }
        }
        // With no thread alive, a loop might not end, and an address might be invalid.
        let is_risky = |&station: &Block| {
            let first = function[station].insts.first();
            flows.loops.iter().any(|it| it.header == station)
                || first.is_some_and(|&it| self.shared.contains(&it) && is_anchor(function, it))
        };
        let risky: Vec<Block> = self.stations.iter().copied().filter(is_risky).collect();
        for station in self.exits.iter().map(|it| it.1).collect::<BTreeSet<Block>>() {
            let is_ahead = reachable_from(function, [station]);
            if risky.iter().any(|it| is_ahead[it.index()]) {
                self.roll_calls.insert(station);
            }
        }
        Some(())
    }

    /// A shared value outside a station is pure, and goes to the nearest one that dominates it.
    fn move_into_stations(&self, function: &mut Function, dominators: &Dominators) {
        let mut nearest = vec![Function::ENTRY; function.blocks.len()];
        for &block in dominators.order() {
            let parent = dominators.parent(block).filter(|_| !self.stations.contains(&block));
            let station = parent.map_or(block, |parent| nearest[parent.index()]);
            nearest[block.index()] = station;
            if station != block {
                let moved: Vec<Value> =
                    function[block].insts.extract_if(.., |it| self.shared.contains(it)).collect();
                function[station].insts.extend(moved);
            }
        }
    }
}
