//! Runs a program on a software device, in a child process, since it may crash or never end.
//!
//! The child reads a line of JSON and then the code, and answers with one line for each step.

use std::ffi::{CStr, CString, c_void};
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};
use std::ptr::{null, null_mut};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use level_zero_sys::*;
use ptxe_workarounds::Symptom;
use serde::{Deserialize, Serialize};

use crate::program::{Argument, Launch};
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
    pub environment: Option<(String, String)>,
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
        let child = ptxe_tools::child::run(command.arg(SUBCOMMAND), &input, limit)?;
        let output = String::from_utf8_lossy(&child.stdout);
        let steps = output.lines().filter_map(|line| Some(line.split_once(MARK)?.1));
        let mut steps = steps.map(serde_json::from_str).collect::<Result<Vec<Run>, _>>()?;
        let log = String::from_utf8_lossy(&child.stderr);
        if child.status.is_some_and(|status| status.code() == Some(SETUP_FAILED.into())) {
            bail!("{}", log.trim());
        }
        if !child.success() {
            let first_line = log.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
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

const SETUP_FAILED: u8 = 78;

/// The child's whole work.
pub fn serve() -> ExitCode {
    let Err(error) = serve_request() else { return ExitCode::SUCCESS };
    eprintln!("{error:#}");
    SETUP_FAILED.into()
}

fn answer(step: &Run) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{MARK}{}", serde_json::to_string(step)?)?)
}

