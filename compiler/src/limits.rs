//! Bounds on the input, far above what real modules need. `docs/architecture.md` lists them.

/// All sources of a module together.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;
/// The initial values of a module's variables together.
pub const MAX_INITIAL_BYTES: u64 = 1 << 30;
/// A module's variables together.
pub const MAX_DATA_BYTES: u64 = 1 << 40;
/// CUDA's own limit.
pub const MAX_PARAMETER_BYTES: u64 = 32764;
/// A thread's local memory; CUDA's own limit.
pub const MAX_LOCAL_BYTES: u64 = 512 << 10;
pub const MAX_ALIGN: u64 = 1 << 20;
/// The registers that one function takes or returns.
pub const MAX_SIGNATURE_REGISTERS: u64 = 255;
/// The IR instructions that inlining may make for one kernel.
pub const MAX_INLINED_INSTRUCTIONS: usize = 4_000_000;
/// How deeply the table's routes may use each other.
pub const MAX_ROUTE_DEPTH: u32 = 24;
/// Loops inside each other, in one function. The passes take time quadratic in this.
pub const MAX_LOOP_DEPTH: u32 = 2048;
