//! `send`: the gateway's messages, and those of the load/store cache (LSC).

use super::operand::number;
use super::{Decoded, Decoder, Parts};
use crate::fault::Space;
use crate::isa::{Access, Addresses, Atomic, Block2d, Caching, Effect, Fence, Layout, Operation};
use crate::platform::Platform;
use crate::surface::Surface;

/// The fields of a `send`.
pub(super) struct Message {
    descriptor: u32,
    /// The extended descriptor's immediate bits.
    extended: u32,
    /// Where the rest of it is, if in an address register.
    extended_register: Option<u16>,
    /// The buffer that it reaches, if its addresses are 32-bit offsets in global memory.
    pub surface: Option<Surface>,
    caching: Caching,
    pub lane_count: usize,
    pub result: Option<Payload>,
    pub address: Payload,
    pub data: Option<Payload>,
}

#[derive(Clone, Copy)]
pub(super) struct Payload {
    pub at: u16,
    pub bytes: usize,
}

impl Message {
    pub fn field(&self, first: u32, count: u32) -> u32 {
        self.descriptor >> first & ((1 << count) - 1)
    }

    fn surface_for(&self, function: &str) -> Option<Surface> {
        let bindless = self.extended_register.map(|at| Surface::Bindless { at });
        let bound = |index| (index < 0xf0).then_some(Surface::Bound { index: index as u8 });
        match (function, self.field(29, 2), self.field(0, 8)) {
            ("ugm", 1, _) | ("dc0" | "dc1", _, 0xfc) => bindless,
            ("ugm", 3, _) if bindless.is_none() => bound(self.extended >> 24),
            ("dc0" | "dc1", _, index) => bound(index),
            _ => None,
        }
    }

    /// Builds an access in which each lane has an address and `components`.
    pub fn per_lane(
        &self,
        effect: Effect,
        space: Space,
        addresses: Addresses,
        (element_bytes, register_bytes): (u8, u8),
        components: u64,
    ) -> Decoded<Operation> {
        let count = components.count_ones() as usize;
        let (payload, rows) = match effect {
            Effect::Load => (self.result, count),
            Effect::Store => (self.data, count),
            Effect::Atomic(_) if count > 1 || element_bytes < 2 => {
                return Err("an atomic on this size of data".to_owned());
            }
            Effect::Atomic(atomic) if atomic.operand_count() == 0 => (self.result, 1),
            Effect::Atomic(atomic) => (self.data, atomic.operand_count()),
        };
        let row_bytes = self.lane_count * register_bytes as usize;
        let pitch = payload.map_or(row_bytes, |payload| payload.bytes / rows.max(1));
        if pitch < row_bytes || self.address.bytes < self.lane_count * addresses.bytes as usize {
            return Err("a message whose payload is too short for its lanes".to_owned());
        }
        let layout = Layout::Lanes { components, pitch: pitch as u16 };
        self.access(effect, space, addresses, (element_bytes, register_bytes), layout)
    }

    pub fn access(
        &self,
        effect: Effect,
        space: Space,
        addresses: Addresses,
        (element_bytes, register_bytes): (u8, u8),
        layout: Layout,
    ) -> Decoded<Operation> {
        let needs_data = match effect {
            // A prefetch, which cannot fault.
            Effect::Load if self.result.is_none() => return Ok(Operation::Nothing),
            Effect::Load => false,
            Effect::Store => true,
            Effect::Atomic(atomic) => atomic.operand_count() > 0,
        };
        let moved = if needs_data { self.data } else { self.result };
        let block_bytes = match layout {
            Layout::Block { count, .. } => count as usize * element_bytes as usize,
            Layout::Lanes { .. } => usize::from(needs_data),
        };
        if moved.map_or(0, |payload| payload.bytes) < block_bytes {
            return Err("a message whose payload is too short for its data".to_owned());
        }
        Ok(Operation::Access(Access {
            effect,
            space,
            addresses,
            surface: self.surface.filter(|_| space == Space::Global && addresses.bytes == 4),
            caching: match effect {
                Effect::Atomic(_) => Caching::Bypass,
                _ => self.caching,
            },
            element_bytes,
            register_bytes,
            layout,
            result: self.result.map(|payload| payload.at),
            data: self.data.map_or(0, |payload| payload.at),
        }))
    }
}

