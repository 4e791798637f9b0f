//! Typed registers, and their arithmetic.

use std::fmt::{self, Display};
use std::ops;

use super::{emit, fresh_name};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Pred,
    U16,
    U32,
    S32,
    /// Sizes, indices and addresses.
    S64,
    F32,
    F64,
}

impl Type {
    pub fn bytes(self) -> i64 {
        match self {
            Type::Pred | Type::U16 => 2,
            Type::U32 | Type::S32 | Type::F32 => 4,
            Type::S64 | Type::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Its name for instructions that see only bits.
    fn untyped(self) -> String {
        if self == Type::Pred { self.to_string() } else { format!("b{}", self.bytes() * 8) }
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["pred", "u16", "u32", "s32", "s64", "f32", "f64"][*self as usize])
    }
}

#[derive(Clone, Copy)]
pub struct Reg {
    pub ty: Type,
    name: usize,
}

impl Display for Reg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "r{}", self.name)
    }
}

/// A register, or a constant that takes the type of the other operand.
pub trait Operand: Copy {
    fn as_a(self, ty: Type) -> Reg;
}

impl Operand for Reg {
    fn as_a(self, ty: Type) -> Reg {
        self.to(ty)
    }
}

impl Operand for f64 {
    fn as_a(self, ty: Type) -> Reg {
        let text = match ty {
            Type::F32 => format!("0f{:08x}", (self as f32).to_bits()),
            Type::F64 => format!("0d{:016x}", self.to_bits()),
            _ => (self as i64).to_string(),
        };
        Reg::computed(ty, &format!("mov.{ty}"), text)
    }
}

impl Operand for i64 {
    fn as_a(self, ty: Type) -> Reg {
        if ty.is_float() {
            (self as f64).as_a(ty)
        } else {
            Reg::computed(ty, &format!("mov.{ty}"), self)
        }
    }
}

macro_rules! comparisons {
    ($($name:ident)*) => {$(
        pub fn $name(self, other: impl Operand) -> Reg {
            let (opcode, other) = (format!("setp.{}.{}", stringify!($name), self.ty), other.as_a(self.ty));
            Reg::computed(Type::Pred, &opcode, format_args!("{self}, {other}"))
        }
    )*};
}

impl Reg {
    pub fn new(ty: Type) -> Self {
        let register = Self { ty, name: fresh_name() };
        // Halves pass through the short ones.
        emit!(".reg .{} {register}", if ty == Type::U16 { ty.untyped() } else { ty.to_string() });
        register
    }

    /// A kernel's first registers hold its parameters.
    pub fn parameter(index: usize, ty: Type) -> Self {
        Self { ty, name: index }
    }

    pub fn computed(ty: Type, opcode: &str, operands: impl Display) -> Self {
        let result = Self::new(ty);
        emit!("{opcode} {result}, {operands}");
        result
    }

    fn unary(self, opcode: &str) -> Self {
        Self::computed(self.ty, &format!("{opcode}.{}", self.ty), self)
    }

    fn binary(self, opcode: &str, other: impl Operand) -> Self {
        let other = other.as_a(self.ty);
        Self::computed(self.ty, &format!("{opcode}.{}", self.ty), format_args!("{self}, {other}"))
    }

    fn bitwise(self, opcode: &str, other: Self) -> Self {
        Self::computed(
            self.ty,
            &format!("{opcode}.{}", self.ty.untyped()),
            format_args!("{self}, {other}"),
        )
    }

    /// A copy that may be [`set`](Self::set).
    pub fn variable(self) -> Self {
        self.unary("mov")
    }

    pub fn set(self, value: impl Operand) {
        emit!("mov.{} {self}, {}", self.ty, value.as_a(self.ty));
    }

    /// Converts the value, to the nearest.
    pub fn to(self, ty: Type) -> Self {
        let rounding = match (self.ty.is_float(), ty.is_float()) {
            _ if self.ty == ty => return self,
            (true, false) => ".rni",
            (_, true) if self.ty != Type::F32 => ".rn",
            _ => "",
        };
        Self::computed(ty, &format!("cvt{rounding}.{ty}.{}", self.ty), self)
    }

    /// The same bits.
    pub fn bits_as(self, ty: Type) -> Self {
        Self::computed(ty, &format!("mov.{}", ty.untyped()), self)
    }

    comparisons!(eq lt le gt ge);

    pub fn select(self, if_so: Self, if_not: impl Operand) -> Self {
        let (ty, if_not) = (if_so.ty, if_not.as_a(if_so.ty));
        Self::computed(ty, &format!("selp.{ty}"), format_args!("{if_so}, {if_not}, {self}"))
    }

    /// Rounds once.
    pub fn mul_add(self, factor: impl Operand, addend: impl Operand) -> Self {
        let (factor, addend) = (factor.as_a(self.ty), addend.as_a(self.ty));
        let opcode = if self.ty.is_float() { "fma.rn" } else { "mad.lo" };
        Self::computed(
            self.ty,
            &format!("{opcode}.{}", self.ty),
            format_args!("{self}, {factor}, {addend}"),
        )
    }

    pub fn mul_high(self, other: impl Operand) -> Self {
        self.binary("mul.hi", other)
    }

    pub fn min(self, other: impl Operand) -> Self {
        self.binary("min", other)
    }

    pub fn max(self, other: impl Operand) -> Self {
        self.binary("max", other)
    }

    pub fn abs(self) -> Self {
        self.unary("abs")
    }

    pub fn sqrt(self) -> Self {
        self.unary("sqrt.rn")
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$left:ident, $right:ident| $result:expr;)*) => {$(
        impl<T: Operand> ops::$trait<T> for Reg {
            type Output = Reg;
            fn $method(self, $right: T) -> Reg {
                let $left = self;
                $result
            }
        }
    )*};
}

operators! {
    Add add |a, b| a.binary("add", b);
    Sub sub |a, b| a.binary("sub", b);
    Mul mul |a, b| a.binary(if a.ty.is_float() { "mul" } else { "mul.lo" }, b);
    Div div |a, b| a.binary(if a.ty.is_float() { "div.rn" } else { "div" }, b);
    Rem rem |a, b| a.binary("rem", b);
    BitAnd bitand |a, b| a.bitwise("and", b.as_a(a.ty));
    BitOr bitor |a, b| a.bitwise("or", b.as_a(a.ty));
    BitXor bitxor |a, b| a.bitwise("xor", b.as_a(a.ty));
    Shl shl |a, b| a.bitwise("shl", b.as_a(Type::U32));
    Shr shr |a, b| Reg::computed(a.ty, &format!("shr.{}", a.ty), format!("{a}, {}", b.as_a(Type::U32)));
}

impl ops::Neg for Reg {
    type Output = Reg;
    fn neg(self) -> Reg {
        self.unary("neg")
    }
}

impl ops::Not for Reg {
    type Output = Reg;
    fn not(self) -> Reg {
        self.unary("not")
    }
}
