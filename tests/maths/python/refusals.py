"""cuBLAS's statuses for bad arguments, by its manual. No such call may write."""

import numpy as np
from blas import blas, library, scalar
from device import Array, call, captured, create, matrices

NOT_INITIALIZED, INVALID_VALUE, NOT_SUPPORTED = 1, 7, 15
values, one = np.arange(32).reshape(2, 4, 4), scalar(1, "S")
a, c, infos = matrices(values, "S"), matrices(values, "S"), Array([5, 5], "I")
first, sizes = np.zeros(1, np.int32), np.array([4, 4], np.int32)
grouped = [sizes * 0, sizes * 0, sizes, sizes, sizes, scalar([1, 1], "S"), a.list, sizes, a.list, sizes]

# A call that would work, and values for single arguments that spoil it.
for name, good, faults in [
    ("Sgemm_v2", [0, 1, 4, 4, 4, one, a, 4, a, 4, one, c, 4], {0: 3, 1: -1, 2: -1, 4: -1, 5: 0, 6: 0, 7: 3, 9: 3, 10: 0, 11: 0, 12: 3}),
    ("Sgemm_v2_64", [0, 0, 4, 4, 4, one, a, 4, a, 4, one, c, 4], {3: -(2**40), 2: 2**32 + 4}),
    ("SgemmStridedBatched", [0, 0, 4, 4, 4, one, a, 4, 16, a, 4, 16, one, c, 4, 16, 2], {16: -1}),
    ("SgemmGroupedBatched", [*grouped, scalar([1, 1], "S"), c.list, sizes, 2, sizes // 4], {7: sizes - [0, 1], 13: -1}),
    ("GemmEx", [0, 0, 4, 4, 4, one, a, 0, 4, a, 0, 4, one, c, 0, 4, 68, -1], {16: 200, 17: 50}),
    ("Sgemv_v2", [0, 4, 4, one, a, 4, a, 1, one, c, 1], {0: 7, 1: -1, 5: 3, 7: 0, 10: 0}),
    ("Sger_v2", [4, 4, one, a, 1, a, 1, c, 4], {0: -1, 4: 0, 6: 0, 8: 3}),
    ("Sgeam", [0, 0, 4, 4, one, c, 4, one, a, 4, c, 4], {0: 1, 6: 5, 9: 3, 11: 3}),
    ("Sdgmm", [0, 4, 4, a, 4, a, 1, c, 4], {0: 2, 1: -1, 5: 0, 8: 3}),
    ("Ssyrk_v2", [0, 0, 4, 4, one, a, 4, one, c, 4], {0: 2, 1: 3, 3: -1, 6: 3, 9: 3}),
    ("Strsm_v2", [0, 0, 0, 0, 4, 4, scalar(2, "S"), a, 4, c, 4], {0: 2, 1: 2, 2: 3, 3: 2, 7: 0, 8: 3, 10: 3}),
    ("SgetrfBatched", [4, c.list, 4, None, infos, 2], {0: -1, 1: 0, 2: 3, 4: 0, 5: -1}),
    ("SgetriBatched", [4, a.list, 4, None, c.list, 4, infos, 2], {0: -1, 2: 3, 5: 3}),
    ("SgetrsBatched", [0, 4, 4, a.list, 4, None, c.list, 4, first, 2], {0: 3, 7: 3}),
    ("Saxpy_v2", [4, one, a, 1, c, 1], {1: 0, 2: 0}),
    ("Sdot_v2", [4, a, 1, a, 1, one], {5: 0}),
    ("SetPointerMode_v2", [0], {0: 2}),
    ("SetMathMode", [0], {0: 5}),
    ("SetWorkspace_v2", [a, 64], {0: a.address + 4}),
]:
    for place, value in faults.items():
        value = value.astype(np.int32) if isinstance(value, np.ndarray) else value
        blas(name, *good[:place], value, *good[place + 1 :], status=INVALID_VALUE)
    call(library, "cublas" + name, 0, *good, status=NOT_INITIALIZED)
assert first == -8

# Mixed factors, an f64 result of f32, and 8-bit floats.
for types in [(2, 0, 0), (0, 0, 1), (28, 28, 0)]:
    blas("GemmEx", 0, 0, 4, 4, 4, one, a, types[0], 4, a, types[1], 4, one, c, types[2], 4, 68, -1, status=NOT_SUPPORTED)

# Lengths and increments that mean no work.
blas("Sscal_v2", 4, scalar(2, "S"), c, 0)
blas("Saxpy_v2", -1, one, a, 1, c, 1)
blas("Sgemv_v2", 0, 4, 0, one, a, 4, a, 1, scalar(0, "S"), c, 1)


def wait_in_a_capture(stream):
    blas("SetStream_v2", stream)
    blas("Sdot_v2", 4, a, 1, a, 1, one, status=NOT_SUPPORTED)


captured(wait_in_a_capture)
stale = create(library, "cublasCreate_v2")
call(library, "cublasDestroy_v2", stale)
call(library, "cublasSscal_v2", stale, 4, one, c, 1, status=NOT_INITIALIZED)
c.check(values)
infos.check([5, 5])
assert one == 1
print("passed")
