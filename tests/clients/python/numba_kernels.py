"""numba-cuda: shared memory, atomics, warp operations, reductions, grid barriers and random numbers."""

import sys
import warnings

import numpy as np
from numba import cuda, float32
from numba.cuda.cudadrv.driver import _have_nvjitlink
from numba.cuda.random import (
    create_xoroshiro128p_states,
    xoroshiro128p_next,
    xoroshiro128p_uniform_float32,
)

warnings.filterwarnings("ignore", message=".*(under-utilization|copy overhead).*")
COUNT = int(sys.argv[1])
TILE = 8


@cuda.jit
def transpose(source, result):
    tile = cuda.shared.array((TILE, TILE), float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    left, top = cuda.blockIdx.x * TILE, cuda.blockIdx.y * TILE
    tile[y, x] = source[top + y, left + x]
    cuda.syncthreads()
    result[left + y, top + x] = tile[x, y]


@cuda.jit
def summarise(values, histogram, warp_sums, ballots):
    i = cuda.grid(1)
    value = values[i]
    cuda.atomic.add(histogram, value % histogram.size, 1)
    ballot = cuda.ballot_sync(0xFFFFFFFF, value % 2 == 1)
    for step in (16, 8, 4, 2, 1):
        value += cuda.shfl_down_sync(0xFFFFFFFF, value, step)
    if cuda.laneid == 0:
        warp_sums[i // 32] = value
        ballots[i // 32] = ballot


@cuda.jit
def reverse_each_row_into_the_next(rows):
    grid, i = cuda.cg.this_grid(), cuda.grid(1)
    for row in range(1, rows.shape[0]):
        rows[row, i] = rows[row - 1, rows.shape[1] - 1 - i] + 1
        grid.sync()


@cuda.jit
def draw(states, result):
    i = cuda.grid(1)
    result[i] = xoroshiro128p_uniform_float32(states, i)


assert _have_nvjitlink()
generator = np.random.default_rng(1)

matrix = generator.random((16, 24), np.float32)
transposed = cuda.device_array((24, 16), np.float32)
transpose[(3, 2), (TILE, TILE)](cuda.to_device(matrix), transposed)
np.testing.assert_array_equal(transposed.copy_to_host(), matrix.T)
assert list(transpose.get_shared_mem_per_block().values()) == [4 * TILE * TILE]

values = generator.integers(0, 1000, COUNT)
histogram = np.zeros(17, np.float64)
warp_sums, ballots = np.zeros(COUNT // 32, np.int64), np.zeros(COUNT // 32, np.uint32)
summarise[COUNT // 64, 64](values, histogram, warp_sums, ballots)
np.testing.assert_array_equal(histogram, np.bincount(values % 17))
np.testing.assert_array_equal(warp_sums, values.reshape(-1, 32).sum(axis=1))
np.testing.assert_array_equal(ballots, (values.reshape(-1, 32) % 2 << np.arange(32)).sum(axis=1))

assert cuda.reduce(lambda a, b: a + b)(values) == values.sum()

blocks = min(2, cuda.get_current_device().MULTIPROCESSOR_COUNT)
rows = np.tile(np.arange(blocks * 64), (4, 1))
reverse_each_row_into_the_next[blocks, 64](rows)
np.testing.assert_array_equal(rows[3], rows[0, ::-1] + 3)

# Numba's generator also runs on the host, which gives the expected draws.
states = create_xoroshiro128p_states(64, seed=1)
host_states = states.copy_to_host()
expected = [(xoroshiro128p_next(host_states, i) >> 11) * 2.0**-53 for i in range(64)]
draws = np.zeros(64, np.float32)
draw[2, 32](states, draws)
np.testing.assert_array_equal(draws, np.float32(expected))
print("passed")
