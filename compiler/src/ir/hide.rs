//! Keeps the device's compiler from seeing where a value comes from.

use super::*;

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
        let (bits, mask) =
            (self.resize(value, bits_type, false), self.resize(mask, bits_type, true));
        let masked = self.binary(Spv::BitwiseXor, mask, bits);
        self.resize(masked, ty, false)
    }

    /// A second mask would cancel the first.
    fn is_hidden(&self, value: Value) -> bool {
        let behind = |value, op| self.operands_of(value, op).map_or(value, |operands| operands[0]);
        let operands = self.operands_of(behind(value, Spv::Bitcast), Spv::BitwiseXor);
        operands.is_some_and(|it| {
            self.is_first_mask(behind(behind(it[0], Spv::SConvert), Spv::UConvert))
        })
    }

    /// Whether this is what [`Function::hiding_mask`] gives, and no multiple of it.
    fn is_first_mask(&self, mask: Value) -> bool {
        let zero = self.operands_of(mask, Spv::SNegate).map(|operands| operands[0]);
        zero.and_then(|zero| self.with_constant(zero, Spv::ShiftRightLogical))
            .is_some_and(|(depth, _)| self[depth].op == Op::Input(Input::GridSize(2)))
    }
}
