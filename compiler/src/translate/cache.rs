//! Keeps the work of routing from one kernel of a module to the next.

use std::rc::Rc;

use ptxe_intrinsics::Groups;
use rustc_hash::FxHashMap;

use super::routines::Routine;
use super::trees::ActivePatterns;
use super::{Assumptions, Context, instance};

/// For one module, configuration and variant.
#[derive(Default)]
pub struct RouteCache<'a> {
    /// By all else that routing may ask of a kernel: its assumptions and its block's shape.
    idle: FxHashMap<(Assumptions, Option<[u32; 3]>), Routes<'a>>,
    /// Counted through all kernels, since routines keep their slots.
    slot_origins: u32,
    patterns: Option<Rc<ActivePatterns<'a>>>,
}

#[derive(Default)]
pub(super) struct Routes<'a> {
    pub instances: instance::Cache<'a>,
    pub routines: FxHashMap<(Groups, String), Rc<Routine>>,
    relies_on_convergence: bool,
    /// A routine has seen something that holds for this kernel alone.
    is_private: bool,
}

impl<'a> Context<'a> {
    pub fn new_slot_origin(&mut self) -> u32 {
        self.cache.slot_origins += 1;
        self.cache.slot_origins
    }

    pub fn active_patterns(&mut self) -> Rc<ActivePatterns<'a>> {
        self.cache.patterns.get_or_insert_with(|| Rc::new(ActivePatterns::new(self.config))).clone()
    }

    /// Must be called by code that reads the kernel's parameters or its shared memory's layout.
    pub(super) fn depend_on_kernel(&mut self) {
        self.routes.is_private |= self.route_depth > 0;
    }

    pub fn assume(&mut self, assumptions: Assumptions) {
        self.park_routes();
        self.assumptions = assumptions;
        self.fetch_routes();
    }

    pub fn take_cache(&mut self) -> RouteCache<'a> {
        self.park_routes();
        std::mem::take(&mut self.cache)
    }

    pub(super) fn fetch_routes(&mut self) {
        let key = (self.assumptions, self.block_shape());
        self.routes = self.cache.idle.remove(&key).unwrap_or_default();
        self.relies_on_convergence = self.routes.relies_on_convergence;
    }

    fn park_routes(&mut self) {
        let routes = std::mem::take(&mut self.routes);
        if !routes.is_private {
            let routes = Routes { relies_on_convergence: self.relies_on_convergence, ..routes };
            self.cache.idle.insert((self.assumptions, self.block_shape()), routes);
        }
    }
}
