//! Turns each integer address back into a base pointer and typed indices.
//!
//! Compilers see strides only in that form; given integers, the CPU runtime gathers and scatters.
//! Assumes that spaces are resolved. Leaves every access with a pointer, and no window, slot
//! address or space test.

use ptxe_intrinsics::Feature;
use ptxe_workarounds::Bug;
use rustc_hash::FxHashMap;

use super::local_layout::LocalLayout;
use super::slots::{expand_copy, slot_at};
use super::terms::{MAX_DEPTH, collect_terms, divided, pointer_likeness};
use super::windows::{align_shared_window, compute_windows, place_shared_parts};
use crate::Argument;
use crate::Config;
use crate::analysis::{predecessors, reverse_postorder};
use crate::diagnostic::Fault;
use crate::ir::{Access, Block, Function, Input, Op, Rewrite, Space, Spv, Storage, Type, Value};
use crate::shared::SharedLayout;

/// Terms below this cannot make a 32-bit sum wrap.
const SMALL: u64 = 1 << 24;

/// The bytes that a launch must provide.
pub struct Footprint {
    /// For each thread.
    pub local: u32,
    /// For each block, besides the dynamic part.
    pub shared: u32,
}

pub fn recover_pointers(
    config: &Config,
    shared: &SharedLayout,
    function: &mut Function,
) -> Result<Footprint, Fault> {
    expand_loose_copies(function);
    let layout = LocalLayout::new(function)?;
    place_shared_parts(shared, function);
    let mut recovery = Recovery {
        config,
        shared,
        layout: &layout,
        homes: function.defining_blocks(),
        pointer_params: FxHashMap::default(),
        unfed: Vec::new(),
    };
    function.rewrite(|function, value| recovery.rewrite(function, value));
    recovery.feed_pointer_params(function);
    for index in 0..function.insts.len() as u32 {
        if let Some(slot) = slot_at(function, Value(index)) {
            let offset = function.constant(Type::I64, layout.offset(slot).into());
            function.replace(Value(index), offset);
        }
    }
    function.apply_replacements();
    compute_windows(config, function, &layout);
    let shared = shared.static_bytes() + align_shared_window(config, shared, function);
    Ok(Footprint { local: layout.total_bytes, shared })
}

/// Only a copy between two whole slots stays one.
fn expand_loose_copies(function: &mut Function) {
    let is_copy = |function: &Function, value: Value| matches!(function[value].op, Op::Copy(_));
    function.rewrite_where(is_copy, |function, value| match function[value].op {
        Op::Copy(size)
            if function[value].args.iter().any(|&arg| slot_at(function, arg).is_none()) =>
        {
            expand_copy(function, value, (0..size).map(|offset| (offset, 1)));
            Rewrite::Remove
        }
        _ => Rewrite::Keep,
    });
}

struct Recovery<'r> {
    config: &'r Config,
    shared: &'r SharedLayout,
    layout: &'r LocalLayout,
    homes: Vec<Option<Block>>,
    /// For a block parameter that holds a global address, its twin that holds the pointer.
    pointer_params: FxHashMap<Value, Value>,
    /// The parameters whose twins have no arguments yet, with the type that they point to.
    unfed: Vec<(Value, Type)>,
}

