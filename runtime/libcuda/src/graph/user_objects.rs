//! User objects: a program's own resources, destroyed when no graph or launch needs them any more.

use std::sync::Weak;

use super::GRAPHS;
use crate::prelude::*;

static OBJECTS: Registry<Owner> = Registry::new(CUDA_ERROR_INVALID_VALUE);

/// Each `Arc` of it keeps the resource alive.
pub struct UserObject {
    handle: Handle,
    destroy: unsafe extern "C" fn(*mut c_void),
    data: usize,
}

/// It keeps the handle valid for as long as anyone holds a reference.
struct Owner {
    object: Weak<UserObject>,
    /// The program's own references: one entry, or none.
    references: Mutex<References>,
}

/// Objects, each with the number of references to it.
pub type References = Vec<(Arc<UserObject>, u32)>;

impl Drop for UserObject {
    fn drop(&mut self) {
        let _ = OBJECTS.remove(self.handle);
        let (destroy, data) = (self.destroy, self.data);
        // The reference promises an internal thread, and the caller may be holding our locks.
        // SAFETY: the program's function, with the program's data.
        let call = move || ptxe_host::call_back(|| unsafe { destroy(data as *mut c_void) });
        if let Err(cause) = ptxe_host::thread::spawn("ptxe-destroy", 8 << 20, call) {
            log::warn!("cannot start a thread to destroy a user object: {cause}");
        }
    }
}

fn check_count(count: u32) -> Result {
    ensure((1..=i32::MAX as u32).contains(&count))
}

fn retain(references: &mut References, object: Arc<UserObject>, count: u32) -> Result {
    check_count(count)?;
    match references.iter_mut().find(|(held, _)| held.handle == object.handle) {
        Some((_, held)) => *held = held.checked_add(count).ok_or(INVALID_VALUE)?,
        None => references.push((object, count)),
    }
    Ok(())
}

fn release(references: &mut References, object: Handle, count: u32) -> Result {
    check_count(count)?;
    let (_, held) =
        references.iter_mut().find(|(held, _)| held.handle == object).ok_or(INVALID_VALUE)?;
    *held = held.checked_sub(count).ok_or(INVALID_VALUE)?;
    references.retain(|(_, held)| *held > 0);
    Ok(())
}

fn find(object: Handle) -> Result<Arc<UserObject>> {
    OBJECTS.get(object)?.object.upgrade().ok_or(INVALID_VALUE)
}

pub unsafe fn cuUserObjectCreate(
    out: Out<CUuserObject>,
    data: *mut c_void,
    destroy: CUhostFn,
    count: u32,
    flags: u32,
) -> Result {
    check_count(count)?;
    ensure(flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)?;
    let (destroy, data) = (destroy.ok_or(INVALID_VALUE)?, data as usize);
    out.set_with(|| {
        let handle = Handle::fresh();
        let object = Arc::new(UserObject { handle, destroy, data });
        let owner = Owner {
            object: Arc::downgrade(&object),
            references: Mutex::new(vec![(object, count)]),
        };
        OBJECTS.insert(handle, Arc::new(owner));
        Ok(handle.raw())
    })
}

pub fn cuUserObjectRetain(object: Handle, count: u32) -> Result {
    retain(&mut OBJECTS.get(object)?.references.lock(), find(object)?, count)
}

pub fn cuUserObjectRelease(object: Handle, count: u32) -> Result {
    release(&mut OBJECTS.get(object)?.references.lock(), object, count)
}

pub fn cuGraphRetainUserObject(graph: Handle, object: Handle, count: u32, flags: u32) -> Result {
    ensure(flags <= CU_GRAPH_USER_OBJECT_MOVE)?;
    let (graph, retained) = (GRAPHS.get(graph)?, find(object)?);
    if flags == CU_GRAPH_USER_OBJECT_MOVE {
        cuUserObjectRelease(object, count)?;
    }
    retain(&mut graph.user_objects.lock(), retained, count)
}

pub fn cuGraphReleaseUserObject(graph: Handle, object: Handle, count: u32) -> Result {
    release(&mut GRAPHS.get(graph)?.user_objects.lock(), object, count)
}
