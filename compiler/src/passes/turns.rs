//! Runs the blocks of a cluster in one work-group, a round of each in turn.
//!
//! No device promises to run so many work-groups at once, and a cluster's blocks wait for each other.
//! A thread of the device therefore stands for one of each block, and keeps their state in local memory.

use ptxe_intrinsics::Groups;

use super::slots::{accessed_slot, slot_at};
use crate::diagnostic::Fault;
use crate::ir::{Block, Function, Input, Rewrite, Slot, Spv, Type, Value, Values, Var};
use crate::translate::Router;

/// Gives each block its own copy of each slot. Assumes SSA.
pub fn multiply_slots(function: &mut Function, blocks: u32) {
    let strides: Vec<u32> =
        function.slots.iter().map(|slot| slot.size.next_multiple_of(slot.align.max(4))).collect();
    let move_on = |function: &mut Function, address: Value, slot: Slot| {
        let rank = function.input(Input::ClusterRank);
        let offset = function.binary_constant(Spv::IMul, rank, strides[slot.index()].into());
        let offset = function.resize(offset, Type::I64, false);
        function.binary(Spv::IAdd, address, offset)
    };
    let own = |function: &mut Function, value: Value| {
        slot_at(function, value).map_or(value, |slot| move_on(function, value, slot))
    };
    for block in function.block_ids() {
        function.rewrite_block(block, |function, value| {
            for index in 0..function[value].args.len() {
                function[value].args[index] = own(function, function[value].args[index]);
            }
            if let Some(slot) = accessed_slot(&function[value].op) {
                function[value].args[0] = move_on(function, function[value].args[0], slot);
            }
            Rewrite::Keep
        });
        let mut end = std::mem::take(&mut function[block].end);
        end.uses_mut().for_each(|value| *value = own(function, *value));
        function.terminate(end);
    }
    for (slot, stride) in function.slots.iter_mut().zip(strides) {
        slot.size = stride.saturating_mul(blocks);
    }
}

/// What a work-group knows of its whole cluster. The routine `end_turn` describes it.
pub struct Turns([Var; 3]);

impl Turns {
    /// Appends their first values.
    pub fn start(function: &mut Function) -> Self {
        let vars = [(); 3].map(|()| function.new_var(Type::I32));
        vars.iter().for_each(|&var| function.set_constant(var, 0));
        Self(vars)
    }

    /// Appends the start of a turn, which sets `state` to zeros if it is the block's first. Gives its rank.
    pub fn begin(&self, function: &mut Function, state: &[Var]) -> Value {
        let [turn, sweep, _] = self.0.map(|var| function.get(var));
        let rank = function.opaque(turn);
        let (first, goes_on): (Block, Block) = (function.new_block(), function.new_block());
        let has_run = function.binary_constant(Spv::BitwiseAnd, sweep, 1);
        let has_run = function.opaque(has_run);
        let is_first = function.compare_constant(Spv::IEqual, has_run, 0);
        function.branch(is_first, first, goes_on);
        function.cursor = first;
        state.iter().for_each(|&var| function.set_constant(var, 0));
        function.jump(goes_on);
        function.cursor = goes_on;
        rank
    }

    /// Appends the end of a turn. Gives the thread's status, and whether all blocks have finished.
    pub fn end(
        &self,
        router: &mut Router,
        function: &mut Function,
        groups: &Groups,
        own: [Value; 3],
    ) -> Result<[Value; 2], Fault> {
        let args: Values = own.into_iter().chain(self.0.map(|var| function.get(var))).collect();
        let results = router.call_routine(function, "end_turn", groups, &args)?;
        self.0.iter().zip(&results[2..]).for_each(|(&var, &value)| function.set(var, value));
        Ok([results[0], results[1]])
    }
}
