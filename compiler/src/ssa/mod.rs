//! Between variables and SSA.
//!
//! [`build_ssa`] assumes nothing, and leaves no variable and no unreachable code. A pass that
//! rewires the graph calls [`demote_to_variables`] so that it need not mind dominance.

mod simplify;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::simplify::simplify;
use crate::analysis::Dominators;
use crate::diagnostic::Fault;
use crate::ir::{Block, BlockData, Edge, Function, Inst, Op, Rewrite, Value, Var};
use crate::limits::{MAX_FRONTIER_BLOCKS, check_weight};

pub fn build_ssa(function: &mut Function) -> Result<(), Fault> {
    let dominators = Dominators::new(function);
    for block in function.block_ids().filter(|&block| !dominators.is_reachable(block)) {
        function[block] = BlockData::default();
    }
    let merged = place_params(function, &dominators)?;
    let mut current: Vec<Option<Value>> = vec![None; function.vars.len()];
    let mut undo: Vec<(Var, Option<Value>)> = Vec::new();
    let mut open: Vec<(Block, usize)> = Vec::new();
    let read = |function: &mut Function, current: &[Option<Value>], var: Var| {
        current[var.index()]
            .unwrap_or_else(|| function.leaf(Op::Undefined, function.vars[var.index()]))
    };
    for block in dominators.tree_order() {
        while let Some((_, mark)) = open.pop_if(|(outer, _)| !dominators.dominates(*outer, block)) {
            undo.drain(mark..).rev().for_each(|(var, old)| current[var.index()] = old);
        }
        open.push((block, undo.len()));
        undo.extend(
            merged[block.index()]
                .iter()
                .map(|&(var, param)| (var, current[var.index()].replace(param))),
        );
        function.rewrite_block(block, |function, value| match function[value].op {
            Op::Get(var) => Rewrite::With(read(function, &current, var)),
            Op::Set(var) => {
                undo.push((var, current[var.index()].replace(function[value].args[0])));
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        });
        for index in 0..function[block].end.edges.len() {
            for &(var, _) in &merged[function[block].end.edges[index].target.index()] {
                let value = read(function, &current, var);
                function[block].end.edges[index].args.push(value);
            }
        }
    }
    function.vars.clear();
    function.apply_replacements();
    Ok(())
}

/// Adds a parameter wherever definitions of a live variable meet, and lists them by block.
fn place_params(
    function: &mut Function,
    dominators: &Dominators,
) -> Result<Vec<Vec<(Var, Value)>>, Fault> {
    let mut writers = vec![SmallVec::<[Block; 2]>::new(); function.vars.len()];
    // A variable needs no parameter if one block writes it and dominates the others that read it.
    let mut has_loose_read = vec![false; function.vars.len()];
    let mut readers = vec![SmallVec::<[Block; 2]>::new(); function.vars.len()];
    for &block in dominators.order() {
        for &value in &function[block].insts {
            match function[value].op {
                Op::Set(var) if writers[var.index()].last() != Some(&block) => {
                    writers[var.index()].push(block)
                }
                Op::Get(var) if writers[var.index()].last() != Some(&block) => {
                    readers[var.index()].push(block);
                    let first = writers[var.index()].first();
                    has_loose_read[var.index()] |=
                        !first.is_some_and(|&writer| dominators.dominates(writer, block));
                }
                _ => {}
            }
        }
    }
    let frontiers = std::cell::LazyCell::new(|| dominators.frontiers());
    let mut merged: Vec<Vec<(Var, Value)>> = vec![Vec::new(); function.blocks.len()];
    let mut edge_args = 0;
    let mut liveness = Liveness::new(function);
    for (index, mut pending) in writers.into_iter().enumerate() {
        if readers[index].is_empty() || (pending.len() == 1 && !has_loose_read[index]) {
            continue;
        }
        let frontiers = frontiers.as_ref().ok_or_else(|| {
            Fault::unsupported(format!("the control flow is too tangled: its dominance frontiers exceed the limit of {MAX_FRONTIER_BLOCKS} blocks"))
        })?;
        let var = Var(index as u32);
        liveness.find(dominators, var, &pending, &readers[index]);
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block.index()] {
                if liveness.is_live_into(join, var)
                    && merged[join.index()].last().is_none_or(|&(last, _)| last != var)
                {
                    merged[join.index()]
                        .push((var, function.new_param(join, function.vars[index])));
                    pending.push(join);
                    edge_args += dominators.predecessors(join).len();
                }
            }
        }
        check_weight(function.weight() + edge_args * size_of::<Value>() / size_of::<Inst>())?;
    }
    Ok(merged)
}

