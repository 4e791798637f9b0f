//! A module of two kernels that differ in one call: the one in question, and one that vanishes.

use std::collections::{BTreeSet, HashMap};

use ::spirv::{Decoration, ExecutionMode, LinkageType, Op, StorageClass};

use super::scan::{Call, Callee, Module};

pub const SUBJECT: &str = "subject";
pub const CONTROL: &str = "control";

/// IGC 2 ends each kernel with its number in the module.
pub fn is_same_code(subject: &[u8], control: &[u8]) -> bool {
    let mut differences = subject.iter().zip(control).filter(|(a, b)| a != b);
    subject.len() == control.len()
        && differences.next().is_none_or(|pair| pair == (&1, &2))
        && differences.next().is_none()
}

/// For each argument, whether it is a constant where one may be demanded: by a block's constraint,
/// or by a builtin that gets nothing else, such as a fence.
fn immediates(call: &Call) -> Vec<bool> {
    let Callee::Block { constraints, .. } = &call.callee else {
        return if call.constant.contains(&false) { Vec::new() } else { call.constant.clone() };
    };
    let inputs = constraints.split(',').filter(|constraint| !constraint.starts_with('='));
    inputs.zip(&call.constant).map(|(it, constant)| *constant && matches!(it, "i" | "P")).collect()
}

fn subgroup_size(module: &Module) -> Option<u32> {
    module.kernels.iter().find_map(|kernel| kernel.subgroup_size)
}

/// All that decides whether a call vanishes. IGC drops a block before it reads the instructions,
/// so of the text only the operands count, and most blocks share a probe.
pub fn kind(module: &Module, call: &Call) -> String {
    let size = subgroup_size(module);
    match &call.callee {
        Callee::Builtin(name) => format!("{name} {size:?}"),
        Callee::Block { text, constraints } => {
            let ends_operand = |c: char| !c.is_ascii_alphanumeric() && !"{:}".contains(c);
            let operands = text.split('$').skip(1).filter_map(|it| it.split(ends_operand).next());
            format!("{constraints} {:?} {:?}", operands.collect::<BTreeSet<_>>(), immediates(call))
        }
    }
}

