//! Which blocks only some threads of a warp or of a block may run.
//!
//! The answer errs on the side of divergence: all that is computed between a divergent branch and
//! its post-dominator counts as varying.

use super::Dominators;
use crate::ir::{Block, Function, Input, Op, Space, Spv, Value};

/// The threads among which values are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// The lanes of one warp, in a launch whose rows are whole warps or whose block is 1-D.
    Warp,
    Block,
}

pub struct Divergence {
    is_varying: Vec<bool>,
    is_partial: Vec<bool>,
    pub post_dominators: Dominators,
}

impl Divergence {
    pub fn new(function: &Function, dominators: &Dominators, group: Group) -> Self {
        let mut divergence = Self {
            is_varying: function.insts.iter().map(|inst| leaf_varies(&inst.op, group)).collect(),
            is_partial: vec![false; function.blocks.len()],
            post_dominators: Dominators::reversed(function, dominators),
        };
        let mut is_split = vec![false; function.blocks.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in dominators.order() {
                has_changed |= divergence.propagate(function, block, group);
                let end = &function[block].end;
                let splits = end.edges.len() > 1
                    && (divergence.is_partial(block) || divergence.varies(end.values[0]));
                if splits && !std::mem::replace(&mut is_split[block.index()], true) {
                    divergence.split_at(function, block);
                    has_changed = true;
                }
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

    fn mark(&mut self, value: Value) -> bool {
        !std::mem::replace(&mut self.is_varying[value.index()], true)
    }

    fn propagate(&mut self, function: &Function, block: Block, group: Group) -> bool {
        let mut has_changed = false;
        let is_partial = self.is_partial(block);
        for &value in function[block].params.iter().chain(&function[block].insts) {
            if !self.varies(value) && (is_partial || self.result_varies(function, value, group)) {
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
        for &param in join.filter(is_real).map_or(&[][..], |join| &function[join].params) {
            self.mark(param);
        }
    }

    fn result_varies(&self, function: &Function, value: Value, group: Group) -> bool {
        let inst = &function[value];
        let any_varies = inst.args.iter().any(|&arg| self.varies(arg));
        match &inst.op {
            Op::Param | Op::BlockSum => false,
            // Plain loads of one address agree, or the program has a data race.
            Op::Load(access) => {
                any_varies
                    || access.scope.is_some()
                    || !matches!(access.space, Space::Global | Space::Shared | Space::Param)
            }
            Op::Ballot if group == Group::Warp => self.varies(inst.args[0]),
            Op::Shuffle if group == Group::Warp => {
                self.varies(inst.args[1]) && self.varies(inst.args[2])
            }
            Op::ActiveMask | Op::Reduce(_) => group == Group::Block,
            op if op.is_pure() => {
                any_varies && !(group == Group::Warp && ignores_lane(function, value))
            }
            Op::Visa(snippet) => {
                any_varies || inst.args.is_empty() || snippet.header.memory || snippet.header.warp
            }
            _ => true,
        }
    }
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
