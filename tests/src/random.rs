//! Seeded random numbers (SplitMix64), which stay the same on every machine and in every release.

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.bits() % bound
    }

    pub fn index(&mut self, length: usize) -> usize {
        self.below(length as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.index(choices.len())]
    }
}

/// The seeds of a fuzzer: those of `PTXE_FUZZ_SEEDS=1000..50000`, or else so many from zero.
pub fn fuzz_seeds(quick: u64, full: u64) -> std::ops::Range<u64> {
    match std::env::var("PTXE_FUZZ_SEEDS") {
        Ok(text) => (text.split_once(".."))
            .and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?))
            .expect("PTXE_FUZZ_SEEDS is a range such as 0..1000"),
        Err(_) if crate::is_full_run() => 0..full,
        Err(_) => 0..quick,
    }
}
