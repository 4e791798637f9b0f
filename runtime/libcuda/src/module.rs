//! Modules: PTX that is loaded in one context.

use std::collections::HashMap;

use ptxe_runtime::compiler;

use crate::context::{self, Context};
use crate::function::{FUNCTIONS, Function};
use crate::jit::Options;
use crate::memory::{self, Allocation, Origin};
use crate::prelude::*;

pub static MODULES: Registry<Module> = Registry::new(CUDA_ERROR_INVALID_HANDLE);

pub struct Module {
    pub handle: Handle,
    pub context_id: Handle,
    pub core: ptxe_runtime::Module,
    /// A library loaded it, and only the library unloads it.
    is_in_library: bool,
    functions: Mutex<HashMap<String, Arc<Function>>>,
}

impl Module {
    pub fn load(
        context: &Context,
        ptx: Arc<compiler::Module>,
        is_in_library: bool,
    ) -> Result<Arc<Self>> {
        let (context_id, core) = (context.id, context.core.instantiate(ptx)?);
        if let Some(data) = core.data().filter(|data| !data.is_empty()) {
            memory::register(Allocation::new(context, data.clone(), Origin::Module));
        }
        let functions = Mutex::default();
        Ok(MODULES.add(|handle| Self { handle, context_id, core, is_in_library, functions }))
    }

    pub fn unload(&self) {
        let _ = MODULES.remove(self.handle);
        crate::texture::reference::forget_module(self.handle);
        for (_, function) in self.functions.lock().drain() {
            let _ = FUNCTIONS.remove(function.handle);
        }
        if let Some(data) = self.core.data() {
            let _ = memory::unregister(data.address(), |origin| matches!(origin, Origin::Module));
        }
    }

    pub fn function(&self, name: &str) -> Result<Arc<Function>> {
        let mut functions = self.functions.lock();
        if let Some(function) = functions.get(name) {
            return Ok(function.clone());
        }
        let function = Function::register(self, self.core.kernel(name)?);
        functions.insert(name.to_owned(), function.clone());
        Ok(function)
    }

    pub fn global(&self, name: &str, address: Out<CUdeviceptr>, size: Out<usize>) -> Result {
        ensure(!(address.is_null() && size.is_null()))?;
        let variable = self.core.variable(name)?;
        address.offer(variable.address());
        size.offer(variable.len());
        Ok(())
    }
}

pub fn forget_context(context: &Context) {
    for module in MODULES.remove_where(|module| module.context_id == context.id) {
        module.unload();
    }
}

fn load(module: Out<CUmodule>, parse: impl FnOnce() -> Result<Arc<compiler::Module>>) -> Result {
    let context = context::current()?;
    module.set_with(|| Ok(Module::load(&context, parse()?, false)?.handle.raw()))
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
    module.unload();
    Ok(())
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
    mode.set(CU_MODULE_LAZY_LOADING)
}
