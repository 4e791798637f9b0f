//! Loads, stores and atomics.

use crate::alu::float::prefers_first;
use crate::cache::{Cache, LINE_BYTES};
use crate::fault::{AccessKind, Cause, Space, Step};
use crate::isa::{Access, Atomic, Caching, Effect, Instruction, Layout, Mask, first_lanes, lanes};
use crate::memory::{Memory, Unmapped, Window};
use crate::payload::{LOCAL_ID_TABLE, PRIVATE_MEMORY, PRIVATE_MEMORY_END, Shape};
use crate::races::Races;
use crate::registers::Registers;
use crate::schedule::{Device, Group};
use crate::softfloat::{Format, Rounding};
use crate::thread::Thread;

/// IGC sets this bit in pointers to shared memory, so that none of them is null.
const SHARED_POINTER_MARK: u64 = 1 << 28;

/// IGC rounds a load of spilled registers up to 4 or 8, and so reads up to three that it never uses,
/// even past the scratch space that it asked for.
pub const FILL_OVERRUN_BYTES: usize = 3 * 64;

/// One message on its way through memory.
struct Transfer<'a, 'm> {
    access: &'a Access,
    addresses: [u64; 32],
    /// How many bytes each address reaches, and how it must be aligned.
    span: usize,
    alignment: u64,
    /// The memory of the last lane, in which the next one probably is.
    window: Window<'a>,
    global: Option<Global<'a, 'm>>,
    race_check: Option<RaceCheck<'a>>,
    changed: bool,
}

struct Global<'a, 'm> {
    memory: &'m dyn Memory,
    recent: &'a mut Window<'m>,
    cache: &'a mut Cache<'m>,
    /// The lane's bytes are in `recent`. No other core sees the rest, so L1 is left out for it.
    is_in_allocation: bool,
    private: Window<'a>,
    local_ids: Window<'a>,
}

struct RaceCheck<'a> {
    races: &'a mut Races,
    thread: usize,
    first_lane: usize,
    shape: Shape,
}

impl Thread {
    pub fn access(
        &mut self,
        device: &mut Device,
        group: &mut Group,
        access: &Access,
        instruction: &Instruction,
        mask: Mask,
    ) -> Step {
        let registers = &mut self.state.registers;
        let element_bytes = access.element_bytes as usize;
        let (addressed, elements) = match access.layout {
            Layout::Lanes { components, .. } => (mask, 64 - components.leading_zeros() as usize),
            Layout::Block { count, .. } => (1, count.into()),
        };
        let mut addresses = lane_addresses(registers, access, addressed);
        if let Some(surface) = access.surface {
            let reach = (access, addressed, elements * element_bytes);
            surface.locate(&mut addresses, reach, registers, device)?;
        }
        let first_address = addresses[addressed.trailing_zeros() as usize];
        let relaxed = match (access.effect, access.layout) {
            (Effect::Load, Layout::Lanes { components: 1, .. }) => {
                device.options.least_load_alignment
            }
            (Effect::Store, Layout::Lanes { components: 1, .. }) => {
                device.options.least_store_alignment
            }
            _ => None,
        };
        let statistics = &mut device.statistics;
        let is_private = (PRIVATE_MEMORY..PRIVATE_MEMORY_END).contains(&first_address);
        match access.space {
            Space::Global if !is_private => statistics.global_messages += 1,
            Space::Global | Space::Scratch => statistics.scratch_messages += 1,
            Space::Shared => statistics.shared_messages += 1,
            Space::Payload => {}
        }
        if let Some(watch) = &mut self.watch
            && !is_private
            && !matches!(access.effect, Effect::Store)
        {
            watch.note_read(access.space, first_address);
        }

        let payload = &mut device.payload;
        let mut race_check = None;
        let (window, global) = match access.space {
            Space::Scratch => {
                let may_overrun = first_address < payload.scratch_bytes as u64
                    && matches!(
                        (access.effect, access.layout),
                        (Effect::Load, Layout::Block { .. })
                    );
                let end = if may_overrun { self.scratch.len() } else { payload.scratch_bytes };
                (Window::new(0, &mut self.scratch[..end]), None)
            }
            Space::Payload => (Window::new(0, &mut payload.heap), None),
            Space::Shared => {
                race_check = group.races.as_mut().map(|races| {
                    races.begin_message();
                    let first_lane = instruction.first_lane.into();
                    RaceCheck { races, thread: self.index, first_lane, shape: payload.shape }
                });
                (Window::new(0, &mut group.shared), None)
            }
            Space::Global => {
                let private = PRIVATE_MEMORY + (self.slot * self.private.len()) as u64;
                let window = device.recent;
                let global = Global {
                    memory: device.memory,
                    recent: &mut device.recent,
                    cache: &mut device.caches[group.core],
                    is_in_allocation: true,
                    private: Window::new(private, &mut self.private),
                    local_ids: Window::new(LOCAL_ID_TABLE, &mut payload.local_id_table),
                };
                (window, Some(global))
            }
        };
        let mut transfer = Transfer {
            access,
            addresses,
            span: elements * element_bytes,
            alignment: relaxed
                .map_or(access.element_bytes, |least| least.min(access.element_bytes))
                .into(),
            window,
            global,
            race_check,
            changed: false,
        };
        match (access.effect, element_bytes) {
            (Effect::Atomic(atomic), _) => {
                // The hardware promises no order among lanes.
                let mut order: Vec<usize> = lanes(mask).collect();
                device.noise.shuffle(&mut order);
                transfer.atomic(registers, atomic, &order)?;
            }
            (_, 1) => transfer.copy::<1>(registers, mask)?,
            (_, 2) => transfer.copy::<2>(registers, mask)?,
            (_, 4) => transfer.copy::<4>(registers, mask)?,
            _ => transfer.copy::<8>(registers, mask)?,
        }
        device.changed |= transfer.changed;
        Ok(())
    }
}

