//! Host functions that run in stream order.

use ptxe_runtime::Command;

use crate::objects::graph::work::Work;
use crate::objects::target::Target;
use crate::prelude::*;

pub unsafe fn cuLaunchHostFunc(stream: Handle, function: CUhostFn, data: *mut c_void) -> Result {
    let parameters = CUDA_HOST_NODE_PARAMS { fn_: function, userData: data };
    Target::of(stream)?.enqueue(unsafe { Work::host(parameters) }?)
}

/// The mode chooses between spinning and sleeping.
pub unsafe fn cuLaunchHostFunc_v2(
    stream: Handle,
    function: CUhostFn,
    data: *mut c_void,
    _mode: u32,
) -> Result {
    unsafe { cuLaunchHostFunc(stream, function, data) }
}

pub unsafe fn cuStreamAddCallback(
    stream: Handle,
    callback: CUstreamCallback,
    data: *mut c_void,
    flags: u32,
) -> Result {
    ensure(flags == 0)?;
    let (callback, data) = (callback.ok_or(INVALID_VALUE)?, data as usize);
    let command = Command::host(move |status| {
        let code = status.map_or_else(|error| Error::from(error).0, |()| CUDA_SUCCESS);
        // SAFETY: the caller's function, with the caller's data.
        unsafe { callback(stream.raw(), code, data as *mut c_void) }
    });
    Ok(Target::of(stream)?.ordered()?.core.submit(&command)?)
}
