//! What all kernels of a module share: capabilities, types, constants and imports.

use std::collections::BTreeSet;
use std::hash::Hash;

use ptxe_workarounds::{Bug, Compiler};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, FunctionControl, LinkageType, MemoryModel,
    StorageClass, Word,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowered;
use super::kernel::KernelWriter;
use crate::ir::{Spv, Storage, Type};
use crate::{Config, grammar};

pub struct ModuleWriter<'c> {
    pub(super) config: &'c Config,
    pub(super) builder: dr::Builder,
    capabilities: BTreeSet<Capability>,
    extensions: BTreeSet<&'static str>,
    allowed: FxHashSet<Spv>,
    /// Types and constants, by opcode, result type and operands.
    declarations: FxHashMap<(Spv, Option<Word>, Vec<Word>), Word>,
    named: FxHashMap<(String, Word), Word>,
    imports: Vec<dr::Function>,
    /// The ids of the types and constants that nearly every instruction asks for.
    types: [Word; Type::COUNT],
    pointer_types: FxHashMap<(Storage, Word), Word>,
    constants: FxHashMap<(Type, u64), Word>,
    pub(super) needs_equal_shift_widths: bool,
    /// The finished kernels.
    pub(super) code: Vec<Word>,
}

impl<'c> ModuleWriter<'c> {
    pub fn new(config: &'c Config) -> Self {
        let mut builder = dr::Builder::new();
        builder.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
        // Only for this language does the CPU runtime leave the lock out of shared atomics.
        if config.is_for(Compiler::CpuRuntime) {
            builder.source(rspirv::spirv::SourceLanguage::OpenCL_C, 200_000, None, None::<String>);
        }
        Self {
            config,
            builder,
            capabilities: BTreeSet::from([
                Capability::Addresses,
                Capability::Linkage,
                Capability::Kernel,
                Capability::Int64,
            ]),
            extensions: BTreeSet::new(),
            allowed: FxHashSet::default(),
            declarations: FxHashMap::default(),
            named: FxHashMap::default(),
            imports: Vec::new(),
            types: [0; Type::COUNT],
            pointer_types: FxHashMap::default(),
            constants: FxHashMap::default(),
            needs_equal_shift_widths: config.has_bug(Bug::ShiftWidthMismatchCrash)
                || config.has_bug(Bug::CpuShiftWidthMismatch),
            code: Vec::new(),
        }
    }

    pub fn add_kernel(&mut self, kernel: &Lowered) {
        KernelWriter::write(self, kernel);
    }

    pub fn finish(mut self) -> Vec<Word> {
        // Old IGC takes nothing above 1.4, and its driver nothing above 1.2 unless it must.
        let has_subgroup_operations = self.capabilities.contains(&Capability::GroupNonUniform);
        self.builder.set_version(1, if has_subgroup_operations { 3 } else { 2 });
        self.capabilities.iter().for_each(|&capability| self.builder.capability(capability));
        self.extensions.iter().for_each(|&extension| self.builder.extension(extension));
        let mut module = self.builder.module();
        module.functions = self.imports;
        self.code.splice(..0, module.assemble());
        self.code
    }

    pub(super) fn require(&mut self, capability: Capability) {
        if self.capabilities.insert(capability) {
            self.extensions.extend(grammar::extension_of(capability));
        }
    }

    /// Declares the capability and the extension that an instruction needs.
    pub(super) fn allow(&mut self, op: Spv) {
        if self.allowed.insert(op) {
            let (capabilities, extension) = grammar::needs_of(op);
            capabilities.into_iter().for_each(|capability| self.require(capability));
            self.extensions.extend(extension);
        }
    }

    /// Adds an instruction among the types, constants and variables.
    pub(super) fn global(&mut self, op: Spv, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.builder.id();
        self.builder.module_mut().types_global_values.push(Instruction::new(
            op,
            ty,
            Some(id),
            operands,
        ));
        id
    }

