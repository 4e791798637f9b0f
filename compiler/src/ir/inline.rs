//! Copies one function's body into another.

use super::*;
use crate::analysis::reverse_postorder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    /// Its code keeps its own locations.
    Function,
    /// Its code takes the current location.
    Routine { is_ours: bool },
}

impl Function {
    /// Appends `callee` at the cursor and gives its results. The cursor ends where it returns.
    pub fn inline(&mut self, callee: &Function, args: &[Value], kind: Callee) -> Values {
        let mut copy = BodyCopy::new(self, callee, args, kind);
        let entry = &callee[Self::ENTRY];
        if entry.end.flow == Flow::Return {
            copy.copy_insts(self, Self::ENTRY);
            return entry.end.values.iter().map(|&value| copy.value(self, value)).collect();
        }
        let after = self.new_block();
        let results = callee.results.iter().map(|&ty| self.new_param(after, ty)).collect();
        copy.copy_blocks(self, after);
        self.cursor = after;
        results
    }
}

struct BodyCopy<'a> {
    callee: &'a Function,
    values: Vec<Option<Value>>,
    first_slot: u32,
    kind: Callee,
}

impl<'a> BodyCopy<'a> {
    fn new(caller: &mut Function, callee: &'a Function, args: &[Value], kind: Callee) -> Self {
        let mut values = vec![None; callee.insts.len()];
        for (param, &arg) in callee[Function::ENTRY].params.iter().zip(args) {
            values[param.index()] = Some(caller.bitcast(arg, callee.ty(*param)));
        }
        let first_slot = caller.slots.len() as u32;
        caller.slots.extend(&callee.slots);
        Self { callee, values, first_slot, kind }
    }

    fn copy_blocks(&mut self, caller: &mut Function, after: Block) {
        let (callee, call_site) = (self.callee, caller.location);
        let order = reverse_postorder(callee);
        let mut blocks = vec![caller.cursor; callee.blocks.len()];
        for &block in &order[1..] {
            let copy = caller.new_block();
            caller[copy].is_from_routine =
                self.kind == Callee::Routine { is_ours: true } || callee[block].is_from_routine;
            for param in &callee[block].params {
                self.values[param.index()] = Some(caller.new_param(copy, callee.ty(*param)));
            }
            blocks[block.index()] = copy;
        }
        for block in order {
            caller.cursor = blocks[block.index()];
            self.copy_insts(caller, block);
            let mut end = callee[block].end.clone();
            end.uses_mut().for_each(|value| *value = self.value(caller, *value));
            end.edges.iter_mut().for_each(|edge| edge.target = blocks[edge.target.index()]);
            match end.flow {
                Flow::Return => caller.jump(Edge { target: after, args: end.values }),
                _ => caller.terminate(end),
            }
        }
        caller.location = call_site;
    }

    fn copy_insts(&mut self, caller: &mut Function, block: Block) {
        for &value in &self.callee[block].insts {
            let inst = &self.callee[value];
            let args: Values = inst.args.iter().map(|&arg| self.value(caller, arg)).collect();
            if self.kind == Callee::Function {
                caller.location = inst.location;
            }
            self.values[value.index()] = Some(caller.push(self.op(&inst.op), inst.ty, &args));
        }
    }

    /// Definitions are copied before their uses, so a value without a copy is a leaf.
    fn value(&mut self, caller: &mut Function, value: Value) -> Value {
        let inst = &self.callee[value];
        self.values[value.index()].unwrap_or_else(|| caller.leaf(self.op(&inst.op), inst.ty))
    }

    fn op(&self, op: &Op) -> Op {
        let mut op = op.clone();
        if let Op::SlotAddress(slot) = &mut op {
            slot.0 += self.first_slot;
        } else if let Some(Access { space: Space::Slot(slot), .. }) = op.access_mut() {
            slot.0 += self.first_slot;
        }
        op
    }
}
