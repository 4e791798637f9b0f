"""For the benchmarks: the least seconds of a square product of the given size, by cuBLAS and then by NumPy."""

import functools
import sys
import timeit

from blas import blas, scalar
from device import DATA_TYPES, call, cuda, integers, matrices

size = int(sys.argv[1])
values = integers("S", size, size)


def report(name, work):
    print(name, min(timeit.repeat(work, number=1, repeat=10)))


def multiply(a, c, computation):
    left, result = ([it, DATA_TYPES[it.letter], size] for it in (a, c))
    one, zero = scalar(1, c.letter), scalar(0, c.letter)
    blas("GemmEx", 0, 0, size, size, size, one, *left, *left, zero, *result, computation, -1)
    call(cuda, "cuCtxSynchronize")


for name, letters, computation in [("f16", "HS", 68), ("bf16", "TS", 68), ("int8", "BI", 72), ("tf32", "SS", 77), ("f32", "SS", 68)]:
    report(name, functools.partial(multiply, *(matrices(values, it) for it in letters), computation))
left, right = values.astype("f4"), values.T.astype("f4", "C")
report("f32 by OpenBLAS, on the host", lambda: left @ right)
