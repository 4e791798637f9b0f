//! User objects: a program's own resources, destroyed when no graph or launch needs them any more.

use std::collections::BTreeMap;
use std::sync::Weak;

use crate::prelude::*;

pub static USER_OBJECTS: Index<Held> = Index::new(CUDA_ERROR_INVALID_VALUE);

/// Each `Arc` of it keeps the resource alive.
pub struct UserObject {
    handle: Handle,
    destroy: unsafe extern "C" fn(*mut c_void),
    data: usize,
}

/// It keeps the handle valid for as long as anyone holds a reference.
pub struct Held {
    object: Weak<UserObject>,
    /// The program's own references: one entry, or none.
    pub references: Mutex<References>,
}

/// Objects, each with the number of references to it.
pub type References = BTreeMap<Handle, (Arc<UserObject>, u32)>;

impl Drop for UserObject {
    fn drop(&mut self) {
        let _ = USER_OBJECTS.remove(self.handle);
        let (destroy, data) = (self.destroy, self.data);
        // The reference promises an internal thread, and the caller may be holding our locks.
        // SAFETY: the program's function, with the program's data.
        let call = move || ptxe_host::call_back(|| unsafe { destroy(data as *mut c_void) });
        if let Err(cause) = ptxe_host::thread::spawn("ptxe-destroy", 8 << 20, call) {
            log::warn!("cannot start a thread to destroy a user object: {cause}");
        }
    }
}

pub fn check_count(count: u32) -> Result {
    ensure((1..=i32::MAX as u32).contains(&count))
}

/// A new object, to which the program has `count` references.
pub fn register(destroy: unsafe extern "C" fn(*mut c_void), data: usize, count: u32) -> Handle {
    let handle = Handle::fresh();
    let object = Arc::new(UserObject { handle, destroy, data });
    let weak = Arc::downgrade(&object);
    let references = Mutex::new([(handle, (object, count))].into());
    USER_OBJECTS.insert(&PROCESS, handle, Arc::new(Held { object: weak, references }));
    handle
}

pub fn retain(references: &mut References, object: Arc<UserObject>, count: u32) -> Result {
    check_count(count)?;
    let (_, held) = references.entry(object.handle).or_insert((object, 0));
    *held = held.checked_add(count).ok_or(INVALID_VALUE)?;
    Ok(())
}

pub fn release(references: &mut References, object: Handle, count: u32) -> Result {
    check_count(count)?;
    let (_, held) = references.get_mut(&object).ok_or(INVALID_VALUE)?;
    *held = held.checked_sub(count).ok_or(INVALID_VALUE)?;
    if *held == 0 {
        references.remove(&object);
    }
    Ok(())
}

pub fn find(object: Handle) -> Result<Arc<UserObject>> {
    USER_OBJECTS.get(object)?.object.upgrade().ok_or(INVALID_VALUE)
}
