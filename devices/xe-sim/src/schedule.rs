//! Dispatches groups and interleaves their hardware threads.
//!
//! Groups start in order, each in a *seat* on a core. There are as many seats as the card has room
//! for, and they are used again, so memory does not grow with the grid. One group starts in each
//! round: short kernels then keep few seats warm, and long or waiting ones fill the card.

use crate::barrier::Barriers;
use crate::cache::Cache;
use crate::fault::{Cause, Error, Fault, LaneFault, Space};
use crate::fusion::run_pair;
use crate::isa::{Fence, first_lanes};
use crate::kernel::Kernel;
use crate::launch::{Launch, Options, Statistics};
use crate::memory::{Memory, Window};
use crate::noise::Noise;
use crate::payload::{HEAP_START, Payload};
use crate::platform::Platform;
use crate::races::Races;
use crate::registers::{ACCUMULATOR, ADDRESS, CONTROL, GENERAL, MESSAGE, Registers, STATE, ZERO};
use crate::send::FILL_OVERRUN_BYTES;
use crate::spin::{Polled, Quiet, starved_by};
use crate::thread::{Flow, State, Status, Thread};

/// A thread's turn lasts up to so many instructions.
const LONGEST_TURN: usize = 400;
/// So many groups start at once, so that even short ones interleave.
const FIRST_GROUPS: usize = 4;
/// A store that passes through L1 reaches memory within so many rounds.
const ROUNDS_IN_FLIGHT: u64 = 16;
/// Seats are given up to keep the threads' private memory within this.
const PRIVATE_MEMORY_BUDGET: usize = 256 << 20;
/// The surface state that r0.5 names for scratch memory.
const SCRATCH_SURFACE: u32 = 0x400;

/// What all threads of a launch share.
pub struct Device<'a, 'o> {
    pub kernel: &'a Kernel,
    pub options: &'a mut Options<'o>,
    pub memory: &'a dyn Memory,
    /// The allocation of the last access to global memory.
    pub recent: Window<'a>,
    /// For each core.
    pub caches: Vec<Cache<'a>>,
    pub payload: Payload,
    pub noise: Noise,
    pub statistics: Statistics,
    /// In this round, memory has changed or a thread has started or ended.
    pub changed: bool,
}

/// What the threads of a group share.
pub struct Group {
    pub id: [u32; 3],
    pub core: usize,
    pub shared: Vec<u8>,
    pub barriers: Barriers,
    pub races: Option<Races>,
    /// A card's threads run abreast, and released kernels count on it: they overwrite shared memory
    /// that others read a moment ago. So no thread writes there while its clock is past this, the
    /// least of the others'.
    pub hindmost: u64,
    /// The clock of the last thread to have come to a barrier.
    pub latest_arrival: u64,
    /// What that was when a barrier last opened. A thread may reach the next before others have left.
    pub released_at: u64,
    /// The A of a `dpasw`, for each thread of the pair that is about to run it.
    pub joined_rows: [Option<crate::alu::dpas::Rows>; 2],
}

pub struct Seat {
    pub group: Group,
    pub threads: Vec<Thread>,
    /// Threads 0 and 1 take their turn together, and so on.
    pub is_fused: bool,
    /// The order of the threads, or of the pairs, in this round.
    order: Vec<usize>,
}

impl Seat {
    /// The least clock among the threads that can run, but for the one or the pair at `own`.
    fn hindmost_beside(&self, own: usize) -> u64 {
        let Self { group, threads, .. } = self;
        let clock = |thread: &Thread| match thread.status {
            Status::Running => Some(thread.clock),
            Status::AtBarrier(id) if group.barriers.is_open(thread.index, id) => {
                Some(group.released_at)
            }
            _ => None,
        };
        let is_watched = !group.shared.is_empty() && group.races.is_none();
        let others = threads.chunks(1 + usize::from(self.is_fused)).take_while(|_| is_watched);
        // One of a pair may stand still while the other runs.
        let clocks = others
            .filter(|it| it[0].index != own)
            .filter_map(|it| it.iter().filter_map(clock).max());
        clocks.min().unwrap_or(u64::MAX)
    }
}

impl Kernel {
    /// Runs a launch to its end, or to its first fault.
    pub fn run(
        &self,
        launch: &Launch,
        memory: &dyn Memory,
        options: &mut Options,
    ) -> Result<Statistics, Error> {
        self.run_payload(Payload::new(self, launch)?, launch, memory, options)
    }

    pub(crate) fn run_payload(
        &self,
        payload: Payload,
        launch: &Launch,
        memory: &dyn Memory,
        options: &mut Options,
    ) -> Result<Statistics, Error> {
        let mut device = Device {
            kernel: self,
            memory,
            recent: Window::EMPTY,
            caches: (0..self.platform.cores()).map(|_| Cache::default()).collect(),
            payload,
            noise: Noise::new(options.seed),
            options,
            statistics: Statistics::default(),
            changed: false,
        };
        let outcome = device.run(launch);
        device.fence_all_cores(Fence::CLEAN);
        outcome.map(|()| device.statistics)
    }
}

