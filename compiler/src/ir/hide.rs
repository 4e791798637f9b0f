//! Keeps the device's compiler from seeing where a value comes from.

use smallvec::{SmallVec, smallvec};

use super::*;

/// A longer chain of `xor`s is taken to hold the mask.
const MAX_XOR_TERMS: usize = 64;

impl Function {
    pub fn can_hide(&self, value: Value) -> bool {
        !matches!(self.ty(value), Type::Void | Type::Tuple | Type::Pointer(_))
    }

    /// An equal value of which not one bit is known. [`Function::opaque`] costs an instruction
    /// less in the kernel, but leaves the bits above the 16th in view.
    pub fn hidden(&mut self, value: Value) -> Value {
        let mask = self.hiding_mask();
        self.hidden_by(value, mask)
    }

    /// A 32-bit zero.
    pub fn hiding_mask(&mut self) -> Value {
        let zero = self.opaque_zero(Type::I32);
        self.push(Op::Spirv(Spv::SNegate), Type::I32, &[zero])
    }

    pub fn hidden_by(&mut self, value: Value, mask: Value) -> Value {
        if !self.can_hide(value) || (self.is_first_mask(mask) && self.is_hidden(value)) {
            return value;
        }
        let ty = self.ty(value);
        let bits_type = if ty == Type::Bool { Type::I32 } else { ty.as_bits() };
        let bits = self.resize(value, bits_type, false);
        let op = if self.has_xor_with(bits, mask) { Spv::IAdd } else { Spv::BitwiseXor };
        let mask = self.resize(mask, bits_type, true);
        let masked = self.binary(op, mask, bits);
        self.resize(masked, ty, false)
    }

    /// Whether the mask is a term of this chain of `xor`s, where one more would cancel it.
    fn has_xor_with(&self, value: Value, mask: Value) -> bool {
        let mut pending: SmallVec<[Value; 8]> = smallvec![value];
        for _ in 0..MAX_XOR_TERMS {
            let Some(term) = pending.pop() else { return false };
            if self.behind(self.behind(term, Spv::SConvert), Spv::UConvert) == mask {
                return true;
            }
            if let Op::Spirv(Spv::BitwiseXor | Spv::Not | Spv::Bitcast) = self[term].op {
                pending.extend_from_slice(&self[term].args);
            }
        }
        true
    }

    fn behind(&self, value: Value, op: Spv) -> Value {
        self.operands_of(value, op).map_or(value, |operands| operands[0])
    }

    /// A second mask would cancel the first.
    fn is_hidden(&self, value: Value) -> bool {
        let operands = self.operands_of(self.behind(value, Spv::Bitcast), Spv::BitwiseXor);
        operands.is_some_and(|it| {
            self.is_first_mask(self.behind(self.behind(it[0], Spv::SConvert), Spv::UConvert))
        })
    }

    /// Whether this is what [`Function::hiding_mask`] gives, and no multiple of it.
    pub fn is_first_mask(&self, mask: Value) -> bool {
        let zero = self.operands_of(mask, Spv::SNegate).map(|operands| operands[0]);
        zero.and_then(|zero| self.with_constant(zero, Spv::ShiftRightLogical))
            .is_some_and(|(depth, _)| self[depth].op == Op::Input(Input::GridSize(2)))
    }
}
