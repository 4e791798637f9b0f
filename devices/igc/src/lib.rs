//! Runs Intel's graphics compiler (IGC), its disassembler, and SPIRV-Tools.
//!
//! IGC can crash, call `exit` or hang, so it always runs in a child process, through `ocloc`, and
//! [`Failure`] says which of these happened. Results are cached on disk by content.
//!
//! ```no_run
//! use ptxe_igc::{Igc, Job, Source};
//!
//! let source = Source::OpenClC("kernel void k(global int *p) { *p = 1; }");
//! let zebin = Igc::select(None)?.compile(&Job::new(source, "bmg", "-cl-std=CL2.0"))?;
//! # Ok::<(), ptxe_igc::Error>(())
//! ```

mod checks;
mod compile;
mod environment;
mod error;
mod iga;
mod installed;
pub mod spirv;
pub mod words;

pub use checks::{Maker, SilentFault, check_output};
pub use compile::{Job, Source};
pub use environment::inherited_switches;
pub use error::{Error, Failure};
pub use iga::Iga;
pub use installed::Igc;
pub use ptxe_intrinsics::builtin_targets;
pub use ptxe_tools::Version;
