//! Runs SPIR-V and native binaries through bare Level Zero, with no part of ptxe above the driver.

use std::ffi::{CStr, CString, NulError, c_void};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use level_zero_sys::*;

/// A context on one device. What it makes lasts as long as the process.
pub struct Gpu {
    api: Api,
    driver: ze_driver_handle_t,
    device: ze_device_handle_t,
    context: ze_context_handle_t,
    list: ze_command_list_handle_t,
}

#[derive(Clone, Copy)]
pub struct Module(ze_module_handle_t);

#[derive(Clone, Copy)]
pub struct Buffer {
    pub address: u64,
    pub size: usize,
}

pub enum Argument {
    Buffer(Buffer),
    Value(Vec<u8>),
    SharedMemory(usize),
}

/// A kernel with its arguments and sizes.
pub struct Call {
    kernel: ze_kernel_handle_t,
    groups: ze_group_count_t,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `description` is in the driver's own words.
    #[error("{function}: {}: {description}", result_name(*code).unwrap_or("an unknown error"))]
    Call { function: &'static str, code: ze_result_t, description: String },
    /// What was asked for never reached a driver.
    #[error("{0}")]
    Request(String),
    #[error(transparent)]
    Nul(#[from] NulError),
}

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! call {
    ($gpu:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: the handles came from this driver, and the pointers are to live values.
        $gpu.checked(stringify!($function), unsafe { ($gpu.api.$function)($($argument),*) })
    };
}

/// Calls a function whose last argument receives what it makes.
macro_rules! make {
    ($gpu:expr, $function:ident($($argument:expr),*)) => {{
        let mut made = Default::default();
        call!($gpu, $function($($argument,)* &mut made)).map(|()| made)
    }};
}

impl Gpu {
    /// Opens `cpu`, `sim:bmg`, `sim:dg2`, `gpu` or `gpu:N`.
    pub fn open(name: &str) -> Result<Gpu> {
        let real = name
            .strip_prefix("gpu")
            .map(|index| index.trim_start_matches(':').parse().unwrap_or(0));
        let api = match real {
            // SAFETY: that library is a Level Zero loader.
            Some(_) => unsafe { Api::load(SYSTEM_LOADER) }
                .map_err(|error| Error::Request(error.to_string()))?,
            None => ptxe_software_driver::api(),
        };
        let mut gpu = Gpu {
            api,
            driver: null_mut(),
            device: null_mut(),
            context: null_mut(),
            list: null_mut(),
        };
        call!(gpu, zeInit(if real.is_some() { ZE_INIT_FLAG_GPU_ONLY } else { 0 }))?;
        gpu.driver = make!(gpu, zeDriverGet(&mut 1))?;
        let (mut count, mut devices) = (16, [null_mut(); 16]);
        call!(gpu, zeDeviceGet(gpu.driver, &mut count, devices.as_mut_ptr()))?;
        let mut devices = devices.into_iter().take(count as usize);
        let found = match real {
            Some(index) => devices.nth(index),
            None => devices.find(|device| gpu.name_of(*device).is_ok_and(|own| own == name)),
        };
        gpu.device = found.ok_or_else(|| Error::Request(format!("there is no device `{name}`")))?;
        let context =
            ze_context_desc_t { stype: ZE_STRUCTURE_TYPE_CONTEXT_DESC, ..Default::default() };
        gpu.context = make!(gpu, zeContextCreate(gpu.driver, &context))?;
        let queue = ze_command_queue_desc_t {
            stype: ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
            flags: ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
            mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS,
            ..Default::default()
        };
        gpu.list = make!(gpu, zeCommandListCreateImmediate(gpu.context, gpu.device, &queue))?;
        Ok(gpu)
    }

    fn name_of(&self, device: ze_device_handle_t) -> Result<String> {
        let mut properties = ze_device_properties_t {
            stype: ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
            ..Default::default()
        };
        call!(self, zeDeviceGetProperties(device, &mut properties))?;
        Ok(properties
            .name
            .iter()
            .take_while(|byte| **byte != 0)
            .map(|byte| *byte as u8 as char)
            .collect())
    }

    fn checked(&self, function: &'static str, result: ze_result_t) -> Result<()> {
        if result == ZE_RESULT_SUCCESS {
            return Ok(());
        }
        let mut text = null();
        // SAFETY: the driver leaves the pointer alone, or points it to a string.
        let description = unsafe {
            if !self.driver.is_null() {
                (self.api.zeDriverGetLastErrorDescription)(self.driver, &mut text);
            }
            if text.is_null() { "".into() } else { CStr::from_ptr(text).to_string_lossy() }
        };
        Err(Error::Call { function, code: result, description: description.into_owned() })
    }

    pub fn compile(&self, spirv: &[u8], flags: &str) -> Result<Module> {
        self.module(ZE_MODULE_FORMAT_IL_SPIRV, spirv, flags)
    }

    pub fn load(&self, binary: &[u8]) -> Result<Module> {
        self.module(ZE_MODULE_FORMAT_NATIVE, binary, "")
    }

    fn module(&self, format: ze_module_format_t, input: &[u8], flags: &str) -> Result<Module> {
        let flags = CString::new(flags)?;
        let description = ze_module_desc_t {
            stype: ZE_STRUCTURE_TYPE_MODULE_DESC,
            format,
            inputSize: input.len(),
            pInputModule: input.as_ptr(),
            pBuildFlags: flags.as_ptr(),
            ..Default::default()
        };
        let mut module = null_mut();
        call!(
            self,
            zeModuleCreate(self.context, self.device, &description, &mut module, null_mut())
        )?;
        Ok(Module(module))
    }

    pub fn native_binary(&self, module: Module) -> Result<Vec<u8>> {
        let mut size = 0;
        call!(self, zeModuleGetNativeBinary(module.0, &mut size, null_mut()))?;
        let mut binary = vec![0; size];
        call!(self, zeModuleGetNativeBinary(module.0, &mut size, binary.as_mut_ptr()))?;
        Ok(binary)
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let description = ze_device_mem_alloc_desc_t {
            stype: ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
            ..Default::default()
        };
        let pointer: *mut c_void = make!(
            self,
            zeMemAllocDevice(self.context, &description, bytes.len(), 256, self.device)
        )?;
        self.copy(pointer, bytes.as_ptr().cast(), bytes.len())?;
        Ok(Buffer { address: pointer as u64, size: bytes.len() })
    }

    pub(crate) fn overwrite(&self, buffer: Buffer, bytes: &[u8]) -> Result<()> {
        self.copy(buffer.address as _, bytes.as_ptr().cast(), bytes.len().min(buffer.size))
    }

    pub fn download(&self, buffer: Buffer) -> Result<Vec<u8>> {
        let mut bytes = vec![0; buffer.size];
        self.copy(bytes.as_mut_ptr().cast(), buffer.address as _, buffer.size)?;
        Ok(bytes)
    }

    pub(crate) fn make_resident(&self, Buffer { address, size }: Buffer) -> Result<()> {
        call!(self, zeContextMakeMemoryResident(self.context, self.device, address as _, size))
    }

    pub fn free(&self, buffer: Buffer) -> Result<()> {
        call!(self, zeMemFree(self.context, buffer.address as _))
    }

    fn copy(&self, to: *mut c_void, from: *const c_void, size: usize) -> Result<()> {
        call!(
            self,
            zeCommandListAppendMemoryCopy(self.list, to, from, size, null_mut(), 0, null_mut())
        )?;
        self.wait()
    }

    /// The kernel may reach device memory through integers too.
    pub fn prepare(
        &self,
        module: Module,
        name: &str,
        grid: [u32; 3],
        block: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Call> {
        let name = CString::new(name)?;
        let description = ze_kernel_desc_t {
            stype: ZE_STRUCTURE_TYPE_KERNEL_DESC,
            pKernelName: name.as_ptr(),
            ..Default::default()
        };
        let kernel = make!(self, zeKernelCreate(module.0, &description))?;
        call!(self, zeKernelSetIndirectAccess(kernel, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE))?;
        let [x, y, z] = grid;
        let groups = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };
        let call = Call { kernel, groups };
        self.bind(&call, block, arguments)?;
        Ok(call)
    }

    pub fn bind(&self, call: &Call, [x, y, z]: [u32; 3], arguments: &[Argument]) -> Result<()> {
        call!(self, zeKernelSetGroupSize(call.kernel, x, y, z))?;
        for (index, argument) in (0..).zip(arguments) {
            let (size, value): (usize, *const c_void) = match argument {
                Argument::Buffer(buffer) => (8, (&raw const buffer.address).cast()),
                Argument::Value(bytes) => (bytes.len(), bytes.as_ptr().cast()),
                Argument::SharedMemory(size) => (*size, null()),
            };
            call!(self, zeKernelSetArgumentValue(call.kernel, index, size, value))?;
        }
        Ok(())
    }

    pub fn launch(&self, call: &Call) -> Result<()> {
        let Call { kernel, groups } = call;
        call!(
            self,
            zeCommandListAppendLaunchKernel(self.list, *kernel, groups, null_mut(), 0, null_mut())
        )
    }

    pub fn wait(&self) -> Result<()> {
        call!(self, zeCommandListHostSynchronize(self.list, u64::MAX))
    }

    /// Launches a kernel and waits for it.
    pub fn run(&self, call: &Call) -> Result<Duration> {
        let start = Instant::now();
        self.launch(call)?;
        self.wait()?;
        Ok(start.elapsed())
    }
}
