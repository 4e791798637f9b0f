//! A queue of batches, and the thread that plays its engine.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use ptxe_host::thread;
use rustix::io::Errno;

use super::streamer::Streamer;
use super::{AddressSpace, Stop};
use crate::card::Card;
use crate::{lock, report};

const STACK_BYTES: usize = 2 << 20;

pub struct Batch {
    pub space: Arc<AddressSpace>,
    pub address: u64,
    /// The addresses that get these values when it has ended.
    pub fences: Vec<(u64, u64)>,
    /// The marks of the objects that are busy until it has ended, or has been dropped.
    pub uses: Vec<Arc<()>>,
}

pub struct Queue {
    card: Card,
    status: Arc<Status>,
    /// The thread starts with the first batch: the driver makes many queues that it never uses.
    engine: Mutex<Option<Sender<Batch>>>,
}

#[derive(Default)]
struct Status {
    is_banned: AtomicBool,
    is_closed: AtomicBool,
}

impl Queue {
    pub fn new(card: Card) -> Queue {
        Queue { card, status: Arc::default(), engine: Mutex::default() }
    }

    /// After a fault, it runs nothing more.
    pub fn is_banned(&self) -> bool {
        self.status.is_banned.load(Ordering::Acquire)
    }

    pub fn submit(&self, batch: Batch) -> Result<(), Errno> {
        let mut engine = lock(&self.engine);
        let sender = match &*engine {
            Some(sender) => sender,
            None => {
                let ((sender, batches), status) = (mpsc::channel(), self.status.clone());
                let card = self.card;
                let work = move || run(card, &status, &batches);
                thread::spawn(&card.to_string(), STACK_BYTES, work).map_err(|_| Errno::NOMEM)?;
                engine.insert(sender)
            }
        };
        // An engine that has just failed drops the batch, as it does those that were waiting.
        let _ = sender.send(batch);
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.status.is_closed.store(true, Ordering::Release);
    }
}

fn run(card: Card, status: &Status, batches: &Receiver<Batch>) {
    let mut streamer = Streamer::new(card, &status.is_closed);
    for Batch { space, address, fences, uses: _uses } in batches {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            streamer.run(&space, address)?;
            fences.iter().try_for_each(|(address, value)| space.write_wide(*address, *value))
        }));
        match outcome.unwrap_or_else(|_| Err(Stop::Fault("the emulator has a bug".to_owned()))) {
            Ok(()) => {}
            // The driver frees a queue's memory once it has destroyed the queue.
            Err(Stop::Fault(reason)) if !status.is_closed.load(Ordering::Acquire) => {
                report(format!("{card}: {reason}"));
                return status.is_banned.store(true, Ordering::Release);
            }
            Err(_) => return,
        }
    }
}