    /// A type or constant, declared once.
    fn declare(&mut self, op: Spv, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = (op, ty, operands.iter().flat_map(Assemble::assemble).collect());
        self.remembered(
            |writer| &mut writer.declarations,
            key,
            |writer| writer.global(op, ty, operands),
        )
    }

    /// Something that is made once for each name and type.
    pub(super) fn once(
        &mut self,
        name: &str,
        ty: Word,
        make: impl FnOnce(&mut Self) -> Word,
    ) -> Word {
        self.remembered(|writer| &mut writer.named, (name.to_owned(), ty), make)
    }

    fn remembered<Key: Hash + Eq>(
        &mut self,
        table: impl Fn(&mut Self) -> &mut FxHashMap<Key, Word>,
        key: Key,
        make: impl FnOnce(&mut Self) -> Word,
    ) -> Word {
        if let Some(&id) = table(self).get(&key) {
            return id;
        }
        let id = make(self);
        table(self).insert(key, id);
        id
    }

    /// A pointer value has no pointee in the IR; as a type of its own it points to bytes.
    pub(super) fn ty(&mut self, ty: Type) -> Word {
        if self.types[ty.number()] == 0 {
            self.types[ty.number()] = self.new_type(ty);
        }
        self.types[ty.number()]
    }

    #[cold]
    fn new_type(&mut self, ty: Type) -> Word {
        match ty {
            Type::I8 => self.require(Capability::Int8),
            Type::I16 => self.require(Capability::Int16),
            Type::F16 => self.require(Capability::Float16),
            Type::F64 => self.require(Capability::Float64),
            _ => {}
        }
        let bits = Operand::LiteralBit32(ty.bits());
        match ty {
            Type::Void | Type::Tuple => self.declare(Spv::TypeVoid, None, vec![]),
            Type::Bool => self.declare(Spv::TypeBool, None, vec![]),
            Type::F16 | Type::F32 | Type::F64 => self.declare(Spv::TypeFloat, None, vec![bits]),
            Type::Pointer(storage) => {
                let byte = self.ty(Type::I8);
                self.pointer_type(storage, byte)
            }
            _ => self.declare(Spv::TypeInt, None, vec![bits, Operand::LiteralBit32(0)]),
        }
    }

    /// Of a function whose results all have one type.
    pub(super) fn result_type(&mut self, results: &[Type]) -> Word {
        match results.first() {
            Some(&element) => self.vector_type(element, results.len()),
            None => self.ty(Type::Void),
        }
    }

    /// The element itself, for one lane.
    pub(super) fn vector_type(&mut self, element: Type, lanes: usize) -> Word {
        let element = self.ty(element);
        if lanes > 4 {
            self.require(Capability::Vector16);
        }
        match lanes {
            1 => element,
            _ => self.declare(
                Spv::TypeVector,
                None,
                vec![Operand::IdRef(element), Operand::LiteralBit32(lanes as u32)],
            ),
        }
    }

    pub(super) fn array_type(&mut self, element: Type, length: u32) -> Word {
        let operands = [self.ty(element), self.constant(Type::I32, length.max(1).into())];
        self.declare(Spv::TypeArray, None, ids(&operands))
    }

    pub(super) fn struct_type(&mut self, members: &[Word]) -> Word {
        self.declare(Spv::TypeStruct, None, ids(members))
    }

    pub(super) fn function_type(&mut self, result: Word, parameters: &[Word]) -> Word {
        self.declare(Spv::TypeFunction, None, ids(&[&[result], parameters].concat()))
    }

    pub(super) fn pointer_type(&mut self, storage: Storage, pointee: Word) -> Word {
        let make = |writer: &mut Self| writer.new_pointer_type(storage, pointee);
        self.remembered(|writer| &mut writer.pointer_types, (storage, pointee), make)
    }

