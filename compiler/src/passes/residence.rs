//! Lets a block that reads `%smid` or `%warpid` hold its ids from its start to its end.
//!
//! Assumes that waits are scheduled: the barrier at the end must not count as one of the kernel's.

use ptxe_intrinsics::Groups;

use super::{make_reducible, simplify};
use crate::diagnostic::{Fault, Problem};
use crate::facts::KernelFacts;
use crate::ir::{Block, Flow, Function, Values};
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
    if router.unit.cluster_blocks() > 1 {
        let cause = "`%smid` and `%warpid` are not supported in a cluster of several blocks, \
            which take turns in one place";
        return Err(Fault::unsupported(cause).at(at));
    }
    let routines = ["take_residence", "leave_residence"];
    surround(router, function, routines, &Groups::default()).map_err(|fault| fault.at(at))?;
    router.route_deferred(function, facts)?;
    simplify(function);
    Ok(())
}

/// Calls one routine at the kernel's start, and another, with its results, once all threads have ended.
pub fn surround(
    router: &mut Router,
    function: &mut Function,
    [first, last]: [&str; 2],
    groups: &Groups,
) -> Result<Values, Fault> {
    make_reducible(function)?;
    let body = function.open_prologue();
    let exits: Vec<Block> =
        function.block_ids().skip(1).filter(|&it| function[it].end.flow == Flow::Exit).collect();
    let results = router.call_routine(function, first, groups, &[])?;
    function.jump(body);
    let end = function.new_block();
    for exit in exits {
        function.cursor = exit;
        function.jump(end);
    }
    function.cursor = end;
    router.call_routine(function, last, groups, &results)?;
    function.end_with(Flow::Exit, &[]);
    Ok(results)
}