impl Recovery<'_> {
    fn rewrite(&mut self, function: &mut Function, value: Value) -> Rewrite {
        let Some(&address) = function[value].args.first() else { return Rewrite::Keep };
        match function[value].op {
            Op::InSpace(space) => return Rewrite::With(self.is_in_space(function, address, space)),
            Op::Copy(size) => {
                for index in 0..2 {
                    let slot =
                        slot_at(function, function[value].args[index]).unwrap_or(self.layout.frame);
                    let start = function.constant(Type::I64, 0);
                    function[value].args[index] =
                        self.pointer(function, Space::Slot(slot), start, Type::I32);
                }
                function[value].op = Op::CopyWords(size.div_ceil(4));
            }
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
                let address = self.hide_odd_cut(function, access, address);
                function[value].args[0] =
                    self.pointer(function, access.space, address, access.element);
                if matches!(function[value].op, Op::Load(_)) {
                    self.clamp_local_index(function, value);
                }
            }
            _ => {}
        }
        Rewrite::Keep
    }

    /// IGC cuts an array into integers only if it knows every offset, so this hides one from it.
    fn hide_odd_cut(&self, function: &mut Function, access: Access, address: Value) -> Value {
        if !self.layout.may_leave_odd_piece(access)
            || !self.config.has_bug(Bug::OddIntegerLosesBytes)
        {
            return address;
        }
        let zero = function.opaque_zero(Type::I64);
        function.binary(Spv::IAdd, address, zero)
    }

    /// The CPU runtime may load from a local array where no thread does. It must not see the limit,
    /// or a guard of the kernel's own would make the clamp seem needless. Nor may it see a minimum,
    /// which is a call to it, and which it skips in such a place.
    fn clamp_local_index(&self, function: &mut Function, load: Value) {
        let pointer = &function[function[load].args[0]];
        let (&Op::Index(element), &[base, index]) = (&pointer.op, &pointer.args[..]) else {
            return;
        };
        let Op::SlotPointer(slot, _) = function[base].op else { return };
        let count = u64::from(function.slots[slot.index()].size / element.bytes());
        if function.constant_of(index).is_some_and(|index| index < count)
            || !self.config.has_bug(Bug::CpuPrivateLoadUnmasked)
        {
            return;
        }
        let [first, limit] = [0, count].map(|it| function.constant(Type::I32, it));
        let limit = function.opaque(limit);
        let is_inside = function.push(Op::Spirv(Spv::ULessThan), Type::Bool, &[index, limit]);
        let clamped = function.select(is_inside, index, first);
        function[load].args[0] = function.indexed(base, clamped, element);
    }

    fn is_in_space(&self, function: &mut Function, address: Value, space: Space) -> Value {
        let (window, bytes) = match space {
            Space::Shared => (Input::SharedWindow, self.shared.static_bytes()),
            _ => (Input::LocalWindow, function.slots[self.layout.frame.index()].size),
        };
        let (window, mut size) =
            (function.input(window), function.constant(Type::I64, bytes.into()));
        if space == Space::Shared && self.shared.is_dynamic() {
            let dynamic = function.input(Input::Hidden(Argument::DynamicSharedBytes));
            let dynamic = function.resize(dynamic, Type::I64, false);
            size = function.binary(Spv::IAdd, dynamic, size);
        }
        let offset = function.binary(Spv::ISub, address, window);
        function.push(Op::Spirv(Spv::ULessThan), Type::Bool, &[offset, size])
    }

    fn pointer(
        &mut self,
        function: &mut Function,
        space: Space,
        address: Value,
        element: Type,
    ) -> Value {
        match space {
            Space::Global | Space::Param => {
                self.global_pointer(function, address, element, MAX_DEPTH)
            }
            Space::Generic => function.push(
                Op::Spirv(Spv::ConvertUToPtr),
                Type::Pointer(Storage::Generic),
                &[address],
            ),
            Space::Shared => self.shared_pointer(function, address, element),
            Space::Local => {
                self.pointer(function, Space::Slot(self.layout.frame), address, element)
            }
            Space::Slot(slot) => {
                let (base, start) = self.layout.locate(function, slot);
                let offset = function.binary_constant(Spv::IAdd, address, start.into());
                let shift = element.bytes().ilog2();
                let index = divided(function, offset, shift).unwrap_or_else(|| {
                    function.binary_constant(Spv::ShiftRightArithmetic, offset, shift.into())
                });
                let index = function.resize(index, Type::I32, false);
                function.indexed(base, index, element)
            }
        }
    }

    fn global_pointer(
        &mut self,
        function: &mut Function,
        address: Value,
        element: Type,
        depth: u32,
    ) -> Value {
        if let Some(&[left, right]) = function.operands_of(address, Spv::IAdd).filter(|_| depth > 0)
        {
            let is_left =
                pointer_likeness(function, left, depth) >= pointer_likeness(function, right, depth);
            let (base, offset) = if is_left { (left, right) } else { (right, left) };
            let base = self.global_pointer(function, base, element, depth - 1);
            return match divided(function, offset, element.bytes().ilog2()) {
                Some(index) => function.indexed(base, index, element),
                None => function.indexed(base, offset, Type::I8),
            };
        }
        let ty = Type::Pointer(Storage::Global);
        match self.homes.get(address.index()) {
            Some(&Some(block))
                if matches!(function[address].op, Op::Param) && block != Function::ENTRY =>
            {
                *self.pointer_params.entry(address).or_insert_with(|| {
                    self.unfed.push((address, element));
                    function.new_param(block, ty)
                })
            }
            _ => function.push(Op::Spirv(Spv::ConvertUToPtr), ty, &[address]),
        }
    }

    /// Twins are fed in the order in which they were added to their blocks.
    fn feed_pointer_params(&mut self, function: &mut Function) {
        let sources = predecessors(function, &reverse_postorder(function));
        let mut next = 0;
        while let Some(&(param, element)) = self.unfed.get(next) {
            next += 1;
            let Some(block) = self.homes[param.index()] else { continue };
            let position = function[block].params.iter().position(|&own| own == param).unwrap_or(0);
            let mut sources = sources[block.index()].clone();
            sources.dedup();
            for source in sources {
                function.cursor = source;
                for index in 0..function[source].end.edges.len() {
                    let edge = &function[source].end.edges[index];
                    if edge.target == block {
                        let pointer =
                            self.global_pointer(function, edge.args[position], element, MAX_DEPTH);
                        function[source].end.edges[index].args.push(pointer);
                    }
                }
            }
        }
    }

    /// A shared address wraps at 32 bits. Where pointers are wider, only small terms may become
    /// an index as they are; the others are added up in bytes first.
    fn shared_pointer(&self, function: &mut Function, address: Value, element: Type) -> Value {
        let base = function.input(Input::SharedPointer);
        if self.config.has(Feature::ShortSharedPointers) {
            let offset = function.resize(address, Type::I32, false);
            return function.indexed(base, offset, Type::I8);
        }
        let mut terms = Vec::new();
        collect_terms(function, address, 1, MAX_DEPTH, &mut terms);
        terms.sort_by_key(|&(term, _)| function.constant_of(term).is_some());
        let bytes = u64::from(element.bytes());
        // LLVM hides the stride of a sum that is extended, so indices are added in 64 bits.
        let [mut index, mut rest] = [Type::I64, Type::I32].map(|ty| function.constant(ty, 0));
        for (term, scale) in terms {
            let (term, scale) = match function.constant_of(term) {
                Some(constant) => (
                    function.constant(Type::I32, 1),
                    constant.wrapping_mul(scale) & Type::I32.mask(),
                ),
                None => (term, scale),
            };
            let is_index =
                scale % bytes == 0 && function.upper_bound(term).saturating_mul(scale) < SMALL;
            let (sum, scale) =
                if is_index { (&mut index, scale / bytes) } else { (&mut rest, scale) };
            let term = function.resize(term, Type::I32, false);
            let term = function.resize(term, function.ty(*sum), true);
            let scaled = function.binary_constant(Spv::IMul, term, scale);
            *sum = function.binary(Spv::IAdd, *sum, scaled);
        }
        let rest = function.binary_constant(Spv::ShiftRightArithmetic, rest, bytes.ilog2().into());
        let rest = function.resize(rest, Type::I64, true);
        let base = function.indexed(base, rest, element);
        function.indexed(base, index, element)
    }
}
