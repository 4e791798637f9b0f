//! The pointers that callers pass. Each is null, or valid for what the reference says of it.
//!
//! Only the generated exports, and `unsafe` functions, make these types from raw pointers.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::error::{INVALID_VALUE, Result, ensure};

/// Where a result goes.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// A record or an array to read.
#[repr(transparent)]
pub struct In<T>(*const T);

/// A C string.
#[repr(transparent)]
pub struct Text(*const c_char);

/// A caller's record, kept only to be handed back.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Plain<T>(pub T);

// SAFETY: nothing here follows the record's pointers.
unsafe impl<T: Copy> Send for Plain<T> {}
// SAFETY: as above.
unsafe impl<T: Copy> Sync for Plain<T> {}

impl<T> From<*mut T> for Out<T> {
    fn from(pointer: *mut T) -> Self {
        Self(pointer)
    }
}

impl<T> From<*const T> for In<T> {
    fn from(pointer: *const T) -> Self {
        Self(pointer)
    }
}

impl<T> From<*mut T> for In<T> {
    fn from(pointer: *mut T) -> Self {
        Self(pointer)
    }
}

impl From<*const c_char> for Text {
    fn from(pointer: *const c_char) -> Self {
        Self(pointer)
    }
}

impl<T: Copy> Out<T> {
    pub fn null() -> Self {
        Self(std::ptr::null_mut())
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn set(&self, value: T) -> Result {
        self.set_with(|| Ok(value))
    }

    /// For a result that makes something, which must not be made if it has nowhere to go.
    pub fn set_with(&self, make: impl FnOnce() -> Result<T>) -> Result {
        ensure(!self.is_null())?;
        let value = make()?;
        // SAFETY: see the module's comment.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    /// For a result that the caller may decline.
    pub fn offer(&self, value: T) {
        let _ = self.set(value);
    }

    /// For an argument that is both read and written.
    pub fn get(&self) -> Result<T> {
        In::from(self.0).get()
    }

    /// The caller has said that there is room for all of `values`.
    pub fn set_all(&self, values: impl IntoIterator<Item = T>) -> Result {
        ensure(!self.is_null())?;
        (0..).zip(values).try_for_each(|(index, value)| Self(self.0.wrapping_add(index)).set(value))
    }
}

impl Out<c_char> {
    /// Writes as much of `text` as fits in `room` bytes, with a NUL. Gives the bytes written.
    pub fn set_text(&self, text: &str, room: usize) -> Result<usize> {
        ensure(room > 0)?;
        let length = text.len().min(room - 1);
        self.set_all(text.bytes().take(length).chain([0]).map(|byte| byte as c_char))?;
        Ok(length + 1)
    }
}

impl Out<std::ffi::c_void> {
    /// For an attribute, whose type depends on another argument.
    pub fn set_as<T: Copy>(&self, value: T) -> Result {
        Out(self.0.cast()).set(value)
    }
}

impl In<std::ffi::c_void> {
    pub fn get_as<T: Copy>(&self) -> Result<T> {
        In(self.0.cast::<T>()).get()
    }
}

impl<T: Copy> In<T> {
    pub fn null() -> Self {
        Self(std::ptr::null())
    }

    pub fn get(&self) -> Result<T> {
        ensure(!self.0.is_null())?;
        // SAFETY: see the module's comment.
        Ok(unsafe { self.0.read_unaligned() })
    }

    /// The caller has said that there are `count` items.
    pub fn items(&self, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        ensure(!self.0.is_null() && self.0.is_aligned())?;
        ensure(count <= isize::MAX as usize / size_of::<T>().max(1))?;
        // SAFETY: see the module's comment.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }
}

impl Text {
    fn bytes(&self) -> Result<&[u8]> {
        ensure(!self.0.is_null())?;
        // SAFETY: see the module's comment.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn get(&self) -> Result<&str> {
        std::str::from_utf8(self.bytes()?).map_err(|_| INVALID_VALUE)
    }

    pub fn path(&self) -> Result<&Path> {
        Ok(Path::new(OsStr::from_bytes(self.bytes()?)))
    }
}
