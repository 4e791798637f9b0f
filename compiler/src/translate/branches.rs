//! The instructions whose operands are labels and lists: branches, returns, exits and calls.

use ptxe_intrinsics::{Builder, Groups, PtxType};
use ptxe_syntax::{Instruction, Operand, OperandKind};

use super::body::{Outcome, Translator};
use super::calls::name_of;
use super::instance::Instance;
use super::scope::Binding;
use crate::diagnostic::Fault;
use crate::ir::{Block, Flow, Value, Values};

impl<'t> Translator<'_, '_, 't> {
    /// Translates an instruction whose operands are labels and lists, if it is one.
    pub fn control_flow(
        &mut self,
        instance: &Instance,
        instruction: &'t Instruction<'t>,
    ) -> Outcome<bool> {
        let Some(builder) = instance.builder else { return Ok(false) };
        match (builder, &instruction.operands[..]) {
            (
                Builder::Branch,
                [Operand { kind: OperandKind::Name { name, selector: None }, span }],
            ) => {
                let target = self.label(name, *span)?;
                self.branch(instruction, target)?;
            }
            (Builder::Return, []) => self.branch(instruction, self.epilogue)?,
            (Builder::Exit, []) => {
                let exit = self.function.new_block();
                self.branch(instruction, exit)?;
            }
            (Builder::IndexedBranch, [index, list]) => {
                let index = self.scalar(index, PtxType::U32)?;
                self.guarded(instruction.guard, &[], |this| this.indexed_branch(index, list))?
            }
            (Builder::Call, _) => self.call(instruction)?,
            (Builder::Branch | Builder::Return | Builder::Exit | Builder::IndexedBranch, _) => {
                return Err(self.error(
                    instruction.span,
                    format!("`{}` cannot take these operands", instruction.spelling),
                ));
            }
            _ => return Ok(false),
        }
        self.router.log.rows_used.insert(instance.row.index);
        if !self.is_routine() {
            self.router.explain(instance, 0, None, self.locate(instruction.span), || {
                instruction.spelling.to_string()
            });
        }
        Ok(true)
    }

    fn branch(&mut self, instruction: &Instruction, target: Block) -> Outcome {
        let next = self.function.new_block();
        match instruction.guard.map(|guard| self.condition(guard)).transpose()? {
            Some(condition) => self.function.branch(condition, target, next),
            None => self.function.jump(target),
        }
        self.function.cursor = next;
        Ok(())
    }

    fn indexed_branch(&mut self, index: Value, list: &Operand) -> Outcome<Values> {
        let Some(Binding::BranchTargets(labels)) =
            name_of(list).and_then(|name| self.scopes.find(name))
        else {
            return Err(self.error(list.span, "expected the label of a `.branchtargets` list"));
        };
        let mut targets = labels
            .iter()
            .map(|label| self.label(label.text, label.span))
            .collect::<Outcome<Vec<_>>>()?;
        let out_of_range = self.function.new_block();
        targets.push(out_of_range);
        self.function.switch(index, &targets);
        self.function.cursor = out_of_range;
        self.bad_target().map_err(|fault| self.error(list.span, fault))?;
        Ok(Values::new())
    }

    /// Ends the thread with a fault, and leaves the cursor in a block that nothing reaches.
    pub(super) fn bad_target(&mut self) -> Result<(), Fault> {
        self.router.call_routine(&mut self.function, "bad_target", &Groups::default(), &[])?;
        self.function.end_with(Flow::Exit, &[]);
        self.function.cursor = self.function.new_block();
        Ok(())
    }
}
