//! A Level Zero driver that needs no GPU.
//!
//! It has one driver handle, whose devices are named `cpu`, `sim:bmg` and `sim:dg2`. It is strict:
//! what real hardware requires, it requires, and `zeDriverGetLastErrorDescription` says which rule
//! a call broke. docs/devices.md lists the rules.

mod backend;
mod command;
mod context;
mod cpu;
mod device;
mod error;
mod event;
mod ffi;
mod handles;
mod kernel;
mod list;
mod mapping;
mod memory;
mod module;
mod scheduler;
mod signatures;
pub mod sim;
mod threads;
mod virtual_memory;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cpu::fault::exit_on_cpu_fault;
pub use ffi::api;

fn backends() -> Vec<Box<dyn backend::Backend>> {
    cpu::devices().into_iter().chain(sim::devices()).collect()
}

/// A panic is reported as an error where it is caught, so poisoning adds nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
