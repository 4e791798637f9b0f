//! The inputs of one kernel's compilation, which no pass changes.

use crate::ir::FunctionId;
use crate::module::Formal;
use crate::{Config, Feature, KernelSignature, Module, Variant};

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

    /// The shape of a cluster, if the launch or the kernel gives one.
    pub fn cluster(&self) -> Option<[u32; 3]> {
        self.variant.cluster.or(self.kernel.cluster_rules.required)
    }

    pub fn cluster_blocks(&self) -> u32 {
        self.cluster().into_iter().flatten().fold(1, u32::saturating_mul)
    }

    /// Whether a warp may spin while the one that it waits for runs.
    pub fn switches_warps(&self) -> bool {
        self.config.has(Feature::IndependentWarps) && self.cluster_blocks() == 1
    }

    /// The kernel's parameters, as they are declared.
    pub fn formals(&self) -> &'a [Formal] {
        &self.module.function(self.function).signature.parameters
    }
}
