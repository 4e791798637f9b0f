//! Turns functions that call each other into one function with a loop and an explicit stack.
//!
//! Assumes that they call nothing else. Each activation has a frame on the thread's stack: a
//! header, the function's local variables, and the values that live across a call.

use ptxe_intrinsics::Groups;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::replace_calls;
use super::slots::expand_copy;
use super::{build_ssa, simplify, ssa};
use crate::analysis::{predecessors, reverse_postorder};
use crate::diagnostic::Fault;
use crate::ir::{
    Block, Edge, Flow, Function, FunctionId, Input, Op, Rewrite, Slot, SlotData, Space, Spv, Type,
    Value, Values, Var,
};
use crate::translate::Context;

/// The header: which call made the frame, the stack's depth before it, and the caller's frame.
const RETURN_SITE: u64 = 0;
const SAVED_DEPTH: u64 = 4;
const CALLER_FRAME: u64 = 8;
const HEADER_BYTES: u64 = 16;

pub struct Cycle {
    members: Vec<(FunctionId, Function)>,
}

/// One member's place in the merged function.
struct Activation {
    entry: Block,
    /// Takes the results, and goes on where the frame says.
    exit: Block,
    slot_offsets: Vec<u64>,
    frame_bytes: u64,
    frame_align: u64,
    /// Where each call of this member goes on.
    continuations: Vec<Block>,
}

impl Cycle {
    pub fn new(mut members: Vec<(FunctionId, Function)>) -> Self {
        members.iter_mut().for_each(|(_, function)| spill_across_calls(function));
        Self { members }
    }

    /// A function without calls that does what the member at `position` does.
    pub fn as_loop(&self, context: &mut Context, position: usize) -> Result<Function, Fault> {
        let (id, outer) = &self.members[position];
        let mut function = Function::default();
        function.results = outer.results.clone();
        let frame = function.new_var(Type::I64);
        let params: Values = outer[Function::ENTRY]
            .params
            .iter()
            .map(|&param| function.new_param(Function::ENTRY, outer.ty(param)))
            .collect();
        let results = function.push_with_results(Op::Call(*id), &outer.results, &params);
        function.end_with(Flow::Return, &results);

        let mut activations: FxHashMap<FunctionId, Activation> = FxHashMap::default();
        let mut slot_offsets = Vec::new();
        for (id, member) in &self.members {
            let activation = Activation::new(&mut function, member);
            slot_offsets.extend(&activation.slot_offsets);
            activations.insert(*id, activation);
        }
        move_slots_to_frame(&mut function, frame, &slot_offsets);

        let mut failure = None;
        replace_calls(&mut function, |function, id, args| {
            let activation = activations.get_mut(&id)?;
            activation
                .call(context, function, frame, args)
                .map_err(|fault| failure = Some(fault))
                .ok()
        });
        failure.map_or(Ok(()), Err)?;
        self.members.iter().for_each(|(id, _)| activations[id].finish(&mut function, frame));
        ssa::demote_to_variables(&mut function);
        build_ssa(&mut function);
        simplify(&mut function);
        Ok(function)
    }
}

impl Activation {
    fn new(function: &mut Function, member: &Function) -> Self {
        let entry = function.new_block();
        let params: Values = member[Function::ENTRY]
            .params
            .iter()
            .map(|&param| function.new_param(entry, member.ty(param)))
            .collect();
        function.cursor = entry;
        let args = function.inline(member, &params, false);
        let exit = function.new_block();
        member.results.iter().for_each(|&ty| _ = function.new_param(exit, ty));
        function.jump(Edge { target: exit, args });

        let used = super::slots::used_slots(member);
        let (mut frame_bytes, mut frame_align, mut slot_offsets) = (HEADER_BYTES, 8, Vec::new());
        for (slot, is_used) in member.slots.iter().zip(used) {
            slot_offsets.push(frame_bytes.next_multiple_of(slot.align.into()));
            if is_used {
                frame_bytes =
                    frame_bytes.next_multiple_of(slot.align.into()) + u64::from(slot.size);
                frame_align = frame_align.max(slot.align.into());
            }
        }
        Self { entry, exit, slot_offsets, frame_bytes, frame_align, continuations: Vec::new() }
    }

    fn call(
        &mut self,
        context: &mut Context,
        function: &mut Function,
        frame: Var,
        args: &[Value],
    ) -> Result<Values, Fault> {
        let cell = function.input(Input::StackDepth);
        let depth = function.load(Space::Local, Type::I32, cell);
        let request = [
            function.constant(Type::I64, self.frame_bytes),
            function.constant(Type::I32, self.frame_align),
        ];
        let new_frame =
            context.call_routine(function, "stack_allocate", &Groups::default(), &request)?[0];
        let site = function.constant(Type::I32, self.continuations.len() as u64);
        for (field, value) in
            [(RETURN_SITE, site), (SAVED_DEPTH, depth), (CALLER_FRAME, function.get(frame))]
        {
            let address = function.binary_constant(Spv::IAdd, new_frame, field);
            function.store(Space::Local, address, value);
        }
        function.set(frame, new_frame);
        function.jump(Edge { target: self.entry, args: Values::from_slice(args) });
        function.cursor = function.new_block();
        self.continuations.push(function.cursor);
        Ok(Values::from_slice(&function[self.exit].params))
    }

