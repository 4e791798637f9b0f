//! Keeps variables in local memory, where a kernel waits at very many places or its blocks take turns.
//!
//! Each variable that lives across the meeting is an argument of every edge into it, and of the
//! dispatchers that resume a thread. Native compilers do not finish a kernel with so many.
//! Assumes demoted code.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Input, Op, Rewrite, SlotData, Space, Spv, Type, Value, Var};
use crate::translate::Router;

/// With fewer places to resume at, variables stay in registers.
pub const LEAST_WAITS: usize = 64;
const CELL: Type = Type::I64;

/// Each block of a cluster gets its own cells.
pub fn park_variables(router: &mut Router, function: &mut Function, vars: &[Var]) {
    let blocks = router.unit.cluster_blocks();
    let fitting = vars.iter().copied().filter(|var| function.vars[var.index()] != Type::Tuple);
    let cells: FxHashMap<Var, u64> = fitting.zip(0..).collect();
    if cells.is_empty() {
        return;
    }
    let (size, align) = (cells.len() as u32 * blocks * CELL.bytes(), CELL.bytes());
    let slot = function.new_slot(SlotData { size, align, origin: router.new_slot_origin() });
    // With a known index, the device's compiler would make registers of the cells again.
    let address = |function: &mut Function, var: Var| {
        let own = match blocks {
            1 => function.opaque_zero(Type::I64),
            _ => {
                let rank = function.input(Input::ClusterRank);
                function.resize(rank, Type::I64, false)
            }
        };
        let index = function.binary_constant(Spv::IAdd, own, cells[&var] * u64::from(blocks));
        function.binary_constant(Spv::IMul, index, CELL.bytes().into())
    };
    // The values of the block so far that a variable is known to hold.
    let mut held: FxHashMap<Var, Value> = FxHashMap::default();
    for block in function.block_ids() {
        held.clear();
        function.rewrite_block(block, |function, value| match function[value].op {
            Op::Get(var) if cells.contains_key(&var) => {
                Rewrite::With(*held.entry(var).or_insert_with(|| {
                    let address = address(function, var);
                    let bits = function.load(Space::Slot(slot), CELL, address);
                    function.resize(bits, function.ty(value), false)
                }))
            }
            Op::Set(var) if cells.contains_key(&var) => {
                let new = function[value].args[0];
                if !matches!(function[new].op, Op::Undefined) && held.insert(var, new) != Some(new)
                {
                    let (address, bits) =
                        (address(function, var), function.resize(new, CELL, false));
                    function.store(Space::Slot(slot), address, bits);
                }
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        });
    }
    function.apply_replacements();
}
