//! A context's allocations, as a launch on real hardware would see them.

use xe_sim::{Memory, Platform, Unmapped, Window};

use crate::backend::Launch;
use crate::memory::{Allocation, Kind, MemoryMap};

/// An access this close to an allocation was probably meant for it.
const NEAR: u64 = 1 << 19;

pub struct LaunchMemory<'a> {
    pub launch: &'a Launch,
    pub map: &'a MemoryMap,
    pub platform: Platform,
}

impl Memory for LaunchMemory<'_> {
    fn window(&self, address: u64) -> Result<Window<'_>, Unmapped> {
        match self.map.find(address) {
            Some(allocation) if self.launch.is_resident(allocation) => Ok(self.whole(allocation)),
            Some(_) => Err(Unmapped::NotResident),
            None => Err(self.explain(address)),
        }
    }

    /// dg2 has none on host memory, and Linux allows bmg none on pages that the process has lent.
    fn has_atomics_at(&self, address: u64) -> bool {
        let on_host = self.map.find(address).filter(|allocation| allocation.kind == Kind::Host);
        on_host.is_none_or(|allocation| self.platform == Platform::Bmg && !allocation.is_lent())
    }
}

impl LaunchMemory<'_> {
    /// One access may run from a mapping of physical memory, or of the host's, into the next.
    fn whole<'a>(&'a self, allocation: &'a Allocation) -> Window<'a> {
        let is_piece = |it: &Allocation| it.is_mapped() || it.is_lent();
        let next = is_piece(allocation).then(|| self.map.find(allocation.range().end)).flatten();
        let size = allocation.size + next.filter(|it| is_piece(it)).map_or(0, |it| it.size);
        // SAFETY: an allocation keeps its bytes mapped, and the driver only uses raw pointers to them.
        unsafe { Window::from_raw(allocation.address, allocation.host_pointer(), size) }
    }

    fn explain(&self, address: u64) -> Unmapped {
        if let Some(freed) = self.map.freed().find(|freed| freed.contains(&address)) {
            return Unmapped::Freed(freed.clone());
        }
        let distance = |range: &std::ops::Range<u64>| {
            range.start.abs_diff(address).min(range.end.abs_diff(address))
        };
        let nearest =
            self.map.allocations().map(|allocation| allocation.range()).min_by_key(distance);
        nearest.filter(|range| distance(range) < NEAR).map_or(Unmapped::Nowhere, Unmapped::Near)
    }
}
