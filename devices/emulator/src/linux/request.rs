//! An ioctl's argument, the memory that it points at, and the ways to refuse it.

use std::ffi::c_void;

use rustix::io::Errno;

pub enum Refusal {
    /// As Linux would answer.
    Linux(Errno),
    /// What is not modelled, to follow "the emulator does not know".
    Unknown(String),
}

pub type Outcome<T = ()> = Result<T, Refusal>;

impl From<Errno> for Refusal {
    fn from(error: Errno) -> Self {
        Refusal::Linux(error)
    }
}

pub fn unknown<T>(what: impl Into<String>) -> Outcome<T> {
    Err(Refusal::Unknown(what.into()))
}

/// Refuses the bits of a field that are not among those `known`.
pub fn only_known(field: &str, value: impl Into<u64>, known: u64) -> Outcome {
    match value.into() & !known {
        0 => Ok(()),
        rest => unknown(format!("{field} {rest:#x}")),
    }
}

pub struct Request {
    number: u32,
    argument: *mut c_void,
}

impl Request {
    /// # Safety
    ///
    /// The argument has the size that the number says. It, and each [`Pointer`] in it, is valid as
    /// Linux's headers demand.
    pub unsafe fn new(number: u32, argument: *mut c_void) -> Self {
        Request { number, argument }
    }

    /// Its number among DRM's ioctls.
    pub fn code(&self) -> Outcome<u8> {
        if (self.number >> 8) as u8 == b'd' { Ok(self.number as u8) } else { self.unknown() }
    }

    /// `T` is one of the plain structures of Linux's headers.
    pub fn argument<T>(&mut self) -> Outcome<&mut T> {
        if (self.number >> 16 & 0x3fff) as usize != size_of::<T>() {
            return self.unknown();
        }
        // SAFETY: it has that size, and any bits are a value.
        Ok(unsafe { self.argument.cast::<T>().as_mut() }.ok_or(Errno::FAULT)?)
    }

    pub fn unknown<T>(&self) -> Outcome<T> {
        unknown(format!("the ioctl {:#010x}", self.number))
    }
}

/// A field of an argument that holds an address in the process. Only a [`Request`] gives one.
#[repr(transparent)]
pub struct Pointer<T>(*mut T);

impl<T> Pointer<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn address(&self) -> u64 {
        self.0 as u64
    }

    /// For a field whose type depends on another.
    pub fn cast<U>(&self) -> Pointer<U> {
        Pointer(self.0.cast())
    }

    /// `count` is what the request says of it.
    pub fn items(&mut self, count: usize) -> Outcome<&mut [T]> {
        match count {
            0 => Ok(&mut []),
            _ if self.is_null() || !self.0.is_aligned() => Err(Errno::FAULT.into()),
            // SAFETY: by the contract of `Request::new`.
            _ => Ok(unsafe { std::slice::from_raw_parts_mut(self.0, count) }),
        }
    }

    pub fn item(&mut self) -> Outcome<&mut T> {
        Ok(&mut self.items(1)?[0])
    }
}

/// The answer to a query, built field by field.
#[derive(Default)]
pub struct Answer(pub Vec<u8>);

impl Answer {
    pub fn u16s<const N: usize>(mut self, values: [u16; N]) -> Self {
        self.0.extend(values.into_iter().flat_map(u16::to_le_bytes));
        self
    }

    pub fn u32s<const N: usize>(mut self, values: [u32; N]) -> Self {
        self.0.extend(values.into_iter().flat_map(u32::to_le_bytes));
        self
    }

    pub fn u64s<const N: usize>(mut self, values: [u64; N]) -> Self {
        self.0.extend(values.into_iter().flat_map(u64::to_le_bytes));
        self
    }

    /// A caller asks with no room at first, to learn the size, which this returns.
    pub fn deliver(self, place: &mut Pointer<u8>, room: u32) -> Outcome<u32> {
        match room as usize {
            0 => {}
            room if room < self.0.len() => return Err(Errno::INVAL.into()),
            _ => place.items(self.0.len())?.copy_from_slice(&self.0),
        }
        Ok(self.0.len() as u32)
    }
}
