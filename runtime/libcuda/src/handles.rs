//! Handles, and who owns the objects behind them. A handle is a number that is never reused, so a
//! stale or wild one is simply not found.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Weak};

use cuda_abi::driver::CUresult;
use parking_lot::{Mutex, RwLock};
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

/// Holds objects, which end with it unless they are released earlier. The process, a context, a
/// module, a library and a graph each have one.
#[derive(Default)]
pub struct Owner(Arc<Belongings>);

type Belongings = Mutex<FxHashMap<Handle, Box<dyn Send>>>;

/// The owner of what belongs to no context.
pub static PROCESS: LazyLock<Owner> = LazyLock::new(Owner::default);

/// A place among an owner's belongings.
#[derive(Clone)]
pub struct Claim {
    owner: Weak<Belongings>,
    pub ticket: Handle,
}

impl Owner {
    pub fn claim(&self) -> Claim {
        Claim { owner: Arc::downgrade(&self.0), ticket: Handle::fresh() }
    }

    pub fn keep(&self, ticket: Handle, object: impl Send + 'static) {
        self.0.lock().insert(ticket, Box::new(object));
    }

    pub fn release_all(&self) {
        let _dropped_outside_the_lock = std::mem::take(&mut *self.0.lock());
    }
}

impl Claim {
    pub fn release(&self) {
        let Some(owner) = self.owner.upgrade() else { return };
        let _dropped_outside_the_lock = owner.lock().remove(&self.ticket);
    }
}

/// Finds the objects of one kind by their handles. It owns none of them.
pub struct Index<T> {
    entries: RwLock<FxHashMap<Handle, (Weak<T>, Claim)>>,
    /// The error for a handle that is not here.
    unknown: CUresult,
}

/// What an owner holds: an object, and the validity of its handle.
struct Listed<T: 'static> {
    index: &'static Index<T>,
    handle: Handle,
    ticket: Handle,
    _object: Arc<T>,
}

impl<T> Drop for Listed<T> {
    fn drop(&mut self) {
        if let Entry::Occupied(entry) = self.index.entries.write().entry(self.handle)
            && entry.get().1.ticket == self.ticket
        {
            entry.remove();
        }
    }
}

impl<T: Send + Sync> Index<T> {
    pub const fn new(unknown: CUresult) -> Self {
        Self { entries: RwLock::new(HashMap::with_hasher(FxBuildHasher)), unknown }
    }

    pub fn add(&'static self, owner: &Owner, make: impl FnOnce(Handle) -> T) -> Arc<T> {
        let handle = Handle::fresh();
        self.insert(owner, handle, Arc::new(make(handle)))
    }

    pub fn insert(&'static self, owner: &Owner, handle: Handle, object: Arc<T>) -> Arc<T> {
        let claim = owner.claim();
        let ticket = claim.ticket;
        let replaced = self.entries.write().insert(handle, (Arc::downgrade(&object), claim));
        owner.keep(ticket, Listed { index: self, handle, ticket, _object: object.clone() });
        replaced.inspect(|(_, claim)| claim.release());
        object
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Result<Arc<T>> {
        let entries = self.entries.read();
        entries.get(&handle).and_then(|(object, _)| object.upgrade()).ok_or(Error(self.unknown))
    }

    /// Takes the object from its owner.
    pub fn remove(&self, handle: Handle) -> Result<Arc<T>> {
        let (object, claim) = self.entries.write().remove(&handle).ok_or(Error(self.unknown))?;
        let object = object.upgrade();
        claim.release();
        object.ok_or(Error(self.unknown))
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.entries.read().values().filter_map(|(object, _)| object.upgrade()).collect()
    }
}
