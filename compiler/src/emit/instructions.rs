//! Arithmetic, subgroup operations, builtins and inline vISA.

use ptxe_intrinsics::Feature;
use ptxe_visa_snippets::{OperandType, Snippet};
use ptxe_workarounds::Bug;
use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, GroupOperation, Scope, Word};
use smallvec::SmallVec;

use super::kernel::KernelWriter;
use super::writer::ids;
use crate::analysis::{Divergence, Dominators, Group};
use crate::ir::{Input, Inst, Op, Spv, Type, Value};

type Words = SmallVec<[Word; 4]>;

impl KernelWriter<'_, '_> {
    pub fn write_instruction(&mut self, value: Value) {
        let inst = &self.function[value];
        if self.write_memory_instruction(value) {
            return;
        }
        let (ty, args): (Word, Words) =
            (self.module.ty(inst.ty), inst.args.iter().map(|&arg| self.id(arg)).collect());
        let id = match &inst.op {
            Op::Spirv(op) | Op::Contractible(op) => {
                self.global_id(value).unwrap_or_else(|| self.spirv(*op, inst, args))
            }
            Op::OpenCl(op) => {
                let head = [self.module.opencl_std(), *op as Word];
                self.emit(
                    Spv::ExtInst,
                    ty,
                    &head.into_iter().chain(args).collect::<SmallVec<[_; 6]>>(),
                )
            }
            Op::Rounded(op, mode) => {
                let id = self.emit_allowed(*op, inst.ty, &args);
                self.module.builder.decorate(
                    id,
                    Decoration::FPRoundingMode,
                    [Operand::FPRoundingMode(*mode)],
                );
                id
            }
            Op::Pack => self.pack(inst, &args),
            Op::Part(index) => self.part(inst, args[0], *index),
            Op::Result(index) => self.tuples[&inst.args[0]][usize::from(*index)],
            Op::Builtin(name, _) => {
                if let Some(routine) = inst.op.called_routine() {
                    return self.call(value, routine);
                }
                let callee = self.module.imported_function(name, ty, &self.types_of(&inst.args));
                self.emit(Spv::FunctionCall, ty, &[&[callee], &args[..]].concat())
            }
            Op::Visa(snippet) => return self.visa(value, snippet),
            _ => self.collective(inst, &args),
        };
        self.ids[value.index()] = (id, ty);
    }

    fn call(&mut self, value: Value, routine: &str) {
        let (callee, results) = self.routines[routine];
        let mut operands = vec![callee];
        for &arg in &self.function[value].args {
            let ty = self.module.ty(self.function.ty(arg));
            operands.push(self.cast(arg, ty));
        }
        let ty = self.module.result_type(results);
        let returned = self.emit(Spv::FunctionCall, ty, &operands);
        if let Some(&element) = results.first() {
            let elements = self.elements(returned, element, results.len());
            self.define(value, elements);
        }
    }

    pub fn define(&mut self, value: Value, results: Words) {
        match results[..] {
            [only] => self.ids[value.index()] = (only, self.module.ty(self.function.ty(value))),
            _ => drop(self.tuples.insert(value, results)),
        }
    }

    fn types_of(&self, values: &[Value]) -> Words {
        values.iter().map(|value| self.ids[value.index()].1).collect()
    }

    fn spirv(&mut self, mut op: Spv, inst: &Inst, mut args: Words) -> Word {
        let config = self.module.config;
        match op {
            Spv::LogicalNot if config.has_bug(Bug::LogicalNotCrash) => {
                op = Spv::LogicalNotEqual;
                args.push(self.module.constant(Type::Bool, 1));
            }
            Spv::ShiftLeftLogical | Spv::ShiftRightLogical | Spv::ShiftRightArithmetic
                if self.function.ty(inst.args[1]) != inst.ty
                    && self.module.needs_equal_shift_widths =>
            {
                args[1] = match self.function.constant_of(inst.args[1]) {
                    Some(count) => self.module.constant(inst.ty, count & inst.ty.mask()),
                    None => self.emit_on(Spv::UConvert, inst.ty, &[args[1]]),
                };
            }
            Spv::PtrCastToGeneric => {
                let bytes = self.module.ty(self.function.ty(inst.args[0]));
                args[0] = self.cast(inst.args[0], bytes);
            }
            _ => {}
        }
        if matches!(op, Spv::LogicalEqual | Spv::LogicalNotEqual)
            && config.has_bug(Bug::LogicalComparePoison)
        {
            op = if op == Spv::LogicalEqual { Spv::IEqual } else { Spv::INotEqual };
            let [one, zero] = [1, 0].map(|bits| self.module.constant(Type::I32, bits));
            for arg in &mut args {
                *arg = self.emit_on(Spv::Select, Type::I32, &[*arg, one, zero]);
            }
        }
        self.emit_allowed(op, inst.ty, &args)
    }

    /// For an instruction that may need a capability.
    fn emit_allowed(&mut self, op: Spv, ty: Type, operands: &[Word]) -> Word {
        self.module.allow(op);
        self.emit_on(op, ty, operands)
    }

