//! dg2's older data-port messages. IGC 1.0 uses them for most accesses; newer ones keep a few.

use super::Decoded;
use super::message::Message;
use crate::fault::Space;
use crate::isa::{Addresses, Atomic, Effect, Fence, Layout, Operation};
use crate::registers::ZERO;

const DWORD: (u8, u8) = (4, 4);

pub(super) fn data_cache_0(message: &Message) -> Decoded<Operation> {
    let kind = message.field(14, 5);
    let effect = load_or_store(kind);
    // Block messages carry their address in the third dword of a header.
    let in_header = |scale| Addresses { at: message.address.at + 8, bytes: 4, scale, offset: 0 };
    match kind {
        0x07 if message.field(0, 8) == 0xfe => Ok(Operation::Fence(Fence::default())),
        0x07 => {
            Ok(Operation::Fence(Fence { invalidates: message.field(8, 1) == 1, ..Fence::CLEAN }))
        }
        0x00 | 0x08 => {
            message.access(effect, surface(message)?, in_header(16), DWORD, owords(message)?)
        }
        0x01 if message.field(13, 1) == 0 => {
            message.access(effect, surface(message)?, in_header(1), DWORD, owords(message)?)
        }
        0x04 | 0x0c => message.per_lane(
            effect,
            surface(message)?,
            lane_addresses(message, 4)?,
            bytes(message)?,
            1,
        ),
        0x05 | 0x0d => message.per_lane(
            effect,
            surface(message)?,
            lane_addresses(message, 4)?,
            (8, 8),
            blocks(message),
        ),
        0x10.. => {
            let offset = 32 * message.field(0, 12) as i32;
            let addresses = Addresses { at: ZERO as u16, bytes: 4, scale: 1, offset };
            let masked_by = matches!(effect, Effect::Store).then_some(message.lane_count as u8);
            let layout = Layout::Block { count: 8 << message.field(12, 2), masked_by };
            message.access(effect, Space::Scratch, addresses, DWORD, layout)
        }
        _ => Err("this message".to_owned()),
    }
}

pub(super) fn data_cache_1(message: &Message) -> Decoded<Operation> {
    let kind = message.field(14, 5);
    let is_a64 = matches!(kind, 0x10..=0x1a | 0x1d | 0x1e);
    let (space, address_bytes) = if is_a64 { (Space::Global, 8) } else { (surface(message)?, 4) };
    let per_lane = |effect, sizes, components| {
        message.per_lane(effect, space, lane_addresses(message, address_bytes)?, sizes, components)
    };
    let effect = load_or_store(kind);
    match (kind, message.field(8, 2)) {
        // The field marks the channels that are left out.
        (0x01 | 0x09 | 0x11 | 0x19, _) => {
            per_lane(effect, DWORD, (!message.field(8, 4) & 15).into())
        }
        (0x10 | 0x1a, 0) => per_lane(effect, bytes(message)?, 1),
        (0x10 | 0x1a, 1) => per_lane(effect, DWORD, blocks(message)),
        (0x10 | 0x1a, 2) => per_lane(effect, (8, 8), blocks(message)),
        (0x12, _) if message.field(12, 1) == 1 => per_lane(integer_atomic(message)?, (8, 8), 1),
        (0x02 | 0x12, _) => per_lane(integer_atomic(message)?, DWORD, 1),
        (0x03 | 0x13, _) => per_lane(integer_atomic(message)?, (2, 4), 1),
        (0x1b | 0x1d, _) => per_lane(float_atomic(message)?, DWORD, 1),
        (0x1c | 0x1e, _) => per_lane(float_atomic(message)?, (2, 4), 1),
        (0x14 | 0x15, _) => {
            let layout = match message.field(11, 2) {
                0 | 1 => owords(message)?,
                3 => Layout::Block { count: 8 << message.field(8, 3), masked_by: None },
                _ => return Err("dual block messages".to_owned()),
            };
            let effect = if kind == 0x14 { Effect::Load } else { Effect::Store };
            let addresses = Addresses { at: message.address.at, bytes: 8, scale: 1, offset: 0 };
            message.access(effect, space, addresses, DWORD, layout)
        }
        _ => Err("this message".to_owned()),
    }
}

fn load_or_store(kind: u32) -> Effect {
    if kind & 8 == 0 { Effect::Load } else { Effect::Store }
}

fn surface(message: &Message) -> Decoded<Space> {
    match message.field(0, 8) {
        0xfe => Ok(Space::Shared),
        0xfd | 0xff => Ok(Space::Payload),
        0xfb => Ok(Space::Scratch),
        _ if message.surface.is_some() => Ok(Space::Global),
        index => Err(format!("the surface {index}")),
    }
}

fn lane_addresses(message: &Message, bytes: u8) -> Decoded<Addresses> {
    match message.field(19, 1) {
        0 => Ok(Addresses { at: message.address.at, bytes, scale: 1, offset: 0 }),
        _ => Err("a header on a scattered message".to_owned()),
    }
}

fn owords(message: &Message) -> Decoded<Layout> {
    let owords = match message.field(8, 3) {
        0 => 1,
        size @ 2..=5 => 1 << (size - 1),
        _ => return Err("this block size".to_owned()),
    };
    Ok(Layout::Block { count: 4 * owords, masked_by: None })
}

/// Byte messages move 1, 2 or 4 bytes of each lane's dword.
fn bytes(message: &Message) -> Decoded<(u8, u8)> {
    match message.field(10, 2) {
        size @ 0..=2 => Ok((1 << size, 4)),
        _ => Err("this data size".to_owned()),
    }
}

fn blocks(message: &Message) -> u64 {
    (1 << (1 << message.field(10, 2))) - 1
}

fn integer_atomic(message: &Message) -> Decoded<Effect> {
    Ok(Effect::Atomic(match message.field(8, 4) {
        0x1 => Atomic::And,
        0x2 => Atomic::Or,
        0x3 => Atomic::Xor,
        0x4 => Atomic::Exchange,
        0x5 => Atomic::Increment,
        0x6 => Atomic::Decrement,
        0x7 => Atomic::Add,
        0x8 => Atomic::Subtract,
        0xa => Atomic::SignedMax,
        0xb => Atomic::SignedMin,
        0xc => Atomic::UnsignedMax,
        0xd => Atomic::UnsignedMin,
        0xe => Atomic::CompareExchange,
        _ => return Err("this atomic operation".to_owned()),
    }))
}

fn float_atomic(message: &Message) -> Decoded<Effect> {
    Ok(Effect::Atomic(match message.field(8, 3) {
        1 => Atomic::FloatMax,
        2 => Atomic::FloatMin,
        3 => Atomic::FloatCompareExchange,
        4 => Atomic::FloatAdd,
        5 => Atomic::FloatSubtract,
        _ => return Err("this atomic operation".to_owned()),
    }))
}
