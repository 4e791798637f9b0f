//! A pool's memory that is not lent: pieces of the driver's allocations, some of which the device
//! may still be using.

use std::collections::{BTreeMap, BTreeSet};

use ptxe_runtime::Buffer;

use crate::objects::sequence::Free;
use crate::prelude::*;

pub struct Piece {
    /// The whole allocation that it is a part of.
    pub chunk: Arc<Buffer>,
    pub address: u64,
    pub length: usize,
    /// The free that the device must pass before it is done with the piece. `None` once it has.
    pub free: Option<Free>,
}

impl Piece {
    pub fn whole(chunk: Buffer) -> Self {
        Self { address: chunk.address(), length: chunk.len(), chunk: Arc::new(chunk), free: None }
    }

    fn sequence(&self) -> Option<Handle> {
        self.free.as_ref().map(|free| *free.sequence)
    }

    fn number(&self) -> u64 {
        self.free.as_ref().map_or(0, |free| free.number)
    }

    fn is_idle_chunk(&self) -> bool {
        self.free.is_none() && self.length == self.chunk.len()
    }

    /// Two neighbours become one if a single free can stand for both.
    fn can_join(&self, other: &Self) -> bool {
        let is_alike = self.sequence().zip(other.sequence()).is_none_or(|(own, its)| own == its);
        is_alike && Arc::ptr_eq(&self.chunk, &other.chunk)
    }
}

#[derive(Default)]
pub struct Spare {
    pub bytes: u64,
    /// By address.
    pieces: BTreeMap<u64, Piece>,
    /// By the sequence that has freed them. The idle ones come first.
    groups: BTreeMap<Option<Handle>, Group>,
    idle_chunks: BTreeSet<u64>,
}

/// The addresses of some pieces, in two orders.
#[derive(Default)]
struct Group {
    by_length: BTreeSet<(usize, u64)>,
    by_number: BTreeSet<(u64, u64)>,
}

impl Spare {
    pub fn add(&mut self, mut piece: Piece) {
        let before = self.pieces.range(..piece.address).next_back();
        let before = before.filter(|(start, it)| *start + it.length as u64 == piece.address);
        let neighbours =
            [before.map(|(start, _)| *start), Some(piece.address + piece.length as u64)];
        for address in neighbours.into_iter().flatten() {
            if self.pieces.get(&address).is_some_and(|other| other.can_join(&piece))
                && let Some(other) = self.remove(address)
            {
                piece.address = piece.address.min(other.address);
                piece.length += other.length;
                if other.number() > piece.number() {
                    piece.free = other.free;
                }
            }
        }
        let group = self.groups.entry(piece.sequence()).or_default();
        group.by_length.insert((piece.length, piece.address));
        group.by_number.insert((piece.number(), piece.address));
        self.idle_chunks.extend(piece.is_idle_chunk().then_some(piece.address));
        self.bytes += piece.length as u64;
        self.pieces.insert(piece.address, piece);
    }

    fn remove(&mut self, address: u64) -> Option<Piece> {
        let piece = self.pieces.remove(&address)?;
        let group = self.groups.get_mut(&piece.sequence())?;
        group.by_length.remove(&(piece.length, address));
        group.by_number.remove(&(piece.number(), address));
        if group.by_length.is_empty() {
            self.groups.remove(&piece.sequence());
        }
        self.idle_chunks.remove(&address);
        self.bytes -= piece.length as u64;
        Some(piece)
    }

    /// Takes the start of the smallest piece that fits. `passed` says how many of a sequence's frees
    /// the borrower follows.
    pub fn take(&mut self, length: usize, passed: impl Fn(Handle) -> u64) -> Option<Piece> {
        let best_of = |(sequence, group): (&Option<Handle>, &Group)| {
            let passed = sequence.map_or(0, &passed);
            group.by_number.first().filter(|(earliest, _)| *earliest <= passed)?;
            let mut large_enough = group.by_length.range((length, 0)..).copied();
            large_enough.find(|(_, address)| self.pieces[address].number() <= passed)
        };
        let (_, address) = self.groups.iter().filter_map(best_of).min()?;
        let mut piece = self.remove(address)?;
        if piece.length > length {
            let (chunk, free) = (piece.chunk.clone(), piece.free.clone());
            self.add(Piece {
                chunk,
                address: address + length as u64,
                length: piece.length - length,
                free,
            });
            piece.length = length;
        }
        Some(piece)
    }

    pub fn has_any_of(&self, sequence: Handle) -> bool {
        self.groups.contains_key(&Some(sequence))
    }

    pub fn pending(&self) -> impl Iterator<Item = &Free> {
        self.pieces.values().filter_map(|piece| piece.free.as_ref())
    }

    /// Finds the pieces that the device is done with.
    pub fn settle(&mut self) {
        let mut done = Vec::new();
        for (_, group) in self.groups.iter().filter(|(sequence, _)| sequence.is_some()) {
            let is_past =
                |address: &u64| self.pieces[address].free.iter().all(|it| it.event.is_past());
            done.extend(group.by_number.iter().map(|(_, address)| *address).take_while(is_past));
        }
        let done: Vec<_> = done.into_iter().filter_map(|address| self.remove(address)).collect();
        done.into_iter().for_each(|piece| self.add(Piece { free: None, ..piece }));
    }

    /// Gives whole idle allocations back to the driver, while more than `kept` bytes are spare.
    pub fn release(&mut self, kept: u64) {
        while let Some(&address) = self.idle_chunks.last().filter(|_| self.bytes > kept) {
            self.remove(address);
        }
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        for Piece { chunk, free, .. } in std::mem::take(&mut self.pieces).into_values() {
            if let Some(free) = free {
                free.event.context().retire(chunk);
            }
        }
    }
}
