//! `ptxe run`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use ptxe_arrays::{Array, npy, parse_count, parse_extents};
use ptxe_runtime::{Arg, Context, Device, Kernel, Launch};
use serde_json::{Value, json};

use crate::argument::{self, Argument};
use crate::input::{Input, some_of};
use crate::options::Options;
use crate::{files, terminal};

#[derive(clap::Args)]
#[command(after_help = argument::SYNTAX)]
pub struct Arguments {
    /// PTX, or a fatbin or program that holds it; - is standard input
    file: PathBuf,
    /// The kernel's arguments: see below
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<OsString>,
    /// The kernel, if the file has several
    #[arg(long, value_name = "K")]
    kernel: Option<String>,
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_extents, allow_negative_numbers = true)]
    grid: [u32; 3],
    /// Threads in a block
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_extents, allow_negative_numbers = true)]
    block: [u32; 3],
    /// Dynamic shared memory for each block
    #[arg(long, value_name = "BYTES", default_value = "0", value_parser = parse_count::<u32>)]
    shared: u32,
    /// Blocks in a cluster
    #[arg(long, value_name = "X[,Y,Z]", value_parser = parse_extents, allow_negative_numbers = true)]
    cluster: Option<[u32; 3]>,
    /// Run all blocks at once, so that they can wait for each other
    #[arg(long)]
    cooperative: bool,
    /// Print argument N afterwards; all arguments count, from 0
    #[arg(long, value_name = "N", value_parser = parse_count::<usize>)]
    print: Vec<usize>,
    /// Write argument N to a file afterwards
    #[arg(long, value_name = "N=OUT.npy", value_parser = destination)]
    save: Vec<(usize, PathBuf)>,
    #[command(flatten)]
    simulator: Simulator,
}

#[derive(clap::Args)]
#[command(next_help_heading = "On a simulated device")]
struct Simulator {
    /// Count executed instructions and memory messages, on standard error
    #[arg(long)]
    stats: bool,
    /// Show each executed instruction, on standard error
    #[arg(long)]
    trace: bool,
    /// Fail on a race on shared memory
    #[arg(long)]
    races: bool,
    /// Choose the order of threads, and what unwritten memory holds
    #[arg(long, value_name = "N", value_parser = parse_count::<u64>)]
    seed: Option<u64>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let settings = options.settings()?;
    arguments.simulator.switch_on(settings.device.as_deref())?;
    let selection = Input::read(&arguments.file)?.select_module(arguments.kernel.as_deref())?;
    let [name] = &selection.kernels[..] else {
        return Err(usage!(
            "there are several kernels; choose with --kernel from {}",
            some_of(&selection.kernels)
        ));
    };
    let words = arguments.arguments.iter().enumerate();
    let mut values =
        words.map(|(index, word)| Argument::parse(index, word)).collect::<Result<Vec<_>>>()?;
    if let Some(signature) = selection.module.kernel(name) {
        argument::check(&values, signature)?;
    }
    let wanted = check_outputs(arguments, &values)?;

    let device = Device::open(&settings)?;
    let context = Context::new(&device)?;
    if options.json {
        context.capture_output();
    }
    let kernel = context.instantiate(selection.module.clone())?.kernel(name)?;
    let &Arguments { grid, block, shared, cooperative, cluster, .. } = arguments;
    let launch = Launch { grid, block, shared_bytes: shared, cooperative, cluster };
    let outcome = execute(&kernel, &launch, &mut values, &wanted);
    let output = context.take_output();
    terminal::remark(&String::from_utf8_lossy(&output.stderr));
    outcome?;

    for (index, path) in &arguments.save {
        files::write(path, &npy::write(&values[*index].values))?;
    }
    let printed = arguments.print.iter().map(|&index| (index, &values[index].values));
    if options.json {
        let buffers: Vec<_> = printed.map(|(index, array)| buffer_as_json(index, array)).collect();
        let output = String::from_utf8_lossy(&output.stdout);
        return terminal::say_json(
            &json!({ "device": device.name(), "kernel": name, "output": output, "buffers": buffers }),
        );
    }
    printed
        .into_iter()
        .try_for_each(|(_, array)| say!("{}", array.texts().collect::<Vec<_>>().join(" ")))
}

