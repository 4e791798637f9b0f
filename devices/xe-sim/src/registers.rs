//! A hardware thread's registers, as one array of bytes, and whole operands read from it at once.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use crate::fault::{Cause, Step};
use crate::isa::{Mask, Operand, Place, Type, first_lanes, lanes};
use crate::softfloat::Rounding;

// Where each file starts.
pub const FLAGS: usize = 0;
pub const CONTROL: usize = 32;
pub const STATE: usize = 48;
pub const MESSAGE: usize = 64;
pub const TIME: usize = 96;
pub const ENABLES: usize = 120;
pub const ADDRESS: usize = 128;
/// Stands in for the address of a message that has none.
pub const ZERO: usize = 192;
pub const ACCUMULATOR: usize = 256;
pub const ACCUMULATOR_BYTES: usize = 1024;
/// The upper halves of the accumulator's lanes, which are wider than their type.
pub const ACCUMULATOR_UPPER: usize = ACCUMULATOR + ACCUMULATOR_BYTES;
pub const GENERAL: usize = ACCUMULATOR_UPPER + ACCUMULATOR_BYTES;

/// Operands are read in whole vectors, which may reach past their last lane.
const SLACK: usize = 2048;

#[derive(Clone, PartialEq)]
pub struct Registers {
    pub bytes: Box<[u8]>,
    /// The power of two by which each lane of an `mme` value exceeds its stored form.
    pub extensions: Box<[[i16; 32]; 8]>,
}

/// `std::array::from_fn`, but always inlined, so that it takes on its caller's vector instructions.
#[inline(always)]
pub fn each<T: Copy + Default, const N: usize>(value: impl Fn(usize) -> T) -> [T; N] {
    let mut values = [T::default(); N];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

/// An integer in which lanes are computed: the narrowest that gives the right answer.
pub trait Word:
    Copy
    + Default
    + Ord
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;
    /// Extends with zeros, or truncates.
    fn from_bits(bits: u64) -> Self;
    fn from_wide(value: i128) -> Self;
    fn to_bits(self) -> u64;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn shift_in_zeros(self, count: u32) -> Self;

    /// The value of the low bits, taken as `ty`.
    #[inline(always)]
    fn extended(self, ty: Type) -> Self {
        let unused = Self::BITS.saturating_sub(ty.bits());
        let raised = self << unused;
        if ty.is_signed() { raised >> unused } else { raised.shift_in_zeros(unused) }
    }
}

macro_rules! word {
    ($($signed:ty, $unsigned:ty;)*) => {$(
        impl Word for $signed {
            const BITS: u32 = <$signed>::BITS;
            #[inline(always)]
            fn from_bits(bits: u64) -> Self { bits as Self }
            #[inline(always)]
            fn from_wide(value: i128) -> Self { value as Self }
            #[inline(always)]
            fn to_bits(self) -> u64 { self as u64 }
            #[inline(always)]
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
            #[inline(always)]
            fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
            #[inline(always)]
            fn shift_in_zeros(self, count: u32) -> Self { (self as $unsigned >> count) as Self }
        }
    )*};
}
word!(i32, u32; i64, u64; i128, u128;);

impl Registers {
    pub fn new(general_bytes: usize) -> Registers {
        let bytes = vec![0; GENERAL + general_bytes + SLACK].into();
        Registers { bytes, extensions: Box::default() }
    }

    #[inline(always)]
    pub fn array<const SIZE: usize>(&self, at: usize) -> [u8; SIZE] {
        self.bytes[at..at + SIZE].try_into().expect("the slice has that length")
    }

    #[inline(always)]
    pub fn set_array<const SIZE: usize>(&mut self, at: usize, bytes: [u8; SIZE]) {
        self.bytes[at..at + SIZE].copy_from_slice(&bytes);
    }

