//! One kernel's entry point, arguments, inputs and control flow.

use ptxe_workarounds::{Bug, Compiler};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Operand};
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    FunctionParameterAttribute, StorageClass, Word,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Lowered;
use super::writer::ModuleWriter;
use crate::Argument;
use crate::analysis::{Divergence, most_edges_into_a_block, mostly_gathers, reverse_postorder};
use crate::ir::{Block, Edge, Flow, Function, Input, Op, Spv, Storage, Type, Value};

/// The alignment that every access to shared memory can count on.
const SHARED_ALIGN: u32 = 16;
/// As a `VecTypeHint`, which keeps the CPU runtime from vectorising across threads.
const FOUR_FLOATS: u32 = 4 << 16 | 5;
/// The CPU runtime's vectoriser takes the square of their number, as where each of many waits ends.
const MOST_VECTORISED_EDGES: usize = 512;

pub struct KernelWriter<'w, 'c> {
    pub module: &'w mut ModuleWriter<'c>,
    pub kernel: &'w Lowered,
    /// The kernel's own, or a routine that it calls.
    pub function: &'w Function,
    /// By name: the id, and the types of the results.
    pub routines: FxHashMap<&'w str, (Word, &'w [Type])>,
    /// Among the lanes of a warp, once an instruction has asked.
    pub divergence: Option<Divergence>,
    /// The block that is being written.
    pub block: Block,
    /// The words of the blocks so far, without their phis.
    code: Vec<Word>,
    /// By value: its id, and the id of its type.
    pub ids: Vec<(Word, Word)>,
    pub tuples: FxHashMap<Value, SmallVec<[Word; 4]>>,
    argument_ids: Vec<Word>,
    interface: Vec<Word>,
    labels: Vec<Word>,
    /// By parameter: the value and the block of each edge that feeds it.
    phi_operands: FxHashMap<Value, SmallVec<[Word; 4]>>,
}

impl<'w, 'c> KernelWriter<'w, 'c> {
    pub fn write(module: &'w mut ModuleWriter<'c>, kernel: &'w Lowered) {
        let routines = kernel.routines.iter();
        let routines = routines
            .map(|(name, routine)| {
                let id = KernelWriter::write_routine(module, kernel, routine);
                (name.as_str(), (id, &routine.results[..]))
            })
            .collect();
        let types: Vec<Word> =
            kernel.info.arguments.iter().map(|&argument| argument_type(module, argument)).collect();
        let void = module.ty(Type::Void);
        let (header, id, argument_ids) = module.new_function(void, &types);
        let mut writer =
            Self { argument_ids, routines, ..Self::new(module, kernel, &kernel.function) };
        writer.write_function(&header);
        writer.declare_entry_point(id);
    }

    fn write_routine(
        module: &'w mut ModuleWriter<'c>,
        kernel: &'w Lowered,
        function: &'w Function,
    ) -> Word {
        let params = &function[Function::ENTRY].params;
        let types: Vec<Word> = params.iter().map(|&param| module.ty(function.ty(param))).collect();
        let result = module.result_type(&function.results);
        let (mut header, id, param_ids) = module.new_function(result, &types);
        if let Some(definition) = &mut header.def {
            definition.operands[0] = Operand::FunctionControl(FunctionControl::DONT_INLINE);
        }
        let mut writer = Self::new(module, kernel, function);
        for (param, id_and_type) in params.iter().zip(param_ids.into_iter().zip(types)) {
            writer.ids[param.index()] = id_and_type;
        }
        writer.write_function(&header);
        id
    }

    fn new(module: &'w mut ModuleWriter<'c>, kernel: &'w Lowered, function: &'w Function) -> Self {
        Self {
            module,
            kernel,
            function,
            routines: FxHashMap::default(),
            divergence: None,
            block: Function::ENTRY,
            code: Vec::new(),
            ids: vec![(0, 0); function.insts.len()],
            tuples: FxHashMap::default(),
            argument_ids: Vec::new(),
            interface: Vec::new(),
            labels: vec![0; function.blocks.len()],
            phi_operands: FxHashMap::default(),
        }
    }

    fn write_function(&mut self, header: &dr::Function) {
        self.write_leaves();
        for instruction in header.def.iter().chain(&header.parameters) {
            instruction.assemble_into(&mut self.module.code);
        }
        self.write_blocks();
        append(&mut self.module.code, Spv::FunctionEnd, &[], &[]);
    }

