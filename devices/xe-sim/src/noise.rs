//! Seeded randomness: for thread order, and for registers and memory that nobody has written.

const POOL_BYTES: usize = 32 << 10;

pub struct Noise {
    state: u64,
    /// Fills copy from here, which is far faster than drawing each byte.
    pool: Vec<u8>,
}

impl Noise {
    pub fn new(seed: u64) -> Noise {
        let mut noise = Noise { state: seed, pool: Vec::new() };
        noise.pool = (0..POOL_BYTES / 8).flat_map(|_| noise.next().to_le_bytes()).collect();
        noise
    }

    /// SplitMix64.
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (((self.next() >> 32) * limit as u64) >> 32) as usize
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
