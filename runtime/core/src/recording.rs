//! Commands that are described once and run many times, as Level Zero command lists where that pays.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::command::Operation;
use crate::context::Demands;
use crate::encoder::Encoder;
use crate::error::{Result, ensure};
use crate::queue::{Mark, Queue};
use crate::timeline::call_now;
use crate::{Buffer, Command, Context, Kernel, Stream, ze};

/// A list cannot be submitted while it runs, so replays that overlap take turns among copies.
/// When all are busy, the commands are submitted one by one.
const MOST_COPIES: usize = 4;
/// Intel's driver gives each list large buffers. A shorter run gets none, nor does a first replay.
const FEWEST_LISTED_COMMANDS: usize = 8;

/// A sequence of commands for [`Stream::replay`]. It holds their kernels and buffers.
#[derive(Clone)]
pub struct Recording(Arc<Shared>);

struct Shared {
    context: Context,
    commands: Vec<Command>,
    runs: Vec<Run>,
    /// What its kernels were last built for.
    demands: Mutex<Demands>,
}

/// One command that needs the host, or commands for the device of which only the last can fail.
struct Run {
    commands: Range<usize>,
    needs_host: bool,
    is_listed: bool,
    /// The longest unused comes first. `None` before the first replay.
    lists: Mutex<Option<Vec<List>>>,
}

struct List {
    encoder: Encoder,
    demands: Demands,
    last_run: Option<Mark>,
}

/// How a value in device memory picks among the bodies of [`Command::conditional`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The first unless it is 0, and else the second, if there is one.
    If,
    /// The first, for as long as it is not 0.
    While,
    /// The one with that index, if there is one.
    Switch,
}

pub(crate) struct Conditional {
    pub value: Buffer,
    choice: Choice,
    bodies: Vec<Recording>,
}

impl Command {
    /// Replays the body that the `u32` in `value` picks when the stream gets there.
    pub fn conditional(value: &Buffer, choice: Choice, bodies: Vec<Recording>) -> Result<Command> {
        let is_own = |body: &Recording| body.0.context == *value.context();
        ensure!(bodies.iter().all(is_own), InvalidArgument, "a body belongs to another context");
        let value = value.slice(0, size_of::<u32>())?;
        Ok(Self::new(Operation::Conditional(Arc::new(Conditional { value, choice, bodies }))))
    }
}

impl Conditional {
    /// For a step of a backlog.
    pub fn run(&self, queue: &Arc<Queue>) -> Result<()> {
        let context = self.value.context();
        loop {
            let mut value = 0_u32;
            queue.finish(&context.0)?;
            // SAFETY: both sides have four bytes.
            unsafe { context.copy_now(&raw mut value as u64, self.value.address(), 4) }?;
            let index = if self.choice == Choice::Switch { value } else { (value == 0).into() };
            let Some(body) = self.bodies.get(index as usize) else { return Ok(()) };
            body.0.append_from(0, queue)?;
            if self.choice != Choice::While || value == 0 {
                return Ok(());
            }
        }
    }
}

impl Context {
    /// Compiles the commands' kernels at once, loads them, and checks each launch.
    pub fn prepare(&self, commands: &[Command]) -> Result<()> {
        commands.iter().try_for_each(|command| command.check_context(self))?;
        let launches = commands.iter().filter_map(|command| match &command.operation {
            Operation::Launch { kernel, launch, .. } => Some((kernel, kernel.shape_of(launch))),
            _ => None,
        });
        Kernel::compile_together(self.device(), launches);
        commands.iter().try_for_each(|command| command.can_fail().map(drop))
    }

    /// It [prepares](Self::prepare) the commands.
    pub fn record(&self, commands: &[Command]) -> Result<Recording> {
        let (mut runs, mut start, demands) = (Vec::new(), 0, Mutex::new(self.0.demands()));
        self.prepare(commands)?;
        let need_host = commands.iter().map(Command::needs_host).collect::<Result<Vec<_>>>()?;
        for ((end, command), &needs_host) in (1..).zip(commands).zip(&need_host) {
            if needs_host || need_host.get(end).is_none_or(|&next| next) || command.can_fail()? {
                let is_listed = end - start >= FEWEST_LISTED_COMMANDS
                    && self.device().raw().can_replay()
                    && commands[start..end].iter().all(|command| command.is_listable);
                let lists = Mutex::default();
                runs.push(Run { commands: start..end, needs_host, is_listed, lists });
                start = end;
            }
        }
        Ok(Recording(Arc::new(Shared {
            context: self.clone(),
            commands: commands.to_vec(),
            runs,
            demands,
        })))
    }
}

