//! Commands that are recorded once into Level Zero command lists, and run many times.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::command::Operation;
use crate::encoder::{Encoder, Needs};
use crate::error::Result;
use crate::queue::Mark;
use crate::{Command, Context, Stream, ze};

/// A list cannot be submitted while it runs, so replays that overlap take turns among copies.
const MOST_COPIES: usize = 8;

/// A sequence of commands for [`Stream::replay`]. It holds their kernels and buffers.
#[derive(Clone)]
pub struct Recording(Arc<Shared>);

struct Shared {
    context: Context,
    steps: Mutex<Vec<Step>>,
}

enum Step {
    /// A run of commands for the device, with its lists, the longest unused first.
    Device {
        commands: Vec<Command>,
        lists: Vec<List>,
    },
    Host(Command),
}

struct List {
    encoder: Encoder,
    needs: Needs,
    last_run: Option<Mark>,
}

impl Context {
    pub fn record(&self, commands: &[Command]) -> Result<Recording> {
        commands.iter().try_for_each(|command| command.check_context(self))?;
        let is_host = |command: &Command| matches!(command.operation, Operation::Host(_));
        let mut steps = Vec::new();
        for run in commands.chunk_by(|first, second| !is_host(first) && !is_host(second)) {
            steps.push(match run {
                [command] if is_host(command) => Step::Host(command.clone()),
                _ => Step::Device { commands: run.to_vec(), lists: vec![List::record(self, run)?] },
            });
        }
        Ok(Recording(Arc::new(Shared { context: self.clone(), steps: Mutex::new(steps) })))
    }
}

impl List {
    fn record(context: &Context, commands: &[Command]) -> Result<Self> {
        let mut encoder = Encoder::new(ze::CommandList::recorded(&context.0.raw)?);
        for command in commands {
            match &command.operation {
                Operation::Launch { kernel, launch, parameters } => {
                    kernel.with_variant(launch, parameters, |variant| {
                        variant.encode(&context.0, &mut encoder, launch, parameters)
                    })?;
                }
                Operation::Transfer(transfer) => transfer.encode(&mut encoder)?,
                Operation::Host(_) => {}
            }
        }
        encoder.list.close()?;
        Ok(Self { needs: encoder.take_needs(), encoder, last_run: None })
    }

    /// Takes a list that is not running out of `lists`, or records one more.
    fn take_idle(context: &Context, commands: &[Command], lists: &mut Vec<List>) -> Result<Self> {
        let Some(oldest) = lists.first() else { return Self::record(context, commands) };
        if let Some(mark) = &oldest.last_run
            && !mark.poll(&context.0)?
        {
            if lists.len() < MOST_COPIES {
                return Self::record(context, commands);
            }
            mark.wait(&context.0)?;
        }
        Ok(lists.remove(0))
    }
}

impl Stream {
    /// Submits a recording's commands, in their order.
    pub fn replay(&self, recording: &Recording) -> Result<()> {
        self.check_context(&recording.0.context, "recording")?;
        let context = self.context();
        for step in recording.0.steps.lock().iter_mut() {
            match step {
                Step::Host(command) => self.submit(command)?,
                // A launch can be compared only while nothing after it is submitted.
                Step::Device { commands, .. } if context.compares_any(commands) => {
                    commands.iter().try_for_each(|command| self.submit(command))?;
                }
                Step::Device { commands, lists } => {
                    let mut list = List::take_idle(context, commands, lists)?;
                    let mark = self
                        .queue()
                        .append(&context.0, |encoder| {
                            encoder.run(&list.encoder.list, &list.needs.logs)
                        })
                        .and_then(|_| self.queue().mark(&context.0));
                    list.last_run = mark.clone().ok();
                    lists.push(list);
                    mark?;
                }
            }
        }
        self.queue().throttle_marks(&context.0)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // The lists go before the kernels and buffers that they name.
        for step in self.steps.get_mut() {
            if let Step::Device { lists, .. } = step {
                self.context.0.retire(std::mem::take(lists));
            }
        }
    }
}
