//! A hardware thread: the instruction loop, predicates and divergent control flow.

use crate::alu::dpas;
use crate::block2d;
use crate::decode::index_of;
use crate::fault::{Cause, Space, Step, Triple};
use crate::isa::{
    Alu, Branch, Combine, Effect, Enables, Instruction, Mask, Opcode, Operation, Place, Predicate,
    Target, first_lanes, lanes,
};
use crate::kernel::Kernel;
use crate::registers::{CONTROL, ENABLES, Registers, TIME};
use crate::schedule::{Device, Group};
use crate::spin::Watch;

/// In cr0.0.
const ALTERNATIVE_FLOAT_MODE: u32 = 1;
/// In cr0.1.
const SOFTWARE_EXCEPTION: u32 = 1 << 29;
/// tm0.4. A write pauses the thread for up to 1023 cycles.
const PAUSE: usize = TIME + 16;

pub struct Thread {
    /// Its number within its group, and on the whole device.
    pub index: usize,
    pub slot: usize,
    pub status: Status,
    pub state: State,
    pub scratch: Vec<u8>,
    pub private: Vec<u8>,
    pub watch: Option<Watch>,
    /// The instructions that it has run, and those that it has waited out at barriers.
    pub clock: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Running,
    AtBarrier(u8),
    Ended,
}

/// All that decides what a thread does next, memory apart.
#[derive(Clone, PartialEq)]
pub struct State {
    pub flow: Flow,
    pub registers: Registers,
}

#[derive(Clone, PartialEq)]
pub struct Flow {
    /// The index of the instruction that is to run, or is running.
    pub next: u32,
    pub active: Mask,
    /// The lanes that entered the current function and have not returned.
    in_call: Mask,
    pub call_depth: u32,
    parked: Mask,
    /// Where each parked lane becomes active again.
    resume_at: [u32; 32],
}

impl Flow {
    pub fn new(dispatched: Mask) -> Flow {
        Flow {
            next: 0,
            active: dispatched,
            in_call: dispatched,
            call_depth: 0,
            parked: 0,
            resume_at: [0; 32],
        }
    }

    fn park(&mut self, mask: Mask, at: u32) {
        self.active &= !mask;
        self.parked |= mask;
        lanes(mask).for_each(|lane| self.resume_at[lane] = at);
    }

    fn wake(&mut self, at: u32) {
        if self.parked & self.in_call != 0 {
            let here =
                (0..32).fold(0, |mask, lane| mask | Mask::from(self.resume_at[lane] == at) << lane);
            let woken = here & self.parked & self.in_call;
            self.active |= woken;
            self.parked &= !woken;
        }
    }
}

impl Thread {
    /// Runs until the thread waits or ends, for at most `budget` instructions. A fused thread
    /// also stops before its next instruction that is more than arithmetic.
    pub fn run<const IS_FUSED: bool>(
        &mut self,
        device: &mut Device,
        group: &mut Group,
        budget: usize,
    ) -> Step {
        let kernel = device.kernel;
        for count in 0..budget {
            let index = self.state.flow.next;
            let Some(instruction) = kernel.code.get(index as usize) else {
                return Err(
                    Cause::Illegal("a thread runs past the end of its code".to_owned()).into()
                );
            };
            if IS_FUSED
                && count > 0
                && !matches!(instruction.operation, Operation::Alu(_) | Operation::Nothing)
            {
                break;
            }
            if self.clock > group.hindmost && writes_shared(&instruction.operation) {
                break;
            }
            self.clock += 1;
            let state = &self.state;
            let enabled = match instruction.no_mask {
                true => instruction.lanes,
                false => state.flow.active >> instruction.first_lane & instruction.lanes,
            };
            let chosen =
                instruction.predicate.map_or(Mask::MAX, |guard| evaluate(guard, &state.registers));
            let written = enabled & chosen;
            device.statistics.instructions += 1;
            if device.options.trace.is_some() {
                self.trace(device, group, written << instruction.first_lane);
            }
            if let Operation::Alu(alu) = &instruction.operation {
                execute(&mut self.state.registers, alu, enabled, chosen)?;
                self.state.flow.next = index + 1;
                continue;
            }
            self.step(device, group, instruction, enabled, chosen)?;
            if self.status != Status::Running {
                break;
            }
        }
        Ok(())
    }