fn literal(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn emit(section: &mut Vec<u32>, op: Op, operands: &[u32]) {
    section.push((operands.len() as u32 + 1) << 16 | op as u32);
    section.extend(operands);
}

#[derive(Default)]
struct Builder {
    last_id: u32,
    entry_points: Vec<u32>,
    modes: Vec<u32>,
    decorations: Vec<u32>,
    globals: Vec<u32>,
    imports: Vec<u32>,
    functions: Vec<u32>,
    types: HashMap<(Op, Vec<u32>), u32>,
}

/// The types of a call, as ids of the probe.
struct Signature {
    function: u32,
    result: u32,
    /// The result, or its members.
    outputs: Vec<u32>,
    is_struct: bool,
    inputs: Vec<u32>,
}

/// Gives `None` for a call whose arguments no kernel can take as parameters.
pub fn build(module: &Module, call: &Call) -> Option<Vec<u8>> {
    let mut builder = Builder::default();
    let (_, types) = module.types.get(&call.function_type)?;
    let (result, inputs) = types.split_first()?;
    let (result_op, members) = module.types.get(result)?;
    let outputs = match result_op {
        Op::TypeVoid => &[],
        Op::TypeStruct => &members[..],
        _ => std::slice::from_ref(result),
    };
    let signature = Signature {
        function: builder.copy_type(module, call.function_type)?,
        result: builder.copy_type(module, *result)?,
        outputs: builder.copy_types(module, outputs)?,
        is_struct: *result_op == Op::TypeStruct,
        inputs: builder.copy_types(module, inputs)?,
    };
    let control = match call.callee.clone() {
        Callee::Builtin(_) => Callee::Builtin("__builtin_IB_that_does_not_exist".into()),
        Callee::Block { constraints, .. } => Callee::Block { text: "$99".into(), constraints },
    };
    let constants: Vec<_> = (immediates(call).into_iter().zip(&signature.inputs))
        .map(|(is_immediate, input)| {
            is_immediate.then(|| builder.global(Op::ConstantNull, *input, &[]))
        })
        .collect();
    for (name, callee) in [(SUBJECT, &call.callee), (CONTROL, &control)] {
        let callee = builder.declare(callee, &signature);
        let kernel = builder.kernel(callee, &signature, &constants);
        let model = spirv::ExecutionModel::Kernel as u32;
        emit(
            &mut builder.entry_points,
            Op::EntryPoint,
            &[vec![model, kernel], literal(name)].concat(),
        );
        if let Some(size) = subgroup_size(module) {
            emit(
                &mut builder.modes,
                Op::ExecutionMode,
                &[kernel, ExecutionMode::SubgroupSize as u32, size],
            );
        }
    }

    let mut words = vec![spirv::MAGIC_NUMBER, module.version, 0, builder.last_id + 1, 0];
    words.extend(&module.preamble);
    let models = [spirv::AddressingModel::Physical64 as u32, spirv::MemoryModel::OpenCL as u32];
    emit(&mut words, Op::MemoryModel, &models);
    let Builder { entry_points, modes, decorations, globals, imports, functions, .. } = builder;
    words.extend([entry_points, modes, decorations, globals, imports, functions].concat());
    Some(crate::spirv::to_bytes(&words))
}

impl Builder {
    fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn declare_type(&mut self, op: Op, operands: Vec<u32>) -> u32 {
        let key = (op, operands);
        if let Some(id) = self.types.get(&key) {
            return *id;
        }
        let id = self.id();
        emit(&mut self.globals, op, &[&[id], &key.1[..]].concat());
        self.types.insert(key, id);
        id
    }

    fn copy_types(&mut self, module: &Module, ids: &[u32]) -> Option<Vec<u32>> {
        ids.iter().map(|id| self.copy_type(module, *id)).collect()
    }

    fn copy_type(&mut self, module: &Module, id: u32) -> Option<u32> {
        let (op, operands) = module.types.get(&id)?;
        let operands = match (op, &operands[..]) {
            (Op::TypeVector, &[element, count]) => vec![self.copy_type(module, element)?, count],
            (Op::TypePointer, &[class, pointee]) => {
                let is_plain = module.types.get(&pointee)?.0 != Op::TypeStruct;
                let is_global = class == StorageClass::CrossWorkgroup as u32;
                vec![class, self.copy_type(module, (is_plain && is_global).then_some(pointee)?)?]
            }
            (Op::TypeStruct | Op::TypeFunction, members) => self.copy_types(module, members)?,
            _ => operands.clone(),
        };
        Some(self.declare_type(*op, operands))
    }

    fn global(&mut self, op: Op, result_type: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        emit(&mut self.globals, op, &[&[result_type, id], operands].concat());
        id
    }

    fn code(&mut self, op: Op, result_type: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        emit(&mut self.functions, op, &[&[result_type, id], operands].concat());
        id
    }

    /// Returns the opcode that calls it, and its id.
    fn declare(&mut self, callee: &Callee, signature: &Signature) -> (Op, u32) {
        match callee {
            Callee::Builtin(name) => {
                let id = self.id();
                let decoration = vec![id, Decoration::LinkageAttributes as u32];
                let operands = [decoration, literal(name), vec![LinkageType::Import as u32]];
                emit(&mut self.decorations, Op::Decorate, &operands.concat());
                emit(
                    &mut self.imports,
                    Op::Function,
                    &[signature.result, id, 0, signature.function],
                );
                for input in &signature.inputs {
                    let parameter = self.id();
                    emit(&mut self.imports, Op::FunctionParameter, &[*input, parameter]);
                }
                emit(&mut self.imports, Op::FunctionEnd, &[]);
                (Op::FunctionCall, id)
            }
            Callee::Block { text, constraints } => {
                let target = self.declare_type(Op::AsmTargetINTEL, literal("spir64"));
                let operands =
                    [vec![signature.function, target], literal(text), literal(constraints)];
                let id = self.global(Op::AsmINTEL, signature.result, &operands.concat());
                emit(
                    &mut self.decorations,
                    Op::Decorate,
                    &[id, Decoration::SideEffectsINTEL as u32],
                );
                (Op::AsmCallINTEL, id)
            }
        }
    }

    /// Its parameters are the call's inputs, then a pointer for each output.
    fn kernel(
        &mut self,
        (op, callee): (Op, u32),
        signature: &Signature,
        constants: &[Option<u32>],
    ) -> u32 {
        let void = self.declare_type(Op::TypeVoid, Vec::new());
        let mut types = signature.inputs.clone();
        for output in &signature.outputs {
            types.push(
                self.declare_type(
                    Op::TypePointer,
                    vec![StorageClass::CrossWorkgroup as u32, *output],
                ),
            );
        }
        let kernel_type = self.declare_type(Op::TypeFunction, [&[void], &types[..]].concat());
        let kernel = self.code(Op::Function, void, &[0, kernel_type]);
        let mut inputs: Vec<_> =
            types.iter().map(|it| self.code(Op::FunctionParameter, *it, &[])).collect();
        let pointers = inputs.split_off(signature.inputs.len());
        for (input, constant) in inputs.iter_mut().zip(constants) {
            *input = constant.unwrap_or(*input);
        }
        let label = self.id();
        emit(&mut self.functions, Op::Label, &[label]);
        let result = self.code(op, signature.result, &[&[callee], &inputs[..]].concat());
        for (index, (pointer, output)) in (0..).zip(pointers.into_iter().zip(&signature.outputs)) {
            let value = if signature.is_struct {
                self.code(Op::CompositeExtract, *output, &[result, index])
            } else {
                result
            };
            emit(&mut self.functions, Op::Store, &[pointer, value]);
        }
        emit(&mut self.functions, Op::Return, &[]);
        emit(&mut self.functions, Op::FunctionEnd, &[]);
        kernel
    }
}
