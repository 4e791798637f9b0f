//! Handles and lifetimes. A handle is a number that is never used twice, so a stale one is an
//! error and not a crash.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use rustc_hash::FxHashMap;

use crate::error::{Result, error};
use crate::lock;

/// Something that the host holds by a handle of type `*mut Self::Opaque`.
pub trait Object: Any + Send + Sync {
    type Opaque;
    const NAME: &str;
}

static OBJECTS: LazyLock<Mutex<FxHashMap<usize, Arc<dyn Any + Send + Sync>>>> =
    LazyLock::new(Mutex::default);

pub fn insert<T: Object>(object: T) -> *mut T::Opaque {
    static NEXT: AtomicUsize = AtomicUsize::new(0x10000);
    let handle = NEXT.fetch_add(16, Ordering::Relaxed);
    lock(&OBJECTS).insert(handle, Arc::new(object));
    handle as *mut T::Opaque
}

pub fn get<T: Object>(handle: *mut T::Opaque) -> Result<Arc<T>> {
    let object = lock(&OBJECTS).get(&(handle as usize)).cloned();
    object.and_then(|object| object.downcast().ok()).ok_or_else(|| {
        error!(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, "{handle:p} is not a live {}", T::NAME)
    })
}

/// Ends a handle, unless the object is in use.
pub fn destroy<T: Object>(handle: *mut T::Opaque, uses: fn(&T) -> Option<&Uses>) -> Result<Arc<T>> {
    let object = get::<T>(handle)?;
    if let Some(uses) = uses(&object) {
        uses.retire()?;
    }
    lock(&OBJECTS).remove(&(handle as usize));
    Ok(object)
}

/// Counts what depends on an object: submitted commands, and objects made from it.
#[derive(Clone)]
pub struct Uses {
    what: &'static str,
    count: Arc<AtomicUsize>,
}

const RETIRED: usize = usize::MAX;

impl Uses {
    pub fn new(what: &'static str) -> Uses {
        Uses { what, count: Arc::default() }
    }

    pub fn hold(&self) -> Result<Hold> {
        match self.count.fetch_update(Ordering::AcqRel, Ordering::Acquire, |n| n.checked_add(1)) {
            Ok(_) => Ok(Hold(self.count.clone())),
            Err(_) => Err(error!(
                ZE_RESULT_ERROR_INVALID_ARGUMENT,
                "{} is used after it was freed or destroyed", self.what
            )),
        }
    }

    pub fn is_held(&self) -> bool {
        !matches!(self.count.load(Ordering::Acquire), 0 | RETIRED)
    }

    /// Forbids further use.
    pub fn retire(&self) -> Result<()> {
        match self.count.compare_exchange(0, RETIRED, Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => Ok(()),
            Err(_) => Err(error!(
                ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE,
                "{} is still used by unfinished commands or by objects made from it", self.what
            )),
        }
    }
}

pub struct Hold(Arc<AtomicUsize>);

impl Drop for Hold {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::AcqRel);
    }
}
