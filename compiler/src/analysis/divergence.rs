//! Which blocks only some threads of a warp or of a block may run.
//!
//! Assumes reducible flow, and errs on the side of divergence. A value varies if its operands do,
//! if it merges paths that threads take apart, or if it leaves a loop that they leave apart.

use rustc_hash::FxHashSet;

use super::{Dominators, Loop, natural_loops};
use crate::ir::{Block, Effects, Function, Input, Op, Space, Spv, Value};

/// The threads among which values are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// The lanes of one warp, in a launch whose rows are whole warps or whose block is 1-D.
    Warp,
    /// The same, but lanes that poll one word of shared memory count as seeing one value. If they
    /// do not, the others see it a moment later.
    SpinningWarp,
    Block,
}

pub struct Divergence {
    is_varying: Vec<bool>,
    is_partial: Vec<bool>,
    is_join: Vec<bool>,
    /// For each block, the forks above it in the dominator tree that have not closed, and the joins.
    depth: Vec<u32>,
    /// For each block, the highest dominator all of whose threads come to it in the same turn.
    rejoined: Vec<Block>,
    /// The loops that threads may leave in different turns.
    pub loops: Vec<Loop>,
    pub post_dominators: Dominators,
}

impl Divergence {
    pub fn new(function: &Function, dominators: &Dominators, group: Group) -> Self {
        let count = function.blocks.len();
        let mut divergence = Self {
            is_varying: function.insts.iter().map(|inst| leaf_varies(&inst.op, group)).collect(),
            is_partial: vec![false; count],
            is_join: vec![false; count],
            depth: vec![0; count],
            rejoined: Vec::new(),
            loops: Vec::new(),
            post_dominators: Dominators::reversed(function, dominators),
        };
        let mut even_loops: Vec<Loop> = natural_loops(dominators).collect();
        divergence.rejoined =
            rejoined(function, dominators, &divergence.post_dominators, &even_loops);
        let exports = std::cell::LazyCell::new(|| exports(function));
        let mut is_split = vec![false; count];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in dominators.order() {
                has_changed |= divergence.enter(function, dominators, block);
                has_changed |= divergence.propagate(function, block, group);
                let splits = divergence.is_partial(block) || divergence.forks(function, block);
                if splits && !std::mem::replace(&mut is_split[block.index()], true) {
                    divergence.split_at(function, block);
                    has_changed = true;
                }
            }
            let uneven: Vec<Loop> =
                even_loops.extract_if(.., |it| divergence.is_left_apart(function, it)).collect();
            for it in uneven {
                let uses = it.blocks.iter().flat_map(|block| &exports[block.index()]);
                for &(value, _) in uses.filter(|(_, user)| !it.contains(*user)) {
                    has_changed |= divergence.mark(value);
                }
                divergence.loops.push(it);
            }
        }
        divergence
    }

    pub fn varies(&self, value: Value) -> bool {
        self.is_varying[value.index()]
    }

    /// Whether some threads of the group may run this block without the others.
    pub fn is_partial(&self, block: Block) -> bool {
        self.is_partial[block.index()]
    }

    /// Whether threads that run this block together may go on apart.
    pub fn forks(&self, function: &Function, block: Block) -> bool {
        let end = &function[block].end;
        end.edges.len() > 1 && self.varies(end.values[0])
    }

    /// Whether threads that a fork has parted may reach this block by different edges.
    pub fn is_join(&self, block: Block) -> bool {
        self.is_join[block.index()]
    }

    /// Whether it lies in a loop that threads may leave in different turns.
    pub fn is_in_uneven_loop(&self, block: Block) -> bool {
        self.loops.iter().any(|it| it.contains(block))
    }

    /// Whether threads may part on their way from a dominator to this block.
    pub fn parts_between(&self, dominator: Block, block: Block) -> bool {
        self.depth[block.index()] > self.depth[dominator.index()]
    }

    /// For each block, whether a warp is known to enter it with all its lanes: it lies behind an
    /// [`Op::Converge`], with no open fork in between.
    pub fn entered_whole(&self, function: &Function, dominators: &Dominators) -> Vec<bool> {
        let mut is_whole = vec![false; function.blocks.len()];
        let uneven: FxHashSet<Block> = self.loops.iter().map(|it| it.header).collect();
        let leaves_whole: Vec<bool> =
            function.block_ids().map(|it| converges(function, it)).collect();
        for &block in dominators.order() {
            let starts = dominators.parent(block).into_iter().chain([self.rejoined[block.index()]]);
            let is_behind_whole = |start: Block| {
                (is_whole[start.index()] || leaves_whole[start.index()])
                    && !self.parts_between(start, block)
            };
            is_whole[block.index()] = !uneven.contains(&block)
                && starts.filter(|&start| start != block).any(is_behind_whole);
        }
        is_whole
    }

    fn mark(&mut self, value: Value) -> bool {
        !std::mem::replace(&mut self.is_varying[value.index()], true)
    }

    /// Finds the block's depth, and whether it is a join.
    fn enter(&mut self, function: &Function, dominators: &Dominators, block: Block) -> bool {
        let Some(parent) = dominators.parent(block) else { return false };
        let depth_behind =
            |source: Block| self.depth[source.index()] + u32::from(self.forks(function, source));
        let meet = |are_latches: bool, start: Block| {
            let sources = dominators.predecessors(block).iter();
            let mut sources =
                sources.filter(|&&source| dominators.dominates(block, source) == are_latches);
            sources.clone().count() > 1
                && sources.any(|&source| depth_behind(source) > self.depth[start.index()])
        };
        let is_join = self.is_join(block) || meet(false, parent) || meet(true, block);
        let depth = match self.rejoined[block.index()] {
            start if start == block => depth_behind(parent) + u32::from(is_join),
            start => self.depth[start.index()],
        };
        self.is_join[block.index()] = is_join;
        std::mem::replace(&mut self.depth[block.index()], depth) != depth
    }

    fn propagate(&mut self, function: &Function, block: Block, group: Group) -> bool {
        let mut has_changed = false;
        for &param in &function[block].params {
            has_changed |= self.is_join(block) && self.mark(param);
        }
        for &value in &function[block].insts {
            let counts_lanes = function[value].op == Op::ActiveMask && self.is_partial(block);
            if !self.varies(value) && (counts_lanes || self.result_varies(function, value, group)) {
                has_changed |= self.mark(value);
            }
        }
        for edge in &function[block].end.edges {
            for (&arg, &param) in edge.args.iter().zip(&function[edge.target].params) {
                has_changed |= self.varies(arg) && self.mark(param);
            }
        }
        has_changed
    }

    fn split_at(&mut self, function: &Function, block: Block) {
        let join = self.post_dominators.parent(block);
        let is_real = |block: &Block| block.index() < function.blocks.len();
        for target in function.successors(block) {
            let mut runner = Some(target);
            while let Some(inside) = runner.filter(|inside| runner != join && is_real(inside)) {
                self.is_partial[inside.index()] = true;
                runner = self.post_dominators.parent(inside);
            }
        }
    }

    fn is_left_apart(&self, function: &Function, it: &Loop) -> bool {
        it.blocks.iter().any(|&block| {
            let join = self.post_dominators.parent(block);
            self.forks(function, block) && !join.is_some_and(|join| it.contains(join))
        })
    }

    fn result_varies(&self, function: &Function, value: Value, group: Group) -> bool {
        let inst = &function[value];
        let any_varies = inst.args.iter().any(|&arg| self.varies(arg));
        match &inst.op {
            Op::BlockSum => false,
            // Plain loads of one address agree, or the program has a data race.
            Op::Load(access) => {
                any_varies
                    || access.scope.is_some()
                        && !(group == Group::SpinningWarp && access.space == Space::Shared)
                    || !matches!(access.space, Space::Global | Space::Shared | Space::Param)
            }
            Op::Ballot if group != Group::Block => self.varies(inst.args[0]),
            Op::Shuffle if group != Group::Block => {
                self.varies(inst.args[1]) && self.varies(inst.args[2])
            }
            Op::ActiveMask | Op::Reduce(_) => group == Group::Block,
            op if op.is_pure() => {
                any_varies && !(group != Group::Block && ignores_lane(function, value))
            }
            op @ (Op::Visa(_) | Op::Deferred(_)) => {
                let has_inputs = inst.args.len() > usize::from(op.is_deferred());
                let is_its_own = op.does(Effects::MEMORY | Effects::USES_WARP) || !has_inputs;
                (any_varies || is_its_own) && !(group != Group::Block && op.does(Effects::UNIFORM))
            }
            _ => true,
        }
    }
}

