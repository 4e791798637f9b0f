//! The simulator's speed beside the `cpu` device, and its memory.

use anyhow::{Context, Result, ensure};
use ptxe_tests::level_zero::Argument;

use crate::report::{Targets, print_table};
use crate::timing::{HEADER, Time};

const SOURCE: &str = "
kernel void integer(global uint *out, int rounds) {
    uint a = get_global_id(0), b = 0x9e3779b9;
    for (int round = 0; round < rounds; round++) {
        a = (a ^ a >> 15) * 0x85ebca6b + b;
        b = rotate(b, 13u) ^ (a & 0xff00ff);
    }
    out[get_global_id(0) & 0xffff] = rounds ? a ^ b : 0;
}

kernel void floating(global float *out, int rounds) {
    float x = get_global_id(0) * 1e-5f, y = 0.5f;
    for (int round = 0; round < rounds; round++) {
        x = fma(x, 0.75f, y);
        y = fmin(fma(x, -0.125f, y), 0.75f) + 0.0625f;
    }
    out[get_global_id(0)] = x + y;
}";

const SIMULATED: [&str; 2] = ["sim:bmg", "sim:dg2"];
const THREADS: u32 = 1 << 16;
const ROUNDS: i32 = 500;

/// The best times of `turns` launches, and the output.
fn launch(
    device: &str,
    kernel: &str,
    threads: u32,
    rounds: i32,
    turns: usize,
) -> Result<(Time, Vec<u8>)> {
    let (gpu, module) = crate::build_opencl(device, SOURCE, "")?;
    let output = gpu.upload(&vec![0; 4 * THREADS as usize])?;
    let arguments = [Argument::Buffer(output), Argument::Value(rounds.to_le_bytes().into())];
    let call = gpu.prepare(module, kernel, [threads / 256, 1, 1], [256, 1, 1], &arguments)?;
    let mut times = Time::NEVER;
    (0..turns).try_for_each(|_| times.improve(|| gpu.run(&call)))?;
    Ok((times, gpu.download(output)?))
}

fn peak_memory_kib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}

pub fn run(targets: &mut Targets) -> Result<()> {
    // This resets the peak.
    std::fs::write("/proc/self/clear_refs", "5")?;
    let mut peaks = [0.0; 2];
    for (peak, threads) in peaks.iter_mut().zip([THREADS, 256 * THREADS]) {
        launch(SIMULATED[0], "integer", threads, 0, 1)?;
        *peak = peak_memory_kib()?;
    }
    targets.at_most(
        "Simulator's peak memory, for a grid 256 times larger",
        peaks[1] / peaks[0],
        1.1,
    );

    let mut rows = Vec::new();
    for (kernel, limit) in [("integer", 150.0), ("floating", 1000.0)] {
        let (on_cpu, expected) = launch("cpu", kernel, THREADS, ROUNDS, 20)?;
        for device in SIMULATED {
            let (simulated, output) = launch(device, kernel, THREADS, ROUNDS, 3)?;
            ensure!(output == expected, "{kernel} differs between {device} and cpu");
            let (wall, cells) = simulated.beside(on_cpu);
            rows.push([vec![format!("{kernel}, `{device}`")], cells].concat());
            targets.at_most(format!("`{device}` beside `cpu`, {kernel}, wall time"), wall, limit);
        }
    }
    print_table("Simulator / `cpu`", &HEADER, &rows);
    Ok(())
}
