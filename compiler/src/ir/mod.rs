//! The IR: typed SSA in arenas, with block parameters in place of phis.
//!
//! Arithmetic uses SPIR-V's own opcodes. Addresses are integers until pointers are recovered.
//! Constants, kernel inputs and slot addresses are *leaves*: they lie in no block, and each exists
//! once in a function.

mod build;
mod effects;
mod fold;
mod hide;
mod inline;
mod known;
mod op;
#[cfg(test)]
mod parse;
mod print;
mod rewrite;
mod types;
mod verify;

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use effects::Effects;
pub use fold::is_commutative;
pub use inline::Callee;
pub use op::*;
#[cfg(test)]
pub use parse::Names;
pub use rewrite::Rewrite;
pub use types::{Storage, Type};

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, "{}{}", $prefix, self.0)
            }
        }
    )*};
}

entities! {
    /// An instruction, which is also its result.
    Value "v";
    Block "block";
    /// A variable in local memory.
    Slot "slot";
    /// A mutable register. None is left once SSA is built.
    Var "var";
    /// A function of the PTX module.
    FunctionId "function";
}

const BLOCK_WEIGHT: usize = 4;
/// Two addresses, a load and a store.
const COPIED_BYTE_WEIGHT: usize = 4;

/// A byte position in the module's sources, counted through all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location(pub u32);

pub type Values = SmallVec<[Value; 4]>;

/// Spares short lists a call of `memcpy`.
#[inline(always)]
pub fn values_of(values: &[Value]) -> Values {
    if values.len() > 4 {
        return Values::from_slice(values);
    }
    let padded = std::array::from_fn(|at| values.get(at).copied().unwrap_or(Value(0)));
    Values::from_buf_and_len(padded, values.len())
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: Values,
    pub location: Location,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub end: Terminator,
    /// A loop that starts here comes from one of ptxe's routines, and says by itself where it waits.
    pub is_from_routine: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Terminator {
    pub flow: Flow,
    /// The condition of a branch, or the results of a return.
    pub values: Values,
    pub edges: SmallVec<[Edge; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    Jump,
    /// Takes the first edge if the condition holds.
    Branch,
    Return,
    /// Ends the thread.
    #[default]
    Exit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: Block,
    pub args: Values,
}

impl From<Block> for Edge {
    fn from(target: Block) -> Self {
        Self { target, args: Values::new() }
    }
}

impl Terminator {
    /// The condition or results, then the arguments of each edge.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.values.iter().chain(self.edges.iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub size: u32,
    pub align: u32,
    /// Names the declaration. Inlined copies of one are never live together, so they share memory.
    pub origin: u32,
}

/// A function. Its parameters are those of [`Function::ENTRY`], which no edge enters.
#[derive(Clone, Debug)]
pub struct Function {
    pub insts: Vec<Inst>,
    pub blocks: Vec<BlockData>,
    pub slots: Vec<SlotData>,
    pub vars: Vec<Type>,
    pub results: Vec<Type>,
    leaves: FxHashMap<(Op, Type), Value>,
    /// A value has been replaced since replacements were last applied.
    has_replacements: bool,
    /// The block to which new instructions are appended.
    pub cursor: Block,
    /// The location that new instructions get.
    pub location: Location,
}

impl Default for Function {
    fn default() -> Self {
        Self {
            insts: Vec::new(),
            blocks: vec![BlockData::default()],
            slots: Vec::new(),
            vars: Vec::new(),
            results: Vec::new(),
            leaves: FxHashMap::default(),
            has_replacements: false,
            cursor: Self::ENTRY,
            location: Location::default(),
        }
    }
}

impl Function {
    pub const ENTRY: Block = Block(0);

    /// The memory that it holds, in units of one instruction.
    pub fn weight(&self) -> usize {
        self.insts.len() + BLOCK_WEIGHT * self.blocks.len()
    }

    /// What its copies of aggregates add to that, should passes cut them into bytes.
    pub fn weight_of_copies(&self) -> usize {
        let bytes =
            |value: Value| if let Op::Copy(size) = self[value].op { size as usize } else { 0 };
        COPIED_BYTE_WEIGHT * self.placed().map(bytes).sum::<usize>()
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    /// Every instruction that lies in a block.
    pub fn placed(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| &block.insts).copied()
    }

    pub fn contains(&self, mut is_wanted: impl FnMut(&Op) -> bool) -> bool {
        self.placed().any(|value| is_wanted(&self[value].op))
    }

    pub fn find(&self, is_wanted: impl Fn(&Op) -> bool) -> Option<Value> {
        self.placed().find(|&value| is_wanted(&self[value].op))
    }

    /// The snippets that it uses, sorted.
    pub fn snippet_names(&self) -> Vec<String> {
        let names = self.placed().filter_map(|value| match &self[value].op {
            Op::Visa(snippet) => Some(snippet.name.clone()),
            _ => None,
        });
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Every use of a value, by an instruction or a terminator.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let by_insts = self.placed().flat_map(|value| self[value].args.iter().copied());
        by_insts.chain(self.blocks.iter().flat_map(|block| block.end.uses()))
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self[block].end.edges.iter().map(|edge| edge.target)
    }

    /// For each value, the block that defines it; none for leaves.
    pub fn defining_blocks(&self) -> Vec<Option<Block>> {
        let mut blocks = vec![None; self.insts.len()];
        for block in self.block_ids() {
            for value in self[block].params.iter().chain(&self[block].insts) {
                blocks[value.index()] = Some(block);
            }
        }
        blocks
    }

    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    /// The bits of a constant, zero-extended.
    pub fn constant_of(&self, value: Value) -> Option<u64> {
        match self[value].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn find_constant(&self, ty: Type, bits: u64) -> Option<Value> {
        self.leaves.get(&(Op::Constant(bits & ty.mask()), ty)).copied()
    }

    /// The leaf for `input`, if one was ever made.
    pub fn find_input(&self, input: Input) -> Option<Value> {
        self.leaves.get(&(Op::Input(input), input.ty())).copied()
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value.index()]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.index()]
    }
}
