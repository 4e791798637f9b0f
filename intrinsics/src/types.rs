//! PTX's type names.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    /// f16, f32 and f64.
    Float,
    /// A pair or an alternate float format, which travels as plain bits.
    Encoded,
    /// A texture, sampler or surface.
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PtxType {
    pub name: &'static str,
    pub kind: TypeKind,
    pub bits: u32,
}

const fn ty(name: &'static str, kind: TypeKind, bits: u32) -> PtxType {
    PtxType { name, kind, bits }
}

#[rustfmt::skip]
const TYPES: &[PtxType] = {
    use TypeKind::*;
    &[
        PtxType::B32, PtxType::B64, PtxType::U32, PtxType::U64, PtxType::PRED,
        ty("f32", Float, 32), ty("f64", Float, 64), ty("f16", Float, 16),
        ty("s32", Signed, 32), ty("s64", Signed, 64), ty("s16", Signed, 16), ty("s8", Signed, 8),
        ty("u16", Unsigned, 16), ty("u8", Unsigned, 8),
        ty("b16", Bits, 16), ty("b8", Bits, 8), ty("b128", Bits, 128), ty("b1", Bits, 1),
        ty("s4", Signed, 4), ty("u4", Unsigned, 4), ty("s2", Signed, 2), ty("u2", Unsigned, 2),
        ty("bf16", Encoded, 16), ty("tf32", Encoded, 32),
        ty("f16x2", Encoded, 32), ty("bf16x2", Encoded, 32), ty("f32x2", Encoded, 64),
        ty("u16x2", Encoded, 32), ty("s16x2", Encoded, 32),
        ty("e4m3", Encoded, 8), ty("e4m3x2", Encoded, 16), ty("e4m3x4", Encoded, 32),
        ty("e5m2", Encoded, 8), ty("e5m2x2", Encoded, 16), ty("e5m2x4", Encoded, 32),
        ty("e2m3", Encoded, 8), ty("e2m3x2", Encoded, 16), ty("e2m3x4", Encoded, 32),
        ty("e3m2", Encoded, 8), ty("e3m2x2", Encoded, 16), ty("e3m2x4", Encoded, 32),
        ty("e2m1", Encoded, 4), ty("e2m1x2", Encoded, 8), ty("e2m1x4", Encoded, 16),
        ty("ue8m0", Encoded, 8), ty("ue8m0x2", Encoded, 16), ty("ue4m3", Encoded, 8),
        ty("s2f6x2", Encoded, 16),
        ty("texref", Opaque, 64), ty("samplerref", Opaque, 64), ty("surfref", Opaque, 64),
    ]
};

impl PtxType {
    pub const PRED: Self = ty("pred", TypeKind::Predicate, 1);
    pub const B32: Self = ty("b32", TypeKind::Bits, 32);
    pub const B64: Self = ty("b64", TypeKind::Bits, 64);
    pub const U32: Self = ty("u32", TypeKind::Unsigned, 32);
    pub const U64: Self = ty("u64", TypeKind::Unsigned, 64);

    pub fn named(name: &str) -> Option<Self> {
        TYPES.iter().find(|candidate| candidate.name == name).copied()
    }

    pub(crate) fn names<'n>() -> impl Iterator<Item = &'n str> {
        TYPES.iter().map(|ty| ty.name)
    }

    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, TypeKind::Signed | TypeKind::Unsigned)
    }

    /// The type of each half of a pair such as `f16x2`.
    pub fn half_of_pair(self) -> Option<Self> {
        Self::named(self.name.strip_suffix("x2")?)
    }

    pub fn half_named(pair: &str) -> Option<&'static str> {
        pair.ends_with("x2").then(|| Some(Self::named(pair)?.half_of_pair()?.name))?
    }

    /// The letter that starts the name of this kind of type.
    pub(crate) fn letter(self) -> &'static str {
        match self.kind {
            TypeKind::Signed => "s",
            TypeKind::Unsigned => "u",
            TypeKind::Float => "f",
            _ => "b",
        }
    }
}

impl fmt::Display for PtxType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, ".{}", self.name)
    }
}
