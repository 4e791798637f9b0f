"""Two cards: each runs kernels on its own memory, and copies go between them."""

import subprocess
import sys

import numpy as np
from cuda.bindings import driver
from driver_memory import DeviceArray, checked

DOUBLE = b""".version 8.0
.target sm_80
.address_size 64
.visible .entry double_each(.param .u64 values)
{
    .reg .b64 p; .reg .b32 i, v;
    ld.param.u64 p, [values]; mov.u32 i, %tid.x; mad.wide.u32 p, i, 4, p;
    ld.global.u32 v, [p]; add.u32 v, v, v; st.global.u32 [p], v;
    ret;
}
"""
COUNT = 100


def double(array):
    module = checked(driver.cuModuleLoadData(DOUBLE))
    kernel = checked(driver.cuModuleGetFunction(module, b"double_each"))
    address = np.array([array.data_ptr()], np.uint64)
    arguments = np.array([address.ctypes.data], np.uint64)
    checked(driver.cuLaunchKernel(kernel, 1, 1, 1, COUNT, 1, 1, 0, 0, arguments.ctypes.data, 0))


checked(driver.cuInit(0))
assert checked(driver.cuDeviceGetCount()) == 2
if sys.argv[1:] == ["child"]:
    sys.exit()
subprocess.run([sys.executable, "-B", __file__, "child"], check=True)
assert len({checked(driver.cuDeviceGetPCIBusId(13, card)) for card in (0, 1)}) == 2

values = np.arange(COUNT, dtype=np.uint32)
first, second = (checked(driver.cuDevicePrimaryCtxRetain(card)) for card in (0, 1))
checked(driver.cuCtxSetCurrent(second))
there = DeviceArray(np.zeros_like(values))
checked(driver.cuCtxSetCurrent(first))
here = DeviceArray(values)

double(here)
checked(driver.cuMemcpyPeer(there.address, second, here.address, first, values.nbytes))
checked(driver.cuCtxSetCurrent(second))
double(there)
assert (there.get() == 4 * values).all()

stream = checked(driver.cuStreamCreate(0))
checked(driver.cuMemcpyPeerAsync(here.address, first, there.address, second, 40, stream))
checked(driver.cuStreamSynchronize(stream))
checked(driver.cuCtxSetCurrent(first))
assert (here.get() == np.where(values < 10, 4, 2) * values).all()
print("passed")
