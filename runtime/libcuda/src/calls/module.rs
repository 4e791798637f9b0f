//! Loading modules, and finding what they hold.

use ptxe_runtime::compiler;

use crate::calls::jit::Options;
use crate::objects::context;
use crate::objects::module::{IS_EAGER, MODULES, Module};
use crate::prelude::*;

fn load(module: Out<CUmodule>, parse: impl FnOnce() -> Result<Arc<compiler::Module>>) -> Result {
    let context = context::current()?;
    module.set_with(|| {
        Ok(Module::register(&context, context.core.instantiate(parse()?)?, false).handle.raw())
    })
}

pub fn cuModuleLoad(module: Out<CUmodule>, path: Text) -> Result {
    load(module, || Options::default().parse_file(&path))
}

pub unsafe fn cuModuleLoadData(module: Out<CUmodule>, image: *const c_void) -> Result {
    load(module, || unsafe { Options::default().parse_image(image) })
}

pub unsafe fn cuModuleLoadFatBinary(module: Out<CUmodule>, image: *const c_void) -> Result {
    unsafe { cuModuleLoadData(module, image) }
}

pub unsafe fn cuModuleLoadDataEx(
    module: Out<CUmodule>,
    image: *const c_void,
    count: u32,
    keys: In<CUjit_option>,
    values: *mut *mut c_void,
) -> Result {
    load(module, || unsafe { Options::read(count, keys, values)?.parse_image(image) })
}

pub fn cuModuleUnload(module: Handle) -> Result {
    let module = MODULES.get(module)?;
    if module.is_in_library {
        return fail(CUDA_ERROR_NOT_PERMITTED);
    }
    MODULES.remove(module.handle).map(drop)
}

pub fn cuModuleGetFunction(function: Out<CUfunction>, module: Handle, name: Text) -> Result {
    function.set(MODULES.get(module)?.function(name.get()?)?.handle.raw())
}

pub fn cuModuleGetFunctionCount(count: Out<u32>, module: Handle) -> Result {
    count.set(MODULES.get(module)?.core.kernels().len() as u32)
}

pub fn cuModuleEnumerateFunctions(functions: Out<CUfunction>, room: u32, module: Handle) -> Result {
    let module = MODULES.get(module)?;
    let kernels = module.core.kernels().iter().take(room as usize);
    let handles = kernels.map(|kernel| Ok(module.function(&kernel.name)?.handle.raw()));
    functions.set_all(handles.collect::<Result<Vec<_>>>()?)
}

pub fn cuModuleGetGlobal_v2(
    address: Out<CUdeviceptr>,
    size: Out<usize>,
    module: Handle,
    name: Text,
) -> Result {
    MODULES.get(module)?.global(name.get()?, address, size)
}

pub fn cuModuleGetLoadingMode(mode: Out<CUmoduleLoadingMode>) -> Result {
    mode.set(if *IS_EAGER { CU_MODULE_EAGER_LOADING } else { CU_MODULE_LAZY_LOADING })
}
