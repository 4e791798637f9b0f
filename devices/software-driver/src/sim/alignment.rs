//! Finds a module's least aligned accesses.
//!
//! IGC merges four bytes into a dword access, and two dwords into a qword one, which the hardware
//! takes at any address. In the machine code that looks just like a misaligned access, so the
//! source must tell them apart.

use ptxe_igc::words::{self, Instruction};
use rustc_hash::FxHashMap;
use spirv::Op;

/// The least alignment of any load and of any store, where it is below 8.
#[derive(Clone, Copy, Default)]
pub struct LeastAlignments {
    pub load: Option<u8>,
    pub store: Option<u8>,
}

impl LeastAlignments {
    /// For code whose source is not known.
    pub const BYTES: Self = Self { load: Some(1), store: Some(1) };

    pub fn of(module: &[u8]) -> Self {
        // The size of each scalar type, and of each vector's elements.
        let mut element_bytes = FxHashMap::default();
        let mut least = Self::default();
        let note = |least: &mut Option<u8>, alignment: Option<&u32>| {
            let narrow =
                alignment.filter(|bytes| matches!(bytes, 1 | 2 | 4)).map(|bytes| *bytes as u8);
            *least = narrow.into_iter().chain(*least).min();
        };
        for Instruction { op, operands, .. } in words::instructions(&words::from_bytes(module)) {
            match (op, operands) {
                (Some(Op::TypeInt | Op::TypeFloat), [id, bits, ..]) => {
                    element_bytes.insert(*id, bits / 8);
                }
                (Some(Op::TypeVector), [id, element, _]) => {
                    element_bytes.extend(element_bytes.get(element).map(|bytes| (*id, *bytes)));
                }
                (Some(Op::Load), [ty, _, _, access @ ..]) => {
                    note(&mut least.load, stated(access).or(element_bytes.get(ty)));
                }
                (Some(Op::Store), [_, _, access @ ..]) => note(&mut least.store, stated(access)),
                (Some(Op::CopyMemory), [_, _, access @ ..])
                | (Some(Op::CopyMemorySized), [_, _, _, access @ ..]) => {
                    note(&mut least.load, stated(access).or(Some(&1)));
                    note(&mut least.store, stated(access).or(Some(&1)));
                }
                // OpenCL's vload and vstore families need only their elements' alignment.
                (Some(Op::ExtInst), [_, _, _, 171..=181, ..]) => return Self::BYTES,
                _ => {}
            }
        }
        least
    }
}

/// The alignment that the memory operands of an instruction state.
fn stated(access: &[u32]) -> Option<&u32> {
    match access {
        [mask, alignment, ..] if mask & spirv::MemoryAccess::ALIGNED.bits() != 0 => Some(alignment),
        _ => None,
    }
}
