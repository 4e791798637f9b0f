//! Decides where the slots that stay in memory lie.
//!
//! Slots whose address escapes share one *frame*, and a local address is an offset in it. Each
//! other slot is an array of its own, which the device's compiler may still keep in registers.

use rustc_hash::FxHashMap;

use super::slots::{accessed_slot, escaping_slots, slot_at, used_slots};
use crate::diagnostic::Fault;
use crate::ir::{Access, Function, Op, Slot, SlotData, Space, Type, Value};
use crate::limits::MAX_LOCAL_BYTES;

pub struct LocalLayout {
    /// For each slot, the one whose memory it uses, and the offset there.
    homes: Vec<(Slot, u32)>,
    /// The type of each access to a slot, if they agree in size.
    elements: FxHashMap<Slot, Option<Type>>,
    /// The bytes of the widest access to each slot.
    widest: FxHashMap<Slot, u32>,
    pub frame: Slot,
    pub total_bytes: u32,
}

impl LocalLayout {
    pub fn new(function: &mut Function) -> Result<Self, Fault> {
        let (escapes, is_used) = (escaping_slots(function), used_slots(function));
        let frame = Slot(function.slots.len() as u32);
        let (mut frame_bytes, mut frame_align, mut other_bytes) = (0_u64, 16, 0);
        let mut by_origin: FxHashMap<(u32, bool), (Slot, u32)> = FxHashMap::default();
        let mut homes = Vec::new();
        for (index, slot) in function.slots.iter().enumerate() {
            let size = u64::from(slot.size.next_multiple_of(4));
            let place = || {
                if !escapes[index] {
                    other_bytes += size;
                    return (Slot(index as u32), 0);
                }
                let offset = frame_bytes.next_multiple_of(slot.align.max(4).into());
                (frame_bytes, frame_align) = (offset + size, frame_align.max(slot.align));
                (frame, offset as u32)
            };
            homes.push(if is_used[index] {
                *by_origin.entry((slot.origin, escapes[index])).or_insert_with(place)
            } else {
                (frame, 0)
            });
        }
        let total = frame_bytes + other_bytes;
        if total > MAX_LOCAL_BYTES {
            return Err(Fault::unsupported(format!(
                "a thread needs {total} bytes of local memory, above the limit of {MAX_LOCAL_BYTES}"
            )));
        }
        function.new_slot(SlotData { size: frame_bytes as u32, align: frame_align, origin: 0 });
        homes.push((frame, 0));

        let mut elements = FxHashMap::from_iter([(frame, None)]);
        for op in function.placed().map(|value| &function[value].op) {
            if let (Some(slot), Some(access)) = (accessed_slot(op), op.access()) {
                let agreed = elements.entry(homes[slot.index()].0).or_insert(Some(access.element));
                *agreed = agreed.filter(|ty: &Type| ty.bytes() == access.element.bytes());
            }
        }
        let widest = widest_accesses(function, &homes, frame);
        Ok(Self { homes, elements, widest, frame, total_bytes: total as u32 })
    }

    /// The pointer to the memory that holds a slot, and the slot's offset in it.
    pub fn locate(&self, function: &mut Function, slot: Slot) -> (Value, u32) {
        let (home, offset) = self.homes[slot.index()];
        let element = self.elements.get(&home).copied().flatten().unwrap_or(Type::I32);
        (
            function
                .leaf(Op::SlotPointer(home, element), Type::Pointer(crate::ir::Storage::Private)),
            offset,
        )
    }

    pub fn offset(&self, slot: Slot) -> u32 {
        self.homes[slot.index()].1
    }

    /// Whether a wider access to the same memory, less this one, may leave 3, 5, 6 or 7 bytes.
    pub fn may_leave_odd_piece(&self, access: Access) -> bool {
        let widest = local_slot(access, self.frame)
            .and_then(|slot| self.widest.get(&self.homes[slot.index()].0));
        access.bytes() < 4 && widest.is_some_and(|&widest| widest >= 4 * access.bytes())
    }
}

/// The slot that an access may reach.
fn local_slot(access: Access, frame: Slot) -> Option<Slot> {
    match access.space {
        Space::Slot(slot) => Some(slot),
        Space::Local | Space::Generic => Some(frame),
        _ => None,
    }
}

fn widest_accesses(
    function: &Function,
    homes: &[(Slot, u32)],
    frame: Slot,
) -> FxHashMap<Slot, u32> {
    let mut widest = FxHashMap::default();
    let mut note = |slot: Slot, bytes: u32| {
        let known = widest.entry(homes[slot.index()].0).or_insert(bytes);
        *known = bytes.max(*known);
    };
    for inst in function.placed().map(|value| &function[value]) {
        if let Op::Copy(bytes) = inst.op {
            let slots = inst.args.iter().filter_map(|&arg| slot_at(function, arg));
            slots.for_each(|slot| note(slot, bytes));
        } else if let Some(access) = inst.op.access()
            && let Some(slot) = local_slot(access, frame)
        {
            note(slot, access.bytes());
        }
    }
    widest.retain(|slot, _| function.slots[slot.index()].size > 0);
    widest
}
