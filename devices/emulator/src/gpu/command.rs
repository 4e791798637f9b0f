//! One command of a batch buffer: its opcode, its length and its fields.

use std::fmt;
use std::ops::RangeInclusive;

use super::{AddressSpace, Step, unknown};

/// Each command's name, the first bits of its first word, and the lengths that it may have.
macro_rules! opcodes {
    ($($name:ident = $bits:literal, $lengths:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode {
            $($name,)*
        }

        fn opcode(bits: u32) -> Option<(Opcode, RangeInclusive<u32>)> {
            match bits {
                $($bits => Some((Opcode::$name, $lengths)),)*
                _ => None,
            }
        }
    };
}

opcodes! {
    Nothing = 0x00, 1..=1;
    CheckArbitration = 0x05, 1..=1;
    Fence = 0x09, 1..=1;
    EndBatch = 0x0a, 1..=1;
    WaitForSemaphore = 0x1c, 4..=5;
    StoreData = 0x20, 4..=5;
    LoadRegister = 0x22, 3..=3;
    Flush = 0x26, 5..=5;
    StartBatch = 0x31, 3..=3;
    CopyBlock = 0x141, 22..=22;
    CopyMemory = 0x15a, 10..=10;
    BaseAddresses = 0x6101, 22..=22;
    SystemRoutine = 0x6102, 3..=3;
    ComputeMode = 0x6105, 2..=3;
    SystemFenceAddress = 0x6109, 3..=3;
    ContextDataAddress = 0x610b, 3..=3;
    SelectPipeline = 0x6904, 1..=1;
    FrontEnd = 0x7200, 6..=6;
    Walker = 0x7208, 39..=40;
    BindingTablePool = 0x7919, 4..=4;
    PipeControl = 0x7a00, 6..=6;
    ResourceBarrier = 0xac00, 5..=5;
}

pub struct Command {
    pub opcode: Opcode,
    pub words: Vec<u32>,
}

impl Command {
    pub fn fetch(space: &AddressSpace, address: u64) -> Step<Command> {
        let first = space.read(address)?;
        // The top three bits name the unit, and each unit has opcodes of its own width.
        let bits = match first >> 29 {
            0 => first >> 23,
            2 => first >> 22,
            _ => first >> 16,
        };
        let Some((opcode, lengths)) = opcode(bits) else {
            return unknown(format!("the command {first:#010x}"));
        };
        let length = match opcode {
            _ if *lengths.end() == 1 => 1,
            Opcode::Flush => (first & 0x3f) + 2,
            _ => (first & 0xff) + 2,
        };
        if !lengths.contains(&length) {
            return unknown(format!("the command {first:#010x} with {length} words"));
        }
        let words = (0..length).map(|index| space.read(address + 4 * u64::from(index)));
        Ok(Command { opcode, words: words.collect::<Step<_>>()? })
    }

    pub fn bits(&self, word: usize, bits: RangeInclusive<u32>) -> u32 {
        self.words[word] >> bits.start() & u32::MAX >> (31 - (bits.end() - bits.start()))
    }

    pub fn flag(&self, word: usize, bit: u32) -> bool {
        self.bits(word, bit..=bit) != 0
    }

    /// Two words as one number.
    pub fn wide(&self, word: usize) -> u64 {
        u64::from(self.words[word + 1]) << 32 | u64::from(self.words[word])
    }

    /// Stops at a field that is not modelled, if it is set.
    pub fn lacks(&self, feature: &str, word: usize, bits: RangeInclusive<u32>) -> Step {
        if self.bits(word, bits) == 0 { Ok(()) } else { unknown(format!("{feature} in {self}")) }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the command {:?} {:x?}", self.opcode, self.words)
    }
}
