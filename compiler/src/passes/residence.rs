//! Lets a block that reads `%smid` or `%warpid` hold its ids from its start to its end.
//!
//! Assumes that waits are scheduled: the barrier at the end must not count as one of the kernel's.

use ptxe_intrinsics::Groups;

use super::{make_reducible, simplify};
use crate::diagnostic::{Fault, Problem};
use crate::facts::KernelFacts;
use crate::ir::{Block, Flow, Function};
use crate::translate::Router;

/// The shared variable from which routines read the ids.
const IDS: &str = "block_residence";

pub fn hold_residence(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Problem> {
    if !router.shared.holds_in_routine(IDS) {
        return Ok(());
    }
    let at = function.location;
    surround(router, function).map_err(|fault| fault.at(at))?;
    router.route_deferred(function, facts)?;
    simplify(function);
    Ok(())
}

fn surround(router: &mut Router, function: &mut Function) -> Result<(), Fault> {
    make_reducible(function)?;
    let body = function.open_prologue();
    let exits: Vec<Block> =
        function.block_ids().skip(1).filter(|&it| function[it].end.flow == Flow::Exit).collect();
    router.call_routine(function, "take_residence", &Groups::default(), &[])?;
    function.jump(body);
    let end = function.new_block();
    for exit in exits {
        function.cursor = exit;
        function.jump(end);
    }
    function.cursor = end;
    router.call_routine(function, "leave_residence", &Groups::default(), &[])?;
    function.end_with(Flow::Exit, &[]);
    Ok(())
}
