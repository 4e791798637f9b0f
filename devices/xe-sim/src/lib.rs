//! A functional simulator of Intel Xe GPUs, for the zebins that IGC makes for bmg and dg2.
//!
//! A [`Kernel`] is decoded once, from the text that Intel's disassembler prints, and then runs any
//! number of [`Launch`]es against the caller's [`Memory`]. Hardware threads take turns on the
//! calling thread, in an order that follows a seed.
//!
//! The simulator never guesses: what it does not know stops the launch with a [`Fault`] that quotes
//! the instruction. It models no timing, no L3 and no scoreboard.

mod alu;
mod barrier;
mod block2d;
mod cache;
mod decode;
mod fault;
mod fusion;
mod isa;
mod kernel;
mod launch;
mod memory;
mod noise;
mod payload;
mod platform;
mod races;
mod registers;
mod schedule;
mod send;
mod softfloat;
mod spin;
mod surface;
mod thread;
mod walker;

pub use fault::{AccessKind, Cause, Error, Fault, Space};
pub use kernel::{DISASSEMBLER_FLAGS, Kernel, Module};
pub use launch::{Argument, Launch, Options, Statistics};
pub use memory::{Memory, Unmapped, Window};
pub use platform::Platform;
pub use surface::SurfaceHeaps;
pub use walker::{HardwareIds, Walker};