impl Device<'_, '_> {
    fn run(&mut self, launch: &Launch) -> Result<(), Error> {
        let seat_count = self.seat_count(launch)?;
        let [width, height, depth] = launch.group_count;
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        let mut waiting = rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z]));
        let (mut taken, mut free) = (Vec::<Seat>::new(), Vec::new());
        let (mut quiet, mut rounds) = (Quiet::default(), 0);
        loop {
            let starts =
                FIRST_GROUPS.saturating_sub(taken.len()).max(1).min(seat_count - taken.len());
            for id in waiting.by_ref().take(starts) {
                let mut seat = free.pop().unwrap_or_else(|| self.new_seat(taken.len()));
                self.dispatch(&mut seat, id);
                taken.push(seat);
            }
            if taken.is_empty() {
                return Ok(());
            }
            let peak = &mut self.statistics.peak_resident_groups;
            *peak = (*peak).max(taken.len() as u64);
            self.noise.shuffle(&mut taken);
            for seat in &mut taken {
                self.take_turns(seat)?;
            }
            let has_ended =
                |seat: &mut Seat| seat.threads.iter().all(|thread| thread.status == Status::Ended);
            free.extend(taken.extract_if(.., has_ended));
            rounds += 1;
            if rounds % ROUNDS_IN_FLIGHT == 0 {
                self.fence_all_cores(Fence::COMPLETE);
            }
            let changed = std::mem::take(&mut self.changed);
            if let Some((seat, thread, polled)) =
                quiet.find_deadlock(&mut taken, changed, self.options.patience)
            {
                let cause = self.why_it_spins(seat, thread, polled);
                return Err(self.locate(&seat.group, thread, LaneFault { lane: None, cause }));
            }
        }
    }

    fn fence_all_cores(&mut self, fence: Fence) {
        for cache in &mut self.caches {
            self.changed |= cache.fence(fence);
        }
    }

    fn why_it_spins(&self, seat: &Seat, thread: &Thread, polled: Polled) -> Cause {
        match (polled, starved_by(seat, thread)) {
            (Some((Space::Global, address)), _)
                if self.caches.iter().any(|cache| cache.is_incoherent_at(address)) =>
            {
                Cause::IncoherentSpin { address }
            }
            (_, Some(partner)) => Cause::StarvingSpin {
                polled,
                partner: self.payload.shape.local_id(partner.index, 0),
            },
            _ => Cause::SpinDeadlock { polled },
        }
    }

    fn seat_count(&self, launch: &Launch) -> Result<usize, Error> {
        let (platform, payload) = (self.kernel.platform, &self.payload);
        let threads = payload.shape.threads();
        let by_threads =
            platform.threads_per_core(self.kernel.info.execution_env.grf_count) as usize / threads;
        let by_shared = Platform::SHARED_MEMORY_PER_CORE as usize / payload.shared_bytes.max(1);
        let on_card = by_threads.min(by_shared) * platform.cores() as usize;
        let groups: u128 = launch.group_count.iter().map(|count| u128::from(*count)).product();
        if !launch.cooperative {
            let private_bytes = threads * (payload.scratch_bytes + payload.private_bytes);
            return Ok(on_card.min(PRIVATE_MEMORY_BUDGET / private_bytes.max(1)).max(1));
        }
        if groups > on_card as u128 {
            return Err(self
                .kernel
                .refusal(format!("only {on_card} of its {groups} groups can run at once")));
        }
        Ok(on_card)
    }

    fn new_seat(&self, number: usize) -> Seat {
        let (platform, payload) = (self.kernel.platform, &self.payload);
        let cores = platform.cores() as usize;
        let (core, thread_count) = (number % cores, payload.shape.threads());
        let first_slot =
            core * platform.threads_per_core(0) as usize + number / cores * thread_count;
        let general_bytes =
            self.kernel.info.execution_env.grf_count as usize * platform.register_bytes();
        let thread = |index| Thread {
            index,
            slot: first_slot + index,
            status: Status::Ended,
            state: State { flow: Flow::new(0), registers: Registers::new(general_bytes) },
            scratch: vec![0; payload.scratch_bytes + FILL_OVERRUN_BYTES],
            private: vec![0; payload.private_bytes],
            watch: None,
            clock: 0,
        };
        let shared = vec![0; payload.shared_bytes];
        let is_fused =
            platform.fuses_threads() && !self.kernel.info.execution_env.require_disable_eufusion;
        Seat {
            is_fused,
            group: Group {
                id: [0; 3],
                core,
                shared,
                barriers: Barriers::default(),
                races: None,
                hindmost: 0,
                latest_arrival: 0,
                released_at: 0,
                joined_rows: [None; 2],
            },
            threads: (0..thread_count).map(thread).collect(),
            order: (0..thread_count).step_by(1 + usize::from(is_fused)).collect(),
        }
    }

    fn dispatch(&mut self, seat: &mut Seat, id: [u32; 3]) {
        let (platform, shape, thread_count) =
            (self.kernel.platform, self.payload.shape, seat.threads.len());
        let group = &mut seat.group;
        group.id = id;
        (group.latest_arrival, group.released_at) = (0, 0);
        group.barriers = Barriers::default();
        group.races =
            self.options.check_races.then(|| Races::new(thread_count, group.shared.len()));
        self.noise.fill(&mut group.shared);
        for thread in &mut seat.threads {
            let dispatched =
                first_lanes((shape.items() - thread.index * shape.simd).min(shape.simd));
            thread.status = Status::Running;
            thread.watch = None;
            thread.clock = 0;
            thread.state.flow = Flow::new(dispatched);
            self.noise.fill(&mut thread.scratch);
            self.noise.fill(&mut thread.private);

            let registers = &mut thread.state.registers;
            self.noise.fill(&mut registers.bytes);
            registers.bytes[CONTROL..ADDRESS].fill(0);
            registers.bytes[ZERO..ACCUMULATOR].fill(0);
            let on_core = thread.slot as u32 % platform.threads_per_core(0);
            registers.set_word(STATE, platform.state_register(group.core as u32, on_core));
            registers.set_word(STATE + 8, dispatched);
            registers.set_word(STATE + 12, dispatched);
            registers.set_word(MESSAGE, group.core as u32);
            let position = (thread_count << 24 | thread.index) as u32;
            let header = [HEAP_START as u32, id[0], position, 0, 0, SCRATCH_SURFACE, id[1], id[2]];
            for (index, word) in header.into_iter().enumerate() {
                registers.set_word(GENERAL + 4 * index, word);
            }
            let r1 = &mut registers.bytes[GENERAL + platform.register_bytes()..];
            let first = self.payload.first_registers(thread.index);
            r1.iter_mut().zip(first).for_each(|(to, from)| *to = *from);
        }
        self.statistics.hardware_threads += thread_count as u64;
        self.changed = true;
    }

    fn take_turns(&mut self, seat: &mut Seat) -> Result<(), Error> {
        let mut any_ran = false;
        self.noise.shuffle(&mut seat.order);
        for &first in &seat.order {
            let end = seat.threads.len().min(first + 1 + usize::from(seat.is_fused));
            seat.group.hindmost = seat.hindmost_beside(first);
            let (threads, group) = (&mut seat.threads[first..end], &mut seat.group);
            for thread in &mut *threads {
                if matches!(thread.status, Status::AtBarrier(id) if group.barriers.is_open(thread.index, id))
                {
                    thread.status = Status::Running;
                }
            }
            if threads.iter().all(|thread| thread.status != Status::Running) {
                continue;
            }
            any_ran = true;
            let budget = 1 + self.noise.below(LONGEST_TURN);
            let outcome = match threads {
                [thread] => {
                    thread.run::<false>(self, group, budget).map_err(|fault| (first, fault))
                }
                pair => run_pair(pair, self, group, budget),
            };
            if let Err((index, fault)) = outcome {
                return Err(self.locate(group, &seat.threads[index], *fault));
            }
        }
        let waiter = seat.threads.iter().find_map(|thread| match thread.status {
            Status::AtBarrier(barrier) if !any_ran => Some((thread, barrier)),
            _ => None,
        });
        let Some((thread, barrier)) = waiter else { return Ok(()) };
        let ended = seat.threads.iter().position(|thread| thread.status == Status::Ended);
        let ended = ended.map(|index| self.payload.shape.local_id(index, 0));
        let cause = Cause::BarrierDeadlock { barrier, ended };
        Err(self.locate(&seat.group, thread, LaneFault { lane: None, cause }))
    }

    fn locate(&self, group: &Group, thread: &Thread, fault: LaneFault) -> Error {
        let flow = &thread.state.flow;
        let (index, kernel) = (flow.next as usize, self.kernel);
        let first_active = flow.active.trailing_zeros() as usize % 32;
        let lane = match (fault.lane, kernel.code.get(index)) {
            // What all lanes share is done once, outside the mask.
            (Some(_), Some(instruction)) if instruction.no_mask => first_active,
            (Some(lane), Some(instruction)) => instruction.first_lane as usize + lane,
            _ => first_active,
        };
        let line = kernel.lines.get(index);
        Error::Fault(Box::new(Fault {
            kernel: kernel.info.name.clone(),
            block: group.id,
            thread: self.payload.shape.local_id(thread.index, lane),
            cause: fault.cause,
            offset: line.map_or(0, |line| line.address),
            instruction: line.map(|line| line.text.to_string()).unwrap_or_default(),
        }))
    }
}
