//! Runs a program on a software device, in a child process, since it may crash or never end.
//!
//! The child reads a line of JSON and then the code, and answers with one line for each step.

use std::ffi::c_void;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use std::ptr::null;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use level_zero_sys::{
    ZE_RESULT_ERROR_DEVICE_LOST, ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
    ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
};
use ptxe_tools::child::Excuse;
use ptxe_workarounds::Symptom;
use serde::{Deserialize, Serialize};

use crate::level_zero::{self, Buffer, Gpu, Module};
use crate::program::{Argument, Launch, Relocation};
use crate::site::{Fault, Run};

/// The first argument that makes the `ptxe` program call [`serve`].
pub const SUBCOMMAND: &str = "__trial";

/// Marks our lines among whatever a compiler prints.
const MARK: &str = "ptxe trial: ";
const INPUT_BYTES: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub device: String,
    /// The build flags, for SPIR-V. A native binary has none.
    pub flags: Option<String>,
    pub environment: Vec<(String, String)>,
    pub launches: Vec<Launch>,
    /// The processor time after which a launch counts as hung. Unlike the clock's time, it does
    /// not depend on the machine's load.
    pub launch_seconds: u32,
    /// Decides a simulated device's addresses and unwritten memory, on which sites must not agree.
    pub seed: u32,
}

/// Gives one run for each launch, or the fault that kept the code from loading.
pub(crate) fn run(
    mut request: Request,
    code: &[u8],
    limit: Duration,
) -> Result<Result<Vec<Run>, Fault>> {
    let mut runs = Vec::new();
    loop {
        let input = [&serde_json::to_vec(&request)?[..], b"\n", code].concat();
        let mut command = Command::new(std::env::current_exe()?);
        command.envs(request.environment.clone()).env("PTXE_SIM_SEED", request.seed.to_string());
        // glibc then overwrites freed memory, so that a compiler that uses it fails each time.
        command.envs((request.device == "cpu").then_some(("MALLOC_PERTURB_", "165")));
        let child = ptxe_tools::run_compiler(command.arg(SUBCOMMAND), &input, limit)
            .context("cannot run a trial")?;
        let output = String::from_utf8_lossy(&child.stdout);
        let steps = output.lines().filter_map(|line| Some(line.split_once(MARK)?.1));
        let mut steps = steps.map(serde_json::from_str).collect::<Result<Vec<Run>, _>>()?;
        let log = child.reason();
        if child.excuse() == Some(Excuse::NotStarted) {
            bail!(log);
        }
        if !child.success() {
            let first_line = log.lines().next().unwrap_or_default();
            steps.push(Err(match child.status {
                Some(status) if status.signal() != Some(libc::SIGPROF) => Fault::new(
                    Symptom::Crash,
                    format!("the process ended with {status} {first_line}"),
                ),
                _ => Fault::new(Symptom::Hang, "it did not end"),
            }));
        }
        let mut steps = steps.into_iter();
        if let Err(fault) = steps.next().context("the trial gave no answer")? {
            return Ok(Err(fault));
        }
        // A failed launch ends the child. The next one takes up the rest.
        let done = steps.len().min(request.launches.len());
        runs.extend(steps.take(done));
        request.launches.drain(..done);
        if request.launches.is_empty() || done == 0 {
            return Ok(Ok(runs));
        }
    }
}

/// The child's whole work.
pub fn serve() -> ExitCode {
    serve_request().map_or_else(|error| Excuse::NotStarted.give(error), |()| ExitCode::SUCCESS)
}

fn answer(step: &Run) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{MARK}{}", serde_json::to_string(step)?)?)
}

fn serve_request() -> Result<()> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let end = input.iter().position(|byte| *byte == b'\n').context("the request has no header")?;
    let request: Request = serde_json::from_slice(&input[..end])?;
    let (gpu, code) = (Gpu::open(&request.device)?, &input[end + 1..]);
    let loaded = match &request.flags {
        Some(flags) => gpu.compile(code, flags),
        None => gpu.load(code),
    };
    let module = match loaded {
        Ok(module) => module,
        Err(level_zero::Error::Call {
            code: ZE_RESULT_ERROR_MODULE_BUILD_FAILURE | ZE_RESULT_ERROR_INVALID_NATIVE_BINARY,
            description,
            ..
        }) => return answer(&Err(Fault::new(Symptom::Refusal, description))),
        Err(error) => bail!(error),
    };
    answer(&Ok(Vec::new()))?;
    gpu.upload(&vec![0; 1 + 1024 * request.seed as usize])?;
    for wanted in &request.launches {
        limit_processor_time(request.launch_seconds);
        match launch(&gpu, module, wanted) {
            Ok(output) => answer(&Ok(output))?,
            Err(level_zero::Error::Call {
                code: ZE_RESULT_ERROR_DEVICE_LOST, description, ..
            }) => {
                let hangs = ptxe_software_driver::sim::has_deadlocked();
                let symptom = if hangs { Symptom::Hang } else { Symptom::WrongValue };
                return answer(&Err(Fault::new(symptom, description)));
            }
            Err(error) => bail!(error),
        }
    }
    Ok(())
}

fn limit_processor_time(seconds: u32) {
    let time = |seconds: u32| libc::timeval { tv_sec: seconds.into(), tv_usec: 0 };
    let timer = libc::itimerval { it_interval: time(0), it_value: time(seconds) };
    // SAFETY: the struct is valid. SIGPROF's default action ends the process.
    unsafe { libc::syscall(libc::SYS_setitimer, libc::ITIMER_PROF, &timer, null::<c_void>()) };
}

/// Gives the launch's output. Nothing is freed: the process is short.
fn launch(gpu: &Gpu, module: Module, launch: &Launch) -> level_zero::Result<Vec<u8>> {
    let buffer = |start: &[u8], size: usize| -> level_zero::Result<Buffer> {
        let mut bytes = start.to_vec();
        bytes.resize(size.max(start.len()), 0);
        let buffer = gpu.upload(&bytes)?;
        if launch.resident {
            gpu.make_resident(buffer)?;
        }
        Ok(buffer)
    };
    let (mut arguments, mut output) = (Vec::new(), None);
    for argument in &launch.arguments {
        arguments.push(match argument {
            Argument::Value(bytes) => level_zero::Argument::Value(bytes.clone()),
            Argument::SharedMemory(size) => level_zero::Argument::SharedMemory(*size),
            Argument::Input(bytes) => level_zero::Argument::Buffer(buffer(bytes, INPUT_BYTES)?),
            Argument::Data(bytes, relocations) => {
                let (data, mut bytes) = (buffer(bytes, 1)?, bytes.clone());
                for Relocation { offset, target, shift, size } in relocations {
                    let bits = data.address.wrapping_add(*target) >> shift;
                    bytes[*offset..][..*size].copy_from_slice(&bits.to_le_bytes()[..*size]);
                }
                gpu.overwrite(data, &bytes)?;
                level_zero::Argument::Buffer(data)
            }
            Argument::Output(size) => {
                level_zero::Argument::Buffer(*output.insert(buffer(&[], *size)?))
            }
        });
    }
    let output = output.ok_or(level_zero::Error::Request("the launch has no output".into()))?;
    let grid = [launch.blocks, 1, 1];
    gpu.run(&gpu.prepare(module, &launch.kernel, grid, launch.threads, &arguments)?)?;
    gpu.download(output)
}
