//! Ties local accesses to their slots, and turns a slot into SSA values if its address does not
//! escape and all its accesses are at constant offsets.
//!
//! Assumes SSA, and leaves it simplified.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::rebase::{Origin, Rules, rebase};
use super::{build_ssa, simplify};
use crate::diagnostic::Fault;
use crate::ir::{Access, Function, Op, Rewrite, Slot, Space, Spv, Type, Value, Values, Var};

/// Tells whether any slot was promoted.
pub fn promote_slots(function: &mut Function) -> Result<bool, Fault> {
    if !used_slots(function).contains(&true) {
        return Ok(false);
    }
    attach_accesses(function);
    simplify(function);
    let mut usage = survey(function);
    if function.contains(|op| matches!(op, Op::Copy(_))) {
        expand_copies(function, &usage);
        usage = survey(function);
    }
    let pieces: Vec<Vec<Piece>> = usage.iter().map(|usage| usage.pieces(function)).collect();
    if pieces.iter().all(Vec::is_empty) {
        return Ok(false);
    }
    replace_accesses(function, &pieces);
    build_ssa(function)?;
    simplify(function);
    Ok(true)
}

pub fn used_slots(function: &Function) -> Vec<bool> {
    let mut is_used = vec![false; function.slots.len()];
    if !is_used.is_empty() {
        let accessed = function.placed().filter_map(|value| accessed_slot(&function[value].op));
        accessed
            .chain(function.uses().filter_map(|value| slot_at(function, value)))
            .for_each(|slot| is_used[slot.index()] = true);
    }
    is_used
}

pub fn slot_at(function: &Function, address: Value) -> Option<Slot> {
    match function[address].op {
        Op::SlotAddress(slot) => Some(slot),
        _ => None,
    }
}

pub fn accessed_slot(op: &Op) -> Option<Slot> {
    match op.access()?.space {
        Space::Slot(slot) => Some(slot),
        _ => None,
    }
}

/// Marks the slots whose address is used as a number.
pub fn escaping_slots(function: &Function) -> Vec<bool> {
    let mut escapes = vec![false; function.slots.len()];
    let users = function.placed().filter(|&value| !matches!(function[value].op, Op::Copy(_)));
    let uses = users
        .flat_map(|value| function[value].args.iter().copied())
        .chain(function.blocks.iter().flat_map(|block| block.end.uses()));
    uses.filter_map(|value| slot_at(function, value)).for_each(|slot| escapes[slot.index()] = true);
    escapes
}

fn attach_accesses(function: &mut Function) {
    let rules = Rules {
        is_root: &|op| matches!(op, Op::SlotAddress(_)),
        are_short: true,
        may_return: false,
    };
    rebase(function, rules, |function, value, rebased| {
        if let Some(Access { space: Space::Local | Space::Param, .. }) = function[value].op.access()
            && let address = function[value].args[0]
            && let Origin::Root(root) = rebased.origin(address)
            && let Some(slot) = slot_at(function, root)
        {
            function[value].args[0] = rebased.offset(address);
            function[value].op.set_space(Space::Slot(slot));
        }
        Rewrite::Keep
    });
}

#[derive(Clone, Default)]
struct Usage {
    must_stay: bool,
    /// The offsets at which accesses start and end.
    cuts: BTreeSet<u32>,
    /// By offset, the type of an access there.
    types: FxHashMap<u32, Type>,
}

struct Piece {
    offset: u32,
    var: Var,
}

impl Usage {
    fn pieces(&self, function: &mut Function) -> Vec<Piece> {
        if self.must_stay {
            return Vec::new();
        }
        let covered =
            self.types.iter().flat_map(|(&start, ty)| self.cuts.range(start..start + ty.bytes()));
        let starts: BTreeSet<u32> = covered.copied().collect();
        let spans = starts
            .into_iter()
            .filter_map(|start| Some((start, *self.cuts.range(start + 1..).next()?)));
        let piece = |(offset, bytes): (u32, u32)| {
            let ty = self
                .types
                .get(&offset)
                .copied()
                .filter(|ty| ty.bytes() == bytes)
                .unwrap_or(Type::integer(bytes));
            Piece { offset, var: function.new_var(ty) }
        };
        spans.flat_map(|(start, end)| aligned_pieces(start, end, 8)).map(piece).collect()
    }
}

/// Cuts a range into offsets and sizes, each a power of two that divides its offset.
fn aligned_pieces(mut start: u32, end: u32, largest: u32) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        let bytes = 1 << (end - start).checked_ilog2()?.min((start | largest).trailing_zeros());
        start += bytes;
        Some((start - bytes, bytes))
    })
}

