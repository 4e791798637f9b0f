//! What the checks need to know of a SPIR-V module.

use std::collections::{HashMap, HashSet};

use ::spirv::{Decoration, ExecutionMode, Op};

use crate::words::{self, Instruction, string};

#[derive(Default)]
pub struct Module {
    pub version: u32,
    /// The `OpCapability` and `OpExtension` instructions, whole.
    pub preamble: Vec<u32>,
    pub kernels: Vec<Kernel>,
    /// Each type's opcode, and its operands after the id.
    pub types: HashMap<u32, (Op, Vec<u32>)>,
    pub calls: Vec<Call>,
}

pub struct Kernel {
    id: u32,
    pub name: String,
    pub subgroup_size: Option<u32>,
}

#[derive(Clone)]
pub enum Callee {
    Builtin(String),
    Block { text: String, constraints: String },
}

pub struct Call {
    pub callee: Callee,
    pub function_type: u32,
    /// For each argument, whether it is a constant.
    pub constant: Vec<bool>,
}

impl Module {
    /// IGC has accepted the module, so what cannot be read is passed over.
    pub fn scan(spirv: &[u8]) -> Module {
        let words = words::from_bytes(spirv);
        let mut module =
            Module { version: words.get(1).copied().unwrap_or(0), ..Module::default() };
        let mut imports = HashMap::new();
        let mut callees = HashMap::new();
        let mut constants = HashSet::new();
        let mut calls = Vec::new();
        for Instruction { op, operands, words } in words::instructions(&words) {
            let Some(op) = op else { continue };
            match (op, operands) {
                (Op::Capability | Op::Extension, _) => module.preamble.extend(words),
                (Op::EntryPoint, [_, id, name @ ..]) => {
                    module.kernels.push(Kernel {
                        id: *id,
                        name: string(name).0,
                        subgroup_size: None,
                    });
                }
                (Op::ExecutionMode, &[id, mode, size])
                    if mode == ExecutionMode::SubgroupSize as u32 =>
                {
                    for kernel in module.kernels.iter_mut().filter(|kernel| kernel.id == id) {
                        kernel.subgroup_size = Some(size);
                    }
                }
                (Op::Decorate, [id, kind, name @ ..])
                    if *kind == Decoration::LinkageAttributes as u32 =>
                {
                    imports.insert(*id, string(name).0);
                }
                (
                    Op::TypeVoid
                    | Op::TypeInt
                    | Op::TypeFloat
                    | Op::TypeVector
                    | Op::TypeStruct
                    | Op::TypePointer
                    | Op::TypeFunction,
                    [id, operands @ ..],
                ) => _ = module.types.insert(*id, (op, operands.to_vec())),
                (Op::Constant | Op::ConstantNull, [_, id, ..]) => _ = constants.insert(*id),
                (Op::AsmINTEL, [_, id, function_type, _, strings @ ..]) => {
                    let (text, rest) = string(strings);
                    let block = Callee::Block { text, constraints: string(rest).0 };
                    callees.insert(*id, (block, *function_type));
                }
                (Op::Function, [_, id, _, function_type]) => {
                    if let Some(name) =
                        imports.remove(id).filter(|it| it.starts_with("__builtin_IB_"))
                    {
                        callees.insert(*id, (Callee::Builtin(name), *function_type));
                    }
                }
                (Op::FunctionCall | Op::AsmCallINTEL, [_, _, callee, arguments @ ..]) => {
                    calls.push((callee, arguments));
                }
                _ => {}
            }
        }
        let resolve = |(callee, arguments): (&u32, &[u32])| {
            let (callee, function_type) = callees.get(callee)?.clone();
            let constant = arguments.iter().map(|argument| constants.contains(argument)).collect();
            Some(Call { callee, function_type, constant })
        };
        module.calls = calls.into_iter().filter_map(resolve).collect();
        module
    }
}
