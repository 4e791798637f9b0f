//! Every scalar form with its meaning, written from the PTX ISA and from nothing else.

mod approximate;
mod bits;
mod compare;
mod convert;
mod float;
mod integer;
mod memory;
mod underflow;
mod video;

use crate::exact::{BF16, F16, F32, F64, Format, Rounding};
use crate::form::{Form, Forms};
use crate::values::{Domain, mask};

pub fn all_forms() -> Vec<Form> {
    let mut forms = Forms::default();
    integer::add_forms(&mut forms);
    bits::add_forms(&mut forms);
    video::add_forms(&mut forms);
    float::add_forms(&mut forms);
    underflow::add_forms(&mut forms);
    approximate::add_forms(&mut forms);
    compare::add_forms(&mut forms);
    convert::add_forms(&mut forms);
    memory::add_forms(&mut forms);
    forms.0
}

/// Expands `add{.rn,.rz}{,.ftz}.f32` to each of its spellings.
fn spellings(pattern: &str) -> Vec<Spelling> {
    ptxe_tests::expand_braces(pattern).into_iter().map(Spelling).collect()
}

/// An opcode with its modifiers.
#[derive(Clone)]
struct Spelling(String);

impl Spelling {
    fn opcode(&self) -> &str {
        self.0.split('.').next().expect("there is an opcode")
    }

    fn modifiers(&self) -> impl Iterator<Item = &str> {
        self.0.split('.').skip(1)
    }

    fn has(&self, modifier: &str) -> bool {
        self.modifiers().any(|own| own == modifier)
    }

    fn one_of(&self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.has(choice))
    }

    /// The modifiers that are types, in order.
    fn types(&self) -> Vec<Type> {
        self.modifiers().filter_map(Type::named).collect()
    }

    fn ty(&self) -> Type {
        self.types()[0]
    }

    fn rounding(&self) -> Rounding {
        match self.one_of(&["rna", "rz", "rzi", "rm", "rmi", "rp", "rpi"]) {
            Some("rna") => Rounding::NearestAway,
            Some("rz" | "rzi") => Rounding::Zero,
            Some("rm" | "rmi") => Rounding::Down,
            Some(_) => Rounding::Up,
            None => Rounding::Nearest,
        }
    }
}

impl From<&Spelling> for String {
    fn from(spelling: &Spelling) -> Self {
        spelling.0.clone()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Type {
    /// Of one lane.
    width: u32,
    lanes: u32,
    is_signed: bool,
    format: Option<Format>,
}

impl Type {
    fn named(name: &str) -> Option<Self> {
        let (lane, lanes) = name.strip_suffix("x2").map_or((name, 1), |lane| (lane, 2));
        let floats = [("f16", F16), ("bf16", BF16), ("f32", F32), ("f64", F64)];
        let format = floats.iter().find(|float| float.0 == lane).map(|float| float.1);
        let width = match (format, lane) {
            (Some(format), _) => format.bits(),
            (None, "pred") => 1,
            (None, _) => lane.strip_prefix(['b', 'u', 's'])?.parse().ok()?,
        };
        Some(Self { width, lanes, is_signed: lane.starts_with('s'), format })
    }

    fn bits(self) -> u32 {
        self.width * self.lanes
    }

    fn float(self) -> Format {
        self.format.expect("a floating-point type")
    }

    fn domain(self) -> Domain {
        match self.format {
            Some(format) if self.lanes == 2 => Domain::FloatPair(format),
            Some(format) => Domain::Float(format),
            None if self.width == 1 => Domain::Predicate,
            None => Domain::Integer(self.bits()),
        }
    }

    fn with_width(self, width: u32) -> Self {
        Self { width, ..self }
    }

    /// The integer in the lowest lane of `bits`.
    fn value(self, bits: u64) -> i128 {
        let unsigned = i128::from(bits & mask(self.width));
        if unsigned > self.largest() { unsigned - (1 << self.width) } else { unsigned }
    }

    fn largest(self) -> i128 {
        (1 << (self.width - u32::from(self.is_signed))) - 1
    }

    fn clamp(self, value: i128) -> i128 {
        value.clamp(if self.is_signed { -self.largest() - 1 } else { 0 }, self.largest())
    }

    fn clamp_if(self, saturates: bool, value: i128) -> i128 {
        if saturates { self.clamp(value) } else { value }
    }
}