    #[cold]
    fn trace(&self, device: &mut Device, group: &Group, mask: Mask) {
        let Some(trace) = &mut device.options.trace else { return };
        // A wait shows once, as it ends.
        if let Operation::WaitForBarrier { id } =
            &device.kernel.code[self.state.flow.next as usize].operation
            && !group.barriers.is_open(self.index, self.state.registers.read::<i32, 1>(id)[0] as u8)
        {
            return;
        }
        let (line, block) = (&device.kernel.lines[self.state.flow.next as usize], Triple(group.id));
        // A reader that has gone away is no reason to stop the kernel.
        let _ = writeln!(
            trace,
            "{block} t{} {mask:08x} {:04x}: {}",
            self.index, line.address, line.text
        );
    }

    /// Any instruction. It is kept out of the loop, which so needs no jump table for arithmetic.
    #[inline(never)]
    fn step(
        &mut self,
        device: &mut Device,
        group: &mut Group,
        instruction: &Instruction,
        enabled: Mask,
        chosen: Mask,
    ) -> Step {
        let (state, kernel) = (&mut self.state, device.kernel);
        let (index, written) = (state.flow.next, enabled & chosen);
        match &instruction.operation {
            Operation::Alu(alu) => execute(&mut state.registers, alu, enabled, chosen)?,
            Operation::Nothing => {}
            Operation::Branch(branch) => {
                state.branch(kernel, instruction, *branch, written)?;
                if let (Some(watch), true) = (&mut self.watch, state.flow.next <= index) {
                    watch.observe(state);
                }
                return Ok(());
            }
            Operation::StateAlu(alu) => {
                // Time changes, though what a thread keeps of it may not.
                if let Some(watch) = self.watch.as_mut().filter(|_| reads_clock(alu)) {
                    *watch = Watch::default();
                }
                state.execute_with_live_registers(device, alu, enabled, chosen)?
            }
            Operation::Dpas(product) => {
                let rows = match product.shares_rows {
                    true => group.joined_rows.get_mut(self.index % 2).and_then(Option::take),
                    false => Some(dpas::rows_of([&state.registers; 2], product)),
                };
                let rule =
                    || Cause::Illegal("two fused threads must run `dpasw` together".to_owned());
                dpas::execute(&mut state.registers, product, &rows.ok_or_else(rule)?, written)
            }
            Operation::Unknown(what) => return Err(Cause::Unknown(what.to_string()).into()),
            _ if written == 0 => {}
            Operation::Access(access) => {
                self.access(device, group, access, instruction, written)?
            }
            Operation::Block2d(message) => {
                block2d::execute(&mut state.registers, device, group, message)?
            }
            Operation::Fence(fence) => {
                device.statistics.fences += 1;
                device.changed |= device.caches[group.core].fence(*fence);
            }
            Operation::SignalBarrier { payload } => {
                device.statistics.barriers += 1;
                group.latest_arrival = group.latest_arrival.max(self.clock);
                let header = state.registers.word(*payload as usize + 8);
                let finished = group.barriers.signal(self.index, header)?;
                if finished.is_some() {
                    group.released_at = group.latest_arrival;
                }
                if let Some(races) = &mut group.races {
                    races.signal(self.index, header as u8, finished.as_ref());
                }
            }
            Operation::WaitForBarrier { id } => {
                let [id] = state.registers.read::<i32, 1>(id).map(|id| id as u8);
                if !group.barriers.pass(self.index, id) {
                    // It counts when it passes, so that counts do not depend on the seed.
                    device.statistics.instructions -= 1;
                    self.status = Status::AtBarrier(id);
                    return Ok(());
                }
                self.clock = self.clock.max(group.released_at);
                match &mut group.races {
                    Some(races) => races.pass(self.index, id),
                    // Its fellows can run again.
                    None => group.hindmost = group.hindmost.min(group.released_at),
                }
            }
            Operation::EndThread => {
                if let Some(lane) = lanes(state.flow.parked).next() {
                    let rule = "a thread ends while some of its lanes wait at a join";
                    return Err(Cause::Illegal(rule.to_owned()).in_lane(lane));
                }
                self.status = Status::Ended;
                device.changed = true;
                return Ok(());
            }
        }
        self.state.flow.next = index + 1;
        Ok(())
    }
}

#[inline(always)]
fn execute(registers: &mut Registers, alu: &Alu, enabled: Mask, chosen: Mask) -> Step {
    // The predicate of `sel` chooses a source, and masks nothing.
    match if alu.opcode == Opcode::Select { enabled } else { enabled & chosen } {
        0 => Ok(()),
        written => (alu.execute)(registers, alu, Enables { written, chosen }),
    }
}

fn reads_clock(alu: &Alu) -> bool {
    alu.sources.iter().any(|source| match source.place {
        Place::Linear { at, .. } | Place::Region { at, .. } => (TIME..PAUSE).contains(&at.into()),
        _ => false,
    })
}

