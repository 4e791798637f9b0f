//! Lets threads wait for each other where the device cannot.
//!
//! A device runs a warp's lanes in lockstep, and wants every thread of a block at the same
//! barrier. PTX promises more: exited threads count as arrived, warps may wait at different places,
//! and a lane that spins lets the others run. A kernel that may need that becomes a loop of rounds.
//! In a round each thread runs to its next wait and notes why it waits; then all meet in the
//! routine `schedule`, which decides who goes on.
//!
//! Assumes reducible flow. Leaves each barrier where all threads of the block reach it, and no yield.

use ptxe_intrinsics::Groups;
use ptxe_workarounds::Compiler;

use super::block_memory::add_own_ranks;
use super::parking::{LEAST_WAITS, park_variables};
use super::recruits::for_each_asker;
use super::turns::{Turns, multiply_slots};
use super::{build_ssa, make_reducible, share_variables, simplify, ssa};
use crate::analysis::{Loop, SpinLoops, waiting_warp_operations};
use crate::diagnostic::Fault;
use crate::facts::KernelFacts;
use crate::ir::{
    Block, Callee, Edge, Flow, Function, Input, Inst, Op, Rewrite, Spv, Type, Value, Values, Var,
};
use crate::translate::Router;

/// A thread's status between rounds.
const RUNNING: u64 = 0;
const AT_WARP_OPERATION: u64 = 1;
const AT_BARRIER: u64 = 2;
const DONE: u64 = 3;
const ARRIVING: u64 = 4;
const AT_COUNTED_BARRIER: u64 = 5;
const AT_CLUSTER_BARRIER: u64 = 6;
/// As the routine `schedule` names them.
const STATUSES: [(&str, u64); 7] = [
    ("RUNNING", RUNNING),
    ("AT_WARP_OPERATION", AT_WARP_OPERATION),
    ("AT_BARRIER", AT_BARRIER),
    ("DONE", DONE),
    ("ARRIVING", ARRIVING),
    ("AT_COUNTED_BARRIER", AT_COUNTED_BARRIER),
    ("AT_CLUSTER_BARRIER", AT_CLUSTER_BARRIER),
];

