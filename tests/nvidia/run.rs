//! Launches a kernel on an NVIDIA card. It takes the arguments of `ptxe run` that the tests use.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use ptxe_arrays::{Array, npy, parse_count, parse_extents};
use ptxe_runtime::Launch;
use ptxe_tests::nvidia::{self, Argument};

/// A kernel that waits for ever must not hold the card.
const MOST_SECONDS: u32 = 60;

#[derive(Parser)]
struct Options {
    file: PathBuf,
    arguments: Vec<String>,
    #[arg(long)]
    kernel: Option<String>,
    #[arg(long, value_parser = parse_extents)]
    grid: [u32; 3],
    #[arg(long, value_parser = parse_extents)]
    block: [u32; 3],
    #[arg(long, default_value = "0", value_parser = parse_count::<u32>)]
    shared: u32,
    #[arg(long, value_parser = parse_extents)]
    cluster: Option<[u32; 3]>,
    #[arg(long)]
    cooperative: bool,
    #[arg(long)]
    save: Vec<String>,
}

/// The values, and whether they are a buffer.
fn parse(word: &str) -> Result<(Array, bool)> {
    Ok(match word.split_once('=') {
        Some((element, list)) => (Array::from_list(element.parse()?, list)?, false),
        None if word.ends_with(".npy") => (npy::read(&fs::read(word)?)?, true),
        None => (Array::parse(word)?, true),
    })
}

fn main() -> Result<()> {
    let Options { file, arguments, kernel, grid, block, shared, cluster, cooperative, save } =
        Options::parse();
    // SAFETY: it takes no pointer.
    unsafe { libc::alarm(MOST_SECONDS) };
    let mut values = arguments.iter().map(|word| parse(word)).collect::<Result<Vec<_>>>()?;
    let mut arguments: Vec<_> = (values.iter_mut())
        .map(|(array, is_buffer)| match is_buffer {
            true => Argument::Buffer(&mut array.bytes),
            false => Argument::Value(&array.bytes),
        })
        .collect();
    let launch = Launch { grid, block, shared_bytes: shared, cooperative, cluster };
    nvidia::run(&fs::read_to_string(file)?, kernel.as_deref(), &launch, &mut arguments)?;
    for destination in save {
        let (index, path) = destination.split_once('=').context("expected N=OUT.npy")?;
        fs::write(path, npy::write(&values[parse_count::<usize>(index)?].0))?;
    }
    Ok(())
}
