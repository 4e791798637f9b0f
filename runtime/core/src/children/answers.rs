//! What a kernel may ask about its device, and about other kernels. `device_queries.ptx` in
//! `intrinsics/routines` has the layout.

use crate::{Kernel, Limit, Result};

/// Only for these calls must other kernels be compiled before their parent starts.
const QUERIES_OF_KERNELS: [&str; 2] = ["__cudaCDP2FuncGetAttributes", "__cudaCDP2Occupancy"];
/// As the host's calls report them.
const REGISTERS_PER_THREAD: u32 = 32;
const NO_CARVEOUT: u32 = u32::MAX;

/// The answers that only the CUDA API knows. Without it there are no devices to ask about.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Answers {
    pub ordinal: u32,
    pub cache_config: u32,
    /// For each device, as many values as there are attributes.
    pub attributes: Vec<Vec<i32>>,
}

impl Kernel {
    pub(super) fn answers(&self) -> Result<Vec<u32>> {
        let (context, ptx) = (self.context(), &self.module().ptx);
        let (answers, device) = (context.0.answers.lock().clone(), context.device().properties());
        let kernels = self.describe_kernels()?;
        // PTX 9 came with CUDA 13.
        let runtime_version = if ptx.version().0 < 9 { 12090 } else { 13050 };
        let mut words = vec![
            answers.ordinal,
            answers.attributes.len() as u32,
            runtime_version,
            answers.cache_config,
            answers.attributes.first().map_or(0, Vec::len) as u32,
            kernels.len() as u32,
            device.threads_per_core,
            device.max_shared_bytes,
        ];
        let limits = [Limit::Stack, Limit::Printf, Limit::Heap, Limit::ChildLaunches];
        words.extend(bytemuck::cast_slice(&limits.map(|limit| context.limit(limit))) as &[u32]);
        words.extend(kernels.as_flattened());
        words.extend(answers.attributes.iter().flatten().map(|&value| value as u32));
        Ok(words)
    }

    /// For each kernel, its address and the start of a `cudaFuncAttributes`.
    fn describe_kernels(&self) -> Result<Vec<[u32; 20]>> {
        let ptx = &self.module().ptx;
        if !QUERIES_OF_KERNELS.iter().any(|name| ptx.declares(name)) {
            return Ok(Vec::new());
        }
        let pointers: Vec<u64> = ptx.kernel_pointers(self.data_address()).collect();
        let kernels = pointers.iter().map(|&it| self.child_at(it)).collect::<Result<Vec<_>>>()?;
        let launches = kernels.iter().map(|kernel| (kernel, kernel.usual_shape()));
        Kernel::compile_together(self.context().device(), launches);
        let capability = self.context().device().capability();
        let capability = u32::from(capability.major) * 10 + u32::from(capability.minor);
        // One that does not compile is no valid function, and costs no other.
        let describe = |(pointer, kernel): (u64, &Kernel)| {
            let (limits, rules) = (kernel.limits().ok()?, kernel.signature().cluster_rules);
            let [width, height, depth] = rules.required.unwrap_or_default();
            let sizes =
                [limits.static_shared_bytes, ptx.constant_bytes() as u32, limits.local_bytes];
            let mut words = vec![pointer as u32, (pointer >> 32) as u32];
            words.extend(sizes.into_iter().flat_map(|size| [size, 0]));
            words.extend([limits.max_block_threads, REGISTERS_PER_THREAD, ptx.architecture()]);
            words.extend([capability, 0, limits.max_dynamic_shared_bytes, NO_CARVEOUT]);
            words.extend([rules.is_explicit.into(), width, height, depth, 0]);
            words.try_into().ok()
        };
        Ok(pointers.into_iter().zip(&kernels).filter_map(describe).collect())
    }
}