pub fn converges(function: &Function, block: Block) -> bool {
    function[block].insts.iter().any(|&value| function[value].op == Op::Converge)
}

/// For each block, the highest dominator in its loop that it post-dominates, or else itself.
fn rejoined(
    function: &Function,
    dominators: &Dominators,
    post_dominators: &Dominators,
    loops: &[Loop],
) -> Vec<Block> {
    let mut highest = vec![Function::ENTRY; function.blocks.len()];
    for it in loops {
        for &block in &it.blocks {
            // Threads that can go round without it come to it in different turns.
            let is_bypassed = post_dominators.dominates(block, it.header)
                && !it.latches.iter().all(|&latch| dominators.dominates(block, latch));
            let limit = &mut highest[block.index()];
            if *limit != block {
                *limit = if is_bypassed { block } else { it.header };
            }
        }
    }
    let mut rejoined: Vec<Block> = function.block_ids().collect();
    for &block in dominators.order() {
        let (limit, mut top) = (highest[block.index()], block);
        while let Some(parent) = dominators.parent(top).filter(|_| top != limit)
            && post_dominators.dominates(block, parent)
        {
            top = rejoined[parent.index()];
        }
        rejoined[block.index()] = top;
    }
    rejoined
}

/// For each block, its values that others use, with the user. An edge's target uses its arguments.
fn exports(function: &Function) -> Vec<Vec<(Value, Block)>> {
    let homes = function.defining_blocks();
    let mut exports = vec![Vec::new(); function.blocks.len()];
    for block in function.block_ids() {
        let data = &function[block];
        let own =
            data.insts.iter().flat_map(|&value| &function[value].args).chain(&data.end.values);
        let passed =
            data.end.edges.iter().flat_map(|edge| edge.args.iter().map(|arg| (*arg, edge.target)));
        for (value, user) in own
            .chain(data.end.edges.iter().flat_map(|edge| &edge.args))
            .map(|&value| (value, block))
            .chain(passed)
        {
            if let Some(home) = homes[value.index()].filter(|&home| home != user) {
                exports[home.index()].push((value, user));
            }
        }
    }
    exports
}

fn leaf_varies(op: &Op, group: Group) -> bool {
    match op {
        Op::Input(Input::ThreadId(axis)) => *axis == 0 || group == Group::Block,
        Op::Input(Input::Lane | Input::LocalWindow) => true,
        _ => false,
    }
}

/// Whether the value uses `%tid.x` only to tell warps apart, as `%tid.x >> 5` and `%tid.x < 64` do.
fn ignores_lane(function: &Function, value: Value) -> bool {
    use Spv::*;
    let Op::Spirv(op) = function[value].op else { return false };
    let Some((operand, constant)) = function.with_constant(value, op) else { return false };
    function[operand].op == Op::Input(Input::ThreadId(0))
        && match op {
            ShiftRightLogical | ShiftRightArithmetic => constant >= 5,
            UDiv | SDiv | BitwiseAnd | ULessThan | SLessThan | UGreaterThanEqual
            | SGreaterThanEqual => constant % 32 == 0,
            UGreaterThan | SGreaterThan | ULessThanEqual | SLessThanEqual => constant % 32 == 31,
            _ => false,
        }
}
