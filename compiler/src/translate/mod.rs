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
mod deferred;
mod externs;
mod frames;
mod instance;
mod lowering;
mod obstacles;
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
pub use lowering::Lowering;
pub use trees::PatternsByRoot;

use crate::diagnostic::Fault;
use crate::ir::Location;
use crate::limits::check_weight;
use crate::module::Formal;
use crate::{Config, KernelSignature, Module, RouteChoice, Variant};

/// Ends the message for a variable that another file may yet define.
pub const NOT_DEFINED: &str = "is `.extern`, and nothing defines it";

/// The state of one kernel's compilation.
pub struct Context<'a> {
    pub module: &'a Module,
    pub config: &'a Config,
    pub variant: Variant,
    pub kernel: &'a KernelSignature,
    /// Calls became jumps, so lanes may reach one instruction in different turns of a loop.
    pub has_subroutines: bool,
    /// Only errors are wanted: no route is taken, and no function is finished.
    pub only_validates: bool,
    pub shared: shared::SharedLayout,
    /// The routes of the user's instructions, if they are wanted.
    pub explanation: Option<Vec<(Location, RouteChoice)>>,
    /// The rows that routed anything, in routines too.
    pub rows_used: BTreeSet<usize>,
    /// The weight of the functions that were translated, and of their inlined copies.
    weight: usize,
    /// Whether matrix products use XMX, or why not, as far as the explanation has come.
    pub matrix_notes: Vec<(Location, Option<String>)>,
    /// The user's instruction that is being routed.
    place: Location,
    cache: RouteCache<'a>,
    /// What the routine that is being compiled has asked about.
    asked: routines::Asked,
    route_depth: u32,
}

impl<'a> Context<'a> {
    pub fn new(
        module: &'a Module,
        config: &'a Config,
        variant: Variant,
        kernel: &'a KernelSignature,
        mut cache: RouteCache<'a>,
    ) -> Self {
        cache.kernels += 1;
        Self {
            module,
            config,
            variant,
            kernel,
            has_subroutines: false,
            only_validates: false,
            shared: shared::SharedLayout::new(variant, config.target().max_shared_bytes),
            explanation: None,
            rows_used: BTreeSet::new(),
            weight: 0,
            matrix_notes: Vec::new(),
            place: Location::default(),
            cache,
            asked: routines::Asked::default(),
            route_depth: 0,
        }
    }

    /// The block's extents, where they are known now.
    pub fn block_shape(&self) -> Option<[u32; 3]> {
        self.variant.block.or(self.kernel.required_block)
    }

    /// The kernel's parameters, as they are declared.
    pub fn kernel_formals(&self) -> &'a [Formal] {
        let kernel = self.module.kernel_function(&self.kernel.name);
        kernel.map_or(&[], |(_, id)| &self.module.function(id).signature.parameters)
    }

    /// Counts more IR against the kernel's limit.
    pub fn add_weight(&mut self, weight: usize) -> Result<(), Fault> {
        self.weight += weight;
        check_weight(self.weight)
    }

    pub fn is_too_large(&self) -> bool {
        check_weight(self.weight).is_err()
    }
}
