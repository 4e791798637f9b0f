//! A core's L1, which nothing keeps coherent with memory or with other cores.
//!
//! It is as unkind as vISA's `LSC_FENCE` and cache controls allow: a line serves loads until a fence
//! or another line displaces it, and a store reaches memory as late as it may.

use std::ops::Range;

use crate::isa::{Caching, Fence};
use crate::memory::Window;

pub const LINE_BYTES: usize = 64;
const PLACE_BITS: u32 = 10;
const EMPTY_PLACE: u16 = u16::MAX;
/// No generation of a cache.
const NEVER: u64 = u64::MAX;

/// Each address has one place. Lines are made as they are needed, so short launches stay cheap.
#[derive(Default)]
pub struct Cache<'m> {
    /// For each place, the index of its line.
    places: Vec<u16>,
    lines: Vec<Line<'m>>,
    /// The line of the last access, in which the next lane's probably is.
    recent: usize,
    /// The lines that may be dirty.
    written: Vec<u16>,
    /// Counts invalidations.
    generation: u64,
}

struct Line<'m> {
    /// The memory behind it, which ends with its allocation.
    home: Window<'m>,
    bytes: [u8; LINE_BYTES],
    /// The generation in which the bytes that are not dirty were read.
    filled_in: u64,
    /// A bit for each byte that memory lacks.
    dirty: u64,
    /// Those bytes wait for an eviction. If not, they are on their way.
    is_held: bool,
    is_listed: bool,
}

impl<'m> Cache<'m> {
    /// `allocation` holds the `N` bytes at `address`.
    #[inline(always)]
    pub fn load<const N: usize>(&mut self, allocation: &Window<'m>, address: u64) -> [u8; N] {
        let offset = address as usize % LINE_BYTES;
        if offset + N > LINE_BYTES {
            return self.load_across_lines(allocation, address);
        }
        let index = self.line_for(allocation, address);
        let line = &mut self.lines[index];
        if line.filled_in != self.generation {
            line.fill(self.generation);
        }
        let mut bytes = [0; N];
        bytes.copy_from_slice(&line.bytes[offset..offset + N]);
        bytes
    }

    #[cold]
    fn load_across_lines<const N: usize>(&mut self, allocation: &Window<'m>, at: u64) -> [u8; N] {
        std::array::from_fn(|byte| self.load::<1>(allocation, at + byte as u64)[0])
    }

    /// Says whether that changed what the core sees.
    #[inline(always)]
    pub fn store<const N: usize>(
        &mut self,
        allocation: &Window<'m>,
        address: u64,
        bytes: [u8; N],
        caching: Caching,
    ) -> bool {
        let offset = address as usize % LINE_BYTES;
        if offset + N > LINE_BYTES {
            return self.store_across_lines(allocation, address, &bytes, caching);
        }
        let index = self.line_for(allocation, address);
        let line = &mut self.lines[index];
        let mask = u64::MAX >> (LINE_BYTES - N) << offset;
        let changed = match line.filled_in == self.generation || line.dirty & mask == mask {
            true => line.bytes[offset..offset + N] != bytes,
            false => line.home.read((address - line.home.range().start) as usize) != bytes,
        };
        line.bytes[offset..offset + N].copy_from_slice(&bytes);
        line.dirty |= mask;
        line.is_held |= caching == Caching::WriteBack;
        if !std::mem::replace(&mut line.is_listed, true) {
            self.written.push(index as u16);
        }
        changed
    }

    #[cold]
    fn store_across_lines(
        &mut self,
        allocation: &Window<'m>,
        address: u64,
        bytes: &[u8],
        caching: Caching,
    ) -> bool {
        (address..).zip(bytes).fold(false, |changed, (address, &byte)| {
            self.store(allocation, address, [byte], caching) | changed
        })
    }

    /// Makes way for an access that passes the cache. Says whether memory has changed.
    pub fn evict(&mut self, bytes: Range<u64>) -> bool {
        let (last, mut changed) = (bytes.end - 1, false);
        for address in bytes.step_by(LINE_BYTES).chain([last]) {
            if let Some(index) = self.find(address) {
                changed |= self.lines[index].write_back();
                self.lines[index].filled_in = NEVER;
            }
        }
        changed
    }

