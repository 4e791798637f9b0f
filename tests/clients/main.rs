//! Real CUDA programs and clients under `ptxe exec`, and the images that they hand over.

mod compare;
mod cutlass;
mod exec;
mod frameworks;
mod host_state;
mod images;
mod later_cards;
mod nvcc_programs;
mod packages;
mod plugins;
mod producers;
mod shipped;
mod toolkits;
mod verdicts;

use std::path::PathBuf;

use ptxe_tests::{built, exec, in_repository, is_simulated, is_thorough, nvcc};

/// The devices for whole programs, each with the number of elements that suits its speed.
fn devices_and_sizes() -> Vec<(String, &'static str)> {
    let devices =
        ptxe_tests::devices().into_iter().filter(|name| name != "sim:dg2" || is_thorough());
    devices.map(with_size).collect()
}

/// As [`devices_and_sizes`], and in a quick run these emulated ones too.
fn devices_and_sizes_with(emulated: &[&str]) -> Vec<(String, &'static str)> {
    let added = emulated.iter().filter(|_| !is_thorough()).map(|name| with_size(name.to_string()));
    devices_and_sizes().into_iter().chain(added).collect()
}

fn with_size(device: String) -> (String, &'static str) {
    let size = if is_simulated(&device) { "256" } else { "65536" };
    (device, size)
}

fn source(name: &str) -> PathBuf {
    in_repository("tests/clients/cuda").join(name)
}

/// Builds `triple.cu`, which prints 42.
fn triple(flags: &[&str], name: &str) -> PathBuf {
    nvcc(&source("triple.cu"), flags, name)
}

fn library(name: &str) -> PathBuf {
    built("lib").join(name)
}
