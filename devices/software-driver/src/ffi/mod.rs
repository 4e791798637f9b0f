//! The C entry points. Each takes what Level Zero's function of the same name takes, and its
//! caller keeps that function's promises about pointers.

#![allow(non_snake_case, clippy::too_many_arguments)]

mod device;
mod list;
mod memory;
mod module;
mod sharing;
mod sync;
mod virtual_memory;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use level_zero_sys::*;

use self::{device::*, list::*, memory::*, module::*, sharing::*, sync::*, virtual_memory::*};
use crate::error::{Error, Result, ensure, error};

macro_rules! entry_points {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) = $table:ident[$slot:literal] since $minor:literal;)*) => {
        /// The software driver's entry points.
        pub fn api() -> Api {
            Api {
                $($name: {
                    unsafe extern "C" fn entry($($parameter: $type),*) -> ze_result_t {
                        let function: unsafe fn($($type),*) -> Result<()> = $name;
                        report(|| unsafe { function($($parameter),*) })
                    }
                    entry
                },)*
            }
        }
    };
}
for_each_function!(entry_points);

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

fn report(call: impl FnOnce() -> Result<()>) -> ze_result_t {
    let result = ptxe_host::enter(|| catch_unwind(AssertUnwindSafe(call)));
    let Err(error) = result.unwrap_or_else(|panic| Err(Error::from_panic(panic))) else {
        return ZE_RESULT_SUCCESS;
    };
    let text = CString::new(error.message.replace('\0', "")).unwrap_or_default();
    // A call from a destructor may come after the thread's storage has gone.
    let _ = LAST_ERROR.try_with(|last| last.replace(text));
    error.code
}

unsafe fn zeDriverGetLastErrorDescription(
    _: ze_driver_handle_t,
    text: *mut *const c_char,
) -> Result<()> {
    let last = LAST_ERROR.try_with(|last| last.borrow().as_ptr());
    unsafe { write(text, last.unwrap_or(c"".as_ptr())) }
}

fn null_pointer<T>() -> Error {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    error!(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "a pointer to {name} is null")
}

unsafe fn read<'a, T>(pointer: *const T) -> Result<&'a T> {
    unsafe { pointer.as_ref() }.ok_or_else(null_pointer::<T>)
}

unsafe fn edit<'a, T>(pointer: *mut T) -> Result<&'a mut T> {
    unsafe { pointer.as_mut() }.ok_or_else(null_pointer::<T>)
}

unsafe fn write<T>(pointer: *mut T, value: T) -> Result<()> {
    unsafe { write_with(pointer, || Ok(value)) }
}

/// Makes the value only if there is a place for it.
unsafe fn write_with<T>(pointer: *mut T, make: impl FnOnce() -> Result<T>) -> Result<()> {
    if pointer.is_null() {
        return Err(null_pointer::<T>());
    }
    unsafe { pointer.write(make()?) };
    Ok(())
}

unsafe fn write_optional<T>(pointer: *mut T, value: T) {
    if !pointer.is_null() {
        unsafe { pointer.write(value) };
    }
}

unsafe fn slice<'a, T>(pointer: *const T, length: usize) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() {
        return Err(null_pointer::<T>());
    }
    Ok(unsafe { std::slice::from_raw_parts(pointer, length) })
}

/// Where an array is optional, Level Zero blames the count for a null one.
fn check_optional_array<T>(pointer: *mut T, count: u32) -> Result<()> {
    ensure!(
        count == 0 || !pointer.is_null(),
        ZE_RESULT_ERROR_INVALID_SIZE,
        "a null array has no {count} elements"
    );
    Ok(())
}

unsafe fn text<'a>(pointer: *const c_char) -> Result<std::borrow::Cow<'a, str>> {
    if pointer.is_null() {
        return Err(null_pointer::<c_char>());
    }
    Ok(unsafe { CStr::from_ptr(pointer) }.to_string_lossy())
}

/// Reads a descriptor, which must have the right `stype`.
unsafe fn descriptor<'a, T>(pointer: *const T, stype: ze_structure_type_t) -> Result<&'a T> {
    let descriptor = unsafe { read(pointer) }?;
    let found = unsafe { (*pointer.cast::<ze_base_desc_t>()).stype };
    ensure!(
        found == stype,
        ZE_RESULT_ERROR_INVALID_ARGUMENT,
        "a descriptor has stype {found:#x} in place of {stype:#x}"
    );
    Ok(descriptor)
}

/// Finds an extension in a `pNext` chain. `T` is the type that `stype` names.
unsafe fn extension<T>(mut next: *const c_void, stype: ze_structure_type_t) -> Option<*mut T> {
    while let Some(base) = unsafe { next.cast::<ze_base_desc_t>().as_ref() } {
        if base.stype == stype {
            return Some(next.cast_mut().cast());
        }
        next = base.pNext;
    }
    None
}

/// Level Zero's way with lists: a count of 0 or a null array asks for the length.
unsafe fn enumerate<T: Copy>(count: *mut u32, array: *mut T, items: &[T]) -> Result<()> {
    let count = unsafe { edit(count) }?;
    if *count == 0 || array.is_null() {
        *count = items.len() as u32;
    } else {
        *count = (*count).min(items.len() as u32);
        unsafe { array.copy_from(items.as_ptr(), *count as usize) };
    }
    Ok(())
}

/// As [`enumerate`], for one structure of properties whose header belongs to the caller.
unsafe fn enumerate_one<T>(
    count: *mut u32,
    array: *mut T,
    fill: impl FnOnce(&mut T),
) -> Result<()> {
    let count = unsafe { edit(count) }?;
    if *count > 0 && !array.is_null() {
        fill(unsafe { &mut *array });
    }
    *count = 1;
    Ok(())
}

fn timeout(nanoseconds: u64) -> Option<Duration> {
    (nanoseconds != u64::MAX).then(|| Duration::from_nanos(nanoseconds))
}
