//! Objects behind numbers that are never used again, so a stale handle is an error and no more.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cuda_abi::driver::CUDA_ERROR_NOT_INITIALIZED;

use crate::entry::{Error, Result};

/// What a handle gives that is not one of these.
pub const UNKNOWN: Error = Error::Driver(CUDA_ERROR_NOT_INITIALIZED);

type Objects<T> = BTreeMap<u64, Arc<Mutex<T>>>;

/// The last handle, and the live objects.
pub struct Handles<T>(Mutex<(u64, Objects<T>)>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self(Mutex::new((0, BTreeMap::new())))
    }

    pub fn add(&self, object: T) -> u64 {
        let (last, objects) = &mut *lock(&self.0);
        *last += 1;
        objects.insert(*last, Arc::new(Mutex::new(object)));
        *last
    }

    pub fn with<R>(&self, handle: u64, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let object = lock(&self.0).1.get(&handle).cloned().ok_or(UNKNOWN)?;
        work(&mut lock(&object))
    }

    pub fn remove(&self, handle: u64) -> Result {
        // The object may free memory of the device's, which must not happen under the lock.
        let object = lock(&self.0).1.remove(&handle);
        object.map(drop).ok_or(UNKNOWN)
    }
}
