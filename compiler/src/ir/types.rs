//! The types of values.

use ptxe_intrinsics::{PtxType, TypeKind};
use ptxe_visa_snippets::OperandType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
    /// Several results, which `Op::Result` picks.
    Tuple,
    Pointer(Storage),
}

/// Where a recovered pointer points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Global,
    Shared,
    Private,
    Generic,
}

impl Type {
    pub const COUNT: usize = 14;

    /// Below [`Type::COUNT`], and no other type has it.
    pub fn number(self) -> usize {
        match self {
            Self::Pointer(storage) => storage as usize,
            Self::Void => 4,
            Self::Bool => 5,
            Self::I8 => 6,
            Self::I16 => 7,
            Self::I32 => 8,
            Self::I64 => 9,
            Self::F16 => 10,
            Self::F32 => 11,
            Self::F64 => 12,
            Self::Tuple => 13,
        }
    }

    /// The type of a register that holds `ty`; of each half, for `b128`.
    pub fn holding(ty: PtxType) -> Self {
        match (ty.kind, ty.bits) {
            (TypeKind::Predicate, _) => Self::Bool,
            (TypeKind::Float, 16) => Self::F16,
            (TypeKind::Float, 32) => Self::F32,
            (TypeKind::Float, _) => Self::F64,
            _ => Self::integer(ty.bytes()),
        }
    }

    /// The type of each value in a snippet's operand, and their number.
    pub fn of_snippet_operand(ty: &OperandType) -> (Self, usize) {
        match ty {
            OperandType::U16 => (Self::I16, 1),
            OperandType::U32 => (Self::I32, 1),
            OperandType::U64 => (Self::I64, 1),
            OperandType::F16 => (Self::F16, 1),
            OperandType::F32 => (Self::F32, 1),
            OperandType::F64 => (Self::F64, 1),
            OperandType::Uniform(inner) => Self::of_snippet_operand(inner),
            OperandType::Vector(inner, lanes) => {
                (Self::of_snippet_operand(inner).0, usize::from(*lanes))
            }
        }
    }

    /// The narrowest integer of at least this many bytes, up to 8.
    pub fn integer(bytes: u32) -> Self {
        match bytes {
            0 | 1 => Self::I8,
            2 => Self::I16,
            3 | 4 => Self::I32,
            _ => Self::I64,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Void | Self::Tuple => 0,
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 | Self::F16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Pointer(_) => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The integer of the same width; other types as they are.
    pub fn as_bits(self) -> Self {
        if self.is_float() { Self::integer(self.bytes()) } else { self }
    }

    pub fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits()).unwrap_or(0)
    }

    pub fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits().max(1);
        (bits << unused) as i64 >> unused
    }
}
