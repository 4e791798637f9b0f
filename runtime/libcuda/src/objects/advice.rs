//! What a program has said of each page of a managed allocation.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Clone, Default)]
pub struct Advice {
    pub is_read_mostly: bool,
    pub preferred: Option<i32>,
    pub last_prefetch: Option<i32>,
    pub accessed_by: BTreeSet<i32>,
}

/// Each advice holds from its address up to the next.
#[derive(Default)]
pub struct AdviceMap(BTreeMap<u64, Advice>);

impl AdviceMap {
    fn at(&self, address: u64) -> Advice {
        self.0.range(..=address).next_back().map(|(_, advice)| advice.clone()).unwrap_or_default()
    }

    pub fn change(&mut self, pages: Range<u64>, change: impl Fn(&mut Advice)) {
        for cut in [pages.start, pages.end] {
            self.0.insert(cut, self.at(cut));
        }
        self.0.range_mut(pages).for_each(|(_, advice)| change(advice));
    }

    /// What holds for all of the pages.
    pub fn common_to(&self, pages: Range<u64>) -> Advice {
        self.0.range(pages.clone()).fold(self.at(pages.start), |all, (_, next)| Advice {
            is_read_mostly: all.is_read_mostly && next.is_read_mostly,
            preferred: all.preferred.filter(|_| all.preferred == next.preferred),
            last_prefetch: all.last_prefetch.filter(|_| all.last_prefetch == next.last_prefetch),
            accessed_by: &all.accessed_by & &next.accessed_by,
        })
    }
}
