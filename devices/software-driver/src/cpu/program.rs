//! OpenCL programs: building them, and launching their kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use super::binary::Header;
use super::opencl::*;
use super::{fault, stack};
use crate::backend::{Argument, KernelInfo, Launch, Program};
use crate::error::{Result, ensure};
use crate::lock;
use crate::memory::MemoryMap;

// SAFETY, throughout: each call gets live objects of the right kind, and buffers of the length
// given beside them.

/// The starts of the lines that every build log has.
const CHATTER: [&str; 7] = [
    "Compilation started",
    "Compilation done",
    "Linking started",
    "Linking done",
    "Device build started",
    "Device build done",
    "Options used",
];

/// A built `cl_program`.
pub struct Built {
    runtime: &'static Runtime,
    program: Handle,
}

impl Built {
    pub fn from_spirv(runtime: &'static Runtime, spirv: &[u8], options: &str) -> Result<Built> {
        Built::build(runtime, options, |status| unsafe {
            (runtime.cl.clCreateProgramWithIL)(runtime.context, spirv.as_ptr(), spirv.len(), status)
        })
    }

    pub fn from_binary(runtime: &'static Runtime, code: &[u8], options: &str) -> Result<Built> {
        let Runtime { cl, context, device, .. } = runtime;
        Built::build(runtime, options, |status| unsafe {
            (cl.clCreateProgramWithBinary)(
                *context,
                1,
                device,
                &code.len(),
                &code.as_ptr(),
                null_mut(),
                status,
            )
        })
    }

    fn build(
        runtime: &'static Runtime,
        options: &str,
        source: impl FnOnce(*mut i32) -> Handle,
    ) -> Result<Built> {
        let options = CString::new(options).unwrap_or_default();
        let built = Built { runtime, program: create("read the module", source)? };
        let status = unsafe {
            (runtime.cl.clBuildProgram)(
                built.program,
                1,
                &runtime.device,
                options.as_ptr(),
                null(),
                null_mut(),
            )
        };
        ensure!(
            status == 0,
            ZE_RESULT_ERROR_MODULE_BUILD_FAILURE,
            "the CPU runtime refused the module: {}",
            built.log()
        );
        Ok(built)
    }

    pub fn log(&self) -> String {
        let Runtime { cl, device, .. } = self.runtime;
        let log = read_text(|size, text, length| unsafe {
            (cl.clGetProgramBuildInfo)(
                self.program,
                *device,
                CL_PROGRAM_BUILD_LOG,
                size,
                text,
                length,
            )
        });
        let is_chatter =
            |line: &str| line.is_empty() || CHATTER.iter().any(|chatter| line.starts_with(chatter));
        log.lines().filter(|line| !is_chatter(line)).collect::<Vec<_>>().join("\n")
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        let query = |what, word: *mut usize| {
            let get = self.runtime.cl.clGetProgramInfo;
            check("save a binary", unsafe {
                get(self.program, what, size_of::<usize>(), word.cast(), null_mut())
            })
        };
        let mut size = 0;
        query(CL_PROGRAM_BINARY_SIZES, &mut size)?;
        let mut binary = vec![0; size];
        query(CL_PROGRAM_BINARIES, &mut (binary.as_mut_ptr() as usize))?;
        Ok(binary)
    }

    fn kernel(&self, name: &str) -> Result<Kernel> {
        let c_name = CString::new(name).unwrap_or_default();
        let handle = create(&format!("find kernel `{name}`"), |status| unsafe {
            (self.runtime.cl.clCreateKernel)(self.program, c_name.as_ptr(), status)
        })?;
        Ok(Kernel { runtime: self.runtime, handle })
    }

    /// Adds to `info` what only the compiler knows.
    pub fn measure(&self, info: KernelInfo) -> Result<KernelInfo> {
        let kernel = self.kernel(&info.name)?;
        let query = |what| {
            let Runtime { cl, device, .. } = self.runtime;
            let mut value = 0u64;
            let status = unsafe {
                (cl.clGetKernelWorkGroupInfo)(
                    kernel.handle,
                    *device,
                    what,
                    size_of::<u64>(),
                    (&raw mut value).cast(),
                    null_mut(),
                )
            };
            check("describe a kernel", status).map(|()| value)
        };
        Ok(KernelInfo {
            subgroup_size: match info.required_subgroup_size {
                Some(size) => size,
                None => kernel.subgroup_size(info.required_group_size)?,
            },
            // The runtime reports 1 for a kernel with large private arrays, and runs any size.
            max_group_size: super::MAX_GROUP_SIZE,
            static_shared_memory: query(CL_KERNEL_LOCAL_MEM_SIZE)?.try_into().unwrap_or(u32::MAX),
            private_memory: query(CL_KERNEL_PRIVATE_MEM_SIZE)?,
            ..info
        })
    }
}

impl Drop for Built {
    fn drop(&mut self) {
        unsafe { (self.runtime.cl.clReleaseProgram)(self.program) };
    }
}

struct Kernel {
    runtime: &'static Runtime,
    handle: Handle,
}