    #[inline(always)]
    pub fn word(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.array(at))
    }

    #[inline(always)]
    pub fn set_word(&mut self, at: usize, value: u32) {
        self.set_array(at, value.to_le_bytes());
    }

    /// An unsigned integer of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub fn get(&self, at: usize, size: usize) -> u64 {
        u64::from_le_bytes(self.array(at)) & u64::MAX >> (64 - 8 * size)
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, size: usize, value: u64) {
        match size {
            1 => self.bytes[at] = value as u8,
            2 => self.set_array(at, (value as u16).to_le_bytes()),
            4 => self.set_word(at, value as u32),
            _ => self.set_array(at, value.to_le_bytes()),
        }
    }

    /// The flags from bit `first` on.
    #[inline(always)]
    pub fn flags(&self, first: u8) -> Mask {
        self.word(FLAGS + first as usize / 32 * 4) >> (first % 32)
    }

    #[inline(always)]
    pub fn set_flags(&mut self, first: u8, written: Mask, values: Mask) {
        let at = FLAGS + first as usize / 32 * 4;
        let (written, values) = (written << (first % 32), values << (first % 32));
        self.set_word(at, self.word(at) & !written | values & written);
    }

    pub fn rounding(&self) -> Rounding {
        use Rounding::*;
        [NearestEven, Up, Down, TowardZero][self.word(CONTROL) as usize >> 4 & 3]
    }

    pub fn keeps_denormals(&self, ty: Type) -> bool {
        let bit = match ty {
            Type::Df => 6,
            Type::F => 7,
            Type::Hf => 10,
            _ => return true,
        };
        self.word(CONTROL) >> bit & 1 != 0
    }

    /// The first `N` lanes of an operand, without its modifiers. Floats come as their bits.
    #[inline(always)]
    pub fn read<W: Word, const N: usize>(&self, operand: &Operand) -> [W; N] {
        let ty = operand.ty;
        // Indirect jumps are the main cost of an instruction, so the usual cases are plain tests.
        let raw: [W; N] = if let Place::Linear { at, pitch: 4 } = operand.place {
            self.packed::<W, N, 4>(at)
        } else if let Some(bits) = self.uniform(operand.place) {
            return [W::from_bits(bits).extended(ty); N];
        } else if let Place::Linear { at, pitch: 8 } = operand.place {
            self.packed::<W, N, 8>(at)
        } else {
            let gathered: [W; N] = self.gather(operand);
            each(|lane| gathered[lane])
        };
        if ty.bits() >= W::BITS {
            return raw;
        }
        // Subtracting the sign bit twice extends it.
        let low = W::from_bits(u64::MAX >> (64 - ty.bits()));
        let sign = W::from_bits(u64::from(ty.is_signed()) << (ty.bits() - 1));
        each(|lane| (raw[lane] & low ^ sign).minus(sign))
    }

    #[inline(always)]
    fn uniform(&self, place: Place) -> Option<u64> {
        match place {
            Place::Linear { at, pitch: 0 } => Some(u64::from_le_bytes(self.array(at.into()))),
            Place::Immediate(bits) => Some(bits),
            _ => None,
        }
    }

    #[inline(always)]
    fn packed<W: Word, const N: usize, const PITCH: usize>(&self, at: u16) -> [W; N] {
        let (elements, _) = self.bytes[at.into()..][..N * PITCH].as_chunks::<PITCH>();
        each(|lane| {
            let mut bytes = [0; 8];
            bytes[..PITCH].copy_from_slice(&elements[lane]);
            W::from_bits(u64::from_le_bytes(bytes))
        })
    }

    #[inline(never)]
    fn gather<W: Word, const N: usize>(&self, operand: &Operand) -> [W; N] {
        match operand.place {
            Place::Null => [W::from_bits(0); N],
            Place::Linear { at, pitch: 2 } => self.packed::<W, N, 2>(at),
            Place::Nibbles(nibbles) => each(|lane| {
                let raised = nibbles << (28 - lane % 8 * 4);
                let signed = operand.ty.is_signed();
                W::from_wide(if signed {
                    (raised as i32 >> 28).into()
                } else {
                    (raised >> 28).into()
                })
            }),
            Place::SmallFloats(bytes) => each(|lane| {
                let byte = u64::from(bytes.to_le_bytes()[lane % 4]);
                let magnitude = if byte & 0x7f == 0 { 0 } else { (byte & 0x7f) + ((127 - 3) << 4) };
                W::from_bits((byte & 0x80) << 24 | magnitude << 19)
            }),
            // Lanes that nobody will use may hold any address, so none is refused.
            place => each(|lane| {
                let at = self.locate(place, lane).min(self.bytes.len() - 8);
                W::from_bits(u64::from_le_bytes(self.array(at)))
            }),
        }
    }

    #[inline(always)]
    fn locate(&self, place: Place, lane: usize) -> usize {
        match place {
            Place::Linear { at, pitch } => at as usize + lane * pitch as usize,
            Place::Region { at, region } => at as usize + region.offset(lane),
            Place::Indirect { address, offset, per_row, region } => {
                let row = if per_row { lane >> region.width_log2 } else { 0 };
                let start = u16::from_le_bytes(self.array(address as usize + 2 * row));
                GENERAL + start.wrapping_add_signed(offset) as usize + region.offset(lane)
            }
            Place::Null | Place::Immediate(_) | Place::Nibbles(_) | Place::SmallFloats(_) => ZERO,
        }
    }

    /// Writes the low bits of the lanes in `mask`.
    #[inline(always)]
    pub fn write<W: Word, const N: usize>(
        &mut self,
        place: Place,
        ty: Type,
        values: &[W; N],
        mask: Mask,
    ) -> Step {
        match (place, ty.size()) {
            (Place::Null, _) => {}
            (Place::Linear { at, pitch: 4 }, 4) => self.blend::<W, N, 4>(at, values, mask),
            (Place::Linear { at, pitch: 8 }, 8) => self.blend::<W, N, 8>(at, values, mask),
            (_, size) => {
                return self.scatter(place, size, &each::<W, N>(|lane| values[lane]), mask);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn blend<W: Word, const N: usize, const SIZE: usize>(
        &mut self,
        at: u16,
        values: &[W; N],
        mask: Mask,
    ) {
        let (elements, _) = self.bytes[at.into()..][..N * SIZE].as_chunks_mut::<SIZE>();
        if mask == first_lanes(N) {
            for (element, value) in elements.iter_mut().zip(values) {
                element.copy_from_slice(&value.to_bits().to_le_bytes()[..SIZE]);
            }
        } else {
            for lane in lanes(mask) {
                elements[lane].copy_from_slice(&values[lane].to_bits().to_le_bytes()[..SIZE]);
            }
        }
    }

    #[inline(never)]
    fn scatter<W: Word>(&mut self, place: Place, size: usize, values: &[W], mask: Mask) -> Step {
        if let Place::Linear { at, pitch } = place {
            let mut put = |size| {
                for lane in lanes(mask) {
                    self.set(at as usize + lane * pitch as usize, size, values[lane].to_bits());
                }
            };
            if size == 4 {
                put(4)
            } else {
                put(size)
            }
            return Ok(());
        }
        for lane in lanes(mask) {
            let at = self.locate(place, lane);
            if at + size > self.bytes.len() - SLACK {
                let rule = "an indirect write outside the register file".to_owned();
                return Err(Cause::Illegal(rule).in_lane(lane));
            }
            self.set(at, size, values[lane].to_bits());
        }
        Ok(())
    }
}
