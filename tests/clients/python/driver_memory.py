"""Device arrays through cuda-bindings, for clients that have none of their own."""

import numpy as np
from cuda.bindings import driver


def checked(result):
    status, *values = result
    assert int(status) == 0, status
    return values[0] if len(values) == 1 else values


def start():
    checked(driver.cuInit(0))
    checked(driver.cuCtxSetCurrent(checked(driver.cuDevicePrimaryCtxRetain(0))))


class DeviceArray:
    def __init__(self, values):
        self.shape, self.dtype = values.shape, values.dtype
        self.address = checked(driver.cuMemAlloc(values.nbytes))
        checked(driver.cuMemcpyHtoD(self.address, values, values.nbytes))

    def data_ptr(self):
        return int(self.address)

    def get(self):
        values = np.empty(self.shape, self.dtype)
        checked(driver.cuMemcpyDtoH(values, self.address, values.nbytes))
        return values