impl Simulator {
    /// The simulator lies below Level Zero, so its switches are environment variables.
    fn switch_on(&self, device: Option<&str>) -> Result<()> {
        let switches = [
            ("--stats", "PTXE_SIM_STATS", self.stats.then_some(1)),
            ("--trace", "PTXE_SIM_TRACE", self.trace.then_some(1)),
            ("--races", "PTXE_SIM_RACES", self.races.then_some(1)),
            ("--seed", "PTXE_SIM_SEED", self.seed),
        ];
        for (option, variable, value) in switches {
            let Some(value) = value else { continue };
            if !device.is_some_and(|name| name.starts_with("sim:")) {
                return Err(usage!("{option} needs a simulated device: add --device sim:bmg"));
            }
            // SAFETY: no other thread has been started yet.
            unsafe { std::env::set_var(variable, value.to_string()) };
        }
        Ok(())
    }
}

/// Returns the indices of the buffers that must be read back.
fn check_outputs(arguments: &Arguments, values: &[Argument]) -> Result<Vec<usize>> {
    let saved = arguments.save.iter().map(|(index, _)| index);
    let wanted: Vec<_> = arguments.print.iter().chain(saved).copied().collect();
    for &index in &wanted {
        let count = values.len();
        let value = values.get(index).ok_or_else(|| {
            usage!("there is no argument {index}: the {count} arguments count from 0")
        })?;
        if !value.is_buffer {
            return Err(usage!(
                "argument {index} is a scalar, not a buffer; all arguments count, from 0"
            ));
        }
    }
    for (position, (index, path)) in arguments.save.iter().enumerate() {
        files::check_output(path, &arguments.file)?;
        let is_rival = |(other, taken): &&(usize, PathBuf)| other != index && taken == path;
        // A pipe or a device takes one after the other.
        let is_replaced = path.is_file() || !path.exists();
        if is_replaced && let Some((other, _)) = arguments.save[..position].iter().find(is_rival) {
            return Err(usage!(
                "arguments {other} and {index} cannot both be saved as {}",
                path.display()
            ));
        }
    }
    Ok(wanted)
}

/// Launches, waits, and replaces the values of the `wanted` buffers.
fn execute(
    kernel: &Kernel,
    launch: &Launch,
    arguments: &mut [Argument],
    wanted: &[usize],
) -> Result<()> {
    let context = kernel.context();
    let upload = |argument: &Argument| {
        let bytes = &argument.values.bytes;
        // An empty buffer is a null pointer, as from `cudaMalloc`.
        (argument.is_buffer && !bytes.is_empty()).then(|| context.upload(bytes)).transpose()
    };
    let buffers = arguments.iter().map(upload).collect::<Result<Vec<_>, _>>()?;
    let passed = arguments.iter().zip(&buffers).map(|(argument, buffer)| match buffer {
        Some(buffer) => Arg::from(buffer),
        None if argument.is_buffer => Arg::from(0u64),
        None => Arg::from(&argument.values.bytes[..]),
    });
    let stream = context.stream()?;
    stream.launch(kernel, launch, &passed.collect::<Vec<_>>())?;
    stream.synchronize()?;
    for &index in wanted {
        if let Some(buffer) = &buffers[index] {
            buffer.read(0, &mut arguments[index].values.bytes)?;
        }
    }
    Ok(())
}

/// What JSON has no number for, such as `inf` and hex, stays text.
fn buffer_as_json(index: usize, array: &Array) -> Value {
    let values: Vec<_> =
        array.texts().map(|text| text.parse().unwrap_or(Value::String(text))).collect();
    let shape: Vec<_> = array.shape.iter().chain(array.is_complex.then_some(&2)).collect();
    json!({ "argument": index, "type": array.element.to_string(), "shape": shape, "values": values })
}

fn destination(text: &str) -> Result<(usize, PathBuf)> {
    match text.split_once('=') {
        Some((index, path)) if !path.is_empty() => Ok((parse_count(index)?, path.into())),
        _ => anyhow::bail!("expected N=OUT.npy"),
    }
}
