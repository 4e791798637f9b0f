//! Lets threads wait for each other where the device cannot.
//!
//! A device runs a warp's lanes in lockstep, and wants every thread of a block at the same
//! barrier. PTX promises more: exited threads count as arrived, warps may wait at different places,
//! and a lane that spins lets the others run. A kernel that may need that becomes a loop of rounds.
//! In a round each thread runs to its next wait and notes why it waits; then all meet in the
//! routine `schedule`, which decides who goes on.
//!
//! Assumes reducible flow. Leaves each barrier where all threads of the block reach it, and no yield.

use ptxe_intrinsics::{Feature, Groups};
use ptxe_workarounds::Compiler;

use super::parking::{LEAST_WAITS, park_variables};
use super::{build_ssa, make_reducible, share_variables, simplify, ssa};
use crate::analysis::{Loop, SpinLoops, waiting_warp_operations};
use crate::diagnostic::Fault;
use crate::facts::KernelFacts;
use crate::ir::{
    Block, Edge, Flow, Function, Input, Inst, Op, Rewrite, Spv, Type, Value, Values, Var,
};
use crate::translate::Router;

/// A thread's status between rounds.
const RUNNING: u64 = 0;
const AT_WARP_OPERATION: u64 = 1;
const AT_BARRIER: u64 = 2;
const DONE: u64 = 3;
const ARRIVING: u64 = 4;
const AT_COUNTED_BARRIER: u64 = 5;
/// As the routine `schedule` names them.
const STATUSES: [(&str, u64); 6] = [
    ("RUNNING", RUNNING),
    ("AT_WARP_OPERATION", AT_WARP_OPERATION),
    ("AT_BARRIER", AT_BARRIER),
    ("DONE", DONE),
    ("ARRIVING", ARRIVING),
    ("AT_COUNTED_BARRIER", AT_COUNTED_BARRIER),
];

