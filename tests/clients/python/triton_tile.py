"""One tile of an f16 product, whose instructions the benchmark counts."""

import numpy as np
import triton
import triton.language as tl
from driver_memory import DeviceArray, start

TILE, DEPTH, STEP = 64, 256, 32


@triton.jit
def matmul(a, b, result, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    span, steps = tl.arange(0, TILE), tl.arange(0, STEP)
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, depth, STEP):
        left = tl.load(a + span[:, None] * depth + first + steps[None, :])
        total = tl.dot(left, tl.load(b + (first + steps[:, None]) * TILE + span[None, :]), total)
    tl.store(result + span[:, None] * TILE + span[None, :], total)


start()
a, b = np.random.default_rng(1).integers(-8, 9, (2, TILE, DEPTH)).astype(np.float16)
b = b.reshape(DEPTH, TILE)
product = DeviceArray(np.zeros((TILE, TILE), np.float32))
matmul[(1,)](DeviceArray(a), DeviceArray(b), product, DEPTH, TILE=TILE, STEP=STEP)
np.testing.assert_array_equal(product.get(), np.float32(a) @ np.float32(b))
