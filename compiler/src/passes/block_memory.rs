//! Keeps a block's memory in global memory where the device has no room for it: tensor memory, large
//! shared memory, and that of a cluster.
//!
//! A work-group borrows it from a pool when it starts, and returns it when it ends. Assumes that waits
//! are scheduled. Leaves no access to shared memory if that has moved.

use ptxe_intrinsics::Groups;

use super::residence::surround;
use super::simplify;
use super::windows::place_shared_parts;
use crate::diagnostic::{Fault, Problem};
use crate::facts::KernelFacts;
use crate::ir::{Function, Input, Op, Rewrite, Scope, Space, Spv, Type, Value, Values};
use crate::shared::{HAS_RANK, RANK_SHIFT, in_own_block};
use crate::translate::Router;

/// The layout of [`Argument::BlockPool`](crate::Argument), which all kernels of a context share.
pub mod block_pool {
    /// It starts with so many zeros.
    pub const HEADER_BYTES: u32 = 4096;
    /// A block's shared memory takes one unit, and its tensor memory another.
    pub const UNIT_BYTES: u32 = 1 << 18;
    pub const UNITS: u32 = 256;
}

/// The generic addresses of shared memory that has moved. No device has memory there.
const WINDOW: u64 = 0xf0 << 48;
const WINDOW_BYTES: u64 = 2 * HAS_RANK;

/// Puts the own rank into each shared address that has none.
pub fn add_own_ranks(function: &mut Function) {
    function.rewrite(|function, value| {
        let first = match function[value].op.access().map(|access| access.space) {
            Some(Space::Shared) => 0,
            Some(Space::Generic) => WINDOW,
            _ => return Rewrite::Keep,
        };
        let address = function[value].args[0];
        let (lacks_rank, own) =
            (is_within(function, address, first, HAS_RANK), in_own_block(function, address));
        function[value].args[0] = function.select(lacks_rank, own, address);
        Rewrite::Keep
    });
}

/// Gives the units that a work-group borrows.
pub fn borrow_block_memory(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<u32, Problem> {
    let blocks = router.unit.cluster_blocks();
    let shared_units = if router.keeps_shared_in_global() { blocks } else { 0 };
    let tensor_memory = function.find_input(Input::TensorMemory);
    let units = shared_units + tensor_memory.map_or(0, |_| blocks);
    if units == 0 {
        return Ok(0);
    }
    let (units, at) = (units.next_power_of_two(), function.location);
    let mut groups = Groups::default();
    groups.set("UNITS", &units.to_string());
    let routines = ["borrow_block_memory", "return_block_memory"];
    let start = surround(router, function, routines, &groups).map_err(|it: Fault| it.at(at))?[0];
    if let Some(leaf) = tensor_memory {
        function.cursor = function.defining_blocks()[start.index()].unwrap_or(Function::ENTRY);
        let offset = u64::from(shared_units * block_pool::UNIT_BYTES);
        let address = function.binary_constant(Spv::IAdd, start, offset);
        function.replace(leaf, address);
    }
    if shared_units > 0 {
        place_shared_parts(&router.shared, function);
        move_shared_memory(function, Moved { start, blocks });
    }
    function.apply_replacements();
    router.route_deferred(function, facts)?;
    simplify(function);
    Ok(units)
}

#[derive(Clone, Copy)]
struct Moved {
    start: Value,
    blocks: u32,
}

fn move_shared_memory(function: &mut Function, moved: Moved) {
    let window = function.find_input(Input::SharedWindow);
    let window_escapes = window.is_some_and(|leaf| function.uses().any(|used| used == leaf));
    function.rewrite(|function, value| {
        let args: Values = function[value].args.clone();
        if function[value].op == Op::InSpace(Space::Shared) {
            return Rewrite::With(is_within(function, args[0], WINDOW, WINDOW_BYTES));
        }
        let Some(access) = function[value].op.access() else { return Rewrite::Keep };
        function[value].args[0] = match access.space {
            Space::Shared => {
                function[value].op.set_space(Space::Global);
                moved.address(function, args[0])
            }
            Space::Generic if window_escapes => {
                let (is_shared, address) = (
                    is_within(function, args[0], WINDOW, WINDOW_BYTES),
                    moved.address(function, args[0]),
                );
                function.select(is_shared, address, args[0])
            }
            _ => return Rewrite::Keep,
        };
        // Atomics on global memory pass a core's cache by, so what polls them must too.
        if let Some(access) = function[value].op.access_mut() {
            access.scope = access.scope.map(|scope| scope.max(Scope::Device));
        }
        Rewrite::Keep
    });
    if let Some(leaf) = window {
        let window = function.constant(Type::I64, WINDOW);
        function.replace(leaf, window);
    }
}

fn is_within(function: &mut Function, address: Value, first: u64, bytes: u64) -> Value {
    let offset = function.binary_constant(Spv::IAdd, address, first.wrapping_neg());
    function.compare_constant(Spv::ULessThan, offset, bytes)
}

impl Moved {
    /// The global address for a shared one.
    fn address(self, function: &mut Function, shared: Value) -> Value {
        let (shared, unit) = (function.resize(shared, Type::I32, false), block_pool::UNIT_BYTES);
        let mut offset = function.binary_constant(Spv::BitwiseAnd, shared, (unit - 1).into());
        if self.blocks > 1 {
            let named = function.binary_constant(Spv::ShiftRightLogical, shared, RANK_SHIFT);
            let ranks = self.blocks.next_power_of_two() - 1;
            let rank = function.binary_constant(Spv::BitwiseAnd, named, ranks.into());
            let block = function.binary_constant(Spv::IMul, rank, unit.into());
            offset = function.binary(Spv::IAdd, block, offset);
        }
        let offset = function.resize(offset, Type::I64, false);
        function.binary(Spv::IAdd, self.start, offset)
    }
}
