//! What ptxe's libraries export, beside the functions of `cuda.h`.

/// What nvcc's generated code calls.
const HOOKS: &str = "__cudaRegisterFatBinary __cudaRegisterFatBinaryEnd __cudaUnregisterFatBinary \
    __cudaRegisterFunction __cudaRegisterVar __cudaRegisterManagedVar __cudaInitModule \
    __cudaRegisterHostVar __cudaRegisterUnifiedTable \
    __cudaPushCallConfiguration __cudaPopCallConfiguration \
    __cudaGetKernel __cudaLaunchKernel __cudaLaunchKernel_ptsz";

/// What NVIDIA's libraries export, and their headers rename or leave out.
const UNDECLARED_IN_12: &str = "cudaGetDeviceProperties \
    cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_ptsz \
    cudaSignalExternalSemaphoresAsync cudaSignalExternalSemaphoresAsync_ptsz \
    cudaWaitExternalSemaphoresAsync cudaWaitExternalSemaphoresAsync_ptsz";
const UNDECLARED_IN_13: &str =
    "__cudaGetProcAddress cudaSubgridCreate cudaSubgridWorkerGridCreate cudaSubgridWorksetCreate";

/// Every function of `libcudart.so.12`, or of `libcudart.so.13`.
pub fn runtime_exports(major: u32) -> impl Iterator<Item = &'static str> {
    let lists = match major {
        12 => [crate::runtime_12::SYMBOLS, HOOKS, UNDECLARED_IN_12],
        _ => [crate::runtime::SYMBOLS, HOOKS, UNDECLARED_IN_13],
    };
    lists.into_iter().flat_map(str::split_whitespace)
}

/// What libcuda's `ptxeDescribeDevice(index, &description)` tells ptxe's NVML. It counts all devices,
/// whatever `CUDA_VISIBLE_DEVICES` says, and needs no `cuInit`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DeviceDescription {
    /// Padded with zeros.
    pub name: [u8; 96],
    pub uuid: [u8; 16],
    /// Domain, bus, device and function.
    pub pci_address: [u32; 4],
    pub pci_device_id: u32,
    pub compute_capability: [i32; 2],
    pub clock_mhz: u32,
    pub memory_clock_mhz: u32,
    pub memory_bus_bits: u32,
    pub total_bytes: u64,
    /// By this process.
    pub used_bytes: u64,
}

/// What libcuda's `ptxeDescribeHardware(&hardware)` tells ptxe's cuBLAS of the current context's device.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Hardware {
    pub cores: u32,
    /// 8 or 16, or 0 if kernels do not get `dpas`.
    pub dpas_width: u32,
    pub has_large_register_file: bool,
    pub is_cpu: bool,
}
