//! The simulated cards.

use std::sync::LazyLock;
use std::time::Instant;

/// bmg is modelled on the Arc B580, and dg2 on the Arc A770.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Bmg,
    Dg2,
}

impl Platform {
    pub const THREADS_PER_EU: u32 = 8;
    pub const MAX_GROUP_SIZE: u32 = 1024;
    pub(crate) const SHARED_MEMORY_PER_CORE: u32 = 128 << 10;

    /// As `ocloc -device` names it.
    pub fn name(self) -> &'static str {
        match self {
            Platform::Bmg => "bmg",
            Platform::Dg2 => "dg2",
        }
    }

    /// The number of Xe-cores. All threads of a group run on one.
    pub fn cores(self) -> u32 {
        match self {
            Platform::Bmg => 20,
            Platform::Dg2 => 32,
        }
    }

    pub fn clock_mhz(self) -> u32 {
        match self {
            Platform::Bmg => 2850,
            Platform::Dg2 => 2400,
        }
    }

    /// The timestamp register. It keeps the host's time, so a kernel's wait is as long as on a card.
    pub(crate) fn cycles(self) -> u64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        (START.elapsed().as_nanos() * u128::from(self.clock_mhz()) / 1000) as u64
    }

    pub fn eus_per_core(self) -> u32 {
        match self {
            Platform::Bmg => 8,
            Platform::Dg2 => 16,
        }
    }

    /// The most shared local memory that a group can have.
    pub fn max_shared_memory(self) -> u32 {
        match self {
            Platform::Bmg => 128 << 10,
            Platform::Dg2 => 64 << 10,
        }
    }

    /// The hardware threads that a core holds at once. Large-register mode halves them.
    pub fn threads_per_core(self, register_count: u32) -> u32 {
        self.eus_per_core() * Self::THREADS_PER_EU / if register_count > 128 { 2 } else { 1 }
    }

    /// Whether neighbouring threads of a group share an instruction pointer, unless the kernel objects.
    pub(crate) fn fuses_threads(self) -> bool {
        self == Platform::Dg2
    }

    /// The L1 policy that Intel's driver sets for stores without a cache control.
    pub(crate) fn writes_back_by_default(self) -> bool {
        self == Platform::Dg2
    }

    pub(crate) fn register_bytes(self) -> usize {
        match self {
            Platform::Bmg => 64,
            Platform::Dg2 => 32,
        }
    }

    /// sr0.0 for a thread of a core. IGC squeezes out the gaps, and takes bmg's core from msg0.0,
    /// to get the number by which it indexes private memory.
    pub(crate) fn state_register(self, core: u32, thread: u32) -> u32 {
        let (eu, slot) = (thread / Self::THREADS_PER_EU, thread % Self::THREADS_PER_EU);
        match self {
            Platform::Bmg => slot | eu << 4 | (core & 3) << 8 | (core >> 2) << 11,
            Platform::Dg2 => slot | (eu & 3) << 4 | (eu >> 2) << 7 | core << 9,
        }
    }
}
