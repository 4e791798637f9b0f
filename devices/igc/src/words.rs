//! Walks a binary SPIR-V module that may be damaged, or use extensions that no parser knows.

use ::spirv::Op;

pub const HEADER_WORDS: usize = 5;

pub struct Instruction<'a> {
    pub op: Option<Op>,
    pub operands: &'a [u32],
    /// All of it, with the word that holds its length and opcode.
    pub words: &'a [u32],
}

/// The whole words of a `.spv` file.
pub fn from_bytes(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The instructions after the header, up to the first whose length is wrong.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = Instruction<'_>> {
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (words, after) = rest.split_at_checked((rest.first()? >> 16) as usize)?;
        let (first, operands) = words.split_first()?;
        rest = after;
        Some(Instruction { op: Op::from_u32(first & 0xffff), operands, words })
    })
}

/// A literal string, and the operands after it.
pub fn string(operands: &[u32]) -> (String, &[u32]) {
    let bytes = operands.iter().flat_map(|word| word.to_le_bytes());
    let bytes: Vec<u8> = bytes.take_while(|byte| *byte != 0).collect();
    let rest = operands.get(bytes.len() / 4 + 1..).unwrap_or_default();
    (String::from_utf8_lossy(&bytes).into_owned(), rest)
}