    fn declare_entry_point(&mut self, id: Word) {
        let info = &self.kernel.info;
        if info.subgroup_size.is_some() {
            self.module.require(Capability::SubgroupDispatch);
        }
        let stays_scalar = self.module.config.is_for(Compiler::CpuRuntime)
            && info.subgroup_size.is_none()
            && (self.module.config.recovers_from(Bug::CpuVectoriserCrash)
                || mostly_gathers(self.function)
                || most_edges_into_a_block(self.function) > MOST_VECTORISED_EDGES);
        let hides_block = self.module.config.has_bug(Bug::PartedLanesReadABlock);
        let block = self.kernel.block.filter(|_| !hides_block);
        let builder = &mut self.module.builder;
        if stays_scalar {
            builder.execution_mode(id, ExecutionMode::VecTypeHint, [FOUR_FLOATS]);
        }
        builder.entry_point(ExecutionModel::Kernel, id, &info.entry_point, &self.interface);
        builder.execution_mode(id, ExecutionMode::ContractionOff, []);
        info.subgroup_size
            .inspect(|&size| builder.execution_mode(id, ExecutionMode::SubgroupSize, [size]));
        block.inspect(|&block| builder.execution_mode(id, ExecutionMode::LocalSize, block));
        for (argument, &id) in info.arguments.iter().zip(&self.argument_ids) {
            if matches!(argument, Argument::Parameter { size, .. } if !matches!(size, 1 | 2 | 4 | 8))
            {
                builder.decorate(
                    id,
                    Decoration::FuncParamAttr,
                    [Operand::FunctionParameterAttribute(FunctionParameterAttribute::ByVal)],
                );
                builder.decorate(id, Decoration::Alignment, [Operand::LiteralBit32(4)]);
            }
        }
    }

    pub fn id(&self, value: Value) -> Word {
        self.ids[value.index()].0
    }

    /// Appends an instruction with a result. The operands are ids, or literals of one word.
    pub fn emit(&mut self, op: Spv, ty: Word, operands: &[Word]) -> Word {
        let id = self.module.builder.id();
        append(&mut self.code, op, &[ty, id], operands);
        id
    }

    pub fn emit_on(&mut self, op: Spv, ty: Type, operands: &[Word]) -> Word {
        let ty = self.module.ty(ty);
        self.emit(op, ty, operands)
    }

    pub fn emit_void(&mut self, op: Spv, operands: &[Word]) {
        append(&mut self.code, op, &[], operands);
    }

    pub fn extract(&mut self, ty: Word, composite: Word, index: usize) -> Word {
        self.emit(Spv::CompositeExtract, ty, &[composite, index as Word])
    }

    /// Variables must open the entry block, so slots go first.
    fn write_leaves(&mut self) {
        let function = self.function;
        let mut is_seen = vec![false; function.insts.len()];
        let is_new_leaf = |&value: &Value| {
            function[value].op.is_leaf() && !std::mem::replace(&mut is_seen[value.index()], true)
        };
        let mut leaves: Vec<Value> = function.uses().filter(is_new_leaf).collect();
        leaves.sort_unstable_by_key(|&value| {
            (!matches!(function[value].op, Op::SlotPointer(..)), value)
        });

        for value in leaves {
            let ty = function.ty(value);
            self.ids[value.index()] = match function[value].op {
                Op::SlotPointer(slot, element) => {
                    let slot = function.slots[slot.index()];
                    self.array(
                        Storage::Private,
                        element,
                        slot.size.next_multiple_of(4),
                        slot.align.max(4),
                    )
                }
                Op::Input(Input::SharedPointer) => match self.hidden(Argument::SharedMemory) {
                    Some(id) => (id, argument_type(self.module, Argument::SharedMemory)),
                    None => self.array(
                        Storage::Shared,
                        Type::I32,
                        self.kernel.info.static_shared_bytes,
                        SHARED_ALIGN,
                    ),
                },
                Op::Input(input) => (self.input(input), self.module.ty(ty)),
                _ => (
                    self.module.constant(ty, function.constant_of(value).unwrap_or(0)),
                    self.module.ty(ty),
                ),
            };
        }
    }

    fn array(&mut self, storage: Storage, element: Type, bytes: u32, align: u32) -> (Word, Word) {
        let array = self.module.array_type(element, bytes.div_ceil(element.bytes()));
        let ty = self.module.pointer_type(storage, array);
        let id = match storage {
            Storage::Private => self.emit(Spv::Variable, ty, &[StorageClass::Function as Word]),
            _ => self.module.global(
                Spv::Variable,
                Some(ty),
                vec![Operand::StorageClass(StorageClass::Workgroup)],
            ),
        };
        self.module.builder.decorate(
            id,
            Decoration::Alignment,
            [Operand::LiteralBit32(align.max(element.bytes()))],
        );
        (id, ty)
    }

