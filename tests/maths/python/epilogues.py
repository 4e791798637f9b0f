"""cuBLASLt's descriptors, heuristic and epilogues, beside NumPy."""

import ctypes

import numpy as np
from device import (
    DATA_TYPES,
    Array,
    call,
    create,
    integers,
    matrices,
    share,
    stored,
    tolerance,
)

library = ctypes.CDLL("libcublasLt.so.13")
handle, preference = create(library, "cublasLtCreate"), create(library, "cublasLtMatmulPreferenceCreate")
M, N, K, COUNT = 40, 24, 32, 2


def lt(name, *arguments, status=0):
    call(library, "cublasLt" + name, *arguments, status=status)


def give(kind, descriptor, attributes):
    for number, value in attributes.items():
        value = np.array([getattr(value, "address", value)], np.int32 if isinstance(value, int) else np.int64)
        lt(f"{kind}SetAttribute", descriptor, number, value, value.nbytes)
    return descriptor


def described(values, letter, operation=0, by_rows=False):
    """An array and its layout."""
    array = matrices(values, letter, operation != by_rows)
    size = values.shape[1:][:: -1 if operation else 1]
    layout = create(library, "cublasLtMatrixLayoutCreate", DATA_TYPES[letter], *size, array.leading)
    return array, give("MatrixLayout", layout, {1: int(by_rows), 5: COUNT, 6: np.int64(array.step)})


def matmul(letter, attributes, alpha=0.125, beta=0.5, by_rows=False, computation=68):
    """Gives the result, and the factors and the sum that it was made from."""
    a, b, c = integers(letter, COUNT, M, K), integers(letter, COUNT, K, N), integers(letter, COUNT, M, N)
    operands = [described(a, letter, 1), described(b, letter), described(c, letter, 0, by_rows)]
    operands.append(described(c * 0, letter, 0, by_rows))
    descriptor = give("MatmulDesc", create(library, "cublasLtMatmulDescCreate", computation, 0), {3: 1} | attributes)
    results, count = np.full(48, -1, np.int32), np.zeros(1, np.int32)
    lt("MatmulAlgoGetHeuristic", handle, descriptor, *(it[1] for it in operands), preference, 2, results, count)
    assert count == 1 and results[18] == 0 and (results[24:] == -1).all()
    factor = stored([alpha], "S") if np.ndim(alpha) == 0 else Array(alpha[:, 0], "S")
    rest = [*operands[2], *operands[3], results, None, 0, 0]
    lt("Matmul", handle, descriptor, factor, *operands[0], *operands[1], stored([beta], "S"), *rest)
    for _, layout in operands:
        lt("MatrixLayoutDestroy", layout)
    lt("MatmulDescDestroy", descriptor)
    result = operands[3][0]
    return result, a, b, alpha * a @ b + beta * c


def gelu(x):
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


def epilogue(letter, number):
    """The bits: 2 ReLU, 4 a bias, 8 and 64 the gradients, 16, 256 and 512 a bias's, 32 GELU, 128 an auxiliary matrix."""
    bias, inputs = integers(letter, COUNT, N if number == 512 else M), integers(letter, COUNT, M, N)
    is_mask, dbias = number & 10, Array(bias, letter)
    bits = np.packbits(inputs > 0, axis=1, bitorder="little")
    aux = Array(bits.view(np.int8), "B", [16 * N, 1, 16]) if is_mask else matrices(inputs, letter)
    leading = np.int64(128 if is_mask else M)
    attributes = {7: number, 8: np.int64(dbias.address), 10: np.int64(bias.shape[1])}
    result, a, b, value = matmul(letter, attributes | {11: np.int64(aux.address), 12: leading, 13: leading * N})
    value = value + bias[:, :, None] if number & 4 else value
    if number & 130 == 130:
        aux.check(np.packbits(value > 0, axis=1, bitorder="little").view(np.int8))
    if number & 160 == 160:
        aux.check(value)
    slope = gelu(inputs + 1e-20j).imag * 1e20
    changes = {2: np.maximum(value, 0), 8: value * (inputs > 0), 32: gelu(value), 64: value * slope}
    value = changes.get(number & 106, value)
    result.check(value, tolerance(letter), number)
    sums = {16: value.sum(2), 256: a.sum(2), 512: b.sum(1)}
    dbias.check(sums.get(number & 784, bias), tolerance(letter), number)


for index, number in share(enumerate([1, 2, 4, 6, 32, 36, 130, 134, 136, 152, 160, 164, 192, 208, 256, 512])):
    epilogue("TSHS"[index % 4], number)

bias = integers("S", M, 1)
result, _, _, value = matmul("S", {7: 4, 8: np.int64(Array(bias, "S").address)}, by_rows=True)
result.check((value + bias).swapaxes(1, 2))
result, _, _, value = matmul("H", {2: 4}, alpha=integers("S", M, 1))
result.check(value)
result, _, _, value = matmul("B", {}, alpha=4.5, beta=0, computation=72)
assert abs(value).max() > 127
result.check(np.clip(np.rint(value), -128, 127))

values = integers("S", COUNT, M, N)
(source, of_source), (target, of_target) = described(values, "H", 1), described(values * 0, "S", 0, True)
transform = give("MatrixTransformDesc", create(library, "cublasLtMatrixTransformDescCreate", 0), {2: 1})
lt("MatrixTransform", handle, transform, stored([2], "S"), source, of_source, stored([0], "S"), 0, 0, target, of_target, 0)
target.check(2 * values.swapaxes(1, 2))

# A descriptor in the program's own memory, with the room that CUDA 12 gives it.
own, value, written = np.full(9, -1), np.zeros(1, np.int64), np.zeros(1, np.int64)
lt("MatrixLayoutInit_internal", own, 64, 0, 5, 6, 7)
lt("MatrixLayoutGetAttribute", own.copy(), 4, value, 8, written)
assert (value, written, own[8]) == (7, 8, -1)
lt("MatrixLayoutSetAttribute", own, 4, value, 4, status=7)
lt("MatrixLayoutSetAttribute", own, 99, value, 8, status=7)
lt("MatmulDescSetAttribute", own, 0, value, 4, status=7)
descriptor, count = create(library, "cublasLtMatmulDescCreate", 68, 0), np.ones(1, np.int32)
lt("MatmulAlgoGetHeuristic", handle, descriptor, own, own, own, own, preference, 1, np.zeros(12), count, status=7)
assert count == 0
print("passed")
