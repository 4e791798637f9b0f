//! Pointers, accesses, fences and barriers.

use ptxe_intrinsics::Feature;
use ptxe_workarounds::Bug;
use rspirv::spirv::{self, Capability, MemoryAccess, MemorySemantics, Word};

use smallvec::SmallVec;

use super::kernel::KernelWriter;

use crate::ir::{Access, Inst, Op, Ordering, Scope, Spv, Storage, Type, Value};

impl KernelWriter<'_, '_> {
    /// Tells whether the instruction is one of these.
    pub fn write_memory_instruction(&mut self, value: Value) -> bool {
        let inst = &self.function[value];
        match inst.op {
            Op::Index(element) => self.ids[value.index()] = self.index(inst, element),
            Op::Load(access) => {
                let ty = self.module.vector_type(access.element, access.lanes.into());
                let loaded = self.load(inst.args[0], ty, access);
                let elements = self.elements(loaded, access.element, access.lanes.into());
                self.define(value, elements);
            }
            Op::Store(access) => {
                let ty = self.module.vector_type(access.element, access.lanes.into());
                let elements: SmallVec<[Word; 4]> =
                    inst.args[1..].iter().map(|&element| self.id(element)).collect();
                let operands =
                    [self.pointer_to(inst.args[0], ty), self.vector(access.element, &elements)];
                self.emit_void(Spv::Store, &self.with_memory_operands(&operands, access));
            }
            Op::Atomic(op, access) => self.atomic(value, op, access),
            Op::CopyWords(words) => {
                let ty = self.module.array_type(Type::I32, words);
                let operands =
                    [self.pointer_to(inst.args[0], ty), self.pointer_to(inst.args[1], ty)];
                self.emit_void(Spv::CopyMemory, &operands);
            }
            Op::Fence(ordering, scope) => {
                let operands = [self.scope(spirv_scope(scope)), self.semantics(ordering, true)];
                self.emit_void(Spv::MemoryBarrier, &operands);
            }
            Op::Barrier { orders_global } => self.barrier(spirv::Scope::Workgroup, orders_global),
            Op::SyncWarp => self.barrier(spirv::Scope::Subgroup, true),
            _ => return false,
        }
        true
    }

    fn load(&mut self, address: Value, ty: Word, access: Access) -> Word {
        let needs_halves = access.bytes() >= 8
            && self.is_uncached(access)
            && self.module.config.has_bug(Bug::UncachedWideLoadCached);
        let moved = match needs_halves {
            true => self.module.vector_type(Type::I16, access.bytes() as usize / 2),
            false => ty,
        };
        let pointer = self.pointer_to(address, moved);
        let loaded = self.emit(Spv::Load, moved, &self.with_memory_operands(&[pointer], access));
        if moved == ty { loaded } else { self.emit(Spv::Bitcast, ty, &[loaded]) }
    }

    /// IGC makes an uncached message of a `Nontemporal` access.
    fn is_uncached(&self, access: Access) -> bool {
        access.is_seen_by_other_blocks() && self.module.config.has(Feature::Lsc)
    }

    pub fn barrier(&mut self, scope: spirv::Scope, orders_global: bool) {
        let operands = [
            self.scope(scope),
            self.scope(scope),
            self.semantics(Ordering::AcquireRelease, orders_global),
        ];
        self.emit_void(Spv::ControlBarrier, &operands);
    }

    fn semantics(&mut self, ordering: Ordering, orders_global: bool) -> Word {
        let mut bits = MemorySemantics::WORKGROUP_MEMORY
            | match ordering {
                Ordering::Acquire => MemorySemantics::ACQUIRE,
                Ordering::Release => MemorySemantics::RELEASE,
                Ordering::AcquireRelease => MemorySemantics::ACQUIRE_RELEASE,
                Ordering::Sequential => MemorySemantics::SEQUENTIALLY_CONSISTENT,
            };
        bits.set(MemorySemantics::CROSS_WORKGROUP_MEMORY, orders_global);
        self.module.constant(Type::I32, bits.bits().into())
    }

    fn storage(&self, pointer: Value) -> Storage {
        match self.function.ty(pointer) {
            Type::Pointer(storage) => storage,
            _ => Storage::Generic,
        }
    }

    fn pointer_to(&mut self, pointer: Value, pointee: Word) -> Word {
        let ty = self.module.pointer_type(self.storage(pointer), pointee);
        self.cast(pointer, ty)
    }

