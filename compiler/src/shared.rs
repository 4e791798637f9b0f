//! Lays out a block's shared memory: the kernel's variables in the order of their first use, the
//! launch's bytes, and the variables of ptxe's routines.
//!
//! The routines' come last, because a kernel without variables counts from address 0.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::Variant;
use crate::diagnostic::Fault;
use crate::ir::{Function, Input, Spv, Type, Value};
use crate::module::Shape;

#[derive(Default)]
pub struct SharedLayout {
    /// By declaration, and by number within it.
    declared: Area<(u32, u64)>,
    /// Routines share the variables that have one name.
    in_routines: Area<String>,
    dynamic_align: Option<u32>,
    /// One of the user's instructions names the shared space.
    pub is_named: bool,
    /// The strictest alignment of any variable.
    pub align: u32,
    limit: u32,
}

#[derive(Default)]
struct Area<Key> {
    offsets: FxHashMap<Key, u32>,
    end: u32,
    align: u32,
}

impl<Key: Eq + Hash> Area<Key> {
    fn place(&mut self, key: Key, shape: &Shape, taken: u32, limit: u32) -> Result<u32, Fault> {
        if let Some(&offset) = self.offsets.get(&key) {
            return Ok(offset);
        }
        let align = shape.align.max(4);
        let offset = u64::from(self.end).next_multiple_of(align);
        let end = (offset + shape.size).next_multiple_of(4);
        let needed = end + u64::from(taken);
        if needed > limit.into() {
            return Err(Fault::unsupported(format!(
                "the kernel needs {needed} bytes of shared memory, and a block may have {limit}"
            )));
        }
        (self.end, self.align) = (end as u32, self.align.max(align as u32));
        self.offsets.insert(key, offset as u32);
        Ok(offset as u32)
    }
}

impl SharedLayout {
    pub fn new(variant: Variant, limit: u32) -> Self {
        Self { dynamic_align: variant.dynamic_shared.then_some(4), limit, ..Self::default() }
    }

    /// The offset of a user's variable; none if it is the dynamic array.
    pub fn place(&mut self, key: (u32, u64), shape: &Shape) -> Result<Option<u32>, Fault> {
        self.align = self.align.max(shape.align as u32);
        if shape.size == 0 {
            self.dynamic_align = self.dynamic_align.max(Some(shape.align.max(16) as u32));
            return Ok(None);
        }
        self.declared.place(key, shape, self.in_routines.end, self.limit).map(Some)
    }

    /// The offset of a routine's variable among those of routines.
    pub fn place_in_routine(&mut self, name: &str, shape: &Shape) -> Result<u32, Fault> {
        self.align = self.align.max(shape.align as u32);
        self.in_routines.place(name.to_owned(), shape, self.declared.end, self.limit)
    }

    /// The start of the user's variable that holds this offset.
    pub fn variable_at(&self, offset: u32) -> Option<u32> {
        let starts = self.declared.offsets.values().copied().filter(|&start| start <= offset);
        starts.max().filter(|_| offset < self.declared.end)
    }

    pub fn holds_in_routine(&self, name: &str) -> bool {
        self.in_routines.offsets.contains_key(name)
    }

    /// Whether the code reaches the launch's bytes.
    pub fn is_dynamic(&self) -> bool {
        self.dynamic_align.is_some() || (self.is_named && self.declared.end == 0)
    }

    /// Whether the kernel has variables, and no room behind them for the launch's bytes.
    pub fn is_fixed(&self) -> bool {
        self.declared.end > 0 && !self.is_dynamic()
    }

    pub fn dynamic_start(&self) -> u32 {
        self.declared.end.next_multiple_of(self.dynamic_align.unwrap_or(4))
    }

    pub fn routine_align(&self) -> u32 {
        self.in_routines.align.max(1)
    }

    /// All bytes but the launch's, with the most padding that these may need.
    pub fn static_bytes(&self) -> u32 {
        let start = match self.is_dynamic() {
            true => self.dynamic_start() + self.in_routines.align,
            false => self.declared.end.next_multiple_of(self.routine_align()),
        };
        start + self.in_routines.end
    }
}

/// As on NVIDIA's cards, a shared address has its block's rank from this bit on: CUTLASS clears the
/// bit to reach a pair's first block.
pub const RANK_SHIFT: u64 = 24;
/// An address without this is the own block's, such as one from a matrix descriptor.
pub const HAS_RANK: u64 = 16 << RANK_SHIFT;

/// The address by which the whole cluster reaches this offset of the block's shared memory.
pub fn in_own_block(function: &mut Function, offset: Value) -> Value {
    let rank = function.input(Input::ClusterRank);
    let rank = function.binary_constant(Spv::ShiftLeftLogical, rank, RANK_SHIFT);
    let start = function.binary_constant(Spv::BitwiseOr, rank, HAS_RANK);
    let start = function.resize(start, Type::I64, false);
    function.binary(Spv::IAdd, start, offset)
}
