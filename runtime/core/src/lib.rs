//! Loads and launches PTX through Level Zero, on an Intel GPU or on a software device.
//!
//! ```no_run
//! use ptxe_runtime::{Context, Device, Launch, Settings};
//!
//! let context = Context::new(&Device::open(&Settings::from_env()?)?)?;
//! let module = context.load("scale.ptx", &std::fs::read("scale.ptx")?)?;
//! let values = context.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
//! let arguments = [(&values).into(), 0.5f32.into()];
//! context.stream()?.launch(&module.kernel("scale")?, &Launch::linear(1, 4), &arguments)?;
//! println!("{:?}", values.to_vec::<f32>()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every handle is a cheap `Clone`, is safe to share between threads, and may be dropped at any
//! time: what the device still uses is freed when the device is done with it.
//!
//! A kernel is code that you choose to run, and nothing checks the addresses that it computes. On
//! `cpu` it runs inside your process. `sim:bmg` checks every access.

mod buffer;
mod build;
mod capability;
mod cards;
mod children;
mod clock;
mod command;
#[doc(hidden)]
pub mod compare;
mod context;
mod device;
mod encoder;
mod error;
mod footprint;
pub mod image;
mod kernel;
mod launch;
mod logging;
mod memory_space;
mod module;
mod queue;
mod recording;
mod services;
mod settings;
mod shape;
mod sharing;
mod signal;
mod staging;
mod stream;
#[doc(hidden)]
pub mod texture;
mod timeline;
#[doc(hidden)]
pub mod virtual_memory;
mod ze;

pub use buffer::{Buffer, MemoryKind};
pub use build::{
    COMPILER_SUBCOMMAND, Precompiled, Precompiler, Variants, demangled, serve_compiler,
    translation_identity,
};
pub use bytemuck::Pod;
pub use capability::Capability;
#[doc(hidden)]
pub use children::Answers;
pub use command::{Command, Pitched};
pub use context::{Context, Limit};
pub use device::Device;
pub use error::{Error, ErrorKind, Result};
pub use kernel::{Kernel, KernelLimits};
pub use launch::{Arg, Launch};
pub use logging::log_to_stderr;
pub use module::Module;
pub use ptxe_compiler as compiler;
pub use recording::{Choice, Recording};
pub use services::Output;
pub use settings::Settings;
#[doc(hidden)]
pub use sharing::{Export, SharedName};
pub use stream::{Event, Stream};
pub use ze::Properties;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust-api.md")]
struct Manual;
