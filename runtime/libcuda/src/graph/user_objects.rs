//! User objects: a program's own resources, destroyed when no graph or launch needs them any more.

use super::GRAPHS;
use crate::prelude::*;

static OBJECTS: Registry<Owner> = Registry::new(CUDA_ERROR_INVALID_VALUE);

/// Each `Arc` of it keeps the resource alive.
pub struct UserObject {
    handle: Handle,
    destroy: unsafe extern "C" fn(*mut c_void),
    data: usize,
}

/// The program's own references.
struct Owner {
    object: Arc<UserObject>,
    count: Mutex<u32>,
}

/// References that a graph holds.
pub type References = Vec<(Arc<UserObject>, u32)>;

impl Drop for UserObject {
    fn drop(&mut self) {
        let (destroy, data) = (self.destroy, self.data);
        // The reference promises an internal thread, and the caller may be holding our locks.
        // SAFETY: the program's function, with the program's data.
        let call = move || unsafe { destroy(data as *mut c_void) };
        if let Err(cause) = std::thread::Builder::new().spawn(call) {
            log::warn!("cannot start a thread to destroy a user object: {cause}");
        }
    }
}

fn check_count(count: u32) -> Result {
    ensure((1..=i32::MAX as u32).contains(&count))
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
    let make = |handle| Owner {
        object: Arc::new(UserObject { handle, destroy, data }),
        count: Mutex::new(count),
    };
    out.set_with(|| Ok(OBJECTS.add(make).object.handle.raw()))
}

pub fn cuUserObjectRetain(object: Handle, count: u32) -> Result {
    check_count(count)?;
    let owner = OBJECTS.get(object)?;
    let mut held = owner.count.lock();
    *held = held.checked_add(count).ok_or(INVALID_VALUE)?;
    Ok(())
}

pub fn cuUserObjectRelease(object: Handle, count: u32) -> Result {
    check_count(count)?;
    let owner = OBJECTS.get(object)?;
    let mut held = owner.count.lock();
    *held = held.checked_sub(count).ok_or(INVALID_VALUE)?;
    if *held == 0 { OBJECTS.remove(object).map(drop) } else { Ok(()) }
}

pub fn cuGraphRetainUserObject(graph: Handle, object: Handle, count: u32, flags: u32) -> Result {
    check_count(count)?;
    ensure(flags <= CU_GRAPH_USER_OBJECT_MOVE)?;
    let (graph, retained) = (GRAPHS.get(graph)?, OBJECTS.get(object)?.object.clone());
    if flags == CU_GRAPH_USER_OBJECT_MOVE {
        cuUserObjectRelease(object, count)?;
    }
    let mut references = graph.user_objects.lock();
    match references.iter_mut().find(|(held, _)| held.handle == object) {
        Some((_, held)) => *held = held.saturating_add(count),
        None => references.push((retained, count)),
    }
    Ok(())
}

pub fn cuGraphReleaseUserObject(graph: Handle, object: Handle, count: u32) -> Result {
    check_count(count)?;
    let graph = GRAPHS.get(graph)?;
    let mut references = graph.user_objects.lock();
    let (_, held) =
        references.iter_mut().find(|(held, _)| held.handle == object).ok_or(INVALID_VALUE)?;
    *held = held.checked_sub(count).ok_or(INVALID_VALUE)?;
    references.retain(|(_, held)| *held > 0);
    Ok(())
}
