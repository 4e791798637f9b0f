"""CuPy as pip installs it, beside NumPy: all that needs none of NVIDIA's maths libraries."""

import sys

import cupy as cp
import numpy as np

COUNT = int(sys.argv[1])
x = np.random.default_rng(1).standard_normal(COUNT).astype(np.float32)
keys = np.random.default_rng(2).permutation(COUNT).astype(np.int32)


def agree(compute, *arrays, tolerance=0.0):
    found = compute(cp, *map(cp.asarray, arrays))
    np.testing.assert_allclose(cp.asnumpy(found), compute(np, *arrays), tolerance, tolerance)


agree(lambda xp, a: xp.exp(a) * xp.sin(a) + 1, x, tolerance=1e-5)
agree(lambda xp, a: a.sum(), x, tolerance=1e-3)
agree(lambda xp, a: a.reshape(-1, 16).max(axis=1), x)
agree(lambda xp, a: a.argmin(), x)
agree(lambda xp, a: xp.cumsum(a % 7), keys)
agree(lambda xp, a: a[a > 1], x)
agree(lambda xp, a, order: a[order], x, keys)
agree(lambda xp, a: xp.concatenate([a.reshape(-1, 16).T.ravel(), a[::-3]]), x)
agree(lambda xp, a: xp.bincount(a % 10), keys)
agree(lambda xp, a: xp.sort(a), x)
agree(lambda xp, a: xp.argsort(a), keys)
agree(lambda xp, a: (a.astype(xp.float16) * 2).astype(xp.float64), x)

on_device = cp.asarray(x)
assert 0 < on_device.data.ptr < 2**63

doubled = cp.empty_like(on_device)
source = "extern \"C\" __global__ void twice(const float *a, float *b) { b[blockIdx.x] = 2 * a[blockIdx.x]; }"
cp.RawKernel(source, "twice")((COUNT,), (1,), (on_device, doubled))
np.testing.assert_array_equal(doubled.get(), 2 * x)


@cp.fuse()
def fused(a):
    return -a + a * 4


np.testing.assert_array_equal(fused(on_device).get(), -x + x * 4)

stream = cp.cuda.Stream(non_blocking=True)
with stream:
    doubled += on_device
    stream.begin_capture()
    doubled += on_device
    graph = stream.end_capture()
    graph.launch()
stream.synchronize()
np.testing.assert_array_equal(doubled.get(), 2 * x + x + x)

uniform = cp.random.default_rng(1).random(COUNT).get()
assert abs(uniform.mean() - 0.5) < 0.08 and len(set(uniform)) == COUNT
print("passed")
