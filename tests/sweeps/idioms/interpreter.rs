//! Runs one block of a program on the host. Each thread goes on alone until it must meet others.

use super::literals::sign_extended;
use super::meaning::{Access, Action};
use super::memory::{Memory, SPACES, TILE_ADDRESS, Use, scratch_address, window};
use super::open::apply;
use super::program::{LANE, Operand, Program, SCRATCH, Step, THREAD, TILE};
use crate::form::Expected::{self, Anything, Bits};
use crate::form::Form;
use crate::values::mask;

const WARP: usize = 32;
/// How many steps a thread may take.
const FUEL: usize = 20_000;
pub const ENDLESS: &str = "does not end";

/// Why a thread has no defined behaviour.
#[derive(Clone, Copy)]
pub struct Astray {
    pub step: usize,
    pub cause: &'static str,
}

struct Thread<'a> {
    program: &'a Program,
    index: usize,
    registers: Vec<Expected>,
    carry: Expected,
    next: usize,
    fuel: usize,
    astray: Option<Astray>,
}

/// Each thread's outputs. Once one goes astray, what others got from it means nothing.
pub fn run(
    program: &Program,
    inputs: &[Vec<u64>],
    scratch: &[u64],
) -> Vec<Result<Vec<Expected>, Astray>> {
    let mut memory = Memory::new(scratch, program.uses(TILE));
    let mut threads = start(program, inputs);
    loop {
        for thread in &mut threads {
            if let Err(cause) = thread.advance(&mut memory) {
                thread.astray = Some(Astray { step: thread.next, cause });
                if cause == ENDLESS {
                    break;
                }
            }
        }
        let is_over = threads.iter().all(|thread| thread.step().is_none());
        if is_over || threads.iter().any(|thread| thread.astray.is_some()) {
            break;
        }
        if !meet(&mut threads, &mut memory) {
            for thread in threads.iter_mut().filter(|thread| thread.step().is_some()) {
                thread.astray =
                    Some(Astray { step: thread.next, cause: "waits for others in vain" });
            }
            break;
        }
    }
    let outputs: Vec<usize> =
        program.listing.outputs.iter().filter_map(|name| program.index(name)).collect();
    let results = |thread: &Thread<'_>| match thread.astray {
        Some(astray) => Err(astray),
        None => Ok(outputs.iter().map(|index| thread.registers[*index].clone()).collect()),
    };
    threads.iter().map(results).collect()
}

fn start<'a>(program: &'a Program, inputs: &[Vec<u64>]) -> Vec<Thread<'a>> {
    let given = [THREAD, LANE, TILE].iter().chain(&SCRATCH).copied();
    let names = given.chain(program.listing.inputs.iter().map(|input| &*input.name));
    let places: Vec<Option<usize>> = names.map(|name| program.index(name)).collect();
    let thread = |(index, own): (usize, &Vec<u64>)| {
        let mut values = vec![index as u64, (index % WARP) as u64, TILE_ADDRESS];
        values.extend(SPACES.map(|space| scratch_address(space, index)));
        for (input, bits) in program.listing.inputs.iter().zip(own) {
            let width = if input.is_signed { input.domain.bits() } else { 64 };
            values.push(sign_extended(*bits, width));
        }
        let mut registers = vec![Anything; program.registers.len()];
        for (place, value) in places.iter().zip(values) {
            if let Some(place) = *place {
                registers[place] = Bits(value & mask(program.registers[place].width));
            }
        }
        Thread { program, index, registers, carry: Bits(0), next: 0, fuel: FUEL, astray: None }
    };
    inputs.iter().enumerate().map(thread).collect()
}

/// Carries out the warp operations, or the barrier, that all their threads have reached.
fn meet(threads: &mut [Thread<'_>], memory: &mut Memory<'_>) -> bool {
    fn common_step<'a>(threads: &[Thread<'a>]) -> Option<&'a Step> {
        threads[0].step().filter(|_| threads.iter().all(|thread| thread.next == threads[0].next))
    }
    if common_step(threads).is_some_and(|step| matches!(step.meaning.action, Action::Barrier)) {
        memory.pass_barrier();
        threads.iter_mut().for_each(|thread| thread.next += 1);
        return true;
    }
    let mut has_met = false;
    for warp in threads.chunks_mut(WARP) {
        let step = common_step(warp).filter(|step| step.meaning.action.is_warp_operation());
        let Some(step) = step else { continue };
        let opcode = &warp[0].program.listing.body[warp[0].next].opcode;
        let mode = opcode.split('.').nth(2).unwrap_or_default();
        let sources: Vec<Vec<Expected>> = warp.iter().map(|thread| thread.sources(step)).collect();
        let firsts = sources.iter().map(|own| own[0].clone());
        let common = match step.meaning.action {
            Action::Vote => Some(vote(mode, firsts)),
            Action::Reduce(form) => {
                firsts.reduce(|all, next| apply(form, &[all, next]).remove(0).settled(32))
            }
            _ => None,
        };
        for (lane, thread) in warp.iter_mut().enumerate() {
            let results =
                common.clone().map_or_else(|| shuffle(mode, &sources, lane), |it| vec![it]);
            thread.write(step, results);
            thread.next += 1;
        }
        has_met = true;
    }
    has_met
}

fn vote(mode: &str, truths: impl Iterator<Item = Expected>) -> Expected {
    let ballot: Option<u64> = truths.zip(0..).map(|(it, lane)| Some(it.exact()? << lane)).sum();
    ballot.map_or(Anything, |ballot| match mode {
        "all" => Expected::truth(ballot == mask(32)),
        "any" => Expected::truth(ballot != 0),
        "uni" => Expected::truth(ballot == 0 || ballot == mask(32)),
        _ => Bits(ballot),
    })
}

