//! Gives a snippet in halves the upper lanes of its operands, since IGC pastes it only for the lower 16.
//!
//! A warp's value is then a *pair* of values in the lower lanes. Making one takes a shuffle, and so does
//! joining it again. So what goes from one such snippet to another stays a pair, also through sums and loops.
//!
//! Assumes that waits are scheduled, and that all 32 lanes are active at each such snippet.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ptxe_intrinsics::Groups;
use ptxe_visa_snippets::{OperandType, Snippet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Divergence, Dominators, Group, Users};
use crate::diagnostic::Fault;
use crate::facts::KernelFacts;
use crate::ir::{Block, Function, Input, Inst, Op, Spv, Type, Value, Values};
use crate::ssa::simplify;
use crate::translate::Router;

const HALF: u64 = 16;

pub fn split_halves(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Fault> {
    if !function.contains(is_in_halves) {
        return Ok(());
    }
    simplify(function);
    let dominators = Dominators::new(function);
    let users = Users::new(function);
    let paired = match facts.in_rounds.is_none() && !facts.is_tangled {
        true => paired_values(function, &dominators, &users),
        false => FxHashSet::default(),
    };
    let takes_pair = |user: &Value| is_in_halves(&function[*user].op) || paired.contains(user);
    let wanted_whole = function.placed().filter(|&it| is_made_in_halves(function, it));
    let wanted_whole = wanted_whole.filter(|&it| !users.of(it).iter().all(takes_pair));
    let mut splitter = Splitter {
        wanted_whole: wanted_whole.collect(),
        router,
        helpers: FxHashMap::default(),
        elements: FxHashMap::default(),
        paired,
        pairs: FxHashMap::default(),
        swapped: FxHashMap::default(),
        joined: FxHashMap::default(),
        outputs: FxHashMap::default(),
    };
    let mut widened = vec![Vec::new(); function.blocks.len()];
    for &block in dominators.order() {
        for (position, param) in function[block].params.clone().into_iter().enumerate() {
            if splitter.paired.contains(&param) {
                let upper = function.new_param(block, function.ty(param));
                splitter.pairs.insert(param, [param, upper]);
                widened[block.index()].push(position);
            }
        }
    }
    for &block in dominators.order() {
        splitter.split_block(function, block, &widened)?;
    }
    simplify(function);
    Ok(())
}

fn is_in_halves(op: &Op) -> bool {
    matches!(op, Op::Visa(snippet) if snippet.header.halves)
}

fn is_made_in_halves(function: &Function, value: Value) -> bool {
    match &function[value] {
        Inst { op: Op::Result(_), args, .. } => is_in_halves(&function[args[0]].op),
        Inst { op, ty, .. } => *ty != Type::Tuple && is_in_halves(op),
    }
}

/// The arithmetic and the parameters that lie only between snippets in halves.
fn paired_values(function: &Function, dominators: &Dominators, users: &Users) -> FxHashSet<Value> {
    let divergence = Divergence::new(function, dominators, Group::Warp);
    // The lower lanes work for the upper ones, so both must go the same way.
    let is_even = |block: &Block| !divergence.is_in_uneven_loop(*block);
    let mut operands: FxHashMap<Value, Values> = FxHashMap::default();
    for &block in dominators.order().iter().filter(|it| is_even(it)) {
        let arithmetic = function[block].insts.iter().filter(|&&it| {
            !matches!(function[it].op, Op::Result(_) | Op::Get(_))
                && function[it].op.is_speculatable()
        });
        operands.extend(arithmetic.map(|&it| (it, function[it].args.clone())));
        if block != Function::ENTRY && !divergence.is_join(block) {
            operands.extend(function[block].params.iter().map(|&it| (it, Values::new())));
        }
    }
    for edge in dominators.order().iter().flat_map(|&it| &function[it].end.edges) {
        for (&arg, param) in edge.args.iter().zip(&function[edge.target].params) {
            operands.entry(*param).and_modify(|it| it.push(arg));
        }
    }
    operands.retain(|&value, _| matches!(function.ty(value), Type::I32 | Type::F32));

    let users_of = |value: Value| users.of(value).iter().copied();
    let mut paired = FxHashSet::default();
    let mut pending: Vec<Value> =
        function.placed().filter(|&it| is_made_in_halves(function, it)).collect();
    while let Some(value) = pending.pop() {
        pending
            .extend(users_of(value).filter(|it| operands.contains_key(it) && paired.insert(*it)));
    }
    pending.extend(&paired);
    while let Some(value) = pending.pop() {
        let is_pair = |it: &Value| {
            paired.contains(it) || is_made_in_halves(function, *it) || !divergence.varies(*it)
        };
        let takes_pair = |it: Value| paired.contains(&it) || is_in_halves(&function[it].op);
        if paired.contains(&value)
            && !(operands[&value].iter().all(is_pair) && users_of(value).all(takes_pair))
        {
            paired.remove(&value);
            pending.extend(users_of(value).chain(operands[&value].iter().copied()));
        }
    }
    paired
}

struct Splitter<'r, 'a> {
    router: &'r Router<'a>,
    paired: FxHashSet<Value>,
    /// The snippets' results that something else uses too.
    wanted_whole: FxHashSet<Value>,
    helpers: FxHashMap<(&'static str, Type, usize, usize), Op>,
    /// By its copy: an element of a snippet's output.
    elements: FxHashMap<Value, Value>,
    pairs: FxHashMap<Value, [Value; 2]>,
    /// In this block. IGC would keep equal shuffles apart.
    swapped: FxHashMap<Value, Value>,
    joined: FxHashMap<Value, Value>,
    /// By snippet: the lower halves of its results, then the upper ones.
    outputs: FxHashMap<Value, Values>,
}

impl Splitter<'_, '_> {
    /// `widened` has the positions of each block's paired parameters.
    fn split_block(
        &mut self,
        function: &mut Function,
        block: Block,
        widened: &[Vec<usize>],
    ) -> Result<(), Fault> {
        self.swapped.clear();
        function.cursor = block;
        for value in std::mem::take(&mut function[block].insts) {
            let Inst { op, ty, args, location } = function[value].clone();
            function.location = location;
            match &op {
                Op::Visa(snippet) if snippet.header.halves => {
                    let outputs = self.call(function, snippet, &args)?;
                    if ty != Type::Tuple {
                        self.define(function, value, [outputs[0], outputs[1]]);
                    }
                    self.outputs.insert(value, outputs);
                }
                Op::Result(index) if self.outputs.contains_key(&args[0]) => {
                    let outputs = &self.outputs[&args[0]];
                    let pair = [0, outputs.len() / 2].map(|it| outputs[it + usize::from(*index)]);
                    self.define(function, value, pair);
                }
                _ if self.paired.contains(&value) => {
                    let op = match op {
                        Op::Spirv(Spv::FAdd | Spv::IAdd) => {
                            self.helper("lower_lanes_sum", ty, 0, 0)?
                        }
                        op => op,
                    };
                    let pair = [0, 1].map(|half| {
                        let args: Values = args.iter().map(|&it| self.half(it, half)).collect();
                        function.push(op.clone(), ty, &args)
                    });
                    self.pairs.insert(value, pair);
                }
                _ => {
                    function[value].args.iter_mut().for_each(|it| *it = self.whole(*it));
                    function.place(value);
                }
            }
        }
        let end = &mut function[block].end;
        end.values.iter_mut().for_each(|it| *it = self.whole(*it));
        for edge in &mut end.edges {
            let given = edge.args.clone();
            edge.args.iter_mut().for_each(|it| *it = self.whole(*it));
            for &position in &widened[edge.target.index()] {
                edge.args[position] = self.half(given[position], 0);
                edge.args.push(self.half(given[position], 1));
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        function: &mut Function,
        snippet: &Snippet,
        args: &[Value],
    ) -> Result<Values, Fault> {
        // Single values come twice, and a `Vector` is twice as long.
        let takes_vectors = matches!(snippet.header.inputs[..], [OperandType::Vector(..), ..]);
        let lengths = snippet.header.inputs.iter().map(|it| Type::of_snippet_operand(it).1);
        let lengths = if takes_vectors { lengths.collect() } else { vec![args.len()] };
        let (mut inputs, mut rest) = (Values::new(), args);
        for length in lengths {
            let own;
            (own, rest) = rest.split_at(length);
            inputs.extend(own.iter().map(|&it| self.half(it, 0)));
            inputs.extend(own.iter().map(|&it| self.upper_half(function, it)));
        }
        if takes_vectors {
            inputs.iter_mut().for_each(|it| *it = self.elements.get(it).copied().unwrap_or(*it));
        }
        let snippet = snippet.for_lower_lanes();
        let (ty, count) = Type::of_snippet_operand(&snippet.header.outputs[0]);
        let elements =
            function.push_with_results(Op::Visa(Rc::new(snippet)), &vec![ty; count], &inputs);
        let copy = |index: usize| {
            let copy = self.helper("lower_lanes_element", ty, count, index)?;
            let copy = function.push(copy, ty, &elements);
            self.elements.insert(copy, elements[index]);
            Ok(copy)
        };
        (0..count).map(copy).collect()
    }

    /// A snippet for the lower lanes alone. IGC's own code would also keep the upper ones in registers.
    fn helper(
        &mut self,
        name: &'static str,
        ty: Type,
        count: usize,
        index: usize,
    ) -> Result<Op, Fault> {
        let Entry::Vacant(entry) = self.helpers.entry((name, ty, count, index)) else {
            return Ok(self.helpers[&(name, ty, count, index)].clone());
        };
        let mut groups = Groups::default();
        groups.set("T", if ty == Type::F32 { "f32" } else { "u32" });
        groups.set("COUNT", &count.to_string());
        groups.set("INDEX", &index.to_string());
        Ok(entry.insert(Op::Visa(Rc::new(self.router.snippet(name, &groups)?))).clone())
    }

    fn define(&mut self, function: &mut Function, value: Value, [lower, upper]: [Value; 2]) {
        self.pairs.insert(value, [lower, upper]);
        if self.wanted_whole.contains(&value) {
            let lane = function.input(Input::Lane);
            let is_lower = function.compare_constant(Spv::ULessThan, lane, HALF);
            let upper = swap(function, self.elements[&upper]);
            self.joined.insert(value, function.select(is_lower, self.elements[&lower], upper));
        }
    }

    /// Of a pair, or of a value that is the same in all lanes.
    fn half(&self, value: Value, half: usize) -> Value {
        self.pairs.get(&value).map_or(value, |pair| pair[half])
    }

    fn upper_half(&mut self, function: &mut Function, value: Value) -> Value {
        if self.pairs.contains_key(&value) || function.constant_of(value).is_some() {
            return self.half(value, 1);
        }
        *self.swapped.entry(value).or_insert_with(|| swap(function, value))
    }

    fn whole(&self, value: Value) -> Value {
        self.joined.get(&value).copied().unwrap_or(value)
    }
}

fn swap(function: &mut Function, value: Value) -> Value {
    let (lane, all) = (function.input(Input::Lane), function.constant(Type::I32, u32::MAX.into()));
    let opposite = function.binary_constant(Spv::BitwiseXor, lane, HALF);
    let (ty, word) = (function.ty(value), function.as_bits(value));
    let swapped = function.push(Op::Shuffle, Type::I32, &[all, word, opposite]);
    function.bitcast(swapped, ty)
}
