//! What handles and addresses name.
//!
//! | Owner | Of |
//! |---|---|
//! | The process | Contexts, libraries, graphs, pools and what they lend, and virtual memory |
//! | A context | Its streams, events, modules, executable graphs, arrays, textures and allocations |
//! | A library | Its kernels and managed variables. It also ends its modules |
//! | A module | Its functions, references and other variables |
//!
//! An owner knows nothing of the types that it holds, so no two modules here import each other.

pub mod advice;
pub mod allocation;
pub mod array;
pub mod capture;
pub mod context;
pub mod device;
pub mod event;
pub mod executable;
pub mod exit;
pub mod frozen;
pub mod function;
pub mod graph;
pub mod library;
pub mod module;
pub mod node_memory;
pub mod ordered;
pub mod pool;
pub mod published;
pub mod sequence;
pub mod spare;
pub mod stream;
pub mod target;
pub mod virtual_memory;
pub mod visible;
