//! Runs PTX through NVIDIA's own driver, so that a card can judge what the tests expect.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use cuda_abi::driver::*;
use libloading::Library;
use ptxe_runtime::Launch;

/// The name among [`devices`](crate::devices).
pub const NAME: &str = "nvidia";

/// The PTX needs another card or a later driver.
#[derive(Debug, thiserror::Error)]
#[error("this card cannot run it: {0}")]
pub struct Lacking(String);

/// How the driver's log says so.
const SIGNS_OF_LACK: [&str; 4] =
    ["not supported on .target", "requires .target", "requires PTX ISA", "Unresolved extern"];

pub enum Argument<'a> {
    Value(&'a [u8]),
    /// It is read back after the launch.
    Buffer(&'a mut [u8]),
}

static DRIVER: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: the driver's initialisers ask nothing of the program.
    unsafe { Library::new("libcuda.so.1") }.expect("NVIDIA's driver is installed")
});

macro_rules! declare_calls {
    ($(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {$(
        #[allow(dead_code, non_snake_case, clippy::too_many_arguments)]
        unsafe fn $name($($parameter: $type),*) -> Result<()> {
            let name = stringify!($name);
            // SAFETY: the signature is that of `cuda.h`, and the caller vouches for the arguments.
            let code = unsafe {
                DRIVER.get::<unsafe extern "C" fn($($type),*) -> CUresult>(name.as_bytes())?($($parameter),*)
            };
            ensure!(code == CUDA_SUCCESS, "{name} gave {:?}", cuda_abi::driver_error_name(code));
            Ok(())
        }
    )*};
}
cuda_abi::for_each_driver_function!(declare_calls);

/// What a call leaves in its first argument.
macro_rules! made {
    ($function:ident(_ $(, $argument:expr)*)) => {{
        let mut result = Default::default();
        // SAFETY: the result outlives the call, and the handles are live.
        unsafe { $function(&mut result $(, $argument)*) }.map(|()| result)
    }};
}

/// Launches the named kernel, or else the only one, and waits. A fault spoils all later launches.
pub fn run(
    text: &str,
    kernel: Option<&str>,
    launch: &Launch,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    // SAFETY: it takes no pointer.
    unsafe { cuInit(0) }?;
    let context = made!(cuDevicePrimaryCtxRetain(_, 0))?;
    // SAFETY: the context is never released.
    unsafe { cuCtxSetCurrent(context) }?;
    let module = load(&for_this_card(text)?)?;
    let function = match kernel.map(CString::new).transpose()? {
        Some(name) => made!(cuModuleGetFunction(_, module, name.as_ptr()))?,
        None => made!(cuModuleEnumerateFunctions(_, 1, module))?,
    };
    let addresses = arguments.iter().map(upload).collect::<Result<Vec<_>>>()?;
    let mut pointers: Vec<*mut c_void> = (arguments.iter().zip(&addresses))
        .map(|(argument, address)| match argument {
            Argument::Value(bytes) => bytes.as_ptr().cast_mut().cast(),
            Argument::Buffer(_) => std::ptr::from_ref(address).cast_mut().cast(),
        })
        .collect();
    // SAFETY: there is a pointer for each parameter, and each buffer is as long as its copy.
    unsafe {
        start(function, launch, &mut pointers)?;
        cuCtxSynchronize()?;
        for (argument, &address) in arguments.iter_mut().zip(&addresses).filter(|it| *it.1 != 0) {
            if let Argument::Buffer(bytes) = argument {
                cuMemcpyDtoH_v2(bytes.as_mut_ptr().cast(), address, bytes.len())?;
                cuMemFree_v2(address)?;
            }
        }
        cuModuleUnload(module)
    }
}

/// The tests name a target that has all instructions. The driver takes only its card's.
fn for_this_card(text: &str) -> Result<String> {
    let major = made!(cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0))?;
    let minor = made!(cuDeviceGetAttribute(_, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0))?;
    let release = made!(cuDriverGetVersion(_))?;
    // CUDA 13.0 has PTX 9.0, and so on.
    let version = format!(".version {}.{}", release / 1000 - 4, release % 1000 / 10);
    let target = format!(".target sm_{major}{minor}{}", if major >= 9 { "a" } else { "" });
    let lines = text.lines().map(|line| match line.split_whitespace().next() {
        Some(".version") => version.clone(),
        Some(".target") => target.clone() + line.find(',').map_or("", |options| &line[options..]),
        _ => line.to_owned(),
    });
    Ok(lines.map(|line| line + "\n").collect())
}

fn load(text: &str) -> Result<CUmodule> {
    let (text, mut log) = (CString::new(text)?, vec![0_u8; 1 << 12]);
    let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(log.len() - 1)];
    let (image, options, values) =
        (text.as_ptr().cast(), options.as_mut_ptr(), values.as_mut_ptr());
    made!(cuModuleLoadDataEx(_, image, 2, options, values)).or_else(|error| {
        let log = CStr::from_bytes_until_nul(&log)?.to_string_lossy();
        match log.lines().find(|line| SIGNS_OF_LACK.iter().any(|sign| line.contains(sign))) {
            Some(line) => bail!(Lacking(line.to_owned())),
            None => bail!("{error}: {log}"),
        }
    })
}

/// A value or an empty buffer has the address 0.
fn upload(argument: &Argument<'_>) -> Result<CUdeviceptr> {
    let Argument::Buffer(bytes @ [_, ..]) = argument else { return Ok(0) };
    let address = made!(cuMemAlloc_v2(_, bytes.len()))?;
    // SAFETY: the allocation is as long as the buffer.
    unsafe { cuMemcpyHtoD_v2(address, bytes.as_ptr().cast(), bytes.len()) }?;
    Ok(address)
}

/// # Safety
/// `pointers` has one of the right size for each of the kernel's parameters.
unsafe fn start(function: CUfunction, launch: &Launch, pointers: &mut [*mut c_void]) -> Result<()> {
    let mut attributes = vec![CUlaunchAttribute {
        id: CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
        value: CUlaunchAttributeValue { cooperative: launch.cooperative.into() },
        ..Default::default()
    }];
    attributes.extend(launch.cluster.map(|[x, y, z]| CUlaunchAttribute {
        id: CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
        value: CUlaunchAttributeValue { clusterDim: CUlaunchAttributeValue_clusterDim { x, y, z } },
        ..Default::default()
    }));
    let config = CUlaunchConfig {
        gridDimX: launch.grid[0],
        gridDimY: launch.grid[1],
        gridDimZ: launch.grid[2],
        blockDimX: launch.block[0],
        blockDimY: launch.block[1],
        blockDimZ: launch.block[2],
        sharedMemBytes: launch.shared_bytes,
        attrs: attributes.as_mut_ptr(),
        numAttrs: attributes.len() as u32,
        ..Default::default()
    };
    let shared = launch.shared_bytes as i32;
    // SAFETY: the attributes outlive the call.
    unsafe {
        cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)?;
        cuLaunchKernelEx(&config, function, pointers.as_mut_ptr(), null_mut())
    }
}
