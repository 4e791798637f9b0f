//! Merges functions that are not to be inlined into one: a call becomes a jump, and a return a
//! choice among the call sites.
//!
//! Assumes that they call nothing else. Each activation of a recursive function has a frame on the
//! thread's stack: a header, its local variables, and the values that live across a call.

use ptxe_intrinsics::Groups;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::replace_calls;
use super::slots::{expand_copy, used_slots};
use super::{build_ssa, simplify, ssa};
use crate::analysis::{predecessors, reverse_postorder};
use crate::diagnostic::Fault;
use crate::ir::{
    Block, Callee, Edge, Flow, Function, FunctionId, Input, Op, Rewrite, Slot, SlotData, Space,
    Spv, Type, Value, Values, Var,
};
use crate::limits::check_loop_depth;
use crate::translate::Router;

/// The header: which call made the frame, the stack's depth before it, and the caller's frame.
const RETURN_SITE: u64 = 0;
const SAVED_DEPTH: u64 = 4;
const CALLER_FRAME: u64 = 8;
const HEADER_BYTES: u64 = 16;

pub struct Member {
    pub id: FunctionId,
    pub function: Function,
    pub is_recursive: bool,
}

impl Member {
    pub fn new(id: FunctionId, mut function: Function, is_recursive: bool) -> Self {
        if is_recursive {
            spill_across_calls(&mut function);
        }
        Self { id, function, is_recursive }
    }
}

/// A function without calls that does what the member at `position` does.
pub fn merge(router: &mut Router, members: &[Member], position: usize) -> Result<Function, Fault> {
    let outer = &members[position];
    let mut function = Function::default();
    function.results = outer.function.results.clone();
    let frame = function.new_var(Type::I64);
    let params = copy_params(&mut function, Function::ENTRY, &outer.function);
    let results = function.push_with_results(Op::Call(outer.id), &outer.function.results, &params);
    function.end_with(Flow::Return, &results);

    let mut subroutines: FxHashMap<FunctionId, Subroutine> = FxHashMap::default();
    for member in members {
        subroutines.insert(member.id, Subroutine::new(&mut function, member, frame));
    }
    let mut failure = None;
    replace_calls(&mut function, |function, id, args| {
        let called = subroutines.get_mut(&id)?.call(router, function, args);
        called.map_err(|fault| failure = Some(fault)).ok()
    });
    failure.map_or(Ok(()), Err)?;
    members.iter().for_each(|member| subroutines[&member.id].finish(&mut function));
    check_loop_depth(&function).map_err(|problem| problem.fault)?;
    ssa::demote_to_variables(&mut function);
    build_ssa(&mut function)?;
    simplify(&mut function);
    Ok(function)
}

fn copy_params(function: &mut Function, block: Block, member: &Function) -> Values {
    member[Function::ENTRY]
        .params
        .iter()
        .map(|&param| function.new_param(block, member.ty(param)))
        .collect()
}

/// One member's place in the merged function.
struct Subroutine {
    entry: Block,
    /// Goes back to the call.
    exit: Block,
    results: Vec<Var>,
    link: Link,
    /// Where each call of it goes on.
    continuations: Vec<Block>,
}

/// Where an activation notes which call made it.
enum Link {
    Variable(Var),
    Frame { current: Var, bytes: u64, align: u64 },
}

impl Subroutine {
    fn new(function: &mut Function, member: &Member, frame: Var) -> Self {
        let first_slot = function.slots.len();
        let entry = function.new_block();
        let params = copy_params(function, entry, &member.function);
        function.cursor = entry;
        let args = function.inline(&member.function, &params, Callee::Function);
        let results: Vec<Var> =
            member.function.results.iter().map(|&ty| function.new_var(ty)).collect();
        results.iter().zip(args).for_each(|(&var, value)| function.set(var, value));
        let exit = function.new_block();
        function.jump(exit);
        if !member.is_recursive {
            return Self {
                entry,
                exit,
                results,
                link: Link::Variable(function.new_var(Type::I32)),
                continuations: Vec::new(),
            };
        }

        let (mut bytes, mut align, mut offsets) = (HEADER_BYTES, 8, vec![0; first_slot]);
        for (slot, is_used) in member.function.slots.iter().zip(used_slots(&member.function)) {
            let offset = bytes.next_multiple_of(slot.align.into());
            offsets.push(offset);
            if is_used {
                (bytes, align) = (offset + u64::from(slot.size), align.max(slot.align.into()));
            }
        }
        move_slots_to_frame(function, entry, frame, &offsets);
        Self {
            entry,
            exit,
            results,
            link: Link::Frame { current: frame, bytes, align },
            continuations: Vec::new(),
        }
    }

    fn call(
        &mut self,
        router: &mut Router,
        function: &mut Function,
        args: &[Value],
    ) -> Result<Values, Fault> {
        let site = function.constant(Type::I32, self.continuations.len() as u64);
        match self.link {
            Link::Variable(var) => function.set(var, site),
            Link::Frame { current, bytes, align } => {
                let cell = function.input(Input::StackDepth);
                let depth = function.load(Space::Local, Type::I32, cell);
                let request =
                    [function.constant(Type::I64, bytes), function.constant(Type::I32, align)];
                let frame = router.call_routine(
                    function,
                    "stack_allocate",
                    &Groups::default(),
                    &request,
                )?[0];
                for (field, value) in [
                    (RETURN_SITE, site),
                    (SAVED_DEPTH, depth),
                    (CALLER_FRAME, function.get(current)),
                ] {
                    let address = function.binary_constant(Spv::IAdd, frame, field);
                    function.store(Space::Local, address, value);
                }
                function.set(current, frame);
            }
        }
        function.jump(Edge { target: self.entry, args: Values::from_slice(args) });
        function.cursor = function.new_block();
        self.continuations.push(function.cursor);
        Ok(self.results.iter().map(|&var| function.get(var)).collect())
    }

    fn finish(&self, function: &mut Function) {
        function.cursor = self.exit;
        let site = match self.link {
            Link::Variable(var) => function.get_opaque(var),
            Link::Frame { current, .. } => {
                let frame = function.get(current);
                let fields =
                    [(RETURN_SITE, Type::I32), (SAVED_DEPTH, Type::I32), (CALLER_FRAME, Type::I64)];
                let [site, depth, caller] = fields.map(|(field, ty)| {
                    let address = function.binary_constant(Spv::IAdd, frame, field);
                    function.load(Space::Local, ty, address)
                });
                let cell = function.input(Input::StackDepth);
                function.store(Space::Local, cell, depth);
                function.set(current, caller);
                site
            }
        };
        if !self.continuations.is_empty() {
            function.switch(site, &self.continuations);
        }
    }
}

/// Makes each use of a slot, in the blocks from `first` on, relative to the current frame.
fn move_slots_to_frame(function: &mut Function, first: Block, frame: Var, offsets: &[u64]) {
    let address_of = |function: &mut Function, slot: Slot| {
        let base = function.get(frame);
        function.binary_constant(Spv::IAdd, base, offsets[slot.index()])
    };
    let relative = |function: &mut Function, value: Value| match function[value].op {
        Op::SlotAddress(slot) => address_of(function, slot),
        _ => value,
    };
    for block in function.block_ids().skip(first.index()) {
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
