//! Makes calls of a large kernel's shuffles, stores and loops of shuffles, for the CPU runtime.
//!
//! That runtime makes a loop of each shuffle, and without AVX-512 a branch for each lane of a store.
//! Its time grows with those blocks times the values that live across them. It vectorises a called
//! function once, and so all uses share its blocks.
//!
//! Assumes a finished kernel with subgroups of 32. Leaves dead code, for the runtime to remove.

use rustc_hash::FxHashMap;

use crate::analysis::Users;
use crate::ir::{
    Block, Edge, Effects, Flow, Function, Inst, Op, Rewrite, Spv, Storage, Type, Value, Values,
};

/// Up to this many, the kernel compiles in seconds. A call would make a scatter of each store.
const MOST_IN_PLACE: usize = 200;
const PREFIX: &str = "helper.";
/// The sizes of SPIR-V's vectors, in which several results return.
const RESULTS: std::ops::RangeInclusive<usize> = 1..=4;

/// Gives the functions that the kernel now calls, with their names.
pub fn call_helpers(function: &mut Function) -> Vec<(String, Function)> {
    if function.placed().filter(|&value| is_costly(function, value)).count() <= MOST_IN_PLACE {
        return Vec::new();
    }
    let users = Users::new(function);
    let mut helpers = Helpers::default();
    for block in function.block_ids() {
        if let Some(results) = results_of_loop(function, block, &users) {
            replace_loop(function, block, &results, &mut helpers);
        }
    }
    function.apply_replacements();
    function.rewrite_where(is_costly, |function, value| {
        let results = helpers.call(function, Helper::of_instruction(function, value));
        results.first().map_or(Rewrite::Remove, |&result| Rewrite::With(result))
    });
    helpers.functions
}

pub fn calls_helper(op: &Op) -> bool {
    op.called_routine().is_some_and(|name| name.starts_with(PREFIX))
}

fn is_costly(function: &Function, value: Value) -> bool {
    let Inst { op, args, .. } = &function[value];
    match op {
        Op::Store(access) => {
            let is_common = |it| matches!(it, Type::Pointer(Storage::Global | Storage::Shared));
            access.scope.is_none() && is_common(function.ty(args[0]))
        }
        op => *op == Op::Shuffle,
    }
}

/// What leaves a block that loops around shuffles and arithmetic, if a helper can return that.
fn results_of_loop(function: &Function, block: Block, users: &Users) -> Option<Values> {
    let data = &function[block];
    let [again, exit] = &data.end.edges[..] else { return None };
    let ops = || data.insts.iter().map(|&value| &function[value].op);
    let is_loop = again.target == block
        && exit.target != block
        && ops().all(|op| op.is_pure() || *op == Op::Shuffle)
        && ops().any(|op| *op == Op::Shuffle);
    if !is_loop {
        return None;
    }
    let operands = data.insts.iter().flat_map(|&value| &function[value].args);
    let mut inner_uses: FxHashMap<Value, usize> = FxHashMap::default();
    for &used in operands.chain(&data.end.values).chain(&again.args) {
        *inner_uses.entry(used).or_default() += 1;
    }
    let leaves = |value: &Value| users.of(*value).len() > inner_uses.get(value).map_or(0, |&it| it);
    let results: Values = data.insts.iter().copied().filter(leaves).collect();
    let is_word = |ty: Type| matches!(ty, Type::I32 | Type::F32);
    let fits = RESULTS.contains(&results.len())
        && results.iter().all(|&it| is_word(function.ty(it)))
        && !data.params.iter().any(leaves)
        && data.insts.iter().all(|&it| !matches!(function[it].op, Op::Result(_) | Op::Index(_)));
    fits.then_some(results)
}

fn replace_loop(function: &mut Function, block: Block, results: &[Value], helpers: &mut Helpers) {
    let helper = Helper::of_loop(function, block, results);
    let exit = function[block].end.edges[1].clone();
    function[block].insts.clear();
    function.cursor = block;
    for (&old, new) in results.iter().zip(helpers.call(function, helper)) {
        let new = function.bitcast(new, function.ty(old));
        function.replace(old, new);
    }
    function.jump(exit);
}

