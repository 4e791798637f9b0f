"""Triton, without PyTorch: add, softmax and layer norm."""

import sys

import numpy as np
import triton
import triton.language as tl
from driver_memory import DeviceArray, start

ROWS, COLUMNS = int(sys.argv[1]) // 64, 200


@triton.jit
def add(a, b, result, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    tl.store(result + at, tl.load(a + at, inside) + tl.load(b + at, inside), inside)


@triton.jit
def softmax(source, result, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * columns + column, column < columns
    row = tl.load(source + at, inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(result + at, powers / tl.sum(powers, 0), inside)


@triton.jit
def layer_norm(source, weights, result, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * columns + column, column < columns
    row = tl.load(source + at, inside, other=0.0)
    centred = tl.where(inside, row - tl.sum(row, 0) / columns, 0.0)
    deviation = tl.sqrt(tl.sum(centred * centred, 0) / columns + 1e-5)
    tl.store(result + at, centred / deviation * tl.load(weights + column, inside).to(tl.float32), inside)


start()
generator = np.random.default_rng(1)
a, b = generator.standard_normal((2, ROWS, COLUMNS), np.float32)
weights = generator.random(COLUMNS).astype(np.float16)
source, result = DeviceArray(a), DeviceArray(np.zeros_like(a))

add[(triton.cdiv(a.size, 512),)](source, DeviceArray(b), result, a.size, BLOCK=512)
np.testing.assert_array_equal(result.get(), a + b)

softmax[(ROWS,)](source, result, COLUMNS, BLOCK=256)
np.testing.assert_allclose(result.get(), np.exp(a) / np.exp(a).sum(1, keepdims=True), rtol=1e-5)

layer_norm[(ROWS,)](source, DeviceArray(weights), result, COLUMNS, BLOCK=256)
normalised = (a - a.mean(1, keepdims=True)) / np.sqrt(a.var(1, keepdims=True) + 1e-5)
np.testing.assert_allclose(result.get(), normalised * weights, atol=1e-5)
print("passed")
