//! The descriptors. A program may keep one in memory of its own and copy it, so each is plain bytes: a mark, and then its
//! attributes in the order of its table. Each fits the room that CUDA 12's header gives it.

use crate::cublas::status;
use crate::entry::{Error, Pointer, Result, bytes_at, ensure, export, not_null, write};

pub struct Kind {
    mark: [u8; 4],
    room: usize,
    /// Each attribute's number, size and default.
    attributes: &'static [(u32, usize, i64)],
}

#[rustfmt::skip]
pub const LAYOUT: Kind = Kind { mark: *b"ptxL", room: 64, attributes: &[
    (0, 4, 0), (1, 4, 0), (2, 8, 0), (3, 8, 0), (4, 8, 0), (5, 4, 1), (6, 8, 0), (7, 8, 0), (8, 4, 0),
] };
#[rustfmt::skip]
pub const MATMUL: Kind = Kind { mark: *b"ptxM", room: 256, attributes: &[
    (0, 4, 0), (1, 4, 0), (2, 4, 0), (3, 4, 0), (4, 4, 0), (5, 4, 0), (6, 4, 2), (7, 4, 1), (8, 8, 0), (10, 8, 0),
    (11, 8, 0), (12, 8, 0), (13, 8, 0), (14, 8, 0), (15, 4, 0), (17, 8, 0), (18, 8, 0), (19, 8, 0), (20, 8, 0),
    (21, 8, 0), (22, 4, -1), (23, 8, 0), (24, 8, 0), (25, 1, 0), (26, 4, -1), (27, 4, 0), (28, 4, 0), (29, 8, 0),
    (30, 8, 0), (31, 4, 0), (32, 4, 0), (33, 4, 0), (34, 4, 0), (35, 4, 0), (36, 8, 0), (37, 4, 0), (38, 8, 0),
    (39, 8, 0), (40, 8, 0), (41, 4, 0x8000),
] };
pub const TRANSFORM: Kind =
    Kind { mark: *b"ptxT", room: 64, attributes: &[(0, 4, 0), (1, 4, 0), (2, 4, 0), (3, 4, 0)] };
#[rustfmt::skip]
pub const PREFERENCE: Kind = Kind { mark: *b"ptxP", room: 64, attributes: &[
    (0, 4, 0), (1, 8, 0), (3, 4, 7), (5, 4, 256), (6, 4, 256), (7, 4, 256), (8, 4, 256), (9, 4, 0), (12, 8, -1), (16, 4, 0),
] };
#[rustfmt::skip]
pub const ALGORITHM: Kind = Kind { mark: *b"ptxA", room: 64, attributes: &[
    (0, 4, 0), (1, 4, 0), (2, 4, 1), (3, 4, 0), (4, 4, 0), (5, 4, 0), (6, 4, 0), (7, 2, 0), (8, 2, 0),
] };

#[derive(Clone, Copy)]
pub struct Descriptor {
    kind: &'static Kind,
    address: Pointer,
}

impl Kind {
    pub fn at(&'static self, address: Pointer) -> Result<Descriptor> {
        ensure(
            bytes_at(address, 4)? == self.mark,
            "a descriptor is of another kind, or was never made",
        )?;
        Ok(Descriptor { kind: self, address })
    }

    /// `given` has the attributes that do not start as their defaults.
    pub fn initialise(
        &'static self,
        address: Pointer,
        room: usize,
        given: &[(u32, i64)],
    ) -> Result {
        ensure(room >= self.room, "the descriptor has too little room")?;
        let (mark, rest) = bytes_at(address, self.room)?.split_at_mut(4);
        mark.copy_from_slice(&self.mark);
        rest.fill(0);
        let defaults = self.attributes.iter().map(|&(number, _, default)| (number, default));
        for (number, value) in defaults.chain(given.iter().copied()) {
            self.at(address)?
                .bytes(number)
                .map(|bytes| bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]))?;
        }
        Ok(())
    }

    fn create(&'static self, handle: Pointer, given: &[(u32, i64)]) -> Result {
        not_null(handle)?;
        let address = Box::into_raw(Box::new(Room::default())) as Pointer;
        self.initialise(address, size_of::<Room>(), given)?;
        write(handle, address)
    }

    fn destroy(&'static self, address: Pointer) -> Result {
        if address != 0 {
            bytes_at(self.at(address)?.address, 4)?.fill(0);
            // SAFETY: by the function's contract, `create` made it.
            drop(unsafe { Box::from_raw(address as *mut Room) });
        }
        Ok(())
    }
}

