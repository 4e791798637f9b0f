//! Modules and kernels.

use super::*;
use crate::context::Context;
use crate::device::Device;
use crate::handles;
use crate::kernel::Kernel;
use crate::module::{BuildLog, Module};

/// A size of 0 or a null buffer asks for the size.
unsafe fn copy_out(size: *mut usize, buffer: *mut u8, bytes: &[u8]) -> Result<()> {
    let size = unsafe { edit(size) }?;
    if *size > 0 && !buffer.is_null() {
        ensure!(
            *size >= bytes.len(),
            ZE_RESULT_ERROR_INVALID_SIZE,
            "{} bytes do not fit in {size}",
            bytes.len()
        );
        unsafe { buffer.copy_from(bytes.as_ptr(), bytes.len()) };
    }
    *size = bytes.len();
    Ok(())
}

unsafe fn create_module(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    description: *const ze_module_desc_t,
) -> Result<(Module, String)> {
    let (context, device) = (handles::get::<Context>(context)?, Device::get(device)?);
    let description = unsafe { descriptor(description, ZE_STRUCTURE_TYPE_MODULE_DESC) }?;
    let input = unsafe { slice(description.pInputModule, description.inputSize) }?;
    ensure!(!input.is_empty(), ZE_RESULT_ERROR_INVALID_SIZE, "the module is empty");
    ensure!(
        unsafe { description.pConstants.as_ref() }.is_none_or(|it| it.numConstants == 0),
        ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
        "the software driver takes no specialisation constants"
    );
    match description.format {
        ZE_MODULE_FORMAT_IL_SPIRV => {
            let flags = unsafe { text(description.pBuildFlags) }.unwrap_or_default();
            Module::compile(context, device, input, &flags)
        }
        ZE_MODULE_FORMAT_NATIVE => {
            Ok((Module::load(context, device, input.to_vec())?, String::new()))
        }
        format => {
            Err(error!(ZE_RESULT_ERROR_INVALID_ENUMERATION, "there is no module format {format}"))
        }
    }
}

pub unsafe fn zeModuleCreate(
    context: ze_context_handle_t,
    device: ze_device_handle_t,
    description: *const ze_module_desc_t,
    handle: *mut ze_module_handle_t,
    log: *mut ze_module_build_log_handle_t,
) -> Result<()> {
    let create = || {
        let result = unsafe { create_module(context, device, description) };
        if !log.is_null() {
            let text = result.as_ref().map_or_else(|error| &error.message, |(_, log)| log);
            unsafe { log.write(handles::insert(BuildLog(text.clone()))) };
        }
        Ok(handles::insert(result?.0))
    };
    unsafe { write_with(handle, create) }
}

pub fn zeModuleDestroy(module: ze_module_handle_t) -> Result<()> {
    handles::get::<Module>(module)?.check_variables_unused()?;
    handles::destroy::<Module>(module, |module| Some(&module.uses))?.unload()
}

pub fn zeModuleBuildLogDestroy(log: ze_module_build_log_handle_t) -> Result<()> {
    handles::destroy::<BuildLog>(log, |_| None).map(drop)
}

pub unsafe fn zeModuleBuildLogGetString(
    log: ze_module_build_log_handle_t,
    size: *mut usize,
    buffer: *mut c_char,
) -> Result<()> {
    let log = handles::get::<BuildLog>(log)?;
    unsafe { copy_out(size, buffer.cast(), format!("{}\0", log.0).as_bytes()) }
}

pub unsafe fn zeModuleGetNativeBinary(
    module: ze_module_handle_t,
    size: *mut usize,
    buffer: *mut u8,
) -> Result<()> {
    unsafe { copy_out(size, buffer, &handles::get::<Module>(module)?.binary) }
}

pub unsafe fn zeModuleGetGlobalPointer(
    module: ze_module_handle_t,
    name: *const c_char,
    size: *mut usize,
    pointer: *mut *mut c_void,
) -> Result<()> {
    let (address, length) = handles::get::<Module>(module)?.global(&unsafe { text(name) }?)?;
    unsafe {
        write_optional(size, length);
        write_optional(pointer, address as *mut c_void);
    }
    Ok(())
}

pub unsafe fn zeModuleGetKernelNames(
    module: ze_module_handle_t,
    count: *mut u32,
    names: *mut *const c_char,
) -> Result<()> {
    let module = handles::get::<Module>(module)?;
    let pointers: Vec<_> = module.kernel_names.iter().map(|name| name.as_ptr()).collect();
    unsafe { enumerate(count, names, &pointers) }
}

