//! An engine's command streamer. Each command ends before the next one starts.

use std::sync::atomic::{AtomicBool, Ordering};

use super::command::{Command, Opcode};
use super::walker::ComputeState;
use super::{AddressSpace, Step, Stop, blitter, poll, unknown};
use crate::card::{self, Card};

const PREEMPTION_MODE_REGISTER: u32 = 0x2580;

pub struct Streamer<'a> {
    card: Card,
    is_closed: &'a AtomicBool,
    compute: ComputeState,
}

impl<'a> Streamer<'a> {
    pub fn new(card: Card, is_closed: &'a AtomicBool) -> Self {
        Streamer { card, is_closed, compute: ComputeState::default() }
    }

    /// Runs the batch at `next` to its end.
    pub fn run(&mut self, space: &AddressSpace, mut next: u64) -> Step {
        let mut caller = None;
        loop {
            let command = Command::fetch(space, next)?;
            next += 4 * command.words.len() as u64;
            if command.opcode != Opcode::Nothing {
                log::trace!("{}: {command}", self.card);
            }
            match command.opcode {
                Opcode::StartBatch => {
                    command.lacks("a condition or an offset", 0, 15..=18)?;
                    if command.flag(0, 22) && caller.replace(next).is_some() {
                        return unknown("a third level of batches");
                    }
                    next = command.wide(1);
                }
                Opcode::EndBatch => match caller.take() {
                    Some(address) => next = address,
                    None => return Ok(()),
                },
                _ => self.execute(space, &command)?,
            }
        }
    }

    fn execute(&mut self, space: &AddressSpace, command: &Command) -> Step {
        match command.opcode {
            Opcode::WaitForSemaphore => self.wait(space, command),
            Opcode::StoreData => {
                command.lacks("the global page table", 0, 22..=22)?;
                match (command.flag(0, 21), command.words.len()) {
                    (true, 5) => space.write_wide(command.wide(1) & !3, command.wide(3)),
                    (false, 4) => space.write(command.wide(1), command.words[3]),
                    _ => unknown(format!("the length of {command}")),
                }
            }
            Opcode::LoadRegister => match command.words[1] {
                PREEMPTION_MODE_REGISTER => Ok(()),
                _ => unknown(format!("the register of {command}")),
            },
            Opcode::Flush => {
                command.lacks("the status page", 0, 21..=21)?;
                signal(space, command, command.bits(0, 14..=15), 1)
            }
            Opcode::PipeControl => {
                command.lacks("a condition", 0, 8..=8)?;
                command.lacks("a target other than memory", 1, 21..=24)?;
                signal(space, command, command.bits(1, 14..=15), 2)
            }
            Opcode::CopyBlock => blitter::copy_block(space, command),
            Opcode::CopyMemory => blitter::copy_memory(space, command),
            Opcode::BaseAddresses
            | Opcode::BindingTablePool
            | Opcode::ComputeMode
            | Opcode::FrontEnd => {
                self.compute.update(self.card, command);
                Ok(())
            }
            Opcode::Walker => self.compute.walk(self.card, space, command),
            // These concern preemption, the order of commands, and caches between launches.
            Opcode::Nothing
            | Opcode::CheckArbitration
            | Opcode::Fence
            | Opcode::SystemRoutine
            | Opcode::SystemFenceAddress
            | Opcode::ContextDataAddress
            | Opcode::SelectPipeline
            | Opcode::ResourceBarrier
            // And `run` follows these.
            | Opcode::StartBatch
            | Opcode::EndBatch => Ok(()),
        }
    }

    fn wait(&self, space: &AddressSpace, command: &Command) -> Step {
        command.lacks("operands in registers", 0, 16..=17)?;
        let comparisons = [u32::gt, u32::ge, u32::lt, u32::le, u32::eq, u32::ne];
        let Some(holds) = comparisons.get(command.bits(0, 12..=14) as usize) else {
            return unknown(format!("the comparison of {command}"));
        };
        let look = || match space.read(command.wide(2)) {
            Ok(found) if holds(&found, &command.words[1]) => Some(Ok(())),
            Ok(_) => self.is_closed.load(Ordering::Acquire).then_some(Err(Stop::Closed)),
            Err(fault) => Some(Err(fault)),
        };
        poll(-1, look).unwrap_or(Err(Stop::Closed))
    }
}

/// The write that may follow a flush. Its address is at `word`, and its value comes next.
fn signal(space: &AddressSpace, command: &Command, operation: u32, word: usize) -> Step {
    let address = command.wide(word) & !7;
    match operation {
        0 => Ok(()),
        1 => space.write_wide(address, command.wide(word + 2)),
        3 => space.write_wide(address, card::ticks()),
        _ => unknown(format!("the write that ends {command}")),
    }
}
