"""cuRAND. A second argument is NVIDIA's library, whose host generators then referee, number by number."""

import ctypes
import itertools
import sys

import numpy as np
from device import Array, call, create, share

ours = ctypes.CDLL("libcurand.so.10")
XORWOW, MRG32K3A, PHILOX = 101, 121, 161
KINDS = {"": np.uint32, "Poisson": np.uint32}
KINDS |= {name: np.float32 for name in ("Uniform", "Normal", "LogNormal")}
KINDS |= {name + "Double": np.float64 for name in ("Uniform", "Normal", "LogNormal")}


def generator(engine, seed, offset=0, order=101):
    handle = create(ours, "curandCreateGeneratorHost", engine)
    call(ours, "curandSetPseudoRandomGeneratorSeed", handle, seed)
    call(ours, "curandSetGeneratorOffset", handle, offset)
    call(ours, "curandSetGeneratorOrdering", handle, order)
    return handle


def draw(handle, kind, count, *numbers, status=0):
    values = np.zeros(count, KINDS[kind])
    number = ctypes.c_float if values.dtype == np.float32 else ctypes.c_double
    call(ours, "curandGenerate" + kind, handle, values, count, *map(number, numbers), status=status)
    return values
