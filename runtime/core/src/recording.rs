//! Commands that are recorded once into Level Zero command lists, and run many times.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::command::Operation;
use crate::context::Demands;
use crate::encoder::Encoder;
use crate::error::Result;
use crate::queue::{Mark, Queue};
use crate::{Command, Context, Stream, ze};

/// A list cannot be submitted while it runs, so replays that overlap take turns among copies.
const MOST_COPIES: usize = 8;

/// A sequence of commands for [`Stream::replay`]. It holds their kernels and buffers.
#[derive(Clone)]
pub struct Recording(Arc<Shared>);

struct Shared {
    context: Context,
    steps: Vec<Step>,
}

enum Step {
    /// A run of commands for the device, with its lists, the longest unused first.
    Device {
        commands: Vec<Command>,
        lists: Mutex<Vec<List>>,
    },
    Host(Command),
}

struct List {
    encoder: Encoder,
    demands: Demands,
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
                _ => {
                    let lists = Mutex::new(vec![List::record(self, run)?]);
                    Step::Device { commands: run.to_vec(), lists }
                }
            });
        }
        Ok(Recording(Arc::new(Shared { context: self.clone(), steps })))
    }
}

impl List {
    fn record(context: &Context, commands: &[Command]) -> Result<Self> {
        let demands = context.0.demands();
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
        Ok(Self { encoder, demands, last_run: None })
    }

    /// Takes a list that is not running out of `lists`, or records one more.
    fn take_idle(context: &Context, commands: &[Command], lists: &mut Vec<List>) -> Result<Self> {
        if lists.first().is_some_and(|list| list.demands != context.0.demands()) {
            context.0.retire(std::mem::take(lists));
        }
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
        let (context, timeline) = (self.context(), self.timeline());
        for (index, step) in recording.0.steps.iter().enumerate() {
            match step {
                Step::Host(command) => self.submit(command)?,
                // A launch can be compared only while nothing after it is submitted.
                Step::Device { commands, .. }
                    if context.compares_any(commands) || !context.device().raw().can_replay() =>
                {
                    commands.iter().try_for_each(|command| self.submit(command))?;
                }
                Step::Device { .. } => match timeline.direct_turn() {
                    Some(_turn) => recording.run(index, &timeline.queue)?,
                    None => {
                        let recording = recording.clone();
                        timeline.defer(context, 0, move |_, queue| recording.run(index, queue))?;
                    }
                },
            }
        }
        Ok(())
    }
}

impl Recording {
    /// Appends a step that is for the device.
    fn run(&self, index: usize, queue: &Arc<Queue>) -> Result<()> {
        let Shared { context, steps } = &*self.0;
        let Step::Device { commands, lists } = &steps[index] else { return Ok(()) };
        let mut lists = lists.lock();
        let mut list = List::take_idle(context, commands, &mut lists)?;
        let mark = queue
            .append(&context.0, |encoder| encoder.list.run(&list.encoder.list))
            .and_then(|_| queue.mark(&context.0));
        list.last_run = mark.clone().ok();
        lists.push(list);
        drop(lists);
        mark.and_then(|_| queue.throttle_marks(&context.0))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // The lists go before the kernels and buffers that they name.
        for step in &mut self.steps {
            if let Step::Device { lists, .. } = step {
                self.context.0.retire(std::mem::take(lists.get_mut()));
            }
        }
    }
}
