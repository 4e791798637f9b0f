//! Compiles several kernels at once, while the caller waits.
//!
//! Nothing goes on once the call returns, when the host may fork, exit or change its environment.

use std::sync::{Arc, mpsc};

use parking_lot::Mutex;

use super::{STACK_BYTES, on_large_stack};
use crate::Device;

/// Does `work` for each item, on this thread and on others. So it must not need the dynamic loader.
/// It may do nothing where that saves no time: the caller then compiles each kernel as it loads it.
pub(crate) fn in_parallel<T: Send + 'static>(device: &Device, items: Vec<T>, work: fn(T)) {
    // The search for the `ptxe` program needs the loader, and is repeated until it succeeds.
    let settings = device.settings();
    if items.len() < 2 || settings.compiler.is_none() || device.config().is_err() {
        return;
    }
    let threads = settings.jobs().get().min(items.len());
    let queue = Arc::new(Mutex::new(items.into_iter()));
    let work_off = move || std::iter::from_fn(|| queue.lock().next()).for_each(work);
    let (at_work, all_ended) = mpsc::channel::<()>();
    for _ in 1..threads {
        let (work_off, at_work) = (work_off.clone(), at_work.clone());
        // With fewer threads, it only takes longer.
        let _ = ptxe_host::thread::spawn("ptxe-compile", STACK_BYTES, move || {
            work_off();
            drop(at_work);
        });
    }
    drop(at_work);
    let _ = on_large_stack(|| {
        work_off();
        Ok(())
    });
    let _ = all_ended.recv();
}
