"""gemv, ger, geam, dgmm, syrk, trsm and the LU functions, beside NumPy."""

import itertools

import numpy as np
from blas import blas, pointers_on_device, scalar
from device import REAL, Array, integers, matrices, random, share, tolerance


def level_2(letter, alpha):
    for operation, (m, n) in [(0, (70, 90)), (2, (70, 90)), (1, (5, 3))]:
        a, x, y = integers(letter, m, n), integers(letter, n), integers(letter, m)
        da, dx, dy = matrices(a, letter, operation, 1), Array(x, letter, [-2]), Array(y, letter, [3])
        size = (n, m) if operation else (m, n)
        blas(f"{letter}gemv_v2", operation, *size, scalar(alpha, letter), da, da.leading, dx, -2, scalar(2, letter), dy, 3)
        dy.check(alpha * a @ x + 2 * y)
    for name, right in [("geru", x), ("gerc", x.conj())] if letter in REAL else [("ger", x)]:
        da = matrices(a, letter, padding=2)
        blas(f"{letter}{name}_v2", m, n, scalar(alpha, letter), Array(y, letter), 1, dx, -2, da, da.leading)
        da.check(a + alpha * np.outer(y, right))


def by_elements(letter, alpha):
    a, b, x = integers(letter, 40, 9), integers(letter, 40, 9), integers(letter, 40)
    da, db, dc = matrices(a, letter, 2), matrices(b, letter, padding=1), matrices(a * np.nan, letter)
    blas(f"{letter}geam", 2, 0, 40, 9, scalar(alpha, letter), da, 9, scalar(0, letter), None, 40, dc, 40)
    dc.check(alpha * a)
    blas(f"{letter}geam", 0, 0, 40, 9, scalar(1, letter), dc, 40, scalar(3, letter), db, 41, dc, 40)
    dc.check(alpha * a + 3 * b)
    blas(f"{letter}dgmm", 0, 40, 9, db, 41, Array(x, letter, [-1]), -1, dc, 40)
    dc.check(x[:, None] * b)
    blas(f"{letter}dgmm", 1, 40, 9, db, 41, Array(x[:9], letter, [2]), 2, dc, 40)
    dc.check(b * x[:9])


def rank_updates(letter, alpha):
    a, c = integers(letter, 37, 12), integers(letter, 37, 37)
    for name, is_upper in [("syrk", 0), ("herk" if letter in REAL else "syrk", 1)]:
        is_hermitian, dc = name == "herk", matrices(c, letter)
        factor, of_scalars = (2, REAL[letter]) if is_hermitian else (alpha, letter)
        operation = is_upper + is_hermitian
        da, scalars = matrices(a, letter, operation), [scalar(it, of_scalars) for it in (factor, 3)]
        blas(f"{letter}{name}_v2", is_upper, operation, 37, 12, scalars[0], da, da.leading, scalars[1], dc, 37)
        whole = factor * a @ (a.T.conj() if is_hermitian else a.T) + 3 * c
        if is_hermitian:
            np.fill_diagonal(whole, whole.diagonal().real)
        dc.check(np.where(np.tri(37).T if is_upper else np.tri(37), whole, c))


def triangular(letter, alpha, forms):
    for is_right, is_upper, operation, is_unit in forms:
        size, is_batch = 70, is_right != is_upper
        kept = np.tri(size, k=-1).T if is_upper else np.tri(size, k=-1)
        diagonal = np.eye(size) * (1 if is_unit else 2 + integers(letter, size) / 4)
        a = integers(letter, 2, size, size) / size * kept + diagonal
        b = integers(letter, 2, *((6, size) if is_right else (size, 6)))
        # What the modes leave out is not read.
        da = matrices(np.where(kept + np.eye(size) * (not is_unit), a, np.nan), letter, padding=1)
        db, modes = matrices(b, letter), [is_right, is_upper, operation, is_unit, *b.shape[1:], scalar(alpha, letter)]
        inverse = np.linalg.inv([a, a.swapaxes(1, 2), a.swapaxes(1, 2).conj()][operation])
        expected = alpha * (b @ inverse if is_right else inverse @ b)
        if is_batch:
            blas(f"{letter}trsmBatched", *modes, da.list, da.leading, db.list, db.leading, 2)
        else:
            blas(f"{letter}trsm_v2", *modes, da, da.leading, db, db.leading)
            expected[1] = b[1]
        db.check(expected, tolerance(letter), modes)


def factors(letter, n):
    a = np.linalg.qr(random.normal(size=(3, n, n)) + integers(letter, 3, n, n))[0]
    b, bound = integers(letter, 3, n, 2), 20 * tolerance(letter)
    da, pivots, infos = matrices(a, letter, padding=1), Array(np.zeros((3, n)), "I"), Array([9] * 3, "I")
    if n <= 32:
        inverse = matrices(a, letter)
        blas(f"{letter}matinvBatched", n, da.list, n + 1, inverse.list, n, infos, 3)
        inverse.check(np.linalg.inv(a), bound)
    blas(f"{letter}getrfBatched", n, da.list, n + 1, pivots, infos, 3)
    infos.check([0] * 3)
    for whole, packed, rows in zip(a.copy(), da.get(), pivots.get().astype(int) - 1, strict=True):
        for row, other in enumerate(rows):
            whole[[row, other]] = whole[[other, row]]
        assert abs(np.tril(packed, -1)).max() <= 1.42
        np.testing.assert_allclose((np.tril(packed, -1) + np.eye(n)) @ np.triu(packed), whole, atol=bound)
    for operation, system in [(0, a), (2, a.swapaxes(1, 2).conj())]:
        db, info = matrices(b, letter), np.ones(1, np.int32)
        blas(f"{letter}getrsBatched", operation, n, 2, da.list, n + 1, pivots, db.list, n, info, 3)
        db.check(np.linalg.solve(system, b), bound)
        assert info == 0
    inverse = matrices(a, letter)
    blas(f"{letter}getriBatched", n, da.list, n + 1, pivots, inverse.list, n, infos, 3)
    inverse.check(np.linalg.inv(a), bound)


FORMS = list(itertools.product([0, 1], [0, 1], [0, 2], [0, 1]))
for index, letter in share(enumerate("SCDZ"), 4):
    alpha = 2 - 1j if letter in REAL else 2
    with pointers_on_device(index in (1, 2)):
        level_2(letter, alpha)
        by_elements(letter, alpha)
        rank_updates(letter, alpha)
        triangular(letter, alpha, share(FORMS, 5))
    for n in share([7, 35], 2):
        factors(letter, n)

singular, infos = matrices([[[1, 2], [2, 4]], [[0, 1], [1, 0]]], "S"), Array([9, 9], "I")
blas("SgetrfBatched", 2, singular.list, 2, None, infos, 2)
infos.check([2, 1])
print("passed")