impl Kernel {
    /// For its required group, or else the largest.
    fn subgroup_size(&self, group: Option<[u32; 3]>) -> Result<u32> {
        let group = group.unwrap_or([super::MAX_GROUP_SIZE, 1, 1]).map(|extent| extent as usize);
        let mut size = 0;
        let status = unsafe {
            (self.runtime.cl.clGetKernelSubGroupInfo)(
                self.handle,
                self.runtime.device,
                CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                size_of_val(&group),
                group.as_ptr(),
                size_of_val(&size),
                &mut size,
                null_mut(),
            )
        };
        check("describe a kernel", status).map(|()| size as u32)
    }

    /// Gives the launch's event.
    fn enqueue(&self, queue: Handle, launch: &Launch) -> Result<Handle> {
        let cl = &self.runtime.cl;
        for (index, argument) in (0..).zip(&launch.arguments) {
            let status = unsafe {
                match argument {
                    Argument::Value(bytes) => {
                        (cl.clSetKernelArg)(self.handle, index, bytes.len(), bytes.as_ptr())
                    }
                    Argument::Pointer(address) => {
                        (cl.clSetKernelArgSVMPointer)(self.handle, index, *address as _)
                    }
                    // OpenCL, unlike Level Zero, refuses a size of 0.
                    Argument::SharedMemory { size } => {
                        (cl.clSetKernelArg)(self.handle, index, (*size).max(1), null())
                    }
                }
            };
            check("set a kernel's argument", status)?;
        }
        let local = launch.group_size.map(|extent| extent as usize);
        let global: [usize; 3] =
            std::array::from_fn(|axis| launch.group_count[axis] as usize * local[axis]);
        let mut event = NULL;
        let status = unsafe {
            (cl.clEnqueueNDRangeKernel)(
                queue,
                self.handle,
                3,
                null(),
                global.as_ptr(),
                local.as_ptr(),
                0,
                null(),
                &mut event,
            )
        };
        check("launch the kernel", status).map(|()| event)
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        unsafe { (self.runtime.cl.clReleaseKernel)(self.handle) };
    }
}

pub struct CpuProgram {
    kernels: Vec<Mutex<Kernel>>,
    built: Built,
    header: Header,
}

impl CpuProgram {
    pub fn new(built: Built, header: Header) -> Result<CpuProgram> {
        let kernels = header.kernels.iter().map(|info| built.kernel(&info.name).map(Mutex::new));
        Ok(CpuProgram { kernels: kernels.collect::<Result<_>>()?, built, header })
    }
}

impl Program for CpuProgram {
    fn kernels(&self) -> &[KernelInfo] {
        &self.header.kernels
    }

    fn build_flags(&self) -> &str {
        &self.header.flags
    }

    fn global(&self, name: &str) -> Option<(u64, usize)> {
        let Built { runtime, program } = self.built;
        let (name, mut size, mut address) = (CString::new(name).ok()?, 0, 0);
        let status = unsafe {
            runtime.get_global?(runtime.device, program, name.as_ptr(), &mut size, &mut address)
        };
        (status == 0).then_some((address, size))
    }

    fn fits_any_stack(&self, launch: &Launch) -> bool {
        stack::is_small(&self.header.kernels[launch.kernel], launch)
    }

    fn launch(&self, launch: &Launch, _: &MemoryMap) -> Result<()> {
        /// Each launch in progress has an OpenCL queue of its own, so none waits for another.
        static IDLE_QUEUES: Mutex<Vec<Handle>> = Mutex::new(Vec::new());
        /// Two cooperative kernels could each hold half the cores, and wait for the other half.
        static ALL_CORES: Mutex<()> = Mutex::new(());

        let Runtime { cl, context, device, .. } = self.built.runtime;
        let idle = lock(&IDLE_QUEUES).pop();
        let queue = match idle {
            Some(queue) => queue,
            None => create("make a queue", |status| unsafe {
                (cl.clCreateCommandQueueWithProperties)(*context, *device, null(), status)
            })?,
        };
        let info = &self.header.kernels[launch.kernel];
        let _cores = launch.cooperative.then(|| lock(&ALL_CORES));
        let run = || {
            let event = lock(&self.kernels[launch.kernel]).enqueue(queue, launch)?;
            finish(cl, queue, event)
        };
        let result = stack::unless_skipped(info, launch, || fault::while_a_kernel_runs(run));
        if info.prints {
            flush_c_output();
        }
        lock(&IDLE_QUEUES).push(queue);
        result
    }
}

/// Waits for a launch, and releases its event. `clFinish` succeeds even if the launch has not.
fn finish(cl: &Functions, queue: Handle, event: Handle) -> Result<()> {
    let (query, mut outcome) = (CL_EVENT_COMMAND_EXECUTION_STATUS, 0);
    let statuses = unsafe {
        [
            (cl.clFinish)(queue),
            (cl.clGetEventInfo)(event, query, size_of::<i32>(), &mut outcome, null_mut()),
            (cl.clReleaseEvent)(event),
        ]
    };
    statuses.into_iter().try_for_each(|status| check("finish the kernel", status))?;
    check("run the kernel", outcome.min(0))
}

/// The runtime leaves a kernel's text in the C library's buffer.
fn flush_c_output() {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    unsafe { libc::fflush(stdout) };
}
