//! cuDNN's version and its handles. It computes nothing.

use std::ffi::{CStr, c_char, c_void};

/// That of the header whose functions are exported.
const VERSION: [i32; 3] = [9, 29, 0];

const SUCCESS: i32 = 0;
const BAD_PARAM: i32 = 2000;
const BAD_PARAM_NULL_POINTER: i32 = 2002;
const NOT_SUPPORTED: i32 = 3000;

struct Handle {
    stream: *mut c_void,
}

fn give<T>(place: Option<&mut T>, value: impl FnOnce() -> T) -> i32 {
    place.map_or(BAD_PARAM_NULL_POINTER, |place| {
        *place = value();
        SUCCESS
    })
}

#[unsafe(no_mangle)]
extern "C" fn cudnnGetVersion() -> usize {
    (VERSION[0] * 10_000 + VERSION[1] * 100 + VERSION[2]) as usize
}

#[unsafe(no_mangle)]
extern "C" fn cudnnGetProperty(part: u32, value: Option<&mut i32>) -> i32 {
    VERSION.get(part as usize).map_or(BAD_PARAM, |&number| give(value, || number))
}

#[unsafe(no_mangle)]
extern "C" fn cudnnGetCudartVersion() -> usize {
    13_050
}

#[unsafe(no_mangle)]
extern "C" fn cudnnGetMaxDeviceVersion() -> usize {
    800
}

#[unsafe(no_mangle)]
extern "C" fn cudnnGetErrorString(status: i32) -> *const c_char {
    let name: &CStr = match status {
        SUCCESS => c"CUDNN_STATUS_SUCCESS",
        BAD_PARAM => c"CUDNN_STATUS_BAD_PARAM",
        BAD_PARAM_NULL_POINTER => c"CUDNN_STATUS_BAD_PARAM_NULL_POINTER",
        NOT_SUPPORTED => c"CUDNN_STATUS_NOT_SUPPORTED",
        _ => c"an unknown status of cuDNN",
    };
    name.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn cudnnGetLastErrorString(text: Option<&mut c_char>, room: usize) {
    give(text.filter(|_| room > 0), || 0);
}

#[unsafe(no_mangle)]
extern "C" fn cudnnCreate(handle: Option<&mut *mut Handle>) -> i32 {
    give(handle, || Box::into_raw(Box::new(Handle { stream: std::ptr::null_mut() })))
}

#[unsafe(no_mangle)]
extern "C" fn cudnnDestroy(_handle: Option<Box<Handle>>) -> i32 {
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn cudnnSetStream(handle: Option<&mut Handle>, stream: *mut c_void) -> i32 {
    give(handle, || Handle { stream })
}

#[unsafe(no_mangle)]
extern "C" fn cudnnGetStream(handle: Option<&Handle>, stream: Option<&mut *mut c_void>) -> i32 {
    handle.map_or(BAD_PARAM_NULL_POINTER, |handle| give(stream, || handle.stream))
}
