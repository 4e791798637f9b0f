"""Triton's matrix products, which need mma, ldmatrix and cp.async: matmul and fused attention."""

import numpy as np
import triton
import triton.language as tl
from driver_memory import DeviceArray, start

SIZE, TILE = 64, 32


@triton.jit
def matmul(a, b, result, size, TILE: tl.constexpr):
    span = tl.arange(0, TILE)
    rows, columns = tl.program_id(0) * TILE + span[:, None], tl.program_id(1) * TILE + span[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, size, TILE):
        left = tl.load(a + rows * size + first + span[None, :])
        total = tl.dot(left, tl.load(b + (first + span[:, None]) * size + columns), total)
    tl.store(result + rows * size + columns, total)


@triton.jit
def attention(queries, keys, values, result, length, TILE: tl.constexpr):
    span = tl.arange(0, TILE)
    tile = span[:, None] * TILE + span[None, :]
    own = tl.program_id(0) * TILE * TILE + tile
    query = tl.load(queries + own)
    peak, weight = tl.full((TILE,), -float("inf"), tl.float32), tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, length, TILE):
        scores = tl.dot(query, tl.trans(tl.load(keys + first * TILE + tile)))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        powers, decay = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        total = tl.dot(powers.to(tl.float16), tl.load(values + first * TILE + tile), total * decay[:, None])
        peak, weight = new_peak, weight * decay + tl.sum(powers, 1)
    tl.store(result + own, total / weight[:, None])


start()
generator = np.random.default_rng(1)

a, b = generator.integers(-8, 9, (2, SIZE, SIZE)).astype(np.float16)
product = DeviceArray(np.zeros((SIZE, SIZE), np.float32))
matmul[(SIZE // TILE, SIZE // TILE)](DeviceArray(a), DeviceArray(b), product, SIZE, TILE=TILE)
np.testing.assert_array_equal(product.get(), np.float32(a) @ np.float32(b))

inputs = (generator.standard_normal((3, SIZE, TILE)) / 2).astype(np.float16)
attended = DeviceArray(np.zeros((SIZE, TILE), np.float32))
attention[(SIZE // TILE,)](*map(DeviceArray, inputs), attended, SIZE, TILE=TILE)
queries, keys, values = np.float64(inputs)
powers = np.exp(queries @ keys.T)
np.testing.assert_allclose(attended.get(), powers / powers.sum(1, keepdims=True) @ values, atol=1e-3)
print("passed")
