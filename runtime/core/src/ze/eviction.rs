//! Keeps Intel's driver from using memory that is being freed.
//!
//! On `i915`, each submission goes through all resident memory twice, the second time with no lock.
//! The driver also lists memory anew each time that it is made resident, and a free takes only some
//! of those entries.

use std::ffi::c_void;
use std::time::Duration;

use parking_lot::{RwLock, RwLockReadGuard};
use ptxe_host::fork;

use super::Context;

/// A call that takes longer is waiting for the card, which may be waiting for the freeing thread.
const PATIENCE: Duration = Duration::from_millis(250);

static CALLS: RwLock<()> = RwLock::new(());

/// To be held during a call that may submit. A forked child makes none, and may find the lock taken.
#[inline]
pub(super) fn announce_call() -> Option<RwLockReadGuard<'static, ()>> {
    (!fork::is_child()).then(|| CALLS.read())
}

impl Context {
    /// Comes before memory is unmapped or freed.
    pub(super) fn evict(&self, address: u64, size: usize) {
        // From Xe2 on, there is only `xe`.
        if !self.driver.is_library || self.device.properties.ip_version[0] >= 20 {
            return;
        }
        let (context, device, pointer) =
            (self.handle.0, self.device.handle.0, address as *mut c_void);
        if call!(self.driver, zeContextEvictMemory(context, device, pointer, size)).is_ok() {
            drop(CALLS.try_write_for(PATIENCE));
        }
    }
}
