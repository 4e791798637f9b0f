//! Names in nested scopes.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ptxe_intrinsics::PtxType;
use ptxe_syntax::Word;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Slot, Value};
use crate::module::{Shape, Signature};

/// Of a 64-bit number.
const MOST_DIGITS: usize = 20;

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
    fn count(&self) -> u64 {
        match self {
            Self::Registers(_, count) => *count,
            Self::Variables(bindings) => bindings.len() as u64,
        }
    }

    fn get(&self, number: u64) -> Binding<'t> {
        match self {
            &Self::Registers(register, _) => {
                Binding::Register(Register { id: (register.id.0, number), ..register })
            }
            Self::Variables(bindings) => bindings[number as usize].clone(),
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
    /// Some single name is spelled as compilers spell the registers of a range.
    has_numbered_register: bool,
    depth: u32,
}

/// For each name, its meanings with their depths, innermost last.
struct Layers<'t, T> {
    meanings: FxHashMap<Name<'t>, SmallVec<[(u32, T); 1]>>,
    declared: Vec<(u32, &'t str)>,
}

/// Most names are a few bytes long, and for those a loop is quicker than a call.
#[derive(Eq)]
struct Name<'t>(&'t [u8]);

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(other.0).all(|(own, its)| own == its)
    }
}

impl Hash for Name<'_> {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.0.iter().for_each(|&byte| state.write_u8(byte));
    }
}

impl<T> Default for Layers<'_, T> {
    fn default() -> Self {
        Self { meanings: FxHashMap::default(), declared: Vec::new() }
    }
}

impl<'t, T> Layers<'t, T> {
    fn declare(&mut self, depth: u32, name: &'t str, meaning: T) -> Result<(), String> {
        let meanings = self.meanings.entry(Name(name.as_bytes())).or_default();
        if name != "_" && meanings.last().is_some_and(|&(declared, _)| declared == depth) {
            return Err(format!("`{name}` is declared twice in one scope"));
        }
        meanings.push((depth, meaning));
        self.declared.push((depth, name));
        Ok(())
    }

    #[inline(always)]
    fn meanings_of<'s>(&'s self, name: &'s [u8]) -> &'s [(u32, T)] {
        let meanings: &FxHashMap<Name, _> = &self.meanings;
        meanings.get(&Name(name)).map_or(&[], SmallVec::as_slice)
    }

    fn close(&mut self, depth: u32) {
        while let Some((_, name)) = self.declared.pop_if(|(declared, _)| *declared == depth) {
            self.meanings.get_mut(&Name(name.as_bytes())).and_then(SmallVec::pop);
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
        self.has_numbered_register |= is_numbered_register(name);
        self.names.declare(self.depth, name, binding)
    }

    pub fn declare_range(&mut self, prefix: &'t str, range: Range<'t>) -> Result<(), String> {
        self.has_numbered_prefix |= prefix.ends_with(|last: char| last.is_ascii_digit());
        self.ranges.declare(self.depth, prefix, range)
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<Binding<'t>> {
        let may_be_named = self.has_numbered_register || !is_numbered_register(name);
        let named = may_be_named.then(|| self.names.meanings_of(name.as_bytes()).last()).flatten();
        match (named, self.find_in_ranges(name.as_bytes())) {
            (Some((depth, binding)), counted)
                if counted.is_none_or(|(other, ..)| other <= *depth) =>
            {
                Some(binding.clone())
            }
            (_, counted) => counted.map(|(_, range, number)| range.get(number)),
        }
    }

    /// A prefix may itself end in digits, so each split of the trailing digits is tried.
    #[inline]
    fn find_in_ranges<'s>(&'s self, name: &'s [u8]) -> Option<(u32, &'s Range<'t>, u64)> {
        let first = name.iter().rposition(|it| !it.is_ascii_digit()).map_or(0, |last| last + 1);
        let first = first.max(name.len().saturating_sub(MOST_DIGITS));
        match name.len() - first {
            0 => None,
            _ if !self.has_numbered_prefix => self.find_counted(name.split_at(first)),
            _ => (first..name.len())
                .filter_map(|split| self.find_counted(name.split_at(split)))
                .max_by_key(|&(depth, ..)| depth),
        }
    }

    #[inline(always)]
    fn find_counted<'s>(
        &'s self,
        (prefix, digits): (&'s [u8], &[u8]),
    ) -> Option<(u32, &'s Range<'t>, u64)> {
        let number = digits.iter().try_fold(0_u64, |number, digit| {
            number.checked_mul(10)?.checked_add((digit - b'0').into())
        })?;
        let mut ranges = self.ranges.meanings_of(prefix).iter().rev();
        let (depth, range) = ranges.find(|(_, range)| number < range.count())?;
        Some((*depth, range, number))
    }
}

fn is_numbered_register(name: &str) -> bool {
    matches!(name.as_bytes(), [b'%', .., b'0'..=b'9'])
}
