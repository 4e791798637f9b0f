//! Seeded randomness: for thread order, and for registers and memory that nobody has written.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const POOL_BYTES: usize = 32 << 10;

pub struct Noise {
    numbers: SplitMix64,
    /// Fills copy from here, which is far faster than drawing each byte.
    pool: Vec<u8>,
}

impl Noise {
    pub fn new(seed: u64) -> Noise {
        let mut numbers = SplitMix64::seed_from_u64(seed);
        let pool = (0..POOL_BYTES / 8).flat_map(|_| numbers.next_u64().to_le_bytes()).collect();
        Noise { numbers, pool }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (((self.numbers.next_u64() >> 32) * limit as u64) >> 32) as usize
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(POOL_BYTES / 2) {
            let start = self.below(POOL_BYTES / 2);
            chunk.copy_from_slice(&self.pool[start..start + chunk.len()]);
        }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
