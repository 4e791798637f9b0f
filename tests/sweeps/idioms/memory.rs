//! The interpreter's scratch memory. It refuses accesses that are out of bounds, misaligned or racing.

use super::meaning::{Access, Space};
use crate::form::Expected;

pub const SCRATCH_BYTES: usize = 64;
pub const TILE_BYTES: usize = 4096;
/// In the order of `program::SCRATCH`.
pub const SPACES: [Space; 3] = [Space::Global, Space::Shared, Space::Local];
/// Made up, and no better aligned than the device's addresses are.
pub const TILE_ADDRESS: u64 = 0x3_5ac0;

pub fn scratch_address(space: Space, thread: usize) -> u64 {
    let start = match space {
        Space::Global => 0x7a5b_d3c6_9e40,
        Space::Shared => 0x9_d340,
        Space::Local => 0x6_b9c0,
    };
    start + (thread * SCRATCH_BYTES) as u64
}

/// What a generic address has over one in `space`.
pub fn window(space: Space) -> u64 {
    (space as u64) << 48
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use<'a> {
    Read,
    /// Threads may write one value to one place.
    Write(Option<u8>),
    /// An atomic operation of this name, whose order does not matter.
    Combine(&'a str),
    Other,
}

pub struct Memory<'a> {
    /// The tile, and then each thread's scratch memory in each space. `None` is left open.
    bytes: Vec<Option<u8>>,
    /// For each byte of the tile, since the last barrier: its use, and its thread if only one.
    uses: Vec<Option<(Use<'a>, Option<usize>)>>,
}

impl<'a> Memory<'a> {
    /// `scratch` has the words of each thread's three spaces, or nothing.
    pub fn new(scratch: &[u64], has_tile: bool) -> Self {
        let mut bytes = vec![Some(0); if has_tile { TILE_BYTES } else { 0 }];
        let uses = vec![None; bytes.len()];
        bytes.extend(scratch.iter().flat_map(|word| word.to_le_bytes().map(Some)));
        Self { bytes, uses }
    }

    pub fn pass_barrier(&mut self) {
        self.uses.fill(None);
    }

    /// The place of `count` elements at `address`.
    pub fn find(
        &self,
        thread: usize,
        access: Access,
        address: u64,
        count: usize,
    ) -> Result<usize, &'static str> {
        let length = (count * access.bytes) as u64;
        let own = SPACES.iter().enumerate().map(|(index, space)| {
            let place = self.uses.len() + (thread * SPACES.len() + index) * SCRATCH_BYTES;
            (*space, scratch_address(*space, thread), SCRATCH_BYTES, place)
        });
        for (space, start, size, place) in
            own.chain([(Space::Shared, TILE_ADDRESS, self.uses.len(), 0)])
        {
            let offset = address.wrapping_sub(start + access.space.map_or(window(space), |_| 0));
            let is_inside = offset < size as u64 && place < self.bytes.len();
            if is_inside && access.space.is_none_or(|named| named == space) {
                return match offset % length {
                    0 => Ok(place + offset as usize),
                    _ => Err("makes a misaligned access"),
                };
            }
        }
        Err("reaches outside its memory")
    }

    pub fn is_common(&self, place: usize) -> bool {
        place < self.uses.len()
    }

    pub fn read(&self, place: usize, length: usize) -> Expected {
        let mut bytes = self.bytes[place..place + length].iter().rev();
        let bits = bytes.try_fold(0, |bits, byte| Some(bits << 8 | u64::from((*byte)?)));
        bits.map_or(Expected::Anything, Expected::Bits)
    }

    pub fn write(&mut self, place: usize, length: usize, value: &Expected) {
        for (index, byte) in self.bytes[place..place + length].iter_mut().enumerate() {
            *byte = value.exact().map(|bits| (bits >> (8 * index)) as u8);
        }
    }

    /// Notes an access that has just been made. `None` stands for a write.
    pub fn note(
        &mut self,
        thread: usize,
        place: usize,
        length: usize,
        kind: Option<Use<'a>>,
    ) -> Result<(), &'static str> {
        for place in place..(place + length).min(self.uses.len()) {
            let new = kind.unwrap_or(Use::Write(self.bytes[place]));
            self.uses[place] = Some(match self.uses[place] {
                None => (new, Some(thread)),
                Some((old, only)) if only == Some(thread) => {
                    (if old == new { new } else { Use::Other }, only)
                }
                Some((old, _)) if old == new && new != Use::Other => (new, None),
                Some(_) => return Err("races with another"),
            });
        }
        Ok(())
    }
}
