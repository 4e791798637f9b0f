//! Names in nested scopes.

use std::sync::Arc;

use ptxe_intrinsics::PtxType;
use ptxe_syntax::Word;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Slot, Value};
use crate::module::{Shape, Signature};

#[derive(Clone, Debug)]
pub enum Binding<'t> {
    Register(Register),
    Label(Block),
    /// A `.local` variable, or a `.param` of a function or a call.
    Slot {
        slot: Slot,
        is_param: bool,
        shape: Shape,
    },
    /// An unsized parameter, which stays in its caller's memory at this local address.
    Borrowed(Value, Shape),
    KernelParameter {
        offset: u32,
        shape: Shape,
    },
    /// Known by its declaration, and its number in that.
    Shared((u32, u64), Shape),
    /// The variable at this position in the module's data.
    Data(usize, Shape),
    Prototype(Arc<Signature>),
    CallTargets(&'t [Word<'t>]),
    BranchTargets(&'t [Word<'t>]),
}

/// Registers cost nothing until they are used, however many a declaration counts.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub ty: PtxType,
    pub lanes: u32,
    /// The declaration, and the number within it.
    pub id: (u32, u64),
}

/// What a declaration with a count names.
pub enum Range<'t> {
    /// The register that stands for the declaration, and the count.
    Registers(Register, u64),
    Variables(Vec<Binding<'t>>),
}

impl<'t> Range<'t> {
    fn get(&self, number: u64) -> Option<Binding<'t>> {
        match self {
            &Self::Registers(register, count) => (number < count)
                .then_some(Binding::Register(Register { id: (register.id.0, number), ..register })),
            Self::Variables(bindings) => bindings.get(number as usize).cloned(),
        }
    }
}

#[derive(Default)]
pub struct Scopes<'t> {
    names: Layers<'t, Binding<'t>>,
    /// By prefix.
    ranges: Layers<'t, Range<'t>>,
    /// Some range's prefix ends in a digit, as no compiler's does.
    has_numbered_prefix: bool,
    depth: u32,
}

/// For each name, its meanings with their depths, innermost last.
struct Layers<'t, T> {
    meanings: FxHashMap<&'t str, SmallVec<[(u32, T); 1]>>,
    declared: Vec<(u32, &'t str)>,
}

impl<T> Default for Layers<'_, T> {
    fn default() -> Self {
        Self { meanings: FxHashMap::default(), declared: Vec::new() }
    }
}

impl<'t, T> Layers<'t, T> {
    fn declare(&mut self, depth: u32, name: &'t str, meaning: T) -> Result<(), String> {
        let meanings = self.meanings.entry(name).or_default();
        if name != "_" && meanings.last().is_some_and(|&(declared, _)| declared == depth) {
            return Err(format!("`{name}` is declared twice in one scope"));
        }
        meanings.push((depth, meaning));
        self.declared.push((depth, name));
        Ok(())
    }

    fn close(&mut self, depth: u32) {
        while let Some((_, name)) = self.declared.pop_if(|(declared, _)| *declared == depth) {
            self.meanings.get_mut(name).and_then(SmallVec::pop);
        }
    }
}

impl<'t> Scopes<'t> {
    pub fn open(&mut self) {
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.names.close(self.depth);
        self.ranges.close(self.depth);
        self.depth -= 1;
    }

    pub fn declare(&mut self, name: &'t str, binding: Binding<'t>) -> Result<(), String> {
        self.names.declare(self.depth, name, binding)
    }

    pub fn declare_range(&mut self, prefix: &'t str, range: Range<'t>) -> Result<(), String> {
        self.has_numbered_prefix |= prefix.ends_with(|last: char| last.is_ascii_digit());
        self.ranges.declare(self.depth, prefix, range)
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<Binding<'t>> {
        let named = self.names.meanings.get(name).and_then(|meanings| meanings.last());
        match (named, self.find_in_ranges(name)) {
            (Some((depth, binding)), counted)
                if counted.as_ref().is_none_or(|(other, _)| other <= depth) =>
            {
                Some(binding.clone())
            }
            (_, counted) => counted.map(|(_, binding)| binding),
        }
    }

    /// A prefix may itself end in digits, so each split of the trailing digits is tried.
    fn find_in_ranges(&self, name: &str) -> Option<(u32, Binding<'t>)> {
        let digits = name.bytes().rev().take(20).take_while(u8::is_ascii_digit).count();
        let split_at = |split: usize| {
            let ranges = self.ranges.meanings.get(&name[..split])?;
            let number: u64 = name[split..].parse().ok()?;
            ranges.iter().rev().find_map(|(depth, range)| Some((*depth, range.get(number)?)))
        };
        let first = name.len() - digits;
        match digits {
            0 => None,
            _ if !self.has_numbered_prefix => split_at(first),
            _ => (first..name.len()).filter_map(split_at).max_by_key(|&(depth, _)| depth),
        }
    }
}