    /// On a GPU the pieces of a register are free to reach, if they are written as a vector.
    fn pack(&mut self, inst: &Inst, pieces: &[Word]) -> Word {
        let (config, piece_type) = (self.module.config, self.function.ty(inst.args[0]));
        if config.has(Feature::RegisterRegions) && !config.recovers_from(Bug::VectorOfBitsCrash) {
            let vector = self.vector(piece_type, pieces);
            return self.emit_on(Spv::Bitcast, inst.ty, &[vector]);
        }
        let mut packed = self.emit_on(Spv::UConvert, inst.ty, &pieces[..1]);
        for (index, &piece) in (1..).zip(&pieces[1..]) {
            let operands = [
                self.emit_on(Spv::UConvert, inst.ty, &[piece]),
                self.module.constant(inst.ty, index * u64::from(piece_type.bits())),
            ];
            let placed = self.emit_on(Spv::ShiftLeftLogical, inst.ty, &operands);
            packed = self.emit_on(Spv::BitwiseOr, inst.ty, &[packed, placed]);
        }
        packed
    }

    fn part(&mut self, inst: &Inst, mut whole: Word, index: u8) -> Word {
        let whole_type = self.function.ty(inst.args[0]);
        if self.module.config.has(Feature::RegisterRegions) {
            let vector_type =
                self.module.vector_type(inst.ty, (whole_type.bits() / inst.ty.bits()) as usize);
            let (vector, ty) =
                (self.emit(Spv::Bitcast, vector_type, &[whole]), self.module.ty(inst.ty));
            return self.extract(ty, vector, index.into());
        }
        if index > 0 {
            let count =
                self.module.constant(whole_type, u64::from(index) * u64::from(inst.ty.bits()));
            whole = self.emit_on(Spv::ShiftRightLogical, whole_type, &[whole, count]);
        }
        self.emit_on(Spv::UConvert, inst.ty, &[whole])
    }

    /// The element itself, if there is only one.
    pub fn vector(&mut self, element: Type, elements: &[Word]) -> Word {
        let ty = self.module.vector_type(element, elements.len());
        if let [only] = *elements { only } else { self.emit(Spv::CompositeConstruct, ty, elements) }
    }

    pub fn elements(&mut self, vector: Word, element: Type, lanes: usize) -> Words {
        let ty = self.module.ty(element);
        (0..lanes)
            .map(|lane| if lanes == 1 { vector } else { self.extract(ty, vector, lane) })
            .collect()
    }

    pub fn scope(&mut self, scope: Scope) -> Word {
        self.module.constant(Type::I32, scope as u64)
    }

    fn collective(&mut self, inst: &Inst, args: &[Word]) -> Word {
        if inst.op == Op::BlockSum {
            self.barrier(Scope::Workgroup, true);
            return self.reduction(Spv::GroupIAdd, Scope::Workgroup, args[0]);
        }
        match inst.op {
            Op::Shuffle => self.shuffle(inst, args),
            Op::Reduce(op) => self.reduction(op, Scope::Subgroup, args[0]),
            Op::Ballot => {
                let votes = self.ballot(args[1]);
                self.emit_on(Spv::BitwiseAnd, Type::I32, &[votes, args[0]])
            }
            _ => {
                let all = self.module.constant(Type::Bool, 1);
                self.ballot(all)
            }
        }
    }

    fn shuffle(&mut self, inst: &Inst, args: &[Word]) -> Word {
        if let Some(shifted) = self.shift_lanes(inst).or_else(|| self.swap_halves(inst)) {
            return shifted;
        }
        let scope = self.scope(Scope::Subgroup);
        self.emit_allowed(Spv::GroupNonUniformShuffle, Type::I32, &[scope, args[1], args[2]])
    }

    /// `shfl.up` and `shfl.down` by a constant: IGC needs no indirect addressing for a rotation.
    fn shift_lanes(&mut self, inst: &Inst) -> Option<Word> {
        let function = self.function;
        let &[in_range, source, own] = function.operands_of(inst.args[2], Spv::Select)? else {
            return None;
        };
        let (lane, distance) = function.with_constant(source, Spv::IAdd)?;
        if lane != own || !self.may_rotate(lane) {
            return None;
        }
        // No lane in range reads across the warp's end, so IGC need not copy what lies there.
        let (value, ty) = (self.id(inst.args[1]), self.module.ty(Type::I32));
        let beyond = self.emit(Spv::Undef, ty, &[]);
        let is_upward = Type::I32.sign_extend(distance) < 0;
        let sides = if is_upward { [beyond, value] } else { [value, beyond] };
        let shifted = self.window(sides, distance % 32);
        Some(self.emit_on(Spv::Select, Type::I32, &[self.id(in_range), shifted, value]))
    }