impl Decoder<'_> {
    pub(super) fn message(&self, parts: &Parts) -> Decoded<Operation> {
        let mut message = self.fields(parts)?;
        message.surface = message.surface_for(parts.function);
        match parts.function {
            "gtwy" if parts.ends_thread => Ok(Operation::EndThread),
            _ if parts.ends_thread => Err("this way to end a thread".to_owned()),
            "gtwy" if message.field(0, 19) == 4 => {
                Ok(Operation::SignalBarrier { payload: message.address.at })
            }
            "ugm" if message.field(0, 6) == 0x1f => global_fence(&message).map(Operation::Fence),
            "ugml" | "slm" | "tgm" if message.field(0, 6) == 0x1f => {
                Ok(Operation::Fence(Fence::default()))
            }
            "ugm" if matches!(message.field(0, 6), 3 | 7) && self.platform == Platform::Bmg => {
                block_2d(&message).map(Operation::Block2d)
            }
            "ugm" => self.load_store_cache(&message, false),
            "slm" => self.load_store_cache(&message, true),
            "dc0" if self.platform == Platform::Dg2 => super::legacy::data_cache_0(&message),
            "dc1" if self.platform == Platform::Dg2 => super::legacy::data_cache_1(&message),
            _ => Err("this message".to_owned()),
        }
    }

    fn fields(&self, parts: &Parts) -> Decoded<Message> {
        let [result, address, data, extended, descriptor] = parts.operands[..] else {
            return Err("this form of send".to_owned());
        };
        let descriptor = number(descriptor)? as u32;
        let payload = |name: &str, registers: u32| -> Decoded<Option<Payload>> {
            let bytes = registers as usize * self.platform.register_bytes();
            if name == "null" || bytes == 0 {
                return Ok(None);
            }
            Ok(Some(Payload { at: self.register(name, 1, bytes)?, bytes }))
        };
        let (data, data_registers) = data.split_once(':').unwrap_or((data, "0"));
        let immediate = extended.split(':').next().filter(|bits| bits.starts_with("0x"));
        // The field cannot hold 32.
        let result_registers = match descriptor >> 20 & 31 {
            31 => 32,
            count => count,
        };
        Ok(Message {
            descriptor,
            extended: immediate.map_or(Ok(0), number)? as u32,
            extended_register: (extended.split(':').find(|part| part.starts_with("a0.")))
                .map(|name| self.register(name, 4, 4))
                .transpose()?,
            surface: None,
            caching: self.caching(parts.function, descriptor),
            lane_count: parts.lane_count,
            result: payload(result, result_registers)?,
            address: payload(address, descriptor >> 25 & 15)?.ok_or("a message with no payload")?,
            data: payload(data, number(data_registers)? as u32)?,
        })
    }

    /// The L1 half of the cache control. Without one, Intel's driver has chosen for the platform.
    fn caching(&self, function: &str, descriptor: u32) -> Caching {
        let is_load = descriptor & 0x3f < 4;
        match if function == "ugm" { descriptor >> 17 & 7 } else { 0 } {
            0 if self.platform.writes_back_by_default() => Caching::WriteBack,
            1 | 2 => Caching::Bypass,
            // The line is dropped once it has been read.
            7 if is_load => Caching::Bypass,
            7 => Caching::WriteBack,
            _ => Caching::Through,
        }
    }

    fn load_store_cache(&self, message: &Message, shared: bool) -> Decoded<Operation> {
        let opcode = message.field(0, 6);
        let effect = match opcode {
            0x00 | 0x02 => Effect::Load,
            0x04 | 0x06 => Effect::Store,
            0x08..=0x1a => Effect::Atomic(LSC_ATOMICS[opcode as usize - 8]),
            _ => return Err(format!("the LSC operation {opcode:#x}")),
        };
        let sizes = [(1, 1), (2, 2), (4, 4), (8, 8), (1, 4), (2, 4)];
        let sizes = *sizes.get(message.field(9, 3) as usize).ok_or("this data size")?;
        let address_bytes = 1 << message.field(7, 2);
        let extended = message.extended as i32;
        let (space, offset) =
            match (message.field(29, 2), address_bytes, message.extended_register.is_some()) {
                (0, 2 | 4, false) if shared => (Space::Shared, extended >> 12),
                (0, 8, false) if !shared => (Space::Global, extended >> 12),
                (1, 4, true) if !shared => {
                    (Space::Global, extended >> 19 << 4 | extended >> 12 & 15)
                }
                (3, 4, false) if message.surface.is_some() => (Space::Global, extended << 8 >> 20),
                // The only state that a kernel finds in the bound heap is that of its scratch space.
                (2, 4, true) if !shared => {
                    (Space::Scratch, extended >> 19 << 4 | extended >> 12 & 15)
                }
                (3, 4, false) if message.extended >> 24 == 0xff => {
                    (Space::Payload, extended << 8 >> 20)
                }
                _ => return Err("this kind of address".to_owned()),
            };
        let offset = if self.platform == Platform::Bmg { offset } else { 0 };
        let addresses =
            Addresses { at: message.address.at, bytes: address_bytes, scale: 1, offset };
        if matches!(opcode, 0x02 | 0x06) {
            return message.per_lane(effect, space, addresses, sizes, message.field(12, 4).into());
        }
        let count = [1, 2, 3, 4, 8, 16, 32, 64][message.field(12, 3) as usize];
        match (message.field(15, 1), effect) {
            (0, _) => message.per_lane(effect, space, addresses, sizes, u64::MAX >> (64 - count)),
            (_, Effect::Load | Effect::Store) if sizes.0 >= 4 && message.lane_count == 1 => {
                let layout = Layout::Block { count, masked_by: Some(1) };
                message.access(effect, space, addresses, sizes, layout)
            }
            _ => Err("this transposed message".to_owned()),
        }
    }
}

