//! Handles are numbers that are never reused, so a stale or wild one is simply not found.

use std::collections::HashMap;
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cuda_abi::driver::CUresult;
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Handle(usize);

impl Handle {
    pub const NULL: Self = Self(0);
    const FIRST: usize = 0x1000_0000;

    /// Unique among all kinds of object.
    pub fn fresh() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(Handle::FIRST);
        Self(NEXT.fetch_add(16, Ordering::Relaxed))
    }

    pub fn raw(self) -> *mut c_void {
        std::ptr::without_provenance_mut(self.0)
    }

    /// A small number, for the calls that give an object's id.
    pub fn id(self) -> u64 {
        ((self.0 - Self::FIRST) / 16 + 1) as u64
    }
}

impl From<*mut c_void> for Handle {
    fn from(raw: *mut c_void) -> Self {
        Self(raw.addr())
    }
}

/// The live objects of one kind.
pub struct Registry<T> {
    objects: RwLock<FxHashMap<Handle, Arc<T>>>,
    /// The error for a handle that is not here.
    unknown: CUresult,
}

impl<T> Registry<T> {
    pub const fn new(unknown: CUresult) -> Self {
        Self { objects: RwLock::new(HashMap::with_hasher(FxBuildHasher)), unknown }
    }

    pub fn add(&self, make: impl FnOnce(Handle) -> T) -> Arc<T> {
        let handle = Handle::fresh();
        self.insert(handle, Arc::new(make(handle)))
    }

    pub fn insert(&self, handle: Handle, object: Arc<T>) -> Arc<T> {
        self.objects.write().insert(handle, object.clone());
        object
    }

    pub fn get(&self, handle: Handle) -> Result<Arc<T>> {
        self.objects.read().get(&handle).cloned().ok_or(Error(self.unknown))
    }

    pub fn remove(&self, handle: Handle) -> Result<Arc<T>> {
        self.objects.write().remove(&handle).ok_or(Error(self.unknown))
    }

    /// The objects are dropped by the caller, outside the lock.
    pub fn remove_where(&self, is_dead: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        self.objects
            .write()
            .extract_if(|_, object| is_dead(object))
            .map(|(_, object)| object)
            .collect()
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.objects.read().values().cloned().collect()
    }
}