    fn hidden(&self, wanted: Argument) -> Option<Word> {
        self.kernel
            .info
            .arguments
            .iter()
            .rposition(|&argument| argument == wanted)
            .map(|position| self.argument_ids[position])
    }

    fn input(&mut self, input: Input) -> Word {
        let (builtin, axis) = match input {
            Input::ThreadId(axis) => {
                return self.thread_id(BuiltIn::LocalInvocationId, axis, Type::I32);
            }
            Input::BlockSize(axis) => (BuiltIn::WorkgroupSize, axis),
            Input::BlockId(axis) => (BuiltIn::WorkgroupId, axis),
            Input::GridSize(axis) => (BuiltIn::NumWorkgroups, axis),
            Input::Parameter { index, word, .. } => return self.parameter(index.into(), word),
            Input::Hidden(argument) => return self.hidden(argument).unwrap_or_default(),
            _ => {
                let ty = self.module.ty(Type::I32);
                return self.load_builtin(BuiltIn::SubgroupLocalInvocationId, ty);
            }
        };
        let size = self.component(builtin, axis);
        self.emit_on(Spv::UConvert, Type::I32, &[size])
    }

    /// `blockIdx * blockDim + threadIdx` in 64 bits. Only as a global id does the CPU runtime turn a
    /// test of it into the bound of its loop over threads.
    pub fn global_id(&mut self, value: Value) -> Option<Word> {
        let function = self.function;
        let widened =
            |value: Value| match function[*function.operands_of(value, Spv::UConvert)?.first()?].op
            {
                Op::Input(input) if function.ty(value) == Type::I64 => Some(input),
                _ => None,
            };
        let &[left, right] = function.operands_of(value, Spv::IAdd)? else { return None };
        let axis = [(left, right), (right, left)].into_iter().find_map(|(product, thread)| {
            let Input::ThreadId(axis) = widened(thread)? else { return None };
            let &[first, second] = function.operands_of(product, Spv::IMul)? else { return None };
            let factors = [widened(first)?, widened(second)?];
            [Input::BlockId(axis), Input::BlockSize(axis)]
                .iter()
                .all(|input| factors.contains(input))
                .then_some(axis)
        })?;
        let is_cpu = self.module.config.is_for(Compiler::CpuRuntime);
        is_cpu.then(|| self.thread_id(BuiltIn::GlobalInvocationId, axis, Type::I64))
    }

    /// The CPU runtime misreads shifts of the id itself. A hidden zero that is added to it stands
    /// between them, and leaves the stride in view.
    fn thread_id(&mut self, builtin: BuiltIn, axis: u8, ty: Type) -> Word {
        let offsets = self.module.config.has_bug(Bug::CpuShiftedThreadId);
        let mut read = |builtin, axis| {
            let size = self.component(builtin, axis);
            if ty == Type::I64 { size } else { self.emit_on(Spv::UConvert, ty, &[size]) }
        };
        let id = read(builtin, axis);
        if !offsets {
            return id;
        }
        // A grid is at most 65,535 blocks deep.
        let depth = read(BuiltIn::NumWorkgroups, 2);
        let count = self.module.constant(ty, 16);
        let zero = self.emit_on(Spv::ShiftRightLogical, ty, &[depth, count]);
        self.emit_on(Spv::IAdd, ty, &[id, zero])
    }

    fn component(&mut self, builtin: BuiltIn, axis: u8) -> Word {
        let (vector_type, size_type) =
            (self.module.vector_type(Type::I64, 3), self.module.ty(Type::I64));
        let vector = self.load_builtin(builtin, vector_type);
        self.extract(size_type, vector, axis.into())
    }

    fn load_builtin(&mut self, builtin: BuiltIn, ty: Word) -> Word {
        let variable = self.module.builtin_variable(builtin, ty);
        if !self.interface.contains(&variable) {
            self.interface.push(variable);
        }
        self.emit(Spv::Load, ty, &[variable])
    }

    fn parameter(&mut self, index: usize, word: u16) -> Word {
        let argument = self.argument_ids[index];
        if self.kernel.info.signature.parameters[index].is_scalar() {
            return argument;
        }
        let word_type = self.module.ty(Type::I32);
        let pointer_type = self.module.pointer_type(Storage::Private, word_type);
        let path = [
            argument,
            self.module.constant(Type::I32, 0),
            self.module.constant(Type::I32, word.into()),
        ];
        let pointer = self.emit(Spv::InBoundsAccessChain, pointer_type, &path);
        self.emit(Spv::Load, word_type, &[pointer])
    }

