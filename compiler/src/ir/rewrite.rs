//! Replaces values, and rewrites instructions in place.

use super::*;

impl Function {
    /// Makes `old` stand for `new`, until [`Function::apply_replacements`] rewrites its uses.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.has_replacements = true;
        let inst = &mut self.insts[old.index()];
        let op = std::mem::replace(&mut inst.op, Op::Replaced(new));
        let key = (op, inst.ty);
        if key.0.is_leaf() && self.leaves.get(&key) == Some(&old) {
            self.leaves.remove(&key);
        }
    }

    /// Makes a new leaf for `input`. The old one stays in use until it is replaced.
    pub fn renew_input(&mut self, input: Input) -> Value {
        self.leaves.remove(&(Op::Input(input), input.ty()));
        self.input(input)
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Op::Replaced(next) = self[last].op {
            last = next;
        }
        if last != value {
            self[value].op = Op::Replaced(last);
        }
        last
    }

    pub fn resolve_args(&mut self, value: Value) {
        if self[value].args.iter().any(|&arg| self.is_replaced(arg)) {
            let mut args = std::mem::take(&mut self[value].args);
            args.iter_mut().for_each(|arg| *arg = self.resolve(*arg));
            self[value].args = args;
        }
    }

    pub fn resolve_terminator(&mut self, block: Block) {
        if self[block].end.uses().any(|value| self.is_replaced(value)) {
            let mut end = std::mem::take(&mut self[block].end);
            end.uses_mut().for_each(|value| *value = self.resolve(*value));
            self[block].end = end;
        }
    }

    fn is_replaced(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Replaced(_))
    }

    pub fn apply_replacements(&mut self) {
        if !std::mem::take(&mut self.has_replacements) {
            return;
        }
        for block in self.block_ids() {
            for index in 0..self[block].insts.len() {
                self.resolve_args(self[block].insts[index]);
            }
            self.resolve_terminator(block);
        }
    }

    /// Forgets the values that lie in no block and are no leaves, so that passes touch less memory.
    /// The others keep their order, but not their numbers.
    pub fn compact(&mut self) {
        self.apply_replacements();
        let mut numbers: Vec<Option<Value>> = vec![None; self.insts.len()];
        let defined = self.blocks.iter().flat_map(|it| it.params.iter().chain(&it.insts));
        defined.for_each(|&value| numbers[value.index()] = Some(value));
        let (mut olds, mut count) = (numbers.iter_mut(), 0);
        self.insts.retain(|inst| {
            let number = olds.next().filter(|it| it.is_some() || inst.op.is_leaf());
            number.map(|it| (*it, count) = (Some(Value(count)), count + 1)).is_some()
        });
        let renumber = |value: &mut Value| *value = numbers[value.index()].unwrap_or(*value);
        self.insts.iter_mut().flat_map(|inst| &mut inst.args).for_each(renumber);
        self.leaves.values_mut().for_each(renumber);
        for block in &mut self.blocks {
            block.params.iter_mut().chain(&mut block.insts).for_each(renumber);
            block.end.uses_mut().for_each(renumber);
        }
    }

    /// Visits each instruction of `block`, with the cursor in its place. The visitor may keep it,
    /// or append others and split the block; the terminator ends the block that is then current.
    pub fn rewrite_block(
        &mut self,
        block: Block,
        mut visit: impl FnMut(&mut Self, Value) -> Rewrite,
    ) {
        let insts = std::mem::take(&mut self[block].insts);
        let end = std::mem::take(&mut self[block].end);
        self[block].insts.reserve(insts.len());
        self.cursor = block;
        for value in insts {
            if self.has_replacements {
                self.resolve_args(value);
            }
            self.location = self[value].location;
            match visit(self, value) {
                Rewrite::Keep => self.place(value),
                Rewrite::Remove => {}
                Rewrite::With(new) => self.replace(value, new),
            }
        }
        self.terminate(end);
    }

    /// Rewrites every block that exists now, and applies the replacements.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Self, Value) -> Rewrite) {
        for block in self.block_ids() {
            self.rewrite_block(block, &mut visit);
        }
        self.apply_replacements();
    }

    /// Visits only the instructions that are wanted, and costs little if none is.
    pub fn rewrite_where(
        &mut self,
        is_wanted: impl Fn(&Self, Value) -> bool,
        mut visit: impl FnMut(&mut Self, Value) -> Rewrite,
    ) {
        if self.placed().any(|value| is_wanted(self, value)) {
            self.rewrite(|function, value| {
                if is_wanted(function, value) { visit(function, value) } else { Rewrite::Keep }
            });
        }
    }

    /// Replaces each instruction for which `expand` appends code and gives all its results.
    pub fn replace_with_results(
        &mut self,
        mut expand: impl FnMut(&mut Self, Value) -> Option<Values>,
    ) {
        let mut tuples: FxHashMap<Value, Values> = FxHashMap::default();
        self.rewrite(|function, value| {
            if let Op::Result(index) = function[value].op {
                let results = tuples.get(&function[value].args[0]);
                return results
                    .map_or(Rewrite::Keep, |results| Rewrite::With(results[usize::from(index)]));
            }
            match expand(function, value) {
                Some(results) if results.len() == 1 => Rewrite::With(results[0]),
                Some(results) => {
                    tuples.insert(value, results);
                    Rewrite::Remove
                }
                None => Rewrite::Keep,
            }
        });
    }
}

/// What becomes of an instruction that a rewrite visits.
pub enum Rewrite {
    Keep,
    Remove,
    With(Value),
}