    /// Says whether memory has changed.
    pub fn fence(&mut self, fence: Fence) -> bool {
        self.generation += u64::from(fence.invalidates);
        let mut changed = false;
        self.written.retain(|&index| {
            let line = &mut self.lines[index as usize];
            line.is_listed = if line.is_held { !fence.writes_back } else { !fence.completes };
            if !line.is_listed {
                changed |= line.write_back();
            }
            line.is_listed
        });
        changed
    }

    /// Whether the core and memory disagree about the line of `address`.
    pub fn is_incoherent_at(&self, address: u64) -> bool {
        self.find(address).map(|index| &self.lines[index]).is_some_and(|line| {
            let known = if line.filled_in == self.generation { u64::MAX } else { line.dirty };
            line.home.range().enumerate().any(|(index, address)| {
                let offset = address as usize % LINE_BYTES;
                known >> offset & 1 != 0 && line.home.read(index) != [line.bytes[offset]]
            })
        })
    }

    #[inline(always)]
    fn find(&self, address: u64) -> Option<usize> {
        let index = usize::from(*self.places.get(place_of(address))?);
        self.lines.get(index)?.home.range().contains(&address).then_some(index)
    }

    #[inline(always)]
    fn line_for(&mut self, allocation: &Window<'m>, address: u64) -> usize {
        if !self.lines.get(self.recent).is_some_and(|line| line.home.range().contains(&address)) {
            self.recent = self.find(address).unwrap_or_else(|| self.displace(allocation, address));
        }
        self.recent
    }

    #[inline(never)]
    fn displace(&mut self, allocation: &Window<'m>, address: u64) -> usize {
        self.places.resize(1 << PLACE_BITS, EMPTY_PLACE);
        let start = address & !(LINE_BYTES as u64 - 1);
        let home = allocation.overlap(start, LINE_BYTES);
        let place = &mut self.places[place_of(address)];
        if let Some(line) = self.lines.get_mut(usize::from(*place)) {
            line.write_back();
            (line.home, line.filled_in) = (home, NEVER);
        } else {
            *place = self.lines.len() as u16;
            let (bytes, filled_in) = ([0; LINE_BYTES], NEVER);
            self.lines.push(Line {
                home,
                bytes,
                filled_in,
                dirty: 0,
                is_held: false,
                is_listed: false,
            });
        }
        usize::from(*place)
    }
}

/// Neighbours get different places, and so do equal offsets in aligned allocations.
#[inline(always)]
fn place_of(address: u64) -> usize {
    let number = address / LINE_BYTES as u64;
    let folded = number ^ number >> (2 * PLACE_BITS);
    (folded ^ folded >> PLACE_BITS) as usize % (1 << PLACE_BITS)
}

impl Line<'_> {
    #[inline(never)]
    fn fill(&mut self, generation: u64) {
        self.filled_in = generation;
        let range = self.home.range();
        if self.dirty == 0 && range.end - range.start == LINE_BYTES as u64 {
            self.bytes = self.home.read(0);
            return;
        }
        for (index, address) in range.enumerate() {
            let offset = address as usize % LINE_BYTES;
            if self.dirty >> offset & 1 == 0 {
                [self.bytes[offset]] = self.home.read(index);
            }
        }
    }

    /// Writes only the dirty bytes, since other cores may own the rest. Says whether memory changed.
    fn write_back(&mut self) -> bool {
        self.is_held = false;
        let mut dirty = std::mem::take(&mut self.dirty);
        if dirty == u64::MAX {
            return self.home.write(0, self.bytes);
        }
        let (first, mut changed) = (self.home.range().start as usize % LINE_BYTES, false);
        while dirty != 0 {
            let at = dirty.trailing_zeros() as usize;
            // The host must not see half a word.
            if let (0, 0xf, Some(word)) =
                (at % 4, dirty >> at & 0xf, self.bytes[at..].first_chunk::<4>())
            {
                changed |= self.home.write(at - first, *word);
                dirty &= !(0xf << at);
            } else {
                changed |= self.home.write(at - first, [self.bytes[at]]);
                dirty &= dirty - 1;
            }
        }
        changed
    }
}
