//! What a tree calls an operation.

use crate::grammar::{opencl_named, spirv_named};
use crate::ir::{Cl, Function, Op, Spv, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Spirv(Spv),
    OpenCl(Cl),
    Builtin(String),
    Pack,
    Part,
    Index,
    Atomic,
    Shuffle,
    Ballot,
    Phi,
    Snippet,
}

impl Head {
    pub fn named(name: &str) -> Result<Self, String> {
        Ok(match name {
            "Pack" => Self::Pack,
            "Part" => Self::Part,
            "Index" => Self::Index,
            "Atomic" => Self::Atomic,
            "Shuffle" => Self::Shuffle,
            "Ballot" => Self::Ballot,
            "Phi" => Self::Phi,
            "Snippet" => Self::Snippet,
            _ if name.starts_with("__") => Self::Builtin(name.to_owned()),
            _ if name.starts_with(char::is_uppercase) => Self::Spirv(spirv_named(name)?),
            _ => Self::OpenCl(opencl_named(name)?),
        })
    }

    /// The instruction that has the operands. For an element of a vector, that is its load.
    #[inline(always)]
    pub fn operation_of(function: &Function, value: Value) -> Value {
        let is_element = matches!(function[value].op, Op::Result(_));
        if is_element { function[value].args[0] } else { value }
    }

    /// With the instruction that has the operands.
    #[inline(always)]
    pub fn of(function: &Function, value: Value) -> Option<(Self, Value)> {
        let value = Self::operation_of(function, value);
        let head = match &function[value].op {
            Op::Spirv(op) | Op::Contractible(op) | Op::Rounded(op, _) | Op::Reduce(op) => {
                Self::Spirv(*op)
            }
            Op::OpenCl(op) => Self::OpenCl(*op),
            Op::Builtin(name, _) => Self::Builtin(name.to_string()),
            Op::Load(_) => Self::Spirv(Spv::Load),
            Op::Store(_) => Self::Spirv(Spv::Store),
            Op::Pack => Self::Pack,
            Op::Part(_) => Self::Part,
            Op::Index(_) => Self::Index,
            Op::Atomic(..) => Self::Atomic,
            Op::Shuffle => Self::Shuffle,
            Op::Ballot => Self::Ballot,
            Op::Param => Self::Phi,
            Op::Visa(_) => Self::Snippet,
            _ => return None,
        };
        Some((head, value))
    }

    /// A number that only builtins share.
    pub fn code(&self) -> u16 {
        const OTHERS: u16 = 0x8000;
        match *self {
            Self::Spirv(op) => op as u16,
            Self::Builtin(_) => OTHERS,
            Self::Pack => OTHERS + 1,
            Self::Part => OTHERS + 2,
            Self::Index => OTHERS + 3,
            Self::Atomic => OTHERS + 4,
            Self::Shuffle => OTHERS + 5,
            Self::Ballot => OTHERS + 6,
            Self::Phi => OTHERS + 7,
            Self::Snippet => OTHERS + 8,
            Self::OpenCl(op) => OTHERS + 9 + op as u16,
        }
    }

    /// Whether the first two operands may change places.
    pub fn is_commutative(&self) -> bool {
        use {Cl::*, Spv::*};
        match *self {
            Self::Spirv(FAdd | FMul | FOrdEqual | FUnordEqual | FOrdNotEqual | FUnordNotEqual) => {
                true
            }
            Self::Spirv(op) => crate::ir::is_commutative(op),
            Self::OpenCl(op) => {
                matches!(op, fma | fmin | fmax | s_min | s_max | u_min | u_max)
                    || matches!(op, s_mul_hi | u_mul_hi | s_add_sat | u_add_sat)
            }
            _ => false,
        }
    }
}
