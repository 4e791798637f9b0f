//! Adds instructions at a function's cursor, folding them as they are made.

use smallvec::smallvec;

use super::*;

impl Function {
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block(self.blocks.len() as u32 - 1)
    }

    pub fn new_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.new_value(Op::Param, ty, &[]);
        self[block].params.push(value);
        value
    }

    pub fn new_var(&mut self, ty: Type) -> Var {
        self.vars.push(ty);
        Var(self.vars.len() as u32 - 1)
    }

    pub fn new_slot(&mut self, slot: SlotData) -> Slot {
        self.slots.push(slot);
        Slot(self.slots.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn new_value(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.insts.push(Inst { op, ty, args: values_of(args), location: self.location });
        Value(self.insts.len() as u32 - 1)
    }

    pub fn leaf(&mut self, op: Op, ty: Type) -> Value {
        let key = (op, ty);
        if let Some(&value) = self.leaves.get(&key) {
            return value;
        }
        let value = self.new_value(key.0.clone(), ty, &[]);
        self.leaves.insert(key, value);
        value
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(Op::Constant(bits & ty.mask()), ty)
    }

    pub fn input(&mut self, input: Input) -> Value {
        self.leaf(Op::Input(input), input.ty())
    }

    pub fn slot_address(&mut self, slot: Slot) -> Value {
        self.leaf(Op::SlotAddress(slot), Type::I64)
    }

    /// Appends an existing instruction.
    pub fn place(&mut self, value: Value) {
        self.blocks[self.cursor.index()].insts.push(value);
    }

    /// Appends an instruction, unless it folds to something simpler.
    pub fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if let Some(folded) = self.fold(&op, ty, args) {
            return folded;
        }
        let value = self.new_value(op, ty, args);
        self.place(value);
        value
    }

    /// Appends an instruction with any number of results.
    pub fn push_with_results(&mut self, op: Op, types: &[Type], args: &[Value]) -> Values {
        match *types {
            [ty] => smallvec![self.push(op, ty, args)],
            _ => {
                let tuple =
                    self.push(op, if types.is_empty() { Type::Void } else { Type::Tuple }, args);
                (0..)
                    .zip(types)
                    .map(|(index, &ty)| self.push(Op::Result(index), ty, &[tuple]))
                    .collect()
            }
        }
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Spv, left: Value, right: Value) -> Value {
        self.push(Op::Spirv(op), self.ty(left), &[left, right])
    }

    pub fn binary_constant(&mut self, op: Spv, left: Value, right: u64) -> Value {
        let right = self.constant(self.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn compare_constant(&mut self, op: Spv, left: Value, right: u64) -> Value {
        let right = self.constant(self.ty(left), right);
        self.push(Op::Spirv(op), Type::Bool, &[left, right])
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.push(Op::Spirv(Spv::LogicalNot), Type::Bool, &[condition])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.push(Op::Spirv(Spv::Select), self.ty(if_true), &[condition, if_true, if_false])
    }

    #[inline]
    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.push(Op::Spirv(Spv::Bitcast), ty, &[value]) }
    }

    pub fn as_bits(&mut self, value: Value) -> Value {
        self.bitcast(value, self.ty(value).as_bits())
    }

    /// Gives the bits of `value` the type `ty`: cut short, or extended by sign or with zeros.
    /// A predicate counts as 0 or 1.
    #[inline]
    pub fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        if self.ty(value) == ty { value } else { self.convert(value, ty, is_signed) }
    }

    fn convert(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        let bits = match self.ty(value) {
            Type::Bool => {
                let (one, zero) = (self.constant(ty.as_bits(), 1), self.constant(ty.as_bits(), 0));
                self.select(value, one, zero)
            }
            _ => self.as_bits(value),
        };
        if ty == Type::Bool {
            return self.compare_constant(Spv::INotEqual, bits, 0);
        }
        let convert = if is_signed { Spv::SConvert } else { Spv::UConvert };
        let resized = self.push(Op::Spirv(convert), ty.as_bits(), &[bits]);
        self.bitcast(resized, ty)
    }

    /// `bytes` bytes of an integer, from the byte at `offset`.
    pub fn extract_bytes(&mut self, value: Value, offset: u32, bytes: u32) -> Value {
        let (bits, ty) = (self.as_bits(value), Type::integer(bytes));
        if offset.is_multiple_of(bytes) {
            return self.push(Op::Part((offset / bytes) as u8), ty, &[bits]);
        }
        let shifted = self.binary_constant(Spv::ShiftRightLogical, bits, u64::from(offset * 8));
        self.resize(shifted, ty, false)
    }

    /// Joins pieces of any widths into one value of type `ty`, lowest first.
    pub fn join(&mut self, pieces: &[Value], ty: Type) -> Value {
        let pieces: Values = pieces.iter().map(|&piece| self.as_bits(piece)).collect();
        let first = self.ty(pieces[0]);
        let is_regular = pieces.iter().all(|&piece| self.ty(piece) == first)
            && first.bytes() * pieces.len() as u32 == ty.bytes();
        let joined = if is_regular {
            self.push(Op::Pack, ty.as_bits(), &pieces)
        } else {
            let (mut joined, mut shift) = (self.constant(ty.as_bits(), 0), 0);
            for piece in pieces {
                let wide = self.resize(piece, ty.as_bits(), false);
                let placed = self.binary_constant(Spv::ShiftLeftLogical, wide, shift);
                joined = self.binary(Spv::BitwiseOr, joined, placed);
                shift += u64::from(self.ty(piece).bits());
            }
            joined
        };
        self.bitcast(joined, ty)
    }

    /// A zero that no compiler can see through: a grid is at most 65,535 blocks deep.
    pub fn opaque_zero(&mut self, ty: Type) -> Value {
        let depth = self.input(Input::GridSize(2));
        let zero = self.binary_constant(Spv::ShiftRightLogical, depth, 16);
        self.resize(zero, ty, false)
    }

    /// An equal integer, of whose origin the device's compiler knows nothing.
    pub fn opaque(&mut self, value: Value) -> Value {
        let zero = self.opaque_zero(self.ty(value));
        self.binary(Spv::BitwiseXor, value, zero)
    }

    /// Reads a variable that steers control flow. If the device's compiler could follow its
    /// constants, it would thread the jumps and make the flow irreducible again.
    pub fn get_opaque(&mut self, var: Var) -> Value {
        let value = self.get(var);
        self.opaque(value)
    }

    pub fn get(&mut self, var: Var) -> Value {
        self.push(Op::Get(var), self.vars[var.index()], &[])
    }

    pub fn set(&mut self, var: Var, value: Value) {
        let write = self.new_value(Op::Set(var), Type::Void, &[value]);
        self.place(write);
    }

    pub fn set_constant(&mut self, var: Var, bits: u64) {
        let value = self.constant(self.vars[var.index()], bits);
        self.set(var, value);
    }

    pub fn indexed(&mut self, base: Value, index: Value, element: Type) -> Value {
        self.push(Op::Index(element), self.ty(base), &[base, index])
    }

    pub fn load(&mut self, space: Space, ty: Type, address: Value) -> Value {
        self.push(Op::Load(Access::plain(space, ty)), ty, &[address])
    }

    pub fn store(&mut self, space: Space, address: Value, value: Value) {
        self.push(Op::Store(Access::plain(space, self.ty(value))), Type::Void, &[address, value]);
    }

    pub fn terminate(&mut self, end: Terminator) {
        self.blocks[self.cursor.index()].end = end;
    }

    pub fn jump(&mut self, edge: impl Into<Edge>) {
        self.terminate(Terminator {
            flow: Flow::Jump,
            values: Values::new(),
            edges: smallvec![edge.into()],
        });
    }

    pub fn branch(
        &mut self,
        condition: Value,
        if_true: impl Into<Edge>,
        if_false: impl Into<Edge>,
    ) {
        let edges = smallvec![if_true.into(), if_false.into()];
        self.terminate(Terminator { flow: Flow::Branch, values: smallvec![condition], edges });
    }

    pub fn end_with(&mut self, flow: Flow, values: &[Value]) {
        self.terminate(Terminator {
            flow,
            values: Values::from_slice(values),
            edges: SmallVec::new(),
        });
    }

    /// Goes to `targets[index]` by binary search; to the last if the index is too large.
    pub fn switch(&mut self, index: Value, targets: &[Block]) {
        self.switch_from(index, 0, targets);
    }

    fn switch_from(&mut self, index: Value, first: usize, targets: &[Block]) {
        if let [only] = *targets {
            return self.jump(only);
        }
        let half = targets.len() / 2;
        let is_low = self.compare_constant(Spv::ULessThan, index, (first + half) as u64);
        let (low, high) = (self.new_block(), self.new_block());
        self.branch(is_low, low, high);
        self.cursor = low;
        self.switch_from(index, first, &targets[..half]);
        self.cursor = high;
        self.switch_from(index, first + half, &targets[half..]);
    }

    /// Puts an empty block on an edge of a terminator that has been taken out of its block.
    pub fn split_edge(&mut self, edge: &mut Edge) {
        let middle = self.new_block();
        self.cursor = middle;
        self.jump(std::mem::replace(edge, middle.into()));
    }

    /// Moves the entry's code to a new block, and leaves the cursor in the empty entry.
    pub fn open_prologue(&mut self) -> Block {
        let body = self.new_block();
        self[body].insts = std::mem::take(&mut self[Self::ENTRY].insts);
        self[body].end = std::mem::take(&mut self[Self::ENTRY].end);
        self.cursor = Self::ENTRY;
        body
    }
}