fn block_2d(message: &Message) -> Decoded<Block2d> {
    let [packs_rows, transposes] = [7, 15].map(|bit| message.field(bit, 1) == 1);
    let (stores, size) = (message.field(0, 6) == 7, message.field(9, 3));
    if size > 3 || (packs_rows && transposes) || message.extended_register.is_some() {
        return Err("this 2-D block message".to_owned());
    }
    let (extended, data) =
        (message.extended as i32, if stores { message.data } else { message.result });
    Ok(Block2d {
        header: message.address.at,
        offset: [extended << 10 >> 22, extended >> 22].map(|it| it as i16),
        data: data.map(|payload| (payload.at, payload.bytes as u16)),
        element_bytes: 1 << size,
        caching: message.caching,
        stores,
        transposes,
        packs_rows,
    })
}

fn global_fence(message: &Message) -> Decoded<Fence> {
    const TILE_SCOPE: u32 = 2;
    let fence = match message.field(12, 3) {
        // IGC uses the reserved 6 for 0. There is no L3 for 5 to flush.
        0 | 5 | 6 => Fence::COMPLETE,
        1 => Fence { invalidates: true, ..Fence::CLEAN },
        2 => Fence { invalidates: true, ..Fence::COMPLETE },
        4 => Fence::CLEAN,
        _ => return Err("this kind of fence".to_owned()),
    };
    // A group's threads share their L1, so a narrower fence may leave it alone.
    Ok(if message.field(9, 3) < TILE_SCOPE { Fence::default() } else { fence })
}

/// From opcode 8 on.
const LSC_ATOMICS: [Atomic; 19] = {
    use Atomic::*;
    [
        Increment,
        Decrement,
        Load,
        Exchange,
        Add,
        Subtract,
        SignedMin,
        SignedMax,
        UnsignedMin,
        UnsignedMax,
        CompareExchange,
        FloatAdd,
        FloatSubtract,
        FloatMin,
        FloatMax,
        FloatCompareExchange,
        And,
        Or,
        Xor,
    ]
};
