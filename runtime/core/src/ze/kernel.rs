//! Modules and kernels.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use level_zero_sys::*;

use super::{Context, Driver, Handle, log_failure};
use crate::error::{Error, ErrorKind, Result, error};

pub(crate) struct Module {
    context: Arc<Context>,
    handle: Handle<_ze_module_handle_t>,
}

impl Module {
    /// Runs the native compiler in this process, which it may end.
    pub fn compile(context: &Arc<Context>, spirv: &[u8], flags: &CStr) -> Result<Self> {
        Self::create(context, ZE_MODULE_FORMAT_IL_SPIRV, spirv, flags)
    }

    pub fn load(context: &Arc<Context>, binary: &[u8], flags: &CStr) -> Result<Self> {
        Self::create(context, ZE_MODULE_FORMAT_NATIVE, binary, flags)
    }

    fn create(
        context: &Arc<Context>,
        format: ze_module_format_t,
        input: &[u8],
        flags: &CStr,
    ) -> Result<Self> {
        let description = tagged!(
            ze_module_desc_t,
            ZE_STRUCTURE_TYPE_MODULE_DESC,
            format: format,
            inputSize: input.len(),
            pInputModule: input.as_ptr(),
            pBuildFlags: flags.as_ptr(),
        );
        let (mut handle, mut log) = (null_mut(), null_mut());
        let device = context.device.handle.0;
        let outcome = call!(
            context.driver,
            zeModuleCreate(context.handle.0, device, &description, &mut handle, &mut log)
        );
        let log = take_build_log(context.driver, log).unwrap_or_default();
        match outcome {
            Ok(()) => Ok(Self { context: context.clone(), handle: Handle(handle) }),
            Err(error) if error.kind() == ErrorKind::CompilerFailed && !log.is_empty() => {
                Err(Error::new(error.kind(), log))
            }
            Err(error) => Err(error),
        }
    }

    pub fn native_binary(&self) -> Result<Vec<u8>> {
        let (driver, handle) = (self.context.driver, self.handle.0);
        let mut size = 0;
        call!(driver, zeModuleGetNativeBinary(handle, &mut size, null_mut()))?;
        let mut binary = vec![0; size];
        call!(driver, zeModuleGetNativeBinary(handle, &mut size, binary.as_mut_ptr()))?;
        Ok(binary)
    }
}

fn take_build_log(driver: &Driver, log: ze_module_build_log_handle_t) -> Result<String> {
    if log.is_null() {
        return Ok(String::new());
    }
    let mut size = 0;
    call!(driver, zeModuleBuildLogGetString(log, &mut size, null_mut()))?;
    let mut text = vec![0u8; size + 1];
    call!(driver, zeModuleBuildLogGetString(log, &mut size, text.as_mut_ptr().cast()))?;
    call!(driver, zeModuleBuildLogDestroy(log))?;
    Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').trim().to_owned())
}

impl Drop for Module {
    fn drop(&mut self) {
        log_failure(call!(self.context.driver, zeModuleDestroy(self.handle.0)));
    }
}

/// The one kernel of a module.
pub(crate) struct Kernel {
    driver: &'static Driver,
    pub(super) handle: Handle<_ze_kernel_handle_t>,
    group_size: [u32; 3],
    _module: Module,
}

#[derive(Clone, Copy)]
pub(crate) struct KernelProperties {
    pub max_group_size: u32,
    /// Shared memory that the native compiler took for itself.
    pub own_shared_bytes: u32,
}

impl Kernel {
    pub fn new(module: Module, name: &str) -> Result<Self> {
        let driver = module.context.driver;
        let name = CString::new(name).map_err(|_| error!(NotFound, "a kernel's name holds NUL"))?;
        let description =
            tagged!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: name.as_ptr());
        let mut handle = null_mut();
        call!(driver, zeKernelCreate(module.handle.0, &description, &mut handle))?;
        let kernel = Self { driver, handle: Handle(handle), group_size: [0; 3], _module: module };
        // PTX addresses are integers, so any allocation may be reached.
        let everything = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST
            | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE
            | ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
        call!(driver, zeKernelSetIndirectAccess(handle, everything))?;
        Ok(kernel)
    }

    pub fn properties(&self) -> Result<KernelProperties> {
        let mut limit = tagged!(
            ze_kernel_max_group_size_properties_ext_t,
            ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES
        );
        let mut properties = tagged!(
            ze_kernel_properties_t,
            ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES,
            pNext: (&raw mut limit).cast(),
        );
        call!(self.driver, zeKernelGetProperties(self.handle.0, &mut properties))?;
        // A driver without the extension leaves its struct alone.
        let max_group_size = match limit.maxGroupSize {
            0 => properties.maxSubgroupSize * properties.maxNumSubgroups,
            size => size,
        };
        Ok(KernelProperties { max_group_size, own_shared_bytes: properties.localMemSize })
    }

    pub fn set_group_size(&mut self, size: [u32; 3]) -> Result<()> {
        if size != self.group_size {
            call!(self.driver, zeKernelSetGroupSize(self.handle.0, size[0], size[1], size[2]))?;
            self.group_size = size;
        }
        Ok(())
    }

    pub fn set_value(&mut self, index: u32, value: &[u8]) -> Result<()> {
        let pointer = value.as_ptr().cast();
        call!(self.driver, zeKernelSetArgumentValue(self.handle.0, index, value.len(), pointer))
    }

    pub fn set_shared_memory(&mut self, index: u32, size: usize) -> Result<()> {
        call!(self.driver, zeKernelSetArgumentValue(self.handle.0, index, size, null()))
    }

    /// How many groups run at once, with the group size and shared memory that are set.
    pub fn max_cooperative_groups(&self) -> Result<u32> {
        let mut count = 0;
        call!(self.driver, zeKernelSuggestMaxCooperativeGroupCount(self.handle.0, &mut count))?;
        Ok(count)
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        log_failure(call!(self.driver, zeKernelDestroy(self.handle.0)));
    }
}
