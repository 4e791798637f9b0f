"""Triton's products and tensor descriptors, as it writes them for the capability that the device reports.

Its layouts are the second witness of `wgmma`'s descriptors, of fp8 fragments and of the swizzles of tensor maps.
"""

import os

import numpy as np
import triton
import triton.language as tl
from driver_memory import DeviceArray, start
from small_floats import values_of
from triton.tools.tensor_descriptor import TensorDescriptor

CAPABILITY = os.environ["PTXE_CAPABILITY"]


@triton.jit
def product(a, b, result, N: tl.constexpr, K: tl.constexpr, TURNS_A: tl.constexpr, TURNS_B: tl.constexpr, AS: tl.constexpr):
    rows, columns, terms = tl.arange(0, 64)[:, None], tl.arange(0, N)[None, :], tl.arange(0, K)
    left = tl.load(a + (rows + terms[None, :] * 64 if TURNS_A else rows * K + terms[None, :]))
    right = tl.load(b + (terms[:, None] * N + columns if TURNS_B else terms[:, None] + columns * K))
    tl.store(result + rows * N + columns, tl.dot(left.to(AS, bitcast=True), right.to(AS, bitcast=True)))


@triton.jit
def described_product(a, b, result, terms, TILE: tl.constexpr):
    row, total = tl.program_id(0) * TILE, tl.zeros((TILE, TILE), tl.float32)
    for first in range(0, terms, TILE):
        total = tl.dot(a.load([row, first]), b.load([first, 0]), total)
    result.store([row, 0], total.to(tl.float16))


@triton.jit
def doubled_by_own_descriptor(data, rows, columns):
    tiles = tl.make_tensor_descriptor(data, [rows, columns], [columns, 1], [8, 32])
    corner = [tl.program_id(0) * 8, 0]
    tiles.store(corner, tiles.load(corner) * 2)


def stored(values, ty):
    if ty.is_fp8():
        table = values_of("e4m3" if ty == tl.float8e4nv else "e5m2")
        return np.uint8((values[..., None] == table).argmax(-1))
    if ty == tl.bfloat16:
        return np.uint16(np.float32(values).view(np.uint32) >> 16)
    return values.astype({tl.float16: np.float16, tl.float32: np.float32, tl.int8: np.int8}[ty])


def described(values, box):
    array = DeviceArray(values)
    return array, TensorDescriptor(array, list(values.shape), [values.shape[1], 1], box)


start()
generator = np.random.default_rng(1)
triton.set_allocator(lambda size, alignment, stream: DeviceArray(np.zeros(size, np.uint8)))

# The lengths of the lines give each swizzle.
forms = [(tl.float8e4nv, 16, 64, False, False), (tl.float8e5, 32, 32, False, False)]
if CAPABILITY == "9.0":
    forms += [(tl.float16, 16, 64, True, True), (tl.bfloat16, 32, 16, False, True), (tl.float16, 128, 16, False, True)]
    forms += [(tl.float32, 16, 32, False, False), (tl.int8, 32, 64, False, False)]
for ty, n, k, turns_a, turns_b in forms:
    a, b = generator.integers(-4, 5, (64, k)), generator.integers(-4, 5, (k, n))
    factors = [DeviceArray(np.ascontiguousarray(stored(it, ty))) for it in (a.T if turns_a else a, b if turns_b else b.T)]
    result = DeviceArray(np.zeros((64, n), np.float32))
    ptx = product[(1,)](*factors, result, n, k, turns_a, turns_b, ty).asm["ptx"]
    assert ("wgmma" in ptx) == (CAPABILITY == "9.0")
    np.testing.assert_array_equal(result.get(), a @ b, str(ty))

if CAPABILITY != "8.9":
    # Each edge cuts a tile.
    a, b = np.float16(generator.integers(-2, 3, (100, 136))), np.float16(generator.integers(-2, 3, (136, 56)))
    arrays, maps = zip(*(described(it, [64, 64]) for it in (a, b, np.zeros((100, 56), np.float16))), strict=True)
    assert "cp.async.bulk.tensor" in described_product[(2,)](*maps, 136, 64, num_stages=2).asm["ptx"]
    np.testing.assert_array_equal(arrays[2].get(), a @ b)

    values = np.float32(generator.integers(99, size=(13, 28)))
    array = DeviceArray(values)
    assert "tensormap.replace" in doubled_by_own_descriptor[(2,)](array, *values.shape).asm["ptx"]
    np.testing.assert_array_equal(array.get(), values * 2)
print("passed")
