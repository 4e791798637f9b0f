//! Matrices of any element type, in memory and on the host.

use half::{bf16, f16};
use ptxe_tests::Random;

/// A PTX type, such as `bf16`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type(pub &'static str);

impl Type {
    pub fn bits(self) -> usize {
        let digits = || self.0.trim_start_matches(char::is_alphabetic).parse().unwrap();
        if self.is_small_float() { 8 } else { digits() }
    }

    fn is_small_float(self) -> bool {
        self.0.starts_with('e')
    }

    /// The value in a byte of a format such as `e4m3`, without its infinities and NaNs. `e2m1` lies in bits 2 to 5.
    fn small_float(self, byte: u64) -> f64 {
        let [exponent_bits, fraction_bits] = [1, 3].map(|at| self.0.as_bytes()[at] - b'0');
        let bits = if self.0 == "e2m1" { byte >> 2 } else { byte };
        let fraction = (bits % (1 << fraction_bits)) as f64 / f64::from(1 << fraction_bits);
        let exponent = (bits >> fraction_bits) as i32 % (1 << exponent_bits);
        let scale = 2_f64.powi(exponent.max(1) + 1 - (1 << (exponent_bits - 1)));
        let size = (fraction + f64::from(exponent.min(1))) * scale;
        if bits >> (exponent_bits + fraction_bits) & 1 == 1 { -size } else { size }
    }

    pub fn is_float(self) -> bool {
        self.0.contains('f') || self.is_small_float()
    }

    pub fn read(self, memory: &[u8], bit: usize) -> f64 {
        let bits = (0..self.bits())
            .map(|index| u64::from(memory[(bit + index) / 8] >> ((bit + index) % 8) & 1) << index)
            .sum::<u64>();
        let unused = 64 - self.bits();
        match self.0 {
            "f16" => f16::from_bits(bits as u16).into(),
            "bf16" => bf16::from_bits(bits as u16).into(),
            "tf32" => f32::from_bits(bits as u32 & !0x1fff).into(),
            "f32" => f32::from_bits(bits as u32).into(),
            "f64" => f64::from_bits(bits),
            "s4" | "s8" | "s32" => ((bits << unused) as i64 >> unused) as f64,
            _ if self.is_small_float() => self.small_float(bits),
            _ => bits as f64,
        }
    }

    pub fn write(self, memory: &mut [u8], bit: usize, value: f64) {
        let bits = match self.0 {
            "f16" => f16::from_f64(value).to_bits().into(),
            "bf16" => bf16::from_f64(value).to_bits().into(),
            "tf32" | "f32" => (value as f32).to_bits().into(),
            "f64" => value.to_bits(),
            _ if self.is_small_float() => {
                let distance = |byte: &u64| (self.small_float(*byte) - value).abs();
                (0..256).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
            }
            _ => value as i64 as u64,
        };
        for index in 0..self.bits() {
            let (byte, shift) = (&mut memory[(bit + index) / 8], (bit + index) % 8);
            *byte = *byte & !(1 << shift) | ((bits >> index & 1) as u8) << shift;
        }
    }

    /// Hard values are fractions, and integers whose sums overflow or round.
    pub fn random(self, random: &mut Random, is_hard: bool) -> f64 {
        match (self.0, is_hard) {
            ("s32", true) => f64::from(i32::MAX) - 200.0 + random.below(400) as f64,
            ("f64", true) => (random.bits() as i64 >> 24) as f64,
            (_, true) if self.is_float() => f64::from(random.bits() as i32) / f64::from(1 << 29),
            _ if self.is_float() => random.below(9) as f64 - 4.0,
            _ => f64::from(random.bits() as u16),
        }
    }
}

/// What must be at one place in memory afterwards.
pub struct Expected {
    pub ty: Type,
    pub bit: usize,
    pub value: f64,
    pub tolerance: f64,
}

/// `D = A * B + C`, as an instruction's modifiers describe it.
#[derive(Clone, Copy)]
pub struct Product {
    pub shape: [usize; 3],
    /// Of A, B, C and D.
    pub types: [Type; 4],
    /// `satfinite`, a rounding mode or a bit operation, with its dot; or nothing.
    pub option: &'static str,
}

