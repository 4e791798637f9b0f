//! What routing keeps while one kernel is compiled.

use rustc_hash::FxHashSet;

use super::RouteCache;
use super::routines::Asked;
use crate::RouteChoice;
use crate::diagnostic::Fault;
use crate::ir::Location;
use crate::limits::{MAX_SHARED_BYTES_IN_ALL, check_weight};
use crate::shared::SharedLayout;
use crate::unit::Unit;

/// Turns instructions into IR. Only the passes that add instructions of the table get it.
pub struct Router<'a> {
    pub unit: Unit<'a>,
    /// It grows as variables are named, by routines too.
    pub shared: SharedLayout,
    pub log: RouteLog,
    /// Only errors are wanted: no route is taken, and no function is finished.
    pub only_validates: bool,
    /// The weight of the functions that were translated, and of their inlined copies.
    pub(super) weight: usize,
    pub(super) cache: RouteCache<'a>,
    /// What the routine that is being compiled has asked about.
    pub(super) asked: Asked,
    pub(super) route_depth: u32,
}

/// The routes that were taken.
#[derive(Default)]
pub struct RouteLog {
    /// Those of the user's instructions, if they are wanted.
    pub explanation: Option<Vec<(Location, RouteChoice)>>,
    /// The rows that routed anything, in routines too.
    pub rows_used: FxHashSet<usize>,
    /// With an explanation: each matrix product, and why it does not use XMX if it does not.
    pub matrix_notes: Vec<(Location, Option<String>)>,
    /// The user's instruction that is being routed.
    pub(super) place: Location,
}

impl<'a> Router<'a> {
    pub fn new(unit: Unit<'a>, mut cache: RouteCache<'a>) -> Self {
        cache.kernels += 1;
        let shared_limit = unit.config.target().max_shared_bytes.max(MAX_SHARED_BYTES_IN_ALL);
        Self {
            unit,
            shared: SharedLayout::new(unit.variant, shared_limit),
            log: RouteLog::default(),
            only_validates: false,
            weight: 0,
            cache,
            asked: Asked::default(),
            route_depth: 0,
        }
    }

    /// Gives what outlasts the kernel.
    pub fn finish(self) -> (RouteLog, RouteCache<'a>) {
        (self.log, self.cache)
    }

    /// Whether the shared memory that is known so far needs the room of global memory.
    pub fn keeps_shared_in_global(&self) -> bool {
        self.unit.variant.shared_in_global
            || self.unit.cluster_blocks() > 1
            || self.shared.static_bytes() > self.unit.config.target().max_shared_bytes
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
