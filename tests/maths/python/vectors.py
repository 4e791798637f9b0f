"""Level 1, beside NumPy."""

import numpy as np
from blas import blas, library, pointers_on_device, scalar, value_of
from device import DATA_TYPES, REAL, Array, call, integers, share, tolerance


def pair(letter, n=300):
    x, y = integers(letter, n), integers(letter, n)
    return x, y, Array(x, letter, [2]), Array(y, letter, [-3], offset=1)


def close(found, expected, letter):
    np.testing.assert_allclose(found, expected, rtol=tolerance(letter), atol=tolerance(letter))


def updates(letter, suffix):
    alpha = 2 - 1j if letter in REAL else 2
    x, y, dx, dy = pair(letter)
    blas(f"{letter}axpy_v2{suffix}", 300, scalar(alpha, letter), dx, 2, dy, -3)
    blas(f"{letter}scal_v2{suffix}", 300, scalar(alpha, letter), dx, 2)
    blas(f"{letter}swap_v2{suffix}", 300, dx, 2, dy, -3)
    dx.check(alpha * x + y)
    dy.check(alpha * x)
    blas(f"{letter}copy_v2{suffix}", 300, dx, 2, dy, -3)
    dy.check(alpha * x + y)
    x, y, dx, dy = pair(letter)
    blas(f"{letter}rot_v2{suffix}", 300, dx, 2, dy, -3, scalar(3, REAL.get(letter, letter)), scalar(alpha, letter))
    dx.check(3 * x + alpha * y)
    dy.check(3 * y - np.conj(alpha) * x)


def reductions(letter, suffix, n):
    real, (x, y, dx, dy) = REAL.get(letter, letter), pair(letter, n)
    prefix = real + letter.lower() if letter in REAL else letter
    dots = [("dotu", x), ("dotc", x.conj())] if letter in REAL else [("dot", x)]
    for name, left in dots:
        blas(f"{letter}{name}_v2{suffix}", n, dx, 2, dy, -3, result := scalar(9, letter))
        assert value_of(result) == left @ y
    sizes = abs(x.real) + abs(x.imag)
    for name, expected in [("asum", sizes.sum()), ("nrm2", np.linalg.norm(x))]:
        blas(f"{prefix}{name}_v2{suffix}", n, dx, 2, result := scalar(9, real))
        close(value_of(result), expected, letter)
    for name, place in [("amax", np.argmax), ("amin", np.argmin)]:
        blas(f"I{letter.lower()}{name}_v2{suffix}", n, dx, 2, result := scalar([9, 9], "I"))
        assert list(value_of(result)) == [place(sizes) + 1 if n else 0, 0 if suffix else 9]


def rotations(letter):
    real = REAL.get(letter, letter)
    for a, b in [(3, 4), (-4, 3), (0, 2), (2, 0), (0, 0), (3e30, -4e30)]:
        a, b = (a * (0.6 + 0.8j), b * 1j) if letter in REAL else (a, b)
        numbers = [scalar(a, letter), scalar(b, letter), scalar(9, real), scalar(9, letter)]
        blas(f"{letter}rotg_v2", *numbers)
        r, z, c, s = map(value_of, numbers)
        size = np.hypot(abs(a), abs(b)) or 1
        close(np.array([c * a + s * b - r, c * b - np.conj(s) * a]) / size, 0, letter)
        close(c * c + abs(s) ** 2, 1, letter)
        if letter not in REAL:
            close(z, s if abs(a) > abs(b) or not r else 1 / c if c else 1, letter)
    for d1, d2, x, y in [(2, 3, 5, 1), (2, 3, 1, 5), (1e-9, 1e9, 2, 3), (4, 1, 2, 0)] * (letter not in REAL):
        numbers = [scalar(it, letter) for it in (d1, d2, x, y, [9] * 5)]
        blas(f"{letter}rotmg_v2", *numbers)
        # The rotation of the unit vectors is its matrix.
        first, second = Array([1, 0], letter), Array([0, 1], letter)
        blas(f"{letter}rotm_v2", 2, first, 1, second, 1, numbers[4])
        h, (e1, e2, r) = np.array([first.get(), second.get()]), map(value_of, numbers[:3])
        close(h @ [x, y] / r, [1, 0], letter)
        scale = np.sqrt(np.outer([d1, d2], [d1, d2]))
        close(h.T @ np.diag([e1, e2]) @ h / scale, np.eye(2), letter)
        assert all(4096.0**-2 <= it <= 4096.0**2 for it in (e1, e2))


for index, letter in share(enumerate("SCDZ")):
    with pointers_on_device(index % 2 == 1):
        suffix = "_64" if index > 1 else ""
        updates(letter, suffix)
        reductions(letter, suffix, 9000)
        reductions(letter, suffix, 0)
        rotations(letter)

# No square overflows or vanishes.
for scale in [1e30, 1e-30]:
    blas("Snrm2_v2", 2, Array([3 * scale, 4 * scale], "S"), 1, result := scalar(0, "S"))
    close(result / scale, 5, "S")

for letter in share("HT", 2):
    kind, (x, y, dx, dy) = DATA_TYPES[letter], pair(letter, 20)
    blas("DotEx", 20, dx, kind, 2, dy, kind, -3, result := np.zeros(1, dx.whole.dtype), kind, 0)
    assert result == Array([x @ y], letter).whole
    blas("AxpyEx", 20, scalar(2, "S"), 0, dx, kind, 2, dy, kind, -3, 0)
    blas("ScalEx", 20, scalar(3, "S"), 0, dx, kind, 2, 0)
    blas("SwapEx", 20, dx, kind, 2, dy, kind, -3)
    dx.check(2 * x + y)
    dy.check(3 * x)

host, there = np.arange(12, dtype=np.float32), Array(np.zeros((2, 3)), "S", [5, 1])
call(library, "cublasSetMatrix", 3, 2, 4, host, 4, there, 5)
there.check([[0, 1, 2], [4, 5, 6]])
call(library, "cublasGetVector_64", 2, 4, there, 5, host, 2)
assert list(host[:4]) == [0, 1, 4, 3]
print("passed")
