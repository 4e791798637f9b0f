"""GEMM in each form, and on each of its kernels, beside NumPy. The values make every sum exact."""

import itertools
import sys

import numpy as np
from blas import blas, pointers_on_device, scalar
from device import DATA_TYPES, REAL, Array, captured, integers, matrices, random, share

# The factors' type, the result's, the scalars', and the compute type.
FORMS = [("H", "S", "S", 68), ("T", "T", "S", 68), ("B", "I", "I", 72), ("S", "S", "S", 68)]
OTHER_FORMS = [("S", "S", "S", 77), ("H", "H", "H", 64), ("D", "D", "D", 70), ("C", "C", "C", 68)]
OTHER_FORMS += [("B", "S", "S", 68), ("Z", "Z", "Z", 70)]
OPERATIONS = [(0, 0), (1, 0), (0, 1), (2, 2)]


def gemm(form, size, operations=(0, 0), kind="", count=1, padding=0, offset=0, alpha=2, beta=0, run=None):
    (factor, result, scale, computation), (m, n, k) = form, size
    a, b, c = integers(factor, count, m, k), integers(factor, count, k, n), integers(result, count, m, n)
    # What a zero multiplies is not read.
    poison = np.nan if result != "I" else 0
    given = [a if alpha else a + poison, b, c if beta else c + poison]
    arrays = [
        matrices(values, letter, operation, padding, offset)
        for values, letter, operation in zip(given, [factor, factor, result], [*operations, 0], strict=True)
    ]

    def described(it):
        first = it.list if kind == "Batched" else it
        return [first, DATA_TYPES[it.letter], it.leading] + [it.step] * (kind == "StridedBatched")

    left, right, out = map(described, arrays)
    arguments = [*operations, m, n, k, scalar(alpha, scale), *left, *right, scalar(beta, scale), *out]
    (run or (lambda it: it()))(lambda: blas(f"Gemm{kind}Ex", *arguments, *[count] * bool(kind), computation, -1))
    arrays[2].check(alpha * a @ b + beta * c, what=(form, size, operations, kind, padding, offset))


def in_a_graph(workspace_bytes):
    def run(work):
        workspace = Array(np.zeros(workspace_bytes), "B")

        def queue(stream):
            blas("SetStream_v2", stream)
            if workspace_bytes:
                blas("SetWorkspace_v2", workspace, workspace_bytes)
            work()
            blas("SetStream_v2", 0)

        captured(queue, workspace_only=workspace_bytes > 0)()
        workspace.get()

    return run


# Aligned for 2-D blocks, with edges in each direction; then odd in every way.
for form, operations in share(itertools.product(FORMS, OPERATIONS), 5):
    gemm(form, (80, 48, 144), operations)
    gemm(form, (37, 35, 67), operations, padding=1, offset=1, beta=-1)
for index, form in enumerate(FORMS):
    gemm(form, (80, 48, 144), OPERATIONS[index % 3])
for form in share(OTHER_FORMS):
    is_complex = form[0] in REAL
    gemm(form, (37, 35, 21), (2, 0), padding=2, alpha=2 - 1j if is_complex else 2, beta=1j if is_complex else 1)
# So many tiles that each is large.
for form, operations in share(itertools.product(FORMS[:3], OPERATIONS[:2]), 2):
    gemm(form, (80, 40, 64), operations, "StridedBatched", count=72)
gemm(FORMS[0], (20, 18, 40), (1, 0), "Batched", count=3, beta=1)

# Sizes, alignments and forms at random.
for _ in range(60 if sys.argv[1] == "all" else 4):
    form, unit = (FORMS + OTHER_FORMS[:2])[random.integers(6)], random.choice([1, 4, 16, 32])
    size, operations = unit * random.integers(1, 130 // unit, 3), random.integers(2, size=2)
    kind, (padding, offset) = random.choice(["StridedBatched"] * 3 + ["Batched"]), random.choice([0, 0, 0, 1, 8], 2)
    gemm(form, size, operations, kind, random.choice([1, 2, 30 if unit > 4 else 3]), padding, offset, beta=random.integers(2))

# Few columns or rows, few terms, and none.
for form, size, operations in share(
    [
        (FORMS[0], (45, 1, 328), (1, 0)),
        (FORMS[3], (45, 3, 301), (0, 0)),
        (FORMS[2], (2, 70, 80), (1, 0)),
        (FORMS[1], (45, 4, 75), (1, 1)),
        (OTHER_FORMS[3], (1, 1, 5000), (2, 0)),
        (FORMS[3], (1, 70, 80), (0, 1)),
    ]
):
    gemm(form, size, operations, "StridedBatched", count=2, beta=1)
for size in [(5, 6, 7), (70, 9, 3), (3, 2, 0), (0, 2, 3), (2, 0, 3)]:
    gemm(FORMS[3], size, beta=3, padding=1)
gemm(FORMS[3], (20, 20, 20), alpha=0, beta=2)
with pointers_on_device():
    for alpha, beta in [(2, 0), (0, 3), (1, 1)]:
        gemm(FORMS[0], (33, 17, 40), alpha=alpha, beta=beta)

# With no workspace a graph gets memory nodes. With one that is small the product is split, at worst down to elements.
for workspace_bytes in [0, 1 << 20, 40_000, 256]:
    gemm(FORMS[3], (150, 70, 40), kind="StridedBatched", count=2, run=in_a_graph(workspace_bytes))

# A batch beyond the blocks of one grid's side.
if share([True]):
    gemm(FORMS[3], (1, 1, 1), kind="StridedBatched", count=65_600)

# tf32 is only for those who allow it, and then is rounded, not cut.
fine = random.uniform(1, 2, (2, 32, 32)).astype(np.float32)
for mode, bound in [(0, 1e-6), (3, 2e-4)]:
    a, b, c = (matrices(it, "S") for it in (*fine, fine[0]))
    blas("SetMathMode", mode)
    blas("Sgemm_v2", 0, 0, 32, 32, 32, scalar(1, "S"), a, 32, b, 32, scalar(0, "S"), c, 32)
    assert abs((c.get() / (fine[0].astype(float) @ fine[1]) - 1).mean()) < bound
blas("SetMathMode", 0)

# The typed names, and groups.
for letter, suffix in share(itertools.product("SDCZH", ["", "_64"])):
    values = [integers(letter, 2, 3, 3) for _ in range(3)]
    one, start = scalar(1, letter), [0, 0, 3, 3, 3]
    a, b, c = (matrices(it, letter) for it in values)
    blas(f"{letter}gemm{'' if letter == 'H' else '_v2'}{suffix}", *start, one, a, 3, b, 3, one, c, 3)
    blas(f"{letter}gemmBatched{suffix}", *start, one, a.list, 3, b.list, 3, one, c.list, 3, 2)
    blas(f"{letter}gemmStridedBatched{suffix}", *start, one, a, 3, 9, b, 3, 9, one, c, 3, 9, 2)
    c.check(values[2] + values[0] @ values[1] * np.array([3, 2])[:, None, None])
values = [integers("S", 3, 3, 3) for _ in range(3)]
(a, b, c), threes = (matrices(it, "S") for it in values), np.array([3, 3], np.int32)
start = [np.array([0, 1], np.int32), threes * 0, threes, threes, threes, scalar([1, 2], "S")]
end = [scalar([0, 1], "S"), c.list, threes, 2, np.array([1, 2], np.int32)]
blas("SgemmGroupedBatched", *start, a.list, threes, b.list, threes, *end)
c.check([values[0][0] @ values[1][0], *(2 * values[0][1:].swapaxes(1, 2) @ values[1][1:] + values[2][1:])])
print("passed")
