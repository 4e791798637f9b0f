//! A render node, as Linux's uapi headers describe it: `xe` for bmg, and `i915` for dg2.

mod drm;
pub mod files;
mod i915;
mod request;
#[cfg(test)]
mod tests;
mod xe;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::os::fd::{IntoRawFd, RawFd};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use rustix::io::Errno;
use xe_sim::Platform;

use crate::card::Card;
use crate::gpu::Object;
use crate::{lock, report};
use request::{Outcome, Refusal, Request};

/// Linux's own numbering of the engines that the cards have.
const ENGINE_CLASSES: [u16; 3] = [RENDER_ENGINE, COPY_ENGINE, COMPUTE_ENGINE];
const RENDER_ENGINE: u16 = 0;
const COPY_ENGINE: u16 = 1;
const COMPUTE_ENGINE: u16 = 4;

/// One opening of a card's node.
struct Node {
    card: Card,
    objects: Table<Arc<Object>>,
    driver: Driver,
}

enum Driver {
    Xe(xe::Xe),
    I915(i915::I915),
}

static NODES: Mutex<BTreeMap<RawFd, Arc<Node>>> = Mutex::new(BTreeMap::new());

/// The descriptor is one of the file that holds all objects, so `mmap` needs no help.
pub fn open(card: Card) -> Result<RawFd, Errno> {
    let driver = match card.platform() {
        Platform::Bmg => Driver::Xe(Default::default()),
        Platform::Dg2 => Driver::I915(Default::default()),
    };
    let file = Object::open_file()?.into_raw_fd();
    lock(&NODES).insert(file, Arc::new(Node { card, objects: Table::default(), driver }));
    Ok(file)
}

/// For a descriptor that is about to be closed.
pub fn forget(file: RawFd) {
    let _node = lock(&NODES).remove(&file);
    drm::forget_export(file);
}

/// `None` if the file is no render node.
///
/// # Safety
///
/// The argument is what Linux would need.
pub unsafe fn ioctl(file: RawFd, number: u32, argument: *mut c_void) -> Option<Result<(), Errno>> {
    let node = lock(&NODES).get(&file)?.clone();
    // SAFETY: as above.
    let mut request = unsafe { Request::new(number, argument) };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| node.serve(&mut request)));
    let outcome = outcome.unwrap_or(Err(Errno::IO.into())).map_err(|refusal| match refusal {
        Refusal::Linux(error) => error,
        Refusal::Unknown(what) => {
            report(format!("{}: the emulator does not know {what}", node.card));
            Errno::INVAL
        }
    });
    let code = outcome.err().map_or(0, Errno::raw_os_error);
    log::trace!("{}: the ioctl {number:#010x} gives {code}", node.card);
    Some(outcome)
}

impl Node {
    fn serve(&self, request: &mut Request) -> Outcome {
        const FIRST_OF_THE_DRIVER: u8 = 0x40;
        match (request.code()?.checked_sub(FIRST_OF_THE_DRIVER), &self.driver) {
            (None, _) => drm::serve(self, request),
            (Some(code), Driver::Xe(xe)) => xe.serve(self, code, request),
            (Some(code), Driver::I915(i915)) => i915.serve(self, code, request),
        }
    }
}

/// Things by the handle that the process knows them by. No handle is used twice.
struct Table<T>(Mutex<(u32, BTreeMap<u32, T>)>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(Mutex::default())
    }
}

impl<T: Clone> Table<T> {
    fn add(&self, item: T) -> u32 {
        let (last, items) = &mut *lock(&self.0);
        *last += 1;
        items.insert(*last, item);
        *last
    }

    fn get(&self, handle: u32) -> Outcome<T> {
        Ok(lock(&self.0).1.get(&handle).cloned().ok_or(Errno::NOENT)?)
    }

    fn find(&self, is_wanted: impl Fn(&T) -> bool) -> Option<u32> {
        lock(&self.0).1.iter().find(|(_, item)| is_wanted(item)).map(|(handle, _)| *handle)
    }

    fn remove(&self, handle: u32) -> Outcome {
        let item = lock(&self.0).1.remove(&handle);
        Ok(item.map(drop).ok_or(Errno::NOENT)?)
    }
}