    /// A butterfly's widest step, for which alone IGC would address indirectly.
    fn swap_halves(&mut self, inst: &Inst) -> Option<Word> {
        let (lane, flipped) = self.function.with_constant(inst.args[2], Spv::BitwiseXor)?;
        (flipped == 16 && self.may_rotate(lane))
            .then(|| self.window([self.id(inst.args[1]); 2], 16))
    }

    fn may_rotate(&mut self, lane: Value) -> bool {
        let (function, config) = (self.function, self.module.config);
        let analyse = || Divergence::new(function, &Dominators::new(function), Group::Warp);
        // IGC writes the upper lanes under the mask of the lower ones, so all must be active.
        // On narrow registers its rotation is indirect too, and dearer than a shuffle.
        function[lane].op == Op::Input(Input::Lane)
            && config.has(Feature::WideRegisters)
            && !(config.has_bug(Bug::ShuffleDownUpperHalfMask)
                && self.divergence.get_or_insert_with(analyse).is_partial(self.block))
    }

    /// The 32 lanes from `start` on, of two values side by side.
    fn window(&mut self, [first, second]: [Word; 2], start: u64) -> Word {
        let start = self.module.constant(Type::I32, start);
        self.emit_allowed(Spv::SubgroupShuffleDownINTEL, Type::I32, &[first, second, start])
    }

    fn reduction(&mut self, op: Spv, scope: Scope, value: Word) -> Word {
        let operands = [self.scope(scope), GroupOperation::Reduce as Word, value];
        self.emit_allowed(op, Type::I32, &operands)
    }

    fn ballot(&mut self, vote: Word) -> Word {
        self.module.allow(Spv::GroupNonUniformBallot);
        let (scope, words, word) = (
            self.scope(Scope::Subgroup),
            self.module.vector_type(Type::I32, 4),
            self.module.ty(Type::I32),
        );
        let ballot = self.emit(Spv::GroupNonUniformBallot, words, &[scope, vote]);
        self.extract(word, ballot, 0)
    }

    fn visa(&mut self, value: Value, snippet: &Snippet) {
        let mut rest = &self.function[value].args[..];
        let (mut args, mut types) = (Words::new(), Words::new());
        for input in &snippet.header.inputs {
            let (element, lanes) = Type::of_snippet_operand(input);
            let own;
            (own, rest) = rest.split_at(lanes.min(rest.len()));
            let is_uniform = matches!(input, OperandType::Uniform(_));
            let ids: Words = own
                .iter()
                .map(|&arg| if is_uniform { self.uniform_id(arg) } else { self.id(arg) })
                .collect();
            args.push(self.vector(element, &ids));
            types.push(if let [only] = own {
                self.ids[only.index()].1
            } else {
                self.module.vector_type(element, lanes)
            });
        }
        let outputs: Vec<(Type, usize)> =
            snippet.header.outputs.iter().map(Type::of_snippet_operand).collect();
        let output_types: Words = outputs
            .iter()
            .map(|&(element, lanes)| self.module.vector_type(element, lanes))
            .collect();
        let result_type = match output_types[..] {
            [] => self.module.ty(Type::Void),
            [only] => only,
            _ => self.module.struct_type(&output_types),
        };
        args.insert(0, self.assembly(snippet, result_type, &types));
        let result = self.emit(Spv::AsmCallINTEL, result_type, &args);
        let mut results = Words::new();
        for (index, &(element, lanes)) in outputs.iter().enumerate() {
            let output = if outputs.len() == 1 {
                result
            } else {
                self.extract(output_types[index], result, index)
            };
            results.extend(self.elements(output, element, lanes));
        }
        self.define(value, results);
    }

    /// IGC takes a `Uniform` operand only if it can prove it so, which a broadcast lets it.
    fn uniform_id(&mut self, value: Value) -> Word {
        let op = &self.function[value].op;
        if op.is_leaf() && !matches!(op, Op::Input(Input::ThreadId(_) | Input::Lane)) {
            return self.id(value);
        }
        self.module.allow(Spv::GroupNonUniformBroadcastFirst);
        let operands = [self.scope(Scope::Subgroup), self.id(value)];
        self.emit_on(Spv::GroupNonUniformBroadcastFirst, self.function.ty(value), &operands)
    }

    fn assembly(&mut self, snippet: &Snippet, result: Word, parameters: &[Word]) -> Word {
        let code = snippet.code_for(self.kernel.info.subgroup_size.unwrap_or(32));
        let module = &mut *self.module;
        module.allow(Spv::AsmINTEL);
        let target = module.once("spir64", 0, |module| {
            module.global(
                Spv::AsmTargetINTEL,
                None,
                vec![Operand::LiteralString("spir64".to_owned())],
            )
        });
        let ty = module.function_type(result, parameters);
        module.once(&format!("{}{code}", snippet.constraints()), ty, |module| {
            let texts = [code, snippet.constraints()].map(Operand::LiteralString);
            let id = module.global(
                Spv::AsmINTEL,
                Some(result),
                ids(&[ty, target]).into_iter().chain(texts).collect(),
            );
            module.builder.decorate(id, Decoration::SideEffectsINTEL, []);
            id
        })
    }
}
