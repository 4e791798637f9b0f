//! Modules: PTX that is loaded in one context.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use crate::objects::allocation::{Allocation, Origin};
use crate::objects::context::Context;
use crate::objects::function::{FUNCTIONS, Function};
use crate::prelude::*;

pub static MODULES: Index<Module> = Index::new(CUDA_ERROR_INVALID_HANDLE);

/// Whether loading a module compiles all its kernels.
pub static IS_EAGER: LazyLock<bool> =
    LazyLock::new(|| std::env::var("CUDA_MODULE_LOADING").is_ok_and(|mode| mode == "EAGER"));

pub struct Module {
    pub handle: Handle,
    context_id: Handle,
    pub core: ptxe_runtime::Module,
    /// A library loaded it. Only the library unloads it, and owns its managed variables.
    pub is_in_library: bool,
    functions: Mutex<HashMap<String, Arc<Function>>>,
    /// The texture, sampler and surface references that have been asked for, by name.
    pub references: Mutex<HashMap<String, Handle>>,
    pub owner: Owner,
}

impl Module {
    pub fn register(
        context: &Context,
        core: ptxe_runtime::Module,
        is_in_library: bool,
    ) -> Arc<Self> {
        if *IS_EAGER {
            core.compile_all();
        }
        let (owner, managed) = (Owner::default(), core.managed_data().filter(|_| !is_in_library));
        for data in core.data().into_iter().chain(managed) {
            Allocation::new(context.site(), data.clone(), Origin::Module).register(&owner);
        }
        let (context_id, functions, references) = (context.id, Mutex::default(), Mutex::default());
        let make =
            |handle| Self { handle, context_id, core, is_in_library, functions, references, owner };
        MODULES.add(&context.owner, make)
    }

    pub fn function(&self, name: &str) -> Result<Arc<Function>> {
        let mut functions = self.functions.lock();
        if let Some(function) = functions.get(name) {
            return Ok(function.clone());
        }
        let core = self.core.kernel(name)?;
        let make =
            |handle| Function::new(handle, core, self.core.ptx(), self.handle, self.context_id);
        let function = FUNCTIONS.add(&self.owner, make);
        function.is_loaded.store(*IS_EAGER, Relaxed);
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
