//! Local simplifications of integer and logical operations. Floats are left to the device's compiler.

use super::*;

impl Function {
    /// A simpler value equal to this operation, which may be appended at the cursor.
    pub fn fold(&mut self, op: &Op, ty: Type, args: &[Value]) -> Option<Value> {
        match (op, args) {
            (Op::Spirv(Spv::Select), &[condition, if_true, if_false]) => {
                self.fold_select(condition, if_true, if_false)
            }
            (Op::Spirv(op), &[operand]) => self.fold_unary(*op, ty, operand),
            (Op::Spirv(op), &[left, right]) => self.fold_binary(*op, ty, left, right),
            (Op::OpenCl(op), &[left, right]) => self.fold_min_max(*op, ty, left, right),
            (Op::Pack, _) => self.fold_pack(ty, args),
            (Op::Part(index), &[whole]) => self.fold_part(*index, ty, whole),
            (Op::Index(_), &[pointer, index]) if self.constant_of(index) == Some(0) => {
                Some(pointer)
            }
            _ => None,
        }
    }

    /// Likewise for an instruction whose operands may have changed since it was made.
    #[inline]
    pub fn fold_again(&mut self, value: Value) -> Option<Value> {
        let Inst { ref op, ty, ref args, .. } = self[value];
        match (op, &args[..]) {
            (&Op::Spirv(op), &[left, right]) => self.fold_binary(op, ty, left, right),
            _ => self.fold(&op.clone(), ty, &values_of(args)),
        }
    }

    /// The operands of `value`, if it is this SPIR-V operation.
    pub fn operands_of(&self, value: Value, op: Spv) -> Option<&[Value]> {
        matches!(self[value].op, Op::Spirv(own) if own == op).then(|| &self[value].args[..])
    }

    /// The operands of `value`, if it is this operation with a constant on the right.
    pub fn with_constant(&self, value: Value, op: Spv) -> Option<(Value, u64)> {
        let &[left, right] = self.operands_of(value, op)? else { return None };
        Some((left, self.constant_of(right)?))
    }

