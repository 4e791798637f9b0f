"""One handle of cuBLAS."""

import contextlib
import ctypes

import numpy as np
from device import Array, call, create, stored

library = ctypes.CDLL("libcublas.so.12")
handle = create(library, "cublasCreate_v2")
on_device = False


def blas(name, *arguments, status=0):
    call(library, "cublas" + name, handle, *arguments, status=status)


def scalar(value, letter):
    values = np.atleast_1d(value if letter in "CZ" else np.real(value))
    return Array(values, letter) if on_device else stored(values, letter)


def value_of(result):
    return (result.get() if on_device else result).squeeze()


@contextlib.contextmanager
def pointers_on_device(are_there=True):
    global on_device
    on_device = are_there
    blas("SetPointerMode_v2", int(are_there))
    yield
    on_device = False
    blas("SetPointerMode_v2", 0)
