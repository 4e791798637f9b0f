//! Who uses each value, in one list.

use crate::ir::{Function, Value};

pub struct Users {
    starts: Vec<u32>,
    users: Vec<Value>,
}

impl Users {
    pub fn new(function: &Function) -> Self {
        let mut starts = vec![0; function.insts.len() + 2];
        each_use(function, |used, _| starts[used.index() + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut users = vec![Value(0); starts[starts.len() - 1] as usize];
        each_use(function, |used, user| {
            let next = &mut starts[used.index() + 1];
            users[*next as usize] = user;
            *next += 1;
        });
        Self { starts, users }
    }

    /// One instruction or block parameter for each use. A terminator's own use is the value itself.
    pub fn of(&self, value: Value) -> &[Value] {
        &self.users[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }
}

fn each_use(function: &Function, mut visit: impl FnMut(Value, Value)) {
    for block in &function.blocks {
        for &user in &block.insts {
            function[user].args.iter().for_each(|&arg| visit(arg, user));
        }
        block.end.values.iter().for_each(|&used| visit(used, used));
        for edge in &block.end.edges {
            let passed = edge.args.iter().zip(&function[edge.target].params);
            passed.for_each(|(&arg, &param)| visit(arg, param));
        }
    }
}