fn serve_request() -> Result<()> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let end = input.iter().position(|byte| *byte == b'\n').context("the request has no header")?;
    let request: Request = serde_json::from_slice(&input[..end])?;
    let device = Device::open(&request.device)?;
    let module = match device.module(&input[end + 1..], request.flags.as_deref()) {
        Ok(module) => module,
        Err(error) if error.is::<Refusal>() => {
            return answer(&Err(Fault::new(Symptom::Refusal, error)));
        }
        Err(error) => return Err(error),
    };
    answer(&Ok(Vec::new()))?;
    device.buffer(&[], 1 + 1024 * request.seed as usize, false)?;
    for launch in &request.launches {
        limit_processor_time(request.launch_seconds);
        match device.launch(module, launch) {
            Ok(output) => answer(&Ok(output))?,
            Err(error) => {
                let Some(KernelFault(cause)) = error.downcast_ref() else { return Err(error) };
                let symptom =
                    if cause.contains("deadlock") { Symptom::Hang } else { Symptom::WrongValue };
                return answer(&Err(Fault::new(symptom, cause)));
            }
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

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Refusal(String);

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct KernelFault(String);

/// Nothing is freed: the process is short.
struct Device {
    api: Api,
    driver: ze_driver_handle_t,
    device: ze_device_handle_t,
    context: ze_context_handle_t,
    list: ze_command_list_handle_t,
}

/// Calls Level Zero.
macro_rules! ze {
    ($this:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: each pointer is to a live local of the length that the call is given.
        $this.check(unsafe { ($this.api.$function)($($argument),*) })?
    };
}

impl Device {
    fn open(name: &str) -> Result<Self> {
        let api = ptxe_software_driver::api();
        let mut this = Self {
            api,
            driver: null_mut(),
            device: null_mut(),
            context: null_mut(),
            list: null_mut(),
        };
        let (mut driver, mut devices, mut count) = (null_mut(), [null_mut(); 16], 16);
        ze!(this, zeInit(0));
        ze!(this, zeDriverGet(&mut 1, &mut driver));
        this.driver = driver;
        ze!(this, zeDeviceGet(driver, &mut count, devices.as_mut_ptr()));
        for device in &devices[..count as usize] {
            let mut properties = ze_device_properties_t {
                stype: ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                ..Default::default()
            };
            ze!(this, zeDeviceGetProperties(*device, &mut properties));
            if properties
                .name
                .iter()
                .map(|letter| *letter as u8)
                .take_while(|it| *it != 0)
                .eq(name.bytes())
            {
                this.device = *device;
            }
        }
        let (mut context, mut list) = (null_mut(), null_mut());
        let description =
            ze_context_desc_t { stype: ZE_STRUCTURE_TYPE_CONTEXT_DESC, ..Default::default() };
        ze!(this, zeContextCreate(driver, &description, &mut context));
        let stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC;
        let description = ze_command_queue_desc_t {
            stype,
            flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
            ..Default::default()
        };
        ze!(this, zeCommandListCreateImmediate(context, this.device, &description, &mut list));
        Ok(Self { context, list, ..this })
    }

    fn check(&self, result: ze_result_t) -> Result<()> {
        if result == ZE_RESULT_SUCCESS {
            return Ok(());
        }
        let mut text = c"".as_ptr();
        // SAFETY: the driver gives a string that lives until this thread's next call.
        let text = unsafe {
            (self.api.zeDriverGetLastErrorDescription)(self.driver, &mut text);
            CStr::from_ptr(text).to_string_lossy().into_owned()
        };
        Err(match result {
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE | ZE_RESULT_ERROR_INVALID_NATIVE_BINARY => {
                Refusal(text).into()
            }
            ZE_RESULT_ERROR_DEVICE_LOST => KernelFault(text).into(),
            _ => anyhow::Error::msg(text),
        })
    }

    fn module(&self, code: &[u8], flags: Option<&str>) -> Result<ze_module_handle_t> {
        let c_flags = CString::new(flags.unwrap_or_default())?;
        let description = ze_module_desc_t {
            stype: ZE_STRUCTURE_TYPE_MODULE_DESC,
            format: if flags.is_some() {
                ZE_MODULE_FORMAT_IL_SPIRV
            } else {
                ZE_MODULE_FORMAT_NATIVE
            },
            inputSize: code.len(),
            pInputModule: code.as_ptr(),
            pBuildFlags: c_flags.as_ptr(),
            ..Default::default()
        };
        let mut module = null_mut();
        ze!(self, zeModuleCreate(self.context, self.device, &description, &mut module, null_mut()));
        Ok(module)
    }

    fn copy(&self, to: *mut c_void, from: *const c_void, size: usize) -> Result<()> {
        ze!(
            self,
            zeCommandListAppendMemoryCopy(self.list, to, from, size, null_mut(), 0, null_mut())
        );
        ze!(self, zeCommandListHostSynchronize(self.list, u64::MAX));
        Ok(())
    }

    fn buffer(&self, start: &[u8], size: usize, resident: bool) -> Result<*mut c_void> {
        let mut bytes = vec![0; size.max(start.len())];
        bytes[..start.len()].copy_from_slice(start);
        let description = ze_device_mem_alloc_desc_t {
            stype: ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
            ..Default::default()
        };
        let mut buffer = null_mut();
        ze!(
            self,
            zeMemAllocDevice(self.context, &description, bytes.len(), 0, self.device, &mut buffer)
        );
        if resident {
            ze!(self, zeContextMakeMemoryResident(self.context, self.device, buffer, bytes.len()));
        }
        self.copy(buffer, bytes.as_ptr().cast(), bytes.len())?;
        Ok(buffer)
    }

    fn launch(&self, module: ze_module_handle_t, launch: &Launch) -> Result<Vec<u8>> {
        let (name, mut kernel) = (CString::new(launch.kernel.as_str())?, null_mut());
        let description = ze_kernel_desc_t {
            stype: ZE_STRUCTURE_TYPE_KERNEL_DESC,
            pKernelName: name.as_ptr(),
            ..Default::default()
        };
        ze!(self, zeKernelCreate(module, &description, &mut kernel));
        ze!(self, zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE));
        let [x, y, z] = launch.threads;
        ze!(self, zeKernelSetGroupSize(kernel, x, y, z));
        let mut output = None;
        for (index, argument) in (0..).zip(&launch.arguments) {
            let address;
            let (size, value) = match argument {
                Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
                Argument::SharedMemory(size) => (*size, null()),
                Argument::Input(bytes) => {
                    address = self.buffer(bytes, INPUT_BYTES, launch.resident)?;
                    (size_of_val(&address), (&raw const address).cast())
                }
                Argument::Output(size) => {
                    address = self.buffer(&[], *size, launch.resident)?;
                    output = Some((address, vec![0u8; *size]));
                    (size_of_val(&address), (&raw const address).cast())
                }
            };
            ze!(self, zeKernelSetArgumentValue(kernel, index, size, value));
        }
        let groups =
            ze_group_count_t { groupCountX: launch.blocks, groupCountY: 1, groupCountZ: 1 };
        ze!(
            self,
            zeCommandListAppendLaunchKernel(self.list, kernel, &groups, null_mut(), 0, null_mut())
        );
        let (address, mut bytes) = output.context("the launch has no output")?;
        self.copy(bytes.as_mut_ptr().cast(), address, bytes.len())?;
        Ok(bytes)
    }
}