    fn finish(&self, function: &mut Function, frame: Var) {
        function.cursor = self.exit;
        let current = function.get(frame);
        let [site, depth, caller] =
            [(RETURN_SITE, Type::I32), (SAVED_DEPTH, Type::I32), (CALLER_FRAME, Type::I64)].map(
                |(field, ty)| {
                    let address = function.binary_constant(Spv::IAdd, current, field);
                    function.load(Space::Local, ty, address)
                },
            );
        let cell = function.input(Input::StackDepth);
        function.store(Space::Local, cell, depth);
        function.set(frame, caller);
        if !self.continuations.is_empty() {
            function.switch(site, &self.continuations);
        }
    }
}

/// Makes each use of a slot relative to the current frame.
fn move_slots_to_frame(function: &mut Function, frame: Var, offsets: &[u64]) {
    let address_of = |function: &mut Function, slot: Slot| {
        let base = function.get(frame);
        function.binary_constant(Spv::IAdd, base, offsets[slot.index()])
    };
    let relative = |function: &mut Function, value: Value| match function[value].op {
        Op::SlotAddress(slot) => address_of(function, slot),
        _ => value,
    };
    for block in function.block_ids() {
        function.rewrite_block(block, |function, value| {
            for index in 0..function[value].args.len() {
                function[value].args[index] = relative(function, function[value].args[index]);
            }
            if let Some(Space::Slot(slot)) = function[value].op.access().map(|access| access.space)
            {
                let base = address_of(function, slot);
                function[value].args[0] = function.binary(Spv::IAdd, base, function[value].args[0]);
                function[value].op.set_space(Space::Local);
            }
            if let Op::Copy(size) = function[value].op {
                expand_copy(function, value, (0..size).map(|offset| (offset, 1)));
                return Rewrite::Remove;
            }
            Rewrite::Keep
        });
        let mut end = std::mem::take(&mut function[block].end);
        end.uses_mut().for_each(|value| *value = relative(function, *value));
        function.terminate(end);
    }
}

/// Gives a slot to each value that an inner activation would overwrite before its use.
fn spill_across_calls(function: &mut Function) {
    // A call and its results start a block, so that a value lives across it if it lives into that block.
    function.rewrite(|function, value| {
        if matches!(function[value].op, Op::Call(_)) {
            let next = function.new_block();
            function.jump(next);
            function.cursor = next;
        }
        Rewrite::Keep
    });
    let mut slots: FxHashMap<Value, Slot> = FxHashMap::default();
    for value in live_across_calls(function) {
        let size = function.ty(value).bytes();
        slots.insert(value, function.new_slot(SlotData { size, align: size, origin: 0 }));
    }
    let spill = |function: &mut Function, value: Value| {
        if let Some(&slot) = slots.get(&value) {
            let bits = function.resize(value, Type::integer(function.ty(value).bytes()), false);
            let start = function.constant(Type::I64, 0);
            function.store(Space::Slot(slot), start, bits);
        }
    };
    let reload = |function: &mut Function, value: Value| {
        let Some(&slot) = slots.get(&value) else { return value };
        let (ty, start) = (function.ty(value), function.constant(Type::I64, 0));
        let bits = function.load(Space::Slot(slot), Type::integer(ty.bytes()), start);
        function.resize(bits, ty, false)
    };
    for block in function.block_ids() {
        let insts = std::mem::take(&mut function[block].insts);
        function.cursor = block;
        function[block].params.clone().into_iter().for_each(|param| spill(function, param));
        for value in insts {
            for index in 0..function[value].args.len() {
                function[value].args[index] = reload(function, function[value].args[index]);
            }
            function.place(value);
            spill(function, value);
        }
        let mut end = std::mem::take(&mut function[block].end);
        end.uses_mut().for_each(|value| *value = reload(function, *value));
        function.terminate(end);
    }
}

fn live_across_calls(function: &Function) -> Vec<Value> {
    let order = reverse_postorder(function);
    let (sources, homes) = (predecessors(function, &order), function.defining_blocks());
    let is_call = |value: &Value| matches!(function[*value].op, Op::Call(_));
    let mut users: std::collections::BTreeMap<Value, Vec<Block>> = Default::default();
    for &block in &order {
        let data = &function[block];
        // A call reads its arguments before it runs, at the end of the block before.
        let (call, rest) = data.insts.split_at(data.insts.first().is_some_and(is_call).into());
        let early = call
            .iter()
            .flat_map(|&call| &function[call].args)
            .map(|&arg| (arg, sources[block.index()][0]));
        let late = rest
            .iter()
            .flat_map(|&value| function[value].args.iter().copied())
            .chain(data.end.uses());
        early
            .chain(late.map(|value| (value, block)))
            .for_each(|(value, user)| users.entry(value).or_default().push(user));
    }
    let crosses_call = |(value, mut pending): (Value, Vec<Block>)| {
        let mut seen = FxHashSet::from_iter([homes[value.index()]?]);
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                if function[block].insts.first().is_some_and(is_call) {
                    return Some(value);
                }
                pending.extend(&sources[block.index()]);
            }
        }
        None
    };
    users.into_iter().filter_map(crosses_call).collect()
}