    fn fold_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        if let Some(holds) = self.constant_of(condition) {
            return Some(if holds != 0 { if_true } else { if_false });
        }
        if if_true == if_false || matches!(self[if_false].op, Op::Undefined) {
            return Some(if_true);
        }
        let &[negated] = self.operands_of(condition, Spv::LogicalNot)? else { return None };
        Some(self.select(negated, if_false, if_true))
    }

    fn fold_unary(&mut self, op: Spv, ty: Type, operand: Value) -> Option<Value> {
        let from = self.ty(operand);
        let is_cast = matches!(op, Spv::Bitcast | Spv::UConvert | Spv::SConvert | Spv::CopyObject);
        if is_cast && from == ty {
            return Some(operand);
        }
        if op == Spv::Bitcast && matches!(self[operand].op, Op::Undefined) {
            return Some(self.leaf(Op::Undefined, ty));
        }
        if let Some(bits) = self.constant_of(operand) {
            let result = match op {
                Spv::Bitcast | Spv::UConvert => bits,
                Spv::SConvert => from.sign_extend(bits) as u64,
                Spv::Not | Spv::LogicalNot => !bits,
                Spv::SNegate => bits.wrapping_neg(),
                Spv::BitCount => bits.count_ones().into(),
                _ => return None,
            };
            return Some(self.constant(ty, result));
        }
        if op == Spv::SConvert && ty.bits() < from.bits() {
            return Some(self.resize(operand, ty, false));
        }
        let (&Op::Spirv(inner_op), &[inner]) = (&self[operand].op, &self[operand].args[..]) else {
            return None;
        };
        match (op, inner_op) {
            (Spv::Bitcast, Spv::Bitcast) if !matches!(self.ty(inner), Type::Pointer(_)) => {
                Some(self.bitcast(inner, ty))
            }
            (Spv::LogicalNot, Spv::LogicalNot) | (Spv::Not, Spv::Not) => Some(inner),
            (Spv::UConvert | Spv::SConvert, Spv::UConvert | Spv::SConvert) => {
                let (narrows, inner_widens) =
                    (ty.bits() < from.bits(), from.bits() > self.ty(inner).bits());
                let is_redundant =
                    narrows || (inner_widens && (inner_op == Spv::UConvert || op == inner_op));
                is_redundant.then(|| self.push(Op::Spirv(inner_op), ty, &[inner]))
            }
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: Spv, ty: Type, left: Value, right: Value) -> Option<Value> {
        let operand_type = self.ty(left);
        if operand_type.is_float() {
            return None;
        }
        match (self.constant_of(left), self.constant_of(right)) {
            (Some(left), Some(right)) => {
                evaluate(op, operand_type, left, right).map(|bits| self.constant(ty, bits))
            }
            (Some(_), None) if is_commutative(op) => {
                Some(self.push(Op::Spirv(op), ty, &[right, left]))
            }
            (None, Some(constant)) => self.fold_with_constant(op, ty, left, constant),
            _ if left == right => match op {
                Spv::ISub | Spv::BitwiseXor | Spv::INotEqual => Some(self.constant(ty, 0)),
                Spv::IEqual => Some(self.constant(ty, 1)),
                Spv::BitwiseAnd | Spv::BitwiseOr | Spv::LogicalAnd | Spv::LogicalOr => Some(left),
                _ => None,
            },
            _ if op == Spv::ISub => match *self.operands_of(left, Spv::IAdd)? {
                [first, second] if first == right => Some(second),
                [first, second] if second == right => Some(first),
                _ => None,
            },
            _ => None,
        }
    }

    fn fold_with_constant(
        &mut self,
        op: Spv,
        ty: Type,
        left: Value,
        constant: u64,
    ) -> Option<Value> {
        use Spv::*;
        let all = self.ty(left).mask();
        match (op, constant) {
            (IAdd | ISub | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual, 0)
            | (ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic, 0)
            | (IMul | UDiv | SDiv | LogicalAnd | LogicalEqual, 1) => Some(left),
            (IMul | BitwiseAnd | LogicalAnd, 0) | (LogicalOr, 1) => {
                Some(self.constant(ty, constant))
            }
            (LogicalNotEqual, 1) | (LogicalEqual, 0) => Some(self.not(left)),
            (ISub, _) => Some(self.binary_constant(IAdd, left, constant.wrapping_neg())),
            (IAdd, _) => {
                let (inner, first) = self.with_constant(left, IAdd)?;
                Some(self.binary_constant(IAdd, inner, first.wrapping_add(constant)))
            }
            (BitwiseAnd, _) => {
                let possible =
                    u64::MAX.checked_shr(self.upper_bound(left).leading_zeros()).unwrap_or(0);
                (possible & !constant == 0).then_some(left)
            }
            (ShiftRightLogical, _) => {
                self.bits_above(left, constant).map(|it| self.constant(ty, it))
            }
            (BitwiseOr, _) if constant == all => Some(self.constant(ty, all)),
            // Compilers write an offset from an aligned address like this.
            (BitwiseOr, _) if ty.bits() >= 32 && constant.ilog2() < self.trailing_zeros(left) => {
                Some(self.binary_constant(IAdd, left, constant))
            }
            (ULessThan | UGreaterThanEqual, _) if self.upper_bound(left) < constant => {
                Some(self.constant(ty, (op == ULessThan).into()))
            }
            (ULessThanEqual | UGreaterThan, _) if self.upper_bound(left) <= constant => {
                Some(self.constant(ty, (op == ULessThanEqual).into()))
            }
            (IEqual | INotEqual, _) => {
                let &[condition, if_true, if_false] = self.operands_of(left, Select)? else {
                    return None;
                };
                let holds = |value| Some((self.constant_of(value)? == constant) == (op == IEqual));
                match (holds(if_true)?, holds(if_false)?) {
                    (true, false) => Some(condition),
                    (false, true) => Some(self.not(condition)),
                    (both, _) => Some(self.constant(ty, both.into())),
                }
            }
            _ => None,
        }
    }

    fn fold_min_max(&mut self, op: Cl, ty: Type, left: Value, right: Value) -> Option<Value> {
        let limit = self.constant_of(right)?;
        if op == Cl::u_min && self.upper_bound(left) <= limit {
            return Some(left);
        }
        let bits = self.constant_of(left)?;
        let left_wins = match op {
            Cl::u_min => bits < limit,
            Cl::u_max => bits > limit,
            Cl::s_min => ty.sign_extend(bits) < ty.sign_extend(limit),
            Cl::s_max => ty.sign_extend(bits) > ty.sign_extend(limit),
            _ => return None,
        };
        Some(if left_wins { left } else { right })
    }

    fn fold_pack(&mut self, ty: Type, pieces: &[Value]) -> Option<Value> {
        if let [only] = *pieces {
            return Some(only);
        }
        let width = self.ty(pieces[0]).bits();
        let bits = pieces
            .iter()
            .rev()
            .try_fold(0, |bits, &piece| Some(bits << width | self.constant_of(piece)?));
        if let Some(bits) = bits {
            return Some(self.constant(ty, bits));
        }
        let whole = *self[pieces[0]].args.first()?;
        let mut numbered = (0..).zip(pieces);
        let is_whole = numbered.all(|(index, &piece)| {
            self[piece].op == Op::Part(index) && self[piece].args[0] == whole
        });
        (is_whole && self.ty(whole) == ty).then_some(whole)
    }

    fn fold_part(&mut self, index: u8, ty: Type, whole: Value) -> Option<Value> {
        if let Some(bits) = self.bits_above(whole, u64::from(index) * u64::from(ty.bits())) {
            return Some(self.constant(ty, bits));
        }
        let offset = u32::from(index) * ty.bytes();
        match self[whole].op {
            _ if self.ty(whole) == ty => Some(whole),
            Op::Constant(bits) => Some(self.constant(ty, bits >> (offset * 8))),
            Op::Undefined => Some(self.leaf(Op::Undefined, ty)),
            Op::Pack => {
                let bytes = self.ty(self[whole].args[0]).bytes();
                let piece = self[whole].args[(offset / bytes) as usize];
                (bytes >= ty.bytes()).then(|| self.extract_bytes(piece, offset % bytes, ty.bytes()))
            }
            _ => None,
        }
    }
}

