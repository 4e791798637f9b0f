"""Warp, whose runtime is linked in and stripped, beside NumPy."""

import tempfile

import numpy as np
import warp as wp

COUNT, TILE = 1024, 64
wp.config.log_level = wp.LOG_WARNING
wp.config.kernel_cache_dir = (cache := tempfile.TemporaryDirectory()).name


@wp.kernel
def loss(x: wp.array(dtype=float), total: wp.array(dtype=float)):
    value = x[wp.tid()]
    wp.atomic_add(total, 0, value * wp.sin(value))


@wp.kernel
def sum_tiles(x: wp.array(dtype=float), sums: wp.array(dtype=float)):
    tile = wp.tid()
    wp.tile_store(sums, wp.tile_sum(wp.tile_load(x, shape=TILE, offset=tile * TILE)), offset=tile)


wp.set_device("cuda:0")
values = np.random.default_rng(1).standard_normal(COUNT).astype(np.float32)
x, total = wp.array(values, requires_grad=True), wp.zeros(1, requires_grad=True)
with wp.Tape() as tape:
    wp.launch(loss, COUNT, [x, total])
tape.backward(total)
expected = (values * np.sin(values)).sum()
np.testing.assert_allclose(total.numpy(), [expected], 1e-4)
np.testing.assert_allclose(x.grad.numpy(), np.sin(values) + values * np.cos(values), atol=1e-5)

with wp.ScopedCapture() as capture:
    wp.launch(loss, COUNT, [x, total])
wp.capture_launch(capture.graph)
np.testing.assert_allclose(total.numpy(), [2 * expected], 1e-4)

sums = wp.zeros(COUNT // TILE)
wp.launch_tiled(sum_tiles, dim=[COUNT // TILE], inputs=[x, sums], block_dim=TILE)
np.testing.assert_allclose(sums.numpy(), values.reshape(-1, TILE).sum(1), atol=1e-4)

numbers = np.arange(COUNT, dtype=np.int32) % 7
scanned = wp.zeros(COUNT, dtype=int)
wp.utils.array_scan(wp.array(numbers), scanned)
np.testing.assert_array_equal(scanned.numpy(), numbers.cumsum())
print("passed")
