//! What a device says of itself, in CUDA's terms.

use ptxe_runtime::Properties;
use ptxe_runtime::compiler::MAX_SHARED_BYTES;

use crate::calls::texture;
use crate::objects::device;
use crate::prelude::*;

/// Intel's compiler fits a kernel to its block, so registers never limit a launch. These are the
/// figures of compute capability 8.0, under which programs' own arithmetic comes to the same end.
pub const REGISTERS_PER_BLOCK: u64 = 65536;
pub const MAX_BLOCKS_PER_CORE: u32 = 32;

pub fn cuDeviceGetAttribute(
    value: Out<i32>,
    attribute: CUdevice_attribute,
    device: CUdevice,
) -> Result {
    let properties = device::get(device)?.properties();
    ensure((1..CU_DEVICE_ATTRIBUTE_MAX).contains(&attribute))?;
    value.set(value_of(properties, attribute))
}

pub fn all_values(device: &Properties) -> Vec<i32> {
    (0..CU_DEVICE_ATTRIBUTE_MAX).map(|attribute| value_of(device, attribute)).collect()
}

fn value_of(device: &Properties, attribute: CUdevice_attribute) -> i32 {
    match attribute {
        CU_DEVICE_ATTRIBUTE_NUMA_ID | CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID => -1,
        _ => i32::try_from(describe(device, attribute)).unwrap_or(i32::MAX),
    }
}

fn describe(device: &Properties, attribute: CUdevice_attribute) -> u64 {
    let [domain, bus, slot, _] = device.pci_address.unwrap_or_default();
    match attribute {
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => device::capability()[0] as u64,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => device::capability()[1] as u64,
        CU_DEVICE_ATTRIBUTE_WARP_SIZE => 32,
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK => device.max_block_threads.into(),
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => device.max_block[0].into(),
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => device.max_block[1].into(),
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => device.max_block[2].into(),
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => device.max_grid[0].into(),
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y => device.max_grid[1].into(),
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => device.max_grid[2].into(),
        // Code for later cards counts on their room. Otherwise a program should keep to what is fast.
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
        | CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR
            if device::capability()[0] >= 9 =>
        {
            MAX_SHARED_BYTES.into()
        }
        // Triton aborts if a device claims much more than any of NVIDIA's.
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK
        | CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
        | CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => {
            device.max_shared_bytes.min(MAX_SHARED_BYTES).into()
        }
        CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK
        | CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR => REGISTERS_PER_BLOCK,
        CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY => 64 << 10,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
        | CU_DEVICE_ATTRIBUTE_LOCALITY_DOMAIN_MULTIPROCESSOR_COUNT => device.cores.into(),
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR => device.threads_per_core.into(),
        CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR => MAX_BLOCKS_PER_CORE.into(),
        CU_DEVICE_ATTRIBUTE_CLOCK_RATE => u64::from(device.clock_mhz) * 1000,
        CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE => u64::from(device.memory_clock_mhz) * 1000,
        CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH => device.memory_bus_bits.into(),
        CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => device.cache_bytes,
        CU_DEVICE_ATTRIBUTE_MAX_PITCH => i32::MAX as u64,
        CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT | CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT => {
            texture::ALIGNMENT
        }
        CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT => texture::PITCH_ALIGNMENT as u64,
        CU_DEVICE_ATTRIBUTE_INTEGRATED => device.is_integrated.into(),
        CU_DEVICE_ATTRIBUTE_ECC_ENABLED => device.has_ecc.into(),
        CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID => domain.into(),
        CU_DEVICE_ATTRIBUTE_PCI_BUS_ID => bus.into(),
        CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID => slot.into(),
        CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS => device.has_concurrent_shared_access.into(),
        CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED => device.has_host_memory_atomics.into(),
        CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH => device.has_cooperative_launch.into(),
        // Level Zero does not tell the ratio, so these are orders of magnitude.
        CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO if device.has_fp64 => 8,
        CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => 64,
        CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT
        | CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
        | CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS
        | CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM
        | CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR
        | CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH
        | CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS
        | CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_GPU_OVERLAP
        | CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_LOCALITY_DOMAIN_COUNT
        | CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
        | CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT
        | CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
        | CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED => 1,
        // Every other feature is absent.
        _ => texture::limit(attribute).unwrap_or(0) as u64,
    }
}

pub fn cuDeviceGetProperties(out: Out<CUdevprop>, device: CUdevice) -> Result {
    let properties = device::get(device)?.properties();
    let get = |attribute| value_of(properties, attribute);
    out.set(CUdevprop {
        maxThreadsPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        maxThreadsDim: [0, 1, 2].map(|axis| get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis)),
        maxGridSize: [0, 1, 2].map(|axis| get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis)),
        sharedMemPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        totalConstantMemory: get(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
        SIMDWidth: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
        memPitch: get(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
        regsPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
        clockRate: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
        textureAlign: get(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT),
    })
}
