//! What a tree's tests ask about a function. Each fact is worked out when it is first needed.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Place;
use super::sieve::Shape;
use crate::analysis::{Divergence, Dominators, Group, Users, natural_loops};
use crate::ir::{Function, Op, Space, Spv, Value};

/// Keeps the time linear where each address is made from the last.
const MAX_CHAIN: usize = 16;

pub struct Facts<'f> {
    function: &'f Function,
    users: OnceCell<Users>,
    incoming: OnceCell<FxHashMap<Value, Vec<(Value, Place)>>>,
    divergence: OnceCell<Divergence>,
    by_code: OnceCell<ByCode>,
    loop_params: OnceCell<FxHashSet<Value>>,
}

/// Chains of values, each of the operations whose codes have one remainder.
struct ByCode {
    lasts: [Option<Value>; Self::CHAINS],
    earlier: Vec<Option<Value>>,
}

impl ByCode {
    const CHAINS: usize = 251;

    fn chain_of(code: u16) -> usize {
        usize::from(code) % Self::CHAINS
    }

    fn new(function: &Function, shapes: &[Shape]) -> Self {
        let (mut lasts, mut earlier) = ([None; Self::CHAINS], vec![None; function.insts.len()]);
        for block in &function.blocks {
            for &value in block.params.iter().chain(&block.insts) {
                let chain = Self::chain_of(shapes[value.index()].code());
                earlier[value.index()] = lasts[chain].replace(value);
            }
        }
        Self { lasts, earlier }
    }
}

impl<'f> Facts<'f> {
    pub fn new(function: &'f Function) -> Self {
        Self {
            function,
            users: OnceCell::new(),
            incoming: OnceCell::new(),
            divergence: OnceCell::new(),
            by_code: OnceCell::new(),
            loop_params: OnceCell::new(),
        }
    }

    /// The instructions and parameters with this [`Shape::code`], and perhaps others.
    pub fn values_with(&self, shapes: &[Shape], code: u16) -> impl Iterator<Item = Value> {
        let link = || ByCode::new(self.function, shapes);
        let ByCode { lasts, earlier } = self.by_code.get_or_init(link);
        std::iter::successors(lasts[ByCode::chain_of(code)], |value| earlier[value.index()])
    }

    pub fn users(&self, value: Value) -> &[Value] {
        self.users.get_or_init(|| Users::new(self.function)).of(value)
    }

    /// What the edges pass for a block's parameter.
    pub fn incoming(&self, param: Value) -> &[(Value, Place)] {
        let function = self.function;
        let find = || {
            let mut incoming: FxHashMap<Value, Vec<(Value, Place)>> = FxHashMap::default();
            for block in function.block_ids() {
                for (edge, passed) in function[block].end.edges.iter().enumerate() {
                    let pairs = passed.args.iter().zip(&function[passed.target].params);
                    for (position, (&arg, &param)) in pairs.enumerate() {
                        let place = Place::Argument { block, edge, position };
                        incoming.entry(param).or_default().push((arg, place));
                    }
                }
            }
            incoming
        };
        self.incoming.get_or_init(find).get(&param).map_or(&[], Vec::as_slice)
    }

    /// Whether it is a parameter of a loop's first block.
    pub fn heads_loop(&self, value: Value) -> bool {
        let find = || {
            let dominators = Dominators::new(self.function);
            natural_loops(&dominators)
                .flat_map(|it| &self.function[it.header].params)
                .copied()
                .collect()
        };
        self.loop_params.get_or_init(find).contains(&value)
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        let function = self.function;
        let analyse = || Divergence::new(function, &Dominators::new(function), Group::Warp);
        !self.divergence.get_or_init(analyse).varies(value)
    }

    /// For each value, whether inlining, unrolling or threading a jump may show it to be a constant.
    pub fn foldable(&self) -> Vec<bool> {
        let function = self.function;
        let mut pending: Vec<Value> = (0..function.insts.len() as u32)
            .map(Value)
            .filter(|&value| matches!(function[value].op, Op::Constant(_) | Op::Undefined))
            .collect();
        let mut loads: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        for value in function.placed() {
            match function[value].op {
                Op::Load(access) if matches!(access.space, Space::Global | Space::Shared) => {
                    loads.entry(self.base_of_access(value)).or_default().push(value);
                }
                Op::Load(_) => pending.push(value),
                _ if self.cancels_out(value) => pending.push(value),
                _ => {}
            }
        }
        let mut is_foldable = vec![false; function.insts.len()];
        while let Some(value) = pending.pop() {
            if std::mem::replace(&mut is_foldable[value.index()], true) {
                continue;
            }
            for &user in self.users(value) {
                let (op, args) = (&function[user].op, &function[user].args);
                let follows = match op {
                    Op::Param => true,
                    Op::Spirv(Spv::Select) => args[1..].contains(&value),
                    // A later load may be given what was stored.
                    Op::Store(_) if args[1..].contains(&value) => {
                        pending
                            .extend(loads.remove(&self.base_of_access(user)).unwrap_or_default());
                        false
                    }
                    // One operand can decide these, but a constant that does is folded already.
                    Op::Spirv(Spv::IMul | Spv::BitwiseAnd | Spv::BitwiseOr)
                        if !function[value].op.is_leaf() =>
                    {
                        true
                    }
                    _ => op.is_pure() && args.iter().all(|arg| is_foldable[arg.index()]),
                };
                pending.extend(follows.then_some(user));
            }
        }
        is_foldable
    }

    /// A difference or a comparison of two values that are a constant apart.
    fn cancels_out(&self, value: Value) -> bool {
        let function = self.function;
        let base = |value| function.with_constant(value, Spv::IAdd).map_or(value, |(base, _)| base);
        let [left, right] = function[value].args[..] else { return false };
        matches!(function[value].op, Op::Spirv(Spv::ISub | Spv::IEqual | Spv::INotEqual))
            && base(left) == base(right)
    }

    /// The first value in the access's chain of indices and casts.
    fn base_of_access(&self, access: Value) -> Value {
        let function = self.function;
        let step = |&value: &Value| match function[value].op {
            Op::Index(_) | Op::Spirv(Spv::ConvertUToPtr | Spv::IAdd | Spv::Bitcast) => {
                Some(function[value].args[0])
            }
            _ => None,
        };
        let address = function[access].args[0];
        std::iter::successors(Some(address), step).take(MAX_CHAIN).last().unwrap_or(address)
    }
}
