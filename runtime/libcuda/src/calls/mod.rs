//! The calls, by the reference's chapters. They check their arguments, and act on `objects`.

pub mod attributes;
pub mod callback;
pub mod capture;
pub mod context;
pub mod device;
pub mod event;
pub mod function;
pub mod graph;
pub mod ipc;
pub mod jit;
pub mod launch;
pub mod library;
pub mod memory;
pub mod module;
pub mod occupancy;
pub mod stream;
pub mod tensor_map;
pub mod texture;
