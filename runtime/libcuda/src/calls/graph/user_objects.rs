//! Counting the references to user objects.

use crate::objects::graph::GRAPHS;
use crate::objects::graph::user_object::{self, USER_OBJECTS, check_count, find, release, retain};
use crate::prelude::*;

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
    out.set_with(|| Ok(user_object::register(destroy, data, count).raw()))
}

pub fn cuUserObjectRetain(object: Handle, count: u32) -> Result {
    retain(&mut USER_OBJECTS.get(object)?.references.lock(), find(object)?, count)
}

pub fn cuUserObjectRelease(object: Handle, count: u32) -> Result {
    release(&mut USER_OBJECTS.get(object)?.references.lock(), object, count)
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
