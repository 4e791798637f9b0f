//! The queues' threads, which are reused: the CPU runtime keeps about 80 bytes for ever for each
//! thread that has called it.

use std::io;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};

use crate::lock;

/// The CPU runtime keeps a kernel's private memory on the stack of the thread that runs it.
const STACK_BYTES: usize = 16 << 20;
const MOST_IDLE: usize = 64;

/// Work, and the channel that closes once it is done.
type Job = (Box<dyn FnOnce() + Send>, Sender<()>);

static IDLE: Mutex<Vec<Sender<Job>>> = Mutex::new(Vec::new());

pub struct Running(Receiver<()>);

impl Running {
    pub fn join(self) {
        let _ = self.0.recv();
    }
}

pub fn start(work: impl FnOnce() + Send + 'static) -> io::Result<Running> {
    let (done, running) = mpsc::channel();
    let job: Job = (Box::new(work), done);
    let idle = lock(&IDLE).pop();
    if let Some(thread) = idle {
        thread.send(job).map_err(|_| io::Error::other("an idle thread has ended"))?;
    } else {
        ptxe_host::thread::spawn("ptxe-queue", STACK_BYTES, || serve(job))?;
    }
    Ok(Running(running))
}

fn serve(first: Job) {
    let (sender, later) = mpsc::channel();
    for (work, _done) in std::iter::once(first).chain(later) {
        work();
        let mut idle = lock(&IDLE);
        if idle.len() == MOST_IDLE {
            return;
        }
        idle.push(sender.clone());
    }
}