fn survey(function: &Function) -> Vec<Usage> {
    let mut usage: Vec<Usage> = escaping_slots(function)
        .into_iter()
        .map(|must_stay| Usage { must_stay, ..Usage::default() })
        .collect();
    for value in function.placed() {
        let inst = &function[value];
        let (Some(slot), Some(access)) = (accessed_slot(&inst.op), inst.op.access()) else {
            continue;
        };
        let (own, last) = (
            &mut usage[slot.index()],
            function.slots[slot.index()].size.checked_sub(access.bytes()),
        );
        match function
            .constant_of(inst.args[0])
            .filter(|&offset| last.is_some_and(|last| offset <= last.into()))
        {
            Some(offset) if !matches!(inst.op, Op::Atomic(..)) => {
                for start in element_offsets(offset, access) {
                    own.cuts.extend([start, start + access.element.bytes()]);
                    let widest = own.types.entry(start).or_insert(access.element);
                    *widest = std::cmp::max_by_key(access.element, *widest, |ty| ty.bytes());
                }
            }
            _ => own.must_stay = true,
        }
    }
    // A copy into memory stays a copy, so its source stays too. A chain of them is short.
    let copies: Vec<Value> =
        function.placed().filter(|&value| matches!(function[value].op, Op::Copy(_))).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &copy in &copies {
            if let [Some(to), Some(from)] =
                [0, 1].map(|index| slot_at(function, function[copy].args[index]))
            {
                has_changed |= usage[to.index()].must_stay
                    && !std::mem::replace(&mut usage[from.index()].must_stay, true);
            }
        }
    }
    usage
}

fn element_offsets(offset: u64, access: Access) -> impl Iterator<Item = u32> {
    (0..u32::from(access.lanes)).map(move |lane| offset as u32 + lane * access.element.bytes())
}

/// Turns each copy that touches a slot which can be promoted into loads and stores.
fn expand_copies(function: &mut Function, usage: &[Usage]) {
    function.rewrite(|function, value| {
        let Op::Copy(size) = function[value].op else { return Rewrite::Keep };
        let slots: Vec<Slot> =
            function[value].args.iter().filter_map(|&arg| slot_at(function, arg)).collect();
        if slots.iter().all(|slot| usage[slot.index()].must_stay) {
            return Rewrite::Keep;
        }
        let inner = slots.iter().flat_map(|slot| usage[slot.index()].cuts.range(..size).copied());
        let cuts: Vec<u32> = inner.chain([0, size]).collect::<BTreeSet<_>>().into_iter().collect();
        let largest = slots.iter().map(|slot| function.slots[slot.index()].align).fold(8, u32::min);
        expand_copy(
            function,
            value,
            cuts.windows(2).flat_map(|span| aligned_pieces(span[0], span[1], largest)),
        );
        Rewrite::Remove
    });
}

/// Appends a copy's loads and stores, for these offsets and sizes.
pub fn expand_copy(function: &mut Function, copy: Value, pieces: impl Iterator<Item = (u32, u32)>) {
    let locate = |function: &mut Function, base: Value, offset: u32| match slot_at(function, base) {
        Some(slot) => (Space::Slot(slot), function.constant(Type::I64, offset.into())),
        None => (Space::Local, function.binary_constant(Spv::IAdd, base, offset.into())),
    };
    for (offset, bytes) in pieces {
        let (space, address) = locate(function, function[copy].args[1], offset);
        let piece = function.load(space, Type::integer(bytes), address);
        let (space, address) = locate(function, function[copy].args[0], offset);
        function.store(space, address, piece);
    }
}

fn replace_accesses(function: &mut Function, pieces: &[Vec<Piece>]) {
    function.replace_with_results(|function, value| {
        let inst = function[value].clone();
        let (own, access) = (&pieces[accessed_slot(&inst.op)?.index()], inst.op.access()?);
        let offset = function.constant_of(inst.args[0]).filter(|_| !own.is_empty())?;
        let mut loaded = Values::new();
        for (lane, start) in element_offsets(offset, access).enumerate() {
            let first = own.partition_point(|piece| piece.offset < start);
            let covered = own[first..]
                .iter()
                .take_while(|piece| piece.offset < start + access.element.bytes());
            match inst.args.get(1 + lane) {
                Some(&stored) => covered.for_each(|piece| {
                    let ty = function.vars[piece.var.index()];
                    let bits = function.extract_bytes(stored, piece.offset - start, ty.bytes());
                    let typed = function.bitcast(bits, ty);
                    function.set(piece.var, typed);
                }),
                None => {
                    let parts: Values = covered.map(|piece| function.get(piece.var)).collect();
                    loaded.push(function.join(&parts, access.element));
                }
            }
        }
        Some(loaded)
    });
}