    /// IGC keeps a private array in registers only if it is indexed as that array.
    fn index(&mut self, inst: &Inst, element: Type) -> (Word, Word) {
        let (base, index) = (inst.args[0], self.id(inst.args[1]));
        let pointee = match self.function[base].op {
            Op::SlotPointer(_, own) if own.bytes() == element.bytes() => own,
            _ => {
                let (element, index) = match self.byte_offset(inst, element) {
                    Some(bytes) => (Type::I8, bytes),
                    None => (element, index),
                };
                let pointee = self.module.ty(element);
                let (ty, base) = (
                    self.module.pointer_type(self.storage(base), pointee),
                    self.pointer_to(base, pointee),
                );
                return (self.emit(Spv::PtrAccessChain, ty, &[base, index]), ty);
            }
        };
        let pointee = self.module.ty(pointee);
        let ty = self.module.pointer_type(Storage::Private, pointee);
        (self.emit(Spv::AccessChain, ty, &[self.id(base), index]), ty)
    }

    /// Where 64-bit integers are emulated, IGC takes five instructions to widen and scale an index. Two will do.
    fn byte_offset(&mut self, inst: &Inst, element: Type) -> Option<Word> {
        let (config, index) = (self.module.config, &self.function[inst.args[1]]);
        let shift_right = match index.op {
            Op::Spirv(Spv::SConvert) => Spv::ShiftRightArithmetic,
            Op::Spirv(Spv::UConvert) => Spv::ShiftRightLogical,
            _ => return None,
        };
        let (word, scale) = (index.args[0], u64::from(element.bytes().ilog2()));
        let pays = config.has(Feature::RegisterRegions)
            && !config.has(Feature::WideRegisters)
            && !config.recovers_from(Bug::VectorOfBitsCrash)
            && self.storage(inst.args[0]) == Storage::Global
            && (self.function.ty(word), index.ty) == (Type::I32, Type::I64)
            && self.function.upper_bound(word) >> (32 - scale) != 0;
        if !pays {
            return None;
        }
        let halves =
            [(Spv::ShiftLeftLogical, scale), (shift_right, 32 - scale)].map(|(op, count)| {
                let operands = [self.id(word), self.module.constant(Type::I32, count)];
                self.emit_on(op, Type::I32, &operands)
            });
        let vector = self.vector(Type::I32, &halves);
        Some(self.emit_on(Spv::Bitcast, Type::I64, &[vector]))
    }

    fn atomic(&mut self, value: Value, op: Spv, access: Access) {
        match (op, access.element) {
            (Spv::AtomicFAddEXT, Type::F32) => self.module.require(Capability::AtomicFloat32AddEXT),
            (Spv::AtomicFAddEXT, _) => self.module.require(Capability::AtomicFloat64AddEXT),
            (_, Type::I64) => self.module.require(Capability::Int64Atomics),
            _ => {}
        }
        let (args, ty) = (&self.function[value].args, self.module.ty(access.element));
        let mut pointer = self.pointer_to(args[0], ty);
        if self.storage(args[0]) == Storage::Private {
            let generic = self.module.pointer_type(Storage::Generic, ty);
            pointer = self.emit(Spv::PtrCastToGeneric, generic, &[pointer]);
        }
        let relaxed = self.module.constant(Type::I32, 0);
        // No other block sees shared memory, so the CPU needs no lock for it.
        let scope = match self.storage(args[0]) {
            Storage::Shared => Scope::Block,
            _ => access.scope.unwrap_or(Scope::Device),
        };
        let mut operands = vec![pointer, self.scope(spirv_scope(scope)), relaxed];
        if op == Spv::AtomicCompareExchange {
            operands.push(relaxed);
        }
        // SPIR-V takes the new value before the expected one.
        operands.extend(args[1..].iter().rev().map(|&arg| self.id(arg)));
        self.ids[value.index()] = (self.emit(op, ty, &operands), ty);
    }

    /// PTX requires each access to be aligned to its whole size.
    fn with_memory_operands(&self, operands: &[Word], access: Access) -> SmallVec<[Word; 4]> {
        let mut flags = MemoryAccess::ALIGNED;
        flags.set(MemoryAccess::VOLATILE, access.scope.is_some());
        flags.set(MemoryAccess::NONTEMPORAL, self.is_uncached(access));
        operands.iter().copied().chain([flags.bits(), access.bytes().min(16)]).collect()
    }
}

fn spirv_scope(scope: Scope) -> spirv::Scope {
    match scope {
        Scope::Block => spirv::Scope::Workgroup,
        Scope::Device => spirv::Scope::Device,
        Scope::System => spirv::Scope::CrossDevice,
    }
}