fn lane_addresses(registers: &Registers, access: &Access, mask: Mask) -> [u64; 32] {
    let source = access.addresses;
    let bytes = source.bytes as usize;
    let kept = match access.space {
        Space::Shared => !SHARED_POINTER_MARK,
        _ => u64::MAX,
    } & u64::MAX >> (64 - 8 * bytes);
    let mut addresses = [0; 32];
    for lane in lanes(mask) {
        let base = registers
            .get(source.at as usize + lane * bytes, bytes)
            .wrapping_mul(source.scale.into());
        addresses[lane] = base.wrapping_add_signed(source.offset.into()) & kept;
    }
    addresses
}

impl<'a, 'm: 'a> Transfer<'a, 'm> {
    /// The bytes that a lane accesses.
    #[inline(always)]
    fn bytes_of(&mut self, lane: usize) -> Step<Window<'a>> {
        let address = self.addresses[lane];
        let bytes = match self.window.part(address, self.span) {
            Some(part) if address & (self.alignment - 1) == 0 => part,
            _ => self.look_further(address).map_err(|cause| cause.in_lane(lane))?,
        };
        if let (Caching::Bypass, Some(global)) = (self.access.caching, &mut self.global) {
            self.changed |= global.cache.evict(bytes.range());
        }
        Ok(bytes)
    }

    #[inline(never)]
    fn look_further(&mut self, address: u64) -> Result<Window<'a>, Cause> {
        let (access, space, size) = (self.access.effect.kind(), self.access.space, self.span);
        let bad = |why| Cause::BadAddress { access, space, address, size, why };
        let why = match &mut self.global {
            None => Unmapped::Beyond(self.window.range().end as usize),
            Some(global) if (PRIVATE_MEMORY..PRIVATE_MEMORY_END).contains(&address) => {
                (self.window, global.is_in_allocation) = (global.private, false);
                Unmapped::OthersPrivate
            }
            Some(global) if global.local_ids.range().contains(&address) => {
                (self.window, global.is_in_allocation) = (global.local_ids, false);
                Unmapped::Nowhere
            }
            Some(global) => {
                *global.recent = global.memory.window(address).map_err(bad)?;
                (self.window, global.is_in_allocation) = (*global.recent, true);
                Unmapped::Near(self.window.range())
            }
        };
        if address & (self.alignment - 1) != 0 {
            return Err(Cause::Misaligned { access, space, address, size });
        }
        self.window.part(address, size).ok_or_else(|| bad(why))
    }

    fn copy<const SIZE: usize>(&mut self, registers: &mut Registers, mask: Mask) -> Step {
        let access = self.access;
        let register_bytes = access.register_bytes as usize;
        let start = access.result.filter(|_| matches!(access.effect, Effect::Load));
        let start = start.unwrap_or(access.data) as usize;
        match access.layout {
            Layout::Lanes { components: 1, .. }
                if register_bytes == SIZE && self.copy_whole_lines(registers, mask, start)? => {}
            Layout::Lanes { components, pitch } => {
                for lane in lanes(mask) {
                    let bytes = self.bytes_of(lane)?;
                    let (mut left, mut at) = (components, start + lane * register_bytes);
                    while left != 0 {
                        self.element::<SIZE>(
                            registers,
                            lane,
                            &bytes,
                            left.trailing_zeros() as usize,
                            at,
                        )?;
                        (left, at) = (left & (left - 1), at + pitch as usize);
                    }
                }
            }
            Layout::Block { count, masked_by } => {
                let bytes = self.bytes_of(0)?;
                for index in 0..count as usize {
                    if masked_by.is_none_or(|width| mask >> (index & (width as usize - 1)) & 1 != 0)
                    {
                        self.element::<SIZE>(registers, 0, &bytes, index, start + index * SIZE)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A shortcut for the commonest message, whose lanes fill whole lines of L1 in their order.
    /// Says whether this is one.
    fn copy_whole_lines(&mut self, registers: &mut Registers, mask: Mask, at: usize) -> Step<bool> {
        let (first, count) = (self.addresses[0], mask.count_ones() as usize);
        let size = count * self.span;
        let is_run = self.global.is_some()
            && self.access.caching != Caching::Bypass
            && mask == first_lanes(count)
            && (first as usize | size).is_multiple_of(LINE_BYTES)
            && (0..count)
                .all(|lane| self.addresses[lane].wrapping_sub(first) == (lane * self.span) as u64);
        if !is_run {
            return Ok(false);
        }
        self.bytes_of(0)?;
        let Some(bytes) = self.window.part(first, size) else { return Ok(false) };
        for line in 0..size / LINE_BYTES {
            self.element::<LINE_BYTES>(registers, 0, &bytes, line, at + line * LINE_BYTES)?;
        }
        Ok(true)
    }

    /// Moves element `index` of a lane's `bytes` to or from the registers `at`.
    #[inline(always)]
    fn element<const SIZE: usize>(
        &mut self,
        registers: &mut Registers,
        lane: usize,
        bytes: &Window,
        index: usize,
        at: usize,
    ) -> Step {
        let (caching, address) = (self.access.caching, bytes.range().start + (index * SIZE) as u64);
        let cached =
            self.global.as_mut().filter(|it| it.is_in_allocation && caching != Caching::Bypass);
        let mut changed = false;
        if matches!(self.access.effect, Effect::Store) {
            let value = registers.array::<SIZE>(at);
            changed = match cached {
                Some(global) => global.cache.store(global.recent, address, value, caching),
                None => bytes.write(index * SIZE, value),
            };
            self.changed |= changed;
        } else {
            if SIZE < 4 && self.access.register_bytes == 4 {
                registers.set_word(at, 0);
            }
            let value = match cached {
                Some(global) => global.cache.load::<SIZE>(global.recent, address),
                None => bytes.read(index * SIZE),
            };
            registers.set_array(at, value);
        }
        self.check_race(lane, index * SIZE, changed)
    }

    fn atomic(&mut self, registers: &mut Registers, atomic: Atomic, order: &[usize]) -> Step {
        let access = self.access;
        let (size, register_bytes) =
            (access.element_bytes as usize, access.register_bytes as usize);
        let pitch = match access.layout {
            Layout::Lanes { pitch, .. } => pitch as usize,
            Layout::Block { .. } => 0,
        };
        let mut seen = [0; 32];
        for &lane in order {
            let operand = |row| {
                registers.get(access.data as usize + row * pitch + lane * register_bytes, size)
            };
            let (first, second) = (operand(0), operand(1));
            let address = self.addresses[lane];
            if self.global.as_ref().is_some_and(|global| !global.memory.has_atomics_at(address)) {
                let (access, space, why) =
                    (access.effect.kind(), access.space, Unmapped::NoAtomics);
                return Err(Cause::BadAddress { access, space, address, size, why }.in_lane(lane));
            }
            let change =
                |old| combine(atomic, size, old, first, second) & u64::MAX >> (64 - 8 * size);
            seen[lane] = self.bytes_of(lane)?.update(change);
            let changed = change(seen[lane]) != seen[lane];
            self.changed |= changed;
            self.check_race(lane, 0, changed)?;
        }
        if let Some(result) = access.result {
            for &lane in order {
                registers.set(result as usize + lane * register_bytes, register_bytes, seen[lane]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn check_race(&mut self, lane: usize, offset: usize, changed: bool) -> Step {
        let Some(check) = &mut self.race_check else { return Ok(()) };
        let address = self.addresses[lane] as usize + offset;
        let bytes = address..address + self.access.element_bytes as usize;
        check.visit(lane, self.access.effect.kind(), bytes, changed)
    }
}

impl RaceCheck<'_> {
    #[inline(never)]
    fn visit(
        &mut self,
        lane: usize,
        access: AccessKind,
        bytes: std::ops::Range<usize>,
        changed: bool,
    ) -> Step {
        let address = bytes.start as u64;
        let Some(other) =
            self.races.visit((self.thread, self.first_lane + lane), access, bytes, changed)
        else {
            return Ok(());
        };
        let other_thread = self.shape.local_id(other.thread.into(), other.lane.into());
        Err(Cause::Race { access, address, other_access: other.kind, other_thread }.in_lane(lane))
    }
}

/// What an atomic of `size` bytes leaves in memory.
fn combine(atomic: Atomic, size: usize, old: u64, first: u64, second: u64) -> u64 {
    let signed = |value: &u64| (value << (64 - 8 * size)) as i64;
    let format = match size {
        2 => Format::HALF,
        4 => Format::SINGLE,
        _ => Format::DOUBLE,
    };
    let sum = |addend| {
        format.decode(old).plus(addend, Rounding::NearestEven).encode(format, Rounding::NearestEven)
    };
    match atomic {
        Atomic::Increment => old.wrapping_add(1),
        Atomic::Decrement => old.wrapping_sub(1),
        Atomic::Load => old,
        Atomic::Exchange => first,
        Atomic::Add => old.wrapping_add(first),
        Atomic::Subtract => old.wrapping_sub(first),
        Atomic::SignedMin => std::cmp::min_by_key(old, first, signed),
        Atomic::SignedMax => std::cmp::max_by_key(old, first, signed),
        Atomic::UnsignedMin => old.min(first),
        Atomic::UnsignedMax => old.max(first),
        Atomic::CompareExchange if old == first => second,
        Atomic::FloatCompareExchange if format.to_f64(old) == format.to_f64(first) => second,
        Atomic::CompareExchange | Atomic::FloatCompareExchange => old,
        Atomic::FloatAdd => sum(format.decode(first)),
        Atomic::FloatSubtract => sum(format.decode(first).negated()),
        Atomic::FloatMin | Atomic::FloatMax => {
            let wants_least = atomic == Atomic::FloatMin;
            if prefers_first(format.to_f64(old), format.to_f64(first), wants_least) {
                old
            } else {
                first
            }
        }
        Atomic::And => old & first,
        Atomic::Or => old | first,
        Atomic::Xor => old ^ first,
    }
}
