"""CuPy's matmul, einsum, random and fft, beside NumPy."""

import cupy as cp
import numpy as np

random = np.random.default_rng(1)


def agree(compute, dtype, *shapes):
    parts = [random.integers(-3, 4, (2, *shape)) for shape in shapes]
    arrays = [(it[0] + 1j * it[1] if np.dtype(dtype).kind == "c" else it[0]).astype(dtype) for it in parts]
    expected = compute(np, *arrays)
    found = cp.asnumpy(compute(cp, *map(cp.asarray, arrays)))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * abs(expected).max())


for dtype in ("float16", "float32", "float64", "complex64", "int32"):
    agree(lambda xp, a, b: a @ b, dtype, (70, 50), (50, 40))
    agree(lambda xp, a, b: a.swapaxes(-1, -2) @ b, dtype, (2, 1, 20, 30), (3, 20, 10))
agree(lambda xp, a, b: xp.einsum("bij,kj->bki", a, b), "float32", (3, 20, 30), (10, 30))
agree(lambda xp, a, b, c: xp.einsum("ij,jk,kl", a, b, c, optimize=True), "float64", (9, 8), (8, 7), (7, 6))
agree(lambda xp, a: xp.fft.fft(a), "complex64", (3, 100))
agree(lambda xp, a: xp.fft.ifft(a, axis=0), "complex128", (37, 3))
agree(lambda xp, a: xp.fft.rfft2(a), "float32", (2, 12, 10))
agree(lambda xp, a: xp.fft.irfftn(xp.fft.rfftn(a), a.shape, (0, 1, 2)), "float64", (4, 6, 7))

cp.random.seed(1)
COUNT = 4000
for values, mean, deviation in [
    (cp.random.rand(COUNT), 0.5, 12**-0.5),
    (cp.random.randn(COUNT - 1, dtype=cp.float32), 0, 1),
    (cp.log(cp.random.lognormal(2, 3, COUNT)), 2, 3),
    (cp.random.randint(0, 1000, COUNT), 499.5, 1000 * 12**-0.5),
]:
    scaled = (values.get() - mean) / deviation
    assert abs(scaled.mean()) < 4 / COUNT**0.5 and abs(scaled.std() - 1) < 4 / COUNT**0.5
print("passed")
