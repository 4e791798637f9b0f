//! Makes `Uniform` inputs safe as a message's address or data.
//!
//! IGC may keep such a value in the middle of a register, and a message reads from a register's start.

use std::fmt::Write as _;

use crate::{Header, OperandType};

/// Gives each use without a region, as in `flat[$1]`, a copy that starts a register.
pub fn with_aligned_copies(header: &Header, code: &str) -> String {
    let (mut code, mut prologue) = (code.to_owned(), String::new());
    for (number, input) in (header.outputs.len()..).zip(&header.inputs) {
        let OperandType::Uniform(inner) = input else { continue };
        let (operand, copy) = (format!("${number}"), format!("UNIFORM_{number}"));
        let is_raw = |at: &usize| {
            !code[at + operand.len()..].starts_with(|c: char| c == '(' || c.is_ascii_digit())
        };
        let uses: Vec<usize> =
            code.match_indices(&operand).map(|(at, _)| at).filter(is_raw).collect();
        if uses.is_empty() {
            continue;
        }
        uses.into_iter().rev().for_each(|at| code.replace_range(at..at + operand.len(), &copy));
        let (ty, count) = element_of(inner);
        let _ = writeln!(prologue, ".decl {copy} v_type=G type={ty} num_elts={count} align=GRF");
        for at in 0..count {
            let _ = writeln!(prologue, "mov (M1_NM, 1) {copy}(0,{at})<1> {operand}(0,{at})<0;1,0>");
        }
    }
    if prologue.is_empty() { code } else { format!("{{\n{prologue}{code}\n}}") }
}

/// vISA's name of each element's type, and their number.
fn element_of(ty: &OperandType) -> (&'static str, u8) {
    match ty {
        OperandType::U16 => ("uw", 1),
        OperandType::U32 => ("ud", 1),
        OperandType::U64 => ("uq", 1),
        OperandType::F16 => ("hf", 1),
        OperandType::F32 => ("f", 1),
        OperandType::F64 => ("df", 1),
        OperandType::Uniform(inner) => element_of(inner),
        OperandType::Vector(inner, count) => (element_of(inner).0, *count),
    }
}
