//! The software driver, through its C interface.

mod commands;
mod cpu;
mod harness;
mod loader;
mod rules;
