"""NVRTC through cuda-bindings and through cuda-core, as PTX and as cubins."""

import ctypes
import sys

import numpy as np
from cuda.bindings import driver, nvrtc
from cuda.core import (
    Device,
    LaunchConfig,
    ManagedMemoryResource,
    PinnedMemoryResource,
    Program,
    ProgramOptions,
    VirtualMemoryResource,
    VirtualMemoryResourceOptions,
    launch,
)
from driver_memory import DeviceArray, checked, start

COUNT = int(sys.argv[1])
SOURCE = """
extern "C" __global__ void saxpy(float a, const float* x, float* y, size_t count) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) y[i] += a * x[i];
}
"""
BLOCKS = -(-COUNT // 96)
x = np.arange(COUNT, dtype=np.float32)


def with_bindings(architecture, get_size, get_image):
    program = checked(nvrtc.nvrtcCreateProgram(SOURCE.encode(), b"saxpy.cu", 0, [], []))
    checked(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=" + architecture]))
    image = bytes(checked(get_size(program)))
    checked(get_image(program, image))
    module = checked(driver.cuModuleLoadData(image))
    kernel = checked(driver.cuModuleGetFunction(module, b"saxpy"))
    y = DeviceArray(np.ones_like(x))
    values = (2.0, DeviceArray(x).data_ptr(), y.data_ptr(), COUNT)
    types = (ctypes.c_float, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
    stream = checked(driver.cuStreamCreate(0))
    checked(driver.cuLaunchKernel(kernel, BLOCKS, 1, 1, 96, 1, 1, 0, stream, (values, types), 0))
    checked(driver.cuStreamSynchronize(stream))
    np.testing.assert_array_equal(y.get(), 2 * x + 1)
    checked(driver.cuModuleUnload(module))


def with_core(target, architecture, memory_of):
    device = Device()
    device.set_current()
    stream = device.create_stream()
    kernel = Program(SOURCE, "c++", ProgramOptions(arch=architecture)).compile(target).get_kernel("saxpy")
    buffer = memory_of(device).allocate(x.nbytes, stream=stream)
    checked(driver.cuMemcpyHtoDAsync(int(buffer.handle), x, x.nbytes, stream.handle))
    y = DeviceArray(np.ones_like(x))
    launch(
        stream,
        LaunchConfig(grid=BLOCKS, block=96),
        kernel,
        np.float32(3),
        buffer,
        y.data_ptr(),
        np.uint64(COUNT),
    )
    stream.sync()
    np.testing.assert_array_equal(y.get(), 3 * x + 1)
    buffer.close(stream)


start()
with_bindings(b"compute_80", nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
with_bindings(b"sm_80", nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
with_core("ptx", "compute_80", lambda device: device.memory_resource)
with_core("ptx", "compute_80", lambda _: PinnedMemoryResource())
with_core("ptx", "compute_80", lambda _: ManagedMemoryResource())
unshared = VirtualMemoryResourceOptions(handle_type=None)
with_core("cubin", "sm_80", lambda device: VirtualMemoryResource(device, unshared))
print("passed")
