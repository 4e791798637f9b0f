//! `cuLaunchKernel` beside the Level Zero calls that it stands for.

use std::ffi::{CString, c_void};
use std::path::Path;
use std::process::Command;
use std::ptr::null_mut;

use anyhow::{Context, Result, ensure};
use ptxe_tests::level_zero::{Argument, Gpu};
use ptxe_tests::{Run, built};

use crate::report::{Targets, print_table};
use crate::timing::Time;

const LAUNCHES: u32 = 1000;
const TURNS: usize = 15;

/// Each device is measured in a child, since Intel's driver needs a launcher and an environment.
pub fn run(targets: &mut Targets) -> Result<()> {
    let (this, folder) = (std::env::current_exe()?, tempfile::tempdir()?);
    let twin = folder.path().join("twin.spv");
    std::fs::write(&twin, crate::opencl_to_spirv(include_str!("kernels.cl"))?)?;
    let recording = ptxe_tests::loader::with_recording_driver(&this, "bmg", folder.path());
    let mut cpu = Command::new(&this);
    cpu.env("PTXE_DEVICE", "cpu").env("PTXE_COMPILER", built("ptxe"));
    let mut rows = Vec::new();
    for (name, mut command) in [("Intel's driver, recording", recording), ("`cpu`", cpu)] {
        command
            .arg("--time-launches")
            .arg(built("libcuda.so"))
            .arg(crate::twins::KERNEL_SUITE.ptx(false))
            .arg(&twin);
        let printed = command.run().success();
        let mut lines = printed.lines();
        let ratio = lines.next().context("the child printed no times")?.parse()?;
        targets.at_most(format!("`cuLaunchKernel` on {name}, wall time"), ratio, 1.2);
        rows.push([name].into_iter().chain(lines).map(str::to_owned).collect());
    }
    let header = ["Device", "Wall us", "Ratio"];
    print_table("`cuLaunchKernel` / bare Level Zero", &header, &rows);
    Ok(())
}

/// Calls a function of the CUDA driver API. Each argument is followed by its C type.
macro_rules! cuda {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*)) => {{
        // SAFETY: these are the types of cuda.h, and the pointers are to live values.
        let result = unsafe { $library.get::<unsafe extern "C" fn($($type),*) -> i32>(stringify!($name).as_bytes())?($($argument),*) };
        ensure!(result == 0, "{} failed with {result}", stringify!($name));
    }};
}

type Handle = *mut c_void;
type LaunchKernel = unsafe extern "C" fn(
    Handle,
    u32,
    u32,
    u32,
    u32,
    u32,
    u32,
    u32,
    Handle,
    *mut Handle,
    *mut Handle,
) -> i32;

/// Prints the times of one launch of `saxpy` each way, in batches that end with a wait. One
/// argument changes from launch to launch.
pub fn time_in_this_process(libcuda: &Path, ptx: &Path, twin: &Path) -> Result<()> {
    // SAFETY: it is ptxe's own library, and it is never unloaded.
    let library = Box::leak(Box::new(unsafe { libloading::Library::new(libcuda) }?));
    let ptx = CString::new(std::fs::read(ptx)?)?;
    let (mut context, mut module, mut function, mut stream, mut data) =
        (null_mut(), null_mut(), null_mut(), null_mut(), 0);
    cuda!(library, cuInit(0 => u32));
    cuda!(library, cuDevicePrimaryCtxRetain(&mut context => *mut Handle, 0 => i32));
    cuda!(library, cuCtxSetCurrent(context => Handle));
    cuda!(library, cuModuleLoadData(&mut module => *mut Handle, ptx.as_ptr() => *const _));
    cuda!(library, cuModuleGetFunction(&mut function => *mut Handle, module => Handle, c"saxpy".as_ptr() => *const _));
    cuda!(library, cuStreamCreate(&mut stream => *mut Handle, 0 => u32));
    cuda!(library, cuMemAlloc_v2(&mut data => *mut u64, 128 => usize));
    // SAFETY: the type is that of cuda.h.
    let launch_kernel = *unsafe { library.get::<LaunchKernel>(b"cuLaunchKernel") }?;
    let through_cuda = || {
        for turn in 0..LAUNCHES {
            let (factor, count) = (turn as f32, 32);
            let data = (&raw const data) as Handle;
            let mut arguments =
                [data, data, data, (&raw const factor) as Handle, (&raw const count) as Handle];
            // SAFETY: the arguments are those of saxpy.
            let result = unsafe {
                launch_kernel(
                    function,
                    1,
                    1,
                    1,
                    32,
                    1,
                    1,
                    0,
                    stream,
                    arguments.as_mut_ptr(),
                    null_mut(),
                )
            };
            ensure!(result == 0, "cuLaunchKernel failed with {result}");
        }
        cuda!(library, cuStreamSynchronize(stream => Handle));
        Ok(())
    };

    let gpu = Gpu::open(&std::env::var("PTXE_DEVICE")?)?;
    let module = gpu.compile(&std::fs::read(twin)?, crate::OPENCL_FLAGS)?;
    let data = gpu.upload(&[0; 128])?;
    let mut arguments = Vec::from([data; 3].map(Argument::Buffer));
    arguments.extend([0u32, 32].map(|value| Argument::Value(value.to_le_bytes().into())));
    let call = gpu.prepare(module, "saxpy", [1; 3], [32, 1, 1], &arguments)?;
    let mut bare = || {
        for turn in 0..LAUNCHES {
            if let Argument::Value(factor) = &mut arguments[3] {
                factor.copy_from_slice(&(turn as f32).to_le_bytes());
            }
            gpu.bind(&call, [32, 1, 1], &arguments)?;
            gpu.launch(&call)?;
        }
        gpu.wait()
    };

    let mut least = [Time::NEVER; 2];
    for _ in 0..TURNS {
        least[0].improve(through_cuda)?;
        least[1].improve(&mut bare)?;
    }
    // The milliseconds of a thousand launches are the microseconds of one.
    let (wall, cells) = least[0].beside(least[1]);
    println!("{wall}\n{}", cells.join("\n"));
    Ok(())
}