    fn write_blocks(&mut self) {
        let function = self.function;
        let order = reverse_postorder(function);
        let phis =
            |block: Block| function[block].params.iter().filter(move |_| block != Function::ENTRY);
        for &block in &order {
            self.labels[block.index()] = self.module.builder.id();
            for &param in phis(block) {
                self.ids[param.index()] =
                    (self.module.builder.id(), self.module.ty(function.ty(param)));
            }
        }
        let mut ends = Vec::with_capacity(order.len());
        for &block in &order {
            self.block = block;
            function[block].insts.iter().for_each(|&value| self.write_instruction(value));
            self.write_terminator(block);
            ends.push(self.code.len());
        }
        let mut start = 0;
        for (block, end) in order.into_iter().zip(ends) {
            let code = &mut self.module.code;
            append(code, Spv::Label, &[self.labels[block.index()]], &[]);
            for param in phis(block) {
                let (id, ty) = self.ids[param.index()];
                append(code, Spv::Phi, &[ty, id], &self.phi_operands[param]);
            }
            code.extend(&self.code[std::mem::replace(&mut start, end)..end]);
        }
    }

    /// A phi tells edges apart by their block, so a second edge to one target gets a block of its own.
    fn write_terminator(&mut self, block: Block) {
        let end = &self.function[block].end;
        let own = self.labels[block.index()];
        match (end.flow, &end.edges[..]) {
            (Flow::Jump, [edge]) => {
                let target = self.take_edge(edge, own);
                self.emit_void(Spv::Branch, &[target]);
            }
            (Flow::Branch, [if_true, if_false]) => {
                let forwarder =
                    (if_true.target == if_false.target).then(|| self.module.builder.id());
                let first = self.take_edge(if_true, own);
                let second = self.take_edge(if_false, forwarder.unwrap_or(own));
                let condition = self.id(end.values[0]);
                self.emit_void(
                    Spv::BranchConditional,
                    &[condition, first, forwarder.unwrap_or(second)],
                );
                if let Some(label) = forwarder {
                    self.emit_void(Spv::Label, &[label]);
                    self.emit_void(Spv::Branch, &[second]);
                }
            }
            (Flow::Return, _) if !end.values.is_empty() => {
                let results: Vec<Word> = end.values.iter().map(|&value| self.id(value)).collect();
                let result = self.vector(self.function.ty(end.values[0]), &results);
                self.emit_void(Spv::ReturnValue, &[result]);
            }
            _ => self.emit_void(Spv::Return, &[]),
        }
    }

    fn take_edge(&mut self, edge: &Edge, source: Word) -> Word {
        for (&param, &arg) in self.function[edge.target].params.iter().zip(&edge.args) {
            let value = self.cast(arg, self.ids[param.index()].1);
            self.phi_operands.entry(param).or_default().extend([value, source]);
        }
        self.labels[edge.target.index()]
    }

    /// The id of a value as the given type, which differs from its own only for pointers.
    pub fn cast(&mut self, value: Value, ty: Word) -> Word {
        match self.ids[value.index()] {
            (id, own) if own == ty => id,
            (id, _) => self.emit(Spv::Bitcast, ty, &[id]),
        }
    }
}

/// rspirv's own instructions cost an allocation each, which a function's body cannot afford.
fn append(code: &mut Vec<Word>, op: Spv, head: &[Word], operands: &[Word]) {
    code.push(((1 + head.len() + operands.len()) as Word) << 16 | op as Word);
    code.extend(head.iter().chain(operands));
}

fn argument_type(module: &mut ModuleWriter, argument: Argument) -> Word {
    match argument {
        Argument::Parameter { size: size @ (1 | 2 | 4 | 8), .. } => module.ty(Type::integer(size)),
        Argument::Parameter { padded_size, .. } => {
            let words = module.array_type(Type::I32, padded_size / 4);
            let wrapper = module.struct_type(&[words]);
            module.pointer_type(Storage::Private, wrapper)
        }
        // A driver aligns the memory for its pointee.
        Argument::SharedMemory => {
            let pointee = module.vector_type(Type::I32, SHARED_ALIGN as usize / 4);
            module.pointer_type(Storage::Shared, pointee)
        }
        hidden => module.ty(Input::Hidden(hidden).ty()),
    }
}
