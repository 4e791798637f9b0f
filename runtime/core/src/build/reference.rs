//! The build that the usual one is compared with: as little as can be is left to the optimiser.
//!
//! `-cl-opt-disable` alone leaves IGC's pattern matching and parts of its lowering on, and the CPU
//! runtime cannot have it at all (`cpu-opt-disable-breaks-subgroups`). So each number that an
//! operation reads first goes through volatile memory, and no rule sees two operations at once.

use std::collections::{BTreeMap, HashMap};

use ptxe_compiler::Config;
use ptxe_igc::words::{self, HEADER_WORDS, Instruction};
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MemoryAccess, Op, OpenclStd100Op, StorageClass};
use serde::{Deserialize, Serialize};

use super::Translation;

const BOUND_WORD: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Build {
    Usual,
    /// With opaque operands, and with IGC's optimisations off.
    Strict,
    /// With opaque operands alone. Without optimisation, IGC 1.0 halves some kernels' subgroups.
    Opaque,
    /// With IGC's optimisations off alone, for a kernel that is too slow or too large when opaque.
    Plain,
}

impl Build {
    /// A reference has its remedies, whatever was forced off.
    pub(super) fn configure(self, usual: &Config) -> Config {
        let mut config = usual.clone();
        config.workarounds.retain(|(_, is_on)| *is_on || self == Self::Usual);
        config
    }

    pub(super) fn finish(self, mut translation: Translation) -> Translation {
        if matches!(self, Self::Strict | Self::Plain) {
            translation.info.build_flags.push("-ze-opt-disable".to_owned());
        }
        if matches!(self, Self::Strict | Self::Opaque) {
            let module = with_opaque_operands(&words::from_bytes(&translation.spirv));
            translation.spirv = ptxe_igc::spirv::to_bytes(&module);
        }
        translation
    }
}

/// The variable through which a function passes all numbers of one type.
#[derive(Clone, Copy)]
struct Cell {
    pointer_type: u32,
    variable: u32,
}

fn with_opaque_operands(module: &[u32]) -> Vec<u32> {
    let mut output = module[..HEADER_WORDS].to_vec();
    let mut bound = module[BOUND_WORD];
    let mut new_id = || {
        bound += 1;
        bound - 1
    };
    let types: HashMap<u32, u32> = words::instructions(module).filter_map(typed_result).collect();
    let mut cells = BTreeMap::<u32, Cell>::new();
    let (volatile, private) = (MemoryAccess::VOLATILE.bits(), StorageClass::Function as u32);
    let mut is_before_first_block = false;
    for instruction in words::instructions(module) {
        let mut rewritten = instruction.words.to_vec();
        for operand in &mut rewritten[first_number(&instruction)..] {
            let Some((ty, cell)) = types.get(operand).and_then(|ty| cells.get_key_value(ty)) else {
                continue;
            };
            append(&mut output, Op::Store, &[cell.variable, *operand, volatile]);
            *operand = new_id();
            append(&mut output, Op::Load, &[*ty, *operand, cell.variable, volatile]);
        }
        output.extend(rewritten);
        match (instruction.op, instruction.operands) {
            (Some(Op::TypeInt | Op::TypeFloat), &[ty, 8 | 16 | 32 | 64, ..]) => {
                let pointer_type = new_id();
                append(&mut output, Op::TypePointer, &[pointer_type, private, ty]);
                cells.insert(ty, Cell { pointer_type, variable: 0 });
            }
            (Some(Op::Function), _) => is_before_first_block = true,
            (Some(Op::Label), _) if std::mem::take(&mut is_before_first_block) => {
                for cell in cells.values_mut() {
                    cell.variable = new_id();
                    append(&mut output, Op::Variable, &[cell.pointer_type, cell.variable, private]);
                }
            }
            _ => {}
        }
    }
    output[BOUND_WORD] = bound;
    output
}

fn append(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}

/// The id and the type of an instruction's result.
fn typed_result(instruction: Instruction) -> Option<(u32, u32)> {
    let grammar = INSTRUCTION_TABLE.lookup_opcode(instruction.op? as u32)?;
    let &[ty, id] = instruction.operands.first_chunk()?;
    (grammar.operands.first()?.kind == OperandKind::IdResultType).then_some((id, ty))
}

/// The word from which on all are values that an operation computes with, or else the end.
fn first_number(instruction: &Instruction) -> usize {
    let is_among = |first: Op, last: Op| {
        instruction.op.is_some_and(|op| (first as u32..=last as u32).contains(&(op as u32)))
    };
    let computes = is_among(Op::ConvertFToU, Op::FConvert)
        || is_among(Op::Bitcast, Op::FUnordGreaterThanEqual)
        || is_among(Op::ShiftRightLogical, Op::BitCount);
    // The functions from `vloadn` to `prefetch` take literals, or must see their constants.
    let is_arithmetic = |function| {
        !(OpenclStd100Op::vloadn as u32..=OpenclStd100Op::prefetch as u32).contains(function)
    };
    match (instruction.op, instruction.operands) {
        _ if computes => 3,
        (Some(Op::ExtInst), [_, _, _, function, ..]) if is_arithmetic(function) => 5,
        _ => instruction.words.len(),
    }
}
