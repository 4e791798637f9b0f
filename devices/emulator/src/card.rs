//! What the kernel's driver tells of a card: an Arc B580 or an Arc A770.

use std::fmt;

use xe_sim::Platform;

use crate::Machine;

pub const CORES_PER_SLICE: u32 = 4;
pub const TICKS_PER_SECOND: u64 = 19_200_000;
pub const ADDRESS_BITS: u32 = 48;

#[derive(Clone, Copy)]
pub struct Card {
    pub machine: Machine,
    pub index: u8,
}

impl Card {
    pub fn platform(self) -> Platform {
        self.machine.platform()
    }

    /// Each has its own, since the drivers of one process share a table of them.
    pub fn pci_address(self) -> String {
        format!("0000:{:02x}:00.0", 0xc0 + 0x10 * self.machine as u8 + self.index)
    }

    pub fn device_id(self) -> u16 {
        self.choose(0xe20b, 0x56a0)
    }

    pub fn revision(self) -> u8 {
        self.choose(0, 8)
    }

    pub fn memory_bytes(self) -> u64 {
        self.choose(12, 16) << 30
    }

    /// The firmware's table of keys, lengths and values, as far as Intel's driver needs it.
    pub fn hardware_table(self) -> Vec<u8> {
        let platform = self.platform();
        let slices = (1, platform.cores() / CORES_PER_SLICE);
        let (cores, eus) = ((2, platform.cores()), (3, platform.eus_per_core()));
        let (threads, context_mib) = ((15, Platform::THREADS_PER_EU), (62, 32));
        let (cache_bank_kib, shared_kib) = ((64, self.choose(768, 512)), (65, 128));
        let entries = [slices, cores, eus, threads, context_mib, cache_bank_kib, shared_kib];
        let words = entries.into_iter().flat_map(|(key, value)| [key, 1, value]);
        words.flat_map(u32::to_le_bytes).collect()
    }

    fn choose<T>(self, bmg: T, dg2: T) -> T {
        if self.platform() == Platform::Bmg { bmg } else { dg2 }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.machine.name())?;
        if self.index == 0 { Ok(()) } else { write!(f, ":{}", self.index) }
    }
}

/// The time of a clock of the host's, in nanoseconds.
pub fn host_time(clock: libc::clockid_t) -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::clock_gettime(clock, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

/// The card's timer, which keeps the host's time.
pub fn ticks() -> u64 {
    let nanoseconds = u128::from(host_time(libc::CLOCK_MONOTONIC_RAW));
    (nanoseconds * u128::from(TICKS_PER_SECOND) / 1_000_000_000) as u64
}
