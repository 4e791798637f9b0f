//! The inputs of one kernel's compilation, which no pass changes.

use crate::ir::FunctionId;
use crate::module::Formal;
use crate::{Config, KernelSignature, Module, Variant};

#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub config: &'a Config,
    pub variant: Variant,
    pub kernel: &'a KernelSignature,
    /// The kernel's own function. For a mere validation, any function.
    pub function: FunctionId,
}

impl<'a> Unit<'a> {
    /// None if the module has no such kernel.
    pub fn of(
        module: &'a Module,
        name: &str,
        config: &'a Config,
        variant: Variant,
    ) -> Option<Self> {
        let (kernel, function) = module.kernel_function(name)?;
        Some(Self { module, config, variant, kernel, function })
    }

    /// The kernel's parameters, as they are declared.
    pub fn formals(&self) -> &'a [Formal] {
        &self.module.function(self.function).signature.parameters
    }
}
