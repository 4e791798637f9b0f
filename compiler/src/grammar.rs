//! What SPIR-V's grammar says of an instruction: its name, its operands, and what it needs.

use ptxe_intrinsics::{Arity, look_up, unknown_name};
use rspirv::dr::Operand;
use rspirv::grammar::{
    ExtInstOp, ExtendedInstruction, INSTRUCTION_TABLE, Instruction, LogicalOperand,
    OPENCL_STD_100_INSTRUCTION_TABLE, OperandKind, OperandQuantifier,
};
use rspirv::spirv::Capability;

use crate::ir::{Cl, FPRoundingMode, Spv};

/// Lower numbers are in SPIR-V's core, although an extension may bring them too.
const FIRST_EXTENSION_NUMBER: u32 = 4096;

fn spirv_entry(name: &str) -> Result<&'static Instruction<'static>, String> {
    INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name).ok_or_else(|| {
        unknown_name(
            "SPIR-V has no instruction",
            name,
            INSTRUCTION_TABLE.iter().map(|it| it.opname),
        )
    })
}

fn opencl_entry(name: &str) -> Result<&'static ExtendedInstruction<'static>, String> {
    let entries = || OPENCL_STD_100_INSTRUCTION_TABLE.iter();
    entries().find(|entry| entry.opname == name).ok_or_else(|| {
        unknown_name("OpenCL.std has no instruction", name, entries().map(|it| it.opname))
    })
}

pub fn spirv_named(name: &str) -> Result<Spv, String> {
    Ok(spirv_entry(name)?.opcode)
}

pub fn opencl_named(name: &str) -> Result<Cl, String> {
    match opencl_entry(name)?.opcode {
        ExtInstOp::OpenclStd100(op) => Ok(op),
        _ => Err(format!("`{name}` is not of OpenCL.std")),
    }
}

pub fn rounding_named(name: &str) -> Result<FPRoundingMode, String> {
    use FPRoundingMode::{RTE, RTN, RTP, RTZ};
    let modes = [("rn", RTE), ("rz", RTZ), ("rm", RTN), ("rp", RTP)];
    look_up("there is no rounding mode", name.trim_end_matches('i'), &modes)
}

/// Checks that a route can give the instruction its inputs in order, and take its one result.
pub fn check_spirv(name: &str, arity: Option<Arity>) -> Result<(), String> {
    let entry = spirv_entry(name)?;
    let Some(arity) = arity else { return Ok(()) };
    if !entry.capabilities.is_empty() && capability_of(entry).is_none() {
        return Err(format!("only shaders can use `{name}`"));
    }
    match entry.operands {
        [result, _, inputs @ ..] if result.kind == OperandKind::IdResultType => {
            check_operands(name, inputs, arity)
        }
        _ => Err(format!("`{name}` gives no value, so no route can use it")),
    }
}

pub fn check_opencl(name: &str, arity: Option<Arity>) -> Result<(), String> {
    let entry = opencl_entry(name)?;
    arity.map_or(Ok(()), |arity| check_operands(name, entry.operands, arity))
}

fn check_operands(name: &str, operands: &[LogicalOperand], arity: Arity) -> Result<(), String> {
    use OperandKind::{IdMemorySemantics, IdRef, IdScope};
    let is_value = |it: &&LogicalOperand| matches!(it.kind, IdRef | IdScope | IdMemorySemantics);
    let values = operands.iter().take_while(is_value).count();
    let least = operands.iter().filter(|it| it.quantifier == OperandQuantifier::One).count();
    let is_open =
        operands[..values].iter().any(|it| it.quantifier == OperandQuantifier::ZeroOrMore);
    if least > values {
        let kind = operands[values].kind;
        Err(format!("`{name}` takes a literal {kind:?}, which a route cannot give"))
    } else if arity.outputs != 1 {
        Err(format!("`{name}` gives one value, but the row takes {}", arity.outputs))
    } else if arity.inputs < least || arity.inputs > values && !is_open {
        let wanted = if arity.inputs < least { least } else { values };
        let ending = if wanted == 1 { "" } else { "s" };
        Err(format!("`{name}` takes {wanted} input{ending}, but the row has {}", arity.inputs))
    } else {
        Ok(())
    }
}

/// What a module must declare to use an instruction.
pub fn needs_of(op: Spv) -> (Vec<Capability>, Option<&'static str>) {
    let entry = INSTRUCTION_TABLE.get(op);
    let capability = capability_of(entry);
    let extension = match capability {
        Some(capability) => extension_of(capability),
        None => entry.extensions.first().copied(),
    };
    (capability.map(with_implied).unwrap_or_default(), extension)
}

pub fn extension_of(capability: Capability) -> Option<&'static str> {
    let is_core = (capability as u32) < FIRST_EXTENSION_NUMBER;
    (!is_core).then(|| Operand::Capability(capability).required_extensions().first().copied())?
}

/// Any one of an instruction's capabilities allows it.
fn capability_of(entry: &Instruction) -> Option<Capability> {
    let suits_kernels = |it: &Capability| !with_implied(*it).contains(&Capability::Matrix);
    entry.capabilities.iter().copied().find(suits_kernels)
}

/// `Shader` implies `Matrix`, which is where all that is for graphics ends.
fn with_implied(capability: Capability) -> Vec<Capability> {
    let implied = Operand::Capability(capability).required_capabilities();
    implied.into_iter().flat_map(with_implied).chain([capability]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are those of the SPIR-V specification and of each extension's text.
    #[test]
    fn an_instruction_brings_its_capability_and_extension() {
        use Capability::*;
        for (op, capabilities, extension) in [
            (Spv::IAdd, &[][..], None),
            (Spv::BitReverse, &[BitInstructions], Some("SPV_KHR_bit_instructions")),
            (Spv::ReadClockKHR, &[ShaderClockKHR], Some("SPV_KHR_shader_clock")),
            (Spv::SubgroupShuffleXorINTEL, &[SubgroupShuffleINTEL], Some("SPV_INTEL_subgroups")),
            (Spv::GroupIAdd, &[Groups], None),
            (Spv::GroupNonUniformShuffleXor, &[GroupNonUniform, GroupNonUniformShuffle], None),
        ] {
            assert_eq!(needs_of(op), (capabilities.to_vec(), extension), "{op:?}");
        }
    }
}
