//! 2-D block messages, laid out as vISA's LSC page describes them. What `SPV_INTEL_2d_block_io` leaves
//! undefined stops the launch.

use crate::fault::{AccessKind, Cause, Space, Step};
use crate::isa::{Block2d, Caching};
use crate::memory::Unmapped;
use crate::registers::Registers;
use crate::schedule::{Device, Group};

const REGISTER_BYTES: usize = 64;

/// The matrix in memory, and the first block's place in it.
struct Header {
    base: u64,
    /// In bytes, as is the pitch.
    width: i64,
    height: i64,
    pitch: i64,
    x: i64,
    y: i64,
    /// Its width, its height, and how many lie side by side.
    block: [usize; 3],
}

impl Header {
    fn read(registers: &Registers, message: &Block2d) -> Result<Self, Cause> {
        let word = |index: usize| registers.word(message.header as usize + 4 * index);
        let [width, height, pitch] = [2, 3, 4].map(|index| i64::from(word(index)) + 1);
        let [x, y] = [0, 1].map(|i| i64::from(word(5 + i) as i32) + i64::from(message.offset[i]));
        let block = [0, 8, 16].map(|first| (word(7) >> first & 0xff) as usize + 1);
        let base = registers.get(message.header as usize, 8);
        let size = i64::from(message.element_bytes);
        let rules = [
            (base.is_multiple_of(64), "an address that is a multiple of 64"),
            (width >= 64 && width % 4 == 0, "a width that is a multiple of 4, from 64 on"),
            (
                pitch >= width && pitch % 16 == 0,
                "a pitch that is a multiple of 16, and its width or more",
            ),
            (pitch.max(height) <= 1 << 24, "a pitch and a height of at most 2^24"),
            (x * size % 4 == 0, "to start at a whole word"),
            (
                (block[0] * block[2]) as i64 * size <= 64 && block[1] <= 32,
                "at most 32 rows of 64 bytes",
            ),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, rule)) => Err(Cause::Illegal(format!("a 2-D block message needs {rule}"))),
            None => Ok(Self { base, width, height, pitch, x, y, block }),
        }
    }
}

pub fn execute(
    registers: &mut Registers,
    device: &mut Device,
    group: &Group,
    message: &Block2d,
) -> Step {
    let header = Header::read(registers, message)?;
    device.statistics.global_messages += 1;
    match (message.data, message.element_bytes) {
        (None, _) => Ok(()),
        (Some(data), 1) => copy::<1>(registers, device, group, message, &header, data),
        (Some(data), 2) => copy::<2>(registers, device, group, message, &header, data),
        (Some(data), 4) => copy::<4>(registers, device, group, message, &header, data),
        (Some(data), _) => copy::<8>(registers, device, group, message, &header, data),
    }
}

fn copy<const SIZE: usize>(
    registers: &mut Registers,
    device: &mut Device,
    group: &Group,
    message: &Block2d,
    header: &Header,
    (data, bytes): (u16, u16),
) -> Step {
    let [width, height, count] = header.block;
    let packed = if message.packs_rows { (4 / SIZE).max(1) } else { 1 };
    let (across, down) = if message.transposes { (height, width) } else { (width, height) };
    let across = across.next_power_of_two();
    let block_bytes =
        (across * down.next_multiple_of(packed) * SIZE).next_multiple_of(REGISTER_BYTES);
    if count * block_bytes > bytes.into() {
        return Err(Cause::Illegal("a 2-D block is larger than its registers".to_owned()).into());
    }
    let access = if message.stores { AccessKind::Write } else { AccessKind::Read };
    if !message.stores {
        (0..count * block_bytes)
            .step_by(4)
            .for_each(|at| registers.set_word(data as usize + at, 0));
    }
    let cache = &mut device.caches[group.core];
    for y in (0..height).filter(|&y| (0..header.height).contains(&(header.y + y as i64))) {
        let line = header.base + ((header.y + y as i64) * header.pitch) as u64;
        for (block, x) in (0..count).flat_map(|block| (0..width).map(move |x| (block, x))) {
            let offset = (header.x + (block * width + x) as i64) * SIZE as i64;
            if !(0..header.width).contains(&offset) {
                continue;
            }
            let address = line + offset as u64;
            let bad =
                |why| Cause::BadAddress { access, space: Space::Global, address, size: SIZE, why };
            if device.recent.part(address, SIZE).is_none() {
                device.recent = device.memory.window(address).map_err(bad)?;
                device
                    .recent
                    .part(address, SIZE)
                    .ok_or_else(|| bad(Unmapped::Near(device.recent.range())))?;
            }
            let index = match message.transposes {
                true => x * across + y,
                false => (y / packed * across + x) * packed + y % packed,
            };
            let at = data as usize + block * block_bytes + index * SIZE;
            if message.caching == Caching::Bypass {
                device.changed |= cache.evict(address..address + SIZE as u64);
            }
            if message.stores {
                let caching = if message.caching == Caching::Bypass {
                    Caching::Through
                } else {
                    message.caching
                };
                device.changed |=
                    cache.store(&device.recent, address, registers.array::<SIZE>(at), caching);
            } else {
                registers.set_array(at, cache.load::<SIZE>(&device.recent, address));
            }
        }
    }
    Ok(())
}