fn shuffle(mode: &str, sources: &[Vec<Expected>], own: usize) -> Vec<Expected> {
    let [_, Bits(operand), Bits(control), _] = sources[own][..] else { return vec![Anything; 2] };
    let [lane, operand, clamp, segment] =
        [own as u64, operand, control, control >> 8].map(|value| (value % 32) as i64);
    let limit = (lane & segment) | (clamp & !segment);
    let other = match mode {
        "up" => lane - operand,
        "down" => lane + operand,
        "bfly" => lane ^ operand,
        _ => (lane & segment) | (operand & !segment),
    };
    let is_valid = if mode == "up" { other >= limit } else { other <= limit };
    vec![sources[if is_valid { other as usize } else { own }][0].clone(), Expected::truth(is_valid)]
}

impl<'a> Thread<'a> {
    fn step(&self) -> Option<&'a Step> {
        self.program.steps.get(self.next)
    }

    fn read(&self, operand: Operand) -> Expected {
        match operand {
            Operand::Register { index, is_negated: false } => self.registers[index].clone(),
            Operand::Register { index, .. } => {
                self.registers[index].exact().map_or(Anything, |bit| Bits(bit ^ 1))
            }
            Operand::Constant(bits) => Bits(bits),
            Operand::Sink => Anything,
        }
    }

    fn sources(&self, step: &Step) -> Vec<Expected> {
        step.sources.iter().map(|source| self.read(*source)).collect()
    }

    fn write(&mut self, step: &Step, values: Vec<Expected>) {
        for (result, value) in step.results.iter().zip(values) {
            if let Some(index) = result.register() {
                self.registers[index] = value.settled(self.program.registers[index].width);
            }
        }
    }

    /// Runs to the end, or to a step that needs other threads.
    fn advance(&mut self, memory: &mut Memory<'a>) -> Result<(), &'static str> {
        while let Some(step) = self.step() {
            self.fuel = self.fuel.checked_sub(1).ok_or(ENDLESS)?;
            let action = step.meaning.action;
            let results = match step.guard.map_or(Some(1), |guard| self.read(guard).exact()) {
                Some(0) => Vec::new(),
                None if matches!(action, Action::Compute(_)) => vec![Anything; step.results.len()],
                None => return Err("is guarded by a value that the ISA leaves open"),
                _ if action.is_warp_operation() || matches!(action, Action::Barrier) => break,
                _ => self.execute(step, memory)?,
            };
            self.write(step, results);
            self.next += 1;
        }
        Ok(())
    }

    fn execute(
        &mut self,
        step: &Step,
        memory: &mut Memory<'a>,
    ) -> Result<Vec<Expected>, &'static str> {
        let mut sources = self.sources(step);
        let moved = |by: u64| sources[0].exact().map_or(Anything, |it| Bits(it.wrapping_add(by)));
        Ok(match step.meaning.action {
            Action::Compute(form) => apply(form, &sources),
            Action::ComputeWithCarry(form) => {
                sources.push(self.carry.clone());
                let results = apply(form, &sources);
                self.carry = results[1].clone();
                results
            }
            Action::Branch => {
                self.next = sources[0].exact().expect("a label is a constant") as usize;
                Vec::new()
            }
            Action::ToGeneric(space) => vec![moved(window(space))],
            Action::FromGeneric(space) => vec![moved(window(space).wrapping_neg())],
            Action::Load(access) => {
                let mut values = Vec::new();
                for place in self.places(step, access, step.results.len(), memory)? {
                    memory.note(self.index, place, access.bytes, Some(Use::Read))?;
                    let width = if access.is_signed { 8 * access.bytes as u32 } else { 64 };
                    let bits = memory.read(place, access.bytes).exact();
                    values.push(bits.map_or(Anything, |bits| Bits(sign_extended(bits, width))));
                }
                values
            }
            Action::Store(access) => {
                let values = &sources[2..];
                for (place, value) in self.places(step, access, values.len(), memory)?.zip(values) {
                    memory.write(place, access.bytes, value);
                    memory.note(self.index, place, access.bytes, None)?;
                }
                Vec::new()
            }
            Action::Atomic(access, form) => {
                let place = self.places(step, access, 1, memory)?.next().expect("there is one");
                let old = memory.read(place, access.bytes);
                sources.splice(..2, [old.clone()]);
                let new = apply(form, &sources).remove(0).settled(form.outputs[0]);
                memory.write(place, access.bytes, &new);
                memory.note(self.index, place, access.bytes, Some(atomic_use(form)))?;
                vec![if memory.is_common(place) { Anything } else { old }]
            }
            _ => Vec::new(),
        })
    }

    /// The place of each element of an access.
    fn places(
        &self,
        step: &Step,
        access: Access,
        count: usize,
        memory: &Memory<'_>,
    ) -> Result<impl Iterator<Item = usize> + use<>, &'static str> {
        let (Bits(base), Bits(offset)) = (self.read(step.sources[0]), self.read(step.sources[1]))
        else {
            return Err("uses an address that the ISA leaves open");
        };
        let width = step.sources[0].register().map_or(64, |it| self.program.registers[it].width);
        let first =
            memory.find(self.index, access, base.wrapping_add(offset) & mask(width), count)?;
        Ok((first..).step_by(access.bytes).take(count))
    }
}

fn atomic_use(form: &Form) -> Use<'_> {
    let depends_on_order =
        |word: &str| ["exch", "cas", "inc", "dec", "f32", "f64", "noftz"].contains(&word);
    if form.words().any(depends_on_order) { Use::Other } else { Use::Combine(&form.name) }
}
