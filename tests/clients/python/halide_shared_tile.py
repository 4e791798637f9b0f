"""Halide stages a tile in shared memory, for which its PTX declares no variable."""

import halide as hl
import numpy as np

x, y, xo, yo, xi, yi = (hl.Var(name) for name in ["x", "y", "xo", "yo", "xi", "yi"])
tile, total = hl.Func("tile"), hl.Func("total")
tile[x, y] = 3 * x + y
total[x, y] = tile[x, y] + tile[x + 1, y] + tile[x, y + 1]
total.gpu_tile(x, y, xo, yo, xi, yi, 8, 8)
tile.compute_at(total, xo).gpu_threads(x, y)

target = hl.get_host_target().with_feature(hl.TargetFeature.CUDA).with_feature(hl.TargetFeature.CUDACapability80)
result = total.realize([32, 32], target)
result.copy_to_host()
rows, columns = np.mgrid[:32, :32]
assert (np.array(result) == 9 * columns + 3 * rows + 4).all()
print("passed")