#[inline(always)]
fn evaluate(predicate: Predicate, registers: &Registers) -> Mask {
    let flags = registers.flags(predicate.flag);
    let in_groups = |width: u8, holds: fn(Mask, Mask) -> bool| {
        let groups = (0..32).step_by(width.into()).map(|first| first_lanes(width.into()) << first);
        groups.filter(|group| holds(flags & group, *group)).fold(0, |mask, group| mask | group)
    };
    let mask = match predicate.combine {
        Combine::No => flags,
        Combine::EitherRegister => flags | registers.flags(predicate.flag ^ 32),
        Combine::BothRegisters => flags & registers.flags(predicate.flag ^ 32),
        Combine::Any(width) => in_groups(width, |set, _| set != 0),
        Combine::All(width) => in_groups(width, |set, group| set == group),
    };
    if predicate.inverted { !mask } else { mask }
}

impl State {
    fn branch(
        &mut self,
        kernel: &Kernel,
        instruction: &Instruction,
        branch: Branch,
        mask: Mask,
    ) -> Step {
        let State { flow, registers } = self;
        let (here, after) = (flow.next, flow.next + 1);
        // A branch of one lane, or one that ignores the mask, decides for all active lanes.
        let uniform = instruction.no_mask && instruction.lanes == 1;
        let taken = if uniform && mask != 0 {
            flow.active
        } else {
            mask << instruction.first_lane & flow.active
        };
        let at_address = |address: u32| {
            index_of(&kernel.lines, address).ok_or_else(|| {
                Cause::Illegal(format!("a jump to {address:#x}, where no instruction is"))
            })
        };
        let resolve = |target: Target| match target {
            Target::Index(index) => Ok(index),
            Target::Register { at, base } => {
                at_address(base.wrapping_add(registers.word(at.into())))
            }
        };
        flow.next = match branch {
            Branch::Jump(target) if mask & 1 != 0 => resolve(target)?,
            Branch::Forward { join, target } => {
                flow.park(taken, target);
                if flow.active == 0 { join } else { after }
            }
            Branch::Backward { target } if taken != 0 => {
                flow.park(flow.active & !taken, after);
                target
            }
            Branch::Else { end } => {
                flow.park(flow.active, end);
                flow.wake(after);
                if flow.active == 0 { end } else { after }
            }
            Branch::Join { next } => {
                flow.wake(here);
                if flow.active == 0 { next } else { after }
            }
            Branch::Call { link, target } if taken != 0 => {
                let target = resolve(target)?;
                let back = kernel.lines.get(after as usize).map_or(u32::MAX, |line| line.address);
                registers.set_word(link.into(), back);
                registers.set_word(link as usize + 4, flow.in_call);
                flow.park(flow.active & !taken, after);
                flow.in_call = taken;
                flow.call_depth += 1;
                target
            }
            Branch::Return { link } => {
                let back = at_address(registers.word(link.into()))?;
                flow.park(taken, back);
                flow.in_call &= !taken;
                if flow.in_call != 0 {
                    after
                } else {
                    flow.in_call = registers.word(link as usize + 4);
                    flow.call_depth = flow.call_depth.saturating_sub(1);
                    back
                }
            }
            Branch::Jump(_) | Branch::Backward { .. } | Branch::Call { .. } => after,
        };
        // Lanes wait at joins, and behind loops and calls. Only a branch leads to the last two.
        flow.wake(flow.next);
        Ok(())
    }

    fn execute_with_live_registers(
        &mut self,
        device: &mut Device,
        alu: &Alu,
        enabled: Mask,
        chosen: Mask,
    ) -> Step {
        let registers = &mut self.registers;
        registers.set_word(ENABLES, self.flow.active);
        let platform = device.kernel.platform;
        registers.set_array(TIME, platform.cycles().to_le_bytes());
        execute(registers, alu, enabled, chosen)?;
        let resumes_at = platform.cycles() + u64::from(registers.word(PAUSE) % 1024);
        while platform.cycles() < resumes_at {}
        // Cleared, so that a thread that spins comes back to the same state.
        registers.bytes[TIME..ENABLES].fill(0);
        if registers.word(CONTROL + 4) & SOFTWARE_EXCEPTION != 0 {
            return Err(Cause::Trap.into());
        }
        if registers.word(CONTROL) & ALTERNATIVE_FLOAT_MODE != 0 {
            return Err(Cause::Unknown("the alternative float mode".to_owned()).into());
        }
        Ok(())
    }
}

fn writes_shared(operation: &Operation) -> bool {
    matches!(operation, Operation::Access(access)
        if access.space == Space::Shared && !matches!(access.effect, Effect::Load))
}
