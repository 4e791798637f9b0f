"""One tile of an f16 product, whose instructions the benchmark counts. With an argument, it loads through descriptors."""

import sys

import numpy as np
import triton
import triton.language as tl
from driver_memory import DeviceArray, start
from triton.tools.tensor_descriptor import TensorDescriptor

TILE, DEPTH, STEP = 64, 256, 32


@triton.jit
def matmul(a, b, result, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    span, steps = tl.arange(0, TILE), tl.arange(0, STEP)
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, depth, STEP):
        left = tl.load(a + span[:, None] * depth + first + steps[None, :])
        total = tl.dot(left, tl.load(b + (first + steps[:, None]) * TILE + span[None, :]), total)
    tl.store(result + span[:, None] * TILE + span[None, :], total)


@triton.jit
def described_matmul(a, b, result, depth, TILE: tl.constexpr, STEP: tl.constexpr):
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, depth, STEP):
        total = tl.dot(a.load([0, first]), b.load([first, 0]), total)
    result.store([0, 0], total)


start()
a, b = np.random.default_rng(1).integers(-8, 9, (2, TILE, DEPTH)).astype(np.float16)
b = b.reshape(DEPTH, TILE)
arrays = [DeviceArray(it) for it in (a, b, np.zeros((TILE, TILE), np.float32))]
if sys.argv[1:]:
    boxes = [TILE, STEP], [STEP, TILE], [TILE, TILE]
    maps = [TensorDescriptor(it, list(it.shape), [it.shape[1], 1], box) for it, box in zip(arrays, boxes, strict=True)]
    described_matmul[(1,)](*maps, DEPTH, TILE=TILE, STEP=STEP)
else:
    matmul[(1,)](*arrays, DEPTH, TILE=TILE, STEP=STEP)
np.testing.assert_array_equal(arrays[2].get(), np.float32(a) @ np.float32(b))
