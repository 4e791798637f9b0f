//! Keeps the work of routing from one kernel of a module to the next.

use std::rc::Rc;

use ptxe_intrinsics::Groups;
use rustc_hash::FxHashMap;

use super::routines::Routine;
use super::trees::ActivePatterns;
use super::{Router, instance};

/// For one module, configuration and variant. Nothing in it depends on a kernel's facts.
#[derive(Default)]
pub struct RouteCache<'a> {
    pub(super) instances: instance::Cache<'a>,
    pub(super) routines: FxHashMap<(Groups, String), Rc<Routine>>,
    /// How many have been started, which tells the present one from the others.
    pub(super) kernels: u32,
    /// Counted through all kernels, since routines keep their slots.
    slot_origins: u32,
    patterns: Option<Rc<ActivePatterns<'a>>>,
}

impl<'a> Router<'a> {
    pub fn new_slot_origin(&mut self) -> u32 {
        self.cache.slot_origins += 1;
        self.cache.slot_origins
    }

    pub fn active_patterns(&mut self) -> Rc<ActivePatterns<'a>> {
        self.cache
            .patterns
            .get_or_insert_with(|| Rc::new(ActivePatterns::new(self.unit.config)))
            .clone()
    }

    /// Must be called by code that reads the kernel's parameters or its shared memory's layout.
    pub(super) fn depend_on_kernel(&mut self) {
        self.asked.kernel = true;
    }

    /// The block's extents, for code that will rely on them.
    pub(super) fn depend_on_shape(&mut self) -> Option<[u32; 3]> {
        self.asked.shape = true;
        self.unit.kernel.required_block
    }

    /// The same for a cluster's.
    pub(super) fn depend_on_cluster(&mut self) -> Option<[u32; 3]> {
        self.asked.shape = true;
        self.unit.cluster()
    }
}