#[derive(Default)]
struct Helpers {
    functions: Vec<(String, Function)>,
    /// By the function's text.
    calls: FxHashMap<String, Op>,
}

impl Helpers {
    fn call(&mut self, caller: &mut Function, helper: Helper) -> Values {
        let Helper { function, args, .. } = helper;
        let types = function.results.clone();
        let call = self.calls.entry(function.print(|_| 0)).or_insert_with(|| {
            let name = format!("{PREFIX}{}", self.functions.len());
            let effects: Effects = function.placed().map(|it| function[it].op.effects()).collect();
            let call = Op::call_of_routine(&name, effects);
            self.functions.push((name, function));
            call
        });
        caller.push_with_results(call.clone(), &types, &args)
    }
}

/// A function, and what one call passes to it.
#[derive(Default)]
struct Helper {
    function: Function,
    args: Values,
    copies: FxHashMap<Value, Value>,
}

impl Helper {
    fn of_instruction(caller: &Function, value: Value) -> Self {
        let mut helper = Self::default();
        let Inst { op, ty, args, .. } = &caller[value];
        let first = match op {
            // All lanes that run it take part, whatever the mask.
            Op::Shuffle => helper.function.constant(Type::I32, u32::MAX.into()),
            _ => helper.address(caller, args[0]),
        };
        let mut operands = vec![first];
        operands.extend(args[1..].iter().map(|&arg| helper.parameter(caller, arg)));
        let result = helper.function.push(op.clone(), *ty, &operands);
        helper.returning(&Vec::from_iter((*ty != Type::Void).then_some(result)))
    }

    /// A base and a narrow index take fewer registers than a pointer for each lane.
    fn address(&mut self, caller: &Function, value: Value) -> Value {
        let Inst { op, ty, args, .. } = &caller[value];
        let operands = match op {
            Op::Index(_) => vec![self.parameter(caller, args[0]), self.address(caller, args[1])],
            Op::Spirv(Spv::SConvert | Spv::UConvert) => vec![self.parameter(caller, args[0])],
            _ => return self.parameter(caller, value),
        };
        self.function.push(op.clone(), *ty, &operands)
    }

    fn of_loop(caller: &Function, block: Block, results: &[Value]) -> Self {
        let (mut helper, data) = (Self::default(), &caller[block]);
        let (body, after) = (helper.function.new_block(), helper.function.new_block());
        let args = data.params.iter().map(|&it| helper.parameter(caller, it)).collect();
        helper.function.jump(Edge { target: body, args });
        helper.function.cursor = body;
        for &param in &data.params {
            helper.copies.insert(param, helper.function.new_param(body, caller.ty(param)));
        }
        for &value in &data.insts {
            let args = helper.operands(caller, &caller[value].args);
            let copy = helper.function.push(caller[value].op.clone(), caller.ty(value), &args);
            helper.copies.insert(value, copy);
        }
        let again = Edge { target: body, args: helper.operands(caller, &data.end.edges[0].args) };
        let condition = helper.operands(caller, &data.end.values)[0];
        helper.function.branch(condition, again, after);
        helper.function.cursor = after;
        let results = helper.operands(caller, results);
        let words: Values = results.iter().map(|&it| helper.function.as_bits(it)).collect();
        helper.returning(&words)
    }

    fn operands(&mut self, caller: &Function, values: &[Value]) -> Values {
        let copy = |&value: &Value| match (self.copies.get(&value), caller.constant_of(value)) {
            (Some(&copy), _) => copy,
            (_, Some(bits)) => self.function.constant(caller.ty(value), bits),
            _ => {
                let param = self.parameter(caller, value);
                self.copies.insert(value, param);
                param
            }
        };
        values.iter().map(copy).collect()
    }

    fn parameter(&mut self, caller: &Function, arg: Value) -> Value {
        self.args.push(arg);
        self.function.new_param(Function::ENTRY, caller.ty(arg))
    }

    fn returning(mut self, results: &[Value]) -> Self {
        self.function.results = results.iter().map(|&it| self.function.ty(it)).collect();
        self.function.end_with(Flow::Return, results);
        self
    }
}