impl List {
    fn record(context: &Context, commands: &[Command]) -> Result<Self> {
        let demands = context.0.demands();
        let mut encoder = Encoder::new(ze::CommandList::recorded(&context.0.space.raw)?);
        for command in commands {
            match &command.operation {
                Operation::Launch { kernel, launch, parameters } => {
                    kernel.with_variant(launch, parameters, |variant| {
                        variant.encode(&context.0, &mut encoder, launch, parameters)
                    })?;
                }
                Operation::Transfer(transfer) => transfer.encode(&mut encoder)?,
                Operation::Host(_) | Operation::Conditional(_) => {}
            }
        }
        encoder.list.close()?;
        Ok(Self { encoder, demands, last_run: None })
    }

    /// Takes a list that is not running out of `lists`, or records one more if there is room.
    fn take_idle(
        context: &Context,
        commands: &[Command],
        lists: &mut Vec<List>,
    ) -> Result<Option<Self>> {
        if lists.first().is_some_and(|list| list.demands != context.0.demands()) {
            context.0.retire(std::mem::take(lists));
        }
        if let Some(oldest) = lists.first()
            && oldest.last_run.as_ref().map_or(Ok(true), |mark| mark.poll(&context.0))?
        {
            return Ok(Some(lists.remove(0)));
        }
        (lists.len() < MOST_COPIES).then(|| Self::record(context, commands)).transpose()
    }
}

impl Stream {
    /// Submits a recording's commands, in their order.
    pub fn replay(&self, recording: &Recording) -> Result<()> {
        let Shared { context, commands, runs, demands } = &*recording.0;
        self.check_context(context, "recording")?;
        // Kernels are loaded on the caller's thread, which may hold the dynamic loader's lock.
        let now = context.0.demands();
        if std::mem::replace(&mut *demands.lock(), now) != now {
            context.prepare(commands)?;
        }
        // A launch can be compared only while nothing after it is submitted.
        if context.compares_any(commands) {
            return commands.iter().try_for_each(|command| self.submit(command));
        }
        let (timeline, queue) = (self.timeline(), &self.timeline().queue);
        for (index, run) in runs.iter().enumerate() {
            let would_not_wait = !run.needs_host && queue.has_room_for(run.commands.len());
            match timeline.direct_turn(&context.0).filter(|_| would_not_wait) {
                Some(_turn) => recording.0.append(run, queue)?,
                // All the rest is one step, so a backlog holds as many replays as launches.
                None => {
                    let recording = recording.clone();
                    let rest = move |_: &_, queue: &_| recording.0.append_from(index, queue);
                    return timeline.defer(context, 0, rest);
                }
            }
        }
        Ok(())
    }
}

impl Shared {
    /// For a step of a backlog.
    fn append_from(&self, first: usize, queue: &Arc<Queue>) -> Result<()> {
        self.runs[first..].iter().try_for_each(|run| {
            queue.wait_until_ready(&self.context.0).and_then(|()| self.append(run, queue))
        })
    }

    fn append(&self, run: &Run, queue: &Arc<Queue>) -> Result<()> {
        let (context, commands) = (&self.context.0, &self.commands[run.commands.clone()]);
        if self.append_as_list(run, queue)? {
            return queue.throttle_marks(context);
        }
        commands.iter().try_for_each(|command| match &command.operation {
            Operation::Launch { kernel, launch, parameters } if run.needs_host => {
                kernel.run_with_children(queue, launch, parameters)
            }
            Operation::Launch { kernel, launch, parameters } => {
                let is_far_ahead = kernel.with_variant(launch, parameters, |variant| {
                    variant.append(context, queue, launch, parameters)
                })?;
                if is_far_ahead { queue.throttle(context) } else { Ok(()) }
            }
            Operation::Transfer(transfer) => queue.submit(context, |it| transfer.encode(it)),
            Operation::Host(callback) => call_now(context, queue, callback),
            Operation::Conditional(conditional) => conditional.run(queue),
        })
    }

    /// Gives false if the run has no list to spare.
    fn append_as_list(&self, run: &Run, queue: &Arc<Queue>) -> Result<bool> {
        let (context, commands) = (&self.context, &self.commands[run.commands.clone()]);
        if !run.is_listed {
            return Ok(false);
        }
        let mut lists = run.lists.lock();
        let Some(lists) = &mut *lists else {
            *lists = Some(Vec::new());
            return Ok(false);
        };
        let Some(mut list) = List::take_idle(context, commands, lists)? else { return Ok(false) };
        let append = |encoder: &mut Encoder| {
            encoder.can_fail |= list.encoder.can_fail;
            encoder.list.run(&list.encoder.list)
        };
        let mark = queue.append(&context.0, append).and_then(|_| queue.mark(&context.0));
        list.last_run = mark.clone().ok();
        lists.push(list);
        mark.map(|_| true)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // The lists go before the kernels and buffers that they name.
        let lists = self.runs.iter_mut().filter_map(|run| run.lists.get_mut().take());
        let lists: Vec<_> = lists.flatten().collect();
        if !lists.is_empty() {
            self.context.0.retire(lists);
        }
    }
}
