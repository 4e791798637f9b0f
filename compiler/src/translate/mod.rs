//! From PTX statements to IR: checks operands, makes implicit conversions explicit, and routes each
//! instruction through the table.
//!
//! Leaves a function in SSA form with its routines inlined. Calls of the user's functions remain.

mod address;
mod body;
mod branches;
mod builders;
mod cache;
mod calls;
mod frames;
mod instance;
mod lowering;
mod operands;
mod reasons;
mod route;
mod routines;
mod scope;
mod shared;
mod trees;
mod values;
mod wrappers;

use std::collections::BTreeSet;

pub use cache::RouteCache;
pub use lowering::{Lowering, opencl_named, spirv_named};
pub use route::{UPPER_LANES_BUG, check_route_name};
pub use trees::PatternsByRoot;

use crate::diagnostic::Fault;
use crate::ir::Location;
use crate::limits::check_weight;
use crate::{Config, KernelSignature, Module, RouteChoice, Variant};

/// The feature that holds while a kernel needs no scheduler.
const CONVERGED_WARPS: &str = "converged_warps";

/// What routing presumes about the finished kernel. If one proves false, it is compiled again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assumptions {
    pub observes_warp: bool,
    pub is_scheduled: bool,
    /// One barrier is used both with and without a thread count.
    pub mixes_barriers: bool,
    /// Some f32 arithmetic flushes subnormals, and some keeps them.
    pub mixes_subnormals: bool,
}

/// The state of one kernel's compilation.
pub struct Context<'a> {
    pub module: &'a Module,
    pub config: &'a Config,
    pub variant: Variant,
    pub kernel: &'a KernelSignature,
    pub assumptions: Assumptions,
    /// A route was taken that holds only without a scheduler.
    pub relies_on_convergence: bool,
    /// The kernel may be built to flush all subnormals; once flushes are lowered, it must be.
    pub flushes_subnormals: bool,
    /// Calls became jumps, so lanes may reach one instruction in different turns of a loop.
    pub has_subroutines: bool,
    pub shared: shared::SharedLayout,
    /// The routes of the user's instructions, if they are wanted.
    pub explanation: Option<Vec<(Location, RouteChoice)>>,
    /// The rows that routed anything, in routines too.
    pub rows_used: BTreeSet<usize>,
    /// The weight of the functions that were translated, and of their inlined copies.
    weight: usize,
    /// What has been routed under the present assumptions, and under others.
    routes: cache::Routes<'a>,
    cache: RouteCache<'a>,
    /// The routine that is being compiled took a route that depends on constant operands.
    asks_for_constants: bool,
    route_depth: u32,
}

impl<'a> Context<'a> {
    pub fn new(
        module: &'a Module,
        config: &'a Config,
        variant: Variant,
        kernel: &'a KernelSignature,
        assumptions: Assumptions,
        cache: RouteCache<'a>,
    ) -> Self {
        let mut context = Self {
            module,
            config,
            variant,
            kernel,
            assumptions,
            relies_on_convergence: false,
            flushes_subnormals: false,
            has_subroutines: false,
            shared: shared::SharedLayout::default(),
            explanation: None,
            rows_used: BTreeSet::new(),
            weight: 0,
            routes: cache::Routes::default(),
            cache,
            asks_for_constants: false,
            route_depth: 0,
        };
        context.fetch_routes();
        context
    }

    /// The block's extents, where they are known now.
    pub fn block_shape(&self) -> Option<[u32; 3]> {
        self.variant.block.or(self.kernel.required_block)
    }

    /// Counts more IR against the kernel's limit.
    pub fn add_weight(&mut self, weight: usize) -> Result<(), Fault> {
        self.weight += weight;
        check_weight(self.weight)
    }

    pub fn is_too_large(&self) -> bool {
        check_weight(self.weight).is_err()
    }

    fn has_feature(&self, feature: &str) -> bool {
        match feature {
            CONVERGED_WARPS => !self.assumptions.is_scheduled,
            "mixed_subnormals" => self.assumptions.mixes_subnormals,
            "mixed_barriers" => self.assumptions.mixes_barriers,
            _ => self.config.has(feature),
        }
    }
}