type Room = [u64; 32];

impl Descriptor {
    fn bytes<'a>(self, number: u32) -> Result<&'a mut [u8]> {
        let attributes = self.kind.attributes;
        let index = attributes
            .iter()
            .position(|it| it.0 == number)
            .ok_or(Error::Invalid("the attribute is unknown"))?;
        let offset: usize = attributes[..index].iter().map(|it| it.1).sum();
        bytes_at(self.address + 4 + offset as u64, attributes[index].1)
    }

    /// An attribute of the table's, as a signed number.
    pub fn get(self, number: u32) -> i64 {
        let bytes = self.bytes(number).unwrap_or_default();
        let sign = -i64::from(bytes.last().is_some_and(|&byte| byte >= 0x80));
        bytes.iter().rev().fold(sign, |value, &byte| value << 8 | i64::from(byte))
    }

    fn set(self, number: u32, from: Pointer, size: usize) -> Result {
        let bytes = self.bytes(number)?;
        ensure(size == bytes.len(), "the size is not that of the attribute")?;
        bytes_at(from, size).map(|from| bytes.copy_from_slice(from))
    }
}

/// With no room, it only tells the size.
pub fn give(value: &[u8], to: Pointer, room: usize, written: Pointer) -> Result {
    if room == 0 {
        return write(written, value.len());
    }
    ensure(room == value.len(), "the size is not that of the attribute")?;
    bytes_at(to, room)?.copy_from_slice(value);
    if written == 0 { Ok(()) } else { write(written, room) }
}

macro_rules! attributes {
    ($($kind:ident $set:ident $get:ident;)*) => {$(
        export! { status;
            fn $set(descriptor: Pointer, number: u32, from: Pointer, size: usize) {
                $kind.at(descriptor)?.set(number, from, size)
            }
            fn $get(descriptor: Pointer, number: u32, to: Pointer, room: usize, written: Pointer) {
                give($kind.at(descriptor)?.bytes(number)?, to, room, written)
            }
        }
    )*};
}

attributes! {
    LAYOUT cublasLtMatrixLayoutSetAttribute cublasLtMatrixLayoutGetAttribute;
    MATMUL cublasLtMatmulDescSetAttribute cublasLtMatmulDescGetAttribute;
    TRANSFORM cublasLtMatrixTransformDescSetAttribute cublasLtMatrixTransformDescGetAttribute;
    PREFERENCE cublasLtMatmulPreferenceSetAttribute cublasLtMatmulPreferenceGetAttribute;
    ALGORITHM cublasLtMatmulAlgoConfigSetAttribute cublasLtMatmulAlgoConfigGetAttribute;
}

/// Each parameter has the number of the attribute that it sets.
macro_rules! lives {
    ($($kind:ident $create:ident $initialise:ident $destroy:ident ($($number:literal $name:ident: $type:ty),*);)*) => {$(
        export! { status;
            fn $create(handle: Pointer $(, $name: $type)*) {
                $kind.create(handle, &[$(($number, i64::from($name))),*])
            }
            fn $initialise(descriptor: Pointer, room: usize $(, $name: $type)*) {
                $kind.initialise(descriptor, room, &[$(($number, i64::from($name))),*])
            }
            fn $destroy(descriptor: Pointer) {
                $kind.destroy(descriptor)
            }
        }
    )*};
}

lives! {
    LAYOUT cublasLtMatrixLayoutCreate cublasLtMatrixLayoutInit_internal cublasLtMatrixLayoutDestroy
        (0 data_type: u32, 2 rows: i64, 3 columns: i64, 4 leading: i64);
    MATMUL cublasLtMatmulDescCreate cublasLtMatmulDescInit_internal cublasLtMatmulDescDestroy
        (0 computation: u32, 1 scale_type: u32);
    TRANSFORM cublasLtMatrixTransformDescCreate cublasLtMatrixTransformDescInit_internal cublasLtMatrixTransformDescDestroy
        (0 scale_type: u32);
    PREFERENCE cublasLtMatmulPreferenceCreate cublasLtMatmulPreferenceInit_internal cublasLtMatmulPreferenceDestroy ();
}