    fn new_pointer_type(&mut self, storage: Storage, pointee: Word) -> Word {
        let class = match storage {
            Storage::Global => StorageClass::CrossWorkgroup,
            Storage::Shared => StorageClass::Workgroup,
            Storage::Private => StorageClass::Function,
            Storage::Generic => {
                self.require(Capability::GenericPointer);
                StorageClass::Generic
            }
        };
        self.declare(
            Spv::TypePointer,
            None,
            vec![Operand::StorageClass(class), Operand::IdRef(pointee)],
        )
    }

    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Word {
        self.remembered(
            |writer| &mut writer.constants,
            (ty, bits),
            |writer| writer.new_constant(ty, bits),
        )
    }

    fn new_constant(&mut self, ty: Type, bits: u64) -> Word {
        let id = Some(self.ty(ty));
        match ty {
            Type::Bool if bits == 0 => self.declare(Spv::ConstantFalse, id, vec![]),
            Type::Bool => self.declare(Spv::ConstantTrue, id, vec![]),
            Type::Pointer(_) => self.declare(Spv::ConstantNull, id, vec![]),
            Type::I64 | Type::F64 => {
                self.declare(Spv::Constant, id, vec![Operand::LiteralBit64(bits)])
            }
            _ => self.declare(Spv::Constant, id, vec![Operand::LiteralBit32(bits as u32)]),
        }
    }

    pub(super) fn opencl_std(&mut self) -> Word {
        self.once("OpenCL.std", 0, |writer| writer.builder.ext_inst_import("OpenCL.std"))
    }

    pub(super) fn builtin_variable(&mut self, builtin: BuiltIn, ty: Word) -> Word {
        let name = format!("__spirv_BuiltIn{builtin:?}");
        self.once(&name, ty, |writer| {
            let class = Operand::StorageClass(StorageClass::Input);
            let pointer =
                writer.declare(Spv::TypePointer, None, vec![class.clone(), Operand::IdRef(ty)]);
            let variable = writer.global(Spv::Variable, Some(pointer), vec![class]);
            writer.builder.decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(builtin)]);
            writer.builder.decorate(variable, Decoration::Constant, []);
            writer.mark_imported(variable, &name);
            variable
        })
    }

    pub(super) fn imported_function(
        &mut self,
        name: &str,
        result: Word,
        parameters: &[Word],
    ) -> Word {
        let ty = self.function_type(result, parameters);
        self.once(name, ty, |writer| {
            let (function, id, _) = writer.new_function(result, parameters);
            writer.imports.push(function);
            writer.mark_imported(id, name);
            id
        })
    }

    fn mark_imported(&mut self, id: Word, name: &str) {
        let operands =
            [Operand::LiteralString(name.to_owned()), Operand::LinkageType(LinkageType::Import)];
        self.builder.decorate(id, Decoration::LinkageAttributes, operands);
    }

    /// A function without blocks, its id, and the ids of its parameters.
    pub(super) fn new_function(
        &mut self,
        result: Word,
        parameters: &[Word],
    ) -> (dr::Function, Word, Vec<Word>) {
        let (ty, id) = (self.function_type(result, parameters), self.builder.id());
        let parameter_ids: Vec<Word> = parameters.iter().map(|_| self.builder.id()).collect();
        let mut function = dr::Function::new();
        let operands = vec![Operand::FunctionControl(FunctionControl::NONE), Operand::IdRef(ty)];
        function.def = Some(Instruction::new(Spv::Function, Some(result), Some(id), operands));
        let parameter = |(&ty, &id): (&Word, &Word)| {
            Instruction::new(Spv::FunctionParameter, Some(ty), Some(id), vec![])
        };
        function.parameters = parameters.iter().zip(&parameter_ids).map(parameter).collect();
        function.end = Some(Instruction::new(Spv::FunctionEnd, None, None, vec![]));
        (function, id, parameter_ids)
    }
}

pub(super) fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}
