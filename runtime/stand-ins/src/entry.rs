//! What the maths libraries' functions share: their messages, their pointers and their versions.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use cuda_abi::driver::CUDA_ERROR_UNKNOWN;
pub use ptxe_maths::{Error, Result};

unsafe extern "C" {
    /// The major release of CUDA that this file stands in for. ptxe-setup defines it.
    safe static ptxe_cuda_major: u32;
}

/// An address of the host's or of the device's.
pub type Pointer = u64;

/// Programs probe, and call in loops.
fn say_once(text: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().unwrap_or_else(PoisonError::into_inner).insert(text.clone()) {
        ptxe_host::signals::write_to_stderr(&format!("ptxe: {text}\n"));
    }
}

/// The stubs of a library that works come here.
#[unsafe(no_mangle)]
unsafe extern "C" fn ptxe_refuse_function(name: *const c_char) {
    // SAFETY: a stub passes a C string.
    say_once(format!("{} is not supported", unsafe { CStr::from_ptr(name) }.to_string_lossy()));
}

/// Those of one that only loads come here.
#[unsafe(no_mangle)]
unsafe extern "C" fn ptxe_refuse_library(name: *const c_char, title: *const c_char) {
    static SAID: std::sync::Once = std::sync::Once::new();
    // SAFETY: a stub passes C strings.
    let [name, title] = [name, title].map(|it| unsafe { CStr::from_ptr(it) }.to_string_lossy());
    SAID.call_once(|| {
        say_once(format!("{name} is not supported, nor is any other work of {title}'s"))
    });
}

/// Runs an exported function, and says why it refuses. libcuda speaks for its own errors.
pub fn guard(name: &str, body: impl FnOnce() -> Result) -> Result {
    let outcome =
        catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Error::Driver(CUDA_ERROR_UNKNOWN)));
    if let Err(Error::Invalid(cause) | Error::Unsupported(cause)) = outcome {
        say_once(format!("{name}: {cause}"));
    }
    outcome
}

pub fn ensure(holds: bool, rule: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::Invalid(rule)) }
}

pub fn not_null(pointer: Pointer) -> Result<Pointer> {
    ensure(pointer != 0, "a pointer is null").map(|()| pointer)
}

/// Element `index` of an array of the host's.
pub fn read<T: Copy>(array: Pointer, index: i64) -> Result<T> {
    // SAFETY: the function's contract says that the array is there.
    Ok(unsafe { (not_null(array)? as *const T).offset(index as isize).read_unaligned() })
}

pub fn write<T>(place: Pointer, value: T) -> Result {
    // SAFETY: the function's contract says that there is room.
    not_null(place).map(|place| unsafe { (place as *mut T).write_unaligned(value) })
}

pub fn bytes_at<'a>(place: Pointer, count: usize) -> Result<&'a mut [u8]> {
    // SAFETY: the function's contract says that there is room, and that nothing else uses it during the call.
    Ok(unsafe { std::slice::from_raw_parts_mut(not_null(place)? as *mut u8, count) })
}

/// One of a library's versions: that of the headers of CUDA 12, or of 13.
pub fn version([old, new]: [[i32; 3]; 2]) -> [i32; 3] {
    if ptxe_cuda_major == 12 { old } else { new }
}

pub fn runtime_version() -> usize {
    if ptxe_cuda_major == 12 { 12_090 } else { 13_050 }
}

pub fn write_version_part(version: [i32; 3], part: u32, place: Pointer) -> Result {
    write(place, *version.get(part as usize).ok_or(Error::Invalid("the property is unknown"))?)
}

/// Exports functions whose bodies give a `Result`, which the first function turns into the library's status.
macro_rules! export {
    ($status:path; $(fn $name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: $type),*) -> i32 {
            $status($crate::entry::guard(stringify!($name), || $body))
        }
    )*};
}
pub(crate) use export;
