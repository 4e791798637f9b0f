//! How numbers lie in memory.

use crate::ptx::{self, Number, Reg, Type, emit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Real {
    F16,
    Bf16,
    /// An f32 that is rounded as it is stored.
    Tf32,
    F32,
    F64,
    S8,
    S16,
    S32,
    S64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub real: Real,
    pub is_complex: bool,
}

impl Real {
    pub const fn alone(self) -> Element {
        Element { real: self, is_complex: false }
    }

    pub const fn complex(self) -> Element {
        Element { real: self, is_complex: true }
    }

    pub fn bytes(self) -> i64 {
        match self {
            Real::S8 => 1,
            Real::F16 | Real::Bf16 | Real::S16 => 2,
            Real::Tf32 | Real::F32 | Real::S32 => 4,
            Real::F64 | Real::S64 => 8,
        }
    }

    /// The type in which kernels compute with it.
    pub(crate) fn register(self) -> Type {
        match self {
            Real::F16 | Real::Bf16 | Real::Tf32 | Real::F32 => Type::F32,
            Real::F64 => Type::F64,
            Real::S8 | Real::S16 | Real::S32 => Type::S32,
            Real::S64 => Type::S64,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        ["f16", "bf16", "tf32", "f32", "f64", "s8", "s16", "s32", "s64"][self as usize]
    }

    /// The type of its bits, which are the low ones of a word if they are fewer.
    fn word(self) -> Type {
        if self.bytes() < 4 { Type::U32 } else { self.register() }
    }

    pub(crate) fn load_bits(self, address: Reg) -> Reg {
        match self.bytes() {
            1 | 2 => Reg::computed(
                Type::U32,
                &format!("ld.global.u{}", self.bytes() * 8),
                format!("[{address}]"),
            ),
            _ => ptx::load(self.word(), address),
        }
    }

    /// Consecutive ones that fill words, at an address that is aligned to their size or to 16 bytes.
    pub(crate) fn load_run(self, address: Reg, count: i64) -> Vec<Reg> {
        let (word, bits, bytes) = (self.word(), self.bytes() * 8, count * self.bytes());
        let piece =
            |at: i64| ptx::load_vector(word, address + at, (bytes.min(16) / word.bytes()) as usize);
        let split = |word: Reg| match bits {
            8 | 16 => {
                (0..32 / bits).map(|at| (word >> (at * bits)) & ((1_i64 << bits) - 1)).collect()
            }
            _ => vec![word],
        };
        (0..bytes).step_by(16).flat_map(piece).flat_map(split).collect()
    }

    /// As for [`Self::load_run`].
    pub(crate) fn store_run(self, address: Reg, values: &[Reg]) {
        let (word, bits) = (self.word(), self.bytes() * 8);
        let join = |parts: &[Reg]| {
            (1..).zip(&parts[1..]).fold(parts[0], |all, (at, &it)| all | (it << (at * bits)))
        };
        let words: Vec<Reg> =
            values.chunks((word.bytes() / self.bytes()) as usize).map(join).collect();
        for (at, piece) in (0_i64..).zip(words.chunks((16 / word.bytes()) as usize)) {
            ptx::store_vector(address + at * 16, piece);
        }
    }

    pub(crate) fn decode(self, bits: Reg) -> Reg {
        match self {
            Real::F16 => Reg::computed(Type::F32, "cvt.f32.f16", bits.to(Type::U16)),
            Real::Bf16 => (bits << 16).bits_as(Type::F32),
            Real::S8 | Real::S16 => {
                Reg::computed(Type::S32, &format!("cvt.s32.{}", self.name()), bits)
            }
            _ => bits,
        }
    }

    /// Floats round to the nearest, and small integers saturate.
    pub(crate) fn encode(self, value: Reg) -> Reg {
        let value = value.to(self.register());
        match self {
            Real::F16 | Real::Bf16 => {
                Reg::computed(Type::U16, &format!("cvt.rn.{}.f32", self.name()), value)
                    .to(Type::U32)
            }
            Real::Tf32 => Reg::computed(Type::F32, "cvt.rna.tf32.f32", value),
            Real::S8 | Real::S16 => {
                let half = 1_i64 << (self.bytes() * 8 - 1);
                value.max(-half).min(half - 1).bits_as(Type::U32) & (2 * half - 1)
            }
            _ => value,
        }
    }
}

impl Element {
    pub fn bytes(self) -> i64 {
        self.real.bytes() * self.parts()
    }

    pub(crate) fn parts(self) -> i64 {
        1 + i64::from(self.is_complex)
    }

    /// One of this size that passes through a kernel unchanged.
    pub fn as_bits(self) -> Self {
        Self {
            real: [Real::S8, Real::S16, Real::S32, Real::S64][self.real.bytes().ilog2() as usize],
            ..self
        }
    }

    /// The one in which its sums are kept.
    pub fn widened(self) -> Self {
        let real = match self.real.register() {
            Type::F32 => Real::F32,
            Type::S32 => Real::S32,
            _ => self.real,
        };
        Self { real, ..self }
    }

    pub(crate) fn zero(self) -> Number {
        Number::zero(self.real.register(), self.is_complex)
    }

    pub(crate) fn load(self, address: Reg) -> Number {
        let part =
            |at: i64| self.real.decode(self.real.load_bits(address + at * self.real.bytes()));
        Number { re: part(0), im: self.is_complex.then(|| part(1)) }
    }

    pub(crate) fn store(self, address: Reg, value: Number) {
        let bytes = self.real.bytes();
        for (at, part) in (0..self.parts()).zip([value.re, value.imaginary()]) {
            let (address, bits) = (address + at * bytes, self.real.encode(part));
            match bytes {
                1 | 2 => emit!("st.global.u{} [{address}], {bits}", bytes * 8),
                _ => ptx::store(address, bits),
            }
        }
    }
}
