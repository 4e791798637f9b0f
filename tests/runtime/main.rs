//! The Rust API and libcuda.

mod barriers;
mod cache;
mod cuda;
mod drivers;
#[path = "../../examples/saxpy.rs"]
mod example;
mod exits;
mod harness;
mod host_state;
mod launches;
mod linking;
mod load;
mod recovery;
mod registers;
mod services;
mod streams;
mod together;
