//! Typed arrays, as `ptxe run` and the test cases write them, and as `.npy` files.

mod element;
pub mod npy;
mod number;

use anyhow::{Context, Result, anyhow};

pub use element::{Element, Kind};
pub use number::{parse_count, parse_extents};

/// Little-endian elements in row-major order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub element: Element,
    /// Each number is two floats, its real and its imaginary part. The shape counts numbers.
    pub is_complex: bool,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl Array {
    /// Reads `f32:1,2,3`, `zeros:f32:1024` or `iota:u32:64`, which counts up from 0.
    pub fn parse(text: &str) -> Result<Self> {
        let (head, rest) = text.split_once(':').context("expected TYPE:VALUE,VALUE,…")?;
        if !matches!(head, "zeros" | "iota") {
            return Self::from_list(head.parse()?, rest);
        }
        let (element, count) =
            rest.split_once(':').with_context(|| format!("expected {head}:TYPE:COUNT"))?;
        let (mut array, count) =
            (Self::from_bytes(element.parse()?, Vec::new()), parse_count(count)?);
        if head == "zeros" {
            array.push(0, count)?;
        } else {
            array.reserve(count)?;
            for index in 0..count {
                array.push(array.element.parse(&index.to_string())?, 1)?;
            }
        }
        Ok(array)
    }

    /// Reads values between commas. `7*32` stands for 32 sevens.
    pub fn from_list(element: Element, list: &str) -> Result<Self> {
        let mut array = Self::from_bytes(element, Vec::new());
        for item in list.split(',') {
            let (value, count) = item.split_once('*').unwrap_or((item, "1"));
            array.push(element.parse(value.trim())?, parse_count(count.trim())?)?;
        }
        Ok(array)
    }

    pub fn from_bytes(element: Element, bytes: Vec<u8>) -> Self {
        Self { element, is_complex: false, shape: vec![bytes.len() / element.size()], bytes }
    }

    fn reserve(&mut self, count: usize) -> Result<()> {
        let element = self.element;
        (self.bytes.try_reserve(count.saturating_mul(element.size())))
            .map_err(|_| anyhow!("{count} elements of {element} do not fit in memory"))
    }

    fn push(&mut self, bits: u64, count: usize) -> Result<()> {
        self.reserve(count)?;
        let size = self.element.size();
        if bits == 0 {
            self.bytes.resize(self.bytes.len() + count * size, 0);
        } else {
            (0..count).for_each(|_| self.bytes.extend(&bits.to_le_bytes()[..size]));
        }
        self.shape[0] += count;
        Ok(())
    }

    /// Each element's bits.
    pub fn bits(&self) -> impl Iterator<Item = u64> {
        self.bytes.chunks_exact(self.element.size()).map(|bytes| {
            let mut word = [0; 8];
            word[..bytes.len()].copy_from_slice(bytes);
            u64::from_le_bytes(word)
        })
    }

    /// Each element as text.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.bits().map(|bits| self.element.format(bits))
    }
}