/// The blocks at whose start a variable may still be read, for one variable after another.
struct Liveness {
    /// For each block, the last variable found live there, and the last found written there.
    live: Vec<Option<Var>>,
    written: Vec<Option<Var>>,
    steps: usize,
}

impl Liveness {
    /// The search may take the variables times the blocks. Beyond this, all count as live.
    const MAX_STEPS: usize = 1 << 27;

    fn new(function: &Function) -> Self {
        let unmarked = vec![None; function.blocks.len()];
        Self { live: unmarked.clone(), written: unmarked, steps: 0 }
    }

    /// `readers` read the variable before they write it.
    fn find(&mut self, dominators: &Dominators, var: Var, writers: &[Block], readers: &[Block]) {
        writers.iter().for_each(|block| self.written[block.index()] = Some(var));
        let mut pending = readers.to_vec();
        while let Some(block) = pending.pop().filter(|_| self.steps < Self::MAX_STEPS) {
            self.steps += 1;
            if self.live[block.index()].replace(var) != Some(var) {
                let sources = dominators.predecessors(block).iter();
                pending.extend(sources.filter(|source| self.written[source.index()] != Some(var)));
            }
        }
    }

    fn is_live_into(&self, block: Block, var: Var) -> bool {
        self.live[block.index()] == Some(var) || self.steps == Self::MAX_STEPS
    }
}

/// Leaves no block parameter but the entry's, and no value that is used outside its block.
pub fn demote_to_variables(function: &mut Function) {
    demote_params(function);
    let homes = function.defining_blocks();
    let mut vars: FxHashMap<Value, Var> = FxHashMap::default();
    let mut exported: Vec<(Block, Value, Var)> = Vec::new();
    for block in function.block_ids() {
        let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
        let mut localize = |function: &mut Function, value: Value| {
            let Some(home) =
                homes.get(value.index()).copied().flatten().filter(|&home| home != block)
            else {
                return value;
            };
            let var = *vars.entry(value).or_insert_with(|| {
                let var = function.new_var(function.ty(value));
                exported.push((home, value, var));
                var
            });
            *copies.entry(value).or_insert_with(|| function.get(var))
        };
        function.rewrite_block(block, |function, value| {
            for index in 0..function[value].args.len() {
                function[value].args[index] = localize(function, function[value].args[index]);
            }
            Rewrite::Keep
        });
        let mut end = std::mem::take(&mut function[block].end);
        end.uses_mut().for_each(|value| *value = localize(function, *value));
        function.terminate(end);
    }
    for (home, value, var) in exported {
        function.cursor = home;
        function.set(var, value);
    }
}

fn demote_params(function: &mut Function) {
    let mut incoming: Vec<Vec<Var>> = vec![Vec::new(); function.blocks.len()];
    for block in function.block_ids().skip(1) {
        let params = std::mem::take(&mut function[block].params);
        for &param in &params {
            let var = function.new_var(function.ty(param));
            function[param].op = Op::Get(var);
            incoming[block.index()].push(var);
        }
        function[block].insts.splice(0..0, params);
    }
    for block in function.block_ids() {
        for index in 0..function[block].end.edges.len() {
            let Edge { target, args } = function[block].end.edges[index].clone();
            if args.is_empty() {
                continue;
            }
            let setter = function.new_block();
            function[block].end.edges[index] = setter.into();
            function.cursor = setter;
            incoming[target.index()]
                .iter()
                .zip(args)
                .for_each(|(&var, arg)| function.set(var, arg));
            function.jump(target);
        }
    }
}
