//! Finds the outside tools that ptxe uses, and runs them safely.
//!
//! A tool is either the system's own or a [`Package`] that `ptxe setup` fetched into [`home`].
//! Nothing here downloads anything: that is the `ptxe-setup` crate.

pub mod cache;
pub mod child;
mod draft;
mod files;
mod folders;
pub mod igc_version;
mod locate;
mod package;
mod scratch;
mod walk;

pub use files::{create_private_dir, write_atomically};
pub use folders::{cache_dir, home};
pub use locate::{
    CudaToolkit, IgcInstallation, LevelZero, cpu_runtime, cuda_toolkit, igc_installations,
    library_version, linter, on_path, spirv_tools_dir,
};
pub use package::{MissingTool, Package};
pub use ptxe_version::Version;
pub use scratch::ScratchFolder;
pub use walk::{Unreadable, files_under};
