//! Command queues and command lists. An immediate list has a queue of its own.

use std::sync::atomic::Ordering::AcqRel;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use level_zero_sys::*;

use crate::command::Command;
use crate::context::{Context, Parent};
use crate::device::Device;
use crate::error::{Result, ensure, error};
use crate::event::Flag;
use crate::handles::{Object, Uses};
use crate::lock;
use crate::scheduler::{QueueId, Submitted};

pub struct Queue {
    pub context: Arc<Context>,
    pub device: &'static Device,
    pub id: QueueId,
    pub uses: Uses,
    parent: Parent,
    synchronous: bool,
}

impl Object for Queue {
    type Opaque = _ze_command_queue_handle_t;
    const NAME: &str = "command queue";
}

impl Queue {
    pub fn new(
        context: Arc<Context>,
        device: &'static Device,
        descriptor: &ze_command_queue_desc_t,
    ) -> Result<Queue> {
        check_ordinal(descriptor.ordinal)?;
        ensure!(
            descriptor.index == 0,
            ZE_RESULT_ERROR_INVALID_ARGUMENT,
            "queue index {} is beyond the group's one queue",
            descriptor.index
        );
        Ok(Queue {
            parent: Parent::new(&context.uses)?,
            id: context.open_queue(device.is_gpu),
            uses: Uses::new("a command queue or immediate list"),
            synchronous: descriptor.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
            context,
            device,
        })
    }

    pub fn close(&self) {
        self.context.close_queue(self.id);
        self.parent.release();
    }

    fn submit(&self, commands: Vec<Submitted>) -> Result<()> {
        self.context.submit(self.id, commands)?;
        if self.synchronous { self.context.wait_for_queue(self.id, None) } else { Ok(()) }
    }

    /// Runs closed lists, one after the other, between the waits and the signal.
    pub fn execute(
        &self,
        lists: &[Arc<List>],
        mut waits: Vec<Arc<Flag>>,
        signal: Option<Arc<Flag>>,
    ) -> Result<()> {
        ensure!(!lists.is_empty(), ZE_RESULT_ERROR_INVALID_SIZE, "no command list to execute");
        let barrier = |waits, signal| {
            Submitted::new(Arc::new(Command::barrier(waits, signal)), &[&self.uses])
        };
        let mut commands = Vec::new();
        for list in lists {
            self.context.check_owns(&list.context, "command list")?;
            ensure!(
                list.immediate.is_none(),
                ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
                "an immediate command list cannot be executed"
            );
            ensure!(
                list.device.index == self.device.index,
                ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "a command list for {} cannot run on {}",
                list.device.name,
                self.device.name
            );
            let recording = lock(&list.recording);
            ensure!(
                recording.closed,
                ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "the command list is not closed"
            );
            commands.push(barrier(std::mem::take(&mut waits), None)?);
            for command in &recording.commands {
                commands.push(Submitted::new(command.clone(), &[&self.uses, &list.uses])?);
            }
        }
        if signal.is_some() {
            commands.push(barrier(Vec::new(), signal)?);
        }
        self.submit(commands)
    }
}

pub fn check_ordinal(ordinal: u32) -> Result<()> {
    ensure!(ordinal == 0, ZE_RESULT_ERROR_INVALID_ARGUMENT, "there is no queue group {ordinal}");
    Ok(())
}

pub struct List {
    pub context: Arc<Context>,
    pub device: &'static Device,
    pub in_order: bool,
    pub immediate: Option<Queue>,
    pub parent: Parent,
    uses: Uses,
    recording: Mutex<Recording>,
    /// Held for the length of each call that changes the list. It says whether the list has waited
    /// for an event since the host last copied for it.
    caller: Mutex<bool>,
}

#[derive(Default)]
struct Recording {
    commands: Vec<Arc<Command>>,
    closed: bool,
}

impl Object for List {
    type Opaque = _ze_command_list_handle_t;
    const NAME: &str = "command list";
}

impl List {
    pub fn new(
        context: Arc<Context>,
        device: &'static Device,
        in_order: bool,
        immediate: Option<Queue>,
    ) -> Result<List> {
        Ok(List {
            parent: Parent::new(&context.uses)?,
            uses: immediate
                .as_ref()
                .map_or_else(|| Uses::new("a command list"), |it| it.uses.clone()),
            recording: Mutex::default(),
            caller: Mutex::default(),
            context,
            device,
            in_order,
            immediate,
        })
    }

    pub fn uses(&self) -> &Uses {
        &self.uses
    }

    pub fn queue(&self) -> Result<&Queue> {
        self.immediate.as_ref().ok_or_else(|| {
            error!(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the command list is not an immediate one")
        })
    }

    pub fn enter(&self) -> Result<MutexGuard<'_, bool>> {
        match self.caller.try_lock() {
            Ok(guard) => Ok(guard),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(error!(
                ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                "two threads use one command list at the same time"
            )),
        }
    }

    pub fn append(&self, mut command: Command) -> Result<()> {
        let mut has_waited = self.enter()?;
        command.ordered |= self.in_order;
        if let Some(queue) = &self.immediate {
            command.waits.iter().try_for_each(|flag| self.context.check_wait_for(flag))?;
            let habits = self.device.habits;
            if let Some(flag) = &command.signal {
                flag.is_counter_based.fetch_or(self.in_order && habits.converts_events, AcqRel);
            }
            *has_waited |= !command.waits.is_empty();
            let waits = habits.copies_on_host && command.is_copied_on_host(*has_waited);
            *has_waited &= !waits;
            queue.submit(vec![Submitted::new(Arc::new(command), &[&self.uses])?])?;
            return if waits { self.context.wait_for_queue(queue.id, None) } else { Ok(()) };
        }
        let mut recording = lock(&self.recording);
        ensure!(!recording.closed, ZE_RESULT_ERROR_INVALID_ARGUMENT, "the command list is closed");
        recording.commands.push(Arc::new(command));
        Ok(())
    }

    pub fn close(&self) -> Result<()> {
        let _caller = self.enter()?;
        lock(&self.recording).closed = true;
        Ok(())
    }

    pub fn reset(&self) -> Result<()> {
        let _caller = self.enter()?;
        ensure!(
            !self.uses.is_held(),
            ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
            "the command list still has unfinished commands"
        );
        *lock(&self.recording) = Recording::default();
        Ok(())
    }
}