pub fn schedule_waits(
    router: &mut Router,
    function: &mut Function,
    facts: &KernelFacts,
    errands: &[Function],
) -> Result<(), Fault> {
    if facts.in_rounds.is_some() {
        schedule(router, function, facts, errands)?;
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
    errands: &[Function],
) -> Result<(), Fault> {
    let (switches_warps, blocks) = (router.unit.switches_warps(), router.unit.cluster_blocks());
    // In rounds a whole warp yields too: some of its lanes may be waiting at the meeting.
    for (spinning, _) in SpinLoops::of(function, false).yielding {
        yield_in(function, &spinning);
    }
    // Each wait is a place to resume at, and native compilers choke on hundreds of them.
    let waiting = waiting_warp_operations(function, facts.is_tangled);
    let has_counted_barrier = function.contains(|op| *op == Op::Arrive);
    let has_cluster_barrier = function.contains(|op| *op == Op::ClusterWait);
    let has_barrier =
        has_counted_barrier || has_cluster_barrier || function.contains(Op::syncs_block);
    let flags = [
        ("WARP", !waiting.is_empty()),
        ("BLOCK", has_barrier || !switches_warps),
        ("COUNTED", has_counted_barrier),
        ("MIXED", facts.mixes_barriers.is_some() && has_counted_barrier),
        ("SUM", function.contains(|op| *op == Op::BlockSum)),
        ("CLUSTER", has_cluster_barrier),
    ];
    let mut groups = Groups::default();
    flags.iter().filter(|(_, is_set)| *is_set).for_each(|(name, _)| groups.set(name, "1"));
    STATUSES.iter().for_each(|(name, number)| groups.set(name, &number.to_string()));
    groups.set("BLOCKS", &blocks.to_string());
    let reset_barriers = |router: &mut Router, function: &mut Function| {
        let body = function.open_prologue();
        router.call_routine(function, "reset_barriers", &Groups::default(), &[])?;
        function.jump(body);
        Ok::<(), Fault>(())
    };
    if blocks > 1 {
        multiply_slots(function, blocks);
        has_counted_barrier.then(|| reset_barriers(router, function)).transpose()?;
    }
    run_in_rounds(router, function, &groups, errands, &|it| waiting.contains(&it))?;
    if has_counted_barrier && blocks == 1 {
        reset_barriers(router, function)?;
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
    /// How often it has arrived at the cluster's barrier.
    arrivals: Var,
    /// The number of the errand that it asks for, from 1 on, and the operands of each.
    errand: Var,
    errand_operands: Vec<Vec<Var>>,
}

fn run_in_rounds(
    router: &mut Router,
    function: &mut Function,
    groups: &Groups,
    errands: &[Function],
    may_wait: &dyn Fn(Value) -> bool,
) -> Result<(), Fault> {
    let takes_turns = router.unit.cluster_blocks() > 1;
    let operands_of = |errand: &Function| {
        errand[Function::ENTRY].params.iter().map(|&it| function.new_var(errand.ty(it))).collect()
    };
    let errand_operands = errands.iter().map(operands_of).collect();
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
        arrivals: function.new_var(Type::I32),
        errand: function.new_var(Type::I32),
        errand_operands,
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
    let mut kept = share_variables(function, first_kept, &rounds.resume_points);
    for &pause in &rounds.pauses {
        function.cursor = pause;
        function.jump(rounds.meeting);
    }

    let [start, resume, end] = [(); 3].map(|()| function.new_block());
    let state = rounds.state();
    function.cursor = Function::ENTRY;
    if !takes_turns {
        function.set_constant(rounds.resume_point, 0);
        function.set_constant(rounds.status, RUNNING);
        function.set_constant(rounds.arrivals, 0);
    }
    let turns = (takes_turns || groups.has("CLUSTER")).then(|| Turns::start(function));
    function.jump(start);
    function.cursor = start;
    let turn = turns.as_ref().filter(|_| takes_turns).map(|turns| turns.begin(function, &state));
    // Nothing of an errand outlasts its round.
    for &var in rounds.errand_operands.iter().flatten().chain([&rounds.errand]) {
        function.set_constant(var, 0);
    }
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
    rounds.run_errands(function, errands);
    let status = function.get_opaque(rounds.status);
    function.set(rounds.status, status);
    let brought: Values =
        [rounds.status].iter().chain(&rounds.operands).map(|&var| function.get(var)).collect();
    let outcome = router.call_routine(function, "schedule", groups, &brought)?;
    let updated = [&rounds.status, &rounds.operands[0]].into_iter().chain(&rounds.results);
    updated.zip(&outcome).for_each(|(&var, &value)| function.set(var, value));
    let mut has_finished = outcome[5];
    if let Some(turns) = turns {
        let (own, status) =
            ([outcome[0], function.get(rounds.arrivals), has_finished], rounds.status);
        let next;
        [next, has_finished] = turns.end(router, function, groups, own)?;
        function.set(status, next);
    }
    function.branch(has_finished, end, start);

    if takes_turns || rounds.resume_points.len() >= LEAST_WAITS {
        kept.extend(state.into_iter().filter(|_| takes_turns));
        park_variables(router, function, &kept);
    }
    if let Some(turn) = turn {
        add_own_ranks(function);
        let rank = function.input(Input::ClusterRank);
        function.replace(rank, turn);
        function.apply_replacements();
    }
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
    /// The variables that outlast a round.
    fn state(&self) -> Vec<Var> {
        [&[self.resume_point, self.status, self.arrivals], &self.operands[..], &self.results]
            .concat()
    }

    fn run_errands(&self, function: &mut Function, errands: &[Function]) {
        for ((errand, vars), number) in errands.iter().zip(&self.errand_operands).zip(1..) {
            let (asked, after) = (function.get_opaque(self.errand), function.new_block());
            let asks = function.compare_constant(Spv::IEqual, asked, number);
            let operands: Values = vars.iter().map(|&var| function.get(var)).collect();
            for_each_asker(function, asks, &operands, after, |function, operands| {
                function.inline(errand, operands, Callee::Function);
            });
            function.cursor = after;
        }
    }

    fn suspend_at(&mut self, function: &mut Function, value: Value, lanes_wait: bool) -> Rewrite {
        let [_, _, _, addend] = self.operands;
        match function[value].op {
            Op::Yield => self.suspend(function, RUNNING),
            Op::Recruit(index) => {
                function.set_constant(self.errand, u64::from(index) + 1);
                let vars = &self.errand_operands[index as usize];
                for (&var, operand) in vars.iter().zip(function[value].args.clone()) {
                    function.set(var, operand);
                }
                self.suspend(function, RUNNING);
            }
            Op::ClusterArrive => {
                let before = function.get(self.arrivals);
                let arrivals = function.binary_constant(Spv::IAdd, before, 1);
                function.set(self.arrivals, arrivals);
            }
            Op::ClusterWait => self.suspend(function, AT_CLUSTER_BARRIER),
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