pub unsafe fn zeKernelCreate(
    module: ze_module_handle_t,
    description: *const ze_kernel_desc_t,
    handle: *mut ze_kernel_handle_t,
) -> Result<()> {
    let module = handles::get::<Module>(module)?;
    let name =
        unsafe { text(descriptor(description, ZE_STRUCTURE_TYPE_KERNEL_DESC)?.pKernelName) }?;
    unsafe { write_with(handle, || Kernel::new(module, &name).map(handles::insert)) }
}

pub fn zeKernelDestroy(kernel: ze_kernel_handle_t) -> Result<()> {
    handles::destroy::<Kernel>(kernel, |kernel| Some(&kernel.uses))?.parent.release();
    Ok(())
}

pub fn zeKernelSetGroupSize(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32) -> Result<()> {
    handles::get::<Kernel>(kernel)?.set_group_size([x, y, z])
}

pub unsafe fn zeKernelSuggestGroupSize(
    kernel: ze_kernel_handle_t,
    global_x: u32,
    global_y: u32,
    global_z: u32,
    x: *mut u32,
    y: *mut u32,
    z: *mut u32,
) -> Result<()> {
    let kernel = handles::get::<Kernel>(kernel)?;
    let global = [global_x, global_y, global_z];
    ensure!(!global.contains(&0), ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, "an empty grid");
    let mut room = kernel.max_group_size();
    let largest_divisors = global.map(|extent| {
        let divisor = (1..=room).rfind(|size| extent % size == 0).unwrap_or(1);
        room /= divisor;
        divisor
    });
    let size = kernel.info().required_group_size.unwrap_or(largest_divisors);
    [x, y, z]
        .into_iter()
        .zip(size)
        .try_for_each(|(pointer, extent)| unsafe { write(pointer, extent) })
}

pub unsafe fn zeKernelSuggestMaxCooperativeGroupCount(
    kernel: ze_kernel_handle_t,
    count: *mut u32,
) -> Result<()> {
    unsafe { write(count, handles::get::<Kernel>(kernel)?.suggested_cooperative_groups()?) }
}

pub unsafe fn zeKernelSetArgumentValue(
    kernel: ze_kernel_handle_t,
    index: u32,
    size: usize,
    value: *const c_void,
) -> Result<()> {
    let value =
        (!value.is_null()).then(|| unsafe { slice(value.cast::<u8>(), size) }).transpose()?;
    handles::get::<Kernel>(kernel)?.set_argument(index as usize, size, value)
}

pub fn zeKernelSetIndirectAccess(
    kernel: ze_kernel_handle_t,
    flags: ze_kernel_indirect_access_flags_t,
) -> Result<()> {
    handles::get::<Kernel>(kernel)?.settings_mut()?.indirect_access = flags;
    Ok(())
}

pub unsafe fn zeKernelGetIndirectAccess(
    kernel: ze_kernel_handle_t,
    flags: *mut ze_kernel_indirect_access_flags_t,
) -> Result<()> {
    unsafe { write(flags, handles::get::<Kernel>(kernel)?.settings()?.indirect_access) }
}

pub unsafe fn zeKernelGetProperties(
    kernel: ze_kernel_handle_t,
    properties: *mut ze_kernel_properties_t,
) -> Result<()> {
    let kernel = handles::get::<Kernel>(kernel)?;
    let (info, properties) = (kernel.info(), unsafe { edit(properties) }?);
    let [x, y, z] = info.required_group_size.unwrap_or_default();
    *properties = ze_kernel_properties_t {
        numKernelArgs: info.parameters.len() as u32,
        requiredGroupSizeX: x,
        requiredGroupSizeY: y,
        requiredGroupSizeZ: z,
        requiredNumSubGroups: 0,
        requiredSubgroupSize: info.required_subgroup_size.unwrap_or(0),
        maxSubgroupSize: info.subgroup_size,
        maxNumSubgroups: kernel.max_group_size().div_ceil(info.subgroup_size.max(1)),
        localMemSize: info.static_shared_memory,
        privateMemSize: info.private_memory.try_into().unwrap_or(u32::MAX),
        spillMemSize: info.spill_memory,
        uuid: Default::default(),
        ..*properties
    };
    let stype = ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES;
    if let Some(limit) =
        unsafe { extension::<ze_kernel_max_group_size_properties_ext_t>(properties.pNext, stype) }
    {
        unsafe { (*limit).maxGroupSize = kernel.max_group_size() };
    }
    Ok(())
}

pub unsafe fn zeKernelGetName(
    kernel: ze_kernel_handle_t,
    size: *mut usize,
    buffer: *mut c_char,
) -> Result<()> {
    let kernel = handles::get::<Kernel>(kernel)?;
    unsafe { copy_out(size, buffer.cast(), format!("{}\0", kernel.info().name).as_bytes()) }
}