pub fn schedule_waits(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Fault> {
    if facts.in_rounds.is_some() {
        schedule(router, function, facts)?;
    }
    let is_note = |function: &Function, value: Value| {
        matches!(function[value].op, Op::CountedBarrier | Op::Converge)
    };
    function.rewrite_where(is_note, |_, _| Rewrite::Remove);
    Ok(())
}

fn schedule(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
) -> Result<(), Fault> {
    let switches_warps = router.unit.config.has(Feature::IndependentWarps);
    for (spinning, _) in SpinLoops::of(function, switches_warps).yielding {
        yield_in(function, &spinning);
    }
    // Each wait is a place to resume at, and native compilers choke on hundreds of them.
    let waiting = waiting_warp_operations(function, facts.is_tangled);
    let has_counted_barrier = function.contains(|op| *op == Op::Arrive);
    let flags = [
        ("WARP", !waiting.is_empty()),
        ("BLOCK", has_counted_barrier || function.contains(Op::syncs_block) || !switches_warps),
        ("COUNTED", has_counted_barrier),
        ("MIXED", facts.mixes_barriers.is_some() && has_counted_barrier),
        ("SUM", function.contains(|op| *op == Op::BlockSum)),
    ];
    let mut groups = Groups::default();
    flags.iter().filter(|(_, is_set)| *is_set).for_each(|(name, _)| groups.set(name, "1"));
    STATUSES.iter().for_each(|(name, number)| groups.set(name, &number.to_string()));
    run_in_rounds(router, function, &groups, &|value| waiting.contains(&value))?;
    if has_counted_barrier {
        let body = function.open_prologue();
        router.call_routine(function, "reset_barriers", &Groups::default(), &[])?;
        function.jump(body);
    }
    // A user's rows may have given the scheduler's own instructions such routes.
    router.route_deferred(function, facts).map_err(|problem| problem.fault)
}

fn yield_in(function: &mut Function, spinning: &Loop) {
    let (header, pause) = (spinning.header, function.new_block());
    let params = function[header].params.clone().into_iter();
    let args: Values = params.map(|param| function.new_param(pause, function.ty(param))).collect();
    function.cursor = pause;
    function.push(Op::Yield, Type::Void, &[]);
    function.jump(Edge { target: header, args });
    for &latch in &spinning.latches {
        let edges = function[latch].end.edges.iter_mut();
        edges.filter(|edge| edge.target == header).for_each(|edge| edge.target = pause);
    }
}

/// What a thread keeps between rounds.
struct Rounds {
    /// Where all threads meet.
    meeting: Block,
    /// The blocks that end a round.
    pauses: Vec<Block>,
    resume_points: Vec<Block>,
    resume_point: Var,
    status: Var,
    /// What a waiting thread brings: the arguments of its operation; a number to add up goes last.
    operands: [Var; 4],
    /// What it gets: the shuffled value, the ballot and the sum.
    results: [Var; 3],
}

fn run_in_rounds(
    router: &mut Router,
    function: &mut Function,
    groups: &Groups,
    may_wait: &dyn Fn(Value) -> bool,
) -> Result<(), Fault> {
    let body = function.open_prologue();
    let blocks: Vec<Block> = function.block_ids().skip(1).collect();
    let mut rounds = Rounds {
        meeting: function.new_block(),
        pauses: Vec::new(),
        resume_points: vec![body],
        resume_point: function.new_var(Type::I32),
        status: function.new_var(Type::I32),
        operands: [(); 4].map(|()| function.new_var(Type::I32)),
        results: [(); 3].map(|()| function.new_var(Type::I32)),
    };
    for block in blocks {
        function.rewrite_block(block, |function, value| {
            rounds.suspend_at(function, value, may_wait(value))
        });
        if function[function.cursor].end.flow == Flow::Exit {
            function.set_constant(rounds.status, DONE);
            function.jump(rounds.meeting);
        }
    }
    function.apply_replacements();
    function.cursor = Function::ENTRY;
    function.jump(body);

    // While the flow is still the true one, it shows which values can be kept in the same place.
    let first_kept = function.vars.len();
    ssa::demote_to_variables(function);
    let kept = share_variables(function, first_kept, &rounds.resume_points);
    park_variables(router, function, &kept, rounds.resume_points.len());
    for &pause in &rounds.pauses {
        function.cursor = pause;
        function.jump(rounds.meeting);
    }

    let [start, resume, end] = [(); 3].map(|()| function.new_block());
    function.cursor = Function::ENTRY;
    function.set_constant(rounds.resume_point, 0);
    function.set_constant(rounds.status, RUNNING);
    function.jump(start);
    function.cursor = start;
    let status = function.get_opaque(rounds.status);
    let is_running = function.compare_constant(Spv::IEqual, status, RUNNING);
    function.branch(is_running, resume, rounds.meeting);
    function.cursor = resume;
    let point = function.get_opaque(rounds.resume_point);
    if rounds.resume_points.len() >= LEAST_WAITS && router.unit.config.is_for(Compiler::Igc) {
        keep_thread_ids_in_loop(function, point);
    }
    function.switch(point, &rounds.resume_points);

    function.cursor = rounds.meeting;
    let status = function.get_opaque(rounds.status);
    function.set(rounds.status, status);
    let state: Values =
        [rounds.status].iter().chain(&rounds.operands).map(|&var| function.get(var)).collect();
    let outcome = router.call_routine(function, "schedule", groups, &state)?;
    let updated = [&rounds.status, &rounds.operands[0]].into_iter().chain(&rounds.results);
    updated.zip(&outcome).for_each(|(&var, &value)| function.set(var, value));
    function.branch(outcome[5], end, start);

    build_ssa(function)?;
    make_reducible(function)?;
    simplify(function);
    Ok(())
}

/// IGC would compute all that follows from a thread's id before the first round, and spill it.
fn keep_thread_ids_in_loop(function: &mut Function, variant: Value) {
    for input in [0, 1, 2].map(Input::ThreadId) {
        let Some(leaf) = function.find_input(input) else { continue };
        let (id, zero) = (function.renew_input(input), function.opaque_zero(Type::I32));
        let zero = function.binary(Spv::BitwiseAnd, zero, variant);
        let id = function.binary(Spv::BitwiseXor, id, zero);
        function.replace(leaf, id);
    }
    function.apply_replacements();
}

impl Rounds {
    fn suspend_at(&mut self, function: &mut Function, value: Value, lanes_wait: bool) -> Rewrite {
        let [_, _, _, addend] = self.operands;
        match function[value].op {
            Op::Yield => self.suspend(function, RUNNING),
            Op::Barrier { .. } => {
                function.set_constant(addend, 0);
                self.suspend(function, AT_BARRIER);
            }
            Op::BlockSum => {
                function.set(addend, function[value].args[0]);
                self.suspend(function, AT_BARRIER);
                return Rewrite::With(function.get(self.results[2]));
            }
            Op::Arrive => {
                self.bring(function, &function[value].args.clone());
                self.suspend(function, ARRIVING);
                return Rewrite::With(function.get(self.results[2]));
            }
            ref op if op.syncs_warp() && lanes_wait => return self.wait_for_lanes(function, value),
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    }

    fn bring(&self, function: &mut Function, operands: &[Value]) {
        for (&var, &operand) in self.operands.iter().zip(operands) {
            let word = function.resize(operand, Type::I32, false);
            function.set(var, word);
        }
    }

    /// Prepares the end of the round for this thread, and leaves the cursor where it goes on.
    fn suspend(&mut self, function: &mut Function, status: u64) {
        function.set_constant(self.status, status);
        function.set_constant(self.resume_point, self.resume_points.len() as u64);
        let resume_point = function.new_block();
        function.jump(resume_point);
        self.pauses.push(std::mem::replace(&mut function.cursor, resume_point));
        self.resume_points.push(resume_point);
    }

    /// Runs a warp operation at once if all its lanes are here, and else at the meeting.
    fn wait_for_lanes(&mut self, function: &mut Function, value: Value) -> Rewrite {
        let Inst { op, ty, args, .. } = function[value].clone();
        let active = function.push(Op::ActiveMask, Type::I32, &[]);
        let present = function.binary(Spv::BitwiseAnd, active, args[0]);
        let is_complete = function.push(Op::Spirv(Spv::IEqual), Type::Bool, &[present, args[0]]);
        let [now, later, after] = [(); 3].map(|()| function.new_block());
        function.branch(is_complete, now, later);
        let passing = |result: Value| Edge {
            target: after,
            args: (ty != Type::Void).then_some(result).into_iter().collect(),
        };

        function.cursor = now;
        let result = function.push(op.clone(), ty, &args);
        function.jump(passing(result));

        function.cursor = later;
        self.bring(function, &args);
        self.suspend(function, AT_WARP_OPERATION);
        let result = function.get(self.results[usize::from(op == Op::Ballot)]);
        function.jump(passing(result));

        function.cursor = after;
        if ty == Type::Void {
            Rewrite::Remove
        } else {
            Rewrite::With(function.new_param(after, ty))
        }
    }
}
