//! Checks what every pass must leave true, in reachable blocks:
//!
//! - each use is dominated by its definition, or is a leaf;
//! - no variable, replaced value or leaf lies in a block;
//! - edges pass what their target takes, and none enters the entry;
//! - integer, logical and memory operations have operands of the right types.
//!
//! The types of other SPIR-V operations are left to the validator.

use super::*;
use crate::analysis::Dominators;

impl Function {
    /// Also rejects the operations that earlier passes should have removed.
    pub fn verify_without(&self, is_gone: impl Fn(&Op) -> bool) -> Result<(), String> {
        match self.find(is_gone) {
            Some(value) => Err(format!("`{}` should be gone", self.print_inst(value))),
            None => self.verify(),
        }
    }

    pub fn verify(&self) -> Result<(), String> {
        let dominators = Dominators::new(self);
        let homes = self.defining_blocks();
        let mut is_defined = vec![false; self.insts.len()];
        for &block in dominators.order() {
            self[block].params.iter().for_each(|param| is_defined[param.index()] = true);
            let is_available = |value: Value, is_defined: &[bool]| match homes[value.index()] {
                Some(home) => is_defined[value.index()] && dominators.dominates(home, block),
                None => self[value].op.is_leaf(),
            };
            for &value in &self[block].insts {
                if !self[value].args.iter().all(|&arg| is_available(arg, &is_defined)) {
                    return Err(format!(
                        "an operand is not defined at `{}`",
                        self.print_inst(value)
                    ));
                }
                if !self.is_well_typed(&self[value]) {
                    let types: Vec<Type> =
                        self[value].args.iter().map(|&arg| self.ty(arg)).collect();
                    return Err(format!("`{}` cannot take {types:?}", self.print_inst(value)));
                }
                is_defined[value.index()] = true;
            }
            let end = &self[block].end;
            if !end.uses().all(|value| is_available(value, &is_defined))
                || !self.is_well_formed(end)
            {
                return Err(format!("{block:?} ends badly: {end:?}"));
            }
        }
        Ok(())
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        use Spv::*;
        let types: Vec<Type> = inst.args.iter().map(|&arg| self.ty(arg)).collect();
        let ty = inst.ty;
        match &inst.op {
            Op::Spirv(
                IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | BitwiseAnd | BitwiseOr
                | BitwiseXor,
            ) => ty.is_integer() && types == [ty, ty],
            Op::Spirv(FAdd | FSub | FMul | FDiv) | Op::Contractible(_) => {
                ty.is_float() && types == [ty, ty]
            }
            Op::Spirv(LogicalAnd | LogicalOr | LogicalNotEqual) => {
                ty == Type::Bool && types == [ty, ty]
            }
            Op::Spirv(IEqual | INotEqual | ULessThan | SLessThan) => {
                ty == Type::Bool
                    && matches!(types[..], [left, right] if left == right && left.is_integer())
            }
            Op::Spirv(Select) => types == [Type::Bool, ty, ty],
            Op::Spirv(Bitcast) => matches!(types[..], [from] if from.bits() == ty.bits()),
            Op::Spirv(UConvert | SConvert) => {
                ty.is_integer() && matches!(types[..], [from] if from.is_integer())
            }
            Op::Pack => types.iter().map(|piece| piece.bits()).sum::<u32>() == ty.bits(),
            Op::Result(_) => types == [Type::Tuple],
            Op::Load(access) => {
                types.len() == 1
                    && ty == if access.lanes == 1 { access.element } else { Type::Tuple }
            }
            Op::Store(access) => types[1..] == *vec![access.element; access.lanes.into()],
            Op::Get(_) | Op::Set(_) | Op::Param | Op::Replaced(_) => false,
            other => !other.is_leaf(),
        }
    }

    fn is_well_formed(&self, end: &Terminator) -> bool {
        let types =
            |values: &[Value]| values.iter().map(|&value| self.ty(value)).collect::<Vec<_>>();
        let (values, edges) = match end.flow {
            Flow::Jump => (vec![], 1),
            Flow::Branch => (vec![Type::Bool], 2),
            Flow::Return => (self.results.clone(), 0),
            Flow::Exit => (vec![], 0),
        };
        let is_fitting = |edge: &Edge| {
            edge.target != Self::ENTRY && types(&edge.args) == types(&self[edge.target].params)
        };
        types(&end.values) == values && end.edges.len() == edges && end.edges.iter().all(is_fitting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_use_outside_its_definitions_dominance_is_found() {
        let mut function = Function::default();
        let (arm, join) = (function.new_block(), function.new_block());
        let lane = function.input(Input::Lane);
        let is_first = function.compare_constant(Spv::IEqual, lane, 0);
        function.branch(is_first, arm, join);
        function.cursor = arm;
        let next = function.binary_constant(Spv::IMul, lane, 3);
        function.jump(join);
        assert_eq!(function.verify(), Ok(()));
        function.cursor = join;
        function.binary_constant(Spv::IMul, next, 5);
        assert!(function.verify().unwrap_err().contains("not defined"));
    }

    #[test]
    fn operands_of_two_widths_are_found() {
        let mut function = Function::default();
        let (lane, window) = (function.input(Input::Lane), function.input(Input::SharedWindow));
        function.binary(Spv::IAdd, lane, window);
        assert!(function.verify().unwrap_err().contains("cannot take [I32, I64]"));
    }
}
