//! Runs a case through `ptxe run`, and compares what comes back.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use ptxe_arrays::{Array, Element, Kind, npy};
use ptxe_tests::{Output, Run, nvidia, ptxe, ptxe_run};

use crate::case::{Case, ExpectedBuffer, Launch};

pub fn check(case: &Case, device: &str) -> Result<()> {
    // A launch that must fail does what PTX leaves undefined, or expects ptxe's own words.
    let is_tried = |launch: &&Launch| device != nvidia::NAME || launch.failure.is_empty();
    case.launches.iter().filter(is_tried).try_for_each(|launch| check_launch(case, launch, device))
}

fn check_launch(case: &Case, launch: &Launch, device: &str) -> Result<()> {
    let (output, buffers) = run(case, launch, device)?;
    compare(launch, &output, &buffers)
}

pub fn compare(launch: &Launch, output: &Output, buffers: &[Array]) -> Result<()> {
    if launch.failure.is_empty() {
        ensure!(output.code == Some(0), "the launch failed: {output}");
        // A warning means that a compiler broke and the runtime went round it.
        ensure!(!output.stderr.contains("warning"), "the launch was not clean: {output}");
    } else {
        check_failure(output, &launch.failure)?;
    }
    let mut printed: Vec<_> = output.stdout.lines().map(str::trim).collect();
    let mut wanted: Vec<_> = launch.printed.iter().collect();
    printed.sort_unstable();
    wanted.sort_unstable();
    ensure!(printed == wanted, "expected the lines {wanted:?}: {output}");
    for (expected, actual) in launch.buffers.iter().zip(buffers) {
        let report = describe_differences(expected, actual)?;
        ensure!(
            report.is_empty(),
            "wrong values in argument {}:\n{report}{output}",
            expected.argument
        );
    }
    Ok(())
}

pub fn check_refusal(case: &Case) -> Result<()> {
    let mut compile = ptxe();
    compile.arg("compile").arg(&case.path).args(["-o", "/dev/null"]).args(&case.options);
    check_failure(&compile.run(), &case.refusal)
}

fn check_failure(output: &Output, parts: &[String]) -> Result<()> {
    ensure!(output.code == Some(1), "expected exit status 1, got {:?}: {output}", output.code);
    for part in parts {
        ensure!(output.stderr.contains(part), "the message lacks `{part}`: {output}");
    }
    Ok(())
}

/// Returns the buffers for which the launch expects values, if it succeeds.
pub fn run(case: &Case, launch: &Launch, device: &str) -> Result<(Output, Vec<Array>)> {
    run_with(ptxe_run(device, &case.path, &case.options), launch)
}

pub fn run_with(mut command: Command, launch: &Launch) -> Result<(Output, Vec<Array>)> {
    let folder = tempfile::tempdir()?;
    let file = |buffer: &ExpectedBuffer| folder.path().join(format!("{}.npy", buffer.argument));
    // No host thread will release a kernel whose threads all wait.
    command.env("PTXE_SIM_PATIENCE", "0");
    command.args(&launch.arguments);
    for buffer in &launch.buffers {
        command.arg(format!("--save={}={}", buffer.argument, file(buffer).display()));
    }
    let output = command.run();
    let saved = launch.buffers.iter().filter(|_| output.code == Some(0));
    let buffers = saved.map(|buffer| npy::read(&fs::read(file(buffer))?)).collect::<Result<_>>()?;
    Ok((output, buffers))
}

/// The indices of the elements that are not as expected. The buffer is read in the expected type.
pub fn wrong_elements(expected: &ExpectedBuffer, actual: &Array) -> Result<Vec<(usize, u64)>> {
    let element = expected.values.element;
    let mut bytes = actual.bytes.clone();
    // bf16 is saved as f32.
    if element.kind() == Kind::BFloat
        && actual.element.kind() == Kind::Float
        && actual.element.size() == 4
    {
        bytes = bytes.chunks(4).flat_map(|word| [word[2], word[3]]).collect();
    }
    let (size, wanted_size) = (bytes.len(), expected.values.bytes.len());
    ensure!(
        size == wanted_size,
        "argument {} has {size} bytes, not {wanted_size}",
        expected.argument
    );
    let actual = Array::from_bytes(element, bytes);
    let pairs = expected.values.bits().zip(actual.bits()).enumerate();
    let wrong = pairs.filter(|&(_, (wanted, got))| distance(element, wanted, got) > expected.ulps);
    Ok(wrong.map(|(index, (_, got))| (index, got)).collect())
}

/// Any NaN stands for any other: to pin its bits, expect an integer type.
fn distance(element: Element, a: u64, b: u64) -> u64 {
    match element.to_f64(a).zip(element.to_f64(b)) {
        Some((x, y)) if x.is_nan() && y.is_nan() => 0,
        Some((x, y)) if x.is_nan() || y.is_nan() => u64::MAX,
        _ => a.abs_diff(b),
    }
}

fn describe_differences(expected: &ExpectedBuffer, actual: &Array) -> Result<String> {
    const MOST_SHOWN: usize = 12;
    let wrong = wrong_elements(expected, actual)?;
    let wanted: Vec<_> = expected.values.bits().collect();
    let show = |bits| format!("{} ({bits:#x})", expected.values.element.format(bits));
    let mut report = String::new();
    for &(index, got) in wrong.iter().take(MOST_SHOWN) {
        writeln!(report, "  [{index}] is {}, expected {}", show(got), show(wanted[index]))?;
    }
    if wrong.len() > MOST_SHOWN {
        writeln!(report, "  {} of {} are wrong", wrong.len(), wanted.len())?;
    }
    Ok(report)
}
