//! Libraries and their kernels: PTX that belongs to no context, and becomes a module in each
//! context that uses it.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Weak;

use ptxe_runtime::Buffer;
use ptxe_runtime::compiler::{self, KernelSignature};

use crate::objects::allocation::{self, Allocation, Origin};
use crate::objects::context::{self, Context};
use crate::objects::function::{FUNCTIONS, Function};
use crate::objects::module::{MODULES, Module};
use crate::prelude::*;

pub static LIBRARIES: Index<Library> = Index::new(CUDA_ERROR_INVALID_HANDLE);
pub static KERNELS: Index<Kernel> = Index::new(CUDA_ERROR_INVALID_HANDLE);

pub struct Library {
    handle: Handle,
    pub ptx: Arc<compiler::Module>,
    /// It is a part of the program that nvcc has built, so a reset ends its `__managed__` variables.
    is_of_program: bool,
    loaded: Mutex<Loaded>,
    kernels: Mutex<HashMap<String, Handle>>,
    owner: Owner,
}

#[derive(Default)]
struct Loaded {
    /// Each with the id of its context, which owns it.
    modules: Vec<(Handle, Weak<Module>)>,
    /// The managed variables, which all those modules share.
    managed: Option<Buffer>,
}

pub struct Kernel {
    handle: Handle,
    pub library: Handle,
    pub signature: KernelSignature,
    pub name: CString,
    /// Each with the id of its context, and its device.
    functions: Mutex<Vec<(Handle, CUdevice, Weak<Function>)>>,
    /// What `cuKernelSetAttribute` has set, for the functions that are made later.
    pub attributes: Mutex<HashMap<(CUdevice, CUfunction_attribute), i32>>,
}

impl Library {
    pub fn register(ptx: Arc<compiler::Module>, is_of_program: bool) -> CUlibrary {
        let (loaded, kernels, owner) = Default::default();
        LIBRARIES
            .add(&PROCESS, |handle| Self { handle, ptx, is_of_program, loaded, kernels, owner })
            .handle
            .raw()
    }

    pub fn module_in(&self, context: &Context) -> Result<Arc<Module>> {
        let Loaded { modules, managed } = &mut *self.loaded.lock();
        let known = modules.iter().find(|(id, _)| *id == context.id);
        if let Some(module) = known.and_then(|(_, module)| module.upgrade()) {
            return Ok(module);
        }
        let (ptx, layout) = (self.ptx.clone(), self.ptx.data());
        let core = if layout.managed_offset == layout.size {
            context.core.instantiate(ptx)?
        } else {
            managed.take_if(|lost| lost.context().status().is_err());
            context.core.instantiate_with(ptx, &context.device.home()?, managed.clone())?
        };
        if let (None, Some(new)) = (&managed, core.managed_data()) {
            Allocation::new(context.site(), new.clone(), Origin::Module).register(&self.owner);
            *managed = Some(new.clone());
        }
        let module = Module::register(context, core, true);
        modules.retain(|(_, module)| module.strong_count() > 0);
        modules.push((context.id, Arc::downgrade(&module)));
        Ok(module)
    }

    pub fn kernel(&self, name: &str) -> Result<CUkernel> {
        let signature = self.ptx.kernel(name).ok_or(Error(CUDA_ERROR_NOT_FOUND))?;
        let make = |handle| Kernel {
            handle,
            library: self.handle,
            signature: signature.clone(),
            name: CString::new(name).unwrap_or_default(),
            functions: Mutex::default(),
            attributes: Mutex::default(),
        };
        let mut kernels = self.kernels.lock();
        let add = || KERNELS.add(&self.owner, make).handle;
        Ok(kernels.entry(name.to_owned()).or_insert_with(add).raw())
    }
}

/// Ends the program's own managed variables, unless another context still has their module.
pub fn after_reset() {
    for library in LIBRARIES.all().iter().filter(|library| library.is_of_program) {
        let Loaded { modules, managed } = &mut *library.loaded.lock();
        if let Some(ended) = managed.take_if(|_| modules.iter().all(|it| it.1.strong_count() == 0))
        {
            let _ = allocation::unregister(ended.address(), |it| matches!(it, Origin::Module));
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        for module in self.loaded.get_mut().modules.iter().filter_map(|(_, it)| it.upgrade()) {
            let _ = MODULES.remove(module.handle);
        }
    }
}

impl Kernel {
    pub fn function_in(&self, context: &Context) -> Result<Arc<Function>> {
        let mut functions = self.functions.lock();
        let known = functions.iter().find(|(id, ..)| *id == context.id);
        if let Some(function) = known.and_then(|(.., function)| function.upgrade()) {
            return Ok(function);
        }
        let module = LIBRARIES.get(self.library)?.module_in(context)?;
        let function = module.function(&self.signature.name)?;
        let _ = function.kernel.set(self.handle);
        for (&(device, attribute), &value) in self.attributes.lock().iter() {
            if device == context.device.ordinal {
                function.inherit_attribute(attribute, value);
            }
        }
        functions.retain(|(.., function)| function.strong_count() > 0);
        functions.push((context.id, context.device.ordinal, Arc::downgrade(&function)));
        Ok(function)
    }

    /// Takes a checked value.
    pub fn set_attribute(&self, device: CUdevice, attribute: CUfunction_attribute, value: i32) {
        let functions = self.functions.lock();
        self.attributes.lock().insert((device, attribute), value);
        let on_device = functions.iter().filter(|(_, other, _)| *other == device);
        for function in on_device.filter_map(|(.., function)| function.upgrade()) {
            function.inherit_attribute(attribute, value);
        }
    }
}

/// Calls take a library's kernel wherever they take a function.
impl Function {
    /// The function, or the kernel's function in the current context.
    pub fn of(handle: Handle) -> Result<Arc<Self>> {
        FUNCTIONS.get(handle).or_else(|_| KERNELS.get(handle)?.function_in(&*context::current()?))
    }

    /// As [`of`](Self::of), for a launch in `context`.
    pub fn in_context(handle: Handle, context: &Context) -> Result<Arc<Self>> {
        match FUNCTIONS.get(handle) {
            Ok(function) if function.context_id == context.id => Ok(function),
            _ => KERNELS.get(handle)?.function_in(context),
        }
    }
}
