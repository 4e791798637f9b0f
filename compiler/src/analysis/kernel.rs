//! Finds a kernel's facts, from its operations and from the effects of its deferred forms.
//!
//! Assumes resolved spaces, and reducible flow wherever threads interact.

use super::{Divergence, Dominators, Group, SpinLoops, lanes_may_wait_at};
use crate::facts::{Cause, KernelFacts};
use crate::ir::{Effects, Function, Input, Op, Space, Value};

/// `switches_warps` says that the device lets a warp spin while another runs.
pub fn analyse(
    function: &Function,
    switches_warps: bool,
    is_tangled: bool,
    mixes_subnormals: Option<Cause>,
) -> KernelFacts {
    let cause = |what, detail| move |value| cause_at(function, value, what, detail);
    let spin_loops = SpinLoops::of(function, switches_warps);
    let mixes_barriers = mixed_barrier(function)
        .map(cause("the barrier", "whose id is also used with a thread count"));
    let in_rounds = (mixes_barriers)
        .or_else(|| {
            let wait = function.find(|op| op.does(Effects::NEEDS_ROUNDS));
            wait.map(cause("the wait", "which the device cannot do by itself"))
        })
        .or_else(|| {
            let poll = spin_loops.yielding.first().map(|(_, poll)| *poll);
            poll.map(cause("the read", "on which a loop spins"))
        })
        .or_else(|| {
            let operation = lanes_may_wait_at(function, is_tangled);
            operation.map(cause("the warp operation", "whose lanes may arrive apart"))
        });
    let partial_barrier = (in_rounds.is_none().then(|| partial_barrier(function)).flatten())
        .map(cause("the barrier", "which only some threads may reach"));
    let in_rounds = in_rounds.or(partial_barrier);
    // Where only lanes wait for each other, the scheduler works warp by warp.
    let is_scheduled_by_warps = switches_warps && !function.contains(Op::syncs_block);
    let observes_warp = warp_observer(function)
        .or(mixes_barriers)
        .or(in_rounds.filter(|_| is_scheduled_by_warps))
        .or_else(|| spin_loops.of_whole_warps.map(cause("the read", "on which whole warps spin")));
    let poll = spin_loops.yielding.first().map(|(_, poll)| *poll).or(spin_loops.of_whole_warps);
    let spins = poll.map(cause("the read", "on which a loop spins"));
    KernelFacts {
        in_rounds,
        partial_barrier,
        spins,
        observes_warp,
        mixes_barriers,
        mixes_subnormals,
        is_tangled,
    }
}

fn cause_at(function: &Function, value: Value, what: &'static str, detail: &'static str) -> Cause {
    Cause { what, location: function[value].location, detail }
}

fn partial_barrier(function: &Function) -> Option<Value> {
    function.find(Op::syncs_block)?;
    let dominators = Dominators::new(function);
    let divergence = Divergence::new(function, &dominators, Group::Block);
    let partial = dominators.order().iter().filter(|&&block| divergence.is_partial(block));
    let mut values = partial.flat_map(|&block| &function[block].insts).copied();
    values.find(|&value| function[value].op.syncs_block())
}

/// A barrier of the whole block whose id may also be used with a count.
fn mixed_barrier(function: &Function) -> Option<Value> {
    let ids = |value: Value| {
        function.constant_of(function[value].args[0]).map_or(u32::MAX, |id| 1 << (id % 16))
    };
    let counted = function.placed().filter(|&value| function[value].op == Op::CountedBarrier);
    let counted = counted.map(ids).reduce(|all, more| all | more)?;
    function.placed().find(|&value| {
        let op = &function[value].op;
        op.syncs_block() && *op != Op::BlockSum && ids(value) & counted != 0
    })
}

/// Old code counts on lockstep warps wherever it uses volatile shared memory.
pub fn warp_observer(function: &Function) -> Option<Cause> {
    let user_of = |input| {
        let leaf = function.find_input(input)?;
        let user = function.placed().find(|&value| function[value].args.contains(&leaf));
        user.or_else(|| function.uses().any(|value| value == leaf).then_some(leaf))
    };
    let volatile = |space| {
        function.find(|op| {
            matches!(op, Op::Load(access) | Op::Store(access)
                if access.scope.is_some() && access.space == space)
        })
    };
    let cause = |what| move |value| cause_at(function, value, what, "");
    (function.find(Op::is_collective).map(cause("the warp operation")))
        .or_else(|| user_of(Input::Lane).map(cause("the lane's number")))
        .or_else(|| {
            let generic =
                || volatile(Space::Generic).filter(|_| user_of(Input::SharedWindow).is_some());
            volatile(Space::Shared).or_else(generic).map(cause("the volatile shared memory"))
        })
}