pub fn is_commutative(op: Spv) -> bool {
    use Spv::*;
    matches!(op, IAdd | IMul | BitwiseAnd | BitwiseOr | BitwiseXor | IEqual | INotEqual)
        || matches!(op, LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual)
}

fn evaluate(op: Spv, ty: Type, left: u64, right: u64) -> Option<u64> {
    use Spv::*;
    let (signed_left, signed_right) = (ty.sign_extend(left), ty.sign_extend(right));
    // A longer shift has no defined value; rows discard it.
    let count = (right % u64::from(ty.bits().max(1))) as u32;
    Some(match op {
        IAdd => left.wrapping_add(right),
        ISub => left.wrapping_sub(right),
        IMul => left.wrapping_mul(right),
        UDiv => left.checked_div(right)?,
        UMod => left.checked_rem(right)?,
        SDiv => signed_left.checked_div(signed_right)? as u64,
        SRem => signed_left.checked_rem(signed_right)? as u64,
        BitwiseAnd | LogicalAnd => left & right,
        BitwiseOr | LogicalOr => left | right,
        BitwiseXor | LogicalNotEqual => left ^ right,
        ShiftLeftLogical => left << count,
        ShiftRightLogical => left >> count,
        ShiftRightArithmetic => (signed_left >> count) as u64,
        IEqual | LogicalEqual => (left == right).into(),
        INotEqual => (left != right).into(),
        ULessThan => (left < right).into(),
        ULessThanEqual => (left <= right).into(),
        UGreaterThan => (left > right).into(),
        UGreaterThanEqual => (left >= right).into(),
        SLessThan => (signed_left < signed_right).into(),
        SLessThanEqual => (signed_left <= signed_right).into(),
        SGreaterThan => (signed_left > signed_right).into(),
        SGreaterThanEqual => (signed_left >= signed_right).into(),
        _ => return None,
    })
}
