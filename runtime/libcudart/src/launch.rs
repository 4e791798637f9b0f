//! Launches, and what can be asked of a kernel.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use crate::prelude::*;
use crate::registry::{any_kernel, function};
use crate::{context, device};

/// What stands between `<<<` and `>>>`.
struct Configuration {
    grid: dim3,
    block: dim3,
    shared_bytes: usize,
    stream: CUstream,
}

thread_local! {
    /// A stack, as a launch's arguments may launch. It has no destructor, as static destructors
    /// may launch too, and so holds no memory while it is empty.
    static CONFIGURATIONS: RefCell<ManuallyDrop<Vec<Configuration>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// The driver calls a launch of an impossible shape an invalid value; the runtime says more.
pub(crate) fn explain_shape(error: cudaError, grid: dim3, block: dim3) -> cudaError {
    let is_within = |extent: u64, limit| {
        let limit = context::device().and_then(|device| device::attribute(limit, device));
        extent > 0 && limit.is_ok_and(|limit| extent <= limit as u64)
    };
    let threads = u64::from(block.x).saturating_mul(u64::from(block.y) * u64::from(block.z));
    let limits = [
        (grid.x.into(), CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
        (grid.y.into(), CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
        (grid.z.into(), CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z),
        (block.x.into(), CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
        (block.y.into(), CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
        (block.z.into(), CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
        (threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
    ];
    let is_bad_shape = error == cudaErrorInvalidValue
        && !limits.into_iter().all(|(extent, limit)| is_within(extent, limit));
    if is_bad_shape { cudaErrorInvalidConfiguration } else { error }
}

fn narrow(shared_bytes: usize) -> Result<u32> {
    shared_bytes.try_into().map_err(|_| cudaErrorInvalidValue)
}

unsafe fn launch(
    config: cudaLaunchConfig_t,
    host: *const c_void,
    arguments: *mut *mut c_void,
) -> Result {
    let (grid, block, config) = (config.gridDim, config.blockDim, for_driver(config)?);
    // Given a kernel, the driver takes the stream's context, which may not be the current one.
    // SAFETY: the caller's pointers are null or valid.
    unsafe { cuLaunchKernelEx(&config, any_kernel(host)?, arguments, null_mut()) }
        .map_err(|error| explain_shape(error, grid, block))
}

fn for_driver(config: cudaLaunchConfig_t) -> Result<CUlaunchConfig> {
    let (grid, block) = (config.gridDim, config.blockDim);
    Ok(CUlaunchConfig {
        gridDimX: grid.x,
        gridDimY: grid.y,
        gridDimZ: grid.z,
        blockDimX: block.x,
        blockDimY: block.y,
        blockDimZ: block.z,
        sharedMemBytes: narrow(config.dynamicSmemBytes)?,
        hStream: config.stream,
        attrs: config.attrs.cast(),
        numAttrs: config.numAttrs,
    })
}

fn plain(
    gridDim: dim3,
    blockDim: dim3,
    shared_bytes: usize,
    stream: CUstream,
) -> cudaLaunchConfig_t {
    cudaLaunchConfig_t {
        gridDim,
        blockDim,
        dynamicSmemBytes: shared_bytes,
        stream,
        ..Default::default()
    }
}

fn attributes(function: CUfunction) -> Result<cudaFuncAttributes> {
    let get = |attribute| {
        let mut value = 0;
        // SAFETY: the pointer is to a local.
        unsafe { cuFuncGetAttribute(&mut value, attribute, function) }.map(|()| value)
    };
    Ok(cudaFuncAttributes {
        sharedSizeBytes: get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
        constSizeBytes: get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)? as usize,
        localSizeBytes: get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize,
        maxThreadsPerBlock: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        numRegs: get(CU_FUNC_ATTRIBUTE_NUM_REGS)?,
        ptxVersion: get(CU_FUNC_ATTRIBUTE_PTX_VERSION)?,
        binaryVersion: get(CU_FUNC_ATTRIBUTE_BINARY_VERSION)?,
        cacheModeCA: get(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA)?,
        maxDynamicSharedSizeBytes: get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?,
        preferredShmemCarveout: get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)?,
        clusterDimMustBeSet: get(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET)?,
        requiredClusterWidth: get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)?,
        requiredClusterHeight: get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT)?,
        requiredClusterDepth: get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)?,
        clusterSchedulingPolicyPreference: get(
            CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        )?,
        nonPortableClusterSizeAllowed: get(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)?,
        ..Default::default()
    })
}

api! {
    nothing fn __cudaPushCallConfiguration(grid: dim3, block: dim3, shared_bytes: usize, stream: CUstream) {
        CONFIGURATIONS.with_borrow_mut(|stack| stack.push(Configuration { grid, block, shared_bytes, stream }));
        Ok(())
    }

    nothing fn __cudaPopCallConfiguration(
        grid: *mut dim3, block: *mut dim3, shared_bytes: *mut usize, stream: *mut CUstream,
    ) {
        let top = CONFIGURATIONS.with_borrow_mut(|stack| {
            let top = stack.pop();
            stack.shrink_to_fit();
            top
        });
        let top = top.ok_or(cudaErrorMissingConfiguration)?;
        write(grid, top.grid)?;
        write(block, top.block)?;
        write(shared_bytes, top.shared_bytes)?;
        write(stream, top.stream)
    }

    // nvcc's stub asks once and keeps the answer, so it is the host function, which cannot fail.
    nothing fn __cudaGetKernel(kernel: *mut *const c_void, host: *const c_void) {
        write(kernel, host)
    }

    context fn __cudaLaunchKernel | __cudaLaunchKernel_ptsz(
        host: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void,
        shared_bytes: usize, stream: CUstream,
    ) {
        launch(plain(grid, block, shared_bytes, stream), host, arguments)
    }

    context fn cudaLaunchKernel | cudaLaunchKernel_ptsz(
        host: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void,
        shared_bytes: usize, stream: CUstream,
    ) {
        launch(plain(grid, block, shared_bytes, stream), host, arguments)
    }

    context fn cudaLaunchKernelExC | cudaLaunchKernelExC_ptsz(
        config: *const cudaLaunchConfig_t, host: *const c_void, arguments: *mut *mut c_void,
    ) {
        launch(read(config)?, host, arguments)
    }

    context fn cudaLaunchCooperativeKernel | cudaLaunchCooperativeKernel_ptsz(
        host: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void,
        shared_bytes: usize, stream: CUstream,
    ) {
        cuLaunchCooperativeKernel(
            any_kernel(host)?, grid.x, grid.y, grid.z, block.x, block.y, block.z,
            narrow(shared_bytes)?, stream, arguments,
        )
        .map_err(|error| explain_shape(error, grid, block))
    }

    context fn cudaFuncGetAttributes(result: *mut cudaFuncAttributes, host: *const c_void) {
        write(result, attributes(function(host)?)?)
    }

    context fn cudaFuncSetAttribute(host: *const c_void, attribute: CUfunction_attribute, value: i32) {
        cuFuncSetAttribute(function(host)?, attribute, value)
    }

    context fn cudaFuncSetCacheConfig(host: *const c_void, config: CUfunc_cache) {
        cuFuncSetCacheConfig(function(host)?, config)
    }

    context fn cudaFuncSetSharedMemConfig(host: *const c_void, config: CUsharedconfig) {
        cuFuncSetSharedMemConfig(function(host)?, config)
    }

    context fn cudaFuncGetName(name: *mut *const c_char, host: *const c_void) {
        cuFuncGetName(name, function(host)?)
    }

    context fn cudaFuncGetParamInfo(host: *const c_void, index: usize, offset: *mut usize, size: *mut usize) {
        cuFuncGetParamInfo(function(host)?, index, offset, size)
    }

    context fn cudaFuncGetParamCount(host: *const c_void, count: *mut usize) {
        cuFuncGetParamCount(function(host)?, count)
    }

    context fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut i32, host: *const c_void, threads: i32, shared_bytes: usize,
    ) {
        cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function(host)?, threads, shared_bytes)
    }

    context fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: *mut i32, host: *const c_void, threads: i32, shared_bytes: usize, flags: u32,
    ) {
        let function = function(host)?;
        cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, flags)
    }

    context fn cudaOccupancyMaxPotentialClusterSize(
        blocks: *mut i32, host: *const c_void, config: *const cudaLaunchConfig_t,
    ) {
        cuOccupancyMaxPotentialClusterSize(blocks, function(host)?, &for_driver(read(config)?)?)
    }

    context fn cudaOccupancyMaxActiveClusters(
        clusters: *mut i32, host: *const c_void, config: *const cudaLaunchConfig_t,
    ) {
        cuOccupancyMaxActiveClusters(clusters, function(host)?, &for_driver(read(config)?)?)
    }

    context fn cudaOccupancyAvailableDynamicSMemPerBlock(
        shared_bytes: *mut usize, host: *const c_void, blocks: i32, threads: i32,
    ) {
        cuOccupancyAvailableDynamicSMemPerBlock(shared_bytes, function(host)?, blocks, threads)
    }
}