impl Product {
    /// Reads `m16n8k16 D A B C OPTION`.
    pub fn parse(text: &'static str) -> Self {
        let words: Vec<_> = text.split_whitespace().collect();
        let sizes: Vec<_> = words[0].split(['m', 'n', 'k']).flat_map(str::parse).collect();
        Self {
            shape: sizes.try_into().unwrap(),
            types: [2, 3, 4, 1].map(|index| Type(words[index])),
            option: words.get(5).unwrap_or(&""),
        }
    }

    pub fn shape_name(&self) -> String {
        let [m, n, k] = self.shape;
        format!("m{m}n{n}k{k}")
    }

    /// The rows and columns of matrix 0 (A) to 3 (D).
    pub fn extent(&self, matrix: usize) -> [usize; 2] {
        let [m, n, k] = self.shape;
        [[m, k], [k, n], [m, n], [m, n]][matrix]
    }

    /// Fills A, B and C, and says what D must be. `place` gives the first bit of an element of a matrix.
    pub fn prepare(
        &self,
        memory: &mut [u8],
        random: &mut Random,
        is_hard: bool,
        place: impl Fn(usize, usize, usize) -> usize,
    ) -> Vec<Expected> {
        let cells = |matrix| {
            let [rows, columns] = self.extent(matrix);
            (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
        };
        let [a, b, c] = [0, 1, 2].map(|matrix| {
            let ty = self.types[matrix];
            let fill = |(row, column)| {
                // An infinity must stay in its own row.
                let is_infinite = is_hard && ty.0 == "f16" && (matrix, row, column) == (0, 1, 1);
                let value = if is_infinite { f64::INFINITY } else { ty.random(random, is_hard) };
                ty.write(memory, place(matrix, row, column), value);
                ty.read(memory, place(matrix, row, column))
            };
            cells(matrix).map(fill).collect::<Vec<_>>()
        });
        let [_, n, k] = self.shape;
        let expect = |(row, column)| {
            let pairs: Vec<_> = (0..k).map(|i| (a[row * k + i], b[i * n + column])).collect();
            let (value, tolerance) = self.dot(&pairs, c[row * n + column]);
            let tolerance = if is_hard && value.is_finite() { tolerance } else { 0.0 };
            Expected { ty: self.types[3], bit: place(3, row, column), value, tolerance }
        };
        cells(3).map(expect).collect()
    }

    /// One element of D, and the bound that docs/matrices.md states for it.
    fn dot(&self, pairs: &[(f64, f64)], c: f64) -> (f64, f64) {
        let term = |&(a, b): &(f64, f64)| if self.option == ".xor" { (a - b).abs() } else { a * b };
        let sum = c + pairs.iter().map(term).sum::<f64>();
        let size = c.abs() + pairs.iter().map(|pair| term(pair).abs()).sum::<f64>();
        let bound = size * (pairs.len() + 1) as f64 * f64::from(f32::EPSILON);
        match self.types[3].0 {
            "s32" if self.option == ".satfinite" => ((sum as i32).into(), 0.0),
            "s32" => ((sum as i64 as i32).into(), 0.0),
            "f64" => (pairs.iter().fold(c, |sum, &(a, b)| self.fused(a, b, sum)), 0.0),
            "f16" if pairs.len() == 32 => (sum, bound + size / 1024.0),
            "f16" => (sum, bound + sum.abs() / 2048.0),
            _ => (sum, bound),
        }
    }

    /// For whole numbers only.
    fn fused(&self, a: f64, b: f64, c: f64) -> f64 {
        let exact = a as i128 * b as i128 + c as i128;
        let nearest = exact as f64;
        let below = if nearest as i128 > exact { nearest.next_down() } else { nearest };
        let above = if (nearest as i128) < exact { nearest.next_up() } else { nearest };
        match self.option {
            ".rm" => below,
            ".rp" => above,
            ".rz" if exact > 0 => below,
            ".rz" => above,
            _ => nearest,
        }
    }
}
