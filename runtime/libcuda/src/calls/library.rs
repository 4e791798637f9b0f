//! Loading libraries, and asking them and their kernels.

use std::ffi::c_char;

use crate::calls::function::describe_parameter;
use crate::calls::jit::Options;
use crate::objects::function::Function;
use crate::objects::library::{KERNELS, Kernel, LIBRARIES, Library};
use crate::objects::{context, device};
use crate::prelude::*;

/// The library options only say what may be assumed of the image, which is copied in any case.
pub unsafe fn cuLibraryLoadData(
    library: Out<CUlibrary>,
    image: *const c_void,
    keys: In<CUjit_option>,
    values: *mut *mut c_void,
    count: u32,
    _library_keys: *mut CUlibraryOption,
    _library_values: *mut *mut c_void,
    _library_count: u32,
) -> Result {
    library.set_with(|| {
        let ptx = unsafe { Options::read(count, keys, values)?.parse_image(image) }?;
        Ok(Library::register(ptx, unsafe { ptxe_runtime::image::points_to_wrapper(image) }))
    })
}

pub unsafe fn cuLibraryLoadFromFile(
    library: Out<CUlibrary>,
    path: Text,
    keys: In<CUjit_option>,
    values: *mut *mut c_void,
    count: u32,
    _library_keys: *mut CUlibraryOption,
    _library_values: *mut *mut c_void,
    _library_count: u32,
) -> Result {
    library.set_with(|| {
        Ok(Library::register(
            unsafe { Options::read(count, keys, values) }?.parse_file(&path)?,
            false,
        ))
    })
}

pub fn cuLibraryUnload(library: Handle) -> Result {
    LIBRARIES.remove(library).map(drop)
}

pub fn cuLibraryGetKernel(kernel: Out<CUkernel>, library: Handle, name: Text) -> Result {
    kernel.set(LIBRARIES.get(library)?.kernel(name.get()?)?)
}

pub fn cuLibraryGetKernelCount(count: Out<u32>, library: Handle) -> Result {
    count.set(LIBRARIES.get(library)?.ptx.kernels().len() as u32)
}

pub fn cuLibraryEnumerateKernels(kernels: Out<CUkernel>, room: u32, library: Handle) -> Result {
    let library = LIBRARIES.get(library)?;
    let handles =
        library.ptx.kernels().iter().take(room as usize).map(|one| library.kernel(&one.name));
    kernels.set_all(handles.collect::<Result<Vec<_>>>()?)
}

pub fn cuLibraryGetModule(module: Out<CUmodule>, library: Handle) -> Result {
    module.set(LIBRARIES.get(library)?.module_in(&*context::current()?)?.handle.raw())
}

pub fn cuLibraryGetGlobal(
    address: Out<CUdeviceptr>,
    size: Out<usize>,
    library: Handle,
    name: Text,
) -> Result {
    LIBRARIES.get(library)?.module_in(&*context::current()?)?.global(name.get()?, address, size)
}

pub fn cuLibraryGetManaged(
    address: Out<CUdeviceptr>,
    size: Out<usize>,
    library: Handle,
    name: Text,
) -> Result {
    let (library, name) = (LIBRARIES.get(library)?, name.get()?);
    if !library.ptx.variable(name).is_some_and(|variable| variable.is_managed) {
        return fail(CUDA_ERROR_NOT_FOUND);
    }
    let context = context::current().or_else(|_| context::some_on(device::get(0)?))?;
    library.module_in(&context)?.global(name, address, size)
}

pub fn cuKernelGetFunction(function: Out<CUfunction>, kernel: Handle) -> Result {
    function.set(KERNELS.get(kernel)?.function_in(&*context::current()?)?.handle.raw())
}

pub fn cuKernelGetLibrary(library: Out<CUlibrary>, kernel: Handle) -> Result {
    library.set(KERNELS.get(kernel)?.library.raw())
}

pub fn cuKernelGetName(name: Out<*const c_char>, kernel: Handle) -> Result {
    ensure(kernel != Handle::NULL)?;
    name.set(KERNELS.get(kernel)?.name.as_ptr())
}

pub fn cuKernelGetParamCount(kernel: Handle, count: Out<usize>) -> Result {
    count.set(KERNELS.get(kernel)?.signature.parameters.len())
}

pub fn cuKernelGetParamInfo(
    kernel: Handle,
    index: usize,
    offset: Out<usize>,
    size: Out<usize>,
) -> Result {
    describe_parameter(&KERNELS.get(kernel)?.signature, index, offset, size)
}

fn function_on(kernel: &Kernel, device: CUdevice) -> Result<Arc<Function>> {
    kernel.function_in(&*context::some_on(device::get(device)?)?)
}

pub fn cuKernelGetAttribute(
    value: Out<i32>,
    attribute: CUfunction_attribute,
    kernel: Handle,
    device: CUdevice,
) -> Result {
    let kernel = KERNELS.get(kernel)?;
    let given = kernel.attributes.lock().get(&(device, attribute)).copied();
    value.set(match given {
        Some(given) => given,
        None => function_on(&kernel, device)?.initial_attribute(attribute)?,
    })
}

pub fn cuKernelSetAttribute(
    attribute: CUfunction_attribute,
    value: i32,
    kernel: Handle,
    device: CUdevice,
) -> Result {
    let kernel = KERNELS.get(kernel)?;
    function_on(&kernel, device)?.check_attribute(attribute, value)?;
    kernel.set_attribute(device, attribute, value);
    Ok(())
}

pub fn cuKernelSetCacheConfig(kernel: Handle, config: CUfunc_cache, device: CUdevice) -> Result {
    KERNELS.get(kernel)?;
    device::get(device)?;
    ensure(config <= CU_FUNC_CACHE_PREFER_EQUAL)
}
