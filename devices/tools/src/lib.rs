//! Finds the outside tools that ptxe uses, and runs them safely.
//!
//! A tool is either the system's own or a [`Package`] that `ptxe setup` fetched into [`home`].
//! Nothing here downloads anything: that is the `ptxe-setup` crate.

pub mod cache;
pub mod child;
mod compiler;
mod draft;
mod files;
mod folders;
pub mod igc_version;
mod locate;
mod lock;
mod package;
mod process;
mod scratch;
mod spawn;
mod walk;

pub use compiler::run_compiler;
pub use files::{create_own_dir, create_private_dir, write_atomically, write_own};
pub use folders::{cache_dir, check_library_folder, home};
pub use locate::{
    CudaToolkit, IgcInstallation, LevelZero, cpu_runtime, cuda_toolkit, igc_installations,
    library_version, linter, on_path, spirv_tools_dir,
};
pub use lock::{Holder, Lock};
pub use package::{MissingTool, Package};
pub use process::resource_limits;
pub use ptxe_version::Version;
pub use scratch::ScratchFolder;
pub use walk::{Unreadable, files_under, is_clutter, read_plain_file};
