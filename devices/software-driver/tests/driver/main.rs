//! The software driver, through its C interface.

mod commands;
mod cpu;
mod habits;
mod harness;
mod loader;
mod rules;
